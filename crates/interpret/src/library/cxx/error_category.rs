//! `std::error_category`, and the two categories of the library. A code or a condition is a number and a category.

use super::super::errno;
use super::rtti::{ADDRESS_POINT, type_info};
use super::string;
use crate::machine::Machine;
use crate::stop::{Result, defined, unsupported};
use crate::word::{Pointer, Word, Words};

pub const CLASS: &str = "NSt3_V214error_categoryE";

/// The virtual functions. Both of the library's categories have this table, and keep their names behind it.
const VIRTUAL: [&str; 8] = [
    "_ZNSt3_V214error_categoryD1Ev",
    "_ZNSt3_V214error_categoryD0Ev",
    "_ZNKSt3_V214error_category4nameEv",
    "_ZNKSt3_V214error_category10_M_messageB5cxx11Ei",
    "_ZNKSt3_V214error_category7messageB5cxx11Ei",
    "_ZNKSt3_V214error_category23default_error_conditionEi",
    "_ZNKSt3_V214error_category10equivalentEiRKSt15error_condition",
    "_ZNKSt3_V214error_category10equivalentERKSt10error_codei",
];
const DEFAULT_CONDITION_SLOT: u64 = 5;

shims! { SHIMS, "_Z":
    "NSt3_V216generic_categoryEv" "p:" |m, _| category(m, "generic")?;
    "NSt3_V215system_categoryEv" "p:" |m, _| category(m, "system")?;
    "NSt3_V214error_categoryD1Ev" | "NSt3_V214error_categoryD2Ev" | "NSt3_V214error_categoryD0Ev" ":p" |_, _| ();
    "NKSt3_V214error_category4nameEv" "p:p" |m, a| m.memory.pointer(a.pointer(0).plus(8))?;
    "NKSt3_V214error_category10_M_messageB5cxx11Ei" ":ppi" |_, _| {
        Err::<(), _>(unsupported("the strings of GNU's old ABI"))?
    };
    "NKSt3_V214error_category7messageB5cxx11Ei" ":ppi" |m, a| {
        string::copy(m, a.pointer(0), None)?;
        string::overwrite(m, a.pointer(0), 0, 0, errno::message(a.int(2)).as_bytes())?
    };
    "NKSt3_V214error_category23default_error_conditionEi" "ip:pi" |m, a| {
        let is_generic = a.pointer(0) == category(m, "system")? && errno::is_known(a.int(1));
        (a.int(1), if is_generic { category(m, "generic")? } else { a.pointer(0) })
    };
    "NKSt3_V214error_category10equivalentEiRKSt15error_condition" "b:pip" |m, a| {
        let own = default_condition(m, a.pointer(0), a.word(1))?;
        own.iter().map(|word| word.bits).eq(read_code(m, a.pointer(2))?.map(|word| word.bits))
    };
    "NKSt3_V214error_category10equivalentERKSt10error_codei" "b:ppi" |m, a| {
        read_code(m, a.pointer(1))?.map(|word| word.bits) == [a.size(2), a.size(0)]
    };
    "NKSt10error_code23default_error_conditionEv" "ip:p" |m, a| {
        let [number, category] = read_code(m, a.pointer(0))?;
        default_condition(m, category.pointer(), number)?
    };
    "St20__throw_system_errori" ":i" |m, a| {
        let (object, category) = (m.allocate_exception(32)?, category(m, "generic")?);
        m.memory.set_integer(object.plus(16), 4, a.size(0))?;
        m.memory.set_pointer(object.plus(24), category)?;
        m.throw_in(object, "St12system_error", Some(errno::message(a.int(0)).as_bytes()))?
    };
}

pub fn vtable(machine: &mut Machine) -> Result<Pointer> {
    machine.own_object(format!("_ZTV{CLASS}"), ADDRESS_POINT + 8 * VIRTUAL.len() as u64, |machine, at| {
        let mut entries = vec![Pointer::NULL, type_info(machine, CLASS)?.unwrap_or_default()];
        for name in VIRTUAL {
            entries.push(machine.own_function(name)?);
        }
        machine.set_pointers(at, &entries)
    })
}

fn category(machine: &mut Machine, name: &str) -> Result<Pointer> {
    machine.own_object(format!("{name} category"), 16, |machine, at| {
        let fields = [vtable(machine)?.plus(ADDRESS_POINT), machine.own_string(name)?];
        machine.set_pointers(at, &fields)
    })
}

fn read_code(machine: &mut Machine, code: Pointer) -> Result<[Word; 2]> {
    Ok([Word::plain(machine.memory.integer(code, 4)?), machine.memory.pointer(code.plus(8))?.into()])
}

fn default_condition(machine: &mut Machine, category: Pointer, number: Word) -> Result<Words> {
    let table = machine.memory.pointer(category)?;
    let function = machine.memory.pointer(table.plus(8 * DEFAULT_CONDITION_SLOT))?;
    // A signature cannot ask for a pair, but one without a result takes whatever comes.
    let condition = machine.call_back(function, ":pi", &[category.into(), number])?;
    defined(&condition, "the result of `default_error_condition`").map(|_| condition)
}
