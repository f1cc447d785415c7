//! `.eh_frame`, which lets exceptions, debuggers and profilers walk the stack. Every function has an entry.

use gimli::write::{
    Address, CallFrameInstruction, CieId, CommonInformationEntry, EhFrame, EndianVec, FrameDescriptionEntry,
    FrameTable, Writer,
};
use gimli::{DwEhPe, Encoding, Format, LittleEndian, Register};
use object::elf;
use palisade_codegen::fragment::{Fragment, UnwindStep};
use palisade_ir::{Error, GlobalId, Result};
use rustc_hash::FxHashMap;

use crate::builder::Builder;
use crate::model::{Definition, Fixup, Group, Position, Relocation, Scope, SectionKey, Symbol, SymbolId};
use crate::sections::Class;

/// A 32-bit distance from the field itself.
const RELATIVE: DwEhPe = DwEhPe(gimli::DW_EH_PE_pcrel.0 | gimli::DW_EH_PE_sdata4.0);
/// The same, to a word that holds the address.
pub const INDIRECT: DwEhPe = DwEhPe(gimli::DW_EH_PE_indirect.0 | RELATIVE.0);

#[derive(Default)]
pub struct UnwindTable {
    frames: FrameTable,
    /// The common entry for each personality routine.
    common_entries: FxHashMap<Option<GlobalId>, CieId>,
}

