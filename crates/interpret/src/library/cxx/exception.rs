//! The life of an exception. A landing pad is given the thrown object itself, and all else about it is kept here.

use std::collections::BTreeMap;

use super::super::heap;
use crate::machine::Machine;
use crate::memory::{Allocator, Kind, Request};
use crate::stop::{Result, abort, undefined_behaviour};
use crate::word::Pointer;

#[derive(Default)]
pub struct Runtime {
    /// By the address of the object.
    exceptions: BTreeMap<u64, Exception>,
    /// Those whose handlers are running, innermost last.
    caught: Vec<Pointer>,
    uncaught: u64,
    type_ids: BTreeMap<u64, u32>,
    terminate_handler: Pointer,
}

struct Exception {
    type_info: Pointer,
    destructor: Pointer,
    /// What the handler that was chosen gets.
    adjusted: Pointer,
    /// One for each `exception_ptr`, and one for each throw until its handler ends.
    references: u64,
}

shims! { SHIMS, "":
    "__cxa_allocate_exception" "p:l" |m, a| m.allocate_exception(a.size(0))?;
    "__cxa_free_exception" ":p" |m, a| m.free(a.pointer(0), Allocator::Exception)?;
    "__cxa_init_primary_exception" "p:ppp" |m, a| m.register(a.pointer(0), a.pointer(1), a.pointer(2));
    "__cxa_throw" ":ppp" |m, a| m.throw_new(a.pointer(0), a.pointer(1), a.pointer(2))?;
    "__cxa_rethrow" ":" |m, _| match m.library.cxx.caught.last() {
        Some(&object) => m.raise(object)?,
        None => terminate(m, "`throw` has no exception to throw again".into())?,
    };
    "__cxa_get_exception_ptr" "p:p" |m, a| m.exception(a.pointer(0))?.adjusted;
    "__cxa_begin_catch" "p:p" |m, a| {
        m.library.cxx.caught.push(a.pointer(0));
        m.library.cxx.uncaught = m.library.cxx.uncaught.saturating_sub(1);
        m.exception(a.pointer(0))?.adjusted
    };
    "__cxa_end_catch" ":" |m, _| m.library.cxx.caught.pop().map_or(Ok(()), |object| release(m, object))?;
    "__cxa_call_unexpected" ":p" |m, _| terminate(m, "an exception broke a function's specification".into())?;
    "_ZSt9terminatev" ":" |m, _| terminate(m, "it called `std::terminate`".into())?;
    "_ZSt13set_terminatePFvvE" "p:p" |m, a| std::mem::replace(&mut m.library.cxx.terminate_handler, a.pointer(0));
    "_ZSt19uncaught_exceptionsv" "i:" |m, _| m.library.cxx.uncaught;
    "_ZSt18uncaught_exceptionv" "b:" |m, _| m.library.cxx.uncaught != 0;

    "_ZSt17current_exceptionv" ":p" |m, a| {
        hold(m, a.pointer(0), m.library.cxx.caught.last().copied().unwrap_or_default())?
    };
    "_ZNSt15__exception_ptr13exception_ptrC1EPv" ":pp" |m, a| hold(m, a.pointer(0), a.pointer(1))?;
    "_ZNSt15__exception_ptr13exception_ptr9_M_addrefEv" ":p" |m, a| {
        m.memory.pointer(a.pointer(0)).and_then(|object| hold(m, a.pointer(0), object))?
    };
    "_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv" ":p" |m, a| {
        m.memory.pointer(a.pointer(0)).and_then(|object| release(m, object))?
    };
    "_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE" ":p" |m, a| {
        m.memory.pointer(a.pointer(0)).and_then(|object| m.raise(object))?
    };
}

impl Machine<'_> {
    pub(super) fn allocate_exception(&mut self, size: u64) -> Result<Pointer> {
        self.memory.require(Request::uninitialised(Kind::Heap(Allocator::Exception), size, heap::ALIGN, self.site()))
    }

    fn register(&mut self, object: Pointer, type_info: Pointer, destructor: Pointer) -> Pointer {
        self.library
            .cxx
            .exceptions
            .insert(object.address, Exception { type_info, destructor, adjusted: object, references: 0 });
        object
    }

    pub(super) fn throw_new(&mut self, object: Pointer, type_info: Pointer, destructor: Pointer) -> Result<()> {
        self.register(object, type_info, destructor);
        self.raise(object)
    }

    fn raise(&mut self, object: Pointer) -> Result<()> {
        self.exception(object)?.references += 1;
        self.library.cxx.uncaught += 1;
        self.throw(object)
    }

    /// Catches an exception and does nothing with it.
    pub(super) fn discard_exception(&mut self, object: Pointer) -> Result<()> {
        self.library.cxx.uncaught = self.library.cxx.uncaught.saturating_sub(1);
        release(self, object)
    }

    fn exception(&mut self, object: Pointer) -> Result<&mut Exception> {
        let found = self.library.cxx.exceptions.get_mut(&object.address);
        found.ok_or_else(|| undefined_behaviour("the C++ runtime is given a pointer that is to no live exception"))
    }

    /// Whether a handler for this type, or for all if it is null, takes the exception.
    pub fn catches(&mut self, handler: Pointer, object: Pointer) -> Result<bool> {
        let thrown = self.exception(object)?.type_info;
        let adjusted = if handler.is_null() { Some(object) } else { self.convert_thrown(object, thrown, handler)? };
        let exception = self.exception(object)?;
        exception.adjusted = adjusted.unwrap_or(exception.adjusted);
        Ok(adjusted.is_some())
    }

    /// The selector of a type, which is positive.
    pub fn type_id(&mut self, type_info: Pointer) -> u32 {
        let ids = &mut self.library.cxx.type_ids;
        let next = ids.len() as u32 + 1;
        *ids.entry(type_info.address).or_insert(next)
    }

    /// Ends the program because no handler takes the exception.
    pub fn terminate_for(&mut self, object: Pointer) -> Result<()> {
        let type_info = self.exception(object)?.type_info;
        let name = self.memory.pointer(type_info.plus(8)).and_then(|name| self.text(name))?;
        let what = self.what(object, type_info)?.map(|text| format!(": {text}")).unwrap_or_default();
        self.library.cxx.caught.push(object);
        terminate(self, format!("nothing catches an exception of type `{name}`{what}"))
    }
}

fn terminate(machine: &mut Machine, reason: String) -> Result<()> {
    let handler = std::mem::take(&mut machine.library.cxx.terminate_handler);
    if !handler.is_null() {
        machine.call_back(handler, ":", &[])?;
    }
    Err(abort(reason))
}

/// Makes the `exception_ptr` at `holder` refer to the object, which may be null.
fn hold(machine: &mut Machine, holder: Pointer, object: Pointer) -> Result<()> {
    if !object.is_null() {
        machine.exception(object)?.references += 1;
    }
    machine.memory.set_pointer(holder, object)
}

fn release(machine: &mut Machine, object: Pointer) -> Result<()> {
    let exception = machine.exception(object)?;
    exception.references = exception.references.saturating_sub(1);
    if exception.references != 0 {
        return Ok(());
    }
    let destructor = exception.destructor;
    machine.library.cxx.exceptions.remove(&object.address);
    if !destructor.is_null() {
        machine.call_back(destructor, ":p", &[object.into()])?;
    }
    machine.free(object, Allocator::Exception)
}
