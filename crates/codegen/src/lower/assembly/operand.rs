//! Decides how each operand reaches a statement: in a register, in memory or as a constant.

use palisade_ir::{AttrKind, Call, FloatKind};

use super::constraint::{Role, Written};
use crate::assembly::{Bank, Binding, Constraint, GLOBAL_PREFIX};
use crate::fragment::Symbol;
use crate::lower::*;
use crate::{Reg, RegClass};

pub struct Operand<'a> {
    pub written: &'a Written<'a>,
    /// Of the operand itself, even if it is given by its address.
    pub ty: Type,
    pub argument: Option<Lowered>,
    pub way: Way,
    /// For an input, the output whose place it shares.
    pub tie: Option<usize>,
    /// One for each part of the carrier, or one for the address.
    pub regs: SmallVec<[Reg; 2]>,
}

#[derive(Clone)]
pub enum Way {
    /// Its bits travel as a value of type `carrier`, in registers from `pool`.
    Regs {
        pool: &'static [Reg],
        carrier: Type,
    },
    /// Likewise. Once it has its register, that is the first of the bank.
    Bank {
        bank: Bank,
        carrier: Type,
    },
    RegPair([Reg; 2]),
    Extended(Option<u8>),
    Flag(u8),
    Memory,
    Address,
    Constant(Binding),
}

impl Operand<'_> {
    pub fn is_output(&self) -> bool {
        self.written.role == Role::Output
    }
}

