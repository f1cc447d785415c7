//! Memory as the history of what was done to it. A read walks back through the history and becomes a chain of selects.

use std::rc::Rc;

use palisade_semantics::{Bits, Lane, Model};
use rustc_hash::FxHashMap;

use crate::logic::Term;
use crate::value::Place;
use crate::world::{BLOCK_BITS, World, is_local, same_block};

/// Up to this size, a constant that is read at an unknown offset is spelt out.
const TABLE_LIMIT_BYTES: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Byte<'t> {
    /// Part of an address, if the byte is part of a pointer.
    pub lane: Lane<Term<'t>>,
    /// That pointer's block, or 0.
    pub block: Term<'t>,
    /// Whether it is undef because nothing was stored.
    pub is_fresh: Term<'t>,
}

impl<'t> Byte<'t> {
    pub fn plain(lane: Lane<Term<'t>>) -> Self {
        Self { lane, block: lane.bits.constant(BLOCK_BITS, 0), is_fresh: lane.bits.truth(false) }
    }

    pub fn fresh(world: &World<'t>) -> Self {
        let is_undef = world.terms.truth(world.model == Model::Llvm);
        Self { is_fresh: is_undef, ..Self::plain(Lane::defined(world.terms.number(8, 0)).poison_if(!is_undef)) }
    }

    /// What the stack holds outside the lifetime of an object.
    fn dead(world: &World<'t>) -> Self {
        Self::plain(Lane::defined(world.terms.number(8, 0)).poison_if(world.terms.truth(true)))
    }

    fn pick(condition: Term<'t>, then: Self, otherwise: Self) -> Self {
        Self {
            lane: Lane::pick(condition, then.lane, otherwise.lane),
            block: condition.select(then.block, otherwise.block),
            is_fresh: condition.select(then.is_fresh, otherwise.is_fresh),
        }
    }

    pub fn terms(self) -> [Term<'t>; 4] {
        [self.lane.bits, self.lane.poison, self.block, self.is_fresh]
    }
}

/// Some blocks, each with the condition under which it is meant.
pub type Blocks<'t> = Vec<[Term<'t>; 2]>;

pub fn includes<'t>(blocks: &Blocks<'t>, block: Term<'t>) -> Term<'t> {
    block.terms.any(blocks.iter().map(|&[condition, member]| condition & same_block(member, block)))
}

/// A block that other code names: one of the locals that have escaped to it, or else one that is not local.
pub fn foreign_block<'t>(raw: Term<'t>, escaped: &Blocks<'t>) -> Term<'t> {
    let outside = raw.extract(0, BLOCK_BITS - 1).zext(BLOCK_BITS);
    escaped
        .iter()
        .fold(outside, |otherwise, &[condition, local]| (condition & raw.equals(local)).select(local, otherwise))
}

/// A point in the history.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Moment(u32);

pub enum Change<'t> {
    /// The address is a multiple of `align`.
    Store {
        at: Place<'t>,
        align: u64,
        bytes: Vec<Byte<'t>>,
    },
    Fill {
        at: Place<'t>,
        size: Term<'t>,
        byte: Byte<'t>,
    },
    Copy {
        at: Place<'t>,
        size: Term<'t>,
        from: Place<'t>,
    },
    /// A local comes to life, full of this byte, or else of what the caller passed.
    Birth {
        block: Term<'t>,
        byte: Option<Byte<'t>>,
    },
    Death {
        block: Term<'t>,
    },
    /// The nth call writes some blocks, and perhaps all that are not local.
    Call {
        number: Term<'t>,
        outside: bool,
        blocks: Blocks<'t>,
        escaped: Blocks<'t>,
        frees: Frees,
    },
    /// Paths join. If the condition holds, the history is the other one.
    Join {
        condition: Term<'t>,
        other: Moment,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Frees {
    Nothing,
    WhatItWrites,
    /// It writes memory of its own, as an allocator does. LangRef does not say what that lets it free.
    PerhapsMore,
}

/// A byte to read, and what is known of its address: it is `residue` more than a multiple of `align`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Probe<'t> {
    pub at: Place<'t>,
    pub align: u64,
    pub residue: u64,
}

impl<'t> From<Place<'t>> for Probe<'t> {
    fn from(at: Place<'t>) -> Self {
        Self { at, align: 1, residue: 0 }
    }
}

