//! The instructions, one row for each encoding. The encoder and the listing both read these rows.
//!
//! Bits are as the Architecture Reference Manual (ARMv7-A, chapter A8) has them, without the condition.

/// Where a register goes, and how it is spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// A core register, at this bit.
    R(u8),
    /// A double register: four bits there, and a fifth that is always 0.
    D(u8),
    /// The low half of one. The bit that would choose the high half is the second number.
    S(u8, u8),
    /// The high half.
    H(u8, u8),
}

/// What an instruction has besides its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tail {
    None,
    /// A rotated immediate, or a register that is shifted by an immediate or by one more register.
    Operand2,
    /// `[base, #±4095]` or `[base, index, shift]`
    WordAddress,
    /// `[base, #±255]` or `[base, index]`
    HalfAddress,
    /// `[base, #±1020]`
    FloatAddress,
    /// `[base]`
    BareAddress,
    Imm16,
    /// The lowest bit and the width, as `lowest | width << 8`.
    BitField,
    FloatImm,
    /// A bit for each core register.
    List,
    /// The first double register and their number, as `first | count << 8`.
    FloatList,
    Branch,
    /// Fixed text.
    Text(&'static str),
    /// `expand` replaces it.
    Pseudo,
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// Any condition goes before the first dot.
    pub name: &'static str,
    pub bits: u32,
    /// In the order of the operands, which is also that of the assembly syntax.
    pub fields: &'static [Field],
    pub tail: Tail,
}

const RD: Field = Field::R(12);
const RN: Field = Field::R(16);
const RM: Field = Field::R(0);
const RS: Field = Field::R(8);
const DD: Field = Field::D(12);
const DN: Field = Field::D(16);
const DM: Field = Field::D(0);
const SD: Field = Field::S(12, 22);
const SN: Field = Field::S(16, 7);
const SM: Field = Field::S(0, 5);

macro_rules! rows {
    ($($opcode:ident = $name:literal, $bits:literal, [$($field:expr),*], $tail:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u16)]
        pub enum Opcode { $($opcode,)* }

        impl Opcode {
            pub const ALL: &[Self] = &[$(Self::$opcode,)*];
        }

        static ROWS: [Row; Opcode::ALL.len()] = {
            use {Field::H, Tail::*};
            [$(Row { name: $name, bits: $bits, fields: &[$($field),*], tail: $tail },)*]
        };
    };
}

impl Opcode {
    #[inline]
    pub fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }
}

