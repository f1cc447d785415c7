//! Lowers the sets of a module that holds all their members.

use std::fmt::{self, Display};

use palisade_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::build::{Build, forget, symbol_name};
use crate::form::{Bits, Form, Operand, Span, share_bytes};
use crate::layout::Packing;
use crate::redirect::Redirection;
use crate::rewrite::{self, Forms, Scope};
use crate::sets::{SetId, Spelling, check_member};
use crate::survey::Survey;
use crate::tables::{Spot, Tables};
use crate::target::Target;
use crate::uses::INTRINSICS;
use crate::{Integrity, runtime};

/// The layout and the bits that were chosen.
#[derive(Default)]
pub struct Summary {
    groups: Vec<GroupSummary>,
    empty_sets: Vec<String>,
    /// Declarations that nothing uses any more.
    leftovers: Vec<GlobalId>,
}

/// Offsets count from the start of the group.
struct GroupSummary {
    size: u64,
    members: Vec<(u64, String)>,
    sets: Vec<(String, Form, Vec<u64>)>,
}

pub fn lower_whole(module: &mut Module, packing: Packing, integrity: Option<&Integrity>) -> Result<Summary> {
    let mut survey = Survey::new(module, 0, integrity)?;
    // Functions are about to be renamed, and the text of a body refers to them by name.
    survey.functions.iter().for_each(|function| module.set_body(function.id, Body::default()));
    module.load_bodies()?;
    let needed = rewrite::needed_forms(module, &survey);
    let (ids, items, members) = choose_members(module, &survey, needed.iter().map(|key| key.0).collect())?;
    let names: Vec<_> = items.iter().map(|&item| module.display_global(item).to_string()).collect();
    let set_names: Vec<_> = ids.iter().map(|&id| survey.sets.describe(module, id)).collect();

    let tables = Tables::build(module, &items, &members, packing)?;
    send_addresses_to_entries(module, &mut survey, &items, &tables)?;
    let forms = choose_forms(module, &tables, &members)?;
    let mut summary = Summary::new(&tables, &names, set_names.into_iter().zip(&members).zip(&forms));
    let by_set: FxHashMap<_, _> = ids.into_iter().zip(forms).collect();
    let forms: Forms = needed.into_iter().map(|key| (key, by_set[&key.0])).collect();
    let parts = rewrite::run(module, survey, &forms, integrity, Scope::Whole)?;

    let intrinsics = INTRINSICS.iter().filter_map(|intrinsic| module.find_global(format!("llvm.{}", intrinsic.name())));
    summary.leftovers = module.globals.ids().filter(|&id| module.globals[id].is_bitset()).chain(intrinsics).collect();
    summary.leftovers.iter().for_each(|&id| forget(&mut module.globals[id]));
    if !parts.is_empty() {
        runtime::link_into(module, parts)?;
        summary.leftovers.clear();
    }
    Ok(summary)
}

/// Removes what [`lower_whole`] has left without use, which renumbers the globals.
pub fn remove_leftovers(module: &mut Module, summary: &Summary) -> Result<()> {
    let leftovers: FxHashSet<_> = summary.leftovers.iter().collect();
    let kind = module.names.intern("type");
    module.globals.iter_mut().for_each(|global| global.attachments.retain(|attachment| attachment.kind != kind));
    module.retain_globals(|id| !leftovers.contains(&id))
}

type Members = Vec<(usize, u64)>;

/// The sets that are tested or are constants, the globals in them, and each set's members among those.
fn choose_members(
    module: &Module,
    survey: &Survey,
    tested: FxHashSet<SetId>,
) -> Result<(Vec<SetId>, Vec<GlobalId>, Vec<Members>)> {
    let is_listed = |id: SetId| matches!(survey.sets.all[id].spelling, Spelling::Constant(_));
    let ids: Vec<_> = survey.sets.all.ids().filter(|&id| tested.contains(&id) || is_listed(id)).collect();
    let is_reachable = |id: GlobalId| {
        let global = &module.globals[id];
        survey.is_taken[id] || global.as_variable().is_some() || (global.is_emitted() && !global.linkage.is_local())
    };
    let (mut items, mut indices, mut all) = (Vec::new(), FxHashMap::default(), Vec::new());
    for &id in &ids {
        let mut members = Vec::new();
        for &(global, offset) in survey.sets.all[id].members.iter().filter(|row| is_listed(id) || is_reachable(row.0)) {
            check_member(module, global, offset)?;
            let index = *indices.entry(global).or_insert(items.len());
            items.extend((index == items.len()).then_some(global));
            members.push((index, offset));
        }
        all.push(members);
    }
    Ok((ids, items, all))
}

