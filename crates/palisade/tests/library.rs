//! Building, inspecting and changing modules from Rust.

use palisade::ext::{Data, Int, Record};
use palisade::ir::*;
use palisade::{ErrorKind, Module, Result, Source};

fn read(text: &'static str) -> Module {
    Module::read(&Source::new("a.ll", text)).unwrap()
}

/// The module's text, which its bitcode must give too.
fn text(module: &Module) -> String {
    let text = module.to_text().unwrap();
    let again = Module::read(&Source::new("a.bc", module.to_bitcode().unwrap())).unwrap().to_text().unwrap();
    assert_eq!(String::from_utf8_lossy(&again), String::from_utf8_lossy(&text));
    String::from_utf8(text).unwrap()
}

#[test]
fn a_loop_is_built() -> Result<()> {
    let mut module = Module::new("");
    let sum = module.add_function("sum", module.function_type(Type::I32, &[Type::PTR, Type::I64]))?;
    module.add_attributes(sum, AttributeSlot::Param(0), "readonly captures(none)")?;
    module.edit(sum, |body| {
        let (entry, again, done) = (body.current_block(), body.add_block("loop"), body.add_block("loop"));
        body.br(again);
        body.move_to_end(again);
        let index = body.phi(Type::I64, &[(body.int(Type::I64, 0), entry)]);
        let total = body.phi(Type::I32, &[(body.int(Type::I32, 0), entry)]);
        let address = body.get_element_ptr(Type::I32, body.param(0), &[index]);
        let item = body.load(Type::I32, address);
        let new_total = body.binary(BinaryOp::Add, total, item);
        let next = body.binary(BinaryOp::Add, index, body.int(Type::I64, 1));
        let more = body.icmp(IntPredicate::Ult, next, body.param(1));
        body.cond_br(more, again, done);
        body.move_to_end(done);
        body.ret(Some(new_total));
        body.add_incoming(index, next, again);
        body.add_incoming(total, new_total, again);
        body.set_flag(address, Flag::InBounds, true);
        body.set_name(index, "i");
        Ok(())
    })?;
    let expected = "define i32 @sum(ptr captures(none) readonly %0, i64 %1) { br label %loop
        loop: %i = phi i64 [0, %2], [%7, %loop]  %3 = phi i32 [0, %2], [%6, %loop]
        %4 = getelementptr inbounds i32, ptr %0, i64 %i  %5 = load i32, ptr %4  %6 = add i32 %3, %5
        %7 = add i64 %i, 1  %8 = icmp ult i64 %7, %1  br i1 %8, label %loop, label %loop.1
        loop.1: ret i32 %6 }";
    assert_eq!(text(&module), text(&read(expected)));
    Ok(())
}

