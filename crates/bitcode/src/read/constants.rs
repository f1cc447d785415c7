//! A block of constants, of the module or of one function.
//!
//! A constant may be made of later ones. So the simple ones are interned as they come, and the compound ones when
//! the block has ended, operands first and without recursion.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};

use palisade_ir::*;
use rustc_hash::FxHashMap;

use super::fields::{Fields, int_type};
use super::tables::{Slot, Tables, nested_entry};
use crate::codes::constant as code;
use crate::encoding::*;
use crate::stream::{Record, Span, Stream};

/// Constants share their operands, so a small block can hold one whose spelling is exponentially long.
const LONGEST_SPELLING: u32 = 1 << 27;

/// The integers that were interned lately. Bodies repeat a few of them endlessly, and the interner takes a lock.
pub struct IntCache(Box<[AtomicU32]>);

impl IntCache {
    const LOG2_SIZE: u32 = 12;

    #[inline]
    fn get(&self, constants: &Constants, ty: Type, value: i64) -> Constant {
        let key = value as u64 ^ u64::from(ty.int_bits().unwrap_or(0)) << 40;
        let entry = &self.0[(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - Self::LOG2_SIZE)) as usize];
        let is_wanted = |&cached: &Constant| constants[cached].ty == ty && constants[cached].as_signed() == Some(value);
        entry.load(Acquire).checked_sub(1).map(Constant).filter(is_wanted).unwrap_or_else(|| {
            let constant = constants.int(ty, value);
            entry.store(constant.0 + 1, Release);
            constant
        })
    }
}

impl Default for IntCache {
    fn default() -> Self {
        Self((0..1 << Self::LOG2_SIZE).map(|_| AtomicU32::new(0)).collect())
    }
}

/// The depth and the spelt-out size of each compound constant.
#[derive(Default)]
pub struct Measures {
    of: FxHashMap<Constant, (u32, u32)>,
    /// Whether any is an expression that today's IR has only as an instruction.
    pub has_dropped_expressions: bool,
}

struct Compound {
    /// Its index among the reader's slots.
    slot: usize,
    form: Form,
    /// The ids of its operands, in the reader's pool.
    operands: Range<usize>,
    /// How many of those are known to be built.
    ready: usize,
    is_open: bool,
    place: Place,
}

#[derive(Clone, Copy)]
enum Form {
    Aggregate,
    Expr(Op, Option<(i64, i64)>),
    PtrAuth,
}

pub struct ConstantReader<'a> {
    module: &'a Module,
    tables: &'a Tables,
    /// The values that follow those in the tables. A literal here is an index into `compounds`.
    slots: &'a mut Vec<Slot>,
    measures: &'a mut Measures,
    compounds: Vec<Compound>,
    pool: Vec<u64>,
    ty: Type,
}

impl<'a> ConstantReader<'a> {
    pub fn new(module: &'a Module, tables: &'a Tables, slots: &'a mut Vec<Slot>, measures: &'a mut Measures) -> Self {
        Self { module, tables, slots, measures, compounds: Vec::new(), pool: Vec::new(), ty: Type::I32 }
    }

    pub fn read(mut self, stream: &Stream, span: Span, record: &mut Record) -> Result<()> {
        stream
            .for_each_record(span, record, |code, record, place| self.record(code, Fields(record.fields()), place))?;
        self.build_compounds()
    }

    fn record(&mut self, code: u32, mut fields: Fields, place: Place) -> Result<()> {
        if code == code::SET_TYPE {
            self.ty = self.tables.ty(fields.next()?)?;
            return Ok(());
        }
        let value = match self.simple(code, fields)? {
            Some(constant) => constant.into(),
            None => {
                let start = self.pool.len();
                let form = self.compound(code, fields)?;
                let (slot, operands) = (self.slots.len(), start..self.pool.len());
                self.compounds.push(Compound { slot, form, operands, ready: 0, is_open: false, place });
                Value::literal(self.compounds.len() as u32 - 1)
            }
        };
        self.slots.push(Slot { value, ty: self.ty });
        Ok(())
    }

