//! `palisade audit`.

use crate::Result;

#[derive(clap::Args)]
#[command(hide = true)]
pub struct Arguments {
    #[arg(allow_hyphen_values = true)]
    rest: Vec<std::ffi::OsString>,
}

pub fn run(_: &Arguments) -> Result<u8> {
    Err(super::unsupported("the command `audit`"))
}
