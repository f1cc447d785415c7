//! Lowers the sets of a module that is one of several in a program.
//!
//! The object stays complete: it defines its members and its descriptors, but weakly, so that the object of the link
//! step can replace them. A trial link therefore pulls in and keeps exactly what the real one needs.

use std::collections::{BTreeMap, BTreeSet};

use palisade_ir::*;

use crate::build::{Build, forget, hide, locate, mark_as_checked, symbol_name};
use crate::compatible;
use crate::copy::{Copier, sibling};
use crate::form::{Form, Operand, Span};
use crate::names::{self, Language, UNTYPED, UNTYPED_METHOD};
use crate::record::{self, Binding, DESCRIPTOR_WORDS, Field, Member, Record, Shape, Symbol};
use crate::redirect::Redirection;
use crate::rewrite::{self, Forms, Scope};
use crate::sets::{Kind, SetId, Spelling, check_member, refusal};
use crate::survey::Survey;
use crate::tables::size_of;
use crate::target::{Protection, Target};
use crate::{Integrity, link};

/// Every entry of a jump table is aligned at least this well.
const ENTRY_ALIGN_BYTES: u64 = 8;

/// `contents` is what the module was read from. It tells the unit's local names from those of other units.
pub fn lower_unit(module: &mut Module, contents: &[&[u8]], integrity: Option<&Integrity>) -> Result<()> {
    let unit = contents
        .iter()
        .fold(0, |unit: u64, bytes| names::key("unit", [&unit.to_le_bytes()[..], &md5::compute(bytes).0].concat()));
    let mut survey = Survey::new(module, unit, integrity)?;
    let needed = rewrite::needed_forms(module, &survey);
    let has_constants = module.globals.iter().any(Global::is_bitset);
    let is_for_optimiser = module.find_named_metadata("llvm.ident").is_some() && !crate::has_checks(module);
    if integrity.is_none() && needed.is_empty() && !has_constants && is_for_optimiser {
        return rewrite::run(module, survey, &Forms::default(), None, Scope::Unit).map(drop);
    }

    let source = module.names[module.source_filename].to_vec();
    let mut record = Record {
        unit,
        source,
        is_checked: integrity.is_some(),
        protection: Protection::of(module),
        ..Record::default()
    };
    let members = members(module, &mut survey, integrity.is_some())?;
    let taken = module.globals.ids().filter(|&id| survey.is_taken[id] && module.globals[id].as_function().is_some());
    record.taken = taken.map(|id| shared_name(module, unit, id)).collect();
    record.tests = needed.iter().map(|&(set, shape)| (survey.sets.all[set].key, shape)).collect();
    let ids: Vec<_> = members.keys().copied().collect();
    record.members = describe_members(module, unit, members);

    make_replaceable(module, &mut survey, unit, &ids, &mut record.members)?;
    record.variables = copy_variables(module, unit, &ids)?;
    let forms = add_descriptors(module, &needed, &record.tests)?;
    record.support = rewrite::run(module, survey, &forms, integrity, Scope::Unit)?;
    module.globals.iter_mut().filter(|global| global.is_bitset()).for_each(forget);
    if record.is_checked {
        mark_as_checked(module);
    }
    add_record(module, &record)
}

#[derive(Default)]
struct Membership {
    sets: Vec<(u64, u64)>,
    /// The type of a function, for messages.
    type_name: Option<String>,
}

/// The definitions that the link step must know of.
fn members(module: &Module, survey: &mut Survey, is_checked: bool) -> Result<BTreeMap<GlobalId, Membership>> {
    let mut members = BTreeMap::<_, Membership>::new();
    for (id, set) in survey.sets.all.entries() {
        let mut type_name = None;
        for &(member, offset) in &set.members {
            let global = &module.globals[member];
            if matches!(set.spelling, Spelling::Constant(_)) {
                if !global.is_emitted() {
                    return Err(refusal(module, member, "is defined in another module"));
                }
                survey.is_taken[member] = true;
            }
            let is_unreachable =
                global.as_function().is_some() && global.linkage.is_local() && !survey.is_taken[member];
            if !global.is_emitted() || is_unreachable {
                continue;
            }
            check_member(module, member, offset)?;
            let membership = members.entry(member).or_default();
            membership.sets.push((set.key, offset));
            if is_checked && matches!(set.spelling, Spelling::Node(_)) {
                membership
                    .sets
                    .extend(compatible::local_member_key(module, &survey.sets, member).map(|key| (key, offset)));
            }
            if matches!(set.kind, Kind::Function | Kind::Method) && membership.type_name.is_none() {
                membership.type_name = Some(type_name.get_or_insert_with(|| survey.sets.describe(module, id)).clone());
                let keys = compatible::member_keys(module, &survey.sets, member, set.spelling);
                membership.sets.extend(keys.into_iter().map(|key| (key, 0)));
            }
        }
    }
    for (id, global) in
        module.globals.entries().filter(|row| is_checked && row.1.as_function().is_some() && row.1.is_emitted())
    {
        // Clang says of virtual functions, constructors and destructors that their addresses do not matter.
        let may_be_taken_elsewhere = !global.linkage.is_local() && global.unnamed_addr != Some(UnnamedAddr::Global);
        let is_cxx = survey.sets.language == Language::C && module.global_name(id).starts_with(b"_Z");
        if survey.is_exposed[id] || may_be_taken_elsewhere || (!is_cxx && !global.linkage.is_local()) {
            let is_method = is_cxx && global.unnamed_addr != Some(UnnamedAddr::Global);
            let key = if is_method { UNTYPED_METHOD } else { UNTYPED };
            members.entry(id).or_insert_with(|| Membership { sets: vec![(key, 0)], type_name: None });
        }
    }
    Ok(members)
}

