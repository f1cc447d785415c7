//! The printer's state, and the small pieces that all its parts put together.

use std::fmt::Display;
use std::io::Write;

use palisade_ir::{
    Align, AttrSet, CallingConvention, Error, Flags, GlobalId, Location, LocationFields, Module, Name, Result, Table,
    Type, TypeKind, TypeSpelling, display_name, display_string, is_bare_name,
};
use rustc_hash::FxHashMap;

use super::function::Slots;
use crate::keywords::{CONVENTIONS, FLAGS, keyword_of};

pub struct Printer<'a> {
    pub module: &'a Module,
    pub out: Vec<u8>,
    /// The first thing that could not be printed. Pieces have no other way to fail.
    error: Option<Error>,
    pub named_types: Vec<Type>,
    struct_numbers: Vec<u32>,
    type_texts: FxHashMap<Type, String>,
    global_numbers: Table<GlobalId, u32>,
    pub groups: Vec<AttrSet>,
    pub group_numbers: FxHashMap<AttrSet, usize>,
    /// Everything that has a `!number`, in the order of the numbers.
    pub nodes: Vec<Location>,
    /// By [`MetadataId`](palisade_ir::MetadataId).
    pub node_numbers: Vec<Option<u32>>,
    pub location_numbers: FxHashMap<LocationFields, u32>,
    /// The labels of the functions whose blocks have had their address printed.
    pub labels: FxHashMap<GlobalId, Vec<Vec<u8>>>,
    /// The numbers in the function that is being printed.
    pub slots: Slots,
    pub in_variadic_function: bool,
}

/// Something that has a spelling.
pub trait Piece {
    fn print(self, printer: &mut Printer<'_>);
}

/// Prints pieces one after another.
macro_rules! put {
    ($printer:expr, $($piece:expr),+) => {{ $($printer.piece($piece);)+ }};
}
pub(super) use put;

impl<'a> Printer<'a> {
    pub fn new(module: &'a Module) -> Self {
        let named_types = super::named_types(module);
        let mut struct_numbers = Vec::new();
        let nameless = named_types.iter().filter_map(|&ty| match module.types.kind(ty) {
            TypeKind::Named(id) if module.types.named(*id).name.is_empty() => Some(id.0 as usize),
            _ => None,
        });
        for (index, number) in nameless.zip(0..) {
            struct_numbers.resize(struct_numbers.len().max(index + 1), 0);
            struct_numbers[index] = number;
        }

        // In the order of printing, which has the functions last.
        let mut global_numbers = Table::filled(module.globals.len(), 0);
        let mut nameless: Vec<_> = module.globals.entries().filter(|(_, global)| global.name.is_empty()).collect();
        nameless.sort_by_key(|(_, global)| global.as_function().is_some());
        nameless.iter().zip(0..).for_each(|(&(id, _), number)| global_numbers[id] = number);
        Self {
            module,
            out: Vec::new(),
            error: None,
            named_types,
            struct_numbers,
            type_texts: FxHashMap::default(),
            global_numbers,
            groups: Vec::new(),
            group_numbers: FxHashMap::default(),
            nodes: Vec::new(),
            node_numbers: Vec::new(),
            location_numbers: FxHashMap::default(),
            labels: FxHashMap::default(),
            slots: Slots::default(),
            in_variadic_function: false,
        }
    }

    pub fn finish(mut self) -> Result<Vec<u8>> {
        if self.out.ends_with(b"\n\n") {
            self.out.pop();
        }
        self.error.map_or(Ok(self.out), Err)
    }

    pub fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }

    #[inline]
    pub fn piece(&mut self, piece: impl Piece) {
        piece.print(self);
    }

    pub fn display(&mut self, value: impl Display) {
        write!(self.out, "{value}").expect("a vector takes all bytes");
    }

    /// Leaves one empty line after what came before.
    pub fn section(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with(b"\n\n") {
            self.out.push(b'\n');
        }
    }

    pub fn separated<T>(
        &mut self,
        between: &str,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                put!(self, between);
            }
            each(self, item);
        }
    }

    pub fn commas<T>(&mut self, items: impl IntoIterator<Item = T>, each: impl FnMut(&mut Self, T)) {
        self.separated(", ", items, each);
    }

    pub fn spelling(&self) -> TypeSpelling<'_> {
        TypeSpelling { module: self.module, struct_numbers: &self.struct_numbers }
    }

    /// Bytes, with `\XX` for those that are not `plain`.
    pub fn escaped(&mut self, bytes: &[u8], plain: impl Fn(u8) -> bool) {
        let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
        for &byte in bytes {
            if plain(byte) {
                self.out.push(byte);
            } else {
                self.out.extend_from_slice(&[b'\\', digit(byte >> 4), digit(byte & 15)]);
            }
        }
    }
}

