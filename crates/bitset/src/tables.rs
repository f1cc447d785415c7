//! Moves variables into tables, and gives functions their entries in a jump table.

use std::ops::Range;

use palisade_ir::*;

use crate::build::{Build, variable_mut};
use crate::layout::{self, Packing};
use crate::target::Target;

const TABLE_LIMIT_BYTES: u64 = 1 << 30;

/// A place in a table.
#[derive(Clone, Copy)]
pub struct Spot {
    pub table: GlobalId,
    pub offset: u64,
}

pub struct Group {
    pub items: Vec<usize>,
    pub range: Range<u64>,
}

pub struct Tables {
    /// For each item.
    pub spots: Vec<Spot>,
    pub groups: Vec<Group>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Jumps,
    Constants,
    Variables,
}

#[derive(Default)]
struct Contents {
    pieces: Vec<Constant>,
    size: u64,
    align: Align,
}

impl Spot {
    pub fn address(self, module: &Module) -> Constant {
        module.displaced(module.address_of(self.table), self.offset)
    }
}

impl Tables {
    /// Each variable among the items becomes an alias into its table. A set lists items by index, each with an offset.
    pub fn build(
        module: &mut Module,
        items: &[GlobalId],
        sets: &[Vec<(usize, u64)>],
        packing: Packing,
    ) -> Result<Self> {
        let groups = layout::groups(items.len(), sets);
        let classes = groups.iter().map(|group| classify(module, items, group)).collect::<Result<Vec<_>>>()?;
        let mut tables = Self { spots: vec![Spot { table: GlobalId(0), offset: 0 }; items.len()], groups: Vec::new() };
        for class in
            [Class::Constants, Class::Variables, Class::Jumps].into_iter().filter(|class| classes.contains(class))
        {
            let (table, mut contents) = (add_table(module, class)?, Contents::default());
            for (group, _) in groups.iter().zip(&classes).filter(|row| *row.1 == class) {
                let largest = group.iter().map(|&item| size_of(module, items[item])).max().unwrap_or(0);
                for &item in group {
                    let offset = match class {
                        Class::Jumps => contents.add_jump(module, table, items[item])?,
                        _ => contents.add_variable(module, items[item], packing, largest)?,
                    };
                    tables.spots[item] = Spot { table, offset };
                }
                tables.groups.push(Group { items: group.clone(), range: tables.spots[group[0]].offset..contents.size });
            }
            contents.finish(module, table);
        }
        for (&item, spot) in items.iter().zip(&tables.spots) {
            if module.globals[item].as_variable().is_some() {
                let kind = GlobalKind::Alias { aliasee: spot.address(module) };
                let global = &mut module.globals[item];
                (global.kind, global.comdat, global.align, global.attachments) = (kind, None, None, Vec::new());
            }
        }
        Ok(tables)
    }

    /// The table of a set, and the offsets of its members there, in order and each once.
    pub fn offsets(&self, members: &[(usize, u64)]) -> Option<(GlobalId, Vec<u64>)> {
        let mut offsets: Vec<_> = members.iter().map(|&(item, offset)| self.spots[item].offset + offset).collect();
        offsets.sort_unstable();
        offsets.dedup();
        Some((self.spots[members.first()?.0].table, offsets))
    }
}

fn classify(module: &Module, items: &[GlobalId], group: &[usize]) -> Result<Class> {
    let find = |is_function| {
        group.iter().map(|&item| items[item]).find(|&id| module.globals[id].as_function().is_some() == is_function)
    };
    let mut variables = group.iter().filter_map(|&item| module.globals[items[item]].as_variable());
    match (find(true), find(false)) {
        (Some(function), Some(variable)) => Err(Error::unsupported(format!(
            "sets that join a function, {}, with a variable, {}, are not supported",
            module.display_global(function),
            module.display_global(variable)
        ))),
        (Some(_), None) => Ok(Class::Jumps),
        _ if variables.all(|variable| variable.is_constant) => Ok(Class::Constants),
        _ => Ok(Class::Variables),
    }
}

/// A jump table is the prologue data of a function, which is how IR puts bytes among code.
fn add_table(module: &mut Module, class: Class) -> Result<GlobalId> {
    let (table, name) = if class == Class::Jumps {
        let attributes = module.flags(&[AttrKind::Naked, AttrKind::NoCfCheck, AttrKind::NoInline, AttrKind::NoUnwind]);
        let kind = GlobalKind::Function(Function { attributes, ..Function::default() });
        let table = module.add_global(Global::new(Name::EMPTY, module.types.function(Type::VOID, &[], false), kind))?;
        let mut body = Body::new(&[]);
        let block = body.append_block();
        body.append(block, Op::Unreachable, Type::VOID, &[], Place::NOWHERE);
        module.set_body(table, body);
        (table, "bitset.jumps")
    } else {
        let table = module.add_constant(module.zeros(0), 1);
        variable_mut(&mut module.globals[table]).is_constant = class == Class::Constants;
        (table, if class == Class::Constants { "bitset.constants" } else { "bitset.variables" })
    };
    module.globals[table].linkage = Linkage::Private;
    module.rename_global(table, module.fresh_name(name.as_bytes())).map(|()| table)
}

pub fn size_of(module: &Module, global: GlobalId) -> u64 {
    module.layout(module.globals[global].value_type).map_or(0, |layout| layout.size_bytes)
}

/// At least what the variable would get on its own.
pub fn align_of(module: &Module, variable: GlobalId) -> Align {
    let global = &module.globals[variable];
    let Some(layout) = module.layout(global.value_type) else { return Align::ONE };
    global.align.unwrap_or(layout.preferred_align).max(layout.align)
}

impl Contents {
    fn add_jump(&mut self, module: &Module, table: GlobalId, function: GlobalId) -> Result<u64> {
        let (target, offset) = (Target::of(module)?, self.size);
        let origin = Spot { table, offset: offset + target.distance_origin }.address(module);
        let function = module.constants.intern(Type::PTR, ConstantKind::DsoLocalEquivalent(function));
        let (before, after) = (&target.jump[..target.distance_offset], &target.jump[target.distance_offset + 4..]);
        self.pieces.extend([module.bytes(before), module.distance(origin, function), module.bytes(after)]);
        (self.size, self.align) =
            (offset + target.jump_bytes(), Align::from_bytes(target.jump_bytes()).unwrap_or_default());
        Ok(offset)
    }

    fn add_variable(&mut self, module: &Module, variable: GlobalId, packing: Packing, largest: u64) -> Result<u64> {
        let (size, align) = (size_of(module, variable), align_of(module, variable));
        let offset = self.size.next_multiple_of(align.bytes());
        if offset.saturating_add(size) > TABLE_LIMIT_BYTES {
            return Err(
                Error::unsupported("the members of sets may take at most 1 GiB").at(module.globals[variable].place)
            );
        }
        self.pad(module, offset);
        self.pieces.extend(module.globals[variable].as_variable().and_then(|variable| variable.initializer));
        (self.size, self.align) = (offset + size, self.align.max(align));
        self.pad(module, offset + packing.room(size, largest));
        Ok(offset)
    }

    fn pad(&mut self, module: &Module, end: u64) {
        self.pieces.extend((end > self.size).then(|| module.zeros(end - self.size)));
        self.size = end;
    }

    fn finish(self, module: &mut Module, table: GlobalId) {
        let contents = module.packed(self.pieces);
        module.globals[table].align = Some(self.align);
        match module.globals[table].as_function_mut() {
            Some(function) => function.prologue = Some(contents),
            None => module.set_contents(table, contents),
        }
    }
}
