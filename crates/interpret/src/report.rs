//! Says why a program was stopped, in terms of its source.

use palisade_ir::debug_info::{Key, Node};
use palisade_ir::{
    Body, DebugRecord, GlobalId, InstId, LocationFields, MetadataId, MetadataOperand, Module, Op, Place, Value,
};

use crate::frame::Frame;
use crate::machine::Machine;
use crate::origin::{Cause, Event, Site};
use crate::stop::Fault;

/// Chains of scopes and of inlined calls are cut here, since faulty debug information may have cycles.
const CHAIN_LIMIT: usize = 256;
/// A backtrace has this many of the innermost calls at most.
const BACKTRACE_LIMIT: usize = 64;

#[derive(Clone, Debug)]
pub struct Report {
    pub message: String,
    /// The innermost call first. Never empty.
    pub backtrace: Vec<Spot>,
    /// How many outer calls are left out of the backtrace.
    pub omitted_calls: usize,
    /// The history of the value or the object, earliest first.
    pub trail: Vec<(String, Spot)>,
}

/// A point in the program.
#[derive(Clone, Debug)]
pub struct Spot {
    /// The name of the function or variable.
    pub symbol: String,
    /// The file, line and column that debug information gives. The column may be 0.
    pub source: Option<(String, u32, u32)>,
    pub place: Place,
}

impl Machine<'_> {
    pub fn report(&self, fault: Fault) -> Report {
        let shown = self.frames.iter().rev().take(BACKTRACE_LIMIT).map(Frame::site);
        let sites = shown.chain(self.frames.is_empty().then_some(self.resting_site));
        let events = fault.origin.map(|origin| self.memory.origins.trail(origin)).unwrap_or_default();
        let events = events.into_iter().map(|event| (self.describe(event), event.site));
        let notes = fault.notes.into_iter().map(|(text, site)| (text.to_owned(), site));
        Report {
            message: fault.message,
            backtrace: sites.flat_map(|site| self.spots(site)).collect(),
            omitted_calls: self.frames.len().saturating_sub(BACKTRACE_LIMIT),
            trail: notes.chain(events).map(|(text, site)| (text, self.spots(site).swap_remove(0))).collect(),
        }
    }

    fn describe(&self, event: Event) -> String {
        match event.cause {
            Cause::Uninitialised => "it comes from memory that was allocated here, and not written".into(),
            Cause::UndefConstant => "it comes from this `undef`".into(),
            Cause::PoisonConstant => "it comes from this `poison`".into(),
            Cause::Operation => format!("the poison is made here, by `{}`", self.operation_name(event.site)),
            Cause::OutOfBounds => "the poison is made here, by `getelementptr inbounds` outside its object".into(),
            Cause::AddressWrapped => "the poison is made here, by a `getelementptr` that must not wrap".into(),
            Cause::OutsideLifetime => "the poison is made here, by a load from a variable outside its lifetime".into(),
            Cause::NoResult => "the poison is made here, as the result of a function that has none".into(),
            Cause::Broken(promise) => format!("the poison is made here, where a value breaks `{promise}`"),
            Cause::Stored => "it is stored here".into(),
        }
    }

    fn body_at(&self, site: Site) -> Option<(&Body, InstId)> {
        Some((&self.functions[site.global].as_ref()?.code.body, site.inst?))
    }

    fn operation_name(&self, site: Site) -> String {
        let Some((body, inst)) = self.body_at(site) else { return "a constant expression".into() };
        if let Some(callee) = body.as_call(inst).and_then(|call| self.module.as_global(call.callee)) {
            return self.module.display_global(callee).to_string();
        }
        let op = body.insts[inst].op;
        let (Op::Binary(_, flags)
        | Op::Cast(_, flags)
        | Op::ICmp(_, flags)
        | Op::FCmp(_, flags)
        | Op::FNeg(flags)
        | Op::Select(flags)) = op
        else {
            return op.keyword().into();
        };
        flags.iter_names().fold(op.keyword().into(), |text, flag| format!("{text} {}", flag.0.to_lowercase()))
    }

    /// The site, and then the calls that it was inlined through.
    fn spots(&self, site: Site) -> Vec<Spot> {
        let (module, global) = (self.module, &self.module.globals[site.global]);
        let symbol = module.display_global(site.global).to_string();
        let Some((body, inst)) = self.body_at(site) else {
            return vec![Spot { symbol, source: declaration(module, site.global), place: global.place }];
        };
        let place = body.place(inst);
        let described = if let Op::Alloca { .. } = body.insts[inst].op { variable_record(body, inst) } else { None };
        let innermost =
            body.location(described.unwrap_or(inst)).and_then(|id| module.location_fields(body.locations[id]));
        let outer = |location: &LocationFields| module.debug_node(location.inlined_at?)?.as_location();
        let spot = |location: LocationFields| Spot {
            symbol: function_name(module, location.scope).unwrap_or_else(|| symbol.clone()),
            source: module
                .debug_node(location.scope)
                .and_then(|scope| in_file(module, scope, location.line, location.column.into())),
            place,
        };
        let spots = Vec::from_iter(std::iter::successors(innermost, outer).take(CHAIN_LIMIT).map(spot));
        if spots.is_empty() { vec![Spot { symbol, source: None, place }] } else { spots }
    }
}

/// The record that says which variable an `alloca` holds.
fn variable_record(body: &Body, alloca: InstId) -> Option<InstId> {
    let wanted = MetadataOperand::Value(alloca.into());
    let is_alloca = |value: &Value| value.as_metadata().is_some_and(|id| body.metadata_operands[id] == wanted);
    body.all_insts().find(|&inst| {
        matches!(body.insts[inst].op, Op::Debug(DebugRecord::Declare | DebugRecord::Assign))
            && body.operands(inst).iter().any(is_alloca)
    })
}

fn declaration(module: &Module, global: GlobalId) -> Option<(String, u32, u32)> {
    let dbg = module.names.find("dbg")?;
    let attachment = module.globals[global].attachments.iter().find(|attachment| attachment.kind == dbg)?;
    let node = module.debug_node(attachment.node)?;
    let node = node.reference(Key::Var).and_then(|variable| module.debug_node(variable)).unwrap_or(node);
    in_file(module, node, node.number(Key::Line) as u32, 0)
}

fn in_file(module: &Module, node: Node, line: u32, column: u32) -> Option<(String, u32, u32)> {
    let file = module.debug_node(node.reference(Key::File)?)?;
    (line != 0).then(|| (module.names.lossy(file.string(Key::Filename)).into_owned(), line, column))
}

fn function_name(module: &Module, scope: MetadataId) -> Option<String> {
    let scopes =
        std::iter::successors(module.debug_node(scope), |scope| module.debug_node(scope.reference(Key::Scope)?));
    let name = scopes.take(CHAIN_LIMIT).map(|scope| scope.string(Key::Name)).find(|name| !name.is_empty())?;
    Some(module.names.lossy(name).into_owned())
}
