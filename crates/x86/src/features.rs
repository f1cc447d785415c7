//! The extensions that a function may use, from its `target-cpu` and `target-features`.

use palisade_ir::{Error, Result};

bitflags::bitflags! {
    /// Beyond SSE2, which every x86-64 has.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u16 {
        /// Not an extension: the code must obey the rules of the sandbox.
        const SANDBOX = 1 << 15;
        /// Nor is this: the code reaches other symbols through its table.
        const JUMP_TABLES = 1 << 14;
        const SSSE3 = 1 << 0;
        const SSE41 = 1 << 1;
        const SSE42 = 1 << 2;
        const POPCNT = 1 << 3;
        const AVX = 1 << 4;
        const AVX2 = 1 << 5;
        const FMA = 1 << 6;
        const BMI = 1 << 7;
        const BMI2 = 1 << 8;
        const LZCNT = 1 << 9;
        const CX16 = 1 << 10;
        /// Palisade selects no instruction of these. They decide how arguments are passed and intrinsics spelled.
        const AVX512 = 1 << 11;
        const AVX_VNNI = 1 << 12;
        const AVX_IFMA = 1 << 13;
    }
}

const UP_TO_SSE41: Features = Features::SSSE3.union(Features::SSE41);
const UP_TO_SSE42: Features = UP_TO_SSE41.union(Features::SSE42);
const UP_TO_AVX: Features = UP_TO_SSE42.union(Features::AVX);
const UP_TO_AVX2: Features = UP_TO_AVX.union(Features::AVX2);
const LEVEL_3: Features = Features::from_bits_retain(Features::AVX512.bits() - 1);

/// Each feature's name, with all that it implies.
const NAMED: &[(&str, Features)] = &[
    ("ssse3", Features::SSSE3),
    ("sse4.1", UP_TO_SSE41),
    ("sse4.2", UP_TO_SSE42),
    ("popcnt", Features::POPCNT),
    ("avx", UP_TO_AVX),
    ("avx2", UP_TO_AVX2),
    ("fma", UP_TO_AVX.union(Features::FMA)),
    ("bmi", Features::BMI),
    ("bmi2", Features::BMI2),
    ("lzcnt", Features::LZCNT),
    ("cx16", Features::CX16),
    ("avx512f", UP_TO_AVX2.union(Features::FMA).union(Features::AVX512)),
    ("avxvnni", UP_TO_AVX2.union(Features::AVX_VNNI)),
    ("avxifma", UP_TO_AVX2.union(Features::AVX_IFMA)),
];

/// Requests for a hardening or a convention that Palisade lacks, by the start of their names.
const UNMET: &[&str] = &["+retpoline", "+lvi-", "+seses", "+harden-sls", "+soft-float", "+tagged-globals"];

impl Features {
    /// A processor that is not one of the psABI's levels counts as the baseline; clang lists its features anyway.
    pub fn parse(cpu: &[u8], list: &[u8]) -> Result<Self> {
        let mut features = match cpu {
            b"x86-64-v2" => UP_TO_SSE42 | Self::POPCNT | Self::CX16,
            b"x86-64-v3" => LEVEL_3,
            b"x86-64-v4" => LEVEL_3 | Self::AVX512,
            _ => Self::empty(),
        };
        for item in list.split(|&byte| byte == b',') {
            if item == b"-sse" || item == b"-sse2" || UNMET.iter().any(|start| item.starts_with(start.as_bytes())) {
                return Err(Error::unsupported(format!(
                    "the target feature `{}` is not supported",
                    String::from_utf8_lossy(item)
                )));
            }
            let Some((sign, name)) = item.split_first() else { continue };
            let name = match sign {
                b'-' if name == b"sse3" => b"ssse3",
                b'+' if name.starts_with(b"avx512") || name.starts_with(b"avx10") => &b"avx512f"[..],
                _ => name,
            };
            let Some(&(_, named)) = NAMED.iter().find(|row| row.0.as_bytes() == name) else { continue };
            if *sign == b'+' {
                features |= named;
                continue;
            }
            // A row's own bit is its highest. Losing a feature loses all that imply it.
            for &(_, implying) in NAMED.iter().filter(|row| row.1.contains(named)) {
                features -= Self::from_bits_retain(1 << implying.bits().ilog2());
            }
        }
        Ok(features)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn features_bring_and_take_their_dependants() {
        assert_eq!(Features::parse(b"x86-64", b"+cx8,+sse4.2").unwrap(), UP_TO_SSE42);
        let scalar = Features::POPCNT | Features::BMI | Features::BMI2 | Features::LZCNT | Features::CX16;
        assert_eq!(Features::parse(b"x86-64-v3", b"-sse4.1").unwrap(), scalar | Features::SSSE3);
        assert!(Features::parse(b"", b"+retpoline-indirect-calls").is_err());
    }
}
