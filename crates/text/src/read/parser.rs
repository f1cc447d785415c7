//! The state that every part of the reader shares: the position, the module's symbols, and one thread's caches.

use std::fmt::Display;
use std::ops::{Deref, Range};
use std::sync::{Mutex, OnceLock};

use palisade_ir::{
    AttrList, AttrSet, BlockId, Constant, Error, GlobalId, MetadataId, Module, NESTING_LIMIT, Name, Place, Result, Type,
};
use rustc_hash::FxHashMap;

use super::locals::Locals;
use super::maps::{NameMap, NumberMap, Scope};

pub struct Parser<'a> {
    pub text: &'a [u8],
    /// The start of the next token: white space and comments are skipped after a token, not before.
    pub pos: usize,
    pub module: &'a Module,
    pub symbols: SymbolAccess<'a>,
    pub caches: &'a mut Caches,
    pub pass: Pass,
    /// What the type that was read last points to, if it was spelt `T*`. Old syntax leaves types out that follow
    /// from this one.
    pub pointee: Option<Type>,
    /// Set when a constant mentions something that the outline has not reached. It must be read again.
    pub provisional: bool,
    /// Set when a constant is an expression that today must be an instruction.
    pub saw_dropped_expression: bool,
    /// How many pairs of brackets have been read, with aliases spelt out. Aliases of aliases must not multiply.
    pub brackets: u32,
    depth: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    /// The first pass over the module.
    Outline,
    /// A body is read only to learn its labels and its undeclared intrinsics.
    Survey,
    Final,
}

pub enum SymbolAccess<'a> {
    /// During the outline, where the first mention of a type or a node makes it.
    Open(&'a mut Symbols),
    Closed(&'a Symbols),
}

impl Deref for SymbolAccess<'_> {
    type Target = Symbols;

    #[inline]
    fn deref(&self) -> &Symbols {
        match self {
            Self::Open(symbols) => symbols,
            Self::Closed(symbols) => symbols,
        }
    }
}

#[derive(Default)]
pub struct Symbols {
    pub globals: Scope<Symbol>,
    pub types: Scope<NamedType>,
    pub metadata: NumberMap<MetadataId>,
    pub attribute_groups: NumberMap<AttrSet>,
    pub bodies: Vec<BodySpan>,
    /// Where the name of each parameter of each body is, if it has one.
    pub param_names: Vec<Place>,
    /// The declarations that were added for calls of undeclared intrinsics, by written name and function type.
    pub implied_intrinsics: FxHashMap<(Name, Type), Constant>,
    pub has_old_intrinsic_signatures: bool,
    /// The inline `!DIExpression`s by their text, so that their number does not depend on the number of threads.
    pub expressions: Mutex<NameMap<MetadataId>>,
    /// Mentions ahead of a definition, which the end of the outline checks or reads again.
    pub early_types: Vec<Place>,
    pub early_metadata: Vec<(MetadataId, Place)>,
    pub early_constants: Vec<(ConstantSlot, Type, usize)>,
}

