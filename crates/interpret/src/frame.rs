//! Frames and the objects that live as long as they do.

use std::ops::Range;
use std::rc::Rc;

use palisade_ir::GlobalId;

use crate::code::{CallPlan, Code, Step};
use crate::decode::{STACK_OVERHEAD_BYTES, decode};
use crate::machine::{Loaded, Machine};
use crate::memory::{Kind, Request};
use crate::origin::{Cause, Site};
use crate::stop::{Result, Stop, undefined_behaviour};
use crate::varargs::List;
use crate::word::{Identity, Pointer, Word, Words};

/// Eight times the usual stack, since every value counts, and no two variables share bytes.
pub const STACK_LIMIT_BYTES: u64 = 64 << 20;

pub struct Frame<'m> {
    pub code: Rc<Code<'m>>,
    pub registers: Box<[Word]>,
    /// The step that is being executed. In a caller, that is the call.
    pub pc: usize,
    /// Greater than that of every earlier frame.
    pub serial: u64,
    /// How many of [`Stack::objects`] belong to callers.
    pub floor: usize,
    pub variadic: Option<Box<List>>,
    /// The steps that called `setjmp`, each with the number of stack objects at the time.
    pub jump_points: Vec<(usize, usize)>,
}

impl Frame<'_> {
    pub fn site(&self) -> Site {
        Site { global: self.code.function, inst: self.code.sources[self.pc].inst }
    }

    /// The call that the frame is in.
    pub fn call(&self) -> Option<&CallPlan> {
        if let Step::Call { index } = self.code.steps[self.pc] { Some(&self.code.calls[index as usize]) } else { None }
    }
}

#[derive(Default)]
pub struct Stack {
    /// The objects that frames made after their start, with what each costs.
    pub objects: Vec<(Identity, u64)>,
    used_bytes: u64,
    frames_made: u64,
    /// How many functions of the library are waiting for the program.
    pub callbacks: u32,
    /// The library catches every exception before it reaches the frames below this depth.
    pub catch_floor: usize,
}

impl Stack {
    fn charge(&mut self, bytes: u64) -> Result<()> {
        let total = self.used_bytes.saturating_add(bytes);
        if total > STACK_LIMIT_BYTES {
            return Err(Box::new(Stop::OutOfStack));
        }
        self.used_bytes = total;
        Ok(())
    }
}

impl<'m> Machine<'m> {
    /// A frame that is ready to be pushed, but for its parameters.
    #[inline]
    pub fn new_frame(&mut self, function: GlobalId) -> Result<Frame<'m>> {
        if self.functions[function].is_none() {
            self.functions[function] = Some(Loaded { code: Rc::new(decode(self, function)?), spare: Vec::new() });
        }
        let loaded = self.functions[function].as_mut().expect("it was just decoded");
        let code = loaded.code.clone();
        self.stack.charge(code.stack_bytes)?;
        let mut registers = match loaded.spare.pop() {
            Some(registers) => registers,
            None => self.new_registers(&code)?,
        };
        for local in &code.locals {
            let pointer = &mut registers[local.register as usize];
            pointer.tag = self.memory.renew(Identity(pointer.tag), local.starts_live).0;
        }
        self.stack.frames_made += 1;
        let (serial, floor) = (self.stack.frames_made, self.stack.objects.len());
        Ok(Frame { code, registers, pc: 0, serial, floor, variadic: None, jump_points: Vec::new() })
    }

    fn new_registers(&mut self, code: &Code) -> Result<Box<[Word]>> {
        let mut registers = Box::<[Word]>::from(&code.registers[..]);
        for local in &code.locals {
            let site = Site { global: code.function, inst: Some(local.inst) };
            let request = Request::uninitialised(Kind::Stack, local.size, local.align, site);
            registers[local.register as usize] = self.memory.require(request)?.into();
        }
        Ok(registers)
    }

    #[inline]
    pub fn pop_frame(&mut self) {
        let frame = self.frames.pop().expect("a function is running");
        for local in &frame.code.locals {
            self.memory.retire(Identity(frame.registers[local.register as usize].tag));
        }
        self.release_stack_objects(frame.floor);
        self.stack.used_bytes -= frame.code.stack_bytes;
        self.functions[frame.code.function].as_mut().expect("it was called").spare.push(frame.registers);
    }

    /// Returns the value in these registers. It is the result if no frame above `floor` is left to take it.
    #[inline]
    pub fn leave(&mut self, value: Range<usize>, floor: usize) -> Result<Option<Words>> {
        let frame = self.frame();
        if !frame.code.may_return {
            return Err(undefined_behaviour("a function that is `noreturn` returns"));
        }
        let result = Words::from_slice(&frame.registers[value]);
        if self.frames.len() == floor + 1 {
            self.resting_site = self.site();
            self.pop_frame();
            return Ok(Some(result));
        }
        self.pop_frame();
        self.deliver(&result).map(|()| None)
    }

    /// Ends the call that the topmost frame is in.
    #[inline]
    pub fn deliver(&mut self, result: &[Word]) -> Result<()> {
        let frame = self.frame();
        let plan = frame.call().expect("the frame is in a call");
        let (to, may_return) = (plan.signature.result, plan.may_return);
        if !may_return {
            return Err(undefined_behaviour("a call that is `noreturn` returns"));
        }
        if result.len() == to.len as usize {
            frame.registers[to.range()].iter_mut().zip(result).for_each(|(register, word)| *register = *word);
        } else {
            let poison = self.undefined_value(to.ty, self.site(), Cause::NoResult)?;
            self.frame().registers[to.range()].copy_from_slice(&poison);
        }
        self.frame().pc += 1;
        Ok(())
    }

    /// Uninitialised bytes that last until their frame ends or restores its stack.
    pub fn allocate_on_stack(&mut self, size: u64, align: u64) -> Result<Pointer> {
        let cost = size.saturating_add(STACK_OVERHEAD_BYTES);
        self.stack.charge(cost)?;
        let pointer = self.memory.require(Request::uninitialised(Kind::Stack, size, align, self.site()))?;
        self.stack.objects.push((pointer.identity, cost));
        Ok(pointer)
    }

    #[inline]
    pub fn release_stack_objects(&mut self, kept: usize) {
        while self.stack.objects.len() > kept {
            let (identity, cost) = self.stack.objects.pop().expect("there are more");
            self.memory.release(identity, None);
            self.stack.used_bytes -= cost;
        }
    }
}