#[test]
fn the_other_instructions_are_built() -> Result<()> {
    let mut module = read("declare fastcc i8 @g(i8 signext) declare void @f(ptr, <2 x float>)");
    let (f, g) = (module.global("f").unwrap(), module.global("g").unwrap());
    module.set_personality(f, Some(module.address_of(g)));
    module.edit(f, |body| {
        let (module, p, v, one) = (body.module(), body.param(0), body.param(1), body.int(Type::I8, 1));
        let (normal, pad, never) = (body.add_block("normal"), body.add_block("pad"), body.add_block("never"));
        let slot = body.alloca(Type::I16, None);
        let store = body.store(one, slot);
        body.set_volatile(store, true);
        body.set_ordering(store, Ordering::Release);
        body.set_alignment(store, 2);
        body.fence(Ordering::SeqCst);
        let old = body.atomic_rmw(RmwOp::Xor, p, one, Ordering::Monotonic);
        let pair = body.cmpxchg(p, old, one, [Ordering::AcqRel, Ordering::Acquire]);
        let won = body.extract_value(pair, &[1])?;
        body.insert_value(pair, one, &[0])?;
        let lane = body.extract_element(v, one);
        let negated = body.fneg(lane);
        let chosen = body.select(won, negated, module.float(0.5f32));
        let with = body.insert_element(v, chosen, one);
        let three = body.shuffle_vector(v, with, module.zero(module.vector_type(Type::I32, 3)));
        let less = body.fcmp(FloatPredicate::Olt, three, three);
        let bits = body.cast(CastOp::BitCast, less, Type::int(3));
        body.freeze(bits);
        body.call_indirect(module.function_type(Type::VOID, &[]), p, &[])?;
        let result = body.invoke(g, &[one], normal, pad)?;
        body.move_to_end(normal);
        body.switch(result, never, &[(one, normal)]);
        body.move_to_end(pad);
        let exception = body.landing_pad(Type::PTR, true, &[]);
        body.resume(exception);
        body.move_to_end(never);
        body.unreachable();
        Ok(())
    })?;
    let expected = "declare fastcc i8 @g(i8 signext) define void @f(ptr, <2 x float>) personality ptr @g {
        alloca i16  store atomic volatile i8 1, ptr %3 release, align 2  fence seq_cst
        atomicrmw xor ptr %0, i8 1 monotonic  cmpxchg ptr %0, i8 %4, i8 1 acq_rel acquire
        extractvalue { i8, i1 } %5, 1  insertvalue { i8, i1 } %5, i8 1, 0  extractelement <2 x float> %1, i8 1
        fneg float %8  select i1 %6, float %9, float 0.5  insertelement <2 x float> %1, float %10, i8 1
        shufflevector <2 x float> %1, <2 x float> %11, <3 x i32> zeroinitializer  fcmp olt <3 x float> %12, %12
        bitcast <3 x i1> %13 to i3  freeze i3 %14  call void %0()
        invoke fastcc i8 @g(i8 signext 1) to label %normal unwind label %pad
        normal: switch i8 %16, label %never [i8 1, label %normal]
        pad: landingpad ptr cleanup  resume ptr %17  never: unreachable }";
    assert_eq!(text(&module), text(&read(expected)));
    Ok(())
}

#[test]
fn a_module_is_inspected() -> Result<()> {
    let module = read(
        r#"%pair = type { i8, i32 }  @g = internal constant %pair { i8 -1, i32 2 }
        define i32 @f(ptr %p) "target-cpu"="x" { %v = load volatile i32, ptr %p, align 2, !note !0  br label %next
        next: %r = call noundef i32 @f(ptr @g)  ret i32 %r }  !0 = !{!"a", null}"#,
    );
    let [g, f] = module.globals().collect::<Vec<_>>()[..] else { panic!("two globals") };
    assert_eq!((module.global_kind(g), module.linkage(g)), (GlobalKind::Constant, Linkage::Internal));
    let pair = TypeKind::Struct { name: Some("pair".into()), fields: vec![Type::I8, Type::I32], packed: false };
    assert_eq!((module.type_kind(module.value_type(g)), module.make_type(pair.clone())?), (pair, module.value_type(g)));
    assert_eq!(module.field_offsets(module.value_type(g)), [0, 4]);
    let members = vec![module.int(Type::I8, 255), module.int(Type::I32, 2)];
    assert_eq!(module.constant_kind(members[0]), Some(ConstantKind::Int(Int::new(8, -1))));
    assert_eq!(module.constant_kind(module.initializer(g).unwrap()), Some(ConstantKind::Aggregate(members)));
    assert_eq!(module.string_attribute(f, "target-cpu").as_deref(), Some("x"));

    let body = module.function(f)?.unwrap();
    let [load, _, call, ret] = body.instructions().collect::<Vec<_>>()[..] else { panic!("four instructions") };
    assert_eq!((load.operation(), load.alignment(), load.is_volatile()), (Operation::Load, Some(2), true));
    assert!(
        matches!(module.metadata_kind(load.attachment("note").unwrap()), MetadataKind::Tuple(all) if all[1].is_none())
    );
    assert_eq!((call.callee(), call.arguments().collect()), (Some(f), vec![module.address_of(g)]));
    assert!(call.has_attribute(AttributeSlot::Result, "noundef") && ret.operands().eq([call.value()]));
    assert_eq!(body.name(body.successors(body.blocks().next().unwrap())[0]), "next");
    Ok(())
}

