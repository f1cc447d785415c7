//! Schema files: classes without Rust. A schema is a module whose `!palisade.schema` lists them.

use super::class::{InstructionRule, Meaning, MetadataRule};
use super::context::Registry;
use super::fault::advice;
use super::shape::Fields;
use super::{Data, Fault, Record, Structured};
use crate::ir::{ConstantKind, Function, Instruction, Metadata, MetadataKind, Type, TypeKind};
use crate::{Error, ErrorKind, Module, Result, Source};

pub(super) const LIST: &str = "palisade.schema";
const VERSION: u32 = 1;

#[derive(Structured)]
struct WrittenClass {
    name: String,
    #[ext(default)]
    fields: Record,
}

#[derive(Structured)]
struct WrittenInstruction {
    name: String,
    operands: Option<Vec<Type>>,
    result: Option<Type>,
    #[ext(default)]
    fields: Record,
    meaning: Option<Metadata>,
}

/// All that a schema says of one instruction. The first form whose types fit applies.
struct Forms {
    source: Source,
    forms: Vec<Form>,
}

/// Types are compared as text spells them, since they come from another module. `None` allows any.
struct Form {
    operands: Option<Vec<String>>,
    result: Option<String>,
    fields: Fields,
    meaning: Option<String>,
}

#[derive(Default)]
struct Classes {
    metadata: Vec<(String, Fields)>,
    instructions: Vec<(String, Vec<Form>)>,
}

pub(super) fn add(registry: &mut Registry, source: &Source) -> Result<()> {
    let schema = Module::read(source)?;
    schema.verify()?;
    let mut classes = Classes::default();
    for node in entries(&schema)? {
        let added = classes.add(registry, &schema, node);
        schema.blame(added.map_err(|fault| schema.node_error(schema.raw_metadata(node), &fault)))?;
    }
    for (name, fields) in classes.metadata {
        registry.add_metadata(&name, None, Box::new(fields));
    }
    for (name, forms) in classes.instructions {
        registry.add_instruction(&name, None, Box::new(Forms { source: source.clone(), forms }));
    }
    Ok(())
}

/// The nodes that follow the version.
fn entries(schema: &Module) -> Result<Vec<Metadata>> {
    let mut nodes = schema.named_metadata(LIST).into_iter();
    let version = nodes.next().and_then(|first| match schema.metadata_kind(first) {
        MetadataKind::Node(class, fields) if class == "schema" => u32::from_data(fields.get("version")?).ok(),
        _ => None,
    });
    let (kind, message) = match version {
        Some(VERSION) => return Ok(nodes.collect()),
        Some(other) => {
            (ErrorKind::Unsupported, format!("this schema has version {other}, and Palisade reads {VERSION}"))
        }
        None => {
            (ErrorKind::Invalid, format!("a schema needs !{LIST}, with `!schema {{ version: i32 {VERSION} }}` first"))
        }
    };
    Err(Error::new(kind, message).in_file(schema.source.name()))
}

impl Classes {
    fn add(&mut self, registry: &Registry, schema: &Module, node: Metadata) -> Result<(), Fault> {
        let MetadataKind::Node(class, record) = schema.metadata_kind(node) else {
            return Err("expected `!class { ... }` or `!instruction { ... }`".into());
        };
        let in_name = |message: String| Fault::new(message).in_field("name");
        let fields = |written| Fields::parse(schema, written).map_err(|fault| fault.in_field("fields"));
        match class.as_str() {
            "class" => {
                let written = WrittenClass::from_data(&Data::Record(record))?;
                registry.check_metadata_name(&written.name).map_err(in_name)?;
                if self.metadata.iter().any(|earlier| earlier.0 == written.name) {
                    return Err(in_name(format!("the class !{} is registered twice", written.name)));
                }
                self.metadata.push((written.name.clone(), fields(&written.fields)?));
            }
            "instruction" => {
                let written = WrittenInstruction::from_data(&Data::Record(record))?;
                registry.check_instruction_name(&written.name).map_err(in_name)?;
                let form = Form::new(schema, &written, fields(&written.fields)?).map_err(|f| f.in_field("meaning"))?;
                match self.instructions.iter_mut().find(|earlier| earlier.0 == written.name) {
                    Some((_, forms)) => forms.push(form),
                    None => self.instructions.push((written.name.clone(), vec![form])),
                }
            }
            _ => {
                return Err(format!(
                    "a schema has no such entry{}",
                    advice(&class, ["class", "instruction"].into_iter())
                )
                .into());
            }
        }
        Ok(())
    }
}

