//! Compares the decoder with an independent one, on every opcode under many prefixes.

use std::collections::HashSet;

use iced_x86::{
    Code, CpuidFeature, Decoder, DecoderOptions, FlowControl, InstructionInfoFactory, Mnemonic, OpAccess, OpKind,
    Register,
};

use super::*;

fn openings() -> Vec<Vec<u8>> {
    let mut openings = Vec::new();
    let prefixes: [&[u8]; 12] = [
        &[],
        &[0x66],
        &[0xf2],
        &[0xf3],
        &[0x66, 0xf3],
        &[0xf2, 0x66],
        &[0xf0],
        &[0x66, 0xf0],
        &[0x65, 0x67],
        &[0x67, 0x66, 0x65],
        &[0x66, 0x66, 0x2e],
        &[0xf2, 0xf3],
    ];
    for prefix in prefixes {
        for rex in [&[][..], &[0x40], &[0x41], &[0x46], &[0x48], &[0x4d]] {
            for escape in [&[][..], &[0x0f], &[0x0f, 0x38], &[0x0f, 0x3a]] {
                openings.push([prefix, rex, escape].concat());
            }
        }
    }
    for tail in (0..=255).filter(|tail| matches!(tail >> 3 & 15, 15 | 1)) {
        openings.push(vec![0xc5, tail]);
        openings.extend([0xe1, 0xe2, 0xe3, 0x42, 0x23, 0xe5].map(|head| vec![0xc4, head, tail]));
        openings.push(vec![0x65, 0x67, 0xc4, 0xc1, tail]);
    }
    openings
}

fn number(register: Register) -> Option<u8> {
    register.is_gpr().then(|| register.full_register().number() as u8)
}

fn compare(ours: &Instruction, bytes: &Window, factory: &mut InstructionInfoFactory) -> Code {
    let theirs = Decoder::with_ip(64, bytes, 0, DecoderOptions::NONE).decode();
    let context = || format!("{:02x?}: {} against {theirs}", &bytes[..ours.len], ours.entry.name);
    assert!(!theirs.is_invalid(), "{}", context());
    assert_eq!(ours.len, theirs.len(), "{}", context());
    assert_eq!(ours.len, Decoder::new(64, bytes, DecoderOptions::AMD).decode().len(), "{}", context());
    assert!(!theirs.is_privileged() || theirs.mnemonic() == Mnemonic::Hlt, "{}", context());

    let role = ours.entry.role;
    let flow = match role {
        Role::Branch => FlowControl::ConditionalBranch,
        Role::Jump => FlowControl::UnconditionalBranch,
        Role::Call => FlowControl::Call,
        Role::JumpIndirect => FlowControl::IndirectBranch,
        Role::CallIndirect => FlowControl::IndirectCall,
        Role::Return => FlowControl::Return,
        Role::Trap => theirs.flow_control(),
        _ => FlowControl::Next,
    };
    assert_eq!(flow, theirs.flow_control(), "{}", context());
    if matches!(role, Role::Branch | Role::Jump | Role::Call) {
        assert_eq!(ours.len as i64 + i64::from(ours.immediate), theirs.near_branch_target() as i64, "{}", context());
    }

    let info = factory.info(&theirs);
    let uses_stack = matches!(role, Role::Push | Role::Pop | Role::Call | Role::CallIndirect | Role::Return);
    let written = info.used_registers().iter().filter(|used| {
        !matches!(used.access(), OpAccess::Read | OpAccess::CondRead | OpAccess::None | OpAccess::NoMemAccess)
    });
    let written: Vec<_> = written.map(|used| (used.register(), used.access())).collect();
    assert!(written.iter().all(|(register, _)| !register.is_segment_register() && !register.is_mm()), "{}", context());
    let writes = written.iter().filter_map(|&(register, _)| number(register)).fold(0, |set, number| set | 1 << number);
    assert_eq!(ours.writes | u16::from(uses_stack) << RSP, writes, "{}", context());
    if narrows(ours) && writes != 0 {
        let is_narrow = theirs.op0_register().is_gpr32() || theirs.mnemonic() == Mnemonic::Movzx;
        let is_certain = matches!(info.op0_access(), OpAccess::Write | OpAccess::ReadWrite);
        assert!(is_narrow && is_certain && writes.count_ones() == 1, "{}", context());
    }

    let has_operand = theirs.op_kinds().any(|kind| kind == OpKind::Memory);
    assert_eq!(ours.address.is_some(), has_operand, "{}", context());
    assert!(info.used_memory().len() <= usize::from(has_operand) + usize::from(uses_stack), "{}", context());
    if let Some(address) = ours.address {
        let base = match theirs.memory_base() {
            Register::None => Base::None,
            Register::RIP => Base::Rip,
            base => Base::Register(number(base).expect("a general register")),
        };
        let end = if base == Base::Rip { ours.len as u32 } else { 0 };
        let displacement = theirs.memory_displacement32().wrapping_sub(end) as i32;
        let (index, scale_log2) = (number(theirs.memory_index()), theirs.memory_index_scale().ilog2() as u8);
        let is_in_segment = theirs.memory_segment() == Register::GS;
        assert_eq!(address, Address { base, index, scale_log2, displacement, is_in_segment }, "{}", context());
        let mut registers = [theirs.memory_base(), theirs.memory_index()].into_iter();
        assert!(!is_in_segment || !registers.any(Register::is_gpr64), "{}", context());
        assert!(!theirs.is_vsib() && theirs.memory_size().size() <= 32, "{}", context());
    }
    theirs.code()
}

