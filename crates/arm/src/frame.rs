//! The prologue and the epilogue, and where slots are while the frame stands.
//!
//! Below the incoming arguments come the home of argument registers if they need one, the saved core registers, the
//! saved double registers, and the slots. The frame pointer, if there is one, points at its own saved value, with the
//! return address above it. Depths count down from the arguments, as the unwinder's offsets do.

use palisade_codegen::fragment::{Symbol, UnwindStep};
use palisade_codegen::lir::SlotId;
use palisade_codegen::mir::{self, Operand, Role};
use palisade_codegen::record::FrameRules;
use palisade_codegen::{PAGE_BYTES, Reg, RegClass, RegSet};

use crate::abi::{STACK_ALIGN, list_bits};
use crate::encode::immediate_parts;
use crate::op::{Base, Cond, Flow, Op};
use crate::regs::*;
use crate::rows::Opcode::{self, *};
use crate::{Armv7, Function, Inst};

/// What is where, once the frame is laid out.
#[derive(Clone, Copy)]
pub struct Layout {
    pub home_bytes: u32,
    pub cores: RegSet,
    /// A run that starts at `d8`.
    pub doubles: RegSet,
    pub depth_bytes: u32,
    pub has_frame_pointer: bool,
}

impl Layout {
    pub fn of(function: &Function) -> Self {
        let (frame, traits) = (&function.frame, function.tables.traits);
        Self {
            home_bytes: traits.home_bytes,
            cores: frame.saved & RegClass::Int.regs(),
            doubles: frame.saved & RegClass::Float.regs(),
            depth_bytes: frame.depth_bytes,
            has_frame_pointer: traits.needs_frame_pointer,
        }
    }

    fn cores_depth(&self) -> u32 {
        self.home_bytes + 4 * self.cores.len() as u32
    }

    pub fn saved_depth(&self) -> u32 {
        self.cores_depth() + 8 * self.doubles.len() as u32
    }

    pub fn frame_pointer_depth(&self) -> u32 {
        self.home_bytes + 8
    }

    /// Each register with its offset from the incoming arguments.
    fn places(&self, class: RegClass) -> impl Iterator<Item = (u16, i32)> + use<> {
        let (regs, depth, step) = if class == RegClass::Int {
            (self.cores, self.cores_depth(), 4)
        } else {
            (self.doubles, self.saved_depth(), 8)
        };
        regs.map(dwarf_number).zip((-(depth as i32)..).step_by(step))
    }

    pub fn rules(&self) -> FrameRules {
        let body =
            if self.has_frame_pointer { rule(FP, self.frame_pointer_depth()) } else { rule(SP, self.depth_bytes) };
        FrameRules {
            entry: rule(SP, 0),
            body,
            saved: RegClass::ALL.into_iter().flat_map(|class| self.places(class)).collect(),
        }
    }
}

pub fn rule(reg: Reg, depth: u32) -> UnwindStep {
    UnwindStep::Cfa { register: dwarf_number(reg), offset: depth as i32 }
}

/// A base register, and the slot's offset from it.
pub fn slot_address(function: &Function, slot: SlotId) -> (Reg, i64) {
    let (base, distance) = anchor(function, true);
    match slot {
        SlotId::OUTGOING => (SP, 0),
        SlotId::INCOMING => (base, distance),
        _ => (base, distance - i64::from(function.frame.depth_bytes - function.frame.offsets[slot])),
    }
}

/// A register, and how far above it the incoming arguments are.
pub fn anchor(function: &Function, has_frame: bool) -> (Reg, i64) {
    match function.tables.traits.moves_stack_pointer {
        _ if !has_frame => (SP, 0),
        true => (FP, Layout::of(function).frame_pointer_depth().into()),
        false => (SP, function.frame.depth_bytes.into()),
    }
}

pub fn code(target: &Armv7, function: &mut Function) -> [Vec<Inst>; 2] {
    name_exit_registers(function);
    lay_out(target, function);
    let layout = Layout::of(function);
    [Writer::prologue, Writer::epilogue].map(|write| {
        let mut writer = Writer { function, layout, insts: Vec::new() };
        write(&mut writer);
        writer.insts
    })
}

