//! What the names of types and symbols mean, and how people read them.

mod outline;
mod rust;

use palisade_ir::{Metadata, Module, Type};

use crate::sets::Kind;
pub(crate) use outline::Outline;

/// Keys below this are not hashes. The run-time support knows the first two.
const RESERVED_KEYS: u64 = 16;
/// Marks the start of a variable in the directory.
pub(crate) const START: u64 = 1;
/// A function whose front end gave it no type. Any check of a function accepts it.
pub(crate) const UNTYPED: u64 = 2;
/// The same for a C++ function, which only a pointer to a member function may then lead to.
pub(crate) const UNTYPED_METHOD: u64 = 3;

/// Front ends name integers by their width. These are the usual names in C, for a target with 64-bit pointers or not.
const C_INTEGERS: [(&str, &str); 10] = [
    ("i8", "char"),
    ("u8", "unsigned char"),
    ("i16", "short"),
    ("u16", "unsigned short"),
    ("i32", "int"),
    ("u32", "unsigned int"),
    ("i64", "int64_t"),
    ("u64", "uint64_t"),
    ("i128", "__int128"),
    ("u128", "unsigned __int128"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    C,
    Rust,
}

impl Language {
    pub fn of(module: &Module) -> Self {
        let producers = module.find_named_metadata("llvm.ident").map_or(&[][..], |named| &named.operands);
        let mut texts = producers.iter().flat_map(|&node| module.metadata[node].operands()).flatten();
        let is_rustc =
            |&id| matches!(module.metadata[id], Metadata::String(text) if module.names[text].starts_with(b"rustc "));
        if texts.any(is_rustc) { Self::Rust } else { Self::C }
    }

    pub fn other(self) -> Self {
        if self == Self::C { Self::Rust } else { Self::C }
    }

    /// The key of this language's functions that have these parameters and this result in IR.
    pub fn signature_key(self, module: &Module, result: Type, params: &[Type]) -> u64 {
        let types =
            [result].into_iter().chain(params.iter().copied()).map(|ty| format!("{};", module.display_type(ty)));
        key(&format!("{self:?} signature"), types.collect::<String>())
    }
}

pub(crate) fn key(space: &str, name: impl AsRef<[u8]>) -> u64 {
    let digest = md5::compute([space.as_bytes(), b":", name.as_ref()].concat());
    (u128::from_le_bytes(digest.0) as u64).max(RESERVED_KEYS)
}

/// A type as clang and rustc name it: `_ZTS`, its Itanium mangling, and suffixes.
pub(crate) struct TypeId<'a> {
    whole: &'a str,
    mangled: &'a str,
    pub is_normalized: bool,
    pub is_generalized: bool,
    is_virtual: bool,
}

impl<'a> TypeId<'a> {
    pub fn parse(name: &'a [u8]) -> Option<Self> {
        let whole = str::from_utf8(name).ok()?;
        let has = |suffix| whole.split('.').skip(1).any(|part| part == suffix);
        let mangled = whole.split('.').next()?.strip_prefix("_ZTS")?;
        let (is_normalized, is_generalized, is_virtual) = (has("normalized"), has("generalized"), has("virtual"));
        Some(Self { whole, mangled, is_normalized, is_generalized, is_virtual })
    }

    pub fn kind(&self) -> Kind {
        match self.mangled.as_bytes().first() {
            Some(b'F') => Kind::Function,
            Some(b'M') if self.is_virtual => Kind::Slot,
            Some(b'M') => Kind::Method,
            _ => Kind::Class,
        }
    }

    /// Types that a correct call may mix have one key.
    pub fn key(&self) -> u64 {
        let common = match self.kind() {
            Kind::Method | Kind::Slot => Some(self.as_member()),
            Kind::Function => rust::as_closure_call(self.mangled),
            _ => None,
        };
        let suffixes = &self.whole["_ZTS".len() + self.mangled.len()..];
        common.map_or_else(|| key("type", self.whole), |text| key("member", text + suffixes))
    }

    /// A pointer to a member may lead to a function that is `noexcept`, or to an overrider with a covariant result.
    fn as_member(&self) -> String {
        let plain = self.mangled.replace("DoF", "F");
        let text = demangle_type(&plain).unwrap_or(plain);
        let class_start = text.find("::*)").and_then(|end| text[..end].rfind(" ("));
        let result_bytes = class_start.filter(|&end| self.is_virtual && text[..end].ends_with(['*', '&']));
        text[result_bytes.unwrap_or(0)..].to_owned()
    }

    /// Whether it is a C function type without a prototype, such as `int ()`.
    pub fn is_unprototyped(&self) -> bool {
        let Some(result) = self.mangled.strip_prefix('F').and_then(|rest| rest.strip_suffix('E')) else { return false };
        let base = result.trim_start_matches(['P', 'K', 'V', 'r']);
        base.len() == 1 || take_name(base.strip_prefix('u').unwrap_or(base)).is_some_and(|(_, rest)| rest.is_empty())
    }

    /// Whether it is the one type that rustc gives every `drop_in_place`, though a program may call one by its own.
    pub fn is_drop_glue(&self) -> bool {
        self.mangled.starts_with("FvPu3dynI") && self.mangled.ends_with("4core3ops4drop4Dropu6regionEE")
    }

    /// The key of the same type with `(void)`, for one that is unprototyped.
    pub fn key_without_parameters(&self) -> u64 {
        let end = "_ZTS".len() + self.mangled.len() - 1;
        key("type", [&self.whole[..end], "v", &self.whole[end..]].concat())
    }

