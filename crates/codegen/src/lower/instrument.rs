//! What attributes and module flags add to a function: marks for the processor, calls of a profiler, a realigned stack.

use palisade_ir::{Align, AttrKind, AttrSetData};

use super::*;

/// The routines that a front end may ask for after inlining, and whether they take the function and its caller.
const HOOKS: &[(&str, bool)] = &[
    ("mcount", false),
    ("_mcount", false),
    ("__mcount", false),
    ("__cyg_profile_func_enter_bare", false),
    ("__cyg_profile_func_enter", true),
    ("__cyg_profile_func_exit", true),
];

type Hook = (&'static str, bool);

/// What a function asks for in its attributes.
#[derive(Default)]
pub(super) struct Requests {
    entry_hook: Option<Hook>,
    exit_hook: Option<Hook>,
    realigns_stack: bool,
}

impl Marks {
    pub(super) fn of_module(module: &Module) -> Self {
        let asks = |flag| module.flag_number(flag).is_some_and(|value| value != 0);
        let branch_targets = asks("cf-protection-branch");
        Self { branch_targets, entry: branch_targets, shadow_stack: asks("cf-protection-return"), calls_tracer: false }
    }
}

impl Lowerer<'_> {
    /// Returns whether the attribute is one of this file's, with a value that it can honour.
    pub(super) fn read_request(&mut self, key: &[u8], value: &[u8]) -> bool {
        let (requests, hook) =
            (&mut self.frame.requests, || HOOKS.iter().copied().find(|row| row.0.as_bytes() == value));
        match key {
            b"instrument-function-entry-inlined" if let Some(hook) = hook() => requests.entry_hook = Some(hook),
            b"instrument-function-exit-inlined" if let Some(hook) = hook() => requests.exit_hook = Some(hook),
            b"fentry-call" => self.b.tables.traits.marks.calls_tracer = value == b"true",
            b"stackrealign" => requests.realigns_stack = true,
            _ => return false,
        }
        true
    }

    /// Follows the reading of the attributes.
    pub(super) fn settle_requests(&mut self, attributes: &AttrSetData) -> Result<()> {
        let traits = &mut self.b.tables.traits;
        traits.marks.entry &= !attributes.has(AttrKind::NoCfCheck);
        traits.has_misaligned_frame = self.frame.requests.realigns_stack || attributes.has(AttrKind::StackAlignment);
        // `mcount` finds the caller's caller through the frame pointer.
        traits.needs_frame_pointer |= self.frame.requests.entry_hook.is_some();
        self.frame.allows_tail_calls &= self.frame.requests.exit_hook.is_none();
        if traits.marks != Marks::default() && !self.isa.honours_marks() {
            return Err(Error::unsupported("`cf-protection` and `fentry-call` are not supported on this target"));
        }
        Ok(())
    }

    /// Follows the receipt of the arguments.
    pub(super) fn instrument_entry(&mut self, attributes: &AttrSetData) {
        if self.b.tables.traits.has_misaligned_frame {
            let asked = attributes.int(AttrKind::StackAlignment).and_then(Align::from_bytes).unwrap_or(Align::ONE);
            let top = self.stack_pointer();
            let aligned = self.b.binary_imm(Op::And, top, -(asked.max(self.isa.stack_align()).bytes() as i64));
            self.lower_stack_pointer(top, aligned);
        }
        self.call_hook(self.frame.requests.entry_hook);
    }

    pub(super) fn instrument_exit(&mut self) {
        self.call_hook(self.frame.requests.exit_hook);
    }

    fn call_hook(&mut self, hook: Option<Hook>) {
        let Some((name, takes_places)) = hook else { return };
        let mut args = Vec::new();
        if takes_places {
            let place = self.return_address_place(0);
            args = vec![Lowered::one(Type::PTR, self.address_of(self.function)), self.load_plain(Type::PTR, place)];
        }
        self.runtime_call(name, Type::VOID, &args);
    }
}
