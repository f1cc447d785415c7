//! The types that cases compute with, and constants of them that favour the edges.

use std::fmt;

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalar {
    Int(u32),
    Float(Format),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Format {
    name: &'static str,
    exponent_bits: u32,
    fraction_bits: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: Option<u32>,
}

pub const fn int(bits: u32) -> Type {
    Type { scalar: Scalar::Int(bits), lanes: None }
}

const fn float(name: &'static str, exponent_bits: u32, fraction_bits: u32) -> Type {
    Type { scalar: Scalar::Float(Format { name, exponent_bits, fraction_bits }), lanes: None }
}

pub const HALF: Type = float("half", 5, 10);
pub const BFLOAT: Type = float("bfloat", 8, 7);
pub const FLOAT: Type = float("float", 8, 23);
pub const DOUBLE: Type = float("double", 11, 52);
pub const FP80: Type = float("x86_fp80", 15, 63);
pub const FP128: Type = float("fp128", 15, 112);

pub const FLOATS: [Type; 6] = [HALF, BFLOAT, FLOAT, DOUBLE, FP80, FP128];
/// The types that the machine has, and so most of the selector's rules.
pub const PLAIN: [Type; 7] = [int(1), int(8), int(16), int(32), int(64), FLOAT, DOUBLE];
pub const REGISTERS: [Type; 6] =
    [int(8).times(16), int(16).times(8), int(32).times(4), int(64).times(2), FLOAT.times(4), DOUBLE.times(2)];
const ODD_WIDTHS: [u32; 19] = [2, 3, 7, 9, 17, 24, 31, 33, 48, 63, 65, 80, 96, 127, 128, 129, 192, 256, 300];

pub fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

impl Type {
    pub fn any_scalar(rng: &mut Rng) -> Self {
        match rng.u32(..8) {
            0..3 => pick(rng, &PLAIN),
            3..5 => pick(rng, &FLOATS),
            5 => int(rng.u32(1..=300)),
            _ => int(pick(rng, &ODD_WIDTHS)),
        }
    }

    pub fn any_vector(rng: &mut Rng) -> Self {
        if rng.u32(..6) == 0 {
            return pick(rng, &[int(3), int(24), int(33), int(128), HALF, BFLOAT, FP128]).times(rng.u32(1..=4));
        }
        let (lane, lanes) = (pick(rng, &PLAIN), pick(rng, &[1, 2, 2, 3, 4, 4, 5, 7, 8, 8, 12, 16, 17, 32]));
        lane.times(lanes.min(512 / lane.bits()))
    }

    pub fn any(rng: &mut Rng) -> Self {
        if rng.bool() { Self::any_scalar(rng) } else { Self::any_vector(rng) }
    }

    pub const fn times(self, lanes: u32) -> Self {
        Self { lanes: Some(lanes), ..self }
    }

    pub fn lane(self) -> Self {
        Self { lanes: None, ..self }
    }

    /// As many lanes of another type.
    pub fn with_lane(self, lane: Self) -> Self {
        Self { scalar: lane.scalar, ..self }
    }

    pub fn count(self) -> u32 {
        self.lanes.unwrap_or(1)
    }

    /// The width of one lane.
    pub fn bits(self) -> u32 {
        match self.scalar {
            Scalar::Int(bits) => bits,
            Scalar::Float(format) => (format.exponent_bits + format.fraction_bits).next_multiple_of(16),
        }
    }

    pub fn total_bits(self) -> u32 {
        self.bits() * self.count()
    }

    pub fn is_int(self) -> bool {
        matches!(self.scalar, Scalar::Int(_))
    }

    pub fn is_float(self) -> bool {
        !self.is_int()
    }

    pub fn is_vector(self) -> bool {
        self.lanes.is_some()
    }

    /// The type with the narrowest lanes that hold this one's and have no padding in memory.
    pub fn container(self) -> Self {
        if self.is_int() { self.with_lane(int(self.bits().next_power_of_two().max(8))) } else { self }
    }

    /// A constant whose lanes `lane` gives.
    pub fn constant(self, mut lane: impl FnMut() -> String) -> String {
        let Some(lanes) = self.lanes else { return lane() };
        let lanes: Vec<_> = (0..lanes).map(|_| format!("{} {}", self.lane(), lane())).collect();
        format!("<{}>", lanes.join(", "))
    }

    pub fn random_lane(self, rng: &mut Rng) -> String {
        let kind = rng.u32(..2 * EDGES);
        self.edge_lane(rng, kind, self.bits())
    }

    /// The first [`EDGES`] kinds are fixed values. An integer is padded with garbage to `padded_bits`.
    pub fn edge_lane(self, rng: &mut Rng, kind: u32, padded_bits: u32) -> String {
        match self.scalar {
            Scalar::Int(bits) => {
                let mut digits = edge_int(rng, kind, bits);
                digits.resize_with(padded_bits as usize, || rng.bool());
                hexadecimal(&digits)
            }
            Scalar::Float(format) => format.edge(rng, kind),
        }
    }

    /// `2^exponent` as a float, or infinity if that is too large.
    pub fn power_of_two(self, exponent: u32) -> String {
        let Scalar::Float(format) = self.scalar else { unreachable!("a float type") };
        let biased = (format.max_exponent() / 2 + u128::from(exponent)).min(format.max_exponent());
        self.constant(|| format.literal(false, biased, 0))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lanes, self.scalar) {
            (Some(lanes), _) => write!(f, "<{lanes} x {}>", self.lane()),
            (None, Scalar::Int(bits)) => write!(f, "i{bits}"),
            (None, Scalar::Float(format)) => f.write_str(format.name),
        }
    }
}

