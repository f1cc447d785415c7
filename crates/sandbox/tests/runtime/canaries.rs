//! Runs whatever the validator accepts among mutated and random code, with its registers aimed at the host's memory.
//!
//! A write outside would change a canary, and a read would bring one into the guest's registers, which are dumped. An
//! access that misses the canaries faults outside the guards, at which the runtime panics. `SEED=7` tries other code.

use std::sync::atomic::{AtomicU8, Ordering};
use std::time::Duration;

use fastrand::Rng;
use palisade_sandbox::{Pointer, Target, validate_raw};

use super::*;

const SECRET: [u8; 4] = [0x5e, 0xc2, 0xe7, 0xa1];
const CANARY_BYTES: usize = 16 << 10;
/// An emulator is slow.
const ROUNDS: u32 = if IS_ARM { 150 } else { 500 };

struct Canaries(Vec<AtomicU8>);

impl Canaries {
    fn new() -> Self {
        Self(SECRET.repeat(CANARY_BYTES / 4).into_iter().map(AtomicU8::new).collect())
    }

    /// Returns whether the code ran to its end.
    fn watch(&self, guest: &mut Instance, code: Pointer) -> bool {
        let (middle, scratch) = (self.0[CANARY_BYTES / 2..].as_ptr() as usize, guest.symbol("scratch").unwrap());
        // Masked, the address must lead to memory too, or little of the code would run.
        let image = (middle - 4096) & if IS_ARM { 0x3fff_f000 } else { 0xffff_f000 };
        let request = [image, 3 * 4096, 3, (libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED) as usize];
        (0..).zip(request).for_each(|(at, word)| guest.write(scratch.plus(at * size_of::<usize>()), word).unwrap());
        guest.call_pointer::<_, ()>(Pointer::at(0x10020), (if IS_ARM { 192 } else { 9 }, scratch)).unwrap();

        guest.set_time_limit(Some(Duration::from_millis(5)));
        let outcome = guest.call_pointer::<_, ()>(code, (middle, middle, middle, middle, middle, middle));
        guest.set_time_limit(None);
        assert!(
            self.0.chunks(4).all(|word| word.iter().map(|byte| byte.load(Ordering::Relaxed)).eq(SECRET)),
            "written"
        );
        for seen in [guest.bytes(scratch, 2048), guest.bytes(Pointer::at(image as u32), 3 * 4096)].iter().flatten() {
            assert!(!seen.windows(4).any(|word| word == SECRET), "read");
        }
        outcome.is_ok()
    }
}

fn seeded() -> Rng {
    Rng::with_seed(std::env::var("SEED").map_or(1, |seed| seed.parse().expect("SEED is a number")))
}

fn mutate(code: &mut [u8], random: &mut Rng) {
    let unit = if IS_ARM { 4 } else { 1 };
    let len = unit * random.usize(1..=4);
    let [from, to] = [(); 2].map(|()| random.usize(..(code.len() - len) / unit) * unit);
    let nop: &[u8] = if IS_ARM { &[0, 0xf0, 0x20, 0xe3] } else { &[0x90] };
    match random.u8(..5) {
        0 | 1 => code[to + random.usize(..len)] ^= 1 << random.u8(..8),
        2 => code[to + random.usize(..len)] = random.u8(..),
        3 => code.copy_within(from..from + len, to),
        _ => code[to..to + len].copy_from_slice(&nop.repeat(len / unit)),
    }
}

#[test]
fn mutated_modules_stay_inside() {
    let (_turn, canaries, mut random) = (turn(), Canaries::new(), seeded());
    let guest = instance(&options());
    let [start, end] = ["victim", "victim_end"].map(|name| guest.symbol(name).unwrap());
    let original = guest.bytes(start, (end.address() - start.address()) as usize).unwrap().to_vec();
    let place = FILE.windows(original.len()).position(|bytes| bytes == original).unwrap();
    drop(guest);
    let (mut file, mut accepted, mut finished) = (FILE.clone(), 0, 0);
    while accepted < ROUNDS {
        // Mutations that are accepted pile up for a while.
        let mut mutant = if random.u8(..4) == 0 { FILE.clone() } else { file.clone() };
        mutate(&mut mutant[place..place + original.len()], &mut random);
        if let Ok(module) = Module::new(&mutant) {
            finished += u32::from(canaries.watch(&mut Instance::new(&module, &options()).unwrap(), start));
            (file, accepted) = (mutant, accepted + 1);
        }
    }
    assert!(finished > 0, "no mutant ran to its end");
}

/// Random bytes, perhaps behind something that would confine them.
fn random_piece(random: &mut Rng) -> Vec<u8> {
    if IS_ARM {
        let word = random.u32(..) & 0x0ffb_bfff | 0xe000_0000;
        let mask = 0xe3c0_0103 | random.u32(..4) << 16 | (word >> 16 & 15) << 12;
        let words = if random.bool() { [mask, word] } else { [word, 0xe3cd_d103] };
        return words.map(u32::to_le_bytes).concat();
    }
    let openings: [&[u8]; 8] =
        [&[], &[0x48], &[0x0f], &[0x65, 0x67], &[0x65, 0x67, 0x0f], &[0x66, 0x0f], &[0xc5], &[0x89, 0xf8, 0x49]];
    let mut piece = random.choice(openings).unwrap().to_vec();
    piece.extend((0..random.usize(1..6)).map(|_| random.u8(..)));
    piece
}

#[test]
fn random_code_stays_inside() {
    let (_turn, canaries, mut random) = (turn(), Canaries::new(), seeded());
    let (mut guest, mut finished) = (instance(&options()), 0);
    for _ in 0..ROUNDS {
        let mut code = Vec::new();
        while code.len() < 24 {
            let piece = random_piece(&mut random);
            code.extend(validate_raw(&piece, Target::HOST.unwrap()).map_or(Vec::new(), |()| piece));
        }
        let end = guest.next_code_address().address() + code.len() as u32;
        let distance = guest.symbol("dump").unwrap().address().wrapping_sub(end);
        match IS_ARM {
            true => code.extend((0xea00_0000 | (distance.wrapping_sub(8) >> 2 & 0xff_ffff)).to_le_bytes()),
            false => code.extend([0xe9].into_iter().chain(distance.wrapping_sub(5).to_le_bytes())),
        }
        if let Ok(start) = guest.add_code(&code) {
            finished += u32::from(canaries.watch(&mut guest, start));
        }
        guest.reset().unwrap();
    }
    assert!(finished > ROUNDS / 20, "only {finished} ran to their end");
}
