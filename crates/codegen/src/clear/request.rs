//! Which functions clear what: by the option, by an attribute in IR, or by an annotation in C.

use std::collections::BTreeSet;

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

/// How clang names the bodies of OpenMP's tasks and reductions, which says nothing of where they came from.
const OPENMP_PREFIX: &[u8] = b".omp";

#[derive(Clone, Copy)]
struct Annotation<'m> {
    function: GlobalId,
    mode: &'m [u8],
    /// Otherwise it is that of the function that this one was split from, and can only add to the option.
    is_own: bool,
}

pub struct Requests(Table<GlobalId, Clearing>);

impl Requests {
    /// A function's own request replaces `default`.
    pub fn new(module: &Module, default: Clearing) -> Result<Self> {
        let mut table = Table::filled(module.globals.len(), Clearing::empty());
        let mut annotations = annotations(module);
        inherit(module, &mut annotations);
        annotations.sort_by_key(|annotation| annotation.function);
        for (id, global) in module.globals.entries().filter(|(_, global)| global.is_emitted()) {
            let own = &annotations[annotations.partition_point(|annotation| annotation.function < id)..];
            let own = own.iter().take_while(|annotation| annotation.function == id);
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
    annotations: impl Iterator<Item = &'m Annotation<'m>>,
    default: Clearing,
) -> Result<Clearing> {
    let Some(function) = module.globals[id].as_function() else { return Ok(Clearing::empty()) };
    let attributes = module.attributes.of_function(function.attributes);
    let mut own = attributes.string(&module.names, KEY).map(mode).transpose()?;
    for annotation in annotations {
        let mode = mode(annotation.mode)?;
        // The front end knows nothing of it, so its callers may hold copies of the body that clear nothing.
        if annotation.is_own && !attributes.has(AttrKind::NoInline) && !default.contains(mode) {
            return Err(Error::invalid(format!("the \"{KEY}\" annotation needs the `noinline` attribute too")));
        }
        own = Some(own.unwrap_or(if annotation.is_own { Clearing::empty() } else { default }) | mode);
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

/// Clang moves parts of a body to local functions such as `NAME.resume` and `NAME.omp_outlined`, without the annotation.
fn inherit(module: &Module, annotations: &mut Vec<Annotation<'_>>) {
    if annotations.is_empty() {
        return;
    }
    let stem = |id| module.global_name(id).split(|&byte| byte == b'.').next().unwrap_or_default();
    let by_stem =
        BTreeSet::from_iter(annotations.iter().map(|annotation| (stem(annotation.function), annotation.mode)));
    let all_modes = BTreeSet::from_iter(by_stem.iter().map(|row| row.1));
    let annotated = BTreeSet::from_iter(annotations.iter().map(|annotation| annotation.function));
    for (function, _) in
        module.globals.entries().filter(|(id, global)| global.linkage.is_local() && !annotated.contains(id))
    {
        let inherited = |mode| Annotation { function, mode, is_own: false };
        let is_task = module.global_name(function).starts_with(OPENMP_PREFIX);
        let modes = all_modes.iter().copied().filter(|&mode| is_task || by_stem.contains(&(stem(function), mode)));
        annotations.extend(modes.map(inherited));
    }
}

/// Each entry of `llvm.global.annotations` starts with a global and a pointer to a C string.
fn annotations(module: &Module) -> Vec<Annotation<'_>> {
    let initializer = |global: GlobalId| Some(&module.constants[module.globals[global].as_variable()?.initializer?]);
    let read = |entry: &Constant| {
        let &[subject, text, ..] = module.constants[*entry].operands() else { return None };
        let ConstantKind::Bytes(text) = &initializer(module.constants[text].as_global()?)?.kind else { return None };
        let mode = text.strip_suffix(b"\0")?.strip_prefix(KEY.as_bytes())?;
        let mode = mode.strip_prefix(b"=").unwrap_or(mode);
        Some(Annotation { function: module.constants[subject].as_global()?, mode, is_own: true })
    };
    let list = module.find_global("llvm.global.annotations").and_then(initializer);
    list.into_iter().flat_map(|list| list.operands()).filter_map(read).collect()
}
