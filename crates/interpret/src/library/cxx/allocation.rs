//! `operator new` and `operator delete`.
//!
//! A program may replace any form of them. The others then call it, in the order that the C++ standard gives: the sized
//! and `nothrow` forms call the plain ones, and those for arrays call those for objects.

use palisade_ir::Linkage;

use super::super::heap;
use crate::machine::Machine;
use crate::memory::{Allocator, Kind, Request};
use crate::stop::{Result, Stop, defined};
use crate::word::{Pointer, Word};

/// The forms that others call: without an alignment and with one, and in each for objects and for arrays.
const NEW: [[&str; 2]; 2] = [["_Znwm", "_Znam"], ["_ZnwmSt11align_val_t", "_ZnamSt11align_val_t"]];
const DELETE: [[&str; 2]; 2] = [["_ZdlPv", "_ZdaPv"], ["_ZdlPvSt11align_val_t", "_ZdaPvSt11align_val_t"]];

#[derive(Default)]
pub struct Operators {
    /// Without an alignment and with one. They are looked up when first needed.
    replacements: [Option<Replacements>; 2],
    new_handler: Pointer,
}

/// The program's functions that do the work, for objects and for arrays.
#[derive(Clone, Copy)]
struct Replacements {
    new: [Option<Pointer>; 2],
    delete: [Option<Pointer>; 2],
}

#[derive(Clone, Copy)]
struct Form {
    is_array: bool,
    align: Option<u64>,
}

const OBJECT: Form = Form { is_array: false, align: None };
const ARRAY: Form = Form { is_array: true, align: None };

impl Form {
    const fn aligned(self, align: u64) -> Self {
        Self { align: Some(align), ..self }
    }
}

shims! { SHIMS, "_Z":
    "nwm" "p:l" |m, a| new(m, OBJECT, a.size(0))?;
    "nam" "p:l" |m, a| new(m, ARRAY, a.size(0))?;
    "nwmSt11align_val_t" "p:ll" |m, a| new(m, OBJECT.aligned(a.size(1)), a.size(0))?;
    "namSt11align_val_t" "p:ll" |m, a| new(m, ARRAY.aligned(a.size(1)), a.size(0))?;
    "nwmRKSt9nothrow_t" "p:lp" |m, a| new_or_null(m, OBJECT, a.size(0))?;
    "namRKSt9nothrow_t" "p:lp" |m, a| new_or_null(m, ARRAY, a.size(0))?;
    "nwmSt11align_val_tRKSt9nothrow_t" "p:llp" |m, a| new_or_null(m, OBJECT.aligned(a.size(1)), a.size(0))?;
    "namSt11align_val_tRKSt9nothrow_t" "p:llp" |m, a| new_or_null(m, ARRAY.aligned(a.size(1)), a.size(0))?;

    "dlPv" ":p" |m, a| delete(m, OBJECT, a.pointer(0), None)?;
    "daPv" ":p" |m, a| delete(m, ARRAY, a.pointer(0), None)?;
    "dlPvm" ":pl" |m, a| delete(m, OBJECT, a.pointer(0), Some(a.size(1)))?;
    "daPvm" ":pl" |m, a| delete(m, ARRAY, a.pointer(0), Some(a.size(1)))?;
    "dlPvRKSt9nothrow_t" ":pp" |m, a| delete(m, OBJECT, a.pointer(0), None)?;
    "daPvRKSt9nothrow_t" ":pp" |m, a| delete(m, ARRAY, a.pointer(0), None)?;
    "dlPvSt11align_val_t" ":pl" |m, a| delete(m, OBJECT.aligned(a.size(1)), a.pointer(0), None)?;
    "daPvSt11align_val_t" ":pl" |m, a| delete(m, ARRAY.aligned(a.size(1)), a.pointer(0), None)?;
    "dlPvmSt11align_val_t" ":pll" |m, a| delete(m, OBJECT.aligned(a.size(2)), a.pointer(0), Some(a.size(1)))?;
    "daPvmSt11align_val_t" ":pll" |m, a| delete(m, ARRAY.aligned(a.size(2)), a.pointer(0), Some(a.size(1)))?;
    "dlPvSt11align_val_tRKSt9nothrow_t" ":plp" |m, a| delete(m, OBJECT.aligned(a.size(1)), a.pointer(0), None)?;
    "daPvSt11align_val_tRKSt9nothrow_t" ":plp" |m, a| delete(m, ARRAY.aligned(a.size(1)), a.pointer(0), None)?;

    "St15set_new_handlerPFvvE" "p:p" |m, a| std::mem::replace(&mut m.library.operators.new_handler, a.pointer(0));
    "St15get_new_handlerv" "p:" |m, _| m.library.operators.new_handler;
}

