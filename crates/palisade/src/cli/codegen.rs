//! The options that every command which generates code shares, and the reports that they ask for.

use std::time::{Duration, Instant};

use crate::{ClearStack, Compiled, Compiler, Result, Source};
use rayon::prelude::*;

use super::cfi::Checks;
use super::report;
use super::schemas::Schemas;
use super::threads::Threads;

const INSPECTION: &str = "Inspecting the compiler";

#[derive(clap::Args)]
pub struct Codegen {
    #[command(flatten)]
    pub threads: Threads,
    /// Add a registered machine pass; `nop` puts a no-op first in every function
    #[arg(long, value_name = "NAME")]
    machine_pass: Vec<String>,
    /// Zero stack frames when they are made, or when they are left
    #[arg(long, value_name = "WHEN", default_value = "none", hide_default_value = true)]
    clear_stack: When,
    #[command(flatten)]
    pub checks: Checks,
    /// Generate code that obeys the rules of the sandbox
    #[arg(long)]
    pub sandbox: bool,
    /// Make each function reach its callees and other symbols through a table in data
    #[arg(long)]
    pub jump_tables: bool,
    /// Print the time of each pass on standard error
    #[arg(long, help_heading = INSPECTION)]
    pub time_passes: bool,
    /// Print each function on standard error after this pass, or after `all`
    #[arg(long, value_name = "PASS", value_delimiter = ',', help_heading = INSPECTION)]
    print_after: Vec<String>,
    /// Print only this function
    #[arg(long, value_name = "NAME", help_heading = INSPECTION)]
    print_function: Option<String>,
    /// Skip an optional pass
    #[arg(long, value_name = "PASS", value_delimiter = ',', help_heading = INSPECTION)]
    disable_pass: Vec<String>,
    /// Check every register allocation, by running it on symbols
    #[arg(long, help_heading = INSPECTION)]
    verify_each: bool,
    #[command(flatten)]
    pub schemas: Schemas,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum When {
    /// Only in functions that ask for it
    None,
    /// No function can see what earlier calls left on the stack
    Entry,
    /// No function leaves anything on the stack or in scratch registers
    Exit,
    /// Both
    Both,
}

/// What a command makes of the compiled module.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Product {
    /// An ELF object
    Obj,
    /// A readable listing of the object
    Asm,
    /// Machine IR after the last pass
    Mir,
}

impl Codegen {
    pub fn compiler(&self) -> Result<Compiler> {
        crate::cfi::check_pairing(self.checks.are_on(), self.sandbox)?;
        let compiler = super::passes::new_compiler()
            .clear_stack(self.clear_stack())
            .cfi(self.checks.options()?)
            .sandbox(self.sandbox)
            .jump_tables(self.jump_tables)
            .machine_passes(&self.machine_pass)
            .disable_passes(&self.disable_pass)
            .print_after(&self.print_after)
            .verify_each(self.verify_each)
            .time_passes(self.time_passes);
        Ok(self.print_function.iter().fold(compiler, Compiler::print_function))
    }

    pub fn clear_stack(&self) -> ClearStack {
        match self.clear_stack {
            When::None => ClearStack::None,
            When::Entry => ClearStack::Entry,
            When::Exit => ClearStack::Exit,
            When::Both => ClearStack::Both,
        }
    }

    pub fn build(&self, compiler: Compiler, sources: &[Source], product: Product) -> Result<Vec<u8>> {
        let compiler = compiler.print_after((product == Product::Mir).then_some("last"));
        self.threads.run(sources, || self.generate(&compiler, sources, product, true))
    }

    /// An object for each source. Of several errors, this gives the first.
    pub fn build_each(&self, compiler: &Compiler, sources: &[Source]) -> Result<Vec<Vec<u8>>> {
        let generate = |source| self.generate(compiler, std::slice::from_ref(source), Product::Obj, sources.len() == 1);
        self.threads.run(sources, || sources.par_iter().map(generate).collect::<Vec<_>>().into_iter().collect())
    }

    fn generate(&self, compiler: &Compiler, sources: &[Source], product: Product, is_alone: bool) -> Result<Vec<u8>> {
        let start = Instant::now();
        let mut module = super::link::read_as_one(&self.schemas.context()?, sources)?;
        let read_time = start.elapsed();
        let compiled = compiler.compile(&mut module)?;
        compiled.warnings().iter().for_each(report::warning);
        if product != Product::Mir {
            report::print(compiled.dump());
        }
        let start = Instant::now();
        let bytes = match product {
            Product::Obj => compiled.object()?,
            Product::Asm => compiled.listing()?.into(),
            Product::Mir => compiled.dump().into(),
        };
        if self.time_passes {
            report::print(&time_table(read_time, &compiled, start.elapsed()));
        }
        // Freeing piece by piece takes a few percent of the time, and pays only if other modules can use the memory.
        if is_alone {
            std::mem::forget(compiled);
            std::mem::forget(module);
        }
        Ok(bytes)
    }
}

fn time_table(read_time: Duration, compiled: &Compiled, write_time: Duration) -> String {
    let mut rows = [&[("read globals", read_time)], compiled.timings(), &[("write", write_time)]].concat();
    let total: Duration = rows.iter().map(|row| row.1).sum();
    rows.push(("total", total));
    let lines = rows.iter().map(|(name, time)| {
        format!("{name:<20}{:>10.2} ms{:>7.1}%\n", time.as_secs_f64() * 1e3, time.div_duration_f64(total) * 100.0)
    });
    lines.collect()
}
