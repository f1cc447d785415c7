//! Puts an example into words.

use palisade_ir::{self as ir, FloatKind, Type, TypeKind};
use palisade_semantics::{Bits, Format, Lane, Model, Primitive, Tracked, WideArena};

use crate::check::first_reason;
use crate::compare::Comparison;
use crate::function::Function;
use crate::logic::{Example, Op, Side, Term, Traits};
use crate::memory::Byte;
use crate::run::Behaviour;
use crate::value::{Scalar, Value};
use crate::world::World;

/// Of a longer run, only the end is kept.
const TRACE_LIMIT: usize = 200;

#[derive(Clone, Debug)]
pub struct Counterexample {
    pub reason: String,
    /// The name of each parameter, and its value with its type.
    pub inputs: Vec<(String, String)>,
    /// Of the source and of the target.
    pub runs: [Run; 2],
    /// The byte of memory that differs, if one does.
    pub memory: Option<String>,
    /// `None` if the functions deal in pointers from outside.
    pub replay: Option<Replay>,
}

/// What an interpreter needs to run a counterexample.
#[derive(Clone, Debug)]
pub struct Replay {
    /// The scalars of all arguments, in limbs.
    pub arguments: Vec<Tracked<Vec<u64>>>,
    /// Whether they decide everything, so that the runs are sure to differ.
    pub is_whole: bool,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub values: Vec<(String, String)>,
    /// How many earlier values are left out.
    pub omitted: usize,
    /// The calls that may write memory.
    pub calls: Vec<String>,
    pub outcome: String,
}

pub struct Reporter<'a, 't> {
    pub functions: [&'a Function<'a>; 2],
    pub world: &'a World<'t>,
    pub inputs: &'a [Value<'t>],
    pub behaviours: [&'a Behaviour<'t>; 2],
    pub comparison: &'a Comparison<'a, 't>,
}

impl<'t> Reporter<'_, 't> {
    /// `formula` is what the example satisfies.
    pub fn counterexample(&self, example: &mut Example<'t>, formula: Term<'t>) -> Counterexample {
        let is_undefined = example.holds(self.behaviours[1].is_undefined());
        let reason = is_undefined.then(|| "the target has undefined behaviour and the source does not".to_owned());
        let source = self.functions[0];
        let input = |(index, value): (usize, &Value<'t>)| {
            let ty = source.body.param_types[index];
            (source.name(ir::Value::param(index as u32)), self.typed(example, Side::Source, ty, value, true))
        };
        let inputs = self.inputs.iter().enumerate().map(input).collect();
        Counterexample {
            inputs,
            reason: reason.or_else(|| first_reason(example, &[&self.comparison.certain])).unwrap_or_default(),
            runs: [Side::Source, Side::Target].map(|side| self.run(example, side)),
            memory: self.memory(example).filter(|_| !is_undefined),
            replay: self.replay(example, formula),
        }
    }

    fn replay(&self, example: &mut Example<'t>, formula: Term<'t>) -> Option<Replay> {
        let scalars = || self.inputs.iter().flat_map(|value| value.iter());
        let mut results = self.behaviours[0].result.iter().flatten();
        if scalars().any(|scalar| scalar.provenance.is_some()) || results.any(|scalar| scalar.provenance.is_some()) {
            return None;
        }
        let argument = |&scalar: &Scalar<'t>| {
            let undef = scalar.lane.bits.truth(is_undef(example, scalar)).sext(scalar.lane.bits.width());
            let [bits, poison, undef] = [scalar.lane.least() & !undef, scalar.lane.poison, undef]
                .map(|term| example.value(term).to_limbs().unwrap_or_default());
            Tracked { bits, poison, undef }
        };
        let arguments = scalars().map(argument).collect();
        let is_open = |part: &Term<'t>| {
            part.as_choice().is_some() || matches!(part.op(), Op::Apply(_) if !part.args().is_empty())
        };
        let has_memory =
            !self.world.globals.borrow().is_empty() || self.behaviours.iter().any(|side| !side.locals.is_empty());
        let has_calls = self.behaviours.iter().any(|side| !side.events.is_empty());
        Some(Replay {
            arguments,
            is_whole: !has_memory && !has_calls && !formula.parts(Traits::ANY).iter().any(is_open),
        })
    }

    fn run(&self, example: &mut Example<'t>, side: Side) -> Run {
        let (function, behaviour) = (self.functions[side as usize], self.behaviours[side as usize]);
        let fault = behaviour.undefined.iter().find(|fault| example.holds(fault.condition));
        let steps = &behaviour.trace[..fault.map_or(behaviour.trace.len(), |fault| fault.steps)];
        let steps: Vec<_> = steps.iter().filter(|step| example.holds(step.0)).collect();
        let omitted = steps.len().saturating_sub(TRACE_LIMIT);
        let values = steps[omitted..].iter().map(|(_, inst, value)| {
            (function.name((*inst).into()), self.typed(example, side, function.body.insts[*inst].ty, value, false))
        });
        let values = values.collect();
        let mut calls = Vec::new();
        for event in behaviour.events.iter().filter(|event| event.writes && fault.is_none()) {
            if example.holds(event.guard) {
                let arguments = event.arguments.iter().map(|&seen| self.seen_twice(example, side, seen));
                calls.push(format!(
                    "{}({})",
                    event.name.as_deref().unwrap_or("a pointer"),
                    Vec::from_iter(arguments).join(", ")
                ));
            }
        }
        let outcome = match fault {
            Some(fault) => format!("undefined behaviour: {}", fault.reason),
            None if !example.holds(behaviour.returns) => "a call does not return".into(),
            None if function.result_type() == Type::VOID => "returns".into(),
            None => {
                let [first, second] = [0, 1].map(|use_| {
                    let value: Vec<_> = behaviour.result.iter().map(|seen| seen[use_]).collect();
                    self.typed(example, side, function.result_type(), &value, false)
                });
                if first == second {
                    format!("returns {first}")
                } else {
                    format!("returns an undef that is {first} at one use and {second} at another")
                }
            }
        };
        Run { values, omitted, calls, outcome }
    }

    fn seen_twice(&self, example: &mut Example<'t>, side: Side, seen: [Scalar<'t>; 2]) -> String {
        let [first, second] = seen.map(|scalar| self.scalar(example, side, Type::VOID, scalar));
        if first == second { first } else { format!("{first} or {second}") }
    }

    fn memory(&self, example: &mut Example<'t>) -> Option<String> {
        let &(_, block, bytes) = self.comparison.bytes.iter().find(|compared| example.holds(compared.0))?;
        let [block, offset] = [block, self.world.witness[1]].map(|term| example.value(term));
        let [source, target] = bytes.map(|Byte { lane, is_fresh, .. }| match example.holds(is_fresh) {
            true => "undef".into(),
            false => self.scalar(example, Side::Source, Type::I8, lane.into()),
        });
        Some(format!(
            "the byte at {} is {source} in the source and {target} in the target",
            self.place(Side::Source, block, offset)
        ))
    }

    fn typed(
        &self,
        example: &mut Example<'t>,
        side: Side,
        ty: Type,
        mut value: &[Scalar<'t>],
        is_input: bool,
    ) -> String {
        let module = self.functions[side as usize].module;
        let mut next = |ty: Type| {
            let scalar = *value.split_off_first().expect("the value has this type");
            if is_input && is_undef(example, scalar) { "undef".into() } else { self.scalar(example, side, ty, scalar) }
        };
        format!("{} {}", module.display_type(ty), spell(module, ty, &mut next))
    }

    fn scalar(&self, example: &mut Example<'t>, side: Side, ty: Type, scalar: Scalar<'t>) -> String {
        let scalar = scalar.map(|term| example.value(term));
        let Lane { bits, poison } = scalar.lane;
        if poison == poison.ones() || (self.world.model == Model::Llvm && !poison.never()) {
            return "poison".into();
        }
        if !poison.never() {
            let digit = |at: u32| {
                if poison.bit(at).holds() {
                    'p'
                } else if bits.bit(at).holds() {
                    '1'
                } else {
                    '0'
                }
            };
            return format!("0b{}", String::from_iter((0..bits.width()).rev().map(digit)));
        }
        match (scalar.provenance, ty.float_kind()) {
            (Some(provenance), _) => self.place(side, provenance.block, bits),
            (_, Some(kind)) => float(bits, kind),
            _ if bits.width() == 1 => bits.holds().to_string(),
            _ => signed(bits),
        }
    }

    fn place(&self, side: Side, block: Term<'t>, offset: Term<'t>) -> String {
        let number = block.known().unwrap_or(0) as usize;
        let local = self.behaviours[side as usize].locals.iter().find(|local| local.block == block);
        let name = match (local, self.world.globals.borrow().get(number.wrapping_sub(1))) {
            (Some(local), _) => {
                local.made_by.map_or("a copy".into(), |inst| self.functions[side as usize].name(inst.into()))
            }
            (_, Some(global)) => global.name.clone(),
            _ if number == 0 => "null".into(),
            _ => format!("object{number}"),
        };
        match offset.known() {
            Some(0) => name,
            _ => format!("{name}{}{}", if offset.sign().holds() { "" } else { "+" }, signed(offset)),
        }
    }
}

