//! Attributes that `memory(...)` and `captures(...)` have replaced.

use crate::{AttrKind, AttrPositions, Attribute};

/// `memory(read)` and `memory(write)`: two bits for each of six locations, of which arguments and inaccessible
/// memory are the first.
const READ: u64 = 0x555;
const WRITE: u64 = 0xaaa;

/// If `keyword` is an old attribute at this position, adds what it means to `attributes` and returns `true`.
pub fn old_attribute(keyword: &[u8], position: AttrPositions, attributes: &mut Vec<Attribute>) -> bool {
    let allowed = match keyword {
        b"nocapture" if position == AttrPositions::PARAM => {
            attributes.push(Attribute::Int(AttrKind::Captures, 0));
            return true;
        }
        _ if position != AttrPositions::FUNCTION => return false,
        b"readnone" => 0,
        b"readonly" => READ,
        b"writeonly" => WRITE,
        b"argmemonly" => 0b0011,
        b"inaccessiblememonly" => 0b1100,
        b"inaccessiblemem_or_argmemonly" => 0b1111,
        _ => return false,
    };
    match attributes.iter_mut().find(|attribute| attribute.kind() == Some(AttrKind::Memory)) {
        Some(Attribute::Int(_, effects)) => *effects &= allowed,
        _ => attributes.push(Attribute::Int(AttrKind::Memory, allowed)),
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn restrictions_add_up() {
        let mut attributes = Vec::new();
        assert!(!old_attribute(b"readonly", AttrPositions::PARAM, &mut attributes));
        assert!(old_attribute(b"readonly", AttrPositions::FUNCTION, &mut attributes));
        assert!(old_attribute(b"argmemonly", AttrPositions::FUNCTION, &mut attributes));
        assert_eq!(attributes, [Attribute::Int(AttrKind::Memory, 1)]);
    }
}
