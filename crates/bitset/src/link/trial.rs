//! From the outcome of a trial link to the object that holds the tables.

use object::{Object, ObjectSection, ObjectSymbol};
use palisade_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::directory::{self, Directory};
use crate::build::{Build, hide, mark_as_checked};
use crate::copy::{Copier, sibling};
use crate::form::{Bits, share_bytes};
use crate::layout::Packing;
use crate::record::{self, Binding, Member, Record, Shape, Symbol};
use crate::runtime::Parts;
use crate::tables::Tables;
use crate::target::{Protection, Target};

pub struct Trial<'a> {
    records: Vec<Record>,
    /// Local symbols may share a name.
    symbols: FxHashMap<&'a [u8], Vec<Definition>>,
    range_count: usize,
}

#[derive(Clone, Copy)]
struct Definition {
    address: u64,
    is_local: bool,
    is_weak: bool,
}

/// A member that is part of the program.
struct Chosen<'a> {
    unit: usize,
    member: &'a Member,
    /// A weak definition came first and took the name of this strong one, which must get it back.
    is_usurped: bool,
}

type Members = Vec<(usize, u64)>;

impl<'a> Trial<'a> {
    /// `image` is the program or library, with its symbol table.
    pub fn read(image: &'a [u8]) -> Result<Self> {
        let file = super::parse(image)?;
        let records = file.section_by_name(record::SECTION).and_then(|section| section.data().ok());
        let records = Record::read_all(records.unwrap_or_default())?;
        let mut symbols = FxHashMap::<_, Vec<_>>::default();
        for symbol in file.symbols().filter(|symbol| symbol.section_index().is_some()) {
            let definition =
                Definition { address: symbol.address(), is_local: symbol.is_local(), is_weak: symbol.is_weak() };
            symbols.entry(symbol.name_bytes().unwrap_or_default()).or_default().push(definition);
        }
        let trial = Self { records, symbols, range_count: directory::checked_ranges(&file).count() };
        trial.check_units().map(|()| trial)
    }

    fn check_units(&self) -> Result<()> {
        let has_symbols = !self.definitions(super::MARKER.as_bytes()).is_empty();
        if self.records.is_empty() && self.symbols.keys().any(|name| name.starts_with(b"__palisade_set_")) {
            return Err(Error::unsupported(format!("the link discards {}, which bit sets need", record::SECTION)));
        }
        if !self.records.is_empty() && !has_symbols {
            return Err(Error::unsupported("the link discards the symbol table, which bit sets need"));
        }
        let mut names = FxHashSet::default();
        let locals = |record: &&Record| record.members.iter().position(|member| member.binding == Binding::Local);
        let mut firsts = self.records.iter().filter_map(|record| Some((record, &record.members[locals(&record)?])));
        match firsts.find(|(_, member)| !names.insert(&member.symbols[0].name)).map(|row| row.0) {
            Some(twin) => Err(Error::unsupported(format!(
                "two objects were compiled alike from {}, so their local members of sets cannot be told apart",
                String::from_utf8_lossy(&twin.source)
            ))),
            None => Ok(()),
        }
    }

    /// Whether no object with a record took part after all.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// For a link that takes the first of several definitions. The trial cannot show which that is, if one is a member
    /// and so has been made weak.
    pub fn check_rivals(&self) -> Result<()> {
        let is_strong = |symbol: &&Symbol| self.definitions(&symbol.name).iter().any(|rival| !rival.is_weak);
        let mut usurped = self.choose().into_iter().filter(|chosen| chosen.is_usurped);
        usurped.find_map(|chosen| chosen.member.symbols.iter().find(is_strong)).map_or(Ok(()), |symbol| {
            Err(Error::unsupported(format!(
                "{} is defined both with and without checks, which is not supported with --allow-multiple-definition",
                String::from_utf8_lossy(&symbol.name)
            )))
        })
    }

    /// Finishes the output of the real link.
    pub fn seal(&self, image: &mut Vec<u8>) -> Result<()> {
        super::seal::seal(image, self.is_checked().then(|| directory::range_capacity(self.range_count)))
    }

    /// Whether the tables have a directory.
    fn is_checked(&self) -> bool {
        self.records.iter().any(|record| record.is_checked)
    }

    fn definitions(&self, name: &[u8]) -> &[Definition] {
        self.symbols.get(name).map_or(&[], Vec::as_slice)
    }

    /// The strong definitions that were collected as garbage, perhaps only because a weak one had taken their name.
    /// The trial must be repeated with these symbols kept.
    pub fn lost_symbols(&self) -> Vec<Vec<u8>> {
        let members = self.records.iter().flat_map(|record| &record.members);
        let strong = members.filter(|member| member.binding == Binding::Strong);
        let named =
            strong.filter(|member| member.symbols.iter().any(|symbol| !self.definitions(&symbol.name).is_empty()));
        named.map(|member| member.symbols[0].original()).filter(|name| self.definitions(name).is_empty()).collect()
    }

