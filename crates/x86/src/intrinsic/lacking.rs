//! The intrinsics that Palisade knows of but cannot run. A program that tests the processor may never reach them,
//! so each becomes code that names it and stops.

use palisade_codegen::RegSet;
use palisade_codegen::assembly::{Assembler, Chunk, Statement};
use palisade_codegen::lir::{Builder, Node, Op, Ty, Val};
use palisade_ir::Align;

use crate::X86_64;
use crate::encode::encode;
use crate::features::Features;
use crate::regs::{R11, RAX, RCX, RDI, RDX, RSI};
use crate::rows::Opcode;

/// How their names start, after `llvm.x86.`.
#[rustfmt::skip]
const FAMILIES: &[&str] = &[
    "avx10.", "vsm4key4512", "vsm4rnds4512", "movrs", "prefetchrs", "urdmsr", "uwrmsr", "xrstors",
    // AMX after its first generation, and tiles that the compiler allocates.
    "tcmm", "tcvt", "tmmul", "tdpbf8", "tdpbhf8", "tdphbf8", "tdphf8", "tilemovrow", "tileloaddrs", "cast.",
    // Key Locker, and lightweight profiling.
    "aesenc", "aesdec", "encodekey", "loadiwkey", "lwp", "llwpcb", "slwpcb",
];

const WRITE: i64 = 1;
const STANDARD_ERROR: i64 = 2;

/// Whether a call of the function of this name stops the program.
pub fn is_lacking(name: &[u8]) -> bool {
    name.strip_prefix(b"llvm.x86.").is_some_and(|name| {
        name.ends_with(b".internal") || FAMILIES.iter().any(|family| name.starts_with(family.as_bytes()))
    })
}

pub fn stop(target: X86_64, b: &mut Builder, name: &[u8], result: &[Ty]) -> Vec<Val> {
    // The sandbox allows no system call, and reports a trap itself.
    if !target.features.contains(Features::SANDBOX) {
        report(target, b, name);
    }
    b.emit(Node::new(Op::Trap, Ty::Void, []));
    result.iter().map(|&ty| b.zero(ty)).collect()
}

/// It asks the kernel itself to write, since the program may have no C library.
fn report(target: X86_64, b: &mut Builder, name: &[u8]) {
    let message = [b"palisade: the program reached @", name, b", which is not supported\n"].concat();
    let text = b.new_slot(message.len() as u32, Align::ONE);
    for (offset, &byte) in (0..).zip(&message) {
        let (address, byte) = (b.offset(text, offset), b.int(Ty::I32, byte.into()));
        b.store(1, address, byte);
    }
    let [call, file, len] = [WRITE, STANDARD_ERROR, message.len() as i64].map(|number| b.int(Ty::I64, number));
    let mut code = Vec::new();
    encode(&mut code, &crate::op::Op::new(Opcode::Syscall), &[], None, false);
    let statement = Statement { chunks: vec![Chunk::Bytes(code)], clobbers: RegSet::of(&[RAX, RCX, R11]), passed: 0 };
    b.statement(target.statement_op(false), &[(RAX, call), (RDI, file), (RSI, text), (RDX, len)], statement);
}
