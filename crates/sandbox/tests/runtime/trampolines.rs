//! Branches straight to the trampolines, with every register aimed at bytes that the validator took for data.

use palisade_sandbox::Pointer;

use super::*;

/// Where [`branch`]'s code is entered.
const ENTRY_OFFSET: usize = if IS_ARM { 16 } else { 0 };

/// Code for `start` that branches to `target`. If its data is run, that changes the word at `mark`.
fn branch(start: u32, target: u32, mark: u32) -> Vec<u8> {
    if IS_ARM {
        let half = |opcode: u32, register: u32, value: u32| opcode | value >> 12 << 16 | register << 12 | value & 0xfff;
        let set = |register, value: u32| {
            [half(0xe300_0000, register, value & 0xffff), half(0xe340_0000, register, value >> 16)]
        };
        // A data bundle that ends with `str r0, [r0]`.
        let mut words = [&[0xe125_be70][..], &set(0, mark), &[0xe580_0000]].concat();
        words.extend(
            (0..15).filter(|register| ![9, 13].contains(register)).flat_map(|register| set(register, start + 4)),
        );
        words.push(0xea00_0000 | target.wrapping_sub(start + 4 * words.len() as u32 + 8) >> 2 & 0xff_ffff);
        return words.into_iter().flat_map(u32::to_le_bytes).collect();
    }
    let mut code = Vec::new();
    let mut add_relative = |opcode: &[u8], address: u32, after: &[u8]| {
        let end = start + (code.len() + opcode.len() + 4) as u32;
        code.extend([opcode, &address.wrapping_sub(end).to_le_bytes(), after].concat());
    };
    // The constant of a `movabs` is `inc dword ptr [rip + mark]; ud2`.
    add_relative(&[0x48, 0xb8, 0xff, 0x05], mark, &[0x0f, 0x0b]);
    for register in (0..16u8).filter(|register| ![4, 14].contains(register)) {
        add_relative(&[0x48 | register >> 3 << 2, 0x8d, (register & 7) << 3 | 5], start + 2, &[]);
    }
    // push rax; jmp
    add_relative(&[0x50, 0xe9], target, &[]);
    code
}

#[test]
fn no_trampoline_leads_to_bytes_that_were_not_validated() {
    let (_turn, mut guest, mut accepted) = (turn(), instance(&options()), 0);
    let mark = guest.symbol("scratch").unwrap();
    // Every bundle, and every place among the trampolines that the host keeps for itself.
    let targets = (0x10000..0x10200).step_by(if IS_ARM { 4 } else { 1 }).chain((0x10200..0x20000).step_by(16));
    for target in targets.chain([0]) {
        let Ok(code) = guest.add_code(&branch(guest.next_code_address().address(), target, mark.address())) else {
            assert!(target % 32 != 0, "{target:#x}");
            continue;
        };
        let outcome = guest.call_pointer::<_, ()>(code.plus(ENTRY_OFFSET), ());
        assert_eq!(guest.read::<u32>(mark).unwrap(), 0, "{target:#x}");
        assert!(outcome.is_ok() || kind(outcome) == ErrorKind::Fault, "{target:#x}");
        guest.reset().unwrap();
        accepted += 1;
    }
    assert!(accepted > 2048);
    assert_eq!(kind(guest.call_pointer::<_, ()>(Pointer::at(0x101c1), ())), ErrorKind::BadPointer);
}
