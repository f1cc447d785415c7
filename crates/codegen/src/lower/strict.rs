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
            // Their expansions compute both halves of the range, and the unused one may be inexact or invalid.
            (_, Some(CastOp::FpToUi)) if is_strict && self.int_bits(ty) >= self.b.word.bits() => None,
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
            Some(Operation::FloatCompare(_)) => is_plain || !is_strict || name == "fcmp",
            Some(Operation::Intrinsic(
                Intrinsic::Minnum | Intrinsic::Maxnum | Intrinsic::Minimum | Intrinsic::Maximum,
            )) => !is_strict,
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
            let result = match operation {
                Operation::Intrinsic(intrinsic) => self.expand_intrinsic(intrinsic, element, &scalars),
                _ => self.apply(operation, element, &scalars),
            };
            self.b.keeps_natives_in_place = false;
            parts.extend(result.parts);
        }
        Ok(Lowered { ty, parts })
    }

    fn word_of(&self, value: Value) -> Option<&'a [u8]> {
        let module = self.module;
        let MetadataOperand::Module(id) = self.body.metadata_operands[value.as_metadata()?] else { return None };
        if let Metadata::String(word) = module.metadata[id] { Some(&module.names[word]) } else { None }
    }
}
