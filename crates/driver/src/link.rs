//! Links, after compiling any bitcode among the inputs, which the linker would otherwise refuse or hand to LLVM.
//!
//! The command is that of a linker, or of a C compiler that passes options on with `-Wl,`.

mod bitsets;

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::archive::{self, Conversion, Member};
use crate::process::{self, Scratch};
use crate::words::{self, Word};
use crate::{Host, Result, Sections};

/// lld has LLVM built in, and a linker script can lead it to bitcode that is not on the command line. Naming a pass
/// that does not exist makes exactly such a link fail.
const LLD_GUARD: &str = "--lto-newpm-passes=palisade-cannot-compile-bitcode-that-only-a-linker-script-names";

/// The long options that linkers take with one dash, although they start as `-oFILE` does.
const OTHER_OPTIONS_IN_O: &[&str] = &["-orphan-handling", "-out-implib", "-optimize-bb-jumps", "-opt-remarks"];

/// A word for the linker.
#[derive(Clone)]
struct Argument {
    word: OsString,
    /// Whether it came in a `-Wl,` list.
    is_passed_on: bool,
}

impl Argument {
    fn plain(word: impl Into<OsString>) -> Self {
        Self { word: word.into(), is_passed_on: false }
    }
}

/// What takes the place of the input that the argument at `index` names.
struct Compiled {
    index: usize,
    name: OsString,
    bytes: Vec<u8>,
}

impl Compiled {
    /// Rustc makes these names up, so no linker script mentions them.
    fn is_rust_unit(&self) -> bool {
        self.name.as_bytes().ends_with(b".rcgu.o")
    }
}

struct Linker<'a> {
    host: &'a dyn Host,
    scratch: &'a Scratch,
    program: &'a OsStr,
}

pub(crate) fn run(host: &dyn Host, scratch: &Scratch, program: &OsStr, arguments: &[OsString]) -> Result<u8> {
    let linker = Linker { host, scratch, program };
    let mut arguments = without_plugins(unpack(&words::expand_response_files(arguments)?));
    linker.compile_inputs(&mut arguments)?;
    if bitsets::is_partial(&plain_words(&arguments)) {
        return linker.link(&arguments);
    }
    if host.protections().binds_at_start {
        arguments.extend(["-z", "now"].map(Argument::plain));
    }
    let Some(support) = linker.find_records(&mut arguments)? else { return linker.link(&arguments) };
    let output = take_output(&mut arguments);
    let outcome = linker.link_with_tables(&arguments, &output, support);
    // An older file would look like the result, and an unfinished one would lack its checks.
    if !matches!(outcome, Ok(0)) && output.is_file() {
        _ = fs::remove_file(output);
    }
    outcome
}

impl Linker<'_> {
    fn compile_inputs(&self, arguments: &mut Vec<Argument>) -> Result<()> {
        let (mut modules, mut conversions) = (Vec::new(), Vec::new());
        for (index, path) in inputs(arguments) {
            conversions.extend(Conversion::prepare(&path, &mut modules)?.map(|conversion| (index, path, conversion)));
        }
        if modules.is_empty() {
            return Ok(());
        }
        let mut objects = self.host.compile_found(modules, Sections::PER_SYMBOL)?.into_iter();
        let finish = |(index, path, conversion): (usize, PathBuf, Conversion)| {
            let bytes = conversion.finish(&path, &mut objects)?;
            Ok(Compiled { index, name: path.file_name().unwrap_or_default().to_owned(), bytes })
        };
        let compiled = conversions.into_iter().map(finish).collect::<Result<Vec<_>>>()?;
        let are_neighbours = |first: &Compiled, next: &Compiled| {
            first.is_rust_unit() && next.is_rust_unit() && next.index == first.index + 1
        };
        for run in compiled.chunk_by(are_neighbours).rev() {
            match run {
                [only] => arguments[only.index].word = self.scratch.add(&only.name, &only.bytes)?.into(),
                _ => _ = arguments.splice(run[0].index..run[0].index + run.len(), self.pack(run)?),
            }
        }
        Ok(())
    }

    /// A crate has hundreds of units. To write a file for each takes longer than to compile those that an edit changed.
    fn pack(&self, units: &[Compiled]) -> Result<[Argument; 4]> {
        let members = units.iter().map(|unit| Member { name: unit.name.as_bytes(), bytes: (&unit.bytes).into() });
        let file = self.scratch.add("units.a", &archive::write(&Vec::from_iter(members))?)?;
        let option = |word: &str| Argument { word: word.into(), is_passed_on: self.is_compiler() };
        Ok([option("--push-state"), option("--whole-archive"), Argument::plain(file), option("--pop-state")])
    }

    fn link(&self, arguments: &[Argument]) -> Result<u8> {
        let status = process::run(&mut self.command(arguments)?)?;
        let words = plain_words(arguments);
        words::values(&words, "--dependency-file", "=")
            .pop()
            .map_or(Ok(()), |list| self.omit_temporary_files(list.as_ref()))?;
        Ok(status)
    }

    /// A build system would link again each time that it missed one. Linkers put each file on a line of its own.
    fn omit_temporary_files(&self, list: &Path) -> Result<()> {
        let Ok(text) = fs::read(list) else { return Ok(()) };
        let folder = self.scratch.path()?.file_name().unwrap_or_default().as_bytes();
        let is_lasting = |line: &&[u8]| !line.windows(folder.len()).any(|part| part == folder);
        let lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').filter(is_lasting).collect();
        self.host.write(list, &lines.concat())
    }

    fn command(&self, arguments: &[Argument]) -> Result<Command> {
        let pack = |Argument { word, is_passed_on }| if is_passed_on { words::joined("-Wl,", word) } else { word };
        let mut arguments: Vec<_> = arguments.iter().cloned().map(pack).collect();
        if self.name().begins("ld.lld") {
            arguments.push(LLD_GUARD.into());
        } else if words::values(&arguments, "-fuse-ld", "=").last().is_some_and(|&linker| linker == "lld") {
            arguments.push(words::joined("-Wl,", LLD_GUARD));
        }
        self.scratch.command(self.program, &arguments)
    }

    fn name(&self) -> &OsStr {
        Path::new(self.program).file_name().unwrap_or_default()
    }

    fn is_compiler(&self) -> bool {
        !self.name().to_string_lossy().split(['-', '.']).any(|part| ["ld", "lld", "mold", "gold"].contains(&part))
    }
}

