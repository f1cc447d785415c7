//! The bits of a node's `flags` and `spFlags` that DWARF can express.

use palisade_ir::debug_info::{Key, Node};

#[derive(Clone, Copy)]
pub struct Flag(Key, u64);

pub const FORWARD_DECLARATION: Flag = Flag(Key::Flags, 0x4);
pub const VIRTUAL: Flag = Flag(Key::Flags, 0x20);
pub const ARTIFICIAL: Flag = Flag(Key::Flags, 0x40);
pub const EXPLICIT: Flag = Flag(Key::Flags, 0x80);
pub const PROTOTYPED: Flag = Flag(Key::Flags, 0x100);
pub const OBJECT_POINTER: Flag = Flag(Key::Flags, 0x400);
pub const VECTOR: Flag = Flag(Key::Flags, 0x800);
pub const STATIC_MEMBER: Flag = Flag(Key::Flags, 0x1000);
pub const LVALUE_REFERENCE: Flag = Flag(Key::Flags, 0x2000);
pub const RVALUE_REFERENCE: Flag = Flag(Key::Flags, 0x4000);
pub const EXPORT_SYMBOLS: Flag = Flag(Key::Flags, 0x8000);
pub const BIT_FIELD: Flag = Flag(Key::Flags, 0x8_0000);
pub const NO_RETURN: Flag = Flag(Key::Flags, 0x10_0000);
pub const PASS_BY_VALUE: Flag = Flag(Key::Flags, 0x40_0000);
pub const PASS_BY_REFERENCE: Flag = Flag(Key::Flags, 0x80_0000);
pub const ENUM_CLASS: Flag = Flag(Key::Flags, 0x100_0000);
pub const BIG_ENDIAN: Flag = Flag(Key::Flags, 0x800_0000);

pub const LOCAL_TO_UNIT: Flag = Flag(Key::SpFlags, 0x4);
pub const DEFINITION: Flag = Flag(Key::SpFlags, 0x8);
pub const MAIN_SUBPROGRAM: Flag = Flag(Key::SpFlags, 0x100);
pub const DELETED: Flag = Flag(Key::SpFlags, 0x200);

impl Flag {
    pub fn is_on(self, node: Node) -> bool {
        node.number(self.0) & self.1 != 0
    }
}

pub fn accessibility(node: Node) -> Option<gimli::DwAccess> {
    [None, Some(gimli::DW_ACCESS_private), Some(gimli::DW_ACCESS_protected), Some(gimli::DW_ACCESS_public)]
        [node.number(Key::Flags) as usize & 3]
}

/// A subprogram's `DW_VIRTUALITY_*`.
pub fn virtuality(node: Node) -> u64 {
    node.number(Key::SpFlags) & 3
}
