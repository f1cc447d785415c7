//! `palisade validate`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::streams;
use crate::sandbox::{self, Target};
use crate::{Error, ErrorKind, Result};

/// Goes up when a field of the JSON report changes its meaning or is removed.
const JSON_VERSION: u32 = 1;

const AFTER_HELP: &str = "\
The exit status is 0 if the code obeys the rules, and 1 if it does not.

Examples:
  palisade cc --sandbox count.c -o count && palisade validate count
  palisade validate --raw --target armv7-linux-gnueabihf code.bin";

/// Check machine code against the rules of the sandbox
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    /// A module, as `palisade cc --sandbox` links it
    file: PathBuf,
    /// FILE is bare code, taken as loaded at 0x20000
    #[arg(long)]
    raw: bool,
    /// The target that FILE must be for [default: the module's own, or the host with --raw]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Write the findings to standard output as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    let wanted = arguments.target.as_deref().map(target_of).transpose()?;
    let source = streams::read(&arguments.file)?;
    let (target, verdict) = if arguments.raw {
        let target = wanted.or(Target::HOST).ok_or_else(|| Error::new(ErrorKind::Usage, "--raw needs --target"))?;
        (Some(target), sandbox::validate_raw(source.bytes(), target))
    } else {
        (Target::of_file(source.bytes()), sandbox::validate(source.bytes()))
    };
    let rejection = verdict.as_ref().err().and_then(sandbox::Error::rejection).cloned();
    let verdict = match (target, wanted) {
        (Some(found), Some(wanted)) if found != wanted => {
            Err(Error::new(ErrorKind::Invalid, format!("the module is for {found}, not for {wanted}")))
        }
        _ => verdict.map_err(Error::from),
    };
    if !arguments.json {
        return verdict.map(|()| 0).map_err(|error| error.in_file(source.name()));
    }
    let status = verdict.as_ref().map_or_else(super::status, |()| 0);
    let report = json!({
        "version": JSON_VERSION,
        "file": source.name(),
        "target": target.map(|target| target.to_string()),
        "status": match status { 0 => "valid", 1 => "invalid", _ => "unsupported" },
        "findings": Vec::from_iter(verdict.err().map(|error| finding(&error, rejection.as_ref()))),
    });
    streams::print(&format!("{report:#}\n")).map(|()| status)
}

fn target_of(triple: &str) -> Result<Target> {
    Target::of_triple(triple).ok_or_else(|| super::unsupported(&format!("a sandbox for the target {triple}")))
}

fn finding(error: &Error, rejection: Option<&sandbox::Rejection>) -> Value {
    json!({
        "message": error.message(),
        "address": rejection.map(|rejection| rejection.address),
        "encoding": rejection.map(|rejection| &rejection.encoding),
        "mnemonic": rejection.and_then(|rejection| rejection.mnemonic),
        "rule": rejection.map(|rejection| rejection.violation.rule),
    })
}
