//! Turns `RUN` lines into shell scripts, and runs each in a folder of its own.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, io};

use crate::case::Case;

const SUBCOMMANDS: &[&str] = &["verify", "opt", "link", "compile", "run"];

/// A miscompiled loop must not hold up the whole suite. The first sandboxed case also builds the guest library.
const HANG_SECONDS: &str = "480";

pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    /// Without the excerpts of source that follow messages.
    pub stderr: String,
}

pub fn scripts(case: &Case) -> Result<Vec<String>, String> {
    let mut lines = case.values("RUN");
    if lines.is_empty() && case.extension != "ll" {
        lines.push("execute");
    }
    if lines.is_empty() {
        return Err("the case has no RUN line".to_owned());
    }
    let flags = case.values("FLAGS").join(" ");
    let clang = if case.extension == "cc" { "clang++-22" } else { "clang-22" };
    let mut scripts = Vec::new();
    for line in lines {
        let Some(script) = expand(line) else {
            scripts.push(line.replace("%s", &case.file_name()));
            continue;
        };
        if case.extension == "ll" {
            scripts.push(script.replace("%s", &case.file_name()));
            continue;
        }
        for level in ["-O0", "-O2"] {
            let front_end = format!("{clang} {level} {flags} -w -S -emit-llvm {} -o module.ll", case.file_name());
            scripts.push(format!("{front_end} && {}", script.replace("%s", "module.ll")));
        }
    }
    Ok(scripts)
}

/// The script for a line that starts with `execute` or a subcommand. `None` if the line is a script already.
fn expand(line: &str) -> Option<String> {
    let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
    if first == "execute" {
        let compile = match env::var_os("REFERENCE") {
            Some(_) => "llc-22 -O2 -relocation-model=pic -filetype=obj".to_owned(),
            None => format!("palisade compile --verify-each {rest}"),
        };
        return Some(format!("{compile} %s -o module.o && clang++-22 module.o -latomic -o program && ./program"));
    }
    SUBCOMMANDS.contains(&first).then(|| format!("palisade {line}{}", if line.contains("%s") { "" } else { " %s" }))
}

pub fn run(case: &Case, script: &str) -> io::Result<Outcome> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join(case.file_name()), case.input())?;
    let programs = Path::new(env!("CARGO_BIN_EXE_palisade")).parent().expect("the program is in a folder");
    let output = Command::new("timeout")
        // The last command keeps the shell alive, so that it reports death by a signal as a status.
        .args([HANG_SECONDS, "bash", "-o", "pipefail", "-c", &format!("{script}\nexit $?")])
        .current_dir(folder.path())
        .env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap_or_default()))
        .env("ROOT", crate::repository())
        .env("NO_COLOR", "1")
        .stdin(Stdio::null())
        .output()?;
    let is_excerpt =
        |line: &str| line.trim_start_matches(|char: char| char == ' ' || char.is_ascii_digit()).starts_with('|');
    let stderr = String::from_utf8_lossy(&output.stderr);
    Ok(Outcome {
        status: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: stderr.lines().filter(|line| !is_excerpt(line)).map(|line| format!("{line}\n")).collect(),
    })
}
