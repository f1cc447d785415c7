//! Splits a test file into cases, and finds the directives in their comments.

use std::ops::Range;
use std::path::Path;

use crate::command::Outcome;

const MARKER: &str = "--- ";
const SNAPSHOTS: [&str; 2] = ["STDOUT", "STDERR"];

#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub extension: String,
    pub is_whole_file: bool,
    /// Where the case is in its file.
    pub span: Range<usize>,
    text: String,
    /// All that comes before the first marker. Its directives are the defaults of every case.
    header: String,
}

pub fn split(path: &Path, text: &str) -> Vec<Case> {
    let part = |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().into_owned();
    let (name, extension) = (part(path.file_stem()), part(path.extension()));
    let whole =
        Case { name, extension, is_whole_file: true, span: 0..text.len(), text: text.into(), header: String::new() };
    let mut cases: Vec<Case> = Vec::new();
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        if let Some(name) = whole.comment(line).and_then(|comment| comment.strip_prefix(MARKER)) {
            let header = cases.first().map_or(&text[..offset], |first| &first.header).to_owned();
            let (name, extension, start) = (name.trim().into(), whole.extension.clone(), offset + line.len());
            cases.push(Case { name, extension, is_whole_file: false, span: start..start, text: String::new(), header });
        } else if let Some(case) = cases.last_mut() {
            case.text.push_str(line);
            case.span.end += line.len();
        }
        offset += line.len();
    }
    if cases.is_empty() { vec![whole] } else { cases }
}

impl Case {
    pub fn file_name(&self) -> String {
        format!("{}.{}", self.name, self.extension)
    }

    fn comment_start(&self) -> &'static str {
        if self.extension == "ll" { "; " } else { "// " }
    }

    fn comment<'a>(&self, line: &'a str) -> Option<&'a str> {
        line.trim_start().trim_end_matches('\n').strip_prefix(self.comment_start())
    }

    fn directive<'a>(&self, line: &'a str) -> Option<(&'a str, &'a str)> {
        let (key, value) = self.comment(line)?.split_once(':')?;
        Some((key, value.strip_prefix(' ').unwrap_or(value)))
    }

    /// The case's own directives whose key starts with `CHECK`, in order.
    pub fn checks(&self) -> impl Iterator<Item = (&str, &str)> {
        self.text.lines().filter_map(|line| self.directive(line)).filter(|(key, _)| key.starts_with("CHECK"))
    }

    /// The case's own values for `key`, or else the header's.
    pub fn values(&self, key: &str) -> Vec<&str> {
        let found = [&self.text, &self.header].map(|text| {
            let directives = text.lines().filter_map(|line| self.directive(line));
            directives.filter(|directive| directive.0 == key).map(|directive| directive.1).collect::<Vec<_>>()
        });
        found.into_iter().find(|values| !values.is_empty()).unwrap_or_default()
    }

    pub fn status(&self) -> Result<i32, String> {
        self.values("STATUS").first().map_or(Ok(0), |text| text.parse().map_err(|_| format!("bad STATUS: {text}")))
    }

    /// The text without its snapshots, so that blessing them cannot change the result. Lines keep their numbers.
    pub fn input(&self) -> String {
        let lines = self.text.lines().map(|line| if self.is_snapshot(line) { "" } else { line });
        lines.collect::<Vec<_>>().join("\n").trim_end().to_owned() + "\n"
    }

    fn is_snapshot(&self, line: &str) -> bool {
        self.directive(line).is_some_and(|(key, _)| SNAPSHOTS.contains(&key))
    }

    /// The text, ending in snapshots of `outcome`.
    pub fn with_snapshots(&self, outcome: &Outcome) -> String {
        let stdout = if self.checks().next().is_some() { "" } else { &outcome.stdout };
        let mut text = self.input();
        for (key, output) in SNAPSHOTS.into_iter().zip([stdout, &outcome.stderr]) {
            text.extend(
                output
                    .lines()
                    .map(|line| format!("{}{key}: {line}", self.comment_start()).trim_end().to_owned() + "\n"),
            );
        }
        text + "\n"
    }
}
