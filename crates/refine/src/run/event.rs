//! Events: calls of unknown functions, and other instructions whose effect is unknown.
//!
//! All that a call does is an unknown function of its *key*. For a call that may write memory the key is how many such
//! calls came before it, and the checker shows separately that both sides make the same nth call. For any other call
//! the key is made of the callee, the arguments and the memory that it can read.

use palisade_ir::{InstId, Op, Result, Type};
use palisade_semantics::{Bits, Lane, Model};

use super::alias::type_tag;
use super::attribute::{READ, WRITE};
use super::{Effects, Run, observe};
use crate::describe::describe;
use crate::logic::Term;
use crate::memory::{Blocks, Byte, Change, Frees, includes};
use crate::value::{Place, Scalar, TAG_BITS, Tags, Undefs, Value, scalar_types};
use crate::world::{BLOCK_BITS, is_local};

const KEY_BITS: u32 = 32;

/// One block of memory, at the offset of the witness, as other code finds it.
pub struct View<'t> {
    pub block: Term<'t>,
    /// Whether it may matter, and whether it surely can.
    pub is_visible: Term<'t>,
    pub is_readable: Term<'t>,
    pub is_live: Term<'t>,
    pub bytes: [Byte<'t>; 2],
}

pub struct Event<'t> {
    pub inst: InstId,
    pub guard: Term<'t>,
    pub key: Term<'t>,
    pub writes: bool,
    /// The function or instruction, unless the call is indirect.
    pub name: Option<String>,
    /// The address of the callee, if it has one.
    pub address: Option<Term<'t>>,
    pub signature: String,
    pub arguments: Vec<[Scalar<'t>; 2]>,
    /// For each of those, the tags that the call site adds.
    pub site_tags: Vec<Tags>,
    /// The contents of `byval` arguments.
    pub copied: Vec<[Byte<'t>; 2]>,
    pub effects: Effects,
    pub opaque_attributes: Vec<String>,
    /// Whether it has a result or writes memory, and so could pass on a pointer that it is given.
    pub may_keep_arguments: bool,
    /// Whether an optimiser might move or remove it on grounds that are not modelled.
    pub is_movable: bool,
    pub is_speculatable: bool,
    pub memory: Vec<View<'t>>,
}

impl<'t> Run<'_, 't> {
    pub(super) fn new_event(&self, inst: InstId) -> Event<'t> {
        Event {
            inst,
            guard: self.guard,
            key: self.world.terms.number(KEY_BITS, 0),
            writes: true,
            name: None,
            address: None,
            signature: String::new(),
            arguments: Vec::new(),
            site_tags: Vec::new(),
            copied: Vec::new(),
            effects: Effects::ANY,
            opaque_attributes: Vec::from_iter(type_tag(self.function, inst)),
            may_keep_arguments: true,
            is_movable: false,
            is_speculatable: false,
            memory: Vec::new(),
        }
    }

    /// An instruction that may do anything, as a call of an unknown function may.
    pub(super) fn opaque(&mut self, inst: InstId) -> Result<Value<'t>> {
        let (body, mut event) = (self.body, self.new_event(inst));
        let name = match body.insts[inst].op {
            op @ (Op::Load(_) | Op::Store(_)) => format!("a volatile or atomic `{}`", op.keyword()),
            op => format!("`{}`", op.keyword()),
        };
        self.doubt_if(self.truth(true), &format!("{name} is not modelled"));
        event.name = Some(name);
        event.signature = describe(self.module, |text| {
            text.operation(body, inst);
            body.operands(inst).iter().for_each(|&operand| text.ty(body.type_of(self.module, operand)));
        });
        for &operand in body.operands(inst) {
            event.pass(&self.value(operand)?, Tags::empty());
        }
        let key = self.perform(event, false, false);
        let value = self.unknown_value("result", key, body.insts[inst].ty)?;
        self.apply_metadata(inst, value)
    }

    /// Records the event, lets it change memory, and returns its key.
    pub(super) fn perform(&mut self, mut event: Event<'t>, may_free: bool, may_throw: bool) -> Term<'t> {
        let (effects, terms) = (event.effects, self.world.terms);
        event.writes = effects.all() & WRITE != 0;
        event.may_keep_arguments = event.writes || may_throw || self.body.insts[event.inst].ty != Type::VOID;
        event.leaked_arguments().for_each(|(_, scalar)| self.note_leak(scalar));
        let (mut read, mut written) = (Blocks::new(), Blocks::new());
        for (&[scalar, _], &tags) in event.arguments.iter().zip(&event.site_tags) {
            let Some(provenance) = scalar.provenance else { continue };
            if tags.contains(Tags::NO_CAPTURE) {
                drop(self.expose(scalar))
            } else {
                self.escape(scalar)
            }
            let block = [terms.truth(true), Undefs::Frozen.rewriter()(provenance.block)];
            read.extend((effects.arguments & READ != 0 && !tags.contains(Tags::NO_READ)).then_some(block));
            written.extend((effects.arguments & WRITE != 0 && !tags.contains(Tags::NO_WRITE)).then_some(block));
        }
        let escaped = self.escaped();
        self.doubt_if(self.state.escaped_loosely, "whether a local has escaped is not known");
        read.extend(escaped.iter().filter(|_| effects.other & READ != 0));
        written.extend(escaped.iter().filter(|_| effects.other & WRITE != 0));
        if event.writes || may_throw {
            event.memory = self.views(|block| {
                let is_outside = !block.sign();
                let is_readable = (is_outside & terms.truth(effects.other & READ != 0)) | includes(&read, block);
                let is_open = is_outside & terms.truth(effects.other != 0 || may_throw);
                [is_open | is_readable | includes(&written, block), is_readable]
            });
        }
        let number = self.state.calls;
        event.key = if event.writes { number.zext(KEY_BITS) } else { self.key_of_pure(&event, &read) };
        if event.writes {
            let outside = effects.other & WRITE != 0;
            let frees = match (may_free, effects.hidden & WRITE) {
                (false, _) => Frees::Nothing,
                (true, 0) => Frees::WhatItWrites,
                (true, _) => Frees::PerhapsMore,
            };
            self.change(Change::Call { number, outside, blocks: written, escaped, frees });
            self.state.calls = number + number.like(1);
        }
        let key = terms.truth(event.writes).concat(event.key);
        self.behaviour.events.push(event);
        key
    }

    fn key_of_pure(&mut self, event: &Event<'t>, read: &Blocks<'t>) -> Term<'t> {
        let mut parts: Vec<_> = event.address.into_iter().collect();
        parts.extend(event.arguments.iter().flatten().flat_map(|scalar| scalar.terms()));
        parts.extend(event.copied.iter().flatten().flat_map(|byte| byte.terms()));
        if event.effects.all() != 0 {
            let reads_locals = read.iter().any(|[_, block]| !is_local(*block).never());
            parts.push(self.memory.version(self.state.moment, reads_locals));
        }
        self.world.terms.apply(&format!("call {}", event.signature), KEY_BITS, &parts)
    }

    /// The value of a `landingpad`.
    pub(super) fn caught(&mut self, ty: Type) -> Result<Value<'t>> {
        // Only an `invoke` that cannot throw leaves no key, and then control does not get here.
        let key = self.state.payload.take().map_or(self.world.terms.number(KEY_BITS + 1, 0), |key| key[0].lane.bits);
        self.unknown_value("exception", key, ty)
    }

    pub(super) fn unknown_value(&mut self, name: &str, key: Term<'t>, ty: Type) -> Result<Value<'t>> {
        let unknown = |(index, ty): (usize, Type)| {
            let part =
                |part: &str, width: u32| self.world.terms.apply(&format!("{name} {index} {part}"), width, &[key]);
            let width = self.width(ty);
            let poison = part("poison", if self.world.model == Model::Llvm { 1 } else { width }).sext(width);
            let lane = Lane { bits: part("bits", width), poison };
            if ty == Type::PTR {
                Scalar { lane, ..self.foreign_pointer(part("block", BLOCK_BITS), lane.bits) }
            } else {
                lane.into()
            }
        };
        Ok(scalar_types(self.module, ty)?.into_iter().enumerate().map(unknown).collect())
    }

    /// The caller sees all but the stack.
    pub(super) fn views_on_return(&mut self) -> Vec<View<'t>> {
        let on_heap = |&[_, block]: &[Term<'t>; 2]| self.is_heap(block).holds();
        let escaped: Blocks<'t> = self.escaped().into_iter().filter(on_heap).collect();
        let may_allocate = Effects::of(&[self.own_attributes()]).hidden == READ | WRITE;
        let allocates = self.world.terms.any(escaped.iter().map(|&[condition, _]| condition));
        self.gap_if(
            allocates & self.truth(!may_allocate),
            "an allocation that outlives a function with limits on memory",
        );
        let is_sure = !self.state.escaped_loosely;
        self.views(|block| {
            [!block.sign() | includes(&escaped, block), !block.sign() | (includes(&escaped, block) & is_sure)]
        })
    }

    /// `visibility` says whether a block may matter, and whether it surely can.
    fn views(&mut self, visibility: impl Fn(Term<'t>) -> [Term<'t>; 2]) -> Vec<View<'t>> {
        let [outside, offset] = self.world.witness;
        let shared = self.behaviour.locals.iter().filter(|local| local.is_shared()).map(|local| local.block);
        let mut views = Vec::new();
        for block in Vec::from_iter([outside].into_iter().chain(shared)) {
            let [is_visible, is_readable] = visibility(block);
            if !is_visible.never() {
                let is_inside = if block == outside { self.truth(true) } else { offset.ult(self.block_size(block)) };
                let bytes = Self::observe_byte(self.memory.read(self.state.moment, Place { block, offset }.into()));
                views.push(View {
                    block,
                    is_visible: is_visible & is_inside,
                    is_readable,
                    is_live: self.is_live(block),
                    bytes,
                });
            }
        }
        views
    }

    pub(super) fn observe_byte(byte: Byte<'t>) -> [Byte<'t>; 2] {
        [(); 2].map(|()| {
            let mut again = Undefs::Again.rewriter();
            let lane = Lane { bits: again(byte.lane.bits), poison: again(byte.lane.poison) };
            Byte { lane, block: again(byte.block), ..byte }
        })
    }
}

impl<'t> Event<'t> {
    pub(super) fn pass(&mut self, value: &[Scalar<'t>], tags: Tags) {
        self.arguments.extend(observe(value));
        self.site_tags.resize(self.arguments.len(), tags);
    }

    /// The arguments that may turn up again, with their positions.
    pub fn leaked_arguments(&self) -> impl Iterator<Item = (usize, Scalar<'t>)> {
        let may_leak = |index: &usize| self.may_keep_arguments && !self.site_tags[*index].contains(Tags::NO_CAPTURE);
        (0..self.arguments.len()).filter(may_leak).map(|index| (index, self.arguments[index][0]))
    }

    /// All that the callee must not do with each argument.
    pub fn restrictions(&self) -> impl Iterator<Item = Term<'t>> {
        self.arguments.iter().zip(&self.site_tags).map(|([scalar, _], site)| {
            let tags = |tags: Tags| scalar.lane.bits.constant(TAG_BITS, tags.bits().into());
            scalar.provenance.map_or(tags(Tags::empty()), |own| (own.tags & !tags(Tags::ARGUMENT)) | tags(*site))
        })
    }
}
