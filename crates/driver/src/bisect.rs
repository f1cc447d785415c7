//! Finds the function that Palisade miscompiles, by mixing its code with that of `llc`.
//!
//! `llc` compiles the whole module once, with every function weak. Each trial links that with Palisade's strong
//! definitions of some of them.

mod split;

use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use self::split::Split;
use crate::process::{self, Scratch};
use crate::progress::Progress;
use crate::{Bitcode, Error, Host, Result, Sections};

pub enum Verdict {
    /// The test passes with all of Palisade's code.
    Passes,
    /// The test fails even with none of it, and printed this.
    AlwaysFails(String),
    Culprit {
        name: String,
        /// If not, the test fails only when some earlier functions are Palisade's too.
        fails_alone: bool,
    },
}

/// `module` is verified. `test` is a shell script that gets an object as `$1`, and ends with 0 if it is right.
pub fn run(host: &dyn Host, module: Bitcode, test: &OsStr) -> Result<Verdict> {
    let (scratch, split) = (Scratch::begin(), Split::new(module.bytes)?);
    let reference = compile_reference(&scratch, &split)?;
    let trials = Trials { host, name: module.name, test, scratch, split, reference };
    let count = trials.split.function_count();
    if let Some(output) = trials.failure(0..0)? {
        return Ok(Verdict::AlwaysFails(output));
    }
    if count == 0 || trials.failure(0..count)?.is_none() {
        return Ok(Verdict::Passes);
    }
    // Growing a prefix, unlike halving a set, also ends at a culprit when a fault needs two functions.
    let (mut passing, mut failing) = (0, count);
    while failing - passing > 1 {
        let middle = passing.midpoint(failing);
        *(if trials.failure(0..middle)?.is_some() { &mut failing } else { &mut passing }) = middle;
    }
    let fails_alone = passing == 0 || trials.failure(passing..failing)?.is_some();
    Ok(Verdict::Culprit { name: trials.split.function_name(passing).to_owned(), fails_alone })
}

pub fn find_llc() -> Result<PathBuf> {
    process::setting("PALISADE_LLC").map(PathBuf::from).or_else(|| process::newest("llc")).ok_or_else(|| {
        Error::Usage("bisecting needs llc, and there is none on PATH; install it, or name it in PALISADE_LLC".into())
    })
}

fn compile_reference(scratch: &Scratch, split: &Split) -> Result<PathBuf> {
    let llc = find_llc()?;
    let (input, object) = (scratch.add("reference.bc", &split.reference()?)?, scratch.path()?.join("reference.o"));
    require(Command::new(llc).args(["-O2", "-relocation-model=pic", "-filetype=obj", "-o"]).arg(&object).arg(input))?;
    Ok(object)
}

struct Trials<'a> {
    host: &'a dyn Host,
    name: String,
    test: &'a OsStr,
    scratch: Scratch,
    split: Split,
    reference: PathBuf,
}

impl Trials<'_> {
    /// What the test printed, if it fails when these functions are Palisade's.
    fn failure(&self, functions: Range<usize>) -> Result<Option<String>> {
        let line = Progress::new(self.host).line("testing");
        line.count(functions.len(), self.split.function_count(), "functions from Palisade");
        let object = self.scratch.path()?.join("mixed.o");
        self.mix(functions, &object)?;
        let output = capture(Command::new("sh").arg("-c").arg(self.test).arg("test").arg(object))?;
        Ok((!output.status.success()).then(|| printed(&output)))
    }

    fn mix(&self, functions: Range<usize>, object: &Path) -> Result<()> {
        let part = Bitcode { name: self.name.clone(), bytes: self.split.part(functions)? };
        let ours = self.scratch.add("palisade.o", &crate::compile_one(self.host, part, Sections::default())?)?;
        require(Command::new("ld").args(["-r", "-o"]).args([object, &self.reference, &ours]))
    }
}

fn capture(command: &mut Command) -> Result<Output> {
    command.stdin(Stdio::null()).output().map_err(Error::cannot("run", command.get_program()))
}

fn require(command: &mut Command) -> Result<()> {
    let output = capture(command)?;
    let failure = || Error::Usage(format!("{} failed:\n{}", command.get_program().display(), printed(&output)));
    output.status.success().then_some(()).ok_or_else(failure)
}

fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).trim_end().to_owned()
}
