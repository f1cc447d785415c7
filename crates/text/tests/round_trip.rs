//! Printing what was read keeps its meaning, whatever the layout; damaged text is refused and never panics.

mod common;

use std::io::Write;
use std::process::{Command, Stdio};

use common::reprint;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const CASES: &[&str] = &[
    include_str!("cases/globals.ll"),
    include_str!("cases/attributes.ll"),
    include_str!("cases/instructions.ll"),
    include_str!("cases/debug_info.ll"),
];

const STRUCTURED: &str = r#"type target("queue", i8, 2) { layout: type i64, canBeGlobal: i1 true }

define i32 @f(i32 %x) {
  %r = ext noundef i32 @math.clamp(i32 signext %x, metadata !0) { lo: i32 0, hi: i32 255 } memory(none) nounwind
  ext void @"trace mark"()
  ret i32 %r, !note !1
}

!0 = distinct !link { next: metadata !0, none: metadata null, text: metadata !"a", target: metadata ptr @f }
!1 = !all { z: i256 -1, a: double 0.5, "a b": half 0xH3C00, list: [type <4 x float>, "two", [], {}] }
"#;

fn through(tool: &str, input: &[u8]) -> Vec<u8> {
    let mut command = Command::new(tool);
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.unwrap_or_else(|error| panic!("{tool} is needed, from the package llvm-22: {error}"));
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    // A warning means that LLVM dropped the debug information, which would make the comparison empty.
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// The lines that LLVM prints for a module, without comments, which show the order of uses.
fn as_llvm_prints(text: &str) -> Vec<String> {
    let printed = String::from_utf8(through("llvm-dis-22", &through("llvm-as-22", text.as_bytes()))).unwrap();
    printed.lines().map(|line| line.split("; preds").next().unwrap().to_owned()).collect()
}

#[test]
fn llvm_sees_no_difference() {
    for case in CASES {
        let (mut before, mut after) = (as_llvm_prints(case), as_llvm_prints(&reprint(case).unwrap()));
        // Only LLVM knows where it puts the declarations that it adds.
        before.sort();
        after.sort();
        before.iter().zip(&after).for_each(|(before, after)| assert_eq!(before, after));
        assert_eq!(before.len(), after.len());
    }
}

#[test]
fn printed_text_is_printed_unchanged() {
    for case in CASES {
        let printed = reprint(case).unwrap();
        assert_eq!(reprint(&printed).unwrap(), printed);
    }
    assert_eq!(reprint(STRUCTURED).unwrap(), STRUCTURED);
}

#[test]
fn structured_data_takes_trailing_commas_and_needs_no_spaces() {
    let printed = reprint("!n = !{!0} !0 = !c{a:i8 1,b:[i1 true,],}").unwrap();
    assert_eq!(printed, "!n = !{!0}\n\n!0 = !c { a: i8 1, b: [i1 true] }\n");
}

#[test]
fn a_summary_is_kept() {
    let printed = reprint("^0 = module: (path: \"a)\", ; why\n hash: (0, 0, 0, 0, 0)) ; end\n^1 = flags: 8").unwrap();
    assert_eq!(printed, "^0 = module: (path: \"a)\", hash: (0, 0, 0, 0, 0))\n^1 = flags: 8\n");
}

/// The text with each space and line end outside strings replaced by one of `gaps`, in turn.
fn laid_out(text: &str, gaps: &[&str]) -> String {
    let (mut gaps, mut in_string) = (gaps.iter().cycle(), false);
    let piece = |character: char| {
        in_string ^= character == '"';
        if character.is_ascii_whitespace() && !in_string { gaps.next().unwrap().to_string() } else { character.into() }
    };
    text.chars().map(piece).collect()
}

fn any_case() -> impl Strategy<Value = &'static str> {
    select([CASES, &[STRUCTURED]].concat())
}

fn any_data() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![
        any::<i128>().prop_map(|value| format!("i128 {value}")),
        any::<i16>().prop_map(|value| format!("i17 {value}")),
        "[a-z;{}é日 ]{0,6}".prop_map(|text| format!("\"{text}\"")),
        (1..9u8).prop_map(|len| format!("type [{len} x {{ ptr, i{len} }}]")),
    ];
    leaf.prop_recursive(4, 24, 4, |inner| {
        (prop::collection::vec(inner, 1..4), any::<bool>()).prop_map(|(items, is_list)| {
            let fields: Vec<_> = items.iter().enumerate().map(|(index, item)| format!("k{index}: {item}")).collect();
            if is_list { format!("[{}]", items.join(", ")) } else { format!("{{ {} }}", fields.join(", ")) }
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn layout_makes_no_difference(
        case in any_case(),
        gaps in prop::collection::vec(select(&[" ", "\t", "\r\n", "\r", " ; } \" /* é\n", "/*\n} ; \" */"]), 1..6),
    ) {
        let printed = reprint(case).unwrap();
        prop_assert_eq!(reprint(format!("\u{feff}{}", laid_out(&printed, &gaps))).unwrap(), printed);
    }

    #[test]
    fn structured_values_come_back(data in any_data()) {
        let text = format!("!n = !{{!0}}\n\n!0 = !class {{ value: {data} }}\n");
        prop_assert_eq!(reprint(&text).unwrap(), text);
    }

    #[test]
    fn floats_keep_their_bits(bits in any::<u64>(), decimal in -1e9..1e9f64) {
        for bits in [bits, decimal.round().to_bits()] {
            let printed = reprint(format!("@g = global double 0x{bits:X}")).unwrap();
            let word = printed.split_whitespace().last().unwrap();
            let back = word.strip_prefix("0x").map(|hex| u64::from_str_radix(hex, 16).unwrap());
            prop_assert_eq!(back.unwrap_or_else(|| word.parse::<f64>().unwrap().to_bits()), bits);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), cases: 4000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_text_is_refused_with_a_place_or_printed_stably(
        case in any_case(),
        edits in prop::collection::vec((any::<Index>(), any::<Index>(), 0..12usize, 0..12usize), 1..3),
        byte in prop::option::of(any::<u8>()),
    ) {
        let mut text = case.as_bytes().to_vec();
        for (to, from, removed, added) in edits {
            let (to, from) = (to.index(text.len() - 12), from.index(text.len() - 12));
            let piece: Vec<u8> = text[from..from + added].iter().copied().chain(byte).collect();
            text.splice(to..to + removed, piece);
        }
        match reprint(&text) {
            Ok(printed) => prop_assert_eq!(reprint(&printed), Ok(printed)),
            Err(error) => prop_assert!(error.place().offset().is_some_and(|offset| offset <= text.len()), "{error}"),
        }
    }
}
