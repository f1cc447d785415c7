//! Links, after compiling any bitcode among the inputs, which the linker would otherwise refuse or hand to LLVM.
//!
//! The command is that of a linker, or of a C compiler that passes options on with `-Wl,`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::archive::Conversion;
use crate::process::{self, Scratch};
use crate::words::{self, Word};
use crate::{Host, Result, Sections};

/// lld has LLVM built in, and a linker script can lead it to bitcode that is not on the command line. Naming a pass
/// that does not exist makes exactly such a link fail.
const LLD_GUARD: &str = "--lto-newpm-passes=palisade-cannot-compile-bitcode-that-only-a-linker-script-names";

/// A word for the linker.
struct Argument {
    word: OsString,
    /// Whether it came in a `-Wl,` list.
    is_passed_on: bool,
}

pub fn run(host: &dyn Host, scratch: &Scratch, program: &OsStr, arguments: &[OsString]) -> Result<u8> {
    let mut arguments = without_plugins(unpack(&words::expand_response_files(arguments)?));
    let (mut modules, mut conversions) = (Vec::new(), Vec::new());
    for (index, path) in inputs(&arguments) {
        conversions.extend(Conversion::prepare(&path, &mut modules)?.map(|conversion| (index, path, conversion)));
    }
    if !modules.is_empty() {
        let mut objects = host.compile(modules, Sections::PER_SYMBOL)?.into_iter();
        for (index, path, conversion) in conversions {
            let bytes = conversion.finish(&path, &mut objects)?;
            arguments[index].word = scratch.add(path.file_name().unwrap_or_default(), &bytes)?.into();
        }
    }
    let pack = |Argument { word, is_passed_on }| if is_passed_on { words::joined("-Wl,", word) } else { word };
    let mut arguments: Vec<_> = arguments.into_iter().map(pack).collect();
    if Path::new(program).file_name().is_some_and(|name| name.begins("ld.lld")) {
        arguments.push(LLD_GUARD.into());
    } else if words::values(&arguments, "-fuse-ld", "=").last().is_some_and(|&linker| linker == "lld") {
        arguments.push(words::joined("-Wl,", LLD_GUARD));
    }
    process::run(&mut scratch.command(program, &arguments)?)
}

/// Splits `-Wl,` lists, and joins `-l NAME` into one word.
fn unpack(words: &[OsString]) -> Vec<Argument> {
    let mut arguments: Vec<Argument> = Vec::new();
    for word in words {
        match (word.after("-Wl,"), arguments.last_mut()) {
            (Some(list), _) => {
                let parts = list.as_bytes().split(|&byte| byte == b',').map(OsStr::from_bytes);
                arguments.extend(parts.map(|part| Argument { word: part.into(), is_passed_on: true }));
            }
            (None, Some(last)) if last.word == "-l" => last.word.push(word),
            (None, _) => arguments.push(Argument { word: word.clone(), is_passed_on: false }),
        }
    }
    arguments
}

/// Drops the options of link-time optimisation, which has nothing left to do.
fn without_plugins(mut arguments: Vec<Argument>) -> Vec<Argument> {
    let mut is_value = false;
    arguments.retain(|Argument { word, .. }| {
        let was_value =
            std::mem::replace(&mut is_value, word.is_any(&["-plugin", "--plugin", "-plugin-opt", "--plugin-opt"]));
        !was_value && !word.begins_any(&["-plugin", "--plugin"])
    });
    arguments
}

/// The files that may hold code, each with the index of the argument that names it.
fn inputs(arguments: &[Argument]) -> Vec<(usize, PathBuf)> {
    let words: Vec<_> = arguments.iter().map(|argument| argument.word.clone()).collect();
    let folders = [words::values(&words, "-L", ""), words::values(&words, "--library-path", "=")].concat();
    let (mut is_static, mut is_data, mut inputs) = (false, false, Vec::new());
    for (index, word) in words.iter().enumerate() {
        let previous = index.checked_sub(1).map_or(OsStr::new(""), |index| &words[index]);
        if let Some(format) = word.after("--format=").or(previous.is_any(&["-b", "--format"]).then_some(word)) {
            is_data = format == "binary";
        } else if word.is_any(&["-static", "--static", "-Bstatic", "-dn", "-non_shared"]) {
            is_static = true;
        } else if word.is_any(&["-Bdynamic", "-dy", "-call_shared"]) {
            is_static = false;
        } else if let Some(name) = word.after("-l").or(word.after("--library=")) {
            inputs.extend(find_library(&folders, name, is_static).map(|path| (index, path)));
        } else if !word.begins("-") && !is_data && !previous.is_any(&["-o", "--output"]) {
            inputs.push((index, word.into()));
        }
    }
    inputs
}

fn find_library(folders: &[&OsStr], name: &OsStr, is_static: bool) -> Option<PathBuf> {
    let file = |extension: &str| ["lib".as_ref(), name, extension.as_ref()].into_iter().collect::<OsString>();
    let files = match name.after(":") {
        Some(exact) => vec![exact.to_owned()],
        None if is_static => vec![file(".a")],
        None => vec![file(".so"), file(".a")],
    };
    let mut paths = folders.iter().flat_map(|folder| files.iter().map(move |file| Path::new(folder).join(file)));
    paths.find(|path| path.is_file())
}
