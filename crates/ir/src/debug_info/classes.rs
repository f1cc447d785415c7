//! The classes of debug-info nodes, each with its fields in the order in which LLVM prints them.

use super::FieldKind::{self, *};
use super::Presence::{Default, Optional, Required};
use super::enumerators::*;
use super::{FieldSpec, Key};
use crate::keyword_enum;

const U8: FieldKind = Unsigned(u8::MAX as u64);
const U16: FieldKind = Unsigned(u16::MAX as u64);
const U32: FieldKind = Unsigned(u32::MAX as u64);
const U64: FieldKind = Unsigned(u64::MAX);
const TAG: FieldKind = Enum(&TAGS);
const ENCODING: FieldKind = Enum(&ENCODINGS);
const DI_FLAGS: FieldKind = Flags(&FLAGS);

macro_rules! classes {
    ($($class:ident = $keyword:literal {
        $($key:ident: $kind:ident $(($argument:expr))? $(= $presence:expr)?,)*
    })*) => {
        keyword_enum! {
            pub enum Class { $($class = $keyword,)* }
        }

        impl Class {
            pub const fn fields(self) -> &'static [FieldSpec] {
                match self {$(
                    Self::$class => const {&[$(
                        FieldSpec {
                            key: Key::$key,
                            kind: $kind $(($argument))?,
                            presence: [$($presence,)? Default(0)][0],
                        },
                    )*]},
                )*}
            }
        }
    };
}

