//! Calls from the program and from the library: finds the callee, and checks that the arguments fit it.

use palisade_ir::{CallingConvention, FunctionType, GlobalId, Type};
use smallvec::SmallVec;

use crate::code::{ByValue, CallPlan, Code, Operand};
use crate::library::{Arguments, Shim, parse_signature};
use crate::machine::Machine;
use crate::memory::Kind;
use crate::stop::{Result, Stop, defined, undefined_behaviour, undefined_use, unsupported};
use crate::word::{Pointer, Word, Words, origin_of};

/// The library waits for the program on the interpreter's own stack, so this much of it must be there.
const CALLBACK_LIMIT: u32 = 256;

#[derive(Clone, Copy)]
pub enum Callee {
    Defined(GlobalId),
    Shim(&'static Shim),
    Missing(GlobalId),
}

impl Machine<'_> {
    /// Starts the callee's frame; or runs a function of the library, and ends the call.
    #[inline]
    pub fn call(&mut self, code: &Code, plan: &CallPlan) -> Result<()> {
        let (registers, operands) = (&self.frame().registers, code.inputs(&plan.signature));
        let target = defined(&[registers[plan.callee as usize]], "the target of a call")?.pointer();
        let mut words = SmallVec::<[Word; 8]>::new();
        for operand in operands {
            registers[operand.range()].iter().for_each(|&word| words.push(word));
        }
        let (arguments, result) = (Arguments { words: &words, operands }, plan.signature.result.ty);
        match self.callee(target)? {
            Callee::Defined(function) => {
                if self.module.globals[function].value_type != plan.function_type {
                    self.check_fit(function, operands, result)?;
                }
                if plan.replaces_caller && plan.by_value.is_empty() {
                    self.leave_for_tail_call(code)?;
                }
                self.enter(function, arguments, &plan.by_value, plan.convention)
            }
            Callee::Shim(shim) => {
                let result = self.run_shim(shim, arguments, result)?;
                self.deliver(&result)
            }
            Callee::Missing(function) => Err(Box::new(Stop::Missing(function))),
        }
    }

    fn leave_for_tail_call(&mut self, caller: &Code) -> Result<()> {
        if caller.is_variadic {
            return Err(unsupported("`musttail` in a variadic function"));
        }
        self.pop_frame();
        Ok(())
    }

    /// Calls a function for the library, and waits for it. The signature is written like a shim's.
    pub fn call_back(&mut self, target: Pointer, signature: &str, words: &[Word]) -> Result<Words> {
        let (mut results, parameters, _) = parse_signature(signature);
        let operands: SmallVec<[Operand; 4]> = parameters.map(|ty| Operand { ty, len: 1, ..Operand::NONE }).collect();
        let (arguments, result) = (Arguments { words, operands: &operands }, results.next().unwrap_or(Type::VOID));
        let words = match self.callee(target)? {
            Callee::Defined(function) => {
                self.check_fit(function, &operands, result)?;
                self.run_function(function, arguments)?
            }
            Callee::Shim(shim) => self.nested(|machine| machine.run_shim(shim, arguments, result))?,
            Callee::Missing(function) => return Err(Box::new(Stop::Missing(function))),
        };
        if result != Type::VOID && words.is_empty() {
            return Err(undefined_behaviour("the library needs a result from a function that has none"));
        }
        Ok(words)
    }

    /// Calls a function with arguments that fit it, and waits for it.
    pub fn run_function(&mut self, function: GlobalId, arguments: Arguments) -> Result<Words> {
        let convention = self.module.globals[function].as_function().expect("a function").convention;
        self.nested(|machine| {
            machine.enter(function, arguments, &[], convention)?;
            machine.finish_frame()
        })
    }

    fn nested(&mut self, run: impl FnOnce(&mut Self) -> Result<Words>) -> Result<Words> {
        if self.stack.callbacks == CALLBACK_LIMIT {
            return Err(unsupported(format_args!("more than {CALLBACK_LIMIT} nested calls from the library")));
        }
        self.stack.callbacks += 1;
        let result = run(self);
        self.stack.callbacks -= 1;
        result
    }

