//! What a sandbox module must hold of the guest library, for functions that have not been read yet.

use palisade_elf::lazy::DIRECTORY;
use palisade_ir::{Linkage, Module};

use super::sandboxed::ADDED_INDEX;

/// The routines that the code generator may call without their being declared. Those that a target lacks do no harm.
const ROUTINES: &str = "\
    memcpy memmove memset fegetmode fesetmode __clear_cache __stack_chk_fail __stack_chk_guard \
    __atomic_compare_exchange __atomic_load __atomic_store __gnu_d2h_ieee __gnu_f2h_ieee __gnu_h2f_ieee \
    __cyg_profile_func_enter __cyg_profile_func_enter_bare __cyg_profile_func_exit mcount _mcount __mcount \
    __addtf3 __subtf3 __multf3 __divtf3 __eqtf2 __getf2 __gttf2 __letf2 __lttf2 __unordtf2 \
    __aeabi_d2lz __aeabi_d2ulz __aeabi_f2lz __aeabi_f2ulz __aeabi_l2d __aeabi_l2f __aeabi_ul2d __aeabi_ul2f";
const MATHEMATICS: &str = "\
    acos asin atan atan2 ceil cos cosh exp exp10 exp2 floor fma fmax fmaximum fmin fminimum fmod frexp ldexp llrint \
    llround log log10 log2 modf nearbyint pow rint round roundeven sin sinh sqrt tan tanh trunc";
const INTEGER_MODES: &[&str] = &["si", "di", "ti"];
const FLOAT_MODES: &[&str] = &["hf", "bf", "sf", "df", "xf", "tf"];

/// Families of names, each of which is one word from each list.
const FAMILIES: &[&[&[&str]]] = &[
    &[&["__div", "__udiv", "__mod", "__umod"], INTEGER_MODES, &["3"]],
    &[&["__fix", "__fixuns"], FLOAT_MODES, INTEGER_MODES],
    &[&["__float", "__floatun"], INTEGER_MODES, FLOAT_MODES],
    &[&["__extend", "__trunc"], FLOAT_MODES, FLOAT_MODES, &["2"]],
    &[&["__powi"], FLOAT_MODES, &["2"]],
];

pub fn symbols(module: &Module) -> Vec<Vec<u8>> {
    let declared = module.globals.iter().filter(|global| !global.is_emitted() && global.linkage != Linkage::ExternWeak);
    let declared = declared.map(|global| &module.names[global.name]).filter(|name| !name.starts_with(b"llvm."));
    let declared = declared.map(|name| name.strip_prefix(b"\x01").unwrap_or(name).to_vec());

    let mut names = routines();
    names.push(DIRECTORY.into());
    if may_unwind(module) {
        names.extend(["_Unwind_Resume", ADDED_INDEX].map(String::from));
    }
    if module.find_global("__gxx_personality_v0").is_some() {
        names.push("__cxa_end_cleanup".into());
    }
    declared.chain(names.into_iter().map(String::into_bytes)).filter(|name| !name.is_empty()).collect()
}

fn routines() -> Vec<String> {
    let mut names = Vec::from_iter(ROUTINES.split_whitespace().map(String::from));
    names.extend(spell(&[&Vec::from_iter(MATHEMATICS.split_whitespace()), &["f", "", "l", "f128"]]));
    names.extend(FAMILIES.iter().flat_map(|family| spell(family)));
    names
}

fn spell(lists: &[&[&str]]) -> Vec<String> {
    lists.iter().fold(vec![String::new()], |stems, words| {
        stems.iter().flat_map(|stem| words.iter().map(move |word| format!("{stem}{word}"))).collect()
    })
}

fn may_unwind(module: &Module) -> bool {
    needs_cxx_library(module)
        || module.globals.iter().any(|global| {
            global.as_function().is_some_and(|function| function.personality.is_some())
                || module.names[global.name].starts_with(b"_Unwind_")
        })
}

/// Whether a module declares something that only the C++ library defines.
pub fn needs_cxx_library(module: &Module) -> bool {
    let mut names =
        module.globals.iter().filter(|global| !global.is_emitted()).map(|global| &module.names[global.name]);
    names.any(|name| {
        let has_prefix =
            ["_Z", "__cxa_", "__gxx_", "__dynamic_cast"].iter().any(|one| name.starts_with(one.as_bytes()));
        has_prefix && name != b"__cxa_atexit"
    })
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    /// Kept only for a program that unwinds, found through the directory, unused in a sandbox, or no routine at all.
    const OTHERS: &str = "_Unwind_Resume __cxa_end_cleanup __gxx_personality_v0 __palisade_thread_pointer \
                          __tls_get_addr __fentry__ __palisade_global_";

    fn text_under(path: &Path) -> String {
        match fs::read_dir(path) {
            Ok(entries) => entries.map(|entry| text_under(&entry.unwrap().path())).collect(),
            Err(_) => fs::read_to_string(path).unwrap(),
        }
    }

    /// The code generator has no list of them, so this reads its source for the strings that name one.
    #[test]
    fn every_routine_that_the_code_generator_names_is_kept() {
        let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        let text = ["codegen", "x86", "arm"].map(|name| text_under(&crates.join(name).join("src"))).concat();
        let is_name =
            |name: &str| name.len() > 1 && name.chars().all(|letter| letter == '_' || letter.is_alphanumeric());
        let pieces = Vec::from_iter(text.split('"'));
        let names = pieces.windows(2).filter(|pair| {
            let is_passed = ["libm!(", "runtime_call(", "Runtime("].iter().any(|call| pair[0].ends_with(call));
            is_name(pair[1]) && (is_passed || pair[1].starts_with('_'))
        });
        let (mut names, kept) = (Vec::from_iter(names.map(|pair| pair[1])), super::routines());
        assert!(["__divti3", "tanh", "fegetmode"].iter().all(|name| names.contains(name)), "{names:?}");
        names.retain(|name| !kept.iter().map(String::as_str).chain(OTHERS.split_whitespace()).any(|one| one == *name));
        assert!(names.is_empty(), "{names:?}");
    }
}
