//! The jobs that clang would run, as `-###` prints them, and what Palisade does for each.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use super::back_end;
use crate::process::{self, Scratch};
use crate::words;
use crate::{Error, Result, Sections};

const BANNER_LINES: &[&str] = &[
    "Target: ",
    "Thread model: ",
    "InstalledDir: ",
    "Build config: ",
    "Configuration file: ",
    "System configuration file directory: ",
    "User configuration file directory: ",
    "Found ",
    "Selected ",
    "Candidate multilib: ",
    " (in-process)",
];

#[derive(Default)]
pub struct Plan {
    pub status: u8,
    /// What clang says about itself, which it shows only with `-v`.
    pub banner: String,
    /// Errors and warnings about the command line.
    pub diagnostics: String,
    /// Each is a program and its arguments.
    pub commands: Vec<Vec<OsString>>,
}

pub enum Job {
    Generate(Generation),
    Assemble(Vec<OsString>),
    Link(Vec<OsString>),
    /// One that makes no machine code, such as preprocessing.
    Other(Vec<OsString>),
}

pub struct Generation {
    /// Writes optimised bitcode, once it is given `-o`.
    pub command: Vec<OsString>,
    pub source: PathBuf,
    pub output: PathBuf,
    pub product: Product,
    pub sections: Sections,
    /// Whether the command is known to write nothing to standard output.
    pub is_silent: bool,
}

#[derive(Clone, Copy)]
pub enum Product {
    Object,
    Assembly,
    /// IR that has type tests, in either form.
    Bitcode,
    Text,
}

/// The files that pass between the jobs are named in `scratch`.
pub fn ask(clang: &Path, arguments: &[OsString], scratch: &Scratch) -> Result<Plan> {
    let mut command = scratch.command(clang, &[&["-###".into()], arguments].concat())?;
    let output = command.env("TMPDIR", scratch.path()?).stdin(Stdio::null()).output();
    let output = output.map_err(Error::cannot("run", clang))?;
    let mut plan = parse(&output.stderr);
    // Before version 17, clang's status does not tell.
    plan.status =
        process::exit_status(clang.as_ref(), output.status)?.max(plan.diagnostics.contains(": error: ").into());
    Ok(plan)
}

fn parse(mut text: &[u8]) -> Plan {
    let mut plan = Plan::default();
    while !text.is_empty() {
        let mut command = Vec::new();
        while text.starts_with(b" \"") {
            text = &text[1..];
            command.push(words::take_word(&mut text));
        }
        let length = text.iter().position(|&byte| byte == b'\n').map_or(text.len(), |end| end + 1);
        let line = String::from_utf8_lossy(&text[..length]);
        text = &text[length..];
        if !command.is_empty() {
            plan.commands.push(command);
        } else if line.contains("clang version ") || BANNER_LINES.iter().any(|start| line.starts_with(start)) {
            plan.banner += &line;
        } else {
            plan.diagnostics += &line;
        }
    }
    plan
}

/// The line that `clang -v` prints for a command.
pub fn display(command: &[OsString]) -> String {
    let show = |(index, word): (usize, &OsString)| match word.to_string_lossy() {
        plain if index > 0 && !plain.contains([' ', '"', '\\', '$']) => format!(" {plain}"),
        _ => format!(" {}", String::from_utf8_lossy(&words::quote(word))),
    };
    command.iter().enumerate().map(show).chain(["\n".to_owned()]).collect()
}

impl Job {
    pub fn new(command: &[OsString], is_checked: bool) -> Result<Self> {
        let program = Path::new(&command[0]).file_name().unwrap_or_default().to_string_lossy();
        let is = |tool: &str| program.split('-').any(|part| part == tool);
        Ok(match command.get(1).and_then(|mode| mode.to_str()) {
            Some("-cc1") => {
                Generation::new(command, is_checked)?.map_or_else(|| Self::Other(command.to_vec()), Self::Generate)
            }
            Some("-cc1as") => Self::Assemble(command.to_vec()),
            _ if is("as") || is("objcopy") || is("ar") => Self::Other(command.to_vec()),
            // Clang leaves languages such as Fortran to gcc, and code for accelerators to its offloading tools.
            _ if is("gcc") || is("clang") || is("flang") => {
                return Err(Error::Unsupported(format!("an input that needs {program} is not supported")));
            }
            _ => Self::Link(command.to_vec()),
        })
    }
}

impl Generation {
    /// Nothing, if this command for clang's front end needs nothing of Palisade.
    fn new(command: &[OsString], is_checked: bool) -> Result<Option<Self>> {
        // Before version 19, `-S` came with `-emit-llvm` too.
        let actions = [
            ("-emit-llvm", is_checked.then_some(Product::Text)),
            ("-emit-llvm-bc", is_checked.then_some(Product::Bitcode)),
            ("-emit-obj", Some(Product::Object)),
            ("-S", Some(Product::Assembly)),
        ];
        let find = |(option, product)| Some((command.iter().position(|word| word == option)?, product));
        let Some((action, Some(product))) = actions.into_iter().find_map(find) else { return Ok(None) };
        let output = words::values(command, "-o", "=").last().map_or("-".into(), PathBuf::from);
        let source = command.last().map(PathBuf::from).unwrap_or_default();
        let sections = back_end::read_options(command)?;
        let mut command = command.to_vec();
        command[action] = "-emit-llvm-bc".into();
        Ok(Some(Self { command, source, output, product, sections, is_silent: false }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_told_from_messages() {
        let plan = parse(
            b"Some clang version 22\nTarget: x\nclang: warning: unused\n (in-process)\n \
            \"clang\" \"-cc1\" \"-DA=\\\"\\$\n \\\"b\" \"\"\n \"ld\"\n",
        );
        assert_eq!(plan.commands, [&["clang", "-cc1", "-DA=\"$\n \"b", ""][..], &["ld"]]);
        assert_eq!(plan.diagnostics, "clang: warning: unused\n");
    }
}
