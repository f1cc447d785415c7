//! Over random class hierarchies, each lowered test is true for exactly the members of its set, at every byte in and
//! around the tables. `SEED=N` tries other hierarchies.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use fastrand::Rng;

const PALISADE: &str = env!("CARGO_BIN_EXE_palisade");
const ROUNDS: u64 = 6;
const UNITS: [&str; 3] = ["0.ll", "1.ll", "2.ll"];

/// Each makes `program` from the units and `driver.o`.
const MODES: [&str; 5] = [
    "$P compile --verify-each --whole-program $UNITS -o all.o && clang-22 driver.o all.o -o program",
    "$P link $UNITS -o all.bc && $P opt -p lower-bitsets --tight-bitsets all.bc -o all.ll && $P cc -w driver.o all.ll -o program",
    "for u in $UNITS; do $P compile $u; done && $P cc driver.o 0.o 1.o 2.o -o program",
    "for u in $UNITS; do $P compile $u; done && ar rc a.a 1.o 2.o && $P cc -fuse-ld=lld driver.o 0.o a.a -o program",
    "for u in $UNITS; do $P compile --cfi=strict $u; done && $P cc -no-pie driver.o 2.o 1.o 0.o -o program",
];

struct Class {
    size_bytes: u64,
    align_bytes: u64,
    unit: usize,
    /// The classes that its objects can be used as, each with the offset of its address point.
    points: BTreeSet<(usize, u64)>,
}

/// A first base shares its table with the class. Each further one has a table after that.
fn hierarchy(rng: &mut Rng) -> Vec<Class> {
    // Tables of bytes are no vtables, but reach the shifts that vtables do not.
    let slot_bytes = if rng.u8(..4) == 0 { 1 } else { 8 };
    let mut classes: Vec<Class> = Vec::new();
    for index in 0..rng.usize(10..40) {
        let (mut points, mut size_bytes) = (BTreeSet::from([(index, 2 * slot_bytes)]), 0);
        for _ in 0..rng.choice([0, 1, 1, 1, 1, 2, 3]).unwrap().min(index) {
            let base = &classes[rng.usize(..index)];
            if size_bytes + base.size_bytes < 600 {
                points.extend(base.points.iter().map(|&(class, offset)| (class, size_bytes + offset)));
                size_bytes += base.size_bytes;
            }
        }
        size_bytes = size_bytes.max(2 * slot_bytes) + rng.u64(..5) * slot_bytes;
        let align_bytes = slot_bytes << rng.choice([0, 0, 0, 1, 3]).unwrap();
        classes.push(Class { size_bytes, align_bytes, unit: rng.usize(..UNITS.len()), points });
    }
    classes
}

/// Sets with an even number are constants, and the others are types. One more set than there are classes is empty.
fn unit(classes: &[Class], unit: usize) -> String {
    let mut text = String::from("declare i1 @llvm.bitset.test(ptr, ptr)\ndeclare i1 @llvm.type.test(ptr, metadata)\n");
    text += "declare void @llvm.trap()\n";
    let own = || classes.iter().enumerate().filter(|row| row.1.unit == unit);
    for (index, &Class { size_bytes, align_bytes, ref points, .. }) in own() {
        let contents = format!("\\{:02X}", index + 1).repeat(size_bytes as usize);
        _ = write!(text, "@table{index} = constant [{size_bytes} x i8] c\"{contents}\", align {align_bytes}");
        for (set, offset) in points.iter().filter(|point| point.0 % 2 == 1) {
            _ = write!(text, ", !type !{{i64 {offset}, !\"_ZTS3C{set:02}\"}}");
        }
        text += "\n";
    }
    for set in 0..=classes.len() {
        let points = own().flat_map(|(index, class)| class.points.iter().map(move |point| (index, point)));
        let members = points.filter(|row| row.1.0 == set);
        let members = Vec::from_iter(
            members.map(|(index, point)| format!("ptr getelementptr (i8, ptr @table{index}, i64 {})", point.1)),
        );
        let test = if set % 2 == 0 {
            _ = writeln!(
                text,
                "@set{set} = appending bitset constant [{} x ptr] [{}]",
                members.len(),
                members.join(", ")
            );
            format!("%is = call i1 @llvm.bitset.test(ptr %p, ptr @set{set})")
        } else {
            format!("%is = call i1 @llvm.type.test(ptr %p, metadata !\"_ZTS3C{set:02}\")")
        };
        if set % UNITS.len() == unit {
            _ = writeln!(text, "define zeroext i1 @test{set}(ptr %p) {{\n{test}\nret i1 %is\n}}");
            let branch = "br i1 %is, label %yes, label %no\nyes:\nret void\nno:\ncall void @llvm.trap()\nunreachable";
            _ = writeln!(text, "define void @check{set}(ptr %p) {{\n{test}\n{branch}\n}}");
        }
    }
    if unit == 0 { text + &facts(classes) } else { text }
}

