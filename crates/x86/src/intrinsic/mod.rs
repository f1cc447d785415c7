//! The `llvm.x86.*` intrinsics. `rows` says how each is done, and this file does it.
//!
//! A 256-bit vector is two parts. Nearly every AVX instruction works on its halves apart, and so is emitted twice,
//! or four times for its 512-bit form. What has no row is `spelled` for the assembler, or is `lacking`.

mod lacking;
mod rows;
mod spelled;
mod system;

use std::sync::LazyLock;

use palisade_codegen::assembly::Assembler;
use palisade_codegen::isa::{Isa, Primitive};
use palisade_codegen::lir::{self, Builder, Lane, Node, Ty, Val};
use palisade_ir::{FloatPredicate, IntPredicate};
use rustc_hash::FxHashMap;

pub use self::lacking::{is_lacking, stop};
use self::rows::{How, ROWS, Row};
pub use self::spelled::spell;
use crate::X86_64;
use crate::features::Features;
use crate::op::Cond;
use crate::rows::Opcode;

/// By name: the row, and how many registers each `v` of its signature takes.
static BY_NAME: LazyLock<FxHashMap<&[u8], (&Row, usize)>> = LazyLock::new(|| {
    let names = ROWS.iter().flat_map(|row| [(row.0.as_bytes(), (row, 1)), (row.1.as_bytes(), (row, 2))]);
    names.filter(|(name, _)| !name.is_empty()).collect()
});

struct Call<'a> {
    target: X86_64,
    b: &'a mut Builder,
    /// The arguments, less the immediate.
    args: &'a [&'a [Val]],
    imm: i64,
    result: &'a [Ty],
    halves: usize,
}

/// Declines a name that it does not know, and a call whose types are not the intrinsic's.
pub fn expand(target: X86_64, b: &mut Builder, name: &[u8], mut args: &[&[Val]], result: &[Ty]) -> Option<Vec<Val>> {
    let (&(_, _, signature, how), halves) = BY_NAME.get(name).copied().or_else(|| Some((in_quarters(name)?, 4)))?;
    if halves == 4
        && signature == "vv>v"
        && let [sources @ .., [rounding]] = args
        && sources.len() == 2
    {
        args = (b.constant(*rounding)? == spelled::CURRENT_ROUNDING).then_some(sources)?;
    }
    let (mut wanted, returned) = signature.split_once('>').unwrap_or((signature, ""));
    let mut imm = 0;
    if let Some(rest) = wanted.strip_suffix('#') {
        (wanted, imm) = (rest, b.constant(*args.split_off_last()?.first()?)? & 0xff);
    }
    let fits = |letters: &[u8], types: &[Ty]| {
        let parts =
            letters.iter().flat_map(|&letter| std::iter::repeat_n(letter, if letter == b'v' { halves } else { 1 }));
        parts.map(|letter| if letter == b'v' { b'x' } else { letter }).eq(types.iter().map(|ty| match ty {
            Ty::Vector(_) => b'x',
            Ty::I32 => b'i',
            Ty::I64 => b'l',
            _ => b'?',
        }))
    };
    let fits_arg = |(letter, arg): (u8, &&[Val])| fits(&[letter], &Vec::from_iter(arg.iter().map(|&part| b.ty(part))));
    if wanted.len() != args.len() || !wanted.bytes().zip(args).all(fits_arg) || !fits(returned.as_bytes(), result) {
        return None;
    }
    Call { target, b, args, imm, result, halves }.expand(how)
}

/// The row of the 256-bit form of a 512-bit intrinsic, if the instruction works on each 128 bits apart.
fn in_quarters(name: &[u8]) -> Option<&'static Row> {
    let stem = str::from_utf8(name).ok()?.strip_suffix(".512")?;
    let bare = match stem.trim_start_matches("avx512.") {
        "pmaddubs.w" => "pmadd.ub.sw",
        "pmaddw.d" => "pmadd.wd",
        bare => bare,
    };
    let names = [format!("{stem}.256"), format!("avx2.{bare}.256"), format!("avx.{bare}.256"), format!("avx2.{bare}")];
    let &(row, _) = names.iter().find_map(|name| BY_NAME.get(name.as_bytes()))?;
    matches!(row.3, How::Plain(_) | How::ShiftBy(..) | How::Ternary).then_some(row)
}

