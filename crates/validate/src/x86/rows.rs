//! The x86-64 instructions that a sandbox may hold (Intel SDM, volume 2, appendix A). What is not here is refused.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u32 {
        // The general registers that it writes. The first four have the bits of their numbers.
        const RAX = 1 << 0;
        const RCX = 1 << 1;
        const RDX = 1 << 2;
        const RBX = 1 << 3;
        const REG = 1 << 4;
        const RM = 1 << 5;
        const VVVV = 1 << 6;
        /// The register that it writes is a byte, so without REX the numbers 4 to 7 mean `ah` to `bh`.
        const BYTE = 1 << 7;
        /// With 32-bit operands it always clears the top half of its result.
        const NARROWS = 1 << 8;

        /// It has no ModRM byte.
        const BARE = 1 << 9;
        /// The low bits of its opcode take the place of ModRM's `rm` field.
        const IN_OPCODE = 1 << 10;
        const ONLY_MEMORY = 1 << 11;
        const ONLY_REGISTER = 1 << 12;
        /// An immediate of one byte; of the operand size, up to 32 bits; of the whole operand size.
        const IB = 1 << 13;
        const IZ = 1 << 14;
        const IV = 1 << 15;

        /// A `66` prefix makes its operands 16 bits wide.
        const SIZED = 1 << 16;
        const LOCKS = 1 << 17;
        const NO_REX = 1 << 18;
        const ALSO_VEX = 1 << 19;
        const ONLY_VEX = 1 << 20;
        /// What the fields of a VEX prefix must hold.
        const NO_VVVV = 1 << 21;
        const NO_VVVV_WITH_MEMORY = 1 << 22;
        const L0 = 1 << 23;
        const L1 = 1 << 24;
        const W0 = 1 << 25;
        const W1 = 1 << 26;

        const X87 = 1 << 27;
        const MXCSR = 1 << 28;
    }
}

/// The part that an instruction can play in the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Nop,
    Lea,
    Load,
    Store,
    Test,
    ZeroExtend,
    Add,
    AddOrSubImmediate,
    ShiftByImmediate,
    CompareByte,
    ExchangeWithRax,
    Push,
    Pop,
    Branch,
    Jump,
    Call,
    JumpIndirect,
    CallIndirect,
    Return,
    Trap,
    /// It is listed only so that a rejection can name it.
    Forbidden,
}

/// A run of instructions that differ only in their opcode, or only in their digit if they have one.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// Parted by spaces. `-` leaves a gap.
    pub names: &'static str,
    /// The first instruction's mandatory prefix, escape bytes and opcode.
    pub bytes: u32,
    /// What ModRM's `reg` field must hold.
    pub digit: Option<u8>,
    /// Bit `n` allows `n` in ModRM's `rm` field, when that names no memory.
    pub rm_values: u8,
    /// How many opcodes each name has.
    pub opcodes: u8,
    pub traits: Traits,
    pub role: Role,
}

const fn row(names: &'static str, bytes: u32, traits: u32) -> Row {
    let traits = Traits::from_bits_retain(traits);
    let opcodes = if traits.contains(Traits::IN_OPCODE) { 8 } else { 1 };
    Row { names, bytes, digit: None, rm_values: 0xff, opcodes, traits, role: Role::Plain }
}

const fn group(names: &'static str, bytes: u32, digit: u8, traits: u32) -> Row {
    Row { digit: Some(digit), ..row(names, bytes, traits) }
}

/// Its whole ModRM byte is part of the opcode, and so are the `count - 1` bytes after that one.
const fn fixed(name: &'static str, bytes: u32, mod_rm: u8, count: u8, traits: u32) -> Row {
    let rm_values = (((1u16 << count) - 1) << (mod_rm & 7)) as u8;
    Row { rm_values, ..group(name, bytes, mod_rm >> 3 & 7, traits | ONLY_REGISTER | NO_REX) }
}

const fn forbidden(names: &'static str, bytes: u32) -> Row {
    row(names, bytes, BARE).plays(Role::Forbidden)
}