impl Builder<'_> {
    pub fn describe_frame(
        &mut self,
        table: &mut UnwindTable,
        function: GlobalId,
        fragment: &Fragment,
        start: Position,
    ) -> Result<()> {
        if fragment.code.is_empty() {
            return Ok(());
        }
        let mut entry = FrameDescriptionEntry::new(self.frame_address(start), fragment.code.len() as u32);
        let mut personality = None;
        if !fragment.call_sites.is_empty() {
            personality = Some(self.personality(function)?);
            let exception_table = self.write_exception_table(function, &fragment.call_sites)?;
            entry.lsda = Some(self.frame_address(exception_table));
        }
        self.add_steps(&mut entry, &fragment.unwind);
        let common = match table.common_entries.get(&personality) {
            Some(&common) => common,
            None => table.frames.add_cie(self.common_entry(personality)?),
        };
        table.common_entries.insert(personality, common);
        table.frames.add_fde(common, entry);
        Ok(())
    }

    /// Counted from the section, since the linker may bind the function's own symbol to another definition.
    fn frame_address(&self, position: Position) -> Address {
        Address::Symbol {
            symbol: self.object.sections[position.section].symbol.0 as usize,
            addend: position.offset as i64,
        }
    }

    fn personality(&self, function: GlobalId) -> Result<GlobalId> {
        let constant = self.module.globals[function].as_function().and_then(|function| function.personality);
        let routine = constant.and_then(|constant| self.base_global(constant));
        routine.ok_or_else(|| Error::unsupported("a personality that is not a function is not supported"))
    }

    /// Adds each step in its shortest form, which depends on the rule that it replaces.
    fn add_steps(&self, entry: &mut FrameDescriptionEntry, steps: &[(u32, UnwindStep)]) {
        let mut cfa = (self.target.entry_frame.stack_pointer, self.target.entry_frame.cfa_offset);
        let mut remembered = Vec::new();
        for &(code_offset, step) in steps {
            let instruction = match step {
                UnwindStep::Cfa { register, offset } => match std::mem::replace(&mut cfa, (register, offset)) {
                    (old_register, _) if old_register == register => CallFrameInstruction::CfaOffset(offset),
                    (_, old_offset) if old_offset == offset => CallFrameInstruction::CfaRegister(dwarf(register)),
                    _ => CallFrameInstruction::Cfa(dwarf(register), offset),
                },
                UnwindStep::Saved { register, offset } => CallFrameInstruction::Offset(dwarf(register), offset),
                UnwindStep::Restored { register } => CallFrameInstruction::Restore(dwarf(register)),
                UnwindStep::RememberState => {
                    remembered.push(cfa);
                    CallFrameInstruction::RememberState
                }
                UnwindStep::RestoreState => {
                    cfa = remembered.pop().expect("a state is remembered before it is restored");
                    CallFrameInstruction::RestoreState
                }
            };
            entry.add_instruction(code_offset, instruction);
        }
    }

    fn common_entry(&mut self, personality: Option<GlobalId>) -> Result<CommonInformationEntry> {
        let (frame, address_size) = (&self.target.entry_frame, self.target.pointer_bytes);
        let encoding = Encoding { format: Format::Dwarf32, version: 1, address_size };
        let mut entry = CommonInformationEntry::new(encoding, 1, -(address_size as i8), dwarf(frame.return_address));
        entry.fde_address_encoding = RELATIVE;
        entry.add_instruction(CallFrameInstruction::Cfa(dwarf(frame.stack_pointer), frame.cfa_offset));
        entry.add_instruction(CallFrameInstruction::Offset(dwarf(frame.return_address), frame.return_address_offset));
        if let Some(routine) = personality {
            let slot = self.personality_slot(routine)?;
            entry.personality = Some((INDIRECT, Address::Symbol { symbol: slot.0 as usize, addend: 0 }));
            entry.lsda_encoding = Some(RELATIVE);
        }
        Ok(entry)
    }

    /// All compilers call this word `DW.ref.NAME`, so that the linker can merge their common entries.
    fn personality_slot(&mut self, routine: GlobalId) -> Result<SymbolId> {
        let symbol = &self.object.symbols[self.global_symbols[routine]];
        if symbol.is_local() {
            return self.pointer_slot(routine);
        }
        let name = [b"DW.ref.", &*symbol.name].concat();
        let section_name = [b".data.", &*name].concat();
        let slot = self.object.symbols.push(Symbol {
            kind: elf::STT_OBJECT,
            visibility: elf::STV_HIDDEN,
            size: self.target.pointer_bytes.into(),
            ..Symbol::new(name, Scope::Weak, Definition::Undefined)
        });
        let group = Some(self.object.groups.push(Group { signature: slot, deduplicate: true }));
        let position =
            self.write_pointer(SectionKey { name: section_name.into(), group, ..Class::Data.key() }, routine)?;
        self.object.symbols[slot].definition = Definition::At(position);
        Ok(slot)
    }

    pub fn pointer_slot(&mut self, global: GlobalId) -> Result<SymbolId> {
        if let Some(&slot) = self.pointer_slots.get(&global) {
            return Ok(slot);
        }
        let position = self.write_pointer(Class::RelocatedReadOnly.key(), global)?;
        let slot = self.object.label(position);
        self.pointer_slots.insert(global, slot);
        Ok(slot)
    }

    fn write_pointer(&mut self, key: SectionKey<'static>, global: GlobalId) -> Result<Position> {
        let (section, bytes) = (self.section(key), self.target.pointer_bytes);
        let position = self.object.reserve(section, bytes.into(), self.target.pointer_align(), 0)?;
        self.object.relocate(position, Fixup::Absolute { bytes }, self.global_symbols[global], 0);
        Ok(position)
    }

    pub fn write_unwind_table(&mut self, table: &UnwindTable) -> Result<()> {
        if table.common_entries.is_empty() {
            return Ok(());
        }
        let mut output = EhFrame(RelocatingWriter { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() });
        table.frames.write_eh_frame(&mut output).expect("registers are saved at multiples of a pointer's size");
        let key = SectionKey::new(b".eh_frame", self.target.unwind_section_type, elf::SHF_ALLOC);
        let section = self.section(key);
        // The assembler's entries may be there already.
        let start = self.object.append(section, output.0.bytes.slice(), self.target.pointer_align())?.offset;
        let relocations = output.0.relocations.into_iter().map(|one| Relocation { offset: start + one.offset, ..one });
        self.object.sections[section].relocations.extend(relocations);
        Ok(())
    }
}

fn dwarf(register: u8) -> Register {
    Register(register.into())
}

struct RelocatingWriter {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
}

impl Writer for RelocatingWriter {
    type Endian = LittleEndian;

    fn endian(&self) -> LittleEndian {
        LittleEndian
    }

    fn len(&self) -> usize {
        self.bytes.len()
    }

    fn write(&mut self, bytes: &[u8]) -> gimli::write::Result<()> {
        self.bytes.write(bytes)
    }

    fn write_at(&mut self, offset: usize, bytes: &[u8]) -> gimli::write::Result<()> {
        self.bytes.write_at(offset, bytes)
    }

    fn write_eh_pointer(&mut self, address: Address, _: DwEhPe, _: u8) -> gimli::write::Result<()> {
        let Address::Symbol { symbol, addend } = address else { return Err(gimli::write::Error::InvalidAddress) };
        let (offset, symbol) = (self.len() as u64, SymbolId(symbol as u32));
        self.relocations.push(Relocation { offset, fixup: Fixup::Relative { bytes: 4 }, symbol, addend });
        self.write_u32(0)
    }
}
