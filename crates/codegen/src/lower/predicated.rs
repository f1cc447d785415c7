//! The vector-predicated intrinsics, `llvm.vp.*`.
//!
//! A lane is on if its mask bit is set and it is below the explicit length. One that is off gives poison, so most
//! operations ignore the predicate. It matters where such a lane could trap, reach memory or count toward a total.

use palisade_ir::{BinaryOp, Call, CastOp, Flags, FloatPredicate, IntPredicate, Intrinsic};

use super::*;

impl Lowerer<'_> {
    /// `name` is what follows `vp.`.
    pub(super) fn predicated(&mut self, name: &str, ty: Type, call: Call<'_>) -> Result<Option<Lowered>> {
        if let "icmp" | "fcmp" = name {
            let (args, word) = (self.values(&call.arguments[..2])?, self.word_of(call.arguments[2]));
            let operation = match name {
                "icmp" => word.and_then(IntPredicate::from_keyword).map(Operation::Compare),
                _ => word.and_then(FloatPredicate::from_keyword).map(Operation::FloatCompare),
            };
            return Ok(operation.map(|operation| self.apply(operation, ty, &[&args[0], &args[1]])));
        }
        let args = self.dereferenced_values(call.arguments)?;
        Ok(match (name, &args[..]) {
            ("select", [mask, then, otherwise, _]) => Some(self.select(mask, then, otherwise)),
            ("merge", [mask, then, otherwise, len]) => {
                let is_on = self.lanes_on(mask, len);
                Some(self.select(&is_on, then, otherwise))
            }
            ("splice", [first, second, start, _, len, _]) => Some(self.splice_at(first, second, start, len)),
            ("reverse", [_, _, len]) => {
                let (all, lanes) = (self.lane_intrinsic(Intrinsic::VectorReverse, ty, &args[..1]), self.lane_count(ty));
                let start = self.negate(len);
                let start = self.binary_imm(BinaryOp::Add, &start, lanes as i64);
                all.map(|all| self.window(&all, None, &start))
            }
            (_, [operands @ .., mask, len]) => {
                let is_on = self.lanes_on(mask, len);
                (self.predicated_access(name, ty, operands, &is_on, len))
                    .or_else(|| self.predicated_operation(name, (ty, call), operands, &is_on))
            }
            _ => None,
        })
    }

    fn lanes_on(&mut self, mask: &Lowered, len: &Lowered) -> Lowered {
        let is_within = self.lanes_below(mask.ty, len, 1);
        self.binary(BinaryOp::And, mask, &is_within)
    }

    fn predicated_access(
        &mut self,
        name: &str,
        ty: Type,
        operands: &[Lowered],
        is_on: &Lowered,
        len: &Lowered,
    ) -> Option<Lowered> {
        let (data, place) = match name {
            "load" | "gather" | "strided.load" => (None, operands),
            "store" | "scatter" | "strided.store" => (Some(&operands[0]), &operands[1..]),
            // It may stop after any lane but the first, and only that one is known to be readable.
            "load.ff" => {
                let (vector, one) = (self.module.types.member(ty, 0)?, self.int(len.ty, 1));
                let is_on = self.lanes_on(is_on, &one);
                let loaded = self.predicated_access("load", vector, operands, &is_on, len)?;
                let count = self.lanewise(Intrinsic::Umin, &[len, &one]);
                return Some(self.aggregate(ty, [loaded, count]));
            }
            _ => return None,
        };
        let mut pointer = place[0].clone();
        if let Some(stride) = place.get(1) {
            let (stride, lanes) = (self.as_word(stride, true), self.lane_count(is_on.ty));
            let address = |index| {
                let distance = self.b.binary_imm(Op::Mul, stride, index);
                self.b.binary(Op::Add, place[0].parts[0], distance)
            };
            let parts = (0..lanes as i64).map(address).collect();
            pointer = Lowered { ty: self.like(is_on.ty, Type::PTR), parts };
        }
        let is_scattered = self.module.types.as_vector(pointer.ty).is_some();
        Some(match data {
            Some(data) => {
                let store = if is_scattered { Intrinsic::MaskedScatter } else { Intrinsic::MaskedStore };
                self.masked_access(store, &[data.clone(), pointer, is_on.clone()])
            }
            None => {
                let load = if is_scattered { Intrinsic::MaskedGather } else { Intrinsic::MaskedLoad };
                let zero = self.zero(ty);
                self.masked_access(load, &[pointer, is_on.clone(), zero])
            }
        })
    }

    fn predicated_operation(
        &mut self,
        name: &str,
        (ty, call): (Type, Call<'_>),
        operands: &[Lowered],
        is_on: &Lowered,
    ) -> Option<Lowered> {
        let named = |name: &str| Intrinsic::from_name(format!("llvm.{name}").as_bytes());
        let first = &operands[0];
        if let Some(op) = BinaryOp::from_keyword(name.as_bytes()) {
            let mut rhs = operands[1].clone();
            if matches!(op, BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem) {
                let one = self.int(ty, 1);
                rhs = self.select(is_on, &rhs, &one);
            }
            return Some(self.apply(Operation::Binary(op, Flags::empty()), ty, &[first, &rhs]));
        }
        Some(match name {
            _ if let Some(op) = CastOp::from_keyword(name.as_bytes()) => self.cast(op, ty, first),
            _ if name.starts_with("reduce.") => {
                let operation = reduce::reduction(named(&format!("vector.{name}"))?)?;
                let lanes = self.lanes(&operands[1]).into_iter().zip(self.lanes(is_on));
                lanes.fold(first.clone(), |total, (lane, is_on)| {
                    let with_lane = self.combine(operation, &total, &lane);
                    self.select(&is_on, &with_lane, &total)
                })
            }
            "fneg" => self.apply(Operation::Negate, ty, &[first]),
            "roundtozero" => self.lanewise(Intrinsic::Trunc, &[first]),
            "is.fpclass" => self.float_class(first, self.immediate(call.arguments[1])),
            "cttz.elts" => {
                let (is_set, len) = (self.compare_imm(IntPredicate::Ne, first, 0), *call.arguments.last()?);
                let (is_set, len) = (self.binary(BinaryOp::And, &is_set, is_on), self.value(len).ok()?);
                let count = self.lane_intrinsic(Intrinsic::ExperimentalCttzElts, len.ty, &[is_set])?;
                let count = self.lanewise(Intrinsic::Umin, &[&count, &len]);
                self.resize(ty, &count, false)
            }
            _ => self.expand_intrinsic(named(name)?, ty, &operands.iter().collect::<Vec<_>>()),
        })
    }

    /// A negative start counts back from the end of the first vector's `len` lanes.
    fn splice_at(&mut self, first: &Lowered, second: &Lowered, start: &Lowered, len: &Lowered) -> Lowered {
        let (is_negative, from_end) =
            (self.compare_imm(IntPredicate::Slt, start, 0), self.binary(BinaryOp::Add, len, start));
        let start = self.select(&is_negative, &from_end, start);
        self.window(first, Some((second, len)), &start)
    }

    /// A vector's worth of lanes from `start` on, of `first` with any second one written over it from a lane on.
    fn window(&mut self, first: &Lowered, second: Option<(&Lowered, &Lowered)>, start: &Lowered) -> Lowered {
        let wide_first = self.in_whole_bytes(first);
        let area = self.temporary(self.module.types.array(wide_first.ty, 2));
        let stride = self.lane_bytes(wide_first.ty).expect("whole bytes");
        let address_of = |this: &mut Self, lane: &Lowered| {
            let index = this.as_word(lane, false);
            let distance = this.b.binary_imm(Op::Mul, index, stride as i64);
            this.b.binary(Op::Add, area, distance)
        };
        self.store_plain(&wide_first, area);
        if let Some((second, seam)) = second {
            let (wide_second, address) = (self.in_whole_bytes(second), address_of(self, seam));
            self.store_plain(&wide_second, address);
        }
        let address = address_of(self, start);
        let wide = self.load_plain(wide_first.ty, address);
        self.resize(first.ty, &wide, false)
    }
}
