//! What attributes and metadata promise of values and of memory.

use palisade_ir::{AttrKind, AttrSetData, Constant, InstId, Result, Type};
use palisade_semantics::{Bits, FloatOp, Kind, Lane, Model, Promises};

use super::Run;
use crate::logic::{Side, Substitution, Term, Traits};
use crate::value::{Place, Provenance, Scalar, TAG_BITS, Tags, Value, scalar_types};
use crate::world::same_block;

pub const READ: u8 = 1;
pub const WRITE: u8 = 2;

/// Metadata that cannot make behaviour undefined within the bound on loops, or that is dealt with elsewhere.
const HARMLESS_METADATA: &[&str] = &[
    "DIAssignID",
    "annotation",
    "callee_type",
    "callsite",
    "heapallocsite",
    "irr_loop",
    "llvm.loop",
    "memprof",
    "nontemporal",
    "nosanitize",
    "pcsections",
    "prof",
    "srcloc",
    "tbaa",
    "tbaa.struct",
    "unpredictable",
];

/// `memory(...)`: sets of [`READ`] and [`WRITE`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Effects {
    pub arguments: u8,
    /// Memory that the function cannot reach.
    pub hidden: u8,
    pub other: u8,
}

impl Effects {
    pub const ANY: Self = Self { arguments: 3, hidden: 3, other: 3 };

    /// What all the sets allow.
    pub fn of(sets: &[&AttrSetData]) -> Self {
        let bits = sets.iter().filter_map(|set| set.int(AttrKind::Memory)).fold(u64::MAX, |all, bits| all & bits);
        let at = |shift: u32| (bits >> shift) as u8 & 3;
        // `errno` is memory like any other here.
        Self { arguments: at(0), hidden: at(2) | at(8) | at(10), other: at(4) | at(6) }
    }

    pub fn all(self) -> u8 {
        self.arguments | self.hidden | self.other
    }

    pub fn is_within(self, other: Self) -> bool {
        (self.arguments & !other.arguments) | (self.hidden & !other.hidden) | (self.other & !other.other) == 0
    }
}

pub fn tags(sets: &[&AttrSetData]) -> Tags {
    /// In the number of `captures(...)`: all that can be captured, other than through the result and through it.
    const CAPTURES_ALL: u64 = 0xff;
    const CAPTURES_NULL: u64 = 0x10;
    const CAPTURES_ADDRESS: u64 = 0x20;
    let has = |kind: AttrKind| sets.iter().any(|set| set.has(kind));
    let captures = sets.iter().filter_map(|set| set.int(AttrKind::Captures)).fold(CAPTURES_ALL, |all, bits| all & bits);
    let mut tags = Tags::empty();
    tags.set(Tags::NO_READ, has(AttrKind::ReadNone) || has(AttrKind::WriteOnly));
    tags.set(Tags::NO_WRITE, has(AttrKind::ReadNone) || has(AttrKind::ReadOnly));
    tags.set(Tags::NO_CAPTURE, captures == 0);
    tags.set(Tags::LITTLE_CAPTURE, captures != CAPTURES_ALL);
    tags.set(Tags::HIDES_ADDRESS, captures & CAPTURES_ADDRESS == 0);
    tags.set(Tags::HIDES_NULL, captures & CAPTURES_NULL == 0);
    tags
}

