//! Constants: each must fit its type, and so must all that it is made of.

use std::sync::atomic::Ordering::SeqCst;

use palisade_ir::{
    BlockId, CastOp, Constant, ConstantData, ConstantKind, Expr, Global, GlobalId, Op, Result, Type, TypeKind, Value,
};
use smallvec::{SmallVec, smallvec};

use crate::Verifier;
use crate::types::Facts;

impl<'m> Verifier<'m> {
    /// Checks a constant that is used as a value, and returns its type.
    #[inline]
    pub(crate) fn constant(&self, constant: Constant) -> Result<Type> {
        if !self.checked_constants.has(constant.0) {
            self.new_constant(constant)?;
        }
        Ok(self.module.constants[constant].ty)
    }

    fn new_constant(&self, root: Constant) -> Result<()> {
        ensure!((root.0 as usize) < self.module.constants.len(), "a constant belongs to another module");
        let mut stack: SmallVec<[_; 8]> = smallvec![(root, self.module.constants[root].operands().iter())];
        while let Some((constant, operands)) = stack.last_mut() {
            match operands.find(|operand| !self.checked_constants.has(operand.0)) {
                Some(&operand) => {
                    ensure!(operand < *constant, "a constant belongs to another module");
                    stack.push((operand, self.module.constants[operand].operands().iter()));
                }
                None => {
                    self.constant_itself(&self.module.constants[*constant])?;
                    self.checked_constants.add(constant.0, 1);
                    stack.pop();
                }
            }
        }
        Ok(())
    }

    fn constant_itself(&self, constant: &ConstantData) -> Result<()> {
        let (ty, types) = (constant.ty, &self.module.types);
        let facts = self.facts(ty)?;
        let shown = self.show(ty);
        match constant.kind {
            ConstantKind::Int(_) | ConstantKind::WideInt(_) => {
                ensure!(ty.is_int(), "an integer cannot have type {shown}")
            }
            ConstantKind::Float(_) => {
                ensure!(ty.float_kind().is_some(), "a floating-point number cannot have type {shown}")
            }
            ConstantKind::Zero if matches!(types.kind(ty), TypeKind::Target(_)) => {
                ensure!(!facts.contains(Facts::NO_ZERO), "{shown} has no zeroinitializer: it lacks hasZeroInit");
            }
            ConstantKind::Zero => {
                let has_zero = !facts.contains(Facts::NO_ZERO) || ty == Type::X86_AMX;
                ensure!(has_zero && !ty.is_int() && ty.float_kind().is_none(), "{shown} has no zeroinitializer");
            }
            ConstantKind::Undef | ConstantKind::Poison => {
                let allowed = self.is_first_class(ty) && ty != Type::LABEL && ty != Type::METADATA;
                ensure!(allowed, "undef and poison cannot have type {shown}");
            }
            ConstantKind::Global(global) | ConstantKind::NoCfi(global) => _ = self.address(global, ty)?,
            ConstantKind::DsoLocalEquivalent(global) => {
                let is_function = types.as_function(self.address(global, ty)?.value_type).is_some();
                ensure!(
                    is_function,
                    "dso_local_equivalent needs a function, not {}",
                    self.module.display_global(global)
                );
            }
            ConstantKind::BlockAddress { function, block } => self.block_address(function, block, ty)?,
            ConstantKind::Aggregate(ref members) => self.aggregate(ty, members)?,
            ConstantKind::Bytes(ref bytes) => {
                let element = match *types.kind(ty) {
                    TypeKind::Array { element, .. } if element.is_int() || element.float_kind().is_some() => {
                        Some(element)
                    }
                    TypeKind::Vector(vector) if !vector.scalable && !types.is_pointer(vector.element) => {
                        Some(vector.element)
                    }
                    _ => None,
                };
                let bits =
                    element.and_then(|ty| self.module.bit_width(ty)).filter(|bits| matches!(bits, 8 | 16 | 32 | 64));
                let size_bytes = bits.and_then(|bits| types.member_count(ty).checked_mul(bits / 8));
                ensure!(size_bytes == Some(bytes.len() as u64), "{} bytes of data do not make a {shown}", bytes.len());
            }
            ConstantKind::Splat(lane) => {
                let lane = self.module.constants[lane].ty;
                let fits = types.as_vector(ty).is_some_and(|vector| vector.element == lane);
                ensure!(fits, "a splat of {} cannot have type {shown}", self.show(lane));
            }
            ConstantKind::Expr(ref expr) => self.expression(expr, ty)?,
            ConstantKind::PtrAuth(ref parts) => self.signed_pointer(parts, ty)?,
            ConstantKind::InlineAsm(_) => bail!("inline assembly can only be called"),
        }
        Ok(())
    }

