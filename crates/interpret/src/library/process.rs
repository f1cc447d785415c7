//! The life of the process, its environment, and the rest of `<stdlib.h>`.

use std::collections::{BTreeMap, VecDeque};

use super::Arguments;
use crate::machine::Machine;
use crate::memory::{Kind, Request, Use};
use crate::stop::{Result, Stop, abort, defined, unsupported};
use crate::word::{Pointer, Word};

#[derive(Default)]
pub struct Process {
    /// Each function with its argument, if it takes one.
    exit_handlers: Vec<(Pointer, Option<Pointer>)>,
    signal_handlers: BTreeMap<i32, Pointer>,
    /// The last 31 terms of the sequence behind `rand`.
    random: VecDeque<u32>,
}

shims! { SHIMS, "":
    "exit" ":i" |m, a| m.exit(a.int(0))?;
    "_exit" | "_Exit" | "quick_exit" ":i" |_, a| Err::<(), _>(Stop::Exit(a.int(0)))?;
    "abort" ":" |m, _| raise(m, 6).and(Err::<(), _>(abort("it called `abort`")))?;
    "__stack_chk_fail" ":" |_, _| Err::<(), _>(abort("it called `__stack_chk_fail`"))?;
    "__assert_fail" ":ppip" |m, a| {
        let (condition, file) = (m.text(a.pointer(0))?, m.text(a.pointer(1))?);
        Err::<(), _>(abort(format!("the assertion `{condition}` at {file}:{} failed", a.int(2))))?
    };
    "atexit" "i:p" |m, a| m.at_exit(a.pointer(0), None);
    "__cxa_atexit" | "__cxa_thread_atexit" "i:ppp" |m, a| m.at_exit(a.pointer(0), Some(a.pointer(1)));
    "signal" | "__sysv_signal" "p:ip" |m, a| m.library.process.signal_handlers.insert(a.int(0), a.pointer(1));
    "raise" "i:i" |m, a| match raise(m, a.int(0))? {
        true => 0,
        false => Err(Stop::Signal { number: a.byte(0) & 63, reason: format!("it raised signal {}", a.int(0)) })?,
    };
    "__errno_location" "p:" |m, _| m.errno()?;

    "setjmp" | "_setjmp" "i:p" |m, a| m.set_jump(a.pointer(0)).map(|()| 0)?;
    "sigsetjmp" | "__sigsetjmp" "i:pi" |m, a| m.set_jump(a.pointer(0)).map(|()| 0)?;
    "longjmp" | "_longjmp" | "siglongjmp" | "__longjmp_chk" ":pi" |m, a| m.long_jump(a.pointer(0), a.int(1) as u32)?;

    "getenv" | "secure_getenv" "p:p" |m, a| {
        let prefix = [m.memory.string(a.pointer(0))?, vec![b'=']].concat();
        let value = m.library.host.environment.iter().find_map(|entry| entry.strip_prefix(&prefix[..]));
        value.map(<[u8]>::to_vec).map(|value| m.own_string(value)).transpose()?
    };
    "setenv" "i:ppi" |m, a| set_variable(m, a.pointer(0), Some(a.pointer(1)), a.int(2) != 0)?;
    "unsetenv" "i:p" |m, a| set_variable(m, a.pointer(0), None, true)?;

    "qsort" ":pllp" |m, a| sort(m, a)?;
    "bsearch" "p:ppllp" |m, a| search(m, a)?;
    "srand" | "srandom" ":i" |m, a| m.library.process.seed(a.int(0));
    "rand" "i:" |m, _| m.library.process.next_random();
    "random" "l:" |m, _| m.library.process.next_random();
}

impl Machine<'_> {
    /// A string for a message.
    pub(super) fn text(&mut self, string: Pointer) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.memory.string(string)?).into_owned())
    }

    pub fn at_exit(&mut self, function: Pointer, argument: Option<Pointer>) -> i32 {
        self.library.process.exit_handlers.push((function, argument));
        0
    }

    /// Always an error: the exit itself, if nothing is wrong.
    pub fn exit(&mut self, status: i32) -> Result<()> {
        while let Some((function, argument)) = self.library.process.exit_handlers.pop() {
            match argument {
                Some(argument) => self.call_back(function, ":p", &[argument.into()])?,
                None => self.call_back(function, ":", &[])?,
            };
        }
        Err(Box::new(Stop::Exit(status)))
    }

    /// `environ`.
    pub fn environment_variable(&mut self) -> Result<Pointer> {
        self.own_object("environ", 8, Self::list_environment)
    }

    fn list_environment(&mut self, variable: Pointer) -> Result<()> {
        let array = self.string_array(&self.library.host.environment.clone())?;
        self.memory.set_pointer(variable, array)
    }
}

