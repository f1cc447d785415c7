//! Writes the one file that the assembler reads.

use std::collections::BTreeMap;

use palisade_codegen::assembly::{UNIQUE_NUMBER, without_comments_after};
use palisade_codegen::fragment::Fragment;
use palisade_ir::{GlobalId, Linkage, Result};

use super::{FUNCTION_SECTION, MARK, REFERENCE_SECTION, STAND_IN_SECTION, splice};
use crate::builder::Builder;
use crate::model::Scope;
use crate::sections::Class;
use crate::target::Assembler;

impl Builder<'_> {
    pub(super) fn assembler_source(&mut self, functions: &[&mut (GlobalId, Fragment)]) -> Result<Vec<u8>> {
        let mut source = format!("{}\n.text\n", self.target.assembler.reset).into_bytes();
        add_text(&self.target.assembler, &mut source, "module asm", &self.module.assembly);
        let mut marks = 0..;
        for (function, fragment) in functions.iter().map(|entry| (entry.0, &entry.1)) {
            let (section, align, prefix) = self.within(function, |this| this.function_layout(function, fragment))?;
            // Text often comes back from another section by naming `.text`.
            let section = match self.object.sections[section].key == Class::Code.key() {
                true => ".text".to_owned(),
                false => format!(".section {FUNCTION_SECTION}{}, \"ax\"", function.0),
            };
            let (align, room) = (align.bytes(), self.total_size(&prefix).next_multiple_of(align.bytes()));
            source.extend(format!("{section}\n.balign {align}\n.fill {room}\n").bytes());
            let origin = format!("inline assembly in {}", self.module.display_global(function));
            let mut texts = fragment.assembly.iter().map(|(_, text)| text);
            for (stretch, mark) in splice::stretches(fragment).zip(marks.by_ref()) {
                source.extend(
                    format!("{MARK}{mark}: {}\n", (self.target.assembler.room_for_code)(stretch.len())).bytes(),
                );
                if let Some(text) = texts.next() {
                    let pieces: Vec<&[u8]> = text.split(|&byte| byte == UNIQUE_NUMBER as u8).collect();
                    add_text(&self.target.assembler, &mut source, &origin, &pieces.join(mark.to_string().as_bytes()));
                }
            }
        }
        Ok([self.stand_ins(&source).into_bytes(), source].concat())
    }

    /// Directives such as `.set` and `.symver` work only on a symbol that the assembler sees defined.
    fn stand_ins(&self, source: &[u8]) -> String {
        let module = self.module;
        let words = source.split(|&byte| !byte.is_ascii_alphanumeric() && !b"_.$".contains(&byte));
        let words = words.map(|word| word.strip_prefix(b"$").unwrap_or(word));
        let words = words.filter(|word| word.first().is_some_and(|first| !first.is_ascii_digit()));
        let find = |word: &[u8]| match word.strip_prefix(b".L") {
            Some(name) => module.find_global(name).filter(|&id| module.globals[id].linkage == Linkage::Private),
            None => self.global_with_symbol(word),
        };
        let named: BTreeMap<GlobalId, &[u8]> = words.filter_map(|word| Some((find(word)?, word))).collect();
        let has_versions = source.windows(7).any(|word| word == b".symver");
        let stand_in = |(&id, name): (&GlobalId, &&[u8])| {
            let (global, name, number) = (&module.globals[id], name.escape_ascii(), id.0);
            let flags = if global.thread_local.is_some() { "awT" } else { "ax" };
            let binding = match self.object.symbols[self.global_symbols[id]].scope {
                Scope::Temporary | Scope::Local => "local",
                Scope::Bound | Scope::Global => "globl",
                Scope::Weak => "weak",
            };
            match global.is_emitted() {
                true => {
                    format!(".section {STAND_IN_SECTION}{number}, \"{flags}\"\n.{binding} {name}\n{name}: .byte 0\n")
                }
                false if has_versions => format!(".section {REFERENCE_SECTION}{number}\n.dc.a {name}\n"),
                false => String::new(),
            }
        };
        named.iter().map(stand_in).collect()
    }
}

/// Messages give `origin` as the name of the file.
fn add_text(assembler: &Assembler, source: &mut Vec<u8>, origin: &str, text: &[u8]) {
    source.extend(format!("# 1 \"{}\"\n", origin.replace(['"', '\\'], "")).bytes());
    for line in without_comments_after(assembler.comment, text).split(|&byte| byte == b'\n') {
        source.extend(line.trim_ascii_end());
        // Without a word after it, LLVM takes registers to have no `%`, and the GNU assembler takes them to have one.
        source.extend(if line.trim_ascii() == b".intel_syntax" { &b" noprefix\n"[..] } else { b"\n" });
    }
    source.extend([assembler.reset, "\n"].concat().bytes());
}
