//! The attributes of a function or a call as a whole, string attributes included.

use palisade_ir::{
    AttrKind, AttrListData, AttrPositions, AttrSetData, Attribute, FunctionType, Result, display_string,
};

use crate::Verifier;

/// Of each group of string attributes, a function may have one.
const EXCLUSIVE_STRINGS: &[&[&str]] = &[
    &["aarch64_pstate_sm_enabled", "aarch64_pstate_sm_compatible"],
    &[
        "aarch64_new_za",
        "aarch64_in_za",
        "aarch64_out_za",
        "aarch64_inout_za",
        "aarch64_preserves_za",
        "aarch64_za_state_agnostic",
    ],
    &[
        "aarch64_new_zt0",
        "aarch64_in_zt0",
        "aarch64_out_zt0",
        "aarch64_inout_zt0",
        "aarch64_preserves_zt0",
        "aarch64_za_state_agnostic",
    ],
];

impl Verifier<'_> {
    pub(crate) fn function_attributes(&self, list: &AttrListData, function: &FunctionType) -> Result<()> {
        let attributes = &self.module.attributes;
        let set = &attributes[list.function];
        if !self.checked_function_sets.has(list.function.0) {
            self.function_set(set)?;
            self.checked_function_sets.add(list.function.0, 1);
        }
        if let Some(packed) = set.int(AttrKind::AllocSize) {
            let count = Some(packed as u32).filter(|&index| index != u32::MAX);
            let size = (packed >> 32) as u32;
            ensure!(count != Some(size), "allocsize names parameter {size} twice");
            for index in [size].into_iter().chain(count) {
                let is_int = function.params.get(index as usize).is_some_and(|ty| ty.is_int());
                ensure!(is_int, "allocsize names parameter {index}, but there is no such integer parameter");
            }
        }
        const WRITES_ARGUMENTS: u64 = 2;
        if set.int(AttrKind::Memory).is_some_and(|effects| effects & WRITES_ARGUMENTS == 0) {
            let writable = list.params.iter().any(|&param| attributes[param].has(AttrKind::Writable));
            ensure!(!writable, "a parameter is writable, but the memory attribute forbids writing to arguments");
        }
        Ok(())
    }

    fn function_set(&self, set: &AttrSetData) -> Result<()> {
        let names = &self.module.names;
        self.attribute_set(set, AttrPositions::FUNCTION)?;
        ensure!(!set.has(AttrKind::OptNone) || set.has(AttrKind::NoInline), "optnone needs noinline");
        if let Some(kind) = set.int(AttrKind::AllocKind) {
            allocation_kind(kind)?;
        }
        if let Some(packed) = set.int(AttrKind::VScaleRange) {
            let (least, most) = ((packed >> 32) as u32, packed as u32);
            let fits = least.is_power_of_two() && (most == 0 || (most.is_power_of_two() && least <= most));
            ensure!(fits, "the bounds of vscale_range must be powers of two, the smaller first");
        }
        for attribute in set.attributes() {
            let Attribute::String(key, value) = *attribute else { continue };
            let (key, value) = (&names[key], &names[value]);
            ensure!(is_valid_string(key, value), "{} is not a value of {}", display_string(value), display_string(key));
        }
        let has = |key: &str| set.string(names, key).is_some();
        for group in EXCLUSIVE_STRINGS {
            let mut present = group.iter().filter(|key| has(key));
            if let (Some(first), Some(second)) = (present.next(), present.next()) {
                bail!("{first:?} and {second:?} exclude each other");
            }
        }
        ensure!(
            has("sign-return-address") || !has("sign-return-address-key"),
            r#""sign-return-address-key" needs "sign-return-address""#
        );
        Ok(())
    }
}

fn allocation_kind(kind: u64) -> Result<()> {
    let [alloc, realloc, free, uninitialized, zeroed, aligned] = std::array::from_fn(|bit| kind >> bit & 1 != 0);
    ensure!(
        u8::from(alloc) + u8::from(realloc) + u8::from(free) == 1,
        "allockind needs exactly one of alloc, realloc and free"
    );
    ensure!(!(free && (uninitialized || zeroed || aligned)), "allockind free takes no modifiers");
    ensure!(!(uninitialized && zeroed), "allockind cannot be both zeroed and uninitialized");
    Ok(())
}

/// Checks the string attributes that are true or false, wherever they stand.
pub(crate) fn truth_value(key: &[u8], value: &[u8]) -> Result<()> {
    let is_boolean = matches!(
        key,
        b"allow_direct_access_in_hot_patch_function"
            | b"less-precise-fpmad"
            | b"loader-replaceable"
            | b"marked_for_windows_hot_patching"
            | b"no-infs-fp-math"
            | b"no-inline-line-tables"
            | b"no-jump-tables"
            | b"no-nans-fp-math"
            | b"no-signed-zeros-fp-math"
            | b"profile-sample-accurate"
            | b"use-sample-profile"
    );
    ensure!(
        !is_boolean || is_truth(value),
        r#"{} must be "true" or "false", not {}"#,
        display_string(key),
        display_string(value)
    );
    Ok(())
}

fn is_truth(value: &[u8]) -> bool {
    matches!(value, b"" | b"true" | b"false")
}

fn is_valid_string(key: &[u8], value: &[u8]) -> bool {
    let parts = || value.split(|&byte| byte == b',');
    match key {
        b"frame-pointer" => matches!(value, b"all" | b"non-leaf" | b"non-leaf-no-reserve" | b"none" | b"reserved"),
        b"patchable-function-prefix" | b"patchable-function-entry" | b"warn-stack-size" => is_number(value),
        b"patchable-function-entry-section" | b"alloc-variant-zeroed" => !value.is_empty(),
        b"sign-return-address" => matches!(value, b"none" | b"all" | b"non-leaf"),
        b"sign-return-address-key" => matches!(value, b"a_key" | b"b_key"),
        b"branch-target-enforcement" | b"branch-protection-pauth-lr" | b"guarded-control-stack" => is_truth(value),
        b"denormal-fp-math" | b"denormal-fp-math-f32" => {
            let is_mode =
                |mode: &[u8]| matches!(mode, b"" | b"ieee" | b"preserve-sign" | b"positive-zero" | b"dynamic");
            parts().count() <= 2 && parts().all(is_mode)
        }
        b"modular-format" => parts().count() >= 5 && parts().nth(2).is_some_and(is_number),
        b"vector-function-abi-variant" => value.starts_with(b"_ZGV"),
        _ => true,
    }
}

fn is_number(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_digit) && str::from_utf8(text).is_ok_and(|text| text.parse::<u32>().is_ok())
}
