//! Translates one function from LLVM IR to low-level IR.
//!
//! Assumes verified input. Every IR value becomes a list of parts, as `shape` describes. Operations on such lists
//! are ordinary methods that take any type, so an expansion is written once, in terms of simpler operations, and
//! serves narrow integers, wide ones and vectors alike. What cannot be lowered is refused by name.

mod abi;
mod aggregate;
mod assembly;
mod atomic;
mod bitcast;
mod bits;
mod block_memory;
mod call;
mod clear;
mod constant;
mod control;
mod convert;
mod debug;
mod entry;
mod environment;
mod exception;
mod fixed_point;
mod float;
mod fuse;
mod halves;
mod idioms;
mod instrument;
mod integer;
mod intrinsic;
mod lanes;
mod lifetime;
mod math;
mod matrix;
mod memory;
mod operation;
mod overflow;
mod packed;
mod pieces;
mod predicated;
mod reduce;
mod segment;
mod shape;
mod stack;
mod strict;
mod switch;
mod vector;
mod vector_memory;
mod vectoriser;
mod wide;

use palisade_ir as ir;
use palisade_ir::{
    BinaryOp, Body, CastOp, Cfg, Error, GlobalId, InstId, Module, Result, Table, Type, Value, ValueKind,
};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use self::operation::Operation;
use self::shape::{Form, Shape};
use crate::Isa;
use crate::clear::{Clearing, Requests};
use crate::flow::EdgeId;
use crate::isa::{Abilities, Primitive};
use crate::lir::*;

pub use self::stack::{FRAME_LIMIT_BYTES, PAGE_BYTES};

type Parts = SmallVec<[Val; 4]>;

/// An IR value in low-level form.
#[derive(Clone, Debug)]
struct Lowered {
    ty: Type,
    parts: Parts,
}

impl Lowered {
    #[inline]
    fn one(ty: Type, part: Val) -> Self {
        Self { ty, parts: SmallVec::from_buf_and_len([part; 4], 1) }
    }

    fn void() -> Self {
        Self { ty: Type::VOID, parts: Parts::new() }
    }
}

/// What is worked out once for a module.
pub struct ModuleFacts {
    intrinsics: Table<GlobalId, Option<ir::Intrinsic>>,
    /// The code goes into a program and not a shared library, which allows quicker access to thread-locals.
    is_executable: bool,
    marks: Marks,
    branch_weights_kind: ir::Name,
    clearing: Requests,
    is_sandboxed: bool,
}

impl ModuleFacts {
    pub fn new(module: &Module, options: &crate::Options) -> Result<Self> {
        entry::refuse_unmet_module_requests(module)?;
        Ok(Self {
            intrinsics: module.globals.ids().map(|id| ir::Intrinsic::from_name(module.global_name(id))).collect(),
            is_executable: module.flag_number("PIE Level").is_some_and(|level| level != 0),
            marks: Marks::of_module(module),
            branch_weights_kind: module.names.intern("prof"),
            is_sandboxed: options.sandbox,
            clearing: Requests::new(module, options.clearing)?,
        })
    }

    pub fn clearing_of(&self, function: GlobalId) -> crate::Clearing {
        self.clearing.of(function)
    }
}

/// Storage that one thread reuses for every function of a module.
#[derive(Default)]
pub struct Scratch {
    cfg: Cfg,
    /// Where the parts of each instruction, and of each parameter, are in `parts`.
    insts: Table<InstId, (u32, u32)>,
    params: Vec<(u32, u32)>,
    parts: Vec<Val>,
    part_counts: FxHashMap<Type, u32>,
    /// Edges that still lack the arguments for their target's phis: IR target, IR source and the edge.
    phi_edges: Vec<(BlockId, BlockId, EdgeId)>,
}

struct Lowerer<'a> {
    module: &'a Module,
    facts: &'a ModuleFacts,
    function: GlobalId,
    body: &'a Body,
    isa: &'a dyn Isa,
    b: &'a mut Builder,
    scratch: &'a mut Scratch,
    frame: entry::Frame,
    exceptions: exception::Exceptions,
    debug: debug::Debug,
    /// The target computes on double-width vectors.
    fuses: bool,
    abilities: Abilities,
    /// The first thing that could not be lowered. Lowering goes on to the end of the instruction, with zeros.
    refusal: Option<Error>,
}

