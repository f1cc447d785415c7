//! Calls of unknown functions, and other instructions whose effect is unknown.
//!
//! All that a call does is an unknown function of its *key*. For a call that may write memory the key is how many such
//! calls came before it, and the checker shows separately that both sides make the same nth call. For any other call
//! the key is made of the callee, the arguments and the memory that it can read.

use palisade_ir::{self as ir, Align, AttrKind, AttrSetData, Call, ConstantKind, InstId, Op, Result, TailKind, Type};
use palisade_semantics::{Bits, Lane, Model};
use rustc_hash::FxHashMap;

use super::attribute::{READ, WRITE, tags};
use super::{Effects, Run, library, observe, unsupported};
use crate::describe::describe;
use crate::logic::Term;
use crate::memory::{Blocks, Byte, Change, Frees, includes};
use crate::value::{Place, Scalar, TAG_BITS, Tags, Undefs, Value, scalar_types};
use crate::world::{BLOCK_BITS, is_local};

const KEY_BITS: u32 = 32;
const BYVAL_LIMIT_BYTES: u64 = 1024;

/// Attributes of a call that are not modelled. The target may only keep those that the source has.
const OPAQUE_ATTRIBUTES: &[AttrKind] = {
    use AttrKind::*;
    &[
        AllocKind,
        AllocSize,
        Captures,
        DeadOnReturn,
        DeadOnUnwind,
        InAlloca,
        InReg,
        Initializes,
        Nest,
        NoAlias,
        NoCallback,
        NoCreateUndefOrPoison,
        NoFree,
        NoRecurse,
        NoSync,
        Preallocated,
        SignExt,
        StructRet,
        Writable,
        ZeroExt,
    ]
};

/// Those of them without which a run may do what is really ruled out.
const RESTRICTING_ATTRIBUTES: &[AttrKind] = {
    use AttrKind::*;
    &[AllocKind, AllocSize, DeadOnReturn, Initializes, NoAlias, NoCallback, NoCreateUndefOrPoison]
};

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
    /// Whether an optimiser might move or remove it on grounds that are not modelled.
    pub is_movable: bool,
    pub is_speculatable: bool,
    pub memory: Vec<View<'t>>,
}

/// The attributes of a call site and of its callee.
struct Site<'a> {
    module: &'a ir::Module,
    lists: Vec<&'a ir::AttrListData>,
    /// Set for the intrinsics that only mark an event.
    implied: Option<(Effects, &'static [AttrKind])>,
}

impl<'a> Site<'a> {
    fn sets(&self, pick: impl Fn(&ir::AttrListData) -> ir::AttrSet) -> Vec<&'a AttrSetData> {
        self.lists.iter().map(|list| &self.module.attributes[pick(list)]).collect()
    }

    fn has(&self, kind: AttrKind) -> bool {
        self.implied.is_some_and(|implied| implied.1.contains(&kind))
            || self.sets(|list| list.function).iter().any(|set| set.has(kind))
    }

    /// Each attribute, with where it stands.
    fn attributes(&self) -> impl Iterator<Item = (usize, &'a ir::Attribute)> {
        let sets = self
            .lists
            .iter()
            .flat_map(|list| [&list.function, &list.result].into_iter().chain(&list.params).enumerate());
        sets.flat_map(|(position, &set)| {
            self.module.attributes[set].attributes().iter().map(move |each| (position, each))
        })
    }
}

