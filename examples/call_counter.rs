//! The whole `palisade` command, with a pass that counts the calls which a program makes. The program defines
//! `uint64_t direct_calls, indirect_calls;` and reads them when it likes.
//!
//! ```sh
//! cargo run --example call_counter -- cc -O2 program.c -o program
//! ```

use palisade::Result;
use palisade::cli::CommandLine;
use palisade::machine::{Function, InstructionKind, Pass, Stage};

struct CallCounter;

impl Pass for CallCounter {
    fn name(&self) -> &'static str {
        "count-calls"
    }

    fn summary(&self) -> &'static str {
        "counts direct and indirect calls"
    }

    /// Blocks are then placed and copied with their counting code in them.
    fn stage(&self) -> Stage {
        Stage::Before("place")
    }

    fn run(&self, function: &mut Function) -> Result<bool> {
        let mut has_changed = false;
        for block in function.blocks() {
            for instruction in function.instructions(block) {
                if let InstructionKind::Call | InstructionKind::TailCall = instruction.kind() {
                    let counter =
                        if function.callee(instruction).is_some() { "direct_calls" } else { "indirect_calls" };
                    function.before(instruction).count(counter)?;
                    has_changed = true;
                }
            }
        }
        Ok(has_changed)
    }
}

fn main() -> std::process::ExitCode {
    CommandLine::new().add_pass(CallCounter).run()
}