impl Row {
    const fn plays(self, role: Role) -> Self {
        Self { role, ..self }
    }

    const fn for_each_condition(self) -> Self {
        Self { opcodes: 16, ..self }
    }

    /// `rm_values` with another set of bits.
    const fn only(self, rm_values: u8) -> Self {
        Self { rm_values, ..self }
    }
}

/// Plain numbers can be joined with `|` in a constant.
macro_rules! bits_of {
    ($($name:ident)*) => { $(const $name: u32 = Traits::$name.bits();)* };
}
bits_of!(RAX RCX RDX RBX REG RM VVVV BYTE NARROWS BARE IN_OPCODE ONLY_MEMORY ONLY_REGISTER IB IZ IV SIZED LOCKS NO_REX);
bits_of!(ALSO_VEX ONLY_VEX NO_VVVV NO_VVVV_WITH_MEMORY L0 L1 W0 W1 X87 MXCSR);

const UPDATES: u32 = RM | LOCKS;
const FULL: u32 = SIZED | NARROWS;
const ALONE: u32 = BARE | NO_REX;
const BMI: u32 = ONLY_VEX | L0;
/// Vector instructions with two sources, and with one.
const BINARY: u32 = ALSO_VEX;
const UNARY: u32 = ALSO_VEX | NO_VVVV;

pub const TABLES: [&[Row]; 5] = [FORBIDDEN, INTEGER, CONTROL, FLOATING_STACK, VECTOR];