/// Whether the signal was handled or ignored.
fn raise(machine: &mut Machine, signal: i32) -> Result<bool> {
    const SIG_IGN: u64 = 1;
    match machine.library.process.signal_handlers.get(&signal).filter(|handler| !handler.is_null()) {
        Some(&handler) if handler.address != SIG_IGN => {
            machine.call_back(handler, ":i", &[Word::plain(signal as u64)]).map(|_| true)
        }
        handler => Ok(handler.is_some()),
    }
}

fn set_variable(machine: &mut Machine, name: Pointer, value: Option<Pointer>, replaces: bool) -> Result<i32> {
    let prefix = [machine.memory.string(name)?, vec![b'=']].concat();
    let value = value.map(|value| machine.memory.string(value)).transpose()?;
    let environment = &mut machine.library.host.environment;
    if replaces || !environment.iter().any(|entry| entry.starts_with(&prefix)) {
        environment.retain(|entry| !entry.starts_with(&prefix));
        environment.extend(value.map(|value| [prefix, value].concat()));
    }
    let variable = machine.environment_variable()?;
    machine.list_environment(variable).map(|()| 0)
}

fn order(machine: &mut Machine, comparison: Pointer, left: Pointer, right: Pointer) -> Result<i32> {
    let result = machine.call_back(comparison, "i:pp", &[left.into(), right.into()])?;
    Ok(defined(&result, "the result of a comparison function")?.bits as i32)
}

/// A stable merge sort of the indices, which ends even if the comparison is no order.
fn sort(machine: &mut Machine, arguments: Arguments) -> Result<()> {
    let (array, count, size) = (arguments.pointer(0), arguments.size(1), arguments.size(2));
    if count < 2 || size == 0 {
        return Ok(());
    }
    machine.memory.check(array, count.saturating_mul(size), 1, Use::Write)?;
    let count = u32::try_from(count).map_err(|_| unsupported("`qsort` of 2^32 elements"))?;
    let element = |index: u32| array.plus(u64::from(index) * size);
    let (mut sorted, mut run) = (Vec::from_iter(0..count), 1);
    while run < sorted.len() {
        let mut merged = Vec::with_capacity(sorted.len());
        for pair in sorted.chunks(2 * run) {
            let (mut left, mut right) = pair.split_at(run.min(pair.len()));
            while let ([first, ..], [second, ..]) = (left, right) {
                let is_in_order = order(machine, arguments.pointer(3), element(*first), element(*second))? <= 0;
                merged.extend(if is_in_order { left.split_off_first() } else { right.split_off_first() });
            }
            merged.extend(left.iter().chain(right));
        }
        (sorted, run) = (merged, run * 2);
    }
    let (memory, bytes) = (&mut machine.memory, u64::from(count) * size);
    let scratch = memory.require(Request::anonymous(Kind::Library, bytes))?;
    (0..).zip(sorted).try_for_each(|(to, from)| memory.copy(scratch.plus(to * size), element(from), size))?;
    memory.copy(array, scratch, bytes).map(|()| memory.release(scratch.identity, None))
}

fn search(machine: &mut Machine, arguments: Arguments) -> Result<Option<Pointer>> {
    let mut range = 0..arguments.size(2);
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        let element = arguments.pointer(1).plus(middle.wrapping_mul(arguments.size(3)));
        match order(machine, arguments.pointer(4), arguments.pointer(0), element)? {
            0 => return Ok(Some(element)),
            ..0 => range.end = middle,
            _ => range.start = middle + 1,
        }
    }
    Ok(None)
}

/// The additive generator that GNU systems have, so that a program prints what it does there.
impl Process {
    fn seed(&mut self, seed: i32) {
        let next = |term: &i64| Some((term * 16807).rem_euclid(i32::MAX.into()));
        let terms = std::iter::successors(Some(if seed == 0 { 1 } else { seed.into() }), next);
        self.random = terms.take(31).map(|term| term as u32).collect();
        self.random.rotate_left(3);
        (0..310).for_each(|_| _ = self.next_random());
    }

    fn next_random(&mut self) -> u64 {
        if self.random.is_empty() {
            self.seed(1);
        }
        let term = self.random[0].wrapping_add(self.random[28]);
        self.random.pop_front();
        self.random.push_back(term);
        (term >> 1).into()
    }
}