impl<'t> Run<'_, 't> {
    /// Takes the inputs as parameters.
    pub(super) fn enter(&mut self) -> Result<()> {
        for (index, input) in self.setting.inputs.iter().enumerate() {
            let (set, ty) = (self.function.param_attributes(index), self.body.param_types[index]);
            let mut value = self.take_input(input);
            if let Some(copied) = set.ty(AttrKind::ByVal) {
                let align = set.int(AttrKind::Alignment).unwrap_or(1).ilog2() as u8;
                let block = self.new_parameter(index, self.size_of(copied)?, align)?;
                value = [Scalar::pointer(Place { block, offset: self.world.offset(0) })].into();
            }
            let mut value = self.apply_attributes(&[set], value, ty, "an argument")?.to_vec();
            let mut tags = tags(&[set]);
            tags.set(Tags::ARGUMENT, Effects::of(&[self.own_attributes()]) != Effects::ANY);
            if set.has(AttrKind::NonNull) || set.has(AttrKind::Dereferenceable) {
                tags.remove(Tags::HIDES_NULL);
            }
            for scalar in &mut value {
                let tags = self.world.terms.number(TAG_BITS, tags.bits().into());
                scalar.provenance = scalar.provenance.map(|provenance| Provenance { tags, ..provenance });
            }
            if set.has(AttrKind::Writable) && set.has(AttrKind::Dereferenceable) {
                self.undefined_if(!self.is_writable(value[0].place().block), "a `writable` argument is constant");
            }
            self.params.push(value.into());
        }
        Ok(())
    }

    /// The undefs of an input become choices of this side.
    fn take_input(&self, input: &[Scalar<'t>]) -> Value<'t> {
        let mut own = Substitution::new(Traits::UNDEF);
        let adopt = |undef: Term<'t>| undef.as_choice().map_or(undef, |choice| choice.hint.undef());
        input.iter().map(|scalar| scalar.map(|term| own.apply(term, &adopt))).collect()
    }

    /// The value that a `ret` gives to the caller.
    pub(super) fn leave(&mut self, value: Value<'t>) -> Result<Value<'t>> {
        let set = &self.module.attributes[self.function.attribute_list().result];
        let value = self.apply_attributes(&[set], value, self.function.result_type(), "the result")?;
        for &scalar in value.iter().filter(|scalar| scalar.provenance.is_some()) {
            let is_on_stack = self.is_on_stack(scalar.place().block);
            let must_live = set.has(AttrKind::Dereferenceable) || set.has(AttrKind::DereferenceableOrNull);
            self.undefined_if(is_on_stack & self.truth(must_live), "a `dereferenceable` result is on the stack");
            self.gap_if(scalar.is_tagged(Tags::NO_CAPTURE), "returning a parameter that is not captured");
            self.escape(scalar);
        }
        for (index, param) in self.params.clone().iter().enumerate() {
            let set = self.function.param_attributes(index);
            if set.has(AttrKind::Returned) {
                let is_it = self
                    .world
                    .terms
                    .all(param.iter().zip(value.iter()).map(|(a, b)| a.equals(*b) | a.lane.is_poison()));
                self.gap_if(!is_it, "a result that differs from a `returned` parameter");
            }
            if self.side == Side::Source && set.has(AttrKind::Dereferenceable) {
                let is_live = self.is_live(param[0].place().block);
                self.doubt_if(!is_live, "whether a `dereferenceable` argument can be freed is not modelled");
            }
        }
        Ok(value)
    }

    pub(super) fn apply_attributes(
        &mut self,
        sets: &[&AttrSetData],
        value: Value<'t>,
        ty: Type,
        what: &str,
    ) -> Result<Value<'t>> {
        self.apply_promises(&Promises::of_attributes(sets.iter().copied()), value, ty, what)
    }

    pub(super) fn apply_metadata(&mut self, inst: InstId, value: Value<'t>) -> Result<Value<'t>> {
        let (module, mut promises) = (self.module, Promises::default());
        for attachment in self.body.attachments(inst) {
            let kind = module.names.lossy(attachment.kind);
            if !promises.add_metadata(module, attachment) && !HARMLESS_METADATA.contains(&&*kind) {
                self.gap_if(self.truth(true), &format!("`!{kind}`"));
            }
        }
        self.apply_promises(&promises, value, self.body.insts[inst].ty, "a value")
    }

    fn apply_promises(&mut self, promises: &Promises, value: Value<'t>, ty: Type, what: &str) -> Result<Value<'t>> {
        if value.is_empty() {
            return Ok(value);
        }
        let mut result = Vec::new();
        for (&scalar, ty) in value.iter().zip(scalar_types(self.module, ty)?) {
            let mut scalar = scalar;
            for ranges in &promises.ranges {
                scalar = self.in_ranges(scalar, ranges)?;
            }
            if let Some(kind) = ty.float_kind().filter(|_| promises.excluded_classes != 0) {
                scalar =
                    self.operate(Kind::Float(FloatOp::NotClass(promises.excluded_classes), kind).into(), &[scalar]);
            }
            if ty == Type::PTR {
                scalar = self.promised_pointer(promises, scalar, what);
            }
            result.push(if promises.is_defined {
                self.well_defined(scalar, &format!("{what} that is `noundef`"))
            } else {
                scalar
            });
        }
        Ok(result.into())
    }

    fn in_ranges(&mut self, scalar: Scalar<'t>, ranges: &[[Constant; 2]]) -> Result<Scalar<'t>> {
        let mut poison = scalar.lane.bits.ones();
        for &[low, high] in ranges {
            let operands = [scalar, self.constant(low)?[0], self.constant(high)?[0]];
            poison = poison & self.operate(Kind::Range.into(), &operands).lane.poison;
        }
        let is_split = self.truth(ranges.len() > 1 && self.world.model == Model::Bitwise) & scalar.lane.is_poison();
        self.gap_if(is_split, "a value that is partly poison, in several ranges");
        Ok(Lane { poison, ..scalar.lane }.into())
    }

    fn promised_pointer(&mut self, promises: &Promises, mut pointer: Scalar<'t>, what: &str) -> Scalar<'t> {
        if promises.is_non_null {
            let is_null = match self.world.model {
                Model::Bitwise if !pointer.lane.poison.never() => self.address(pointer, false).least().is_zero(),
                _ => self.is_null(pointer),
            };
            pointer = pointer.poison_if(is_null);
        }
        pointer = pointer.poison_if(self.is_misaligned(pointer, promises.align.log2()));
        for (bytes, may_be_null) in
            [(promises.dereferenceable_bytes, false), (promises.dereferenceable_or_null_bytes, true)]
        {
            if bytes > 0 {
                pointer = self.well_defined(pointer, &format!("{what} that is `dereferenceable`"));
                let is_null = same_block(pointer.place().block, self.world.block(0)) & pointer.lane.bits.is_zero();
                let is_inside = self.is_dereferenceable(pointer.place(), self.world.offset(bytes));
                self.undefined_if(
                    !is_inside & !(is_null & self.truth(may_be_null)),
                    &format!("{what} is not `dereferenceable`"),
                );
            }
        }
        pointer
    }
}
