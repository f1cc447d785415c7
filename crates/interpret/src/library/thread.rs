//! The locks and keys of a program that has one thread, which can only ever wait for itself.

use super::errno::{EBUSY, EDEADLK, EINVAL, EPERM};
use crate::machine::Machine;
use crate::memory::Use;
use crate::stop::{Result, undefined_behaviour, unsupported};
use crate::word::{Pointer, Word};

const KEY_LIMIT: u64 = 1024;
const MUTEX_BYTES: u64 = 40;
const RWLOCK_BYTES: u64 = 56;
/// A lock starts with how often it is held. GNU's static initialisers put the type of a mutex here.
const MUTEX_TYPE: u64 = 16;
const RECURSIVE: u64 = 1;
const ERROR_CHECKING: u64 = 2;
/// The count of a lock that is held for writing.
const WRITER: u64 = u32::MAX as u64;

shims! { SHIMS, "":
    "pthread_self" "l:" |_, _| 1u64;
    "pthread_mutexattr_init" "i:p" |m, a| set(m, a.pointer(0), 0)?;
    "pthread_mutexattr_settype" "i:pi" |m, a| if a.size(1) > 3 { EINVAL } else { set(m, a.pointer(0), a.size(1))? };
    "pthread_mutex_init" "i:pp" |m, a| {
        let kind = if a.pointer(1).is_null() { 0 } else { m.memory.integer(a.pointer(1), 4)? };
        m.memory.fill(a.pointer(0), Word::ZERO, MUTEX_BYTES)?;
        set(m, a.pointer(0).plus(MUTEX_TYPE), kind)?
    };
    "pthread_mutex_trylock" "i:p" |m, a| try_lock(m, a.pointer(0))?;
    "pthread_mutex_lock" "i:p" |m, a| match try_lock(m, a.pointer(0))? {
        0 => 0,
        _ if mutex_type(m, a.pointer(0))? == ERROR_CHECKING => EDEADLK,
        _ => Err(undefined_behaviour("a mutex is locked by the thread that holds it"))?,
    };
    "pthread_mutex_unlock" "i:p" |m, a| match m.memory.integer(a.pointer(0), 4)? {
        0 if matches!(mutex_type(m, a.pointer(0))?, RECURSIVE | ERROR_CHECKING) => EPERM,
        _ => unlock(m, a.pointer(0))?,
    };
    "pthread_mutex_destroy" "i:p" |m, a| if m.memory.integer(a.pointer(0), 4)? == 0 { 0 } else { EBUSY };

    "pthread_rwlock_init" "i:pp" |m, a| m.memory.fill(a.pointer(0), Word::ZERO, RWLOCK_BYTES).map(|()| 0)?;
    "pthread_rwlock_rdlock" "i:p" |m, a| lock_to_read(m, a.pointer(0), EDEADLK)?;
    "pthread_rwlock_tryrdlock" "i:p" |m, a| lock_to_read(m, a.pointer(0), EBUSY)?;
    "pthread_rwlock_wrlock" "i:p" |m, a| match m.memory.integer(a.pointer(0), 4)? {
        0 => set(m, a.pointer(0), WRITER)?,
        WRITER => EDEADLK,
        _ => Err(undefined_behaviour("a lock is taken for writing by the thread that holds it for reading"))?,
    };
    "pthread_rwlock_trywrlock" "i:p" |m, a| match m.memory.integer(a.pointer(0), 4)? {
        0 => set(m, a.pointer(0), WRITER)?,
        _ => EBUSY,
    };
    "pthread_rwlock_unlock" "i:p" |m, a| unlock(m, a.pointer(0))?;

    "pthread_cond_init" "i:pp" |m, a| touch(m, a.pointer(0))?;
    "pthread_cond_signal" | "pthread_cond_broadcast" | "pthread_cond_destroy" | "pthread_rwlock_destroy"
        | "pthread_mutexattr_destroy" "i:p" |m, a| touch(m, a.pointer(0))?;
    "pthread_once" "i:pp" |m, a| {
        if m.memory.integer(a.pointer(0), 4)? == 0 {
            m.call_back(a.pointer(1), ":", &[])?;
        }
        m.memory.set_integer(a.pointer(0), 4, 1).map(|()| 0)?
    };
    "pthread_key_create" "i:pp" |m, a| {
        let count = key(m, 0)?;
        let new = m.memory.integer(count, 8)? + 1;
        if new == KEY_LIMIT {
            return Err(unsupported(format_args!("more than {KEY_LIMIT} keys of threads")));
        }
        m.memory.set_integer(count, 8, new).and_then(|()| m.memory.set_integer(a.pointer(0), 4, new)).map(|()| 0)?
    };
    "pthread_getspecific" "p:i" |m, a| key(m, a.size(0)).and_then(|at| m.memory.pointer(at))?;
    "pthread_setspecific" "i:ip" |m, a| {
        key(m, a.size(0)).and_then(|at| m.memory.set_pointer(at, a.pointer(1))).map(|()| 0)?
    };
}

fn set(machine: &mut Machine, field: Pointer, value: u64) -> Result<i32> {
    machine.memory.set_integer(field, 4, value).map(|()| 0)
}

fn mutex_type(machine: &mut Machine, mutex: Pointer) -> Result<u64> {
    machine.memory.integer(mutex.plus(MUTEX_TYPE), 4)
}

fn try_lock(machine: &mut Machine, mutex: Pointer) -> Result<i32> {
    let count = machine.memory.integer(mutex, 4)?;
    if count == 0 || mutex_type(machine, mutex)? == RECURSIVE { set(machine, mutex, count + 1) } else { Ok(EBUSY) }
}

fn lock_to_read(machine: &mut Machine, lock: Pointer, refusal: i32) -> Result<i32> {
    match machine.memory.integer(lock, 4)? {
        WRITER => Ok(refusal),
        readers => set(machine, lock, readers + 1),
    }
}

fn unlock(machine: &mut Machine, lock: Pointer) -> Result<i32> {
    match machine.memory.integer(lock, 4)? {
        0 => Err(undefined_behaviour("a lock that is not held is unlocked")),
        WRITER => set(machine, lock, 0),
        count => set(machine, lock, count - 1),
    }
}

/// There is nothing to do, but the object must exist.
fn touch(machine: &mut Machine, object: Pointer) -> Result<i32> {
    machine.memory.check(object, 4, 4, Use::Write).map(|_| 0)
}

/// Where the value of a key is kept. Key 0 holds their number.
fn key(machine: &mut Machine, key: u64) -> Result<Pointer> {
    Ok(machine.own_object("keys", KEY_LIMIT * 8, |_, _| Ok(()))?.plus(key * 8))
}
