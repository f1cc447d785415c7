//! Each rule from both sides, by the tables beside this file; and ARM's decoder against LLVM's.

use std::fmt::Write;
use std::fs;
use std::process::{Command, Output};

use object::LittleEndian as Le;
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, SectionHeader};
use palisade_validate::layout::FIRST_CODE;
use palisade_validate::{Machine, arm};

const NOP: u32 = 0xe320_f000;

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().filter(|line| !line.starts_with('#')).map(|line| line.split('\t').collect())
}

fn llvm_mc(options: &[&str], input: &str) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, input).unwrap();
    Command::new("llvm-mc-22").args(options).arg(file.path()).output().expect("llvm-mc-22 is installed")
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

#[test]
fn x86_64_verdicts_name_the_right_rule() {
    let rows = Vec::from_iter(rows(include_str!("x86_64.tsv")));
    let sections = rows.iter().enumerate().map(|(index, row)| format!(".section case{index}, \"ax\"\n{}\n", row[3]));
    let options = ["-triple=x86_64", "-x86-asm-syntax=intel", "-filetype=obj"];
    let Output { stdout: object, stderr, status } = llvm_mc(&options, &String::from_iter(sections));
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    let sections = FileHeader64::<Le>::parse(&*object).unwrap().sections(Le, &*object).unwrap();
    let mut wrong = String::new();
    for (index, row) in rows.iter().enumerate() {
        let (_, section) = sections.section_by_name(Le, format!("case{index}").as_bytes()).unwrap();
        let rejection = Machine::X86_64.validate(section.data(Le, &*object).unwrap(), FIRST_CODE).err();
        if rejection.as_ref().map(|rejection| rejection.violation.rule) != (row[1] == "reject").then_some(row[2]) {
            writeln!(wrong, "{row:?}: {rejection:?}").unwrap();
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

/// A row may break several rules, so only the verdict is compared.
#[test]
fn armv7_verdicts_are_right() {
    for row in rows(include_str!("armv7.tsv")) {
        let words = Vec::from_iter(row[3].split(' ').map(|word| u32::from_str_radix(word, 16).unwrap()));
        let verdict = arm::validate(&bytes(&words), FIRST_CODE);
        assert_eq!(verdict.is_ok(), row[1] == "accept", "{row:?}: {verdict:?}");
    }
}

/// Random words, half of whose fields are all zeros or all ones, as fixed fields are.
#[test]
fn what_arm_accepts_llvm_knows_and_finds_harmless() {
    let (mut random, mut words) = (fastrand::Rng::with_seed(1), Vec::new());
    while words.len() < 20_000 {
        let mut field = || [0, 15, random.u32(..16), random.u32(..16), random.u32(..16)][random.usize(..5)];
        let word = (0..8).fold(0, |word, _| word << 4 | field());
        let mask = 0xe3c0_0103 | (word >> 16 & 15) << 12;
        let is_accepted = |first| arm::validate(&bytes(&[first, word, NOP, NOP]), FIRST_CODE).is_ok();
        // LLVM doubts two forms that the manual allows in A32: a shifted `sp`, and `strd` with an offset that ends in 15.
        let is_doubted = word & 0x0e00_001f == 0x0000_000d || word & 0x0e50_00ff == 0x0040_00ff;
        if !is_doubted && (is_accepted(NOP) || is_accepted(mask)) {
            words.push(word);
        }
    }
    let input = String::from_iter(words.iter().map(|word| format!("{:?}\n", word.to_le_bytes())));
    let output = llvm_mc(&["--disassemble", "-triple=armv7a", "-mattr=+vfp4d16,+fp16,+hwdiv-arm,+mp"], &input);
    let warnings = String::from_utf8_lossy(&output.stderr);
    assert!(warnings.is_empty(), "{warnings:.2000}");
    let listing = String::from_utf8(output.stdout).unwrap();
    assert_eq!(listing.lines().count(), words.len());
    for line in listing.lines() {
        let (name, operands) = line.trim().split_once('\t').unwrap_or((line, ""));
        let only_reads = ["cmp", "cmn", "tst", "teq", "str", "stm", "ldm", "vst", "vld", "msr"];
        let result = operands.split(',').next().filter(|_| !only_reads.iter().any(|start| name.starts_with(start)));
        assert!(result != Some("pc") && !operands.contains("pc}"), "{line}");
        assert!(result != Some("sp") || name.starts_with("bic"), "{line}");
        assert!(!operands.contains("r9") || operands.ends_with("[r9]") || operands.ends_with("[r9, #4]"), "{line}");
        let address = operands.split_once('[').and_then(|(_, rest)| rest.split_once(']')).map_or("", |parts| parts.0);
        assert!(address.split(", ").skip(1).all(|offset| offset.starts_with('#')), "{line}");
    }
}

#[test]
fn an_arm_patch_changes_only_data_and_some_immediates() {
    let (movw, orr, mask, branch) = (0xe300_0001, 0xe381_1001, 0xe3c0_0103, 0xeaff_fffe);
    let old = [movw, orr, mask, branch, arm::DATA_MARKER, movw, 0, 0];
    let allows = |index: usize, word: u32| {
        let mut new = old;
        new[index] = word;
        arm::validate_patch(&bytes(&old), &bytes(&new), FIRST_CODE).is_ok()
    };
    assert!(allows(0, movw | 0xf_0fff) && allows(1, orr | 0xfff) && allows(5, 0xef00_0000));
    assert!(!allows(0, movw | 0xd000) && !allows(1, orr | 0xf_0000));
    assert!(!allows(2, mask - 1) && !allows(3, branch - 1) && !allows(4, NOP));
}
