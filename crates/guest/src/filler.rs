//! Replaces what the linker puts among the code, since all of that segment must obey the rules.
//!
//! It leaves zeros between sections, and makes stubs for weak functions that are absent, which no correct program calls.

use std::path::Path;

use object::{Object, ObjectSection, SectionKind};
use palisade_driver::{Error, Result};

use crate::target::Target;

const STUBS: &[&str] = &[".plt", ".plt.got", ".plt.sec"];
/// In a static program, these can only be for resolvers to fill in.
const STUB_RELOCATIONS: &[&str] = &[".rela.plt", ".rela.iplt", ".rel.plt", ".rel.iplt", ".rel.dyn"];

/// `module` is the file's name, for messages.
pub fn replace(bytes: &mut [u8], module: &Path, target: &Target) -> Result<()> {
    let file = object::File::parse(&*bytes).map_err(Error::cannot("read", module))?;
    if STUB_RELOCATIONS.iter().filter_map(|name| file.section_by_name(name)).any(|section| section.size() > 0) {
        return Err(Error::Unsupported("`ifunc` and `target_clones` are not supported with --sandbox".into()));
    }
    let (mut ranges, mut last_end) = (Vec::new(), None);
    for section in file.sections().filter(|section| section.kind() == SectionKind::Text) {
        let Some((start, len)) = section.file_range() else { continue };
        ranges.extend(last_end.replace(start + len).map(|end| end..start));
        ranges.extend(section.name().is_ok_and(|name| STUBS.contains(&name)).then_some(start..start + len));
    }
    for range in &ranges {
        bytes.get_mut(range.start as usize..range.end as usize).unwrap_or_default().fill(target.fill);
    }
    Ok(())
}