pub fn run(
    (module, facts): (&Module, &ModuleFacts),
    (function, body): (GlobalId, &Body),
    isa: &dyn Isa,
    b: &mut Builder,
    scratch: &mut Scratch,
) -> Result<()> {
    b.start_function();
    for _ in body.blocks.ids() {
        b.new_block();
    }
    scratch.cfg.compute(body.blocks.len(), body.layout[0], |block| body.successors(block));
    scratch.insts.reset(body.insts.len(), (0, 0));
    scratch.params.clear();
    scratch.parts.clear();
    scratch.phi_edges.clear();
    let (frame, exceptions, debug) = Default::default();
    let mut lowerer = Lowerer {
        module,
        facts,
        function,
        body,
        isa,
        b,
        scratch,
        frame,
        exceptions,
        debug,
        fuses: isa.computes_wide(),
        abilities: isa.abilities(),
        refusal: None,
    };
    lowerer.enter().map_err(|error| error.at(module.globals[function].place))?;
    for position in 0..lowerer.scratch.cfg.reverse_postorder().len() {
        let block = lowerer.scratch.cfg.reverse_postorder()[position];
        if position > 0 {
            lowerer.b.switch_to(head_of(block));
        }
        lowerer.lower_block(block)?;
    }
    lowerer.check_frame_pointer()?;
    lowerer.complete_phis()
}

/// The low-level block that an IR block starts in. The IR entry alone goes on in the low-level entry.
fn head_of(block: BlockId) -> BlockId {
    BlockId(block.0 + 1)
}

