//! The models of poison.

use palisade_semantics::Model;

/// What poison means, for the interpreter and the refinement checker. The compiler always follows LLVM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Poison {
    /// LLVM 22's rules: a scalar, lane or field is wholly poison or not at all.
    #[default]
    Llvm,
    /// Each bit is 0, 1 or poison, and a bit of a result is poison only if poison bits can change it.
    Bitwise,
}

impl Poison {
    pub(crate) fn model(self) -> Model {
        match self {
            Self::Llvm => Model::Llvm,
            Self::Bitwise => Model::Bitwise,
        }
    }
}
