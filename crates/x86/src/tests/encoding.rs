//! Encodes every row in every way that it can be used, and reads it back with an independent decoder.

use iced_x86::{Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, MemorySizeOptions, OpKind, Register};

use crate::encode::{Address, encode, pad};
use crate::op::{Cond, Op, Size};
use crate::rows::{Form, Imm, Opcode, Row, Traits};

/// `emit` writes these itself.
const UNENCODED: &[Opcode] = &[
    Opcode::Call,
    Opcode::TailCall,
    Opcode::CallTlsGetAddr,
    Opcode::ProbeLoop,
    Opcode::Statement,
    Opcode::CallingStatement,
    Opcode::Opaque,
];
const ONLY_YMM: &[Opcode] = &[Opcode::Vinsertf128, Opcode::Vextractf128];
/// The manual lists their operands the other way round.
const REVERSED: &[Opcode] = &[Opcode::Test, Opcode::Xchg, Opcode::LockXadd, Opcode::VmaskmovpsTo, Opcode::VmaskmovpdTo];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operand {
    Reg(u8),
    Memory,
}

#[test]
fn every_row_decodes_as_itself() {
    let mut faults = Vec::new();
    for &opcode in Opcode::ALL.iter().filter(|opcode| !UNENCODED.contains(opcode)) {
        for (op, may_use_vex) in variants(opcode) {
            let is_vex = has(&op, Traits::ONLY_VEX) || (may_use_vex && has(&op, Traits::VECTOR));
            let in_regs = register_choices().filter(|_| takes_register(&op)).map(|regs| (regs, None));
            let in_memory = register_choices().cycle().zip(addresses().map(Some)).filter(|_| takes_memory(&op));
            let fault = in_regs.chain(in_memory).find_map(|(regs, address)| check(&op, regs, address, is_vex).err());
            faults.extend(fault.map(|fault| format!("{opcode:?} as `{op}`: {fault}")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn padding_does_nothing() {
    for len in 0..40 {
        let mut code = Vec::new();
        pad(&mut code, len);
        assert_eq!(code.len(), len);
        let mut decoded = Decoder::new(64, &code, DecoderOptions::NONE).into_iter();
        assert!(decoded.all(|inst| inst.mnemonic() == iced_x86::Mnemonic::Nop));
    }
}

fn has(op: &Op, traits: Traits) -> bool {
    op.opcode.row().traits.intersects(traits)
}

/// The row at each size, condition and width of immediate, and whether VEX is allowed.
fn variants(opcode: Opcode) -> Vec<(Op, bool)> {
    let (plain, mut variants) = (Op::new(opcode), Vec::new());
    let sizes = [
        (Size::Byte, has(&plain, Traits::HAS_BYTE_FORM)),
        (Size::Word, has(&plain, Traits::HAS_BYTE_FORM)),
        (Size::Dword, !ONLY_YMM.contains(&opcode)),
        (Size::Qword, has(&plain, Traits::SIZED)),
        (Size::Ymm, has(&plain, Traits::IN_HALVES | Traits::WIDENS) || ONLY_YMM.contains(&opcode)),
    ];
    for (size, _) in sizes.into_iter().filter(|size| size.1) {
        let conds = 0..if has(&plain, Traits::CONDITIONAL) { 16 } else { 1 };
        let ops = conds.flat_map(|cond| {
            immediates(opcode.row(), size).map(move |imm| Op::sized(opcode, size).with_cond(Cond(cond)).with_imm(imm))
        });
        for op in ops {
            variants.extend((size != Size::Ymm).then_some((op, false)));
            variants.extend(has(&op, Traits::VECTOR).then_some((op, true)));
        }
    }
    variants
}

fn immediates(row: &Row, size: Size) -> impl Iterator<Item = i64> {
    let bits = imm_bits(row, size);
    let fits = move |imm: &i64| bits > 0 && *imm == imm << (64 - bits) >> (64 - bits);
    [127, -128, 128, -0x1234, 0x1234_5678, i32::MIN.into(), 0x1234_5678_9abc].into_iter().filter(fits).chain([0])
}

fn imm_bits(row: &Row, size: Size) -> u32 {
    match row.imm {
        Imm::None => 0,
        Imm::Byte => 8,
        Imm::Short | Imm::Full => size.bits().min(32).into(),
        Imm::Wide => size.bits().into(),
    }
}

/// Every register in each of the three places, beside low and high ones in the others.
fn register_choices() -> impl Iterator<Item = [u8; 3]> + Clone {
    (0..=255u8).step_by(3).map(|pair| [pair / 16, pair % 16, (pair / 16 + pair % 16) % 16])
}

/// Every base with every index, in turn with each scale and each width of displacement.
fn addresses() -> impl Iterator<Item = Address> {
    const DISPLACEMENTS: [i32; 7] = [0, 1, 127, 128, -128, -129, i32::MIN];
    let regs = || (0..16).map(Some).chain([None]);
    let pairs = regs().flat_map(move |base| regs().filter(|&index| index != Some(4)).map(move |index| (base, index)));
    let indexed = pairs.enumerate().map(|(turn, (base, index))| Address {
        base,
        index,
        scale_log2: if index.is_some() { (turn % 5 % 4) as u8 } else { 0 },
        displacement: DISPLACEMENTS[turn % 7],
        is_relocated: turn % 11 == 0,
        is_in_thread: turn % 13 == 0,
        ..Address::default()
    });
    let based =
        regs().flat_map(|base| DISPLACEMENTS.map(|displacement| Address { base, displacement, ..Address::default() }));
    indexed.chain(based).chain([Address { is_relative: true, displacement: 0x1234, ..Address::default() }])
}

fn takes_register(op: &Op) -> bool {
    !has(op, Traits::ADDRESSES | Traits::LOCKED) && op.opcode != Opcode::Lea
}

fn takes_memory(op: &Op) -> bool {
    match op.opcode.row().form {
        Form::Bare | Form::Stack(_) | Form::InOpcode | Form::TiedInOpcode | Form::RegRmReg => false,
        Form::Rm if matches!(op.opcode, Opcode::Rdrand | Opcode::Rdseed) => false,
        Form::RmReg => true,
        _ => op.memory_bytes().is_some() || has(op, Traits::ADDRESSES) || !has(op, Traits::VECTOR),
    }
}

/// The registers as the encoder takes them, and the operands as the manual lists them.
fn operands(op: &Op, [a, b, c]: [u8; 3], is_in_memory: bool, is_vex: bool) -> (Vec<u8>, Vec<Operand>) {
    use Operand::*;
    let rm = if is_in_memory { Memory } else { Reg(c) };
    let (given, mut listed) = match op.opcode.row().form {
        Form::Bare | Form::Stack(_) => (vec![], vec![]),
        Form::Rm if op.opcode == Opcode::SetStackPointer => (vec![rm], vec![Reg(4), rm]),
        Form::InOpcode | Form::Rm => (vec![rm], vec![rm]),
        Form::TiedRm if is_vex => (vec![Reg(a), rm], vec![Reg(a), rm]),
        Form::TiedInOpcode | Form::TiedRm => (vec![rm, rm], vec![rm]),
        Form::RegRm => (vec![Reg(a), rm], vec![Reg(a), rm]),
        Form::TiedRegRm if has(op, Traits::ACCUMULATES) => (vec![Reg(a), Reg(a), Reg(b), rm], vec![Reg(a), Reg(b), rm]),
        Form::TiedRegRm if is_vex => (vec![Reg(a), Reg(b), rm], vec![Reg(a), Reg(b), rm]),
        Form::TiedRegRm => (vec![Reg(a), Reg(a), rm], vec![Reg(a), rm]),
        Form::RmReg => (vec![rm, Reg(a)], vec![rm, Reg(a)]),
        Form::RegRmReg => (vec![Reg(a), rm, Reg(b)], vec![Reg(a), rm, Reg(b)]),
    };
    if REVERSED.contains(&op.opcode) {
        listed.reverse();
    }
    if [Opcode::Rol, Opcode::Ror, Opcode::Shl, Opcode::Shr, Opcode::Sar].contains(&op.opcode) {
        listed.push(Reg(1));
    }
    (given.into_iter().filter_map(|operand| if let Reg(reg) = operand { Some(reg) } else { None }).collect(), listed)
}

fn mnemonic(op: &Op, is_vex: bool) -> String {
    let name = match (op.opcode.row().name, op.size) {
        ("cqo", Size::Dword) => "cdq",
        ("movd", Size::Qword) => "movq",
        ("pinsrd", Size::Qword) => "pinsrq",
        ("pextrd", Size::Qword) => "pextrq",
        (name, Size::Qword) if name.contains("xsave") || name.contains("xrstor") => &format!("{name}64"),
        (name, _) => name,
    };
    let prefix = if is_vex && !has(op, Traits::ONLY_VEX) { "v" } else { "" };
    format!("{prefix}{name}{}", if has(op, Traits::CONDITIONAL) { op.cond.name() } else { "" })
}

fn check(op: &Op, regs: [u8; 3], address: Option<Address>, is_vex: bool) -> Result<(), String> {
    let ((regs, listed), mut code) = (operands(op, regs, address.is_some(), is_vex), Vec::new());
    let displacement_at = encode(&mut code, op, &regs, address.as_ref(), is_vex);
    let mut decoder = Decoder::new(64, &code, DecoderOptions::NONE);
    let inst = decoder.decode();
    let offsets = decoder.get_constant_offsets(&inst);
    let named: Vec<_> = (0..inst.op_count()).filter_map(|index| named_operand(&inst, index)).collect();
    let imm = (0..inst.op_count()).find_map(|index| inst.try_immediate(index).ok());
    let imm_mask = match op.opcode.row().imm {
        Imm::None => None,
        Imm::Byte => Some(0xff),
        _ => Some(u64::MAX >> (64 - op.size.bits())),
    };
    let is_sized = has(op, Traits::SIZED) || op.size == Size::Ymm;
    let has_size = |operand: &(Operand, u32)| operand.1 == op.size as u32;
    let read_bytes = named.iter().find(|operand| operand.0 == Operand::Memory).map(|operand| operand.1);
    let checks = [
        ("length", inst.len() == code.len()),
        ("mnemonic", format!("{:?}", inst.mnemonic()).to_lowercase() == mnemonic(op, is_vex)),
        ("operands", named.iter().map(|operand| operand.0).eq(listed)),
        ("size", !is_sized || named.iter().all(|operand| operand.1 == 0) || named.iter().any(has_size)),
        ("bytes read", op.memory_bytes().zip(read_bytes).is_none_or(|(claimed, read)| claimed == read)),
        ("immediate", imm.map(|imm| imm & imm_mask.unwrap_or(0)) == imm_mask.map(|mask| op.imm as u64 & mask)),
        ("lock", inst.has_lock_prefix() == has(op, Traits::LOCKED)),
        ("address", address.is_none_or(|address| has_address(&inst, &address))),
        (
            "place for a relocation",
            !address.is_some_and(|address| address.is_relocated || address.is_relative)
                || (offsets.displacement_offset() == displacement_at && offsets.displacement_size() >= 4),
        ),
    ];
    match checks.into_iter().find(|check| !check.1) {
        Some((what, _)) => Err(format!("wrong {what} in `{}`, {code:02x?}, from {regs:?} {address:?}", text(&inst))),
        None => Ok(()),
    }
}

/// A general or vector register, or memory; with its size in bytes, or 0 if it has none of the usual ones.
fn named_operand(inst: &Instruction, index: u32) -> Option<(Operand, u32)> {
    use Register::*;
    match inst.op_kind(index) {
        OpKind::Memory => {
            let (text, sizes) = (text(inst), ["byte", "word", "dword", "qword", "xmmword", "ymmword"]);
            let log2 = text.split([' ', ',']).find_map(|word| sizes.iter().position(|&size| size == word));
            Some((Operand::Memory, log2.map_or(0, |log2| 1 << log2)))
        }
        // `ah` to `bh` lie between these runs, and so go missing.
        OpKind::Register => {
            let runs = [(AL, 0..4, 1), (SPL, 4..16, 1), (AX, 0..16, 2), (EAX, 0..16, 4), (RAX, 0..16, 8)];
            runs.into_iter().chain([(XMM0, 0..16, 16), (YMM0, 0..16, 32)]).find_map(|(first, mut numbers, bytes)| {
                let number = numbers.nth((inst.op_register(index) as usize).checked_sub(first as usize)?)?;
                Some((Operand::Reg(number), bytes))
            })
        }
        _ => Option::None,
    }
}

fn has_address(inst: &Instruction, address: &Address) -> bool {
    let reg = |number: Option<u8>| number.map_or(Register::None, |number| Register::RAX + u32::from(number));
    let (base, start) = if address.is_relative { (Register::RIP, inst.next_ip()) } else { (reg(address.base), 0) };
    (inst.memory_base(), inst.memory_index()) == (base, reg(address.index))
        && inst.memory_index_scale() == 1 << address.scale_log2
        && inst.memory_displacement64() == start.wrapping_add_signed(address.displacement.into())
        && (inst.segment_prefix() == Register::FS) == address.is_in_thread
}

fn text(inst: &Instruction) -> String {
    let (mut formatter, mut text) = (IntelFormatter::new(), String::new());
    formatter.options_mut().set_memory_size_options(MemorySizeOptions::Always);
    formatter.format(inst, &mut text);
    text
}