/// A return goes to `lr`. The target of a tail call moves to `ip`, which the epilogue leaves alone.
fn name_exit_registers(function: &mut Function) {
    for position in 0..function.order.len() {
        let block = function.order[position];
        let Some(&exit @ Inst { op: mir::Op::Target(Op { opcode: Bx, flow, .. }), .. }) =
            function.blocks[block].insts.last()
        else {
            continue;
        };
        let mut operands = function.operands(&exit).to_vec();
        let moved = match flow {
            Flow::Return => None,
            Flow::TailCall(_) => {
                operands.pop().map(|callee| function.inst(mir::Op::Target(Mov.into()), &[result(IP), used(callee.reg)]))
            }
            _ => continue,
        };
        operands.push(used(if moved.is_some() { IP } else { LR }));
        let renamed = function.inst(exit.op, &operands);
        function.blocks[block].insts.pop();
        function.blocks[block]
            .insts
            .extend(moved.into_iter().chain([renamed]).map(|inst| Inst { location: exit.location, ..inst }));
    }
}

fn lay_out(target: &Armv7, function: &mut Function) {
    let (traits, frame) = (function.tables.traits, &mut function.frame);
    frame.saved |= (!function.tables.table.is_empty()).then_some(TABLE);
    if traits.needs_frame_pointer {
        frame.saved |= RegSet::of(&[FP, LR]);
    }
    // Clearing needs a free register of each class, even if the arguments take all that are not saved.
    if !traits.clearing.is_empty() && frame.slot_bytes > 0 {
        frame.saved |= LR;
        frame.saved |= (traits.argument_regs.contains(d(7))).then_some(d(8));
    }
    let last_double = (frame.saved & RegClass::Float.regs()).last();
    frame.saved |= RegSet::from_iter((8..last_double.map_or(0, Reg::number)).map(d));
    let is_leaf = !frame.has_calls && !traits.moves_stack_pointer;
    let align = if is_leaf { frame.slot_align.max(4) } else { STACK_ALIGN.bytes() };
    // Saving one more register aligns the stack with no instruction of its own.
    if frame.slot_bytes == 0 && !u64::from(Layout::of(function).saved_depth()).is_multiple_of(align) {
        let spare = (target.allocatable_regs() & traits.preserved & RegClass::Int.regs()) - function.frame.saved;
        function.frame.saved |= spare.first();
    }
    let (saved_depth, frame) = (Layout::of(function).saved_depth(), &mut function.frame);
    frame.saved_depth_bytes = saved_depth;
    frame.depth_bytes = (u64::from(saved_depth) + frame.slot_bytes).next_multiple_of(align) as u32;
    frame.stack_pointer_depth_bytes = frame.depth_bytes;
}

/// Pushes or pops core registers. They are operands too, for the passes that follow.
pub fn list(opcode: Opcode, regs: RegSet) -> (Op, Vec<Operand>) {
    let role = if matches!(opcode, Pop | Vpop) { Role::RESULT | Role::IMPLICIT } else { Role::IMPLICIT };
    let imm = match regs.first().filter(|first| first.class() == RegClass::Float) {
        Some(first) => u32::from(first.number()) | (regs.len() as u32) << 8,
        None => list_bits(regs, RegClass::Int),
    };
    (Op::new(opcode).with_imm(imm.into()), regs.map(|reg| Operand::physical(reg, role)).collect())
}

struct Writer<'a> {
    function: &'a mut Function,
    layout: Layout,
    insts: Vec<Inst>,
}

