//! Replaces extended instructions by their meanings.
//!
//! The modules that hold the meanings are linked in, under names of their own. A meaning may use extended
//! instructions itself, so this goes on in rounds until none is left that has one.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use palisade_ir as raw;

use super::class::Meaning;
use super::{Data, Fault, Record, schema};
use crate::ir::{Function, Global, GlobalKind, Instruction, Linkage, Type, TypeKind, Value};
use crate::{Error, ErrorKind, Module, Result, Source};

/// A Rust class can give new text for ever.
const ROUND_LIMIT: usize = 16;

/// The sources of the meanings so far.
#[derive(Default)]
struct Meanings {
    /// What goes before the names of each one's functions, by its content.
    prefixes: HashMap<Vec<u8>, String>,
    /// The last source that was looked up. All instructions of a schema share its bytes, which may be many.
    last: Option<(Source, String)>,
    unlinked: Vec<(Source, String)>,
    /// Names are kept and not indices, which linking changes.
    functions: BTreeSet<Vec<u8>>,
    last_number: usize,
}

/// An instruction that is to become a call.
struct Call {
    inst: raw::InstId,
    meaning: raw::GlobalId,
    constants: Vec<Argument>,
}

enum Argument {
    Constant(Value),
    /// A pointer to these bytes and a zero.
    String(Vec<u8>),
}

impl Module {
    /// Replaces each extended instruction whose class gives a meaning by that meaning. This is the pass `expand-ext`,
    /// which compiling runs by itself. The module is verified first.
    ///
    /// If anything is replaced, every handle of the module ends here.
    pub fn expand_extensions(&mut self) -> Result<()> {
        self.verify()?;
        let mut meanings = Meanings::default();
        for _ in 0..ROUND_LIMIT {
            for function in self.ir.globals.ids() {
                let calls = self.calls_in(function, &mut meanings)?;
                self.make_calls(function, calls)?;
            }
            if meanings.unlinked.is_empty() {
                return self.inline_meanings(&meanings);
            }
            self.link_meanings(&mut meanings)?;
        }
        let message = format!("meanings may lead to new meanings at most {ROUND_LIMIT} times");
        Err(Error::new(ErrorKind::Unsupported, message).in_file(self.source.name()))
    }

    /// The instructions of a function whose meanings are in the module. Those of the others are noted for linking.
    fn calls_in(&self, function: raw::GlobalId, meanings: &mut Meanings) -> Result<Vec<Call>> {
        let Some(function) = self.function(self.global_handle(function))? else { return Ok(Vec::new()) };
        let mut calls = Vec::new();
        for instruction in function.instructions() {
            let Some((entry, constants)) = instruction.entry().zip(instruction.complete_constants()) else { continue };
            let Some(meaning) = entry.rule.meaning(instruction, &constants) else { continue };
            let prefix = meanings.prefix(self, &meaning.source);
            if !meanings.unlinked.iter().any(|unlinked| unlinked.1 == prefix) {
                let call = self.call_of(instruction, self.global(prefix + &meaning.function), &meaning, &constants);
                calls.push(self.blame(call.map_err(|fault| instruction.error(&fault)))?);
            }
        }
        Ok(calls)
    }

    fn call_of(
        &self,
        instruction: Instruction<'_>,
        callee: Option<Global>,
        meaning: &Meaning,
        constants: &Record,
    ) -> Result<Call, Fault> {
        let body = callee.and_then(|callee| self.function(callee).ok()?);
        let body = body.ok_or_else(|| format!("its meaning does not define @{}", meaning.function))?;
        let ty = self.value_type(body.global());
        let operands: Vec<Type> = instruction.arguments().map(|value| instruction.function().type_of(value)).collect();
        let fits = matches!(self.type_kind(ty), TypeKind::Function { result, params, variadic: false }
            if result == instruction.ty() && params.starts_with(&operands));
        if !fits {
            let own = self.type_name(self.function_type(instruction.ty(), &operands));
            return Err(format!("the types `{own}` do not fit its meaning, which is `{}`", self.type_name(ty)).into());
        }
        let constants = body.params().skip(operands.len()).map(|param| argument(&body, param, meaning, constants));
        Ok(Call {
            inst: instruction.id(),
            meaning: self.raw_global(body.global()),
            constants: constants.collect::<Result<_, _>>()?,
        })
    }

