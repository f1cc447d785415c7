//! `palisade cc`, `c++` and `cargo`, whose command lines are mostly another program's.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Error, ErrorKind, Result};
use clap::{CommandFactory, Parser};
use palisade_driver::cargo::{self, Tool};
use palisade_driver::cc::{self, Language};
use palisade_driver::words::Word;

use super::codegen::Codegen;
use super::{host, manual};

/// The names under which a link to this program stands in for clang.
const LINKS: [(&str, Language); 2] = [("palisade-cc", Language::C), ("palisade-c++", Language::Cxx)];

/// For link-time optimisation, CMake wants LLVM's archivers with the compiler's prefix. Real objects need only these.
const ARCHIVERS: [(&str, &str); 2] = [("palisade-llvm-ar", "ar"), ("palisade-llvm-ranlib", "ranlib")];

/// What stands for these commands in the help. It is never parsed, since clap would take `--` for itself.
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    codegen: Codegen,
    /// The other program's arguments
    #[arg(value_name = "ARG", allow_hyphen_values = true)]
    rest: Vec<OsString>,
}

#[derive(Parser)]
#[command(name = "palisade", no_binary_name = true, args_override_self = true, disable_help_flag = true)]
struct Options {
    #[command(flatten)]
    codegen: Codegen,
}

/// Nothing, if the process was started for another command.
pub fn run(words: &[OsString]) -> Option<Result<u8>> {
    let (program, words) = words.split_first()?;
    if let Some(tool) = Tool::named(Path::new(program)) {
        let options = Options::parse_from(Tool::options());
        return Some(host::drive(&options.codegen, |host| tool.run(host, Path::new(program), words)));
    }
    if let Some(&(_, language)) = LINKS.iter().find(|link| Path::new(program).ends_with(link.0)) {
        return Some(run_cc(language, words));
    }
    if let Some((_, archiver)) = ARCHIVERS.iter().find(|link| Path::new(program).ends_with(link.0)) {
        let error = Command::new(archiver).args(words).exec();
        return Some(Err(Error::new(ErrorKind::Io, format!("cannot run {archiver}: {error}"))));
    }
    let (command, words) = words.split_first()?;
    match command.to_str()? {
        "cc" => Some(run_cc(Language::C, words)),
        "c++" => Some(run_cc(Language::Cxx, words)),
        "cargo" => Some(run_cargo(words)),
        _ => None,
    }
}

/// The other program's help follows Palisade's.
fn help_if_asked(name: &str, words: &[OsString]) -> Result<()> {
    if words == ["--help"] { manual::help(super::Arguments::command(), name) } else { Ok(()) }
}

fn run_cc(language: Language, words: &[OsString]) -> Result<u8> {
    help_if_asked(if language == Language::C { "cc" } else { "c++" }, words)?;
    let words = cc::expand_response_files(words).map_err(host::from_driver)?;
    let (known, mut words) = (Options::command(), &words[..]);
    let (mut own, mut others) = (Vec::new(), Vec::new());
    while let Some(word) = words.first() {
        if let Some(option) = take_option(&known, &mut words) {
            own.push(option);
            continue;
        }
        // What follows `-Xlinker` and its kin is for another tool.
        let count =
            if word == "--" { words.len() } else { 1 + usize::from(word.as_encoded_bytes().starts_with(b"-X")) };
        others.extend_from_slice(words.split_off(..count.min(words.len())).unwrap_or_default());
    }
    let codegen = Options::parse_from(own).codegen;
    host::drive(&codegen, |host| match codegen.sandbox {
        true => palisade_guest::cc::run(host, &codegen, language, &others),
        false => cc::run(host, language, &others),
    })
}

fn run_cargo(mut words: &[OsString]) -> Result<u8> {
    help_if_asked("cargo", words)?;
    let known = Options::command();
    let own: Vec<_> = std::iter::from_fn(|| take_option(&known, &mut words)).map(with_absolute_path).collect();
    let palisade = this_program()?;
    let codegen = Options::parse_from(&own).codegen;
    if codegen.sandbox {
        let message = "--sandbox is not supported for cargo: Rust's standard library, build scripts and macros are built for the host's system";
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    host::drive(&codegen, |host| cargo::run(host, &palisade, &own, words))
}

/// Cargo runs its tools in other folders.
fn with_absolute_path(option: OsString) -> OsString {
    const PREFIX: &str = "--cfi-ignore=";
    let path = option.after(PREFIX).and_then(|path| std::path::absolute(path).ok());
    path.map_or(option, |path| palisade_driver::words::joined(PREFIX, path))
}

pub fn install_links() -> Result<()> {
    let palisade = this_program()?;
    let names = LINKS.map(|link| link.0).into_iter().chain(ARCHIVERS.map(|link| link.0));
    for link in names.map(|name| palisade.with_file_name(name)) {
        if !link.canonicalize().is_ok_and(|target| target == palisade) {
            symlink(palisade.file_name().unwrap_or_default(), &link).map_err(|error| {
                Error::new(ErrorKind::Io, format!("cannot make the link: {error}")).in_file(link.to_string_lossy())
            })?;
        }
    }
    Ok(())
}

fn this_program() -> Result<PathBuf> {
    std::env::current_exe().map_err(|error| Error::new(ErrorKind::Io, format!("cannot find this program: {error}")))
}

/// Takes one of Palisade's options from the front, and spells it as one word in its long form.
fn take_option(known: &clap::Command, words: &mut &[OsString]) -> Option<OsString> {
    let word = match words.first()?.to_str()? {
        "-j" => "--jobs".to_owned(),
        word => word.strip_prefix("-j").map_or(word.to_owned(), |count| format!("--jobs={count}")),
    };
    let name = word.strip_prefix("--")?.split('=').next()?;
    let option = known.get_arguments().find(|option| option.get_long() == Some(name))?;
    words.split_off_first();
    let needs_value = option.get_action().takes_values() && !option.is_require_equals_set() && !word.contains('=');
    Some(match needs_value.then(|| words.split_off_first()).flatten() {
        Some(value) => [OsStr::new(&word), OsStr::new("="), value].into_iter().collect(),
        None => word.into(),
    })
}