pub const EDGES: u32 = 8;

/// Binary digits, lowest first.
fn edge_int(rng: &mut Rng, kind: u32, bits: u32) -> Vec<bool> {
    let cut = if rng.bool() { rng.u32(..bits) } else { pick(rng, &[7, 8, 15, 16, 31, 32, 63, 64]) % bits };
    let (is_negative, small) = (rng.u32(..3) == 0, rng.u32(..5) + 1);
    let digit = |at: u32| match (kind, kind % EDGES) {
        (0, _) => false,
        (1, _) => at == 0,
        (2, _) => true,
        (3, _) => at == bits - 1,
        (4, _) => at != bits - 1,
        (5, _) => at == 1,
        (_, 0) => (at == cut) != is_negative,
        (_, 1) => (at < cut) != is_negative,
        (_, 2 | 3) => (at < small && rng.bool()) != is_negative,
        (_, 4 | 5) => (at < cut && rng.bool()) != is_negative,
        _ => rng.bool(),
    };
    (0..bits).map(digit).collect()
}

pub fn hexadecimal(digits: &[bool]) -> String {
    let nibble = |digits: &[bool]| digits.iter().rev().fold(0, |sum, &digit| 2 * sum + u8::from(digit));
    digits.chunks(4).rev().fold("u0x".to_owned(), |text, digits| text + &format!("{:X}", nibble(digits)))
}

impl Format {
    fn max_exponent(self) -> u128 {
        (1 << self.exponent_bits) - 1
    }

    /// The only NaN is the quiet one without a payload, since any move may change the others.
    fn edge(self, rng: &mut Rng, kind: u32) -> String {
        let (top, ones) = (self.max_exponent(), (1u128 << self.fraction_bits) - 1);
        let (bias, random) = (top / 2, rng.u128(..=ones));
        let (exponent, fraction) = match (kind, kind % EDGES) {
            (0 | 1, _) => return self.literal(kind == 1, 0, 0),
            (2 | 3, _) => return self.literal(kind == 3, top, 0),
            (4, _) => return self.literal(false, top, ones / 2 + 1),
            (5, _) => (0, random),
            (6, _) => (top - 1, ones),
            (7, _) => (bias, 0),
            (_, 0 | 1) => {
                (bias + pick(rng, &[7, 8, 15, 16, 30, 31, 32, 62, 63, 64, 127]), pick(rng, &[0, ones, random]))
            }
            (_, 2..=4) => (bias - 2 + rng.u128(..6), random & !(ones >> 3)),
            (_, 5 | 6) => (bias - 4 + rng.u128(..70), random),
            _ => (rng.u128(..top), random),
        };
        self.literal(rng.u32(..3) == 0, exponent.min(top - 1), fraction)
    }

    fn literal(self, is_negative: bool, exponent: u128, fraction: u128) -> String {
        let upper = u128::from(is_negative) << self.exponent_bits | exponent;
        let bits = upper << self.fraction_bits | fraction;
        match self.name {
            "half" => format!("0xH{bits:04X}"),
            "bfloat" => format!("0xR{bits:04X}"),
            "float" => format!("0x{:016X}", f64::from(f32::from_bits(bits as u32)).to_bits()),
            "double" => format!("0x{bits:016X}"),
            "x86_fp80" => format!("0xK{upper:04X}{:016X}", u128::from(exponent != 0) << 63 | fraction),
            _ => format!("0xL{:016X}{:016X}", bits as u64, bits >> 64),
        }
    }
}
