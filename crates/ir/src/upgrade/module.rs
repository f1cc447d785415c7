//! The data layouts and module flags of older releases, which would otherwise conflict with today's when linked.

use std::borrow::Cow;

use crate::{Metadata, MetadataId, Module, Type};

/// The layout that LLVM 22 uses for a module that states this one: on x86, `i128` has become aligned to 16 bytes.
pub fn data_layout<'a>(triple: &[u8], layout: &'a str) -> Cow<'a, str> {
    let is_x86 = triple.starts_with(b"x86_64") || matches!(triple, [b'i', b'3'..=b'6', b'8', b'6', ..]);
    let mut parts: Vec<&str> = layout.split('-').collect();
    let is_leading = |part: &&str| part.starts_with(['m', 'p', 'i']);
    let end = 1 + parts[1..].iter().take_while(|part| is_leading(part)).count();
    let is_usual = parts[0] == "e" && !parts[end..].iter().any(is_leading) && !triple.ends_with(b"elfiamcu");
    if !is_x86 || !is_usual || parts.contains(&"i128:128") {
        return layout.into();
    }
    parts.insert(end, "i128:128");
    parts.join("-").into()
}

// How the values of a flag merge.
const ERROR: i64 = 1;
const MAX: i64 = 7;
const MIN: i64 = 8;

/// Gives the flags whose rule for merging has changed today's rule.
pub fn module_flags(module: &mut Module) {
    let flags = module.find_named_metadata("llvm.module.flags").map(|named| named.operands.clone());
    for flag in flags.unwrap_or_default() {
        let Some(rule) = new_rule(module, flag) else { continue };
        let rule = Metadata::Constant(module.constants.int(Type::I32, rule));
        let rule = module.metadata.add(rule, module.metadata.place(flag));
        if let Some(Metadata::Tuple { operands, .. }) = module.metadata.get_mut(flag) {
            operands[0] = Some(rule);
        }
    }
}

fn new_rule(module: &Module, flag: MetadataId) -> Option<i64> {
    let &[Some(rule), Some(key), _] = module.metadata.get(flag)?.operands() else { return None };
    let (Metadata::Constant(rule), Metadata::String(key)) = (module.metadata.get(rule)?, module.metadata.get(key)?)
    else {
        return None;
    };
    match (&module.names[*key], module.constants[*rule].as_signed()?) {
        (b"PIC Level", ERROR | MAX) | (b"branch-target-enforcement", ERROR) => Some(MIN),
        (key, ERROR) if key.starts_with(b"sign-return-address") => Some(MIN),
        (b"PIE Level", ERROR) => Some(MAX),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_old_x86_layouts_change() {
        let (old, new) = ("e-m:e-i64:64-f80:128-S128", "e-m:e-i64:64-i128:128-f80:128-S128");
        assert_eq!(data_layout(b"x86_64-pc-linux-gnu", old), new);
        assert_eq!(data_layout(b"x86_64-pc-linux-gnu", new), new);
        assert_eq!(data_layout(b"x86_64-pc-linux-gnu", ""), "");
        assert_eq!(data_layout(b"armv7-linux-gnueabihf", old), old);
    }
}
