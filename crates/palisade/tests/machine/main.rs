//! The interface for machine passes, and the examples that use it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};

use palisade::machine::{AreaKind, Argument, Cursor, Function, InstructionKind, Pass, Stage};
use palisade::{Architecture, Compiler, ErrorKind, Module, Result, Source};

const CALLER: &str = "\
declare void @use(ptr)
define void @caller() \"role\"=\"test\" {
  %buffer = alloca [1000 x i8]
  call void @use(ptr %buffer)
  ret void
}";

/// A pass made of its parts.
struct Closure<Run>(&'static str, Stage, Run);

impl<Run: Fn(&mut Function) -> Result<bool> + Send + Sync + 'static> Pass for Closure<Run> {
    fn name(&self) -> &'static str {
        self.0
    }

    fn stage(&self) -> Stage {
        self.1
    }

    fn run(&self, function: &mut Function) -> Result<bool> {
        self.2(function)
    }
}

fn pass(run: impl Fn(&mut Function) -> Result<bool> + Send + Sync + 'static) -> impl Pass {
    Closure("mine", Stage::After("peephole"), run)
}

fn listing(compiler: Compiler) -> Result<String> {
    compiler.compile(&mut Module::read(&Source::new("caller.ll", CALLER))?)?.listing()
}

fn output(command: &mut Command) -> String {
    let output = command.output().expect("the program starts");
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn beside(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/machine").join(name)
}

/// Builds `subject.cc` with `hook.c`, and runs it.
fn run_subject(compiler: Compiler, level: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let clang = || Command::new("clang++-22");
    let text = output(clang().args([level, "-g", "-w", "-S", "-emit-llvm", "-o-"]).arg(beside("subject.cc")));
    let mut module = Module::read(&Source::new("subject.ll", text)).unwrap();
    fs::write(folder.path().join("subject.o"), compiler.compile(&mut module).unwrap().object().unwrap()).unwrap();
    output(clang().current_dir(&folder).args(["subject.o", "-x", "c"]).arg(beside("hook.c")));
    output(&mut Command::new(folder.path().join("a.out")))
}

fn meddle(mut cursor: Cursor, rax: palisade::machine::Register) -> Result<()> {
    cursor.count("counted")?;
    cursor.call("hook", &[Argument::Number(-7), Argument::ThisFunction])?;
    cursor.encoded(&[0x31, 0xc0], &[rax])?;
    cursor.free_registers().into_iter().try_for_each(|register| cursor.zero_register(register))
}

#[test]
fn code_can_go_anywhere_without_harm() {
    let everywhere = |function: &mut Function| {
        let rax = function.register("rax").unwrap();
        for block in function.blocks() {
            for instruction in function.instructions(block) {
                meddle(function.before(instruction), rax)?;
                meddle(function.after(instruction), rax)?;
            }
        }
        Ok(true)
    };
    for level in ["-O0", "-O2"] {
        let expected = run_subject(Compiler::new(), level).replace("not hooked", "hooked");
        for stage in [Stage::After("frame"), Stage::Before("sandbox")] {
            assert_eq!(run_subject(Compiler::new().add_pass(Closure("mine", stage, everywhere)), level), expected);
        }
    }
}

#[test]
fn a_pass_sees_calls_and_the_frame() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let notes = seen.clone();
    let look = move |function: &mut Function| {
        assert_eq!((function.name(), function.attribute("role")), ("caller".into(), Some("test".into())));
        let [block] = function.blocks()[..] else { panic!("the function has one block") };
        let buffer = function.frame().into_iter().find(|area| area.kind == AreaKind::Variable).unwrap();
        assert_eq!(buffer.range.end - buffer.range.start, 1000);
        for instruction in function.instructions(block) {
            notes.lock().unwrap().push(instruction.kind());
            if instruction.kind() == InstructionKind::Call {
                assert_eq!(function.callee(instruction).unwrap(), "use");
                assert_eq!(function.reads(instruction), [function.register("rdi").unwrap()]);
                function.before(instruction).zero_stack(buffer.range.clone())?;
                function.after(instruction).assembly("rdpid %rcx", &[])?;
            }
        }
        Ok(true)
    };
    let code = listing(Compiler::new().add_pass(pass(look))).unwrap();
    let order = ["movups", "jne", "call use", "rdpid rcx", "ret"].map(|text| code.find(text).expect(text));
    assert!(order.is_sorted(), "{code}");
    use InstructionKind::*;
    assert_eq!(*seen.lock().unwrap(), [Prologue, Other, Call, Epilogue, Return]);
}

