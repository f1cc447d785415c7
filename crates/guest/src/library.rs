//! The library for one target, each piece of which is built when it is first needed.

use std::path::{Path, PathBuf};
use std::{env, fs};

use palisade_driver::archive::{self, Member};
use palisade_driver::cc::{self, Language};
use palisade_driver::progress::Progress;
use palisade_driver::{Bitcode, Error, Result};

use crate::cache::{self, Cache, Key};
use crate::recipe::{self, Part};
use crate::target::Target;
use crate::{Backend, front_end, port, source, sysroot};

const BITCODE_FILE: &str = "bitcode.a";

pub struct Library<'a> {
    pub target: &'static Target,
    pub clang: PathBuf,
    /// The entries of [`source`] and [`sysroot`].
    pub source: PathBuf,
    pub root: PathBuf,
    pub progress: Progress<'a>,
    cache: Cache,
}

impl<'a> Library<'a> {
    /// Makes the headers ready.
    pub fn open(target: &'static Target, progress: Progress<'a>) -> Result<Self> {
        let (clang, cache) = (locate(&cc::find_clang()?)?, Cache::of_user()?);
        let (source, root) = (source::obtain(&cache, &progress)?, sysroot::obtain(&cache, target)?);
        Ok(Self { target, clang, source, root, progress, cache })
    }

    /// The archive of objects for a language. C++ needs C's too.
    pub fn archive(&self, language: Language, backend: &dyn Backend) -> Result<PathBuf> {
        let name = if language == Language::C { "libc" } else { "libc++" };
        let palisade = env::current_exe().map_err(Error::cannot("find", "this program"))?;
        let key = Key::default().with_program(&palisade)?.with_program(&self.clang)?.with(backend.options());
        let file = format!("{name}.a");
        let entry = self.cache.entry(&key.name(&format!("{}-{name}", self.target.name)), |folder| {
            let mut objects = Vec::new();
            for part in recipe::parts(language, self.target, &self.source)? {
                objects.extend(self.objects(&part, backend)?);
            }
            let members = objects.iter().map(|(name, bytes)| Member { name: name.as_bytes(), bytes: bytes.into() });
            cache::write(&folder.join(&file), archive::write(&Vec::from_iter(members))?)
        })?;
        Ok(entry.join(file))
    }

    /// Each with its name.
    fn objects(&self, part: &Part, backend: &dyn Backend) -> Result<Vec<(String, Vec<u8>)>> {
        let path = self.bitcode(part)?;
        let bytes = cache::read(&path)?;
        let module = |member: Member| Bitcode {
            name: String::from_utf8_lossy(member.name).into_owned(),
            bytes: member.bytes.into_owned(),
        };
        let modules: Vec<_> = archive::members(&path, &bytes)?.into_iter().map(module).collect();
        if modules.len() != part.files.len() {
            return Err(Error::Usage(format!("{} is damaged; remove its folder", path.display())));
        }
        let names: Vec<_> = modules.iter().map(|module| format!("{}.o", module.name)).collect();
        let objects = match modules[0].bytes.starts_with(&object::elf::ELFMAG) {
            true => modules.into_iter().map(|module| module.bytes).collect(),
            false => backend.compile(modules)?,
        };
        Ok(names.into_iter().zip(objects).collect())
    }

    /// What clang makes of a part, which does not depend on Palisade.
    fn bitcode(&self, part: &Part) -> Result<PathBuf> {
        let key = (Key::default().with_program(&self.clang)?.with(source::ENTRY).with(self.target.triple))
            .with_all(&part.files)
            .with_all(&part.options)
            .with_all(&part.source_folders)
            .with_all(port::files_in(&part.port_folders).flat_map(|(path, text)| [path, text]));
        let entry = self.cache.entry(&key.name(&format!("{}-{}-bitcode", self.target.name, part.name)), |folder| {
            let work = folder.join("work");
            cache::write(&folder.join(BITCODE_FILE), front_end::run(self, part, &work)?)?;
            fs::remove_dir_all(&work).map_err(Error::cannot("remove", &work))
        })?;
        Ok(entry.join(BITCODE_FILE))
    }
}

/// The absolute path of a program, which may be named as a shell would find it.
fn locate(program: &Path) -> Result<PathBuf> {
    which::which(program).map_err(|error| Error::Usage(format!("cannot find {}: {error}", program.display())))
}
