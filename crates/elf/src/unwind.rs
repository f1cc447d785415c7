//! `.eh_frame`, which lets exceptions, debuggers and profilers walk the stack. Every function has an entry.
//!
//! Where exceptions have a table of their own, the same entries go in `.debug_frame`, if there is debug information.

use gimli::write::{
    Address, CallFrameInstruction, CieId, CommonInformationEntry, DebugFrame, EhFrame, EndianVec,
    FrameDescriptionEntry, FrameTable, Writer,
};
use gimli::{DwEhPe, Encoding, Format, LittleEndian, Register};
use object::elf;
use palisade_codegen::fragment::{Fragment, Indirection, UnwindStep};
use palisade_ir::{Align, Error, GlobalId, Result};
use rustc_hash::FxHashMap;

use crate::builder::Builder;
use crate::model::{Definition, Fixup, Group, Position, Relocation, Scope, SectionKey, Symbol, SymbolId};
use crate::sections::Class;
use crate::target::Unwinding;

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
        let is_for_exceptions = self.target.unwinding != Unwinding::Index;
        if fragment.code.is_empty() || !(is_for_exceptions || self.options.debug_info) {
            return Ok(());
        }
        let mut entry = FrameDescriptionEntry::new(self.frame_address(start), fragment.code.len() as u32);
        let mut personality = None;
        if is_for_exceptions && !fragment.call_sites.is_empty() {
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

    pub fn personality(&self, function: GlobalId) -> Result<GlobalId> {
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
                    (_, old_offset) if old_offset == offset => CallFrameInstruction::CfaRegister(Register(register)),
                    _ => CallFrameInstruction::Cfa(Register(register), offset),
                },
                UnwindStep::Saved { register, offset } => CallFrameInstruction::Offset(Register(register), offset),
                UnwindStep::Restored { register } => CallFrameInstruction::Restore(Register(register)),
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
        let mut entry = CommonInformationEntry::new(encoding, 1, -(address_size as i8), Register(frame.return_address));
        if self.target.unwinding != Unwinding::Index {
            entry.fde_address_encoding = RELATIVE;
        }
        entry.add_instruction(CallFrameInstruction::Cfa(Register(frame.stack_pointer), frame.cfa_offset));
        if let Some(offset) = frame.return_address_offset {
            entry.add_instruction(CallFrameInstruction::Offset(Register(frame.return_address), offset));
        }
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
            return self.pointer_slot(self.global_symbols[routine], Indirection::Address);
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
        let position = self.write_pointer(
            SectionKey { name: section_name.into(), group, ..Class::Data.key() },
            self.global_symbols[routine],
            Indirection::Address,
        )?;
        self.object.symbols[slot].definition = Definition::At(position);
        Ok(slot)
    }

    pub fn pointer_slot(&mut self, symbol: SymbolId, kind: Indirection) -> Result<SymbolId> {
        if let Some(&slot) = self.pointer_slots.get(&(symbol, kind)) {
            return Ok(slot);
        }
        // The linker drops a section of a group, and a word outside it must not refer to what was there.
        let group =
            self.object.symbols[symbol].final_position().and_then(|at| self.object.sections[at.section].key.group);
        let position = self.write_pointer(SectionKey { group, ..Class::RelocatedReadOnly.key() }, symbol, kind)?;
        let slot = self.object.label(position);
        self.pointer_slots.insert((symbol, kind), slot);
        Ok(slot)
    }

    fn write_pointer(&mut self, key: SectionKey<'static>, symbol: SymbolId, kind: Indirection) -> Result<Position> {
        let (section, bytes) = (self.section(key), self.target.pointer_bytes);
        let position = self.object.reserve(section, bytes.into(), self.target.pointer_align(), 0)?;
        let fixup = if kind == Indirection::Address { Fixup::Absolute { bytes } } else { Fixup::Word(kind) };
        self.object.relocate(position, fixup, symbol, 0);
        Ok(position)
    }

    pub fn write_unwind_table(&mut self, table: &UnwindTable) -> Result<()> {
        if table.common_entries.is_empty() {
            return Ok(());
        }
        let key = match self.target.unwinding {
            Unwinding::Frames(kind) => SectionKey::new(b".eh_frame", kind, elf::SHF_ALLOC),
            Unwinding::Index => SectionKey::new(b".debug_frame", elf::SHT_PROGBITS, elf::SectionFlags(0)),
        };
        let (is_loaded, section) = (key.has(elf::SHF_ALLOC), self.section(key));
        // The assembler's entries may be there already.
        let start = self.object.reserve(section, 0, self.target.pointer_align(), 0)?;
        let mut output = RelocatingWriter {
            bytes: EndianVec::new(LittleEndian),
            relocations: Vec::new(),
            start: self.object.label(start),
        };
        let written = match is_loaded {
            true => {
                let mut frames = EhFrame(output);
                let written = table.frames.write_eh_frame(&mut frames);
                output = frames.0;
                written
            }
            false => {
                let mut frames = DebugFrame(output);
                let written = table.frames.write_debug_frame(&mut frames);
                output = frames.0;
                written
            }
        };
        written.expect("registers are saved at multiples of a pointer's size");
        self.object.append(section, output.bytes.slice(), Align::ONE)?;
        let relocations =
            output.relocations.into_iter().map(|one| Relocation { offset: start.offset + one.offset, ..one });
        self.object.sections[section].relocations.extend(relocations);
        Ok(())
    }
}

struct RelocatingWriter {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
    /// The start of the table.
    start: SymbolId,
}

impl RelocatingWriter {
    fn refer(&mut self, address: Address, fixup: Fixup, bytes: u8) -> gimli::write::Result<()> {
        let Address::Symbol { symbol, addend } = address else { return Err(gimli::write::Error::InvalidAddress) };
        self.relocations.push(Relocation { offset: self.len() as u64, fixup, symbol: SymbolId(symbol as u32), addend });
        self.write_udata(0, bytes)
    }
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
        self.refer(address, Fixup::Relative { bytes: 4 }, 4)
    }

    fn write_address(&mut self, address: Address, bytes: u8) -> gimli::write::Result<()> {
        self.refer(address, Fixup::Absolute { bytes }, bytes)
    }

    fn write_offset(&mut self, offset: usize, _: gimli::SectionId, bytes: u8) -> gimli::write::Result<()> {
        self.write_address(Address::Symbol { symbol: self.start.0 as usize, addend: offset as i64 }, bytes)
    }
}
