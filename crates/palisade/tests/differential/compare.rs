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
const CRASH_LIMIT: usize = 12;

/// What builds and runs programs for one architecture.
struct Toolchain {
    triple: &'static str,
    /// The attributes of each processor that can be run, from the plainest up.
    levels: Vec<(&'static str, String)>,
    emulator: &'static str,
    /// A case that has one of these words is left out.
    lacks: &'static [&'static str],
    /// Only one in this many cases is tried.
    stride: usize,
}

/// Palisade compiles the module as it is, and after each of `pipelines`, for each target and level.
pub fn check(name: &str, mut builder: Builder, pipelines: &[&str]) {
    let module = builder.module();
    let only = std::env::var("ONLY").unwrap_or_default();
    for tools in [x86_64(), armv7()].into_iter().filter(|tools| tools.triple.starts_with(&only)) {
        check_on(Folder::new(name, tools), &builder, module.clone(), pipelines);
    }
}

fn x86_64() -> Toolchain {
    use std::arch::is_x86_feature_detected as has;
    let has_v2 = has!("sse4.2") && has!("popcnt");
    let has_v3 = has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("f16c");
    let levels = [Some("x86-64"), has_v2.then_some("x86-64-v2"), has_v3.then_some("x86-64-v3")].into_iter().flatten();
    let levels = levels.map(|cpu| (cpu, format!(r#""target-cpu"="{cpu}""#))).collect();
    Toolchain { triple: "x86_64-unknown-linux-gnu", levels, emulator: "", lacks: &[], stride: 1 }
}

fn armv7() -> Toolchain {
    Toolchain {
        triple: "armv7-unknown-linux-gnueabihf",
        levels: vec![("armv7", r#""target-features"="+armv7-a,+vfp3d16,-neon,-d32""#.to_owned())],
        emulator: "qemu-arm -L /usr/arm-linux-gnueabihf",
        // LLVM takes a 64-bit `lrint` or `lround` from the C library, whose `long` has 32 bits.
        lacks: &["x86_fp80", "fp128", "bfloat", "x half>", "i64 @llvm.lrint", "i64 @llvm.lround"],
        stride: if std::env::var_os("SEED").is_some() { 1 } else { 3 },
    }
}

fn check_on(folder: Folder, builder: &Builder, mut cases: String, pipelines: &[&str]) {
    let tools = &folder.tools;
    let emptied = |case: &str| format!("{}\n  ret i32 0\n}}\n", case.lines().next().unwrap());
    let is_lacking = |text: &str| tools.lacks.iter().any(|word| text.contains(word));
    let callees = builder.callees.split_inclusive("\n}\n").filter(|callee| !is_lacking(callee));
    let callees: String = callees.collect();
    let kept = |(number, case): (usize, &String)| {
        if is_lacking(case) || number % tools.stride != 0 { emptied(case) } else { case.clone() }
    };
    cases = cases.replace(&builder.cases.concat(), &String::from_iter(builder.cases.iter().enumerate().map(kept)));
    cases = cases.split_inclusive('\n').filter(|line| !is_lacking(line)).collect();
    fs::write(folder.path.join("driver.cc"), include_str!("driver.cc")).unwrap();
    folder.run(&format!("clang++-22 --target={} -w -O2 -c driver.cc", tools.triple));
    // On a few rare combinations of types LLVM crashes, or calls a routine that libgcc lacks. Such a case is emptied.
    for attempt in 0.. {
        let built = folder.build_with_llvm(&cases, &callees, &tools.levels[0].1);
        let Err(errors) = built.and_then(|()| folder.link("llvm", "cases.llvm.o callees.llvm.o")) else { break };
        let is_named = |number: &usize| ["'", "\n"].iter().any(|end| errors.contains(&format!("case{number}{end}")));
        let culprits: Vec<usize> = (0..builder.cases.len()).filter(is_named).collect();
        assert!(!culprits.is_empty() && attempt < CRASH_LIMIT, "{errors}");
        for culprit in culprits.into_iter().map(|number| &builder.cases[number]) {
            cases = cases.replace(culprit, &emptied(culprit));
        }
    }
    let expected = folder.run_built("llvm", "");
    assert_eq!(expected.lines().count(), builder.cases.len());
    assert!(!expected.contains("signal"), "a case crashes when LLVM compiles it; see {}", folder.path.display());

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
    for &(level, ref attributes) in &tools.levels {
        // With AVX, vectors are passed differently.
        if level == "x86-64-v3" && !callees.is_empty() {
            folder.build_with_llvm(&cases, &callees, attributes).unwrap();
        }
        folder.write_module(level, &cases, attributes);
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
            folder.write_module(&module, &callees, attributes);
            folder.compile(&module);
            compare(&module, &format!("cases.llvm.o {module}.o"));
        }
    }
    assert!(report.is_empty(), "{report}\nThe modules and programs are in {}", folder.path.display());
    fs::remove_dir_all(&folder.path).unwrap();
}

/// It outlives a failure, for whoever looks into it.
struct Folder {
    path: PathBuf,
    tools: Toolchain,
}

impl Folder {
    fn new(name: &str, tools: Toolchain) -> Self {
        let path =
            Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.{}.{}", tools.triple, std::process::id()));
        fs::create_dir_all(&path).unwrap();
        Self { path, tools }
    }

    fn write_module(&self, name: &str, text: &str, attributes: &str) {
        let text = format!("target triple = \"{}\"\n{text}attributes #0 = {{ {attributes} }}\n", self.tools.triple);
        fs::write(self.path.join(format!("{name}.ll")), text).unwrap();
    }

    fn build_with_llvm(&self, cases: &str, callees: &str, attributes: &str) -> Result<(), String> {
        [("cases", cases), ("callees", callees)].into_iter().try_for_each(|(module, text)| {
            self.write_module(module, text, attributes);
            self.attempt("llc-22", &format!("-O0 -relocation-model=pic -filetype=obj {module}.ll -o {module}.llvm.o"))
                .map(drop)
        })
    }

    fn compile(&self, module: &str) {
        let palisade = std::env::var("PALISADE").unwrap_or_else(|_| env!("CARGO_BIN_EXE_palisade").into());
        self.run_program(&palisade, &format!("compile --verify-each {module}.ll -o {module}.o"));
    }

    fn link(&self, program: &str, objects: &str) -> Result<(), String> {
        let arguments = format!("--target={} driver.o {objects} -latomic -o {program}", self.tools.triple);
        self.attempt("clang++-22", &arguments).map(drop)
    }

    fn link_and_run(&self, program: &str, objects: &str) -> String {
        self.link(program, objects).unwrap_or_else(|errors| panic!("{errors}"));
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
        let command = format!("{} ./{program} {arguments}", self.tools.emulator);
        self.run_program("env", &command)
    }

    fn run(&self, command: &str) {
        let (program, arguments) = command.split_once(' ').unwrap();
        self.run_program(program, arguments);
    }

    fn run_program(&self, program: &str, arguments: &str) -> String {
        self.attempt(program, arguments).unwrap_or_else(|errors| panic!("{errors}"))
    }

    fn attempt(&self, program: &str, arguments: &str) -> Result<String, String> {
        let output = Command::new(program).args(arguments.split_whitespace()).current_dir(&self.path).output();
        let output = output.unwrap_or_else(|error| panic!("{program}: {error}"));
        if output.status.success() {
            return Ok(String::from_utf8(output.stdout).unwrap());
        }
        let errors = String::from_utf8_lossy(&output.stderr);
        Err(format!("in {}: {program} {arguments}: {}\n{errors}", self.path.display(), output.status))
    }
}
