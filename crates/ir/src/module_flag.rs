//! The entries of `!llvm.module.flags` (LangRef, "Module Flags Metadata").

use crate::{Metadata, MetadataId, Module, Name};

/// What happens when two modules that have a flag are linked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlagBehavior {
    Error,
    Warning,
    Require,
    Override,
    Append,
    AppendUnique,
    Max,
    Min,
}

#[derive(Clone, Copy, Debug)]
pub struct ModuleFlag {
    pub behavior: FlagBehavior,
    pub key: Name,
    pub value: Option<MetadataId>,
}

impl Module {
    /// `None` if the node is not a well-formed flag.
    pub fn module_flag(&self, node: MetadataId) -> Option<ModuleFlag> {
        use FlagBehavior::*;
        let &[behavior, key, value] = self.metadata.get(node)?.operands() else { return None };
        let index = usize::try_from(self.metadata_number(behavior?)?.checked_sub(1)?).ok()?;
        let behavior = *[Error, Warning, Require, Override, Append, AppendUnique, Max, Min].get(index)?;
        let &Metadata::String(key) = self.metadata.get(key?)? else { return None };
        Some(ModuleFlag { behavior, key, value })
    }

    /// The value of the flag `key`, if it is an integer.
    pub fn flag_number(&self, key: &str) -> Option<u64> {
        let mut flags =
            self.find_named_metadata("llvm.module.flags")?.operands.iter().filter_map(|&node| self.module_flag(node));
        self.metadata_number(flags.find(|flag| &self.names[flag.key] == key.as_bytes())?.value?)
    }

    /// The integer that a piece of metadata is, read as unsigned.
    pub fn metadata_number(&self, id: MetadataId) -> Option<u64> {
        if let Metadata::Constant(constant) = self.metadata.get(id)? {
            self.constants[*constant].as_unsigned()
        } else {
            None
        }
    }
}
