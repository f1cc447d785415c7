//! ARMv7 ("ELF for the Arm Architecture"). Its relocations keep their addends in the fields that they fill.

use object::elf;
use palisade_codegen::fragment::{Indirection, RelocationKind};
use palisade_ir::{Align, Result};

use crate::builder::Builder;
use crate::listing::Instruction;
use crate::model::{Definition, Fixup, Position, Scope, SectionKey, Symbol};
use crate::target::{Addends, Assembler, EntryFrame, Target, Unwinding};

/// The sandbox's fill word.
pub const ARM_FILL: [u8; 4] = 0xe7fe_deff_u32.to_le_bytes();

pub static ARMV7: Target = Target {
    machine: elf::EM_ARM,
    flags: elf::EF_ARM_EABI_VER5,
    pointer_bytes: 4,
    function_align: Align::from_bytes(4).unwrap(),
    code_padding: ARM_FILL,
    relocation_type,
    addends: Addends::InPlace { store: store_addend, load: load_addend },
    resolve_in_code: |code, distance| store_addend(elf::R_ARM_CALL, code, distance.into()),
    retarget_branch: |code, distance| _ = store_addend(elf::R_ARM_JUMP24, code, i64::from(distance) - 4),
    unwinding: Unwinding::Index,
    entry_frame: EntryFrame { stack_pointer: 13, cfa_offset: 0, return_address: 14, return_address_offset: None },
    assembler: Assembler {
        command: &["arm-linux-gnueabihf-as", "-march=armv7-a+mp+sec", "-mfpu=vfpv3-d16", "-mfloat-abi=hard"],
        reset: ".syntax unified; .arm",
        room_for_code: |bytes| format!(".rept {}; nop; .endr", bytes / 4),
        comment: b'@',
    },
    disassemble,
};

fn relocation_type(fixup: Fixup) -> Option<elf::RelocationType> {
    Some(match fixup {
        Fixup::Foreign(kind) => kind,
        Fixup::Absolute { bytes: 1 } => elf::R_ARM_ABS8,
        Fixup::Absolute { bytes: 2 } => elf::R_ARM_ABS16,
        Fixup::Absolute { bytes: 4 } | Fixup::Word(Indirection::Address) => elf::R_ARM_ABS32,
        Fixup::Relative { bytes: 4 } | Fixup::RelativeStub => elf::R_ARM_REL32,
        Fixup::ThreadOffset => elf::R_ARM_TLS_LDO32,
        Fixup::Word(Indirection::TlsGeneralDynamic) => elf::R_ARM_TLS_GD32,
        Fixup::Word(Indirection::TlsInitialExec) => elf::R_ARM_TLS_IE32,
        Fixup::Word(Indirection::TlsLocalExec) => elf::R_ARM_TLS_LE32,
        Fixup::Code(RelocationKind::Call) => elf::R_ARM_CALL,
        Fixup::Code(RelocationKind::Jump) => elf::R_ARM_JUMP24,
        Fixup::Code(RelocationKind::Half { is_high, is_relative, .. }) => match (is_high, is_relative) {
            (false, false) => elf::R_ARM_MOVW_ABS_NC,
            (true, false) => elf::R_ARM_MOVT_ABS,
            (false, true) => elf::R_ARM_MOVW_PREL_NC,
            (true, true) => elf::R_ARM_MOVT_PREL,
        },
        _ => return None,
    })
}

/// How a kind of relocation keeps its addend.
#[derive(Clone, Copy)]
enum Field {
    /// In the lowest so many bits, divided by a power of two.
    Low { bits: u32, shift: u32 },
    /// In the immediate of `movw` or `movt`.
    Split,
}

fn field(kind: elf::RelocationType) -> Option<Field> {
    use elf::*;
    let low = |bits| Field::Low { bits, shift: 0 };
    Some(match kind {
        R_ARM_NONE | R_ARM_V4BX => low(0),
        R_ARM_ABS8 => low(8),
        R_ARM_ABS16 => low(16),
        R_ARM_PREL31 => low(31),
        R_ARM_ABS32 | R_ARM_REL32 | R_ARM_GOTOFF | R_ARM_GOTPC | R_ARM_GOT32 | R_ARM_GOT_PREL | R_ARM_TARGET1
        | R_ARM_TARGET2 | R_ARM_TLS_GD32 | R_ARM_TLS_LDM32 | R_ARM_TLS_LDO32 | R_ARM_TLS_IE32 | R_ARM_TLS_LE32 => {
            low(32)
        }
        R_ARM_CALL | R_ARM_JUMP24 | R_ARM_PC24 | R_ARM_PLT32 => Field::Low { bits: 24, shift: 2 },
        R_ARM_MOVW_ABS_NC | R_ARM_MOVT_ABS | R_ARM_MOVW_PREL_NC | R_ARM_MOVT_PREL => Field::Split,
        _ => return None,
    })
}

