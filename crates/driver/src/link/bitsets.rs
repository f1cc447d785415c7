//! Links objects that have bit sets: once on trial, and then with their tables. `palisade_bitset::link` says why.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Stdio;

use palisade_bitset::link::{Inputs, Trial};

use super::{Argument, Linker};
use crate::words::{self, Word};
use crate::{Bitcode, Error, Result, Sections, archive, process};

/// The options that take symbols out of the output, apart from `-x`, which a C compiler takes for its own.
const STRIPS: &[&str] = &["-s", "--strip-all", "-strip-all", "--discard-all", "--retain-symbols-file"];

const TAKES_FIRST_DEFINITION: &[&str] =
    &["--allow-multiple-definition", "-allow-multiple-definition", "muldefs", "-zmuldefs"];

impl Linker<'_> {
    /// Gives the support for a trial, if any input has a record. An input may be replaced by a copy.
    pub(super) fn find_records(&self, arguments: &mut [Argument]) -> Result<Option<Vec<u8>>> {
        let (mut inputs, mut seen, words) = (Inputs::default(), HashSet::new(), super::plain_words(arguments));
        let folders = super::library_folders(&words);
        let mut add = |path: &Path| match fs::canonicalize(path).is_ok_and(|path| seen.insert(path)) {
            true => archive::edit_objects(path, |object| {
                Ok(inputs.add(object).map_err(|error| error.within(path.display()))?)
            }),
            false => Ok(None),
        };
        let named = super::inputs(arguments);
        for (index, path) in &named {
            if let Some(copy) = add(path)? {
                let copy = self.scratch.add(path.file_name().unwrap_or_default(), &copy)?;
                let mentions = named.iter().filter(|other| other.0 >= *index && other.1 == *path);
                mentions.for_each(|other| arguments[other.0].word = copy.clone().into());
            }
        }
        for path in named.iter().flat_map(|input| super::inputs_of_script(&input.1, &folders)) {
            add(&path)?;
        }
        Ok(inputs.support()?)
    }

    /// The arguments name no output.
    pub(super) fn link_with_tables(&self, arguments: &[Argument], output: &Path, support: Vec<u8>) -> Result<u8> {
        let support = self.object("palisade-support.o", support)?;
        let mut trial_arguments = [&[support], &self.for_trial(arguments)[..]].concat();
        loop {
            let image = match self.try_link(&trial_arguments)? {
                Ok(image) => image,
                Err(status) => return Ok(status),
            };
            let trial = Trial::read(&image)?;
            let lost =
                trial.lost_symbols().into_iter().map(|name| words::joined("--undefined=", OsStr::from_bytes(&name)));
            let lost: Vec<_> =
                lost.filter(|word| trial_arguments.iter().all(|argument| argument.word != *word)).collect();
            if lost.is_empty() {
                let arguments = [arguments, &[Argument::plain("-o"), Argument::plain(output)]].concat();
                return if trial.is_empty() { self.link(&arguments) } else { self.finish(&arguments, output, &trial) };
            }
            trial_arguments.extend(lost.into_iter().map(|word| Argument { word, is_passed_on: self.is_compiler() }));
        }
    }

    fn object(&self, name: &str, bytes: Vec<u8>) -> Result<Argument> {
        let module = Bitcode { name: name.to_owned(), bytes };
        let object =
            self.host.compile_found(vec![module], Sections::default())?.pop().expect("an object for each module");
        Ok(Argument::plain(self.scratch.add(name, &object)?))
    }

    /// The trial needs its symbols, and no debug information.
    fn for_trial(&self, arguments: &[Argument]) -> Vec<Argument> {
        let (mut kept, mut is_value) = (Vec::new(), false);
        for argument in arguments {
            let word = &argument.word;
            let was_value = std::mem::replace(&mut is_value, word == "--retain-symbols-file");
            let strips = word.is_any(STRIPS) || word.begins("--retain-symbols-file=");
            if !(was_value || strips || (word == "-x" && (argument.is_passed_on || !self.is_compiler()))) {
                kept.push(argument.clone());
            }
        }
        kept.push(Argument { word: "--strip-debug".into(), is_passed_on: self.is_compiler() });
        kept
    }

    /// The linked file, or the status of a failure. Warnings are left to the real link.
    fn try_link(&self, arguments: &[Argument]) -> Result<Result<Vec<u8>, u8>> {
        let (image, log) = (self.scratch.add("trial", &[])?, self.scratch.add("trial.log", &[])?);
        let arguments = [arguments, &[Argument::plain("-o"), Argument::plain(&image)]].concat();
        let messages = fs::File::create(&log).map_err(Error::cannot("write", &log))?;
        let status = process::run(self.command(&arguments)?.stdout(Stdio::null()).stderr(messages))?;
        if status != 0 {
            self.host.report(&String::from_utf8_lossy(&fs::read(&log).map_err(Error::cannot("read", &log))?));
            return Ok(Err(status));
        }
        fs::read(&image).map(Ok).map_err(Error::cannot("read", &image))
    }

    fn finish(&self, arguments: &[Argument], output: &Path, trial: &Trial) -> Result<u8> {
        if arguments.iter().any(|argument| argument.word.is_any(TAKES_FIRST_DEFINITION)) {
            trial.check_rivals()?;
        }
        let [support, tables] = trial.tables()?;
        let (support, tables) =
            (self.object("palisade-support.o", support)?, self.object("palisade-tables.o", tables)?);
        let status = self.link(&[&[support], arguments, &[tables]].concat())?;
        if status == 0 && output.is_file() {
            let mut image = fs::read(output).map_err(Error::cannot("read", output))?;
            trial.seal(&mut image)?;
            replace(output, &image).map_err(Error::cannot("write", output))?;
        }
        Ok(status)
    }
}

/// Changes a file whole or not at all, and keeps its mode.
fn replace(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let path = fs::canonicalize(path)?;
    let mut file = tempfile::NamedTempFile::with_prefix_in(".palisade-", path.parent().unwrap_or(&path))?;
    file.write_all(bytes)?;
    file.as_file().set_permissions(fs::metadata(&path)?.permissions())?;
    Ok(file.persist(&path).map(drop)?)
}

/// Whether the output is an object for a later link, which then takes the step.
pub fn is_partial(words: &[OsString]) -> bool {
    words.iter().any(|word| word.is_any(&["-r", "-i", "--relocatable", "-relocatable", "-Ur"]))
}
