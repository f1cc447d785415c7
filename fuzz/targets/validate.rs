//! Fuzzes the validators, on modules and on bare code. Any verdict is fine; but x86-64 code that is accepted must also
//! pass a second, simpler check, which uses another decoder and starts afresh at every branch target.
#![no_main]

use iced_x86::{
    Decoder, DecoderOptions, FlowControl, Instruction, InstructionInfoFactory, Mnemonic, OpAccess, OpKind, Register,
};
use palisade_validate::Machine;
use palisade_validate::image::Image;
use palisade_validate::layout::FIRST_CODE;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = Image::read(bytes);
    _ = Machine::Armv7.validate(&bytes[..bytes.len() & !3], FIRST_CODE);
    if let Ok(accepted) = Machine::X86_64.validate(bytes, FIRST_CODE) {
        check(bytes, &accepted.targets);
    }
});

#[derive(Clone, Copy, PartialEq)]
enum Known {
    Nothing,
    Narrow,
    Inside,
}

fn check(code: &[u8], targets: &[u8]) {
    let (mut factory, mut known, mut run) = (InstructionInfoFactory::new(), [Known::Nothing; 16], Vec::new());
    for one in Decoder::new(64, code, DecoderOptions::NONE) {
        let start = one.ip() as usize;
        assert!(!one.is_invalid() && !targets[start + 1..start + one.len()].contains(&1));
        if targets[start] != 0 {
            known = [Known::Nothing; 16];
            run.clear();
        }
        [known[4], known[14]] = [Known::Inside; 2];
        let of = |register: Register| if register.is_gpr64() { known[register.number()] } else { Known::Nothing };
        let info = factory.info(&one);
        for access in info.used_memory().iter().filter(|access| access.access() != OpAccess::NoMemAccess) {
            let is_based =
                of(access.base()) == Known::Inside || access.base() == Register::None && one.is_ip_rel_memory_operand();
            let is_confined = match access.segment() {
                Register::GS => access.address_size() == iced_x86::CodeSize::Code32,
                Register::FS => false,
                _ => is_based && (access.index() == Register::None || of(access.index()) == Known::Narrow),
            };
            assert!(is_confined, "at {start}");
        }
        check_branch(&one, &run, targets);

        let result = match one.mnemonic() {
            _ if one.op0_kind() != OpKind::Register => Known::Nothing,
            Mnemonic::Bsf | Mnemonic::Bsr | Mnemonic::Tzcnt | Mnemonic::Lzcnt | Mnemonic::Cmpxchg => Known::Nothing,
            Mnemonic::Movzx if one.op0_register().is_gpr64() => Known::Narrow,
            _ if one.op0_register().is_gpr32() => Known::Narrow,
            Mnemonic::Add if one.op1_register() == Register::R14 && of(one.op0_register()) == Known::Narrow => {
                Known::Inside
            }
            Mnemonic::Lea if one.op0_register().is_gpr64() && is_inside(&one, of(one.memory_index())) => Known::Inside,
            _ => Known::Nothing,
        };
        for used in info.used_registers().iter().filter(|used| used.register().is_gpr()) {
            if !matches!(used.access(), OpAccess::Read | OpAccess::CondRead) {
                let register = used.register().full_register();
                let is_result = one.op0_kind() == OpKind::Register && register == one.op0_register().full_register();
                let is_step = one.is_stack_instruction() && !(is_result && one.mnemonic() == Mnemonic::Pop)
                    || one.op1_kind() != OpKind::Register
                        && matches!(one.mnemonic(), Mnemonic::Add | Mnemonic::Sub)
                        && one.op0_register() == Register::RSP;
                assert!(register != Register::R14 && (register != Register::RSP || is_step || result == Known::Inside));
                known[register.number()] = if is_result { result } else { Known::Nothing };
            }
        }
        run.push(one);
    }
}

fn is_inside(lea: &Instruction, index: Known) -> bool {
    match lea.memory_base() {
        Register::RIP => lea.memory_displacement64().wrapping_add(FIRST_CODE.into()) < 1 << 32,
        base => {
            (base, lea.memory_index_scale(), lea.memory_displacement64()) == (Register::R14, 1, 0)
                && index == Known::Narrow
        }
    }
}

/// `run` holds the instructions since the last target.
fn check_branch(branch: &Instruction, mut run: &[Instruction], targets: &[u8]) {
    let target = match branch.flow_control() {
        FlowControl::Next => return,
        FlowControl::Exception | FlowControl::Interrupt => {
            return assert!(matches!(branch.mnemonic(), Mnemonic::Ud2 | Mnemonic::Int3));
        }
        FlowControl::IndirectBranch | FlowControl::IndirectCall => branch.op0_register(),
        FlowControl::Return => {
            let store = run.split_off_last().expect("a store of the return address");
            assert!(store.mnemonic() == Mnemonic::Push || store.memory_base() == Register::RSP);
            store.op_register(store.op_count() - 1)
        }
        _ => {
            assert_eq!(branch.op0_kind(), OpKind::NearBranch64);
            return assert_ne!(targets.get(branch.near_branch_target() as usize), Some(&0));
        }
    };
    let [look_up, guard, rebase] = run.last_chunk().expect("a whole sequence");
    assert_eq!([look_up, guard, rebase].map(Instruction::mnemonic), [Mnemonic::Cmp, Mnemonic::Je, Mnemonic::Add]);
    assert_eq!([look_up.memory_index(), rebase.op0_register()], [target; 2]);
    assert_eq!([look_up.memory_base(), rebase.op1_register()], [Register::R14; 2]);
    assert_eq!((look_up.memory_displacement64() as i64, look_up.op1_register()), (-1 << 31, Register::R14L));
}
