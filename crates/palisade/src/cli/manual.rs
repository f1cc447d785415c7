//! `palisade completions` and `palisade man`, which describe the command line from its definition.

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use super::streams::{self, STANDARD_STREAM};
use crate::{Error, ErrorKind, Result};

/// Print the completions of this command for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(palisade completions bash)")]
pub struct Completions {
    shell: Shell,
}

/// Print a manual page
#[derive(clap::Args)]
#[command(after_help = "Example:\n  palisade man compile | man -l -")]
pub struct Page {
    /// A subcommand [default: an overview of all]
    #[arg(value_name = "COMMAND")]
    command: Option<String>,
}

pub fn completions(arguments: &Completions, mut command: Command) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "palisade", &mut script);
    streams::write(STANDARD_STREAM.as_ref(), &script)
}

pub fn page(arguments: &Page, command: Command) -> Result<()> {
    let mut page = Vec::new();
    let subject = find(command, arguments.command.as_deref())?;
    Man::new(subject).render(&mut page).expect("a vector takes anything");
    streams::write(STANDARD_STREAM.as_ref(), &page)
}

/// What `palisade help NAME` prints.
pub fn help(command: Command, name: &str) -> Result<()> {
    streams::print(&format!("{}\n", find(command, Some(name))?.render_help()))
}

fn find(command: Command, name: Option<&str>) -> Result<Command> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let Some(name) = name else { return Ok(command) };
    command
        .find_subcommand(name)
        .cloned()
        .ok_or_else(|| Error::new(ErrorKind::Usage, format!("there is no command `{name}`")))
}
