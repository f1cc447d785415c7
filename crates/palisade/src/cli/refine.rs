//! `palisade refine`.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use super::schemas::Schemas;
use super::threads::Threads;
use super::{report, streams};
use crate::poison::Poison;
use crate::refine::{Checked, Checker, NamedValue, Run, Verdict};
use crate::{Error, ErrorKind, Result, Source};

/// Goes up when a field of the JSON report changes its meaning or is removed.
const JSON_VERSION: u32 = 1;

const STATUSES: [&str; 4] = ["proved", "identical", "refuted", "unknown"];

const AFTER_HELP: &str = "\
Examples:
  palisade refine rewrite.ll             # may @tgt replace @src?
  palisade refine before.ll after.ll    # may each function of after.ll replace its namesake?

The status is 0 if all is proved, 1 if there is a counterexample, and 3 if something is unknown.";

/// Prove that one function may replace another
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    /// The original module; on its own, it defines @src and @tgt
    #[arg(value_name = "SRC")]
    source: PathBuf,
    /// The changed module
    #[arg(value_name = "TGT")]
    target: Option<PathBuf>,
    /// The model of poison
    #[arg(long, value_name = "MODEL", default_value = "llvm", value_parser = super::interpret::poison_parser())]
    poison: Poison,
    /// Check only this function of the two modules; repeatable
    #[arg(long = "function", value_name = "NAME", requires = "target")]
    functions: Vec<String>,
    /// The SMT solver, which gets SMT-LIB 2 on its standard input
    #[arg(long, value_name = "PROGRAM", default_value = "z3")]
    solver: PathBuf,
    /// An argument for the solver; repeatable
    #[arg(long = "solver-arg", value_name = "ARG", allow_hyphen_values = true)]
    solver_arguments: Vec<std::ffi::OsString>,
    /// Give up on a function after this long
    #[arg(long, alias = "timeout", value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    time_limit: Duration,
    /// Follow each nest of loops for at most this many rounds
    #[arg(long, value_name = "N", default_value_t = 128)]
    unroll: u32,
    /// Count a difference as a counterexample even if the body of a callee might rule it out
    #[arg(long)]
    opaque_callees: bool,
    /// Write the verdicts to standard output as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    schemas: Schemas,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let limit = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    limit.filter(|limit| !limit.is_zero()).ok_or("expected a number of seconds above 0")
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    let paths = [&arguments.source].into_iter().chain(&arguments.target);
    if paths.clone().filter(|path| path.as_os_str() == streams::STANDARD_STREAM).count() > 1 {
        return Err(Error::new(ErrorKind::Usage, "only one module can come from standard input"));
    }
    let sources = paths.map(|path| streams::read(path)).collect::<Result<Vec<_>>>()?;
    let verdicts = arguments.threads.run(&sources, || check(arguments, &sources))?;
    let counts = STATUSES.map(|wanted| verdicts.iter().filter(|checked| status(&checked.verdict) == wanted).count());
    let text = if arguments.json {
        let summary: serde_json::Map<_, _> =
            STATUSES.iter().zip(counts).map(|(status, count)| (status.to_string(), count.into())).collect();
        let poison = if arguments.poison == Poison::Llvm { "llvm" } else { "bitwise" };
        let functions: Vec<_> = verdicts.iter().map(to_json).collect();
        format!(
            "{:#}\n",
            json!({ "version": JSON_VERSION, "poison": poison, "functions": functions, "summary": summary })
        )
    } else if arguments.target.is_some() {
        let changed = verdicts.iter().filter(|checked| !matches!(checked.verdict, Verdict::Identical));
        let summary = STATUSES.iter().zip(counts).map(|(status, count)| format!("{count} {status}"));
        String::from_iter(changed.map(|checked| to_text(&checked.verdict, &format!(" {}", checked.function))))
            + &Vec::from_iter(summary).join(", ")
            + "\n"
    } else {
        to_text(&verdicts[0].verdict, "")
    };
    streams::print(&text)?;
    Ok(match counts {
        [.., 0, 0] => 0,
        [.., 0, _] => 3,
        _ => 1,
    })
}

fn check(arguments: &Arguments, sources: &[Source]) -> Result<Vec<Checked>> {
    let checker = Checker::new()
        .poison(arguments.poison)
        .solver(&arguments.solver, &arguments.solver_arguments)
        .time_limit(arguments.time_limit)
        .unroll(arguments.unroll)
        .opaque_callees(arguments.opaque_callees);
    let checker =
        arguments.functions.iter().fold(checker, |checker, name| checker.only(name.strip_prefix('@').unwrap_or(name)));
    let context = arguments.schemas.context()?;
    let source = context.read(&sources[0])?;
    let Some(target) = sources.get(1) else {
        return Ok(vec![Checked {
            function: "@src".into(),
            verdict: checker.functions(&source, "src", &source, "tgt")?,
        }]);
    };
    let show = |text: &str| std::io::stderr().is_terminal().then(|| report::print(&format!("\r{text:40}\r")));
    let verdicts = checker
        .modules(&source, &context.read(target)?, |done, all| _ = show(&format!("checked {done} of {all} functions")));
    show("");
    verdicts
}

fn status(verdict: &Verdict) -> &'static str {
    STATUSES[match verdict {
        Verdict::Proved => 0,
        Verdict::Identical => 1,
        Verdict::Refuted(_) => 2,
        Verdict::Unknown(_) => 3,
    }]
}

fn to_text(verdict: &Verdict, subject: &str) -> String {
    match verdict {
        Verdict::Proved | Verdict::Identical => format!("proved{subject}\n"),
        Verdict::Refuted(counterexample) => format!("counterexample{subject}: {counterexample}"),
        Verdict::Unknown(reason) => format!("unknown{subject}: {reason}\n"),
    }
}

fn to_json(checked: &Checked) -> Value {
    let values =
        |values: &[NamedValue]| Vec::from_iter(values.iter().map(|it| json!({ "name": it.name, "value": it.value })));
    let run = |run: &Run| json!({ "values": values(&run.values), "omitted": run.omitted, "calls": run.calls, "outcome": run.outcome });
    let mut entry = json!({ "function": checked.function, "status": status(&checked.verdict) });
    match &checked.verdict {
        Verdict::Unknown(reason) => entry["reason"] = json!(reason),
        Verdict::Refuted(found) => {
            entry["reason"] = json!(found.reason);
            entry["counterexample"] = json!({
                "inputs": values(&found.inputs),
                "source": run(&found.source),
                "target": run(&found.target),
                "memory": found.memory,
                "replayed": found.replayed,
            });
        }
        Verdict::Proved | Verdict::Identical => {}
    }
    entry
}
