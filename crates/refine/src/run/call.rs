//! Calls: what their attributes say, and how one of an unknown function becomes an event.

use palisade_ir::{Align, AttrKind, AttrSetData, Call, ConstantKind, InstId, Op, Result, TailKind, Type};

use rustc_hash::FxHashMap;

use super::attribute::{READ, tags};
use super::site::Site;
use super::{Effects, Event, Run, library, unsupported};
use crate::describe::describe;
use crate::logic::Term;
use crate::opaque::{ABI_ATTRIBUTES, OPAQUE_ATTRIBUTES, RESTRICTING_ATTRIBUTES};
use crate::value::{Scalar, Tags, Value};

const BYVAL_LIMIT_BYTES: u64 = 1024;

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
            Some(callee) => self.builtin(inst, callee, &site, &arguments)?,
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
        event.signature += &self.describe_passing(call, site);
        event.opaque_attributes.extend(site.describe(|kind| OPAQUE_ATTRIBUTES.contains(&kind)));
        for kind in site.attributes().filter_map(|(_, attribute)| attribute.kind()) {
            if RESTRICTING_ATTRIBUTES.contains(&kind) && site.implied.is_none() {
                self.doubt_if(self.truth(true), &format!("`{kind}` is not modelled"));
            }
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
            event.effects = Effects::ANY;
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
            let differs = self.is_other_value(argument, &value);
            self.undefined_if(differs & !throws, "a call does not return its `returned` argument");
            value = argument.clone();
        }
        Ok((self.with_fast_math(value, ty, call.site.flags)?, throws))
    }

    fn name_callee(&mut self, event: &mut Event<'t>, call: Call<'_>) -> Result<()> {
        let (module, body) = (self.module, self.body);
        event.signature = describe(module, |text| {
            text.ty(call.site.function_type);
            for &argument in call.arguments {
                text.ty(body.type_of(module, argument));
                argument.as_metadata().into_iter().for_each(|_| text.operand(body, argument, &FxHashMap::default()));
            }
        });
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
        let has_body = !module.globals[callee].is_declaration() && !self.setting.opaque_callees;
        if has_body || library::has_known_meaning(module.global_name(callee)) {
            self.doubt_if(self.truth(true), &format!("the verdict may depend on what {name} does"));
        }
        event.name = Some(name);
        Ok(())
    }

    /// What decides how the callee is reached and gets its arguments. `pass_copy` adds what matters of `byval`.
    fn describe_passing(&self, call: Call<'_>, site: &Site<'_>) -> String {
        let attributes = site.describe(|kind| ABI_ATTRIBUTES.contains(&kind) && kind != AttrKind::ByVal);
        let bundles = call.site.bundles.iter().map(|bundle| (&self.module.names[bundle.tag], bundle.operand_count));
        let must_jump = call.site.tail == Some(TailKind::MustTail);
        format!("{:?}", (call.site.convention, must_jump, attributes, Vec::from_iter(bundles)))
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
        event.signature += &format!(" byval {} {size} {}", event.arguments.len(), align.bytes());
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
}
