//! What lowering asks of a target for code that is written for that target alone: inline assembly and intrinsics.
//!
//! Every operand of a statement is given its register during lowering. From then on the statement is like a call:
//! `Pass` nodes come before it, `Receive` nodes after it, and it overwrites a known set of registers.

use std::ops::{Range, RangeInclusive};

use palisade_ir::Align;

use crate::lir::{Builder, Op, Ty, Val};
use crate::{Reg, RegClass, RegSet};

pub trait Assembler {
    /// What one code of a constraint allows: a letter, `^` and two letters, or a name in braces.
    fn constraint(&self, code: &[u8]) -> Option<Constraint>;

    /// What a clobber names, with its braces.
    fn clobber(&self, code: &[u8]) -> Option<Constraint>;

    /// The registers that the target's frame needs: the stack pointer and the frame pointer.
    fn frame_regs(&self) -> [Reg; 2];

    /// An operand as the template's text, or `None` if the modifier does not suit it.
    fn spell(&self, operand: &Binding, modifier: Option<u8>, dialect: Dialect) -> Option<String>;

    /// Encodes a completed template if that is easy, and otherwise prepares it for the system's assembler.
    fn translate(&self, text: &[u8], dialect: Dialect, wrapping: &Wrapping) -> Vec<Chunk>;

    /// The operation of the node that runs a statement. Its `imm` is the statement's number.
    fn statement_op(&self, is_call: bool) -> Op;

    /// The operation of a node that has no code, and gives its argument back in the same register.
    fn opaque_op(&self) -> Op;

    /// The truth of a [`Constraint::Flag`], as the statement just before has left it.
    fn read_flag(&self, b: &mut Builder, condition: u8) -> Val;

    /// Emits the intrinsic of this name, given the parts of each argument. Returns the parts of the result.
    fn target_intrinsic(&self, b: &mut Builder, name: &[u8], args: &[&[Val]], result: &[Ty]) -> Option<Vec<Val>>;

    /// The inline assembly that stands for an intrinsic which [`Self::target_intrinsic`] has declined.
    fn spell_intrinsic(&self, _name: &[u8], _args: &[Term], _results: &[Term]) -> Option<Spelled> {
        None
    }

    fn exchanges_pairs(&self) -> bool;

    /// If [`Self::exchanges_pairs`]: an atomic compare-and-exchange of two aligned words. Gives the old ones.
    fn exchange_pair(&self, b: &mut Builder, address: Val, expected: &[Val], new: &[Val]) -> [Val; 2];

    /// Completes the buffer of `llvm.eh.sjlj.setjmp`. Gives 0 now, and 1 when [`Self::long_jump`] comes back.
    fn set_jump(&self, b: &mut Builder, buffer: Val) -> Val;

    fn long_jump(&self, b: &mut Builder, buffer: Val);
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Constraint {
    /// Any of these, best first.
    Regs(&'static [Reg]),
    Bank(Bank),
    /// An integer of two words, low half first.
    RegPair([Reg; 2]),
    /// The register stack of the `x86_fp80` unit: at this depth, or anywhere.
    Extended(Option<u8>),
    /// A condition of this number, as an output.
    Flag(u8),
    Memory,
    /// The operand is itself an address.
    Address,
    Number(RangeInclusive<i64>),
    Symbol,
    NumberOrSymbol,
    Anything,
    /// State in which the compiler keeps nothing, so that it may be clobbered freely.
    Unmanaged,
}

/// Some of the registers of a kind that the allocator does not know.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bank {
    pub name: &'static str,
    pub numbers: Range<u8>,
    /// The class whose registers hold the same types.
    pub like: RegClass,
}

/// What the target may know of an intrinsic's argument or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// Or a pointer. With its value, if that is constant.
    Int(Option<i64>),
    Float,
    /// A vector of truth values.
    Mask,
    Vector {
        bits: u64,
    },
}

/// Inline assembly with an output for each result of an intrinsic, and an input for each argument.
pub struct Spelled {
    pub template: String,
    pub constraints: String,
    /// It writes below the stack pointer.
    pub uses_stack: bool,
}

/// What the template's reference to an operand stands for.
#[derive(Clone, Debug)]
pub enum Binding {
    Reg {
        reg: Reg,
        bytes: u32,
    },
    InBank {
        name: &'static str,
        number: u8,
        bytes: u32,
    },
    Extended(u8),
    /// At the address in this register.
    Memory(Reg),
    Number(i64),
    /// An expression for the assembler.
    Symbol(String),
    Label(String),
    /// It has no spelling.
    Flag,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Default,
    Intel,
}

