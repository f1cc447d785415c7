//! Interned byte strings: symbols, sections, keys and metadata strings. LLVM allows any bytes in them.

use std::borrow::Cow;
use std::ops::Index;

use crate::define_id;
use crate::intern::Interner;

define_id! {
    /// An interned string of bytes.
    pub struct Name = "name"
}

impl Name {
    pub const EMPTY: Self = Self(0);

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }
}

impl Default for Name {
    fn default() -> Self {
        Self::EMPTY
    }
}

pub struct Names(Interner<Box<[u8]>>);

impl Default for Names {
    fn default() -> Self {
        let names = Self(Interner::default());
        names.intern("");
        crate::debug_info::fixed_names().for_each(|word| _ = names.intern(word));
        names
    }
}

impl Names {
    pub fn intern(&self, bytes: impl AsRef<[u8]>) -> Name {
        Name(self.0.intern_with::<[u8], &[u8]>(bytes.as_ref(), Box::from))
    }

    pub fn find(&self, bytes: impl AsRef<[u8]>) -> Option<Name> {
        self.0.find(bytes.as_ref()).map(Name)
    }

    /// The name as text, for a message.
    pub fn lossy(&self, name: Name) -> Cow<'_, str> {
        String::from_utf8_lossy(&self[name])
    }
}

impl Index<Name> for Names {
    type Output = [u8];

    #[inline]
    fn index(&self, name: Name) -> &[u8] {
        self.0.get(name.0)
    }
}
