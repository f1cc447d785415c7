//! Calls into a guest, and the guest's calls back.

use std::fmt;
use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::Instant;

use crate::signals::{self, Alarm, TIMER_SIGNAL};
use crate::start::STACK_GUARD;
use crate::switch::{self, Context, Entry, FIRST_CALLBACK, Passed, RETURN, SYSTEM_CALL, Signal, TRAMPOLINE_COUNT};
use crate::symbols::Export;
use crate::value::{Registers, STACK_ARGUMENT_BYTES};
use crate::{Arguments, Error, ErrorKind, Instance, Module, Pointer, Result, Value, backtrace, system};

/// A guest could otherwise overflow the host's stack through a callback that calls it again.
const MOST_NESTED_CALLS: u32 = 64;
/// An interrupted function may have data this far below its stack pointer.
const RED_ZONE_BYTES: u32 = 128;

/// It takes the guest's argument registers and the address of its stack arguments, and gives its result registers.
pub type Callback = Arc<dyn Fn(&mut Instance, &Passed, Pointer) -> Result<Passed> + Send + Sync>;

pub fn callback<A: Arguments, R: Value>(
    function: impl Fn(&mut Instance, A) -> Result<R> + Send + Sync + 'static,
) -> Callback {
    Arc::new(move |instance, passed, stack| {
        let arguments = A::gather(passed, |offset, len| instance.bytes(stack.plus(offset), len))?;
        let result = function(instance, arguments)?;
        let mut results = Passed::default();
        results.put(Registers::of_result::<R>(), result.to_bits(instance.space.base()));
        Ok(results)
    })
}

/// An exported function that was looked up once, to call in any instance of its module.
///
/// A module does not record its functions' types. Wrong ones give wrong values, but cannot harm the host.
pub struct Function<A, R> {
    module: Module,
    entry: Entry,
    signature: PhantomData<fn(A) -> R>,
}

impl<A: Arguments, R: Value> Function<A, R> {
    /// Calls it.
    #[inline]
    pub fn call(&self, instance: &mut Instance, arguments: A) -> Result<R> {
        if !Arc::ptr_eq(&self.module.0, &instance.module.0) {
            return Err(Error::usage("the function is from another module"));
        }
        instance.invoke(self.entry, arguments)
    }
}

impl<A, R> Clone for Function<A, R> {
    fn clone(&self) -> Self {
        Self { module: self.module.clone(), ..*self }
    }
}

impl<A, R> fmt::Debug for Function<A, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Function({:#x})", self.entry.0)
    }
}

impl Module {
    /// Looks up an exported function, with `A` for its arguments and `R` for its result.
    pub fn function<A: Arguments, R: Value>(&self, name: &str) -> Result<Function<A, R>> {
        Ok(Function { module: self.clone(), entry: self.entry(name)?, signature: PhantomData })
    }

    pub(crate) fn export(&self, name: &str) -> Result<Export> {
        self.0.symbols.export(name).ok_or_else(|| Error::usage(format!("the module does not export {name:?}")))
    }

    fn entry(&self, name: &str) -> Result<Entry> {
        self.export(name)?.entry.ok_or_else(|| Error::usage(format!("the export {name:?} is not a function")))
    }
}

impl Instance {
    /// Looks up an exported function and calls it. [`Module::function`] is quicker for many calls.
    pub fn call<A: Arguments, R: Value>(&mut self, name: &str, arguments: A) -> Result<R> {
        self.invoke(self.module.entry(name)?, arguments)
    }

    /// Calls through a guest's function pointer.
    pub fn call_pointer<A: Arguments, R: Value>(&mut self, function: Pointer, arguments: A) -> Result<R> {
        let address = function.address();
        if !self.space.is_target(address) {
            return Err(Error::new(ErrorKind::BadPointer, format!("the guest has no function at {address:#x}")));
        }
        self.invoke(Entry(address), arguments)
    }

    /// Makes a function pointer by which the guest can call `function`, until the next reset.
    ///
    /// The guest may call it at any time, with any arguments. It can use the instance freely, and call into it again.
    /// Its error or panic stops the guest, and comes out of the call that entered it.
    pub fn callback<A: Arguments, R: Value>(
        &mut self,
        function: impl Fn(&mut Instance, A) -> Result<R> + Send + Sync + 'static,
    ) -> Result<Pointer> {
        self.add_callback(callback(function))
    }

    pub(crate) fn add_callback(&mut self, callback: Callback) -> Result<Pointer> {
        let number = FIRST_CALLBACK + self.state.callbacks.len() as u32;
        if number == TRAMPOLINE_COUNT {
            return Err(Error::usage(format!("an instance can have only {} callbacks", self.state.callbacks.len())));
        }
        self.state.callbacks.push(callback);
        Ok(Pointer::at(switch::trampoline(number)))
    }

    #[inline]
    pub(crate) fn invoke<A: Arguments, R: Value>(&mut self, entry: Entry, arguments: A) -> Result<R> {
        if self.state.is_stopped {
            return Err(Error::stopped());
        }
        signals::prepare_thread()?;
        let stack = self.state.stack.wrapping_sub(STACK_ARGUMENT_BYTES) & !15;
        let mut context = Context::new(self.state.lasting, entry, stack, self.state.deadline);
        arguments.scatter(self.space.base(), &mut context.passed, |offset, bytes| {
            self.bytes_mut(Pointer::at(stack).plus(offset), bytes.len()).map(|place| place.copy_from_slice(bytes))
        })?;
        let _alarm = if self.options.time_limit.is_some() { self.start_clock(&mut context)? } else { None };
        let number = switch::run(&mut self.space, &mut context);
        if number != RETURN {
            self.serve(&mut context, number)?;
        }
        self.state.lasting = context.lasting;
        Ok(R::from_bits(context.passed.get(Registers::of_result::<R>())))
    }