/// What `driver.c` compares the answers with.
fn facts(classes: &[Class]) -> String {
    let mut text = String::new();
    for index in (0..classes.len()).filter(|&index| classes[index].unit != 0) {
        _ = writeln!(text, "@table{index} = external constant i8");
    }
    for set in (0..=classes.len()).filter(|set| set % UNITS.len() != 0) {
        _ = writeln!(text, "declare zeroext i1 @test{set}(ptr)\ndeclare void @check{set}(ptr)");
    }
    let mut list = |name: &str, rows: Vec<String>| {
        let (ty, count) = ("{ ptr, ptr, i64 }", rows.len() + 1);
        let rows: String = rows.iter().map(|row| format!("{ty} {{ {row} }}, ")).collect();
        _ = writeln!(text, "@{name} = constant [{count} x {ty}] [{rows}{ty} zeroinitializer]");
    };
    let numbered = || classes.iter().enumerate();
    let table = |(index, class): (usize, &Class)| {
        format!("ptr @table{index}, ptr inttoptr (i64 {} to ptr), i64 {}", class.align_bytes, class.size_bytes)
    };
    list("tables", numbered().map(table).collect());
    list("sets", (0..=classes.len()).map(|set| format!("ptr @test{set}, ptr @check{set}, i64 0")).collect());
    let points = numbered().flat_map(|(index, class)| class.points.iter().map(move |point| (index, point)));
    list(
        "members",
        points.map(|(index, (set, offset))| format!("ptr @table{index}, ptr @test{set}, i64 {offset}")).collect(),
    );
    text
}

fn shell(folder: &Path, script: &str) -> Result<String, String> {
    let mut command = Command::new("sh");
    let output = command
        .args(["-ec", script])
        .current_dir(folder)
        .env("P", PALISADE)
        .env("UNITS", UNITS.join(" "))
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() { Ok(text) } else { Err(format!("`{script}` ended with {}: {text}", output.status)) }
}

#[test]
fn a_test_is_true_for_exactly_the_members() {
    let first: u64 = env::var("SEED").map_or(0, |seed| seed.parse().expect("SEED is a number"));
    let folder = tempfile::tempdir().unwrap();
    let run = |script: &str| shell(folder.path(), script);
    fs::write(folder.path().join("driver.c"), include_str!("driver.c")).unwrap();
    run("clang-22 -O1 -c driver.c").unwrap();
    let mut layouts = String::new();
    for seed in first * ROUNDS..(first + 1) * ROUNDS {
        let classes = hierarchy(&mut Rng::with_seed(seed));
        UNITS
            .iter()
            .enumerate()
            .for_each(|(index, name)| fs::write(folder.path().join(name), unit(&classes, index)).unwrap());
        let expected: usize = classes.iter().map(|class| class.points.len()).sum();
        for mode in MODES {
            let outcome = run(&format!(
                "rm -f a.a program; {mode}; ./program {}",
                if mode.contains("--cfi") { "checks" } else { "" }
            ));
            assert!(
                outcome.as_ref().is_ok_and(|text| text.ends_with(&format!("accepted {expected}\n"))),
                "round {seed}: {outcome:?}"
            );
        }
        layouts += &run("$P opt -p lower-bitsets --print-bitsets all.bc -o all.ll").unwrap();
    }
    for form in ["false", "compare", "range", "immediate", "byte array"] {
        assert!(layouts.contains(&format!("test: {form}")), "no set has the form `{form}`");
    }
}
