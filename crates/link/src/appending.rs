//! Variables with `appending` linkage, such as `llvm.global_ctors`: the arrays of all inputs, end to end.

use std::collections::BTreeMap;

use palisade_ir::{Constant, ConstantKind, Error, GlobalId, GlobalKind, Name, Result, Type, TypeKind};

use crate::symbols::Role;
use crate::{Copier, Output};

/// The longest array that is spelt out from a `zeroinitializer`, `undef` or `poison`.
const IMPLIED_ENTRIES_LIMIT: u64 = 1 << 20;

pub(crate) type Lists = BTreeMap<GlobalId, List>;

pub(crate) struct List {
    first_input: usize,
    form: Form,
    entries: Vec<Constant>,
}

/// What all parts of a list must agree in.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Form {
    element: Type,
    is_constant: bool,
    section: Name,
    address_space: u32,
}

impl Copier<'_> {
    pub(crate) fn append(&mut self, id: GlobalId) -> Result<()> {
        let global = &self.from.globals[id];
        let (Some(variable), &TypeKind::Array { element, len }) =
            (global.as_variable(), self.from.types.kind(global.value_type))
        else {
            unreachable!("the verifier allows only arrays to be appending");
        };
        let form = Form {
            element: self.ty(element),
            is_constant: variable.is_constant,
            section: self.name(global.section),
            address_space: global.address_space,
        };
        let mut entries = variable
            .initializer
            .map_or(Ok(Vec::new()), |array| self.entries(array, element, len))
            .map_err(|error| error.at(self.input.place(global.place)))?;
        entries.retain(|&entry| !self.is_dropped(self.from.global_name(id), entry));
        let entries: Vec<_> = entries.into_iter().map(|entry| self.constant(entry)).collect();
        let symbol = self.symbol(id);
        let list =
            self.output.lists.entry(symbol).or_insert(List { first_input: self.index, form, entries: Vec::new() });
        list.entries.extend(entries);
        let (earlier, agrees) = (list.first_input, list.form == form);
        let fault = format_args!(
            "{} differs in element type, constness, section or address space",
            self.from.display_global(id)
        );
        if agrees { Ok(()) } else { Err(self.conflict(earlier, global.place, fault)) }
    }

    /// The elements of an array of the input, one by one.
    fn entries(&self, array: Constant, element: Type, len: u64) -> Result<Vec<Constant>> {
        let constants = &self.from.constants;
        let repeated = match &constants[array].kind {
            ConstantKind::Aggregate(entries) => return Ok(entries.to_vec()),
            ConstantKind::Bytes(bytes) => {
                let entry = |bytes: &[u8]| {
                    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                    if element.is_int() {
                        constants.int(element, bits as i64)
                    } else {
                        constants.float(element, bits.into())
                    }
                };
                return Ok(bytes.chunks((bytes.len() / len.max(1) as usize).max(1)).map(entry).collect());
            }
            ConstantKind::Undef => constants.undef(element),
            ConstantKind::Poison => constants.poison(element),
            _ => constants.zero(element),
        };
        if len > IMPLIED_ENTRIES_LIMIT {
            return Err(Error::unsupported(format!(
                "an appending array that does not list its elements may have at most {IMPLIED_ENTRIES_LIMIT}"
            )));
        }
        Ok(vec![repeated; len as usize])
    }

    /// A constructor goes with the variable that it initialises, and a mark of use with a discarded local symbol.
    fn is_dropped(&self, list: &[u8], entry: Constant) -> bool {
        let global = |constant: &Constant| self.from.constants[*constant].as_global();
        match list {
            b"llvm.global_ctors" | b"llvm.global_dtors" => {
                let key = self.from.constants[entry].operands().get(2).and_then(global);
                key.is_some_and(|key| self.fates[key].role != Role::Chosen && self.from.globals[key].is_emitted())
            }
            b"llvm.used" | b"llvm.compiler.used" => {
                global(&entry).is_some_and(|used| self.fates[used].symbol.is_none())
            }
            _ => false,
        }
    }
}

pub(crate) fn finish(output: &mut Output) {
    let module = &mut output.module;
    for (symbol, List { form, entries, .. }) in std::mem::take(&mut output.lists) {
        let ty = module.types.array(form.element, entries.len() as u64);
        // A list of used symbols cannot be empty, but it can be a declaration.
        let is_void = entries.is_empty() && matches!(module.global_name(symbol), b"llvm.used" | b"llvm.compiler.used");
        let array = if entries.is_empty() { ConstantKind::Zero } else { ConstantKind::Aggregate(entries.into()) };
        let (initializer, global) = (module.constants.intern(ty, array), &mut module.globals[symbol]);
        global.value_type = ty;
        match &mut global.kind {
            GlobalKind::Variable(variable) if !is_void => variable.initializer = Some(initializer),
            _ => global.linkage = palisade_ir::Linkage::External,
        }
    }
}
