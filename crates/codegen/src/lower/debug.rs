//! Debug records. They become notes beside the nodes, so that they cannot change the optimised code.

use palisade_ir::debug_info::{Key, operand_count};
use palisade_ir::{Access, Align, DebugRecord, MetadataId, MetadataOperand};

use super::*;
use crate::variables::{Note, Piece, Subject};

const FRAGMENT: u64 = 0x1000;
const OPTIMIZED: u64 = 0x10;

#[derive(Default)]
pub(super) struct Debug {
    subjects: FxHashMap<(MetadataId, Option<MetadataId>), u32>,
    /// For each `!DIAssignID` that is still on an instruction, whether that is an `alloca`.
    assignments: Option<FxHashMap<MetadataId, bool>>,
}

impl Lowerer<'_> {
    /// A record that is malformed, or that names what cannot be followed, just leaves the variable nowhere.
    pub(super) fn debug_record(&mut self, record: DebugRecord, inst: InstId) -> Option<()> {
        let body = self.body;
        let operand = |index: usize| Some(&body.metadata_operands[body.operands(inst).get(index)?.as_metadata()?]);
        let node = |index| if let MetadataOperand::Module(id) = operand(index)? { Some(*id) } else { None };
        let (variable, expression) = (node(1)?, node(2)?);
        let (piece, is_plain) = self.read_expression(expression)?;
        let (source, is_address) = match record {
            DebugRecord::Value => (operand(0), false),
            DebugRecord::Declare => (operand(0), true),
            // Such a variable is in its `alloca`, until an assignment comes whose store was removed.
            DebugRecord::Assign => match self.assignments().get(&node(3)?).copied() {
                Some(true) if is_plain && self.read_expression(node(5)?)?.1 => (operand(4), true),
                Some(_) => return None,
                None => (None, false),
            },
            DebugRecord::DeclareValue | DebugRecord::Label => return None,
        };
        let location = body.locations[body.location(inst)?];
        let key = (variable, self.module.location_fields(location)?.inlined_at);
        let subjects = &mut self.b.tables.subjects;
        let subject = *self.debug.subjects.entry(key).or_insert_with(|| {
            subjects.push(Subject { variable, location, homes: Vec::new() });
            subjects.len() as u32 - 1
        });
        let (value, bits) = source.and_then(|source| self.described_value(source, is_plain)).unwrap_or((Val::NONE, 0));
        let after = self.b.nodes.len() as u32;
        let mut note =
            Note { subject, expression, piece, is_address, block: self.b.block(), after, value, bits, operand: None };
        if record == DebugRecord::Declare && value != Val::NONE {
            self.give_home(&mut note);
        }
        self.b.tables.notes.extend(note.operand.is_none().then_some(note));
        Some(())
    }

    /// Makes a declaration hold for the whole function, if its address is a slot's or may be put in a slot.
    fn give_home(&mut self, note: &mut Note) {
        use crate::variables::Operand;
        let operand = match self.b.nodes[note.value] {
            Node { op: Op::Slot(slot), imm, .. } => Operand::SlotAddress(slot, imm as i32),
            _ if !self.b.tables.traits.is_for_debugging => return,
            _ => {
                let (holder, access) =
                    (self.temporary(Type::PTR), Access { volatile: true, ..Access::plain(Align::ONE) });
                self.store(&Lowered::one(Type::PTR, note.value), holder, access);
                let Op::Slot(slot) = self.b.op(holder) else { return };
                Operand::Slot(slot)
            }
        };
        note.operand = Some(operand);
        self.b.tables.subjects[note.subject as usize].homes.push(*note);
    }

    /// A function may have locations and no description of its own, if it has inlined code that had one.
    pub(super) fn is_described_as_unoptimized(&self) -> bool {
        let attached = self.module.globals[self.function].attachments.iter();
        attached
            .filter_map(|attachment| self.module.debug_node(attachment.node))
            .any(|node| node.number(Key::SpFlags) & OPTIMIZED == 0)
    }

    /// The one part that holds a record's value, and how many of its bits belong to the value.
    fn described_value(&mut self, source: &MetadataOperand, is_plain: bool) -> Option<(Val, u8)> {
        let MetadataOperand::Value(value) = *source else { return None };
        let ty = self.body.type_of(self.module, value);
        let bits = self.module.bit_width(ty).filter(|&bits| bits <= self.b.word.bits().into())? as u8;
        // Arithmetic in the expression would see what is above a narrow value.
        if self.module.types.as_vector(ty).is_some() || (!is_plain && u32::from(bits) < self.b.word.bits()) {
            return None;
        }
        // A record need not come after its value, and a constant must cost no node but a leaf.
        let is_known = match value.kind() {
            ValueKind::Inst(inst) => self.scratch.insts[inst].1 == 1,
            ValueKind::Constant(constant) => matches!(
                self.module.constants[constant].kind,
                ir::ConstantKind::Int(_) | ir::ConstantKind::Float(_) | ir::ConstantKind::Zero
            ),
            _ => true,
        };
        Some((self.value(is_known.then_some(value)?).ok()?.parts[0], bits))
    }

    /// The piece of the variable that an expression names, and whether it does nothing else.
    fn read_expression(&self, expression: MetadataId) -> Option<(Piece, bool)> {
        let (mut elements, mut is_plain) = (self.module.debug_node(expression)?.elements(), true);
        while let Some(operation) = elements.next() {
            if operation == FRAGMENT {
                let start = elements.next()?;
                return Some((Piece { start, end: start.saturating_add(elements.next()?) }, is_plain));
            }
            is_plain = false;
            elements.by_ref().take(operand_count(operation)).for_each(drop);
        }
        Some((Piece { start: 0, end: u64::MAX }, is_plain))
    }

    fn assignments(&mut self) -> &FxHashMap<MetadataId, bool> {
        let (body, names) = (self.body, &self.module.names);
        self.debug.assignments.get_or_insert_with(|| {
            let attached =
                body.all_attachments().iter().filter(|(_, attachment)| &names[attachment.kind] == b"DIAssignID");
            attached
                .map(|&(inst, attachment)| (attachment.node, matches!(body.insts[inst].op, ir::Op::Alloca { .. })))
                .collect()
        })
    }
}