    /// A nested call is under the clock of the outer one.
    fn start_clock(&self, context: &mut Context) -> Result<Option<Alarm>> {
        let Some(limit) = self.options.time_limit.filter(|_| context.deadline.is_none()) else { return Ok(None) };
        context.deadline = Instant::now().checked_add(limit);
        Alarm::after(limit).map(Some)
    }

    /// Answers the guest's calls until it returns.
    fn serve(&mut self, context: &mut Context, mut number: u32) -> Result<()> {
        while number != RETURN {
            if let Err(error) = self.answer(context, number) {
                self.state.is_stopped = true;
                return Err(self.add_backtrace(error, context));
            }
            number = switch::run(&mut self.space, context);
        }
        Ok(())
    }

    fn answer(&mut self, context: &mut Context, number: u32) -> Result<()> {
        if let Some(signal) = &context.signal {
            return Err(self.describe(signal));
        }
        self.state.lasting = context.lasting;
        context.passed = match self.state.callbacks.get(number.wrapping_sub(FIRST_CALLBACK) as usize) {
            Some(callback) => self.call_back(&callback.clone(), context)?,
            None if number == SYSTEM_CALL => system::call(self, &context.passed, context.deadline)?,
            None => return Err(Error::new(ErrorKind::Fault, "the guest called a trampoline that leads nowhere")),
        };
        context.lasting = self.state.lasting;
        check_deadline(context.deadline)
    }

    fn call_back(&mut self, callback: &Callback, context: &Context) -> Result<Passed> {
        let state = &mut self.state;
        if state.depth == MOST_NESTED_CALLS {
            return Err(Error::new(ErrorKind::Fault, format!("callbacks nest more than {MOST_NESTED_CALLS} deep")));
        }
        let (identity, outer, stack) =
            (state.identity, (state.stack, state.depth, state.deadline), context.stack as u32);
        (state.stack, state.depth, state.deadline) =
            (stack.wrapping_sub(RED_ZONE_BYTES), state.depth + 1, context.deadline);
        let arguments = Pointer::at(stack).plus(switch::RETURN_ADDRESS_BYTES as usize);
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| callback(self, &context.passed, arguments)));
        let results = outcome.unwrap_or_else(|payload| {
            self.state.is_stopped = true;
            panic::resume_unwind(payload)
        })?;
        if self.state.identity != identity {
            return Err(Error::usage("a callback reset or replaced the instance that called it"));
        }
        (self.state.stack, self.state.depth, self.state.deadline) = outer;
        // The callback may have taken the thread's signal stack away.
        signals::prepare_thread()?;
        if self.state.is_stopped { Err(Error::stopped()) } else { Ok(results) }
    }

    fn describe(&self, signal: &Signal) -> Error {
        let address = signal.address.wrapping_sub(self.space.base());
        let is_near = signal.number != libc::SIGSEGV || signal.address == 0 || switch::is_within_guards(address);
        assert!(is_near, "valid code reached {:#x}, which is beyond its sandbox's guards", signal.address);
        let cause = match (signal.number, u32::try_from(address)) {
            (TIMER_SIGNAL, _) => return out_of_time(),
            (libc::SIGFPE, _) => "a division by zero, or another arithmetic fault".to_owned(),
            (libc::SIGILL | libc::SIGTRAP, _) => {
                "a trap, from `abort`, a failed check or a bad indirect branch".to_owned()
            }
            (_, Ok(address)) if STACK_GUARD.contains(&address) => "a stack overflow".to_owned(),
            (_, Ok(address @ ..0x10000)) => format!("an access through a null pointer, at {address:#x}"),
            (_, Ok(address)) => format!("a bad access at {address:#x}"),
            // The processor gives no address for `hlt`.
            _ if signal.address == 0 => "a misaligned access, or a jump to where there is no code".to_owned(),
            _ if address.wrapping_neg() <= 1 << 31 => "an indirect branch or an access out of bounds".to_owned(),
            _ => "an access past the end of the sandbox".to_owned(),
        };
        Error::new(ErrorKind::Fault, format!("the guest was stopped for {cause}"))
    }

    fn add_backtrace(&self, error: Error, context: &Context) -> Error {
        if let ErrorKind::Exit(_) = error.kind() {
            return error;
        }
        let at_call = || switch::snapshot(context, || self.space.read_word(context.stack).unwrap_or(0));
        let registers = context.signal.map_or_else(at_call, |signal| signal.registers);
        error.with_backtrace(|| backtrace::capture(&self.module.0, &self.space, registers, context.signal.is_none()))
    }
}

pub fn check_deadline(deadline: Option<Instant>) -> Result<()> {
    if deadline.is_some_and(|deadline| Instant::now() >= deadline) { Err(out_of_time()) } else { Ok(()) }
}

fn out_of_time() -> Error {
    Error::new(ErrorKind::TimeLimit, "the guest was stopped at its time limit")
}
