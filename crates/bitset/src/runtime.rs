//! The run-time support, which judges the pointers that an inline check has not accepted. Its source is
//! `runtime/cfi.c`, and `runtime/generate` makes the IR that is embedded here.

use std::sync::Arc;

use palisade_ir::*;

use crate::build::{Build, hide};
use crate::target::Target;

/// Returns only if the call may go ahead.
pub const CHECK: &str = "__palisade_cfi_check";
/// Says whether the call may go ahead.
pub const ASK: &str = "__palisade_cfi_ask";
/// Reports the last pointer that [`ASK`] refused.
const FAIL: &str = "__palisade_cfi_fail";

#[derive(Clone, Copy)]
pub(crate) struct Entries {
    pub check: GlobalId,
    pub ask: GlobalId,
    pub fail: GlobalId,
    pub trap: GlobalId,
}

impl Entries {
    pub fn declare(module: &mut Module) -> Result<Self> {
        let slow = Target::of(module)?.slow_convention;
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
            check: declare(CHECK, Type::VOID, &[Type::PTR; 2], slow, &cold)?,
            ask: declare(ASK, Type::I1, &[Type::PTR, Type::PTR, Type::I32], c, &[AttrKind::NoUnwind])?,
            fail: declare(FAIL, Type::VOID, &[], c, &cold)?,
            trap,
        })
    }
}

/// The support for the target of `module`.
pub(crate) fn module_for(module: &Module) -> Result<Module> {
    let mut runtime = palisade_text::read(Arc::new(Target::of(module)?.runtime))?;
    runtime.triple = runtime.names.intern(&module.names[module.triple]);
    runtime.set_data_layout(module.data_layout().clone());
    Ok(runtime)
}

/// Makes the support a part of the module.
pub(crate) fn link_into(module: &mut Module) -> Result<()> {
    let runtime = module_for(module)?;
    let input = |name, module| palisade_link::Input { name, module, first_place: 0 };
    *module = palisade_link::link(&[input("the program", module), input("the run-time support", &runtime)])?.module;
    Ok(())
}
