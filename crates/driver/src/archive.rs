//! Turns the bitcode in a file into machine code, whether the file is one module or an archive of many.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use memmap2::Mmap;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSymbol, archive};
use palisade_bitcode::is_bitcode;

use crate::{Bitcode, Error, Host, Result, Sections};

const HEADER_BYTES: usize = size_of::<archive::Header>();

pub struct Member<'a> {
    pub name: &'a [u8],
    pub bytes: Cow<'a, [u8]>,
}

/// What becomes of one file. Files are prepared first and compiled together, so that all threads have work.
pub struct Conversion {
    bytes: Mmap,
    module_count: usize,
}

impl Conversion {
    /// Adds the file's modules to `modules`. Gives nothing if it has none, or cannot be read: the linker will say so.
    pub fn prepare(path: &Path, modules: &mut Vec<Bitcode>) -> Result<Option<Self>> {
        let Some(bytes) = map(path) else { return Ok(None) };
        let first = modules.len();
        if is_bitcode(&bytes) {
            modules.push(Bitcode { name: path.display().to_string(), bytes: bytes.to_vec() });
        }
        for member in members(path, &bytes)?.into_iter().filter(|member| is_bitcode(&member.bytes)) {
            let name = format!("{}({})", path.display(), String::from_utf8_lossy(member.name));
            modules.push(Bitcode { name, bytes: member.bytes.into_owned() });
        }
        Ok((modules.len() > first).then(|| Self { bytes, module_count: modules.len() - first }))
    }

    /// Takes this file's share of `objects`, and gives its new contents.
    pub fn finish(self, path: &Path, objects: &mut impl Iterator<Item = Vec<u8>>) -> Result<Vec<u8>> {
        let mut objects = objects.take(self.module_count);
        if is_bitcode(&self.bytes) {
            return Ok(objects.next().expect("an object for each module"));
        }
        let mut members = members(path, &self.bytes)?;
        for (member, object) in members.iter_mut().filter(|member| is_bitcode(&member.bytes)).zip(objects) {
            member.bytes = object.into();
        }
        write(&members)
    }
}

/// Calls `edit` with the file, or with each member if it is an archive. If that gives new contents for any, this gives
/// those of the file. The linker will say if it cannot be read.
pub(crate) fn edit_objects(
    path: &Path,
    mut edit: impl FnMut(&[u8]) -> Result<Option<Vec<u8>>>,
) -> Result<Option<Vec<u8>>> {
    let Some(bytes) = map(path) else { return Ok(None) };
    let (mut members, mut is_changed) = (members(path, &bytes)?, false);
    if members.is_empty() {
        return edit(&bytes);
    }
    for member in &mut members {
        if let Some(edited) = edit(&member.bytes)? {
            (member.bytes, is_changed) = (edited.into(), true);
        }
    }
    is_changed.then(|| write(&members)).transpose()
}

/// Replaces the bitcode in a file by objects.
pub fn convert_in_place(host: &dyn Host, path: &Path) -> Result<()> {
    let mut modules = Vec::new();
    let Some(conversion) = Conversion::prepare(path, &mut modules)? else { return Ok(()) };
    let objects = host.compile_found(modules, Sections::PER_SYMBOL)?;
    host.write(path, &conversion.finish(path, &mut objects.into_iter())?)
}

pub(crate) fn map(path: &Path) -> Option<Mmap> {
    // Opening a pipe would wait for its writer.
    let file = path.is_file().then(|| File::open(path).ok())??;
    #[expect(unsafe_code, reason = "maps memory")]
    // SAFETY: the mapping is read-only, and a build does not change a file in place while it is being linked.
    unsafe { Mmap::map(&file) }.ok()
}

/// None, if the file is not an archive.
pub fn members<'a>(path: &Path, bytes: &'a [u8]) -> Result<Vec<Member<'a>>> {
    let Ok(archive) = ArchiveFile::parse(bytes) else { return Ok(Vec::new()) };
    let read = |member: object::Result<object::read::archive::ArchiveMember<'a>>| {
        let member = member.map_err(Error::cannot("read", path))?;
        let bytes = if member.is_thin() {
            let file = path.with_file_name(OsStr::from_bytes(member.name()));
            fs::read(&file).map_err(Error::cannot("read", &file))?.into()
        } else {
            member.data(bytes).map_err(Error::cannot("read", path))?.into()
        };
        Ok(Member { name: member.name(), bytes })
    };
    archive.members().map(read).collect()
}

/// A GNU archive with an index, and no times or owners.
pub fn write(members: &[Member]) -> Result<Vec<u8>> {
    let (mut names, mut name_offsets, mut symbol_names, mut symbol_offsets) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut content_bytes = 0;
    for member in members {
        for symbol in exported_symbols(&member.bytes) {
            symbol_names.extend(symbol.iter().chain(&[0]));
            symbol_offsets.push(content_bytes);
        }
        content_bytes += HEADER_BYTES + member.bytes.len().next_multiple_of(2);
        name_offsets.push(names.len());
        names.extend(member.name.iter().chain(b"/\n"));
    }
    // Some readers expect the padding of these two tables to count as their contents.
    names.resize(names.len().next_multiple_of(2), b'\n');
    symbol_names.resize(symbol_names.len().next_multiple_of(2), 0);
    let index_bytes = 4 + 4 * symbol_offsets.len() + symbol_names.len();
    let start = archive::MAGIC.len() + 2 * HEADER_BYTES + index_bytes + names.len();
    if u32::try_from(start + content_bytes).is_err() {
        return Err(Error::Unsupported("an archive with bitcode must compile to less than 4 GiB".into()));
    }
    let numbers = [symbol_offsets.len()].into_iter().chain(symbol_offsets.iter().map(|offset| start + offset));
    let index: Vec<u8> = numbers.flat_map(|number| (number as u32).to_be_bytes()).chain(symbol_names).collect();
    let mut file = Vec::with_capacity(start + content_bytes);
    file.extend(archive::MAGIC);
    append(&mut file, "/", &index);
    append(&mut file, "//", &names);
    for (member, name_offset) in members.iter().zip(name_offsets) {
        append(&mut file, &format!("/{name_offset}"), &member.bytes);
    }
    Ok(file)
}

fn append(file: &mut Vec<u8>, name: &str, bytes: &[u8]) {
    file.extend(format!("{name:<16}{0:<12}{0:<6}{0:<6}{1:<8}{2:<10}`\n", 0, 644, bytes.len()).bytes());
    file.extend_from_slice(bytes);
    file.resize(file.len().next_multiple_of(2), b'\n');
}

fn exported_symbols(member: &[u8]) -> Vec<&[u8]> {
    let Ok(object) = object::File::parse(member) else { return Vec::new() };
    let exported = object.symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined());
    exported.filter_map(|symbol| symbol.name_bytes().ok()).collect()
}
