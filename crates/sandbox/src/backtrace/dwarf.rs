//! One step of unwinding by `.eh_frame`.

use gimli::{BaseAddresses, CfaRule, EhFrame, LittleEndian, RegisterRule, UnwindContext, UnwindSection};

use super::read_word;
use crate::space::Space;
use crate::switch::{STACK_POINTER, Snapshot};

pub fn caller(space: &Space, (start, table): (u32, &[u8]), address: u32, registers: &Snapshot) -> Option<Snapshot> {
    let (table, bases) = (EhFrame::new(table, LittleEndian), BaseAddresses::default().set_eh_frame(start.into()));
    let mut context = UnwindContext::new();
    let row = table.unwind_info_for_address(&bases, &mut context, address.into(), EhFrame::cie_from_offset).ok()?;
    let &CfaRule::RegisterAndOffset { register, offset } = row.cfa() else { return None };
    let frame = registers.get(usize::from(register.0))?.wrapping_add(offset as usize);
    let mut caller = *registers;
    for (register, rule) in row.registers() {
        if let (Some(value), &RegisterRule::Offset(offset)) = (caller.get_mut(usize::from(register.0)), rule) {
            *value = read_word(space, frame.wrapping_add(offset as usize))?;
        }
    }
    caller[STACK_POINTER] = frame;
    Some(caller)
}
