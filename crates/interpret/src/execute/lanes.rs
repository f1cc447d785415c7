//! Spreads operations over the lanes of vectors and the fields of aggregates.

use palisade_ir::Type;
use palisade_semantics::{Bits, Kind, Lane, Meaning, Model, Operation, Tracked, Wide, WideArena, vector, x86};
use smallvec::SmallVec;

use super::{Input, Scalar, tracked, untracked};
use crate::machine::Machine;
use crate::origin::{Cause, Site};
use crate::shape::{lane_bits, lane_count};
use crate::stop::Result;
use crate::word::{Word, Words, origin_of};

impl Machine<'_> {
    pub fn evaluate(&mut self, meaning: Meaning, ty: Type, inputs: &[Input], site: Site) -> Result<Words> {
        match meaning {
            Meaning::Lanewise(operation) if lane_bits(self.module, ty) == 0 => {
                self.fieldwise(operation, ty, inputs, site)
            }
            Meaning::Lanewise(operation) => self.lanewise(operation, ty, inputs, site),
            Meaning::Pair(first, second) => {
                let [first_type, second_type] =
                    [0, 1].map(|field| self.module.types.member(ty, field).expect("a pair"));
                let mut words = self.lanewise(first, first_type, inputs, site)?;
                words.extend(self.lanewise(second, second_type, inputs, site)?);
                Ok(words)
            }
            Meaning::Reduce(operation) => {
                let bits = lane_bits(self.module, ty);
                let mut lanes = inputs.iter().flat_map(|input| input.words.chunks(bits.div_ceil(64) as usize));
                let first = lanes.next().map(Words::from_slice).unwrap_or_default();
                lanes.try_fold(first, |sum, lane| {
                    self.apply(
                        operation,
                        &[&sum[..], lane].map(|words| Scalar { bits, words }),
                        bits,
                        site,
                        Cause::Operation,
                    )
                })
            }
        }
    }

    pub(super) fn lanewise(&mut self, operation: Operation, ty: Type, inputs: &[Input], site: Site) -> Result<Words> {
        let (bits, mut words) = (lane_bits(self.module, ty), Words::new());
        for lane in 0..lane_count(self.module, ty) {
            let operands = inputs[..operation.arity()].iter().map(|&input| self.lane(input, lane));
            words.extend(self.apply(
                operation,
                &SmallVec::<[_; 3]>::from_iter(operands),
                bits,
                site,
                Cause::Operation,
            )?);
        }
        Ok(words)
    }

    /// A scalar stands for every lane.
    pub(super) fn lane<'w>(&self, input: Input<'w>, lane: usize) -> Scalar<'w> {
        let bits = lane_bits(self.module, input.ty);
        let len = bits.div_ceil(64) as usize;
        Scalar { bits, words: if input.words.len() == len { input.words } else { &input.words[lane * len..][..len] } }
    }

    /// `select` or `freeze` of an aggregate.
    fn fieldwise(&mut self, operation: Operation, ty: Type, inputs: &[Input], site: Site) -> Result<Words> {
        let mut words = Words::new();
        for (scalar, bits) in self.shapes.of(ty)?.scalars() {
            let range = words.len()..words.len() + bits.div_ceil(64) as usize;
            let field = |input: &Input<'_>| input.words[range.clone()].to_vec();
            let fields = Vec::from_iter(
                inputs.iter().map(|input| if input.ty == ty { field(input) } else { input.words.to_vec() }),
            );
            let width = |input: &Input| if input.ty == ty { bits } else { 1 };
            let operands =
                Vec::from_iter(inputs.iter().zip(&fields).map(|(input, words)| Scalar { bits: width(input), words }));
            let kind = if operation.kind == Kind::Freeze { Kind::Freeze } else { Kind::Select(scalar.float_kind()) };
            words.extend(self.apply(Operation { kind, ..operation }, &operands, bits, site, Cause::Operation)?);
        }
        Ok(words)
    }

    pub(super) fn extract_lane(&mut self, from: Input, index: Input, site: Site) -> Words {
        if let Some(lane) = self.valid_lane(from, index) {
            return self.lane(from, lane).words.into();
        }
        let arena = WideArena::default();
        let found = vector::extract(self.model, &self.lanes(&arena, from), self.lanes(&arena, index)[0]);
        self.words_of(&[found], &[index], true, site)
    }

    pub(super) fn insert_lane(&mut self, into: Input, new: Input, index: Input, site: Site) -> Words {
        if let Some(lane) = self.valid_lane(into, index) {
            let mut words = Words::from_slice(into.words);
            words[lane * new.words.len()..][..new.words.len()].copy_from_slice(new.words);
            return words;
        }
        let arena = WideArena::default();
        let mut lanes = self.lanes(&arena, into);
        vector::insert(self.model, &mut lanes, self.lanes(&arena, new)[0], self.lanes(&arena, index)[0]);
        self.words_of(&lanes, &[index], true, site)
    }

    fn valid_lane(&self, vector: Input, index: Input) -> Option<usize> {
        let is_plain = origin_of(index.words).is_none() && index.words[1..].iter().all(|word| word.bits == 0);
        Some(index.words[0].bits as usize).filter(|&lane| is_plain && lane < lane_count(self.module, vector.ty))
    }

    /// `None` if the declaration is not that of the intrinsic.
    pub(super) fn x86_intrinsic(
        &mut self,
        intrinsic: x86::Intrinsic,
        ty: Type,
        inputs: &[Input],
        site: Site,
    ) -> Option<Words> {
        let (module, arena) = (self.module, WideArena::default());
        inputs.iter().all(|input| module.types.scalar(input.ty).is_int()).then_some(())?;
        let operands = Vec::from_iter(inputs.iter().map(|&input| self.lanes(&arena, input)));
        let lanes = intrinsic.apply(&Vec::from_iter(operands.iter().map(Vec::as_slice)))?;
        let fits = lanes.len() == lane_count(module, ty) && lanes[0].bits.width() == lane_bits(module, ty);
        fits.then(|| self.words_of(&lanes, inputs, false, site))
    }

    /// The lanes of a value, with undef and poison alike under the mask.
    fn lanes<'a>(&self, arena: &'a WideArena, input: Input) -> Vec<Lane<Wide<'a>>> {
        let lanes = (0..lane_count(self.module, input.ty)).map(|lane| self.lane(input, lane));
        let lanes = lanes.map(|lane| tracked(Model::Bitwise, lane, |bits, limbs| arena.number(bits, limbs)));
        lanes.map(|lane| Lane { bits: lane.bits, poison: lane.poison }).collect()
    }

    fn words_of(&mut self, lanes: &[Lane<Wide>], blamed: &[Input], is_poison: bool, site: Site) -> Words {
        let brought = origin_of(blamed.iter().flat_map(|input| input.words));
        let each = lanes.iter().flat_map(|lane| {
            let value = Tracked { bits: lane.bits, poison: lane.poison, undef: lane.bits.zeros() };
            untracked(value, Wide::limbs, |_| self.blame(brought, is_poison, site, Cause::Operation))
        });
        each.collect::<SmallVec<[Word; 4]>>()
    }
}
