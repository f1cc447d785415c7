//! The run-time support, which judges the pointers that an inline check has not accepted. Its source is
//! `runtime/cfi.c`, and `runtime/generate` makes the IR that is embedded here.

use std::sync::Arc;

use palisade_ir::*;

use crate::build::{Build, hide};
use crate::copy::sibling;
use crate::target::{Protection, Target};

/// Returns only if the call may go ahead.
pub const CHECK: &str = "__palisade_cfi_check";
/// Says whether the call may go ahead.
pub const ASK: &str = "__palisade_cfi_ask";
/// Reports the last pointer that [`ASK`] refused.
const FAIL: &str = "__palisade_cfi_fail";

/// Whether this names one of the functions that wipe their frames, in case their caller does.
pub fn is_entry(name: &[u8]) -> bool {
    name.starts_with(b"__palisade_cfi_")
}

bitflags::bitflags! {
    /// The parts of the support that some code calls on.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Parts: u64 {
        const CORE = 1 << 0;
        /// Judges vtables that were built without checks.
        const CLASSES = 1 << 1;
        /// [`ASK`] and [`FAIL`].
        const GUARDS = 1 << 2;
    }
}

/// The source marks the functions of a part with a section.
const SECTIONS: [(&[u8], Parts); 2] = [(b"classes", Parts::CLASSES), (b"guards", Parts::GUARDS)];

#[derive(Clone, Copy)]
pub(crate) struct Entries {
    pub check: GlobalId,
    pub ask: GlobalId,
    pub fail: GlobalId,
    pub trap: GlobalId,
}

impl Entries {
    pub fn declare(module: &mut Module) -> Result<Self> {
        let &Target { slow_convention: slow, unused_arguments, .. } = Target::of(module)?;
        let trap = module.declare("llvm.trap", module.types.function(Type::VOID, &[], false))?;
        let mut declare = |name: &str, result, params: &[Type], convention, flags: &[AttrKind]| {
            let function = Function { convention, attributes: module.flags(flags), ..Function::default() };
            let ty = module.types.function(result, params, false);
            let mut global = Global::new(module.names.intern(name), ty, GlobalKind::Function(function));
            hide(&mut global, Linkage::External);
            module.add_global(global)
        };
        let (c, cold) = (CallingConvention::C, [AttrKind::Cold, AttrKind::NoUnwind]);
        Ok(Self {
            check: declare(CHECK, Type::VOID, &vec![Type::PTR; unused_arguments + 2], slow, &cold)?,
            ask: declare(ASK, Type::I1, &[Type::PTR, Type::PTR, Type::I32], c, &[AttrKind::NoUnwind])?,
            fail: declare(FAIL, Type::VOID, &[], c, &cold)?,
            trap,
        })
    }
}

/// The support for the target of `module`. The functions of the other parts only return zero.
pub(crate) fn module_for(module: &Module, parts: Parts) -> Result<Module> {
    if parts.is_empty() {
        let mut empty = sibling(module);
        Protection::of(module).declare(&mut empty);
        return Ok(empty);
    }
    let mut runtime = palisade_text::read(Arc::new(Target::of(module)?.runtime))?;
    runtime.triple = runtime.names.intern(&module.names[module.triple]);
    runtime.set_data_layout(module.data_layout().clone());
    Protection::of(module).declare(&mut runtime);
    for id in runtime.globals.ids() {
        let Some(row) = SECTIONS.iter().find(|row| row.0 == &runtime.names[runtime.globals[id].section]) else {
            continue;
        };
        runtime.globals[id].section = Name::EMPTY;
        if !parts.contains(row.1) {
            return_zero(&mut runtime, id);
        }
    }
    Ok(runtime)
}

fn return_zero(module: &mut Module, function: GlobalId) {
    let ty = module.types.as_function(module.globals[function].value_type).expect("a part has only functions");
    let mut body = Body::new(&ty.params);
    let (block, result) =
        (body.append_block(), (ty.result != Type::VOID).then(|| module.constants.zero(ty.result).into()));
    body.append(block, Op::Ret, Type::VOID, result.as_slice(), Place::NOWHERE);
    module.set_body(function, body);
}

/// Makes the support a part of the module.
pub(crate) fn link_into(module: &mut Module, parts: Parts) -> Result<()> {
    let runtime = module_for(module, parts)?;
    let input = |name, module| palisade_link::Input { name, module, first_place: 0 };
    *module = palisade_link::link(&[input("the program", module), input("the run-time support", &runtime)])?.module;
    Ok(())
}