    /// For a function type that C could have, given its types in IR. Nothing, if no other type is compatible with it.
    pub fn outline(&self, result: Type, params: &[Type]) -> Option<Outline> {
        outline::of(self.mangled, result, params)
    }

    /// The name in the class's run-time type information. Where a normalised integer hides the rest, it ends in `*`.
    pub fn run_time_name(&self) -> String {
        let integers = C_INTEGERS.iter().filter_map(|row| self.mangled.find(&format!("u{}{}", row.0.len(), row.0)));
        match integers.min().filter(|_| self.is_normalized) {
            // A literal argument such as `Li3E` is cut within itself, which does no harm.
            Some(end) => format!("{}*", &self.mangled[..end]),
            None => self.mangled.to_owned(),
        }
    }

    pub fn describe(&self, language: Language) -> String {
        let text = match language {
            Language::Rust => rust::describe(self.mangled),
            Language::C if self.is_unprototyped() => {
                demangle_type(&self.mangled[1..self.mangled.len() - 1]).map(|result| in_c(&result) + " ()")
            }
            Language::C => demangle_type(self.mangled).map(|text| in_c(&text)),
        };
        text.unwrap_or_else(|| self.mangled.to_owned())
    }
}

/// Splits off a name that follows its length.
fn take_name(text: &str) -> Option<(&str, &str)> {
    let (length, rest) = text.split_at(text.find(|char: char| !char.is_ascii_digit())?);
    rest.split_at_checked(length.parse().ok()?)
}

fn demangle_type(mangled: &str) -> Option<String> {
    let text = cpp_demangle::Symbol::new(format!("_ZTS{mangled}")).ok()?.demangle().ok()?;
    Some(text.strip_prefix("typeinfo name for ")?.to_owned())
}

fn in_c(text: &str) -> String {
    let is_separator = |char: char| !char.is_alphanumeric() && char != '_';
    let spell = |piece: &str| {
        let word = piece.trim_end_matches(is_separator);
        [C_INTEGERS.iter().find(|row| row.0 == word).map_or(word, |row| row.1), &piece[word.len()..]].concat()
    };
    text.split_inclusive(is_separator).map(spell).collect()
}

/// A symbol of C++ or Rust as its source spells it. Any other is unchanged.
pub fn demangle(symbol: &[u8]) -> String {
    let symbol = String::from_utf8_lossy(symbol.strip_prefix(b"\x01").unwrap_or(symbol));
    let is_rust =
        symbol.starts_with("_R") || symbol.rfind("17h").is_some_and(|at| symbol.get(at + 19..at + 20) == Some("E"));
    // LLVM adds a hash of the module to the name of a local function that it makes global.
    let stem = symbol.rsplit_once('.').filter(|parts| parts.1.len() == 32).map_or(&*symbol, |parts| parts.0);
    if let Some(name) = rustc_demangle::try_demangle(stem).ok().filter(|_| is_rust) {
        return format!("{name:#}");
    }
    let parsed = symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol.as_bytes()).ok()).flatten();
    let Some(text) = parsed.and_then(|parsed| parsed.demangle().ok()) else { return symbol.into_owned() };
    match text.strip_prefix("{vtable(").and_then(|rest| rest.strip_suffix(")}")) {
        Some(class) => format!("vtable for {class}"),
        None => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(name: &str) -> TypeId<'_> {
        TypeId::parse(name.as_bytes()).unwrap()
    }

    #[test]
    fn types_read_as_in_their_language() {
        assert_eq!(id("_ZTSFvu3i32S_E.normalized").describe(Language::C), "void (int, int)");
        assert_eq!(id("_ZTSFu3u32E.normalized").describe(Language::C), "unsigned int ()");
        assert_eq!(id("_ZTSN1a1BE").describe(Language::C), "a::B");
        let method = "_ZTSFu37NtNtCsgEmfK2I1SDT_4core6option6OptionIu3i32Eu3refIu3dynIu20NtCs2OpA4fNwd7S_1r1Tu6regionEE\
            U3mutu3refIu5sliceIu2u8EEPKS_u5tupleIS_dEE.normalized";
        let expected = "fn(&dyn r::T, &mut [u8], *const i32, (i32, f64)) -> core::option::Option<i32>";
        assert_eq!(id(method).describe(Language::Rust), expected);
        assert_eq!(demangle(b"_ZTV6Square"), "vtable for Square");
        assert_eq!(demangle(b"_ZN1a1bE"), "a::b");
        assert_eq!(demangle(b"_ZN4core3fmt5write17h0123456789abcdefE"), "core::fmt::write");
    }

    #[test]
    fn what_a_member_pointer_may_lead_to_has_its_key() {
        assert_eq!(id("_ZTSM1ADoFviE").key(), id("_ZTSM1AFviE").key());
        assert_eq!(id("_ZTSM1AFP1BiE.virtual").key(), id("_ZTSM1AFPS_iE.virtual").key());
        assert_ne!(id("_ZTSM1AFP1BiE").key(), id("_ZTSM1AFPS_iE").key());
        assert_ne!(id("_ZTSM1AFviE.virtual").key(), id("_ZTSM1AFiiE.virtual").key());
        assert_ne!(id("_ZTSM1AFviE.virtual").key(), id("_ZTSM1AFviE").key());
    }

    #[test]
    fn only_a_lone_result_is_unprototyped() {
        for (name, expected) in
            [("FvE", true), ("FPK3fooE", true), ("Fu3i32E", true), ("FvvE", false), ("F1aiE", false)]
        {
            assert_eq!(id(&format!("_ZTS{name}")).is_unprototyped(), expected, "{name}");
        }
    }
}