/// The word at the start of `bytes`, which may end before it does.
fn word(bytes: &[u8]) -> u32 {
    u32::from_le_bytes(std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0)))
}

pub fn load_addend(kind: elf::RelocationType, bytes: &[u8]) -> Option<i64> {
    let word = word(bytes);
    Some(match field(kind)? {
        Field::Low { bits, shift } => i64::from(word).unbounded_shl(64 - bits) >> (64 - bits).min(63) << shift,
        Field::Split => ((word >> 4 & 0xf000 | word & 0xfff) as i16).into(),
    })
}

/// Returns `false`, and changes nothing, if the field cannot hold it. A whole word holds anything, by wrapping.
pub fn store_addend(kind: elf::RelocationType, bytes: &mut [u8], addend: i64) -> bool {
    let (mask, value) = match field(kind) {
        Some(Field::Low { bits, shift }) => (!u32::MAX.unbounded_shl(bits), (addend >> shift) as u32),
        Some(Field::Split) => (0xf_0fff, (addend as u32 & 0xf000) << 4 | addend as u32 & 0xfff),
        None => return false,
    };
    let stored = (word(bytes) & !mask | value & mask).to_le_bytes();
    let fits = mask == u32::MAX || load_addend(kind, &stored) == Some(addend);
    bytes.iter_mut().zip(stored).filter(|_| fits).for_each(|(byte, new)| *byte = new);
    fits
}

fn disassemble(code: &[u8], offset: u64) -> Vec<Instruction> {
    let decode = |(&bytes, start): (&[u8; 4], u64)| {
        let (text, distance) = palisade_arm::spell(u32::from_le_bytes(bytes));
        // A branch counts from two instructions on.
        Instruction {
            range: start..start + 4,
            text,
            target: distance.map(|distance| start.wrapping_add_signed(distance.into())),
            origin: start + 8,
        }
    };
    code.as_chunks().0.iter().zip((offset..).step_by(4)).map(decode).collect()
}

/// Tags and values of "Addenda to the ABI", 3.3.
const ATTRIBUTES: &[[u8; 2]] = &[
    [6, 10],   // The architecture is v7,
    [7, b'A'], // of the application profile,
    [8, 1],    // with A32
    [9, 2],    // and Thumb-2, which the linker's veneers may use,
    [10, 4],   // and VFPv3-D16.
    [20, 1],   // Denormal numbers are needed,
    [21, 1],   // and so are floating-point exceptions
    [23, 3],   // and all IEEE 754 encodings.
    [24, 1],   // The stack must be aligned to 8 bytes,
    [25, 1],   // and is kept so.
    [28, 1],   // Floats are passed in VFP registers.
    [34, 1],   // Accesses may be unaligned.
];

impl Builder<'_> {
    /// Says what the code needs of the processor and of its callers, and that it is A32.
    pub fn write_arm_notes(&mut self) -> Result<()> {
        let with_length =
            |head: &[u8], rest: &[u8]| [head, &((head.len() + 4 + rest.len()) as u32).to_le_bytes(), rest].concat();
        let of_file = with_length(&[1], ATTRIBUTES.as_flattened());
        let contents = [b"A", &with_length(&[], &[b"aeabi\0", &of_file[..]].concat())[..]].concat();
        let section = self.section(SectionKey::new(b".ARM.attributes", elf::SHT_ARM_ATTRIBUTES, elf::SectionFlags(0)));
        self.object.append(section, &contents, Align::ONE)?;
        for (section, data) in self.object.sections.entries() {
            // What the assembler made has marks of its own, and may have left another kind in force.
            let mut end = None;
            for code in data.code.iter().filter(|code| end.replace(code.end) != Some(code.start)) {
                let definition = Definition::At(Position { section, offset: code.start });
                self.object.symbols.push(Symbol::new(b"$a", Scope::Local, definition));
            }
        }
        Ok(())
    }
}