    fn simple(&self, code: u32, mut fields: Fields) -> Result<Option<Constant>> {
        let (Module { constants, names, .. }, ty) = (self.module, self.ty);
        Ok(Some(match code {
            code::INTEGER if ty.is_int() => self.tables.ints.get(constants, ty, decode_signed(fields.next()?)),
            code::NULL if ty.is_int() => self.tables.ints.get(constants, ty, 0),
            code::NULL => constants.zero(ty),
            code::UNDEF => constants.undef(ty),
            code::POISON => constants.poison(ty),
            code::INTEGER | code::WIDE_INTEGER | code::FLOAT => self.number(code, fields)?,
            code::STRING | code::C_STRING | code::DATA => self.packed(code, fields)?,
            code::BLOCK_ADDRESS => {
                let (function, block) = (self.global(&mut fields)?, fields.narrow()?);
                if self.tables.block_counts.get(&function).is_none_or(|&count| block >= count) {
                    return Err(corrupt("a `blockaddress` names a block that its function lacks"));
                }
                constants.intern(ty, ConstantKind::BlockAddress { function, block: BlockId(block) })
            }
            code::DSO_LOCAL_EQUIVALENT => {
                constants.intern(ty, ConstantKind::DsoLocalEquivalent(self.global(&mut fields)?))
            }
            code::NO_CFI => constants.intern(ty, ConstantKind::NoCfi(self.global(&mut fields)?)),
            code::INLINE_ASM => {
                let (_function_type, flags) = (fields.next()?, fields.next()?);
                let (template, constraints) = (fields.counted()?.name(names), fields.counted()?.name(names));
                let [side_effects, align_stack, intel_dialect, unwinds] = [1, 2, 4, 8].map(|bit| flags & bit != 0);
                let asm = InlineAsm { template, constraints, side_effects, align_stack, intel_dialect, unwinds };
                constants.intern(ty, ConstantKind::InlineAsm(Box::new(asm)))
            }
            _ => return Ok(None),
        }))
    }

    /// A type, and the id of a global.
    fn global(&self, fields: &mut Fields) -> Result<GlobalId> {
        let (_ty, id) = (fields.next()?, fields.next()?);
        self.module.as_global(self.slot(id)?.value).ok_or_else(|| unknown("global", id))
    }

    fn slot(&self, id: u64) -> Result<Slot> {
        nested_entry(&self.tables.values, self.slots, id).ok_or_else(|| unknown("constant", id))
    }

    /// An integer or a float, or a vector that has it in every lane.
    fn number(&self, code: u32, mut fields: Fields) -> Result<Constant> {
        let (constants, ty) = (&self.module.constants, self.module.types.scalar(self.ty));
        let number = match (code, ty.float_kind()) {
            (code::INTEGER, _) if ty.is_int() => constants.int(ty, decode_signed(fields.next()?)),
            (code::WIDE_INTEGER, _) if ty.is_int() => fields.wide_int(self.module, ty),
            (code::FLOAT, Some(kind)) => {
                let [first, second] = [fields.next()?, fields.optional()].map(u128::from);
                let bits =
                    if kind == FloatKind::X86Fp80 { first << 16 | second & 0xffff } else { second << 64 | first };
                constants.float(ty, bits & u128::MAX >> (128 - kind.bits()))
            }
            _ => return Err(corrupt("a number does not fit its type")),
        };
        Ok(if ty == self.ty { number } else { constants.intern(self.ty, ConstantKind::Splat(number)) })
    }

    fn packed(&self, code: u32, fields: Fields) -> Result<Constant> {
        let Module { constants, types, .. } = self.module;
        let len = fields.0.len() + usize::from(code == code::C_STRING);
        let is_vector = types.as_vector(self.ty).is_some_and(|vector| !vector.scalable);
        let is_list = is_vector || matches!(types.kind(self.ty), TypeKind::Array { .. });
        let element = types.member(self.ty, 0).filter(|_| is_list && types.member_count(self.ty) == len as u64);
        let Some((element, size)) = element.and_then(|element| Some((element, packed_bytes(element)?))) else {
            return Err(corrupt("a list of numbers does not fit its type"));
        };
        if is_vector && code == code::DATA && fields.0.iter().all(|&lane| lane == fields.0[0]) {
            let bits = fields.0[0] & u64::MAX >> (64 - 8 * size);
            let lane = if element.is_int() {
                constants.int(element, bits as i64)
            } else {
                constants.float(element, bits.into())
            };
            return Ok(constants.intern(self.ty, ConstantKind::Splat(lane)));
        }
        let mut bytes = Vec::with_capacity(len * size);
        match size {
            1 => bytes.extend(fields.0.iter().map(|&field| field as u8)),
            _ => fields.0.iter().for_each(|field| bytes.extend_from_slice(&field.to_le_bytes()[..size])),
        }
        bytes.resize(len * size, 0);
        Ok(constants.intern(self.ty, ConstantKind::Bytes(bytes.into())))
    }

