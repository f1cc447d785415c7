//! The whole `palisade` command, with one more pass: it puts a no-op first in every function.

use palisade::Result;
use palisade::cli::CommandLine;
use palisade::machine::{Function, Pass};

struct NoOpInserter;

impl Pass for NoOpInserter {
    fn name(&self) -> &'static str {
        "no-op-inserter"
    }

    fn run(&self, function: &mut Function) -> Result<bool> {
        function.at_entry().no_op()?;
        Ok(true)
    }
}

fn main() -> std::process::ExitCode {
    CommandLine::new().add_pass(NoOpInserter).run()
}