// A row that is a special case of another comes before it, so that the listing finds it first.
rows! {
    Nop = "nop", 0x320_f000, [], None;
    Yield = "yield", 0x320_f001, [], None;
    Trap = "udf", 0x7fe_def0, [], Text("#60896");
    Fill = "udf", 0x7fe_deff, [], Text("#60911");
    Breakpoint = "bkpt", 0x125_be7f, [], Text("#23535");
    Barrier = "dmb", 0xf57f_f05b, [], Text("ish");
    Preload = "pld", 0xf550_f000, [], WordAddress;
    ThreadPointer = "mrc", 0xe1d_0f70, [RD], Text("p15, #0, {}, c13, c0, #3");

    Mul = "mul", 0x000_0090, [RN, RM, RS], None;
    Mla = "mla", 0x020_0090, [RN, RM, RS, RD], None;
    Mls = "mls", 0x060_0090, [RN, RM, RS, RD], None;
    Umull = "umull", 0x080_0090, [RD, RN, RM, RS], None;
    Smull = "smull", 0x0c0_0090, [RD, RN, RM, RS], None;
    Smmul = "smmul", 0x750_f010, [RN, RM, RS], None;
    Sdiv = "sdiv", 0x710_f010, [RN, RM, RS], None;
    Udiv = "udiv", 0x730_f010, [RN, RM, RS], None;
    Clz = "clz", 0x16f_0f10, [RD, RM], None;
    Rbit = "rbit", 0x6ff_0f30, [RD, RM], None;
    Rev = "rev", 0x6bf_0f30, [RD, RM], None;
    Sxtb = "sxtb", 0x6af_0070, [RD, RM], None;
    Sxth = "sxth", 0x6bf_0070, [RD, RM], None;
    Uxth = "uxth", 0x6ff_0070, [RD, RM], None;
    Ubfx = "ubfx", 0x7e0_0050, [RD, RM], BitField;
    Sbfx = "sbfx", 0x7a0_0050, [RD, RM], BitField;
    Movw = "movw", 0x300_0000, [RD], Imm16;
    Movt = "movt", 0x340_0000, [RD], Imm16;

    Bx = "bx", 0x12f_ff10, [RM], None;
    Blx = "blx", 0x12f_ff30, [RM], None;
    B = "b", 0xa00_0000, [], Branch;
    Bl = "bl", 0xb00_0000, [], Branch;
    Push = "push", 0x92d_0000, [], List;
    Pop = "pop", 0x8bd_0000, [], List;
    Ldm = "ldm", 0x890_0000, [RN], List;
    Stm = "stm", 0x880_0000, [RN], List;
    Ldmib = "ldmib", 0x990_0000, [RN], List;
    Stmib = "stmib", 0x980_0000, [RN], List;

    Ldrex = "ldrex", 0x190_0f9f, [RD], BareAddress;
    Ldrexb = "ldrexb", 0x1d0_0f9f, [RD], BareAddress;
    Ldrexh = "ldrexh", 0x1f0_0f9f, [RD], BareAddress;
    Ldrexd = "ldrexd", 0x1b0_0f9f, [RD], BareAddress;
    Strex = "strex", 0x180_0f90, [RD, RM], BareAddress;
    Strexb = "strexb", 0x1c0_0f90, [RD, RM], BareAddress;
    Strexh = "strexh", 0x1e0_0f90, [RD, RM], BareAddress;
    Strexd = "strexd", 0x1a0_0f90, [RD, RM], BareAddress;
    Ldrh = "ldrh", 0x110_00b0, [RD], HalfAddress;
    Ldrsb = "ldrsb", 0x110_00d0, [RD], HalfAddress;
    Ldrsh = "ldrsh", 0x110_00f0, [RD], HalfAddress;
    Strh = "strh", 0x100_00b0, [RD], HalfAddress;
    Ldrd = "ldrd", 0x100_00d0, [RD], HalfAddress;
    Strd = "strd", 0x100_00f0, [RD], HalfAddress;
    Ldr = "ldr", 0x510_0000, [RD], WordAddress;
    Ldrb = "ldrb", 0x550_0000, [RD], WordAddress;
    Str = "str", 0x500_0000, [RD], WordAddress;
    Strb = "strb", 0x540_0000, [RD], WordAddress;

    Tst = "tst", 0x110_0000, [RN], Operand2;
    Teq = "teq", 0x130_0000, [RN], Operand2;
    Cmp = "cmp", 0x150_0000, [RN], Operand2;
    Cmn = "cmn", 0x170_0000, [RN], Operand2;
    Mov = "mov", 0x1a0_0000, [RD], Operand2;
    Mvn = "mvn", 0x1e0_0000, [RD], Operand2;
    And = "and", 0x000_0000, [RD, RN], Operand2;
    Eor = "eor", 0x020_0000, [RD, RN], Operand2;
    Sub = "sub", 0x040_0000, [RD, RN], Operand2;
    Rsb = "rsb", 0x060_0000, [RD, RN], Operand2;
    Add = "add", 0x080_0000, [RD, RN], Operand2;
    Adc = "adc", 0x0a0_0000, [RD, RN], Operand2;
    Sbc = "sbc", 0x0c0_0000, [RD, RN], Operand2;
    Rsc = "rsc", 0x0e0_0000, [RD, RN], Operand2;
    Orr = "orr", 0x180_0000, [RD, RN], Operand2;
    Bic = "bic", 0x1c0_0000, [RD, RN], Operand2;

    Vpush = "vpush", 0xd2d_0b00, [], FloatList;
    Vpop = "vpop", 0xcbd_0b00, [], FloatList;
    VldrS = "vldr", 0xd10_0a00, [SD], FloatAddress;
    VldrD = "vldr", 0xd10_0b00, [DD], FloatAddress;
    VstrS = "vstr", 0xd00_0a00, [SD], FloatAddress;
    VstrD = "vstr", 0xd00_0b00, [DD], FloatAddress;
    VmovS = "vmov.f32", 0xeb0_0a40, [SD, SM], None;
    VmovD = "vmov.f64", 0xeb0_0b40, [DD, DM], None;
    VmovToHigh = "vmov.f32", 0xeb0_0a40, [H(12, 22), SM], None;
    VmovFromHigh = "vmov.f32", 0xeb0_0a40, [SD, H(0, 5)], None;
    VmovImmS = "vmov.f32", 0xeb0_0a00, [SD], FloatImm;
    VmovImmD = "vmov.f64", 0xeb0_0b00, [DD], FloatImm;
    VmovIntToLow = "vmov", 0xe00_0a10, [SN, RD], None;
    VmovIntToHigh = "vmov", 0xe00_0a10, [H(16, 7), RD], None;
    VmovLowToInt = "vmov", 0xe10_0a10, [RD, SN], None;
    VmovHighToInt = "vmov", 0xe10_0a10, [RD, H(16, 7)], None;
    VmovIntsToD = "vmov", 0xc40_0b10, [DM, RD, RN], None;
    VaddS = "vadd.f32", 0xe30_0a00, [SD, SN, SM], None;
    VaddD = "vadd.f64", 0xe30_0b00, [DD, DN, DM], None;
    VsubS = "vsub.f32", 0xe30_0a40, [SD, SN, SM], None;
    VsubD = "vsub.f64", 0xe30_0b40, [DD, DN, DM], None;
    VmulS = "vmul.f32", 0xe20_0a00, [SD, SN, SM], None;
    VmulD = "vmul.f64", 0xe20_0b00, [DD, DN, DM], None;
    VdivS = "vdiv.f32", 0xe80_0a00, [SD, SN, SM], None;
    VdivD = "vdiv.f64", 0xe80_0b00, [DD, DN, DM], None;
    VabsS = "vabs.f32", 0xeb0_0ac0, [SD, SM], None;
    VabsD = "vabs.f64", 0xeb0_0bc0, [DD, DM], None;
    VnegS = "vneg.f32", 0xeb1_0a40, [SD, SM], None;
    VnegD = "vneg.f64", 0xeb1_0b40, [DD, DM], None;
    VsqrtS = "vsqrt.f32", 0xeb1_0ac0, [SD, SM], None;
    VsqrtD = "vsqrt.f64", 0xeb1_0bc0, [DD, DM], None;
    VcmpS = "vcmp.f32", 0xeb4_0a40, [SD, SM], None;
    VcmpD = "vcmp.f64", 0xeb4_0b40, [DD, DM], None;
    VcmpeS = "vcmpe.f32", 0xeb4_0ac0, [SD, SM], None;
    VcmpeD = "vcmpe.f64", 0xeb4_0bc0, [DD, DM], None;
    VcmpZeroS = "vcmp.f32", 0xeb5_0a40, [SD], Text("{}, #0");
    VcmpZeroD = "vcmp.f64", 0xeb5_0b40, [DD], Text("{}, #0");
    FloatFlags = "vmrs", 0xef1_fa10, [], Text("APSR_nzcv, fpscr");
    FloatStatus = "vmrs", 0xef1_0a10, [RD], Text("{}, fpscr");
    SingleToDouble = "vcvt.f64.f32", 0xeb7_0ac0, [DD, SM], None;
    DoubleToSingle = "vcvt.f32.f64", 0xeb7_0bc0, [SD, DM], None;
    SignedToSingle = "vcvt.f32.s32", 0xeb8_0ac0, [SD, SM], None;
    SignedToDouble = "vcvt.f64.s32", 0xeb8_0bc0, [DD, SM], None;
    UnsignedToSingle = "vcvt.f32.u32", 0xeb8_0a40, [SD, SM], None;
    UnsignedToDouble = "vcvt.f64.u32", 0xeb8_0b40, [DD, SM], None;
    SingleToSigned = "vcvt.s32.f32", 0xebd_0ac0, [SD, SM], None;
    DoubleToSigned = "vcvt.s32.f64", 0xebd_0bc0, [SD, DM], None;
    SingleToUnsigned = "vcvt.u32.f32", 0xebc_0ac0, [SD, SM], None;
    DoubleToUnsigned = "vcvt.u32.f64", 0xebc_0bc0, [SD, DM], None;

    // `[result]`: any number, the bits of a float, or the address that `Op::base` names.
    Constant = "constant", 0, [], Pseudo;
    ConstantS = "constant.f32", 0, [], Pseudo;
    ConstantD = "constant.f64", 0, [], Pseudo;
    Address = "address", 0, [], Pseudo;
    // `[old, temporary, status, value, address]`, with the number of bytes.
    AtomicSwap = "atomic.swap", 0, [], Pseudo;
    AtomicAdd = "atomic.add", 0, [], Pseudo;
    // `[old, status, expected, new, address]`
    AtomicCompareSwap = "atomic.cas", 0, [], Pseudo;
    SetStackPointer = "set.sp", 0, [], Pseudo;

    // `emit` writes these itself. The loop of an expansion starts at the first, and the second branches back to it.
    LoopStart = "loop", 0, [], Pseudo;
    LoopEnd = "loop.end", 0, [], Pseudo;
    Statement = "asm", 0, [], Pseudo;
    Opaque = "opaque", 0, [], Pseudo;
}
