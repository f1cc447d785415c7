//! All that this crate knows about each processor.

use palisade_ir::{CallingConvention, Error, Module, Result};

pub struct Target {
    /// An entry of a jump table, whose distance is still zero. Its size is a power of two.
    pub jump: &'static [u8],
    /// Where the 32-bit distance to the function is in the entry, and where it counts from.
    pub distance_offset: usize,
    pub distance_origin: u64,
    /// How a check calls the run-time support.
    pub slow_convention: CallingConvention,
    pub runtime: &'static str,
}

static X86_64: Target = Target {
    // jmp rel32; int3; int3; int3
    jump: &[0xe9, 0, 0, 0, 0, 0xcc, 0xcc, 0xcc],
    distance_offset: 1,
    distance_origin: 5,
    slow_convention: CallingConvention::PRESERVE_MOST,
    runtime: include_str!("../runtime/x86_64.ll"),
};

static ARM: Target = Target {
    // ldr ip, [pc]; add pc, pc, ip; the distance; udf
    jump: &[0x00, 0xc0, 0x9f, 0xe5, 0x0c, 0xf0, 0x8f, 0xe0, 0, 0, 0, 0, 0xf0, 0x00, 0xf0, 0xe7],
    distance_offset: 8,
    distance_origin: 12,
    slow_convention: CallingConvention::C,
    runtime: include_str!("../runtime/armv7.ll"),
};

impl Target {
    pub fn of(module: &Module) -> Result<&'static Self> {
        let triple = module.names.lossy(module.triple);
        match triple.split('-').next().unwrap_or_default() {
            "" | "x86_64" | "amd64" => Ok(&X86_64),
            processor if processor == "arm" || processor.starts_with("armv7") => Ok(&ARM),
            _ => Err(Error::unsupported(format!("jump tables and checks are not supported on {triple}"))),
        }
    }

    pub fn jump_bytes(&self) -> u64 {
        self.jump.len() as u64
    }
}
