//! One debug-info node: the classes that its fields may refer to, and the rules of its own class.

use palisade_ir::debug_info::enumerators::TAGS;
use palisade_ir::debug_info::{Class, Key, Node, Presence, operand_count};
use palisade_ir::{Data, Metadata, MetadataId, Result};

use crate::Verifier;

/// A set of classes, with its name for a message. The top bits stand for what is not a debug-info node.
#[derive(Clone, Copy)]
struct Sort(u64, &'static str);

const OTHER: u64 = 1 << 60;
const TUPLE: u64 = 1 << 61;
const CONSTANT: u64 = 1 << 62;
const NULL: u64 = 1 << 63;

macro_rules! classes {
    ($($class:ident)*) => { ($(1 << Class::$class as u32)|*) };
}

const TYPE: Sort = Sort(
    NULL | classes!(BasicType FixedPointType StringType DerivedType SubrangeType CompositeType SubroutineType),
    "a type",
);
const LOCAL_SCOPE: Sort = Sort(classes!(Subprogram LexicalBlock LexicalBlockFile), "a subprogram or a block");
const SCOPE: Sort = Sort(TYPE.0 | LOCAL_SCOPE.0 | classes!(File CompileUnit Namespace CommonBlock Module), "a scope");
const BOUND: Sort =
    Sort(CONSTANT | classes!(LocalVariable GlobalVariable Expression), "a number, a variable or an expression");
const ENTITY: Sort = Sort(
    !(OTHER | TUPLE | CONSTANT | classes!(Location Expression GlobalVariableExpression Macro MacroFile AssignId)),
    "an entity",
);

/// What a field refers to, or each operand of the tuple that it refers to.
enum Rule {
    One(Sort),
    Each(Sort),
}

fn rule(class: Class, key: Key) -> Option<Rule> {
    use Class::*;
    use Rule::*;
    macro_rules! only {
        ($($class:ident)*) => { Sort(classes!($($class)*), concat!("a" $(, " !DI", stringify!($class),)" or"*)) };
    }
    Some(match (class, key) {
        (Location | LexicalBlock | LexicalBlockFile | LocalVariable | Label, Key::Scope) => One(LOCAL_SCOPE),
        (Module, Key::Scope) | (CommonBlock | Namespace, Key::File) => return None,
        (_, Key::Scope) => One(SCOPE),
        (_, Key::File) => One(only!(File)),
        (_, Key::InlinedAt) => One(only!(Location)),
        (Subprogram, Key::Type) => One(only!(SubroutineType)),
        (LocalVariable, Key::Type) => One(Sort(TYPE.0 & !classes!(SubroutineType), "the type of an object")),
        (_, Key::Type | Key::BaseType | Key::VtableHolder | Key::ContainingType) => One(TYPE),
        (Subrange | GenericSubrange, _) | (DerivedType | CompositeType, Key::Size) => One(BOUND),
        (SubrangeType, Key::LowerBound | Key::UpperBound | Key::Stride | Key::Bias) => {
            One(Sort(BOUND.0 | classes!(DerivedType), BOUND.1))
        }
        (BasicType | FixedPointType | SubrangeType, Key::Size) => One(Sort(CONSTANT, "a number")),
        (CompositeType, Key::Elements) => Each(Sort(!NULL, "present")),
        (CompositeType, Key::Discriminator) | (GlobalVariable, Key::Declaration) => One(only!(DerivedType)),
        (CommonBlock, Key::Declaration) | (_, Key::Var) => One(only!(GlobalVariable)),
        (Subprogram, Key::Declaration) => One(only!(Subprogram)),
        (_, Key::Expr) => One(only!(Expression)),
        (_, Key::Unit) => One(only!(CompileUnit)),
        (_, Key::Entity) => One(ENTITY),
        (_, Key::Types) => Each(TYPE),
        (_, Key::ThrownTypes) => Each(Sort(TYPE.0 & !NULL, TYPE.1)),
        (CompositeType | Subprogram, Key::TemplateParams) => Each(only!(TemplateTypeParameter TemplateValueParameter)),
        (_, Key::RetainedNodes) => Each(only!(LocalVariable Label ImportedEntity)),
        (_, Key::Enums) => Each(only!(CompositeType)),
        (_, Key::RetainedTypes) => Each(Sort(TYPE.0 & !NULL | classes!(Subprogram), TYPE.1)),
        (_, Key::Globals) => Each(only!(GlobalVariableExpression)),
        (_, Key::Imports) => Each(only!(ImportedEntity)),
        (_, Key::Macros | Key::Nodes) => Each(only!(Macro MacroFile)),
        _ => return None,
    })
}

/// The tags that a class may have, less their `DW_TAG_`.
fn allows_tag(class: Class, tag: &str) -> bool {
    match class {
        Class::Generic => tag != "null",
        Class::BasicType => matches!(tag, "base_type" | "unspecified_type" | "string_type"),
        Class::FixedPointType => tag == "base_type",
        Class::StringType => tag == "string_type",
        Class::DerivedType => {
            matches!(
                tag,
                "typedef"
                    | "pointer_type"
                    | "ptr_to_member_type"
                    | "reference_type"
                    | "rvalue_reference_type"
                    | "set_type"
            ) || matches!(tag, "const_type" | "immutable_type" | "volatile_type" | "restrict_type" | "atomic_type")
                || matches!(
                    tag,
                    "LLVM_ptrauth_type" | "member" | "variable" | "inheritance" | "friend" | "template_alias"
                )
        }
        Class::CompositeType => {
            matches!(tag, "array_type" | "structure_type" | "union_type" | "enumeration_type" | "class_type")
                || matches!(tag, "variant_part" | "variant" | "namelist")
        }
        Class::TemplateValueParameter => {
            matches!(tag, "template_value_parameter" | "GNU_template_template_param" | "GNU_template_parameter_pack")
        }
        Class::ImportedEntity => matches!(tag, "imported_module" | "imported_declaration"),
        _ => true,
    }
}

mod flag {
    pub const BLOCK_BY_REFERENCE: u64 = 1 << 4;
    pub const VECTOR: u64 = 1 << 11;
    pub const STATIC_MEMBER: u64 = 1 << 12;
    pub const BOTH_REFERENCES: u64 = 3 << 13;
    pub const BOTH_ENDIANS: u64 = 3 << 27;
    pub const ALL_CALLS_DESCRIBED: u64 = 1 << 29;
}

fn has_flags(node: Node, flags: u64) -> bool {
    node.number(Key::Flags) & flags == flags
}

fn has(node: Node, key: Key) -> bool {
    node.get(key).is_some_and(|value| *value != Data::Null)
}

fn tag(node: Node) -> &'static str {
    TAGS.suffix(node.number(Key::Tag)).unwrap_or_default()
}

