//! Applies an object's relocations to a copy of its sections, and hands the result to a space.

use std::ffi::CString;
use std::ops::Range;

use object::read::elf::{ElfSymbol, FileHeader};
use object::{
    LittleEndian, Object, ObjectSection, ObjectSymbol, Relocation, RelocationFlags, RelocationTarget, SymbolIndex,
    SymbolSection, elf,
};
use palisade_ir::{Error, Result};
use rustc_hash::FxHashMap;

use crate::layout::{Layout, Segment};
use crate::memory::PAGE_BYTES;
use crate::space::{Parts, Space, WORD_BYTES};
use crate::thread_local::{self, Template};
use crate::{Elf, Header, machine, malformed};

type Symbol<'a, 'file> = ElfSymbol<'a, 'file, Header>;

/// What a relocation refers to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Referent {
    /// For a thread-local variable, its offset.
    Symbol,
    /// The symbol, or a veneer if that is out of reach.
    Function,
    /// The symbol's entry in the table of addresses.
    Slot,
    /// A variable's offset from the thread pointer.
    ThreadOffset,
}

/// Loads the objects of one program. Only the first may have thread-local variables, constructors and ifuncs.
#[derive(Default)]
pub struct Loader {
    template: Option<&'static Template>,
    /// The names that a linker would define for the first object.
    linker_defined: FxHashMap<Vec<u8>, u64>,
    has_first: bool,
}

/// An object in its space. None of its code has run.
pub struct Loaded<'a> {
    elf: Elf<'a>,
    layout: Layout<'a>,
    starts: Parts<u64>,
    pub(crate) resolvers: Vec<Resolver>,
}

/// A function that chooses the implementation of an ifunc, and the word that awaits its answer.
#[derive(Clone, Copy)]
pub struct Resolver {
    pub function: u64,
    pub slot: u64,
}

impl Loader {
    /// For a program whose first object a linker has dealt with.
    pub fn for_additions() -> Self {
        Self { has_first: true, ..Self::default() }
    }

    /// An undefined symbol is sought in `known`, and then in the space's libraries.
    pub fn load<'a, S: Space>(
        &mut self,
        space: &mut S,
        object: &'a [u8],
        known: &dyn Fn(&[u8]) -> Option<u64>,
    ) -> Result<Loaded<'a>> {
        let foreign = || Error::unsupported("running code for another processor is not supported");
        let elf =
            Elf::parse(object).map_err(|error| if is_other_class(object) { foreign() } else { malformed(error) })?;
        if elf.elf_header().e_machine(LittleEndian) != machine::MACHINE {
            return Err(foreign());
        }
        let layout = Layout::new(&elf, if self.has_first { 1 } else { PAGE_BYTES })?;
        let mut loaded = Loaded { starts: space.reserve(layout.extents)?, elf, layout, resolvers: Vec::new() };
        if std::mem::replace(&mut self.has_first, true) {
            loaded.check_addition()?;
        } else {
            self.adopt(&loaded)?;
        }
        let (contents, resolvers) = Linker::new(self, space, known, &loaded).run()?;
        loaded.resolvers = resolvers;
        space.write(loaded.starts.data, &contents.data)?;
        let frames = loaded.sections().find(|section| section.0 == b".eh_frame").map(|section| section.1.start);
        space.add_code(loaded.starts.code, &contents.code, &contents.index, frames)?;
        Ok(loaded)
    }

    fn adopt(&mut self, first: &Loaded) -> Result<()> {
        // Only its address matters: it tells one module's exit handlers from another's.
        self.linker_defined.insert(b"__dso_handle".into(), first.starts.data);
        for (name, range) in first.sections().filter(|section| !section.0.starts_with(b".")) {
            self.linker_defined.insert([b"__start_", name].concat(), range.start);
            self.linker_defined.insert([b"__stop_", name].concat(), range.end);
        }
        if first.has_thread_locals() {
            let Layout { thread_template: range, thread_align, .. } = &first.layout;
            let template = Template::leak(first.starts.data + range.start, range.end - range.start, *thread_align)?;
            self.template = Some(template);
        }
        Ok(())
    }
}

fn is_other_class(object: &[u8]) -> bool {
    object.starts_with(&elf::ELFMAG) && object.get(4) == Some(if WORD_BYTES == 8 { &1 } else { &2 })
}

