//! `!llvm.module.flags` (LangRef, "Module Flags Metadata").

use palisade_ir::{ConstantKind, FlagBehavior, MetadataId, Result, display_string};
use rustc_hash::FxHashMap;

use crate::Verifier;

impl Verifier<'_> {
    pub(super) fn module_flags(&self, flags: &[MetadataId]) -> Result<()> {
        let (mut values, mut requirements) = (FxHashMap::default(), Vec::new());
        let at = |id| move |error: palisade_ir::Error| error.at(self.module.metadata.place(id));
        for &id in flags {
            let Some(flag) = self.module.module_flag(id) else {
                return Err(at(id)(palisade_ir::Error::invalid(
                    "a flag must be a behaviour from 1 to 8, a string and a value",
                )));
            };
            let key = &self.module.names[flag.key];
            let mut check = || {
                self.flag_value(flag.behavior, key, flag.value)?;
                match flag.behavior {
                    FlagBehavior::Require => requirements.push((id, self.operands(flag.value))),
                    _ => ensure!(values.insert(key, flag.value).is_none(), "the flag is set twice"),
                }
                Ok(())
            };
            check().map_err(|error| at(id)(error).within(display_string(key)))?;
        }
        for (id, pair) in requirements {
            let key = self.string(pair[0]).unwrap_or_default();
            let holds = values.get(key).is_some_and(|&value| {
                value == pair[1] || value.zip(pair[1]).is_some_and(|(a, b)| self.module.same_metadata(a, b))
            });
            if !holds {
                return Err(at(id)(palisade_ir::Error::invalid(format!(
                    "the flag {} does not have the value that is required",
                    display_string(key)
                ))));
            }
        }
        let has = |key: &[u8]| values.contains_key(key);
        ensure!(
            has(b"aarch64-elf-pauthabi-platform") == has(b"aarch64-elf-pauthabi-version"),
            "the pointer-authentication platform and version go together"
        );
        Ok(())
    }

    fn flag_value(&self, behavior: FlagBehavior, key: &[u8], value: Option<MetadataId>) -> Result<()> {
        match behavior {
            FlagBehavior::Error | FlagBehavior::Warning | FlagBehavior::Override => {}
            FlagBehavior::Max => ensure!(self.integer(value).is_some(), "a maximum needs an integer"),
            FlagBehavior::Min => {
                ensure!(
                    self.integer(value).and_then(|value| value.as_signed()) >= Some(0),
                    "a minimum needs an integer that is not negative"
                );
            }
            FlagBehavior::Append | FlagBehavior::AppendUnique => ensure!(self.is_node(value), "appending needs a node"),
            FlagBehavior::Require => {
                ensure!(
                    matches!(*self.operands(value), [key, _] if self.string(key).is_some()),
                    "a requirement must be a pair of a key and a value"
                );
            }
        }
        match key {
            b"wchar_size" | b"SemanticInterposition" => {
                ensure!(self.integer(value).is_some(), "the value must be an integer")
            }
            b"Linker Options" => ensure!(
                self.module.find_named_metadata("llvm.linker.options").is_some(),
                "linker options belong in !llvm.linker.options"
            ),
            b"CG Profile" => ensure!(
                self.operands(value).iter().all(|&edge| self.is_call_edge(edge)),
                "each edge must be two functions and a count"
            ),
            _ => {}
        }
        Ok(())
    }

    fn is_call_edge(&self, edge: Option<MetadataId>) -> bool {
        let is_function = |end: Option<MetadataId>| {
            let kind = self.wrapped(end).map(|end| &self.strip_casts(end).kind);
            end.is_none()
                || matches!(kind, Some(&ConstantKind::Global(id)) if self.module.globals[id].as_function().is_some())
        };
        matches!(*self.operands(edge), [from, to, count] if is_function(from) && is_function(to) && self.integer(count).is_some())
    }
}
