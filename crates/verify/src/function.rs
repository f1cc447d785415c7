//! The header of a function: its type, attributes and calling convention.

use palisade_ir::{
    AttrKind, AttrSetData, CallingConvention, Function, FunctionType, Global, GlobalId, Intrinsic, Module, Result,
    Type, UnnamedAddr,
};

use crate::attribute::Callee;
use crate::types::Facts;
use crate::{Symbol, Verifier};

/// The numbers of the calling conventions that have rules of their own.
pub(crate) mod convention {
    pub const FAST: u16 = 8;
    pub const COLD: u16 = 9;
    pub const ANY_REG: u16 = 13;
    pub const TAIL: u16 = 18;
    pub const SWIFT_TAIL: u16 = 20;
    pub const PTX_KERNEL: u16 = 71;
    pub const PTX_DEVICE: u16 = 72;
    pub const SPIR_KERNEL: u16 = 76;
    pub const INTEL_OCL: u16 = 77;
    pub const X86_INTERRUPT: u16 = 83;
    pub const AMDGPU_VS: u16 = 87;
    pub const AMDGPU_CS: u16 = 90;
    pub const AMDGPU_KERNEL: u16 = 91;
    pub const AMDGPU_HS: u16 = 93;
    pub const AMDGPU_LS: u16 = 95;
    pub const AMDGPU_ES: u16 = 96;
    pub const AMDGPU_CHAIN: u16 = 104;
    pub const AMDGPU_CHAIN_PRESERVE: u16 = 105;
    pub const AMDGPU_WHOLE_WAVE: u16 = 124;
    pub const LAST: u16 = 1023;

    /// Whether only a GPU's driver, and no call, can enter such a function.
    pub fn is_entry_point(number: u16) -> bool {
        matches!(number, SPIR_KERNEL | AMDGPU_VS..=AMDGPU_KERNEL | AMDGPU_HS | AMDGPU_LS | AMDGPU_ES)
            || matches!(number, AMDGPU_CHAIN | AMDGPU_CHAIN_PRESERVE | AMDGPU_WHOLE_WAVE)
    }
}

impl Symbol {
    pub(crate) fn new(module: &Module, global: &Global) -> Self {
        let name = &module.names[global.name];
        let Some(function) = global.as_function().filter(|_| name.starts_with(b"llvm.")) else {
            return Self::default();
        };
        let intrinsic = Intrinsic::from_name(name);
        let immediates = match intrinsic {
            Some(intrinsic) => intrinsic.signature().immediates().into(),
            None => {
                let params = module.attributes[function.attributes].params.iter().zip(0..u64::BITS);
                params.map(|(&set, index)| u64::from(module.attributes[set].has(AttrKind::ImmArg)) << index).sum()
            }
        };
        Self { reserved: true, intrinsic, immediates, ..Self::default() }
    }

    pub(crate) fn callee(&self) -> Callee {
        if self.reserved { Callee::Intrinsic } else { Callee::Ordinary }
    }
}

