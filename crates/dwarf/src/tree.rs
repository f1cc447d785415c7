//! The debugging information entries of all units, and their encoding as `.debug_info` and `.debug_abbrev`.
//!
//! An entry is made empty, so that others can refer to it. Later it is opened, once, and given all its attributes,
//! which are encoded there and then. Writing the tree is little more than copying. gimli's own tree would allocate
//! for each entry, and recurse to write.

use std::ops::Range;

use gimli::{DwAt, DwForm, DwTag};
use palisade_ir::{Table, define_id};
use rustc_hash::FxHashMap;

use crate::section::{Part, Relocation, Section, Target};

define_id! {
    pub struct EntryId = "entry"
}

define_id! {
    pub struct UnitId = "unit"
}

/// Length, version, unit type, address size and the offset of the abbreviations.
const UNIT_HEADER_BYTES: u32 = 12;

struct Entry {
    unit: UnitId,
    parent: Option<EntryId>,
    /// Whether it has its place among its parent's children.
    is_attached: bool,
    first_child: Option<EntryId>,
    last_child: Option<EntryId>,
    next_sibling: Option<EntryId>,
    /// An index into [`Tree::shapes`], once the entry is closed.
    shape: Option<u32>,
    bytes: Range<u32>,
    relocations: Range<u32>,
}

#[derive(Default)]
pub struct Tree {
    entries: Table<EntryId, Entry>,
    /// The values of all attributes.
    values: Section,
    /// Where in `values` an entry of the same unit is referred to.
    near_references: Vec<(u32, EntryId)>,
    /// Which relocation of `values` refers to an entry of another unit.
    far_references: Vec<(usize, EntryId)>,
    /// A tag, then attributes and forms by turns, each with its index.
    shapes: FxHashMap<Box<[u16]>, u32>,
    open: Option<EntryId>,
    open_shape: Vec<u16>,
}

/// What [`Tree::encode`] makes.
pub struct Encoded {
    pub info: Section,
    pub abbreviations: Section,
    /// Where each unit starts.
    pub unit_offsets: Vec<u32>,
}

impl Tree {
    pub fn add_root(&mut self, unit: UnitId) -> EntryId {
        self.push(unit, None)
    }

    pub fn add(&mut self, parent: EntryId) -> EntryId {
        self.push(self.unit(parent), Some(parent))
    }

    fn push(&mut self, unit: UnitId, parent: Option<EntryId>) -> EntryId {
        let (is_attached, first_child, last_child, next_sibling, shape, bytes, relocations) = Default::default();
        let entry =
            Entry { unit, parent, is_attached, first_child, last_child, next_sibling, shape, bytes, relocations };
        self.entries.push(entry)
    }

    pub fn entry_count(&self) -> usize {
        self.entries.len()
    }

    pub fn unit(&self, entry: EntryId) -> UnitId {
        self.entries[entry].unit
    }

    pub fn parent(&self, entry: EntryId) -> Option<EntryId> {
        self.entries[entry].parent
    }

    pub fn has_children(&self, entry: EntryId) -> bool {
        self.entries[entry].first_child.is_some()
    }

    pub fn was_opened(&self, entry: EntryId) -> bool {
        self.entries[entry].shape.is_some() || self.open == Some(entry)
    }

    /// Makes an entry the last child of its parent, unless it has its place already.
    pub fn attach(&mut self, id: EntryId) {
        let entry = &mut self.entries[id];
        if let Some(parent) = entry.parent
            && !std::mem::replace(&mut entry.is_attached, true)
        {
            match self.entries[parent].last_child.replace(id) {
                Some(previous) => self.entries[previous].next_sibling = Some(id),
                None => self.entries[parent].first_child = Some(id),
            }
        }
    }

    /// Attaches an entry. Attributes go to it from now until another is opened.
    pub fn open(&mut self, id: EntryId, tag: DwTag) {
        debug_assert!(!self.was_opened(id));
        self.close();
        self.attach(id);
        self.entries[id].bytes.start = self.values.size();
        self.entries[id].relocations.start = self.values.relocations.len() as u32;
        self.open = Some(id);
        self.open_shape.push(tag.0);
    }

    pub fn open_child(&mut self, parent: EntryId, tag: DwTag) -> EntryId {
        let child = self.add(parent);
        self.open(child, tag);
        child
    }

    fn close(&mut self) {
        let Some(id) = self.open.take() else { return };
        let next_shape = self.shapes.len() as u32;
        let shape = self.shapes.get(&self.open_shape[..]).copied().unwrap_or_else(|| {
            self.shapes.insert(self.open_shape[..].into(), next_shape);
            next_shape
        });
        self.open_shape.clear();
        let entry = &mut self.entries[id];
        entry.shape = Some(shape);
        entry.bytes.end = self.values.size();
        entry.relocations.end = self.values.relocations.len() as u32;
    }

    /// The unit of the open entry.
    pub fn open_unit(&self) -> UnitId {
        self.unit(self.open.expect("an entry is open"))
    }

    /// Starts an attribute. The caller must append its value to the result.
    #[inline]
    pub fn attribute(&mut self, attribute: DwAt, form: DwForm) -> &mut Section {
        self.open_shape.extend([attribute.0, form.0]);
        &mut self.values
    }

    pub fn flag_if(&mut self, attribute: DwAt, condition: bool) {
        if condition {
            self.attribute(attribute, gimli::DW_FORM_flag_present);
        }
    }

    pub fn number(&mut self, attribute: DwAt, number: u64) {
        self.attribute(attribute, gimli::DW_FORM_udata).unsigned(number);
    }

