//! Constants.

use palisade_ir::{Constant, ConstantData, ConstantKind, Error, Expr, FloatKind, InlineAsm, Op, Place, Type, TypeKind};

use super::printer::{Piece, Printer, When, is_plain_in_string, put};
use crate::float;

/// Converting to decimal takes time in the square of the length, so longer integers are printed in hexadecimal.
const DECIMAL_LIMB_LIMIT: usize = 1024;

/// A constant after its type.
pub struct Typed(pub Constant);

impl Piece for Typed {
    fn print(self, printer: &mut Printer<'_>) {
        put!(printer, printer.module.constants[self.0].ty, " ", self.0);
    }
}

impl Piece for Constant {
    fn print(self, printer: &mut Printer<'_>) {
        let data @ &ConstantData { ty, ref kind } = &printer.module.constants[self];
        // Constants that share their operands can have a spelling of exponential length.
        if printer.out.len() > Place::INPUT_LIMIT_BYTES {
            return printer.fail(Error::unsupported("a text module must be smaller than 4 GiB"));
        }
        match *kind {
            ConstantKind::Int(value) if ty == Type::I1 => put!(printer, if value == 0 { "false" } else { "true" }),
            ConstantKind::Int(value) => put!(printer, value),
            ConstantKind::WideInt(_) => printer.integer(data, Sign::Signed),
            ConstantKind::Float([low, high]) => printer.float(ty, u128::from(high) << 64 | u128::from(low)),
            ConstantKind::Zero if printer.module.types.is_pointer(ty) => put!(printer, "null"),
            ConstantKind::Zero => put!(printer, if ty == Type::TOKEN { "none" } else { "zeroinitializer" }),
            ConstantKind::Undef => put!(printer, "undef"),
            ConstantKind::Poison => put!(printer, "poison"),
            ConstantKind::Global(global) => put!(printer, global),
            ConstantKind::Aggregate(ref members) => {
                printer.aggregate(ty, members.iter(), |printer, &member| put!(printer, Typed(member)));
            }
            ConstantKind::Bytes(ref bytes) => printer.packed(ty, bytes),
            ConstantKind::Splat(lane) => put!(printer, "splat (", Typed(lane), ")"),
            ConstantKind::Expr(ref expression) => printer.expression(ty, expression),
            ConstantKind::BlockAddress { function, block } => {
                put!(printer, "blockaddress(", function, ", %");
                printer.foreign_label(function, block);
                put!(printer, ")");
            }
            ConstantKind::DsoLocalEquivalent(global) => put!(printer, "dso_local_equivalent ", global),
            ConstantKind::NoCfi(global) => put!(printer, "no_cfi ", global),
            ConstantKind::PtrAuth(ref parts) => printer.signed_pointer(&parts[..]),
            ConstantKind::InlineAsm(ref assembly) => printer.inline_assembly(assembly),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Signed,
    Unsigned,
}

impl Printer<'_> {
    /// An integer constant of any width.
    #[inline(never)]
    pub fn integer(&mut self, data: &ConstantData, sign: Sign) {
        let bits = data.ty.int_bits().unwrap_or(64) as usize;
        let significant = if let ConstantKind::WideInt(limbs) = &data.kind { limbs.len() } else { 1 };
        let limbs = |count: usize| (0..count).map(|index| data.limb(index).unwrap_or(0)).collect::<Vec<_>>();
        let is_negative = data.limb(significant) == Some(u64::MAX);
        let mut magnitude = limbs(significant);
        if is_negative && sign == Sign::Signed && significant <= DECIMAL_LIMB_LIMIT {
            put!(self, "-");
            magnitude = crate::read::negated(magnitude);
        } else if is_negative {
            magnitude = limbs(bits.div_ceil(64));
            magnitude[(bits - 1) / 64] &= u64::MAX >> (bits.next_multiple_of(64) - bits);
        }
        if magnitude.len() > DECIMAL_LIMB_LIMIT {
            put!(self, "u0x");
            magnitude.iter().rev().for_each(|limb| self.display(format_args!("{limb:016X}")));
        } else {
            self.decimal(magnitude);
        }
    }

    fn decimal(&mut self, mut limbs: Vec<u64>) {
        const BASE: u128 = 10u128.pow(19);
        let mut chunks = Vec::new();
        while !limbs.is_empty() {
            let mut remainder = 0;
            for limb in limbs.iter_mut().rev() {
                let dividend = remainder << 64 | u128::from(*limb);
                (*limb, remainder) = ((dividend / BASE) as u64, dividend % BASE);
            }
            chunks.push(remainder as u64);
            while limbs.pop_if(|top| *top == 0).is_some() {}
        }
        put!(self, chunks.pop());
        chunks.iter().rev().for_each(|chunk| self.display(format_args!("{chunk:019}")));
    }

    #[inline(never)]
    pub fn float(&mut self, ty: Type, bits: u128) {
        let (low, high) = (bits as u64, (bits >> 64) as u64);
        match ty.float_kind() {
            Some(FloatKind::Half) => self.display(format_args!("0xH{low:04X}")),
            Some(FloatKind::BFloat) => self.display(format_args!("0xR{low:04X}")),
            Some(FloatKind::X86Fp80) => self.display(format_args!("0xK{bits:020X}")),
            Some(FloatKind::Fp128) => self.display(format_args!("0xL{low:016X}{high:016X}")),
            Some(FloatKind::PpcFp128) => self.display(format_args!("0xM{low:016X}{high:016X}")),
            Some(FloatKind::Float) => self.double(float::widen(low as u32)),
            Some(FloatKind::Double) | None => self.double(f64::from_bits(low)),
        }
    }

    /// In decimal if seven digits give it exactly.
    fn double(&mut self, value: f64) {
        let decimal = format!("{value:.6e}");
        let parts =
            decimal.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)));
        match parts.filter(|_| decimal.parse() == Ok(value)) {
            Some((digits, exponent)) => self.display(format_args!("{digits}e{exponent:+03}")),
            None => self.display(format_args!("0x{:016X}", value.to_bits())),
        }
    }

    fn aggregate<T>(&mut self, ty: Type, members: impl ExactSizeIterator<Item = T>, each: impl FnMut(&mut Self, T)) {
        let types = &self.module.types;
        let (open, close, space) = match types.as_struct(ty) {
            Some(body) if body.packed => ("<{", "}>", members.len() > 0),
            Some(_) => ("{", "}", members.len() > 0),
            None if types.as_vector(ty).is_some() => ("<", ">", false),
            None => ("[", "]", false),
        };
        put!(self, open, When(space, " "));
        self.commas(members, each);
        put!(self, When(space, " "), close);
    }

    #[inline(never)]
    fn packed(&mut self, ty: Type, bytes: &[u8]) {
        let element = match *self.module.types.kind(ty) {
            TypeKind::Array { element: Type::I8, .. } => {
                put!(self, "c\"");
                self.escaped(bytes, is_plain_in_string);
                return put!(self, "\"");
            }
            TypeKind::Array { element, .. } => element,
            _ => self.module.types.scalar(ty),
        };
        let width_bits = self.module.bit_width(element).unwrap_or(8).clamp(8, 64);
        self.aggregate(ty, bytes.chunks(width_bits as usize / 8), |printer, member| {
            let bits = member.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
            put!(printer, element, " ");
            if element.is_int() {
                put!(printer, (bits as i64) << (64 - width_bits) >> (64 - width_bits));
            } else {
                printer.float(element, bits.into());
            }
        });
    }

    fn expression(&mut self, ty: Type, expression: &Expr) {
        self.operation(expression.op);
        if let Some((start, end)) = expression.in_range {
            put!(self, " inrange(", start, ", ", end, ")");
        }
        put!(self, " (");
        if let Op::GetElementPtr { source, .. } = expression.op {
            put!(self, source, ", ");
        }
        self.commas(&expression.operands, |printer, &operand| put!(printer, Typed(operand)));
        put!(self, When(matches!(expression.op, Op::Cast(..)), (" to ", ty)), ")");
    }

    /// The keyword of an operation, with its flags and its predicate.
    pub fn operation(&mut self, op: Op) {
        put!(self, op.keyword());
        match op {
            Op::ICmp(predicate, flags) => put!(self, flags, " ", predicate.keyword()),
            Op::FCmp(predicate, flags) => put!(self, flags, " ", predicate.keyword()),
            Op::FNeg(flags)
            | Op::Binary(_, flags)
            | Op::Cast(_, flags)
            | Op::Select(flags)
            | Op::Phi(flags)
            | Op::GetElementPtr { flags, .. } => put!(self, flags),
            _ => {}
        }
    }

    /// Zeros at the end are left out.
    fn signed_pointer(&mut self, parts: &[Constant]) {
        let is_zero = |part| matches!(self.module.constants[part].kind, ConstantKind::Int(0) | ConstantKind::Zero);
        let count = parts.iter().rposition(|&part| !is_zero(part)).map_or(2, |last| (last + 1).max(2));
        put!(self, "ptrauth (");
        self.commas(&parts[..count], |printer, &part| put!(printer, Typed(part)));
        put!(self, ")");
    }

    fn inline_assembly(&mut self, assembly: &InlineAsm) {
        put!(self, "asm ", When(assembly.side_effects, "sideeffect "), When(assembly.align_stack, "alignstack "));
        put!(self, When(assembly.intel_dialect, "inteldialect "), When(assembly.unwinds, "unwind "));
        put!(self, assembly.template, ", ", assembly.constraints);
    }
}
