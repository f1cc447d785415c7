//! Calls of functions whose meaning is known, and whether their attributes are true of it.

use palisade_ir::{AttrKind, Attribute, GlobalId, InstId, Intrinsic, Result};
use palisade_semantics::{Bits, Meaning, x86};

use super::attribute::{READ, WRITE, tags};
use super::instruction::lanes;
use super::site::Site;
use super::{Effects, Run};
use crate::logic::Term;
use crate::opaque::{ABI_ATTRIBUTES, OPAQUE_ATTRIBUTES};
use crate::value::{Scalar, Tags, Value, scalar_types};
use crate::world::same_block;

/// The bits of `allockind(...)`.
const ALLOCATES: u64 = 1;
const FREES: u64 = 4;
const UNINITIALISED: u64 = 8;
const ZEROED: u64 = 16;

/// What a known function does to memory.
#[derive(Default)]
struct Footprint {
    /// How it accesses what each argument points to.
    arguments: &'static [u8],
    may_overlap: bool,
    /// The numbers of `allockind(...)` and of `allocsize(...)` that describe it.
    allocation: u64,
    sizes: &'static [u64],
}

impl Footprint {
    fn of(name: &[u8]) -> Self {
        use Intrinsic::*;
        let accesses = |arguments| Self { arguments, ..Self::default() };
        let allocates = |contents, sizes| Self { allocation: ALLOCATES | contents, sizes, ..Self::default() };
        match (Intrinsic::from_name(name), name) {
            (Some(Memcpy | MemcpyInline), _) => accesses(&[WRITE, READ]),
            (Some(Memmove), _) => Self { may_overlap: true, ..accesses(&[WRITE, READ]) },
            (Some(Memset | MemsetInline | LifetimeStart | LifetimeEnd), _) => accesses(&[WRITE]),
            (_, b"memcmp" | b"bcmp") => accesses(&[READ, READ]),
            (_, b"malloc") => allocates(UNINITIALISED, &[u32::MAX as u64]),
            (_, b"calloc") => allocates(ZEROED, &[1, 1 << 32]),
            (_, b"free") => Self { allocation: FREES, ..accesses(&[WRITE]) },
            _ => Self::default(),
        }
    }

    fn effects(&self) -> Effects {
        let arguments = self.arguments.iter().fold(0, |all, mode| all | mode);
        Effects { arguments, hidden: if self.allocation & ALLOCATES == 0 { 0 } else { READ | WRITE }, other: 0 }
    }
}

