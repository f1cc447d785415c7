//! Intrinsics as inline assembly, for extensions whose registers or encodings Palisade lacks.
//!
//! The program runs the very instruction that it asked for, so its own test of the processor stays right.

mod pattern;
mod rows;

use palisade_codegen::assembly::{Spelled, Term};

use self::pattern::Choices;
use crate::features::Features;

/// The argument that leaves rounding to MXCSR. From 8 on it suppresses exceptions, and its low bits are a mode.
pub const CURRENT_ROUNDING: i64 = 4;

struct Use<'a> {
    args: &'a [Term],
    result: Option<Term>,
    features: Features,
    /// Lanes that are masked off become zero.
    zeroes: bool,
}

/// `name` is what follows `llvm.x86.`.
pub fn spell(features: Features, name: &str, args: &[Term], results: &[Term]) -> Option<Spelled> {
    let name = [".128", ".256", ".512"].iter().find_map(|width| name.strip_suffix(width)).unwrap_or(name);
    let (table, stem) = match name.split_once('.') {
        Some(("avx512" | "avx512fp16" | "avx512bf16", stem)) => (rows::AVX512, stem),
        _ => (rows::OTHER_VECTORS, name),
    };
    let call = Use { args, result: results.first().copied(), features, zeroes: stem.starts_with("maskz.") };
    let stem = stem.trim_start_matches("maskz.").trim_start_matches("mask.");
    let instruction =
        |&(pattern, mnemonic, roles): &rows::Row| call.instruction(&Choices::of(pattern, stem)?.fill(mnemonic), roles);
    let encoded = |&(pattern, fields, roles)| Choices::of(pattern, name).and_then(|_| call.encoded(fields, roles));
    let statement = |&(pattern, template, constraints)| {
        let choices = Choices::of(pattern, name)?;
        Some(spelled(choices.fill(template), choices.fill(constraints)))
    };
    (table.iter().find_map(instruction))
        .or_else(|| rows::ENCODED.iter().find_map(encoded))
        .or_else(|| rows::STATEMENTS.iter().find_map(statement))
        .or_else(|| name.starts_with("cmpccxadd").then(|| call.compare_and_add())?)
}

fn spelled(template: String, constraints: String) -> Spelled {
    Spelled { uses_stack: template.contains("push"), template, constraints }
}

/// The constraint for the registers that suit a value.
fn class(term: Term) -> &'static str {
    match term {
        Term::Int(_) => "r",
        Term::Mask => "k",
        Term::Vector { bits: 64 } => "y",
        Term::Vector { .. } | Term::Float => "v",
    }
}

fn constant(term: Term) -> Option<i64> {
    if let Term::Int(constant) = term { constant } else { None }
}

impl Use<'_> {
    fn instruction(&self, mnemonic: &str, roles: &str) -> Option<Spelled> {
        // GFNI also comes without AVX, in a form that overwrites its first source.
        if mnemonic.starts_with("vgf") && !self.features.contains(Features::AVX) {
            return self.instruction(&mnemonic[1..], &roles.replacen('v', "d", 1));
        }
        let (result, roles) = match roles.strip_prefix('>') {
            Some(roles) => (Some("k"), roles),
            None => (self.result.map(class), roles),
        };
        if self.args.len() != roles.len() && self.args.len() != roles.trim_end_matches(['r', 's']).len() {
            return None;
        }
        // Some instructions fault if their destination is also a source.
        let mut constraints = Vec::from_iter(result.map(|class| format!("=&{class}")));
        let (mut opening, mut destination, mut clobber) = (String::new(), "$0".to_owned(), None);
        // In Intel's order: vectors, the rounding, integers, immediates.
        let mut sources = Vec::new();
        for (role, &arg) in roles.chars().zip(self.args) {
            let operand = format!("${}", constraints.len());
            match role {
                'd' => {}
                'm' => destination = format!("({operand})"),
                'k' => destination += &format!("{{{operand}}}{}", if self.zeroes { "{z}" } else { "" }),
                'w' => sources.push((0, operand)),
                'v' => sources.push((1, operand)),
                'r' | 's' => sources.extend(rounding(role, constant(arg)?).map(|text| (2, text))),
                'i' => sources.push((3, operand)),
                'c' if let Some(count) = constant(arg) => sources.push((4, format!("$${}", (count as u32).min(255)))),
                'c' => {
                    let (mov, count) = if result == Some("y") { ("movd", "mm7") } else { ("vmovd", "xmm15") };
                    (opening, clobber) = (format!("{mov} {operand}, %{count}; "), Some(format!("~{{{count}}}")));
                    sources.push((4, format!("%{count}")));
                }
                _ => sources.push((4, format!("$${}", constant(arg)? & 0xff))),
            }
            let constraint = match role {
                'd' => "0",
                'k' => "k",
                '#' | 'r' | 's' => "i",
                _ => class(arg),
            };
            constraints.push(constraint.to_owned());
        }
        sources.sort_by_key(|source| source.0);
        let operands: Vec<String> = sources.into_iter().rev().map(|source| source.1).chain([destination]).collect();
        let prefix = if self.wants_vex(mnemonic) { "{vex} " } else { "" };
        constraints.extend(clobber);
        Some(spelled(format!("{opening}{prefix}{mnemonic} {}", operands.join(", ")), constraints.join(",")))
    }

    /// These came with AVX-512, and later again in a form for processors without it.
    fn wants_vex(&self, mnemonic: &str) -> bool {
        let extension = match mnemonic {
            "vpdpbusd" | "vpdpbusds" | "vpdpwssd" | "vpdpwssds" => Features::AVX_VNNI,
            "vpmadd52huq" | "vpmadd52luq" => Features::AVX_IFMA,
            _ => return false,
        };
        self.features.contains(extension) && self.result != Some(Term::Vector { bits: 512 })
    }

    /// The destination is in register 0, the last source in 2, and any source before it in 1.
    fn encoded(&self, [prefix, map, opcode]: [u8; 3], roles: &str) -> Option<Spelled> {
        let (has_two, is_wide) = (roles.contains("vv"), self.result == Some(Term::Vector { bits: 256 }));
        let fields = (!u8::from(has_two) & 0xf) << 3 | u8::from(is_wide) << 2 | prefix;
        let mut template = format!(".byte 0xc4, {}, {fields}, {opcode}, 0xc2", 0xe0 | map);
        if roles.ends_with('#') {
            template += &format!(", {}", constant(*self.args.last()?)? & 0xff);
        }
        let inputs = roles.replace('d', ",0").replace("vv", ",{xmm1}v").replace('v', ",{xmm2}").replace('#', ",i");
        Some(spelled(template, format!("={{xmm0}}{inputs}")))
    }

    /// The last argument is the number of a condition, which is part of the mnemonic.
    fn compare_and_add(&self) -> Option<Spelled> {
        let condition = crate::op::Cond((constant(*self.args.last()?)? & 0xf) as u8).name();
        Some(spelled(format!("cmp{condition}xadd $3, $0, ($1)"), "=&r,r,0,r,i".to_owned()))
    }
}

fn rounding(role: char, mode: i64) -> Option<String> {
    let direction = if role == 'r' { ["rn-", "rd-", "ru-", "rz-"][mode as usize % 4] } else { "" };
    (mode != CURRENT_ROUNDING).then(|| format!("{{{direction}sae}}"))
}