/// The symbol by which other objects can refer to a global.
fn shared_name(module: &Module, unit: u64, id: GlobalId) -> Vec<u8> {
    let name = symbol_name(module, id);
    let is_own = module.globals[id].linkage.is_local() || name.is_empty();
    if is_own { [name, format!("{}{}", record::local_infix(unit), id.0).as_bytes()].concat() } else { name.to_vec() }
}

fn symbol(module: &Module, unit: u64, id: GlobalId, offset: u64) -> Symbol {
    let global = &module.globals[id];
    let visibility = if global.linkage.is_local() { Visibility::Hidden } else { global.visibility };
    Symbol { name: shared_name(module, unit, id), offset, size: size_of(module, id), visibility }
}

fn describe_members(module: &Module, unit: u64, members: BTreeMap<GlobalId, Membership>) -> Vec<Member> {
    let versioned = versioned_symbols(module);
    let describe = |(id, Membership { sets, type_name })| {
        let (global, name): (&Global, _) = (&module.globals[id], names::demangle(module.global_name(id)));
        let binding = match global.linkage {
            linkage if linkage.is_local() || global.name.is_empty() => Binding::Local,
            linkage if linkage.is_weak() => Binding::Weak,
            _ => Binding::Strong,
        };
        let description = type_name.map_or(name.clone(), |ty| format!("{name}, of type {ty}")).into_bytes();
        let (symbols, is_function) = (vec![symbol(module, unit, id, 0)], global.as_function().is_some());
        let is_placed =
            !global.section.is_empty() || global.align.is_some_and(|align| align.bytes() > ENTRY_ALIGN_BYTES);
        let keeps_address = is_function && (is_placed || versioned.contains(symbol_name(module, id)));
        Member { symbols, is_function, keeps_address, binding, description, sets }
    };
    members.into_iter().map(describe).collect()
}

/// The first operand of each `.symver`. The assembler gives such a function another name, which no table takes over.
fn versioned_symbols(module: &Module) -> BTreeSet<&[u8]> {
    let statements = module.assembly.split(|byte| b"\n;".contains(byte));
    let operands =
        statements.filter_map(|line| line.trim_ascii().strip_prefix(b".symver")?.split(|&byte| byte == b',').next());
    operands.map(<[u8]>::trim_ascii).collect()
}

/// Gives each member and each of its aliases a weak symbol, through which all uses of its address then go.
fn make_replaceable(
    module: &mut Module,
    survey: &mut Survey,
    unit: u64,
    ids: &[GlobalId],
    members: &mut [Member],
) -> Result<()> {
    let (mut redirection, end, mut addresses) = (Redirection::default(), module.globals.next_id(), Vec::new());
    let is_executable = module.flag_number("PIE Level").is_some_and(|level| level != 0);
    for (&id, member) in ids.iter().zip(&*members) {
        let linkage = if member.binding == Binding::Strong { Linkage::External } else { Linkage::Weak };
        add_hidden_alias(module, &member.symbols[0].original(), id, linkage)?;
        let mut public = id;
        if member.binding == Binding::Local {
            public = add_hidden_alias(module, &member.symbols[0].name, id, Linkage::Weak)?;
            redirection.add(id, module.address_of(public));
        }
        weaken(&mut module.globals[public], is_executable);
        addresses.push(module.address_of(public));
    }
    for id in module.globals.ids().take(end.index()) {
        let GlobalKind::Alias { aliasee } = module.globals[id].kind else { continue };
        let Some((base, offset)) = locate(module, aliasee) else { continue };
        let Ok(index) = ids.binary_search(&base) else { continue };
        // An alias may not lead through another that is weak.
        module.globals[id].kind = GlobalKind::Alias { aliasee: module.displaced(module.address_of(base), offset) };
        if module.globals[id].linkage.is_local() {
            redirection.add(id, module.displaced(addresses[index], offset));
        } else if !module.globals[id].linkage.is_weak() || members[index].binding == Binding::Weak {
            members[index].symbols.push(symbol(module, unit, id, offset));
            weaken(&mut module.globals[id], is_executable);
        }
    }
    redirection.apply(module, &mut survey.functions, end);
    Ok(())
}

