//! Compares what a command did with what its case expects.

use similar::TextDiff;

use crate::case::Case;
use crate::command::Outcome;

pub fn compare(case: &Case, outcome: &Outcome) -> Result<(), String> {
    let expected = case.status()?;
    if outcome.status != expected {
        return Err(format!("status {}, not {expected}\n{}{}", outcome.status, outcome.stdout, outcome.stderr));
    }
    if case.checks().next().is_some() {
        run_checks(case, &outcome.stdout).map_err(|fault| format!("{fault}, in:\n{}", outcome.stdout))?;
    } else {
        compare_snapshot(case, "STDOUT", &outcome.stdout)?;
    }
    compare_snapshot(case, "STDERR", &outcome.stderr)
}

fn compare_snapshot(case: &Case, key: &str, actual: &str) -> Result<(), String> {
    let tidy = |line: &str| format!("{}\n", line.trim_end());
    let expected: String = case.values(key).into_iter().map(tidy).collect();
    let actual: String = actual.lines().map(tidy).collect();
    if expected == actual {
        return Ok(());
    }
    let diff = TextDiff::from_lines(&expected, &actual).unified_diff().header(key, "actual").to_string();
    Err(format!("{diff}If the actual output is right, run: BLESS=1 cargo test --test files"))
}

fn run_checks(case: &Case, output: &str) -> Result<(), String> {
    let squeeze = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let lines: Vec<_> = output.lines().map(squeeze).collect();
    let mut rest = &lines[..];
    let mut banned = Vec::new();
    for (key, pattern) in case.checks() {
        let pattern = squeeze(pattern);
        let reach = match key {
            "CHECK" => rest.len(),
            "CHECK-NEXT" => 1,
            "CHECK-NOT" => {
                banned.push(pattern);
                continue;
            }
            _ => return Err(format!("there is no directive {key}")),
        };
        let found = rest.iter().take(reach).position(|line| line.contains(&pattern));
        let found = found.ok_or_else(|| format!("no match for `{key}: {pattern}`"))?;
        check_absent(&std::mem::take(&mut banned), &rest[..found])?;
        rest = &rest[found + 1..];
    }
    check_absent(&banned, rest)
}

fn check_absent(patterns: &[String], lines: &[String]) -> Result<(), String> {
    let found = patterns.iter().find(|pattern| lines.iter().any(|line| line.contains(*pattern)));
    found.map_or(Ok(()), |pattern| Err(format!("a match for `CHECK-NOT: {pattern}`")))
}
