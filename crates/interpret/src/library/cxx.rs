//! The C++ runtime: that of the Itanium ABI, and what the headers of GNU's standard library leave out of line.

mod allocation;
mod container;
mod error_category;
mod exception;
mod ios;
mod istream;
mod ostream;
mod rtti;
mod standard_exception;
mod string;

use super::Shim;
use crate::machine::Machine;
use crate::stop::{Result, abort, undefined_behaviour};
use crate::word::Pointer;

pub use allocation::Operators;
pub use exception::Runtime;

/// The variable in which `std::call_once` leaves its function.
const ONCE_CALL: &str = "_ZSt11__once_call";

pub const TABLES: &[&[Shim]] = &[
    SHIMS,
    allocation::SHIMS,
    container::SHIMS,
    error_category::SHIMS,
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