impl Call<'_> {
    fn expand(&mut self, how: How) -> Option<Vec<Val>> {
        let halves = 0..self.halves;
        Some(match how {
            How::Plain(opcode) => halves.map(|half| self.on_half(opcode, half, self.imm)).collect(),
            How::SplitImmediate(opcode, bits) => {
                halves.map(|half| self.on_half(opcode, half, self.imm >> (half * bits))).collect()
            }
            How::InPlace(opcode) => vec![self.pure(opcode, self.result[0], &[self.arg(0, 0); 2], 0)],
            How::Accumulating(opcode) => halves
                .map(|half| self.pure(opcode, self.result[0], &[2, 0, 1].map(|index| self.arg(index, half)), 0))
                .collect(),
            How::ShiftBy(by_immediate, by_register) => self.shift(by_immediate, by_register),
            How::Narrowing(opcode) => {
                match halves.map(|half| self.on_half(opcode, half, self.imm)).collect::<Vec<_>>()[..] {
                    [low, high] => vec![self.pure(Opcode::Punpcklqdq, self.result[0], &[low, high], 0)],
                    ref only => only.into(),
                }
            }
            How::SignBits(opcode, lanes) => {
                let bits: Vec<Val> = halves.map(|half| self.on_half(opcode, half, 0)).collect();
                bits.iter().for_each(|&bits| self.b.assume(bits, lanes, lanes + 1));
                let high = bits.get(1).map(|&high| self.b.binary_imm(lir::Op::Shl, high, lanes.into()));
                vec![high.map_or(bits[0], |high| self.b.binary(lir::Op::Or, high, bits[0]))]
            }
            How::Test(opcode, Cond::A) => {
                let [zero, carry] = [Cond::E, Cond::B].map(|cond| self.test(opcode, cond));
                let either = self.b.binary(lir::Op::Or, zero, carry);
                vec![self.b.not(either)]
            }
            How::Test(opcode, cond) => vec![self.test(opcode, cond)],
            How::CompareLow(lane, predicate) => vec![self.compare_low(lane, predicate)?],
            How::Blend(opcode, _) if !self.target.features.contains(Features::AVX) => {
                halves.map(|half| self.on_half(opcode, half, 0)).collect()
            }
            How::Blend(_, lane) => halves
                .map(|half| self.blend(lane, [0, 1, 2].map(|index| self.arg(index, half))))
                .collect::<Option<_>>()?,
            How::Ternary => halves.map(|half| self.truth_table(self.imm as u8, 0, half)).collect(),
            How::Permute => halves.map(|half| self.permute(half)).collect::<Option<_>>()?,
            How::Load | How::MaskedLoad(_) | How::MaskedStore(_) => {
                halves.filter_map(|half| self.access(how, half)).collect()
            }
            How::Gather(index, element) => self.gather(index, element)?,
            How::Crc16 => {
                let (low, high) =
                    (self.on_half(Opcode::Crc32Byte, 0, 0), self.b.binary_imm(lir::Op::LShr, self.arg(1, 0), 8));
                vec![self.pure(Opcode::Crc32Byte, Ty::I32, &[low, high], 0)]
            }
            How::WithCarry(op) => self.with_carry(op),
            How::System(system) => self.system(system),
        })
    }

    /// An argument that has no halves serves both.
    fn arg(&self, index: usize, half: usize) -> Val {
        *self.args[index].get(half).unwrap_or(&self.args[index][0])
    }

    fn on_half(&mut self, opcode: Opcode, half: usize, imm: i64) -> Val {
        let args: Vec<Val> = (0..self.args.len()).map(|index| self.arg(index, half)).collect();
        self.pure(opcode, self.result[0], &args, imm)
    }

    fn pure(&mut self, opcode: Opcode, ty: Ty, args: &[Val], imm: i64) -> Val {
        self.b.emit(node(lir::Op::Native(opcode as u16), ty, args).with_imm(imm))
    }

    fn effect(&mut self, opcode: Opcode, ty: Ty, args: &[Val]) -> Val {
        self.b.emit(node(lir::Op::NativeEffect(opcode as u16), ty, args))
    }

    fn lane(&mut self, vector: Val, lane: Lane, index: usize) -> Option<Val> {
        let vector = self.b.bitcast(Ty::Vector(lane), vector);
        self.target.primitive(self.b, Primitive::Extract(index as u8), lane.scalar(), &[vector])
    }

    /// A count of the lanes' width or more is allowed, and shifts every bit out.
    fn shift(&mut self, by_immediate: Opcode, by_register: Opcode) -> Vec<Val> {
        let (ty, parts, count) = (self.result[0], self.args[0], self.arg(1, 0));
        let shift = |&part: &Val| match self.b.unsigned_constant(count) {
            Some(count) => self.pure(by_immediate, ty, &[part], count.min(255) as i64),
            None => {
                let count = self.pure(Opcode::MovdFromInt, Ty::Vector(Lane::I32), &[count], 0);
                self.pure(by_register, ty, &[part, count], 0)
            }
        };
        parts.iter().map(shift).collect()
    }

    /// The bitwise function of the arguments from `first` on. The upper half of `table` is for that argument's ones.
    fn truth_table(&mut self, table: u8, first: usize, half: usize) -> Val {
        let (ty, all) = (self.result[0], lir::low_mask(8 >> first) as u8);
        if table == 0 || table == all {
            return self.b.splat(ty, -i64::from(table & 1));
        }
        let (rest, argument) = (all >> (4 >> first), self.b.bitcast(ty, self.arg(first, half)));
        let (zeros, ones) = (table & rest, table >> (4 >> first));
        let mut of_rest = |table| self.truth_table(table, first + 1, half);
        let (op, lhs, rhs) = match (zeros, ones) {
            _ if zeros == ones => return of_rest(zeros),
            (0, _) if ones == rest => return argument,
            (0, _) => (lir::Op::And, argument, of_rest(ones)),
            _ if ones == rest => (lir::Op::Or, argument, of_rest(zeros)),
            // What it is where the argument is 0, flipped where the argument changes that.
            _ => (lir::Op::Xor, of_rest(zeros), self.truth_table((zeros ^ ones) << (4 >> first), first, half)),
        };
        self.b.binary(op, lhs, rhs)
    }

    /// Whether the test sets a flag for every half.
    fn test(&mut self, opcode: Opcode, cond: Cond) -> Val {
        (0..self.halves).fold(self.b.int(Ty::BOOL, 1), |so_far, half| {
            self.effect(opcode, Ty::Void, &[self.arg(0, half), self.arg(1, half)]);
            let truth = self.target.read_flag(self.b, cond.0);
            if half == 0 { truth } else { self.b.binary(lir::Op::And, so_far, truth) }
        })
    }

    fn compare_low(&mut self, lane: Lane, predicate: FloatPredicate) -> Option<Val> {
        let (lhs, rhs) = (self.lane(self.arg(0, 0), lane, 0)?, self.lane(self.arg(1, 0), lane, 0)?);
        Some(self.b.emit(Node::new(lir::Op::FloatCompare(predicate), Ty::BOOL, [lhs, rhs])))
    }

    /// The low two bits of an index pick a lane from each half, and the third picks the half.
    fn permute(&mut self, half: usize) -> Option<Val> {
        let (ty, indices) = (self.result[0], self.arg(1, half));
        let [low, high] = [0, 1].map(|source| self.pure(Opcode::Vpermilps, ty, &[self.arg(0, source), indices], 0));
        let is_high = self.pure(Opcode::PslldImm, ty, &[indices], 29);
        self.blend(Lane::I32, [low, high, is_high])
    }

    /// The rows for blending have no VEX form, and mixing the two kinds of encoding is slow.
    fn blend(&mut self, lane: Lane, args: [Val; 3]) -> Option<Val> {
        let ty = Ty::Vector(lane);
        let ([otherwise, then, signs], zero) = (args.map(|arg| self.b.bitcast(ty, arg)), self.b.zero(ty));
        let mask = self.target.primitive(self.b, Primitive::Compare(IntPredicate::Slt), ty, &[signs, zero])?;
        let blended = self.target.primitive(self.b, Primitive::Blend, ty, &[mask, then, otherwise])?;
        Some(self.b.bitcast(self.result[0], blended))
    }

    /// Returns what was loaded.
    fn access(&mut self, how: How, half: usize) -> Option<Val> {
        let address = self.b.offset(self.arg(0, 0), 16 * half as i64);
        match how {
            How::MaskedStore(opcode) => {
                self.effect(opcode, Ty::Void, &[address, self.arg(1, half), self.arg(2, half)]);
                None
            }
            How::MaskedLoad(opcode) => Some(self.effect(opcode, self.result[0], &[address, self.arg(1, half)])),
            _ => Some(self.b.load(self.result[0], 16, address)),
        }
    }

    /// `[default, base, indices, mask]`. A lane that is masked off is loaded from a copy of the default.
    fn gather(&mut self, index: Lane, element: Lane) -> Option<Vec<Val>> {
        let &[defaults, &[base], indices, masks] = self.args else { return None };
        let (scratch, mut result) = (self.b.scratch_slot(), Vec::new());
        for (part, (&default, &mask)) in defaults.iter().zip(masks).enumerate() {
            self.b.store(16, scratch, default);
            let mut lanes = vec![self.b.zero(element.scalar()); element.count()];
            for (position, lane) in lanes.iter_mut().enumerate() {
                let overall = part * element.count() + position;
                let Some(&indices) = indices.get(overall / index.count()) else { break };
                let (steps, mask) =
                    (self.lane(indices, index, overall % index.count())?, self.lane(mask, element, position)?);
                let steps = self.b.resize(Ty::I64, steps, true);
                let distance = self.b.binary_imm(lir::Op::Mul, steps, self.imm);
                let wanted = self.b.binary(lir::Op::Add, base, distance);
                let otherwise = self.b.offset(scratch, (position * element.bytes()) as i64);
                let is_on = self.b.compare_imm(IntPredicate::Slt, mask, 0);
                let address = self.b.select(is_on, wanted, otherwise);
                *lane = self.b.load(element.scalar(), element.bytes() as u32, address);
            }
            let built = self.target.primitive(self.b, Primitive::Build(element), Ty::Vector(element), &lanes)?;
            result.push(self.b.bitcast(self.result[0], built));
        }
        Some(result)
    }

    /// `[carry, lhs, rhs]` to the carry and the sum, or the borrow and the difference.
    fn with_carry(&mut self, op: lir::Op) -> Vec<Val> {
        let byte = self.b.extend_low(self.arg(0, 0), 8, false);
        let carry = self.b.compare_imm(IntPredicate::Ne, byte, 0);
        let carry = self.b.resize(self.result[1], carry, false);
        let (lhs, rhs) = (self.arg(1, 0), self.arg(2, 0));
        let partial = self.b.binary(op, lhs, rhs);
        let whole = self.b.binary(op, partial, carry);
        let pairs =
            if op == lir::Op::Add { [(partial, lhs), (whole, partial)] } else { [(lhs, rhs), (partial, carry)] };
        let [first, second] = pairs.map(|(less, more)| self.b.compare(IntPredicate::Ult, less, more));
        vec![self.b.binary(lir::Op::Or, first, second), whole]
    }
}

fn node(op: lir::Op, ty: Ty, args: &[Val]) -> Node {
    Node::new::<3>(op, ty, std::array::from_fn(|index| args.get(index).copied().unwrap_or(Val::NONE)))
}
