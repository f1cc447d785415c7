//! Runs every case in the `tests/` folder at the root of the repository. `tests/README.md` describes the format.

mod case;
mod check;
mod command;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};

use case::Case;

const EXTENSIONS: &[&str] = &["ll", "c", "cc"];

fn main() {
    let root = repository().join("tests");
    let mut trials = Vec::new();
    for path in files_in(&root) {
        let text = fs::read_to_string(&path).expect("a test file is UTF-8");
        let file_name = path.strip_prefix(&root).expect("the file is under the root").display().to_string();
        for (index, case) in case::split(&path, &text).into_iter().enumerate() {
            let name = if case.is_whole_file { file_name.clone() } else { format!("{file_name}::{}", case.name) };
            let path = path.clone();
            trials.push(Trial::test(name, move || run(&path, index, &case)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate is in the workspace").to_owned()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("the folder is readable");
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("the folder is readable").path()).collect();
    paths.sort();
    paths.retain(|path| {
        path.is_dir() || path.extension().is_some_and(|found| EXTENSIONS.iter().any(|&known| found == known))
    });
    paths.into_iter().flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

fn run(path: &Path, index: usize, case: &Case) -> Result<(), Failed> {
    let mut may_bless = env::var_os("BLESS").is_some();
    let mut case = case.clone();
    for script in command::scripts(&case)? {
        let outcome = command::run(&case, &script)?;
        // The other commands of the case must still agree with the first.
        if std::mem::take(&mut may_bless) && outcome.status == case.status()? {
            case = bless(path, index, &outcome)?;
        }
        check::compare(&case, &outcome).map_err(|fault| format!("$ {script}\n{fault}"))?;
    }
    Ok(())
}

fn bless(path: &Path, index: usize, outcome: &command::Outcome) -> Result<Case, Failed> {
    static EDITING: Mutex<()> = Mutex::new(());
    let _guard = EDITING.lock()?;
    let old_text = fs::read_to_string(path)?;
    let case = case::split(path, &old_text).swap_remove(index);
    let mut text = old_text.clone();
    if check::compare(&case, outcome).is_err() {
        text.replace_range(case.span.clone(), &case.with_snapshots(outcome));
        fs::write(path, text.trim_end().to_owned() + "\n")?;
    }
    Ok(case::split(path, &text).swap_remove(index))
}