    /// Puts the ids of the operands in the pool.
    fn compound(&mut self, code: u32, fields: Fields) -> Result<Form> {
        let (op, operands): (Op, &[u64]) = match (code, fields.0) {
            (code::AGGREGATE, members) => {
                self.pool.extend_from_slice(members);
                return Ok(Form::Aggregate);
            }
            (code::OLD_PTR_AUTH, parts @ [_, _, _, _]) | (code::PTR_AUTH, parts @ [_, _, _, _, _]) => {
                self.pool.extend_from_slice(parts);
                return Ok(Form::PtrAuth);
            }
            (code::GEP | code::IN_RANGE_GEP | code::OLD_GEP | code::OLD_INBOUNDS_GEP | code::OLD_IN_RANGE_GEP, _) => {
                return self.gep(code, fields);
            }
            (code::CAST, &[op, _, value]) => (Op::Cast(Coded::decode(op)?, Flags::empty()), &[value]),
            (code::BINARY, &[op, lhs, rhs, ref flags @ ..]) => {
                let op = decode_binary(op, self.ty, &self.module.types)?;
                (Op::Binary(op, FlagBits::of_binary(op).decode(Fields(flags).optional())), &[lhs, rhs])
            }
            (code::UNARY, &[0, value]) => (Op::FNeg(Flags::empty()), &[value]),
            (code::COMPARE, &[_, lhs, rhs, predicate]) => (decode_compare(predicate, 0)?, &[lhs, rhs]),
            (code::SELECT, all @ [_, _, _]) => (Op::Select(Flags::empty()), all),
            (code::EXTRACT_ELEMENT, &[_, vector, _, index]) => (Op::ExtractElement, &[vector, index]),
            (code::INSERT_ELEMENT, &[vector, lane, _, index]) => (Op::InsertElement, &[vector, lane, index]),
            (code::SHUFFLE, all @ [_, _, _]) => (Op::ShuffleVector, all),
            (code::RESIZING_SHUFFLE, &[_, first, second, mask]) => (Op::ShuffleVector, &[first, second, mask]),
            _ => return Err(malformed("constant", code)),
        };
        self.pool.extend_from_slice(operands);
        self.measures.has_dropped_expressions |= upgrade::is_dropped_expression(op);
        Ok(Form::Expr(op, None))
    }

    fn gep(&mut self, code: u32, mut fields: Fields) -> Result<Form> {
        let source = self.tables.ty(fields.next()?)?;
        let flags = GEP_FLAGS.decode(match code {
            code::OLD_GEP => 0,
            code::OLD_INBOUNDS_GEP => 1,
            // The index that `inrange` once marked has no equivalent, and dropping it is safe.
            code::OLD_IN_RANGE_GEP => fields.next()? & 1,
            _ => fields.next()?,
        });
        let mut in_range = None;
        if code == code::IN_RANGE_GEP {
            let ty = int_type(fields.next()?)?;
            in_range = Some(fields.small_range(self.module, ty)?);
        }
        let (pairs @ [_, ..], []) = fields.0.as_chunks::<2>() else {
            return Err(corrupt("a `getelementptr` lacks an operand"));
        };
        self.pool.extend(pairs.iter().map(|&[_ty, id]| id));
        Ok(Form::Expr(Op::GetElementPtr { source, flags }, in_range))
    }

    fn build_compounds(&mut self) -> Result<()> {
        let mut path = Vec::new();
        for root in 0..self.compounds.len() {
            path.extend((!self.compounds[root].is_open).then_some(root));
            while let Some(&top) = path.last() {
                let place = self.compounds[top].place;
                match self.advance(top).map_err(|error| error.at(place))? {
                    Some(operand) => path.push(operand),
                    None => _ = path.pop(),
                }
            }
        }
        Ok(())
    }

