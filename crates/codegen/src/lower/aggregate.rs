//! Structures and arrays as values, and the addresses of their members.

use palisade_ir::{BinaryOp, TypeKind};

use super::*;

impl Lowerer<'_> {
    pub(super) fn aggregate(&mut self, ty: Type, members: impl IntoIterator<Item = Lowered>) -> Lowered {
        Lowered { ty, parts: members.into_iter().flat_map(|member| self.canonical(member).parts).collect() }
    }

    pub(super) fn extract_value(&mut self, ty: Type, operands: &[Value]) -> Result<Lowered> {
        let whole = self.value(operands[0])?;
        let start = self.first_part(whole.ty, &operands[1..]);
        Ok(Lowered { ty, parts: whole.parts[start..start + self.known_part_count(ty)].into() })
    }

    pub(super) fn insert_value(&mut self, operands: &[Value]) -> Result<Lowered> {
        let (mut whole, member) = (self.value(operands[0])?, self.value(operands[1])?);
        let (start, member) = (self.first_part(whole.ty, &operands[2..]), self.canonical(member));
        whole.parts[start..start + member.parts.len()].copy_from_slice(&member.parts);
        Ok(whole)
    }

    /// Where the member that `indices` lead to starts among the parts of `ty`.
    fn first_part(&mut self, mut ty: Type, indices: &[Value]) -> usize {
        let types = &self.module.types;
        let mut start = 0;
        for index in indices.iter().filter_map(|index| index.as_literal()) {
            let member = types.member(ty, index.into()).expect("a verified index");
            start += match types.as_struct(ty) {
                Some(body) => body.fields[..index as usize].iter().map(|&field| self.known_part_count(field)).sum(),
                None => index as usize * self.known_part_count(member),
            };
            ty = member;
        }
        start
    }

    /// `getelementptr`. The constant offset is added last, where it can become a displacement.
    pub(super) fn element_pointer(&mut self, ty: Type, source: Type, operands: &[Value]) -> Result<Lowered> {
        let module = self.module;
        let base = self.value(operands[0])?;
        let (mut offset, mut terms) = (0i64, SmallVec::<[(Lowered, i64); 2]>::new());
        let mut indexed = source;
        for (position, &index) in operands[1..].iter().enumerate() {
            let constant = index.as_constant().and_then(|constant| module.constants[constant].as_signed());
            if position > 0 {
                if let Some(body) = module.types.as_struct(indexed) {
                    let field = constant.map_or_else(|| self.uniform_field(index), Ok)? as usize;
                    offset = offset.wrapping_add(module.field_offsets(indexed)[field] as i64);
                    indexed = body.fields[field];
                    continue;
                }
                indexed = match *module.types.kind(indexed) {
                    TypeKind::Array { element, .. } | TypeKind::Vector(ir::VectorType { element, .. }) => element,
                    _ => unreachable!("a verified index"),
                };
            }
            if module.types.as_vector(indexed).is_some_and(|vector| vector.scalable) {
                return Err(Error::unsupported("a scalable vector is not supported"));
            }
            let stride = self.size_of(indexed) as i64;
            match constant {
                Some(index) => offset = offset.wrapping_add(index.wrapping_mul(stride)),
                None => terms.push((self.value(index)?, stride)),
            }
        }
        if let Shape::Vector { .. } = self.shape(ty) {
            return Ok(self.element_pointers(ty, base, &terms, offset));
        }
        let mut address = base.parts[0];
        for (index, stride) in &terms {
            let index = self.as_word(index, true);
            let distance = self.b.binary_imm(Op::Mul, index, *stride);
            if let Some((inner, constant)) =
                self.b.with_constant(address, Op::Add).filter(|_| self.is_field(operands[0]))
            {
                (address, offset) = (inner, offset.wrapping_add(constant));
            }
            address = self.b.binary(Op::Add, address, distance);
        }
        Ok(Lowered::one(ty, self.b.offset(address, offset)))
    }

    /// Whether `pointer` only adds a constant to a pointer that is not a phi, and so is no step of a loop.
    fn is_field(&self, pointer: Value) -> bool {
        let is =
            |value: Value, test: fn(ir::Op) -> bool| value.as_inst().filter(|&inst| test(self.body.insts[inst].op));
        is(pointer, |op| matches!(op, ir::Op::GetElementPtr { .. }))
            .is_some_and(|inst| is(self.body.operands(inst)[0], |op| matches!(op, ir::Op::Phi(_))).is_none())
    }

    /// The field number that a vector index has in all its lanes.
    fn uniform_field(&mut self, index: Value) -> Result<i64> {
        let index = self.value(index)?;
        let first = self.lane(&index, 0).parts[0];
        Ok(self.b.constant(first).unwrap_or(0))
    }

    fn element_pointers(&mut self, ty: Type, base: Lowered, terms: &[(Lowered, i64)], offset: i64) -> Lowered {
        let words = self.like(ty, self.word_type());
        let widen = |this: &mut Self, value: &Lowered| {
            let value = this.resize(this.like(value.ty, this.word_type()), value, true);
            if value.ty == words { value } else { this.splat(words, &value) }
        };
        let mut addresses = widen(self, &base);
        for (index, stride) in terms {
            let index = widen(self, index);
            let distance = self.binary_imm(BinaryOp::Mul, &index, *stride);
            addresses = self.binary(BinaryOp::Add, &addresses, &distance);
        }
        if offset != 0 {
            addresses = self.binary_imm(BinaryOp::Add, &addresses, offset);
        }
        Lowered { ty, ..addresses }
    }
}
