//! Writes the instructions of tests.

use palisade_ir::*;

use crate::build::Build;
use crate::form::{Form, Operand, Span};

/// The end of a block that is being written.
pub struct Code<'a> {
    pub module: &'a Module,
    pub body: &'a mut Body,
    pub block: BlockId,
    /// New instructions take their place and location from this one.
    pub origin: InstId,
    /// `llvm.fshr` on words.
    pub rotate: GlobalId,
}

impl Code<'_> {
    pub fn push(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let inst = self.body.append(self.block, op, ty, operands, self.body.place(self.origin));
        if let Some(location) = self.body.location(self.origin) {
            self.body.set_location(inst, Some(location));
        }
        inst.into()
    }

    pub fn call(&mut self, callee: GlobalId, arguments: &[Value]) -> Value {
        let global = &self.module.globals[callee];
        let function = global.as_function().expect("a function");
        let site = CallSite::plain(global.value_type, arguments.len() as u32);
        let call =
            self.body.calls.push(CallSite { convention: function.convention, attributes: function.attributes, ..site });
        let result = self.module.types.as_function(global.value_type).map_or(Type::VOID, |ty| ty.result);
        self.push(Op::Call(call), result, &[&[self.module.address_of(callee).into()], arguments].concat())
    }

    pub fn load(&mut self, ty: Type, address: Value) -> Value {
        let align = self.module.layout(ty).map_or(Align::ONE, |layout| layout.align);
        self.push(Op::Load(Access::plain(align)), ty, &[address])
    }

    pub fn displace(&mut self, address: Value, bytes: Value) -> Value {
        self.push(Op::GetElementPtr { source: Type::I8, flags: Flags::empty() }, Type::PTR, &[address, bytes])
    }

    /// Whether the pointer is a member, without a branch.
    pub fn test(&mut self, form: Form, pointer: Value) -> Value {
        let span = match form {
            Form::Empty => return self.module.constants.bool(false).into(),
            Form::Single(member) => return self.compare(IntPredicate::Eq, pointer, member.into()),
            Form::Range(span) | Form::Immediate(span, _) | Form::Bytes { span, .. } => span,
        };
        let (index, is_in_range) = self.index(span, pointer);
        let word = self.module.word();
        let is_set = match form {
            Form::Immediate(_, bits) => {
                let last = self.module.number(word, self.module.word_bytes() * 8 - 1);
                let place = self.binary(BinaryOp::And, index, last.into());
                let shifted = self.binary(BinaryOp::LShr, bits.into(), place);
                self.has_any(shifted, self.module.number(word, 1).into())
            }
            Form::Bytes { array, mask, .. } => {
                let choices = [is_in_range, index, self.module.number(word, 0).into()];
                let safe_index = self.push(Op::Select(Flags::empty()), word, &choices);
                self.bit_in_array(array, mask, safe_index)
            }
            _ => return is_in_range,
        };
        self.binary(BinaryOp::And, is_in_range, is_set)
    }

    /// Ends the block with a branch on whether the pointer is a member.
    pub fn branch(&mut self, form: Form, pointer: Value, member: BlockId, other: BlockId) {
        let is_member = if let Form::Bytes { span, array, mask } = form {
            let (index, is_in_range) = self.index(span, pointer);
            let in_range = self.body.append_block();
            self.push(Op::CondBr, Type::VOID, &[is_in_range, in_range.into(), other.into()]);
            self.block = in_range;
            self.bit_in_array(array, mask, index)
        } else {
            self.test(form, pointer)
        };
        self.push(Op::CondBr, Type::VOID, &[is_member, member.into(), other.into()]);
    }

    fn index(&mut self, span: Span, pointer: Value) -> (Value, Value) {
        let word = self.module.word();
        let address = self.push(Op::Cast(CastOp::PtrToInt, Flags::empty()), word, &[pointer]);
        let start = self.operand(word, span.start);
        let distance = self.binary(BinaryOp::Sub, address, start);
        let shift = self.operand(word, span.shift);
        let index = self.call(self.rotate, &[distance, distance, shift]);
        let count = self.operand(word, span.count);
        (index, self.compare(IntPredicate::Ult, index, count))
    }

    fn bit_in_array(&mut self, array: Operand, mask: Option<Operand>, index: Value) -> Value {
        let array = self.operand(Type::PTR, array);
        let address = self.displace(array, index);
        let byte = self.load(Type::I8, address);
        let Some(mask) = mask else {
            return self.compare(IntPredicate::Ne, byte, self.module.number(Type::I8, 0).into());
        };
        let mask = self.operand(Type::I8, mask);
        self.has_any(byte, mask)
    }

    fn has_any(&mut self, bits: Value, mask: Value) -> Value {
        let common = self.binary(BinaryOp::And, bits, mask);
        self.compare(IntPredicate::Ne, common, self.module.number(self.body.type_of(self.module, bits), 0).into())
    }

    fn operand(&mut self, ty: Type, operand: Operand) -> Value {
        match operand {
            Operand::Known(constant) => constant.into(),
            Operand::At(address) => self.load(ty, address.into()),
        }
    }

    fn binary(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Value {
        self.push(Op::Binary(op, Flags::empty()), self.body.type_of(self.module, lhs), &[lhs, rhs])
    }

    fn compare(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Value {
        self.push(Op::ICmp(predicate, Flags::empty()), Type::I1, &[lhs, rhs])
    }
}
