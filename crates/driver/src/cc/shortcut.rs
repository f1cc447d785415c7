//! The job for an everyday command line, made without asking clang for a plan.
//!
//! Starting clang takes tens of milliseconds, which is more than Palisade needs for most files. So a command that
//! compiles or preprocesses one file, and has only options that are known to leave the back end and the names of other
//! outputs alone, starts it once.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use super::back_end;
use super::plan::{Generation, Job, Product};
use crate::words::Word;

#[rustfmt::skip]
const FLAGS: &[&str] = &[
    "-c", "-E", "-M", "-MM", "-MD", "-MMD", "-MP", "-w", "-pipe", "-pthread", "-pedantic", "-pedantic-errors", "-ansi",
    "-g", "-g0", "-g1", "-g2", "-g3", "-ggdb", "-gdwarf-4", "-gdwarf-5", "-gline-tables-only", "-m64", "-nostdinc",
    "--driver-mode=g++", "-ffunction-sections", "-fdata-sections",
];

/// Each may follow `-f` or `-fno-`.
#[rustfmt::skip]
const FEATURES: &[&str] = &[
    "PIC", "pic", "PIE", "pie", "builtin", "color-diagnostics", "common", "exceptions", "fast-math", "math-errno",
    "omit-frame-pointer", "rtti", "stack-protector", "stack-protector-strong", "strict-aliasing", "strict-overflow",
    "unroll-loops", "visibility-inlines-hidden", "wrapv",
];

#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "-D", "-U", "-I", "-O", "-std=", "-stdlib=", "-march=", "-mtune=", "--target=x86_64-", "-fvisibility=",
    "-fdiagnostics-color", "-ffile-prefix-map=", "-fdebug-prefix-map=", "-ffp-contract=",
];

const WITH_VALUE: &[&str] = &["-o", "-D", "-U", "-I", "-isystem", "-iquote", "-include", "-MF", "-MT", "-MQ"];

const EXTENSIONS: &[&str] = &["c", "i", "cc", "cpp", "cxx", "ii"];

/// Nothing, if only clang can tell what the arguments mean. `start` is clang and any options of the platform.
pub fn job(start: &[OsString], arguments: &[OsString]) -> Option<Job> {
    let (mut options, mut source, mut output) = (Vec::new(), None, None);
    let mut command = start.to_vec();
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        if word == "-o" {
            output = Some(Path::new(words.next()?));
            continue;
        }
        command.push(word.clone());
        if word.is_any(WITH_VALUE) {
            command.push(words.next()?.clone());
        } else if !is_harmless(word) && (!is_source(word) || source.replace(Path::new(word)).is_some()) {
            return None;
        }
        options.push(word.clone());
    }
    let has = |names: &[&str]| options.iter().any(|word| word.is_any(names));
    let source = source?;
    if has(&["-E", "-M", "-MM"]) {
        return Some(Job::Other([start, arguments].concat()));
    }
    if !has(&["-c"]) {
        return None;
    }
    let output = output.map(Path::to_owned).or_else(|| Some(Path::new(source.file_name()?).with_extension("o")))?;
    // Clang would derive these two from the name of the bitcode file.
    if has(&["-MD", "-MMD"]) && !has(&["-MF"]) {
        command.extend(["-MF".into(), output.with_extension("d").into()]);
    }
    if has(&["-MD", "-MMD"]) && !has(&["-MT", "-MQ"]) {
        command.extend(["-MQ".into(), output.clone().into()]);
    }
    // The driver's own `-emit-llvm` would also record the order of uses, at a price.
    command.extend(["-emit-llvm", "-Xclang", "-no-emit-llvm-uselists"].map(OsString::from));
    let sections = back_end::sections(&options);
    let is_silent = !command.iter().any(|word| word == "-" || word.begins_any(&["/dev/", "/proc/"]));
    let (source, product) = (source.into(), Product::Object);
    Some(Job::Generate(Generation { command, source, output, product, sections, is_silent }))
}

fn is_harmless(word: &OsStr) -> bool {
    let is_feature = word.after("-fno-").or(word.after("-f")).is_some_and(|feature| feature.is_any(FEATURES));
    // With a comma, `-W` passes options to another tool.
    let is_warning = word.begins("-W") && !word.as_encoded_bytes().contains(&b',');
    is_feature || is_warning || word == "-fno-lto" || word.is_any(FLAGS) || word.begins_any(PREFIXES)
}

fn is_source(word: &OsStr) -> bool {
    !word.begins("-") && Path::new(word).extension().is_some_and(|extension| extension.is_any(EXTENSIONS))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words;

    fn shortcut(line: &str) -> Option<Job> {
        job(&["clang".into()], &words::of(line))
    }

    #[test]
    fn an_everyday_command_needs_no_plan() {
        let Some(Job::Generate(job)) = shortcut("-O2 -Wall -I inc -fPIC -fno-lto -MMD -c src/a.b.c") else { panic!() };
        assert_eq!(job.output, Path::new("a.b.o"));
        assert!(job.command.windows(4).any(|words| words == ["-MF", "a.b.d", "-MQ", "a.b.o"]));
        assert!(matches!(shortcut("-E a.c -o a.i"), Some(Job::Other(_))));
    }

    #[test]
    fn anything_else_does() {
        for line in
            ["a.c", "-c a.c b.c", "-c a.s", "-c a.c --coverage", "-c a.c -Wa,-x", "-Xlinker -E a.c", "-D -c a.c"]
        {
            assert!(shortcut(line).is_none(), "{line}");
        }
    }
}