    #[inline]
    pub fn callee(&self, target: Pointer) -> Result<Callee> {
        let target = self.memory.resolved(target);
        match self.memory.object(target.identity).map(|object| (object.kind, object.base)) {
            Some((Kind::Function(callee), base)) if base == target.address => Ok(callee),
            _ => {
                let problem =
                    self.memory.unusable(target).unwrap_or_else(|| "a pointer that is not to a function".into());
                Err(self.memory.fault(format!("a call through {problem}"), target))
            }
        }
    }

    #[inline]
    fn enter(
        &mut self,
        function: GlobalId,
        arguments: Arguments,
        by_value: &[ByValue],
        convention: CallingConvention,
    ) -> Result<()> {
        let mut frame = self.new_frame(function)?;
        if frame.code.convention != convention {
            let callee = self.module.display_global(function);
            return Err(undefined_behaviour(format!(
                "{callee} is called with a calling convention that is not its own"
            )));
        }
        let named = &arguments.words[..frame.code.parameter_words];
        frame.registers.iter_mut().zip(named).for_each(|(register, word)| *register = *word);
        for copy in &frame.code.by_value {
            let parameter = &mut frame.registers[arguments.start(copy.argument)];
            let original = defined(&[*parameter], "the address of a `byval` argument")?.pointer();
            let pointer = self.allocate_on_stack(copy.size, copy.align)?;
            self.memory.copy(pointer, original, copy.size)?;
            *parameter = pointer.into();
        }
        if frame.code.is_variadic {
            frame.variadic =
                Some(Box::new(self.pass_variadic(arguments, by_value, frame.code.body.param_types.len())?));
        }
        self.frames.push(frame);
        Ok(())
    }

    /// Old C calls functions through other types than their own, which works if the arguments are the right ones.
    pub fn check_fit(&self, function: GlobalId, operands: &[Operand], result: Type) -> Result<()> {
        let own_type = self.module.globals[function].value_type;
        let FunctionType { result: own_result, params, variadic } =
            self.module.types.as_function(own_type).expect("a function");
        let result_fits = result == *own_result || result == Type::VOID || *own_result == Type::VOID;
        if result_fits && arguments_fit(params.iter().copied(), *variadic, operands) {
            return Ok(());
        }
        let callee =
            format!("{} of type `{}`", self.module.display_global(function), self.module.display_type(own_type));
        Err(self.misfit(&callee, operands, result))
    }

    fn run_shim(&mut self, shim: &Shim, arguments: Arguments, result: Type) -> Result<Words> {
        let (results, parameters, is_variadic) = parse_signature(shim.signature);
        let fixed = arguments.start(parameters.clone().count().min(arguments.operands.len()));
        let result_fits = result == Type::VOID
            || results.clone().next().is_none_or(|first| first == result && results.clone().count() == 1)
            || self.shapes.of(result)?.scalars().map(|scalar| scalar.0).eq(results);
        if !result_fits || !arguments_fit(parameters, is_variadic, arguments.operands) {
            return Err(self.misfit(&format!("the library's `{}`", shim.names[0]), arguments.operands, result));
        }
        if let Some(origin) = origin_of(&arguments.words[..fixed]) {
            return Err(undefined_use(format_args!("an argument of `{}`", shim.names[0]), origin));
        }
        (shim.run)(self, arguments)
    }

    fn misfit(&self, callee: &str, operands: &[Operand], result: Type) -> Box<Stop> {
        let types = Vec::from_iter(operands.iter().map(|operand| operand.ty));
        let used = self.module.display_type(self.module.types.function(result, &types, false));
        undefined_behaviour(format!("{callee} is called as `{used}`"))
    }
}

fn arguments_fit(mut parameters: impl Iterator<Item = Type>, is_variadic: bool, operands: &[Operand]) -> bool {
    let mut given = operands.iter().map(|operand| operand.ty);
    parameters.all(|parameter| given.next() == Some(parameter)) && (is_variadic || given.next().is_none())
}
