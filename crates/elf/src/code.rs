//! Functions: their place in a section, their literals and jump tables, and the references in their code.

use palisade_codegen::fragment::{self, Fragment, Literal, RelocationKind};
use palisade_ir::{Align, AttrKind, Constant, Error, Global, GlobalId, Metadata, Result};

use crate::builder::Builder;
use crate::model::{Definition, Fixup, Position, SectionId, SymbolId};
use crate::sections::Class;
use crate::symbols::ENTRY;

const JUMP_ENTRY: Align = Align::from_bytes(4).unwrap();

impl<'a> Builder<'a> {
    /// Copies a function into its section, and returns where its first compiled instruction is. The assembler has
    /// `reserved` that place already if the function has text.
    pub fn place_function(
        &mut self,
        id: GlobalId,
        fragment: &Fragment,
        reserved: Option<Position>,
    ) -> Result<Position> {
        let function = self.module.globals[id].as_function().expect("only a function has a fragment");
        let (section, align, prefix) = self.function_layout(id, fragment)?;
        let (prefix_bytes, prologue_bytes) = (self.total_size(&prefix), self.total_size(function.prologue.as_slice()));
        let size = prologue_bytes.saturating_add(fragment.code.len() as u64);
        let mut start = match reserved {
            Some(code) => code.plus(prefix_bytes.wrapping_neg()),
            None => self.object.reserve(section, prefix_bytes.saturating_add(size), align, prefix_bytes)?,
        };

        let symbol = self.symbol_mut(id);
        (symbol.definition, symbol.size) = (Definition::At(start.plus(prefix_bytes)), size);
        for constant in prefix.into_iter().chain(function.prologue) {
            self.pending.push((id, constant, start));
            start = start.plus(self.size_of(constant));
        }
        self.object.put(start, &fragment.code);
        let code = &mut self.object.sections[start.section].code;
        let index = code.partition_point(|earlier| earlier.start <= start.offset);
        code.insert(index, start.offset..start.offset + fragment.code.len() as u64);
        for &(block, offset) in [(ENTRY, 0)].iter().chain(&fragment.block_offsets) {
            self.block_labels.insert((id, block), self.object.label(start.plus(offset.into())));
        }
        Ok(start)
    }

    /// A function's section and alignment, and the constants that come before it.
    pub fn function_layout(&mut self, id: GlobalId, fragment: &Fragment) -> Result<(SectionId, Align, Vec<Constant>)> {
        let global = &self.module.globals[id];
        let function = global.as_function().expect("only a function has a fragment");
        let attributes = self.module.attributes.of_function(function.attributes);
        let is_small = attributes.has(AttrKind::OptSize) || attributes.has(AttrKind::MinSize);
        let usual_align = if is_small { Align::ONE } else { self.target.function_align };
        let align = usual_align.max(fragment.align).max(global.align.unwrap_or(Align::ONE));
        let prefix = function.prefix.into_iter().chain(self.sanitizer_prefix(global)).collect();
        Ok((self.code_section(id)?, align, prefix))
    }

    pub fn code_section(&mut self, id: GlobalId) -> Result<SectionId> {
        let function = self.module.globals[id].as_function();
        let has =
            |kind| function.is_some_and(|function| self.module.attributes.of_function(function.attributes).has(kind));
        let class = match (has(AttrKind::Hot), has(AttrKind::Cold)) {
            (true, _) => Class::HotCode,
            (false, true) => Class::ColdCode,
            (false, false) => Class::Code,
        };
        let section = self.section_of(id, class)?;
        if !self.object.sections[section].key.has(object::elf::SHF_EXECINSTR) {
            return Err(Error::unsupported("a function cannot be put in a section for data"));
        }
        Ok(section)
    }

    pub fn total_size(&self, constants: &[Constant]) -> u64 {
        constants.iter().fold(0, |sum, &constant| sum.saturating_add(self.size_of(constant)))
    }

