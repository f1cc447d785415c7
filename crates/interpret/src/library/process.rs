//! The life of the process, and its environment.

use crate::machine::Machine;
use crate::stop::{Result, Stop, abort};
use crate::word::Pointer;

#[derive(Default)]
pub struct Process {
    /// Each function with its argument, if it takes one.
    exit_handlers: Vec<(Pointer, Option<Pointer>)>,
    quick_exit_handlers: Vec<Pointer>,
}

shims! { SHIMS, "":
    "exit" ":i" |m, a| m.exit(a.int(0))?;
    "_exit" | "_Exit" ":i" |_, a| Err::<(), _>(Stop::Exit(a.int(0)))?;
    "quick_exit" ":i" |m, a| {
        while let Some(function) = m.library.process.quick_exit_handlers.pop() {
            m.call_back(function, ":", &[])?;
        }
        Err::<(), _>(Stop::Exit(a.int(0)))?
    };
    "at_quick_exit" "i:p" |m, a| {
        m.library.process.quick_exit_handlers.push(a.pointer(0));
        0
    };
    "abort" ":" |m, _| m.raise_signal(6).and(Err::<(), _>(abort("it called `abort`")))?;
    "__stack_chk_fail" ":" |_, _| Err::<(), _>(abort("it called `__stack_chk_fail`"))?;
    "__assert_fail" ":ppip" |m, a| {
        let (condition, file) = (m.text(a.pointer(0))?, m.text(a.pointer(1))?);
        Err::<(), _>(abort(format!("the assertion `{condition}` at {file}:{} failed", a.int(2))))?
    };
    "atexit" "i:p" |m, a| m.at_exit(a.pointer(0), None);
    "__cxa_atexit" | "__cxa_thread_atexit" "i:ppp" |m, a| m.at_exit(a.pointer(0), Some(a.pointer(1)));
    "__errno_location" "p:" |m, _| m.errno()?;

    "setjmp" | "_setjmp" "i:p" |m, a| m.set_jump(a.pointer(0)).map(|()| 0)?;
    "sigsetjmp" | "__sigsetjmp" "i:pi" |m, a| m.set_jump(a.pointer(0)).map(|()| 0)?;
    "longjmp" | "_longjmp" | "siglongjmp" | "__longjmp_chk" ":pi" |m, a| m.long_jump(a.pointer(0), a.int(1) as u32)?;

    "getenv" | "secure_getenv" "p:p" |m, a| {
        let prefix = [m.memory.string(a.pointer(0))?, vec![b'=']].concat();
        let value = m.library.host.environment.iter().find_map(|entry| entry.strip_prefix(&prefix[..]));
        value.map(<[u8]>::to_vec).map(|value| m.own_string(value)).transpose()?
    };
    "setenv" "i:ppi" |m, a| set_variable(m, a.pointer(0), Some(a.pointer(1)), a.int(2) != 0)?;
    "unsetenv" "i:p" |m, a| set_variable(m, a.pointer(0), None, true)?;
}

impl Machine<'_> {
    /// A string for a message.
    pub(super) fn text(&mut self, string: Pointer) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.memory.string(string)?).into_owned())
    }

    pub fn at_exit(&mut self, function: Pointer, argument: Option<Pointer>) -> i32 {
        self.library.process.exit_handlers.push((function, argument));
        0
    }

    /// Always an error: the exit itself, if nothing is wrong.
    pub fn exit(&mut self, status: i32) -> Result<()> {
        while let Some((function, argument)) = self.library.process.exit_handlers.pop() {
            match argument {
                Some(argument) => self.call_back(function, ":p", &[argument.into()])?,
                None => self.call_back(function, ":", &[])?,
            };
        }
        Err(Box::new(Stop::Exit(status)))
    }

    /// `environ`.
    pub fn environment_variable(&mut self) -> Result<Pointer> {
        self.own_object("environ", 8, Self::list_environment)
    }

    fn list_environment(&mut self, variable: Pointer) -> Result<()> {
        let array = self.string_array(&self.library.host.environment.clone())?;
        self.memory.set_pointer(variable, array)
    }
}

fn set_variable(machine: &mut Machine, name: Pointer, value: Option<Pointer>, replaces: bool) -> Result<i32> {
    let prefix = [machine.memory.string(name)?, vec![b'=']].concat();
    let value = value.map(|value| machine.memory.string(value)).transpose()?;
    let environment = &mut machine.library.host.environment;
    if replaces || !environment.iter().any(|entry| entry.starts_with(&prefix)) {
        environment.retain(|entry| !entry.starts_with(&prefix));
        environment.extend(value.map(|value| [prefix, value].concat()));
    }
    let variable = machine.environment_variable()?;
    machine.list_environment(variable).map(|()| 0)
}
