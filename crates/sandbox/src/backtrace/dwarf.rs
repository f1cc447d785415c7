//! One step of unwinding by `.eh_frame`.

use std::collections::BTreeMap;

use gimli::{BaseAddresses, CfaRule, CieOrFde, EhFrame, LittleEndian, RegisterRule, UnwindContext, UnwindSection};

use super::{Entry, Tables};
use crate::space::Space;
use crate::switch::{STACK_POINTER, Snapshot};

/// A step reads the whole of a function's record and of the common one, so longer ones are left out.
const MOST_RECORD_BYTES: usize = 32 << 10;

/// The functions' records, up to the first that is damaged.
pub(super) fn entries(address: u32, table: &[u8]) -> Vec<Entry> {
    let (table, bases) = (EhFrame::new(table, LittleEndian), BaseAddresses::default().set_eh_frame(address.into()));
    let (mut records, mut common, mut entries) = (table.entries(&bases), BTreeMap::new(), Vec::new());
    while let Ok(Some(record)) = records.next() {
        match record {
            CieOrFde::Cie(record) if record.entry_len() <= MOST_RECORD_BYTES => {
                _ = common.insert(record.offset(), record)
            }
            CieOrFde::Fde(record) if record.entry_len() <= MOST_RECORD_BYTES => {
                let record =
                    record.parse(|_, _, at| common.get(&at.0).cloned().ok_or(gimli::Error::NoUnwindInfoForAddress));
                entries.extend(
                    record.map(|record| Entry { function: record.initial_address() as u32, offset: record.offset() }),
                );
            }
            _ => {}
        }
    }
    entries
}

pub(super) fn caller(
    space: &Space,
    tables: &Tables,
    offset: usize,
    address: u32,
    registers: &Snapshot,
) -> Option<Snapshot> {
    let table = EhFrame::new(&tables.bytes, LittleEndian);
    let (bases, mut context) = (BaseAddresses::default().set_eh_frame(tables.address.into()), UnwindContext::new());
    let record = table.fde_from_offset(&bases, offset.into(), EhFrame::cie_from_offset).ok()?;
    let row = record.unwind_info_for_address(&table, &bases, &mut context, address.into()).ok()?;
    let &CfaRule::RegisterAndOffset { register, offset } = row.cfa() else { return None };
    let frame = registers.get(usize::from(register.0))?.wrapping_add(offset as usize);
    let mut caller = *registers;
    for (register, rule) in row.registers() {
        if let (Some(value), &RegisterRule::Offset(offset)) = (caller.get_mut(usize::from(register.0)), rule) {
            *value = space.read_word(frame.wrapping_add(offset as usize))?;
        }
    }
    caller[STACK_POINTER] = frame;
    Some(caller)
}
