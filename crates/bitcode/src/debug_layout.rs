//! Where the fields of each class of debug-info node stand in its record. The reader and the writer both follow it.
//!
//! Newer releases of LLVM add columns at the end, so an older record is just shorter.

use std::sync::LazyLock;

use palisade_ir::debug_info::Key::{self, *};
use palisade_ir::debug_info::{Class, FieldSpec};

/// How a field turns into a number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Codec {
    /// A number as it is; a string or a node as its id plus one, with 0 for none.
    Plain,
    /// The id of a node that cannot be absent.
    Bare,
    /// A number, or the id of a node if the header has [`Layout::sizes_are_nodes`].
    Extent,
    /// A node; a number is written as the expression that yields it.
    Bound,
    /// A number plus one, with 0 for none.
    PlusOne,
    /// A number, with this one for none.
    Unless(u64),
    /// Some bits of a column that several fields share.
    Bits { shift: u32, width: u32 },
    /// A number below the top bit, present if that bit has this value.
    Tagged(bool),
    /// The rest of the record.
    Rest,
    /// The width of an integer whose words are the rest of the record, from two columns on.
    Width,
    /// The integer of this rank in a run of them. Each has its counts of words and bits in one column, then its words.
    Wide(usize),
}

/// Some fields and their codecs; most columns hold exactly one.
enum Column {
    One(Key),
    Coded(Key, Codec),
    Shared(&'static [(Key, Codec)]),
}

use Column::{Coded, One, Shared};

const UNUSED: Column = Shared(&[]);
const SIZE: Column = Coded(Size, Codec::Extent);
const OFFSET: Column = Coded(Offset, Codec::Extent);

const fn bits(shift: u32, width: u32) -> Codec {
    Codec::Bits { shift, width }
}

/// Class, record code, the header's version bits and its bit for sizes that are nodes, then the columns. The first
/// column is the header, whose lowest bit says whether the node is distinct.
type Row = (Class, u32, u64, u64, &'static [Column]);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    (Class::Location, 7, 0, 0, &[
        UNUSED, One(Line), One(Key::Column), Coded(Scope, Codec::Bare), One(InlinedAt), One(IsImplicitCode),
        One(AtomGroup), One(AtomRank),
    ]),
    (Class::Generic, 12, 0, 0, &[UNUSED, One(Tag), UNUSED, One(Header), Coded(Operands, Codec::Rest)]),
    (Class::Subrange, 13, 4, 0, &[UNUSED, One(Count), One(LowerBound), One(UpperBound), One(Stride)]),
    (Class::Enumerator, 14, 4, 0, &[Coded(IsUnsigned, bits(1, 1)), Coded(Value, Codec::Width), One(Name)]),
    (Class::BasicType, 15, 0, 2, &[
        UNUSED, One(Tag), One(Name), SIZE, One(Align), One(Encoding), One(Flags), One(NumExtraInhabitants),
        One(DataSize),
    ]),
    (Class::File, 16, 0, 0, &[
        UNUSED, One(Filename), One(Directory), Coded(ChecksumKind, Codec::Unless(0)), One(Checksum), One(Source),
    ]),
    (Class::DerivedType, 17, 0, 2, &[
        UNUSED, One(Tag), One(Name), One(File), One(Line), One(Scope), One(BaseType), SIZE, One(Align), OFFSET,
        One(Flags), One(ExtraData), Coded(DwarfAddressSpace, Codec::PlusOne), One(Annotations),
        Shared(&[
            (PtrAuthKey, bits(0, 4)), (PtrAuthIsAddressDiscriminated, bits(4, 1)),
            (PtrAuthExtraDiscriminator, bits(5, 16)), (PtrAuthIsaPointer, bits(21, 1)),
            (PtrAuthAuthenticatesNullValues, bits(22, 1)),
        ]),
    ]),
    (Class::CompositeType, 18, 2, 4, &[
        UNUSED, One(Tag), One(Name), One(File), One(Line), One(Scope), One(BaseType), SIZE, One(Align), OFFSET,
        One(Flags), One(Elements), One(RuntimeLang), One(VtableHolder), One(TemplateParams), One(Identifier),
        One(Discriminator), One(DataLocation), One(Associated), One(Allocated), One(Rank), One(Annotations),
        One(NumExtraInhabitants), One(Specification), Coded(EnumKind, Codec::Unless(u32::MAX as u64)), One(BitStride),
    ]),
    (Class::SubroutineType, 19, 2, 0, &[UNUSED, One(Flags), One(Types), One(Cc)]),
    (Class::CompileUnit, 20, 0, 0, &[
        UNUSED, Shared(&[(Language, Codec::Tagged(false)), (SourceLanguageName, Codec::Tagged(true))]), One(File),
        One(Producer), One(IsOptimized), One(Flags), One(RuntimeVersion), One(SplitDebugFilename), One(EmissionKind),
        One(Enums), One(RetainedTypes), UNUSED, One(Globals), One(Imports), One(DwoId), One(Macros),
        One(SplitDebugInlining), One(DebugInfoForProfiling), One(NameTableKind), One(RangesBaseAddress), One(Sysroot),
        One(Sdk), One(SourceLanguageVersion),
    ]),
    (Class::Subprogram, 21, 6, 0, &[
        UNUSED, One(Scope), One(Name), One(LinkageName), One(File), One(Line), One(Type), One(ScopeLine),
        One(ContainingType), One(SpFlags), One(VirtualIndex), One(Flags), One(Unit), One(TemplateParams),
        One(Declaration), One(RetainedNodes), One(ThisAdjustment), One(ThrownTypes), One(Annotations),
        One(TargetFuncName), One(KeyInstructions),
    ]),
    (Class::LexicalBlock, 22, 0, 0, &[UNUSED, One(Scope), One(File), One(Line), One(Key::Column)]),
    (Class::LexicalBlockFile, 23, 0, 0, &[UNUSED, One(Scope), One(File), One(Discriminator)]),
    (Class::Namespace, 24, 0, 0, &[Coded(ExportSymbols, bits(1, 1)), One(Scope), One(Name)]),
    (Class::TemplateTypeParameter, 25, 0, 0, &[UNUSED, One(Name), One(Type), One(Defaulted)]),
    (Class::TemplateValueParameter, 26, 0, 0, &[UNUSED, One(Tag), One(Name), One(Type), One(Defaulted), One(Value)]),
    (Class::GlobalVariable, 27, 4, 0, &[
        UNUSED, One(Scope), One(Name), One(LinkageName), One(File), One(Line), One(Type), One(IsLocal),
        One(IsDefinition), One(Declaration), One(TemplateParams), One(Align), One(Annotations),
    ]),
    (Class::LocalVariable, 28, 2, 0, &[
        UNUSED, One(Scope), One(Name), One(File), One(Line), One(Type), One(Arg), One(Flags), One(Align),
        One(Annotations),
    ]),
    (Class::Expression, 29, 6, 0, &[UNUSED, Coded(Elements, Codec::Rest)]),
    (Class::ObjCProperty, 30, 0, 0, &[
        UNUSED, One(Name), One(File), One(Line), One(Setter), One(Getter), One(Attributes), One(Type),
    ]),
    (Class::ImportedEntity, 31, 0, 0, &[
        UNUSED, One(Tag), One(Scope), One(Entity), One(Line), One(Name), One(File), One(Elements),
    ]),
    (Class::Module, 32, 0, 0, &[
        UNUSED, One(File), One(Scope), One(Name), One(ConfigMacros), One(IncludePath), One(ApiNotes), One(Line),
        One(IsDecl),
    ]),
    (Class::Macro, 33, 0, 0, &[UNUSED, One(Type), One(Line), One(Name), One(Value)]),
    (Class::MacroFile, 34, 0, 0, &[UNUSED, One(Type), One(Line), One(File), One(Nodes)]),
    (Class::GlobalVariableExpression, 37, 0, 0, &[UNUSED, One(Var), One(Expr)]),
    (Class::Label, 40, 0, 0, &[
        Coded(IsArtificial, bits(1, 1)), One(Scope), One(Name), One(File), One(Line), One(Key::Column),
        Coded(CoroSuspendIdx, Codec::Unless(u64::MAX)),
    ]),
    (Class::StringType, 41, 0, 2, &[
        UNUSED, One(Tag), One(Name), One(StringLength), One(StringLengthExpression), One(StringLocationExpression),
        SIZE, One(Align), One(Encoding),
    ]),
    (Class::CommonBlock, 44, 0, 0, &[UNUSED, One(Scope), One(Declaration), One(Name), One(File), One(Line)]),
    (Class::GenericSubrange, 45, 0, 0, &[
        UNUSED, Coded(Count, Codec::Bound), Coded(LowerBound, Codec::Bound), Coded(UpperBound, Codec::Bound),
        Coded(Stride, Codec::Bound),
    ]),
    (Class::AssignId, 47, 0, 0, &[UNUSED]),
    (Class::SubrangeType, 48, 0, 2, &[
        UNUSED, One(Name), One(File), One(Line), One(Scope), SIZE, One(Align), One(Flags), One(BaseType),
        One(LowerBound), One(UpperBound), One(Stride), One(Bias),
    ]),
    (Class::FixedPointType, 49, 0, 2, &[
        UNUSED, One(Tag), One(Name), SIZE, One(Align), One(Encoding), One(Flags), One(Kind), One(Factor),
        Shared(&[(Numerator, Codec::Wide(0)), (Denominator, Codec::Wide(1))]),
    ]),
];

