//! The C++ runtime: that of the Itanium ABI, and what the headers of GNU's standard library leave out of line.

mod container;
mod exception;
mod ios;
mod istream;
mod ostream;
mod rtti;
mod standard_exception;
mod string;

use super::{Shim, heap};
use crate::machine::Machine;
use crate::memory::{Allocator, Kind, Request};
use crate::stop::{Result, abort, undefined_behaviour};
use crate::word::Pointer;

pub use exception::Runtime;

/// The variable in which `std::call_once` leaves its function.
const ONCE_CALL: &str = "_ZSt11__once_call";

pub const TABLES: &[&[Shim]] = &[
    SHIMS,
    container::SHIMS,
    exception::SHIMS,
    ios::SHIMS,
    ios::STRING_STREAMS,
    istream::SHIMS,
    ostream::SHIMS,
    rtti::SHIMS,
    standard_exception::SHIMS,
    standard_exception::WITH_MESSAGE,
    standard_exception::WITHOUT_MESSAGE,
    string::CHANGING,
    string::READING,
    string::ALLOCATOR,
];

shims! { SHIMS, "":
    "_Znwm" "p:l" |m, a| m.new_or_throw(Allocator::New, a.size(0), heap::ALIGN)?;
    "_Znam" "p:l" |m, a| m.new_or_throw(Allocator::NewArray, a.size(0), heap::ALIGN)?;
    "_ZnwmSt11align_val_t" "p:ll" |m, a| m.new_or_throw(Allocator::New, a.size(0), a.size(1))?;
    "_ZnamSt11align_val_t" "p:ll" |m, a| m.new_or_throw(Allocator::NewArray, a.size(0), a.size(1))?;
    "_ZnwmRKSt9nothrow_t" "p:lp" |m, a| m.new_block(Allocator::New, a.size(0), heap::ALIGN);
    "_ZnamRKSt9nothrow_t" "p:lp" |m, a| m.new_block(Allocator::NewArray, a.size(0), heap::ALIGN);
    "_ZdlPv" ":p" |m, a| m.free(a.pointer(0), Allocator::New)?;
    "_ZdaPv" ":p" |m, a| m.free(a.pointer(0), Allocator::NewArray)?;
    "_ZdlPvRKSt9nothrow_t" ":pp" |m, a| m.free(a.pointer(0), Allocator::New)?;
    "_ZdaPvRKSt9nothrow_t" ":pp" |m, a| m.free(a.pointer(0), Allocator::NewArray)?;
    "_ZdlPvSt11align_val_t" ":pl" |m, a| m.free(a.pointer(0), Allocator::New)?;
    "_ZdaPvSt11align_val_t" ":pl" |m, a| m.free(a.pointer(0), Allocator::NewArray)?;
    "_ZdlPvm" ":pl" |m, a| delete_sized(m, a.pointer(0), a.size(1), Allocator::New)?;
    "_ZdaPvm" ":pl" |m, a| delete_sized(m, a.pointer(0), a.size(1), Allocator::NewArray)?;
    "_ZdlPvmSt11align_val_t" ":pll" |m, a| delete_sized(m, a.pointer(0), a.size(1), Allocator::New)?;
    "_ZdaPvmSt11align_val_t" ":pll" |m, a| delete_sized(m, a.pointer(0), a.size(1), Allocator::NewArray)?;

    // The first byte of a guard says that its variable is ready, and the second that it is being made.
    "__cxa_guard_acquire" "i:p" |m, a| match m.memory.integer(a.pointer(0), 2)? {
        0 => m.memory.set_integer(a.pointer(0), 2, 0x100).map(|()| true)?,
        0x100 => Err(undefined_behaviour("a static variable is needed by its own initialisation"))?,
        _ => false,
    };
    "__cxa_guard_release" ":p" |m, a| m.memory.set_integer(a.pointer(0), 2, 1)?;
    "__cxa_guard_abort" ":p" |m, a| m.memory.set_integer(a.pointer(0), 2, 0)?;
    "__once_proxy" ":" |m, _| {
        let function = m.own_object(ONCE_CALL, 8, |_, _| Ok(())).and_then(|variable| m.memory.pointer(variable))?;
        m.call_back(function, ":", &[])?;
    };
    "__cxa_pure_virtual" ":." |_, _| Err::<(), _>(undefined_behaviour("a pure virtual function is called"))?;
    "__cxa_deleted_virtual" ":." |_, _| Err::<(), _>(undefined_behaviour("a deleted virtual function is called"))?;
    "_ZSt21__glibcxx_assert_failPKciS0_S0_" ":pipp" |m, a| {
        Err::<(), _>(abort(format!("the library's assertion `{}` failed", m.text(a.pointer(3))?)))?
    };
}

pub fn variable(machine: &mut Machine, name: &str) -> Result<Option<Pointer>> {
    let found = match name.split_at_checked(4) {
        _ if ["_ZSt7nothrow", "_ZSt15__once_callable", ONCE_CALL].contains(&name) => {
            Some(machine.own_object(name, 8, |_, _| Ok(()))?)
        }
        Some(("_ZTI", ty)) => rtti::type_info(machine, ty)?,
        Some(("_ZTV", class)) => rtti::vtable(machine, class)?,
        _ => None,
    };
    if found.is_some() { Ok(found) } else { ios::variable(machine, name) }
}

impl Machine<'_> {
    fn new_block(&mut self, allocator: Allocator, size: u64, align: u64) -> Option<Pointer> {
        self.memory.allocate(Request::uninitialised(Kind::Heap(allocator), size, align.max(heap::ALIGN), self.site()))
    }

    fn new_or_throw(&mut self, allocator: Allocator, size: u64, align: u64) -> Result<Pointer> {
        match self.new_block(allocator, size, align) {
            Some(block) => Ok(block),
            None => self.throw_standard("St9bad_alloc", None).map(|()| Pointer::NULL),
        }
    }
}

fn delete_sized(machine: &mut Machine, block: Pointer, size: u64, allocator: Allocator) -> Result<()> {
    let own_size = if block.is_null() { size } else { machine.memory.heap_block(block, allocator)?.size };
    if own_size != size {
        return Err(machine.memory.fault(format!("a block of {own_size} bytes is deleted as one of {size}"), block));
    }
    machine.free(block, allocator)
}
