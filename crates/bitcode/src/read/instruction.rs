//! The records of instructions other than calls. Each function leaves the operands in the reader, in the IR's order,
//! and returns the operation with the type of its result, which bitcode mostly does not state.

use palisade_ir::*;

use super::body::FunctionReader;
use super::fields::{Fields, address_space};
use super::tables::Slot;
use crate::codes::{alloca, inst as code};
use crate::encoding::*;

pub type Decoded = Result<(Op, Type)>;

impl FunctionReader<'_> {
    #[inline(always)]
    pub fn instruction(&mut self, code: u32, mut fields: Fields) -> Decoded {
        let fields = &mut fields;
        match code {
            code::LOAD | code::ATOMIC_LOAD => self.load(fields, code),
            code::STORE | code::ATOMIC_STORE => self.store(fields, code),
            code::GEP => self.gep(fields),
            code::BINARY => self.binary(fields),
            code::CAST => self.cast(fields),
            code::COMPARE => self.compare(fields),
            code::BR => self.br(fields),
            code::PHI => self.phi(fields),
            code::CALL => self.call(*fields),
            _ => self.rarer_instruction(code, *fields),
        }
    }

    #[inline(never)]
    fn rarer_instruction(&mut self, code: u32, mut fields: Fields) -> Decoded {
        let fields = &mut fields;
        match code {
            code::RET if fields.is_empty() => Ok((Op::Ret, Type::VOID)),
            code::RET => self.typed_operand(fields).map(|_| (Op::Ret, Type::VOID)),
            code::RESUME => self.typed_operand(fields).map(|_| (Op::Resume, Type::VOID)),
            code::UNREACHABLE => Ok((Op::Unreachable, Type::VOID)),
            code::SWITCH => self.switch(fields),
            code::INDIRECT_BR => self.indirect_br(fields),
            code::INVOKE => self.invoke(*fields),
            code::CALL_BR => self.call_br(*fields),
            code::EXT => self.ext(*fields),
            code::UNARY => self.unary(fields),
            code::FREEZE => self.typed_operand(fields).map(|ty| (Op::Freeze, ty)),
            code::SELECT => self.select(fields),
            code::ALLOCA => self.alloca(fields),
            code::FENCE => Ok((Op::Fence(fields.coded()?, self.tables.sync_scope(fields.next()?)?), Type::VOID)),
            code::CMPXCHG => self.cmpxchg(fields),
            code::ATOMIC_RMW => self.atomic_rmw(fields),
            code::EXTRACT_ELEMENT => self.extract_element(fields),
            code::INSERT_ELEMENT => self.insert_element(fields),
            code::SHUFFLE => self.shuffle(fields),
            code::EXTRACT_VALUE => self.extract_value(fields),
            code::INSERT_VALUE => self.insert_value(fields),
            code::VA_ARG => self.va_arg(fields),
            code::LANDING_PAD => self.landing_pad(fields),
            code::CATCH_SWITCH => self.catch_switch(fields),
            code::CATCH_PAD => self.pad(fields, Op::CatchPad),
            code::CLEANUP_PAD => self.pad(fields, Op::CleanupPad),
            code::CATCH_RET if fields.0.len() == 2 => self.pad_exit(fields, Op::CatchRet),
            code::CLEANUP_RET if fields.0.len() <= 2 => self.pad_exit(fields, Op::CleanupRet),
            _ => Err(malformed("instruction", code)),
        }
    }

    #[inline(always)]
    fn binary(&mut self, fields: &mut Fields) -> Decoded {
        let ty = self.typed_operand(fields)?;
        self.operand(fields)?;
        let op = decode_binary(fields.next()?, ty, &self.module.types)?;
        Ok((Op::Binary(op, FlagBits::of_binary(op).decode(fields.optional())), ty))
    }

    fn unary(&mut self, fields: &mut Fields) -> Decoded {
        let ty = self.typed_operand(fields)?;
        match fields.next()? {
            0 => Ok((Op::FNeg(FAST_MATH.decode(fields.optional())), ty)),
            other => Err(unknown("unary operation", other)),
        }
    }

    #[inline(always)]
    fn cast(&mut self, fields: &mut Fields) -> Decoded {
        self.typed_operand(fields)?;
        let (ty, op) = (self.tables.ty(fields.next()?)?, fields.coded()?);
        Ok((Op::Cast(op, FlagBits::of_cast(op).decode(fields.optional())), ty))
    }

    #[inline(always)]
    fn compare(&mut self, fields: &mut Fields) -> Decoded {
        let ty = self.typed_operand(fields)?;
        self.operand(fields)?;
        let result = if ty == Type::PTR { Type::I1 } else { self.module.types.with_scalar(ty, Type::I1) };
        Ok((decode_compare(fields.next()?, fields.optional())?, result))
    }

    fn select(&mut self, fields: &mut Fields) -> Decoded {
        let ty = self.typed_operand(fields)?;
        self.operand(fields)?;
        self.typed_operand(fields)?;
        self.operands.rotate_right(1);
        Ok((Op::Select(FAST_MATH.decode(fields.optional())), ty))
    }

    #[inline(always)]
    fn phi(&mut self, fields: &mut Fields) -> Decoded {
        let ty = self.tables.ty(fields.next()?)?;
        let (pairs, flags) = fields.0.as_chunks::<2>();
        for &[distance, block] in pairs {
            let value = self.value(self.absolute(decode_signed(distance) as u64))?;
            self.operands.push(value);
            self.block_operand(block)?;
        }
        Ok((Op::Phi(FAST_MATH.decode(Fields(flags).optional())), ty))
    }

    #[inline(always)]
    fn br(&mut self, fields: &mut Fields) -> Decoded {
        match *fields.0 {
            [target] => self.block_operand(target).map(|()| (Op::Br, Type::VOID)),
            [then, otherwise, condition] => {
                self.operand(&mut Fields(&[condition]))?;
                self.block_operand(then)?;
                self.block_operand(otherwise).map(|()| (Op::CondBr, Type::VOID))
            }
            _ => Err(corrupt("a `br` has the wrong number of fields")),
        }
    }

    fn switch(&mut self, fields: &mut Fields) -> Decoded {
        self.tables.ty(fields.next()?)?;
        self.operand(fields)?;
        self.block_operand(fields.next()?)?;
        while !fields.is_empty() {
            let id = fields.next()?;
            self.operands.push(self.slot(id).ok_or_else(|| unknown("constant", id))?.constant()?.into());
            self.block_operand(fields.next()?)?;
        }
        Ok((Op::Switch, Type::VOID))
    }

    fn indirect_br(&mut self, fields: &mut Fields) -> Decoded {
        let _ty = fields.next()?;
        self.operand(fields)?;
        self.block_operands(*fields).map(|()| (Op::IndirectBr, Type::VOID))
    }

    pub fn block_operands(&mut self, fields: Fields) -> Result<()> {
        fields.0.iter().try_for_each(|&id| self.block_operand(id))
    }
}