impl<'a, 't> Run<'a, 't> {
    /// The result of a `call` or an `invoke`, and whether an `invoke` throws.
    pub(super) fn call(&mut self, inst: InstId) -> Result<(Value<'t>, Term<'t>)> {
        let (module, ty) = (self.module, self.body.insts[inst].ty);
        let call = self.body.as_call(inst).expect("only for calls");
        let callee = module.as_global(call.callee).filter(|&callee| module.globals[callee].as_function().is_some());
        let implied = callee.and_then(|callee| library::mere_event(module.global_name(callee)));
        let mut site = Site { module, lists: vec![&module.attributes[call.site.attributes]], implied };
        if let Some((global, function)) =
            callee.map(|callee| &module.globals[callee]).and_then(|it| Some((it, it.as_function()?)))
        {
            if global.value_type != call.site.function_type || function.convention != call.site.convention {
                self.gap_if(self.truth(true), "a call that does not match its callee");
            } else {
                site.lists.push(&module.attributes[function.attributes]);
            }
        }
        if site.has(AttrKind::ReturnsTwice) {
            return unsupported("a call that returns twice");
        }
        // Metadata that is not modelled matters even if the call never returns.
        self.apply_metadata(inst, Value::default())?;
        let mut arguments = Vec::new();
        for (index, &argument) in call.arguments.iter().enumerate() {
            let (value, sets) = (self.value(argument)?, site.sets(|list| list.param(index)));
            let is_copied = sets.iter().any(|set| set.has(AttrKind::ByVal));
            arguments.push(self.apply_attributes(
                if is_copied { &[] } else { &sets },
                value,
                self.type_of(argument),
                "an argument",
            )?);
        }
        if matches!(call.site.tail, Some(TailKind::Tail | TailKind::MustTail)) {
            let is_passed =
                |index: &usize| !site.sets(|list| list.param(*index)).iter().any(|set| set.has(AttrKind::ByVal));
            let passed = (0..arguments.len()).filter(is_passed).flat_map(|index| arguments[index].iter());
            let blocks =
                passed.filter_map(|scalar| Some([self.truth(true), scalar.provenance?.block])).chain(self.escaped());
            let on_stack = self.world.terms.any(blocks.map(|[condition, block]| condition & self.is_on_stack(block)));
            self.gap_if(on_stack, "a `tail` call that can reach the stack");
        }
        let known = match callee.filter(|_| site.lists.len() == 2) {
            Some(callee) => {
                self.builtin(inst, callee, &arguments, site.has(AttrKind::NoBuiltin) && !site.has(AttrKind::Builtin))?
            }
            None => None,
        };
        let (value, throws) = match known {
            Some(value) => (value, self.truth(false)),
            None => self.unknown_call(inst, call, &site, &arguments)?,
        };
        let outer = self.guard;
        self.guard = outer & !throws;
        self.undefined_if(self.truth(site.has(AttrKind::NoReturn)), "a `noreturn` call returns");
        let value = self.apply_attributes(&site.sets(|list| list.result), value, ty, "a result")?;
        let value = self.apply_metadata(inst, value)?;
        self.guard = outer;
        Ok((value, throws))
    }