impl Lowerer<'_> {
    fn lower_block(&mut self, block: BlockId) -> Result<()> {
        let body = self.body;
        let insts = &body.blocks[block].insts;
        for (position, &inst) in insts.iter().enumerate() {
            self.b.location = body.location(inst);
            let ended = self.lower_inst(block, inst, &insts[position + 1..]);
            if self.checked(ended, inst)? {
                break;
            }
        }
        Ok(())
    }

    /// Turns a refusal into an error, and gives any error the instruction's place.
    #[inline]
    fn checked<T>(&mut self, result: Result<T>, inst: InstId) -> Result<T> {
        self.refusal.take().map_or(result, Err).map_err(|error| error.at(self.body.place(inst)))
    }

    /// Returns whether the block has ended, which a tail call does before its `ret`.
    fn lower_inst(&mut self, block: BlockId, inst: InstId, following: &[InstId]) -> Result<bool> {
        let ir::Inst { op, ty, .. } = self.body.insts[inst];
        let operands = self.body.operands(inst);
        self.part_count(ty)?;
        let first_new = self.b.nodes.next_id();
        let mut result = match op {
            ir::Op::Debug(record) => {
                self.debug_record(record, inst);
                return Ok(false);
            }
            ir::Op::Phi(_) => self.block_params(head_of(block), ty),
            ir::Op::Alloca { allocated, align, .. } => match self.shared_allocation(block, inst) {
                Some(address) => Lowered::one(ty, address),
                None => self.alloca(block, allocated, align, operands[0])?,
            },
            ir::Op::Load(access) => self.load_inst(ty, operands[0], access)?,
            ir::Op::Store(access) => self.store_inst(operands[0], operands[1], access)?,
            ir::Op::Fence(ordering, scope) => self.fence(ordering, scope),
            ir::Op::CmpXchg { access, .. } => self.cmpxchg(ty, operands, access)?,
            ir::Op::AtomicRmw(op, access) => self.atomic_rmw(op, operands, access)?,
            ir::Op::VaArg => self.va_arg(ty, operands[0])?,
            ir::Op::LandingPad { .. } => self.landing_pad(block, ty),
            ir::Op::Call(_) => match self.call_inst(block, inst, following)? {
                Some(result) => result,
                None => return Ok(true),
            },
            ir::Op::Ext(call) => {
                let name = self.body.calls[call].ext.as_ref().map(|ext| self.module.names.lossy(ext.name));
                let name = name.unwrap_or_default();
                return Err(Error::unsupported(format!("the extended instruction @{name} has no registered meaning")));
            }
            _ if op.is_terminator() => return self.terminator(block, inst).map(|()| true),
            _ => self.expression(op, ty, operands)?,
        };
        if self.fuses {
            self.fuse_result(&mut result, first_new);
        }
        self.define(inst, &result);
        Ok(false)
    }

    /// Lowers what can be an instruction as well as a constant expression.
    fn expression(&mut self, op: ir::Op, ty: Type, operands: &[Value]) -> Result<Lowered> {
        let operation = match op {
            ir::Op::GetElementPtr { source, .. } => return self.element_pointer(ty, source, operands),
            ir::Op::ExtractValue => return self.extract_value(ty, operands),
            ir::Op::InsertValue => return self.insert_value(operands),
            ir::Op::ShuffleVector => return self.shuffle_inst(operands),
            ir::Op::FNeg(_) => Operation::Negate,
            ir::Op::Cast(CastOp::Trunc, _)
                if self.is_vector(ty)
                    && let Some(narrow) = self.narrowing_idiom(ty, operands[0]) =>
            {
                return Ok(narrow);
            }
            ir::Op::Binary(BinaryOp::Mul, _)
                if self.is_vector(ty)
                    && let Some(product) = self.product_idiom(ty, operands) =>
            {
                return Ok(product);
            }
            // Signed conversions are the ones that machines have. A negative operand gives poison, so any result will do.
            ir::Op::Cast(CastOp::UiToFp, flags) if flags.contains(ir::Flags::NNEG) => Operation::Cast(CastOp::SiToFp),
            ir::Op::Binary(op, flags) => Operation::Binary(op, flags),
            ir::Op::Cast(op, _) => Operation::Cast(op),
            ir::Op::ICmp(predicate, _) => Operation::Compare(predicate),
            ir::Op::FCmp(predicate, _) => Operation::FloatCompare(predicate),
            ir::Op::Select(_) => Operation::Select,
            ir::Op::Freeze => Operation::Freeze,
            ir::Op::ExtractElement => Operation::ExtractElement,
            ir::Op::InsertElement => Operation::InsertElement,
            _ => return Err(Error::unsupported(format!("the `{}` instruction is not supported", op.keyword()))),
        };
        Ok(match *operands {
            [a] => {
                let a = self.value(a)?;
                self.apply(operation, ty, &[&a])
            }
            [a, b] => {
                let (a, b) = (self.value(a)?, self.value(b)?);
                self.apply(operation, ty, &[&a, &b])
            }
            _ => {
                let (a, b, c) = (self.value(operands[0])?, self.value(operands[1])?, self.value(operands[2])?);
                self.apply(operation, ty, &[&a, &b, &c])
            }
        })
    }

    #[inline]
    fn value(&mut self, value: Value) -> Result<Lowered> {
        let (ty, (start, len)) = match value.kind() {
            ValueKind::Inst(inst) => (self.body.insts[inst].ty, self.scratch.insts[inst]),
            ValueKind::Param(index) => (self.body.param_types[index as usize], self.scratch.params[index as usize]),
            ValueKind::Constant(constant) => return self.constant(constant),
            _ => return Err(Error::unsupported("a label or metadata is not supported as a run-time value")),
        };
        Ok(match self.scratch.parts[start as usize..][..len as usize] {
            [only] => Lowered::one(ty, only),
            ref parts => Lowered { ty, parts: parts.into() },
        })
    }

    fn values(&mut self, values: &[Value]) -> Result<SmallVec<[Lowered; 4]>> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    /// The lowest part of an integer, or the only part of a pointer.
    #[inline]
    fn scalar(&mut self, value: Value) -> Result<Val> {
        Ok(self.value(value)?.parts[0])
    }

    #[inline]
    fn keep(&mut self, value: &Lowered) -> (u32, u32) {
        let start = self.scratch.parts.len() as u32;
        value.parts.iter().for_each(|&part| self.scratch.parts.push(part));
        (start, value.parts.len() as u32)
    }

    #[inline]
    fn define(&mut self, inst: InstId, value: &Lowered) {
        self.scratch.insts[inst] = self.keep(value);
    }

    /// Adds parameters for one value of type `ty` to a block.
    fn block_params(&mut self, block: BlockId, ty: Type) -> Lowered {
        let types = self.part_types(ty);
        if let Some(lane) = types.first().and_then(|part| part.lane()).filter(|_| self.fuses && self.comes_in_pairs(ty))
        {
            let params: Parts = (0..types.len() / 2).map(|_| self.b.add_param(block, Ty::Wide(lane))).collect();
            return Lowered { ty, parts: params.into_iter().flat_map(|wide| self.b.halves(wide)).collect() };
        }
        let parts: Parts = types.into_iter().map(|part| self.b.add_param(block, part)).collect();
        if ty == Type::I1 {
            self.b.assume(parts[0], 1, 2);
        }
        Lowered { ty, parts }
    }

    /// Emits an operation that the target may lack.
    fn primitive(&mut self, primitive: Primitive<'_>, ty: Ty, args: &[Val]) -> Option<Val> {
        self.isa.primitive(self.b, primitive, ty, args)
    }

    /// Emits an operation that every target has.
    fn required(&mut self, primitive: Primitive<'_>, ty: Ty, args: &[Val]) -> Val {
        self.primitive(primitive, ty, args).unwrap_or_else(|| panic!("the target lacks {primitive:?} for {ty:?}"))
    }

    /// Notes that `what` is not supported, and returns a stand-in for its result.
    #[cold]
    fn refuse(&mut self, what: impl std::fmt::Display, result: Type) -> Lowered {
        let error = Error::unsupported(format!("{what} is not supported"));
        self.refusal.get_or_insert(error);
        self.zero(result)
    }
}