    /// Checks that `ty` is the type of the global's address.
    pub(crate) fn global_at(&self, id: GlobalId, ty: Type) -> Result<&'m Global> {
        let Some(global) = self.module.globals.get(id) else { bail!("a constant names a global that does not exist") };
        if self.module.types.address_space(ty) != Some(global.address_space) {
            let (name, actual) = (self.module.display_global(id), self.module.types.pointer(global.address_space));
            bail!("{name} has type {}, but is used as {}", self.show(actual), self.show(ty));
        }
        Ok(global)
    }

    fn address(&self, id: GlobalId, ty: Type) -> Result<&'m Global> {
        let global = self.global_at(id, ty)?;
        let name = self.module.display_global(id);
        ensure!(!self.symbols[id].reserved, "{name} is an intrinsic, which has no address");
        ensure!(!global.is_bitset(), "{name} is a bit set, which can only be the second argument of llvm.bitset.test");
        ensure!(
            crate::global::special_list(self.module, global).is_none(),
            "{name} is only a list for the linker, and cannot be used"
        );
        Ok(global)
    }

    fn block_address(&self, function: GlobalId, block: BlockId, ty: Type) -> Result<()> {
        let global = self.global_at(function, ty)?;
        let name = self.module.display_global(function);
        ensure!(
            global.as_function().is_some() && !global.is_declaration(),
            "blockaddress needs a function with a body, not {name}"
        );
        ensure!(block.0 != 0, "the entry block of {name} has no address");
        let symbol = &self.symbols[function];
        symbol.blocks_needed.fetch_max(block.0.saturating_add(1), SeqCst);
        let present = symbol.blocks_present.load(SeqCst);
        ensure!(present == 0 || block.0 < present, "a blockaddress names a block that {name} does not have");
        Ok(())
    }

    fn aggregate(&self, ty: Type, members: &[Constant]) -> Result<()> {
        let types = &self.module.types;
        let has_members = match types.kind(ty) {
            TypeKind::Array { .. } => true,
            TypeKind::Vector(vector) => !vector.scalable,
            _ => types.as_struct(ty).is_some(),
        };
        ensure!(has_members, "a list of constants cannot have type {}", self.show(ty));
        let count = types.member_count(ty);
        ensure!(
            count == members.len() as u64,
            "{} has {count} members, but {} are given",
            self.show(ty),
            members.len()
        );
        for (index, &member) in members.iter().enumerate() {
            let actual = self.module.constants[member].ty;
            let fits = types.member(ty, index as u64) == Some(actual);
            ensure!(fits, "member {index} of {} cannot have type {}", self.show(ty), self.show(actual));
        }
        Ok(())
    }

    fn expression(&self, expr: &Expr, ty: Type) -> Result<()> {
        let values: SmallVec<[Value; 4]> = expr.operands.iter().map(|&operand| operand.into()).collect();
        let types: SmallVec<[Type; 4]> =
            expr.operands.iter().map(|&operand| self.module.constants[operand].ty).collect();
        if let Some((start, end)) = expr.in_range {
            ensure!(matches!(expr.op, Op::GetElementPtr { .. }), "only getelementptr can have inrange");
            ensure!(start < end, "inrange must end after it starts");
        }
        match expr.op {
            // Without indices, the expression is its base, whatever the source type is.
            Op::GetElementPtr { .. } if types[..] == [ty] && self.module.types.is_pointer(ty) => Ok(()),
            op => self.operation(op, ty, &values, &types),
        }
    }

    fn signed_pointer(&self, parts: &[Constant; 5], ty: Type) -> Result<()> {
        let [pointer, key, discriminator, address, deactivation] = parts.map(|part| &self.module.constants[part]);
        let is_pointer = |part: &ConstantData| self.module.types.is_pointer(part.ty);
        ensure!(is_pointer(pointer) && pointer.ty == ty, "ptrauth must sign a pointer of its own type");
        ensure!(key.ty == Type::I32 && key.as_signed().is_some(), "the key of ptrauth must be an i32 number");
        let is_number = discriminator.ty == Type::I64 && discriminator.as_signed().is_some();
        ensure!(is_number, "the discriminator of ptrauth must be an i64 number");
        ensure!(is_pointer(address), "the address discriminator of ptrauth must be a pointer");
        let is_symbol = matches!(deactivation.kind, ConstantKind::Zero | ConstantKind::Global(_));
        ensure!(is_pointer(deactivation) && is_symbol, "the deactivation symbol of ptrauth must be a global or null");
        Ok(())
    }

    /// Whether all bits of a constant are zero.
    pub(crate) fn is_null(&self, constant: Constant) -> bool {
        let mut pending = vec![constant];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(constant) = pending.pop() {
            let constant = &self.module.constants[constant];
            match &constant.kind {
                ConstantKind::Zero | ConstantKind::Int(0) | ConstantKind::Float([0, 0]) => {}
                ConstantKind::Bytes(bytes) if bytes.iter().all(|&byte| byte == 0) => {}
                ConstantKind::Aggregate(_) | ConstantKind::Splat(_) => {
                    pending.extend(constant.operands().iter().filter(|&&member| seen.insert(member)));
                }
                _ => return false,
            }
        }
        true
    }

    /// The pointer under any casts and zero offsets.
    pub(crate) fn strip_casts(&self, mut constant: Constant) -> &'m ConstantData {
        loop {
            let data = &self.module.constants[constant];
            let ConstantKind::Expr(expr) = &data.kind else { return data };
            constant = match (expr.op, &expr.operands[..]) {
                (Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast, _), &[inner]) => inner,
                (Op::GetElementPtr { .. }, [base, indices @ ..]) if indices.iter().all(|&i| self.is_null(i)) => *base,
                _ => return data,
            };
        }
    }

    /// The global whose address a checked constant is, under any casts.
    pub(crate) fn stripped_global(&self, constant: Constant) -> Option<&'m Global> {
        self.module.globals.get(self.strip_casts(constant).as_global()?)
    }
}
