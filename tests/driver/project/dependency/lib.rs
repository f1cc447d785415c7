//! A library that looks at machine code.

pub fn has_nop(function: *const ()) -> bool {
    unsafe { function.cast::<u8>().read_volatile() == 0x90 }
}

#[inline(never)]
pub fn sum(numbers: &[u32]) -> u32 {
    assert!(!numbers.is_empty());
    numbers.iter().sum()
}
