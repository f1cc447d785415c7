//! The exception classes of the standard library. One that has a message holds it after its virtual table.

use super::super::printf::{Rest, format};
use super::super::{Answer, Shim};
use super::rtti::{ADDRESS_POINT, type_info};
use super::string;
use crate::machine::Machine;
use crate::stop::{Result, defined};
use crate::word::Pointer;

/// Each class has its mangled name and that of its base. Its functions are shims that have the name in theirs.
macro_rules! classes {
    ($list:ident, $table:ident, $rows:tt: $($class:literal $base:literal,)*) => {
        const $list: &[(&str, &str)] = &[$(($class, $base)),*];
        pub const $table: &[Shim] = [$(classes!(@ $class $rows)),*].as_flattened();
    };
    (@ $class:literal [$($kind:literal $($suffix:literal)|+ $signature:literal $run:path;)*]) => {
        [$(Shim {
            names: &[$(concat!($kind, $class, $suffix)),+],
            signature: $signature,
            run: |m, a| $run(m, $class, a.pointer(0), a.words[a.words.len() - 1].pointer()).map(Answer::words),
        }),*]
    };
}

classes! { MESSAGE_CLASSES, WITH_MESSAGE, [
        "_ZN" "C1EPKc" | "C2EPKc" ":pp" from_text;
        "_ZN" "C1ERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
            | "C2ERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE" ":pp" from_string;
        "_ZN" "C1ERKS_" | "C2ERKS_" | "C1EOS_" | "C2EOS_" ":pp" from_other;
        "_ZN" "D1Ev" | "D2Ev" ":p" destroy;
        "_ZN" "D0Ev" ":p" delete;
        "_ZNK" "4whatEv" "p:p" message;
    ]:
    "St11logic_error" "St9exception",
    "St12domain_error" "St11logic_error",
    "St16invalid_argument" "St11logic_error",
    "St12length_error" "St11logic_error",
    "St12out_of_range" "St11logic_error",
    "St13runtime_error" "St9exception",
    "St11range_error" "St13runtime_error",
    "St14overflow_error" "St13runtime_error",
    "St15underflow_error" "St13runtime_error",
    "St12system_error" "St13runtime_error",
}

classes! { PLAIN_CLASSES, WITHOUT_MESSAGE, [
        "_ZN" "D1Ev" | "D2Ev" ":p" destroy;
        "_ZN" "D0Ev" ":p" delete;
        "_ZNK" "4whatEv" "p:p" own_name;
    ]:
    "St9exception" "",
    "St9bad_alloc" "St9exception",
    "St20bad_array_new_length" "St9bad_alloc",
    "St8bad_cast" "St9exception",
    "St10bad_typeid" "St9exception",
    "St13bad_exception" "St9exception",
    "St17bad_function_call" "St9exception",
    "St12bad_weak_ptr" "St9exception",
}

shims! { SHIMS, "":
    "_ZSt17__throw_bad_allocv" ":" |m, _| m.throw_standard("St9bad_alloc", None)?;
    "_ZSt28__throw_bad_array_new_lengthv" | "__cxa_throw_bad_array_new_length" ":" |m, _| {
        m.throw_standard("St20bad_array_new_length", None)?
    };
    "_ZSt16__throw_bad_castv" | "__cxa_bad_cast" ":" |m, _| m.throw_standard("St8bad_cast", None)?;
    "__cxa_bad_typeid" ":" |m, _| m.throw_standard("St10bad_typeid", None)?;
    "_ZSt25__throw_bad_function_callv" ":" |m, _| m.throw_standard("St17bad_function_call", None)?;
    "_ZSt19__throw_logic_errorPKc" ":p" |m, a| throw_text(m, "St11logic_error", a.pointer(0))?;
    "_ZSt20__throw_domain_errorPKc" ":p" |m, a| throw_text(m, "St12domain_error", a.pointer(0))?;
    "_ZSt24__throw_invalid_argumentPKc" ":p" |m, a| throw_text(m, "St16invalid_argument", a.pointer(0))?;
    "_ZSt20__throw_length_errorPKc" ":p" |m, a| throw_text(m, "St12length_error", a.pointer(0))?;
    "_ZSt20__throw_out_of_rangePKc" ":p" |m, a| throw_text(m, "St12out_of_range", a.pointer(0))?;
    "_ZSt21__throw_runtime_errorPKc" ":p" |m, a| throw_text(m, "St13runtime_error", a.pointer(0))?;
    "_ZSt22__throw_overflow_errorPKc" ":p" |m, a| throw_text(m, "St14overflow_error", a.pointer(0))?;
    "_ZSt24__throw_out_of_range_fmtPKcz" ":p." |m, a| {
        let text = format(m, a.pointer(0), Rest::Given(a.skip(1)))?;
        m.throw_standard("St12out_of_range", Some(&text))?
    };
}