impl Loaded<'_> {
    /// The address of a symbol that the object defines.
    pub fn symbol(&self, name: &[u8]) -> Option<u64> {
        // Global symbols are last, and those added last are the ones most often wanted.
        let mut indices = (1..self.elf.elf_symbol_table().len()).rev().map(SymbolIndex);
        indices.find_map(|index| {
            self.placed(&self.elf.symbol_by_index(index).ok().filter(|symbol| symbol.name_bytes() == Ok(name))?)
        })
    }

    pub(crate) fn is_code(&self, address: u64) -> bool {
        address.wrapping_sub(self.starts.code) < self.layout.veneers
    }

    /// Each name, with the addresses of the sections that have it.
    pub(crate) fn sections(&self) -> impl Iterator<Item = (&[u8], Range<u64>)> {
        self.layout.named.iter().map(|(&name, &(segment, ref range))| {
            (name, self.address(segment, range.start)..self.address(segment, range.end))
        })
    }

    pub(crate) fn read_only(&self) -> Range<u64> {
        self.starts.data..self.starts.data + self.layout.read_only_bytes
    }

    fn address(&self, segment: Segment, offset: u64) -> u64 {
        *segment.of(&mut { self.starts }) + offset
    }

    fn placed(&self, symbol: &Symbol) -> Option<u64> {
        let (segment, start) = self.layout.section(symbol.section_index()?)?;
        Some(self.address(segment, start).wrapping_add(symbol.address()))
    }

    fn has_thread_locals(&self) -> bool {
        self.layout.named.values().any(|section| section.0 == Segment::ThreadLocal)
    }

    fn check_addition(&self) -> Result<()> {
        let is_list = |name: &&[u8]| name.starts_with(b".init_array") || name.starts_with(b".fini_array");
        let has_ifuncs = self.elf.symbols().any(|symbol| symbol.elf_symbol().st_type() == elf::STT_GNU_IFUNC);
        if self.has_thread_locals() || self.layout.named.keys().any(is_list) || has_ifuncs {
            return Err(Error::unsupported(
                "adding thread-local variables, constructors or ifuncs to a running program is not supported",
            ));
        }
        Ok(())
    }
}

struct Linker<'a, 'file, S> {
    loader: &'file Loader,
    space: &'file mut S,
    known: &'file dyn Fn(&[u8]) -> Option<u64>,
    loaded: &'file Loaded<'a>,
    contents: Parts<Vec<u8>>,
    addresses: Vec<Option<u64>>,
    /// By the word that each jumps through.
    veneers: FxHashMap<u64, u64>,
    resolvers: Vec<Resolver>,
}

impl<'a, 'file, S: Space> Linker<'a, 'file, S> {
    fn new(
        loader: &'file Loader,
        space: &'file mut S,
        known: &'file dyn Fn(&[u8]) -> Option<u64>,
        loaded: &'file Loaded<'a>,
    ) -> Self {
        let layout = &loaded.layout;
        let contents = Parts {
            code: machine::FILL.repeat(layout.veneers as usize / machine::FILL.len()),
            index: vec![0; layout.extents.index.size as usize],
            data: vec![0; layout.filled_bytes as usize],
        };
        let addresses = vec![None; loaded.elf.elf_symbol_table().len()];
        Self { loader, space, known, loaded, contents, addresses, veneers: FxHashMap::default(), resolvers: Vec::new() }
    }

    fn run(mut self) -> Result<(Parts<Vec<u8>>, Vec<Resolver>)> {
        let Loaded { elf, layout, .. } = self.loaded;
        for section in elf.sections() {
            let Some((segment, start)) = layout.section(section.index()) else { continue };
            if segment != Segment::Zeros {
                self.put(segment, start, section.data().map_err(malformed)?);
            }
            for (offset, relocation) in section.relocations() {
                self.relocate(segment, start + offset, &relocation)?;
            }
        }
        Ok((self.contents, self.resolvers))
    }

    fn bytes_from(&mut self, segment: Segment, offset: u64) -> &mut [u8] {
        &mut segment.of(&mut self.contents)[offset as usize..]
    }

    fn put(&mut self, segment: Segment, offset: u64, bytes: &[u8]) {
        self.bytes_from(segment, offset)[..bytes.len()].copy_from_slice(bytes);
    }

