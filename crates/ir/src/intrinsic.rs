//! The target-independent intrinsics of LLVM 22: their names and signatures.

macro_rules! intrinsics {
    ($($variant:ident $name:literal $signature:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Intrinsic { $($variant,)* }

        /// Sorted by name, which is also the order of the variants.
        pub(super) static ROWS: &[(Intrinsic, &str, &str)] = &[$((Intrinsic::$variant, $name, $signature),)*];
    };
}

mod rows;
mod signature;

pub use rows::Intrinsic;
use rows::ROWS;
pub use signature::Signature;

impl Intrinsic {
    /// The intrinsic that a function of this name is. The type suffixes of an overloaded one are ignored.
    pub fn from_name(name: &[u8]) -> Option<Self> {
        let whole = name.strip_prefix(b"llvm.")?;
        let mut stem = whole;
        loop {
            if let Ok(row) = ROWS.binary_search_by(|row| row.1.as_bytes().cmp(stem)) {
                let found = ROWS[row].0;
                return (stem.len() == whole.len() || found.signature().is_overloaded()).then_some(found);
            }
            stem = &stem[..stem.iter().rposition(|&byte| byte == b'.')?];
        }
    }

    /// The name between `llvm.` and the type suffixes.
    pub fn name(self) -> &'static str {
        ROWS[self as usize].1
    }

    pub fn signature(self) -> Signature {
        Signature(ROWS[self as usize].2)
    }

    pub fn all() -> impl Iterator<Item = Self> {
        ROWS.iter().map(|row| row.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_found_by_its_name() {
        for intrinsic in Intrinsic::all() {
            assert_eq!(Intrinsic::from_name(format!("llvm.{}", intrinsic.name()).as_bytes()), Some(intrinsic));
        }
    }

    #[test]
    fn only_overloads_take_suffixes() {
        assert_eq!(Intrinsic::from_name(b"llvm.memcpy.p0.p0.i64"), Some(Intrinsic::Memcpy));
        assert_eq!(Intrinsic::from_name(b"llvm.memcpy.inline.p0.p0.i64"), Some(Intrinsic::MemcpyInline));
        assert_eq!(Intrinsic::from_name(b"llvm.trap.i32"), None);
        assert_eq!(Intrinsic::from_name(b"memcpy"), None);
    }
}