/// What the target must add around a template.
#[derive(Default)]
pub struct Wrapping {
    /// Vectors that the template sees in one register, but that are kept in two: that one, and one for the upper half.
    pub wide_inputs: Vec<[Reg; 2]>,
    pub wide_outputs: Vec<[Reg; 2]>,
    /// For `asm goto`, a register and the number of labels. Each label is defined just after the template, and
    /// leaves its number, counted from 1, in the register. Falling through leaves 0. The flags stay as they are.
    pub labels: Option<(Reg, usize)>,
    /// Operands that wait in memory, and the register that holds the address of that memory.
    pub staged: Vec<Staged>,
    pub stage: Option<Reg>,
}

pub struct Staged {
    pub register: Binding,
    pub offset: u32,
    pub is_output: bool,
}

impl Wrapping {
    /// If so, the target may change any vector register but the outputs.
    pub fn has_wide_vectors(&self) -> bool {
        let is_vector = |staged: &Staged| matches!(staged.register, Binding::Reg { .. });
        !self.wide_inputs.is_empty() || !self.wide_outputs.is_empty() || self.staged.iter().any(is_vector)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Statement {
    pub chunks: Vec<Chunk>,
    /// The number of `Pass` nodes that belong to it.
    pub passed: u32,
    /// Its outputs are among them.
    pub clobbers: RegSet,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Chunk {
    Bytes(Vec<u8>),
    Align(Align),
    /// For the system's assembler.
    Text(Vec<u8>),
}

/// Stands in text for a number that differs from one statement of the module to the next.
pub const UNIQUE_NUMBER: char = '\u{1}';

/// With a global's number, names one whose own name an assembler might misread.
pub const GLOBAL_PREFIX: &str = "__palisade_global_";

/// The name of a statement's label in its text.
pub fn label_name(index: usize) -> String {
    format!(".Lpalisade_label_{UNIQUE_NUMBER}_{index}")
}

impl Builder {
    /// Emits a statement with these inputs. `op` is from [`Assembler::statement_op`].
    pub fn statement(&mut self, op: Op, inputs: &[(Reg, Val)], statement: Statement) {
        inputs.iter().for_each(|&(reg, value)| _ = self.unary(Op::Pass(reg), Ty::Void, value));
        let number = self.tables.statements.len() as i64;
        self.tables.statements.push(Statement { passed: inputs.len() as u32, ..statement });
        self.emit(crate::lir::Node::new(op, Ty::Void, []).with_imm(number));
    }

    /// What the statement just before left in a register.
    pub fn receive(&mut self, reg: Reg, ty: Ty) -> Val {
        self.emit(crate::lir::Node::new(Op::Receive(reg), ty, []))
    }
}

/// Drops the comments that LLVM's assembler knows, not all of which the system's does. Lines keep their numbers.
pub fn without_comments(text: &[u8]) -> Vec<u8> {
    without_comments_after(b'#', text)
}

/// Likewise, where `sign` starts a comment that runs to the end of its line.
pub fn without_comments_after(sign: u8, mut rest: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(rest.len());
    while !rest.is_empty() {
        let (len, is_comment) = match rest {
            _ if rest[0] == sign || rest.starts_with(b"//") => {
                (rest.iter().take_while(|&&byte| byte != b'\n').count(), true)
            }
            [b'/', b'*', inside @ ..] => {
                inside.windows(2).position(|pair| pair == b"*/").map_or((rest.len(), false), |end| (end + 4, true))
            }
            [b'"', inside @ ..] => {
                let mut is_escaped = false;
                let closes = |&byte: &u8| {
                    let was_escaped = is_escaped;
                    is_escaped = !was_escaped && byte == b'\\';
                    !was_escaped && byte == b'"'
                };
                (inside.iter().position(closes).map_or(rest.len(), |end| end + 2), false)
            }
            [b'\'', b'\\', _, ..] => (3, false),
            [b'\'', _, b'\'', ..] => (3, false),
            _ => (1, false),
        };
        let piece;
        (piece, rest) = rest.split_at(len);
        text.extend(is_comment.then_some(b' '));
        text.extend(piece.iter().filter(|&&byte| !is_comment || byte == b'\n'));
    }
    text
}
