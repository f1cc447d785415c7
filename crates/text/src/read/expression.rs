//! Constant expressions, those that LLVM has dropped included, and the rules that they share with instructions.

use palisade_ir::{
    BinaryOp, CastOp, Constant, ConstantKind, Expr, Flags, FloatPredicate, IntPredicate, Op, Place, Result, Type,
    TypeKind, Value, VectorType,
};

use super::parser::{Parser, invalid};
use crate::keywords::{FLAGS, value_of};

pub const GEP_FLAGS: Flags = Flags::INBOUNDS.union(Flags::NUSW).union(Flags::NUW);
const WRAP_FLAGS: Flags = Flags::NUW.union(Flags::NSW);

impl Parser<'_> {
    /// Takes any of the `allowed` flags, in any order.
    #[inline(always)]
    pub fn flags(&mut self, allowed: Flags) -> Flags {
        let mut flags = Flags::empty();
        // Most often a type is next, and this test is quicker than a look at the table.
        while !allowed.is_empty() && !self.byte(self.pos + 1).is_ascii_digit() {
            let Some(flag) = self.eat_flag(allowed) else { break };
            flags |= flag;
        }
        flags
    }

    fn eat_flag(&mut self, allowed: Flags) -> Option<Flags> {
        self.eat_keyword(|word| value_of(FLAGS, word).filter(|&flag| allowed.contains(flag)))
    }

    #[inline]
    pub fn binary_flags(&mut self, op: BinaryOp) -> Flags {
        use BinaryOp::*;
        self.flags(match op {
            Add | Sub | Mul | Shl => WRAP_FLAGS,
            UDiv | SDiv | LShr | AShr => Flags::EXACT,
            Or => Flags::DISJOINT,
            URem | SRem | And | Xor => Flags::empty(),
            FAdd | FSub | FMul | FDiv | FRem => Flags::FAST,
        })
    }

    #[inline]
    pub fn cast_flags(&mut self, op: CastOp) -> Flags {
        self.flags(match op {
            CastOp::Trunc => WRAP_FLAGS,
            CastOp::ZExt | CastOp::UiToFp => Flags::NNEG,
            CastOp::FpTrunc | CastOp::FpExt => Flags::FAST,
            _ => Flags::empty(),
        })
    }

    #[inline]
    pub fn int_comparison(&mut self) -> Result<Op> {
        let flags = if self.eat_word("samesign") { Flags::SAMESIGN } else { Flags::empty() };
        Ok(Op::ICmp(self.keyword("an integer predicate, such as `eq`", IntPredicate::from_keyword)?, flags))
    }

    pub fn float_comparison(&mut self) -> Result<Op> {
        let flags = self.flags(Flags::FAST);
        Ok(Op::FCmp(self.keyword("a floating-point predicate, such as `oeq`", FloatPredicate::from_keyword)?, flags))
    }

    /// `scalar`, or a vector of it if `shape` is a vector.
    #[inline]
    pub fn shaped_like(&self, shape: Type, scalar: Type) -> Type {
        if shape.is_int() || shape == Type::PTR { scalar } else { self.module.types.with_scalar(shape, scalar) }
    }

    pub fn vector_operand(&self, ty: Type, place: Place) -> Result<VectorType> {
        let vector = self.module.types.as_vector(ty);
        vector.ok_or_else(|| invalid(place, format_args!("expected a vector, found a value of type {}", self.show(ty))))
    }

    pub fn shuffle_type(&self, first: Type, mask: Type, place: Place) -> Result<Type> {
        let element = self.vector_operand(first, place)?.element;
        Ok(self.module.types.intern(TypeKind::Vector(VectorType { element, ..self.vector_operand(mask, place)? })))
    }

    /// The type of a `getelementptr` so far, given one more index.
    #[inline]
    pub fn indexed_address(&self, address: Type, index: Type) -> Type {
        let types = &self.module.types;
        if index.is_int() || types.as_vector(address).is_some() { address } else { types.with_scalar(index, address) }
    }

    /// What an operation's first operand points to, its own type, and whether old text gave both as a typed pointer.
    #[inline(always)]
    pub fn pointee_and_pointer_types(&mut self) -> Result<(Type, Type, bool)> {
        let first = self.ty()?;
        if self.eat(b',') {
            return Ok((first, self.ty()?, false));
        }
        match self.pointee {
            Some(pointee) => Ok((pointee, first, true)),
            None => Err(self.expected("`,` and a pointer")),
        }
    }

    /// `None`, with nothing taken, if no expression is next.
    pub fn expression(&mut self) -> Result<Option<Constant>> {
        if self.eat_word("getelementptr") {
            return self.address_expression().map(Some);
        }
        if let Some(cast) = self.eat_keyword(CastOp::from_keyword) {
            return self.cast_expression(cast).map(Some);
        }
        let place = self.place();
        let Some((op, count)) = self.expression_head()? else { return Ok(None) };
        let mut operands = Vec::new();
        self.expect(b'(')?;
        self.list(b')', |parser| parser.typed_constant().map(|operand| operands.push(operand)))?;
        self.check_expression(op, count, operands, place).map(Some)
    }

    /// An operation whose operands are a plain list, and their number.
    #[inline(never)]
    fn expression_head(&mut self) -> Result<Option<(Op, usize)>> {
        if let Some(op) = self.eat_keyword(BinaryOp::from_keyword) {
            return Ok(Some((Op::Binary(op, self.binary_flags(op)), 2)));
        }
        if self.eat_word("icmp") {
            return Ok(Some((self.int_comparison()?, 2)));
        }
        if self.eat_word("fcmp") {
            return Ok(Some((self.float_comparison()?, 2)));
        }
        Ok(self.eat_keyword(|word| match word {
            b"fneg" => Some((Op::FNeg(Flags::empty()), 1)),
            b"select" => Some((Op::Select(Flags::empty()), 3)),
            b"extractelement" => Some((Op::ExtractElement, 2)),
            b"insertelement" => Some((Op::InsertElement, 3)),
            b"shufflevector" => Some((Op::ShuffleVector, 3)),
            _ => None,
        }))
    }

    #[inline(never)]
    fn check_expression(&mut self, op: Op, count: usize, operands: Vec<Constant>, place: Place) -> Result<Constant> {
        if operands.len() != count {
            return Err(invalid(place, format_args!("`{}` takes {count} operands", op.keyword())));
        }
        let operand = |index: usize| self.module.constants[operands[index]].ty;
        let ty = match op {
            Op::ICmp(..) | Op::FCmp(..) => self.shaped_like(operand(0), Type::I1),
            Op::Select(_) => operand(1),
            Op::ExtractElement => self.vector_operand(operand(0), place)?.element,
            Op::ShuffleVector => self.shuffle_type(operand(0), operand(2), place)?,
            _ => operand(0),
        };
        Ok(self.intern_expression(ty, Expr { op, operands: operands.into(), in_range: None }))
    }

    #[inline(never)]
    fn cast_expression(&mut self, cast: CastOp) -> Result<Constant> {
        self.expect(b'(')?;
        let operand = self.typed_constant()?;
        self.expect_word("to")?;
        let ty = self.ty()?;
        self.expect(b')')?;
        let op = Op::Cast(cast, Flags::empty());
        Ok(self.intern_expression(ty, Expr { op, operands: [operand].into(), in_range: None }))
    }

    #[inline(never)]
    fn address_expression(&mut self) -> Result<Constant> {
        let flags = self.flags(GEP_FLAGS);
        let in_range = if self.eat_word("inrange") { Some(self.signed_pair()?) } else { None };
        self.expect(b'(')?;
        let (source, base, _) = self.pointee_and_pointer_types()?;
        let (mut ty, mut operands) = (base, vec![self.constant(base)?]);
        while self.list_goes_on(b')')? {
            // The old place of `inrange`. It only allows optimisations, so it can go.
            self.eat_word("inrange");
            let index = self.ty()?;
            ty = self.indexed_address(ty, index);
            operands.push(self.constant(index)?);
        }
        let op = Op::GetElementPtr { source, flags };
        Ok(self.intern_expression(ty, Expr { op, operands: operands.into(), in_range }))
    }

    /// `(a, b)`.
    pub fn signed_pair(&mut self) -> Result<(i64, i64)> {
        self.parenthesized(|parser| {
            let first = parser.signed()?;
            parser.expect(b',')?;
            Ok((first, parser.signed()?))
        })
    }

    fn intern_expression(&mut self, ty: Type, expression: Expr) -> Constant {
        if let Some(simple) = super::fold::fold(self.module, ty, &expression) {
            return simple;
        }
        self.saw_dropped_expression |= palisade_ir::upgrade::is_dropped_expression(expression.op);
        self.module.constants.intern(ty, ConstantKind::Expr(Box::new(expression)))
    }

    /// The `, 1, 2` of `extractvalue` and `insertvalue`. Returns the type of the member that they lead to.
    pub fn member_indices(&mut self, mut ty: Type, operands: &mut Vec<Value>) -> Result<Type> {
        self.expect(b',')?;
        loop {
            let (place, types) = (self.place(), &self.module.types);
            let index = self.unsigned32()?;
            let member = types.member(ty, index.into()).filter(|_| types.is_aggregate(ty));
            ty = member.ok_or_else(|| invalid(place, format_args!("{} has no member {index}", self.show(ty))))?;
            if index > Value::MAX_PAYLOAD {
                return Err(palisade_ir::Error::unsupported("the index of a member must be below 2^29").at(place));
            }
            operands.push(Value::literal(index));
            if !self.eat_operand_comma() {
                return Ok(ty);
            }
        }
    }
}
