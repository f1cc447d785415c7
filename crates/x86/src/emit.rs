//! Writes a function's blocks in order, with its relocations and the tables that describe its code.

use palisade_codegen::assembly::Chunk;
use palisade_codegen::fragment::{self, Fragment, RelocationKind, Symbol};
use palisade_codegen::frame::kind_of;
use palisade_codegen::lir::{BlockId, CallId, SlotId, Ty};
use palisade_codegen::mir::{self, Role};
use palisade_codegen::record::Recorder;
use palisade_codegen::{Kind, PAGE_BYTES};
use palisade_ir::{Align, Body, Error, Result, Table};
use rustc_hash::FxHashMap;

use crate::encode::{Address, encode, pad};
use crate::features::Features;
use crate::op::{Base, Cond, Memory, Op, Size};
use crate::relax::{Code, Mark};
use crate::rows::Opcode;
use crate::{Function, Inst, X86_64, frame, quadruple, regs};

const LOOP_ALIGN: Align = Align::from_bytes(16).unwrap();

/// `endbr64`, and the prefix of a jump or call whose target may lack it.
pub const BRANCH_TARGET: [u8; 4] = [0xf3, 0x0f, 0x1e, 0xfa];
const NO_TRACK: u8 = 0x3e;

struct Emitter<'a> {
    function: &'a Function,
    may_use_vex: bool,
    passes_quadruple: bool,
    code: Code,
    is_sandboxed: bool,
    tables: Recorder<'a, X86_64, Mark>,
    literals: Vec<fragment::Literal>,
    literal_numbers: FxHashMap<&'a [u8], u32>,
    /// The strictest alignment that inline assembly has asked for.
    assembly_align: Align,
    has_text: bool,
}

pub fn run(function: &Function, body: &Body, features: Features) -> Result<Fragment> {
    let mut emitter = Emitter {
        function,
        may_use_vex: features.contains(Features::AVX),
        passes_quadruple: features.contains(Features::AVX512),
        code: Code::new(function.blocks.len(), 3 * function.operands.len()),
        is_sandboxed: features.contains(Features::SANDBOX),
        tables: Recorder::new(function, frame::rules(function)),
        literals: Vec::new(),
        literal_numbers: FxHashMap::default(),
        assembly_align: Align::ONE,
        has_text: function
            .tables
            .statements
            .iter()
            .flat_map(|one| &one.chunks)
            .any(|one| matches!(one, Chunk::Text(_))),
    };
    let (marks, marked) = (function.tables.traits.marks, branch_targets(function));
    emitter.mark_target(marks.entry);
    if marks.calls_tracer {
        emitter.relative(&[Opcode::Call.row().opcode], RelocationKind::Call, Symbol::Runtime("__fentry__"));
    }
    // The addresses of numbered targets must not move apart when text becomes code.
    pad(&mut emitter.code.bytes, if emitter.has_text { function.tables.numbered_targets.len() } else { 0 });
    let aligned = loop_heads(function);
    for (position, &block) in function.order.iter().enumerate() {
        if aligned[block] && !emitter.has_text {
            emitter.code.align(LOOP_ALIGN.bytes() as u32);
        }
        emitter.code.labels[block] = emitter.code.mark();
        emitter.tables.start_block(block, emitter.code.mark());
        emitter.mark_target(marked.get(block) == Some(&true));
        emitter.block(block, function.order.get(position + 1).copied());
    }
    if emitter.code.bytes.len() > 1 << 30 {
        return Err(Error::unsupported("a function of over 1 GiB of code is not supported"));
    }
    Ok(emitter.finish(body, if aligned.contains(&true) { LOOP_ALIGN } else { Align::ONE }))
}

/// The blocks that are jumped back to much more often than they are fallen into.
fn loop_heads(function: &Function) -> Table<BlockId, bool> {
    let mut aligned = Table::filled(function.blocks.len(), false);
    let mut jumped_back = Table::<BlockId, f32>::filled(function.blocks.len(), 0.0);
    for &id in function.order.iter().rev().filter(|_| !function.tables.traits.prefers_size) {
        let block = &function.blocks[id];
        block.edges.iter().for_each(|edge| jumped_back[edge.target] += block.frequency * edge.weight);
        aligned[id] = jumped_back[id] > 1.5 && jumped_back[id] > 0.7 * block.frequency;
    }
    aligned
}