    pub fn number_unless_zero(&mut self, attribute: DwAt, number: u64) {
        if number != 0 {
            self.number(attribute, number);
        }
    }

    pub fn signed(&mut self, attribute: DwAt, number: i64) {
        self.attribute(attribute, gimli::DW_FORM_sdata).signed(number);
    }

    pub fn expression(&mut self, attribute: DwAt, expression: &Section) {
        self.attribute(attribute, gimli::DW_FORM_exprloc).counted(expression);
    }

    pub fn address(&mut self, attribute: DwAt, target: Target, addend: u32, address_bytes: u8) {
        self.attribute(attribute, gimli::DW_FORM_addr).address(target, addend, address_bytes);
    }

    pub fn section_offset(&mut self, attribute: DwAt, part: Part, offset: u32) {
        self.attribute(attribute, gimli::DW_FORM_sec_offset).offset(part, offset);
    }

    pub fn reference(&mut self, attribute: DwAt, target: EntryId) {
        if self.unit(target) == self.open_unit() {
            self.near_references.push((self.values.size(), target));
            self.attribute(attribute, gimli::DW_FORM_ref4).fixed(0, 4);
        } else {
            self.far_references.push((self.values.relocations.len(), target));
            self.attribute(attribute, gimli::DW_FORM_ref_addr).offset(Part::Info, 0);
        }
    }

    /// Writes the units with these roots. Every entry in them must have been opened.
    pub fn encode(mut self, roots: &[EntryId], address_bytes: u8) -> Encoded {
        self.close();
        let mut abbreviations = Abbreviations::new(&self.shapes);
        let mut info = Section::default();
        info.bytes.reserve(self.values.bytes.len() + 2 * self.entries.len());
        info.relocations.reserve(self.values.relocations.len() + roots.len());

        // Each entry's offset from the start of its unit, and from the start of the section.
        let mut offsets = Table::<EntryId, _>::filled(self.entries.len(), (0, 0));
        let mut end = 0;
        for &root in roots {
            let start = end;
            end += UNIT_HEADER_BYTES;
            self.walk(root, |step| {
                let Some(id) = step else { return end += 1 };
                let entry = &self.entries[id];
                offsets[id] = (end - start, end);
                end += gimli::leb128::write::uleb128_size(abbreviations.code(entry)) as u32 + entry.bytes.len() as u32;
            });
        }
        self.near_references.iter().for_each(|&(at, target)| self.values.patch(at, offsets[target].0));
        self.far_references.iter().for_each(|&(at, target)| self.values.relocations[at].addend = offsets[target].1);

        let write_unit = |&root| {
            let start = info.start_table(crate::VERSION);
            info.bytes.extend([gimli::DW_UT_compile.0, address_bytes]);
            info.offset(Part::Abbreviations, 0);
            self.walk(root, |step| match step.map(|id| &self.entries[id]) {
                Some(entry) => self.write_entry(entry, abbreviations.code(entry), &mut info),
                None => info.byte(0),
            });
            info.end_table(start);
            start
        };
        let unit_offsets = roots.iter().map(write_unit).collect();
        abbreviations.section.byte(0);
        Encoded { info, abbreviations: abbreviations.section, unit_offsets }
    }

    fn write_entry(&self, entry: &Entry, code: u64, info: &mut Section) {
        let widen = |range: &Range<u32>| range.start as usize..range.end as usize;
        info.unsigned(code);
        let start = info.size();
        let moved = |old: &Relocation| Relocation { offset: old.offset - entry.bytes.start + start, ..*old };
        info.relocations.extend(self.values.relocations[widen(&entry.relocations)].iter().map(moved));
        info.bytes.extend_from_slice(&self.values.bytes[widen(&entry.bytes)]);
    }

    /// Visits entries in the order of the file. `None` ends a list of children.
    fn walk(&self, root: EntryId, mut visit: impl FnMut(Option<EntryId>)) {
        let mut id = root;
        loop {
            visit(Some(id));
            let mut next = self.entries[id].first_child;
            while next.is_none() {
                let Some(parent) = self.entries[id].parent else { return };
                next = self.entries[id].next_sibling;
                if next.is_none() {
                    visit(None);
                    id = parent;
                }
            }
            id = next.unwrap_or(id);
        }
    }
}

/// The one table that all units share. Codes are given in the order of first use.
struct Abbreviations<'a> {
    /// Each shape, with its codes for an entry without children and with them. 0 is no code yet.
    shapes: Vec<(&'a [u16], [u64; 2])>,
    count: u64,
    section: Section,
}

impl<'a> Abbreviations<'a> {
    fn new(indices: &'a FxHashMap<Box<[u16]>, u32>) -> Self {
        let mut shapes = vec![(&[][..], [0; 2]); indices.len()];
        indices.iter().for_each(|(shape, &index)| shapes[index as usize].0 = shape);
        Self { shapes, count: 0, section: Section::default() }
    }

    fn code(&mut self, entry: &Entry) -> u64 {
        let has_children = entry.first_child.is_some();
        let (shape, codes) = &mut self.shapes[entry.shape.expect("every entry is described") as usize];
        let code = &mut codes[usize::from(has_children)];
        if *code == 0 {
            self.count += 1;
            *code = self.count;
            self.section.unsigned(*code);
            self.section.unsigned(shape[0].into());
            self.section.byte(has_children.into());
            shape[1..].iter().chain(&[0, 0]).for_each(|&number| self.section.unsigned(number.into()));
        }
        *code
    }
}
