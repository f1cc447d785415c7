//! Copies an object's sections into memory and applies its relocations.

use std::ffi::CString;

use object::read::elf::ElfSymbol64;
use object::{
    LittleEndian, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SymbolIndex, SymbolSection,
    elf,
};
use palisade_ir::{Error, Result};

use crate::layout::{Layout, WORD_BYTES};
use crate::thread_local::{self, Template};
use crate::x86::{self, Referent};
use crate::{Elf, Libraries, malformed};

type Symbol<'a, 'file> = ElfSymbol64<'a, 'file, LittleEndian>;

/// A function that chooses the implementation of an ifunc, and the word that awaits its answer.
pub struct Resolver {
    pub function: u64,
    pub slot: u64,
}

pub struct Linker<'a, 'file> {
    elf: &'file Elf<'a>,
    layout: &'file Layout<'a>,
    libraries: &'file mut Libraries,
    memory: &'file mut [u8],
    base: u64,
    addresses: Vec<Option<u64>>,
    template: Option<&'static Template>,
    resolvers: Vec<Resolver>,
}

impl<'a, 'file> Linker<'a, 'file> {
    pub fn new(
        elf: &'file Elf<'a>,
        layout: &'file Layout<'a>,
        libraries: &'file mut Libraries,
        memory: &'file mut [u8],
    ) -> Self {
        let (base, addresses) = (memory.as_ptr() as u64, vec![None; elf.elf_symbol_table().len()]);
        Self { elf, layout, libraries, memory, base, addresses, template: None, resolvers: Vec::new() }
    }

    pub fn run(mut self) -> Result<Vec<Resolver>> {
        self.put(self.layout.entry_thunk, x86::ENTRY_THUNK);
        for section in self.elf.sections() {
            let Some(start) = self.layout.section(section.index()) else { continue };
            self.put(start, section.data().map_err(malformed)?);
            for (offset, relocation) in section.relocations() {
                let (RelocationTarget::Symbol(symbol), RelocationFlags::Elf { r_type }) =
                    (relocation.target(), relocation.flags())
                else {
                    return Err(Error::unsupported("a relocation without a symbol is not supported"));
                };
                let symbol = self.elf.symbol_by_index(symbol).map_err(malformed)?;
                self.relocate(start + offset, r_type, &symbol, relocation.addend())?;
            }
        }
        Ok(self.resolvers)
    }

    fn put(&mut self, offset: u64, bytes: &[u8]) {
        self.memory[offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    fn relocate(&mut self, offset: u64, kind: elf::RelocationType, symbol: &Symbol, addend: i64) -> Result<()> {
        let refuse =
            |reason: &str| Error::unsupported(format!("cannot load a reference to {}: {reason}", display(symbol)));
        let field = x86::field(kind).map_err(|lacking| refuse(&format!("it needs {lacking}")))?;
        let origin = if field.is_relative { self.base + offset } else { 0 };
        let value = |target: u64| {
            let value = target.wrapping_add_signed(addend).wrapping_sub(origin) as i64;
            let spare_bits = 64 - 8 * field.bytes;
            (value << spare_bits >> spare_bits == value).then_some(value)
        };
        let address = self.address(symbol)?;
        let value = match field.referent {
            Referent::Symbol => value(address),
            Referent::Slot => value(self.base + self.layout.slot(symbol.index())),
            Referent::Function => value(address).or_else(|| value(self.write_stub(symbol.index())?)),
        };
        let value = value.ok_or_else(|| refuse("it is too far away"))?;
        self.put(offset, &value.to_le_bytes()[..field.bytes]);
        Ok(())
    }

    fn write_stub(&mut self, symbol: SymbolIndex) -> Option<u64> {
        let stub = self.layout.stub(symbol);
        self.put(stub, &x86::stub(stub, self.layout.slot(symbol))?);
        Some(self.base + stub)
    }

    /// Also fills in the symbol's slot, the first time.
    fn address(&mut self, symbol: &Symbol) -> Result<u64> {
        let index = symbol.index();
        if let Some(address) = self.addresses[index.0] {
            return Ok(address);
        }
        let mut address = self.locate(symbol)?;
        let slot = self.layout.slot(index);
        let mut words = [address, 0];
        match symbol.elf_symbol().st_type() {
            elf::STT_TLS if symbol.is_undefined() => words = thread_local::library_index(&c_name(symbol)?),
            elf::STT_TLS => words = self.template()?.index(address - self.base - self.layout.thread_template.start),
            // The stub is the ifunc's one address, and it jumps through the second word.
            elf::STT_GNU_IFUNC => {
                let stub = self.layout.stub(index);
                let code =
                    x86::stub(stub, slot + WORD_BYTES).ok_or_else(|| Error::unsupported("there is too much code"))?;
                self.put(stub, &code);
                self.resolvers.push(Resolver { function: address, slot: self.base + slot + WORD_BYTES });
                address = self.base + stub;
                words[0] = address;
            }
            _ => {}
        }
        self.put(slot, words.map(u64::to_le_bytes).as_flattened());
        Ok(*self.addresses[index.0].insert(address))
    }

    fn locate(&mut self, symbol: &Symbol) -> Result<u64> {
        let address = match symbol.section() {
            SymbolSection::Section(section) => {
                self.layout.section(section).map(|start| (self.base + start).wrapping_add(symbol.address()))
            }
            SymbolSection::Common => Some(self.base + self.layout.common(symbol.index())),
            SymbolSection::Absolute => Some(symbol.address()),
            _ => {
                let name = c_name(symbol)?;
                let found = self.linker_defined(name.to_bytes()).or_else(|| self.libraries.find(&name));
                found.or(symbol.is_weak().then_some(0))
            }
        };
        address.ok_or_else(|| {
            Error::invalid(format!("{} is defined neither in the program nor in a library", display(symbol)))
        })
    }

    fn linker_defined(&self, name: &[u8]) -> Option<u64> {
        let bounds = |prefix: &[u8]| self.layout.named.get(name.strip_prefix(prefix)?);
        let offset = match name {
            // Only its address matters: it tells one module's exit handlers from another's.
            b"__dso_handle" => self.layout.read_only.start,
            _ => bounds(b"__start_").map(|section| section.start).or(bounds(b"__stop_").map(|section| section.end))?,
        };
        Some(self.base + offset)
    }

    fn template(&mut self) -> Result<&'static Template> {
        let range = &self.layout.thread_template;
        let template = match self.template {
            Some(template) => template,
            None => Template::leak(self.base + range.start, range.end - range.start, self.layout.thread_align)?,
        };
        Ok(*self.template.insert(template))
    }
}

fn c_name(symbol: &Symbol) -> Result<CString> {
    Ok(CString::new(symbol.name_bytes().map_err(malformed)?).expect("an ELF name ends at its first zero"))
}

fn display(symbol: &Symbol) -> String {
    match symbol.name_bytes() {
        Ok(name @ [_, ..]) => format!("@{}", String::from_utf8_lossy(name)),
        _ => "a private symbol".to_owned(),
    }
}
