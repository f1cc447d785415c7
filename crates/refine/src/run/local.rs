//! Locals: the blocks that a function makes for itself, on the stack or the heap.
//!
//! Where a local lies is the function's choice. If other code can see a local of each side, the two get the same block
//! and the same address. Any other local of the source has two addresses to choose from.

use palisade_ir::{Error, InstId, Intrinsic, Op, Result};
use palisade_semantics::Bits;
use rustc_hash::FxHashMap;

use super::{Behaviour, Run};
use crate::logic::{Side, Term, Traits};
use crate::memory::{Blocks, Byte, Change};
use crate::value::{Place, Scalar, Tags, Value, pieces, scalar_types};
use crate::world::{FIRST_LOCAL, Region, is_local, same_block};

const LOCAL_LIMIT: u32 = 1 << 12;

/// The ranges of block numbers, each of [`LOCAL_LIMIT`].
#[derive(Clone, Copy)]
enum Range {
    Source,
    SecondChoice,
    Target,
    Paired,
    Parameter,
}

impl Range {
    fn number(self, index: usize) -> u32 {
        FIRST_LOCAL + self as u32 * LOCAL_LIMIT + index as u32
    }
}

#[derive(Clone)]
pub struct Local<'t> {
    pub block: Term<'t>,
    pub size: Term<'t>,
    pub align_log2: u8,
    pub is_heap: bool,
    /// Whether its life may end before the function's.
    pub dies: bool,
    pub made_by: Option<InstId>,
    /// Whether it is made at all.
    pub guard: Term<'t>,
    base: Term<'t>,
    regions: Vec<Region<'t>>,
}

impl<'t> Local<'t> {
    /// Whether this is the block of one of the places where it may lie.
    pub fn covers(&self, block: Term<'t>) -> bool {
        self.regions.iter().any(|region| region.block == block)
    }

    /// Whether the other side may have the same block.
    pub fn is_shared(&self) -> bool {
        self.block.known() >= Some(Range::Paired.number(0).into())
    }
}

/// For some locals of one side, by the order of their making: a shared block, and its alignment.
#[derive(Default)]
pub struct Pairing(FxHashMap<usize, (u32, u8)>);

impl Pairing {
    /// Matches the exposed locals that look alike, in order. `None` if there is nothing to match.
    pub fn of(source: &Behaviour<'_>, target: &Behaviour<'_>) -> Option<[Self; 2]> {
        let mut pairings = [Self::default(), Self::default()];
        let mut free: Vec<_> =
            target.exposed.iter().copied().filter(|&index| !target.locals[index].is_shared()).collect();
        for &index in source.exposed.iter().filter(|&&index| !source.locals[index].is_shared()) {
            let own = &source.locals[index];
            let suits = |other: &Local<'_>| {
                (other.is_heap, other.size.known()) == (own.is_heap, own.size.known())
                    && other.align_log2 >= own.align_log2
            };
            if let Some(position) = free.iter().position(|&other| suits(&target.locals[other])) {
                let other = free.remove(position);
                let shared = (Range::Paired.number(pairings[0].0.len()), target.locals[other].align_log2);
                pairings[0].0.insert(index, shared);
                pairings[1].0.insert(other, shared);
            }
        }
        (!pairings[0].0.is_empty()).then_some(pairings)
    }
}

