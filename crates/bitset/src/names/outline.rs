//! Reads the mangled type of a C function, and leaves out whatever a compatible type may spell in another way
//! (C17, 6.2.7): the bounds of arrays, the parameters of other functions, and whether an integer is an enumeration. The
//! scopes of names go too, since C++ sees a nested structure where C sees none.

use palisade_ir::Type;

use super::take_name;

const DEPTH_LIMIT: u32 = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outline {
    pub text: String,
    /// Whether the type is on the loose side of such a pair: it lacks a bound or a prototype, or has an enumeration or a
    /// nested name.
    pub is_vague: bool,
}

/// Nothing, if the outline says as much as the type, or the type is none of C's.
pub fn of(mangled: &str, result: Type, params: &[Type]) -> Option<Outline> {
    let mut reader =
        Reader { rest: mangled.strip_prefix('F')?, earlier: Vec::new(), is_vague: false, is_shortened: false };
    let mut texts = reader.list(0)?;
    if texts.len() == 2 && texts[1] == "v" {
        texts.pop();
    }
    // A mangling does not tell an enumeration from a structure, but only a tiny structure is passed as these integers.
    if texts.len() == 1 + params.len() || texts.last()? == "z" {
        for (text, &ty) in texts.iter_mut().zip([result].iter().chain(params)) {
            let width = [Type::I8, Type::I16, Type::I32].iter().position(|&int| int == ty);
            if let Some(width) = width.filter(|_| text.starts_with(['#', 'u'])) {
                reader.is_vague |= text.starts_with('#');
                (*text, reader.is_shortened) = (format!("int{width}"), true);
            }
        }
    }
    reader.is_shortened.then(|| Outline { text: texts.join(","), is_vague: reader.is_vague })
}

struct Reader<'a> {
    rest: &'a str,
    /// What the substitutions stand for.
    earlier: Vec<String>,
    is_vague: bool,
    is_shortened: bool,
}

impl Reader<'_> {
    fn next(&mut self) -> Option<char> {
        let first = self.rest.chars().next()?;
        self.rest = &self.rest[first.len_utf8()..];
        Some(first)
    }

    fn up_to_underscore(&mut self) -> Option<&str> {
        let text;
        (text, self.rest) = self.rest.split_once('_')?;
        Some(text)
    }

    fn name(&mut self, mark: char) -> Option<String> {
        let name;
        (name, self.rest) = take_name(self.rest)?;
        Some(format!("{mark}{name};"))
    }

    fn list(&mut self, depth: u32) -> Option<Vec<String>> {
        let mut texts = Vec::new();
        while !self.rest.starts_with('E') {
            texts.push(self.ty(depth + 1)?);
        }
        self.next().map(|_| texts)
    }

    fn ty(&mut self, depth: u32) -> Option<String> {
        let text = if self.rest.starts_with(|char: char| char.is_ascii_digit()) {
            // Another type may have this name in a scope.
            self.is_shortened = true;
            self.name('#')?
        } else {
            match self.next().filter(|_| depth < DEPTH_LIMIT)? {
                'u' => self.name('u')?,
                'S' => {
                    let index = self.up_to_underscore()?;
                    let index =
                        if index.is_empty() { 0 } else { usize::from_str_radix(index, 36).ok()?.checked_add(1)? };
                    return self.earlier.get(index).cloned();
                }
                'N' => {
                    self.is_vague = true;
                    return self.list(depth)?.pop();
                }
                first @ ('r' | 'V' | 'K') => {
                    let (others, rest) = self.rest.split_at(self.rest.find(|char| !"VK".contains(char))?);
                    self.rest = rest;
                    format!("{first}{others}{}", self.ty(depth + 1)?)
                }
                first @ ('P' | 'C') => format!("{first}{}", self.ty(depth + 1)?),
                'A' => {
                    self.is_shortened = true;
                    self.is_vague |= self.up_to_underscore()?.is_empty();
                    format!("A{}", self.ty(depth + 1)?)
                }
                'F' => {
                    let texts = self.list(depth)?;
                    (self.is_shortened, self.is_vague) = (true, self.is_vague || texts.len() == 1);
                    format!("F{}", texts.first()?)
                }
                builtin => return builtin.is_ascii_lowercase().then(|| builtin.into()),
            }
        };
        // A chain of substitutions could make each text longer than the last.
        (text.len() < 1 << 12).then(|| self.earlier.push(text.clone()))?;
        Some(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compatible_types_have_one_outline() {
        let outline = |mangled, param| of(mangled, Type::I32, &[param]).unwrap();
        for (vague, exact, param) in [
            ("Fu3i325colorE", "Fu3i32u3u32E", Type::I32),
            ("Fu3i32PA_S_E", "Fu3i32PA3_S_E", Type::PTR),
            ("Fu3i32PFvEE", "Fu3i32PFvS_EE", Type::PTR),
            ("Fu3i32PKN5outer5innerEE", "Fu3i32PK5innerE", Type::PTR),
        ] {
            let (vague, exact) = (outline(vague, param), outline(exact, param));
            assert_eq!((vague.text, vague.is_vague, exact.is_vague), (exact.text, true, false));
        }
        assert_ne!(outline("Fu3i323bigE", Type::PTR), outline("Fu3i324hugeE", Type::PTR));
        assert_ne!(outline("Fu3i32PA_S_E", Type::PTR).text, outline("Fu3i32PA3_fE", Type::PTR).text);
    }
}
