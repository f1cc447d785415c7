//! What each check tells the run-time support: the types that it expects, and where it is. `runtime/cfi.c` declares
//! the same structures.

use palisade_ir::debug_info::Key;
use palisade_ir::*;
use rustc_hash::FxHashMap;

use crate::Integrity;
use crate::build::{Build, variable_mut};
use crate::compatible;
use crate::ignore::Subject;
use crate::names;
use crate::sets::{Kind, SetId, Sets};
use crate::uses::Test;

const SITE_BYTES: u64 = 20;

/// Scopes are not verified yet, and may form a cycle.
const SCOPE_LIMIT: usize = 1000;

pub struct Sites<'a> {
    integrity: &'a Integrity,
    sets: &'a Sets,
    strings: FxHashMap<String, GlobalId>,
    descriptions: FxHashMap<SetId, String>,
    expectations: FxHashMap<(SetId, [u64; 2], Option<GlobalId>), GlobalId>,
    function: Option<(GlobalId, String)>,
    /// The array of the current function's sites, and its fields so far.
    array: Option<(GlobalId, Vec<Constant>)>,
}

/// Where a test is in the source.
struct Origin {
    symbol: String,
    function: String,
    file: String,
    line: u32,
}

impl<'a> Sites<'a> {
    pub fn new(integrity: &'a Integrity, sets: &'a Sets) -> Self {
        let (strings, descriptions, expectations) = Default::default();
        Self { integrity, sets, strings, descriptions, expectations, function: None, array: None }
    }

    pub fn start_function(&mut self, module: &Module, function: GlobalId) {
        self.function = Some((function, names::demangle(module.global_name(function))));
    }

    pub fn end_function(&mut self, module: &mut Module) {
        if let Some((array, fields)) = self.array.take() {
            module.set_contents(array, module.packed(fields));
        }
    }

    /// The address of a new site that accepts what any of the tests does. Nothing, if the user wants it unchecked.
    pub fn add(&mut self, module: &mut Module, body: &Body, tests: &[&Test]) -> Result<Option<Constant>> {
        let (function, outer) = self.function.clone().expect("a function is started");
        let origin = origin(module, body, tests[0].inst, function, &outer);
        if tests.iter().any(|test| self.is_ignored(module, &origin, &outer, self.sets.id(test.set))) {
            return Ok(None);
        }
        let mut expectation = None;
        for test in tests.iter().rev() {
            expectation = Some(self.expectation(module, body, test, expectation)?);
        }
        let name = if origin.function == outer { outer } else { format!("{}, inlined into {outer}", origin.function) };
        let file = self.string(module, if origin.line == 0 { String::new() } else { format!(" at {}:", origin.file) });
        let reported = self.integrity.reports.then(|| {
            let flag = module.add_constant(module.zeros(1), 1);
            variable_mut(&mut module.globals[flag]).is_constant = false;
            flag
        });
        let links = [expectation, Some(self.string(module, name)), Some(file), reported];
        let (array, fields) = self.array.get_or_insert_with(|| {
            let array = module.add_constant(module.zeros(0), 4);
            module.globals[array].comdat = module.globals[function].comdat;
            (array, Vec::new())
        });
        let offset = fields.len() as u64 * 4;
        fields.extend((0..).zip(links).map(|(index, target)| link(module, *array, offset + index * 4, target)));
        fields.push(module.number(Type::I32, origin.line.into()));
        debug_assert_eq!(fields.len() as u64 * 4, offset + SITE_BYTES);
        Ok(Some(module.displaced(module.address_of(*array), offset)))
    }

    fn is_ignored(&mut self, module: &Module, origin: &Origin, outer: &str, set: SetId) -> bool {
        let list = &self.integrity.ignored;
        let outer_symbol = self.function.as_ref().map(|function| module.names.lossy(module.globals[function.0].name));
        let functions = [origin.symbol.as_str(), &origin.function, outer, &outer_symbol.unwrap_or_default()];
        functions.iter().any(|name| list.covers(Subject::Function, name))
            || list.covers(Subject::Source, &origin.file)
            || list.covers(Subject::Type, self.description(module, set))
    }

