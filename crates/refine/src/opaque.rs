//! The attributes that are compared without being understood, on functions and on calls.

use palisade_ir::AttrKind::{self, *};

/// They say how values are passed, so the two sides must have the same.
pub const ABI_ATTRIBUTES: &[AttrKind] = &[
    ByRef,
    ByVal,
    ElementType,
    InAlloca,
    InReg,
    Naked,
    Nest,
    NoExt,
    Preallocated,
    SignExt,
    StackAlignment,
    StructRet,
    SwiftAsync,
    SwiftError,
    SwiftSelf,
    ZeroExt,
];

/// They promise something, so the target may only keep those that the source has.
pub const OPAQUE_ATTRIBUTES: &[AttrKind] = &[
    AllocAlign,
    AllocKind,
    AllocSize,
    Captures,
    DeadOnReturn,
    DeadOnUnwind,
    Initializes,
    NoAlias,
    NoCallback,
    NoCreateUndefOrPoison,
    NoFree,
    NoRecurse,
    NoSync,
    Speculatable,
    Writable,
];

/// Those of them without which a call may do what is really ruled out.
pub const RESTRICTING_ATTRIBUTES: &[AttrKind] =
    &[AllocKind, AllocSize, DeadOnReturn, Initializes, NoAlias, NoCallback, NoCreateUndefOrPoison];

/// Those of them that let a function do more, so that the target needs them in the source.
pub const LICENSING_ATTRIBUTES: &[AttrKind] = &[DeadOnReturn, DeadOnUnwind, Initializes];