#[rustfmt::skip]
const INTEGER: &[Row] = &[
    row("add", 0x00, UPDATES | BYTE), row("add", 0x01, UPDATES | FULL).plays(Role::Add),
    row("add", 0x02, REG | BYTE), row("add", 0x03, REG | FULL).plays(Role::Add),
    row("add", 0x04, BARE | RAX | IB), row("add", 0x05, BARE | RAX | IZ | FULL),
    row("or", 0x08, UPDATES | BYTE), row("or", 0x09, UPDATES | FULL), row("or", 0x0a, REG | BYTE),
    row("or", 0x0b, REG | FULL), row("or", 0x0c, BARE | RAX | IB), row("or", 0x0d, BARE | RAX | IZ | FULL),
    row("adc", 0x10, UPDATES | BYTE), row("adc", 0x11, UPDATES | FULL), row("adc", 0x12, REG | BYTE),
    row("adc", 0x13, REG | FULL), row("adc", 0x14, BARE | RAX | IB), row("adc", 0x15, BARE | RAX | IZ | FULL),
    row("sbb", 0x18, UPDATES | BYTE), row("sbb", 0x19, UPDATES | FULL), row("sbb", 0x1a, REG | BYTE),
    row("sbb", 0x1b, REG | FULL), row("sbb", 0x1c, BARE | RAX | IB), row("sbb", 0x1d, BARE | RAX | IZ | FULL),
    row("and", 0x20, UPDATES | BYTE), row("and", 0x21, UPDATES | FULL), row("and", 0x22, REG | BYTE),
    row("and", 0x23, REG | FULL), row("and", 0x24, BARE | RAX | IB), row("and", 0x25, BARE | RAX | IZ | FULL),
    row("sub", 0x28, UPDATES | BYTE), row("sub", 0x29, UPDATES | FULL), row("sub", 0x2a, REG | BYTE),
    row("sub", 0x2b, REG | FULL), row("sub", 0x2c, BARE | RAX | IB), row("sub", 0x2d, BARE | RAX | IZ | FULL),
    row("xor", 0x30, UPDATES | BYTE), row("xor", 0x31, UPDATES | FULL), row("xor", 0x32, REG | BYTE),
    row("xor", 0x33, REG | FULL), row("xor", 0x34, BARE | RAX | IB), row("xor", 0x35, BARE | RAX | IZ | FULL),
    row("cmp", 0x38, 0).plays(Role::CompareByte), row("cmp - cmp", 0x39, SIZED), row("cmp", 0x3a, 0),
    row("cmp", 0x3c, BARE | IB), row("cmp", 0x3d, BARE | IZ | SIZED),

    group("add or adc sbb and sub xor", 0x80, 0, UPDATES | BYTE | IB),
    group("or adc sbb and - xor", 0x81, 1, UPDATES | FULL | IZ),
    group("or adc sbb and - xor", 0x83, 1, UPDATES | FULL | IB),
    group("add - - - - sub", 0x81, 0, UPDATES | FULL | IZ).plays(Role::AddOrSubImmediate),
    group("add - - - - sub", 0x83, 0, UPDATES | FULL | IB).plays(Role::AddOrSubImmediate),
    group("cmp", 0x80, 7, IB), group("cmp", 0x81, 7, SIZED | IZ), group("cmp", 0x83, 7, SIZED | IB),
    row("test", 0x84, 0).plays(Role::Test), row("test", 0x85, SIZED).plays(Role::Test),
    row("test", 0xa8, BARE | IB), row("test", 0xa9, BARE | IZ | SIZED),
    group("test", 0xf6, 0, IB).plays(Role::Test), group("test", 0xf7, 0, SIZED | IZ).plays(Role::Test),
    group("not neg", 0xf6, 2, UPDATES | BYTE), group("not neg", 0xf7, 2, UPDATES | SIZED),
    group("inc dec", 0xfe, 0, UPDATES | BYTE), group("inc dec", 0xff, 0, UPDATES | SIZED),
    group("mul imul div idiv", 0xf6, 4, RAX), group("mul imul div idiv", 0xf7, 4, RAX | RDX | SIZED),
    row("imul", 0x69, REG | FULL | IZ), row("imul", 0x6b, REG | FULL | IB), row("imul", 0x0faf, REG | FULL),

    group("rol ror rcl rcr shl shr - sar", 0xc0, 0, RM | BYTE | IB),
    group("rol ror rcl rcr", 0xc1, 0, RM | SIZED | IB),
    group("shl shr - sar", 0xc1, 4, RM | FULL | IB).plays(Role::ShiftByImmediate),
    group("rol ror rcl rcr shl shr - sar", 0xd0, 0, RM | BYTE),
    group("rol ror rcl rcr", 0xd1, 0, RM | SIZED), group("shl shr - sar", 0xd1, 4, RM | FULL),
    group("rol ror rcl rcr shl shr - sar", 0xd2, 0, RM | BYTE),
    group("rol ror rcl rcr shl shr - sar", 0xd3, 0, RM | SIZED),
    row("shld", 0x0fa4, RM | SIZED | IB), row("shld", 0x0fa5, RM | SIZED),
    row("shrd", 0x0fac, RM | SIZED | IB), row("shrd", 0x0fad, RM | SIZED),

    row("mov", 0x88, RM | BYTE).plays(Role::Store), row("mov", 0x89, RM | FULL).plays(Role::Store),
    row("mov", 0x8a, REG | BYTE).plays(Role::Load), row("mov", 0x8b, REG | FULL).plays(Role::Load),
    row("mov", 0xb0, IN_OPCODE | RM | BYTE | IB), row("mov", 0xb8, IN_OPCODE | RM | FULL | IV),
    group("mov", 0xc6, 0, RM | BYTE | IB).plays(Role::Store), group("mov", 0xc7, 0, RM | FULL | IZ).plays(Role::Store),
    row("movzx movzx", 0x0fb6, REG | FULL).plays(Role::ZeroExtend), row("movsx movsx", 0x0fbe, REG | FULL),
    row("movsxd", 0x63, REG), row("lea", 0x8d, REG | FULL | ONLY_MEMORY).plays(Role::Lea),
    row("cdqe", 0x98, BARE | RAX | SIZED), row("cqo", 0x99, BARE | RDX | SIZED),
    row("cmov", 0x0f40, REG | SIZED).for_each_condition(), group("set", 0x0f90, 0, RM | BYTE).for_each_condition(),
    row("bswap", 0x0fc8, IN_OPCODE | RM),
    row("movbe", 0x0f38f0, REG | SIZED | ONLY_MEMORY), row("movbe", 0x0f38f1, SIZED | ONLY_MEMORY),
    row("movnti", 0x0fc3, ONLY_MEMORY),

    row("xchg", 0x86, UPDATES | REG | BYTE), row("xchg", 0x87, UPDATES | REG | SIZED),
    row("xchg", 0x90, IN_OPCODE | RM | RAX | SIZED).plays(Role::ExchangeWithRax),
    row("xadd", 0x0fc0, UPDATES | REG | BYTE), row("xadd", 0x0fc1, UPDATES | REG | SIZED),
    row("cmpxchg", 0x0fb0, UPDATES | RAX | BYTE), row("cmpxchg", 0x0fb1, UPDATES | RAX | SIZED),
    group("cmpxchg16b", 0x0fc7, 1, LOCKS | RAX | RDX | ONLY_MEMORY),

    // A bit number in a register could reach far past a memory operand.
    row("bt", 0x0fa3, SIZED | ONLY_REGISTER), row("bts", 0x0fab, RM | SIZED | ONLY_REGISTER),
    row("btr", 0x0fb3, RM | SIZED | ONLY_REGISTER), row("btc", 0x0fbb, RM | SIZED | ONLY_REGISTER),
    group("bt", 0x0fba, 4, SIZED | IB), group("bts btr btc", 0x0fba, 5, UPDATES | SIZED | IB),
    // An older processor runs `tzcnt` and `lzcnt` as these two, which may leave their whole result alone.
    row("bsf bsr", 0x0fbc, REG | SIZED), row("popcnt - - - tzcnt lzcnt", 0xf30fb8, REG | SIZED),
    row("crc32", 0xf20f38f0, REG), row("crc32", 0xf20f38f1, REG | SIZED),
    row("adcx", 0x660f38f6, REG), row("adox", 0xf30f38f6, REG),
    row("andn - - bzhi - bextr", 0x0f38f2, BMI | REG), group("blsr blsmsk blsi", 0x0f38f3, 1, BMI | VVVV),
    row("shlx", 0x660f38f7, BMI | REG), row("pext - sarx", 0xf30f38f5, BMI | REG),
    row("pdep - shrx", 0xf20f38f5, BMI | REG), row("mulx", 0xf20f38f6, BMI | REG | VVVV),
    row("rorx", 0xf20f3af0, BMI | REG | NO_VVVV | IB),

    row("sahf", 0x9e, ALONE), row("lahf", 0x9f, ALONE | RAX), row("cmc - - clc stc - - cld", 0xf5, ALONE),
    row("cpuid", 0x0fa2, ALONE | RAX | RBX | RCX | RDX), row("rdtsc", 0x0f31, ALONE | RAX | RDX),
    fixed("xgetbv", 0x0f01, 0xd0, 1, RAX | RDX), group("rdrand rdseed", 0x0fc7, 6, RM | SIZED | ONLY_REGISTER),
    fixed("lfence mfence sfence", 0x0fae, 0xe8, 1, 0), row("pause", 0xf390, ALONE),
    group("prefetchnta prefetcht0 prefetcht1 prefetcht2", 0x0f18, 0, ONLY_MEMORY),
    group("prefetchw", 0x0f0d, 1, ONLY_MEMORY),
    group("nop", 0x0f1f, 0, SIZED).plays(Role::Nop), fixed("endbr64", 0xf30f1e, 0xfa, 1, 0),
];

