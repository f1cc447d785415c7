//! What an instance is given, and its limits.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use crate::call::{Callback, callback};
use crate::system::Folder;
use crate::{Arguments, Error, Instance, Result, Value};

/// How to make an [`Instance`]. By default it has no limits, and nothing of the host's but the clocks and random bytes.
#[derive(Clone, Default)]
pub struct Options {
    pub(crate) arguments: Vec<OsString>,
    pub(crate) environment: BTreeMap<OsString, OsString>,
    pub(crate) streams: [Option<Arc<File>>; 3],
    pub(crate) folders: Vec<Arc<Folder>>,
    pub(crate) imports: BTreeMap<String, Callback>,
    pub(crate) memory_limit: Option<u64>,
    pub(crate) time_limit: Option<Duration>,
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a program's `argv`, which starts with its name.
    #[must_use]
    pub fn arguments(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.arguments = arguments.into_iter().map(|argument| argument.as_ref().to_owned()).collect();
        self
    }

    /// Adds a variable to the guest's environment.
    #[must_use]
    pub fn variable(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.environment.insert(name.as_ref().to_owned(), value.as_ref().to_owned());
        self
    }

    /// Gives the guest a file or a pipe as its standard input.
    #[must_use]
    pub fn stdin(self, file: impl Into<OwnedFd>) -> Self {
        self.stream(0, file.into())
    }

    /// Gives the guest a file or a pipe as its standard output.
    #[must_use]
    pub fn stdout(self, file: impl Into<OwnedFd>) -> Self {
        self.stream(1, file.into())
    }

    /// Gives the guest a file or a pipe as its standard error.
    #[must_use]
    pub fn stderr(self, file: impl Into<OwnedFd>) -> Self {
        self.stream(2, file.into())
    }

    /// Gives the guest this process's three standard streams.
    pub fn inherit_streams(self) -> Result<Self> {
        let copy =
            |stream: &dyn AsFd| stream.as_fd().try_clone_to_owned().map_err(|error| Error::io("copy a stream", error));
        Ok(self.stdin(copy(&io::stdin())?).stdout(copy(&io::stdout())?).stderr(copy(&io::stderr())?))
    }

    fn stream(mut self, number: usize, file: OwnedFd) -> Self {
        self.streams[number] = Some(Arc::new(file.into()));
        self
    }

    /// Lets the guest read and change all that is under a folder, by the names that the host would use now.
    pub fn folder(mut self, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let folder =
            Folder::open(path).map_err(|error| Error::io(&format!("open the folder {}", path.display()), error))?;
        self.folders.push(Arc::new(folder));
        Ok(self)
    }

    /// Supplies a function that a module imports. See [`Instance::callback`].
    #[must_use]
    pub fn import<A: Arguments, R: Value>(
        mut self,
        name: &str,
        function: impl Fn(&mut Instance, A) -> Result<R> + Send + Sync + 'static,
    ) -> Self {
        self.imports.insert(name.to_owned(), callback(function));
        self
    }

    /// Caps the guest's variables and heap together. Past the limit its allocations fail. Its stack has 8 MiB more.
    #[must_use]
    pub fn memory_limit(mut self, bytes: u64) -> Self {
        self.memory_limit = Some(bytes);
        self
    }

    /// Caps the real time of each call, its callbacks included.
    #[must_use]
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = Some(limit);
        self
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Options");
        fields.field("memory_limit", &self.memory_limit).field("time_limit", &self.time_limit).finish_non_exhaustive()
    }
}