    /// Builds a compound, or else returns one that has to be built first.
    fn advance(&mut self, index: usize) -> Result<Option<usize>> {
        self.compounds[index].is_open = true;
        let Compound { slot, form, ref operands, ready, .. } = self.compounds[index];
        let ids = &self.pool[operands.clone()];
        for (position, &id) in ids.iter().enumerate().skip(ready) {
            let unbuilt = self.slot(id)?.value.as_literal().filter(|_| id >= self.tables.values.len() as u64);
            if let Some(operand) = unbuilt.map(|operand| operand as usize) {
                if self.compounds[operand].is_open {
                    return Err(corrupt("a constant contains itself"));
                }
                self.compounds[index].ready = position;
                return Ok(Some(operand));
            }
        }
        let operands: Box<[Constant]> = ids.iter().map(|&id| self.slot(id)?.constant()).collect::<Result<_>>()?;
        let measure = self.measure(&operands)?;
        let constant = build(self.module, self.slots[slot].ty, form, operands)?;
        if !self.module.constants[constant].operands().is_empty() {
            self.measures.of.insert(constant, measure);
        }
        self.slots[slot].value = constant.into();
        Ok(None)
    }

    fn measure(&self, operands: &[Constant]) -> Result<(u32, u32)> {
        let (mut depth, mut spelling) = (1, 1u32);
        for operand in operands {
            let known = self.measures.of.get(operand).or_else(|| self.tables.measures.of.get(operand));
            let (own_depth, own_spelling) = known.copied().unwrap_or((0, 1));
            (depth, spelling) = (depth.max(own_depth + 1), spelling.saturating_add(own_spelling));
        }
        if depth > NESTING_LIMIT {
            return Err(Error::unsupported(format!("constants may nest at most {NESTING_LIMIT} deep")));
        }
        if spelling > LONGEST_SPELLING {
            return Err(Error::unsupported(format!("a constant may be made of at most {LONGEST_SPELLING} others")));
        }
        Ok((depth, spelling))
    }
}

fn build(module: &Module, ty: Type, form: Form, operands: Box<[Constant]>) -> Result<Constant> {
    let Module { constants, types, .. } = module;
    let kind = match form {
        Form::Aggregate => {
            let is_vector = types.as_vector(ty).is_some();
            if !(is_vector || types.is_aggregate(ty)) || types.member_count(ty) != operands.len() as u64 {
                return Err(corrupt("an aggregate does not fit its type"));
            }
            let is_splat = |&first: &Constant| is_number(&constants[first]) && operands.iter().all(|&o| o == first);
            let lane = operands.first().copied().filter(|first| is_vector && is_splat(first));
            lane.map_or(ConstantKind::Aggregate(operands), ConstantKind::Splat)
        }
        Form::PtrAuth => ConstantKind::PtrAuth(Box::new(std::array::from_fn(|part| {
            operands.get(part).copied().unwrap_or_else(|| constants.zero(Type::PTR))
        }))),
        Form::Expr(op, in_range) => {
            let expr = Expr { op, operands, in_range };
            if is_identity(module, ty, &expr) {
                return Ok(expr.operands[0]);
            }
            splat_lane(module, &expr).map_or_else(|| ConstantKind::Expr(Box::new(expr)), ConstantKind::Splat)
        }
    };
    Ok(constants.intern(ty, kind))
}

/// Whether the expression only turned one typed pointer into another.
fn is_identity(module: &Module, ty: Type, expr: &Expr) -> bool {
    let is_zero = |&index: &Constant| module.constants[index].kind == ConstantKind::Int(0);
    module.constants[expr.operands[0]].ty == ty
        && match expr.op {
            Op::Cast(CastOp::BitCast, _) => true,
            Op::GetElementPtr { .. } => expr.in_range.is_none() && expr.operands[1..].iter().all(is_zero),
            _ => false,
        }
}

/// What an expression puts in lane 0 and then copies to all others, which is how bitcode spells some splats.
fn splat_lane(module: &Module, expr: &Expr) -> Option<Constant> {
    let kind = |constant: Constant| &module.constants[constant].kind;
    let (Op::ShuffleVector, &[first, _, mask]) = (expr.op, &*expr.operands) else { return None };
    let ConstantKind::Expr(insertion) = kind(first) else { return None };
    let (Op::InsertElement, &[_, lane, index]) = (insertion.op, &*insertion.operands) else { return None };
    let is_splat = *kind(mask) == ConstantKind::Zero && *kind(index) == ConstantKind::Int(0);
    is_splat.then_some(lane)
}