/// The blocks that an indirect branch or the unwinder can reach. Empty unless they are to be marked.
fn branch_targets(function: &Function) -> Table<BlockId, bool> {
    if !function.tables.traits.marks.branch_targets {
        return Table::default();
    }
    let mut marked = Table::filled(function.blocks.len(), false);
    for block in function.order.iter().map(|&block| &function.blocks[block]) {
        for inst in &block.insts {
            let mir::Op::Target(op) = inst.op else { continue };
            if op.opcode == Opcode::JumpIndirect && op.imm < 0 {
                block.edges.iter().for_each(|edge| marked[edge.target] = true);
            } else if op.call().is_some_and(|call| function.tables.calls[call].handler.is_some()) {
                marked[block.edges[1].target] = true;
            }
        }
    }
    marked
}

impl Emitter<'_> {
    fn mark_target(&mut self, is_target: bool) {
        self.code.bytes.extend(BRANCH_TARGET.iter().filter(|_| is_target));
    }

    /// A jump table is read-only and its index has been checked, so its entries need no marks.
    fn is_untracked(&self, op: &Op) -> bool {
        match op.opcode {
            Opcode::JumpIndirect => op.imm >= 0,
            Opcode::CallIndirect | Opcode::TailCallIndirect => {
                self.function.tables.calls[CallId(op.imm as u32)].is_untracked
            }
            _ => false,
        }
    }

    fn block(&mut self, id: BlockId, next: Option<BlockId>) {
        let block = &self.function.blocks[id];
        for (index, inst) in block.insts.iter().enumerate() {
            self.tables.start_inst(id, index, self.code.mark());
            match inst.op {
                mir::Op::Receive if self.passes_quadruple => quadruple::part(&mut self.code.bytes, self.function, inst),
                mir::Op::Receive | mir::Op::Available | mir::Op::Note(_) | mir::Op::Unwind(_) | mir::Op::Frame(_) => {}
                mir::Op::Copy(ty) => {
                    self.inst(inst, &Op::sized(if ty.is_int() { Opcode::Mov } else { Opcode::Movaps }, Size::of(ty)))
                }
                mir::Op::Spill(ty, slot) => self.inst(inst, &slot_access(ty, slot, true)),
                mir::Op::Reload(ty, slot) => self.inst(inst, &slot_access(ty, slot, false)),
                mir::Op::Jump => self.jump(block.edges[0].target, next),
                mir::Op::Branch(cond) => self.branch(Cond(cond), [block.edges[0].target, block.edges[1].target], next),
                mir::Op::Target(op) => self.target_inst(id, inst, &op),
            }
        }
        self.tables.end_block(self.code.mark());
        // Code that is never reached traps, unless what comes before it cannot return.
        let stops =
            |last: &Inst| kind_of::<X86_64>(last) != Kind::Plain || last.op == mir::Op::Target(Op::new(Opcode::Ud2));
        if block.edges.is_empty() && !block.insts.last().is_some_and(stops) {
            encode(&mut self.code.bytes, &Op::new(Opcode::Ud2), &[], None, false);
        }
    }

    fn jump(&mut self, target: BlockId, next: Option<BlockId>) {
        if Some(target) != next {
            self.code.branch(None, target);
        }
    }

    fn branch(&mut self, cond: Cond, [then, otherwise]: [BlockId; 2], next: Option<BlockId>) {
        match cond {
            Cond::E_AND_NP => return self.branch(Cond::NE_OR_P, [otherwise, then], next),
            Cond::NE_OR_P => {
                self.code.branch(Some(Cond::NE), then);
                return self.branch(Cond::P, [then, otherwise], next);
            }
            _ => {}
        }
        let frequency = |block: BlockId| self.function.blocks[block].frequency;
        let inverts = Some(then) == next || (Some(otherwise) != next && frequency(otherwise) > frequency(then));
        self.code.branch(Some(if inverts { cond.opposite() } else { cond }), if inverts { otherwise } else { then });
        self.jump(if inverts { then } else { otherwise }, next);
    }

    fn target_inst(&mut self, block: BlockId, inst: &Inst, op: &Op) {
        let (tables, start) = (&self.function.tables, self.code.mark());
        if self.passes_quadruple && (op.call().is_some() || kind_of::<X86_64>(inst) == Kind::Exit) {
            quadruple::join(&mut self.code.bytes, self.function, inst);
        }
        if tables.traits.marks.branch_targets && self.is_untracked(op) {
            self.code.bytes.push(NO_TRACK);
        }
        match (op.opcode, op.memory.map(|memory| memory.base)) {
            (Opcode::Call | Opcode::TailCall, Some(Base::Symbol(callee))) => {
                self.relative(&[op.opcode.row().opcode], RelocationKind::Call, tables.symbols[callee].symbol);
            }
            // The prefixes pad it to the exact bytes that a linker may rewrite ("ELF Handling For Thread-Local Storage").
            (Opcode::CallTlsGetAddr, Some(Base::Symbol(variable))) => {
                self.relative(
                    &[0x66, 0x48, 0x8d, 0x3d],
                    RelocationKind::TlsGeneralDynamic,
                    tables.symbols[variable].symbol,
                );
                self.relative(&[0x66, 0x66, 0x48, 0xe8], RelocationKind::Call, Symbol::Runtime("__tls_get_addr"));
            }
            (Opcode::Statement | Opcode::CallingStatement, _) => {
                tables.statements[op.imm as usize].chunks.iter().for_each(|chunk| self.chunk(chunk))
            }
            (Opcode::Opaque, _) => {}
            (Opcode::ProbeLoop, _) => self.probe_loop(),
            (Opcode::TrapIfEqual, _) => {
                self.inst(inst, op);
                self.code.branch(Some(Cond::E), BlockId(op.imm as u32));
            }
            (Opcode::Idiv, _) => {
                encode(&mut self.code.bytes, &Op::sized(Opcode::Cqo, op.size), &[], None, false);
                self.inst(inst, op);
            }
            (Opcode::JumpIndirect, _) => {
                self.tables.note_indirect_jump(block, op.imm.try_into().ok());
                self.inst(inst, op);
            }
            // These two make a constant without reading their register.
            (Opcode::Xorps | Opcode::Pcmpeqd, _) if let [only] = self.function.operands(inst) => {
                encode(&mut self.code.bytes, op, &[only.reg.number(); 3], None, self.may_use_vex);
            }
            _ => self.inst(inst, op),
        }
        self.tables.end_inst(block, inst, start, self.code.mark());
        if tables.traits.marks.branch_targets {
            self.mark_target(op.call().is_some_and(|call| tables.calls[call].returns_twice));
        }
    }

    fn chunk(&mut self, chunk: &Chunk) {
        let text = match chunk {
            Chunk::Bytes(bytes) => return self.code.bytes.extend(bytes),
            // After text of unknown length, only the assembler knows how much to pad.
            Chunk::Align(align) if self.has_text => format!(".balign {}", align.bytes()).into(),
            Chunk::Align(align) => {
                self.assembly_align = self.assembly_align.max(*align);
                return self.code.align(align.bytes() as u32);
            }
            Chunk::Text(text) => text.clone(),
        };
        self.tables.note_text(self.code.mark(), text);
        self.code.bytes.extend([0; fragment::PLACEHOLDER_BYTES as usize]);
    }

    /// Lowers the stack pointer to `r11`, touching each page on the way.
    fn probe_loop(&mut self) {
        let (bytes, rsp) = (&mut self.code.bytes, regs::RSP.number());
        let start = bytes.len();
        encode(bytes, &Op::sized(Opcode::SubImm, Size::Qword).with_imm(PAGE_BYTES.into()), &[rsp], None, false);
        encode(bytes, &Op::new(Opcode::Test), &[rsp], Some(&Address { base: Some(rsp), ..Address::default() }), false);
        encode(bytes, &Op::sized(Opcode::Cmp, Size::Qword), &[rsp, regs::R11.number()], None, false);
        bytes.extend([0x70 + Cond::NE.0, start.wrapping_sub(bytes.len() + 2) as u8]);
    }

    /// Writes `opening`, and then a distance from the end of the instruction to `symbol`.
    fn relative(&mut self, opening: &[u8], kind: RelocationKind, symbol: Symbol) {
        self.code.bytes.extend(opening);
        self.tables.relocate(self.code.mark(), kind, symbol, -4);
        self.code.bytes.extend([0; 4]);
    }

    fn inst(&mut self, inst: &Inst, op: &Op) {
        let (mut regs, mut count, mut address) = ([0; 4], 0, Address::default());
        for operand in self.function.operands(inst) {
            match operand.role {
                role if role.intersects(Role::IMPLICIT | Role::FOLDED) => {}
                role if role.contains(Role::BASE) => address.base = Some(operand.reg.number()),
                role if role.contains(Role::INDEX) => address.index = Some(operand.reg.number()),
                _ => (regs[count], count) = (operand.reg.number(), count + 1),
            }
        }
        let Some(memory) = op.memory else {
            encode(&mut self.code.bytes, op, &regs[..count], None, self.may_use_vex);
            return;
        };
        let target = self.resolve(memory, &mut address);
        address.is_in_sandbox =
            self.is_sandboxed && op.opcode != Opcode::Lea && crate::sandbox::needs_segment(&address);
        let at = encode(&mut self.code.bytes, op, &regs[..count], Some(&address), self.may_use_vex);
        if let Some((kind, symbol)) = target {
            let to_end = if address.is_relative { (self.code.bytes.len() - at) as i64 } else { 0 };
            let slot = if let Base::Table(slot) = memory.base { 8 * i64::from(slot) } else { 0 };
            self.tables.relocate(self.code.mark_at(at), kind, symbol, slot + i64::from(memory.displacement) - to_end);
        }
    }

    /// Completes `address`. Returns the relocation that it needs.
    fn resolve(&mut self, memory: Memory, address: &mut Address) -> Option<(RelocationKind, Symbol)> {
        let symbol = |id| self.function.tables.symbols[id].symbol;
        address.scale_log2 = memory.scale_log2;
        let target = match memory.base {
            Base::Reg | Base::Thread => {
                (address.displacement, address.is_in_thread) = (memory.displacement, memory.base == Base::Thread);
                return None;
            }
            Base::Slot(_) | Base::StackPointer | Base::FramePointer => {
                let (base, offset) = match memory.base {
                    Base::Slot(slot) => frame::slot_address(self.function, slot),
                    base => (if base == Base::StackPointer { regs::RSP } else { regs::RBP }, 0),
                };
                let mut place = (base, offset.wrapping_add(memory.displacement));
                if matches!(memory.base, Base::Slot(_)) && !self.is_sandboxed {
                    place = frame::shortest_address(self.function, place);
                }
                (address.base, address.displacement) = (Some(place.0.number()), place.1);
                return None;
            }
            Base::ThreadOffset(id) => (RelocationKind::TlsLocalExec, symbol(id)),
            Base::Symbol(id) => (RelocationKind::Relative, symbol(id)),
            Base::Got(id) => (RelocationKind::GotRelaxableRex, symbol(id)),
            Base::ThreadGot(id) => (RelocationKind::TlsInitialExec, symbol(id)),
            Base::JumpTable(table) => (RelocationKind::Relative, Symbol::JumpTable(table)),
            Base::Table(_) => (RelocationKind::Relative, Symbol::Table),
            Base::Literal(index, len) => {
                let bytes = &self.function.tables.literals[index as usize..].as_flattened()[..len.into()];
                let number = *self.literal_numbers.entry(bytes).or_insert_with(|| {
                    let align = Align::from_bytes(len.into()).expect("a register's size");
                    self.literals.push(fragment::Literal { bytes: bytes.into(), align });
                    self.literals.len() as u32 - 1
                });
                (RelocationKind::Relative, Symbol::Literal(number))
            }
        };
        (address.is_relocated, address.is_relative) = (true, target.0 != RelocationKind::TlsLocalExec);
        Some(target)
    }

    fn finish(mut self, body: &Body, align: Align) -> Fragment {
        let mut bytes = self.code.finish();
        bytes.resize(bytes.len().max(self.function.tables.numbered_targets.len() + 1), Opcode::Int3.row().opcode);
        Fragment {
            code: bytes,
            align: align.max(self.assembly_align),
            long_branches: if self.has_text { self.code.long_branches() } else { Vec::new() },
            literals: self.literals,
            ..self.tables.finish(body, |mark| self.code.offset(mark))
        }
    }
}

/// An integer is always stored as a whole word, so that an instruction of any size can read it there.
fn slot_access(ty: Ty, slot: SlotId, is_store: bool) -> Op {
    let op = match is_store {
        true => Op::store(ty, if ty.is_int() { 8 } else { ty.bytes() as u8 }),
        false => Op::load(ty, ty.bytes() as u8),
    };
    op.with_memory(Memory::at(Base::Slot(slot)))
}