fn is_defined_subprogram(node: Node) -> bool {
    const DEFINITION: u64 = 8;
    node.class == Class::Subprogram && node.number(Key::SpFlags) & DEFINITION != 0
}

impl<'m> Verifier<'m> {
    pub(crate) fn debug_node(&self, id: MetadataId, node: Node) -> Result<()> {
        for spec in node.class.fields().iter().filter(|spec| spec.presence == Presence::Required) {
            ensure!(node.get(spec.key).is_some(), "the field {} is missing", spec.key);
        }
        for field in &node.fields.0 {
            let Some(key) = Key::from_name(field.key) else {
                bail!("there is no field {}", self.module.names.lossy(field.key))
            };
            match (&field.value, key) {
                (&Data::Metadata(target), _) => self.reference(node.class, key, target)?,
                (Data::Number(number), Key::Tag) => {
                    ensure!(allows_tag(node.class, tag(node)), "the tag {number:#x} does not belong to this class")
                }
                _ => {}
            }
        }
        self.class_rules(id, node)
    }

    fn reference(&self, class: Class, key: Key, target: MetadataId) -> Result<()> {
        match rule(class, key) {
            Some(Rule::One(sort)) => ensure!(self.sort_of(Some(target)) & sort.0 != 0, "{key} must be {}", sort.1),
            Some(Rule::Each(sort)) => {
                ensure!(self.sort_of(Some(target)) == TUPLE, "{key} must be a tuple");
                let fits = self.operands(Some(target)).iter().all(|&operand| self.sort_of(operand) & sort.0 != 0);
                ensure!(fits, "each operand of {key} must be {}", sort.1);
            }
            None => {}
        }
        Ok(())
    }

    fn sort_of(&self, id: Option<MetadataId>) -> u64 {
        match id.map(|id| self.module.metadata.get(id)) {
            None => NULL,
            Some(Some(Metadata::Tuple { .. })) => TUPLE,
            Some(Some(Metadata::Constant(_))) => CONSTANT,
            Some(node) => node.and_then(Metadata::as_debug_node).map_or(OTHER, |node| 1 << node.class as u32),
        }
    }

