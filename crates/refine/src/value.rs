//! Symbolic values. A value of any type is the list of its scalars.

use std::rc::Rc;

use palisade_ir::{Error, Module, Result, Type, TypeKind};
use palisade_semantics::{Bits, Lane};
use rustc_hash::FxHashMap;

use crate::logic::{Choice, Term, Traits};
use crate::world::same_block;

const SCALAR_LIMIT: u64 = 4096;
const WIDTH_LIMIT_BITS: u32 = 4096;

pub type Value<'t> = Rc<[Scalar<'t>]>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Scalar<'t> {
    /// For a pointer, the bits are its offset and the mask is that of its address.
    pub lane: Lane<Term<'t>>,
    pub provenance: Option<Provenance<'t>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Provenance<'t> {
    pub block: Term<'t>,
    /// A set of [`Tags`].
    pub tags: Term<'t>,
}

bitflags::bitflags! {
    /// What the attributes of a parameter say of all pointers that are derived from it.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Tags: u8 {
        const NO_READ = 1;
        const NO_WRITE = 2;
        const NO_CAPTURE = 4;
        /// Some uses capture too much, though returning it does not.
        const LITTLE_CAPTURE = 8;
        const ARGUMENT = 16;
        /// The address must not be looked at, and for the second not even to see whether it is null.
        const HIDES_ADDRESS = 32;
        const HIDES_NULL = 64;
    }
}

pub const TAG_BITS: u32 = 7;

/// A byte of memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place<'t> {
    pub block: Term<'t>,
    pub offset: Term<'t>,
}

impl Place<'_> {
    pub fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset + self.offset.like(bytes.into()), ..self }
    }
}

impl<'t> From<Lane<Term<'t>>> for Scalar<'t> {
    fn from(lane: Lane<Term<'t>>) -> Self {
        Self { lane, provenance: None }
    }
}

impl<'t> Scalar<'t> {
    pub fn defined(bits: Term<'t>) -> Self {
        Lane::defined(bits).into()
    }

    pub fn pointer(Place { block, offset }: Place<'t>) -> Self {
        Self { lane: Lane::defined(offset), provenance: Some(Provenance { block, tags: block.constant(TAG_BITS, 0) }) }
    }

    pub fn place(self) -> Place<'t> {
        Place { block: self.provenance.expect("the verifier has checked the type").block, offset: self.lane.bits }
    }

    pub fn is_tagged(self, tags: Tags) -> Term<'t> {
        let wanted = self.lane.bits.constant(TAG_BITS, tags.bits().into());
        self.provenance.map_or(wanted.truth(false), |provenance| provenance.tags.by_cases(|own| (own & wanted).any()))
    }

    pub fn poison_if(self, condition: Term<'t>) -> Self {
        Self { lane: self.lane.poison_if(condition), ..self }
    }

    pub fn pick(condition: Term<'t>, then: Self, otherwise: Self) -> Self {
        let provenance = then.provenance.zip(otherwise.provenance).map(|(then, otherwise)| Provenance {
            block: condition.select(then.block, otherwise.block),
            tags: condition.select(then.tags, otherwise.tags),
        });
        Self { lane: Lane::pick(condition, then.lane, otherwise.lane), provenance }
    }

    pub fn map(self, mut change: impl FnMut(Term<'t>) -> Term<'t>) -> Self {
        let lane = Lane { bits: change(self.lane.bits), poison: change(self.lane.poison) };
        let provenance = self.provenance.map(|old| Provenance { block: change(old.block), tags: change(old.tags) });
        Self { lane, provenance }
    }

    /// Everything that the value is made of, but for the tags.
    pub fn terms(self) -> impl Iterator<Item = Term<'t>> {
        [self.lane.bits, self.lane.poison].into_iter().chain(self.provenance.map(|provenance| provenance.block))
    }

    /// Whether the two have the same bits and block, poison aside.
    pub fn equals(self, other: Self) -> Term<'t> {
        let blocks = self.provenance.zip(other.provenance).map(|(a, b)| same_block(a.block, b.block));
        blocks.into_iter().fold(self.lane.bits.equals(other.lane.bits), |bits, blocks| bits & blocks)
    }
}