impl Lowerer<'_> {
    /// The outputs and inputs, by the first alternative that suits them all.
    pub(super) fn assembly_operands<'w>(
        &mut self,
        written: &'w [Written<'w>],
        (result, call): (Type, Call<'_>),
        is_blank: bool,
    ) -> Result<Vec<Operand<'w>>> {
        let module = self.module;
        let fields = module.types.as_struct(result).map_or(std::slice::from_ref(&result), |body| &body.fields);
        let (mut results, mut arguments) = (fields.iter(), call.arguments.iter().enumerate());
        let mut operands = Vec::new();
        for written in written.iter().filter(|written| matches!(written.role, Role::Output | Role::Input)) {
            let (ty, argument) = if written.role == Role::Output && !written.is_indirect {
                (*results.next().expect("a result for each output"), None)
            } else {
                let (index, &argument) = arguments.next().expect("an argument for each input");
                let attributes = &module.attributes[module.attributes[call.site.attributes].param(index)];
                let argument = self.value(argument)?;
                let argument = if written.is_indirect { self.dereferenced(argument) } else { argument };
                (attributes.ty(AttrKind::ElementType).unwrap_or(argument.ty), Some(self.canonical(argument)))
            };
            operands.push(Operand { written, ty, argument, way: Way::Memory, tie: None, regs: SmallVec::new() });
        }
        let mut unmet = 0;
        for alternative in 0..written.iter().map(Written::alternative_count).max().unwrap_or(1) {
            match self.choose_ways(&mut operands, alternative, is_blank) {
                Ok(()) => return Ok(operands),
                Err(index) => unmet = index,
            }
        }
        let Operand { written, ty, .. } = operands[unmet];
        Err(Error::unsupported(format!(
            "the constraint \"{}\" is not supported for this operand of type {}",
            written.text.escape_ascii(),
            module.display_type(ty)
        )))
    }

    /// Fails with the position of an operand that the alternative does not suit.
    fn choose_ways(&mut self, operands: &mut [Operand<'_>], alternative: usize, is_blank: bool) -> Result<(), usize> {
        operands.iter_mut().for_each(|operand| operand.tie = operand.written.tie(alternative));
        for index in 0..operands.len() {
            let operand = &operands[index];
            let way = match operand.tie.map(|output| operands[output].way.clone()) {
                Some(Way::Regs { pool, .. }) => self.way(operand, &Constraint::Regs(pool), is_blank),
                Some(Way::Bank { bank, .. }) => self.way(operand, &Constraint::Bank(bank), is_blank),
                Some(Way::RegPair(pair)) => self.way(operand, &Constraint::RegPair(pair), is_blank),
                Some(Way::Extended(depth)) => self.way(operand, &Constraint::Extended(depth), is_blank),
                Some(Way::Memory) => self.part_count(operand.ty).is_ok().then_some(Way::Memory),
                Some(_) => None,
                None => {
                    let codes = operand.written.codes(alternative).into_iter();
                    let mut allowed: Vec<_> = codes.filter_map(|code| self.isa.constraint(code)).collect();
                    if allowed.contains(&Constraint::Anything) {
                        let regs = [b"r", b"x"].into_iter().filter_map(|code| self.isa.constraint(code));
                        allowed.extend(regs.chain([Constraint::Memory]));
                    }
                    // A blank statement reads nothing, so its input can stay out of a register that is set aside.
                    if allowed.is_empty() && is_blank && !operand.is_output() && operand.written.text.starts_with(b"{")
                    {
                        allowed.push(Constraint::NumberOrSymbol);
                    }
                    // Position-independent code cannot use a symbol everywhere that it can use a number.
                    let cost = |way: &Way| match way {
                        Way::Constant(Binding::Symbol(_)) if !allowed.contains(&Constraint::Anything) => 4,
                        Way::Constant(_) => 0,
                        Way::Memory if operand.written.is_indirect => 1,
                        Way::Memory => 3,
                        _ => 2,
                    };
                    allowed.iter().filter_map(|constraint| self.way(operand, constraint, is_blank)).min_by_key(cost)
                }
            };
            operands[index].way = way.ok_or(index)?;
        }
        Ok(())
    }

    fn way(&mut self, operand: &Operand<'_>, constraint: &Constraint, is_blank: bool) -> Option<Way> {
        let (ty, word) = (operand.ty, self.b.word);
        let value = operand.argument.as_ref().filter(|_| !operand.written.is_indirect);
        let scalar = value.filter(|value| value.parts.len() == 1 && matches!(self.shape(ty), Shape::Int(_)));
        let scalar = scalar.map(|value| value.parts[0]);
        let number = |signed: bool| {
            let (number, bits) = (self.b.constant(scalar?)?, self.int_bits(ty));
            Some(if signed && bits > 1 { sign_extend(number, bits) } else { number & low_mask(bits) as i64 })
        };
        Some(match *constraint {
            Constraint::Regs(pool) => {
                let words = if is_blank && pool.len() > 1 { 2 } else { 1 };
                Way::Regs { pool, carrier: self.carrier(ty, pool[0].class(), words * word.bits())? }
            }
            Constraint::Bank(ref bank) => Way::Bank {
                bank: bank.clone(),
                carrier: self
                    .carrier(ty, bank.like, 64)
                    .map(|carrier| if bank.like == RegClass::Int { Type::I64 } else { carrier })?,
            },
            Constraint::RegPair(pair) if ty == Type::int(2 * word.bits()) => Way::RegPair(pair),
            Constraint::Extended(depth) if [Type::FLOAT, Type::DOUBLE, EXTENDED].contains(&ty) => Way::Extended(depth),
            Constraint::Flag(condition) if operand.is_output() && ty.int_bits().is_some() => Way::Flag(condition),
            Constraint::Memory if operand.argument.is_some() => Way::Memory,
            Constraint::Address if self.b.ty(scalar?) == word => Way::Address,
            Constraint::Number(ref range) => {
                Way::Constant(Binding::Number(number(*range.start() < 0).filter(|number| range.contains(number))?))
            }
            Constraint::NumberOrSymbol | Constraint::Anything if let Some(number) = number(true) => {
                Way::Constant(Binding::Number(number))
            }
            Constraint::Symbol | Constraint::NumberOrSymbol | Constraint::Anything => {
                Way::Constant(Binding::Symbol(self.symbol_expression(scalar?)?))
            }
            _ => return None,
        })
    }

    /// The type in which registers of a class hold the bits of `ty`.
    fn carrier(&mut self, ty: Type, class: RegClass, int_limit_bits: u32) -> Option<Type> {
        self.part_count(ty).ok()?;
        let bits = u32::try_from(self.module.bit_width(ty)?).ok()?;
        match (class, self.shape(ty), bits) {
            (RegClass::Int, ..) => (bits <= int_limit_bits).then(|| Type::int(bits.max(8))),
            (_, Shape::Vector { form: Form::Packed(_), .. }, ..=256 | 512) => Some(ty),
            (_, _, ..=32) => Some(Type::FLOAT),
            (_, _, ..=64) => Some(Type::DOUBLE),
            (_, _, 128) => Some(self.module.types.vector(Type::I64, 2)),
            _ => None,
        }
    }

    fn symbol_expression(&self, address: Val) -> Option<String> {
        let (base, offset) = self.b.with_constant(address, Op::Add).unwrap_or((address, 0));
        let Node { op: Op::Symbol(id) | Op::ThreadLocal(id, _), imm, .. } = self.b.nodes[base] else { return None };
        let Symbol::Global(global) = self.b.tables.symbols[id].symbol else { return None };
        let name = self.module.global_name(global);
        let is_plain = name.first().is_some_and(|first| !first.is_ascii_digit())
            && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && self.module.globals[global].linkage != ir::Linkage::Private;
        let name = if is_plain { name.escape_ascii().to_string() } else { format!("{GLOBAL_PREFIX}{}", global.0) };
        Some(match offset.wrapping_add(imm) {
            0 => name,
            offset => format!("{name}{offset:+}"),
        })
    }

    /// The same bits as another type, cut short or with zeros added.
    pub(super) fn reinterpret(&mut self, ty: Type, value: &Lowered) -> Lowered {
        if ty == value.ty {
            return value.clone();
        }
        let bits = match self.shape(value.ty) {
            Shape::Int(bits) => Lowered { ty: Type::int(bits), parts: value.parts.clone() },
            _ => self.bitcast(self.bits_type(value.ty), value),
        };
        let bits = if bits.ty == self.bits_type(ty) { bits } else { self.resize(self.bits_type(ty), &bits, false) };
        let result = if let Shape::Int(_) = self.shape(ty) { Lowered { ty, ..bits } } else { self.bitcast(ty, &bits) };
        self.canonical(result)
    }
}

pub const EXTENDED: Type = Type::float(FloatKind::X86Fp80);
