//! Rust types as classes of metadata and instructions.

use std::process::Command;

use palisade::ext::{Context, Data, Fault, InstructionClass, Int, MetadataClass, Record, Structured};
use palisade::ir::{Instruction, Metadata, Type};
use palisade::{Compiler, ErrorKind, Module, Result, Source};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Clone, Debug, PartialEq, MetadataClass)]
#[ext(name = "everything")]
struct Everything {
    #[ext(bits = 200)]
    wide: u128,
    #[ext(bits = 3)]
    small: Vec<i8>,
    ratio: f32,
    #[ext(rename = "type")]
    element: Type,
    next: Option<Metadata>,
    #[ext(default = Some(7))]
    limit: Option<u8>,
    corners: [Point; 2],
    name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, MetadataClass)]
#[ext(name = "point")]
struct Point {
    #[ext(range = -9..=9)]
    x: i32,
}

/// It has the name of `Point`, and is not `Point`.
#[derive(Debug, MetadataClass)]
#[ext(name = "point")]
struct Impostor {}

#[derive(Debug, PartialEq, InstructionClass)]
#[ext(name = "scale", verify = Self::check, meaning_with = Self::text)]
struct Scale {
    by: i8,
}

impl Scale {
    fn check(&self, instruction: Instruction<'_>) -> Result<(), Fault> {
        if instruction.arguments().count() == 1 { Ok(()) } else { Err("expected one operand".into()) }
    }

    fn text(&self, instruction: Instruction<'_>) -> String {
        let ty = instruction.function().module().type_name(instruction.ty());
        format!("define {ty} @scale({ty} %x) {{ %r = mul {ty} %x, {}  ret {ty} %r }}", self.by)
    }
}

#[derive(InstructionClass)]
#[ext(name = "offset", meaning = "define i32 @offset(i32 %x, i32 %by) { %r = add i32 %x, %by  ret i32 %r }")]
struct Offset {
    #[ext(default = 1)]
    by: i32,
}

fn context() -> Context {
    let mut context = Context::new();
    context.register::<Everything>().unwrap();
    context.register::<Point>().unwrap();
    context.register_instruction::<Scale>().unwrap();
    context.register_instruction::<Offset>().unwrap();
    context
}

fn error_in(text: &'static str) -> String {
    context().read(&Source::new("a.ll", text)).unwrap().verify().unwrap_err().to_string()
}

#[test]
fn the_first_module_freezes_the_registry() {
    let mut context = Context::new();
    context.register::<Point>().unwrap();
    assert!(context.register::<Impostor>().unwrap_err().message().contains("registered twice"));
    drop(context.new_module("a"));
    assert!(context.register::<Everything>().unwrap_err().message().contains("frozen"));
}

#[test]
fn downcasts_are_checked() -> Result<()> {
    let (context, text) = (context(), "!n = !{!point { x: i32 1 }, !other { x: i32 1 }, !point {}}");
    let module = context.read(&Source::new("a.ll", text))?;
    let [point, generic, broken] = module.named_metadata("n")[..] else { panic!("three nodes") };
    assert_eq!(module.downcast(point), Some(&Point { x: 1 }));
    assert_eq!((module.class_of(point), module.class_of(generic)), (context.metadata_class("point"), None));
    assert_ne!(context.metadata_class("point"), context.metadata_class("everything"));
    assert!(module.downcast::<Everything>(point).is_none() && module.downcast::<Impostor>(point).is_none());
    assert!(module.downcast::<Point>(generic).is_none() && module.downcast::<Point>(broken).is_none());
    assert_eq!(module.add_node(Impostor {}).unwrap_err().kind(), ErrorKind::Usage);
    assert!(module.add_node(Point { x: 10 }).is_err());
    Ok(())
}

#[test]
fn faults_name_the_field_and_its_place() {
    assert_eq!(error_in("!n = !{!point { x: i32 10 }}"), "a.ll:1:17: in !point: x: 10 is outside -9..=9");
    assert_eq!(
        error_in("!n = !{!point { X: i32 1 }}"),
        "a.ll:1:17: in !point: there is no field `X`; did you mean `x`?"
    );
    assert_eq!(
        error_in("define void @f() { ret void, !a !point {} }"),
        "a.ll:1:33: in !point: the field `x` is missing"
    );
    assert_eq!(
        error_in("define void @f() { ext void @scale() { by: i8 1 } ret void }"),
        "a.ll:1:20: in @f: in @scale: expected one operand"
    );
}

#[test]
fn instructions_compile_to_their_meanings() -> Result<()> {
    let mut module = context().new_module("a");
    let main = module.add_function("main", module.function_type(Type::I32, &[Type::I32]))?;
    module.edit(main, |body| {
        let thrice = body.ext(&Scale { by: 3 }, Type::I32, &[body.param(0)])?;
        let more = body.ext(&Offset { by: 4 }, Type::I32, &[thrice])?;
        let by_default = body.generic_ext("offset", &Record::new(), Type::I32, &[more])?;
        let result = body.ext(&Scale { by: 5 }, Type::I32, &[by_default])?;
        body.ret(Some(result));
        assert_eq!(body.instruction(thrice).unwrap().downcast(), Some(Scale { by: 3 }));
        assert_eq!(body.instruction(more).unwrap().downcast::<Scale>(), None);
        assert_eq!(body.instruction(by_default).unwrap().complete_constants(), Some(Record::new().with("by", 1)));
        Ok(())
    })?;
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.o"), Compiler::new().compile(&mut module)?.object()?).unwrap();
    assert!(Command::new("clang-22").arg("a.o").current_dir(&folder).status().unwrap().success());
    assert_eq!(Command::new(folder.path().join("a.out")).status().unwrap().code(), Some((3 + 4 + 1) * 5));
    Ok(())
}

#[test]
fn a_number_that_does_not_fit_is_never_cut() {
    use palisade::ext::support::Integer;
    assert!(4u8.to_bits(2).is_err() && 2i8.to_bits(2).is_err() && (-2i8).to_bits(2).is_ok());
    assert!(u8::from_bits(&Data::Int(Int::new(16, 256)), 16).is_err());
    assert_eq!(u128::from_data(&u128::MAX.to_data().unwrap()), Ok(u128::MAX));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 40, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_object_survives_every_form(
        wide: u128, small in prop::collection::vec(-4..4i8, 0..4), ratio in -1e9..1e9f32, limit: Option<u8>, name: String,
    ) {
        let corners = [Point { x: -9 }, Point { x: 9 }];
        let mut object = Everything { wide, small, ratio, element: Type::DOUBLE, next: None, limit, corners, name };
        let context = context();
        let mut module = context.new_module("a");
        let node = module.add_distinct_node(object.clone())?;
        module.set_node(node, Everything { next: Some(node), ..object.clone() })?;
        module.set_named_metadata("n", &[node])?;
        let (text, bitcode) = (module.to_text()?, module.to_bitcode()?);
        module.lower_extensions()?;
        for bytes in [text, bitcode, module.to_bitcode()?] {
            let mut back = Module::link(&[context.read(&Source::new("b", bytes))?])?.module;
            back.raise_extensions()?;
            object.next = back.named_metadata("n").pop();
            prop_assert_eq!(back.downcast(object.next.unwrap()), Some(&object));
        }
    }
}
