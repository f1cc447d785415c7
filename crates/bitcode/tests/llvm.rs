//! Compares the reader and the writer with LLVM's own tools, on the files in `cases`.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Arc;

use palisade_ir::Module;

#[test]
fn llvm_bitcode_survives_as_bitcode_and_as_text() {
    for case in cases("plain") {
        assert_survives(&assemble(&std::fs::read(&case).unwrap()), &case);
    }
}

#[test]
fn text_becomes_the_bitcode_that_llvm_makes_of_it() {
    for case in cases("plain") {
        let text = std::fs::read(&case).unwrap();
        assert_same(&write(&parse(&text)), &assemble(&text), &case);
    }
}

#[test]
fn bitcode_of_each_release_of_clang_survives() {
    let source = case("old/program.cpp");
    for clang in ["clang-14", "clang-19", "clang-22"] {
        let compile = |level, form| tool(clang, &[level, form, "-g", "-c", "-o-", source.to_str().unwrap()], b"");
        for level in ["-O0", "-O2"] {
            assert_survives(&compile(level, "-emit-llvm"), Path::new(&format!("{clang} {level}")));
        }
        // Upgraded intrinsics have other hashes, which renumbers the entries of a summary.
        let summaries = |bitcode: &[u8]| -> Vec<String> {
            let lines = disassemble(bitcode).into_iter().filter(|line| line.contains("summaries: "));
            let unnumbered = |piece: &str| piece.trim_start_matches(|c: char| c.is_ascii_digit()).to_owned();
            lines.map(|line| line.split('^').map(unnumbered).collect()).collect()
        };
        for form in ["-flto=thin", "-flto=full"] {
            let bitcode = compile("-O2", form);
            let (module, expected) = (read(&bitcode), summaries(&bitcode));
            assert!(!expected.is_empty());
            assert_eq!(summaries(&write(&module)), expected, "{clang} {form}");
            assert_eq!(summaries(&assemble(print(&module).as_bytes())), expected, "{clang} {form}");
        }
    }
}

#[test]
fn the_wrapper_header_is_skipped() {
    let wrapped = assemble(b"target triple = \"x86_64-apple-macosx14.0.0\"\n@answer = global i32 42\n");
    assert_eq!(wrapped[..4], [0xde, 0xc0, 0x17, 0x0b]);
    assert!(palisade_bitcode::is_bitcode(&wrapped));
    assert!(print(&read(&wrapped)).contains("@answer = global i32 42"));
}

#[test]
fn the_forms_of_llvm_14_are_upgraded() {
    let source = std::fs::read(case("old/llvm14.ll")).unwrap();
    let bitcode =
        tool("clang-14", &["-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o-", "-xir", "-"], &source);
    let text = print(&read(&bitcode));
    assemble(text.as_bytes());
    for piece in [
        "-i64:64-i128:128-f80:128-",
        "@list = global %outer { ptr @list }",
        "@start = global ptr @text",
        "@reads(ptr captures(none) readonly)",
        "memory(argmem: read)",
        "@hidden(<1 x i64>)",
        "call void @llvm.lifetime.start.p0(ptr %slot)",
        "call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %p",
        "%0 = icmp ne ptr @weak, null",
        "%1 = mul i64 ptrtoint (ptr @weak to i64), 3",
        "\"r,!X\"(i32 1)",
        "!{i32 8, !\"PIC Level\", i32 2}",
    ] {
        assert!(text.contains(piece), "no `{piece}` in\n{text}");
    }
}

#[test]
fn structured_data_survives_and_llvm_refuses_it() {
    for case in cases("extended") {
        let module = parse(&std::fs::read(&case).unwrap());
        let bitcode = write(&module);
        assert_eq!(print(&read(&bitcode)), print(&module));
        let refusal = run("llvm-dis-22", &["-o=-"], &bitcode);
        assert!(!refusal.status.success() && String::from_utf8_lossy(&refusal.stderr).contains("epoch"));
    }
}

#[test]
fn the_bytes_depend_on_neither_threads_nor_the_order_of_reading() {
    for case in cases("plain") {
        let bitcode = assemble(&std::fs::read(&case).unwrap());
        let backwards = palisade_bitcode::read(Arc::new(bitcode.clone())).unwrap();
        backwards.globals.ids().rev().for_each(|global| drop(backwards.body(global)));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
        assert_eq!(pool.install(|| write(&backwards)), write(&read(&bitcode)), "{case:?}");
    }
}

fn case(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name)
}

fn cases(folder: &str) -> Vec<PathBuf> {
    let paths: Vec<_> = case(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    paths
}

fn parse(text: &[u8]) -> Module {
    palisade_text::read(Arc::new(text.to_vec())).unwrap()
}

fn print(module: &Module) -> String {
    String::from_utf8(palisade_text::write(module).unwrap()).unwrap()
}

fn read(bitcode: &[u8]) -> Module {
    let module = palisade_bitcode::read(Arc::new(bitcode.to_vec())).unwrap();
    palisade_verify::verify(&module).unwrap();
    module
}

fn write(module: &Module) -> Vec<u8> {
    palisade_bitcode::write(module).unwrap()
}

fn assert_survives(bitcode: &[u8], case: &Path) {
    let module = read(bitcode);
    assert_same(&write(&module), bitcode, case);
    assert_same(&assemble(print(&module).as_bytes()), bitcode, case);
}

fn assert_same(actual: &[u8], expected: &[u8], case: &Path) {
    let (actual, expected) = (disassemble(actual), disassemble(expected));
    actual.iter().zip(&expected).for_each(|(actual, expected)| assert_eq!(actual, expected, "{case:?}"));
    assert_eq!(actual.len(), expected.len(), "{case:?}");
}

/// What LLVM prints, with attribute groups spelt out. The declarations of intrinsics are left out, because LLVM
/// moves those that it upgrades; and so are use-list orders, comments, and the hash of the file's own bytes.
fn disassemble(bitcode: &[u8]) -> Vec<String> {
    let text = String::from_utf8(tool("llvm-dis-22", &["-o=-"], bitcode)).unwrap();
    let groups: HashMap<_, _> =
        text.lines().filter_map(|line| line.strip_prefix("attributes ")?.split_once(" = ")).collect();
    let is_ignored = |line: &str| {
        ["attributes ", "source_filename", ";", "uselistorder"].iter().any(|start| line.trim().starts_with(start))
            || (line.starts_with("declare ") && line.contains(" @llvm."))
            || line.is_empty()
    };
    let spell_out = |line: &str| {
        let words = line.split("; preds").next().unwrap();
        let words = if line.contains("module: (path: \"<stdin>\"") { "" } else { words }.split_whitespace();
        words.map(|word| *groups.get(word.trim_end_matches(',')).unwrap_or(&word)).collect::<Vec<_>>().join(" ")
    };
    text.lines().filter(|line| !is_ignored(line)).map(spell_out).collect()
}

fn assemble(text: &[u8]) -> Vec<u8> {
    tool("llvm-as-22", &["-o=-"], text)
}

fn tool(program: &str, arguments: &[&str], input: &[u8]) -> Vec<u8> {
    let output = run(program, arguments, input);
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Each of the tools reads all of its input before it writes.
fn run(program: &str, arguments: &[&str], input: &[u8]) -> Output {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}
