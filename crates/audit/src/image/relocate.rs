//! Applies the relocations that say where code and constants lead.

use object::{
    Object, ObjectSection, ObjectSymbol, ObjectSymbolTable, Relocation, RelocationFlags, RelocationTarget, elf,
};
use rustc_hash::FxHashMap;

use super::{FIRST_ADDRESS, Image, Machine, Region, SPACING_BYTES};

/// How a field is made of the symbol's address `S`, the addend `A`, its own address `P` and the symbol's slot `G`.
#[derive(Clone, Copy)]
enum Formula {
    /// `S + A`, in a word.
    Absolute,
    /// `S + A - P`.
    Relative,
    /// `G + A - P`.
    Slot,
    /// `S + A - P`, in an ARM branch.
    Branch,
    /// One half of `S + A - P`, in ARM's `movw` or `movt`.
    Half { shift: u32 },
}

fn formula(machine: Machine, relocation: &Relocation) -> Option<Formula> {
    let RelocationFlags::Elf { r_type } = relocation.flags() else { return None };
    Some(match (machine, r_type) {
        (Machine::X86_64, elf::R_X86_64_64 | elf::R_X86_64_RELATIVE) | (Machine::Arm, elf::R_ARM_ABS32) => {
            Formula::Absolute
        }
        (Machine::X86_64, elf::R_X86_64_PC32 | elf::R_X86_64_PLT32) | (Machine::Arm, elf::R_ARM_REL32) => {
            Formula::Relative
        }
        (Machine::X86_64, elf::R_X86_64_GOTPCREL | elf::R_X86_64_GOTPCRELX | elf::R_X86_64_REX_GOTPCRELX) => {
            Formula::Slot
        }
        (Machine::Arm, elf::R_ARM_GOT_PREL) => Formula::Slot,
        (Machine::Arm, elf::R_ARM_CALL | elf::R_ARM_JUMP24) => Formula::Branch,
        (Machine::Arm, elf::R_ARM_MOVW_PREL_NC) => Formula::Half { shift: 0 },
        (Machine::Arm, elf::R_ARM_MOVT_PREL) => Formula::Half { shift: 16 },
        _ => return None,
    })
}

impl Image {
    pub(super) fn relocate(&mut self, file: &object::File, starts: &FxHashMap<usize, u64>) {
        if self.is_linked { self.relocate_linked(file) } else { self.relocate_object(file, starts) }
    }

    fn relocate_linked(&mut self, file: &object::File) {
        for (place, relocation) in file.dynamic_relocations().into_iter().flatten() {
            let symbol = match relocation.target() {
                RelocationTarget::Symbol(index) => {
                    file.dynamic_symbol_table().and_then(|table| table.symbol_by_index(index).ok())
                }
                _ => None,
            };
            self.imports.extend(symbol.as_ref().and_then(|symbol| Some((place, symbol.name_bytes().ok()?.to_vec()))));
            self.apply(place, &relocation, symbol.map_or(0, |symbol| symbol.address()), 0);
        }
    }

    /// A table after the sections has a slot for each symbol. One that is not defined gets an address past that.
    fn relocate_object(&mut self, file: &object::File, starts: &FxHashMap<usize, u64>) {
        let end = self.regions.last().map_or(FIRST_ADDRESS, |last| last.address + last.bytes.len() as u64);
        let (table, word_bytes) = ((end + 1).next_multiple_of(SPACING_BYTES), usize::from(self.word_bytes()));
        let table_bytes = (file.symbols().count() + 1) * word_bytes;
        let (mut addresses, mut bytes) = (FxHashMap::default(), vec![0; table_bytes]);
        for symbol in file.symbols() {
            let offset = symbol.index().0 * word_bytes;
            let start = symbol.section_index().and_then(|section| starts.get(&section.0));
            let address =
                start.map_or(table + (table_bytes + offset) as u64, |start| start.wrapping_add(symbol.address()));
            if symbol.is_undefined() {
                let name = symbol.name_bytes().unwrap_or_default();
                self.imports.extend([address, table + offset as u64].map(|place| (place, name.to_vec())));
            }
            bytes[offset..][..word_bytes].copy_from_slice(&address.to_le_bytes()[..word_bytes]);
            addresses.insert(symbol.index(), (address, table + offset as u64));
        }
        self.regions.push(Region { name: ".got".to_owned(), address: table, bytes, is_code: false, is_constant: true });
        for (start, section) in file.sections().filter_map(|section| Some((*starts.get(&section.index().0)?, section)))
        {
            for (offset, relocation) in section.relocations() {
                if let RelocationTarget::Symbol(index) = relocation.target()
                    && let Some(&(address, slot)) = addresses.get(&index)
                {
                    self.apply(start.wrapping_add(offset), &relocation, address, slot);
                }
            }
        }
    }

    fn apply(&mut self, place: u64, relocation: &Relocation, symbol: u64, slot: u64) -> Option<()> {
        let (formula, index) = (formula(self.machine, relocation)?, self.region_index(place)?);
        let width = if matches!(formula, Formula::Absolute) { self.word_bytes().into() } else { 4 };
        let region = &mut self.regions[index];
        let field = region.bytes[(place - region.address) as usize..].get_mut(..width)?;
        let old = u32::from_le_bytes(*field.first_chunk()?);
        let addend = match formula {
            _ if !relocation.has_implicit_addend() => relocation.addend(),
            Formula::Branch => i64::from((old << 8) as i32 >> 6),
            Formula::Half { .. } => i64::from((old >> 4 & 0xf000 | old & 0xfff) as i16),
            _ => i64::from(old as i32),
        };
        let distance = |to: u64| to.wrapping_add_signed(addend).wrapping_sub(place);
        let new = match formula {
            Formula::Absolute => symbol.wrapping_add_signed(addend),
            Formula::Relative => distance(symbol),
            Formula::Slot => distance(slot),
            Formula::Branch => u64::from(old & 0xff00_0000) | distance(symbol) >> 2 & 0xff_ffff,
            Formula::Half { shift } => {
                let half = distance(symbol) >> shift;
                u64::from(old & 0xfff0_f000) | (half & 0xf000) << 4 | half & 0xfff
            }
        };
        field.copy_from_slice(&new.to_le_bytes()[..width]);
        Some(())
    }
}
