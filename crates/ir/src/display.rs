//! Types and names as the text form spells them, for the printer and for messages.

use std::fmt::{self, Display, Formatter, Write};

use crate::{GlobalId, Module, StructBody, TargetType, Type, TypeKind};

impl Module {
    pub fn display_type(&self, ty: Type) -> impl Display {
        TypeSpelling { module: self, struct_numbers: &[] }.display_type(ty)
    }

    /// `@name`. A global without a name gets its rank among those without one, which takes a walk over all.
    pub fn display_global(&self, global: GlobalId) -> impl Display {
        fmt::from_fn(move |f| match self.global_name(global) {
            [] => write!(f, "@{}", self.globals.iter().take(global.0 as usize).filter(|g| g.name.is_empty()).count()),
            name => display_name('@', name).fmt(f),
        })
    }
}

/// How the types of a module are spelt.
#[derive(Clone, Copy)]
pub struct TypeSpelling<'a> {
    pub module: &'a Module,
    /// The number of each structure type that has no name, by [`StructId`](crate::StructId), which is the default.
    pub struct_numbers: &'a [u32],
}

impl TypeSpelling<'_> {
    pub fn display_type(self, ty: Type) -> impl Display {
        fmt::from_fn(move |f| self.write_type(f, ty))
    }

    /// The braces and fields of a structure, as in `<{ i8, i32 }>`.
    pub fn display_struct_body(self, body: &StructBody) -> impl Display {
        fmt::from_fn(move |f| {
            let (open, close) = if body.packed { ("<{", "}>") } else { ("{", "}") };
            let space = if body.fields.is_empty() { "" } else { " " };
            write!(f, "{open}{space}{}{space}{close}", self.display_types(&body.fields))
        })
    }

    fn display_types(self, types: &[Type]) -> impl Display {
        fmt::from_fn(move |f| {
            types.iter().enumerate().try_for_each(|(index, &ty)| {
                f.write_str(if index == 0 { "" } else { ", " })?;
                self.write_type(f, ty)
            })
        })
    }

    fn write_type(self, f: &mut Formatter<'_>, ty: Type) -> fmt::Result {
        let Module { names, types, .. } = self.module;
        match types.kind(ty) {
            TypeKind::Int => write!(f, "{ty:?}"),
            TypeKind::Float(kind) => kind.fmt(f),
            TypeKind::Void => f.write_str("void"),
            TypeKind::Label => f.write_str("label"),
            TypeKind::Metadata => f.write_str("metadata"),
            TypeKind::Token => f.write_str("token"),
            TypeKind::X86Amx => f.write_str("x86_amx"),
            TypeKind::Ptr { address_space: 0 } => f.write_str("ptr"),
            TypeKind::Ptr { address_space } => write!(f, "ptr addrspace({address_space})"),
            TypeKind::Array { element, len } => write!(f, "[{len} x {}]", self.display_type(*element)),
            TypeKind::Vector(vector) => {
                let scale = if vector.scalable { "vscale x " } else { "" };
                write!(f, "<{scale}{} x {}>", vector.lanes, self.display_type(vector.element))
            }
            TypeKind::Struct(body) => self.display_struct_body(body).fmt(f),
            TypeKind::Named(id) => match &names[types.named(*id).name] {
                [] => write!(f, "%{}", self.struct_numbers.get(id.0 as usize).unwrap_or(&id.0)),
                name => display_name('%', name).fmt(f),
            },
            TypeKind::Function(function) => {
                let rest = match (function.variadic, function.params.is_empty()) {
                    (false, _) => "",
                    (true, true) => "...",
                    (true, false) => ", ...",
                };
                write!(f, "{} ({}{rest})", self.display_type(function.result), self.display_types(&function.params))
            }
            TypeKind::Target(TargetType { name, types, ints }) => {
                write!(f, "target({}", display_string(&names[*name]))?;
                types.iter().try_for_each(|&ty| write!(f, ", {}", self.display_type(ty)))?;
                ints.iter().try_for_each(|int| write!(f, ", {int}"))?;
                f.write_char(')')
            }
        }
    }
}

/// Whether a name can be written without quotes.
pub fn is_bare_name(name: &[u8]) -> bool {
    name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_'))
}

/// A name after its sigil (`@`, `%` or `$`), in quotes if it needs them.
pub fn display_name(sigil: char, name: &[u8]) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_char(sigil)?;
        if is_bare_name(name) { f.write_str(&String::from_utf8_lossy(name)) } else { display_string(name).fmt(f) }
    })
}

/// Bytes in quotes. Letters of every script stay readable; what else is not printable ASCII becomes `\XX`.
pub fn display_string(bytes: &[u8]) -> impl Display {
    let escape = |f: &mut Formatter<'_>, bytes: &[u8]| bytes.iter().try_for_each(|byte| write!(f, "\\{byte:02X}"));
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        for chunk in bytes.utf8_chunks() {
            for character in chunk.valid().chars() {
                if character.is_alphanumeric() || matches!(character, ' ' | '!' | '#'..='[' | ']'..='~') {
                    f.write_char(character)?;
                } else {
                    escape(f, character.encode_utf8(&mut [0; 4]).as_bytes())?;
                }
            }
            escape(f, chunk.invalid())?;
        }
        f.write_char('"')
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_are_spelt_as_in_text() {
        let module = Module::default();
        let pair = module.types.structure(&[module.types.array(Type::I8, 3), module.types.vector(Type::FLOAT, 4)]);
        let function = module.types.function(pair, &[module.types.pointer(1)], true);
        assert_eq!(module.display_type(function).to_string(), "{ [3 x i8], <4 x float> } (ptr addrspace(1), ...)");
    }

    #[test]
    fn names_get_quotes_only_if_they_need_them() {
        assert_eq!(display_name('%', b"a.b").to_string(), "%a.b");
        assert_eq!(display_name('%', b"0").to_string(), "%\"0\"");
        assert_eq!(display_name('@', b"\xc3\xa9\"\xff").to_string(), "@\"\u{e9}\\22\\FF\"");
    }
}
