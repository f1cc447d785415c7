//! The instructions with which an exception undoes a frame ("Exception Handling ABI", 10.3).
//!
//! They describe one state, that of the function's calls. Debuggers get the finer steps from `.debug_frame`.

use palisade_codegen::RegClass;

use crate::abi::list_bits;
use crate::frame::Layout;
use crate::regs::FP;

const RAISE: u8 = 0x00;
const LOWER: u8 = 0x40;
const POP_MASK: u8 = 0x80;
const FROM_REGISTER: u8 = 0x90;
const POP_RUN: u8 = 0xa0;
const POP_RUN_AND_LR: u8 = 0xa8;
const RAISE_FAR: u8 = 0xb2;
const POP_DOUBLES: u8 = 0xd0;

/// The most that one short instruction moves the stack pointer.
const STEP_BYTES: u32 = 0x100;

pub fn instructions(layout: &Layout) -> Vec<u8> {
    let mut code = Vec::new();
    if layout.has_frame_pointer {
        code.push(FROM_REGISTER + FP.number());
        steps(&mut code, LOWER, layout.saved_depth() - layout.frame_pointer_depth());
    } else {
        raise(&mut code, layout.depth_bytes - layout.saved_depth());
    }
    code.extend((!layout.doubles.is_empty()).then(|| POP_DOUBLES + layout.doubles.len() as u8 - 1));
    // Bit 0 is `r4`.
    let mask = list_bits(layout.cores, RegClass::Int) >> 4;
    let (run, lr) = (mask & 0xff, mask >> 8);
    match run {
        _ if mask == 0 => {}
        1.. if (run + 1).is_power_of_two() => {
            code.push(if lr == 0 { POP_RUN } else { POP_RUN_AND_LR } + run.ilog2() as u8)
        }
        _ => code.extend([POP_MASK + lr as u8, run as u8]),
    }
    raise(&mut code, layout.home_bytes);
    code
}

fn raise(code: &mut Vec<u8>, bytes: u32) {
    let Some(beyond) = bytes.checked_sub(2 * STEP_BYTES + 4) else { return steps(code, RAISE, bytes) };
    code.push(RAISE_FAR);
    let mut words = beyond / 4;
    while words >= 0x80 {
        code.push(words as u8 | 0x80);
        words >>= 7;
    }
    code.push(words as u8);
}

fn steps(code: &mut Vec<u8>, direction: u8, bytes: u32) {
    code.extend(
        (0..bytes)
            .step_by(STEP_BYTES as usize)
            .map(|done| direction + (((bytes - done).min(STEP_BYTES) - 4) / 4) as u8),
    );
}
