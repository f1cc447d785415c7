//! The constrained floating-point intrinsics.
//!
//! Each is its ordinary operation, kept in its place so that it sees the rounding mode and raises its exceptions
//! there. The few whose usual expansion would round differently or raise others are refused.

use palisade_ir::{BinaryOp, Call, CastOp, Flags, FloatPredicate, Intrinsic, Metadata, MetadataOperand};

use super::*;

impl<'a> Lowerer<'a> {
    /// `name` is what follows `llvm.experimental.constrained.`.
    pub(super) fn constrained(&mut self, name: &str, ty: Type, call: Call<'_>) -> Result<Lowered> {
        let (operands, words) = call
            .arguments
            .split_at(call.arguments.iter().take_while(|argument| argument.as_metadata().is_none()).count());
        let words: SmallVec<[&[u8]; 2]> = words.iter().filter_map(|&word| self.word_of(word)).collect();
        let args = self.values(operands)?;
        let args: SmallVec<[&Lowered; 3]> = args.iter().collect();
        let is_strict = words.last().copied() != Some(b"fpexcept.ignore");
        let operation = match (BinaryOp::from_keyword(name.as_bytes()), CastOp::from_keyword(name.as_bytes())) {
            (Some(op), _) => Some(Operation::Binary(op, Flags::empty())),
            // The expansion scales the number, which may raise what the conversion would not.
            (_, Some(CastOp::FpToUi)) if is_strict && self.int_bits(ty) > 128 => None,
            (_, Some(op)) => Some(Operation::Cast(op)),
            _ if name.starts_with("fcmp") => {
                words.first().and_then(|word| FloatPredicate::from_keyword(word)).map(Operation::FloatCompare)
            }
            _ => Intrinsic::from_name(format!("llvm.{name}").as_bytes()).map(Operation::Intrinsic),
        };
        let kinds =
            args.iter().map(|arg| arg.ty).chain([ty]).filter_map(|ty| self.module.types.scalar(ty).float_kind());
        let is_plain = kinds.clone().all(|kind| matches!(kind, ir::FloatKind::Float | ir::FloatKind::Double));
        let is_exact = match operation {
            Some(Operation::FloatCompare(_) | Operation::Cast(CastOp::FpExt)) => true,
            _ => kinds.clone().all(|kind| kind != ir::FloatKind::BFloat),
        };
        let Some(operation) = operation.filter(|_| is_exact) else {
            return Ok(self.refuse(format_args!("@llvm.experimental.constrained.{name} at this type"), ty));
        };
        // Lane by lane, since the spare lanes of a register could raise anything.
        let (element, lanes) = (self.module.types.scalar(ty), self.module.types.member_count(ty).max(1) as usize);
        let mut parts = Parts::new();
        for index in 0..lanes {
            let scalars: SmallVec<[Lowered; 3]> = args.iter().map(|arg| self.lane(arg, index)).collect();
            let scalars: SmallVec<[&Lowered; 3]> = scalars.iter().collect();
            self.b.keeps_natives_in_place = true;
            if matches!(operation, Operation::FloatCompare(_)) && is_plain && is_strict {
                // The comparison itself may move. This one stays and raises what it should: "less" signals on any NaN.
                let test = if name == "fcmps" { FloatPredicate::Olt } else { FloatPredicate::Oeq };
                let pair = [scalars[0].parts[0], scalars[1].parts[0]];
                self.required(Primitive::FloatCompare(test), self.b.ty(pair[0]), &pair);
            }
            if name == "fcmps" && is_strict && !is_plain {
                self.signal_if_unordered(scalars[0], scalars[1]);
            }
            let result = match operation {
                Operation::Intrinsic(intrinsic) if is_strict && let Some(names) = math::extreme_routines(intrinsic) => {
                    self.math_call(names, element, &scalars)
                }
                Operation::Cast(CastOp::FpToUi) if is_strict && self.int_bits(ty) == self.b.word.bits() => {
                    self.exactly_to_unsigned_word(element, scalars[0])
                }
                Operation::Intrinsic(intrinsic) => self.expand_intrinsic(intrinsic, element, &scalars),
                _ => self.apply(operation, element, &scalars),
            };
            self.b.keeps_natives_in_place = false;
            parts.extend(result.parts);
        }
        Ok(Lowered { ty, parts })
    }

    /// Zero divided by itself is invalid, and one divided by itself raises nothing.
    fn signal_if_unordered(&mut self, lhs: &Lowered, rhs: &Lowered) {
        let is_ordered = self.float_compare(FloatPredicate::Ord, lhs, rhs);
        let number = self.cast(CastOp::UiToFp, Type::FLOAT, &is_ordered);
        self.binary(BinaryOp::FDiv, &number, &number);
    }

    /// The usual expansion converts the number for both halves of the range, and the unused one may raise anything.
    fn exactly_to_unsigned_word(&mut self, ty: Type, value: &Lowered) -> Lowered {
        let wide = if self.float_kind(value.ty).bits() == 16 { Type::FLOAT } else { value.ty };
        let (value, top) = (self.cast(CastOp::FpExt, wide, value), self.b.word.bits() - 1);
        let (bound, top_bit) = (self.power_of_two(wide, top), self.one_bit(ty, top, false));
        let is_large = self.float_compare(FloatPredicate::Oge, &value, &bound);
        let [bound, top_bit] = [bound, top_bit].map(|large| {
            let zero = self.zero(large.ty);
            self.select(&is_large, &large, &zero)
        });
        let lowered = self.binary(BinaryOp::FSub, &value, &bound);
        let converted = self.cast(CastOp::FpToSi, ty, &lowered);
        self.binary(BinaryOp::Xor, &converted, &top_bit)
    }

    pub(super) fn metadata_of(&self, value: Value) -> Option<&'a Metadata> {
        let MetadataOperand::Module(id) = self.body.metadata_operands[value.as_metadata()?] else { return None };
        Some(&self.module.metadata[id])
    }

    pub(super) fn word_of(&self, value: Value) -> Option<&'a [u8]> {
        if let Metadata::String(word) = *self.metadata_of(value)? { Some(&self.module.names[word]) } else { None }
    }
}
