//! Which functions clear what: by the option, by an attribute in IR, or by an annotation in C.

use palisade_ir::{AttrKind, Constant, ConstantKind, Error, GlobalId, Module, Result, Table};

use super::Clearing;

/// The attribute's key, and with `=` the start of the annotation.
const KEY: &str = "clear-stack";

const MODES: [(&str, Clearing); 4] = [
    ("none", Clearing::empty()),
    ("entry", Clearing::ENTRY),
    ("exit", Clearing::EXIT),
    ("both", Clearing::ENTRY.union(Clearing::EXIT)),
];

pub struct Requests(Table<GlobalId, Clearing>);

impl Requests {
    /// A function's own request replaces `default`.
    pub fn new(module: &Module, default: Clearing) -> Result<Self> {
        let mut table = Table::filled(module.globals.len(), Clearing::empty());
        let mut annotations = annotations(module);
        annotations.sort_by_key(|annotation| annotation.0);
        for (id, global) in module.globals.entries().filter(|(_, global)| global.is_emitted()) {
            let own = &annotations[annotations.partition_point(|annotation| annotation.0 < id)..];
            let own = own.iter().take_while(|annotation| annotation.0 == id).map(|annotation| annotation.1);
            table[id] = request(module, id, own, default)
                .map_err(|error| error.at(global.place).within(format_args!("in {}", module.display_global(id))))?;
        }
        Ok(Self(table))
    }

    pub fn of(&self, function: GlobalId) -> Clearing {
        self.0[function]
    }
}

fn request<'m>(
    module: &'m Module,
    id: GlobalId,
    annotations: impl Iterator<Item = &'m [u8]>,
    default: Clearing,
) -> Result<Clearing> {
    let Some(function) = module.globals[id].as_function() else { return Ok(Clearing::empty()) };
    let attributes = module.attributes.of_function(function.attributes);
    let mut own = attributes.string(&module.names, KEY).map(mode).transpose()?;
    for annotation in annotations {
        let mode = mode(annotation)?;
        // The front end knows nothing of it, so its callers may hold copies of the body that clear nothing.
        if !attributes.has(AttrKind::NoInline) && !default.contains(mode) {
            return Err(Error::invalid(format!("the \"{KEY}\" annotation needs the `noinline` attribute too")));
        }
        own = Some(own.unwrap_or_default() | mode);
    }
    if attributes.has(AttrKind::Naked) {
        return match own.is_some_and(|own| !own.is_empty()) {
            true => Err(Error::unsupported("clearing the stack of a `naked` function is not supported")),
            false => Ok(Clearing::empty()),
        };
    }
    // Clang's `-fzero-call-used-regs` names subsets of these two.
    let registers = match attributes.string(&module.names, "zero-call-used-regs") {
        None | Some(b"skip") => Clearing::empty(),
        Some(choice) if choice.starts_with(b"used") => Clearing::EXIT_REGISTERS,
        Some(_) => Clearing::EXIT_REGISTERS | Clearing::EXIT_ALL_REGISTERS,
    };
    Ok(own.unwrap_or(default) | registers)
}

fn mode(name: &[u8]) -> Result<Clearing> {
    MODES.iter().find(|mode| mode.0.as_bytes() == name).map(|mode| mode.1).ok_or_else(|| {
        let (name, known) = (String::from_utf8_lossy(name), MODES.map(|mode| mode.0).join(", "));
        Error::invalid(format!("\"{KEY}\" has no mode `{name}`; choose from: {known}"))
    })
}

/// Each entry of `llvm.global.annotations` starts with a global and a pointer to a C string.
fn annotations(module: &Module) -> Vec<(GlobalId, &[u8])> {
    let initializer = |global: GlobalId| Some(&module.constants[module.globals[global].as_variable()?.initializer?]);
    let read = |entry: &Constant| {
        let &[subject, text, ..] = module.constants[*entry].operands() else { return None };
        let ConstantKind::Bytes(text) = &initializer(module.constants[text].as_global()?)?.kind else { return None };
        let mode = text.strip_suffix(b"\0")?.strip_prefix(KEY.as_bytes())?;
        Some((module.constants[subject].as_global()?, mode.strip_prefix(b"=").unwrap_or(mode)))
    };
    let list = module.find_global("llvm.global.annotations").and_then(initializer);
    list.into_iter().flat_map(|list| list.operands()).filter_map(read).collect()
}
