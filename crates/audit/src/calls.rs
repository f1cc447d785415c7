//! Finds which indirect calls are checked, by following values through each function.
//!
//! A call is checked if, on every path to it, its target or the vtable that the target is loaded from has passed a test
//! against constant tables, or has been through the run-time support. No note of the compiler decides a verdict.

mod flow;
mod guard;
mod state;
mod term;

use palisade_bitset::inspect::Site;
use palisade_bitset::runtime;
use rustc_hash::FxHashSet;

use crate::step::{Convention, Placed, Source, Step};
use crate::{Function, Image, Machine, x86};

/// Functions of the C, C++ and Rust libraries that do not return. What follows a call of one is not reached by it.
#[rustfmt::skip]
const ENDINGS: &[&str] = &[
    "_Exit", "_Unwind_Resume", "_ZSt9terminatev", "__assert_fail", "__chk_fail", "__cxa_bad_cast", "__cxa_bad_typeid",
    "__cxa_call_unexpected", "__cxa_rethrow", "__cxa_throw", "__cxa_throw_bad_array_new_length", "__longjmp_chk",
    "__stack_chk_fail", "_exit", "_longjmp", "abort", "exit", "longjmp", "pthread_exit", "siglongjmp",
];

#[derive(Clone, Debug)]
pub struct IndirectCall {
    /// From the start of its function.
    pub offset: u64,
    pub is_jump: bool,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Checked(Check),
    /// The target comes from one place in read-only memory.
    Constant,
    Unchecked(Reason),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    /// It is the vtable that is checked.
    pub is_virtual: bool,
    /// How many pointers the inline test accepts. Nothing, in an object that leaves that to the link.
    pub inline_targets: Option<u64>,
    /// What the run-time support is told about the pointers that it gets. Empty if those trap.
    pub sites: Vec<Site>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// Some path to the call has a check, and another has none.
    Bypassed,
    /// The function has no check of this target, though it was compiled for control-flow integrity.
    Exempt,
    NotInstrumented,
    /// The target comes from a slot that the dynamic linker fills in at the first call.
    LazyBinding,
    /// The code is in an instruction set that is not decoded, or its analysis did not settle. This stands for all its calls.
    NotAnalysed,
}

pub struct Analysis<'a> {
    image: &'a Image,
    convention: &'static Convention,
    /// The functions of this file that have no way back to their callers.
    endings: FxHashSet<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Callee {
    Check,
    Ask,
    Ending,
    Other,
}

impl<'a> Analysis<'a> {
    pub fn new(image: &'a Image) -> Self {
        let mut analysis = Self { image, convention: &x86::CONVENTION, endings: FxHashSet::default() };
        let never_returns = |function: &&Function| {
            let is_inside = |target: u64| target.wrapping_sub(function.address) < function.size;
            let leaves = |&(_, step): &Placed| match step {
                Step::Branch(_, target) | Step::Jump(Source::Number(target)) => !is_inside(target),
                step => matches!(step, Step::Jump(_) | Step::Return),
            };
            let ends = |steps: &[Placed]| matches!(steps.last(), Some((_, Step::Call(_) | Step::Trap | Step::Jump(_))));
            analysis.decode(function).is_some_and(|steps| ends(&steps) && !steps.iter().any(leaves))
        };
        analysis.endings = image.functions.iter().filter(never_returns).map(|function| function.address).collect();
        analysis
    }

    pub fn run(&self, function: &Function) -> Vec<IndirectCall> {
        let is_indirect = |placed: &Placed| matches!(placed.1, Step::Call(Source::Reg(_)) | Step::Jump(Source::Reg(_)));
        let calls = self.decode(function).and_then(|steps| match steps.iter().any(is_indirect) {
            true => flow::run(self, function, &steps),
            false => Some(Vec::new()),
        });
        calls.unwrap_or_else(|| {
            vec![IndirectCall { offset: 0, is_jump: false, verdict: Verdict::Unchecked(Reason::NotAnalysed) }]
        })
    }

    fn decode(&self, function: &Function) -> Option<Vec<Placed>> {
        match self.image.machine {
            Machine::X86_64 => Some(x86::decode(self.image.code(function), function.address)),
            Machine::Arm => None,
        }
    }

    fn callee(&self, address: u64) -> Callee {
        let [check, ask] =
            self.image.directory.entries.map_or([false; 2], |entries| entries.map(|entry| entry == address));
        let name = self.name_at(address).unwrap_or_default();
        match str::from_utf8(name).unwrap_or_default() {
            name if check || name == runtime::CHECK => Callee::Check,
            name if ask || name == runtime::ASK => Callee::Ask,
            name if ENDINGS.contains(&name) || (name.starts_with("_ZSt") && name.contains("__throw_")) => {
                Callee::Ending
            }
            _ if self.endings.contains(&address) => Callee::Ending,
            _ => Callee::Other,
        }
    }

    /// It sees through an entry of the PLT, which is `jmp [rip + slot]` on x86-64.
    fn name_at(&self, address: u64) -> Option<&[u8]> {
        const JUMP_THROUGH_SLOT: u64 = 0x25ff;
        let image = self.image;
        if image.machine == Machine::X86_64 && image.constant(address, 2) == Some(JUMP_THROUGH_SLOT) {
            let distance = image.constant(address + 2, 4)? as i32;
            return image.import_at((address + 6).wrapping_add_signed(distance.into()));
        }
        image.import_at(address).or_else(|| image.function_at(address).map(|function| &function.symbol[..]))
    }
}