// A field that says nothing else may be left out, and is then zero, false, empty or null.
classes! {
    Location = "DILocation" {
        Line: U32, Column: U16, Scope: NonNull = Required, InlinedAt: Node, IsImplicitCode: Bool, AtomGroup: U64,
        AtomRank: U8,
    }
    Expression = "DIExpression" {
        Elements: Operations = Required,
    }
    GlobalVariableExpression = "DIGlobalVariableExpression" {
        Var: Node = Required, Expr: Node = Required,
    }
    Generic = "GenericDINode" {
        Tag: TAG = Required, Header: String, Operands: Nodes,
    }
    Subrange = "DISubrange" {
        Count: SignedOrNode = Optional, LowerBound: SignedOrNode = Optional, UpperBound: SignedOrNode = Optional,
        Stride: SignedOrNode = Optional,
    }
    GenericSubrange = "DIGenericSubrange" {
        Count: SignedOrNode = Optional, LowerBound: SignedOrNode = Optional, UpperBound: SignedOrNode = Optional,
        Stride: SignedOrNode = Optional,
    }
    Enumerator = "DIEnumerator" {
        Name: String = Required, Value: Wide = Required, IsUnsigned: Bool,
    }
    BasicType = "DIBasicType" {
        Tag: TAG = Default(0x24), Name: String, Size: UnsignedOrNode, Align: U32, DataSize: U32, Encoding: ENCODING,
        NumExtraInhabitants: U32, Flags: DI_FLAGS,
    }
    FixedPointType = "DIFixedPointType" {
        Tag: TAG = Default(0x24), Name: String, Size: UnsignedOrNode, Align: U32, Encoding: ENCODING, Flags: DI_FLAGS,
        Kind: Enum(&FIXED_POINT_KINDS), Factor: Signed, Numerator: Wide, Denominator: Wide,
    }
    StringType = "DIStringType" {
        Tag: TAG = Default(0x12), Name: String, StringLength: Node, StringLengthExpression: Node,
        StringLocationExpression: Node, Size: UnsignedOrNode, Align: U32, Encoding: ENCODING,
    }
    DerivedType = "DIDerivedType" {
        Tag: TAG = Required, Name: String, Scope: Node, File: Node, Line: U32, BaseType: Node = Required,
        Size: UnsignedOrNode, Align: U32, Offset: UnsignedOrNode, Flags: DI_FLAGS, ExtraData: Node,
        DwarfAddressSpace: U32 = Optional, Annotations: Node, PtrAuthKey: Unsigned(7),
        PtrAuthIsAddressDiscriminated: Bool, PtrAuthExtraDiscriminator: U16, PtrAuthIsaPointer: Bool,
        PtrAuthAuthenticatesNullValues: Bool,
    }
    SubrangeType = "DISubrangeType" {
        Name: String, Scope: Node, File: Node, Line: U32, Size: UnsignedOrNode, Align: U32, Flags: DI_FLAGS,
        BaseType: Node, LowerBound: SignedOrNode = Optional, UpperBound: SignedOrNode = Optional,
        Stride: SignedOrNode = Optional, Bias: SignedOrNode = Optional,
    }
    CompositeType = "DICompositeType" {
        Tag: TAG = Required, Name: String, Scope: Node, File: Node, Line: U32, BaseType: Node, Size: UnsignedOrNode,
        Align: U32, Offset: UnsignedOrNode, NumExtraInhabitants: U32, Flags: DI_FLAGS, Elements: Node,
        RuntimeLang: Enum(&LANGUAGES), VtableHolder: Node, TemplateParams: Node, Identifier: String,
        Discriminator: Node, DataLocation: Node, Associated: Node, Allocated: Node, Rank: SignedOrNode = Optional,
        Annotations: Node, Specification: Node, EnumKind: Enum(&ENUM_KINDS) = Optional, BitStride: Node,
    }
    SubroutineType = "DISubroutineType" {
        Flags: DI_FLAGS, Cc: Enum(&CONVENTIONS), Types: Node = Required,
    }
    File = "DIFile" {
        Filename: String = Required, Directory: String = Required, ChecksumKind: Enum(&CHECKSUM_KINDS) = Optional,
        Checksum: String = Optional, Source: String = Optional,
    }
    CompileUnit = "DICompileUnit" {
        Language: Enum(&LANGUAGES) = Optional, SourceLanguageName: Enum(&LANGUAGE_NAMES) = Optional,
        SourceLanguageVersion: U32, File: NonNull = Required, Producer: String, IsOptimized: Bool, Flags: String,
        RuntimeVersion: U32, SplitDebugFilename: String, EmissionKind: Enum(&EMISSION_KINDS), Enums: Node,
        RetainedTypes: Node, Globals: Node, Imports: Node, Macros: Node, DwoId: U64,
        SplitDebugInlining: Bool = Default(1), DebugInfoForProfiling: Bool, NameTableKind: Enum(&NAME_TABLE_KINDS),
        RangesBaseAddress: Bool, Sysroot: String, Sdk: String,
    }
    Subprogram = "DISubprogram" {
        Name: String, LinkageName: String, Scope: Node, File: Node, Line: U32, Type: Node, ScopeLine: U32,
        ContainingType: Node, VirtualIndex: U32, ThisAdjustment: Signed, Flags: DI_FLAGS,
        SpFlags: Flags(&SUBPROGRAM_FLAGS) = Required, Unit: Node, TemplateParams: Node, Declaration: Node,
        RetainedNodes: Node, ThrownTypes: Node, Annotations: Node, TargetFuncName: String, KeyInstructions: Bool,
    }
    LexicalBlock = "DILexicalBlock" {
        Scope: NonNull = Required, File: Node, Line: U32, Column: U16,
    }
    LexicalBlockFile = "DILexicalBlockFile" {
        Scope: NonNull = Required, File: Node, Discriminator: U32 = Required,
    }
    Namespace = "DINamespace" {
        Name: String, Scope: Node = Required, ExportSymbols: Bool,
    }
    CommonBlock = "DICommonBlock" {
        Scope: Node = Required, Declaration: Node, Name: String, File: Node, Line: U32,
    }
    Macro = "DIMacro" {
        Type: Enum(&MACRO_TYPES) = Required, Line: U32, Name: String = Required, Value: String,
    }
    MacroFile = "DIMacroFile" {
        Type: Enum(&MACRO_TYPES) = Default(3), Line: U32, File: Node = Required, Nodes: Node,
    }
    Module = "DIModule" {
        Scope: Node = Required, Name: String = Required, ConfigMacros: String, IncludePath: String, ApiNotes: String,
        File: Node, Line: U32, IsDecl: Bool,
    }
    TemplateTypeParameter = "DITemplateTypeParameter" {
        Name: String, Type: Node = Required, Defaulted: Bool,
    }
    TemplateValueParameter = "DITemplateValueParameter" {
        Tag: TAG = Default(0x30), Name: String, Type: Node, Defaulted: Bool, Value: Node = Required,
    }
    GlobalVariable = "DIGlobalVariable" {
        Name: String, LinkageName: String, Scope: Node, File: Node, Line: U32, Type: Node, IsLocal: Bool,
        IsDefinition: Bool = Default(1), Declaration: Node, TemplateParams: Node, Align: U32, Annotations: Node,
    }
    LocalVariable = "DILocalVariable" {
        Name: String, Arg: U16, Scope: NonNull = Required, File: Node, Line: U32, Type: Node, Flags: DI_FLAGS,
        Align: U32, Annotations: Node,
    }
    Label = "DILabel" {
        Scope: NonNull = Required, Name: String = Required, File: Node = Required, Line: U32 = Required, Column: U16,
        IsArtificial: Bool, CoroSuspendIdx: U32 = Optional,
    }
    ObjCProperty = "DIObjCProperty" {
        Name: String, File: Node, Line: U32, Setter: String, Getter: String, Attributes: U32, Type: Node,
    }
    ImportedEntity = "DIImportedEntity" {
        Tag: TAG = Required, Name: String, Scope: Node = Required, Entity: Node, File: Node, Line: U32, Elements: Node,
    }
    AssignId = "DIAssignID" {}
}
