//! One instruction: its operands one by one, then the rules of its operation. Branches are here too.

use palisade_ir::{
    BlockId, DebugRecord, Inst, InstId, MetadataOperand, MetadataOperandId, Op, Result, Type, Value, ValueKind,
};

use super::Checker;

impl Checker<'_> {
    #[inline(never)]
    pub(super) fn instruction(
        &self,
        block: BlockId,
        inst: InstId,
        types: &mut Vec<Type>,
        pairs: &mut Vec<(u32, Value)>,
    ) -> Result<()> {
        let Inst { op, ty, .. } = self.body.insts[inst];
        let operands = self.body.operands(inst);
        let values = match op {
            Op::Phi(flags) => {
                return self.phi(block, inst, pairs).and_then(|()| self.verifier.fast_math(op, flags, ty));
            }
            Op::Call(id) | Op::Invoke(id) | Op::CallBr(id) => {
                return self.call(block, inst, &self.body.calls[id], types);
            }
            Op::Debug(record) => return self.debug_record(record, operands, ty),
            Op::Switch => return self.switch(block, inst, pairs),
            Op::ExtractValue => 1,
            Op::InsertValue => 2,
            _ if op.is_terminator() => operands.iter().take_while(|value| value.as_block().is_none()).count(),
            _ => operands.len(),
        };
        let (values, rest) = operands.split_at(values.min(operands.len()));
        types.clear();
        for &value in values {
            types.push(self.operand(value, block, inst)?);
        }
        match op {
            Op::Alloca { .. }
            | Op::Load(_)
            | Op::Store(_)
            | Op::Fence(..)
            | Op::CmpXchg { .. }
            | Op::AtomicRmw(..)
            | Op::VaArg => self.memory(op, ty, types),
            Op::Ret | Op::Br | Op::CondBr | Op::IndirectBr | Op::Unreachable => {
                self.verifier.gives(op, ty, Type::VOID)?;
                self.branch(op, values, types, rest)
            }
            Op::Resume | Op::LandingPad { .. } => self.landing(inst, values, types, rest),
            Op::CatchSwitch { .. } | Op::CatchRet | Op::CleanupRet | Op::CatchPad | Op::CleanupPad => {
                self.funclet_op(inst, values, rest)
            }
            Op::Ext(id) => self.extended(id, ty),
            _ => {
                types.resize(operands.len(), Type::VOID);
                self.verifier.operation(op, ty, operands, types)
            }
        }
    }

    /// Checks an operand that must be a value, and returns its type.
    #[inline]
    pub(super) fn operand(&self, value: Value, block: BlockId, user: InstId) -> Result<Type> {
        match value.kind() {
            ValueKind::Inst(definition) => self.result_at(definition, block, user),
            ValueKind::Constant(constant) => self.verifier.constant(constant),
            ValueKind::Param(index) if (index as usize) < self.body.param_types.len() => {
                Ok(self.body.param_types[index as usize])
            }
            ValueKind::Param(index) => bail!("the function has no parameter {index}"),
            ValueKind::Metadata(id) if matches!(self.op(user), Op::CatchPad | Op::CleanupPad | Op::Ext(_)) => {
                self.metadata_argument(id)
            }
            _ => bail!("{} is not a value that {} can use", self.describe(value), self.op(user).keyword()),
        }
    }

    pub(super) fn metadata_argument(&self, id: MetadataOperandId) -> Result<Type> {
        if let MetadataOperand::Module(node) = *self.metadata_operand(id)? {
            self.verifier.metadata_graph(node, crate::metadata::Locations::Refused)?;
        }
        Ok(Type::METADATA)
    }

    /// Metadata may mention a value anywhere in its function, dominated or not.
    fn metadata_operand(&self, id: MetadataOperandId) -> Result<&MetadataOperand> {
        let Some(operand) = self.body.metadata_operands.get(id) else { bail!("a metadata operand does not exist") };
        let values = match operand {
            MetadataOperand::Module(_) => &[],
            MetadataOperand::Value(value) => std::slice::from_ref(value),
            MetadataOperand::ArgList(values) => &values[..],
        };
        for value in values {
            let exists = match value.kind() {
                ValueKind::Inst(inst) => self.flow.block_of(inst).is_some(),
                ValueKind::Param(index) => (index as usize) < self.body.param_types.len(),
                ValueKind::Constant(constant) => self.verifier.metadata_constant(constant).map(|()| true)?,
                ValueKind::Block(block) => self.body.blocks.get(block).is_some(),
                ValueKind::Metadata(_) | ValueKind::Literal(_) => false,
            };
            ensure!(exists, "metadata mentions something that is not a value of this function");
        }
        Ok(operand)
    }

    fn debug_record(&self, record: DebugRecord, operands: &[Value], ty: Type) -> Result<()> {
        let count = match record {
            DebugRecord::Label => 1,
            DebugRecord::Assign => 6,
            _ => 3,
        };
        ensure!(operands.len() == count && ty == Type::VOID, "{record} needs {count} operands and a location");
        for operand in operands {
            let Some(id) = operand.as_metadata() else { bail!("the operands of {record} must be metadata") };
            self.metadata_operand(id)?;
        }
        Ok(())
    }

    fn branch(&self, op: Op, values: &[Value], types: &[Type], targets: &[Value]) -> Result<()> {
        let result = self.signature.result;
        match (op, types, targets.len()) {
            (Op::Ret, [], 0) => {
                ensure!(result == Type::VOID, "the function must return {}", self.verifier.show(result))
            }
            (Op::Ret, &[ty], 0) => self.used_as(values[0], ty, result)?,
            (Op::Br, [], 1) | (Op::Unreachable, [], 0) => {}
            (Op::CondBr, &[ty], 2) => self.used_as(values[0], ty, Type::I1)?,
            (Op::IndirectBr, &[ty], _) => self.pointer(op, ty)?,
            _ => bail!("{} has the wrong operands", op.keyword()),
        }
        targets.iter().try_for_each(|&target| self.plain_target(target))
    }

    /// Checks the target of an edge that is not taken by unwinding.
    #[inline]
    pub(super) fn plain_target(&self, target: Value) -> Result<()> {
        if !self.flow.is_plain_target(target) {
            let head = self.head_op(target)?.keyword();
            bail!("{} starts with {head}, so only unwinding can reach it", self.describe(target));
        }
        Ok(())
    }

    /// The first real operation in the target of a terminator.
    #[inline]
    pub(super) fn head_op(&self, target: Value) -> Result<Op> {
        match target.as_block() {
            Some(block) => Ok(self.op(self.flow.head(self.body, block))),
            None => bail!("the target of a branch must be a block"),
        }
    }

    fn switch(&self, block: BlockId, inst: InstId, cases: &mut Vec<(u32, Value)>) -> Result<()> {
        self.verifier.gives(Op::Switch, self.body.insts[inst].ty, Type::VOID)?;
        let ([[value, default], pairs @ ..], []) = self.body.operands(inst).as_chunks() else {
            bail!("a switch needs a value, a default, and a block for each case");
        };
        let ty = self.operand(*value, block, inst)?;
        ensure!(ty.is_int(), "a switch needs an integer, not {}", self.verifier.show(ty));
        self.plain_target(*default)?;
        cases.clear();
        for &[case, target] in pairs {
            self.used_as(case, self.operand(case, block, inst)?, ty)?;
            let number = case.as_constant().filter(|&constant| self.module.constants[constant].limb(0).is_some());
            let Some(number) = number else { bail!("a case must be a literal integer") };
            cases.push((number.0, case));
            self.plain_target(target)?;
        }
        // Each integer has one form, so equal cases are one constant.
        cases.sort_unstable_by_key(|case| case.0);
        let repeated = cases.windows(2).filter(|pair| pair[0] == pair[1]);
        match repeated.map(|pair| self.constant(pair[0].1).and_then(|case| case.as_signed())).min() {
            Some(Some(number)) => bail!("the switch has two cases for {number}"),
            Some(None) => bail!("the switch has two cases for one number"),
            None => Ok(()),
        }
    }

    fn extended(&self, id: palisade_ir::CallId, ty: Type) -> Result<()> {
        let site = self.body.calls.get(id);
        let Some((site, ext)) = site.and_then(|site| Some((site, site.ext.as_ref()?))) else {
            bail!("an extended instruction needs a name")
        };
        let signature =
            self.verifier.signature(site.function_type, site.attributes, crate::attribute::Callee::Intrinsic)?;
        self.verifier.gives(Op::Ext(id), ty, signature.result)?;
        self.verifier.structured_data(&ext.constants)
    }
}