/// None is `SIZED`: Intel and AMD disagree on what a `66` prefix does to a branch.
#[rustfmt::skip]
const CONTROL: &[Row] = &[
    row("push", 0x50, IN_OPCODE).plays(Role::Push), row("pop", 0x58, IN_OPCODE | RM).plays(Role::Pop),
    row("push", 0x68, ALONE | IZ).plays(Role::Push), row("push", 0x6a, ALONE | IB).plays(Role::Push),
    row("jcc", 0x70, ALONE | IB).for_each_condition().plays(Role::Branch),
    row("jcc", 0x0f80, ALONE | IZ).for_each_condition().plays(Role::Branch),
    row("jmp", 0xeb, ALONE | IB).plays(Role::Jump), row("jmp", 0xe9, ALONE | IZ).plays(Role::Jump),
    row("call", 0xe8, ALONE | IZ).plays(Role::Call), row("ret", 0xc3, ALONE).plays(Role::Return),
    group("call", 0xff, 2, 0).plays(Role::CallIndirect), group("jmp", 0xff, 4, 0).plays(Role::JumpIndirect),
    row("int3", 0xcc, ALONE).plays(Role::Trap), row("hlt", 0xf4, ALONE).plays(Role::Trap),
    row("ud2", 0x0f0b, ALONE).plays(Role::Trap),
];

