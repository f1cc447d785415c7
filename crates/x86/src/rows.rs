//! The instructions, one row for each encoding. The selector, the encoder and the listing all read these rows.

/// Which of an instruction's named registers go where. "Rm" is a register or the memory operand.
///
/// In a tied form the result comes first and overwrites the first source. Under VEX the two are encoded apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// No operand bytes, but a fixed ModRM byte if the row has a digit.
    Bare,
    /// A fixed ModRM byte that names this x87 register.
    Stack(u8),
    InOpcode,
    TiedInOpcode,
    /// The row's digit fills the ModRM byte's register field.
    Rm,
    TiedRm,
    RegRm,
    TiedRegRm,
    RmReg,
    /// The last register goes in the VEX prefix.
    RegRmReg,
}

/// What the last source reads when it is in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reads {
    /// A load may not be put in its place.
    Register,
    Sized,
    Bytes(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Imm {
    None,
    Byte,
    /// As wide as the operands, but at most 32 bits.
    Full,
    /// Like `Full`, unless one byte will do: then the opcode has bit 1 set.
    Short,
    /// As wide as the operands.
    Wide,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u16 {
        /// The size of its integer operands is chosen by a prefix.
        const SIZED = 1 << 0;
        /// The opcode before it does the same on bytes.
        const HAS_BYTE_FORM = 1 << 1;
        /// Its Rm operand is a byte, whatever the size.
        const BYTE_SOURCE = 1 << 2;
        const CONDITIONAL = 1 << 3;
        const READS_FLAGS = 1 << 4;
        const WRITES_FLAGS = 1 << 5;
        const COMMUTES = 1 << 6;
        const LOCKED = 1 << 7;
        /// It takes a VEX prefix in a function that may use AVX.
        const VECTOR = 1 << 8;
        const ONLY_VEX = 1 << 9;
        /// Its W bit is always set.
        const WIDE = 1 << 10;
        /// It stays tied under VEX, and has two more sources.
        const ACCUMULATES = 1 << 11;
        /// Its Rm operand is always in memory.
        const ADDRESSES = 1 << 12;
        /// With AVX2 it has a `ymm` form, which reads twice as much of its source.
        const WIDENS = 1 << 13;
        /// With AVX2 it has a `ymm` form, which does the same in each half.
        const IN_HALVES = 1 << 15;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub name: &'static str,
    pub form: Form,
    /// The mandatory prefix, as VEX numbers it: none, `66`, `f3`, `f2`.
    pub prefix: u8,
    /// The opcode map, as VEX numbers it: none, `0f`, `0f 38`, `0f 3a`.
    pub map: u8,
    pub opcode: u8,
    pub digit: Option<u8>,
    pub reads: Reads,
    pub imm: Imm,
    pub traits: Traits,
}

/// Splits the bytes that the manual lists for an opcode into its prefix and its map.
const fn prefix_and_map(bytes: u32) -> (u8, u8) {
    let (map, before) = match bytes >> 8 {
        escape if escape & 0xffff == 0x0f38 => (2, escape >> 16),
        escape if escape & 0xffff == 0x0f3a => (3, escape >> 16),
        escape if escape & 0xff == 0x0f => (1, escape >> 8),
        before => (0, before),
    };
    let prefix = match before {
        0 => 0,
        0x66 => 1,
        0xf3 => 2,
        0xf2 => 3,
        _ => panic!("an unknown prefix"),
    };
    (prefix, map)
}

macro_rules! rows {
    ($($opcode:ident = $name:literal, $form:expr, $bytes:literal $(/ $digit:literal)?, $reads:expr, $imm:ident $(, $($traits:ident)|+)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u16)]
        pub enum Opcode { $($opcode,)* }

        impl Opcode {
            pub const ALL: &[Self] = &[$(Self::$opcode,)*];
        }

        static ROWS: [Row; Opcode::ALL.len()] = {
            use {Form::*, Reads::*};
            [$(Row {
                name: $name,
                form: $form,
                prefix: prefix_and_map($bytes).0,
                map: prefix_and_map($bytes).1,
                opcode: ($bytes as u32).to_le_bytes()[0],
                digit: [$(Some($digit),)? None][0],
                reads: $reads,
                imm: Imm::$imm,
                traits: Traits::empty()$($(.union(Traits::$traits))+)?,
            },)*]
        };
    };
}

impl Opcode {
    #[inline]
    pub fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }
}