    fn make_calls(&mut self, function: raw::GlobalId, calls: Vec<Call>) -> Result<()> {
        if calls.is_empty() {
            return Ok(());
        }
        let mut body = self.blame(self.body(function)).map(Cow::into_owned)?;
        for call in calls {
            let constants = call.constants.into_iter().map(|argument| {
                let value = match argument {
                    Argument::Constant(value) => value,
                    Argument::String(bytes) => {
                        let global = self.add_constant("", self.bytes([bytes, vec![0]].concat()))?;
                        self.address_of(global)
                    }
                };
                Ok(self.raw_constant(value))
            });
            let constants = constants.collect::<Result<Vec<_>>>()?;
            palisade_ext::call_meaning(&self.ir, &mut body, call.inst, call.meaning, &constants);
        }
        self.ir_mut().set_body(function, body);
        Ok(())
    }

    fn link_meanings(&mut self, meanings: &mut Meanings) -> Result<()> {
        let mut modules = Vec::new();
        for (source, prefix) in std::mem::take(&mut meanings.unlinked) {
            let mut module = Self { library: self.library.sibling(), ..Self::read(&source)? };
            module.set_named_metadata(schema::LIST, &[])?;
            for global in module.globals() {
                if module.global_kind(global) == GlobalKind::Function
                    && !module.is_declaration(global)
                    && !module.name(global).is_empty()
                {
                    let name = format!("{prefix}{}", module.name(global));
                    module.rename(global, &name)?;
                    // The linker would leave out one that nothing uses yet.
                    module.set_linkage(global, Linkage::External);
                    meanings.functions.insert(name.into());
                }
            }
            modules.push(module);
        }
        modules.insert(0, std::mem::replace(self, Self::new("")));
        let linked = Self::link(&modules).inspect_err(|_| *self = modules.swap_remove(0))?;
        *self = linked.module;
        Ok(())
    }

    /// Copies the simple meanings to where they are used, and makes all of them the module's own.
    fn inline_meanings(&mut self, meanings: &Meanings) -> Result<()> {
        let functions: Vec<_> = meanings.functions.iter().filter_map(|name| self.ir.find_global(name)).collect();
        if functions.is_empty() {
            return Ok(());
        }
        for &function in &functions {
            self.set_linkage(self.global_handle(function), Linkage::Internal);
            self.ir.globals[function].comdat = None;
        }
        let inlined = palisade_ext::inline_calls(&mut self.ir, &functions);
        self.blame(inlined)
    }
}

impl Meanings {
    fn prefix(&mut self, module: &Module, source: &Source) -> String {
        if let Some((_, prefix)) = self.last.as_ref().filter(|last| Arc::ptr_eq(&last.0.bytes, &source.bytes)) {
            return prefix.clone();
        }
        let prefix = self.prefixes.get(source.bytes()).cloned().unwrap_or_else(|| {
            let prefix = self.unused_prefix(module);
            self.prefixes.insert(source.bytes().to_vec(), prefix.clone());
            self.unlinked.push((source.clone(), prefix.clone()));
            prefix
        });
        self.last = Some((source.clone(), prefix.clone()));
        prefix
    }

    /// The module may have been expanded before, and have meanings left from that.
    fn unused_prefix(&mut self, module: &Module) -> String {
        const STEM: &str = "palisade.meaning.";
        if self.prefixes.is_empty() {
            let number = |global| module.name(global).strip_prefix(STEM)?.split('.').next()?.parse::<u32>().ok();
            self.last_number = module.globals().filter_map(number).max().unwrap_or(0) as usize;
        }
        self.last_number += 1;
        format!("{STEM}{}.", self.last_number)
    }
}

/// What goes into a parameter of a meaning that has the name of a constant.
fn argument(body: &Function<'_>, param: Value, meaning: &Meaning, constants: &Record) -> Result<Argument, Fault> {
    let (module, key, ty) = (body.module(), body.name(param), body.type_of(param));
    let ordinal = meaning.ordinals.iter().find(|entry| entry.0 == key).map(|entry| entry.1 as u64);
    let value = match (constants.get(&key), ordinal) {
        (Some(Data::String(bytes)), _) if ty == Type::PTR => return Ok(Argument::String(bytes.clone())),
        (_, Some(ordinal)) => Some(module.int(ty, ordinal)),
        (Some(Data::Int(int)), _) => Some(module.wide_int(int)),
        (Some(Data::Float(float)), _) => Some(module.float(*float)),
        _ => None,
    };
    let value = value.filter(|&value| module.constant_type(value) == ty).map(Argument::Constant);
    value.ok_or_else(|| format!("its meaning needs a constant `{key}` of type {}", module.type_name(ty)).into())
}