/// Nothing here can see what a register holds while it is tagged empty, or the address of an earlier instruction.
#[rustfmt::skip]
const FLOATING_STACK: &[Row] = &[
    group("fadd fmul fcom fcomp fsub fsubr fdiv fdivr", 0xd8, 0, X87),
    group("fld - fst fstp - fldcw - fnstcw", 0xd9, 0, X87 | ONLY_MEMORY),
    group("fiadd fimul ficom ficomp fisub fisubr fidiv fidivr", 0xda, 0, X87 | ONLY_MEMORY),
    group("fild fisttp fist fistp - fld - fstp", 0xdb, 0, X87 | ONLY_MEMORY),
    group("fadd fmul fcom fcomp fsub fsubr fdiv fdivr", 0xdc, 0, X87 | ONLY_MEMORY),
    group("fld fisttp fst fstp - - - fnstsw", 0xdd, 0, X87 | ONLY_MEMORY),
    group("fiadd fimul ficom ficomp fisub fisubr fidiv fidivr", 0xde, 0, X87 | ONLY_MEMORY),
    group("fild fisttp fist fistp - fild - fistp", 0xdf, 0, X87 | ONLY_MEMORY),
    fixed("fld fxch", 0xd9, 0xc0, 8, X87), fixed("fchs/fabs/ftst", 0xd9, 0xe0, 1, X87).only(0b1_0011),
    fixed("fld", 0xd9, 0xe8, 7, X87),
    // `fdecstp` and `fincstp` are left out.
    fixed("f2xm1/fyl2x/fptan/fpatan/fxtract/fprem1", 0xd9, 0xf0, 6, X87),
    fixed("fprem/fyl2xp1/fsqrt/fsincos/frndint/fscale/fsin/fcos", 0xd9, 0xf8, 8, X87),
    fixed("fcmov fcmov fcmov fcmov", 0xda, 0xc0, 8, X87), fixed("fucompp", 0xda, 0xe9, 1, X87),
    fixed("fcmov fcmov fcmov fcmov - fucomi fcomi", 0xdb, 0xc0, 8, X87), fixed("fnclex", 0xdb, 0xe2, 1, X87),
    fixed("fadd fmul - - fsubr fsub fdivr fdiv", 0xdc, 0xc0, 8, X87),
    fixed("fst fstp fucom fucomp", 0xdd, 0xd0, 8, X87),
    fixed("faddp fmulp - - fsubrp fsubp fdivrp fdivp", 0xde, 0xc0, 8, X87), fixed("fcompp", 0xde, 0xd9, 1, X87),
    fixed("fnstsw", 0xdf, 0xe0, 1, X87 | RAX), fixed("fucomip fcomip", 0xdf, 0xe8, 8, X87),
    row("fwait", 0x9b, ALONE | X87),
];

