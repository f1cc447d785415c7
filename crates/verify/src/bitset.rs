//! Bit-set constants, and the one place where they may be used.

use palisade_ir::{ConstantKind, Global, Linkage, Op, Result, Type, TypeKind, Value, Variable};

use crate::Verifier;

impl Verifier<'_> {
    pub(crate) fn bitset(&self, global: &Global, variable: &Variable) -> Result<()> {
        use Linkage::{Appending, External, Internal, Private};
        let module = self.module;
        let lists_pointers = matches!(module.types.kind(global.value_type), TypeKind::Array { element: Type::PTR, .. });
        ensure!(lists_pointers, "a bit set must be an array of ptr, not {}", self.show(global.value_type));
        ensure!(variable.is_constant && !variable.externally_initialized, "a bit set must be constant");
        ensure!(
            matches!(global.linkage, Appending | External | Internal | Private),
            "a bit set cannot have {} linkage",
            global.linkage
        );
        ensure!(
            global.thread_local.is_none() && global.section.is_empty() && global.comdat.is_none(),
            "a bit set has no storage, so it cannot be thread-local or in a section or comdat"
        );
        ensure!(!module.names[global.name].starts_with(b"llvm."), "the name of a bit set cannot start with `llvm.`");
        let Some(list) = variable.initializer else { return Ok(()) };
        let members = module.constants[list].operands();
        let is_listed = members.len() as u64 == module.types.member_count(global.value_type);
        ensure!(is_listed, "a bit set must list its members");
        for (index, &member) in members.iter().enumerate() {
            let mut base = &module.constants[member].kind;
            while let ConstantKind::Expr(expr) = base
                && matches!(expr.op, Op::GetElementPtr { .. })
            {
                base = &module.constants[expr.operands[0]].kind;
            }
            ensure!(matches!(base, ConstantKind::Global(_)), "member {index} must be an address within a global");
        }
        Ok(())
    }

    /// Checks the second argument of `llvm.bitset.test`, and returns its type.
    pub(crate) fn tested_set(&self, argument: Value) -> Result<Type> {
        let constant = argument.as_constant().filter(|constant| (constant.0 as usize) < self.module.constants.len());
        if let Some(address) = constant.map(|constant| &self.module.constants[constant])
            && let Some(set) = address.as_global()
            && self.global_at(set, address.ty)?.is_bitset()
        {
            return Ok(address.ty);
        }
        bail!("the second argument of llvm.bitset.test must be a bit set")
    }
}
