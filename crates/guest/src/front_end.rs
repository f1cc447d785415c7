//! Runs clang on a part of the library.
//!
//! Clang's driver starts a process for each file, but its front end takes any number of them, and writes each output
//! beside its input. So the inputs are files in a work folder that only include the real ones.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Mutex, mpsc};
use std::thread;

use palisade_driver::archive::{self, Member};
use palisade_driver::words::{self, Word};
use palisade_driver::{Error, Result, cc};

use crate::cache;
use crate::library::Library;
use crate::recipe::Part;
use crate::sysroot::PORT_FOLDER;

/// Gives an archive of bitcode, or of objects if the files are assembly.
pub fn run(library: &Library, part: &Part, work: &Path) -> Result<Vec<u8>> {
    let line = library.progress.line(&format!("building {} for the sandbox, once", part.name));
    let names: Vec<String> = part.files.iter().map(|path| short_name(path)).collect();
    for (name, path) in names.iter().zip(&part.files) {
        cache::write(&work.join(name), format!("#include <{path}>\n"))?;
    }
    let (mut command, is_assembly) = (driver_command(library, part), names[0].ends_with(".S"));
    if !is_assembly {
        command = front_end_command(&command, &work.join(&names[0]))?;
    }
    let mut done = 0;
    run_batches(&command, names.chunks(part.batch), work, |count| {
        done += count;
        line.count(done, names.len(), "files");
    })?;
    let member = |name: &'_ String| cache::read(&work.join(name).with_extension(if is_assembly { "o" } else { "bc" }));
    let members = names.iter().map(|name| Ok(Member { name: name.as_bytes(), bytes: member(name)?.into() }));
    archive::write(&members.collect::<Result<Vec<_>>>()?)
}

/// The file's name after that of its folder, which is unique.
fn short_name(path: &str) -> String {
    let mut parts = path.rsplit('/').filter(|&part| part != "src");
    let name = parts.next().unwrap_or_default();
    format!("{}-{name}", parts.next().unwrap_or_default())
}

/// Every header is found through `-I`, which comes before any folder that the user's environment adds.
fn driver_command(library: &Library, part: &Part) -> Vec<OsString> {
    let (port, source) = (library.root.join(PORT_FOLDER), &library.source);
    let folders = part.port_folders.iter().map(|folder| port.join(folder));
    let folders = folders.chain(part.source_folders.iter().map(|folder| source.join(folder)));
    let mut command =
        vec![library.clang.clone().into(), "-c".into(), words::joined("--target=", library.target.triple)];
    command.extend(part.options.iter().map(OsString::from));
    command.extend(folders.chain([port.clone(), source.clone()]).map(|folder| words::joined("-I", folder)));
    for folder in [&port, source] {
        command.push(words::joined("-fmacro-prefix-map=", [folder.as_os_str(), "=.".as_ref()].join("".as_ref())));
    }
    command
}

/// What the driver would run for `sample`, less all that suits only one file.
fn front_end_command(driver: &[OsString], sample: &Path) -> Result<Vec<OsString>> {
    let commands = cc::commands(driver[0].as_ref(), &[&driver[1..], &["-emit-llvm".into(), sample.into()]].concat())?;
    let (mut words, mut command) = (commands.into_iter().next().unwrap_or_default().into_iter(), Vec::new());
    while let Some(word) = words.next() {
        if word.is_any(&["-o", "-main-file-name"]) {
            words.next();
        } else if !word.is_any(&["-disable-free", "-emit-llvm-uselists"]) && word != sample {
            command.push(word);
        }
    }
    match command.get(1) {
        Some(mode) if mode == "-cc1" => Ok(command),
        _ => Err(Error::Usage(format!("{} does not act as clang does", driver[0].display()))),
    }
}

/// Uses every core, since the other jobs of a build are waiting for the library too.
fn run_batches<'a>(
    command: &[OsString],
    batches: impl Iterator<Item = &'a [String]> + Send,
    work: &Path,
    mut on_done: impl FnMut(usize),
) -> Result<()> {
    let (batches, (sender, outcomes)) = (Mutex::new(batches), mpsc::channel());
    let next = || batches.lock().ok()?.next();
    thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, thread::available_parallelism().map_or(1, NonZero::get)) {
            scope.spawn(move || {
                while let Some(batch) = next()
                    && sender.send(run_clang(command, batch, work).map(|()| batch.len())).is_ok()
                {}
            });
        }
        outcomes.into_iter().try_for_each(|outcome| outcome.map(&mut on_done))
    })
}

/// Runs a command on files in the folder `work`.
pub fn run_clang(command: &[OsString], files: &[String], work: &Path) -> Result<()> {
    let output =
        Command::new(&command[0]).args(&command[1..]).args(files).current_dir(work).stdin(Stdio::null()).output();
    let output = output.map_err(Error::cannot("run", &command[0]))?;
    if output.status.success() {
        return Ok(());
    }
    let messages = String::from_utf8_lossy(&output.stderr);
    Err(Error::Usage(format!("clang cannot compile the guest library ({}):\n{}", output.status, messages.trim_end())))
}
