//! Builds a module of cases with LLVM and with Palisade, runs both, and explains any difference.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::builder::Builder;

/// The passes that turn the variables of a program into phis, and its operations into the forms that clang gives.
pub const OPTIMISED: &str = "mem2reg,early-cse,instcombine<no-verify-fixpoint>,simplifycfg";
pub const PROMOTED: &str = "mem2reg";

/// The most differences that are explained for one build.
const REPORT_LIMIT: usize = 3;
const CRASH_LIMIT: usize = 5;

/// Palisade compiles the module as it is, and after each of `pipelines`, for each level that the host can run.
pub fn check(name: &str, mut builder: Builder, pipelines: &[&str]) {
    let folder = Folder::new(name);
    let (mut cases, callees) = (builder.module(), builder.callees);
    fs::write(folder.0.join("driver.cc"), include_str!("driver.cc")).unwrap();
    folder.run("clang++-22 -O2 -c driver.cc");
    // LLVM crashes on a few rare combinations of types. Such a case is emptied.
    for attempt in 0.. {
        let Err(errors) = folder.build_with_llvm(&cases, &callees, "x86-64") else { break };
        let culprit = (0..builder.cases.len()).find(|number| errors.contains(&format!("'@case{number}'")));
        let culprit = &builder.cases[culprit.filter(|_| attempt < CRASH_LIMIT).unwrap_or_else(|| panic!("{errors}"))];
        cases = cases.replace(culprit, &format!("{}\n  ret i32 0\n}}\n", culprit.lines().next().unwrap()));
    }
    let expected = folder.link_and_run("llvm", "cases.llvm.o callees.llvm.o");
    assert_eq!(expected.lines().count(), builder.cases.len());
    assert!(!expected.contains("signal"), "a case crashes when LLVM compiles it; see {}", folder.0.display());

    let mut report = String::new();
    let mut compare = |program: &str, objects: &str| {
        let actual = folder.link_and_run(program, objects);
        let mut lines = actual.lines();
        let wrong = expected.lines().enumerate().filter(|&(_, line)| lines.next() != Some(line));
        let wrong: Vec<usize> = wrong.map(|(number, _)| number).collect();
        if !wrong.is_empty() {
            report += &format!("\n{program} gets these cases wrong: {wrong:?}\n");
        }
        for &number in wrong.iter().take(REPORT_LIMIT) {
            report += &format!("@case{number} {}\n", folder.first_difference(program, number));
        }
    };
    for level in levels() {
        // With AVX, vectors are passed differently.
        if level == "x86-64-v3" && !callees.is_empty() {
            folder.build_with_llvm(&cases, &callees, level).unwrap();
        }
        folder.write_module(level, &cases, level);
        folder.compile(level);
        compare(level, &format!("{level}.o callees.llvm.o"));
        for (index, passes) in pipelines.iter().enumerate() {
            let module = format!("{level}.opt{index}");
            folder.run(&format!("opt-22 -passes={passes} -S {level}.ll -o {module}.ll"));
            folder.compile(&module);
            compare(&module, &format!("{module}.o callees.llvm.o"));
        }
        if !callees.is_empty() {
            let module = format!("{level}.callees");
            folder.write_module(&module, &callees, level);
            folder.compile(&module);
            compare(&module, &format!("cases.llvm.o {module}.o"));
        }
    }
    assert!(report.is_empty(), "{report}\nThe modules and programs are in {}", folder.0.display());
    fs::remove_dir_all(&folder.0).unwrap();
}

fn levels() -> impl Iterator<Item = &'static str> {
    use std::arch::is_x86_feature_detected as has;
    let has_v2 = has!("sse4.2") && has!("popcnt");
    let has_v3 = has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("f16c");
    [Some("x86-64"), has_v2.then_some("x86-64-v2"), has_v3.then_some("x86-64-v3")].into_iter().flatten()
}

/// It outlives a failure, for whoever looks into it.
struct Folder(PathBuf);

impl Folder {
    fn new(name: &str) -> Self {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.{}", std::process::id()));
        fs::create_dir_all(&path).unwrap();
        Self(path)
    }

    fn write_module(&self, name: &str, text: &str, cpu: &str) {
        let text = format!("{text}attributes #0 = {{ \"target-cpu\"=\"{cpu}\" }}\n");
        fs::write(self.0.join(format!("{name}.ll")), text).unwrap();
    }

    fn build_with_llvm(&self, cases: &str, callees: &str, cpu: &str) -> Result<(), String> {
        [("cases", cases), ("callees", callees)].into_iter().try_for_each(|(module, text)| {
            self.write_module(module, text, cpu);
            self.attempt("llc-22", &format!("-O0 -relocation-model=pic -filetype=obj {module}.ll -o {module}.llvm.o"))
                .map(drop)
        })
    }

    fn compile(&self, module: &str) {
        let palisade = std::env::var("PALISADE").unwrap_or_else(|_| env!("CARGO_BIN_EXE_palisade").into());
        self.run_program(&palisade, &format!("compile --verify-each {module}.ll -o {module}.o"));
    }

    fn link_and_run(&self, program: &str, objects: &str) -> String {
        self.run(&format!("clang++-22 driver.o {objects} -latomic -o {program}"));
        self.run_built(program, "")
    }

    fn first_difference(&self, program: &str, case: usize) -> String {
        let [expected, actual] = ["llvm", program].map(|program| self.run_built(program, &case.to_string()));
        let Some((expected, actual)) = expected.lines().zip(actual.lines()).find(|(a, b)| a != b) else {
            return "differs only after other cases have run".to_owned();
        };
        let Some(((call, expected), (_, actual))) = expected.split_once(": ").zip(actual.split_once(": ")) else {
            return format!("ends with {actual}");
        };
        let mut words = (0..).step_by(8).zip(expected.split(' ').zip(actual.split(' ')));
        words.find(|(_, (a, b))| a != b).map_or(format!("with {call} gives another length"), |(offset, (a, b))| {
            format!("with {call} writes {b} at offset {offset}, and not {a}")
        })
    }

    fn run_built(&self, program: &str, arguments: &str) -> String {
        self.run_program(self.0.join(program).to_str().unwrap(), arguments)
    }

    fn run(&self, command: &str) {
        let (program, arguments) = command.split_once(' ').unwrap();
        self.run_program(program, arguments);
    }

    fn run_program(&self, program: &str, arguments: &str) -> String {
        self.attempt(program, arguments).unwrap_or_else(|errors| panic!("{errors}"))
    }

    fn attempt(&self, program: &str, arguments: &str) -> Result<String, String> {
        let output = Command::new(program).args(arguments.split_whitespace()).current_dir(&self.0).output();
        let output = output.unwrap_or_else(|error| panic!("{program}: {error}"));
        if output.status.success() {
            return Ok(String::from_utf8(output.stdout).unwrap());
        }
        let errors = String::from_utf8_lossy(&output.stderr);
        Err(format!("in {}: {program} {arguments}: {}\n{errors}", self.0.display(), output.status))
    }
}