    fn follow_field(&self, node: Node, key: Key) -> Option<Node<'m>> {
        self.module.debug_node(node.reference(key)?)
    }

    /// The debug-info nodes in the tuple that a field refers to.
    fn members(&self, node: Node, key: Key) -> impl Iterator<Item = Node<'m>> {
        self.operands(node.reference(key)).iter().filter_map(|&id| self.module.debug_node(id?))
    }

    fn class_rules(&self, id: MetadataId, node: Node) -> Result<()> {
        let is_named = || !node.string(Key::Name).is_empty();
        match node.class {
            Class::Location | Class::LexicalBlock | Class::LexicalBlockFile => {
                let scope = self.follow_field(node, Key::Scope);
                ensure!(
                    scope.is_some_and(|scope| scope.class != Class::Subprogram || is_defined_subprogram(scope)),
                    "the scope must be a definition"
                );
            }
            Class::Subrange | Class::GenericSubrange => {
                ensure!(
                    !(has(node, Key::Count) && has(node, Key::UpperBound)),
                    "count and upperBound exclude each other"
                );
                if node.class == Class::Subrange {
                    ensure!(node.number(Key::Count) as i64 >= -1, "the count must be -1 or more");
                } else {
                    ensure!(
                        has(node, Key::LowerBound) && has(node, Key::Stride),
                        "lowerBound and stride are both needed"
                    );
                }
            }
            Class::FixedPointType => {
                ensure!(matches!(node.number(Key::Encoding), 0x0d | 0x0e), "the encoding must be a fixed-point one")
            }
            Class::StringType => ensure!(!has_flags(node, flag::BOTH_ENDIANS), "a type has only one byte order"),
            Class::DerivedType => self.derived_type(node)?,
            Class::CompositeType => self.composite_type(node)?,
            Class::File if has(node, Key::ChecksumKind) => {
                let digits = [0, 32, 40, 64].get(node.number(Key::ChecksumKind) as usize).copied().unwrap_or(0);
                let checksum = &self.module.names[node.string(Key::Checksum)];
                ensure!(
                    checksum.len() == digits && checksum.iter().all(u8::is_ascii_hexdigit),
                    "the checksum must be {digits} hexadecimal digits"
                );
            }
            Class::CompileUnit => self.compile_unit(id, node)?,
            Class::Subprogram => self.subprogram(node)?,
            Class::Macro => {
                ensure!(matches!(node.number(Key::Type), 1 | 2) && is_named(), "a macro must define or undefine a name")
            }
            Class::MacroFile => ensure!(node.number(Key::Type) == 3, "the type must be DW_MACINFO_start_file"),
            Class::Module => ensure!(is_named(), "a module needs a name"),
            Class::GlobalVariable => {
                ensure!(has(node, Key::Type) || !node.flag(Key::IsDefinition), "a definition needs a type")
            }
            Class::GlobalVariableExpression => {
                let Some(variable) = self.follow_field(node, Key::Var) else { bail!("var cannot be null") };
                self.follow_field(node, Key::Expr).map_or(Ok(()), |expression| self.fragment(variable, expression))?;
            }
            Class::Expression => expression(&node.elements().collect::<smallvec::SmallVec<[u64; 8]>>())?,
            Class::AssignId => ensure!(node.distinct, "the node must be distinct"),
            _ => {}
        }
        let refers = matches!(node.class, Class::CompositeType | Class::SubroutineType | Class::Subprogram);
        ensure!(
            !(refers && has_flags(node, flag::BOTH_REFERENCES)),
            "DIFlagLValueReference and DIFlagRValueReference exclude each other"
        );
        Ok(())
    }

    fn derived_type(&self, node: Node) -> Result<()> {
        let tag = tag(node);
        let is_pointer = matches!(tag, "pointer_type" | "reference_type" | "rvalue_reference_type");
        ensure!(is_pointer || !has(node, Key::DwarfAddressSpace), "only a pointer or a reference has an address space");
        let extra = self.sort_of(node.reference(Key::ExtraData));
        match tag {
            "variable" => ensure!(has_flags(node, flag::STATIC_MEMBER), "a variable must be a static member"),
            "ptr_to_member_type" => {
                ensure!(extra & TYPE.0 != 0, "the extraData of a pointer to a member must be a type")
            }
            "template_alias" => ensure!(extra == TUPLE, "the extraData of a template alias must be its parameters"),
            "set_type" => {
                let is_ordinal = |base: Node| match base.class {
                    // DW_ATE_boolean, and the signed and unsigned integers and characters.
                    Class::BasicType => matches!(base.number(Key::Encoding), 2 | 5..=8),
                    Class::CompositeType => self::tag(base) == "enumeration_type",
                    class => class == Class::SubrangeType,
                };
                ensure!(
                    self.follow_field(node, Key::BaseType).is_none_or(is_ordinal),
                    "a set must be of an integer or an enumeration"
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn composite_type(&self, node: Node) -> Result<()> {
        let tag = tag(node);
        ensure!(
            !has_flags(node, flag::BLOCK_BY_REFERENCE),
            "the flag for block-by-reference structures is no longer in use"
        );
        let one_subrange = || self.members(node, Key::Elements).map(|element| element.class).eq([Class::Subrange]);
        ensure!(!has_flags(node, flag::VECTOR) || one_subrange(), "a vector must have one element, a subrange");
        ensure!(tag == "variant_part" || !has(node, Key::Discriminator), "only a variant part has a discriminator");
        for key in [Key::DataLocation, Key::Associated, Key::Allocated, Key::Rank] {
            ensure!(tag == "array_type" || !has(node, key), "only an array has the field {key}");
        }
        ensure!(tag != "array_type" || has(node, Key::BaseType), "an array needs a baseType");
        Ok(())
    }

    fn compile_unit(&self, id: MetadataId, node: Node) -> Result<()> {
        ensure!(node.distinct, "the node must be distinct");
        ensure!(
            self.listed_units.contains(&id),
            "a unit must be listed in !llvm.dbg.cu, and the flag \"Debug Info Version\" must be {}",
            super::VERSION
        );
        ensure!(
            self.follow_field(node, Key::File).is_some_and(|file| !file.string(Key::Filename).is_empty()),
            "the file needs a name"
        );
        ensure!(
            self.members(node, Key::Enums).all(|ty| tag(ty) == "enumeration_type"),
            "each operand of enums must be an enumeration"
        );
        ensure!(
            !self.members(node, Key::RetainedTypes).any(is_defined_subprogram),
            "retainedTypes cannot hold the definition of a subprogram"
        );
        Ok(())
    }

    fn subprogram(&self, node: Node) -> Result<()> {
        ensure!(has(node, Key::File) || node.number(Key::Line) == 0, "a line needs a file");
        if is_defined_subprogram(node) {
            ensure!(node.distinct && has(node, Key::Unit), "a definition must be distinct, and have a unit");
            ensure!(
                !self.follow_field(node, Key::Declaration).is_some_and(is_defined_subprogram),
                "the declaration is a definition"
            );
        } else {
            let bare =
                !has(node, Key::Unit) && !has(node, Key::Declaration) && !has_flags(node, flag::ALL_CALLS_DESCRIBED);
            ensure!(bare, "only a definition has a unit, a declaration or DIFlagAllCallsDescribed");
        }
        Ok(())
    }

    /// An expression that ends in a fragment must describe a proper part of its variable.
    pub(super) fn fragment(&self, variable: Node, expression: Node) -> Result<()> {
        let mut elements = expression.elements();
        while let Some(operation) = elements.next() {
            let mut operands = elements.by_ref().take(operand_count(operation));
            if let (FRAGMENT, Some(offset), Some(size)) = (operation, operands.next(), operands.next()) {
                let types = std::iter::successors(self.follow_field(variable, Key::Type), |&ty| {
                    self.follow_field(ty, Key::BaseType).filter(|_| ty.class == Class::DerivedType)
                });
                let whole = types
                    .take(palisade_ir::NESTING_LIMIT as usize)
                    .map(|ty| ty.number(Key::Size))
                    .find(|&size| size != 0);
                ensure!(
                    whole.is_none_or(|whole| offset.saturating_add(size) <= whole && size != whole),
                    "a fragment must be a proper part of its variable"
                );
            }
        }
        Ok(())
    }
}

const FRAGMENT: u64 = 0x1000;

fn expression(elements: &[u64]) -> Result<()> {
    const SWAP: u64 = 0x16;
    const STACK_VALUE: u64 = 0x9f;
    const ENTRY_VALUE: u64 = 0x1003;
    const ARGUMENT: u64 = 0x1005;
    let mut rest = elements;
    while let [operation, ref after @ ..] = *rest {
        let Some((operands, after)) = after.split_at_checked(operand_count(operation)) else {
            bail!("the last operation lacks an operand")
        };
        let before = &elements[..elements.len() - rest.len()];
        match operation {
            // After a register, or an offset from one, LLVM looks no further.
            0x50..=0x8f => break,
            FRAGMENT => ensure!(after.is_empty(), "a fragment must come last"),
            STACK_VALUE => {
                ensure!(matches!(after, [] | [FRAGMENT, ..]), "only a fragment can follow DW_OP_stack_value")
            }
            SWAP => ensure!(elements.len() > 1, "DW_OP_swap needs two values"),
            ENTRY_VALUE => ensure!(
                matches!(before, [] | [ARGUMENT, 0]) && operands == [1],
                "an entry value must come first, and cover one operation"
            ),
            // deref, constants, dup, over, arithmetic, comparisons, lit0, regx, bregx, deref_size, the object's address.
            0x06
            | 0x10..=0x12
            | 0x14
            | 0x17..=0x27
            | 0x29..=0x2e
            | 0x30
            | 0x90
            | 0x92
            | 0x94
            | 0x97
            | 0x1001..=0x1007 => {}
            _ => bail!("the operation {operation:#x} is not allowed"),
        }
        rest = after;
    }
    Ok(())
}
