//! Reading pieces of text that are not a whole module.

use palisade_ir::{AttrPositions, Attribute, Module, Place, Result};

use super::parser::{Caches, NamedType, Parser, Pass, Symbols};

/// Reads attributes as they are written in place, such as `nounwind memory(read)`.
pub fn read_attributes(module: &Module, text: &str, position: AttrPositions) -> Result<Vec<Attribute>> {
    let (mut symbols, mut caches) = (Symbols::default(), Caches::default());
    if text.contains('%') {
        for (ty, named) in module.types.all().filter_map(|ty| Some((ty, module.types.as_named(ty)?))) {
            let entry = NamedType { ty, pointee: None, brackets: 0, is_defined: true };
            symbols.types.names.insert(&module.names[named.name], entry);
        }
    }
    let mut parser = Parser::closed(text.as_bytes(), module, &symbols, &mut caches, Pass::Final);
    parser.finish(0);
    parser.only_attributes(position)
}

/// Where a key stands in the first record after `start`, by the keys that lead to it. The IR keeps no places of
/// fields, so a message about one looks for it again.
pub fn locate_key(module: &Module, text: &[u8], start: Place, path: &[&str]) -> Option<Place> {
    let (symbols, mut caches) = (Symbols::default(), Caches::default());
    let mut parser = Parser::closed(text, module, &symbols, &mut caches, Pass::Final).starting_at(start.offset()?);
    let (mut found, mut depth) = (None, 0i64);
    for key in path {
        // The first key that is met shows how deep in brackets the record is.
        let mut record_depth = None;
        loop {
            let place = parser.place();
            if parser.at_end() || record_depth.is_some_and(|record_depth| depth < record_depth) {
                return found;
            }
            match (parser.eat_label(), parser.peek()) {
                (Some(label), _) if *record_depth.get_or_insert(depth) == depth && *label == *key.as_bytes() => {
                    found = Some(place);
                    break;
                }
                (Some(_), _) => {}
                (None, b'"') => _ = parser.string().ok()?,
                (None, byte) => {
                    depth += i64::from(b"{[(".contains(&byte)) - i64::from(b"}])".contains(&byte));
                    parser.finish(parser.pos + parser.run_at(parser.pos).len().max(1));
                }
            }
        }
    }
    found
}
