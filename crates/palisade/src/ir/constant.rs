//! Making and explaining constants.

use palisade_ir as raw;

use super::{Global, Operation, Type, Value};
use crate::Module;
use crate::ext::{Float, Int};

/// What a constant is made of.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConstantKind {
    /// An integer.
    Int(Int),
    /// A floating-point number.
    Float(Float),
    /// `null`, `none` or `zeroinitializer`.
    Zero,
    /// `undef`.
    Undef,
    /// `poison`.
    Poison,
    /// The address of a global.
    Address(Global),
    /// A structure, array or vector, member by member.
    Aggregate(Vec<Value>),
    /// An array or vector of plain numbers, packed little-endian.
    Bytes(Vec<u8>),
    /// A vector whose lanes are all this.
    Splat(Value),
    /// An operation on constants.
    Expression(Operation, Vec<Value>),
    /// Inline assembly, the address of a block, or another special address.
    Other,
}

/// Constants. Equal constants have equal handles.
impl Module {
    /// `value`, truncated or sign-extended to the integer type `ty`.
    pub fn int(&self, ty: Type, value: impl Into<i128>) -> Value {
        let value = value.into();
        self.constant_handle(self.ir.constants.wide_int(self.raw_type(ty), &[value as u64, (value >> 64) as u64]))
    }

    /// An integer of any width.
    pub fn wide_int(&self, value: &Int) -> Value {
        self.constant_handle(self.ir.constants.wide_int(raw::Type::int(value.bits()), value.limbs()))
    }

    /// A floating-point number: a `float` from an `f32`, a `double` from an `f64`, or any other from its bits.
    pub fn float(&self, value: impl Into<Float>) -> Value {
        let value = value.into();
        self.constant_handle(self.ir.constants.float(raw::Type::float(value.kind().raw()), value.to_bits()))
    }

    /// The value of any type whose bits are all zero.
    pub fn zero(&self, ty: Type) -> Value {
        self.constant_handle(self.ir.constants.zero(self.raw_type(ty)))
    }

    /// `undef`.
    pub fn undef(&self, ty: Type) -> Value {
        self.constant_handle(self.ir.constants.undef(self.raw_type(ty)))
    }

    /// `poison`.
    pub fn poison(&self, ty: Type) -> Value {
        self.constant_handle(self.ir.constants.poison(self.raw_type(ty)))
    }

    /// An array of `i8`. No zero is added at its end.
    pub fn bytes(&self, bytes: impl AsRef<[u8]>) -> Value {
        let bytes = bytes.as_ref();
        let kind = if bytes.is_empty() { raw::ConstantKind::Zero } else { raw::ConstantKind::Bytes(bytes.into()) };
        self.constant_handle(self.ir.constants.intern(self.ir.types.array(raw::Type::I8, bytes.len() as u64), kind))
    }

    /// A structure, array or vector of constants.
    pub fn aggregate(&self, ty: Type, members: &[Value]) -> Value {
        let kind = raw::ConstantKind::Aggregate(members.iter().map(|&member| self.raw_constant(member)).collect());
        self.constant_handle(self.ir.constants.intern(self.raw_type(ty), kind))
    }

    /// The address of a global.
    pub fn address_of(&self, global: Global) -> Value {
        self.constant_handle(self.ir.address_of(self.raw_global(global)))
    }

    /// The address that is some bytes past the constant `base`.
    pub fn offset_address(&self, base: Value, bytes: i64) -> Value {
        let (constants, base) = (&self.ir.constants, self.raw_constant(base));
        let op = raw::Op::GetElementPtr { source: raw::Type::I8, flags: raw::Flags::empty() };
        let expression =
            raw::Expr { op, operands: [base, constants.int(raw::Type::I64, bytes)].into(), in_range: None };
        self.constant_handle(constants.intern(constants[base].ty, raw::ConstantKind::Expr(Box::new(expression))))
    }

    /// The type of a constant.
    pub fn constant_type(&self, constant: Value) -> Type {
        self.type_handle(self.ir.constants[self.raw_constant(constant)].ty)
    }

    /// What a value is made of; `None` unless it is a constant.
    pub fn constant_kind(&self, value: Value) -> Option<ConstantKind> {
        use raw::ConstantKind as Raw;
        let data = &self.ir.constants[value.is_constant().then(|| self.raw_constant(value))?];
        let operands = || data.operands().iter().map(|&operand| self.constant_handle(operand)).collect();
        Some(match &data.kind {
            Raw::Int(_) | Raw::WideInt(_) => ConstantKind::Int(Int::of(data)?),
            Raw::Float(_) => ConstantKind::Float(Float::of(data)?),
            Raw::Zero => ConstantKind::Zero,
            Raw::Undef => ConstantKind::Undef,
            Raw::Poison => ConstantKind::Poison,
            Raw::Global(global) => ConstantKind::Address(self.global_handle(*global)),
            Raw::Aggregate(_) => ConstantKind::Aggregate(operands()),
            Raw::Bytes(bytes) => ConstantKind::Bytes(bytes.to_vec()),
            Raw::Splat(lane) => ConstantKind::Splat(self.constant_handle(*lane)),
            Raw::Expr(expression) => ConstantKind::Expression(Operation::of(self, expression.op), operands()),
            _ => ConstantKind::Other,
        })
    }
}
