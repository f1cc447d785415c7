//! Stubs. Each is the address of a function for good, and jumps through a slot in data.
//!
//! Until the function is compiled that leads to [`FIRST_CALL`], with the slot's address in the scratch register.

use object::elf;
use palisade_codegen::fragment::RelocationKind;
use palisade_ir::{Align, Result};

use super::Plan;
use crate::builder::Builder;
use crate::model::{Definition, Fixup, Position};
use crate::sections::Class;

pub const FIRST_CALL: &str = "__palisade_first_call";

struct Stub {
    code: &'static [u8],
    align: Align,
    /// The fields that refer to the slot.
    slot_fields: &'static [(u64, RelocationKind)],
    /// From where a field counts to where the processor does.
    addend: i64,
    detour: Option<Detour>,
}

/// In the sandbox the jump uses up the scratch register, so the slot first leads to code that loads it again.
struct Detour {
    start: i64,
    /// The branch to [`FIRST_CALL`], with its addend.
    branch: (u64, RelocationKind, i64),
}

const LOW: RelocationKind = RelocationKind::Half { is_high: false, is_relative: false, via: None };
const HIGH: RelocationKind = RelocationKind::Half { is_high: true, is_relative: false, via: None };

#[rustfmt::skip]
const X86: Stub = Stub {
    code: &[
        0x4c, 0x8d, 0x1d, 0, 0, 0, 0, // lea r11, [rip + slot]
        0x41, 0xff, 0x23,             // jmp [r11]
    ],
    align: Align::from_bytes(16).unwrap(),
    slot_fields: &[(3, RelocationKind::Relative)],
    addend: -4,
    detour: None,
};

#[rustfmt::skip]
const X86_SANDBOXED: Stub = Stub {
    code: &[
        0x44, 0x8b, 0x1d, 0, 0, 0, 0,          // mov r11d, [rip + slot]
        0x47, 0x38, 0xb4, 0x1e, 0, 0, 0, 0x80, // cmp [r14 + r11 - 0x80000000], r14b
        0x74, 0x06,                            // je detour
        0x4d, 0x01, 0xf3,                      // add r11, r14
        0x41, 0xff, 0xe3,                      // jmp r11
        0x4c, 0x8d, 0x1d, 0, 0, 0, 0,          // detour: lea r11, [rip + slot]
        0xe9, 0, 0, 0, 0,                      // jmp first_call
    ],
    slot_fields: &[(3, RelocationKind::Relative), (26, RelocationKind::Relative)],
    detour: Some(Detour { start: 23, branch: (31, RelocationKind::Call, -4) }),
    ..X86
};

const MOVW_IP: [u8; 4] = 0xe300_c000_u32.to_le_bytes();
const MOVT_IP: [u8; 4] = 0xe340_c000_u32.to_le_bytes();

const ARM: Stub = Stub {
    // The last is `ldr pc, [ip]`.
    code: [MOVW_IP, MOVT_IP, 0xe59c_f000_u32.to_le_bytes()].as_flattened(),
    align: Align::from_bytes(4).unwrap(),
    slot_fields: &[(0, LOW), (4, HIGH)],
    addend: 0,
    detour: None,
};

const ARM_SANDBOXED: Stub = Stub {
    code: [
        MOVW_IP,
        MOVT_IP,
        0xe3cc_c103_u32.to_le_bytes(), // bic ip, ip, #0xc0000000
        0xe59c_c000_u32.to_le_bytes(), // ldr ip, [ip]
        0xe3cc_c13f_u32.to_le_bytes(), // bic ip, ip, #0xc000000f
        0xe12f_ff1c_u32.to_le_bytes(), // bx ip
        crate::ARM_FILL,
        crate::ARM_FILL,
        MOVW_IP,
        MOVT_IP,
        0xea00_0000_u32.to_le_bytes(), // b first_call
        crate::ARM_FILL,
    ]
    .as_flattened(),
    align: Align::from_bytes(16).unwrap(),
    slot_fields: &[(0, LOW), (4, HIGH), (32, LOW), (36, HIGH)],
    addend: 0,
    detour: Some(Detour { start: 32, branch: (40, RelocationKind::Jump, -8) }),
};

impl Builder<'_> {
    /// Defines each deferred function as its stub, and returns where the slots are.
    pub(crate) fn place_stubs(&mut self, plan: &Plan) -> Result<Position> {
        let stub = match (self.target.machine, plan.is_sandboxed) {
            (elf::EM_ARM, false) => ARM,
            (elf::EM_ARM, true) => ARM_SANDBOXED,
            (_, false) => X86,
            (_, true) => X86_SANDBOXED,
        };
        let (code, data) = (self.section(Class::Code.key()), self.section(Class::Data.key()));
        let (word, first_call) = (self.target.pointer_align(), self.runtime_symbol(plan.first_call));
        let slots = self.object.reserve(data, plan.deferred.len() as u64 * word.bytes(), word, 0)?;
        let (code_symbol, data_symbol) = (self.object.sections[code].symbol, self.object.sections[data].symbol);
        for (&function, slot) in plan.deferred.iter().zip((0..).map(|number| slots.plus(number * word.bytes()))) {
            let align = stub.align.max(self.module.globals[function].align.unwrap_or(Align::ONE));
            let (start, size) = (self.object.append(code, stub.code, align)?, stub.code.len() as u64);
            self.object.sections[code].code.push(start.offset..start.offset + size);
            let symbol = self.symbol_mut(function);
            (symbol.definition, symbol.size) = (Definition::At(start), size);
            for &(field, kind) in stub.slot_fields {
                let addend = slot.offset as i64 + stub.addend;
                self.object.relocate(start.plus(field), Fixup::Code(kind), data_symbol, addend);
            }
            let mut first_target = (first_call, 0);
            if let Some(Detour { start: detour, branch: (field, kind, addend) }) = stub.detour {
                self.object.relocate(start.plus(field), Fixup::Code(kind), first_call, addend);
                first_target = (code_symbol, start.offset as i64 + detour);
            }
            let address = Fixup::Absolute { bytes: self.target.pointer_bytes };
            self.object.relocate(slot, address, first_target.0, first_target.1);
        }
        Ok(slots)
    }
}
