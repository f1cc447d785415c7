//! The instructions that an editor can add.

use palisade_ir::{self as raw, Flags, Op};

use super::{
    BinaryOp, Block, CastOp, Editor, FloatPredicate, Global, IntPredicate, Metadata, Ordering, RmwOp, Type, Value,
};
use crate::ext::{InstructionClass, Record};
use crate::{Error, ErrorKind, Result};

const VOID: raw::Type = raw::Type::VOID;

/// Adding instructions. Each method adds one at the position and returns it. One fails only if the type of its
/// result cannot be worked out; all other rules are left to the verifier.
impl Editor<'_> {
    fn add(&mut self, op: Op, ty: raw::Type, operands: &[Value]) -> Value {
        let operands: Vec<_> = operands.iter().map(|&operand| self.raw(operand)).collect();
        self.insert(op, ty, &operands)
    }

    fn raw_type_of(&self, value: Value) -> raw::Type {
        self.module.raw_type(self.type_of(value))
    }

    fn wrong_type(&self, ty: raw::Type, fault: &str) -> Error {
        Error::new(ErrorKind::Invalid, format!("{} {fault}", self.module.ir.display_type(ty)))
    }

    /// A constant integer, as [`Module::int`](crate::Module::int) makes it. This adds no instruction.
    pub fn int(&self, ty: Type, value: impl Into<i128>) -> Value {
        self.module.int(ty, value)
    }

    /// Metadata as an argument of an intrinsic or an extended instruction. This adds no instruction.
    pub fn metadata_operand(&mut self, metadata: Metadata) -> Value {
        let operand = raw::MetadataOperand::Module(self.module.raw_metadata(metadata));
        let operand = self.body_mut().metadata_operands.push(operand);
        self.handle(operand.into())
    }

    /// `ret`.
    pub fn ret(&mut self, value: Option<Value>) -> Value {
        self.add(Op::Ret, VOID, value.as_slice())
    }

    /// `br` to one block.
    pub fn br(&mut self, target: Block) -> Value {
        self.add(Op::Br, VOID, &[target.into()])
    }

    /// `br` to one of two blocks.
    pub fn cond_br(&mut self, condition: Value, then: Block, otherwise: Block) -> Value {
        self.add(Op::CondBr, VOID, &[condition, then.into(), otherwise.into()])
    }

    /// `switch`.
    pub fn switch(&mut self, value: Value, default: Block, cases: &[(Value, Block)]) -> Value {
        self.add(Op::Switch, VOID, &[&[value, default.into()], &pairs(cases)[..]].concat())
    }

    /// `unreachable`.
    pub fn unreachable(&mut self) -> Value {
        self.add(Op::Unreachable, VOID, &[])
    }

    /// `add`, `fmul` and their like.
    pub fn binary(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Value {
        self.add(Op::Binary(op.raw(), Flags::empty()), self.raw_type_of(lhs), &[lhs, rhs])
    }

    /// `fneg`.
    pub fn fneg(&mut self, value: Value) -> Value {
        self.add(Op::FNeg(Flags::empty()), self.raw_type_of(value), &[value])
    }

    /// `freeze`.
    pub fn freeze(&mut self, value: Value) -> Value {
        self.add(Op::Freeze, self.raw_type_of(value), &[value])
    }

    /// `zext`, `bitcast` and their like.
    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        self.add(Op::Cast(op.raw(), Flags::empty()), self.module.raw_type(to), &[value])
    }

    /// `icmp`.
    pub fn icmp(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Value {
        self.compare(Op::ICmp(predicate.raw(), Flags::empty()), lhs, rhs)
    }

    /// `fcmp`.
    pub fn fcmp(&mut self, predicate: FloatPredicate, lhs: Value, rhs: Value) -> Value {
        self.compare(Op::FCmp(predicate.raw(), Flags::empty()), lhs, rhs)
    }

    fn compare(&mut self, op: Op, lhs: Value, rhs: Value) -> Value {
        self.add(op, self.module.ir.types.with_scalar(self.raw_type_of(lhs), raw::Type::I1), &[lhs, rhs])
    }

    /// `select`.
    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.add(Op::Select(Flags::empty()), self.raw_type_of(then), &[condition, then, otherwise])
    }

    /// `phi`. [`Self::add_incoming`] gives it the values that do not exist yet.
    pub fn phi(&mut self, ty: Type, incoming: &[(Value, Block)]) -> Value {
        self.add(Op::Phi(Flags::empty()), self.module.raw_type(ty), &pairs(incoming))
    }

    /// `alloca`, for one value or for `count`.
    pub fn alloca(&mut self, ty: Type, count: Option<Value>) -> Value {
        let (ir, allocated) = (&self.module.ir, self.module.raw_type(ty));
        let align = ir.layout(allocated).map_or(raw::Align::ONE, |layout| layout.preferred_align);
        let pointer = ir.types.pointer(ir.data_layout().alloca_address_space);
        let count = count.unwrap_or_else(|| self.int(Type::I32, 1));
        self.add(Op::Alloca { allocated, align, inalloca: false, swifterror: false }, pointer, &[count])
    }

    fn plain_access(&self, ty: raw::Type) -> raw::Access {
        raw::Access::plain(self.module.ir.layout(ty).map_or(raw::Align::ONE, |layout| layout.align))
    }

    fn atomic_access(&self, ty: raw::Type, ordering: Ordering) -> raw::Access {
        let align = self.module.ir.layout(ty).and_then(|layout| raw::Align::from_bytes(layout.store_bytes));
        raw::Access { ordering: Some(ordering.raw()), ..raw::Access::plain(align.unwrap_or_default()) }
    }

    /// `load`, with the alignment that the data layout requires.
    pub fn load(&mut self, ty: Type, pointer: Value) -> Value {
        let ty = self.module.raw_type(ty);
        self.add(Op::Load(self.plain_access(ty)), ty, &[pointer])
    }

    /// `store`, with the alignment that the data layout requires.
    pub fn store(&mut self, value: Value, pointer: Value) -> Value {
        self.add(Op::Store(self.plain_access(self.raw_type_of(value))), VOID, &[value, pointer])
    }

    /// `getelementptr`.
    pub fn get_element_ptr(&mut self, source: Type, pointer: Value, indices: &[Value]) -> Value {
        let (types, base) = (&self.module.ir.types, self.raw_type_of(pointer));
        let vector = indices.iter().map(|&index| self.raw_type_of(index)).find(|&ty| types.as_vector(ty).is_some());
        let ty = vector.map_or(base, |shape| types.with_scalar(shape, types.scalar(base)));
        let op = Op::GetElementPtr { source: self.module.raw_type(source), flags: Flags::empty() };
        self.add(op, ty, &[&[pointer], indices].concat())
    }

    /// `fence`.
    pub fn fence(&mut self, ordering: Ordering) -> Value {
        self.add(Op::Fence(ordering.raw(), raw::SyncScope::SYSTEM), VOID, &[])
    }

    /// `atomicrmw`.
    pub fn atomic_rmw(&mut self, op: RmwOp, pointer: Value, value: Value, ordering: Ordering) -> Value {
        let ty = self.raw_type_of(value);
        self.add(Op::AtomicRmw(op.raw(), self.atomic_access(ty, ordering)), ty, &[pointer, value])
    }

    /// `cmpxchg`, with its orderings on success and on failure.
    pub fn cmpxchg(&mut self, pointer: Value, expected: Value, new: Value, orderings: [Ordering; 2]) -> Value {
        let ty = self.raw_type_of(expected);
        let op = Op::CmpXchg { access: self.atomic_access(ty, orderings[0]), failure: orderings[1].raw(), weak: false };
        self.add(op, self.module.ir.types.structure(&[ty, raw::Type::I1]), &[pointer, expected, new])
    }

    /// `extractelement`.
    pub fn extract_element(&mut self, vector: Value, index: Value) -> Value {
        self.add(Op::ExtractElement, self.module.ir.types.scalar(self.raw_type_of(vector)), &[vector, index])
    }

    /// `insertelement`.
    pub fn insert_element(&mut self, vector: Value, lane: Value, index: Value) -> Value {
        self.add(Op::InsertElement, self.raw_type_of(vector), &[vector, lane, index])
    }

    /// `shufflevector`. The mask is a constant vector of `i32`.
    pub fn shuffle_vector(&mut self, first: Value, second: Value, mask: Value) -> Value {
        let types = &self.module.ir.types;
        let ty = types.with_scalar(self.raw_type_of(mask), types.scalar(self.raw_type_of(first)));
        self.add(Op::ShuffleVector, ty, &[first, second, mask])
    }

    /// `extractvalue`.
    pub fn extract_value(&mut self, aggregate: Value, indices: &[u32]) -> Result<Value> {
        let (member, literals) = self.member(aggregate, indices)?;
        Ok(self.insert(Op::ExtractValue, member, &[vec![self.raw(aggregate)], literals].concat()))
    }

    /// `insertvalue`.
    pub fn insert_value(&mut self, aggregate: Value, member: Value, indices: &[u32]) -> Result<Value> {
        let operands = [vec![self.raw(aggregate), self.raw(member)], self.member(aggregate, indices)?.1].concat();
        Ok(self.insert(Op::InsertValue, self.raw_type_of(aggregate), &operands))
    }

    /// The type of a member, and its indices as operands.
    fn member(&self, aggregate: Value, indices: &[u32]) -> Result<(raw::Type, Vec<raw::Value>)> {
        let step = |ty, &index: &u32| {
            let member = self.module.ir.types.member(ty, index.into()).filter(|_| index <= raw::Value::MAX_PAYLOAD);
            member.ok_or_else(|| self.wrong_type(ty, &format!("has no member {index}")))
        };
        let member = indices.iter().try_fold(self.raw_type_of(aggregate), step)?;
        Ok((member, indices.iter().map(|&index| raw::Value::literal(index)).collect()))
    }

    /// `call` of a function, with its calling convention and the attributes of its parameters and result.
    pub fn call(&mut self, callee: Global, arguments: &[Value]) -> Result<Value> {
        let (site, result) = self.direct_site(callee, arguments)?;
        Ok(self.add(Op::Call(site), result, &[&[self.module.address_of(callee)], arguments].concat()))
    }

    /// `call` through a pointer to a function of type `ty`.
    pub fn call_indirect(&mut self, ty: Type, callee: Value, arguments: &[Value]) -> Result<Value> {
        let (site, result) = self.site(raw::CallSite::plain(self.module.raw_type(ty), arguments.len() as u32))?;
        Ok(self.add(Op::Call(site), result, &[&[callee], arguments].concat()))
    }

    /// `invoke`: like [`Self::call`], but it ends the block.
    pub fn invoke(&mut self, callee: Global, arguments: &[Value], normal: Block, unwind: Block) -> Result<Value> {
        let (site, result) = self.direct_site(callee, arguments)?;
        let operands = [&[self.module.address_of(callee)], arguments, &[normal.into(), unwind.into()]].concat();
        Ok(self.add(Op::Invoke(site), result, &operands))
    }

    fn direct_site(&mut self, callee: Global, arguments: &[Value]) -> Result<(raw::CallId, raw::Type)> {
        let ir = &self.module.ir;
        let header = &ir.globals[self.module.raw_global(callee)];
        let mut site = raw::CallSite::plain(header.value_type, arguments.len() as u32);
        if let Some(function) = header.as_function() {
            let list = &ir.attributes[function.attributes];
            site.attributes = ir.attributes.list(raw::AttrSet::EMPTY, list.result, &list.params);
            site.convention = function.convention;
        }
        self.site(site)
    }

    /// Stores a call site, and returns it with the type of its result.
    fn site(&mut self, site: raw::CallSite) -> Result<(raw::CallId, raw::Type)> {
        let function = self.module.ir.types.as_function(site.function_type);
        let result = function.ok_or_else(|| self.wrong_type(site.function_type, "cannot be called"))?.result;
        Ok((self.body_mut().calls.push(site), result))
    }

    /// `landingpad`. A clause that is an array is a filter, and any other a catch.
    pub fn landing_pad(&mut self, ty: Type, cleanup: bool, clauses: &[Value]) -> Value {
        self.add(Op::LandingPad { cleanup }, self.module.raw_type(ty), clauses)
    }

    /// `resume`.
    pub fn resume(&mut self, exception: Value) -> Value {
        self.add(Op::Resume, VOID, &[exception])
    }

    /// An extended instruction of a Rust class.
    pub fn ext<T: InstructionClass>(&mut self, instruction: &T, result: Type, arguments: &[Value]) -> Result<Value> {
        self.generic_ext(T::NAME, &crate::ext::record_of(instruction, T::NAME)?, result, arguments)
    }

    /// An extended instruction of any name.
    pub fn generic_ext(&mut self, name: &str, constants: &Record, result: Type, arguments: &[Value]) -> Result<Value> {
        if name.is_empty() || name.contains('\0') {
            return Err(Error::new(ErrorKind::Usage, "an extended instruction needs a name, without zero bytes"));
        }
        let types: Vec<Type> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let ty = self.module.raw_type(self.module.function_type(result, &types));
        let ext =
            raw::ExtSite { name: self.module.ir.names.intern(name), constants: self.module.raw_record(constants)? };
        let (site, result) =
            self.site(raw::CallSite { ext: Some(Box::new(ext)), ..raw::CallSite::plain(ty, types.len() as u32) })?;
        Ok(self.add(Op::Ext(site), result, arguments))
    }
}

fn pairs(pairs: &[(Value, Block)]) -> Vec<Value> {
    pairs.iter().flat_map(|&(value, block)| [value, block.into()]).collect()
}