pub struct Memory<'a, 't> {
    world: &'a World<'t>,
    history: Vec<(Moment, Rc<Change<'t>>)>,
    /// The contents of the constants that were read, by block; `None` for one that is too large or too odd.
    pub constants: FxHashMap<Term<'t>, Option<Rc<[Byte<'t>]>>>,
    bytes: FxHashMap<(Moment, Probe<'t>), Byte<'t>>,
    lives: FxHashMap<(Moment, Term<'t>), Term<'t>>,
    versions: FxHashMap<(Moment, bool), Term<'t>>,
}

impl<'a, 't> Memory<'a, 't> {
    pub const START: Moment = Moment(u32::MAX);

    pub fn new(world: &'a World<'t>) -> Self {
        let (constants, bytes, lives, versions) = Default::default();
        Self { world, history: Vec::new(), constants, bytes, lives, versions }
    }

    /// A measure of the memory that this takes.
    pub fn work(&self) -> usize {
        self.bytes.len() + self.lives.len()
    }

    pub fn change(&mut self, before: Moment, change: Change<'t>) -> Moment {
        self.history.push((before, Rc::new(change)));
        Moment(self.history.len() as u32 - 1)
    }

    fn step(&self, moment: Moment) -> Option<(Moment, Rc<Change<'t>>)> {
        self.history.get(moment.0 as usize).cloned()
    }

    pub fn read(&mut self, moment: Moment, probe: Probe<'t>) -> Byte<'t> {
        let mut byte = None;
        let leaves = probe.at.block.leaves();
        let (constants, others): (Vec<_>, Vec<_>) =
            leaves.into_iter().partition(|leaf| self.constants.contains_key(leaf));
        if !others.is_empty() {
            byte = Some(self.recall(moment, probe));
        }
        for block in constants {
            let known = self.read_constant(block, probe);
            byte = Some(byte.map_or(known, |other| Byte::pick(same_block(probe.at.block, block), known, other)));
        }
        byte.expect("a block has a leaf")
    }

    fn read_constant(&self, block: Term<'t>, Probe { at, .. }: Probe<'t>) -> Byte<'t> {
        let fresh = Byte::fresh(self.world);
        match (&self.constants[&block], at.offset.known()) {
            (Some(bytes), Some(offset)) => {
                usize::try_from(offset).ok().and_then(|at| bytes.get(at).copied()).unwrap_or(fresh)
            }
            (Some(bytes), None) if bytes.len() <= TABLE_LIMIT_BYTES => {
                bytes.iter().zip(0..).fold(fresh, |other, (&byte, index)| {
                    Byte::pick(at.offset.equals(self.world.offset(index)), byte, other)
                })
            }
            _ => {
                self.world.doubt(same_block(at.block, block), "a large constant is read at an unknown offset");
                self.unknown(None, Place { block, ..at }, &Vec::new())
            }
        }
    }

    /// What a call leaves in memory, or else what is there at first.
    fn unknown(&self, call: Option<Term<'t>>, at: Place<'t>, escaped: &Blocks<'t>) -> Byte<'t> {
        let terms = self.world.terms;
        let key: Vec<_> = call.into_iter().chain([at.block, at.offset]).collect();
        let poison = terms.apply("poison", if self.world.model == Model::Llvm { 1 } else { 8 }, &key).sext(8);
        let block = foreign_block(terms.apply("provenance", BLOCK_BITS, &key), escaped);
        Byte { lane: Lane { bits: terms.apply("data", 8, &key), poison }, block, is_fresh: terms.truth(false) }
    }

    fn note_unknown_read(&self, block: Term<'t>, after_call: bool) {
        let mut reads = self.world.unknown_reads.borrow_mut();
        for leaf in block.leaves().into_iter().filter(|leaf| !leaf.is_constant()) {
            if !reads.contains(&(leaf, after_call)) {
                reads.push((leaf, after_call));
            }
        }
    }

    fn recall(&mut self, moment: Moment, probe: Probe<'t>) -> Byte<'t> {
        if let Some(&byte) = self.bytes.get(&(moment, probe)) {
            return byte;
        }
        let Some((before, change)) = self.step(moment) else {
            self.note_unknown_read(probe.at.block, false);
            let is_local = is_local(probe.at.block);
            return Byte::pick(is_local, Byte::dead(self.world), self.unknown(None, probe.at, &Vec::new()));
        };
        let cases = self.overwrites(before, &change, probe);
        let certain = cases.iter().find(|case| case.0.holds()).map(|case| case.1);
        let byte = certain.unwrap_or_else(|| {
            let old = self.recall(before, probe);
            cases.iter().fold(old, |other, &(condition, byte)| Byte::pick(condition, byte, other))
        });
        self.bytes.insert((moment, probe), byte);
        byte
    }

    /// What a change may have put in the byte, and when.
    fn overwrites(&mut self, before: Moment, change: &Change<'t>, probe: Probe<'t>) -> Vec<(Term<'t>, Byte<'t>)> {
        let Place { block, offset } = probe.at;
        let within = |at: Place<'t>, size: Term<'t>| same_block(at.block, block) & (offset - at.offset).ult(size);
        let condition = match *change {
            Change::Store { at, .. } => same_block(at.block, block),
            Change::Fill { at, size, .. } | Change::Copy { at, size, .. } => within(at, size),
            Change::Birth { block: born, .. } => same_block(born, block),
            Change::Death { block: dead } => is_local(dead) & same_block(dead, block),
            Change::Call { outside, ref blocks, .. } => {
                let is_open = |leaf: Term<'t>| {
                    !leaf.sign() & if leaf.is_constant() { self.world.is_writable(leaf) } else { leaf.truth(true) }
                };
                let listed = includes(blocks, block);
                if outside {
                    block.by_cases(is_open) | listed
                } else {
                    listed & block.by_cases(|leaf| leaf.sign() | is_open(leaf))
                }
            }
            Change::Join { condition, .. } => condition,
        };
        if condition.never() {
            return Vec::new();
        }
        let byte = match *change {
            Change::Store { at, align, ref bytes } => {
                // Where an address is not aligned as promised, the behaviour is undefined and the value is no matter.
                let step = align.min(probe.align);
                let indices = (probe.residue % step..bytes.len() as u64).step_by(step as usize);
                return indices
                    .map(|index| (condition & offset.equals(at.plus(index).offset), bytes[index as usize]))
                    .collect();
            }
            Change::Fill { byte, .. } | Change::Birth { byte: Some(byte), .. } => byte,
            Change::Copy { at, from, .. } => {
                self.read(before, Place { offset: from.offset + (offset - at.offset), ..from }.into())
            }
            Change::Death { .. } => Byte::dead(self.world),
            Change::Birth { byte: None, .. } => self.unknown(None, probe.at, &Vec::new()),
            Change::Call { number, ref escaped, .. } => {
                self.note_unknown_read(block, true);
                self.unknown(Some(number), probe.at, escaped)
            }
            Change::Join { other, .. } => self.recall(other, probe),
        };
        vec![(condition, byte)]
    }

    /// `is_heap` says whether the block is one that a call could free.
    pub fn is_live(&mut self, moment: Moment, block: Term<'t>, is_heap: Term<'t>) -> Term<'t> {
        if let Some(&live) = self.lives.get(&(moment, block)) {
            return live;
        }
        let Some((before, change)) = self.step(moment) else { return !is_local(block) };
        let was = self.is_live(before, block, is_heap);
        let live = match *change {
            Change::Birth { block: born, .. } => was | same_block(born, block),
            Change::Death { block: dead } => was & !(same_block(dead, block) & (is_heap | is_local(dead))),
            Change::Call { number, outside, ref blocks, frees, .. } if frees != Frees::Nothing => {
                let is_reached = (block.truth(outside) & !is_local(block)) | includes(blocks, block);
                let is_unsure = block.truth(frees == Frees::PerhapsMore) & !is_local(block) & !is_reached;
                let is_freed = is_heap & self.world.terms.apply("frees", 1, &[number, block]);
                self.world.minor_doubt(is_freed & is_unsure, "a call may not free what it cannot write");
                was & !(is_freed & (is_reached | is_unsure))
            }
            Change::Join { condition, other } => condition.select(self.is_live(other, block, is_heap), was),
            _ => was,
        };
        self.lives.insert((moment, block), live);
        live
    }

    /// A term that is the same for two moments only if the same was done before them.
    pub fn version(&mut self, moment: Moment, with_locals: bool) -> Term<'t> {
        const BITS: u32 = 32;
        if let Some(&version) = self.versions.get(&(moment, with_locals)) {
            return version;
        }
        let terms = self.world.terms;
        let Some((before, change)) = self.step(moment) else { return terms.number(BITS, 0) };
        let old = self.version(before, with_locals);
        let after = |name: &str, block: Term<'t>, parts: Vec<Term<'t>>| {
            let new = terms.apply(name, BITS, &[vec![old, block], parts].concat());
            (is_local(block) & terms.truth(!with_locals)).select(old, new)
        };
        let version = match *change {
            Change::Store { at, ref bytes, .. } => {
                after("stored", at.block, bytes.iter().flat_map(|byte| byte.terms()).chain([at.offset]).collect())
            }
            Change::Fill { at, size, byte } => {
                after("filled", at.block, [&byte.terms()[..], &[at.offset, size]].concat())
            }
            Change::Copy { at, size, from } => {
                let contents = is_local(from.block).select(self.version(before, true), old);
                after("copied", at.block, vec![at.offset, size, from.block, from.offset, contents])
            }
            Change::Birth { block, byte } => after("born", block, byte.into_iter().flat_map(Byte::terms).collect()),
            Change::Death { block } => after("died", block, Vec::new()),
            Change::Call { number, .. } => terms.apply("called", BITS, &[old, number]),
            Change::Join { condition, other } => condition.select(self.version(other, with_locals), old),
        };
        self.versions.insert((moment, with_locals), version);
        version
    }
}
