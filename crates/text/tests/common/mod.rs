//! What the tests of the text form share.

use std::sync::Arc;

use palisade_ir::Result;

/// Reads a module, bodies included, and prints it.
pub fn reprint(text: impl AsRef<[u8]>) -> Result<String> {
    let module = palisade_text::read(Arc::new(text.as_ref().to_vec()))?;
    Ok(String::from_utf8(palisade_text::write(&module)?).expect("the printer escapes what is not UTF-8"))
}