    /// The words that `-fsanitize=function` looks for just before a function.
    fn sanitizer_prefix(&self, global: &Global) -> impl Iterator<Item = Constant> + use<'a> {
        let metadata = &self.module.metadata;
        let operands = self.attachment(global, "func_sanitize").map_or(&[][..], Metadata::operands);
        operands.iter().flatten().filter_map(|&operand| match metadata[operand] {
            Metadata::Constant(word) => Some(word),
            _ => None,
        })
    }

    /// Emits what a placed function refers to, and resolves or records each reference.
    pub fn link_function(&mut self, function: GlobalId, fragment: &'a Fragment, start: Position) -> Result<()> {
        let tables = fragment.jump_tables.iter().map(|table| self.write_jump_table(function, table, start));
        let tables = tables.collect::<Result<Vec<_>>>()?;
        let table = self.reserve_table(function, fragment.table.len())?;
        let table_symbol = table.map(|table| self.object.label(table));
        let resolve = |this: &mut Self, symbol| {
            Ok(match symbol {
                fragment::Symbol::Global(global) => this.global_symbols[global],
                fragment::Symbol::Runtime(name) => this.runtime_symbol(name),
                fragment::Symbol::Literal(index) => this.literal(&fragment.literals[index as usize])?,
                fragment::Symbol::JumpTable(index) => tables[index as usize],
                fragment::Symbol::Table => table_symbol.expect("code refers only to a table that has entries"),
                fragment::Symbol::Block(function, block) => this.block_symbol(function, block),
            })
        };
        let bytes = self.target.pointer_bytes;
        for (&(symbol, addend), entry) in fragment
            .table
            .iter()
            .zip(table.iter().flat_map(|table| (0..).map(|index| table.plus(index * u64::from(bytes)))))
        {
            let symbol = resolve(self, symbol)?;
            self.object.relocate(entry, Fixup::Absolute { bytes }, symbol, addend);
        }
        for relocation in &fragment.relocations {
            let mut symbol = resolve(self, relocation.symbol)?;
            if let RelocationKind::Half { via: Some(kind), .. } = relocation.kind {
                symbol = self.pointer_slot(symbol, kind)?;
            }
            let (field, fixup) = (start.plus(relocation.offset.into()), Fixup::Code(relocation.kind));
            let distance = self.known_distance(field, symbol, relocation.addend).filter(|_| fixup.is_direct());
            if !distance.is_some_and(|distance| (self.target.resolve_in_code)(self.object.bytes_from(field), distance))
            {
                self.object.relocate(field, fixup, symbol, relocation.addend);
            }
        }
        Ok(())
    }

    /// The table stays writable, so that a program can redirect its calls.
    fn reserve_table(&mut self, function: GlobalId, entries: usize) -> Result<Option<Position>> {
        if entries == 0 {
            return Ok(None);
        }
        let (section, align) = (self.section_beside(function, Class::Data), self.target.pointer_align());
        let table = self.object.reserve(section, entries as u64 * align.bytes(), align, 0)?;
        self.tables.insert(function, table);
        Ok(Some(table))
    }

    fn known_distance(&self, field: Position, symbol: SymbolId, addend: i64) -> Option<i32> {
        let target = self.object.symbols[symbol].final_position().filter(|target| target.section == field.section)?;
        (target.offset.wrapping_sub(field.offset) as i64).checked_add(addend)?.try_into().ok()
    }

    fn literal(&mut self, literal: &'a Literal) -> Result<SymbolId> {
        if let Some(&symbol) = self.literals.get(literal) {
            return Ok(symbol);
        }
        let section = self.section(Class::of_literal(literal.bytes.len() as u64, literal.align).key());
        let position = self.object.append(section, &literal.bytes, literal.align)?;
        let symbol = self.object.label(position);
        self.literals.insert(literal, symbol);
        Ok(symbol)
    }

    fn write_jump_table(&mut self, function: GlobalId, targets: &[u32], start: Position) -> Result<SymbolId> {
        let section = self.section_beside(function, Class::ReadOnly);
        let table = self.object.reserve(section, targets.len() as u64 * JUMP_ENTRY.bytes(), JUMP_ENTRY, 0)?;
        for (index, &target) in (0..).zip(targets) {
            let label = self.object.label(start.plus(target.into()));
            let offset = index * JUMP_ENTRY.bytes();
            self.object.relocate(table.plus(offset), Fixup::Relative { bytes: 4 }, label, offset as i64);
        }
        Ok(self.object.label(table))
    }
}