pub fn is_plain_in_string(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\'
}

impl Piece for &str {
    #[inline]
    fn print(self, printer: &mut Printer<'_>) {
        printer.out.extend_from_slice(self.as_bytes());
    }
}

impl Piece for u64 {
    fn print(mut self, printer: &mut Printer<'_>) {
        let start = printer.out.len();
        while self != 0 || printer.out.len() == start {
            printer.out.push(b'0' + (self % 10) as u8);
            self /= 10;
        }
        printer.out[start..].reverse();
    }
}

impl Piece for u32 {
    fn print(self, printer: &mut Printer<'_>) {
        u64::from(self).print(printer);
    }
}

impl Piece for i64 {
    fn print(self, printer: &mut Printer<'_>) {
        put!(printer, When(self < 0, "-"), self.unsigned_abs());
    }
}

impl Piece for Align {
    fn print(self, printer: &mut Printer<'_>) {
        put!(printer, "align ", self.bytes());
    }
}

impl<T: Piece> Piece for Option<T> {
    fn print(self, printer: &mut Printer<'_>) {
        if let Some(piece) = self {
            piece.print(printer);
        }
    }
}

impl<A: Piece, B: Piece> Piece for (A, B) {
    fn print(self, printer: &mut Printer<'_>) {
        put!(printer, self.0, self.1);
    }
}

/// A piece that is printed only if the condition holds.
pub struct When<T>(pub bool, pub T);

impl<T: Piece> Piece for When<T> {
    fn print(self, printer: &mut Printer<'_>) {
        self.0.then_some(self.1).print(printer);
    }
}

pub struct Quoted<'a>(pub &'a [u8]);

impl Piece for Quoted<'_> {
    fn print(self, printer: &mut Printer<'_>) {
        if self.0.is_ascii() {
            put!(printer, "\"");
            printer.escaped(self.0, is_plain_in_string);
            put!(printer, "\"");
        } else {
            printer.display(display_string(self.0));
        }
    }
}

/// A name on its own is a string.
impl Piece for Name {
    fn print(self, printer: &mut Printer<'_>) {
        put!(printer, Quoted(&printer.module.names[self]));
    }
}

/// A name without a sigil, in quotes if it needs them.
pub struct Label<'a>(pub &'a [u8]);

impl Piece for Label<'_> {
    fn print(self, printer: &mut Printer<'_>) {
        if is_bare_name(self.0) { printer.out.extend_from_slice(self.0) } else { put!(printer, Quoted(self.0)) }
    }
}

pub struct Sigil<'a>(pub char, pub &'a [u8]);

impl Piece for Sigil<'_> {
    fn print(self, printer: &mut Printer<'_>) {
        printer.display(display_name(self.0, self.1));
    }
}

impl Piece for GlobalId {
    fn print(self, printer: &mut Printer<'_>) {
        match printer.module.global_name(self) {
            [] => put!(printer, "@", printer.global_numbers[self]),
            name => put!(printer, "@", Label(name)),
        }
    }
}

impl Piece for Type {
    fn print(self, printer: &mut Printer<'_>) {
        match self.int_bits() {
            Some(bits) => put!(printer, "i", bits),
            None => {
                let spelling = TypeSpelling { module: printer.module, struct_numbers: &printer.struct_numbers };
                let text = printer.type_texts.entry(self).or_insert_with(|| spelling.display_type(self).to_string());
                printer.out.extend_from_slice(text.as_bytes());
            }
        }
    }
}

/// Each flag after a space.
impl Piece for Flags {
    fn print(mut self, printer: &mut Printer<'_>) {
        for &(keyword, flag) in FLAGS {
            if self.contains(flag) {
                self.remove(flag);
                put!(printer, " ", keyword);
            }
        }
    }
}

/// After a space; nothing for the convention of C.
impl Piece for CallingConvention {
    fn print(self, printer: &mut Printer<'_>) {
        match keyword_of(CONVENTIONS, self.0) {
            _ if self == Self::C => {}
            Some(keyword) => put!(printer, " ", keyword),
            None => put!(printer, " cc ", u32::from(self.0)),
        }
    }
}

/// ` addrspace(N)`, unless it is zero and so is the second number, which applies where none is written.
pub struct AddressSpace(pub u32, pub u32);

impl Piece for AddressSpace {
    fn print(self, printer: &mut Printer<'_>) {
        if self.0 != 0 || self.1 != 0 {
            put!(printer, " addrspace(", self.0, ")");
        }
    }
}