fn add_hidden_alias(module: &mut Module, name: &[u8], id: GlobalId, linkage: Linkage) -> Result<GlobalId> {
    // Without a size, it is not the name that debuggers and profilers choose for the address.
    let alias = module.add_alias(name, module.types.array(Type::I8, 0), module.address_of(id))?;
    hide(&mut module.globals[alias], linkage);
    Ok(alias)
}

/// Code in a shared library cannot refer directly to a weak symbol that the library exports.
fn weaken(global: &mut Global, is_executable: bool) {
    if global.linkage == Linkage::External {
        global.linkage = Linkage::Weak;
        global.dso_local &= is_executable;
    }
}

/// A module of the members that are variables. What they refer to gets a symbol, if it had none.
fn copy_variables(module: &mut Module, unit: u64, members: &[GlobalId]) -> Result<Vec<u8>> {
    let (mut copy, name) = (sibling(module), |id| shared_name(module, unit, id));
    let mut copier = Copier::new(module, &name);
    for &id in members.iter().filter(|&&id| module.globals[id].as_variable().is_some()) {
        copier.variable(&mut copy, id).map_err(|error| error.at(module.globals[id].place))?;
    }
    for id in copier.locals {
        let name = shared_name(module, unit, id);
        if module.find_global(&name).is_none() {
            add_hidden_alias(module, &name, id, Linkage::Weak)?;
        }
    }
    palisade_bitcode::write(&copy)
}

/// Until the link step replaces them, all descriptors are that of an empty set.
fn add_descriptors(module: &mut Module, needed: &[(SetId, Shape)], tests: &[(u64, Shape)]) -> Result<Forms> {
    let (word, word_bytes, mut forms, mut empty) = (module.word(), module.word_bytes(), Forms::default(), None);
    for (&use_key, &(key, shape)) in needed.iter().zip(tests) {
        let empty = *empty
            .get_or_insert_with(|| module.add_constant(module.zeros(DESCRIPTOR_WORDS * word_bytes + 1), word_bytes));
        let descriptor = add_hidden_alias(module, shape.descriptor_symbol(key).as_bytes(), empty, Linkage::Weak)?;
        let field =
            |field: Field| Operand::At(module.displaced(module.address_of(descriptor), field as u64 * word_bytes));
        let step = |bytes: u64| Operand::Known(module.number(word, bytes.ilog2().into()));
        let span = |shift| Span { start: field(Field::Start), shift, count: field(Field::Count) };
        let form = match shape {
            Shape::Exact => Form::Bytes {
                span: span(field(Field::Shift)),
                array: field(Field::Array),
                mask: Some(field(Field::Mask)),
            },
            Shape::Words => {
                let array = module.displaced(module.address_of(descriptor), DESCRIPTOR_WORDS * word_bytes);
                Form::Bytes { span: span(step(word_bytes)), array: Operand::Known(array), mask: None }
            }
            // Entries are wider only if every unit has the protection, which the link alone can tell.
            Shape::Jumps if Protection::of(module).contains(Protection::BRANCH) => {
                Form::Range(span(field(Field::Shift)))
            }
            Shape::Jumps => Form::Range(span(step(Target::of(module)?.jump_bytes()))),
        };
        forms.insert(use_key, form);
    }
    Ok(forms)
}

/// Also refers to a symbol that only the link step defines, so that a link without it fails.
fn add_record(module: &mut Module, record: &Record) -> Result<()> {
    let section = module.add_constant(module.bytes(&record.write()), 1);
    module.globals[section].section = module.names.intern(record::SECTION);
    let marker = module.declare(link::MARKER, module.types.function(Type::VOID, &[], false))?;
    hide(&mut module.globals[marker], Linkage::External);
    let reference = module.add_constant(module.zeros(0), 4);
    module.set_contents(reference, module.distance(module.address_of(reference), module.address_of(marker)));
    module.rename_global(reference, module.fresh_name(b"bitset.link"))?;
    module.add_to_used(reference)
}