    fn description(&mut self, module: &Module, set: SetId) -> &str {
        self.descriptions.entry(set).or_insert_with(|| self.sets.describe(module, set))
    }

    fn expectation(
        &mut self,
        module: &mut Module,
        body: &Body,
        test: &Test,
        next: Option<GlobalId>,
    ) -> Result<GlobalId> {
        let (set, type_id) = (self.sets.id(test.set), test.set.type_id(module));
        if type_id.as_ref().is_some_and(|id| id.is_generalized) {
            return Err(
                Error::unsupported("a check with generalised pointers is not supported").at(body.place(test.inst))
            );
        }
        let kind = kind_of(module, self.sets, test);
        let alternatives = compatible::site_keys(module, self.sets, body, test, kind);
        if let Some(&known) = self.expectations.get(&(set, alternatives, next)) {
            return Ok(known);
        }
        let run_time_name = type_id.filter(|_| kind == Kind::Class).map(|id| id.run_time_name());
        let name = self.description(module, set).to_owned();
        let links = [Some(self.string(module, name)), run_time_name.map(|name| self.string(module, name)), next];
        let record = module.add_constant(module.zeros(0), 8);
        let mut fields = [self.sets.all[set].key, alternatives[0], alternatives[1]]
            .map(|key| module.number(Type::I64, key))
            .to_vec();
        fields.extend((0..).zip(links).map(|(index, target)| link(module, record, 24 + index * 4, target)));
        fields.extend([kind as u64, self.integrity.is_strict.into()].map(|number| module.number(Type::I16, number)));
        module.set_contents(record, module.packed(fields));
        self.expectations.insert((set, alternatives, next), record);
        Ok(record)
    }

    fn string(&mut self, module: &mut Module, text: String) -> GlobalId {
        *self.strings.entry(text).or_insert_with_key(|text| {
            let string = module.add_constant(module.bytes(&one_line(text)), 1);
            module.globals[string].unnamed_addr = Some(UnnamedAddr::Global);
            string
        })
    }
}

/// Text for a message, as a C string.
pub fn one_line(text: &str) -> Vec<u8> {
    text.replace(char::is_control, "?").bytes().chain([0]).collect()
}

/// What a test is of. A pointer that is called must be a function.
pub fn kind_of(module: &Module, sets: &Sets, test: &Test) -> Kind {
    let set = sets.id(test.set);
    if sets.all[set].kind == Kind::Other && test.call.is_some() && test.intrinsic != Intrinsic::BitsetTest {
        return Kind::Function;
    }
    sets.kind(module, set)
}

/// The distance from a field to a global, or zero for none.
fn link(module: &Module, record: GlobalId, offset: u64, target: Option<GlobalId>) -> Constant {
    let field = module.displaced(module.address_of(record), offset);
    target.map_or(module.number(Type::I32, 0), |target| module.distance(field, module.address_of(target)))
}

fn origin(module: &Module, body: &Body, inst: InstId, function: GlobalId, demangled: &str) -> Origin {
    let text = |name| module.names.lossy(name).into_owned();
    let (symbol, file) = (text(module.globals[function].name), text(module.source_filename));
    let mut origin = Origin { symbol, function: demangled.to_owned(), file, line: 0 };
    let Some(location) = body.location(inst).and_then(|id| module.location_fields(body.locations[id])) else {
        return origin;
    };
    let scope = module.debug_node(location.scope);
    if let Some(file) = scope.and_then(|scope| module.debug_node(scope.reference(Key::File)?)) {
        (origin.file, origin.line) = (text(file.string(Key::Filename)), location.line);
    }
    let scopes = std::iter::successors(scope, |scope| module.debug_node(scope.reference(Key::Scope)?));
    let mut names =
        scopes.take(SCOPE_LIMIT).flat_map(|scope| [scope.string(Key::LinkageName), scope.string(Key::Name)]);
    if let Some(name) = names.find(|name| !name.is_empty()).filter(|_| location.inlined_at.is_some()) {
        (origin.symbol, origin.function) = (text(name), names::demangle(&module.names[name]));
    }
    origin
}