    fn unknown_call(
        &mut self,
        inst: InstId,
        call: Call<'_>,
        site: &Site<'a>,
        arguments: &[Value<'t>],
    ) -> Result<(Value<'t>, Term<'t>)> {
        let mut event = self.new_event(inst);
        self.name_callee(&mut event, call)?;
        event.effects = site.implied.map_or_else(|| Effects::of(&site.sets(|list| list.function)), |implied| implied.0);
        event.is_movable = site.implied.is_none() && (event.effects != Effects::ANY || site.has(AttrKind::WillReturn));
        event.is_speculatable = site.has(AttrKind::Speculatable);
        for (position, attribute) in site.attributes() {
            let Some(kind) = attribute.kind().filter(|kind| OPAQUE_ATTRIBUTES.contains(kind)) else { continue };
            event
                .opaque_attributes
                .push(format!("{position} {}", describe(self.module, |text| text.attribute(attribute))));
            self.doubt_if(
                self.truth(RESTRICTING_ATTRIBUTES.contains(&kind) && site.implied.is_none()),
                &format!("`{kind}` is not modelled"),
            );
        }
        let mut returned = None;
        for (index, value) in arguments.iter().enumerate() {
            let sets = site.sets(|list| list.param(index));
            match sets.iter().find_map(|set| set.ty(AttrKind::ByVal)) {
                Some(ty) => self.pass_copy(&mut event, value[0], ty, &sets)?,
                None => event.pass(value, tags(&sets)),
            }
            returned = returned.or(sets.iter().any(|set| set.has(AttrKind::Returned)).then_some(value));
        }
        for &operand in &self.body.operands(inst)[1 + arguments.len()..] {
            event.pass(&self.value(operand)?, Tags::empty());
        }
        if !call.site.bundles.is_empty() {
            self.doubt_if(self.truth(true), "operand bundles are not modelled");
            self.gap_if(self.truth(true), "an operand bundle");
        }
        let catches = matches!(self.body.insts[inst].op, Op::Invoke(_)) && !site.has(AttrKind::NoUnwind);
        if catches {
            event.signature += &self.describe_landing(inst);
        }
        self.check_own_effects(&event);
        let key = self.perform(event, !site.has(AttrKind::NoFree), !site.has(AttrKind::NoUnwind));
        let throws = self.finish_call(key, site, catches);
        let ty = self.body.insts[inst].ty;
        let mut value = self.unknown_value("result", key, ty)?;
        if let Some(argument) = returned {
            let is_it = argument
                .iter()
                .zip(value.iter())
                .map(|(a, b)| a.lane.is_poison() | (a.equals(*b) & !b.lane.is_poison()));
            let differs = !self.world.terms.all(is_it);
            self.undefined_if(differs & !throws, "a call does not return its `returned` argument");
            value = argument.clone();
        }
        Ok((self.with_fast_math(value, ty, call.site.flags)?, throws))
    }

    fn new_event(&self, inst: InstId) -> Event<'t> {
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
            opaque_attributes: Vec::new(),
            is_movable: false,
            is_speculatable: false,
            memory: Vec::new(),
        }
    }

    fn name_callee(&mut self, event: &mut Event<'t>, call: Call<'_>) -> Result<()> {
        let (module, body) = (self.module, self.body);
        event.signature = describe(module, |text| {
            text.ty(call.site.function_type);
            for &argument in call.arguments {
                text.ty(body.type_of(module, argument));
                argument.as_metadata().into_iter().for_each(|_| text.operand(body, argument, &FxHashMap::default()));
            }
        }) + &format!("{:?}", call.site.convention);
        if let Some(asm) =
            call.callee.as_constant().filter(|&it| matches!(module.constants[it].kind, ConstantKind::InlineAsm(_)))
        {
            self.doubt_if(self.truth(true), "inline assembly is not modelled");
            event.signature += &describe(module, |text| text.constant(asm));
            event.name = Some("inline assembly".into());
            return Ok(());
        }
        let pointer = self.value(call.callee)?[0];
        let pointer = self.well_defined(pointer, "a callee");
        self.undefined_if(self.is_null(pointer) & self.truth(!self.world.null_is_valid), "a callee is null");
        let direct = module.as_global(call.callee).filter(|&callee| module.globals[callee].as_function().is_some());
        let address = self.address(pointer, direct.is_none()).bits;
        event.address = Some(address);
        let Some(callee) = direct else {
            self.world.callees.borrow_mut().push([self.guard, address]);
            return Ok(());
        };
        let name = module.display_global(callee).to_string();
        if !module.globals[callee].is_declaration() || library::has_known_meaning(module.global_name(callee)) {
            self.doubt_if(self.truth(true), &format!("the verdict may depend on what {name} does"));
        }
        event.name = Some(name);
        Ok(())
    }

    fn describe_landing(&self, invoke: InstId) -> String {
        let body = self.body;
        let target = body.operands(invoke).last().and_then(|target| target.as_block()).expect("an invoke has targets");
        let pad = body.blocks[target].insts.iter().find(|&&inst| matches!(body.insts[inst].op, Op::LandingPad { .. }));
        describe(self.module, |text| {
            pad.into_iter().for_each(|&pad| text.operation(body, pad));
            let personality =
                self.module.globals[self.function.id].as_function().and_then(|function| function.personality);
            let clauses = pad.into_iter().flat_map(|&pad| body.operands(pad)).filter_map(|clause| clause.as_constant());
            clauses.chain(personality).for_each(|constant| text.constant(constant));
        })
    }

    fn pass_copy(&mut self, event: &mut Event<'t>, pointer: Scalar<'t>, ty: Type, sets: &[&AttrSetData]) -> Result<()> {
        let size = self.size_of(ty)?;
        if size > BYVAL_LIMIT_BYTES {
            return unsupported(format_args!("a `byval` argument of more than {BYVAL_LIMIT_BYTES} bytes"));
        }
        let align = sets.iter().find_map(|set| Align::from_bytes(set.int(AttrKind::Alignment)?)).unwrap_or(Align::ONE);
        let at = self.access(pointer, self.world.offset(size), align, READ);
        let bytes = self.read(at, size, align);
        event.signature += &format!(" byval {} {size}", event.arguments.len());
        event.copied.extend(bytes.into_iter().map(Self::observe_byte));
        Ok(())
    }

    /// A callee must keep the promises of the function that calls it, which is not modelled.
    fn check_own_effects(&self, event: &Event<'t>) {
        let own = Effects::of(&[self.own_attributes()]);
        let is_limited = !event.effects.is_within(own) || (event.writes && self.own_attributes().has(AttrKind::NoFree));
        let tagged = event
            .arguments
            .iter()
            .zip(&event.site_tags)
            .map(|([scalar, _], &site)| scalar.is_tagged(!site - Tags::ARGUMENT));
        self.doubt_if(
            self.truth(is_limited) | self.world.terms.any(tagged),
            "how a function's attributes limit its callees is not modelled",
        );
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
    fn perform(&mut self, mut event: Event<'t>, may_free: bool, may_throw: bool) -> Term<'t> {
        let (effects, terms) = (event.effects, self.world.terms);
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
        event.writes = effects.all() & WRITE != 0;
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
        parts.extend(event.copied.iter().flatten().flat_map(|byte| [byte.lane.bits, byte.lane.poison, byte.block]));
        if event.effects.all() != 0 {
            let reads_locals = read.iter().any(|[_, block]| !is_local(*block).never());
            parts.push(self.memory.version(self.state.moment, reads_locals));
        }
        self.world.terms.apply(&format!("call {}", event.signature), KEY_BITS, &parts)
    }

    /// The call may never come back. Returns whether it throws an exception that is caught here.
    fn finish_call(&mut self, key: Term<'t>, site: &Site<'_>, catches: bool) -> Term<'t> {
        let terms = self.world.terms;
        let hangs = terms.apply("hangs", 1, &[key]);
        let throws = terms.apply("throws", 1, &[key]) & !hangs;
        let [must_end, must_not_throw] =
            [AttrKind::WillReturn, AttrKind::NoUnwind].map(|kind| terms.truth(site.has(kind)));
        let unwinds = throws & terms.truth(!catches);
        self.undefined_if(
            hangs & (must_end | self.promises(AttrKind::WillReturn)),
            "a call never ends in spite of `willreturn`",
        );
        self.undefined_if(
            (throws & must_not_throw) | (unwinds & self.promises(AttrKind::NoUnwind)),
            "a call throws in spite of `nounwind`",
        );
        let ends = must_end | self.promises(AttrKind::WillReturn);
        self.world.minor_doubt(self.guard & unwinds & ends, "a `willreturn` call might throw");
        self.state.running = self.state.running & !(hangs & !must_end) & !(unwinds & !must_not_throw);
        self.guard = self.state.guard();
        self.state.payload = catches.then(|| [Scalar::defined(key)].into());
        throws & terms.truth(catches)
    }

    /// The value of a `landingpad`.
    pub(super) fn caught(&mut self, ty: Type) -> Result<Value<'t>> {
        // Only an `invoke` that cannot throw leaves no key, and then control does not get here.
        let key = self.state.payload.take().map_or(self.world.terms.number(KEY_BITS + 1, 0), |key| key[0].lane.bits);
        self.unknown_value("exception", key, ty)
    }

    fn unknown_value(&mut self, name: &str, key: Term<'t>, ty: Type) -> Result<Value<'t>> {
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

    fn observe_byte(byte: Byte<'t>) -> [Byte<'t>; 2] {
        [(); 2].map(|()| {
            let mut again = Undefs::Again.rewriter();
            let lane = Lane { bits: again(byte.lane.bits), poison: again(byte.lane.poison) };
            Byte { lane, block: again(byte.block), ..byte }
        })
    }
}

impl<'t> Event<'t> {
    fn pass(&mut self, value: &[Scalar<'t>], tags: Tags) {
        self.arguments.extend(observe(value));
        self.site_tags.resize(self.arguments.len(), tags);
    }

    /// All that the callee must not do with each argument.
    pub fn restrictions(&self) -> impl Iterator<Item = Term<'t>> {
        self.arguments.iter().zip(&self.site_tags).map(|([scalar, _], site)| {
            let tags = |tags: Tags| scalar.lane.bits.constant(TAG_BITS, tags.bits().into());
            scalar.provenance.map_or(tags(Tags::empty()), |own| (own.tags & !tags(Tags::ARGUMENT)) | tags(*site))
        })
    }
}