#[rustfmt::skip]
const VECTOR: &[Row] = &[
    // Moves.
    row("movups movups", 0x0f10, UNARY), row("movupd movupd", 0x660f10, UNARY),
    row("movss movss", 0xf30f10, BINARY | NO_VVVV_WITH_MEMORY), row("movsd movsd", 0xf20f10, BINARY | NO_VVVV_WITH_MEMORY),
    row("movaps movaps", 0x0f28, UNARY), row("movapd movapd", 0x660f28, UNARY),
    row("movdqa", 0x660f6f, UNARY), row("movdqa", 0x660f7f, UNARY),
    row("movdqu", 0xf30f6f, UNARY), row("movdqu", 0xf30f7f, UNARY),
    row("movlps - - - movhps", 0x0f12, BINARY | L0), row("movlps - - - movhps", 0x0f13, UNARY | L0 | ONLY_MEMORY),
    row("movlpd - - - movhpd", 0x660f12, BINARY | L0 | ONLY_MEMORY),
    row("movlpd - - - movhpd", 0x660f13, UNARY | L0 | ONLY_MEMORY),
    row("movsldup - - - movshdup", 0xf30f12, UNARY), row("movddup", 0xf20f12, UNARY),
    row("movntps", 0x0f2b, UNARY | ONLY_MEMORY), row("movntpd", 0x660f2b, UNARY | ONLY_MEMORY),
    row("movntdq", 0x660fe7, UNARY | ONLY_MEMORY), row("movntdqa", 0x660f382a, UNARY | ONLY_MEMORY),
    row("lddqu", 0xf20ff0, UNARY | ONLY_MEMORY), row("movq", 0xf30f7e, UNARY | L0), row("movq", 0x660fd6, UNARY | L0),
    row("vmaskmovps vmaskmovpd vmaskmovps vmaskmovpd", 0x660f382c, ONLY_VEX | W0 | ONLY_MEMORY),
    row("vpmaskmov - vpmaskmov", 0x660f388c, ONLY_VEX | ONLY_MEMORY),
    row("vzeroupper", 0x0f77, ONLY_VEX | NO_VVVV | BARE),
    group("ldmxcsr stmxcsr", 0x0fae, 2, UNARY | L0 | ONLY_MEMORY | MXCSR),

    // To and from general registers.
    row("movd", 0x660f6e, UNARY | L0), row("movd", 0x660f7e, UNARY | L0 | RM),
    row("movmskps", 0x0f50, UNARY | REG | ONLY_REGISTER), row("movmskpd", 0x660f50, UNARY | REG | ONLY_REGISTER),
    row("pmovmskb", 0x660fd7, UNARY | REG | ONLY_REGISTER),
    row("pinsrw", 0x660fc4, BINARY | L0 | IB), row("pextrw", 0x660fc5, UNARY | L0 | REG | ONLY_REGISTER | IB),
    row("pextrb pextrw pextrd extractps", 0x660f3a14, UNARY | L0 | RM | IB),
    row("pinsrb insertps pinsrd", 0x660f3a20, BINARY | L0 | IB),
    row("cvtsi2ss", 0xf30f2a, BINARY), row("cvttss2si cvtss2si", 0xf30f2c, UNARY | REG),
    row("cvtsi2sd", 0xf20f2a, BINARY), row("cvttsd2si cvtsd2si", 0xf20f2c, UNARY | REG),
    row("pcmpestrm - pcmpistrm", 0x660f3a60, UNARY | L0 | IB),
    row("pcmpestri - pcmpistri", 0x660f3a61, UNARY | L0 | IB | RCX),

    // Floating point.
    row("unpcklps unpckhps", 0x0f14, BINARY), row("unpcklpd unpckhpd", 0x660f14, BINARY),
    row("ucomiss comiss", 0x0f2e, UNARY), row("ucomisd comisd", 0x660f2e, UNARY),
    row("sqrtps rsqrtps rcpps", 0x0f51, UNARY), row("sqrtpd", 0x660f51, UNARY),
    row("andps andnps orps xorps addps mulps - - subps minps divps maxps", 0x0f54, BINARY),
    row("andpd andnpd orpd xorpd addpd mulpd - - subpd minpd divpd maxpd", 0x660f54, BINARY),
    row("sqrtss rsqrtss rcpss - - - - addss mulss cvtss2sd - subss minss divss maxss", 0xf30f51, BINARY),
    row("sqrtsd - - - - - - addsd mulsd cvtsd2ss - subsd minsd divsd maxsd", 0xf20f51, BINARY),
    row("cvtps2pd cvtdq2ps", 0x0f5a, UNARY), row("cvtpd2ps cvtps2dq", 0x660f5a, UNARY),
    row("cvttps2dq", 0xf30f5b, UNARY), row("cvttpd2dq", 0x660fe6, UNARY),
    row("cvtdq2pd", 0xf30fe6, UNARY), row("cvtpd2dq", 0xf20fe6, UNARY),
    row("cmpps - - - shufps", 0x0fc2, BINARY | IB), row("cmppd - - - shufpd", 0x660fc2, BINARY | IB),
    row("cmpss", 0xf30fc2, BINARY | IB), row("cmpsd", 0xf20fc2, BINARY | IB),
    row("haddpd hsubpd", 0x660f7c, BINARY), row("haddps hsubps", 0xf20f7c, BINARY),
    row("addsubpd", 0x660fd0, BINARY), row("addsubps", 0xf20fd0, BINARY),
    row("roundps roundpd", 0x660f3a08, UNARY | IB),
    row("roundss roundsd blendps blendpd pblendw palignr", 0x660f3a0a, BINARY | IB),
    row("dpps - mpsadbw - pclmulqdq", 0x660f3a40, BINARY | IB), row("dppd", 0x660f3a41, BINARY | L0 | IB),
    row("vcvtph2ps", 0x660f3813, ONLY_VEX | NO_VVVV | W0), row("vcvtps2ph", 0x660f3a1d, ONLY_VEX | NO_VVVV | W0 | IB),
    row(FUSED, 0x660f3896, ONLY_VEX), row(FUSED, 0x660f38a6, ONLY_VEX), row(FUSED, 0x660f38b6, ONLY_VEX),

    // Packed integers.
    row("punpcklbw punpcklwd punpckldq packsswb pcmpgtb pcmpgtw pcmpgtd packuswb", 0x660f60, BINARY),
    row("punpckhbw punpckhwd punpckhdq packssdw punpcklqdq punpckhqdq", 0x660f68, BINARY),
    row("pshufd", 0x660f70, UNARY | IB), row("pshufhw", 0xf30f70, UNARY | IB), row("pshuflw", 0xf20f70, UNARY | IB),
    group("psrlw - psraw - psllw", 0x660f71, 2, BINARY | ONLY_REGISTER | IB),
    group("psrld - psrad - pslld", 0x660f72, 2, BINARY | ONLY_REGISTER | IB),
    group("psrlq psrldq - - psllq pslldq", 0x660f73, 2, BINARY | ONLY_REGISTER | IB),
    row("pcmpeqb pcmpeqw pcmpeqd", 0x660f74, BINARY),
    row("psrlw psrld psrlq paddq pmullw - - psubusb psubusw pminub pand paddusb paddusw pmaxub pandn", 0x660fd1, BINARY),
    row("pavgb psraw psrad pavgw pmulhuw pmulhw - - psubsb psubsw pminsw por paddsb paddsw pmaxsw pxor", 0x660fe0, BINARY),
    row("psllw pslld psllq pmuludq pmaddwd psadbw - psubb psubw psubd psubq paddb paddw paddd", 0x660ff1, BINARY),
    row("pshufb phaddw phaddd phaddsw pmaddubsw phsubw phsubd phsubsw psignb psignw psignd pmulhrsw", 0x660f3800, BINARY),
    row("pblendvb - - - blendvps blendvpd", 0x660f3810, 0), row("ptest - - - - pabsb pabsw pabsd", 0x660f3817, UNARY),
    row("pmovsxbw pmovsxbd pmovsxbq pmovsxwd pmovsxwq pmovsxdq", 0x660f3820, UNARY),
    row("pmovzxbw pmovzxbd pmovzxbq pmovzxwd pmovzxwq pmovzxdq", 0x660f3830, UNARY),
    row("pmuldq pcmpeqq - packusdw", 0x660f3828, BINARY),
    row("pcmpgtq pminsb pminsd pminuw pminud pmaxsb pmaxsd pmaxuw pmaxud pmulld", 0x660f3837, BINARY),
    row("phminposuw", 0x660f3841, UNARY | L0),
    row("vpsrlv - vpsllv", 0x660f3845, ONLY_VEX), row("vpsravd", 0x660f3846, ONLY_VEX | W0),

    // The shuffles and tests of AVX and AVX2.
    row("vpermilps vpermilpd", 0x660f380c, ONLY_VEX | W0), row("vtestps vtestpd", 0x660f380e, ONLY_VEX | NO_VVVV | W0),
    row("vpermps", 0x660f3816, ONLY_VEX | L1 | W0), row("vpermd", 0x660f3836, ONLY_VEX | L1 | W0),
    row("vbroadcastss", 0x660f3818, ONLY_VEX | NO_VVVV | W0), row("vbroadcastsd", 0x660f3819, ONLY_VEX | NO_VVVV | L1 | W0),
    row("vbroadcastf128", 0x660f381a, ONLY_VEX | NO_VVVV | L1 | W0 | ONLY_MEMORY),
    row("vbroadcasti128", 0x660f385a, ONLY_VEX | NO_VVVV | L1 | W0 | ONLY_MEMORY),
    row("vpbroadcastd vpbroadcastq", 0x660f3858, ONLY_VEX | NO_VVVV | W0),
    row("vpbroadcastb vpbroadcastw", 0x660f3878, ONLY_VEX | NO_VVVV | W0),
    row("vpermq vpermpd", 0x660f3a00, ONLY_VEX | NO_VVVV | L1 | W1 | IB), row("vpblendd", 0x660f3a02, ONLY_VEX | W0 | IB),
    row("vpermilps vpermilpd", 0x660f3a04, ONLY_VEX | NO_VVVV | W0 | IB),
    row("vperm2f128", 0x660f3a06, ONLY_VEX | L1 | W0 | IB), row("vperm2i128", 0x660f3a46, ONLY_VEX | L1 | W0 | IB),
    row("vinsertf128", 0x660f3a18, ONLY_VEX | L1 | W0 | IB), row("vinserti128", 0x660f3a38, ONLY_VEX | L1 | W0 | IB),
    row("vextractf128", 0x660f3a19, ONLY_VEX | NO_VVVV | L1 | W0 | IB),
    row("vextracti128", 0x660f3a39, ONLY_VEX | NO_VVVV | L1 | W0 | IB),
    row("vblendvps vblendvpd vpblendvb", 0x660f3a4a, ONLY_VEX | W0 | IB),

    // Ciphers and hashes.
    row("aesimc", 0x660f38db, UNARY | L0), row("aesenc aesenclast aesdec aesdeclast", 0x660f38dc, BINARY),
    row("aeskeygenassist", 0x660f3adf, UNARY | L0 | IB), row("sha1rnds4", 0x0f3acc, IB),
    row("sha1nexte sha1msg1 sha1msg2 sha256rnds2 sha256msg1 sha256msg2", 0x0f38c8, 0),
];

const FUSED: &str = "vfmaddsub vfmsubadd vfmadd vfmadd vfmsub vfmsub vfnmadd vfnmadd vfnmsub vfnmsub";

#[rustfmt::skip]
const FORBIDDEN: &[Row] = &[
    forbidden("syscall - sysret", 0x0f05), forbidden("rdpmc sysenter sysexit", 0x0f33), forbidden("int - iret", 0xcd),
    forbidden("ret", 0xc2), forbidden("enter leave retf retf", 0xc8), forbidden("pushf popf", 0x9c),
    forbidden("std", 0xfd), forbidden("xlat", 0xd7), forbidden("loopne loope loop jrcxz in in out out", 0xe0),
    forbidden("movabs movabs movabs movabs movs movs cmps cmps - - stos stos lods lods scas scas", 0xa0),
    forbidden("movs movs cmps cmps - - stos stos", 0xf3a4), forbidden("maskmovdqu", 0x660ff7),
];