/// `None` for any other class, and empty for the root.
pub fn base_of(class: &str) -> Option<&'static str> {
    MESSAGE_CLASSES.iter().chain(PLAIN_CLASSES).find(|row| row.0 == class).map(|row| row.1)
}

pub fn vtable(machine: &mut Machine, class: &str) -> Result<Option<Pointer>> {
    let fill = |machine: &mut Machine, at| {
        let mut entries = vec![Pointer::NULL, type_info(machine, class)?.unwrap_or_default()];
        for name in [format!("_ZN{class}D1Ev"), format!("_ZN{class}D0Ev"), format!("_ZNK{class}4whatEv")] {
            entries.push(machine.own_function(&name)?);
        }
        machine.set_pointers(at, &entries)
    };
    base_of(class).map(|_| machine.own_object(format!("_ZTV{class}"), 40, fill)).transpose()
}

impl Machine<'_> {
    pub(super) fn throw_standard(&mut self, class: &str, message: Option<&[u8]>) -> Result<()> {
        let object = self.allocate_exception(16)?;
        self.throw_in(object, class, message)
    }

    /// The same for a class with more fields, which the caller has filled in.
    pub(super) fn throw_in(&mut self, object: Pointer, class: &str, message: Option<&[u8]>) -> Result<()> {
        construct(self, class, object, message)?;
        let (table, ty) = (self.memory.pointer(object)?, type_info(self, class)?.unwrap_or_default());
        let destructor = self.memory.pointer(table)?;
        self.throw_new(object, ty, destructor)
    }

    /// The result of `what()`, if the object is a `std::exception`.
    pub(super) fn what(&mut self, object: Pointer, ty: Pointer) -> Result<Option<String>> {
        let root = type_info(self, "St9exception")?.unwrap_or_default();
        let Some(base) = self.upcast(object, ty, root)? else { return Ok(None) };
        let function = self.memory.pointer(base).and_then(|table| self.memory.pointer(table.plus(16)))?;
        let text = defined(&self.call_back(function, "p:p", &[base.into()])?, "the result of `what`")?;
        self.text(text.pointer()).map(Some)
    }
}

fn throw_text(machine: &mut Machine, class: &str, text: Pointer) -> Result<()> {
    let text = machine.memory.string(text)?;
    machine.throw_standard(class, Some(&text))
}

fn construct(machine: &mut Machine, class: &str, this: Pointer, message: Option<&[u8]>) -> Result<()> {
    let table = vtable(machine, class)?.unwrap_or_default();
    machine.memory.set_pointer(this, table.plus(ADDRESS_POINT))?;
    let Some(message) = message else { return Ok(()) };
    let copy = machine.operator_new(message.len() as u64 + 1)?;
    machine.memory.write_string(copy, message)?;
    machine.memory.set_pointer(this.plus(8), copy)
}

fn from_text(machine: &mut Machine, class: &str, this: Pointer, text: Pointer) -> Result<()> {
    machine.memory.string(text).and_then(|text| construct(machine, class, this, Some(&text)))
}

fn from_string(machine: &mut Machine, class: &str, this: Pointer, text: Pointer) -> Result<()> {
    string::bytes(machine, text).and_then(|text| construct(machine, class, this, Some(&text)))
}

fn from_other(machine: &mut Machine, class: &str, this: Pointer, other: Pointer) -> Result<()> {
    message(machine, class, other, other).and_then(|text| from_text(machine, class, this, text))
}

fn destroy(machine: &mut Machine, class: &str, this: Pointer, _: Pointer) -> Result<()> {
    if MESSAGE_CLASSES.iter().all(|row| row.0 != class) {
        return Ok(());
    }
    message(machine, class, this, this).and_then(|text| machine.operator_delete(text))
}

fn delete(machine: &mut Machine, class: &str, this: Pointer, _: Pointer) -> Result<()> {
    destroy(machine, class, this, this).and_then(|()| machine.operator_delete(this))
}

fn message(machine: &mut Machine, _: &str, this: Pointer, _: Pointer) -> Result<Pointer> {
    machine.memory.pointer(this.plus(8))
}

fn own_name(machine: &mut Machine, class: &str, _: Pointer, _: Pointer) -> Result<Pointer> {
    let name = class.trim_start_matches("St").trim_start_matches(|letter: char| letter.is_ascii_digit());
    machine.own_string(if matches!(name, "bad_function_call" | "bad_weak_ptr") {
        name.into()
    } else {
        format!("std::{name}")
    })
}
