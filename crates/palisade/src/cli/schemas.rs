//! The option `--schema`, which every command that reads IR has.

use std::path::PathBuf;

use crate::Result;
use crate::ext::Context;

use super::streams;

#[derive(clap::Args)]
pub struct Schemas {
    /// Register the classes of extended metadata and instructions that this file describes
    #[arg(long, value_name = "FILE")]
    schema: Vec<PathBuf>,
}

impl Schemas {
    pub fn context(&self) -> Result<Context> {
        let mut context = Context::new();
        self.schema.iter().try_for_each(|path| context.add_schema(&streams::read(path)?))?;
        Ok(context)
    }
}
