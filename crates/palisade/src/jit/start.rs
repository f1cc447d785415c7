//! What is done before a program starts: the choice of the functions that cannot wait, and the base object.

use std::collections::BTreeMap;

use palisade_arm::Armv7;
use palisade_codegen::fragment::{Fragment, Symbol};
use palisade_codegen::{Backend, Clearing, Pipeline, Target};
use palisade_elf::lazy::{self, Plan};
use palisade_ir::{AttrKind, Constant, ConstantKind, Global, GlobalId};
use palisade_verify::{Scratch, Verifier};
use palisade_x86::X86_64;

use crate::{Architecture, Compiler, Error, ErrorKind, Module, Result};

/// Reads, verifies and compiles one function. It adds what `print_after` asks for to the string.
pub type Generator = Box<dyn FnMut(GlobalId, &mut String) -> palisade_ir::Result<Fragment> + Send>;

pub struct Base {
    pub object: Vec<u8>,
    /// In ascending order, as are those that have stubs.
    pub compiled: Vec<(GlobalId, Fragment)>,
    pub deferred: Vec<GlobalId>,
    pub dump: String,
}

impl Base {
    /// The position of a function's stub.
    pub fn number_of(&self, function: GlobalId) -> Option<usize> {
        self.deferred.binary_search(&function).ok()
    }
}

pub fn run(compiler: &Compiler, module: &'static Module, architecture: Architecture) -> Result<(Base, Generator)> {
    let mut generator = match architecture {
        Architecture::X86_64 => new_generator::<X86_64>(compiler, module, architecture),
        Architecture::Armv7 => new_generator::<Armv7>(compiler, module, architecture),
    }?;
    let (ir, format, mut dump) = (&module.ir, architecture.object_format(), String::new());
    let mut compiled = module.blame(compile_urgent(module, &mut generator, &mut dump))?;
    let is_deferred =
        |id: &GlobalId| is_defined(&ir.globals[*id]) && compiled.binary_search_by_key(id, |row| row.0).is_err();
    let deferred = ir.globals.ids().filter(is_deferred).collect();
    let is_sandboxed = compiler.is_sandboxed();
    let first_call = if is_sandboxed { super::sandboxed::first_call_entry(architecture) } else { lazy::FIRST_CALL };
    let plan = Plan { deferred, is_sandboxed, first_call };
    let assembled = module.blame(palisade_elf::assemble(format, ir, &mut compiled, Default::default()))?;
    let object = lazy::build_base(format, ir, &compiled, &assembled, &plan).and_then(|object| object.to_bytes());
    Ok((Base { object: module.blame(object)?, compiled, deferred: plan.deferred, dump }, generator))
}

fn new_generator<T: Target + 'static>(
    compiler: &Compiler,
    module: &'static Module,
    architecture: Architecture,
) -> Result<Generator>
where
    palisade_codegen::Worker<'static, T>: Send,
{
    let verifier = Verifier::new(&module.ir);
    module.blame(verifier.globals())?;
    let pipeline = Pipeline::<T>::new(compiler.backend_options(architecture));
    let pipeline = pipeline.map_err(|error| Error::new(ErrorKind::Usage, error.message()))?;
    let backend = &*Box::leak(Box::new(module.blame(Backend::new(&module.ir, pipeline))?));
    let mut own = module.ir.globals.ids().filter(|&id| !palisade_bitset::runtime::is_entry(module.ir.global_name(id)));
    if own.any(|id| backend.clearing_of(id).contains(Clearing::EXIT_STACK)) {
        let message = "clearing the stack on exit is not supported in a program that is compiled lazily: a first call \
                       saves registers on the stack, where no function would wipe them";
        return Err(Error::new(ErrorKind::Unsupported, message).in_file(module.source.name()));
    }
    let (mut worker, mut scratch) = (backend.worker(), Scratch::default());
    Ok(Box::new(move |function, dump| {
        let fragment = module.body(function).and_then(|body| {
            verifier.body(function, &body, &mut scratch)?;
            worker.compile(function, &body)
        });
        dump.push_str(&worker.take_dump());
        fragment.map_err(|error| error.at(module.ir.globals[function].place))
    }))
}

fn is_defined(global: &Global) -> bool {
    global.as_function().is_some() && global.is_emitted()
}

/// The functions that the base must hold.
fn compile_urgent(
    module: &Module,
    generator: &mut Generator,
    dump: &mut String,
) -> palisade_ir::Result<Vec<(GlobalId, Fragment)>> {
    let ir = &module.ir;
    // Bodies are mostly unread, so these are the addresses of blocks that data holds.
    let mut wanted: Vec<_> = (0..ir.constants.len() as u32)
        .filter_map(|index| match ir.constants[Constant(index)].kind {
            ConstantKind::BlockAddress { function, .. } => Some(function),
            _ => None,
        })
        .collect();
    for (id, global) in ir.globals.entries().filter(|entry| is_defined(entry.1)) {
        // Inline assembly may use the labels and macros of the module's, so the assembler must see them together.
        if has_a_layout(ir, global) || (!ir.assembly.trim_ascii().is_empty() && has_assembly(module, id)?) {
            wanted.push(id);
        }
    }
    wanted.sort_unstable_by_key(|&function| std::cmp::Reverse(function));
    let mut compiled = BTreeMap::new();
    while let Some(function) = wanted.pop() {
        if is_defined(&ir.globals[function]) && !compiled.contains_key(&function) {
            let fragment = generator(function, dump)?;
            wanted.extend(block_owners(&fragment));
            compiled.insert(function, fragment);
        }
    }
    Ok(compiled.into_iter().collect())
}

/// Whether the program may rely on what lies at or around a function's address.
fn has_a_layout(module: &palisade_ir::Module, global: &Global) -> bool {
    let function = global.as_function().expect("a function");
    let is_marked = |attachment: &palisade_ir::Attachment| &module.names[attachment.kind] == b"func_sanitize";
    // Front ends put start-up code in sections that only help the linker to order it.
    let has_own_section = !global.section.is_empty() && !module.names[global.section].starts_with(b".text.");
    has_own_section
        || function.prefix.or(function.prologue).is_some()
        || global.attachments.iter().any(is_marked)
        || module.attributes.of_function(function.attributes).has(AttrKind::Naked)
}

fn has_assembly(module: &Module, function: GlobalId) -> palisade_ir::Result<bool> {
    let body = module.body(function)?;
    let mut constants = body.insts.ids().flat_map(|inst| body.operands(inst)).filter_map(|value| value.as_constant());
    Ok(constants.any(|constant| matches!(module.ir.constants[constant].kind, ConstantKind::InlineAsm(_))))
}

/// The functions whose blocks a fragment takes addresses of.
pub fn block_owners(fragment: &Fragment) -> impl Iterator<Item = GlobalId> {
    fragment.table.iter().filter_map(|entry| if let Symbol::Block(owner, _) = entry.0 { Some(owner) } else { None })
}
