//! Global values: variables, functions, aliases and ifuncs, and the comdats that group them.

use crate::{
    Align, Attachment, AttrList, AttrSet, Body, CallingConvention, Constant, Name, Place, Type, define_id, keyword_enum,
};

define_id! {
    pub struct GlobalId = "global"
}

define_id! {
    pub struct ComdatId = "comdat"
}

#[derive(Clone, Debug)]
pub struct Global {
    /// Empty for a numbered global.
    pub name: Name,
    /// The type of the variable or function, not of its address.
    pub value_type: Type,
    pub address_space: u32,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub dso_local: bool,
    pub dll_storage: Option<DllStorage>,
    pub thread_local: Option<TlsModel>,
    pub unnamed_addr: Option<UnnamedAddr>,
    pub align: Option<Align>,
    pub section: Name,
    pub partition: Name,
    pub comdat: Option<ComdatId>,
    /// A global may have several attachments of one kind.
    pub attachments: Vec<Attachment>,
    pub place: Place,
    pub kind: GlobalKind,
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Variable(Variable),
    Function(Function),
    Alias { aliasee: Constant },
    IFunc { resolver: Constant },
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub initializer: Option<Constant>,
    pub is_constant: bool,
    /// It lists the members of a set of addresses, and only `llvm.bitset.test` may use it.
    pub is_bitset: bool,
    pub externally_initialized: bool,
    pub code_model: Option<CodeModel>,
    pub sanitizer: SanitizerFlags,
    pub attributes: AttrSet,
}

impl Default for Variable {
    fn default() -> Self {
        Self {
            initializer: None,
            is_constant: false,
            is_bitset: false,
            externally_initialized: false,
            code_model: None,
            sanitizer: SanitizerFlags::empty(),
            attributes: AttrSet::EMPTY,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Function {
    pub convention: CallingConvention,
    pub attributes: AttrList,
    pub gc: Name,
    pub prefix: Option<Constant>,
    pub prologue: Option<Constant>,
    pub personality: Option<Constant>,
    pub body: BodyState,
}

impl Default for Function {
    fn default() -> Self {
        Self {
            convention: CallingConvention::C,
            attributes: AttrList::EMPTY,
            gc: Name::EMPTY,
            prefix: None,
            prologue: None,
            personality: None,
            body: BodyState::Declared,
        }
    }
}

#[derive(Clone, Debug)]
pub enum BodyState {
    Declared,
    /// Still in the input, where the module's [`BodyReader`](crate::BodyReader) finds it by this key.
    Unread {
        key: u32,
        size_bytes: u32,
    },
    Loaded(Box<Body>),
}

impl Global {
    /// An external global in address space 0, with nothing else to say.
    pub fn new(name: Name, value_type: Type, kind: GlobalKind) -> Self {
        Self {
            name,
            value_type,
            address_space: 0,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dso_local: false,
            dll_storage: None,
            thread_local: None,
            unnamed_addr: None,
            align: None,
            section: Name::EMPTY,
            partition: Name::EMPTY,
            comdat: None,
            attachments: Vec::new(),
            place: Place::NOWHERE,
            kind,
        }
    }

    #[inline]
    pub fn as_function(&self) -> Option<&Function> {
        if let GlobalKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    pub fn as_function_mut(&mut self) -> Option<&mut Function> {
        if let GlobalKind::Function(function) = &mut self.kind { Some(function) } else { None }
    }

    #[inline]
    pub fn as_variable(&self) -> Option<&Variable> {
        if let GlobalKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    pub fn is_bitset(&self) -> bool {
        self.as_variable().is_some_and(|variable| variable.is_bitset)
    }

    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Function(function) => matches!(function.body, BodyState::Declared),
            GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => false,
        }
    }

    /// Whether an object made from this module holds the definition.
    pub fn is_emitted(&self) -> bool {
        !self.is_declaration() && self.linkage != Linkage::AvailableExternally
    }

    /// Whether the symbol is certain to resolve within the same program or shared library.
    pub fn is_dso_local(&self) -> bool {
        self.dso_local
            || self.linkage.is_local()
            || (self.visibility != Visibility::Default && self.linkage != Linkage::ExternWeak)
    }
}

keyword_enum! {
    pub enum Linkage {
        External = "external", ExternWeak = "extern_weak", AvailableExternally = "available_externally",
        LinkOnce = "linkonce", LinkOnceOdr = "linkonce_odr", Weak = "weak", WeakOdr = "weak_odr",
        Common = "common", Appending = "appending", Internal = "internal", Private = "private",
    }
}

impl Linkage {
    pub const fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }

    /// Whether another definition of the symbol may be chosen at link time.
    pub const fn is_weak(self) -> bool {
        use Linkage::*;
        matches!(self, ExternWeak | LinkOnce | LinkOnceOdr | Weak | WeakOdr | Common)
    }
}

keyword_enum! {
    pub enum Visibility { Default = "default", Hidden = "hidden", Protected = "protected", }
}

keyword_enum! {
    pub enum DllStorage { Import = "dllimport", Export = "dllexport", }
}

keyword_enum! {
    /// From the most general to the most particular. Plain `thread_local` is the first.
    pub enum TlsModel {
        GeneralDynamic = "generaldynamic", LocalDynamic = "localdynamic",
        InitialExec = "initialexec", LocalExec = "localexec",
    }
}

keyword_enum! {
    pub enum UnnamedAddr { Local = "local_unnamed_addr", Global = "unnamed_addr", }
}

keyword_enum! {
    pub enum CodeModel { Tiny = "tiny", Small = "small", Kernel = "kernel", Medium = "medium", Large = "large", }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct SanitizerFlags: u8 {
        const NO_ADDRESS = 1;
        const NO_HWADDRESS = 2;
        const MEMTAG = 4;
        const ADDRESS_DYNINIT = 8;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Comdat {
    pub name: Name,
    pub selection: ComdatSelection,
    pub place: Place,
}

keyword_enum! {
    pub enum ComdatSelection {
        Any = "any", ExactMatch = "exactmatch", Largest = "largest", NoDeduplicate = "nodeduplicate",
        SameSize = "samesize",
    }
}
