//! The functions that `_FORTIFY_SOURCE` calls. Each is a plain one with more arguments: the size that the compiler knows
//! a buffer to have, and perhaps a flag. The plain one runs first, since its reports say more.

use super::{Arguments, find_shim};
use crate::machine::Machine;
use crate::stop::{Result, abort};
use crate::word::Words;

const FD_SETSIZE: u64 = 1024;

shims! { SHIMS, "__":
    "chk_fail" ":" |_, _| fits(1, 0)?;
    "fdelt_chk" "l:l" |_, a| fits(a.size(0).saturating_add(1), FD_SETSIZE).map(|()| a.size(0) / 64)?;
    "open_2" | "open64_2" "i:pi" |m, a| plain(m, "open", a, &[])?;

    "memcpy_chk" "p:ppll" |m, a| counted(m, "memcpy", a)?;
    "mempcpy_chk" "p:ppll" |m, a| counted(m, "mempcpy", a)?;
    "memmove_chk" "p:ppll" |m, a| counted(m, "memmove", a)?;
    "memset_chk" "p:pill" |m, a| counted(m, "memset", a)?;
    "explicit_bzero_chk" ":pll" |m, a| counted(m, "explicit_bzero", a)?;
    "strncpy_chk" "p:ppll" |m, a| counted(m, "strncpy", a)?;
    "stpncpy_chk" "p:ppll" |m, a| counted(m, "stpncpy", a)?;
    "read_chk" "l:ipll" |m, a| counted(m, "read", a)?;
    "getcwd_chk" "p:pll" |m, a| counted(m, "getcwd", a)?;

    "strcpy_chk" "p:ppl" |m, a| terminated(m, "strcpy", a, &[2])?;
    "stpcpy_chk" "p:ppl" |m, a| terminated(m, "stpcpy", a, &[2])?;
    "strcat_chk" "p:ppl" |m, a| terminated(m, "strcat", a, &[2])?;
    "strncat_chk" "p:ppll" |m, a| terminated(m, "strncat", a, &[3])?;
    "sprintf_chk" "i:pilp." |m, a| terminated(m, "sprintf", a, &[2, 1])?;
    "vsprintf_chk" "i:pilpp" |m, a| terminated(m, "vsprintf", a, &[2, 1])?;
    "fgets_chk" | "fgets_unlocked_chk" "p:plip" |m, a| {
        let line = plain(m, "fgets", a, &[1])?;
        if line[0].bits == 0 { line } else { string_fits(m, a, 1).map(|()| line)? }
    };

    "snprintf_chk" "i:plilp." |m, a| sized(m, "snprintf", a, &[3, 2], a.size(1))?;
    "vsnprintf_chk" "i:plilpp" |m, a| sized(m, "vsnprintf", a, &[3, 2], a.size(1))?;
    "fread_chk" | "fread_unlocked_chk" "l:plllp" |m, a| sized(m, "fread", a, &[1], a.size(2).saturating_mul(a.size(3)))?;

    "printf_chk" "i:ip." |m, a| plain(m, "printf", a, &[0])?;
    "vprintf_chk" "i:ipp" |m, a| plain(m, "vprintf", a, &[0])?;
    "fprintf_chk" "i:pip." |m, a| plain(m, "fprintf", a, &[1])?;
    "vfprintf_chk" "i:pipp" |m, a| plain(m, "vfprintf", a, &[1])?;
    "dprintf_chk" "i:iip." |m, a| plain(m, "dprintf", a, &[1])?;
    "vdprintf_chk" "i:iipp" |m, a| plain(m, "vdprintf", a, &[1])?;
    "asprintf_chk" "i:pip." |m, a| plain(m, "asprintf", a, &[1])?;
    "vasprintf_chk" "i:pipp" |m, a| plain(m, "vasprintf", a, &[1])?;
}

fn fits(needed: u64, size: u64) -> Result<()> {
    if needed <= size { Ok(()) } else { Err(abort("a check of `_FORTIFY_SOURCE` found a buffer too small")) }
}

/// Calls a function without the `extra` arguments, whose positions go down. The first is that of the size, if any.
fn plain(machine: &mut Machine, name: &str, arguments: Arguments, extra: &[usize]) -> Result<Words> {
    let (mut operands, mut words) = (arguments.operands.to_vec(), arguments.words.to_vec());
    for &index in extra {
        operands.remove(index);
        words.remove(index);
    }
    let shim = find_shim(name).expect("the library has the function");
    (shim.run)(machine, Arguments { operands: &operands, words: &words })
}

fn sized(machine: &mut Machine, name: &str, arguments: Arguments, extra: &[usize], needed: u64) -> Result<Words> {
    let result = plain(machine, name, arguments, extra)?;
    fits(needed, arguments.size(extra[0])).map(|()| result)
}

/// The last two arguments are a count of bytes and the size.
fn counted(machine: &mut Machine, name: &str, arguments: Arguments) -> Result<Words> {
    let last = arguments.operands.len() - 1;
    sized(machine, name, arguments, &[last], arguments.size(last - 1))
}

/// The function leaves a string at its first argument.
fn terminated(machine: &mut Machine, name: &str, arguments: Arguments, extra: &[usize]) -> Result<Words> {
    let result = plain(machine, name, arguments, extra)?;
    string_fits(machine, arguments, extra[0]).map(|()| result)
}

fn string_fits(machine: &mut Machine, arguments: Arguments, size_index: usize) -> Result<()> {
    fits(machine.memory.string(arguments.pointer(0))?.len() as u64 + 1, arguments.size(size_index))
}