fn plain_words(arguments: &[Argument]) -> Vec<OsString> {
    arguments.iter().map(|argument| argument.word.clone()).collect()
}

/// The file that a link with these arguments writes.
pub fn output(arguments: &[OsString]) -> PathBuf {
    take_output(&mut unpack(arguments))
}

/// Removes each spelling of `-o`, and gives the file that would be written. A linker takes the last, and a C compiler
/// puts its own before those that it passes on.
fn take_output(arguments: &mut Vec<Argument>) -> PathBuf {
    let (mut rest, mut outputs) = (std::mem::take(arguments).into_iter(), Vec::new());
    while let Some(argument) = rest.next() {
        let word = &argument.word;
        if word.is_any(&["-o", "--output"]) {
            outputs.extend(rest.next().map(|value| (argument.is_passed_on, value.word)));
        } else if let Some(name) =
            word.after("--output=").or(word.after("-o").filter(|_| !word.begins_any(OTHER_OPTIONS_IN_O)))
        {
            outputs.push((argument.is_passed_on, name.to_owned()));
        } else {
            arguments.push(argument);
        }
    }
    outputs.into_iter().max_by_key(|output| output.0).map_or("a.out".into(), |output| output.1.into())
}

/// Splits `-Wl,` lists, takes `-Xlinker` for one, and joins `-l NAME` into one word.
fn unpack(words: &[OsString]) -> Vec<Argument> {
    let mut arguments: Vec<Argument> = Vec::new();
    for word in words {
        match (word.after("-Wl,"), arguments.last_mut()) {
            (Some(list), _) => {
                let parts = list.as_bytes().split(|&byte| byte == b',').map(OsStr::from_bytes);
                arguments.extend(parts.map(|part| Argument { word: part.into(), is_passed_on: true }));
            }
            (None, Some(last)) if last.word == "-Xlinker" && !word.as_bytes().contains(&b',') => {
                *last = Argument { word: word.clone(), is_passed_on: true };
            }
            (None, Some(last)) if last.word == "-l" => last.word.push(word),
            (None, _) => arguments.push(Argument::plain(word)),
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
    let words = plain_words(arguments);
    let folders = library_folders(&words);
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
        } else if let Some(script) = word.after("--script=").or(word.after("-T")) {
            inputs.push((index, script.into()));
        } else if !word.begins("-") && !is_data && !previous.is_any(&["-o", "--output"]) {
            inputs.push((index, word.into()));
        }
    }
    inputs
}

fn library_folders(words: &[OsString]) -> Vec<&OsStr> {
    [words::values(words, "-L", ""), words::values(words, "--library-path", "=")].concat()
}

/// If the file is a linker script, the files that any of its words could name.
fn inputs_of_script(path: &Path, folders: &[&OsStr]) -> Vec<PathBuf> {
    let Some(text) = archive::map(path).filter(|text| !text.contains(&0)) else { return Vec::new() };
    let find = |word: &OsStr| match word.after("-l") {
        Some(name) => find_library(folders, name, false),
        None => [word.into(), path.with_file_name(word)]
            .into_iter()
            .find(|file| file.is_file())
            .or_else(|| find_library(folders, &words::joined(":", word), false)),
    };
    let words = text.split(|byte| byte.is_ascii_whitespace() || b"(),;\"".contains(byte)).map(OsStr::from_bytes);
    words
        .filter(|word| word.begins("-l") || Path::new(word).extension().is_some_and(|end| end.is_any(&["o", "a"])))
        .filter_map(find)
        .collect()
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
