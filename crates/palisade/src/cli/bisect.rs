//! `palisade bisect`.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::{Error, ErrorKind, Module, Result};
use palisade_driver::Bitcode;
use palisade_driver::bisect::{self, Verdict};

use super::codegen::Codegen;
use super::{host, streams};

/// Find the function that is miscompiled, by mixing Palisade's code with llc's
#[derive(clap::Args)]
#[command(after_help = "Example:\n  palisade bisect program.bc --test 'cc \"$1\" -o program && timeout 10 ./program'")]
pub struct Arguments {
    /// A module, as text or bitcode
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// A shell script that gets an object as $1, and ends with status 0 if the object works
    #[arg(long, value_name = "SCRIPT")]
    test: OsString,
    #[command(flatten)]
    codegen: Codegen,
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    let source = streams::read(&arguments.input)?;
    let module = Bitcode { name: source.name().to_owned(), bytes: Module::read(&source)?.to_bitcode()? };
    let (finding, status) = match host::drive(&arguments.codegen, |host| bisect::run(host, module, &arguments.test))? {
        Verdict::Culprit { name, fails_alone: true } => (format!("{name} is miscompiled\n"), 0),
        Verdict::Culprit { name, fails_alone: false } => {
            (format!("{name} fails, but only together with functions before it\n"), 0)
        }
        Verdict::Passes => ("the test passes with all of Palisade's code\n".to_owned(), 1),
        Verdict::AlwaysFails(output) => {
            let message = format!("the test fails even with all code from llc\n{output}");
            return Err(Error::new(ErrorKind::Usage, message.trim_end()));
        }
    };
    streams::print(&finding).map(|()| status)
}