    /// Of the members with one name, the linker takes a strong one, or else the first.
    fn choose(&self) -> Vec<Chosen<'_>> {
        let all = || {
            self.records
                .iter()
                .enumerate()
                .flat_map(|(unit, record)| record.members.iter().map(move |member| (unit, member)))
        };
        let strong: FxHashSet<_> =
            all().filter(|row| row.1.binding == Binding::Strong).map(|row| &row.1.symbols[0].name).collect();
        let mut seen = FxHashSet::default();
        let choose = |(unit, member): (usize, &'_ Member)| {
            let (name, is_strong) = (&member.symbols[0].name, member.binding == Binding::Strong);
            let original = self.definitions(&member.symbols[0].original()).first()?.address;
            let is_usurped = member.symbols.iter().any(|symbol| {
                let rivals = self.definitions(&symbol.name);
                !rivals.is_empty() && rivals.iter().all(|rival| rival.address != original + symbol.offset)
            });
            (is_strong || !(is_usurped || strong.contains(name))).then_some((unit, is_usurped))
        };
        let chosen =
            all().filter_map(|row| choose(row).map(|(unit, is_usurped)| Chosen { unit, member: row.1, is_usurped }));
        chosen.filter(|chosen| seen.insert(&chosen.member.symbols[0].name)).collect()
    }

    /// Bitcode for the run-time support, which must precede the C library, and for the tables, which must come last.
    pub fn tables(&self) -> Result<[Vec<u8>; 2]> {
        let mut module = sibling(&super::variables(&self.records[0])?);
        self.records.iter().fold(Protection::all(), |common, record| common & record.protection).declare(&mut module);
        let mut seen = FxHashSet::default();
        let tests: Vec<_> =
            self.records.iter().flat_map(|record| &record.tests).filter(|&test| seen.insert(test)).copied().collect();
        let (placed, others): (Vec<_>, Vec<_>) = self.choose().into_iter().partition(self.needs_place(&tests));
        let items = self.import(&mut module, &placed)?;
        let (sets, set_indices) = gather_sets(&tests, &placed);
        // With a fixed shift, padding would only lengthen the bits.
        let tables = Tables::build(&mut module, &items, &sets, Packing::Tight)?;
        add_descriptors(&mut module, &tests, |key| tables.offsets(&sets[set_indices[&key]]))?;

        let mut directory = Directory::default();
        for ((Chosen { member, .. }, spot), &item) in placed.iter().zip(&tables.spots).zip(&items) {
            let address = spot.address(&module);
            member.symbols.iter().try_for_each(|symbol| self.take_over(&mut module, member, symbol, address))?;
            let original = member.is_function.then(|| module.address_of(item));
            directory.add(&module, member, &Vec::from_iter([address].into_iter().chain(original)));
        }
        for Chosen { member, .. } in others {
            let original = declare_original(&mut module, member)?;
            directory.add(&module, member, &[module.address_of(original)]);
        }
        for group in tables.groups.iter().filter(|group| !placed[group.items[0]].member.is_function) {
            let table = module.address_of(tables.spots[group.items[0]].table);
            directory.add_end(module.displaced(table, group.range.end));
        }
        let parts: Parts = self.records.iter().map(|record| record.support).collect();
        if self.is_checked() {
            directory.finish(&mut module, self.range_count, !parts.is_empty())?;
            mark_as_checked(&mut module);
        }
        Ok([super::support(&module, parts)?, palisade_bitcode::write(&module)?])
    }

    /// A function needs an entry only if an inline test may meet its address. Others keep their own.
    fn needs_place(&self, tests: &[(u64, Shape)]) -> impl Fn(&Chosen) -> bool {
        let taken: FxHashSet<_> = self.records.iter().flat_map(|record| &record.taken).collect();
        let tested: FxHashSet<_> = tests.iter().map(|test| test.0).collect();
        let exact: FxHashSet<_> = tests.iter().filter(|test| test.1 == Shape::Exact).map(|test| test.0).collect();
        move |&Chosen { member, is_usurped, .. }| {
            let sets = if taken.contains(&member.symbols[0].name) && !member.keeps_address { &tested } else { &exact };
            !member.is_function || is_usurped || member.sets.iter().any(|set| sets.contains(&set.0))
        }
    }

    /// Copies the variables, and declares the functions.
    fn import(&self, module: &mut Module, members: &[Chosen]) -> Result<Vec<GlobalId>> {
        let mut items = Vec::new();
        for members in members.chunk_by(|first, second| first.unit == second.unit) {
            let from = super::variables(&self.records[members[0].unit])?;
            let name = |id| from.global_name(id).to_vec();
            let mut copier = Copier::new(&from, &name);
            for Chosen { member, .. } in members {
                let lacking = || Error::invalid(format!("the section {} of an object lacks a member", record::SECTION));
                items.push(match member.is_function {
                    true => declare_original(module, member)?,
                    false => copier.variable(module, from.find_global(&member.symbols[0].name).ok_or_else(lacking)?)?,
                });
            }
        }
        Ok(items)
    }

    /// Defines one of a member's symbols in the tables. It is exported only if the trial exported it.
    fn take_over(&self, module: &mut Module, member: &Member, symbol: &Symbol, start: Constant) -> Result<()> {
        let size = if member.is_function { Target::of(module)?.jump_bytes() } else { symbol.size };
        let (ty, aliasee) = (module.types.array(Type::I8, size), module.displaced(start, symbol.offset));
        let id = module.find_global(&symbol.name).map_or_else(|| module.add_alias(&symbol.name, ty, aliasee), Ok)?;
        let is_exported = self.definitions(&symbol.name).iter().any(|definition| !definition.is_local);
        let visibility = if is_exported { symbol.visibility } else { Visibility::Hidden };
        let global = &mut module.globals[id];
        *global = Global { visibility, ..Global::new(global.name, ty, GlobalKind::Alias { aliasee }) };
        Ok(())
    }
}

