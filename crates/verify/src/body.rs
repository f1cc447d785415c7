//! The body of a function: its outline first, then each instruction in order, then the rules that span several.

mod bundle;
mod call;
mod common;
mod exception;
mod flow;
mod instruction;
mod intrinsic;
mod memory;
mod protocol;
mod tail_call;
mod vector_intrinsic;

use std::cell::Cell;
use std::sync::atomic::Ordering::SeqCst;

use palisade_ir::{
    AttrKind, BlockId, Body, ConstantData, Function, FunctionType, GlobalId, InstId, Intrinsic, MetadataId,
    MetadataOperand, Module, Op, Result, Type, Value, ValueKind, display_name,
};

use crate::Verifier;
use common::Recent;
use flow::Flow;

/// Buffers that one thread reuses from function to function.
#[derive(Default)]
pub struct Scratch {
    flow: Flow,
    recent: Option<Recent>,
    /// The types of the operands of the current instruction.
    types: Vec<Type>,
    /// The entries of a phi, or the cases of a switch, for sorting.
    pairs: Vec<(u32, Value)>,
}

bitflags::bitflags! {
    /// Rare constructs. Each needs a pass of its own over the body, which runs only if one was met.
    #[derive(Clone, Copy, Default, PartialEq)]
    struct Rare: u8 {
        const FUNCLETS = 1;
        const SWIFT_ERROR = 2;
        const TOKEN_USERS = 4;
        const CONVERGENCE = 8;
        const LOCAL_ESCAPE = 16;
    }
}

struct Checker<'a> {
    verifier: &'a Verifier<'a>,
    module: &'a Module,
    function: &'a Function,
    signature: &'a FunctionType,
    body: &'a Body,
    flow: &'a Flow,
    recent: &'a Recent,
    rare: Cell<Rare>,
    /// The type that all `landingpad` and `resume` instructions share.
    exception_type: Cell<Option<Type>>,
}

pub(crate) fn check(verifier: &Verifier, id: GlobalId, body: &Body, scratch: &mut Scratch) -> Result<()> {
    let module = verifier.module;
    let global = &module.globals[id];
    let Some(function) = global.as_function() else { bail!("only a function has a body") };
    let signature = verifier.signature(global.value_type, function.attributes, verifier.symbols[id].callee())?;
    ensure!(body.param_types[..] == signature.params[..], "the body's parameters are not those of the function's type");
    scratch.flow.compute(body)?;
    let symbol = &verifier.symbols[id];
    symbol.blocks_present.store(body.blocks.len() as u32, SeqCst);
    ensure!(
        symbol.blocks_needed.load(SeqCst) as usize <= body.blocks.len(),
        "a blockaddress names a block that does not exist"
    );

    let Scratch { flow, recent, types, pairs } = scratch;
    recent.take_if(|recent| recent.owner != verifier.serial);
    let recent = recent.get_or_insert_with(|| Recent::new(verifier.serial));
    let checker = Checker {
        verifier,
        module,
        function,
        signature,
        body,
        flow,
        recent,
        rare: Cell::default(),
        exception_type: Cell::default(),
    };
    for &block in &body.layout {
        for (&inst, index) in body.blocks[block].insts.iter().zip(0..) {
            if checker.is_plainly_right(block, index, inst) {
                debug_assert_eq!(checker.instruction(block, inst, types, pairs), Ok(()));
            } else {
                checker.instruction(block, inst, types, pairs).map_err(|error| error.at(body.place(inst)))?;
            }
        }
    }
    for &(inst, attachment) in body.all_attachments().iter().filter(|entry| flow.block_of(entry.0).is_some()) {
        verifier.instruction_attachment(body, inst, attachment).map_err(|error| error.at(body.place(inst)))?;
    }
    checker.locations()?;
    checker.rare_rules()
}

impl<'a> Checker<'a> {
    fn note(&self, construct: Rare) {
        self.rare.set(self.rare.get() | construct);
    }

    fn rare_rules(&self) -> Result<()> {
        let attributes = &self.module.attributes;
        let list = &attributes[self.function.attributes];
        if list.params.iter().any(|&set| attributes[set].has(AttrKind::SwiftError)) {
            self.note(Rare::SWIFT_ERROR);
        }
        if attributes[list.function].has(AttrKind::Naked) {
            self.each_inst(|inst| {
                let uses_param =
                    self.body.operands(inst).iter().any(|value| matches!(value.kind(), ValueKind::Param(_)));
                ensure!(!uses_param, "a naked function cannot use its parameters");
                Ok(())
            })?;
        }
        self.rare.get().iter().try_for_each(|construct| {
            bitflags::bitflags_match!(construct, {
                Rare::FUNCLETS => self.funclets(),
                Rare::SWIFT_ERROR => self.swift_errors(),
                Rare::TOKEN_USERS => self.token_users(),
                Rare::CONVERGENCE => self.convergence(),
                _ => self.local_escapes(),
            })
        })
    }

