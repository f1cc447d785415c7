//! A module's summary for ThinLTO: its `^0 = ...` entries, as lines of text.

use std::borrow::Cow;

use crate::Names;

type Reader = dyn Fn(&Names) -> Vec<Vec<u8>> + Send + Sync;

/// It is only ever written back, so what changes the module drops it, and a compilation never reads it.
#[derive(Default)]
pub struct LinkSummary {
    lines: Vec<Vec<u8>>,
    reader: Option<Box<Reader>>,
}

impl LinkSummary {
    /// `reader` gets the module's names, if anyone asks for the lines.
    pub fn unread(reader: impl Fn(&Names) -> Vec<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self { lines: Vec::new(), reader: Some(Box::new(reader)) }
    }

    pub fn lines(&self, names: &Names) -> Cow<'_, [Vec<u8>]> {
        self.reader.as_ref().map_or(Cow::Borrowed(&self.lines), |reader| reader(names).into())
    }

    pub fn push(&mut self, line: Vec<u8>) {
        self.lines.push(line);
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }
}