impl<'t> Run<'_, 't> {
    /// The result, if the callee is known.
    pub(super) fn builtin(
        &mut self,
        inst: InstId,
        callee: GlobalId,
        site: &Site<'_>,
        arguments: &[Value<'t>],
    ) -> Result<Option<Value<'t>>> {
        let (name, call) = (self.module.global_name(callee), self.body.as_call(inst).expect("a call"));
        if !call.site.bundles.is_empty() && Intrinsic::from_name(name) != Some(Intrinsic::Assume) {
            return Ok(None);
        }
        let value = match Meaning::of(self.module, self.body, inst) {
            Some(meaning) => self.compute(meaning, arguments),
            None => match self.other_builtin(inst, callee, site, arguments)? {
                Some(value) => self.with_fast_math(value, self.body.insts[inst].ty, call.site.flags)?,
                None => return Ok(None),
            },
        };
        // LLVM fixes the attributes of an intrinsic, whatever its declaration says.
        let lists = if name.starts_with(b"llvm.") { &site.lists[..1] } else { &site.lists };
        self.check_site(&Site { lists: lists.to_vec(), ..*site }, &Footprint::of(name), arguments, &value);
        Ok(Some(value))
    }

    fn other_builtin(
        &mut self,
        inst: InstId,
        callee: GlobalId,
        site: &Site<'_>,
        arguments: &[Value<'t>],
    ) -> Result<Option<Value<'t>>> {
        let name = self.module.global_name(callee);
        if let Some(intrinsic) = Intrinsic::from_name(name) {
            return self.intrinsic(inst, intrinsic, arguments);
        }
        if let Some(intrinsic) = x86::Intrinsic::from_name(name) {
            let operands: Vec<_> = arguments.iter().map(|value| lanes(value)).collect();
            let widths = scalar_types(self.module, self.body.insts[inst].ty)?.into_iter().map(|ty| self.width(ty));
            let result = intrinsic.apply(&Vec::from_iter(operands.iter().map(Vec::as_slice)));
            let result = result.filter(|lanes| lanes.iter().map(|lane| lane.bits.width()).eq(widths));
            return Ok(result.map(|lanes| lanes.into_iter().map(Scalar::from).collect()));
        }
        let opts_out = |key: &str| self.own_attributes().string(&self.module.names, key).is_some();
        let name = String::from_utf8_lossy(name);
        if (site.has(AttrKind::NoBuiltin) && !site.has(AttrKind::Builtin))
            || !self.module.globals[callee].is_declaration()
            || opts_out("no-builtins")
            || opts_out(&format!("no-builtin-{name}"))
        {
            return Ok(None);
        }
        self.library_function(inst, callee, &name, arguments)
    }

    /// An attribute that says what is not so is a gap.
    fn check_site(&mut self, site: &Site<'_>, footprint: &Footprint, arguments: &[Value<'t>], result: &[Scalar<'t>]) {
        let mut is_too_strict = !footprint.effects().is_within(Effects::of(&site.sets(|list| list.function)));
        for (index, mode) in footprint.arguments.iter().enumerate() {
            let forbidding = if *mode == WRITE { Tags::NO_WRITE } else { Tags::NO_READ };
            is_too_strict |= tags(&site.sets(|list| list.param(index))).contains(forbidding);
        }
        self.gap_if(self.truth(is_too_strict), "a limit on memory that a known function does not keep");
        for (position, attribute) in site.attributes() {
            let Some(kind) = attribute.kind() else { continue };
            let number = if let Attribute::Int(_, number) = *attribute { number } else { 0 };
            let is_false = match (kind, position.checked_sub(2)) {
                (AttrKind::Returned, Some(index)) => self.is_other_value(&arguments[index], result),
                (AttrKind::NoAlias, Some(_)) if footprint.may_overlap => {
                    same_block(arguments[0][0].place().block, arguments[1][0].place().block)
                }
                _ => self.truth(!is_true_of(footprint, (kind, number), position, result)),
            };
            if !is_false.never() {
                self.gap_if(is_false, &format!("this use of `{kind}` on a known function"));
            }
        }
    }

    /// Whether a result is not the argument that is `returned`.
    pub(super) fn is_other_value(&self, argument: &[Scalar<'t>], result: &[Scalar<'t>]) -> Term<'t> {
        let is_it = |(a, b): (&Scalar<'t>, &Scalar<'t>)| a.lane.is_poison() | (a.equals(*b) & !b.lane.is_poison());
        !self.world.terms.all(argument.iter().zip(result).map(is_it))
    }
}

fn is_true_of(footprint: &Footprint, (kind, number): (AttrKind, u64), position: usize, result: &[Scalar<'_>]) -> bool {
    /// In the number of `captures(...)`: all that can be captured through the result.
    const CAPTURES_RESULT: u64 = 0xf;
    use AttrKind::*;
    match kind {
        AllocKind => number & !footprint.allocation == 0,
        AllocSize => footprint.sizes.contains(&number),
        Captures => number & CAPTURES_RESULT == CAPTURES_RESULT || result.iter().all(|it| it.provenance.is_none()),
        NoAlias => position > 1 || footprint.allocation & ALLOCATES != 0,
        NoFree => footprint.allocation != FREES,
        NoCallback | NoRecurse | NoSync | SignExt | ZeroExt | NoExt | Speculatable => true,
        _ => !ABI_ATTRIBUTES.contains(&kind) && !OPAQUE_ATTRIBUTES.contains(&kind),
    }
}
