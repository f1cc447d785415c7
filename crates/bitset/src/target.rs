//! All that this crate knows about each processor.

use palisade_ir::*;

use crate::build::Build;

bitflags::bitflags! {
    /// What `-fcf-protection` has readied code for. A program has the protection only if all its objects say so.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Protection: u64 {
        const BRANCH = 1 << 0;
        const RETURN = 1 << 1;
    }
}

const MODULE_FLAGS: [(&str, Protection); 2] =
    [("cf-protection-branch", Protection::BRANCH), ("cf-protection-return", Protection::RETURN)];

impl Protection {
    pub fn of(module: &Module) -> Self {
        MODULE_FLAGS
            .iter()
            .filter(|row| module.flag_number(row.0).is_some_and(|value| value != 0))
            .map(|row| row.1)
            .collect()
    }

    /// Gives the flags to a module that has none yet.
    pub fn declare(self, module: &mut Module) {
        /// The behaviour that clang gives them (LangRef, "Module Flags Metadata").
        const MIN: u64 = 8;
        let add = |metadata| module.metadata.add(metadata, Place::NOWHERE);
        let number = |number| add(Metadata::Constant(module.number(Type::I32, number)));
        let operands = Vec::from_iter(MODULE_FLAGS.iter().filter(|row| self.contains(row.1)).map(|row| {
            let operands = [number(MIN), add(Metadata::String(module.names.intern(row.0))), number(1)];
            add(Metadata::Tuple { distinct: false, operands: operands.map(Some).into() })
        }));
        let name = module.names.intern("llvm.module.flags");
        module.named_metadata.extend((!self.is_empty()).then_some(NamedMetadata {
            name,
            operands,
            place: Place::NOWHERE,
        }));
    }
}

pub struct Target {
    /// An entry of a jump table, whose distance is still zero. Its size is a power of two.
    pub jump: &'static [u8],
    /// Where the 32-bit distance to the function is in the entry, and where it counts from.
    pub distance_offset: usize,
    pub distance_origin: u64,
    /// How a check calls the run-time support.
    pub slow_convention: CallingConvention,
    /// That call has this many arguments before the real ones, so that it leaves the commonest registers alone.
    pub unused_arguments: usize,
    pub runtime: &'static str,
}

static X86_64: Target = Target {
    // jmp rel32; int3; int3; int3
    jump: &[0xe9, 0, 0, 0, 0, 0xcc, 0xcc, 0xcc],
    distance_offset: 1,
    distance_origin: 5,
    slow_convention: CallingConvention::PRESERVE_MOST,
    unused_arguments: 4,
    runtime: include_str!("../runtime/x86_64.ll"),
};

static X86_64_WITH_BRANCH_TARGETS: Target = Target {
    // endbr64; jmp rel32; int3 to the end
    jump: &[0xf3, 0x0f, 0x1e, 0xfa, 0xe9, 0, 0, 0, 0, 0xcc, 0xcc, 0xcc, 0xcc, 0xcc, 0xcc, 0xcc],
    distance_offset: 5,
    distance_origin: 9,
    ..X86_64
};

static ARM: Target = Target {
    // ldr ip, [pc]; add pc, pc, ip; the distance; udf
    jump: &[0x00, 0xc0, 0x9f, 0xe5, 0x0c, 0xf0, 0x8f, 0xe0, 0, 0, 0, 0, 0xf0, 0x00, 0xf0, 0xe7],
    distance_offset: 8,
    distance_origin: 12,
    slow_convention: CallingConvention::C,
    unused_arguments: 0,
    runtime: include_str!("../runtime/armv7.ll"),
};

impl Target {
    pub fn of(module: &Module) -> Result<&'static Self> {
        let triple = module.names.lossy(module.triple);
        match triple.split('-').next().unwrap_or_default() {
            "" | "x86_64" | "amd64" if Protection::of(module).contains(Protection::BRANCH) => {
                Ok(&X86_64_WITH_BRANCH_TARGETS)
            }
            "" | "x86_64" | "amd64" => Ok(&X86_64),
            processor if processor == "arm" || processor.starts_with("armv7") => Ok(&ARM),
            _ => Err(Error::unsupported(format!("jump tables and checks are not supported on {triple}"))),
        }
    }

    pub fn jump_bytes(&self) -> u64 {
        self.jump.len() as u64
    }
}
