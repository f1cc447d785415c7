//! `palisade verify`.

use std::path::PathBuf;
use std::slice;

use crate::ext::Context;
use crate::{Error, ErrorKind, Result, Source};
use serde_json::{Value, json};

use super::schemas::Schemas;
use super::threads::Threads;
use super::{report, streams};

/// Goes up when a field of the JSON report changes its meaning or is removed.
const JSON_VERSION: u32 = 1;

/// Check that IR is well formed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  palisade verify program.ll library.bc")]
pub struct Arguments {
    /// Modules, as text or bitcode; each is checked on its own
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<PathBuf>,
    /// Write the findings to standard output as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    schemas: Schemas,
}

/// For a valid module, the warnings about it.
type Verdict = Result<Vec<Error>>;

pub fn run(arguments: &Arguments) -> Result<u8> {
    let sources: Vec<_> = arguments.inputs.iter().map(|path| streams::read(path)).collect();
    let readable: Vec<_> = sources.iter().flatten().cloned().collect();
    let is_only = sources.len() == 1;
    let check_all = || {
        let context = arguments.schemas.context()?;
        Ok(sources.into_iter().map(|source| check(&context, &source?, is_only)).collect())
    };
    let verdicts: Vec<Verdict> = arguments.threads.run(&readable, check_all)?;

    if arguments.json {
        let files: Vec<_> = arguments
            .inputs
            .iter()
            .zip(&verdicts)
            .map(|(path, verdict)| to_json(&path.to_string_lossy(), verdict))
            .collect();
        let text = format!("{:#}\n", json!({ "version": JSON_VERSION, "files": files }));
        streams::print(&text)?;
    } else {
        for verdict in &verdicts {
            match verdict {
                Ok(warnings) => warnings.iter().for_each(report::warning),
                Err(error) => report::error(error),
            }
        }
    }
    // A wrong call matters most, and a definite "no" more than a missing answer.
    let statuses: Vec<_> = verdicts.iter().filter_map(|verdict| verdict.as_ref().err()).map(super::status).collect();
    Ok([2, 1, 3].into_iter().find(|status| statuses.contains(status)).unwrap_or(0))
}

fn check(context: &Context, source: &Source, is_only: bool) -> Verdict {
    let module = context.read(source)?;
    let verdict = module.verify();
    if is_only {
        // The process is about to end, which frees the module much faster.
        std::mem::forget(module);
    }
    verdict
}

fn to_json(file: &str, verdict: &Verdict) -> Value {
    let (status, severity, findings) = match verdict {
        Ok(warnings) => ("valid", "warning", &warnings[..]),
        Err(error) if error.kind() == ErrorKind::Invalid => ("invalid", "error", slice::from_ref(error)),
        Err(error) if error.kind() == ErrorKind::Unsupported => ("unsupported", "error", slice::from_ref(error)),
        Err(error) => ("unreadable", "error", slice::from_ref(error)),
    };
    let findings = findings.iter().map(|finding| {
        json!({
            "severity": severity,
            "message": finding.message(),
            "line": finding.location().map(|location| location.line),
            "column": finding.location().map(|location| location.column),
            "offset": finding.offset(),
        })
    });
    json!({ "file": file, "status": status, "findings": findings.collect::<Vec<_>>() })
}