#[test]
fn passes_take_their_places_in_order() {
    let idle = |name, stage| Closure(name, stage, |_: &mut Function| Ok(false));
    let compiler =
        Compiler::new().add_pass(idle("b", Stage::After("place"))).add_pass(idle("c", Stage::After("place")));
    let passes = compiler.add_pass(idle("a", Stage::Before("b"))).passes().unwrap();
    let names: Vec<_> = passes.iter().map(|pass| pass.name).skip_while(|&name| name != "place").take(5).collect();
    assert_eq!(names, ["place", "a", "b", "c", "copy-tails"]);
    for (name, stage) in [
        ("a", Stage::Before("frame")),
        ("a", Stage::After("sandbox")),
        ("a", Stage::After("?")),
        ("nop", Stage::After("frame")),
    ] {
        assert_eq!(listing(Compiler::new().add_pass(idle(name, stage))).unwrap_err().kind(), ErrorKind::Usage);
    }
}

#[test]
fn mistakes_are_errors_that_name_the_pass() {
    let fault = |run: fn(&mut Function) -> Result<bool>| listing(Compiler::new().add_pass(pass(run))).unwrap_err();
    let faults = [
        (fault(|function| function.at_entry().no_op().map(|()| false)), "says that it changed nothing"),
        (fault(|function| function.at_entry().zero_stack(-32..-16).map(|()| true)), "no frame"),
        (fault(|function| function.at_entry().count("").map(|()| true)), "cannot name a symbol"),
        (
            fault(|function| {
                let rbx = function.register("rbx").unwrap();
                function.at_entry().zero_register(rbx).map(|()| true)
            }),
            "rbx is not free",
        ),
    ];
    for (fault, cause) in faults {
        assert!(fault.message().starts_with("in @caller: pass `mine`") && fault.message().contains(cause), "{fault}");
    }
}

#[test]
fn a_pass_can_refuse_a_target() {
    struct OnlyArm;
    impl Pass for OnlyArm {
        fn name(&self) -> &'static str {
            "only-arm"
        }

        fn supports(&self, architecture: Architecture) -> bool {
            architecture == Architecture::Armv7
        }

        fn run(&self, _: &mut Function) -> Result<bool> {
            Ok(false)
        }
    }
    let error = listing(Compiler::new().add_pass(OnlyArm)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert_eq!(error.message(), "in @caller: pass `only-arm`: x86_64 is not supported");
}

/// `cargo test` builds the examples, unless it is told to run only some tests.
fn example(name: &str) -> Command {
    let path = Path::new(env!("CARGO_BIN_EXE_palisade")).with_file_name("examples").join(name);
    assert!(path.exists(), "run `cargo build --examples` first");
    Command::new(path)
}

#[test]
fn the_no_op_example_is_the_whole_command_line() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("caller.ll"), CALLER).unwrap();
    assert!(output(example("no_op").arg("passes")).contains("\nno-op-inserter "));
    let options = ["compile", "caller.ll", "--emit=asm", "--time-passes", "--print-after=no-op-inserter"];
    let text = output(example("no_op").current_dir(&folder).args(options));
    for part in ["caller:\n\tnop\n", "; @caller after no-op-inserter\n", "\nno-op-inserter  "] {
        assert!(text.contains(part), "{part} is not in:\n{text}");
    }
}

#[test]
fn the_call_counter_example_counts() {
    let folder = tempfile::tempdir().unwrap();
    let program = "#include <stdio.h>\n#include <stdint.h>\n\
        volatile uint64_t direct_calls, indirect_calls;\n\
        __attribute__((noinline)) void step(void) { __asm__ volatile(\"\"); }\n\
        void (*volatile pointer)(void) = step;\n\
        int main(void) {\n\
          for (int i = 0; i < 5; i++) { step(); step(); pointer(); }\n\
          printf(\"%d %d\", (int)direct_calls, (int)indirect_calls);\n\
        }\n";
    fs::write(folder.path().join("program.c"), program).unwrap();
    output(example("call_counter").current_dir(&folder).args(["cc", "-O2", "program.c"]));
    assert_eq!(output(&mut Command::new(folder.path().join("a.out"))), "10 5");
}
