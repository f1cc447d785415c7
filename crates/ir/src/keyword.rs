//! Enumerations whose members are keywords of the text form.

/// Defines an enum with `ALL`, `keyword` and `from_keyword`, so that the parser and the printer share one row.
#[macro_export]
macro_rules! keyword_enum {
    ($(#[$doc:meta])* pub enum $name:ident { $($(#[$member_doc:meta])* $member:ident = $keyword:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($(#[$member_doc])* $member,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$member,)*];

            pub const fn keyword(self) -> &'static str {
                match self { $(Self::$member => $keyword,)* }
            }

            #[inline]
            pub fn from_keyword(word: &[u8]) -> Option<Self> {
                $(if word == $keyword.as_bytes() { return Some(Self::$member); })*
                None
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.write_str(self.keyword())
            }
        }
    };
}
