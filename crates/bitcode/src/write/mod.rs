//! The writer. It first numbers all that the module's bodies share, in the order of first use; the bodies can then
//! be encoded side by side. It expects a module that the verifier accepts.

mod attributes;
mod body;
mod constants;
mod forms;
mod globals;
mod instruction;
mod metadata;
mod node;
mod numbering;
mod summary;
mod summary_syntax;
mod types;

use std::borrow::Cow;

use palisade_ir::*;
use rayon::prelude::*;

use crate::codes::identification::{EPOCH, EXT_EPOCH, EXT_VERSION, PRODUCER};
use crate::codes::{self, ENTRY, LLVM_RELEASES, MAGIC, block};
use crate::stream::Sink;
use numbering::Numbering;

/// The bitcode of a module, in the form of LLVM 22. The same module always gives the same bytes.
pub fn write(module: &Module) -> Result<Vec<u8>> {
    check_types(module)?;
    let definitions = load_definitions(module)?;
    let numbering = Numbering::new(module, &definitions)?;
    let cx = Context { module, definitions: &definitions, numbering };
    let forms = forms::all(cx.numbering.types.len());
    let mut sink = Sink::new(&forms);
    sink.append(&MAGIC);
    sink.block(block::IDENTIFICATION, |sink| {
        let producer = format!("LLVM{}.0.0-palisade-{}", LLVM_RELEASES.end(), env!("CARGO_PKG_VERSION"));
        sink.text(PRODUCER, &[], producer.as_bytes());
        let is_extended = cx.numbering.is_extended || module.globals.iter().any(Global::is_bitset);
        sink.record(EPOCH, &[if is_extended { EXT_EPOCH + EXT_VERSION } else { 0 }]);
    });
    let names = sink.block(block::MODULE, |sink| write_module(&cx, sink))?;
    sink.block(block::STRING_TABLE, |sink| sink.blob(ENTRY, &[], &names));
    Ok(sink.finish())
}

struct Context<'a> {
    module: &'a Module,
    /// Sorted by function.
    definitions: &'a [Definition<'a>],
    numbering: Numbering,
}

struct Definition<'a> {
    function: GlobalId,
    body: Cow<'a, Body>,
    /// Where each block stands in the layout.
    positions: Table<BlockId, Option<u32>>,
}

impl Definition<'_> {
    fn block(&self, block: BlockId) -> Result<u64> {
        let position = self.positions.get(block).copied().flatten();
        position.map(u64::from).ok_or_else(|| Error::invalid("a block is used that is not in its function"))
    }
}

fn load_definitions(module: &Module) -> Result<Vec<Definition<'_>>> {
    let load = |index| {
        let function = GlobalId::new(index);
        let definition = module.body(function).transpose()?.map(|body| {
            let mut positions = Table::filled(body.blocks.len(), None);
            (0..).zip(&body.layout).for_each(|(position, &block)| positions[block] = Some(position));
            Definition { function, body, positions }
        });
        Some(definition)
    };
    in_order((0..module.globals.len()).into_par_iter().filter_map(load))
}

/// Collects every outcome before looking for an error, so that which one is reported does not depend on timing.
fn in_order<T: Send>(outcomes: impl ParallelIterator<Item = Result<T>>) -> Result<Vec<T>> {
    outcomes.collect::<Vec<_>>().into_iter().collect()
}

/// Returns the string table.
fn write_module(cx: &Context, sink: &mut Sink) -> Result<Vec<u8>> {
    let Context { module, numbering, .. } = cx;
    sink.record(codes::module::VERSION, &[codes::module::CURRENT_VERSION]);
    sink.define_forms();
    types::write(cx, sink);
    attributes::write(cx, sink);
    let mut names = globals::write(cx, sink);
    constants::write(cx, numbering.constants.items(), &|item| numbering.constant(module, item), sink)?;
    sink.block(block::METADATA_KINDS, |sink| {
        for (id, &kind) in (0..).zip(numbering.metadata_kinds.items()) {
            sink.text(codes::metadata::KIND, &[id], &module.names[kind]);
        }
    });
    metadata::write(cx, sink)?;
    sink.block(block::BUNDLE_TAGS, |sink| {
        numbering.bundle_tags.items().iter().for_each(|&tag| sink.text(ENTRY, &[], &module.names[tag]));
    });
    sink.block(block::SYNC_SCOPES, |sink| {
        numbering.sync_scopes.items().iter().for_each(|&scope| sink.text(ENTRY, &[], module.sync_scope_name(scope)));
    });
    let bodies = in_order(cx.definitions.par_iter().map(|definition| {
        let mut sink = sink.branch();
        body::write(cx, definition, &mut sink).map(|()| sink.finish())
    }))?;
    bodies.iter().for_each(|bytes| sink.append(bytes));
    summary::write(module, &mut names, sink)?;
    Ok(names)
}