/// Memory.
impl FunctionReader<'_> {
    fn alloca(&mut self, fields: &mut Fields) -> Decoded {
        let (allocated, _count_type) = (self.tables.ty(fields.next()?)?, fields.next()?);
        let count = self.value(fields.next()?)?;
        self.operands.push(count);
        let packed = fields.next()?;
        if packed & alloca::EXPLICIT_TYPE == 0 {
            return Err(corrupt("an `alloca` does not state its type"));
        }
        let align = self.align(packed & 0x1f | packed >> 8 << 5, allocated)?;
        let [inalloca, swifterror] = [alloca::INALLOCA, alloca::SWIFTERROR].map(|bit| packed & bit != 0);
        let space =
            fields.0.first().map_or(Ok(self.module.data_layout().alloca_address_space), |&n| address_space(n))?;
        Ok((Op::Alloca { allocated, align, inalloca, swifterror }, self.module.types.pointer(space)))
    }

    /// LLVM always states an alignment, but other producers may leave it to the type.
    #[inline(always)]
    fn align(&self, field: u64, ty: Type) -> Result<Align> {
        Ok(decode_align(field)?.unwrap_or_else(|| self.module.layout(ty).map_or(Align::ONE, |layout| layout.align)))
    }

    #[inline(always)]
    fn access(&self, fields: &mut Fields, ty: Type, code: u32) -> Result<Access> {
        let mut access = Access::plain(self.align(fields.next()?, ty)?);
        access.volatile = fields.flag()?;
        if matches!(code, code::ATOMIC_LOAD | code::ATOMIC_STORE) {
            access.ordering = Some(fields.coded()?);
            access.scope = self.tables.sync_scope(fields.next()?)?;
        }
        Ok(access)
    }

    #[inline(always)]
    fn load(&mut self, fields: &mut Fields, code: u32) -> Decoded {
        self.typed_operand(fields)?;
        let ty = self.tables.ty(fields.next()?)?;
        Ok((Op::Load(self.access(fields, ty, code)?), ty))
    }

    #[inline(always)]
    fn store(&mut self, fields: &mut Fields, code: u32) -> Decoded {
        self.typed_operand(fields)?;
        let ty = self.typed_operand(fields)?;
        self.operands.swap(0, 1);
        Ok((Op::Store(self.access(fields, ty, code)?), Type::VOID))
    }

    /// The fields that `cmpxchg` and `atomicrmw` share. Their alignment comes later.
    fn atomic_access(&self, fields: &mut Fields) -> Result<Access> {
        let (volatile, ordering) = (fields.flag()?, Some(fields.coded()?));
        Ok(Access { align: Align::ONE, volatile, ordering, scope: self.tables.sync_scope(fields.next()?)? })
    }

    fn cmpxchg(&mut self, fields: &mut Fields) -> Decoded {
        self.typed_operand(fields)?;
        let ty = self.typed_operand(fields)?;
        self.operand(fields)?;
        let (access, failure, weak) = (self.atomic_access(fields)?, fields.coded()?, fields.flag()?);
        let access = Access { align: self.align(fields.next()?, ty)?, ..access };
        Ok((Op::CmpXchg { access, failure, weak }, self.module.types.structure(&[ty, Type::I1])))
    }

    fn atomic_rmw(&mut self, fields: &mut Fields) -> Decoded {
        self.typed_operand(fields)?;
        let (ty, op, access) = (self.typed_operand(fields)?, fields.coded()?, self.atomic_access(fields)?);
        Ok((Op::AtomicRmw(op, Access { align: self.align(fields.next()?, ty)?, ..access }), ty))
    }

    #[inline(always)]
    fn gep(&mut self, fields: &mut Fields) -> Decoded {
        let (flags, source) = (GEP_FLAGS.decode(fields.next()?), self.tables.ty(fields.next()?)?);
        let mut ty = self.typed_operand(fields)?;
        while !fields.is_empty() {
            let index = self.typed_operand(fields)?;
            if !index.is_int() && self.module.types.as_vector(ty).is_none() {
                ty = self.module.types.with_scalar(index, ty);
            }
        }
        Ok((Op::GetElementPtr { source, flags }, ty))
    }

    fn va_arg(&mut self, fields: &mut Fields) -> Decoded {
        let _list_type = fields.next()?;
        self.operand(fields)?;
        Ok((Op::VaArg, self.tables.ty(fields.next()?)?))
    }
}

