//! A line that tells a person what takes so long. Scripts get nothing, since some take any message for a failure.

use std::io::{self, IsTerminal};

use crate::Host;

/// Goes to the start of the line and erases it.
const ERASE: &str = "\r\x1b[K";

#[derive(Clone, Copy)]
pub struct Progress<'a>(Option<&'a dyn Host>);

/// The line is erased when this is dropped.
pub struct Line<'a> {
    progress: Progress<'a>,
    text: String,
}

impl<'a> Progress<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        Self(io::stderr().is_terminal().then_some(host))
    }

    pub fn line(self, text: &str) -> Line<'a> {
        let line = Line { progress: self, text: format!("{ERASE}palisade: {text}") };
        self.show(&line.text);
        line
    }

    fn show(self, text: &str) {
        self.0.inspect(|host| host.report(text));
    }
}

impl Line<'_> {
    pub fn count(&self, done: usize, total: usize, what: &str) {
        self.progress.show(&format!("{}: {done} of {total} {what}", self.text));
    }
}

impl Drop for Line<'_> {
    fn drop(&mut self) {
        self.progress.show(ERASE);
    }
}
