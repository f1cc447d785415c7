//! One unit's line table: its files, and a sequence of rows for each function.

use gimli::write::{Address, DebugLine, FileId, FileInfo, LineProgram, LineString};
use gimli::{Encoding, Format, LineEncoding};
use palisade_ir::debug_info::{Key, Node};
use palisade_ir::{Error, MetadataId, Module, Result};
use rustc_hash::FxHashMap;

use crate::scopes::Function;
use crate::section::{Section, until_zero};

const CHECKSUM_MD5: u64 = 1;

pub struct LineTable<'a> {
    module: &'a Module,
    program: LineProgram,
    by_node: FxHashMap<Option<MetadataId>, FileId>,
    /// gimli numbers files in the order in which they are added, but does not tell the numbers.
    numbers: FxHashMap<FileId, u64>,
}

impl<'a> LineTable<'a> {
    /// `main_file` is the unit's own, which becomes file 0.
    pub fn new(module: &'a Module, main_file: Option<MetadataId>, address_bytes: u8) -> Self {
        let encoding = Encoding { format: Format::Dwarf32, version: crate::VERSION, address_size: address_bytes };
        let node = main_file.and_then(|file| module.debug_node(file));
        let (directory, name) = (text(module, node, Key::Directory), text(module, node, Key::Filename));
        let (directory, name) = (LineString::String(directory.into()), LineString::String(name.into()));
        let mut program = LineProgram::new(encoding, LineEncoding::default(), directory, None, name, None);
        program.file_has_md5 = true;
        let mut table = Self { module, program, by_node: FxHashMap::default(), numbers: FxHashMap::default() };
        let main = table.file(main_file);
        table.by_node.insert(None, main);
        table
    }

    /// The number by which entries name a `!DIFile`.
    pub fn file_number(&mut self, file: Option<MetadataId>) -> u64 {
        let file = self.file(file);
        self.numbers[&file]
    }

    fn file(&mut self, id: Option<MetadataId>) -> FileId {
        if let Some(&file) = self.by_node.get(&id) {
            return file;
        }
        let (module, program) = (self.module, &mut self.program);
        let node = id.and_then(|id| module.debug_node(id));
        let directory = match text(module, node, Key::Directory) {
            [] => program.default_directory(),
            path => program.add_directory(LineString::String(path.into())),
        };
        let info = node.and_then(|node| md5(module, node)).map(|md5| FileInfo { md5, ..FileInfo::default() });
        let has_checksum = info.is_some();
        let file = program.add_file(LineString::String(text(module, node, Key::Filename).into()), directory, info);
        let next_number = self.numbers.len() as u64;
        if *self.numbers.entry(file).or_insert(next_number) == next_number {
            // A table has checksums for all its files or for none.
            program.file_has_md5 &= has_checksum;
        }
        self.by_node.insert(id, file);
        file
    }

    pub fn add_function(&mut self, function: &Function) {
        self.program.begin_sequence(Some(Address::Symbol { symbol: function.index as usize, addend: 0 }));
        let mut previous = None;
        let mut statement = None;
        for row in &function.rows {
            let file = match previous {
                Some((node, file)) if node == row.file => file,
                _ => self.file(row.file),
            };
            previous = Some((row.file, file));
            // Line 0 is code that belongs to no line. It does not interrupt a statement.
            let starts_line = row.line != 0 && statement.replace((file, row.line)) != Some((file, row.line));
            let out = self.program.row();
            (out.address_offset, out.file) = (row.offset.into(), file);
            (out.line, out.column, out.discriminator) = (row.line.into(), row.column.into(), row.discriminator.into());
            (out.is_statement, out.prologue_end) = (starts_line || row.ends_prologue, row.ends_prologue);
            self.program.generate_row();
        }
        self.program.end_sequence(function.size().into());
    }

    /// Returns the table's offset.
    pub fn write(&self, section: &mut DebugLine<Section>) -> Result<u32> {
        let (mut line_strings, mut strings) = Default::default();
        match self.program.write(section, self.program.encoding(), &mut line_strings, &mut strings) {
            Ok(offset) => Ok(offset.0 as u32),
            Err(error) => Err(Error::unsupported(format!("the line table cannot be written: {error}"))),
        }
    }
}

fn text<'a>(module: &'a Module, node: Option<Node>, key: Key) -> &'a [u8] {
    node.map_or(&[], |node| until_zero(&module.names[node.string(key)]))
}

fn md5(module: &Module, file: Node) -> Option<[u8; 16]> {
    let digits =
        (file.number(Key::ChecksumKind) == CHECKSUM_MD5).then(|| module.names.lossy(file.string(Key::Checksum)));
    u128::from_str_radix(&digits?, 16).ok().map(u128::to_be_bytes)
}
