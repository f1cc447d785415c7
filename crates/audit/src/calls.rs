//! Finds which indirect calls are checked, by following values through each function.
//!
//! A call is checked if, on every path to it, its target or the vtable that the target is loaded from has passed a test
//! against constant tables, or has been through the run-time support. No note of the compiler decides a verdict.

mod flow;
mod guard;
mod memory;
mod state;
mod switch;
mod term;

use palisade_bitset::inspect::Site;
use palisade_bitset::runtime;
use rustc_hash::FxHashSet;

use crate::step::{Convention, NOTHING, Operation, Placed, REG_COUNT, Source, Step};
use crate::{Function, Image, Machine, arm, x86};

/// Functions of the C, C++ and Rust libraries that do not return. What follows a call of one is not reached by it.
#[rustfmt::skip]
const ENDINGS: &[&str] = &[
    "_Exit", "_Unwind_Resume", "_ZSt9terminatev", "__assert_fail", "__chk_fail", "__cxa_bad_cast", "__cxa_bad_typeid",
    "__cxa_call_unexpected", "__cxa_rethrow", "__cxa_throw", "__cxa_throw_bad_array_new_length", "__longjmp_chk",
    "__stack_chk_fail", "_exit", "_longjmp", "abort", "exit", "longjmp", "pthread_exit", "siglongjmp",
];

const STUB_BYTES: usize = 16;

type Decoder = fn(code: &[u8], address: u64) -> Vec<Placed>;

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
    /// The target was checked, and then kept on the stack while something could write there.
    Overwritable,
    /// The target is from the table of a `switch`, at an index that nothing keeps within it.
    Unbounded,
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
    decoder: Decoder,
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
        let (convention, decoder): (_, Decoder) = match image.machine {
            Machine::X86_64 => (&x86::CONVENTION, x86::decode),
            Machine::Arm => (&arm::CONVENTION, arm::decode),
        };
        let mut analysis = Self { image, convention, decoder, endings: FxHashSet::default() };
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
        (!function.is_thumb).then(|| (self.decoder)(self.image.code(function), function.address))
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

    fn name_at(&self, address: u64) -> Option<&[u8]> {
        let image = self.image;
        let through_plt = || image.import_at(self.slot_of_stub(address)?);
        image.import_at(address).or_else(through_plt).or_else(|| Some(&image.function_at(address)?.symbol[..]))
    }

    /// An entry of the PLT works out the address of a slot, and jumps to what that holds.
    fn slot_of_stub(&self, address: u64) -> Option<u64> {
        let code = self.image.constants(address)?;
        let mut known = [None; REG_COUNT];
        let value = |known: &[Option<u64>], source| match source {
            Source::Reg(reg) => known[usize::from(reg)],
            Source::Number(number) => Some(number),
        };
        for pair in (self.decoder)(&code[..code.len().min(STUB_BYTES)], address).windows(2) {
            match (pair[0].1, pair[1].1) {
                (Step::Load { address, .. }, Step::Jump(_)) => return value(&known, address),
                (Step::Move(to, from), _) => known[usize::from(to)] = value(&known, from),
                (Step::Compute(to, Operation::Add, lhs, rhs), _) => {
                    known[usize::from(to)] = Some(value(&known, lhs)?.wrapping_add(value(&known, rhs)?));
                }
                (NOTHING, _) => {}
                _ => return None,
            }
        }
        None
    }
}
