//! Moving lanes about: between the forms of a vector, into and out of it, and by shuffles.

use palisade_ir::{ConstantKind, IntPredicate};

use super::*;

/// What the new bits of a widened lane hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Widening {
    Zeros,
    Sign,
    /// A copy of the old bits, which keeps a mask a mask.
    Repeat,
}

/// Above this many lanes, one insertion keeps a vector packed, so that a chain of them stays linear.
const LANEWISE_INSERT_LIMIT: usize = 64;

impl Lowerer<'_> {
    pub(super) fn vector_shape(&self, ty: Type) -> (Type, usize, Form) {
        let Shape::Vector { element, lanes, form } = self.shape(ty) else { unreachable!("a vector type") };
        (element, lanes, form)
    }

    pub(super) fn lane_count(&self, ty: Type) -> usize {
        self.vector_shape(ty).1
    }

    /// The lane type of a vector that is packed at present.
    pub(super) fn packed_lane(&self, vector: &Lowered) -> Option<Lane> {
        self.vector_shape(vector.ty).2.lane().and(self.b.ty(vector.parts[0]).lane())
    }

    #[inline]
    pub(super) fn canonical(&mut self, value: Lowered) -> Lowered {
        match self.shape(value.ty) {
            Shape::Vector { form: Form::Packed(lane) | Form::Mask(lane), .. } => {
                Lowered { ty: value.ty, parts: self.pack(&value, lane) }
            }
            _ => value,
        }
    }

    /// The registers of a vector. Only a mask may ask for another `lane` than its canonical one.
    pub(super) fn pack(&mut self, vector: &Lowered, lane: Lane) -> Parts {
        let (element, lanes, _) = self.vector_shape(vector.ty);
        if let Some(present) = self.packed_lane(vector) {
            return self.resize_lanes(vector.parts.clone(), (present, lane), lanes, Widening::Repeat);
        }
        let mut scalars = vector.parts.clone();
        if element == Type::I1 {
            for truth in &mut scalars {
                let wide = self.b.resize(lane.scalar(), *truth, false);
                *truth = self.b.negate(wide);
            }
        }
        scalars.resize(lanes.next_multiple_of(lane.count()), self.b.undef(lane.scalar()));
        scalars.chunks(lane.count()).map(|scalars| self.build_register(lane, scalars)).collect()
    }

    pub(super) fn build_register(&mut self, lane: Lane, scalars: &[Val]) -> Val {
        let defined = || scalars.iter().copied().filter(|&scalar| self.b.op(scalar) != Op::Undef);
        let Some(first) = defined().next() else { return self.b.undef(Ty::Vector(lane)) };
        if defined().all(|scalar| self.b.op(scalar) == Op::Const) {
            // Undefined lanes copy a defined one, which keeps a splat a splat.
            let bits = |index: usize| {
                self.b.nodes[if self.b.op(scalars[index]) == Op::Undef { first } else { scalars[index] }].imm
            };
            return self.b.vector(
                lane,
                std::array::from_fn(|byte| bits(byte / lane.bytes()).to_le_bytes()[byte % lane.bytes()]),
            );
        }
        self.required(Primitive::Build(lane), Ty::Vector(lane), scalars)
    }

    pub(super) fn register_lane(&mut self, register: Val, index: usize) -> Val {
        let lane = self.b.ty(register).lane().expect("a vector register");
        let register = self.b.frozen(register);
        match self.b.literal(register) {
            Some(bytes) => {
                let bits = (u128::from_le_bytes(bytes) >> (index as u32 * lane.bits())) as u64 & low_mask(lane.bits());
                self.b.int(lane.scalar(), bits as i64)
            }
            None => self.required(Primitive::Extract(index as u8), lane.scalar(), &[register]),
        }
    }

    /// Lane `index` of a vector. Anything that is no vector stands for itself in every lane.
    pub(super) fn lane(&mut self, vector: &Lowered, index: usize) -> Lowered {
        let Shape::Vector { element, lanes, .. } = self.shape(vector.ty) else { return vector.clone() };
        let Some(lane) = self.packed_lane(vector) else {
            let len = vector.parts.len() / lanes;
            return Lowered {
                ty: element,
                parts: vector.parts[index * len..][..len].iter().map(|&part| self.b.frozen(part)).collect(),
            };
        };
        let (register, position) = (vector.parts[index / lane.count()], index % lane.count());
        if element != Type::I1 {
            return Lowered::one(element, self.register_lane(register, position));
        }
        let bits = self.required(Primitive::MaskBits, Ty::I32, &[register]);
        let bit = self.b.binary_imm(Op::And, bits, 1 << position);
        Lowered::one(element, self.b.compare_imm(IntPredicate::Ne, bit, 0))
    }

    pub(super) fn lanes(&mut self, vector: &Lowered) -> Vec<Lowered> {
        (0..self.vector_shape(vector.ty).1).map(|index| self.lane(vector, index)).collect()
    }

    /// The one scalar that is in every defined lane of a vector, if that is plain to see.
    pub(super) fn uniform_lane(&mut self, vector: &Lowered) -> Option<Val> {
        let is_constant = vector.parts.iter().all(|&part| matches!(self.b.op(part), Op::Literal(_)));
        let scalars: Parts = match self.packed_lane(vector) {
            Some(_) if is_constant => self.lanes(vector).into_iter().map(|lane| lane.parts[0]).collect(),
            None if vector.parts.len() == self.vector_shape(vector.ty).1 => vector.parts.clone(),
            _ => return None,
        };
        let mut defined = scalars.into_iter().filter(|&scalar| self.b.op(scalar) != Op::Undef);
        defined.next().filter(|&first| defined.all(|other| other == first))
    }

    /// The lane that a constant index names. One past the end gives poison, so any lane will do for it.
    fn constant_index(&mut self, vector: &Lowered, index: &Lowered) -> Option<usize> {
        let index = self.as_word(index, false);
        Some((self.b.unsigned_constant(index)? % self.vector_shape(vector.ty).1 as u64) as usize)
    }

    pub(super) fn extract_element(&mut self, vector: &Lowered, index: &Lowered) -> Lowered {
        if let Some(index) = self.constant_index(vector, index) {
            return self.lane(vector, index);
        }
        let (element, _, form) = self.vector_shape(vector.ty);
        let index = self.as_word(index, false);
        if let Form::Packed(lane) = form {
            let (_, address) = self.lane_in_memory(vector, lane, index);
            return self.load_plain(element, address);
        }
        let lanes = self.lanes(vector);
        (1..)
            .zip(&lanes[1..])
            .fold(lanes[0].clone(), |other, (position, lane)| self.select_at(index, position, lane, &other))
    }

    pub(super) fn insert_element(&mut self, vector: &Lowered, scalar: &Lowered, index: &Lowered) -> Lowered {
        let (ty, (_, lanes, form)) = (vector.ty, self.vector_shape(vector.ty));
        let Some(index) = self.constant_index(vector, index) else {
            let index = self.as_word(index, false);
            if let Form::Packed(lane) = form {
                let (copy, address) = self.lane_in_memory(vector, lane, index);
                self.store_plain(scalar, address);
                return self.load_plain(ty, copy);
            }
            let lanes = (0..).zip(self.lanes(vector));
            return Lowered {
                ty,
                parts: lanes
                    .flat_map(|(position, lane)| self.select_at(index, position, scalar, &lane).parts)
                    .collect(),
            };
        };
        let is_constant = vector.parts.iter().all(|&part| matches!(self.b.op(part), Op::Literal(_)));
        let stays_packed = lanes > LANEWISE_INSERT_LIMIT || (self.packed_lane(vector).is_some() && !is_constant);
        if let (Form::Packed(lane), true) = (form, stays_packed) {
            let mut parts = self.pack(vector, lane);
            let register = &mut parts[index / lane.count()];
            let insert = Primitive::Insert((index % lane.count()) as u8);
            *register = self.required(insert, Ty::Vector(lane), &[*register, scalar.parts[0]]);
            return Lowered { ty, parts };
        }
        let mut parts = self.unpack(vector);
        parts[index * scalar.parts.len()..][..scalar.parts.len()].copy_from_slice(&scalar.parts);
        Lowered { ty, parts }
    }

    /// The parts of a vector lane by lane, undefined ones included.
    fn unpack(&mut self, vector: &Lowered) -> Parts {
        match self.packed_lane(vector) {
            Some(_) => self.lanes(vector).into_iter().flat_map(|lane| lane.parts).collect(),
            None => vector.parts.clone(),
        }
    }

    fn select_at(&mut self, index: Val, position: i64, then: &Lowered, otherwise: &Lowered) -> Lowered {
        let is_here = Lowered::one(Type::I1, self.b.compare_imm(IntPredicate::Eq, index, position));
        self.select(&is_here, then, otherwise)
    }

    /// The addresses of a copy of the vector, and of one lane in it. No index leads outside the copy's slot.
    fn lane_in_memory(&mut self, vector: &Lowered, lane: Lane, index: Val) -> (Val, Val) {
        let (element, lanes, _) = self.vector_shape(vector.ty);
        let copy = self.temporary(self.module.types.array(element, lanes.next_power_of_two() as u64));
        self.store_plain(vector, copy);
        let index = self.b.binary_imm(Op::And, index, lanes.next_power_of_two() as i64 - 1);
        let distance = self.b.binary_imm(Op::Mul, index, lane.bytes() as i64);
        (copy, self.b.binary(Op::Add, copy, distance))
    }

    pub(super) fn shuffle_inst(&mut self, operands: &[Value]) -> Result<Lowered> {
        let constants = &self.module.constants;
        let mask = &constants[operands[2].as_constant().expect("a constant mask")];
        let len = self.module.types.member_count(mask.ty) as usize;
        let pick = |&lane: &ir::Constant| constants[lane].as_unsigned().map(|index| index as usize);
        let picks: Vec<Option<usize>> = match &mask.kind {
            ConstantKind::Aggregate(lanes) => lanes.iter().map(pick).collect(),
            ConstantKind::Bytes(bytes) => {
                bytes.as_chunks().0.iter().map(|&lane| Some(u32::from_le_bytes(lane) as usize)).collect()
            }
            ConstantKind::Splat(lane) => vec![pick(lane); len],
            ConstantKind::Zero => vec![Some(0); len],
            _ => vec![None; len],
        };
        let (first, second) = (self.value(operands[0])?, self.value(operands[1])?);
        Ok(self.shuffle(&first, &second, &picks))
    }

    /// Each entry of `picks` is a lane of the two vectors laid end to end, or `None` for any value.
    pub(super) fn shuffle(&mut self, first: &Lowered, second: &Lowered, picks: &[Option<usize>]) -> Lowered {
        let (element, lanes, _) = self.vector_shape(first.ty);
        let ty = self.module.types.vector(element, picks.len() as u32);
        let lane = self.packed_lane(first).or(self.packed_lane(second));
        let Some(lane) = lane.filter(|_| picks.len() > 1) else {
            let (all, any) = ([self.unpack(first), self.unpack(second)].concat(), self.undefined_parts(element).parts);
            let parts =
                picks.iter().flat_map(|pick| pick.map_or(&any[..], |index| &all[index * any.len()..][..any.len()]));
            return Lowered { ty, parts: parts.copied().collect() };
        };
        let sources = [self.pack(first, lane), self.pack(second, lane)];
        // The lanes of a mask must all be well formed, so none is left undefined.
        let picks: Vec<_> = picks.iter().map(|pick| pick.or((element == Type::I1).then_some(0))).collect();
        let locate =
            |index: usize| (sources[index / lanes][index % lanes / lane.count()], index % lanes % lane.count());
        let gather = |picks: &[Option<usize>]| {
            self.gather_lanes(lane, &picks.iter().map(|pick| pick.map(locate)).collect::<Vec<_>>())
        };
        Lowered { ty, parts: picks.chunks(lane.count()).map(gather).collect() }
    }

    /// One register, from lanes of any others. Lanes past the end of `picks` hold anything.
    pub(super) fn gather_lanes(&mut self, lane: Lane, picks: &[Option<(Val, usize)>]) -> Val {
        let (ty, count) = (Ty::Vector(lane), lane.count());
        let mut sources = SmallVec::<[Val; 2]>::new();
        let mut mask = [None; VECTOR_BYTES];
        for (entry, &pick) in mask.iter_mut().zip(picks) {
            let Some((source, index)) = pick.filter(|pick| self.b.op(pick.0) != Op::Undef) else { continue };
            let position = sources.iter().position(|&known| known == source).unwrap_or_else(|| {
                sources.push(source);
                sources.len() - 1
            });
            *entry = Some((position * count + index) as u8);
        }
        let mask = &mask[..count];
        let shuffled = match sources[..] {
            [] => Some(self.b.undef(ty)),
            [only] if (0..).zip(mask).all(|(index, entry)| entry.is_none_or(|entry| entry == index)) => Some(only),
            _ if sources.iter().all(|&source| self.b.literal(source).is_some()) => None,
            _ => self.shuffle_registers(ty, &sources, mask),
        };
        shuffled.unwrap_or_else(|| {
            let scalar = |entry: &Option<u8>| match entry.map(usize::from) {
                Some(index) => self.register_lane(sources[index / count], index % count),
                None => self.b.undef(lane.scalar()),
            };
            let scalars: SmallVec<[Val; VECTOR_BYTES]> = mask.iter().map(scalar).collect();
            self.build_register(lane, &scalars)
        })
    }

    /// Of more than two sources, the two halves of the list are shuffled apart, and their results merged.
    fn shuffle_registers(&mut self, ty: Ty, sources: &[Val], mask: &[Option<u8>]) -> Option<Val> {
        if let [only] | [only, _] = *sources {
            return self.primitive(Primitive::Shuffle(mask), ty, &[only, sources[sources.len() - 1]]);
        }
        // With few lanes from each source, moving them one by one is no worse.
        let (low, high) = (sources.len() <= mask.len() / 2 + 2).then(|| sources.split_at(sources.len().div_ceil(2)))?;
        let (count, boundary) = (mask.len() as u8, (low.len() * mask.len()) as u8);
        let picked = |pick: &dyn Fn(u8, u8) -> Option<u8>| -> SmallVec<[_; VECTOR_BYTES]> {
            (0..).zip(mask).map(|(index, entry)| pick(index, (*entry)?)).collect()
        };
        let low = self.shuffle_registers(ty, low, &picked(&|_, lane| (lane < boundary).then_some(lane)))?;
        let high = self.shuffle_registers(ty, high, &picked(&|_, lane| lane.checked_sub(boundary)))?;
        let merging = picked(&|index, lane| Some(if lane < boundary { index } else { count + index }));
        self.primitive(Primitive::Shuffle(&merging), ty, &[low, high])
    }

    /// Truncates or widens packed integer lanes, by halving or doubling them as often as it takes.
    pub(super) fn resize_lanes(
        &mut self,
        mut registers: Parts,
        (mut from, to): (Lane, Lane),
        lanes: usize,
        how: Widening,
    ) -> Parts {
        if from.bits() < to.bits()
            && how != Widening::Repeat
            && let Some(extended) = self.extend_lanes(&registers, (from, to), lanes, how == Widening::Sign)
        {
            return extended;
        }
        while from != to {
            let widens = from.bits() < to.bits();
            let next = Lane::int(if widens { 2 * from.bits() } else { from.bits() / 2 }).expect("an integer lane");
            let step = |index: usize| {
                if widens {
                    self.widen_half(registers[index / 2], index % 2 * next.count(), how)
                } else {
                    self.low_halves(&registers[2 * index..], (lanes - index * next.count()).min(next.count()), next)
                }
            };
            let resized: Parts = (0..lanes.div_ceil(next.count())).map(step).collect();
            registers = resized.into_iter().map(|register| self.b.bitcast(Ty::Vector(next), register)).collect();
            from = next;
        }
        registers
    }

    /// Widens in one step, if the target can.
    fn extend_lanes(
        &mut self,
        registers: &[Val],
        (from, to): (Lane, Lane),
        lanes: usize,
        signed: bool,
    ) -> Option<Parts> {
        let is_wide = self.fuses && lanes.is_multiple_of(2 * to.count());
        let (ty, step) = if is_wide { (Ty::Wide(to), 2 * to.count()) } else { (Ty::Vector(to), to.count()) };
        let mut parts = Parts::new();
        for start in (0..lanes).step_by(step) {
            let register = self.b.frozen(registers[start / from.count()]);
            let picks: Vec<_> = (0..step).map(|index| Some((register, start % from.count() + index))).collect();
            let low = self.gather_lanes(from, &picks);
            let low = self.b.bitcast(Ty::Vector(from), low);
            let extended = self.primitive(Primitive::Extend { signed }, ty, &[low])?;
            if is_wide { parts.extend(self.b.halves(extended)) } else { parts.push(extended) }
        }
        Some(parts)
    }

    /// Interleaves half of a register's lanes, from `start` on, with their upper halves.
    fn widen_half(&mut self, register: Val, start: usize, how: Widening) -> Val {
        let (ty, register) = (self.b.ty(register), self.b.frozen(register));
        let (lane, zero) = (ty.lane().expect("a vector register"), self.b.zero(ty));
        let upper = match how {
            Widening::Zeros => zero,
            Widening::Sign => self.required(Primitive::Compare(IntPredicate::Slt), ty, &[register, zero]),
            Widening::Repeat => register,
        };
        let picks: Vec<_> =
            (0..lane.count()).map(|index| Some(([register, upper][index % 2], start + index / 2))).collect();
        self.gather_lanes(lane, &picks)
    }

    /// The low halves of the first `count` lanes of `registers`, as lanes of type `half`.
    fn low_halves(&mut self, registers: &[Val], count: usize, half: Lane) -> Val {
        let pick = |index: usize| {
            Some((self.b.bitcast(Ty::Vector(half), registers[2 * index / half.count()]), 2 * index % half.count()))
        };
        let picks: Vec<_> = (0..count).map(pick).collect();
        self.gather_lanes(half, &picks)
    }
}
