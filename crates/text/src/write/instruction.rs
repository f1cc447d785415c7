//! Instructions and debug records.

use palisade_ir::{
    Access, Body, CallSite, ConstantKind, Error, InstId, Op, Ordering, SyncScope, Type, TypeKind, Value,
};

use super::attribute::Group;
use super::printer::{AddressSpace, Label, Piece, Printer, Quoted, When, put};

/// What goes before the second line of an instruction that takes several.
const CONTINUATION: &str = "\n          ";

impl Printer<'_> {
    pub fn statement(&mut self, body: &Body, inst: InstId) {
        let location = body.location(inst).map(|id| body.locations[id]);
        if let Op::Debug(record) = body.insts[inst].op {
            put!(self, "    ", record.keyword(), "(");
            self.commas(body.operands(inst), |printer, &operand| printer.value(body, operand));
            match location {
                Some(location) => put!(self, ", ", location, ")\n"),
                None => self.fail(Error::invalid("a debug record needs a location").at(body.place(inst))),
            }
            return;
        }
        put!(self, "  ");
        if body.insts[inst].ty != Type::VOID {
            put!(self, "%");
            self.local_name(body, inst.into());
            put!(self, " = ");
        }
        if self.instruction(body, inst).is_none() {
            let message = format!("this `{}` has the wrong number of operands", body.insts[inst].op.keyword());
            self.fail(Error::invalid(message).at(body.place(inst)));
        }
        put!(self, location.map(|location| (", !dbg ", location)));
        body.attachments(inst).for_each(|attachment| put!(self, ", ", attachment));
        put!(self, "\n");
    }

    /// `None` if operands are missing, which only a module that was built in memory can have.
    fn instruction(&mut self, body: &Body, inst: InstId) -> Option<()> {
        let (op, ty, operands) = (body.insts[inst].op, body.insts[inst].ty, body.operands(inst));
        if let Some(call) = op.call_id() {
            return self.call(body, op, &body.calls[call], operands);
        }
        self.operation(op);
        put!(self, When(!operands.is_empty() || op == Op::Ret, " "));
        match op {
            Op::Ret if operands.is_empty() => put!(self, "void"),
            Op::Binary(..) | Op::ICmp(..) | Op::FCmp(..) => {
                self.typed_value(body, *operands.first()?);
                put!(self, ", ");
                self.value(body, *operands.get(1)?);
            }
            Op::Cast(..) | Op::VaArg => {
                self.typed_values(body, operands);
                put!(self, if op == Op::VaArg { ", " } else { " to " }, ty);
            }
            Op::Phi(_) => self.phi(body, ty, operands),
            Op::Switch => self.switch(body, operands)?,
            Op::IndirectBr => {
                self.typed_value(body, *operands.first()?);
                self.bracketed(body, ", ", &operands[1..]);
            }
            Op::GetElementPtr { source, .. } => {
                put!(self, source, ", ");
                self.typed_values(body, operands);
            }
            Op::Alloca { .. } | Op::Load(_) | Op::Store(_) | Op::Fence(..) | Op::CmpXchg { .. } | Op::AtomicRmw(..) => {
                self.memory_instruction(body, op, ty, operands)?;
            }
            Op::LandingPad { cleanup } => self.landing_pad(body, ty, cleanup, operands),
            Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad | Op::CatchRet | Op::CleanupRet => {
                self.funclet_instruction(body, op, operands)?;
            }
            Op::Ext(call) => self.extended(body, ty, &body.calls[call], operands)?,
            _ => self.typed_values(body, operands),
        }
        Some(())
    }

    fn bracketed(&mut self, body: &Body, before: &str, values: &[Value]) {
        put!(self, before, "[");
        self.typed_values(body, values);
        put!(self, "]");
    }

    fn phi(&mut self, body: &Body, ty: Type, operands: &[Value]) {
        put!(self, When(operands.is_empty(), " "), ty, When(!operands.is_empty(), " "));
        self.commas(operands.chunks(2), |printer, pair| {
            put!(printer, "[ ");
            printer.commas(pair, |printer, &value| printer.value(body, value));
            put!(printer, " ]");
        });
    }

    fn switch(&mut self, body: &Body, operands: &[Value]) -> Option<()> {
        let (head, cases) = operands.split_at_checked(2)?;
        self.typed_values(body, head);
        put!(self, " [");
        for case in cases.chunks(2) {
            put!(self, "\n    ");
            self.typed_values(body, case);
        }
        put!(self, "\n  ]");
        Some(())
    }

    fn memory_instruction(&mut self, body: &Body, op: Op, ty: Type, operands: &[Value]) -> Option<()> {
        let volatile = |access: Access| When(access.volatile, "volatile ");
        let atomic = |access: Access| When(access.ordering.is_some(), "atomic ");
        let access = match op {
            Op::Alloca { allocated, align, inalloca, swifterror } => {
                put!(self, When(inalloca, "inalloca "), When(swifterror, "swifterror "), allocated);
                let count = operands.first()?.as_constant().map(|count| &self.module.constants[count]);
                if !count.is_some_and(|count| count.ty == Type::I32 && count.kind == ConstantKind::Int(1)) {
                    put!(self, ", ");
                    self.typed_values(body, operands);
                }
                let space = self.module.types.address_space(ty).unwrap_or(0);
                put!(self, ", ", align, When(space != 0, (",", AddressSpace(space, 0))));
                return Some(());
            }
            Op::Fence(ordering, scope) => {
                put!(self, scope, ordering);
                return Some(());
            }
            Op::Load(access) | Op::Store(access) => {
                put!(self, atomic(access), volatile(access), When(matches!(op, Op::Load(_)), (ty, ", ")));
                access
            }
            Op::CmpXchg { access, weak, .. } => {
                put!(self, When(weak, "weak "), volatile(access));
                access
            }
            Op::AtomicRmw(operation, access) => {
                put!(self, volatile(access), operation.keyword(), " ");
                access
            }
            _ => return None,
        };
        self.typed_values(body, operands);
        let failure = if let Op::CmpXchg { failure, .. } = op { Some(failure) } else { None };
        put!(self, access.ordering.map(|ordering| (access.scope, ordering)), failure, ", ", access.align);
        Some(())
    }

    fn landing_pad(&mut self, body: &Body, ty: Type, cleanup: bool, clauses: &[Value]) {
        put!(self, When(clauses.is_empty(), " "), ty, When(cleanup, (CONTINUATION, "cleanup")));
        for &clause in clauses {
            let is_filter = matches!(self.module.types.kind(body.type_of(self.module, clause)), TypeKind::Array { .. });
            put!(self, CONTINUATION, if is_filter { "filter " } else { "catch " });
            self.typed_value(body, clause);
        }
    }

    fn funclet_instruction(&mut self, body: &Body, op: Op, operands: &[Value]) -> Option<()> {
        let (&pad, rest) = operands.split_first()?;
        put!(self, if matches!(op, Op::CatchRet | Op::CleanupRet) { "from " } else { "within " });
        self.value(body, pad);
        let unwind = match op {
            Op::CatchRet => {
                put!(self, " to ");
                self.typed_values(body, rest);
                return Some(());
            }
            Op::CatchSwitch { has_unwind } => {
                let (handlers, unwind) = rest.split_at(rest.len().checked_sub(has_unwind.into())?);
                self.bracketed(body, " ", handlers);
                unwind
            }
            Op::CleanupRet => rest,
            _ => {
                self.bracketed(body, " ", rest);
                return Some(());
            }
        };
        put!(self, " unwind ", When(unwind.is_empty(), "to caller"));
        self.typed_values(body, unwind);
        Some(())
    }

    fn call(&mut self, body: &Body, op: Op, site: &CallSite, operands: &[Value]) -> Option<()> {
        let (module, attributes) = (self.module, &self.module.attributes[site.attributes]);
        let function = module.types.as_function(site.function_type)?;
        let (&callee, rest) = operands.split_first()?;
        let (arguments, mut rest) = rest.split_at_checked(site.argument_count as usize)?;
        let space = module.types.address_space(body.type_of(module, callee)).unwrap_or(0);
        put!(self, site.tail.map(|tail| (tail.keyword(), " ")), op.keyword(), site.flags, site.convention);
        put!(self, attributes.result, AddressSpace(space, module.data_layout().program_address_space), " ");
        let types = arguments.iter().map(|&argument| body.type_of(module, argument));
        let is_implied = !function.variadic && types.eq(function.params.iter().copied());
        put!(self, if is_implied { function.result } else { site.function_type }, " ");
        self.value(body, callee);
        self.arguments(body, site, arguments);
        if site.tail == Some(palisade_ir::TailKind::MustTail) && self.in_variadic_function {
            put!(self, When(!arguments.is_empty(), ", "), "...");
        }
        put!(self, ")", Group(attributes.function));
        for (index, bundle) in site.bundles.iter().enumerate() {
            put!(self, if index == 0 { " [ " } else { ", " }, bundle.tag, "(");
            self.typed_values(body, rest.split_off(..bundle.operand_count as usize)?);
            put!(self, ")", When(index + 1 == site.bundles.len(), " ]"));
        }
        if op.is_terminator() {
            put!(self, CONTINUATION, "to ");
            self.typed_value(body, *rest.first()?);
        }
        match op {
            Op::Invoke(_) => {
                put!(self, " unwind ");
                self.typed_value(body, *rest.get(1)?);
            }
            Op::CallBr(_) => self.bracketed(body, " ", &rest[1..]),
            _ => {}
        }
        Some(())
    }

    /// From the `(` to just before the `)`.
    fn arguments(&mut self, body: &Body, site: &CallSite, arguments: &[Value]) {
        let (module, attributes) = (self.module, &self.module.attributes[site.attributes]);
        put!(self, "(");
        self.commas(arguments.iter().enumerate(), |printer, (index, &argument)| {
            put!(printer, body.type_of(module, argument), attributes.param(index), " ");
            printer.value(body, argument);
        });
    }

    fn extended(&mut self, body: &Body, ty: Type, site: &CallSite, arguments: &[Value]) -> Option<()> {
        let (module, ext) = (self.module, site.ext.as_ref()?);
        let attributes = &module.attributes[site.attributes];
        self.out.pop_if(|last| *last == b' ');
        put!(self, attributes.result, " ", ty, " @", Label(&module.names[ext.name]));
        self.arguments(body, site, arguments);
        put!(self, ")", When(!ext.constants.0.is_empty(), (" ", &ext.constants)), attributes.function);
        Some(())
    }
}

/// After a space; nothing for the whole system.
impl Piece for SyncScope {
    fn print(self, printer: &mut Printer<'_>) {
        if self != Self::SYSTEM {
            put!(printer, " syncscope(", Quoted(printer.module.sync_scope_name(self)), ")");
        }
    }
}

/// After a space.
impl Piece for Ordering {
    fn print(self, printer: &mut Printer<'_>) {
        put!(printer, " ", self.keyword());
    }
}
