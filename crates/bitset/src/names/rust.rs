//! Reads the types that rustc names, which are Itanium manglings made mostly of vendor extensions.

use super::take_name;

/// Substitutions can double a type's length at each step.
const LIMIT_BYTES: usize = 1 << 16;
const DEPTH_LIMIT: u32 = 64;

pub fn describe(mangled: &str) -> Option<String> {
    Reader { rest: mangled, earlier: Vec::new() }.ty(0)
}

/// For the method of `Fn` or `FnMut`, the type less its trait. Rustc puts the body of an `Fn` closure in the vtables
/// of both, but gives it only the first one's type.
pub fn as_closure_call(mangled: &str) -> Option<String> {
    let text = mangled.contains("3ops8function").then(|| describe(mangled))??;
    let starts = ["fn(&dyn core::ops::function::Fn<", "fn(&mut dyn core::ops::function::FnMut<"];
    starts.iter().find_map(|start| text.strip_prefix(start)).map(str::to_owned)
}

struct Reader<'a> {
    rest: &'a str,
    /// What the substitutions stand for.
    earlier: Vec<String>,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn name(&mut self) -> Option<&'a str> {
        let name;
        (name, self.rest) = take_name(self.rest)?;
        Some(name)
    }

    fn up_to(&mut self, end: char) -> Option<&'a str> {
        let text;
        (text, self.rest) = self.rest.split_once(end)?;
        Some(text)
    }

    fn list(&mut self, depth: u32) -> Option<Vec<String>> {
        let mut types = Vec::new();
        while !self.eat("E") {
            types.push(self.ty(depth + 1)?);
        }
        Some(types)
    }

    fn ty(&mut self, depth: u32) -> Option<String> {
        let simple =
            [("v", "()"), ("b", "bool"), ("f", "f32"), ("d", "f64"), ("Dh", "f16"), ("g", "f128"), ("z", "...")];
        if let Some((_, text)) = simple.into_iter().find(|row| self.eat(row.0)) {
            return Some(text.to_owned());
        }
        if self.eat("S") {
            let index = self.up_to('_')?;
            let index = if index.is_empty() { 0 } else { usize::from_str_radix(index, 36).ok()?.checked_add(1)? };
            return self.earlier.get(index).cloned();
        }
        let text = (depth < DEPTH_LIMIT).then(|| self.compound(depth))?.filter(|text| text.len() < LIMIT_BYTES)?;
        self.earlier.push(text.clone());
        Some(text)
    }

    fn compound(&mut self, depth: u32) -> Option<String> {
        Some(if self.eat("F") {
            let types = self.list(depth)?;
            let (result, params) = types.split_first()?;
            let params = if params == ["()"] { String::new() } else { params.join(", ") };
            if result == "()" { format!("fn({params})") } else { format!("fn({params}) -> {result}") }
        } else if self.eat("P") {
            match self.ty(depth + 1)? {
                function if function.starts_with("fn(") => function,
                constant if constant.starts_with("const ") => format!("*{constant}"),
                other => format!("*mut {other}"),
            }
        } else if self.eat("K") {
            format!("const {}", self.ty(depth + 1)?)
        } else if self.eat("U3mut") {
            format!("&mut {}", self.ty(depth + 1)?.strip_prefix('&')?)
        } else if self.eat("A") {
            let digits = self.rest.find(|char: char| !char.is_ascii_digit())?;
            let length;
            (length, self.rest) = self.rest.split_at(digits);
            format!("[{}; {length}]", self.ty(depth + 1)?)
        } else if self.eat("L") {
            self.ty(depth + 1)?;
            self.up_to('E')?.replace('n', "-")
        } else if self.eat("u") {
            self.extension(depth)?
        } else {
            self.name()?.to_owned()
        })
    }

    fn extension(&mut self, depth: u32) -> Option<String> {
        let name = self.name()?;
        if name == "region" {
            return (!self.eat("I") || self.up_to('E').is_some()).then(|| "'_".to_owned());
        }
        let mut arguments = if self.eat("I") { self.list(depth)? } else { Vec::new() };
        arguments.retain(|argument| argument != "'_");
        let list = arguments.join(", ");
        let path = rustc_demangle::try_demangle(&format!("_R{name}")).map(|path| format!("{path:#}"));
        Some(match (name, path.as_deref().unwrap_or(name)) {
            ("ref", _) => format!("&{list}"),
            ("slice", _) => format!("[{list}]"),
            ("tuple", _) => format!("({list})"),
            ("dyn", _) => format!("dyn {}", arguments.join(" + ")),
            ("never", _) => "!".to_owned(),
            (_, path) if list.is_empty() => path.to_owned(),
            (_, path) => format!("{path}<{list}>"),
        })
    }
}