impl<'t> Run<'_, 't> {
    pub(super) fn alloca(&mut self, inst: InstId) -> Result<Option<Value<'t>>> {
        let Op::Alloca { allocated, align, .. } = self.body.insts[inst].op else { unreachable!("only for alloca") };
        pieces(self.module, self.body.insts[inst].ty)?;
        if let Some(&slot) = self.variables.get(&inst) {
            let types = scalar_types(self.module, allocated)?;
            self.state.values[slot] = Some(types.into_iter().map(|ty| self.undef(ty)).collect());
            return Ok(None);
        }
        let count = self.value(self.body.operands(inst)[0])?[0];
        let count =
            self.well_defined(count, "the size of an `alloca`").lane.bits.resize(self.world.pointer_bits, false);
        let element = self.world.offset(self.size_of(allocated)?);
        self.gap_if(count.umul_overflows(element) | (count * element).sign(), "an `alloca` of half of all addresses");
        let block = self.new_local(count * element, align.log2(), false)?;
        if !self.has_lifetime_start(inst) {
            self.change(Change::Birth { block, byte: Some(Byte::fresh(self.world)) });
        }
        Ok(Some([Scalar::pointer(Place { block, offset: self.world.offset(0) })].into()))
    }

    fn has_lifetime_start(&self, alloca: InstId) -> bool {
        self.body.all_insts().filter_map(|inst| self.body.as_call(inst)).any(|call| {
            let intrinsic = || Intrinsic::from_name(self.module.global_name(self.module.as_global(call.callee)?));
            call.arguments.contains(&alloca.into()) && intrinsic() == Some(Intrinsic::LifetimeStart)
        })
    }

    pub(super) fn new_local(&mut self, size: Term<'t>, align_log2: u8, is_heap: bool) -> Result<Term<'t>> {
        let index = self.behaviour.locals.len();
        let own = if self.side == Side::Source { Range::Source } else { Range::Target };
        let (number, shared_align) = self.pairing.0.get(&index).copied().unwrap_or((own.number(index), 0));
        self.add_local(number, size, align_log2.max(shared_align), is_heap)
    }

    /// The copy that a `byval` parameter points to.
    pub(super) fn new_parameter(&mut self, index: usize, size: u64, align_log2: u8) -> Result<Term<'t>> {
        let block = self.add_local(
            Range::Parameter.number(index % LOCAL_LIMIT as usize),
            self.world.offset(size),
            align_log2,
            false,
        )?;
        self.change(Change::Birth { block, byte: None });
        Ok(block)
    }

    fn add_local(&mut self, number: u32, size: Term<'t>, align_log2: u8, is_heap: bool) -> Result<Term<'t>> {
        let (world, index) = (self.world, self.behaviour.locals.len());
        if index >= LOCAL_LIMIT as usize {
            return Err(Error::unsupported(format!("the function has more than {LOCAL_LIMIT} locals")));
        }
        let size = size.extract(0, size.width() - 1).zext(size.width());
        let region = |number: u32| {
            let traits = if number == Range::Target.number(index) { Traits::ANY } else { Traits::PLACEMENT };
            Region {
                block: world.block(number),
                base: world.aligned(&format!("local {number}"), align_log2, traits),
                size,
            }
        };
        let mut regions = vec![region(number)];
        let mut base = regions[0].base;
        if number == Range::Source.number(index) {
            regions.push(region(Range::SecondChoice.number(index)));
            let clear = u32::from(align_log2).min(base.width() - 1);
            let [first, second] = [base, regions[1].base].map(|base| base.extract(clear, base.width() - clear));
            base = first.bit(0).choose().select(first, second).zext(base.width()) << base.like(clear.into());
        }
        let block = regions[0].block;
        self.behaviour.locals.push(Local {
            block,
            size,
            align_log2,
            is_heap,
            dies: false,
            made_by: self.inst,
            guard: self.guard,
            base,
            regions,
        });
        Ok(block)
    }

    pub(super) fn local(&self, leaf: Term<'t>) -> Option<&Local<'t>> {
        leaf.sign().holds().then(|| self.behaviour.locals.iter().find(|local| local.block == leaf))?
    }

    pub(super) fn block_size(&self, block: Term<'t>) -> Term<'t> {
        block.by_cases(|leaf| self.local(leaf).map_or_else(|| self.world.size(leaf), |local| local.size))
    }

    pub(super) fn is_writable(&self, block: Term<'t>) -> Term<'t> {
        block.by_cases(|leaf| self.local(leaf).map_or_else(|| self.world.is_writable(leaf), |_| self.truth(true)))
    }

    pub(super) fn is_heap(&self, block: Term<'t>) -> Term<'t> {
        block.by_cases(|leaf| {
            self.local(leaf).map_or_else(|| self.world.is_heap(leaf), |local| self.truth(local.is_heap))
        })
    }

    pub(super) fn is_on_stack(&self, block: Term<'t>) -> Term<'t> {
        block.by_cases(|leaf| self.truth(self.local(leaf).is_some_and(|local| !local.is_heap)))
    }

    pub(super) fn is_live(&mut self, block: Term<'t>) -> Term<'t> {
        self.memory.is_live(self.state.moment, block, self.is_heap(block))
    }

    /// `is_observed` says whether more may matter than the alignment.
    pub(super) fn base(&self, block: Term<'t>, is_observed: bool) -> Term<'t> {
        block.by_cases(|leaf| match self.local(leaf) {
            Some(local) => {
                local.regions.iter().for_each(|&region| self.world.place(region, is_observed));
                local.base
            }
            None => self.world.base(leaf, is_observed),
        })
    }

    pub(super) fn change(&mut self, change: Change<'t>) {
        self.state.moment = self.memory.change(self.state.moment, change);
    }

    pub(super) fn end_life(&mut self, block: Term<'t>) {
        let leaves = block.leaves();
        self.behaviour.locals.iter_mut().for_each(|local| local.dies |= leaves.contains(&local.block));
        self.change(Change::Death { block });
    }

    /// Notes that other code sees the pointer, and returns each local that it may point to, with the condition.
    pub(super) fn expose(&mut self, pointer: Scalar<'t>) -> Vec<(usize, Term<'t>)> {
        let Some(block) = pointer.provenance.map(|provenance| provenance.block) else { return Vec::new() };
        let Behaviour { locals, exposed, .. } = &mut self.behaviour;
        let indices = block.leaves().into_iter().filter_map(|leaf| locals.iter().position(|local| local.block == leaf));
        let found: Vec<_> = indices.map(|index| (index, same_block(block, locals[index].block))).collect();
        for &(index, _) in &found {
            exposed.extend((!exposed.contains(&index)).then_some(index));
        }
        found
    }

    /// Other code may keep the pointer.
    pub(super) fn escape(&mut self, pointer: Scalar<'t>) {
        for (index, condition) in self.expose(pointer) {
            let escaped = &mut self.state.escaped;
            escaped.resize(escaped.len().max(index + 1), condition.truth(false));
            escaped[index] = escaped[index] | condition;
        }
    }

    /// The pointer goes where it is not followed. `is_certain` says whether other code can get at it there.
    pub(super) fn lose_track(&mut self, pointer: Scalar<'t>, is_certain: Term<'t>) {
        let Some(provenance) = pointer.provenance else { return };
        self.state.escaped_loosely = self.state.escaped_loosely | (is_local(provenance.block) & !is_certain);
        self.gap_if(pointer.is_tagged(Tags::all() - Tags::ARGUMENT), "a copy of a parameter with restrictions");
        self.note_leak(pointer);
        self.escape(pointer);
    }

    pub(super) fn escaped(&self) -> Blocks<'t> {
        let all =
            self.state.escaped.iter().zip(&self.behaviour.locals).map(|(&condition, local)| [condition, local.block]);
        all.filter(|[condition, _]| !condition.never()).collect()
    }
}
