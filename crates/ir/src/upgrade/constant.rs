//! Constant expressions that today's IR has only as instructions.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{
    BinaryOp, BlockId, Body, CastOp, Constant, ConstantKind, InstId, MetadataOperand, Module, Op, Place, Table, Type,
    Value,
};

/// Whether LLVM 22 no longer has a constant expression with this operation.
pub fn is_dropped_expression(op: Op) -> bool {
    use CastOp::*;
    !matches!(
        op,
        Op::Cast(Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast, _)
            | Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor, _)
            | Op::GetElementPtr { .. }
            | Op::ExtractElement
            | Op::InsertElement
            | Op::ShuffleVector
    )
}

/// Computes every operand that holds a dropped expression by instructions, just before its use. For a phi they go
/// at the end of the predecessor. A debug record loses such a value.
pub fn expand_constants(module: &Module, body: &mut Body) {
    let mut expander = Expander { module, holds_dropped: FxHashMap::default(), built: FxHashMap::default() };
    for operand in body.metadata_operands.iter_mut() {
        match operand {
            MetadataOperand::Value(value) => expander.forget(value),
            MetadataOperand::ArgList(values) => values.iter_mut().for_each(|value| expander.forget(value)),
            MetadataOperand::Module(_) => {}
        }
    }
    let mut for_phis = Table::filled(body.blocks.len(), Vec::new());
    for block in body.layout.clone() {
        let old = std::mem::take(&mut body.blocks[block].insts);
        let mut new = Vec::with_capacity(old.len());
        for inst in old {
            expander.expand_operands(body, inst, block, &mut new, &mut for_phis);
            new.push(inst);
        }
        body.blocks[block].insts = new.into();
    }
    for (block, added) in body.blocks.iter_mut().zip(for_phis.into_vec()) {
        block.insts.insert_many(block.insts.len().saturating_sub(1), added);
    }
}

struct Expander<'a> {
    module: &'a Module,
    holds_dropped: FxHashMap<Constant, bool>,
    /// The value of each constant that a block has computed.
    built: FxHashMap<(Site, Constant), Value>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Site {
    Within(BlockId),
    EndOf(BlockId),
}

/// Where new instructions go.
struct Cursor<'a> {
    body: &'a mut Body,
    insts: &'a mut Vec<InstId>,
    site: Site,
    place: Place,
}

impl Cursor<'_> {
    fn add(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let inst = self.body.create(op, ty, operands, self.place);
        self.insts.push(inst);
        inst.into()
    }
}

impl Expander<'_> {
    fn holds_dropped(&mut self, constant: Constant) -> bool {
        let data = &self.module.constants[constant];
        if data.operands().is_empty() || matches!(data.kind, ConstantKind::PtrAuth(_)) {
            return false;
        }
        if let Some(&known) = self.holds_dropped.get(&constant) {
            return known;
        }
        let answer = matches!(&data.kind, ConstantKind::Expr(expr) if is_dropped_expression(expr.op))
            || data.operands().iter().any(|&operand| self.holds_dropped(operand));
        self.holds_dropped.insert(constant, answer);
        answer
    }

    fn forget(&mut self, value: &mut Value) {
        if let Some(constant) = value.as_constant().filter(|&constant| self.holds_dropped(constant)) {
            *value = self.module.constants.poison(self.module.constants[constant].ty).into();
        }
    }

    fn expand_operands(
        &mut self,
        body: &mut Body,
        inst: InstId,
        block: BlockId,
        before: &mut Vec<InstId>,
        for_phis: &mut Table<BlockId, Vec<InstId>>,
    ) {
        for index in 0..body.operands(inst).len() {
            let operands = body.operands(inst);
            let Some(constant) = operands[index].as_constant().filter(|&own| self.holds_dropped(own)) else { continue };
            let (site, insts) = match (body.insts[inst].op, operands.get(index + 1).and_then(|next| next.as_block())) {
                (Op::Phi(_), Some(predecessor)) => (Site::EndOf(predecessor), &mut for_phis[predecessor]),
                // These operands have to be constants; the verifier reports them.
                (Op::LandingPad { .. }, _) => continue,
                (Op::Switch, _) if index > 0 => continue,
                (Op::ShuffleVector, _) if index == 2 => continue,
                _ => (Site::Within(block), &mut *before),
            };
            let place = body.place(inst);
            body.operands_mut(inst)[index] = self.build(&mut Cursor { body, insts, site, place }, constant);
        }
    }

    fn build(&mut self, cursor: &mut Cursor, constant: Constant) -> Value {
        if !self.holds_dropped(constant) {
            return constant.into();
        }
        if let Some(&value) = self.built.get(&(cursor.site, constant)) {
            return value;
        }
        let parts = self.module.constants[constant].operands();
        let operands: SmallVec<[Value; 4]> = parts.iter().map(|&operand| self.build(cursor, operand)).collect();
        let value = self.combine(cursor, constant, &operands);
        self.built.insert((cursor.site, constant), value);
        value
    }

    #[inline(never)]
    fn combine(&self, cursor: &mut Cursor, constant: Constant, operands: &[Value]) -> Value {
        let Module { constants, types, .. } = self.module;
        let ty = constants[constant].ty;
        if let ConstantKind::Expr(expr) = &constants[constant].kind {
            return cursor.add(expr.op, ty, operands);
        }
        let poison = Value::from(constants.poison(ty));
        let whole = (0..).zip(operands).fold(poison, |whole, (index, &member)| match types.as_vector(ty) {
            Some(_) => cursor.add(Op::InsertElement, ty, &[whole, member, constants.int(Type::I32, index).into()]),
            None => cursor.add(Op::InsertValue, ty, &[whole, member, Value::literal(index as u32)]),
        });
        if !matches!(constants[constant].kind, ConstantKind::Splat(_)) {
            return whole;
        }
        cursor.add(Op::ShuffleVector, ty, &[whole, poison, constants.zero(types.with_scalar(ty, Type::I32)).into()])
    }
}
