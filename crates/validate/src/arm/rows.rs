//! The A32 instructions that a sandbox may hold (ARM Architecture Reference Manual, ARMv7-A, chapters A5 and A7).
//!
//! A row spells out all 32 bits. The first row that matches decides, and a word that matches none is refused.
//!
//! | letter | meaning |
//! | --- | --- |
//! | `0`, `1` | a fixed bit |
//! | `.` | any bit |
//! | `c` | the condition, which is not 15 |
//! | `s` | set if the flags are written |
//! | `w` | a register that is written |
//! | `r`, `p` | a register that is read; only `p` may be `pc` |
//! | `h` | the high bit of a floating-point register, which is 0 for doubles, as there are only 16 |

/// What a row's letters do not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// `bic` with an immediate.
    Mask,
    /// These bits of it are a constant that the runtime may change.
    Patchable(u32),
    Extract,
    Insert,
    /// `vmov` of two single registers in a row.
    TwoSingles,
    /// One register, with the bits P and W. A pair has the next register too.
    Transfer {
        is_load: bool,
        is_pair: bool,
        by_register: bool,
    },
    Exclusive {
        is_load: bool,
        is_pair: bool,
    },
    Multiple,
    FloatTransfer,
    FloatMultiple,
    Preload,
    Branch {
        links: bool,
    },
    BranchIndirect {
        links: bool,
    },
    /// It is listed only to keep it from a later row, or so that a rejection can name it.
    Forbidden,
}

/// Each field has a 1 wherever the pattern has that letter.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub name: &'static str,
    pub form: Form,
    pub fixed: u32,
    pub ones: u32,
    pub is_conditional: bool,
    pub sets_flags: u32,
    pub written: u32,
    pub read: u32,
    pub read_or_pc: u32,
    pub high: u32,
}

const fn bits_of(pattern: &str, letter: u8) -> u32 {
    let (pattern, mut index, mut bits, mut count) = (pattern.as_bytes(), 0, 0, 0);
    while index < pattern.len() {
        if pattern[index] != b' ' {
            (bits, count) = (bits << 1 | (pattern[index] == letter) as u32, count + 1);
        }
        index += 1;
    }
    assert!(count == 32);
    bits
}

const fn row(name: &'static str, pattern: &str, form: Form) -> Row {
    Row {
        name,
        form,
        fixed: bits_of(pattern, b'0') | bits_of(pattern, b'1'),
        ones: bits_of(pattern, b'1'),
        is_conditional: bits_of(pattern, b'c') != 0,
        sets_flags: bits_of(pattern, b's'),
        written: bits_of(pattern, b'w'),
        read: bits_of(pattern, b'r'),
        read_or_pc: bits_of(pattern, b'p'),
        high: bits_of(pattern, b'h'),
    }
}

const fn load(by_register: bool) -> Form {
    Form::Transfer { is_load: true, is_pair: false, by_register }
}

const fn store(by_register: bool) -> Form {
    Form::Transfer { is_load: false, is_pair: false, by_register }
}

const fn pair(is_load: bool, by_register: bool) -> Form {
    Form::Transfer { is_load, is_pair: true, by_register }
}