rows! {
    // Integer moves.
    Mov = "mov", RegRm, 0x8b, Sized, None, SIZED | HAS_BYTE_FORM;
    MovTo = "mov", RmReg, 0x89, Register, None, SIZED | HAS_BYTE_FORM;
    MovImmTo = "mov", Rm, 0xc7 / 0, Register, Full, SIZED | HAS_BYTE_FORM;
    MovImm = "mov", InOpcode, 0xb8, Register, Wide, SIZED;
    MovLow = "mov", RegRm, 0x8b, Bytes(4), None;
    Movzx8 = "movzx", RegRm, 0x0fb6, Bytes(1), None, SIZED | BYTE_SOURCE;
    Movzx16 = "movzx", RegRm, 0x0fb7, Bytes(2), None, SIZED;
    Movsx8 = "movsx", RegRm, 0x0fbe, Bytes(1), None, SIZED | BYTE_SOURCE;
    Movsx16 = "movsx", RegRm, 0x0fbf, Bytes(2), None, SIZED;
    Movsx32 = "movsxd", RegRm, 0x63, Bytes(4), None, SIZED;
    Lea = "lea", RegRm, 0x8d, Register, None, SIZED;
    SetStackPointer = "mov", Rm, 0x8b / 4, Register, None, SIZED;
    Push = "push", InOpcode, 0x50, Register, None;
    Pop = "pop", InOpcode, 0x58, Register, None;
    Cmov = "cmov", TiedRegRm, 0x0f40, Sized, None, SIZED | CONDITIONAL | READS_FLAGS;
    Set = "set", Rm, 0x0f90 / 0, Register, None, BYTE_SOURCE | CONDITIONAL | READS_FLAGS;

    // Integer arithmetic: into a register, into memory, and with an immediate.
    Add = "add", TiedRegRm, 0x03, Sized, None, SIZED | WRITES_FLAGS | HAS_BYTE_FORM | COMMUTES;
    AddTo = "add", RmReg, 0x01, Register, None, SIZED | WRITES_FLAGS | HAS_BYTE_FORM;
    AddImm = "add", TiedRm, 0x81 / 0, Register, Short, SIZED | WRITES_FLAGS | HAS_BYTE_FORM;
    Or = "or", TiedRegRm, 0x0b, Sized, None, SIZED | WRITES_FLAGS | HAS_BYTE_FORM | COMMUTES;
    OrTo = "or", RmReg, 0x09, Register, None, SIZED | WRITES_FLAGS | HAS_BYTE_FORM;
    OrImm = "or", TiedRm, 0x81 / 1, Register, Short, SIZED | WRITES_FLAGS | HAS_BYTE_FORM;
    And = "and", TiedRegRm, 0x23, Sized, None, SIZED | WRITES_FLAGS | HAS_BYTE_FORM | COMMUTES;
    AndTo = "and", RmReg, 0x21, Register, None, SIZED | WRITES_FLAGS | HAS_BYTE_FORM;
    AndImm = "and", TiedRm, 0x81 / 4, Register, Short, SIZED | WRITES_FLAGS | HAS_BYTE_FORM;
    Sub = "sub", TiedRegRm, 0x2b, Sized, None, SIZED | WRITES_FLAGS | HAS_BYTE_FORM;
    SubTo = "sub", RmReg, 0x29, Register, None, SIZED | WRITES_FLAGS | HAS_BYTE_FORM;
    SubImm = "sub", TiedRm, 0x81 / 5, Register, Short, SIZED | WRITES_FLAGS | HAS_BYTE_FORM;
    Xor = "xor", TiedRegRm, 0x33, Sized, None, SIZED | WRITES_FLAGS | HAS_BYTE_FORM | COMMUTES;
    XorTo = "xor", RmReg, 0x31, Register, None, SIZED | WRITES_FLAGS | HAS_BYTE_FORM;
    XorImm = "xor", TiedRm, 0x81 / 6, Register, Short, SIZED | WRITES_FLAGS | HAS_BYTE_FORM;
    AdcImm = "adc", TiedRm, 0x81 / 2, Register, Short, SIZED | WRITES_FLAGS | HAS_BYTE_FORM | READS_FLAGS;
    SbbImm = "sbb", TiedRm, 0x81 / 3, Register, Short, SIZED | WRITES_FLAGS | HAS_BYTE_FORM | READS_FLAGS;
    Cmp = "cmp", RegRm, 0x3b, Sized, None, SIZED | WRITES_FLAGS | HAS_BYTE_FORM;
    CmpImm = "cmp", Rm, 0x81 / 7, Sized, Short, SIZED | WRITES_FLAGS | HAS_BYTE_FORM;
    Test = "test", RegRm, 0x85, Sized, None, SIZED | WRITES_FLAGS | HAS_BYTE_FORM;
    TestImm = "test", Rm, 0xf7 / 0, Sized, Full, SIZED | WRITES_FLAGS | HAS_BYTE_FORM;
    Bt = "bt", RmReg, 0x0fa3, Register, None, SIZED | WRITES_FLAGS;
    BtImm = "bt", Rm, 0x0fba / 4, Register, Byte, SIZED | WRITES_FLAGS;
    Inc = "inc", TiedRm, 0xff / 0, Register, None, SIZED | WRITES_FLAGS | HAS_BYTE_FORM;
    Dec = "dec", TiedRm, 0xff / 1, Register, None, SIZED | WRITES_FLAGS | HAS_BYTE_FORM;
    Not = "not", TiedRm, 0xf7 / 2, Register, None, SIZED;
    Neg = "neg", TiedRm, 0xf7 / 3, Register, None, SIZED | WRITES_FLAGS;
    Imul = "imul", TiedRegRm, 0x0faf, Sized, None, SIZED | WRITES_FLAGS | COMMUTES;
    ImulImm = "imul", RegRm, 0x69, Sized, Short, SIZED | WRITES_FLAGS;
    MulWide = "mul", Rm, 0xf7 / 4, Sized, None, SIZED | WRITES_FLAGS;
    ImulWide = "imul", Rm, 0xf7 / 5, Sized, None, SIZED | WRITES_FLAGS;
    Div = "div", Rm, 0xf7 / 6, Sized, None, SIZED | WRITES_FLAGS;
    Idiv = "idiv", Rm, 0xf7 / 7, Sized, None, SIZED | WRITES_FLAGS;
    Cqo = "cqo", Bare, 0x99, Register, None, SIZED;
    Rol = "rol", TiedRm, 0xd3 / 0, Register, None, SIZED | WRITES_FLAGS;
    RolImm = "rol", TiedRm, 0xc1 / 0, Register, Byte, SIZED | WRITES_FLAGS;
    Ror = "ror", TiedRm, 0xd3 / 1, Register, None, SIZED | WRITES_FLAGS;
    RorImm = "ror", TiedRm, 0xc1 / 1, Register, Byte, SIZED | WRITES_FLAGS;
    Shl = "shl", TiedRm, 0xd3 / 4, Register, None, SIZED | WRITES_FLAGS;
    ShlImm = "shl", TiedRm, 0xc1 / 4, Register, Byte, SIZED | WRITES_FLAGS;
    Shr = "shr", TiedRm, 0xd3 / 5, Register, None, SIZED | WRITES_FLAGS;
    ShrImm = "shr", TiedRm, 0xc1 / 5, Register, Byte, SIZED | WRITES_FLAGS;
    Sar = "sar", TiedRm, 0xd3 / 7, Register, None, SIZED | WRITES_FLAGS;
    SarImm = "sar", TiedRm, 0xc1 / 7, Register, Byte, SIZED | WRITES_FLAGS;
    Bswap = "bswap", TiedInOpcode, 0x0fc8, Register, None, SIZED;
    Bsr = "bsr", RegRm, 0x0fbd, Sized, None, SIZED | WRITES_FLAGS;
    Tzcnt = "tzcnt", RegRm, 0xf30fbc, Sized, None, SIZED | WRITES_FLAGS;
    Lzcnt = "lzcnt", RegRm, 0xf30fbd, Sized, None, SIZED | WRITES_FLAGS;
    Popcnt = "popcnt", RegRm, 0xf30fb8, Sized, None, SIZED | WRITES_FLAGS;
    Shlx = "shlx", RegRmReg, 0x660f38f7, Register, None, SIZED | ONLY_VEX;
    Shrx = "shrx", RegRmReg, 0xf20f38f7, Register, None, SIZED | ONLY_VEX;
    Sarx = "sarx", RegRmReg, 0xf30f38f7, Register, None, SIZED | ONLY_VEX;
    Bzhi = "bzhi", RegRmReg, 0x0f38f5, Register, None, SIZED | WRITES_FLAGS | ONLY_VEX;
    Andn = "andn", TiedRegRm, 0x0f38f2, Sized, None, SIZED | WRITES_FLAGS | ONLY_VEX;
    Rorx = "rorx", RegRm, 0xf20f3af0, Sized, Byte, SIZED | ONLY_VEX;

    // Atomics.
    Xchg = "xchg", TiedRegRm, 0x87, Register, None, SIZED | HAS_BYTE_FORM;
    LockXadd = "xadd", TiedRegRm, 0x0fc1, Register, None, SIZED | WRITES_FLAGS | HAS_BYTE_FORM | LOCKED;
    LockAdd = "add", RmReg, 0x01, Register, None, SIZED | WRITES_FLAGS | HAS_BYTE_FORM | LOCKED;
    LockInc = "inc", Rm, 0xff / 0, Register, None, SIZED | WRITES_FLAGS | ADDRESSES | LOCKED;
    LockCmpxchg = "cmpxchg", RmReg, 0x0fb1, Register, None, SIZED | WRITES_FLAGS | HAS_BYTE_FORM | LOCKED;
    LockCmpxchg16b = "cmpxchg16b", Rm, 0x0fc7 / 1, Register, None, WIDE | WRITES_FLAGS | ADDRESSES | LOCKED;
    Mfence = "mfence", Bare, 0x0fae / 6, Register, None;

    // Control. `emit` writes the direct calls itself.
    Call = "call", Bare, 0xe8, Register, None, WRITES_FLAGS;
    TailCall = "jmp", Bare, 0xe9, Register, None;
    CallTlsGetAddr = "call", Bare, 0xe8, Register, None, WRITES_FLAGS;
    CallIndirect = "call", Rm, 0xff / 2, Bytes(8), None, WRITES_FLAGS;
    TailCallIndirect = "jmp", Rm, 0xff / 4, Register, None;
    JumpIndirect = "jmp", Rm, 0xff / 4, Bytes(8), None;
    ProbeLoop = "probe", Bare, 0x90, Register, None, WRITES_FLAGS;
    TrapIfEqual = "cmp", RmReg, 0x39, Register, None, SIZED | WRITES_FLAGS | HAS_BYTE_FORM;
    Ret = "ret", Bare, 0xc3, Register, None;
    Nop = "nop", Bare, 0x90, Register, None;
    Int3 = "int3", Bare, 0xcc, Register, None;
    Ud2 = "ud2", Bare, 0x0f0b, Register, None;
    Rdtsc = "rdtsc", Bare, 0x0f31, Register, None;
    Prefetchnta = "prefetchnta", Rm, 0x0f18 / 0, Register, None, ADDRESSES;
    Prefetcht0 = "prefetcht0", Rm, 0x0f18 / 1, Register, None, ADDRESSES;
    Prefetcht1 = "prefetcht1", Rm, 0x0f18 / 2, Register, None, ADDRESSES;
    Prefetcht2 = "prefetcht2", Rm, 0x0f18 / 3, Register, None, ADDRESSES;

    // x87. A bare row's digit and register make up its second byte.
    Fld32 = "fld", Rm, 0xd9 / 0, Register, None, ADDRESSES;
    Fld64 = "fld", Rm, 0xdd / 0, Register, None, ADDRESSES;
    Fld80 = "fld", Rm, 0xdb / 5, Register, None, ADDRESSES;
    Fild32 = "fild", Rm, 0xdb / 0, Register, None, ADDRESSES;
    Fild64 = "fild", Rm, 0xdf / 5, Register, None, ADDRESSES;
    Fstp32 = "fstp", Rm, 0xd9 / 3, Register, None, ADDRESSES;
    Fstp64 = "fstp", Rm, 0xdd / 3, Register, None, ADDRESSES;
    Fstp80 = "fstp", Rm, 0xdb / 7, Register, None, ADDRESSES;
    Fistp64 = "fistp", Rm, 0xdf / 7, Register, None, ADDRESSES;
    Fnstcw = "fnstcw", Rm, 0xd9 / 7, Register, None, ADDRESSES;
    Fldcw = "fldcw", Rm, 0xd9 / 5, Register, None, ADDRESSES;
    Faddp = "faddp", Stack(1), 0xde / 0, Register, None;
    Fmulp = "fmulp", Stack(1), 0xde / 1, Register, None;
    Fsubp = "fsubp", Stack(1), 0xde / 5, Register, None;
    Fdivp = "fdivp", Stack(1), 0xde / 7, Register, None;
    Fsqrt = "fsqrt", Stack(2), 0xd9 / 7, Register, None;
    Fldz = "fldz", Stack(6), 0xd9 / 5, Register, None;
    Fucomip = "fucomip", Stack(1), 0xdf / 5, Register, None, WRITES_FLAGS;
    Fpop = "fstp", Stack(0), 0xdd / 3, Register, None;

    // Vector moves.
    Movaps = "movaps", RegRm, 0x0f28, Bytes(16), None, VECTOR;
    Movups = "movups", RegRm, 0x0f10, Bytes(16), None, VECTOR;
    MovupsTo = "movups", RmReg, 0x0f11, Register, None, VECTOR;
    MovssFrom = "movss", RegRm, 0xf30f10, Register, None, VECTOR | ADDRESSES;
    MovssTo = "movss", RmReg, 0xf30f11, Register, None, VECTOR | ADDRESSES;
    MovsdFrom = "movsd", RegRm, 0xf20f10, Register, None, VECTOR | ADDRESSES;
    MovsdTo = "movsd", RmReg, 0xf20f11, Register, None, VECTOR | ADDRESSES;
    MovqLow = "movq", RegRm, 0xf30f7e, Bytes(8), None, VECTOR;
    MovdFromInt = "movd", RegRm, 0x660f6e, Sized, None, VECTOR | SIZED;
    MovdToInt = "movd", RmReg, 0x660f7e, Register, None, VECTOR | SIZED;
    Pinsrb = "pinsrb", TiedRegRm, 0x660f3a20, Bytes(1), Byte, VECTOR;
    Pinsrw = "pinsrw", TiedRegRm, 0x660fc4, Bytes(2), Byte, VECTOR;
    Pinsrd = "pinsrd", TiedRegRm, 0x660f3a22, Sized, Byte, VECTOR | SIZED;
    Pextrb = "pextrb", RmReg, 0x660f3a14, Register, Byte, VECTOR;
    Pextrw = "pextrw", RegRm, 0x660fc5, Register, Byte, VECTOR;
    Pextrd = "pextrd", RmReg, 0x660f3a16, Register, Byte, VECTOR | SIZED;
    Pmovmskb = "pmovmskb", RegRm, 0x660fd7, Register, None, VECTOR;
    Movmskps = "movmskps", RegRm, 0x0f50, Register, None, VECTOR;
    Movmskpd = "movmskpd", RegRm, 0x660f50, Register, None, VECTOR;

    // Floating point.
    Addss = "addss", TiedRegRm, 0xf30f58, Bytes(4), None, VECTOR | COMMUTES;
    Addsd = "addsd", TiedRegRm, 0xf20f58, Bytes(8), None, VECTOR | COMMUTES;
    Addps = "addps", TiedRegRm, 0x0f58, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Addpd = "addpd", TiedRegRm, 0x660f58, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Mulss = "mulss", TiedRegRm, 0xf30f59, Bytes(4), None, VECTOR | COMMUTES;
    Mulsd = "mulsd", TiedRegRm, 0xf20f59, Bytes(8), None, VECTOR | COMMUTES;
    Mulps = "mulps", TiedRegRm, 0x0f59, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Mulpd = "mulpd", TiedRegRm, 0x660f59, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Subss = "subss", TiedRegRm, 0xf30f5c, Bytes(4), None, VECTOR;
    Subsd = "subsd", TiedRegRm, 0xf20f5c, Bytes(8), None, VECTOR;
    Subps = "subps", TiedRegRm, 0x0f5c, Bytes(16), None, VECTOR | IN_HALVES;
    Subpd = "subpd", TiedRegRm, 0x660f5c, Bytes(16), None, VECTOR | IN_HALVES;
    Divss = "divss", TiedRegRm, 0xf30f5e, Bytes(4), None, VECTOR;
    Divsd = "divsd", TiedRegRm, 0xf20f5e, Bytes(8), None, VECTOR;
    Divps = "divps", TiedRegRm, 0x0f5e, Bytes(16), None, VECTOR | IN_HALVES;
    Divpd = "divpd", TiedRegRm, 0x660f5e, Bytes(16), None, VECTOR | IN_HALVES;
    Minss = "minss", TiedRegRm, 0xf30f5d, Bytes(4), None, VECTOR;
    Minsd = "minsd", TiedRegRm, 0xf20f5d, Bytes(8), None, VECTOR;
    Minps = "minps", TiedRegRm, 0x0f5d, Bytes(16), None, VECTOR | IN_HALVES;
    Minpd = "minpd", TiedRegRm, 0x660f5d, Bytes(16), None, VECTOR | IN_HALVES;
    Maxss = "maxss", TiedRegRm, 0xf30f5f, Bytes(4), None, VECTOR;
    Maxsd = "maxsd", TiedRegRm, 0xf20f5f, Bytes(8), None, VECTOR;
    Maxps = "maxps", TiedRegRm, 0x0f5f, Bytes(16), None, VECTOR | IN_HALVES;
    Maxpd = "maxpd", TiedRegRm, 0x660f5f, Bytes(16), None, VECTOR | IN_HALVES;
    Cmpss = "cmpss", TiedRegRm, 0xf30fc2, Bytes(4), Byte, VECTOR;
    Cmpsd = "cmpsd", TiedRegRm, 0xf20fc2, Bytes(8), Byte, VECTOR;
    Cmpps = "cmpps", TiedRegRm, 0x0fc2, Bytes(16), Byte, VECTOR | IN_HALVES;
    Cmppd = "cmppd", TiedRegRm, 0x660fc2, Bytes(16), Byte, VECTOR | IN_HALVES;
    Sqrtss = "sqrtss", TiedRegRm, 0xf30f51, Bytes(4), None, VECTOR;
    Sqrtsd = "sqrtsd", TiedRegRm, 0xf20f51, Bytes(8), None, VECTOR;
    Sqrtps = "sqrtps", RegRm, 0x0f51, Bytes(16), None, VECTOR | IN_HALVES;
    Sqrtpd = "sqrtpd", RegRm, 0x660f51, Bytes(16), None, VECTOR | IN_HALVES;
    Roundss = "roundss", TiedRegRm, 0x660f3a0a, Bytes(4), Byte, VECTOR;
    Roundsd = "roundsd", TiedRegRm, 0x660f3a0b, Bytes(8), Byte, VECTOR;
    Roundps = "roundps", RegRm, 0x660f3a08, Bytes(16), Byte, VECTOR | IN_HALVES;
    Roundpd = "roundpd", RegRm, 0x660f3a09, Bytes(16), Byte, VECTOR | IN_HALVES;
    Fmaddss = "vfmadd231ss", TiedRegRm, 0x660f38b9, Bytes(4), None, VECTOR | ONLY_VEX | ACCUMULATES;
    Fmaddsd = "vfmadd231sd", TiedRegRm, 0x660f38b9, Bytes(8), None, VECTOR | ONLY_VEX | ACCUMULATES | WIDE;
    Fmaddps = "vfmadd231ps", TiedRegRm, 0x660f38b8, Bytes(16), None, VECTOR | ONLY_VEX | ACCUMULATES | IN_HALVES;
    Fmaddpd = "vfmadd231pd", TiedRegRm, 0x660f38b8, Bytes(16), None, VECTOR | ONLY_VEX | ACCUMULATES | WIDE | IN_HALVES;
    Ucomiss = "ucomiss", RegRm, 0x0f2e, Bytes(4), None, VECTOR | WRITES_FLAGS;
    Ucomisd = "ucomisd", RegRm, 0x660f2e, Bytes(8), None, VECTOR | WRITES_FLAGS;
    Andps = "andps", TiedRegRm, 0x0f54, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Andnps = "andnps", TiedRegRm, 0x0f55, Bytes(16), None, VECTOR | IN_HALVES;
    Orps = "orps", TiedRegRm, 0x0f56, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Xorps = "xorps", TiedRegRm, 0x0f57, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Cvtsi2ss = "cvtsi2ss", TiedRegRm, 0xf30f2a, Sized, None, VECTOR | SIZED;
    Cvttss2si = "cvttss2si", RegRm, 0xf30f2c, Bytes(4), None, VECTOR | SIZED;
    Cvtsi2sd = "cvtsi2sd", TiedRegRm, 0xf20f2a, Sized, None, VECTOR | SIZED;
    Cvttsd2si = "cvttsd2si", RegRm, 0xf20f2c, Bytes(8), None, VECTOR | SIZED;
    Cvtss2sd = "cvtss2sd", TiedRegRm, 0xf30f5a, Bytes(4), None, VECTOR;
    Cvtsd2ss = "cvtsd2ss", TiedRegRm, 0xf20f5a, Bytes(8), None, VECTOR;
    Cvtps2pd = "cvtps2pd", RegRm, 0x0f5a, Bytes(8), None, VECTOR;
    Cvtpd2ps = "cvtpd2ps", RegRm, 0x660f5a, Bytes(16), None, VECTOR;
    Cvtdq2ps = "cvtdq2ps", RegRm, 0x0f5b, Bytes(16), None, VECTOR | IN_HALVES;
    Cvtdq2pd = "cvtdq2pd", RegRm, 0xf30fe6, Bytes(8), None, VECTOR;
    Cvttps2dq = "cvttps2dq", RegRm, 0xf30f5b, Bytes(16), None, VECTOR | IN_HALVES;
    Cvttpd2dq = "cvttpd2dq", RegRm, 0x660fe6, Bytes(16), None, VECTOR;

    // Packed integers.
    Paddb = "paddb", TiedRegRm, 0x660ffc, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Paddw = "paddw", TiedRegRm, 0x660ffd, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Paddd = "paddd", TiedRegRm, 0x660ffe, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Paddq = "paddq", TiedRegRm, 0x660fd4, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Psubb = "psubb", TiedRegRm, 0x660ff8, Bytes(16), None, VECTOR | IN_HALVES;
    Psubw = "psubw", TiedRegRm, 0x660ff9, Bytes(16), None, VECTOR | IN_HALVES;
    Psubd = "psubd", TiedRegRm, 0x660ffa, Bytes(16), None, VECTOR | IN_HALVES;
    Psubq = "psubq", TiedRegRm, 0x660ffb, Bytes(16), None, VECTOR | IN_HALVES;
    Paddsb = "paddsb", TiedRegRm, 0x660fec, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Paddsw = "paddsw", TiedRegRm, 0x660fed, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Paddusb = "paddusb", TiedRegRm, 0x660fdc, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Paddusw = "paddusw", TiedRegRm, 0x660fdd, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Psubsb = "psubsb", TiedRegRm, 0x660fe8, Bytes(16), None, VECTOR | IN_HALVES;
    Psubsw = "psubsw", TiedRegRm, 0x660fe9, Bytes(16), None, VECTOR | IN_HALVES;
    Psubusb = "psubusb", TiedRegRm, 0x660fd8, Bytes(16), None, VECTOR | IN_HALVES;
    Psubusw = "psubusw", TiedRegRm, 0x660fd9, Bytes(16), None, VECTOR | IN_HALVES;
    Pmullw = "pmullw", TiedRegRm, 0x660fd5, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pmulld = "pmulld", TiedRegRm, 0x660f3840, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pmuludq = "pmuludq", TiedRegRm, 0x660ff4, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pand = "pand", TiedRegRm, 0x660fdb, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pandn = "pandn", TiedRegRm, 0x660fdf, Bytes(16), None, VECTOR | IN_HALVES;
    Por = "por", TiedRegRm, 0x660feb, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pxor = "pxor", TiedRegRm, 0x660fef, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pcmpeqb = "pcmpeqb", TiedRegRm, 0x660f74, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pcmpeqw = "pcmpeqw", TiedRegRm, 0x660f75, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pcmpeqd = "pcmpeqd", TiedRegRm, 0x660f76, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pcmpeqq = "pcmpeqq", TiedRegRm, 0x660f3829, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pcmpgtb = "pcmpgtb", TiedRegRm, 0x660f64, Bytes(16), None, VECTOR | IN_HALVES;
    Pcmpgtw = "pcmpgtw", TiedRegRm, 0x660f65, Bytes(16), None, VECTOR | IN_HALVES;
    Pcmpgtd = "pcmpgtd", TiedRegRm, 0x660f66, Bytes(16), None, VECTOR | IN_HALVES;
    Pcmpgtq = "pcmpgtq", TiedRegRm, 0x660f3837, Bytes(16), None, VECTOR | IN_HALVES;
    Pminub = "pminub", TiedRegRm, 0x660fda, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pminuw = "pminuw", TiedRegRm, 0x660f383a, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pminud = "pminud", TiedRegRm, 0x660f383b, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pminsb = "pminsb", TiedRegRm, 0x660f3838, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pminsw = "pminsw", TiedRegRm, 0x660fea, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pminsd = "pminsd", TiedRegRm, 0x660f3839, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pmaxub = "pmaxub", TiedRegRm, 0x660fde, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pmaxuw = "pmaxuw", TiedRegRm, 0x660f383e, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pmaxud = "pmaxud", TiedRegRm, 0x660f383f, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pmaxsb = "pmaxsb", TiedRegRm, 0x660f383c, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pmaxsw = "pmaxsw", TiedRegRm, 0x660fee, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pmaxsd = "pmaxsd", TiedRegRm, 0x660f383d, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Psllw = "psllw", TiedRegRm, 0x660ff1, Bytes(16), None, VECTOR;
    Pslld = "pslld", TiedRegRm, 0x660ff2, Bytes(16), None, VECTOR;
    Psllq = "psllq", TiedRegRm, 0x660ff3, Bytes(16), None, VECTOR;
    Psrlw = "psrlw", TiedRegRm, 0x660fd1, Bytes(16), None, VECTOR;
    Psrld = "psrld", TiedRegRm, 0x660fd2, Bytes(16), None, VECTOR;
    Psrlq = "psrlq", TiedRegRm, 0x660fd3, Bytes(16), None, VECTOR;
    Psraw = "psraw", TiedRegRm, 0x660fe1, Bytes(16), None, VECTOR;
    Psrad = "psrad", TiedRegRm, 0x660fe2, Bytes(16), None, VECTOR;
    PsllwImm = "psllw", TiedRm, 0x660f71 / 6, Register, Byte, VECTOR | IN_HALVES;
    PslldImm = "pslld", TiedRm, 0x660f72 / 6, Register, Byte, VECTOR | IN_HALVES;
    PsllqImm = "psllq", TiedRm, 0x660f73 / 6, Register, Byte, VECTOR | IN_HALVES;
    PsrlwImm = "psrlw", TiedRm, 0x660f71 / 2, Register, Byte, VECTOR | IN_HALVES;
    PsrldImm = "psrld", TiedRm, 0x660f72 / 2, Register, Byte, VECTOR | IN_HALVES;
    PsrlqImm = "psrlq", TiedRm, 0x660f73 / 2, Register, Byte, VECTOR | IN_HALVES;
    PsrawImm = "psraw", TiedRm, 0x660f71 / 4, Register, Byte, VECTOR | IN_HALVES;
    PsradImm = "psrad", TiedRm, 0x660f72 / 4, Register, Byte, VECTOR | IN_HALVES;
    PslldqImm = "pslldq", TiedRm, 0x660f73 / 7, Register, Byte, VECTOR | IN_HALVES;
    PsrldqImm = "psrldq", TiedRm, 0x660f73 / 3, Register, Byte, VECTOR | IN_HALVES;
    Psllvd = "vpsllvd", TiedRegRm, 0x660f3847, Bytes(16), None, VECTOR | ONLY_VEX | IN_HALVES;
    Psllvq = "vpsllvq", TiedRegRm, 0x660f3847, Bytes(16), None, VECTOR | ONLY_VEX | WIDE | IN_HALVES;
    Psrlvd = "vpsrlvd", TiedRegRm, 0x660f3845, Bytes(16), None, VECTOR | ONLY_VEX | IN_HALVES;
    Psrlvq = "vpsrlvq", TiedRegRm, 0x660f3845, Bytes(16), None, VECTOR | ONLY_VEX | WIDE | IN_HALVES;
    Psravd = "vpsravd", TiedRegRm, 0x660f3846, Bytes(16), None, VECTOR | ONLY_VEX | IN_HALVES;
    Pabsb = "pabsb", RegRm, 0x660f381c, Bytes(16), None, VECTOR | IN_HALVES;
    Pabsw = "pabsw", RegRm, 0x660f381d, Bytes(16), None, VECTOR | IN_HALVES;
    Pabsd = "pabsd", RegRm, 0x660f381e, Bytes(16), None, VECTOR | IN_HALVES;

    // Shuffles.
    Punpcklbw = "punpcklbw", TiedRegRm, 0x660f60, Bytes(16), None, VECTOR | IN_HALVES;
    Punpcklwd = "punpcklwd", TiedRegRm, 0x660f61, Bytes(16), None, VECTOR | IN_HALVES;
    Punpckldq = "punpckldq", TiedRegRm, 0x660f62, Bytes(16), None, VECTOR | IN_HALVES;
    Punpcklqdq = "punpcklqdq", TiedRegRm, 0x660f6c, Bytes(16), None, VECTOR | IN_HALVES;
    Punpckhbw = "punpckhbw", TiedRegRm, 0x660f68, Bytes(16), None, VECTOR | IN_HALVES;
    Punpckhwd = "punpckhwd", TiedRegRm, 0x660f69, Bytes(16), None, VECTOR | IN_HALVES;
    Punpckhdq = "punpckhdq", TiedRegRm, 0x660f6a, Bytes(16), None, VECTOR | IN_HALVES;
    Punpckhqdq = "punpckhqdq", TiedRegRm, 0x660f6d, Bytes(16), None, VECTOR | IN_HALVES;
    Pmovsxbw = "pmovsxbw", RegRm, 0x660f3820, Bytes(8), None, VECTOR | WIDENS;
    Pmovsxbd = "pmovsxbd", RegRm, 0x660f3821, Bytes(4), None, VECTOR | WIDENS;
    Pmovsxbq = "pmovsxbq", RegRm, 0x660f3822, Bytes(2), None, VECTOR | WIDENS;
    Pmovsxwd = "pmovsxwd", RegRm, 0x660f3823, Bytes(8), None, VECTOR | WIDENS;
    Pmovsxwq = "pmovsxwq", RegRm, 0x660f3824, Bytes(4), None, VECTOR | WIDENS;
    Pmovsxdq = "pmovsxdq", RegRm, 0x660f3825, Bytes(8), None, VECTOR | WIDENS;
    Pmovzxbw = "pmovzxbw", RegRm, 0x660f3830, Bytes(8), None, VECTOR | WIDENS;
    Pmovzxbd = "pmovzxbd", RegRm, 0x660f3831, Bytes(4), None, VECTOR | WIDENS;
    Pmovzxbq = "pmovzxbq", RegRm, 0x660f3832, Bytes(2), None, VECTOR | WIDENS;
    Pmovzxwd = "pmovzxwd", RegRm, 0x660f3833, Bytes(8), None, VECTOR | WIDENS;
    Pmovzxwq = "pmovzxwq", RegRm, 0x660f3834, Bytes(4), None, VECTOR | WIDENS;
    Pmovzxdq = "pmovzxdq", RegRm, 0x660f3835, Bytes(8), None, VECTOR | WIDENS;
    Packsswb = "packsswb", TiedRegRm, 0x660f63, Bytes(16), None, VECTOR | IN_HALVES;
    Packuswb = "packuswb", TiedRegRm, 0x660f67, Bytes(16), None, VECTOR | IN_HALVES;
    Packssdw = "packssdw", TiedRegRm, 0x660f6b, Bytes(16), None, VECTOR | IN_HALVES;
    Pshufb = "pshufb", TiedRegRm, 0x660f3800, Bytes(16), None, VECTOR | IN_HALVES;
    Shufps = "shufps", TiedRegRm, 0x0fc6, Bytes(16), Byte, VECTOR | IN_HALVES;
    Palignr = "palignr", TiedRegRm, 0x660f3a0f, Bytes(16), Byte, VECTOR | IN_HALVES;
    Pblendw = "pblendw", TiedRegRm, 0x660f3a0e, Bytes(16), Byte, VECTOR | IN_HALVES;
    Vinsertf128 = "vinsertf128", TiedRegRm, 0x660f3a18, Bytes(16), Byte, VECTOR | ONLY_VEX;
    Vextractf128 = "vextractf128", RmReg, 0x660f3a19, Register, Byte, VECTOR | ONLY_VEX;
    Vzeroupper = "vzeroupper", Bare, 0x0f77, Register, None, ONLY_VEX;
    MovssMerge = "movss", TiedRegRm, 0xf30f10, Register, None, VECTOR;
    Pshufd = "pshufd", RegRm, 0x660f70, Bytes(16), Byte, VECTOR | IN_HALVES;
    Pshuflw = "pshuflw", RegRm, 0xf20f70, Bytes(16), Byte, VECTOR | IN_HALVES;
    Pshufhw = "pshufhw", RegRm, 0xf30f70, Bytes(16), Byte, VECTOR | IN_HALVES;

    // Inline assembly. `emit` writes a statement's code itself, and the last has none.
    Statement = "asm", Bare, 0x90, Register, Full, WRITES_FLAGS;
    CallingStatement = "asm", Bare, 0x90, Register, Full, WRITES_FLAGS;
    Opaque = "opaque", Bare, 0x90, Register, None;

    // The rest serve intrinsics and inline assembly alone.
    Cpuid = "cpuid", Bare, 0x0fa2, Register, None;
    Syscall = "syscall", Bare, 0x0f05, Register, None;
    Pause = "pause", Bare, 0xf390, Register, None;
    Lfence = "lfence", Bare, 0x0fae / 5, Register, None;
    Sfence = "sfence", Bare, 0x0fae / 7, Register, None;
    Xgetbv = "xgetbv", Stack(0), 0x0f01 / 2, Register, None;
    Rdtscp = "rdtscp", Stack(1), 0x0f01 / 7, Register, None;
    Rdpmc = "rdpmc", Bare, 0x0f33, Register, None;
    Rdrand = "rdrand", Rm, 0x0fc7 / 6, Register, None, SIZED | WRITES_FLAGS;
    Rdseed = "rdseed", Rm, 0x0fc7 / 7, Register, None, SIZED | WRITES_FLAGS;
    Ldmxcsr = "ldmxcsr", Rm, 0x0fae / 2, Register, None, ADDRESSES;
    Stmxcsr = "stmxcsr", Rm, 0x0fae / 3, Register, None, ADDRESSES;
    Clflush = "clflush", Rm, 0x0fae / 7, Register, None, ADDRESSES;
    Clflushopt = "clflushopt", Rm, 0x660fae / 7, Register, None, ADDRESSES;
    Clwb = "clwb", Rm, 0x660fae / 6, Register, None, ADDRESSES;
    Fxsave = "fxsave", Rm, 0x0fae / 0, Register, None, ADDRESSES | SIZED;
    Fxrstor = "fxrstor", Rm, 0x0fae / 1, Register, None, ADDRESSES | SIZED;
    Xsave = "xsave", Rm, 0x0fae / 4, Register, None, ADDRESSES | SIZED;
    Xrstor = "xrstor", Rm, 0x0fae / 5, Register, None, ADDRESSES | SIZED;
    Xsaveopt = "xsaveopt", Rm, 0x0fae / 6, Register, None, ADDRESSES | SIZED;
    Xsavec = "xsavec", Rm, 0x0fc7 / 4, Register, None, ADDRESSES | SIZED;
    Bextr = "bextr", RegRmReg, 0x0f38f7, Register, None, SIZED | WRITES_FLAGS | ONLY_VEX;
    Pdep = "pdep", TiedRegRm, 0xf20f38f5, Sized, None, SIZED | ONLY_VEX;
    Pext = "pext", TiedRegRm, 0xf30f38f5, Sized, None, SIZED | ONLY_VEX;
    Crc32 = "crc32", TiedRegRm, 0xf20f38f1, Sized, None, SIZED;
    Crc32Byte = "crc32", TiedRegRm, 0xf20f38f0, Bytes(1), None, BYTE_SOURCE;
    Rcpps = "rcpps", RegRm, 0x0f53, Bytes(16), None, VECTOR | IN_HALVES;
    Rsqrtps = "rsqrtps", RegRm, 0x0f52, Bytes(16), None, VECTOR | IN_HALVES;
    Cvtps2dq = "cvtps2dq", RegRm, 0x660f5b, Bytes(16), None, VECTOR | IN_HALVES;
    Cvtpd2dq = "cvtpd2dq", RegRm, 0xf20fe6, Bytes(16), None, VECTOR;
    Phminposuw = "phminposuw", RegRm, 0x660f3841, Bytes(16), None, VECTOR;
    Aesimc = "aesimc", RegRm, 0x660f38db, Bytes(16), None, VECTOR;
    Rcpss = "rcpss", TiedRegRm, 0xf30f53, Bytes(4), None, VECTOR;
    Rsqrtss = "rsqrtss", TiedRegRm, 0xf30f52, Bytes(4), None, VECTOR;
    Cvtss2si = "cvtss2si", RegRm, 0xf30f2d, Bytes(4), None, VECTOR | SIZED;
    Cvtsd2si = "cvtsd2si", RegRm, 0xf20f2d, Bytes(8), None, VECTOR | SIZED;
    Vcvtps2ph = "vcvtps2ph", RmReg, 0x660f3a1d, Register, Byte, VECTOR | ONLY_VEX;
    Pavgb = "pavgb", TiedRegRm, 0x660fe0, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pavgw = "pavgw", TiedRegRm, 0x660fe3, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pmaddwd = "pmaddwd", TiedRegRm, 0x660ff5, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pmulhw = "pmulhw", TiedRegRm, 0x660fe5, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pmulhuw = "pmulhuw", TiedRegRm, 0x660fe4, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Pmulhrsw = "pmulhrsw", TiedRegRm, 0x660f380b, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Psadbw = "psadbw", TiedRegRm, 0x660ff6, Bytes(16), None, VECTOR | COMMUTES | IN_HALVES;
    Addsubps = "addsubps", TiedRegRm, 0xf20fd0, Bytes(16), None, VECTOR | IN_HALVES;
    Addsubpd = "addsubpd", TiedRegRm, 0x660fd0, Bytes(16), None, VECTOR | IN_HALVES;
    Haddps = "haddps", TiedRegRm, 0xf20f7c, Bytes(16), None, VECTOR | IN_HALVES;
    Haddpd = "haddpd", TiedRegRm, 0x660f7c, Bytes(16), None, VECTOR | IN_HALVES;
    Hsubps = "hsubps", TiedRegRm, 0xf20f7d, Bytes(16), None, VECTOR | IN_HALVES;
    Hsubpd = "hsubpd", TiedRegRm, 0x660f7d, Bytes(16), None, VECTOR | IN_HALVES;
    Phaddw = "phaddw", TiedRegRm, 0x660f3801, Bytes(16), None, VECTOR | IN_HALVES;
    Phaddd = "phaddd", TiedRegRm, 0x660f3802, Bytes(16), None, VECTOR | IN_HALVES;
    Phaddsw = "phaddsw", TiedRegRm, 0x660f3803, Bytes(16), None, VECTOR | IN_HALVES;
    Pmaddubsw = "pmaddubsw", TiedRegRm, 0x660f3804, Bytes(16), None, VECTOR | IN_HALVES;
    Phsubw = "phsubw", TiedRegRm, 0x660f3805, Bytes(16), None, VECTOR | IN_HALVES;
    Phsubd = "phsubd", TiedRegRm, 0x660f3806, Bytes(16), None, VECTOR | IN_HALVES;
    Phsubsw = "phsubsw", TiedRegRm, 0x660f3807, Bytes(16), None, VECTOR | IN_HALVES;
    Psignb = "psignb", TiedRegRm, 0x660f3808, Bytes(16), None, VECTOR | IN_HALVES;
    Psignw = "psignw", TiedRegRm, 0x660f3809, Bytes(16), None, VECTOR | IN_HALVES;
    Psignd = "psignd", TiedRegRm, 0x660f380a, Bytes(16), None, VECTOR | IN_HALVES;
    Packusdw = "packusdw", TiedRegRm, 0x660f382b, Bytes(16), None, VECTOR | IN_HALVES;
    Aesenc = "aesenc", TiedRegRm, 0x660f38dc, Bytes(16), None, VECTOR;
    Aesenclast = "aesenclast", TiedRegRm, 0x660f38dd, Bytes(16), None, VECTOR;
    Aesdec = "aesdec", TiedRegRm, 0x660f38de, Bytes(16), None, VECTOR;
    Aesdeclast = "aesdeclast", TiedRegRm, 0x660f38df, Bytes(16), None, VECTOR;
    Dpps = "dpps", TiedRegRm, 0x660f3a40, Bytes(16), Byte, VECTOR | IN_HALVES;
    Dppd = "dppd", TiedRegRm, 0x660f3a41, Bytes(16), Byte, VECTOR;
    Mpsadbw = "mpsadbw", TiedRegRm, 0x660f3a42, Bytes(16), Byte, VECTOR;
    Pclmulqdq = "pclmulqdq", TiedRegRm, 0x660f3a44, Bytes(16), Byte, VECTOR;
    Insertps = "insertps", TiedRegRm, 0x660f3a21, Register, Byte, VECTOR;
    Aeskeygenassist = "aeskeygenassist", RegRm, 0x660f3adf, Bytes(16), Byte, VECTOR;
    Vpermilps = "vpermilps", TiedRegRm, 0x660f380c, Bytes(16), None, VECTOR | ONLY_VEX | IN_HALVES;
    Vpermilpd = "vpermilpd", TiedRegRm, 0x660f380d, Bytes(16), None, VECTOR | ONLY_VEX | IN_HALVES;
    Fmaddsubps = "vfmaddsub231ps", TiedRegRm, 0x660f38b6, Bytes(16), None, VECTOR | ONLY_VEX | ACCUMULATES | IN_HALVES;
    Fmaddsubpd = "vfmaddsub231pd", TiedRegRm, 0x660f38b6, Bytes(16), None, VECTOR | ONLY_VEX | ACCUMULATES | WIDE | IN_HALVES;
    Sha1nexte = "sha1nexte", TiedRegRm, 0x0f38c8, Register, None;
    Sha1msg1 = "sha1msg1", TiedRegRm, 0x0f38c9, Register, None;
    Sha1msg2 = "sha1msg2", TiedRegRm, 0x0f38ca, Register, None;
    Sha256msg1 = "sha256msg1", TiedRegRm, 0x0f38cc, Register, None;
    Sha256msg2 = "sha256msg2", TiedRegRm, 0x0f38cd, Register, None;
    Sha1rnds4 = "sha1rnds4", TiedRegRm, 0x0f3acc, Register, Byte;
    Sha256rnds2 = "sha256rnds2", TiedRegRm, 0x0f38cb, Register, None;
    Pblendvb = "pblendvb", TiedRegRm, 0x660f3810, Register, None;
    Blendvps = "blendvps", TiedRegRm, 0x660f3814, Register, None;
    Blendvpd = "blendvpd", TiedRegRm, 0x660f3815, Register, None;
    Ptest = "ptest", RegRm, 0x660f3817, Bytes(16), None, VECTOR | WRITES_FLAGS;
    Vtestps = "vtestps", RegRm, 0x660f380e, Bytes(16), None, VECTOR | ONLY_VEX | WRITES_FLAGS;
    Vtestpd = "vtestpd", RegRm, 0x660f380f, Bytes(16), None, VECTOR | ONLY_VEX | WRITES_FLAGS;
    Vmaskmovps = "vmaskmovps", TiedRegRm, 0x660f382c, Register, None, VECTOR | ONLY_VEX | ADDRESSES;
    Vmaskmovpd = "vmaskmovpd", TiedRegRm, 0x660f382d, Register, None, VECTOR | ONLY_VEX | ADDRESSES;
    VmaskmovpsTo = "vmaskmovps", TiedRegRm, 0x660f382e, Register, None, VECTOR | ONLY_VEX | ADDRESSES;
    VmaskmovpdTo = "vmaskmovpd", TiedRegRm, 0x660f382f, Register, None, VECTOR | ONLY_VEX | ADDRESSES;
    Pcmpestrm = "pcmpestrm", RegRm, 0x660f3a60, Register, Byte, VECTOR | WRITES_FLAGS;
    Pcmpestri = "pcmpestri", RegRm, 0x660f3a61, Register, Byte, VECTOR | WRITES_FLAGS;
    Pcmpistrm = "pcmpistrm", RegRm, 0x660f3a62, Register, Byte, VECTOR | WRITES_FLAGS;
    Pcmpistri = "pcmpistri", RegRm, 0x660f3a63, Register, Byte, VECTOR | WRITES_FLAGS;
    Maskmovdqu = "maskmovdqu", RegRm, 0x660ff7, Register, None, VECTOR;
}