impl Writer<'_> {
    fn prologue(writer: &mut Writer<'_>) {
        let layout = writer.layout;
        writer.move_stack_pointer(Sub, 0, layout.home_bytes, true);
        writer.save(Push, layout.cores, layout.cores_depth());
        if layout.has_frame_pointer {
            let above = layout.cores_depth() - layout.frame_pointer_depth();
            writer.push(Op::new(Add).with_imm(above.into()), &[result(FP), used(SP)]);
            writer.describe(rule(FP, layout.frame_pointer_depth()));
        }
        writer.save(Vpush, layout.doubles, layout.saved_depth());
        let mut reached = layout.saved_depth();
        let pages = (layout.depth_bytes - reached) / PAGE_BYTES;
        if writer.function.tables.traits.probes_stack && pages > 0 {
            writer.probe(pages);
            reached += pages * PAGE_BYTES;
            writer.follow(reached, !layout.has_frame_pointer);
        }
        writer.move_stack_pointer(Sub, reached, layout.depth_bytes - reached, !layout.has_frame_pointer);
        if !writer.function.tables.table.is_empty() {
            let table = writer.function.tables.new_symbol(Symbol::Table, true);
            writer.push(Op::new(Address).with_base(Base::Symbol(table)), &[result(TABLE)]);
        }
    }

    fn epilogue(writer: &mut Writer<'_>) {
        let layout = writer.layout;
        if writer.function.tables.traits.moves_stack_pointer {
            let below = layout.saved_depth() - layout.frame_pointer_depth();
            writer.push(Op::new(Sub).with_imm(below.into()), &[result(SP), used(FP)]);
        } else {
            writer.move_stack_pointer(
                Add,
                layout.depth_bytes,
                layout.depth_bytes - layout.saved_depth(),
                !layout.has_frame_pointer,
            );
        }
        writer.restore(Vpop, layout.doubles, layout.cores_depth(), !layout.has_frame_pointer);
        writer.restore(Pop, layout.cores, layout.home_bytes, true);
        writer.move_stack_pointer(Add, layout.home_bytes, layout.home_bytes, true);
    }

    fn save(&mut self, opcode: Opcode, regs: RegSet, depth: u32) {
        let Some(first) = regs.first() else { return };
        let (op, operands) = list(opcode, regs);
        self.push(op, &operands);
        self.follow(depth, opcode == Push || !self.layout.has_frame_pointer);
        self.layout
            .places(first.class())
            .for_each(|(register, offset)| self.describe(UnwindStep::Saved { register, offset }));
    }

    fn restore(&mut self, opcode: Opcode, regs: RegSet, depth: u32, is_followed: bool) {
        if !regs.is_empty() {
            let (op, operands) = list(opcode, regs);
            self.push(op, &operands);
            self.follow(depth, is_followed);
        }
    }

    fn probe(&mut self, pages: u32) {
        self.push(Op::constant(pages), &[result(IP)]);
        self.push(LoopStart.into(), &[]);
        self.push(Op::new(Sub).with_imm(PAGE_BYTES.into()), &[result(SP), used(SP)]);
        self.push(Str.into(), &[used(IP), base(SP)]);
        self.push(Op::new(Sub).with_imm(1).setting_flags(), &[result(IP), used(IP)]);
        self.push(Op::new(LoopEnd).with_cond(Cond::NE), &[]);
    }

    /// In as many steps as the immediates need, from `depth` on.
    fn move_stack_pointer(&mut self, opcode: Opcode, mut depth: u32, bytes: u32, is_followed: bool) {
        for part in immediate_parts(bytes) {
            self.push(Op::new(opcode).with_imm(part.into()), &[result(SP), used(SP)]);
            depth = if opcode == Sub { depth + part } else { depth - part };
            self.follow(depth, is_followed);
        }
    }

    /// Says that the stack pointer is now at `depth`, if the unwinder goes by it.
    fn follow(&mut self, depth: u32, is_followed: bool) {
        if is_followed {
            self.describe(rule(SP, depth));
        }
    }

    fn push(&mut self, op: Op, operands: &[Operand]) {
        self.insts.push(self.function.inst(mir::Op::Target(op), operands));
    }

    fn describe(&mut self, step: UnwindStep) {
        self.insts.push(self.function.inst(mir::Op::Unwind(step), &[]));
    }
}
