//! Handlers of signals. The only signals are those that the program raises.

use std::collections::BTreeMap;

use super::errno::EINVAL;
use crate::machine::Machine;
use crate::memory::{Kind, Request};
use crate::stop::{Result, Stop};
use crate::word::{Pointer, Word};

const SIG_IGN: u64 = 1;
const SA_SIGINFO: u64 = 4;
const SA_RESTART: u64 = 1 << 28;
const SA_RESETHAND: u64 = 1 << 31;
/// `SIGKILL` and `SIGSTOP`.
const UNCATCHABLE: [i32; 2] = [9, 19];
/// `SIGCHLD`, `SIGCONT`, `SIGURG` and `SIGWINCH`.
const HARMLESS: [i32; 4] = [17, 18, 23, 28];
const SET_BYTES: u64 = 128;
const INFO_BYTES: u64 = 128;
/// Where a `struct sigaction` has its mask and its flags.
const MASK: u64 = 8;
const FLAGS: u64 = MASK + SET_BYTES;

pub type Actions = BTreeMap<i32, Action>;

#[derive(Clone, Copy, Default)]
pub struct Action {
    handler: Pointer,
    mask: u64,
    flags: u64,
}

shims! { SHIMS, "":
    "signal" "p:ip" |m, a| set_handler(m, a.int(0), a.pointer(1), SA_RESTART)?;
    "__sysv_signal" "p:ip" |m, a| set_handler(m, a.int(0), a.pointer(1), SA_RESETHAND)?;
    "sigaction" "i:ipp" |m, a| set_action(m, a.int(0), a.pointer(1), a.pointer(2))?;
    "raise" "i:i" |m, a| match a.int(0) {
        0 => 0,
        signal if !exists(signal) => m.fail(EINVAL, -1)?,
        signal if m.raise_signal(signal)? || HARMLESS.contains(&signal) => 0,
        signal => Err(Stop::Signal { number: signal as u8, reason: format!("it raised signal {signal}") })?,
    };
    "sigemptyset" "i:p" |m, a| write_set(m, a.pointer(0), 0)?;
    "sigfillset" "i:p" |m, a| write_set(m, a.pointer(0), u64::MAX)?;
    "sigaddset" "i:pi" |m, a| with_member(m, a.pointer(0), a.int(1), |m, set, bit| write_set(m, a.pointer(0), set | bit))?;
    "sigdelset" "i:pi" |m, a| with_member(m, a.pointer(0), a.int(1), |m, set, bit| write_set(m, a.pointer(0), set & !bit))?;
    "sigismember" "i:pi" |m, a| with_member(m, a.pointer(0), a.int(1), |_, set, bit| Ok((set & bit != 0).into()))?;
}

fn exists(signal: i32) -> bool {
    (1..=64).contains(&signal)
}

fn write_set(machine: &mut Machine, at: Pointer, members: u64) -> Result<i32> {
    machine.memory.fill(at, Word::ZERO, SET_BYTES)?;
    machine.memory.set_integer(at, 8, members).map(|()| 0)
}

/// Gives `then` the members of the set, and the bit of the signal.
fn with_member(
    machine: &mut Machine,
    set: Pointer,
    signal: i32,
    then: impl FnOnce(&mut Machine, u64, u64) -> Result<i32>,
) -> Result<i32> {
    let members = machine.memory.integer(set, 8)?;
    if exists(signal) { then(machine, members, 1 << (signal - 1)) } else { machine.fail(EINVAL, -1) }
}

fn set_handler(machine: &mut Machine, signal: i32, handler: Pointer, flags: u64) -> Result<Pointer> {
    if !exists(signal) || UNCATCHABLE.contains(&signal) {
        return machine.fail(EINVAL, Pointer::NULL.minus(1));
    }
    Ok(machine.library.signals.insert(signal, Action { handler, mask: 0, flags }).unwrap_or_default().handler)
}

fn set_action(machine: &mut Machine, signal: i32, new: Pointer, old: Pointer) -> Result<i32> {
    if !exists(signal) || (UNCATCHABLE.contains(&signal) && !new.is_null()) {
        return machine.fail(EINVAL, -1);
    }
    let (memory, previous) = (&mut machine.memory, machine.library.signals.get(&signal).copied().unwrap_or_default());
    if !new.is_null() {
        let (mask, flags) = (memory.integer(new.plus(MASK), 8)?, memory.integer(new.plus(FLAGS), 4)?);
        machine.library.signals.insert(signal, Action { handler: memory.pointer(new)?, mask, flags });
    }
    if old.is_null() {
        return Ok(0);
    }
    memory.set_pointer(old, previous.handler)?;
    memory.set_integer(old.plus(FLAGS), 4, previous.flags)?;
    write_set(machine, old.plus(MASK), previous.mask)
}

impl Machine<'_> {
    /// Whether the signal was handled or ignored.
    pub(super) fn raise_signal(&mut self, signal: i32) -> Result<bool> {
        let Action { handler, flags, .. } = self.library.signals.get(&signal).copied().unwrap_or_default();
        if handler.address <= SIG_IGN {
            return Ok(handler.address == SIG_IGN);
        }
        if flags & SA_RESETHAND != 0 {
            self.library.signals.remove(&signal);
        }
        let number = Word::plain(signal as u64);
        if flags & SA_SIGINFO == 0 {
            return self.call_back(handler, ":i", &[number]).map(|_| true);
        }
        let info = self.memory.require(Request::anonymous(Kind::Library, INFO_BYTES))?;
        self.memory.set_integer(info, 4, number.bits)?;
        self.call_back(handler, ":ipp", &[number, info.into(), Word::ZERO])?;
        self.memory.release(info.identity, None);
        Ok(true)
    }
}
