//! Messages on standard error. The first line of each is `PLACE: SEVERITY: CAUSE`, which editors understand.

use std::io::Write;
use std::panic;

use crate::{Error, Location};
use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

const BOLD: Style = Style::new().bold();

const HOW_TO_REDUCE: &str = "\
To reduce the input for a report, get it as IR (`cc` writes that with -emit-llvm). Write a script `fails` that repeats
this command on the file \"$1\" and succeeds if the status is 101. Then run: llvm-reduce --test=./fails INPUT
";

pub fn error(error: &Error) {
    print(error.dump());
    report(error, "error", AnsiColor::BrightRed, Level::ERROR);
}

pub fn warning(error: &Error) {
    report(error, "warning", AnsiColor::Yellow, Level::WARNING);
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn print(text: &str) {
    _ = anstream::stderr().write_all(text.as_bytes());
}

fn report(error: &Error, severity: &str, colour: AnsiColor, level: Level) {
    let place = error.place().unwrap_or_else(|| "palisade".to_owned());
    let colour = colour.on_default().bold();
    let excerpt = error.location().map(|location| excerpt(location, level)).unwrap_or_default();
    print(&format!("{BOLD}{place}:{BOLD:#} {colour}{severity}:{colour:#} {}\n{excerpt}", error.message()));
}

/// The line of source, with the word at the place underlined.
fn excerpt(location: &Location, level: Level) -> String {
    let Location { before, after, .. } = location;
    let word_end = after.find(|char: char| char.is_whitespace() || ",()[]{}<>".contains(char)).unwrap_or(after.len());
    let mark = AnnotationKind::Primary.span(before.len()..before.len() + word_end);
    let snippet = Snippet::source(format!("{before}{after}")).line_start(location.line).annotation(mark);
    Renderer::styled().render(&[Group::with_level(level).element(snippet)]) + "\n"
}

pub fn install_panic_hook() {
    let standard_hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let within = crate::current_function().map(|name| format!(" in @{name}")).unwrap_or_default();
        let pass = palisade_codegen::current_pass().map(|name| format!(", in the pass `{name}`")).unwrap_or_default();
        print(&format!("palisade: internal error{within}{pass}; this is a bug in Palisade, whatever the input\n"));
        standard_hook(panic);
        print(HOW_TO_REDUCE);
    }));
}