/// Whether it belongs to an extension for vectors or bits that compilers use, and so should be allowed.
fn is_wanted(code: Code) -> bool {
    use CpuidFeature::*;
    let extensions =
        [SSE, SSE2, SSE3, SSSE3, SSE4_1, SSE4_2, AVX, AVX2, FMA, F16C, AES, PCLMULQDQ, SHA, BMI1, BMI2, LZCNT, POPCNT];
    let name = format!("{code:?}");
    code.cpuid_features().iter().all(|feature| extensions.contains(feature))
        && !["_mm", "Cvtpi", "gather", "askmovdqu", "EVEX", "fence_"].iter().any(|part| name.contains(part))
}

#[test]
fn lengths_addresses_and_writes_agree_with_another_decoder() {
    let (mut random, mut factory, mut accepted) = (fastrand::Rng::with_seed(1), InstructionInfoFactory::new(), 0);
    let mut seen = HashSet::new();
    for opening in openings() {
        for opcode in 0..=255 {
            let mut bytes = [0; 32];
            random.fill(&mut bytes);
            bytes[..opening.len()].copy_from_slice(&opening);
            bytes[opening.len()] = opcode;
            // Each digit, with an address and with a register. Where the whole byte can matter, each register.
            let tries_all = matches!((&opening[..], opcode), ([], 0xd8..=0xdf) | ([0x0f], 0x01 | 0xae));
            for mod_rm in (0..=255).filter(|mod_rm| tries_all || mod_rm & 0x47 == 0x40) {
                let mode = if mod_rm < 0x80 { random.u8(..3) } else { 3 };
                bytes[opening.len() + 1] = if tries_all { mod_rm } else { mode << 6 | mod_rm & 0x38 | random.u8(..8) };
                if let Ok(ours) = decode(&TABLE, &bytes) {
                    seen.insert(compare(&ours, &bytes, &mut factory));
                    accepted += 1;
                }
            }
        }
    }
    assert!(accepted > 100_000, "{accepted}");
    assert_eq!(Vec::from_iter(Code::values().filter(|code| is_wanted(*code) && !seen.contains(code))), []);
}

#[test]
fn the_longest_run_of_prefixes_stays_within_the_window() {
    for count in 0..32 {
        let mut code = vec![0x66; count];
        code.extend([0x48, 0x0f, 0x3a, 0x0f, 0x84, 0x24, 0, 0, 0, 0, 1]);
        assert_eq!(validate(&code, 0x20000, &|_| false).is_ok(), count == 1, "{count}");
    }
}

#[test]
fn a_patch_changes_only_constants() {
    let old = [0xb8, 1, 0, 0, 0, 0x83, 0xc0, 1];
    assert_eq!(validate_patch(&old, &[0xb8, 9, 9, 9, 9, 0x83, 0xc0, 1], 0), Ok(()));
    for new in [[0xb9, 1, 0, 0, 0, 0x83, 0xc0, 1], [0xb8, 1, 0, 0, 0, 0x83, 0xc0, 2]] {
        assert_eq!(validate_patch(&old, &new, 0).unwrap_err().violation, NOT_PATCHABLE);
    }
    assert_eq!(validate_patch(&old[..3], &old[..3], 0).unwrap_err().violation, CUT_SHORT);
}
