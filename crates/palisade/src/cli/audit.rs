//! `palisade audit`.

mod frames;

use std::fmt::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::streams;
use super::threads::Threads;
use crate::Result;
use crate::audit::{Check, Clearing, Function, IndirectCall, Reason, Verdict, audit};

/// Goes up when a field of the JSON report changes its meaning or is removed.
const JSON_VERSION: u32 = 1;

const STATUSES: [&str; 4] = ["checked", "reported", "constant", "unchecked"];

/// Say which protections a built object or program really has, function by function
#[derive(clap::Args)]
#[command(after_help = "Example:\n  palisade cc --cfi program.c -o program && palisade audit program")]
pub struct Arguments {
    /// An ELF object, program or shared library
    file: PathBuf,
    /// Write the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    let files = [streams::read(&arguments.file)?];
    let functions = arguments.threads.run(&files, || audit(&files[0]))?;
    let text =
        if arguments.json { format!("{:#}\n", to_json(files[0].name(), &functions)) } else { to_text(&functions) };
    streams::print(&text).map(|()| 0)
}

fn status(call: &IndirectCall) -> &'static str {
    match call.verdict {
        Verdict::Checked(Check { reports, .. }) => STATUSES[usize::from(reports)],
        Verdict::Constant => STATUSES[2],
        Verdict::Unchecked(_) => STATUSES[3],
    }
}

fn totals(functions: &[Function]) -> [(&'static str, usize); 4] {
    let calls = || functions.iter().flat_map(|function| &function.calls);
    STATUSES.map(|wanted| (wanted, calls().filter(|call| status(call) == wanted).count()))
}

/// Leaves out the padding between functions.
fn reported(functions: &[Function]) -> Vec<&Function> {
    let has_findings = |function: &Function| !function.calls.is_empty() || function.entry != Clearing::NoFrame;
    functions.iter().filter(|function| !function.symbol.is_empty() || has_findings(function)).collect()
}

fn to_text(functions: &[Function]) -> String {
    let mut text = String::new();
    for function in functions.iter().filter(|function| !function.calls.is_empty()) {
        _ = writeln!(text, "{}", function.name.replace(char::is_control, "?"));
        for call in &function.calls {
            let kind = if call.is_jump { "jump" } else { "call" };
            _ = writeln!(text, "  {:#8x}  {kind}  {:<9}  {}", call.address, status(call), explain(&call.verdict));
        }
    }
    let totals = totals(functions).map(|(status, count)| format!("{count} {status}"));
    text + &format!("indirect calls: {}\n", totals.join(", ")) + &frames::to_text(&reported(functions))
}

fn explain(verdict: &Verdict) -> String {
    let check = match verdict {
        Verdict::Checked(check) => check,
        Verdict::Constant => return "its target is in read-only memory".to_owned(),
        Verdict::Unchecked(reason) => return reason.to_string(),
    };
    let noun = if check.is_virtual { "vtable" } else { "function" };
    let count = match check.targets {
        Some(1) => format!("1 {noun}"),
        Some(count) => format!("{count} {noun}s"),
        None => format!("{noun}s that the link decides"),
    };
    let expected =
        check.expected.as_ref().map_or(String::new(), |name| format!("{}: ", name.replace(char::is_control, "?")));
    format!("{expected}{count}{}", if check.allows_unchecked_code { ", or code without checks" } else { "" })
}

fn to_json(file: &str, functions: &[Function]) -> Value {
    let describe = |function: &Function| {
        let calls: Vec<_> = function.calls.iter().map(call_to_json).collect();
        let (name, symbol, frame) = (&function.name, &function.symbol, frames::to_json(function));
        json!({ "name": name, "symbol": symbol, "address": function.address, "calls": calls, "frame": frame })
    };
    let totals = Value::from_iter(totals(functions));
    let reported = reported(functions);
    let (frames, functions) = (frames::totals_to_json(&reported), Vec::from_iter(reported.into_iter().map(describe)));
    json!({ "version": JSON_VERSION, "file": file, "calls": totals, "frames": frames, "functions": functions })
}

fn call_to_json(call: &IndirectCall) -> Value {
    let mut value = json!({ "address": call.address, "is_jump": call.is_jump, "status": status(call) });
    match &call.verdict {
        Verdict::Checked(check) => {
            value["expected"] = json!(check.expected);
            value["is_virtual"] = json!(check.is_virtual);
            value["targets"] = json!(check.targets);
            value["inline_targets"] = json!(check.inline_targets);
            value["allows_unchecked_code"] = json!(check.allows_unchecked_code);
        }
        Verdict::Constant => {}
        Verdict::Unchecked(reason) => {
            value["reason"] = json!(match reason {
                Reason::Bypassed => "bypassed",
                Reason::Overwritable => "overwritable",
                Reason::Unbounded => "unbounded",
                Reason::Exempt => "exempt",
                Reason::NotInstrumented => "not-instrumented",
                Reason::LazyBinding => "lazy-binding",
                Reason::NotAnalysed => "not-analysed",
            });
        }
    }
    value
}
