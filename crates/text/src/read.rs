//! The reader.
//!
//! One pass over the module reads everything but function bodies, whose ends it only finds. What mentions something
//! that is defined further down is noted, and settled when the pass is over. From then on the symbols never change,
//! so any thread can read any body.
//!
//! The reader checks what the IR cannot record, such as the type that is written before a use. The verifier checks
//! the rest.

mod attribute;
mod body;
mod call;
mod constant;
mod data;
mod debug_info;
mod expression;
mod fold;
mod fragment;
mod global;
mod instruction;
mod locals;
mod maps;
mod memory;
mod metadata;
mod number;
mod outline;
mod parser;
mod settle;
mod skip;
mod token;
mod types;
mod use_list;

use std::sync::{Arc, Mutex, PoisonError};

use palisade_ir::{Body, BodyReader, Error, GlobalId, Module, Place, Result};

pub use fragment::{locate_key, read_attributes};
pub(crate) use number::negated;
use parser::{Caches, Parser, Pass, Symbols};

type Input = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// Reads a module. Its function bodies stay unread, so errors in them appear only when they are asked for.
pub fn read(input: Arc<dyn AsRef<[u8]> + Send + Sync>) -> Result<Module> {
    let text = (*input).as_ref();
    if text.len() > Place::INPUT_LIMIT_BYTES {
        return Err(Error::unsupported("a text module must be smaller than 4 GiB"));
    }
    let mut outline = outline::Outline::new(text);
    outline.read()?;
    outline.settle()?;
    let outline::Outline { mut module, symbols, caches, .. } = outline;
    module.body_reader = Some(Box::new(Bodies { input, symbols, idle_caches: Mutex::new(vec![Box::new(caches)]) }));
    Ok(module)
}

struct Bodies {
    input: Input,
    symbols: Symbols,
    /// As many as threads have ever read at once.
    #[expect(clippy::vec_box, reason = "they are large, and move in and out for every body")]
    idle_caches: Mutex<Vec<Box<Caches>>>,
}

impl BodyReader for Bodies {
    fn read(&self, module: &Module, function: GlobalId, key: u32) -> Result<Body> {
        let idle = || self.idle_caches.lock().unwrap_or_else(PoisonError::into_inner);
        let mut caches = idle().pop().unwrap_or_default();
        let parser = Parser::closed((*self.input).as_ref(), module, &self.symbols, &mut caches, Pass::Final);
        let body = body::read(parser, &self.symbols.bodies[key as usize]);
        idle().push(caches);
        body.map_err(|error| error.within(format_args!("in {}", module.display_global(function))))
    }
}
