//! What a module tells the tool chain: the `llvm.*` variables, module flags, and the notes that every object has.

use object::elf;
use palisade_ir::{Align, Constant, ConstantKind, Error, Global, GlobalId, Linkage, Metadata, Result};

use crate::builder::Builder;
use crate::model::SectionKey;
use crate::sections::{Class, named_key};

/// Each list of functions, with the section that the C library finds it in.
const CONSTRUCTOR_LISTS: [(&str, &str); 2] =
    [("llvm.global_ctors", ".init_array"), ("llvm.global_dtors", ".fini_array")];

const USED_LISTS: [&str; 2] = ["llvm.used", "llvm.compiler.used"];

/// The priority that runs last, and whose section has no number.
const DEFAULT_PRIORITY: u64 = 65535;

const PRODUCER: &str = concat!("palisade ", env!("CARGO_PKG_VERSION"));

impl<'a> Builder<'a> {
    /// Whether a variable is a message to the compiler, which takes no room in the object.
    pub fn is_directive(&self, global: &Global) -> Result<bool> {
        let names = &self.module.names;
        let mut known = CONSTRUCTOR_LISTS.iter().map(|list| list.0).chain(USED_LISTS);
        if &names[global.section] == b"llvm.metadata" || known.any(|name| &names[global.name] == name.as_bytes()) {
            return Ok(true);
        }
        if global.linkage == Linkage::Appending {
            return Err(Error::unsupported("ELF has no `appending` linkage"));
        }
        Ok(false)
    }

    /// The members of an array that the module may define.
    fn list(&self, name: &str) -> Option<(GlobalId, &'a [Constant])> {
        let module = self.module;
        let global = module.find_global(name)?;
        Some((global, module.constants[module.globals[global].as_variable()?.initializer?].operands()))
    }

    pub fn find_retained(&mut self) {
        let members = self.list("llvm.used").map_or(&[][..], |list| list.1);
        self.retained = members.iter().filter_map(|&member| self.base_global(member)).collect();
    }

    pub fn place_constructors(&mut self) -> Result<()> {
        for (name, section) in CONSTRUCTOR_LISTS {
            let Some((list, entries)) = self.list(name) else { continue };
            for &entry in entries {
                self.within(list, |this| this.place_constructor(list, entry, section))?;
            }
        }
        Ok(())
    }

    /// An entry is a priority, a function, and perhaps a global without which the function must not run.
    fn place_constructor(&mut self, list: GlobalId, entry: Constant, section_name: &'static str) -> Result<()> {
        let module = self.module;
        let &[priority, function, ref rest @ ..] = module.constants[entry].operands() else { return Ok(()) };
        let owner = rest.first().and_then(|&owner| self.base_global(owner)).map(|owner| &module.globals[owner]);
        if module.constants[function].kind == ConstantKind::Zero || owner.is_some_and(|owner| !owner.is_emitted()) {
            return Ok(());
        }
        let mut key = named_key(section_name.as_bytes(), Class::Data);
        if let Some(priority @ ..DEFAULT_PRIORITY) = module.constants[priority].as_unsigned() {
            key.name = format!("{section_name}.{priority}").into_bytes().into();
        }
        key.group = owner.and_then(|owner| owner.comdat).map(|comdat| self.group(comdat)).transpose()?;
        let section = self.section(key);
        let position = self.object.reserve(section, self.size_of(function), self.target.pointer_align(), 0)?;
        self.pending.push((list, function, position));
        Ok(())
    }

    fn named_nodes(&self, name: &str) -> impl Iterator<Item = &'a Metadata> + use<'a> {
        let module = self.module;
        let nodes = module.find_named_metadata(name).map_or(&[][..], |named| &named.operands);
        nodes.iter().map(|&node| &module.metadata[node])
    }

    /// Names the tools that made the object, and says whether it needs an executable stack, as trampolines do.
    pub fn write_notes(&mut self) -> Result<()> {
        let module = self.module;
        let front_ends =
            self.named_nodes("llvm.ident").filter_map(|node| match module.metadata[(*node.operands().first()?)?] {
                Metadata::String(name) => Some(&module.names[name]),
                _ => None,
            });
        let mut lines: Vec<&[u8]> = [&[], PRODUCER.as_bytes()].into_iter().chain(front_ends).chain([&[][..]]).collect();
        lines.dedup();
        let key = SectionKey::new(b".comment", elf::SHT_PROGBITS, elf::SHF_MERGE | elf::SHF_STRINGS);
        let comment = self.section(SectionKey { entry_bytes: 1, ..key });
        self.object.append(comment, &lines.join(&0), Align::ONE)?;
        let runs_stack = module.find_global(b"llvm.init.trampoline").is_some();
        let flags = if runs_stack { elf::SHF_EXECINSTR } else { elf::SectionFlags(0) };
        self.section(SectionKey::new(b".note.GNU-stack", elf::SHT_PROGBITS, flags));
        self.write_protection_note()
    }

    /// Says which checks of control flow the code is ready for (x86-64 psABI, "Program Property").
    fn write_protection_note(&mut self) -> Result<()> {
        const PROPERTY_NOTE: u32 = 5;
        const X86_FEATURES: u32 = 0xc000_0002;
        let asks = |flag| u32::from(self.module.flag_number(flag).is_some_and(|value| value != 0));
        let features = asks("cf-protection-branch") | asks("cf-protection-return") << 1;
        if features != 0 {
            // The sizes of the owner's name and of the one property, which has a size of its own and is padded.
            let words = [4, 16, PROPERTY_NOTE, u32::from_le_bytes(*b"GNU\0"), X86_FEATURES, 4, features, 0];
            let section = self.section(SectionKey::new(b".note.gnu.property", elf::SHT_NOTE, elf::SHF_ALLOC));
            self.object.append(section, words.map(u32::to_le_bytes).as_flattened(), self.target.pointer_align())?;
        }
        Ok(())
    }
}