fn declare_original(module: &mut Module, member: &Member) -> Result<GlobalId> {
    let name = module.names.intern(member.symbols[0].original());
    let mut global =
        Global::new(name, module.types.function(Type::VOID, &[], false), GlobalKind::Function(Function::default()));
    hide(&mut global, Linkage::External);
    module.global_named(name).map_or_else(|| module.add_global(global), Ok)
}

/// The members of each set that is tested, and its index by key.
fn gather_sets(tests: &[(u64, Shape)], members: &[Chosen]) -> (Vec<Members>, FxHashMap<u64, usize>) {
    let mut indices = FxHashMap::default();
    for &(key, _) in tests {
        let next = indices.len();
        indices.entry(key).or_insert(next);
    }
    let mut sets = vec![Vec::new(); indices.len()];
    for (item, chosen) in members.iter().enumerate() {
        for (index, offset) in chosen.member.sets.iter().filter_map(|(key, offset)| Some((*indices.get(key)?, *offset)))
        {
            sets[index].push((item, offset));
        }
    }
    (sets, indices)
}

/// Where a test's code cannot express a whole set, its descriptor has a part. The run-time support knows the rest.
fn add_descriptors(
    module: &mut Module,
    tests: &[(u64, Shape)],
    offsets: impl Fn(u64) -> Option<(GlobalId, Vec<u64>)>,
) -> Result<()> {
    let (word, word_bytes, jump_bytes) = (module.word(), module.word_bytes(), Target::of(module)?.jump_bytes());
    let bits_of = |&(key, shape)| {
        offsets(key).map(|(table, offsets)| match shape {
            Shape::Exact => Bits::exact(table, &offsets),
            Shape::Words => Bits::with_shift(table, &offsets, word_bytes.ilog2()),
            Shape::Jumps => Bits::longest_run(table, &offsets, jump_bytes.ilog2()),
        })
    };
    let all: Vec<_> = tests.iter().map(bits_of).collect();
    let with_arrays: Vec<_> =
        tests.iter().zip(&all).filter(|row| row.0.1 == Shape::Exact).flat_map(|row| row.1).collect();
    let mut arrays = share_bytes(module, &with_arrays)?.into_iter();
    for (&(key, shape), bits) in tests.iter().zip(&all) {
        let descriptor = module.add_constant(module.zeros(0), word_bytes);
        module.rename_global(descriptor, module.names.intern(shape.descriptor_symbol(key)))?;
        hide(&mut module.globals[descriptor], Linkage::External);
        // A test without a branch reads the first byte even of an empty set's array.
        let nowhere = module.address_of(descriptor);
        let array = bits.as_ref().filter(|_| shape == Shape::Exact).and_then(|_| arrays.next());
        let no_array = if shape == Shape::Exact { nowhere } else { module.constants.zero(Type::PTR) };
        let (array, mask) = array.unwrap_or((no_array, 0));
        let (start, count, shift) =
            bits.as_ref().map_or((nowhere, 0, 0), |bits| (bits.start.address(module), bits.count(), bits.shift));
        let number = |number| module.number(word, number);
        let mut fields = vec![start, number(count), array, number(mask.into()), number(shift.into())];
        if shape == Shape::Words {
            let mut bytes = vec![0; count.max(1) as usize];
            bits.iter().flat_map(|bits| &bits.ones).for_each(|&one| bytes[one as usize] = 1);
            fields.push(module.bytes(&bytes));
        }
        module.set_contents(descriptor, module.packed(fields));
    }
    Ok(())
}