impl Verifier<'_> {
    pub(crate) fn function(&self, id: GlobalId, function: &Function) -> Result<()> {
        let (global, symbol) = (&self.module.globals[id], &self.symbols[id]);
        ensure!(
            !symbol.reserved || global.is_declaration(),
            "a function whose name starts with `llvm.` cannot be defined"
        );
        ensure!(function.personality.is_none() || !global.is_declaration(), "a declaration cannot have a personality");
        for constant in [function.prefix, function.prologue, function.personality].into_iter().flatten() {
            self.constant(constant)?;
        }
        // An intrinsic has its own attributes, whatever its declaration says.
        if symbol.intrinsic.is_some() && self.intrinsic_type(id).is_ok() {
            return Ok(());
        }
        let ty = self.signature(global.value_type, function.attributes, symbol.callee())?;
        if !symbol.reserved {
            self.ordinary_result(ty.result)?;
            ensure!(!ty.params.contains(&Type::X86_AMX), "only an intrinsic can take x86_amx");
        }
        let attributes = &self.module.attributes;
        let list = &attributes[function.attributes];
        ensure!(list.params.len() <= ty.params.len(), "there are attributes for more parameters than the function has");
        let params = || list.params.iter().map(|&set| &attributes[set]);
        ensure!(
            ty.result == Type::VOID || !params().any(|set| set.has(AttrKind::StructRet)),
            "a function with an sret parameter must return void"
        );
        ensure!(!params().any(|set| set.has(AttrKind::ElementType)), "elementtype is only for the arguments of a call");
        self.function_only_attributes(global, &attributes[list.function])?;
        calling_convention(function.convention, ty, params())
    }

    pub(crate) fn deoptimization_conventions(&self) -> Result<()> {
        let mut first = None;
        for (id, _) in
            self.symbols.entries().filter(|entry| entry.1.intrinsic == Some(Intrinsic::ExperimentalDeoptimize))
        {
            let convention = self.module.globals[id].as_function().map(|function| function.convention);
            if *first.get_or_insert(convention) != convention {
                let fault = "all declarations of llvm.experimental.deoptimize must have one calling convention";
                return Err(self.in_global(id, palisade_ir::Error::invalid(fault)));
            }
        }
        Ok(())
    }

    pub(crate) fn ordinary_result(&self, ty: Type) -> Result<()> {
        let reserved = ty == Type::X86_AMX || self.facts(ty)?.contains(Facts::TOKEN_LIKE);
        ensure!(!reserved, "only an intrinsic can return {}", self.show(ty));
        Ok(())
    }

    fn function_only_attributes(&self, global: &Global, set: &AttrSetData) -> Result<()> {
        ensure!(!set.has(AttrKind::Builtin), "builtin is only for calls");
        ensure!(
            !set.has(AttrKind::JumpTable) || global.unnamed_addr == Some(UnnamedAddr::Global),
            "jumptable needs unnamed_addr"
        );
        Ok(())
    }

    /// Checks that an intrinsic is declared with one of its types.
    #[inline]
    pub(crate) fn intrinsic_type(&self, id: GlobalId) -> Result<()> {
        let Some(intrinsic) = self.symbols[id].intrinsic.filter(|_| !self.checked_intrinsics.has(id.0)) else {
            return Ok(());
        };
        let (ty, types) = (self.module.globals[id].value_type, &self.module.types);
        let fits =
            types.as_function(ty).and_then(|function| intrinsic.signature().overloads(types, function)).is_some();
        ensure!(fits, "{} is not a type of the intrinsic llvm.{}", self.show(ty), intrinsic.name());
        self.checked_intrinsics.add(id.0, 1);
        Ok(())
    }
}

fn calling_convention<'a>(
    convention: CallingConvention,
    ty: &FunctionType,
    mut params: impl Iterator<Item = &'a AttrSetData>,
) -> Result<()> {
    use convention::*;
    let number = convention.0;
    ensure!(number <= LAST, "a calling convention is at most {LAST}");
    if number == X86_INTERRUPT {
        let framed = ty.params.is_empty() || params.next().is_some_and(|set| set.has(AttrKind::ByVal));
        ensure!(framed, "the first parameter of an x86_intrcc function must be byval");
    }
    let kernel = matches!(number, AMDGPU_KERNEL | SPIR_KERNEL | AMDGPU_CHAIN | AMDGPU_CHAIN_PRESERVE);
    ensure!(!kernel || ty.result == Type::VOID, "a function with this calling convention must return void");
    let shader = kernel || matches!(number, AMDGPU_VS..=AMDGPU_CS | AMDGPU_HS);
    if shader {
        let refused = |set: &AttrSetData| {
            let on_stack =
                [AttrKind::ByVal, AttrKind::Preallocated, AttrKind::InAlloca].iter().any(|&kind| set.has(kind));
            set.has(AttrKind::StructRet) || (on_stack && number != SPIR_KERNEL)
        };
        ensure!(!params.any(refused), "this calling convention passes nothing in stack memory");
    }
    if number == AMDGPU_WHOLE_WAVE {
        ensure!(ty.params.first() == Some(&Type::I1), "this calling convention needs a first parameter of type i1");
    }
    let fixed = shader || matches!(number, FAST | COLD | INTEL_OCL | PTX_KERNEL | PTX_DEVICE | AMDGPU_WHOLE_WAVE);
    ensure!(!(fixed && ty.variadic), "a function with this calling convention cannot be variadic");
    Ok(())
}