/// What becomes of the undefs in a term.
#[derive(Clone, Copy)]
pub enum Undefs {
    /// They are chosen anew, as at each use.
    Again,
    /// They are chosen anew, once and for all.
    Frozen,
    Zero,
}

impl Undefs {
    /// A function that treats each undef the same wherever it meets it.
    pub fn rewriter<'t>(self) -> impl FnMut(Term<'t>) -> Term<'t> {
        let mut done = FxHashMap::default();
        move |term| self.rewrite(term, &mut done)
    }

    fn rewrite<'t>(self, term: Term<'t>, done: &mut FxHashMap<Term<'t>, Term<'t>>) -> Term<'t> {
        if !term.has(Traits::UNDEF) {
            return term;
        }
        if let Some(&result) = done.get(&term) {
            return result;
        }
        let result = match (self, term.as_choice()) {
            (_, None) => term.with_args(&Vec::from_iter(term.args().iter().map(|&arg| self.rewrite(arg, done)))),
            (Self::Zero, Some(_)) => term.zeros(),
            (_, Some(choice)) => term.terms.choice(Choice {
                is_undef: matches!(self, Self::Again),
                hint: self.rewrite(choice.hint, done),
                ..choice
            }),
        };
        done.insert(term, result);
        result
    }

    pub fn in_value<'t>(self, value: &[Scalar<'t>]) -> Value<'t> {
        let mut rewrite = self.rewriter();
        value.iter().map(|scalar| scalar.map(&mut rewrite)).collect()
    }
}

/// The types of the scalars of a value, in order.
pub fn scalar_types(module: &Module, ty: Type) -> Result<Vec<Type>> {
    let mut types = Vec::new();
    for (_, piece) in pieces(module, ty)? {
        let lanes = module.types.as_vector(piece).map_or(1, |vector| vector.lanes);
        types.extend(std::iter::repeat_n(module.types.scalar(piece), lanes as usize));
    }
    Ok(types)
}

/// The scalars and vectors that a value is made of, each with its offset in memory.
pub fn pieces(module: &Module, ty: Type) -> Result<Vec<(u64, Type)>> {
    let (mut pieces, mut budget) = (Vec::new(), 2 * SCALAR_LIMIT);
    collect_pieces(module, ty, 0, &mut pieces, &mut budget)
        .ok_or_else(|| Error::unsupported(format!("values of type {} are not supported", module.display_type(ty))))?;
    Ok(pieces)
}

fn collect_pieces(
    module: &Module,
    ty: Type,
    offset: u64,
    pieces: &mut Vec<(u64, Type)>,
    budget: &mut u64,
) -> Option<()> {
    *budget = budget.checked_sub(module.types.member_count(ty))?;
    match *module.types.kind(ty) {
        TypeKind::Void => {}
        TypeKind::Array { element, len } => {
            let size = module.layout(element)?.size_bytes;
            (0..len).try_for_each(|index| collect_pieces(module, element, offset + index * size, pieces, budget))?;
        }
        TypeKind::Struct(_) | TypeKind::Named(_) => {
            module.layout(ty)?;
            let mut fields = module.types.as_struct(ty)?.fields.iter().zip(module.field_offsets(ty));
            fields.try_for_each(|(&field, start)| collect_pieces(module, field, offset + start, pieces, budget))?;
        }
        TypeKind::Vector(vector) if vector.scalable => return None,
        _ => {
            let scalar = module.types.scalar(ty);
            let is_number =
                scalar.int_bits().is_some_and(|bits| bits <= WIDTH_LIMIT_BITS) || scalar.float_kind().is_some();
            (is_number || scalar == Type::PTR).then(|| pieces.push((offset, ty)))?;
        }
    }
    Some(())
}
