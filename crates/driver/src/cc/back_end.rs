//! The options that clang hands straight to LLVM's back end, and which so leave no trace in the IR.
//!
//! Those that promise something about the object are honoured or refused. Those that only tune are ignored. Most
//! protections are attributes or module flags, which the code generator itself honours or refuses.

use std::ffi::{OsStr, OsString};

use crate::words::{self, Word};
use crate::{Error, Result, Sections};

/// How the option starts in the front end's command, and how users spell it.
const REFUSED: &[(&str, &str)] = &[
    ("--gsframe", "-Wa,--gsframe"),
    ("-exception-model=seh", "-fseh-exceptions"),
    ("-exception-model=sjlj", "-fsjlj-exceptions"),
    ("-exception-model=wasm", "-fwasm-exceptions"),
    ("-fbasic-block-address-map", "-fbasic-block-address-map"),
    ("-fbasic-block-sections=", "-fbasic-block-sections"),
    ("-fembed-bitcode=", "-fembed-bitcode"),
    ("-femulated-tls", "-femulated-tls"),
    ("-fexperimental-call-graph-section", "-fexperimental-call-graph-section"),
    ("-fno-use-init-array", "-fno-use-init-array"),
    ("-fno-zero-initialized-in-bss", "-fno-zero-initialized-in-bss"),
    ("-fpseudo-probe-for-profiling", "-fpseudo-probe-for-profiling"),
    ("-fstack-size-section", "-fstack-size-section"),
    ("-fthinlto-index=", "-fthinlto-index"),
    ("-ftrap-function=", "-ftrap-function"),
    ("-fxray-instrument", "-fxray-instrument"),
    ("-mcmodel=kernel", "-mcmodel=kernel"),
    ("-mcmodel=large", "-mcmodel=large"),
    ("-mcmodel=medium", "-mcmodel=medium"),
    ("-mno-tls-direct-seg-refs", "-mno-tls-direct-seg-refs"),
    ("-mrelax-relocations=no", "-Wa,-mrelax-relocations=no"),
    ("-split-dwarf-file", "-gsplit-dwarf"),
    ("-stack-usage-file", "-fstack-usage"),
];

/// The families of `-mllvm` options that belong to the back end, without their dashes.
const BACK_END_FAMILIES: &[&str] = &["x86-", "trap-unreachable", "align-all-", "enable-machine-", "regalloc"];

/// It chooses only how assembly is printed.
const ASSEMBLY_SYNTAX: &str = "x86-asm-syntax=";

/// Reads the command of clang's front end.
pub fn read_options(command: &[OsString]) -> Result<Sections> {
    if let Some((_, spelling)) = REFUSED.iter().find(|row| command.iter().any(|word| word.begins(row.0))) {
        return Err(refusal(spelling));
    }
    for option in words::values(command, "-mllvm", "=") {
        let name = option.after("--").or(option.after("-")).unwrap_or(option);
        if name.begins_any(BACK_END_FAMILIES) && !name.begins(ASSEMBLY_SYNTAX) {
            return Err(refusal(&format!("-mllvm {}", option.display())));
        }
    }
    Ok(sections(command))
}

pub fn sections(words: &[OsString]) -> Sections {
    let has = |option: &str| words.iter().any(|word| word == option);
    Sections { per_function: has("-ffunction-sections"), per_variable: has("-fdata-sections") }
}

/// Clang's control-flow integrity is finished by LLVM inside the linker. `--cfi` takes its place.
pub fn refuse_whole_program_option(option: &OsStr) -> Result<()> {
    let sanitizers = option.after("-fsanitize=").unwrap_or_default().to_string_lossy();
    let cfi = sanitizers.split(',').find(|name| name.starts_with("cfi"));
    cfi.map_or(Ok(()), |name| Err(refusal(&format!("-fsanitize={name}"))))
}

fn refusal(option: &str) -> Error {
    Error::Unsupported(format!("the option {option} is not supported"))
}
