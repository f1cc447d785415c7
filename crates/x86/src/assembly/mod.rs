//! Inline assembly: what constraints and modifiers mean on x86-64, and the few statements that need no assembler.

pub mod constraint;
mod simple;
mod text;

use palisade_codegen::assembly::{Assembler, Binding, Chunk, Constraint, Dialect, Spelled, Statement, Term, Wrapping};
use palisade_codegen::lir::{self, Builder, Node, Ty, Val};
use palisade_codegen::{Reg, RegSet};

use crate::emit::BRANCH_TARGET;
use crate::encode::{Address, encode};
use crate::features::Features;
use crate::op::{Op, Size};
use crate::regs::{RAX, RBP, RBX, RCX, RDI, RDX, RSP};
use crate::rows::Opcode;
use crate::{X86_64, intrinsic, sandbox};

pub const OPAQUE: lir::Op = lir::Op::NativeEffect(Opcode::Opaque as u16);

impl Assembler for X86_64 {
    fn constraint(&self, code: &[u8]) -> Option<Constraint> {
        let constraint = constraint::of(code);
        if self.features.contains(Features::SANDBOX) { constraint.map(constraint::without_base) } else { constraint }
    }

    fn clobber(&self, code: &[u8]) -> Option<Constraint> {
        constraint::clobbered(code)
    }

    fn frame_regs(&self) -> [Reg; 2] {
        [RSP, RBP]
    }

    fn spell(&self, operand: &Binding, modifier: Option<u8>, dialect: Dialect) -> Option<String> {
        text::spell(operand, modifier, dialect)
    }

    fn translate(&self, template: &[u8], dialect: Dialect, wrapping: &Wrapping) -> Vec<Chunk> {
        let confined = self.features.contains(Features::SANDBOX).then(|| sandbox::text::confine(template, dialect));
        let template = confined.as_deref().unwrap_or(template);
        let is_bare = wrapping.labels.is_none() && wrapping.stage.is_none() && !wrapping.has_wide_vectors();
        let encoded = is_bare.then(|| simple::encode_all(template, dialect)).flatten();
        encoded.unwrap_or_else(|| vec![Chunk::Text(text::wrap(template, dialect, wrapping))])
    }

    fn statement_op(&self, is_call: bool) -> lir::Op {
        lir::Op::NativeEffect(if is_call { Opcode::CallingStatement } else { Opcode::Statement } as u16)
    }

    fn opaque_op(&self) -> lir::Op {
        OPAQUE
    }

    fn read_flag(&self, b: &mut Builder, condition: u8) -> Val {
        let truth =
            b.emit(Node::new(lir::Op::NativeEffect(Opcode::Set as u16), Ty::BOOL, []).with_imm(condition.into()));
        b.assume(truth, 1, 2);
        truth
    }

    fn target_intrinsic(&self, b: &mut Builder, name: &[u8], args: &[&[Val]], result: &[Ty]) -> Option<Vec<Val>> {
        if intrinsic::is_lacking(name) {
            return Some(intrinsic::stop(*self, b, name, result));
        }
        intrinsic::expand(*self, b, name.strip_prefix(b"llvm.x86.")?, args, result)
    }

    fn spell_intrinsic(&self, name: &[u8], args: &[Term], results: &[Term]) -> Option<Spelled> {
        intrinsic::spell(self.features, str::from_utf8(name.strip_prefix(b"llvm.x86.")?).ok()?, args, results)
    }

    fn exchanges_pairs(&self) -> bool {
        self.features.contains(Features::CX16)
    }

    fn exchange_pair(&self, b: &mut Builder, address: Val, expected: &[Val], new: &[Val]) -> [Val; 2] {
        let (mut code, pair) = (Vec::new(), self.at_rdi(0));
        encode(&mut code, &Op::new(Opcode::LockCmpxchg16b), &[], Some(&pair), false);
        let inputs = [(RDI, address), (RAX, expected[0]), (RDX, expected[1]), (RBX, new[0]), (RCX, new[1])];
        let statement = Statement { chunks: vec![Chunk::Bytes(code)], clobbers: RegSet::of(&[RAX, RDX]), passed: 0 };
        b.statement(self.statement_op(false), &inputs, statement);
        [RAX, RDX].map(|reg| b.receive(reg, Ty::I64))
    }