#[rustfmt::skip]
pub static ROWS: &[Row] = {
    use Form::*;
    &[
        // Loads and stores.
        row("ldr",    "cccc 010. ...1 pppp wwww .... .... ....", load(false)),
        row("str",    "cccc 010. ...0 pppp rrrr .... .... ....", store(false)),
        row("ldr",    "cccc 011. ...1 pppp wwww .... ...0 rrrr", load(true)),
        row("str",    "cccc 011. ...0 pppp rrrr .... ...0 rrrr", store(true)),
        row("ldrh",   "cccc 000. .1.1 pppp wwww .... 1011 ....", load(false)),
        row("ldrh",   "cccc 000. .0.1 pppp wwww 0000 1011 rrrr", load(true)),
        row("ldrsb/ldrsh", "cccc 000. .1.1 pppp wwww .... 11.1 ....", load(false)),
        row("ldrsb/ldrsh", "cccc 000. .0.1 pppp wwww 0000 11.1 rrrr", load(true)),
        row("strh",   "cccc 000. .1.0 pppp rrrr .... 1011 ....", store(false)),
        row("strh",   "cccc 000. .0.0 pppp rrrr 0000 1011 rrrr", store(true)),
        row("ldrd",   "cccc 000. .1.0 pppp wwww .... 1101 ....", pair(true, false)),
        row("ldrd",   "cccc 000. .0.0 pppp wwww 0000 1101 rrrr", pair(true, true)),
        row("strd",   "cccc 000. .1.0 pppp rrrr .... 1111 ....", pair(false, false)),
        row("strd",   "cccc 000. .0.0 pppp rrrr 0000 1111 rrrr", pair(false, true)),
        row("ldm",    "cccc 100. .0.1 rrrr .... .... .... ....", Multiple),
        row("stm",    "cccc 100. .0.0 rrrr .... .... .... ....", Multiple),
        row("ldrexd", "cccc 0001 1011 rrrr wwww 1111 1001 1111", Exclusive { is_load: true, is_pair: true }),
        row("strexd", "cccc 0001 1010 rrrr wwww 1111 1001 rrrr", Exclusive { is_load: false, is_pair: true }),
        row("ldrex",  "cccc 0001 1..1 rrrr wwww 1111 1001 1111", Exclusive { is_load: true, is_pair: false }),
        row("strex",  "cccc 0001 1..0 rrrr wwww 1111 1001 rrrr", Exclusive { is_load: false, is_pair: false }),
        row("pld",    "1111 0101 .101 pppp 1111 .... .... ....", Preload),
        row("pldw",   "1111 0101 .001 rrrr 1111 .... .... ....", Preload),
        row("pli",    "1111 0100 .101 pppp 1111 .... .... ....", Preload),

        // Branches.
        row("b",      "cccc 1010 .... .... .... .... .... ....", Branch { links: false }),
        row("bl",     "cccc 1011 .... .... .... .... .... ....", Branch { links: true }),
        row("bx",     "cccc 0001 0010 1111 1111 1111 0001 rrrr", BranchIndirect { links: false }),
        row("blx",    "cccc 0001 0010 1111 1111 1111 0011 rrrr", BranchIndirect { links: true }),

        // Data processing: with an immediate, a register, one shifted by a constant, and one shifted by a register.
        row("bic",    "cccc 0011 110s pppp wwww .... .... ....", Mask),
        row("nop/yield", "cccc 0011 0010 0000 1111 0000 0000 000.", Plain),
        row("mov/mvn", "cccc 0011 1.1s 0000 wwww .... .... ....", Patchable(0xfff)),
        row("orr",    "cccc 0011 100s pppp wwww .... .... ....", Patchable(0xfff)),
        row("movw/movt", "cccc 0011 0.00 .... wwww .... .... ....", Patchable(0xf_0fff)),
        row("adds",   "cccc 0010 1001 1111 .... .... .... ....", Forbidden),
        row("subs",   "cccc 0010 0101 1111 .... .... .... ....", Forbidden),
        row("add/sub/and/eor", "cccc 0010 ...s pppp wwww .... .... ....", Plain),
        row("add/sub/and/eor", "cccc 0000 ...s pppp wwww 0000 0000 pppp", Plain),
        row("add/sub/and/eor", "cccc 0000 ...s pppp wwww .... ...0 rrrr", Plain),
        row("add/sub/and/eor", "cccc 0000 ...s rrrr wwww rrrr 0..1 rrrr", Plain),
        row("cmp/tst", "cccc 0011 0..1 pppp 0000 .... .... ....", Plain),
        row("cmp/tst", "cccc 0001 0..1 pppp 0000 0000 0000 pppp", Plain),
        row("cmp/tst", "cccc 0001 0..1 pppp 0000 .... ...0 rrrr", Plain),
        row("cmp/tst", "cccc 0001 0..1 rrrr 0000 rrrr 0..1 rrrr", Plain),
        row("mov/mvn", "cccc 0001 1.1s 0000 wwww 0000 0000 pppp", Plain),
        row("mov/mvn", "cccc 0001 1.1s 0000 wwww .... ...0 rrrr", Plain),
        row("mov/mvn", "cccc 0001 1.1s 0000 wwww rrrr 0..1 rrrr", Plain),
        row("orr/bic", "cccc 0001 1.0s pppp wwww 0000 0000 pppp", Plain),
        row("orr/bic", "cccc 0001 1.0s pppp wwww .... ...0 rrrr", Plain),
        row("orr/bic", "cccc 0001 1.0s rrrr wwww rrrr 0..1 rrrr", Plain),

        // Multiplication and division.
        row("mul",    "cccc 0000 000s wwww 0000 rrrr 1001 rrrr", Plain),
        row("mla",    "cccc 0000 001s wwww rrrr rrrr 1001 rrrr", Plain),
        row("umaal",  "cccc 0000 0100 wwww wwww rrrr 1001 rrrr", Plain),
        row("mls",    "cccc 0000 0110 wwww rrrr rrrr 1001 rrrr", Plain),
        row("umull/smull", "cccc 0000 1..s wwww wwww rrrr 1001 rrrr", Plain),
        row("smlaxy", "cccc 0001 0000 wwww rrrr rrrr 1..0 rrrr", Plain),
        row("smlawy", "cccc 0001 0010 wwww rrrr rrrr 1.00 rrrr", Plain),
        row("smulwy", "cccc 0001 0010 wwww 0000 rrrr 1.10 rrrr", Plain),
        row("smlalxy", "cccc 0001 0100 wwww wwww rrrr 1..0 rrrr", Plain),
        row("smulxy", "cccc 0001 0110 wwww 0000 rrrr 1..0 rrrr", Plain),
        row("smmul",  "cccc 0111 0101 wwww 1111 rrrr 00.1 rrrr", Plain),
        row("smmla",  "cccc 0111 0101 wwww rrrr rrrr 00.1 rrrr", Plain),
        row("smmls",  "cccc 0111 0101 wwww rrrr rrrr 11.1 rrrr", Plain),
        row("sdiv/udiv", "cccc 0111 00.1 wwww 1111 rrrr 0001 rrrr", Plain),

        // Bits, bytes and saturation.
        row("clz",    "cccc 0001 0110 1111 wwww 1111 0001 rrrr", Plain),
        row("rev/rbit", "cccc 0110 1.11 1111 wwww 1111 .011 rrrr", Plain),
        row("sxt/uxt", "cccc 0110 1.1. pppp wwww ..00 0111 rrrr", Plain),
        row("sxtb16/uxtb16", "cccc 0110 1.00 pppp wwww ..00 0111 rrrr", Plain),
        row("sbfx/ubfx", "cccc 0111 1.1. .... wwww .... .101 rrrr", Extract),
        row("bfi/bfc", "cccc 0111 110. .... wwww .... .001 pppp", Insert),
        row("pkh",    "cccc 0110 1000 rrrr wwww .... ..01 rrrr", Plain),
        row("sel",    "cccc 0110 1000 rrrr wwww 1111 1011 rrrr", Plain),
        row("ssat/usat", "cccc 0110 1.1. .... wwww .... ..01 rrrr", Plain),
        row("qadd/qsub", "cccc 0001 0..0 rrrr wwww 0000 0101 rrrr", Plain),
        row("qadd8/qadd16", "cccc 0110 0.10 rrrr wwww 1111 .001 rrrr", Plain),
        row("qsub8/qsub16", "cccc 0110 0.10 rrrr wwww 1111 .111 rrrr", Plain),

        // The flags, barriers and traps.
        row("mrs",    "cccc 0001 0000 1111 wwww 0000 0000 0000", Plain),
        row("msr",    "cccc 0001 0010 1.00 1111 0000 0000 rrrr", Plain),
        row("msr",    "cccc 0011 0010 1.00 1111 .... .... ....", Plain),
        row("dsb/dmb", "1111 0101 0111 1111 1111 0000 010. ..1.", Plain),
        row("isb",    "1111 0101 0111 1111 1111 0000 0110 1111", Plain),
        row("udf",    "1110 0111 1111 1110 1101 1110 1111 0000", Plain),
        row("udf",    "1110 0111 1111 1110 1101 1110 1111 1111", Plain),
        row("bkpt",   "1110 0001 0010 0101 1011 1110 0111 0000", Plain),
        row("bkpt",   "1110 0001 0010 0101 1011 1110 0111 1111", Plain),

        // Floating point.
        row("vldr",   "cccc 1101 .h01 pppp .... 101. .... ....", FloatTransfer),
        row("vstr",   "cccc 1101 .h00 pppp .... 101. .... ....", FloatTransfer),
        row("vldm/vstm", "cccc 1100 1h.. rrrr .... 101. .... ....", FloatMultiple),
        row("vldm/vstm", "cccc 1101 0h1. rrrr .... 101. .... ....", FloatMultiple),
        row("vmla/vnmla", "cccc 1110 0h0. .... .... 101. h.h0 ....", Plain),
        row("vmul/vadd/vsub", "cccc 1110 0h1. .... .... 101. h.h0 ....", Plain),
        row("vdiv",   "cccc 1110 1h00 .... .... 101. h0h0 ....", Plain),
        row("vfnma",  "cccc 1110 1h01 .... .... 101. h.h0 ....", Plain),
        row("vfma",   "cccc 1110 1h10 .... .... 101. h.h0 ....", Plain),
        row("vmov",   "cccc 1110 1h11 .... .... 101. 0000 ....", Plain),
        row("vmov/vabs/vneg/vsqrt", "cccc 1110 1h11 000. .... 101. .1h0 ....", Plain),
        row("vcmp",   "cccc 1110 1h11 0100 .... 101. .1h0 ....", Plain),
        row("vcmp",   "cccc 1110 1h11 0101 .... 101. .100 0000", Plain),
        row("vcvtb/vcvtt", "cccc 1110 1.11 001. .... 1010 .1.0 ....", Plain),
        row("vcvt",   "cccc 1110 1011 0111 .... 1010 11.0 ....", Plain),
        row("vcvt",   "cccc 1110 1.11 0111 .... 1011 1100 ....", Plain),
        row("vcvt",   "cccc 1110 1h11 1000 .... 101. .1.0 ....", Plain),
        row("vcvt",   "cccc 1110 1.11 110. .... 101. .1h0 ....", Plain),
        row("vcvt",   "cccc 1110 1h11 1.1. .... 101. 11.0 ....", Plain),
        row("vmov",   "cccc 1110 0000 .... rrrr 1010 .001 0000", Plain),
        row("vmov",   "cccc 1110 0001 .... wwww 1010 .001 0000", Plain),
        row("vmov",   "cccc 1110 00.0 .... rrrr 1011 0001 0000", Plain),
        row("vmov",   "cccc 1110 00.1 .... wwww 1011 0001 0000", Plain),
        row("vmov",   "cccc 1100 0100 rrrr rrrr 1010 00.1 ....", TwoSingles),
        row("vmov",   "cccc 1100 0101 wwww wwww 1010 00.1 ....", TwoSingles),
        row("vmov",   "cccc 1100 0100 rrrr rrrr 1011 0001 ....", Plain),
        row("vmov",   "cccc 1100 0101 wwww wwww 1011 0001 ....", Plain),
        row("vmrs",   "cccc 1110 1111 0001 1111 1010 0001 0000", Plain),
        row("vmrs",   "cccc 1110 1111 0001 wwww 1010 0001 0000", Plain),
        row("vmsr",   "cccc 1110 1110 0001 rrrr 1010 0001 0000", Plain),

        row("svc",    "cccc 1111 .... .... .... .... .... ....", Forbidden),
        row("blx",    "1111 101. .... .... .... .... .... ....", Forbidden),
        row("bxj",    "cccc 0001 0010 1111 1111 1111 0010 ....", Forbidden),
        row("mcr/mrc", "cccc 1110 .... .... .... .... ...1 ....", Forbidden),
        row("wfe/wfi/sev", "cccc 0011 0010 0000 1111 0000 0000 0...", Forbidden),
        row("msr",    "cccc 00.1 0.10 .... 1111 .... .... ....", Forbidden),
        row("swp",    "cccc 0001 0.00 .... .... 0000 1001 ....", Forbidden),
        row("clrex",  "1111 0101 0111 1111 1111 0000 0001 1111", Forbidden),
        row("udf",    "1110 0111 1111 .... .... .... 1111 ....", Forbidden),
        row("bkpt",   "cccc 0001 0010 .... .... .... 0111 ....", Forbidden),
    ]
};
