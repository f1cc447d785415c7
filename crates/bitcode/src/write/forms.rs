//! The abbreviations that the writer defines. They affect only the size of the output.

use crate::codes::*;
use crate::stream::Form;
use crate::stream::Part::{self, *};

/// Sorted by block.
pub fn all(type_count: usize) -> Vec<Form> {
    const VALUE: Part = Vbr(6);
    const SMALL: Part = Vbr(6);
    const BYTES: Option<Part> = Some(Fixed(8));
    const NUMBERS: Option<Part> = Some(Vbr(6));
    let type_id = Fixed(type_count.max(1).ilog2() + 1);
    let (call, tail_call) = (Literal(call::EXPLICIT_TYPE), Literal(call::EXPLICIT_TYPE | call::TAIL));
    let no = Literal(0);
    let rows: &[(u32, u32, &[Part], Option<Part>)] = &[
        (block::ATTRIBUTE_GROUPS, attribute::GROUP, &[], Some(Vbr(8))),
        (block::CONSTANTS, constant::SET_TYPE, &[type_id], None),
        (block::CONSTANTS, constant::INTEGER, &[Vbr(8)], None),
        (block::CONSTANTS, constant::NULL, &[], None),
        (block::CONSTANTS, constant::AGGREGATE, &[], Some(Vbr(8))),
        (block::CONSTANTS, constant::C_STRING, &[], Some(Fixed(7))),
        (block::CONSTANTS, constant::C_STRING, &[], BYTES),
        (block::CONSTANTS, constant::STRING, &[], BYTES),
        (block::FUNCTION, inst::LOCATION, &[Vbr(8), SMALL, Vbr(9), SMALL, no, no, no], None),
        (block::FUNCTION, inst::LOCATION, &[Vbr(8), SMALL, Vbr(9), SMALL, Fixed(1), SMALL, Fixed(3)], None),
        (block::FUNCTION, inst::LOCATION_AGAIN, &[], None),
        (block::FUNCTION, inst::LOAD, &[VALUE, type_id, Fixed(3), no], None),
        (block::FUNCTION, inst::STORE, &[VALUE, VALUE, Fixed(3), no], None),
        (block::FUNCTION, inst::GEP, &[Fixed(3), type_id, VALUE, VALUE], None),
        (block::FUNCTION, inst::GEP, &[Fixed(3), type_id], NUMBERS),
        (block::FUNCTION, inst::BINARY, &[VALUE, VALUE, Fixed(4)], None),
        (block::FUNCTION, inst::BINARY, &[VALUE, VALUE, Fixed(4), Vbr(3)], None),
        (block::FUNCTION, inst::CAST, &[VALUE, type_id, Fixed(4)], None),
        (block::FUNCTION, inst::CAST, &[VALUE, type_id, Fixed(4), Vbr(3)], None),
        (block::FUNCTION, inst::COMPARE, &[VALUE, VALUE, Fixed(6)], None),
        (block::FUNCTION, inst::SELECT, &[VALUE, VALUE, VALUE], None),
        (block::FUNCTION, inst::BR, &[SMALL], None),
        (block::FUNCTION, inst::BR, &[SMALL, SMALL, Vbr(3)], None),
        (block::FUNCTION, inst::PHI, &[type_id], NUMBERS),
        (block::FUNCTION, inst::CALL, &[SMALL, call, type_id, Vbr(8)], NUMBERS),
        (block::FUNCTION, inst::CALL, &[SMALL, tail_call, type_id, Vbr(8)], NUMBERS),
        (block::FUNCTION, inst::RET, &[], NUMBERS),
        (block::FUNCTION, inst::DEBUG_SIMPLE_VALUE, &[Vbr(10), Vbr(10), Vbr(7), VALUE], None),
        (block::VALUE_NAMES, value_name::VALUE, &[Vbr(8)], Some(Char6)),
        (block::VALUE_NAMES, value_name::VALUE, &[Vbr(8)], BYTES),
        (block::VALUE_NAMES, value_name::BLOCK, &[Vbr(8)], Some(Char6)),
        (block::VALUE_NAMES, value_name::BLOCK, &[Vbr(8)], BYTES),
        (block::METADATA, metadata::VALUE, &[type_id, Vbr(8)], None),
        (block::ATTACHMENTS, metadata::ATTACHMENT, &[Vbr(8), Vbr(4), Vbr(8)], None),
        (block::TYPES, ty::NAME, &[], Some(Char6)),
        (block::TYPES, ty::NAME, &[], BYTES),
    ];
    rows.iter().map(|&(block, code, parts, rest)| Form { block, code, parts: parts.to_vec(), rest }).collect()
}