    fn relocate(&mut self, segment: Segment, offset: u64, relocation: &Relocation) -> Result<()> {
        let (index, kind) = match (relocation.target(), relocation.flags()) {
            (_, RelocationFlags::Elf { r_type }) if machine::is_only_a_mark(r_type) => return Ok(()),
            (RelocationTarget::Symbol(index), RelocationFlags::Elf { r_type }) => (index, r_type),
            _ => return Err(Error::unsupported("a relocation without a symbol is not supported")),
        };
        let symbol = self.loaded.elf.symbol_by_index(index).map_err(malformed)?;
        let refuse =
            |reason: &str| Error::unsupported(format!("cannot load a reference to {}: {reason}", display(&symbol)));
        let field = machine::field(kind).map_err(|lacking| refuse(&format!("it needs {lacking}")))?;
        let address = self.address(&symbol)?;
        let slot = self.loaded.starts.data + Layout::slot(index);
        let target = match field.referent {
            Referent::ThreadOffset if !S::HAS_STATIC_THREAD_LOCALS => {
                return Err(refuse("it needs a fixed offset from the thread pointer"));
            }
            Referent::Slot => slot,
            _ => address,
        };
        let place = self.loaded.address(segment, offset);
        let mut is_done = field.fill(self.bytes_from(segment, offset), place, target, relocation.addend());
        if !is_done && field.referent == Referent::Function {
            let veneer = self.veneer(slot)?;
            is_done = field.fill(self.bytes_from(segment, offset), place, veneer, relocation.addend());
        }
        if is_done { Ok(()) } else { Err(refuse("it is too far away")) }
    }

    /// Code that jumps through the word at `slot`.
    fn veneer(&mut self, slot: u64) -> Result<u64> {
        let next = self.loaded.starts.code + self.contents.code.len() as u64;
        let address = *self.veneers.entry(slot).or_insert(next);
        if address == next {
            let code = machine::veneer(next, slot).ok_or_else(|| Error::unsupported("there is too much code"))?;
            self.contents.code.extend(code);
        }
        Ok(address)
    }

    /// Also fills in the symbol's slot, the first time.
    fn address(&mut self, symbol: &Symbol) -> Result<u64> {
        let index = symbol.index();
        if let Some(address) = self.addresses[index.0] {
            return Ok(address);
        }
        let name = symbol.name_bytes().map_err(malformed)?;
        let known = if symbol.is_undefined() { (self.known)(name) } else { None };
        let mut address = known.map_or_else(|| self.locate(symbol, name), Ok)?;
        let mut words = [address, 0];
        match symbol.elf_symbol().st_type() {
            elf::STT_TLS if S::HAS_STATIC_THREAD_LOCALS => {}
            elf::STT_TLS if symbol.is_undefined() && known.is_none() => {
                words = thread_local::library_index(&c_name(name));
            }
            elf::STT_TLS => {
                if symbol.section_index().is_some() {
                    address -= self.loaded.starts.data + self.loaded.layout.thread_template.start;
                }
                let stray = || Error::invalid(format!("{} is not thread-local", display(symbol)));
                words = self.loader.template.ok_or_else(stray)?.index(address);
            }
            // The veneer is the ifunc's one address, and it jumps through the second word.
            elf::STT_GNU_IFUNC => {
                let slot = self.loaded.starts.data + Layout::slot(index) + WORD_BYTES;
                self.resolvers.push(Resolver { function: address, slot });
                address = self.veneer(slot)?;
                words[0] = address;
            }
            _ => {}
        }
        self.put(
            Segment::ReadOnly,
            Layout::slot(index),
            words.map(|word| (word as usize).to_le_bytes()).as_flattened(),
        );
        Ok(*self.addresses[index.0].insert(address))
    }

    fn locate(&mut self, symbol: &Symbol, name: &[u8]) -> Result<u64> {
        let address = match symbol.section() {
            SymbolSection::Section(_) => self.loaded.placed(symbol),
            SymbolSection::Common => Some(self.loaded.starts.data + self.loaded.layout.common(symbol.index())),
            SymbolSection::Absolute => Some(symbol.address()),
            _ => {
                let found = self.loader.linker_defined.get(name).copied().or_else(|| self.space.find(&c_name(name)));
                found.or(symbol.is_weak().then_some(0))
            }
        };
        address.ok_or_else(|| {
            Error::invalid(format!("{} is defined neither in the program nor in a library", display(symbol)))
        })
    }
}

fn c_name(name: &[u8]) -> CString {
    CString::new(name).expect("an ELF name ends at its first zero")
}

fn display(symbol: &Symbol) -> String {
    match symbol.name_bytes() {
        Ok(name @ [_, ..]) => format!("@{}", String::from_utf8_lossy(name)),
        _ => "a private symbol".to_owned(),
    }
}