    /// What a location says is debug information, whose faults are not errors. But the nodes must exist.
    fn locations(&self) -> Result<()> {
        if self.body.locations.is_empty() {
            return Ok(());
        }
        self.each_inst(|inst| {
            let exists = self.body.location(inst).is_none_or(|location| self.body.locations.get(location).is_some());
            ensure!(exists, "the instruction's location does not exist");
            Ok(())
        })
    }

    /// Runs `check` on every instruction, and gives its error that instruction's place.
    fn each_inst(&self, mut check: impl FnMut(InstId) -> Result<()>) -> Result<()> {
        self.body.all_insts().try_for_each(|inst| check(inst).map_err(|error| error.at(self.body.place(inst))))
    }

    fn op(&self, inst: InstId) -> Op {
        self.body.insts[inst].op
    }

    /// The operation that defines a checked value.
    fn defining_op(&self, value: Value) -> Option<Op> {
        value.as_inst().map(|inst| self.op(inst))
    }

    /// The instructions after `inst` in its block, less the debug records.
    fn following(&self, inst: InstId) -> impl Iterator<Item = InstId> {
        let (block, index) = self.flow.position(inst);
        self.body.blocks[block].insts[index + 1..]
            .iter()
            .copied()
            .filter(|&next| !matches!(self.op(next), Op::Debug(_)))
    }

    fn constant(&self, value: Value) -> Option<&'a ConstantData> {
        Some(&self.module.constants[value.as_constant()?])
    }

    /// The value of a literal integer, read as unsigned.
    fn number(&self, value: Value) -> Option<u64> {
        self.constant(value)?.as_unsigned()
    }

    fn metadata(&self, value: Value) -> Option<MetadataId> {
        if let MetadataOperand::Module(id) = self.body.metadata_operands[value.as_metadata()?] {
            Some(id)
        } else {
            None
        }
    }

    fn metadata_string(&self, value: Value) -> Option<&'a [u8]> {
        self.verifier.string(self.metadata(value))
    }

    /// The intrinsic that an instruction calls, with the arguments. The instruction need not have been checked yet.
    fn intrinsic_call(&self, value: Value) -> Option<(Intrinsic, &'a [Value])> {
        let call = self.body.as_call(value.as_inst()?)?;
        Some((self.verifier.symbols.get(self.module.as_global(call.callee)?)?.intrinsic?, call.arguments))
    }

    /// Checks that a value has the type that its use calls for.
    #[inline]
    fn used_as(&self, value: Value, actual: Type, wanted: Type) -> Result<()> {
        let show = |ty| self.verifier.show(ty);
        ensure!(
            actual == wanted,
            "{} has type {}, but is used as {}",
            self.describe(value),
            show(actual),
            show(wanted)
        );
        Ok(())
    }

    #[cold]
    fn describe(&self, value: Value) -> String {
        match value.kind() {
            ValueKind::Constant(_) => match self.module.as_global(value) {
                Some(global) => self.module.display_global(global).to_string(),
                None => "the constant".into(),
            },
            ValueKind::Metadata(_) => "the metadata".into(),
            ValueKind::Literal(number) => number.to_string(),
            _ => local_name(self.body, value),
        }
    }
}

/// How text spells an instruction, parameter or block.
#[cold]
fn local_name(body: &Body, value: Value) -> String {
    if !body.name(value).is_empty() {
        return display_name('%', body.name(value)).to_string();
    }
    let in_block = |&block: &BlockId| {
        let insts = body.blocks.get(block).into_iter().flat_map(|block| &block.insts);
        let results = insts.filter(|&&inst| body.insts.get(inst).is_some_and(|inst| inst.ty != Type::VOID));
        std::iter::once(block.into()).chain(results.map(|&inst| Value::from(inst)))
    };
    let locals = (0..body.param_types.len() as u32).map(Value::param).chain(body.layout.iter().flat_map(in_block));
    match locals.filter(|&local| body.name(local).is_empty()).position(|local| local == value) {
        Some(number) => format!("%{number}"),
        None => "an unnamed value".into(),
    }
}
