//! The state of a running program, and the loop that takes over wherever [`fast`] stops.

use std::rc::Rc;
use std::time::Instant;

use palisade_ir::{BlockId, GlobalId, Module, Table};
use palisade_semantics::Model;

use crate::code::{Code, Step};
use crate::fast;
use crate::frame::{Frame, Stack};
use crate::globals::Globals;
use crate::library::{Host, Library};
use crate::memory::Memory;
use crate::origin::Site;
use crate::shape::Shapes;
use crate::stop::{Result, Stop, defined, undefined_behaviour};
use crate::word::{Word, Words};

/// How many jumps and slow steps pass between looks at the limits.
const FUEL: u32 = 1 << 12;

/// When to give up.
#[derive(Clone, Copy)]
pub enum Patience {
    Endless,
    Until(Instant),
    Steps(u64),
}

/// A function that has been called.
pub struct Loaded<'m> {
    pub code: Rc<Code<'m>>,
    /// The registers of frames that have ended.
    pub spare: Vec<Box<[Word]>>,
}

pub struct Machine<'m> {
    pub module: &'m Module,
    pub model: Model,
    /// Without them, every instruction is executed in full.
    pub takes_shortcuts: bool,
    /// Without it, all that the module only declares is missing.
    pub has_library: bool,
    pub memory: Memory,
    pub shapes: Shapes<'m>,
    pub globals: Globals,
    pub functions: Table<GlobalId, Option<Loaded<'m>>>,
    pub frames: Vec<Frame<'m>>,
    pub stack: Stack,
    pub library: Library<'m>,
    /// Where the program is while it has no frame.
    pub resting_site: Site,
    pub patience: Patience,
    fuel: u32,
}

impl<'m> Machine<'m> {
    pub fn new(module: &'m Module, entry: GlobalId, model: Model, memory_limit_bytes: u64, host: Host<'m>) -> Self {
        Self {
            module,
            model,
            takes_shortcuts: true,
            has_library: true,
            memory: Memory::new(memory_limit_bytes),
            shapes: Shapes::new(module),
            globals: Globals::default(),
            functions: module.globals.iter().map(|_| None).collect(),
            frames: Vec::new(),
            stack: Stack::default(),
            library: Library::new(host),
            resting_site: Site::of(entry),
            patience: Patience::Endless,
            fuel: FUEL,
        }
    }

    /// The instruction that is being executed.
    pub fn site(&self) -> Site {
        self.frames.last().map_or(self.resting_site, Frame::site)
    }

    pub fn frame(&mut self) -> &mut Frame<'m> {
        self.frames.last_mut().expect("a function is running")
    }

    /// Runs until the topmost frame returns. An exception or a `longjmp` may end it too, and then is the error.
    pub fn finish_frame(&mut self) -> Result<Words> {
        let floor = self.frames.len() - 1;
        loop {
            let frame = self.frames.last_mut().expect("a function is running");
            frame.pc = fast::run(&frame.code, &mut frame.registers, &mut self.memory, frame.pc, &mut self.fuel);
            if self.fuel == 0 {
                self.refuel()?;
                continue;
            }
            self.fuel -= 1;
            match self.slow_step(floor) {
                Ok(None) => {}
                Ok(Some(result)) => return Ok(result),
                Err(stop) => match *stop {
                    Stop::Unwind(exception) => self.unwind(exception, floor)?,
                    Stop::Jump { depth, point, value } => self.land_jump(depth, point, value, floor)?,
                    _ => return Err(stop),
                },
            }
        }
    }

    /// For a loop in the library that the program could make endless.
    pub fn burn_fuel(&mut self) -> Result<()> {
        self.fuel = self.fuel.saturating_sub(1);
        if self.fuel == 0 { self.refuel() } else { Ok(()) }
    }

    fn refuel(&mut self) -> Result<()> {
        self.fuel = FUEL;
        match &mut self.patience {
            Patience::Endless => Ok(()),
            Patience::Until(deadline) if Instant::now() < *deadline => Ok(()),
            Patience::Steps(left) if *left > FUEL.into() => {
                *left -= u64::from(FUEL);
                Ok(())
            }
            _ => Err(Box::new(Stop::OutOfTime)),
        }
    }

    /// Gives the result once the frame above `floor` has returned.
    #[inline]
    fn slow_step(&mut self, floor: usize) -> Result<Option<Words>> {
        let frame = self.frame();
        let (code, pc) = (frame.code.clone(), frame.pc);
        match code.steps[pc] {
            Step::Call { index } => self.call(&code, &code.calls[index as usize])?,
            Step::Return { from, count } => return self.leave(from as usize..(from + count) as usize, floor),
            Step::Branch { condition, .. } => {
                defined(&[frame.registers[condition as usize]], "the condition of a branch")?;
            }
            Step::Switch { index, .. } => {
                let table = &code.switches[index as usize];
                let value = &frame.registers[table.value.range()];
                defined(value, "the value of a switch")?;
                let case = table.wide_cases.iter().find(|case| frame.registers[case.0.range()] == *value);
                frame.pc = case.map_or(table.default, |case| case.1) as usize;
            }
            Step::IndirectJump { address, index } => {
                let address = defined(&[frame.registers[address as usize]], "the target of a jump")?.bits;
                self.frame().pc = self.label_target(code.function, address, &code.labels[index as usize])?;
            }
            step => {
                self.execute(&code, step, code.sources[pc].inst)?;
                self.frame().pc = code.sources[pc].next as usize;
            }
        }
        Ok(None)
    }

    fn label_target(&self, function: GlobalId, address: u64, targets: &[(BlockId, u32)]) -> Result<usize> {
        let block = self.globals.block_at(function, address);
        let found = block.and_then(|block| targets.binary_search_by_key(&block, |target| target.0).ok());
        let stray = || undefined_behaviour("the target of `indirectbr` is none of the blocks that it lists");
        found.map(|index| targets[index].1 as usize).ok_or_else(stray)
    }
}