pub struct Layout {
    pub class: Class,
    pub code: u32,
    /// The bits that the header has in every release that is read.
    pub version: u64,
    pub sizes_are_nodes: u64,
    /// The number of columns before any that are [`Codec::Rest`] or [`Codec::Wide`].
    pub fixed_columns: usize,
    /// Every field of the class, in the class's order.
    pub fields: Box<[FieldLayout]>,
}

pub struct FieldLayout {
    pub spec: &'static FieldSpec,
    pub column: usize,
    pub codec: Codec,
}

/// Indexed by record code.
static LAYOUTS: LazyLock<[Option<Layout>; 50]> =
    LazyLock::new(|| std::array::from_fn(|code| ROWS.iter().find(|row| row.1 as usize == code).map(Layout::new)));

impl Layout {
    #[inline]
    pub fn of_code(code: u32) -> Option<&'static Self> {
        LAYOUTS.get(code as usize)?.as_ref()
    }

    pub fn of_class(class: Class) -> &'static Self {
        ROWS.iter().find(|row| row.0 == class).and_then(|row| Self::of_code(row.1)).expect("every class has a row")
    }

    fn new(&(class, code, version, sizes_are_nodes, columns): &Row) -> Self {
        let locate = |spec: &'static FieldSpec| {
            let found = columns.iter().enumerate().find_map(|(column, own)| Some((column, own.codec_of(spec.key)?)));
            let (column, codec) = found.expect("every field has a column");
            FieldLayout { spec, column, codec }
        };
        let fields: Box<[_]> = class.fields().iter().map(locate).collect();
        let tail = fields.iter().find(|field| matches!(field.codec, Codec::Rest | Codec::Wide(_)));
        let fixed_columns = tail.map_or(columns.len(), |field| field.column);
        Self { class, code, version, sizes_are_nodes, fixed_columns, fields }
    }
}

impl Column {
    fn codec_of(&self, key: Key) -> Option<Codec> {
        match *self {
            One(own) => (own == key).then_some(Codec::Plain),
            Coded(own, codec) => (own == key).then_some(codec),
            Shared(fields) => fields.iter().find(|field| field.0 == key).map(|field| field.1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_field_of_every_class_has_a_column() {
        for &class in Class::ALL {
            assert_eq!(Layout::of_class(class).fields.len(), class.fields().len());
        }
    }
}
