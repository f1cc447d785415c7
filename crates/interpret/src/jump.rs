//! `setjmp` and `longjmp`.
//!
//! A buffer names a frame and one of the points that the frame has recorded, so no content can make it jump elsewhere.

use crate::machine::Machine;
use crate::stop::{Result, Stop, undefined_behaviour};
use crate::word::{Pointer, Word};

/// The words of a buffer that `__builtin_setjmp` leaves to the target.
const SERIAL_OFFSET: u64 = 8;
const POINT_OFFSET: u64 = 24;

impl Machine<'_> {
    pub fn set_jump(&mut self, buffer: Pointer) -> Result<()> {
        let objects = self.stack.objects.len();
        let Some(frame) = self.frames.last_mut() else {
            return Err(undefined_behaviour("`setjmp` outside any function"));
        };
        let point = frame.jump_points.iter().position(|&point| point == (frame.pc, objects)).unwrap_or_else(|| {
            frame.jump_points.push((frame.pc, objects));
            frame.jump_points.len() - 1
        });
        self.memory.set_integer(buffer.plus(SERIAL_OFFSET), 8, frame.serial)?;
        self.memory.set_integer(buffer.plus(POINT_OFFSET), 8, point as u64)
    }

    /// Always an error: the jump itself, if nothing is wrong.
    pub fn long_jump(&mut self, buffer: Pointer, value: u32) -> Result<()> {
        let serial = self.memory.integer(buffer.plus(SERIAL_OFFSET), 8)?;
        let point = self.memory.integer(buffer.plus(POINT_OFFSET), 8)? as usize;
        match self.frames.binary_search_by_key(&serial, |frame| frame.serial) {
            Ok(depth) if point < self.frames[depth].jump_points.len() => {
                Err(Box::new(Stop::Jump { depth, point, value: value.max(1) }))
            }
            _ => Err(undefined_behaviour("`longjmp` to a buffer that no running function has set")),
        }
    }

    /// Ends frames down to `floor` at most. If the target is below that, the jump goes on as the error.
    pub fn land_jump(&mut self, depth: usize, point: usize, value: u32, floor: usize) -> Result<()> {
        while self.frames.len() > floor.max(depth + 1) {
            self.pop_frame();
        }
        if depth < floor {
            return Err(Box::new(Stop::Jump { depth, point, value }));
        }
        let frame = self.frame();
        let (pc, objects) = frame.jump_points[point];
        let call = frame.code.sources[pc].inst.expect("a call set the point");
        let result = frame.code.signatures[call].result;
        frame.registers[result.range()].fill(Word::plain(value.into()));
        frame.pc = pc + 1;
        self.release_stack_objects(objects);
        Ok(())
    }
}