/// A function's entry in the jump table becomes its address, and takes over its name if other objects can see that.
fn send_addresses_to_entries(
    module: &mut Module,
    survey: &mut Survey,
    items: &[GlobalId],
    tables: &Tables,
) -> Result<()> {
    let (mut redirection, end) = (Redirection::default(), module.globals.next_id());
    let mut new_names = Vec::new();
    for (&id, spot) in items.iter().zip(&tables.spots).filter(|row| module.globals[*row.0].as_function().is_some()) {
        redirection.add(id, spot.address(module));
        new_names
            .extend((module.globals[id].is_emitted() && !module.globals[id].linkage.is_local()).then_some((id, *spot)));
    }
    redirection.apply(module, &mut survey.functions, end);
    for id in module.globals.ids() {
        if let GlobalKind::Alias { aliasee } = module.globals[id].kind {
            module.globals[id].kind = GlobalKind::Alias { aliasee: redirection.constant(module, aliasee) };
        }
    }
    new_names.into_iter().try_for_each(|(id, spot)| hand_over_name(module, id, spot))
}

fn hand_over_name(module: &mut Module, function: GlobalId, entry: Spot) -> Result<()> {
    let Global { name, linkage, visibility, dso_local, .. } = module.globals[function];
    module.rename_global(function, module.fresh_name(&[symbol_name(module, function), b".cfi"].concat()))?;
    let body = &mut module.globals[function];
    (body.linkage, body.visibility, body.comdat, body.dll_storage) =
        (Linkage::Internal, Visibility::Default, None, None);
    let ty = module.types.array(Type::I8, Target::of(module)?.jump_bytes());
    let alias = Global::new(name, ty, GlobalKind::Alias { aliasee: entry.address(module) });
    module.add_global(Global { linkage, visibility, dso_local, ..alias }).map(drop)
}

/// The cheapest form for each set.
fn choose_forms(module: &mut Module, tables: &Tables, sets: &[Members]) -> Result<Vec<Form>> {
    let bits = sets.iter().map(|members| tables.offsets(members).map(|(table, offsets)| Bits::exact(table, &offsets)));
    let all: Vec<_> = bits.collect();
    let word_bits = module.word_bytes() * 8;
    let large: Vec<_> = all.iter().flatten().filter(|bits| !bits.is_full() && bits.count() > word_bits).collect();
    let mut arrays = share_bytes(module, &large)?.into_iter();
    let choose = |bits: &Option<Bits>| {
        let Some(bits) = bits else { return Form::Empty };
        let (start, known) =
            (bits.start.address(module), |number| Operand::Known(module.number(module.word(), number)));
        let span = Span {
            start: Operand::Known(module.as_word(start)),
            shift: known(bits.shift.into()),
            count: known(bits.count()),
        };
        match bits.count() {
            1 => Form::Single(start),
            _ if bits.is_full() => Form::Range(span),
            count if count <= word_bits => {
                Form::Immediate(span, module.number(module.word(), bits.ones.iter().map(|one| 1 << one).sum()))
            }
            _ => {
                let (array, mask) = arrays.next().expect("a place for each large set");
                Form::Bytes {
                    span,
                    array: Operand::Known(array),
                    mask: Some(Operand::Known(module.number(Type::I8, mask.into()))),
                }
            }
        }
    };
    Ok(all.iter().map(choose).collect())
}

impl Summary {
    fn new<'a>(
        tables: &Tables,
        names: &[String],
        sets: impl Iterator<Item = ((String, &'a Members), &'a Form)>,
    ) -> Self {
        let (mut summary, mut group_of) = (Self::default(), vec![0; names.len()]);
        for (index, group) in tables.groups.iter().enumerate() {
            group.items.iter().for_each(|&item| group_of[item] = index);
            let members =
                group.items.iter().map(|&item| (tables.spots[item].offset - group.range.start, names[item].clone()));
            let size = group.range.end - group.range.start;
            summary.groups.push(GroupSummary { size, members: members.collect(), sets: Vec::new() });
        }
        for ((name, members), &form) in sets {
            let Some((_, offsets)) = tables.offsets(members) else {
                summary.empty_sets.push(name);
                continue;
            };
            let group = group_of[members[0].0];
            let offsets = offsets.iter().map(|offset| offset - tables.groups[group].range.start).collect();
            summary.groups[group].sets.push((name, form, offsets));
        }
        summary
    }
}

/// A set is shown as a vector over its whole group, with a bit for each step that the group's offsets allow.
impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, group) in self.groups.iter().enumerate() {
            let offsets = || group.sets.iter().flat_map(|set| &set.2);
            let step = 1 << offsets().fold(group.size, |all, offset| all | offset).trailing_zeros();
            let end = offsets().map(|offset| offset + 1).fold(group.size, u64::max);
            writeln!(f, "group {index}: {} bytes, a bit for every {step}", group.size)?;
            group.members.iter().try_for_each(|(offset, name)| writeln!(f, "  {offset:>6}  {name}"))?;
            for (name, form, offsets) in &group.sets {
                let bit = |offset| if offsets.binary_search(&offset).is_ok() { "1" } else { "0" };
                let bits: Vec<_> = (0..end).step_by(step).map(bit).collect();
                writeln!(f, "  {name} = {{{}}}  test: {}", bits.join(","), form.name())?;
            }
        }
        self.empty_sets.iter().try_for_each(|name| writeln!(f, "{name} = {{}}  test: {}", Form::Empty.name()))
    }
}
