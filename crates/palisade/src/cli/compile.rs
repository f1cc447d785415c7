//! `palisade compile`.

use std::path::{Path, PathBuf};

use crate::{Compiler, Result};

use super::codegen::{Codegen, Product};
use super::streams::{self, STANDARD_STREAM};

/// Compile IR to a position-independent ELF object
#[derive(clap::Args)]
#[command(after_help = "Example:\n  palisade compile program.ll -o program.o && cc program.o -o program")]
pub struct Arguments {
    /// Modules, as text or bitcode; several are linked first
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<PathBuf>,
    /// Where to write [default: the input's name with .o, in this folder; for text, standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// What to write
    #[arg(long, value_name = "KIND", default_value = "obj")]
    emit: Product,
    /// Compile for this target [default: the module's, else the host]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Give each function its own section, so that the linker can drop it
    #[arg(long)]
    function_sections: bool,
    /// Give each variable its own section
    #[arg(long)]
    data_sections: bool,
    /// The inputs hold all members of their bit sets, so that any linker can link the object
    #[arg(long)]
    whole_program: bool,
    #[command(flatten)]
    codegen: Codegen,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let compiler = arguments.target.iter().fold(arguments.codegen.compiler()?, Compiler::target);
    let compiler = compiler.whole_program(arguments.whole_program);
    let compiler = compiler.function_sections(arguments.function_sections).data_sections(arguments.data_sections);
    let sources = arguments.inputs.iter().map(|path| streams::read(path)).collect::<Result<Vec<_>>>()?;
    let bytes = arguments.codegen.build(compiler, &sources, arguments.emit)?;
    let output = arguments.output.clone();
    match arguments.emit {
        Product::Obj => streams::write_binary(&output.unwrap_or_else(|| object_name(&arguments.inputs[0])), &bytes),
        Product::Asm | Product::Mir => streams::write(&output.unwrap_or_else(|| STANDARD_STREAM.into()), &bytes),
    }
}

fn object_name(input: &Path) -> PathBuf {
    match input.file_name() {
        Some(name) if input != STANDARD_STREAM => Path::new(name).with_extension("o"),
        _ => STANDARD_STREAM.into(),
    }
}
