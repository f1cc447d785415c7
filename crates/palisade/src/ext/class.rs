//! What a class is: the traits for Rust types, and the rules that the registry keeps for Rust types and schemas alike.

use std::marker::PhantomData;

use super::{Data, Fault, Record, Structured};
use crate::ir::Instruction;
use crate::{Error, ErrorKind, Module, Source};

/// A class of extended metadata, `!name { ... }`. Derive it, and [register](super::Context::register) it.
pub trait MetadataClass: Structured + Send + Sync + 'static {
    /// The name of the class in IR.
    const NAME: &'static str;

    /// The verifier calls this for each node of the class whose fields are in order.
    fn verify(&self, _module: &Module) -> Result<(), Fault> {
        Ok(())
    }
}

/// A class of extended instructions, `ext T @name(...) { ... }`. The type holds the constants. Derive it, and
/// [register](super::Context::register_instruction) it.
pub trait InstructionClass: Structured + 'static {
    /// The name of the instruction in IR.
    const NAME: &'static str;

    /// The verifier calls this for each instruction of the class whose constants are in order.
    fn verify(&self, _instruction: Instruction<'_>) -> Result<(), Fault> {
        Ok(())
    }

    /// What the instruction does: the text of a module that defines a function called [`Self::NAME`].
    ///
    /// That function takes the instruction's operands, and then any of its constants, each in a parameter that has
    /// the name of its key. The text may differ from one instruction to the next. Without a meaning an instruction
    /// cannot be compiled.
    fn meaning(&self, _instruction: Instruction<'_>) -> Option<String> {
        None
    }
}

/// Both checks return the fields with their defaults filled in.
pub(super) trait MetadataRule: Send + Sync {
    fn check(&self, module: &Module, fields: Record) -> Result<Record, Fault>;
}

pub(super) trait InstructionRule: Send + Sync {
    fn check(&self, instruction: Instruction<'_>, constants: Record) -> Result<Record, Fault>;

    /// `constants` have been through the check.
    fn meaning(&self, instruction: Instruction<'_>, constants: &Record) -> Option<Meaning>;
}

/// The function that one instruction stands for.
pub(super) struct Meaning {
    pub source: Source,
    pub function: String,
    /// For each constant that is one of a list of words, its index there.
    pub ordinals: Vec<(String, usize)>,
}

/// The rule of a Rust type.
pub(super) struct RustClass<T>(pub PhantomData<fn() -> T>);

impl<T: MetadataClass> MetadataRule for RustClass<T> {
    fn check(&self, module: &Module, fields: Record) -> Result<Record, Fault> {
        let object = T::from_data(&Data::Record(fields))?;
        object.verify(module)?;
        Record::from_data(&object.to_data()?)
    }
}

impl<T: InstructionClass> InstructionRule for RustClass<T> {
    fn check(&self, instruction: Instruction<'_>, constants: Record) -> Result<Record, Fault> {
        let object = T::from_data(&Data::Record(constants))?;
        object.verify(instruction)?;
        Record::from_data(&object.to_data()?)
    }

    fn meaning(&self, instruction: Instruction<'_>, constants: &Record) -> Option<Meaning> {
        let text = T::from_data(&Data::Record(constants.clone())).ok()?.meaning(instruction)?;
        let source = Source::new(&format!("the meaning of @{}", T::NAME), text);
        Some(Meaning { source, function: T::NAME.into(), ordinals: Vec::new() })
    }
}

/// The fields of an object of the class `name`.
pub(crate) fn record_of(object: &impl Structured, name: &str) -> crate::Result<Record> {
    let record = object.to_data().and_then(|data| Record::from_data(&data));
    record.map_err(|fault| Error::new(ErrorKind::Invalid, format!("in {name}: {fault}")))
}