#[test]
fn instructions_are_replaced() -> Result<()> {
    let mut module = read("define i32 @f(i32 %x) { %a = mul i32 %x, 8  %b = mul i32 %a, 8  ret i32 %b }");
    module.edit(module.global("f").unwrap(), |body| {
        let is_product = |inst: &Instruction| inst.operation() == Operation::Binary(BinaryOp::Mul);
        let products: Vec<_> =
            body.instructions().filter(is_product).map(|inst| (inst.value(), inst.operands().next())).collect();
        for (product, factor) in products {
            body.move_before(product);
            let shift = body.binary(BinaryOp::Shl, factor.unwrap(), body.int(Type::I32, 3));
            body.replace_uses(product, shift);
            body.remove(product);
        }
        Ok(())
    })?;
    assert_eq!(text(&module), text(&read("define i32 @f(i32 %x) { shl i32 %x, 3  shl i32 %1, 3  ret i32 %2 }")));
    Ok(())
}

#[test]
fn a_failed_edit_changes_nothing() {
    let mut module = read("define void @f() { ret void }");
    let before = text(&module);
    let outcome = module.edit(module.global("f").unwrap(), |body| {
        body.unreachable();
        body.extract_value(body.int(Type::I8, 0), &[0])
    });
    assert_eq!((outcome.unwrap_err().message(), text(&module)), ("i8 has no member 0", before));
}

#[test]
fn a_broken_edit_is_an_error_of_the_verifier() {
    let edits: [fn(&mut Editor, &[Value]); 5] = [
        |body, all| body.remove(all[0]),
        |body, all| body.remove(all[1]),
        |body, _| body.remove_block(body.current_block()),
        |body, _| body.blocks().collect::<Vec<_>>().into_iter().for_each(|block| body.remove_block(block)),
        |body, all| body.set_operand(all[0], 0, body.int(Type::I8, 1)),
    ];
    for edit in edits {
        let mut module = read("define i32 @f() { %a = add i32 1, 1  br label %b  b: ret i32 %a }");
        let edited = module.edit(module.global("f").unwrap(), |body| {
            edit(body, &body.instructions().map(Instruction::value).collect::<Vec<_>>());
            Ok(())
        });
        assert_eq!(edited.and_then(|()| module.to_text()).unwrap_err().kind(), ErrorKind::Invalid);
    }
}

#[test]
fn globals_are_added_renamed_and_removed() -> Result<()> {
    let mut module = read("@old = global i8 0  @kept = global i8 1  define ptr @f() { ret ptr @kept }");
    let greeting = module.add_constant("greeting", module.bytes("hi"))?;
    module.add_variable("second", Type::PTR, Some(module.offset_address(module.address_of(greeting), 1)))?;
    assert!(module.rename(greeting, "kept").is_err());
    module.rename(module.global("kept").unwrap(), "new")?;
    module.retain_globals(|module, global| module.name(global) != "old")?;
    let expected = r#"@new = global i8 1  @greeting = private constant [2 x i8] c"hi"
        @second = global ptr getelementptr (i8, ptr @greeting, i64 1)  define ptr @f() { ret ptr @new }"#;
    assert_eq!(text(&module), text(&read(expected)));
    Ok(())
}

#[test]
fn debug_nodes_are_records_too() -> Result<()> {
    let mut module = Module::new("");
    let node = |fields| module.add_metadata(MetadataKind::Node("DIBasicType".into(), fields));
    assert!(node(Record::new().with("size", "large")).is_err() && node(Record::new().with("colour", "red")).is_err());
    let int = node(Record::new().with("size", Data::Number(32)).with("name", "int"))?;
    module.set_named_metadata("types", &[int])?;
    assert_eq!(text(&module), "!types = !{!0}\n\n!0 = !DIBasicType(name: \"int\", size: 32)\n");
    Ok(())
}

#[test]
fn a_target_type_gets_its_size() -> Result<()> {
    let mut module = Module::new("");
    let ty = module.make_type(TypeKind::Target { name: "queue".into(), types: vec![], ints: vec![] })?;
    let array = module.array_type(ty, 2);
    assert!(module.set_target_type_properties(ty, &Record::new().with("layout", array)).is_err());
    assert_eq!(module.size_of(array), None);
    module.set_target_type_properties(ty, &Record::new().with("layout", Type::I32))?;
    assert_eq!(module.size_of(array), Some(8));
    Ok(())
}

#[test]
#[should_panic(expected = "belongs elsewhere")]
fn a_handle_of_another_module_is_caught() {
    Module::new("a").constant_type(Module::new("b").int(Type::I8, 1));
}
