//! Joins modules into one.

use palisade_link::Input;

use crate::{Error, Module, Result, Source};

/// What [`Module::link`] makes.
#[non_exhaustive]
pub struct Linked {
    /// The joined module. An error about it still names the file and line that the construct came from.
    pub module: Module,
    /// Faults in the inputs' debug information, and disagreements between them that did not stop the link.
    pub warnings: Vec<Error>,
}

impl Module {
    /// Verifies modules and joins them, in order. A conflict is an error that names both files. The result has the
    /// registered classes of the first.
    ///
    /// ```
    /// use palisade::{Module, Source};
    ///
    /// let read = |name, text| Module::read(&Source::new(name, text));
    /// let modules = [read("a.ll", "@x = weak global i32 1")?, read("b.ll", "@x = global i32 2")?];
    /// let text = Module::link(&modules)?.module.to_text()?;
    /// assert!(String::from_utf8_lossy(&text).contains("@x = global i32 2"));
    /// # Ok::<(), palisade::Error>(())
    /// ```
    pub fn link(modules: &[Self]) -> Result<Linked> {
        let (mut warnings, mut inputs, mut first_place) = (Vec::new(), Vec::new(), 0);
        for module in modules {
            warnings.extend(module.verify()?);
            inputs.push(Input { name: module.source.name(), module: &module.ir, first_place });
            first_place += module.source.place_count();
        }
        let source = Source::joined(modules.iter().map(|module| module.source.clone()));
        let linked = palisade_link::link(&inputs).map_err(|error| source.blame(&error))?;
        warnings.extend(linked.warnings.iter().map(|warning| source.blame(warning)));
        let library = modules.first().map(|first| first.library.sibling()).unwrap_or_default();
        Ok(Linked { module: Self { ir: linked.module, source, library }, warnings })
    }
}
