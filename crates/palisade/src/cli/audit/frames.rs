//! The part of the audit's report that is about stack clearing.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::audit::{Clearing, Finding, Function};

const STATUSES: [&str; 5] = ["cleared", "no frame", "never returns", "not cleared", "cannot tell"];

type End = (&'static str, fn(&Function) -> Clearing);
const ENDS: [End; 2] = [("entry", |function| function.entry), ("exit", |function| function.exit)];

fn status(clearing: Clearing) -> (&'static str, Option<Finding>) {
    match clearing {
        Clearing::Cleared => (STATUSES[0], None),
        Clearing::NoFrame => (STATUSES[1], None),
        Clearing::NeverReturns => (STATUSES[2], None),
        Clearing::NotCleared(finding) => (STATUSES[3], Some(finding)),
        Clearing::CannotTell(finding) => (STATUSES[4], Some(finding)),
    }
}

fn totals(functions: &[&Function], (_, end): End) -> [(&'static str, usize); 5] {
    STATUSES.map(|wanted| (wanted, functions.iter().filter(|function| status(end(function)).0 == wanted).count()))
}

pub fn to_text(functions: &[&Function]) -> String {
    let mut text = format!("\n{:<12} {:<14} function\n", "on entry", "on exit");
    for function in functions {
        let [entry, exit] = ENDS.map(|(_, end)| status(end(function)).0);
        _ = write!(text, "{entry:<12} {exit:<14} {}", function.name.replace(char::is_control, "?"));
        for (name, finding) in ENDS.iter().filter_map(|(name, end)| Some((name, status(end(function)).1?))) {
            _ = write!(text, "; {name}: {finding}");
        }
        text.push('\n');
    }
    for end in ENDS {
        let shown = totals(functions, end).into_iter().filter(|&(status, count)| count > 0 || status == STATUSES[0]);
        let counts: Vec<_> = shown.map(|(status, count)| format!("{count} {status}")).collect();
        _ = writeln!(text, "frames on {}: {}", end.0, counts.join(", "));
    }
    text
}

fn word(status: &str) -> String {
    status.replace(' ', "-")
}

pub fn totals_to_json(functions: &[&Function]) -> Value {
    Value::from_iter(
        ENDS.map(|end| (end.0, Value::from_iter(totals(functions, end).map(|(it, count)| (word(it), count))))),
    )
}

pub fn to_json(function: &Function) -> Value {
    Value::from_iter(ENDS.map(|(name, end)| match status(end(function)) {
        (status, None) => (name, json!({ "status": word(status) })),
        (status, Some(at)) => (name, json!({ "status": word(status), "reason": at.reason, "address": at.address })),
    }))
}