#[derive(Clone, Copy)]
pub struct Symbol {
    pub global: GlobalId,
    pub address: Constant,
    pub ty: Type,
    /// An index into [`Symbols::bodies`].
    pub body: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct NamedType {
    pub ty: Type,
    /// For an alias of a type that was spelt `T*`.
    pub pointee: Option<Type>,
    /// For an alias, the pairs of brackets in what it stands for.
    pub brackets: u32,
    pub is_defined: bool,
}

/// What a provisional constant is for.
#[derive(Clone, Copy)]
pub enum ConstantSlot {
    /// The initializer of a variable, or the target of an alias or an ifunc.
    Value(GlobalId),
    Prefix(GlobalId),
    Prologue(GlobalId),
    Personality(GlobalId),
    Metadata(MetadataId),
}

pub struct BodySpan {
    /// From the `{` to just after the `}`.
    pub bytes: Range<usize>,
    pub function_type: Type,
    /// Where its entries start in [`Symbols::param_names`].
    pub first_param: usize,
    /// Filled when a `blockaddress` first asks.
    pub labels: OnceLock<Box<Result<Scope<BlockId>>>>,
}

/// Answers that this thread has had from the module's interners, which take a lock, and buffers to reuse.
#[derive(Default)]
pub struct Caches {
    pub names: NameMap<Name>,
    pub ints: FxHashMap<(Type, i64), Constant>,
    /// `zeroinitializer`, `undef` and `poison`, by their first letter.
    pub fillers: FxHashMap<(Type, u8), Constant>,
    /// Arrays and vectors, by element, length and a letter for the sort.
    pub sequences: FxHashMap<(Type, u64, u8), Type>,
    /// By their members, in one map for each value of their flag.
    pub structures: [FxHashMap<Box<[Type]>, Type>; 2],
    pub functions: [FxHashMap<Box<[Type]>, Type>; 2],
    /// The attributes of parameters and results, by their text.
    pub attribute_sets: NameMap<AttrSet>,
    pub attribute_lists: FxHashMap<Box<[AttrSet]>, AttrList>,
    pub attributes: Vec<palisade_ir::Attribute>,
    pub expressions: NameMap<MetadataId>,
    /// The fields of the debug-info nodes that are open, the innermost last.
    pub fields: Vec<palisade_ir::Field>,
    pub locals: Locals,
    /// What a survey found: written name, function type and place.
    pub undeclared_intrinsics: Vec<(Name, Type, Place)>,
}

impl<'a> Parser<'a> {
    pub fn open(text: &'a [u8], module: &'a Module, symbols: &'a mut Symbols, caches: &'a mut Caches) -> Self {
        Self::new(text, module, SymbolAccess::Open(symbols), caches, Pass::Outline)
    }

    pub fn closed(
        text: &'a [u8],
        module: &'a Module,
        symbols: &'a Symbols,
        caches: &'a mut Caches,
        pass: Pass,
    ) -> Self {
        Self::new(text, module, SymbolAccess::Closed(symbols), caches, pass)
    }

    fn new(text: &'a [u8], module: &'a Module, symbols: SymbolAccess<'a>, caches: &'a mut Caches, pass: Pass) -> Self {
        let (pointee, provisional, saw_dropped_expression) = (None, false, false);
        Self {
            text,
            pos: 0,
            module,
            symbols,
            caches,
            pass,
            pointee,
            provisional,
            saw_dropped_expression,
            brackets: 0,
            depth: 0,
        }
    }

    #[must_use]
    pub fn starting_at(mut self, pos: usize) -> Self {
        self.pos = pos;
        self
    }

    pub fn open_symbols(&mut self) -> Option<&mut Symbols> {
        if let SymbolAccess::Open(symbols) = &mut self.symbols { Some(symbols) } else { None }
    }

    /// Interns a name that is likely to come again.
    pub fn common_name(&mut self, bytes: &[u8]) -> Name {
        self.caches.names.get(bytes).unwrap_or_else(|| {
            let name = self.module.names.intern(bytes);
            self.caches.names.insert(bytes, name);
            name
        })
    }

    /// Runs `inner` one level deeper. Every recursion of the reader passes through here.
    #[inline]
    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == NESTING_LIMIT {
            return Err(self.too_deep());
        }
        self.depth += 1;
        self.brackets = self.brackets.saturating_add(1);
        let result = inner(self);
        self.depth -= 1;
        result
    }

    #[cold]
    fn too_deep(&self) -> Error {
        let message = format!("types, constants and metadata may nest at most {NESTING_LIMIT} deep");
        Error::unsupported(message).at(self.place())
    }

    #[inline]
    pub fn place(&self) -> Place {
        Place::at(self.pos)
    }

    pub fn show(&self, ty: Type) -> impl Display + use<'a> {
        self.module.display_type(ty)
    }

    /// The error for `what`, which has one type, where another is written or needed.
    #[cold]
    pub fn mismatch(&self, place: Place, what: impl Display, actual: Type, wanted: Type) -> Error {
        invalid(place, format_args!("{what} has type {}, but is used as {}", self.show(actual), self.show(wanted)))
    }
}

#[cold]
pub fn invalid(place: Place, message: impl Display) -> Error {
    Error::invalid(message.to_string()).at(place)
}