    /// The statement clobbers every register, so that nothing but the frame has to be restored.
    fn set_jump(&self, b: &mut Builder, buffer: Val) -> Val {
        let marks = b.tables.traits.marks;
        let mut code = Vec::from(if marks.shadow_stack { SAVE_SHADOW_POINTER } else { &[] });
        let mut second_return = Vec::from(if marks.branch_targets { &BRANCH_TARGET[..] } else { &[] });
        encode(&mut second_return, &Op::new(Opcode::MovImm).with_imm(1), &[RAX.number()], None, false);
        let mut first_return = buffer_access(Opcode::MovTo, RAX, &self.at_rdi(RESUME_ADDRESS));
        encode(&mut first_return, &Op::new(Opcode::MovImm), &[RAX.number()], None, false);
        first_return.extend([SHORT_JUMP, second_return.len() as u8]);
        let resume = Address { is_relative: true, displacement: first_return.len() as i32, ..Address::default() };
        encode(&mut code, &Op::sized(Opcode::Lea, Size::Qword), &[RAX.number()], Some(&resume), false);
        let chunks = [code, first_return, second_return].map(Chunk::Bytes).into();
        let statement = Statement { chunks, clobbers: RegSet::ALL - RSP - RBP, passed: 0 };
        b.statement(self.statement_op(true), &[(RDI, buffer)], statement);
        b.receive(RAX, Ty::I32)
    }

    fn long_jump(&self, b: &mut Builder, buffer: Val) {
        let is_sandboxed = self.features.contains(Features::SANDBOX);
        let fields =
            [(RBP, FRAME_POINTER), (RAX, RESUME_ADDRESS), (if is_sandboxed { RCX } else { RSP }, STACK_POINTER)];
        let mut code = Vec::from(if b.tables.traits.marks.shadow_stack { UNWIND_SHADOW_STACK } else { &[] });
        code.extend(fields.map(|(reg, offset)| buffer_access(Opcode::Mov, reg, &self.at_rdi(offset))).concat());
        if is_sandboxed {
            code.extend(sandbox::RESUME);
        } else {
            encode(&mut code, &Op::new(Opcode::JumpIndirect), &[RAX.number()], None, false);
        }
        let statement = Statement { chunks: vec![Chunk::Bytes(code)], ..Statement::default() };
        b.statement(self.statement_op(false), &[(RDI, buffer)], statement);
    }
}

impl X86_64 {
    fn at_rdi(self, displacement: i32) -> Address {
        let is_in_sandbox = self.features.contains(Features::SANDBOX);
        Address { base: Some(RDI.number()), displacement, is_in_sandbox, ..Address::default() }
    }
}

// The fields of the buffer of `__builtin_setjmp`. The front end fills in the first and the last.
const FRAME_POINTER: i32 = 0;
const RESUME_ADDRESS: i32 = 8;
const STACK_POINTER: i32 = 16;

// The shadow stack's pointer goes in the fourth field. Where that stack is off, `rdssp` does nothing.
#[rustfmt::skip]
const SAVE_SHADOW_POINTER: &[u8] = &[
    0x31, 0xc0,                   // xor eax, eax
    0xf3, 0x48, 0x0f, 0x1e, 0xc8, // rdssp rax
    0x48, 0x89, 0x47, 0x18,       // mov [rdi + 24], rax
];
#[rustfmt::skip]
const UNWIND_SHADOW_STACK: &[u8] = &[
    0x31, 0xc9,                   // xor ecx, ecx
    0xf3, 0x48, 0x0f, 0x1e, 0xc9, // again: rdssp rcx
    0xe3, 0x12,                   // jrcxz done
    0x48, 0x3b, 0x4f, 0x18,       // cmp rcx, [rdi + 24]
    0x73, 0x0c,                   // jae done
    0xb9, 0x01, 0x00, 0x00, 0x00, // mov ecx, 1
    0xf3, 0x48, 0x0f, 0xae, 0xe9, // incssp rcx
    0xeb, 0xe7,                   // jmp again
];

const SHORT_JUMP: u8 = 0xeb;

fn buffer_access(opcode: Opcode, reg: Reg, field: &Address) -> Vec<u8> {
    let mut code = Vec::new();
    encode(&mut code, &Op::sized(opcode, Size::Qword), &[reg.number()], Some(field), false);
    code
}
