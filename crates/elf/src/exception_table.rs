//! `.gcc_except_table`, which tells a personality routine where each call lands and which exceptions stop there.
//!
//! A function's table is a header, the call sites, the actions, the types in reverse order, and then the filters.
//! An action is a selector and a link to the next action. A positive selector counts types back from their end, a
//! negative one counts bytes into the filters, and zero is a cleanup.

use gimli::leb128::write::Leb128;
use palisade_codegen::fragment::{CallSite, Clause, Indirection, LandingPad, TypeInfo};
use palisade_ir::{Align, GlobalId, Result};
use rustc_hash::FxHashMap;

use crate::builder::Builder;
use crate::model::{Fixup, Position};
use crate::sections::Class;
use crate::target::Unwinding;
use crate::unwind::INDIRECT;

const TYPE_ENTRY_BYTES: usize = 4;

impl Builder<'_> {
    pub fn write_exception_table(&mut self, function: GlobalId, call_sites: &[CallSite]) -> Result<Position> {
        let is_indexed = self.target.unwinding == Unwinding::Index;
        let mut handlers = Handlers::new(call_sites, is_indexed);
        let mut sites = Vec::new();
        for site in call_sites {
            let pad = site.landing_pad.as_ref();
            let (landing, action) = pad.map_or((0, 0), |pad| (pad.offset, handlers.first_action(pad)));
            for field in [site.start, site.end - site.start, landing, action] {
                push_unsigned(&mut sites, field as usize);
            }
        }
        let mut body = vec![gimli::DW_EH_PE_uleb128.0];
        push_unsigned(&mut body, sites.len());
        body.extend(sites.iter().chain(&handlers.actions));
        body.resize(body.len() + handlers.types.len() * TYPE_ENTRY_BYTES, 0);

        // Landing pads count from the start of the function, so the header gives no other base.
        let mut table = vec![gimli::DW_EH_PE_omit.0];
        if handlers.actions.is_empty() {
            table.push(gimli::DW_EH_PE_omit.0);
        } else {
            // ARM's personality routines take every entry for such a word, and some insist that no size is given.
            table.push(if is_indexed { INDIRECT.0 & !gimli::DW_EH_PE_sdata4.0 } else { INDIRECT.0 });
            push_unsigned(&mut table, body.len());
        }
        table.extend(body);
        let types_end = table.len();
        table.extend(&handlers.filters);
        table.resize(table.len() + handlers.listed_types.len() * TYPE_ENTRY_BYTES, 0);

        let section =
            self.section_beside(function, if is_indexed { Class::UnwindTable } else { Class::ExceptionTable });
        let start = self.object.append(section, &table, Align::ONE)?;
        let first = start.plus((types_end - handlers.types.len() * TYPE_ENTRY_BYTES) as u64);
        for (index, &type_info) in handlers.types.iter().rev().chain(&handlers.listed_types).enumerate() {
            let Some(type_info) = type_info else { continue };
            let slot = self.pointer_slot(self.global_symbols[type_info], Indirection::Address)?;
            let field = first.plus((index * TYPE_ENTRY_BYTES) as u64);
            self.object.relocate(field, Fixup::Relative { bytes: TYPE_ENTRY_BYTES as u8 }, slot, 0);
        }
        Ok(start)
    }
}

/// The actions, types and filters of one function. Equal ones are stored once.
#[derive(Default)]
struct Handlers<'a> {
    actions: Vec<u8>,
    /// By selector, less one.
    types: Vec<TypeInfo>,
    filters: Vec<u8>,
    /// On ARM the filters are lists of types like those above, each ended by a null one.
    lists_types: bool,
    listed_types: Vec<TypeInfo>,
    action_numbers: FxHashMap<(i64, u32), u32>,
    filter_selectors: FxHashMap<&'a [TypeInfo], i64>,
}

impl<'a> Handlers<'a> {
    /// The code has fixed the selectors of caught types. The types in filters come after them.
    fn new(call_sites: &[CallSite], lists_types: bool) -> Self {
        let mut types = Vec::new();
        for clause in call_sites.iter().flat_map(|site| &site.landing_pad).flat_map(|pad| &pad.clauses) {
            if let Clause::Catch { selector, type_info } = *clause {
                types.resize(types.len().max(selector as usize), None);
                types[selector as usize - 1] = type_info;
            }
        }
        Self { types, lists_types, ..Self::default() }
    }

    /// An action's number is its offset plus one. Zero is no action, which the personality takes as a cleanup.
    fn first_action(&mut self, pad: &'a LandingPad) -> u32 {
        let last = if pad.cleanup && !pad.clauses.is_empty() { self.action(0, 0) } else { 0 };
        pad.clauses.iter().rev().fold(last, |next, clause| {
            let selector = match clause {
                Clause::Catch { selector, .. } => i64::from(*selector),
                Clause::Filter(allowed) => self.filter(allowed),
            };
            self.action(selector, next)
        })
    }

    fn action(&mut self, selector: i64, next: u32) -> u32 {
        *self.action_numbers.entry((selector, next)).or_insert_with(|| {
            let number = self.actions.len() as u32 + 1;
            self.actions.extend(Leb128::signed(selector).bytes());
            let link = if next == 0 { 0 } else { i64::from(next - 1) - self.actions.len() as i64 };
            self.actions.extend(Leb128::signed(link).bytes());
            number
        })
    }

    fn filter(&mut self, allowed: &'a [TypeInfo]) -> i64 {
        *self.filter_selectors.entry(allowed).or_insert_with(|| {
            let selector = -1 - (self.filters.len() + self.listed_types.len()) as i64;
            if self.lists_types {
                self.listed_types.extend(allowed.iter().chain(&[None]));
                return selector;
            }
            for &type_info in allowed {
                self.types.push(type_info);
                push_unsigned(&mut self.filters, self.types.len());
            }
            self.filters.push(0);
            selector
        })
    }
}

fn push_unsigned(bytes: &mut Vec<u8>, number: usize) {
    bytes.extend(Leb128::unsigned(number as u64).bytes());
}
