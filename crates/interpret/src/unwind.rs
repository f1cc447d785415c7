//! Takes an exception to its landing pad, by the rules of the Itanium C++ ABI.

use palisade_ir::{InstId, Op};

use crate::machine::Machine;
use crate::stop::{Result, Stop, defined, undefined_behaviour};
use crate::word::{Pointer, Word};

/// The selector of a landing pad that is entered only to clean up.
const CLEANUP: u32 = 0;
/// That of a pad whose filter does not let the exception through.
const FILTERED: u32 = u32::MAX;

impl Machine<'_> {
    /// Always an error. As on a real machine, no frame is left unless some handler waits.
    pub fn throw(&mut self, exception: Pointer) -> Result<()> {
        for depth in (self.stack.catch_floor..self.frames.len()).rev() {
            let frame = &self.frames[depth];
            let (landing, may_unwind) = (frame.call().and_then(|call| call.landing), frame.code.may_unwind);
            if let Some((_, pad)) = landing
                && self.selector(depth, pad, exception)?.is_some_and(|selector| selector != CLEANUP)
            {
                return Err(Box::new(Stop::Unwind(exception)));
            }
            // Front ends call `main` and other outermost functions `nounwind` freely.
            if !may_unwind && depth != 0 {
                return Err(self.escape_from(depth));
            }
        }
        if self.stack.catch_floor == 0 { self.terminate_for(exception) } else { Err(Box::new(Stop::Unwind(exception))) }
    }

    /// Ends frames up to the next landing pad, but none below `floor`. If there is none, it goes on as the error.
    pub fn unwind(&mut self, exception: Pointer, floor: usize) -> Result<()> {
        while self.frames.len() > floor {
            let depth = self.frames.len() - 1;
            let call = self.frames[depth].call().map(|call| (call.landing, call.may_unwind));
            if call.is_some_and(|call| !call.1) {
                return Err(undefined_behaviour("an exception leaves a call that is `nounwind`"));
            }
            if let Some((Some((target, pad)), _)) = call
                && let Some(selector) = self.selector(depth, pad, exception)?
            {
                let frame = self.frame();
                let result = &mut frame.registers[frame.code.signatures[pad].result.range()];
                result
                    .iter_mut()
                    .zip([exception.into(), Word::plain(selector.into())])
                    .for_each(|(to, word)| *to = word);
                frame.pc = target as usize;
                return Ok(());
            }
            if !self.frames[depth].code.may_unwind {
                return Err(self.escape_from(depth));
            }
            self.pop_frame();
        }
        Err(Box::new(Stop::Unwind(exception)))
    }

    fn escape_from(&self, depth: usize) -> Box<Stop> {
        let function = self.module.display_global(self.frames[depth].code.function);
        undefined_behaviour(format!("an exception leaves {function}, which is `nounwind`"))
    }

    /// What the pad would be entered with, if at all.
    fn selector(&mut self, depth: usize, pad: InstId, exception: Pointer) -> Result<Option<u32>> {
        let code = self.frames[depth].code.clone();
        for clause in code.inputs(&code.signatures[pad]) {
            let mut caught = None;
            for register in clause.range() {
                let type_info = defined(&[code.registers[register]], "the type in a clause")?.pointer();
                if caught.is_none() && self.catches(type_info, exception)? {
                    caught = Some(type_info);
                }
            }
            match (self.module.types.is_aggregate(clause.ty), caught) {
                (false, Some(type_info)) => return Ok(Some(self.type_id(type_info))),
                (true, None) => return Ok(Some(FILTERED)),
                _ => {}
            }
        }
        Ok(matches!(code.body.insts[pad].op, Op::LandingPad { cleanup: true }).then_some(CLEANUP))
    }
}