/// Vectors and aggregates.
impl FunctionReader<'_> {
    fn extract_element(&mut self, fields: &mut Fields) -> Decoded {
        let vector = self.typed_operand(fields)?;
        self.typed_operand(fields)?;
        Ok((Op::ExtractElement, self.module.types.scalar(vector)))
    }

    fn insert_element(&mut self, fields: &mut Fields) -> Decoded {
        let vector = self.typed_operand(fields)?;
        self.operand(fields)?;
        self.typed_operand(fields)?;
        Ok((Op::InsertElement, vector))
    }

    fn shuffle(&mut self, fields: &mut Fields) -> Decoded {
        let vector = self.typed_operand(fields)?;
        self.operand(fields)?;
        let mask = self.typed_operand(fields)?;
        Slot { value: self.operands[2], ty: mask }.constant()?;
        Ok((Op::ShuffleVector, self.module.types.with_scalar(mask, self.module.types.scalar(vector))))
    }

    fn extract_value(&mut self, fields: &mut Fields) -> Decoded {
        let aggregate = self.typed_operand(fields)?;
        Ok((Op::ExtractValue, self.indices(*fields, aggregate)?))
    }

    fn insert_value(&mut self, fields: &mut Fields) -> Decoded {
        let aggregate = self.typed_operand(fields)?;
        self.typed_operand(fields)?;
        self.indices(*fields, aggregate)?;
        Ok((Op::InsertValue, aggregate))
    }

    /// Takes a path into an aggregate, and returns the type at its end.
    fn indices(&mut self, mut fields: Fields, mut ty: Type) -> Result<Type> {
        loop {
            let index = fields.next()?;
            ty = self.module.types.member(ty, index).ok_or_else(|| unknown("member", index))?;
            if index > Value::MAX_PAYLOAD.into() {
                return Err(Error::unsupported(format!("the index of a member may be at most {}", Value::MAX_PAYLOAD)));
            }
            self.operands.push(Value::literal(index as u32));
            if fields.is_empty() {
                return Ok(ty);
            }
        }
    }
}

/// Exceptions.
impl FunctionReader<'_> {
    fn landing_pad(&mut self, fields: &mut Fields) -> Decoded {
        let (ty, cleanup) = (self.tables.ty(fields.next()?)?, fields.flag()?);
        for _ in 0..fields.next()? {
            let _is_filter = fields.next()?;
            self.typed_operand(fields)?;
        }
        Ok((Op::LandingPad { cleanup }, ty))
    }

    fn catch_switch(&mut self, fields: &mut Fields) -> Decoded {
        self.operand(fields)?;
        self.block_operands(fields.counted()?)?;
        let has_unwind = !fields.is_empty();
        if has_unwind {
            self.block_operand(fields.next()?)?;
        }
        Ok((Op::CatchSwitch { has_unwind }, Type::TOKEN))
    }

    fn pad(&mut self, fields: &mut Fields, op: Op) -> Decoded {
        self.operand(fields)?;
        for _ in 0..fields.next()? {
            self.typed_operand(fields)?;
        }
        Ok((op, Type::TOKEN))
    }

    fn pad_exit(&mut self, fields: &mut Fields, op: Op) -> Decoded {
        self.operand(fields)?;
        self.block_operands(*fields).map(|()| (op, Type::VOID))
    }
}
