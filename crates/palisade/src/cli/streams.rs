//! Inputs and outputs by name, where `-` is a standard stream. An output file is complete or untouched.

use std::fs::{self, Permissions};
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use palisade_driver::interrupt::Deferral;

use crate::{Error, ErrorKind, Result, Source};

pub const STANDARD_STREAM: &str = "-";

pub fn read(path: &Path) -> Result<Source> {
    if path == STANDARD_STREAM { Source::from_reader("<stdin>", io::stdin().lock()) } else { Source::open(path) }
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let (name, result) = if path == STANDARD_STREAM {
        ("<stdout>".into(), write_standard_output(bytes))
    } else {
        (path.to_string_lossy(), write_file(path, bytes))
    };
    result.map_err(|error| Error::new(ErrorKind::Io, format!("cannot write: {error}")).in_file(name))
}

pub fn print(text: &str) -> Result<()> {
    write(STANDARD_STREAM.as_ref(), text.as_bytes())
}

/// Like [`write`], for bytes that would garble a terminal.
pub fn write_binary(path: &Path, bytes: &[u8]) -> Result<()> {
    if path == STANDARD_STREAM && io::stdout().is_terminal() {
        return Err(Error::new(ErrorKind::Usage, "the output is binary; name a file with -o, or redirect it"));
    }
    write(path, bytes)
}

fn write_standard_output(bytes: &[u8]) -> io::Result<()> {
    let mut output = io::stdout().lock();
    match output.write_all(bytes).and_then(|()| output.flush()) {
        // The reader has seen all that it wanted.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A rename would replace a device, a pipe or a link, where the caller means what is behind it.
    if fs::symlink_metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    let _deferral = Deferral::begin();
    let folder = path.parent().unwrap_or(path);
    let mut builder = tempfile::Builder::new();
    let file = builder.prefix(".palisade-").permissions(Permissions::from_mode(0o666)).tempfile_in(folder);
    // The name of the temporary file would only puzzle the reader of the message.
    let mut file = file.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => io::Error::other("its folder does not exist"),
        kind => kind.into(),
    })?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
