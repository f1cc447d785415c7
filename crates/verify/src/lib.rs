//! Checks that a module is well formed. Internal to Palisade: use the `palisade` crate.
//!
//! The rules are those of LLVM 22's parser and verifier together, so a reader need check only what it must know to
//! go on reading. Once [`Verifier::globals`] and [`Verifier::body`] pass, later stages may assume well-typed IR.
//!
//! Each type, constant, attribute set and metadata node is checked once, by whichever thread meets it first. Only
//! success is remembered, so the error that a function gets does not depend on the order of the threads.

/// Returns an "invalid" error with a formatted message.
macro_rules! bail {
    ($($message:tt)*) => {
        return Err(palisade_ir::Error::invalid(format!($($message)*)))
    };
}

macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            bail!($($message)*);
        }
    };
}

mod alias;
mod attribute;
mod bitset;
mod body;
mod constant;
mod debug_info;
mod function;
mod function_attribute;
mod global;
mod inline_asm;
mod memo;
mod metadata;
mod operation;
mod types;

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use palisade_ir::{Body, Error, GlobalId, Intrinsic, MetadataId, Module, Name, Result, Table, Type};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use body::Scratch;
pub use debug_info::check_debug_info;
use memo::{KeyCache, Memo};
use metadata::AttachmentKind;

/// Checks a whole module, its bodies in parallel, and returns the first error in the order of the module.
pub fn verify(module: &Module) -> Result<()> {
    let verifier = Verifier::new(module);
    verifier.globals()?;
    let check = |scratch: &mut Scratch, function| match module.body(function)? {
        Some(body) => verifier.body(function, &body, scratch),
        None => Ok(()),
    };
    let functions = (0..module.globals.len() as u32).into_par_iter().map(GlobalId);
    functions.map_init(Scratch::default, check).find_first(Result::is_err).unwrap_or(Ok(()))
}

/// Checks the parts of one module. Threads may share it.
pub struct Verifier<'m> {
    module: &'m Module,
    /// Tells this verifier from all others, whose findings a [`Scratch`] may still hold.
    serial: u64,
    /// Unless this is `Ok`, it is not safe to recurse over types.
    finite_types: Result<()>,
    symbols: Table<GlobalId, Symbol>,
    attachment_kinds: FxHashMap<Name, AttachmentKind>,
    /// The index of each entry of [`Module::target_types`].
    target_types: FxHashMap<Type, usize>,
    listed_units: FxHashSet<MetadataId>,
    type_facts: Memo,
    checked_constants: Memo,
    checked_function_sets: Memo,
    checked_signatures: KeyCache,
    metadata_roles: Memo,
    /// The globals that are intrinsics whose type has been found right.
    checked_intrinsics: Memo,
}

/// What a use of a global needs to know about it.
#[derive(Default)]
struct Symbol {
    /// It is a function whose name starts with `llvm.`. Those of the targets, and unknown ones, have no `intrinsic`.
    reserved: bool,
    intrinsic: Option<Intrinsic>,
    /// A bit for each parameter that is `immarg`.
    immediates: u64,
    /// A `blockaddress` may be met before or after the body that it names. Each side leaves its count of blocks
    /// here, 0 until then, and the later one compares them.
    blocks_needed: AtomicU32,
    blocks_present: AtomicU32,
}

impl<'m> Verifier<'m> {
    pub fn new(module: &'m Module) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self {
            module,
            serial: MADE.fetch_add(1, Ordering::Relaxed),
            finite_types: palisade_ir::check_types(module),
            symbols: module.globals.iter().map(|global| Symbol::new(module, global)).collect(),
            attachment_kinds: AttachmentKind::by_name(&module.names),
            target_types: module.target_types.iter().enumerate().map(|(index, info)| (info.ty, index)).collect(),
            listed_units: debug_info::listed_units(module),
            type_facts: Memo::default(),
            checked_constants: Memo::default(),
            checked_function_sets: Memo::default(),
            checked_signatures: KeyCache::default(),
            metadata_roles: Memo::default(),
            checked_intrinsics: Memo::default(),
        }
    }

    /// Checks everything but the bodies of functions.
    pub fn globals(&self) -> Result<()> {
        self.finite_types.clone()?;
        self.type_definitions()?;
        for id in self.module.globals.ids() {
            self.global(id).map_err(|error| self.in_global(id, error))?;
        }
        self.comdat_keys()?;
        self.deoptimization_conventions()?;
        self.aliases()?;
        self.named_metadata()
    }

    /// Checks the body of a function.
    pub fn body(&self, function: GlobalId, body: &Body, scratch: &mut Scratch) -> Result<()> {
        self.finite_types.clone()?;
        body::check(self, function, body, scratch).map_err(|error| self.in_global(function, error))
    }

    #[cold]
    fn in_global(&self, global: GlobalId, error: Error) -> Error {
        error.at(self.module.globals[global].place).within(format_args!("in {}", self.module.display_global(global)))
    }
}
