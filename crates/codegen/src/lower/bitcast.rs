//! `bitcast` between any two types of one width. What has no shorter way goes through an integer of that width.

use palisade_ir::FloatKind;

use super::*;

impl Lowerer<'_> {
    /// The integer type with as many bits as `ty`.
    pub(super) fn bits_type(&self, ty: Type) -> Type {
        Type::int(self.module.bit_width(ty).expect("a type with a width") as u32)
    }

    pub(super) fn bitcast(&mut self, ty: Type, value: &Lowered) -> Lowered {
        if ty == value.ty {
            return value.clone();
        }
        if value.parts.is_empty() || self.shape(ty) == Shape::Empty {
            return self.refuse("a `bitcast` of a tile", ty);
        }
        if let (Some(from), Some(to)) = (self.register_lane_of(value.ty), self.register_lane_of(ty)) {
            let registers = if value.ty.float_kind().is_some() { value.parts.clone() } else { self.pack(value, from) };
            let cast = |register| self.b.bitcast(Ty::Vector(to), register);
            return Lowered { ty, parts: registers.into_iter().map(cast).collect() };
        }
        let bits = self.to_bits(value);
        self.of_int_bits(ty, bits)
    }

    /// The lane type of a type whose canonical parts hold its bits just as memory would.
    fn register_lane_of(&self, ty: Type) -> Option<Lane> {
        match self.shape(ty) {
            Shape::Vector { form: Form::Packed(lane), .. } => Some(lane),
            Shape::Float(FloatKind::Fp128) => Some(Lane::I64),
            _ => None,
        }
    }

    fn word_lane(&self) -> Lane {
        Lane::int(self.b.word.bits()).expect("a word")
    }

    #[expect(clippy::wrong_self_convention, reason = "it converts its argument")]
    fn to_bits(&mut self, value: &Lowered) -> Lowered {
        let ty = self.bits_type(value.ty);
        let (limb, count) = (self.limb_ty(self.int_bits(ty)), self.limb_count(self.int_bits(ty)));
        let parts = match self.shape(value.ty) {
            Shape::Float(FloatKind::Float | FloatKind::Double) => self.float_limbs(value.parts[0]),
            Shape::Float(FloatKind::Fp128) => self.register_limbs(&value.parts, limb, count),
            Shape::Vector { form, .. } => match (form, self.packed_lane(value)) {
                (Form::Packed(_), Some(_)) => self.register_limbs(&value.parts, limb, count),
                (_, Some(lane)) => {
                    let group =
                        |&register| (self.required(Primitive::MaskBits, Ty::I32, &[register]), lane.count() as u32);
                    let groups: Vec<_> = value.parts.iter().map(group).collect();
                    self.concatenate(groups, limb, count)
                }
                _ => {
                    let mut fields = Vec::new();
                    for lane in self.lanes(value) {
                        let bits = self.to_bits(&lane);
                        let (width, step) = (self.int_bits(bits.ty), self.b.word.bits());
                        fields
                            .extend((0..).zip(bits.parts).map(|(index, part)| (part, step.min(width - index * step))));
                    }
                    self.concatenate(fields, limb, count)
                }
            },
            _ => value.parts.clone(),
        };
        Lowered { ty, parts }
    }

    fn register_limbs(&mut self, registers: &[Val], limb: Ty, count: usize) -> Parts {
        let lane = Lane::int(limb.bits()).expect("a limb");
        let extract = |index: usize| {
            let register = self.b.bitcast(Ty::Vector(lane), registers[index / lane.count()]);
            self.register_lane(register, index % lane.count())
        };
        (0..count).map(extract).collect()
    }

    /// Lays fields end to end, each given with its width, which is at most a limb's.
    fn concatenate(&mut self, fields: Vec<(Val, u32)>, limb: Ty, count: usize) -> Parts {
        let mut limbs: Parts = smallvec![self.b.zero(limb); count];
        let mut position = 0;
        for (field, width) in fields {
            let field = self.b.extend_low(field, width, false);
            let field = self.b.resize(limb, field, false);
            let (index, shift) = ((position / limb.bits()) as usize, position % limb.bits());
            let low = self.b.binary_imm(Op::Shl, field, shift.into());
            limbs[index] = self.b.binary(Op::Or, limbs[index], low);
            if shift + width > limb.bits() {
                limbs[index + 1] = self.b.binary_imm(Op::LShr, field, (limb.bits() - shift).into());
            }
            position += width;
        }
        limbs
    }

    fn of_int_bits(&mut self, ty: Type, bits: Lowered) -> Lowered {
        let parts = match (self.shape(ty), self.register_lane_of(ty)) {
            (_, Some(lane)) => {
                let word = if self.b.ty(bits.parts[0]) == self.b.word { self.word_lane() } else { Lane::I32 };
                let register = |limbs: &[Val]| {
                    let mut limbs = Parts::from(limbs);
                    limbs.resize(word.count(), self.b.undef(word.scalar()));
                    let register = self.build_register(word, &limbs);
                    self.b.bitcast(Ty::Vector(lane), register)
                };
                bits.parts.chunks(word.count()).map(register).collect()
            }
            (Shape::Float(FloatKind::Float), _) => smallvec![self.b.bitcast(Ty::F32, bits.parts[0])],
            (Shape::Float(FloatKind::Double), _) => smallvec![self.float_of_limbs(Ty::F64, &bits.parts)],
            (Shape::Vector { lanes: 4.., form: Form::Mask(lane), .. }, _)
                if self.b.constant(bits.parts[0]).is_none() =>
            {
                self.spread_bits(ty, lane, &bits.parts)
            }
            (Shape::Vector { element, lanes, .. }, _) => {
                let field_ty = self.bits_type(element);
                let lane = |index: usize| {
                    let field = self.bit_field(&bits.parts, index as u32 * self.int_bits(field_ty), field_ty);
                    self.of_int_bits(element, field).parts
                };
                (0..lanes).flat_map(lane).collect()
            }
            _ => bits.parts,
        };
        Lowered { ty, parts }
    }

    /// A mask from its bits. Each lane gets a copy of the byte that has its bit, and tests that bit.
    fn spread_bits(&mut self, ty: Type, lane: Lane, limbs: &[Val]) -> Parts {
        let (ints, lanes) = (self.like(ty, Type::int(lane.bits())), self.lane_count(ty));
        let register = |start: usize| {
            let words = [0, 1, 2, 3].map(|word| {
                let first = (start + word * lane.count() / 4).min(lanes - 1) / 8 * 8;
                let byte = self.bit_field(limbs, first as u32, Type::I8).parts[0];
                let byte = self.b.extend_low(byte, 8, false);
                self.b.binary_imm(Op::Mul, byte, 0x0101_0101)
            });
            let register = self.build_register(Lane::I32, &words);
            self.b.bitcast(Ty::Vector(lane), register)
        };
        let bytes = Lowered { ty: ints, parts: (0..lanes).step_by(lane.count()).map(register).collect() };
        let element = Type::int(lane.bits());
        let own = Lowered {
            ty: ints,
            parts: (0..lanes).flat_map(|index| self.int(element, 1 << (index % 8)).parts).collect(),
        };
        let tested = self.binary(ir::BinaryOp::And, &bytes, &own);
        self.compare(ir::IntPredicate::Eq, &tested, &own).parts
    }

    /// The integer of type `ty` that starts at bit `start` of `limbs`.
    fn bit_field(&mut self, limbs: &[Val], start: u32, ty: Type) -> Lowered {
        let step = self.b.ty(limbs[0]).bits();
        let window = &limbs[(start / step) as usize..(start + self.int_bits(ty)).div_ceil(step) as usize];
        let window = Lowered { ty: Type::int(window.len() as u32 * step), parts: window.into() };
        let shifted = self.binary_imm(ir::BinaryOp::LShr, &window, (start % step).into());
        self.resize_int(ty, &shifted, false)
    }
}
