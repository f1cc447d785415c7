//! The record of each instruction. Most are one row that lists their fields.

use palisade_ir::*;

use super::body::FunctionWriter;
use super::node::{self, Referent};
use crate::codes::{alloca, call, inst as code};
use crate::encoding::*;
use crate::stream::Sink;

/// How a field is made.
#[derive(Clone, Copy)]
enum Put {
    Number(u64),
    /// Flags, which are left out if there are none.
    Optional(u64),
    Ty(Type),
    TypeOf(Value),
    /// The distance back to a value, or the number of a block.
    Plain(Value),
    /// The distance back to a value, and then its type if it is still to come.
    Typed(Value),
    /// The id of a value.
    Absolute(Value),
}

use Put::*;

impl FunctionWriter<'_> {
    pub fn write_instruction(&mut self, inst: InstId, sink: &mut Sink) -> Result<()> {
        if let Op::Call(id) | Op::Invoke(id) | Op::CallBr(id) | Op::Ext(id) = self.body.insts[inst].op {
            return self.write_call(inst, &self.body.calls[id], sink);
        }
        self.fields.clear();
        let code = self.instruction(inst)?;
        sink.record(code, &self.fields);
        Ok(())
    }

    #[inline]
    fn put(&mut self, put: Put) -> Result<()> {
        let field = match put {
            Optional(0) => return Ok(()),
            Number(number) | Optional(number) => number,
            Ty(ty) => self.cx.numbering.types.id(ty),
            TypeOf(value) => self.type_of(value),
            Absolute(value) => self.value(value)?,
            Plain(value) => match value.kind() {
                ValueKind::Block(block) => self.definition.block(block)?,
                ValueKind::Literal(number) => number.into(),
                ValueKind::Metadata(operand) => (self.distance(self.metadata(operand)) as u32).into(),
                _ => (self.distance(self.value(value)?) as u32).into(),
            },
            Typed(value) => {
                let distance = self.distance(self.value(value)?);
                self.fields.push((distance as u32).into());
                if distance > 0 {
                    return Ok(());
                }
                self.type_of(value)
            }
        };
        self.fields.push(field);
        Ok(())
    }

    /// Adds fields, and returns `code`.
    #[inline]
    fn row(&mut self, code: u32, fields: impl IntoIterator<Item = Put>) -> Result<u32> {
        fields.into_iter().try_for_each(|put| self.put(put)).map(|()| code)
    }

    fn instruction(&mut self, inst: InstId) -> Result<u32> {
        let (Inst { op, ty, .. }, operands) = (self.body.insts[inst], self.body.operands(inst));
        let count = |values: &[Value]| Number(values.len() as u64);
        let fast_math = |flags| Optional(FAST_MATH.encode(flags));
        match (op, operands) {
            (Op::Ret, _) => self.row(code::RET, typed(operands)),
            (Op::Br, _) => self.row(code::BR, plain(operands)),
            (Op::CondBr, &[condition, then, otherwise]) => self.row(code::BR, [then, otherwise, condition].map(Plain)),
            (Op::Switch, &[value, default, ref cases @ ..]) => {
                let cases = cases.as_chunks().0.iter().flat_map(|&[case, target]| [Absolute(case), Plain(target)]);
                self.row(code::SWITCH, [TypeOf(value), Plain(value), Plain(default)].into_iter().chain(cases))
            }
            (Op::IndirectBr, &[address, ..]) => self.row(code::INDIRECT_BR, after([TypeOf(address)], plain(operands))),
            (Op::Resume, _) => self.row(code::RESUME, typed(operands)),
            (Op::CatchSwitch { has_unwind }, &[parent, ref targets @ ..]) => {
                let handlers = &targets[..targets.len().saturating_sub(has_unwind.into())];
                self.row(code::CATCH_SWITCH, after([Plain(parent), count(handlers)], plain(targets)))
            }
            (Op::CatchRet, _) => self.row(code::CATCH_RET, plain(operands)),
            (Op::CleanupRet, _) => self.row(code::CLEANUP_RET, plain(operands)),
            (Op::Unreachable, _) => Ok(code::UNREACHABLE),
            (Op::FNeg(flags), &[value]) => self.row(code::UNARY, [Typed(value), Number(0), fast_math(flags)]),
            (Op::Binary(op, flags), &[lhs, rhs]) => {
                let flags = Optional(FlagBits::of_binary(op).encode(flags));
                self.row(code::BINARY, [Typed(lhs), Plain(rhs), Number(encode_binary(op)), flags])
            }
            (Op::Cast(op, flags), &[value]) => {
                let flags = Optional(FlagBits::of_cast(op).encode(flags));
                self.row(code::CAST, [Typed(value), Ty(ty), Number(op.encode()), flags])
            }
            (Op::ICmp(test, flags), &[lhs, rhs]) => self
                .row(code::COMPARE, [Typed(lhs), Plain(rhs), Number(test.encode()), Optional(SAME_SIGN.encode(flags))]),
            (Op::FCmp(test, flags), &[lhs, rhs]) => {
                self.row(code::COMPARE, [Typed(lhs), Plain(rhs), Number(test.encode()), fast_math(flags)])
            }
            (Op::Select(flags), &[condition, then, otherwise]) => {
                self.row(code::SELECT, [Typed(then), Plain(otherwise), Typed(condition), fast_math(flags)])
            }
            (Op::Phi(flags), _) => {
                self.put(Ty(ty))?;
                for &[value, predecessor] in operands.as_chunks().0 {
                    self.fields.push(encode_signed(self.distance(self.value(value)?)));
                    self.put(Plain(predecessor))?;
                }
                self.row(code::PHI, [fast_math(flags)])
            }
            (Op::Freeze, _) => self.row(code::FREEZE, typed(operands)),
            (Op::GetElementPtr { source, flags }, _) => {
                self.row(code::GEP, after([Number(GEP_FLAGS.encode(flags)), Ty(source)], typed(operands)))
            }
            (Op::ExtractElement, _) => self.row(code::EXTRACT_ELEMENT, typed(operands)),
            (Op::InsertElement, &[vector, lane, index]) => {
                self.row(code::INSERT_ELEMENT, [Typed(vector), Plain(lane), Typed(index)])
            }
            (Op::ShuffleVector, &[first, second, mask]) => {
                self.row(code::SHUFFLE, [Typed(first), Plain(second), Plain(mask)])
            }
            (Op::ExtractValue, &[whole, ref path @ ..]) => {
                self.row(code::EXTRACT_VALUE, after([Typed(whole)], plain(path)))
            }
            (Op::InsertValue, &[whole, member, ref path @ ..]) => {
                self.row(code::INSERT_VALUE, after([Typed(whole), Typed(member)], plain(path)))
            }
            (Op::VaArg, &[list]) => self.row(code::VA_ARG, [TypeOf(list), Plain(list), Ty(ty)]),
            (Op::LandingPad { cleanup }, clauses) => {
                let (module, body) = (self.cx.module, self.body);
                let is_filter =
                    |clause| matches!(module.types.kind(body.type_of(module, clause)), TypeKind::Array { .. });
                let tagged = clauses.iter().flat_map(|&clause| [Number(is_filter(clause).into()), Typed(clause)]);
                self.row(code::LANDING_PAD, after([Ty(ty), Number(cleanup.into()), count(clauses)], tagged))
            }
            (Op::CatchPad | Op::CleanupPad, &[parent, ref arguments @ ..]) => {
                let code = if op == Op::CatchPad { code::CATCH_PAD } else { code::CLEANUP_PAD };
                self.row(code, after([Plain(parent), count(arguments)], typed(arguments)))
            }
            _ => self.memory_instruction(op, ty, operands),
        }
    }

    fn memory_instruction(&mut self, op: Op, ty: Type, operands: &[Value]) -> Result<u32> {
        let (module, scopes) = (self.cx.module, &self.cx.numbering.sync_scopes);
        let align = |access: Access| Number(encode_align(access.align));
        let volatile = |access: Access| Number(access.volatile.into());
        let ordering = |access: Access| Number(Coded::encode_optional(access.ordering));
        let scope = |access: Access| Number(scopes.id(access.scope));
        let atomic = |access: Access| access.ordering.map(|_| [ordering(access), scope(access)]).into_iter().flatten();
        match (op, operands) {
            (Op::Alloca { allocated, align, inalloca, swifterror }, &[count]) => {
                let flags = u64::from(inalloca) * alloca::INALLOCA + u64::from(swifterror) * alloca::SWIFTERROR;
                let packed = encode_align(align) & 0x1f | encode_align(align) >> 5 << 8 | flags | alloca::EXPLICIT_TYPE;
                let space =
                    module.types.address_space(ty).filter(|&own| own != module.data_layout().alloca_address_space);
                let fields = [Ty(allocated), TypeOf(count), Absolute(count), Number(packed)];
                self.row(code::ALLOCA, after(fields, space.map(|space| Number(space.into()))))
            }
            (Op::Load(own), &[pointer]) => {
                let code = if own.ordering.is_some() { code::ATOMIC_LOAD } else { code::LOAD };
                self.row(code, after([Typed(pointer), Ty(ty), align(own), volatile(own)], atomic(own)))
            }
            (Op::Store(own), &[value, pointer]) => {
                let code = if own.ordering.is_some() { code::ATOMIC_STORE } else { code::STORE };
                self.row(code, after([Typed(pointer), Typed(value), align(own), volatile(own)], atomic(own)))
            }
            (Op::Fence(ordering, scope), _) => self.row(code::FENCE, [ordering.encode(), scopes.id(scope)].map(Number)),
            (Op::CmpXchg { access: own, failure, weak }, &[pointer, expected, new]) => {
                let rest = [
                    volatile(own),
                    ordering(own),
                    scope(own),
                    Number(failure.encode()),
                    Number(weak.into()),
                    align(own),
                ];
                self.row(code::CMPXCHG, after([Typed(pointer), Typed(expected), Plain(new)], rest))
            }
            (Op::AtomicRmw(op, own), &[pointer, value]) => {
                let rest = [Number(op.encode()), volatile(own), ordering(own), scope(own), align(own)];
                self.row(code::ATOMIC_RMW, after([Typed(pointer), Typed(value)], rest))
            }
            _ => Err(malformed(op)),
        }
    }

    fn write_call(&mut self, inst: InstId, site: &CallSite, sink: &mut Sink) -> Result<()> {
        let (cx, op, mut operands) = (self.cx, self.body.insts[inst].op, self.body.operands(inst));
        let callee = if site.ext.is_none() { operands.split_off_first() } else { None };
        let arguments = operands.split_off(..site.argument_count as usize).ok_or_else(|| malformed(op))?;
        for bundle in &site.bundles {
            let own = operands.split_off(..bundle.operand_count as usize).ok_or_else(|| malformed(op))?;
            self.write_bundle(bundle.tag, own, sink)?;
        }
        self.fields.clear();
        self.fields.push(cx.numbering.attributes(site.attributes));
        let code = match (op, operands) {
            (Op::Invoke(_), targets) => {
                let markers = Number(u64::from(site.convention.0) | call::INVOKE_EXPLICIT_TYPE);
                self.row(code::INVOKE, after([markers], plain(targets)))?
            }
            (Op::CallBr(_), &[fallthrough, ref targets @ ..]) => {
                let markers = Number(u64::from(site.convention.0) << 1 | call::EXPLICIT_TYPE);
                self.row(
                    code::CALL_BR,
                    after([markers, Plain(fallthrough), Number(targets.len() as u64)], plain(targets)),
                )?
            }
            _ => self.row(if site.ext.is_some() { code::EXT } else { code::CALL }, markers(site))?,
        };
        self.put(Ty(site.function_type))?;
        match (&site.ext, self.called_asm(inst)) {
            (Some(ext), _) => {
                self.fields.push(cx.id(Referent::String(ext.name)));
                node::push_record(&ext.constants, &mut |referent| cx.id(referent), &mut self.fields);
            }
            (None, Some(asm)) => self.fields.push(self.distance(self.constant(asm)) as u64),
            (None, None) => self.put(Typed(*callee.ok_or_else(|| malformed(op))?))?,
        }
        let param_count = cx.module.types.as_function(site.function_type).map(|ty| ty.params.len());
        let (fixed, variadic) = param_count.and_then(|n| arguments.split_at_checked(n)).ok_or_else(|| malformed(op))?;
        self.row(code, plain(fixed).chain(typed(variadic)))?;
        sink.record(code, &self.fields);
        Ok(())
    }

    fn write_bundle(&mut self, tag: Name, operands: &[Value], sink: &mut Sink) -> Result<()> {
        self.fields.clear();
        self.fields.push(self.cx.numbering.bundle_tags.id(tag));
        for &operand in operands {
            match operand.as_metadata() {
                Some(_) => self.row(code::BUNDLE, [Number(code::METADATA_MARK), Plain(operand)])?,
                None => self.row(code::BUNDLE, [Typed(operand)])?,
            };
        }
        sink.record(code::BUNDLE, &self.fields);
        Ok(())
    }
}

/// The convention of a `call` with its markers, and its flags.
fn markers(site: &CallSite) -> [Put; 2] {
    let flags = FAST_MATH.encode(site.flags);
    let tail = site.tail.map_or(0, |tail| match tail {
        TailKind::Tail => call::TAIL,
        TailKind::MustTail => call::TAIL | call::MUST_TAIL,
        TailKind::NoTail => call::NO_TAIL,
    });
    let has_flags = if flags == 0 { 0 } else { call::HAS_FLAGS };
    [Number(u64::from(site.convention.0) << 1 | call::EXPLICIT_TYPE | tail | has_flags), Optional(flags)]
}

fn plain(values: &[Value]) -> impl Iterator<Item = Put> {
    values.iter().copied().map(Plain)
}

fn typed(values: &[Value]) -> impl Iterator<Item = Put> {
    values.iter().copied().map(Typed)
}

fn after<const N: usize>(first: [Put; N], rest: impl IntoIterator<Item = Put>) -> impl Iterator<Item = Put> {
    first.into_iter().chain(rest)
}

fn malformed(op: Op) -> Error {
    Error::invalid(format!("a `{}` has the wrong operands, or is in the wrong place", op.keyword()))
}