impl Machine<'_> {
    pub(super) fn operator_new(&mut self, size: u64) -> Result<Pointer> {
        new(self, OBJECT, size)
    }

    pub(super) fn operator_delete(&mut self, block: Pointer) -> Result<()> {
        delete(self, OBJECT, block, None)
    }
}

fn replacements(machine: &mut Machine, form: Form) -> Result<Replacements> {
    let family = usize::from(form.align.is_some());
    if let Some(known) = machine.library.operators.replacements[family] {
        return Ok(known);
    }
    let mut find = |name: &str| {
        let globals = &machine.module.globals;
        let is_replacement = |&id: &_| {
            !globals[id].is_declaration() && !matches!(globals[id].linkage, Linkage::Internal | Linkage::Private)
        };
        let found = machine.module.find_global(name).filter(is_replacement);
        found.map(|id| machine.address_of(id).map(Word::pointer)).transpose()
    };
    let mut chain = |[object, array]: [&str; 2]| -> Result<_> {
        let object = find(object)?;
        Ok([object, find(array)?.or(object)])
    };
    let found = Replacements { new: chain(NEW[family])?, delete: chain(DELETE[family])? };
    machine.library.operators.replacements[family] = Some(found);
    Ok(found)
}

impl Replacements {
    /// A program that replaces only one of a pair counts on the other to use `malloc` or `free`, as GNU's does.
    fn allocator(self, form: Form) -> Allocator {
        let index = usize::from(form.is_array);
        match self.new[index].or(self.delete[index]) {
            Some(_) => Allocator::Malloc,
            None if form.is_array => Allocator::NewArray,
            None => Allocator::New,
        }
    }
}

fn new(machine: &mut Machine, form: Form, size: u64) -> Result<Pointer> {
    match try_new(machine, form, size)? {
        Some(block) => Ok(block),
        None => machine.throw_standard("St9bad_alloc", None).map(|()| Pointer::NULL),
    }
}

fn new_or_null(machine: &mut Machine, form: Form, size: u64) -> Result<Option<Pointer>> {
    let outer = std::mem::replace(&mut machine.stack.catch_floor, machine.frames.len());
    let result = try_new(machine, form, size);
    machine.stack.catch_floor = outer;
    result.or_else(|stop| match *stop {
        Stop::Unwind(exception) => machine.discard_exception(exception).map(|()| None),
        _ => Err(stop),
    })
}

/// `None` if there is no room, and no handler that could make some.
fn try_new(machine: &mut Machine, form: Form, size: u64) -> Result<Option<Pointer>> {
    let replacements = replacements(machine, form)?;
    if let Some(function) = replacements.new[usize::from(form.is_array)] {
        let result = match form.align {
            Some(align) => machine.call_back(function, "p:ll", &[Word::plain(size), Word::plain(align)])?,
            None => machine.call_back(function, "p:l", &[Word::plain(size)])?,
        };
        return Ok(Some(defined(&result, "the result of `operator new`")?.pointer()));
    }
    let (kind, align) = (Kind::Heap(replacements.allocator(form)), form.align.unwrap_or(0).max(heap::ALIGN));
    loop {
        let block = machine.memory.allocate(Request::uninitialised(kind, size, align, machine.site()));
        let handler = machine.library.operators.new_handler;
        if block.is_some() || handler.is_null() {
            return Ok(block);
        }
        machine.call_back(handler, ":", &[])?;
        machine.burn_fuel()?;
    }
}

fn delete(machine: &mut Machine, form: Form, block: Pointer, size: Option<u64>) -> Result<()> {
    let replacements = replacements(machine, form)?;
    if let Some(function) = replacements.delete[usize::from(form.is_array)] {
        return match form.align {
            Some(align) => machine.call_back(function, ":pl", &[block.into(), Word::plain(align)]).map(drop),
            None => machine.call_back(function, ":p", &[block.into()]).map(drop),
        };
    }
    let allocator = replacements.allocator(form);
    // The program's `operator new` may have asked `malloc` for more.
    if let Some(size) = size.filter(|_| !block.is_null() && allocator != Allocator::Malloc) {
        let own_size = machine.memory.heap_block(block, allocator)?.size;
        if own_size != size {
            return Err(machine
                .memory
                .fault(format!("a block of {own_size} bytes is deleted as one of {size}"), block));
        }
    }
    machine.free(block, allocator)
}
