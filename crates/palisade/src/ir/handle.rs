//! The handles. Each knows its owner, so that one from elsewhere is a panic and never a wrong answer.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use palisade_ir as raw;

use crate::Module;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    /// The owner of the types that are the same in every module.
    Everyone,
    One(u64),
    /// A function, by the owner of the globals and its index among them.
    Function(u64, raw::GlobalId),
}

/// Who the handles of one module belong to.
#[derive(Clone, Copy)]
pub(crate) struct Owners {
    module: u64,
    /// Removing a global renumbers the others, so their handles end sooner than the rest.
    globals: u64,
}

fn fresh() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

impl Default for Owners {
    fn default() -> Self {
        Self { module: fresh(), globals: fresh() }
    }
}

impl Owners {
    pub(crate) fn renumber_globals(&mut self) {
        self.globals = fresh();
    }

    pub(super) fn function(self, function: raw::GlobalId) -> Owner {
        Owner::Function(self.globals, function)
    }
}

/// A type. Two types of one module are the same exactly if their handles are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(Owner, raw::Type);

/// An operand: a constant of a module, or a parameter, instruction or block of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub(super) Owner, pub(super) raw::Value);

/// A block of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(pub(super) Owner, pub(super) raw::BlockId);

/// A function, variable, alias or ifunc.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Global(Owner, raw::GlobalId);

/// A metadata node, string or constant. Two handles may stand for equal content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Metadata(Owner, raw::MetadataId);

#[expect(missing_docs, reason = "each is the type of that name")]
impl Type {
    pub const VOID: Self = Self(Owner::Everyone, raw::Type::VOID);
    pub const PTR: Self = Self(Owner::Everyone, raw::Type::PTR);
    pub const FLOAT: Self = Self(Owner::Everyone, raw::Type::FLOAT);
    pub const DOUBLE: Self = Self(Owner::Everyone, raw::Type::DOUBLE);
    pub const METADATA: Self = Self(Owner::Everyone, raw::Type::METADATA);
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I16: Self = Self::int(16);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
}

impl Type {
    /// The integer type of a width from 1 to 2^23.
    pub const fn int(bits: u32) -> Self {
        assert!(bits >= 1 && bits <= raw::Type::MAX_INT_BITS, "an integer has from 1 to 2^23 bits");
        Self(Owner::Everyone, raw::Type::int(bits))
    }

    /// A floating-point type.
    pub fn float(kind: super::FloatKind) -> Self {
        Self(Owner::Everyone, raw::Type::float(kind.raw()))
    }

    /// Whether the handle is good in every module.
    pub(crate) fn is_universal(self) -> bool {
        self.0 == Owner::Everyone
    }
}

impl From<Block> for Value {
    fn from(block: Block) -> Self {
        Self(block.0, block.1.into())
    }
}

impl Value {
    /// The block that this operand is, if it is one.
    pub fn as_block(self) -> Option<Block> {
        Some(Block(self.0, self.1.as_block()?))
    }

    /// Whether [`Module::constant_kind`] can explain it.
    pub fn is_constant(self) -> bool {
        self.1.as_constant().is_some()
    }
}

#[track_caller]
pub(super) fn check(owner: Owner, expected: Owner, what: &str) {
    assert!(owner == expected || owner == Owner::Everyone, "this {what} belongs elsewhere, or to an earlier state");
}

impl Module {
    fn owner(&self) -> Owner {
        Owner::One(self.library.owners.module)
    }

    pub(crate) fn type_handle(&self, ty: raw::Type) -> Type {
        let is_universal = ty.table_index() <= raw::Type::PTR.table_index();
        Type(if is_universal { Owner::Everyone } else { self.owner() }, ty)
    }

    #[track_caller]
    pub(crate) fn raw_type(&self, ty: Type) -> raw::Type {
        check(ty.0, self.owner(), "type");
        ty.1
    }

    pub(crate) fn constant_handle(&self, constant: raw::Constant) -> Value {
        Value(self.owner(), constant.into())
    }

    #[track_caller]
    pub(crate) fn raw_constant(&self, value: Value) -> raw::Constant {
        let constant = value.1.as_constant().expect("this value must be a constant");
        check(value.0, self.owner(), "constant");
        constant
    }

    pub(crate) fn global_handle(&self, global: raw::GlobalId) -> Global {
        Global(Owner::One(self.library.owners.globals), global)
    }

    #[track_caller]
    pub(crate) fn raw_global(&self, global: Global) -> raw::GlobalId {
        check(global.0, Owner::One(self.library.owners.globals), "global");
        global.1
    }

    pub(crate) fn metadata_handle(&self, id: raw::MetadataId) -> Metadata {
        Metadata(self.owner(), id)
    }

    #[track_caller]
    pub(crate) fn raw_metadata(&self, metadata: Metadata) -> raw::MetadataId {
        check(metadata.0, self.owner(), "metadata");
        metadata.1
    }
}