/// Whether a scalar of an input is undef.
fn is_undef<'t>(example: &mut Example<'t>, Scalar { lane, .. }: Scalar<'t>) -> bool {
    let chooses = lane.bits.as_op(Op::Select).is_some_and(|[is_undef, ..]: [_; 3]| example.holds(is_undef));
    chooses && !example.holds(lane.is_poison())
}

fn spell(module: &ir::Module, ty: Type, next: &mut dyn FnMut(Type) -> String) -> String {
    let (open, close) = match module.types.kind(ty) {
        TypeKind::Vector(_) => ("<", ">"),
        TypeKind::Array { .. } => ("[", "]"),
        TypeKind::Struct(_) | TypeKind::Named(_) => ("{ ", " }"),
        _ => return next(ty),
    };
    let members = (0..module.types.member_count(ty)).filter_map(|index| module.types.member(ty, index));
    format!("{open}{}{close}", Vec::from_iter(members.map(|member| spell(module, member, next))).join(", "))
}

fn signed(number: Term<'_>) -> String {
    let arena = WideArena::default();
    let magnitude = arena.number(number.width(), &number.magnitude().to_limbs().unwrap_or_default());
    format!("{}{magnitude}", if number.sign().holds() { "-" } else { "" })
}

fn float(bits: Term<'_>, kind: FloatKind) -> String {
    let pattern = bits.known().unwrap_or(0);
    match kind {
        _ if Format::of(kind).is_nan(bits).holds() => format!("NaN ({pattern:#x})"),
        FloatKind::Float => format!("{:?}", f32::from_bits(pattern as u32)),
        FloatKind::Double => format!("{:?}", f64::from_bits(pattern as u64)),
        FloatKind::Half | FloatKind::BFloat => {
            float(Term::float(Primitive::Convert(FloatKind::Float), kind, &[bits]), FloatKind::Float)
        }
        _ => format!("{pattern:#x}"),
    }
}