impl Form {
    /// A meaning gives the types that the entry leaves out.
    fn new(schema: &Module, written: &WrittenInstruction, fields: Fields) -> Result<Self, Fault> {
        let (mut operands, mut result, mut meaning) = (written.operands.clone(), written.result, None);
        if let Some(node) = written.meaning {
            let function =
                function_in(schema, node).ok_or("expected `metadata ptr @f`, where the schema defines @f")?;
            let TypeKind::Function { result: own_result, params, variadic: false } =
                schema.type_kind(schema.value_type(function.global()))
            else {
                return Err("a meaning cannot be variadic".into());
            };
            let shape = |index| fields.get(&function.name(function.param(index)));
            let named_first = || (0..params.len()).take_while(|&index| shape(index).is_none()).count();
            let count = operands.as_ref().map_or_else(named_first, Vec::len);
            let operands = operands.get_or_insert_with(|| params[..count].to_vec());
            if !params.starts_with(operands) || *result.get_or_insert(own_result) != own_result {
                return Err("the function must take the instruction's operands first, and give its result".into());
            }
            let is_field =
                |index: &usize| shape(*index).is_some_and(|shape| shape.can_be_passed_as(schema, params[*index]));
            if let Some(index) = (count..params.len()).find(|index| !is_field(index)) {
                let name = function.name(function.param(index));
                return Err(format!(
                    "the parameter %{name} needs a field of its name and type that always has a value"
                )
                .into());
            }
            meaning = Some(schema.name(function.global()).into_owned());
        }
        let operands = operands.map(|types| types.iter().map(|&ty| schema.type_name(ty)).collect());
        Ok(Self { operands, result: result.map(|ty| schema.type_name(ty)), fields, meaning })
    }

    fn signature(&self) -> String {
        let operands = self.operands.as_ref().map_or("...".into(), |types| types.join(", "));
        format!("`{} ({operands})`", self.result.as_deref().unwrap_or("..."))
    }
}

fn function_in(schema: &Module, node: Metadata) -> Option<Function<'_>> {
    let MetadataKind::Constant(address) = schema.metadata_kind(node) else { return None };
    let ConstantKind::Address(global) = schema.constant_kind(address)? else { return None };
    schema.function(global).ok()?.filter(|_| !schema.name(global).is_empty())
}

impl Forms {
    fn choose(&self, instruction: Instruction<'_>) -> Result<&Form, Fault> {
        let (function, module) = (instruction.function(), instruction.function().module());
        let operands: Vec<String> =
            instruction.arguments().map(|value| module.type_name(function.type_of(value))).collect();
        let result = module.type_name(instruction.ty());
        let fits = |form: &&Form| {
            form.operands.as_ref().is_none_or(|own| *own == operands)
                && form.result.as_ref().is_none_or(|own| *own == result)
        };
        self.forms.iter().find(fits).ok_or_else(|| {
            let allowed = self.forms.iter().map(Form::signature).collect::<Vec<_>>().join(" or ");
            format!("expected the types {allowed}, found `{result} ({})`", operands.join(", ")).into()
        })
    }
}

impl MetadataRule for Fields {
    fn check(&self, _: &Module, fields: Record) -> Result<Record, Fault> {
        Self::check(self, &Data::Record(fields))
    }
}

impl InstructionRule for Forms {
    fn check(&self, instruction: Instruction<'_>, constants: Record) -> Result<Record, Fault> {
        self.choose(instruction)?.fields.check(&Data::Record(constants))
    }

    fn meaning(&self, instruction: Instruction<'_>, constants: &Record) -> Option<Meaning> {
        let form = self.choose(instruction).ok()?;
        Some(Meaning {
            source: self.source.clone(),
            function: form.meaning.clone()?,
            ordinals: form.fields.ordinals(constants),
        })
    }
}
