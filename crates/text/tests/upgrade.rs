//! What older versions of LLVM wrote reads as what LLVM 22 would write.

mod common;

use common::reprint;

#[track_caller]
fn same(old: &str, new: &str) {
    assert_eq!(reprint(old).unwrap(), reprint(new).unwrap());
}

/// Compares the bodies of a function, whatever else the upgrade declares.
#[track_caller]
fn same_body(context: &str, old: &str, new: &[&str]) {
    let printed = reprint(format!("define void @f(i8* %p, i32 %n) {{ {old} ret void }} {context}")).unwrap();
    let body: Vec<_> = printed.lines().filter(|line| line.starts_with(' ')).map(str::trim).collect();
    assert_eq!(body, [new, &["ret void"]].concat());
}

#[test]
fn typed_pointers() {
    same(
        "%s = type { %s*, i8 addrspace(1)**, void (i8)* } @g = global i8* bitcast (%s** @h to i8*) @h = global %s* null",
        "%s = type { ptr, ptr, ptr } @g = global ptr @h @h = global ptr null",
    );
    same("@g = global i8 0 @a = alias weak i8* @g", "@g = global i8 0 @a = weak alias i8, ptr @g");
}

#[test]
fn types_that_follow_from_a_pointer() {
    same_body(
        "@s = global [2 x i32] zeroinitializer",
        "%a = load volatile i32* getelementptr ([2 x i32]* @s, i32 0, i32 1), align 4 %b = getelementptr i8* %p, i32 1",
        &[
            "%a = load volatile i32, ptr getelementptr ([2 x i32], ptr @s, i32 0, i32 1), align 4",
            "%b = getelementptr i8, ptr %p, i32 1",
        ],
    );
}

#[test]
fn a_pointer_to_a_function_is_the_callee_or_the_result() {
    let context = "declare i32 @print(i8*, ...) declare i32 (i8*, ...)* @find(i8*)";
    same_body(context, "%a = call i32 (i8*, ...)* @print(i8* %p)", &["%a = call i32 (ptr, ...) @print(ptr %p)"]);
    same_body(context, "%a = call i32 (i8*, ...)* @find(i8* %p)", &["%a = call ptr @find(ptr %p)"]);
    same_body(context, "%a = call i8 ()* %p()", &["%a = call ptr %p()"]);
    same_body(
        context,
        "%a = load i8* %p %b = call i8 ()* %p()",
        &["%a = load i8, ptr %p, align 1", "%b = call i8 %p()"],
    );
}

#[test]
fn metadata_with_types() {
    same(
        r#"!n = !{!0} !0 = metadata !{metadata !"a", metadata !0, i32 1, null}"#,
        r#"!n = !{!0} !0 = !{!"a", !0, i32 1, null}"#,
    );
}

#[test]
fn attributes() {
    same(
        "declare void @f(i8* nocapture readonly) #0 attributes #0 = { argmemonly readonly }",
        "declare void @f(ptr captures(none) readonly) memory(argmem: read)",
    );
}

#[test]
fn dropped_expressions_become_instructions() {
    same_body(
        "",
        "store i32 zext (i1 icmp eq (i8* @f, i8* null) to i32), i32* %p",
        &["%1 = icmp eq ptr @f, null", "%2 = zext i1 %1 to i32", "store i32 %2, ptr %p, align 4"],
    );
}

#[test]
fn simple_expressions_are_folded() {
    same("@a = global i8 sub (i8 trunc (i16 258 to i8), i8 ptrtoint (ptr null to i8))", "@a = global i8 2");
    same("@a = global i16 zext (i8 mul (i8 -1, i8 2) to i16)", "@a = global i16 254");
    same("@a = global ptr getelementptr ([1 x ptr], ptr @a, i32 0, i32 0)", "@a = global ptr @a");
}

#[test]
fn intrinsics() {
    same_body(
        "declare void @llvm.memset.p0i8.i32(i8*, i8, i32, i32, i1) declare i32 @llvm.ctlz.i32(i32)",
        "call void @llvm.memset.p0i8.i32(i8* %p, i8 0, i32 %n, i32 4, i1 false) %z = call i32 @llvm.ctlz.i32(i32 %n)",
        &[
            "call void @llvm.memset.p0.i32(ptr align 4 %p, i8 0, i32 %n, i1 false)",
            "%z = call i32 @llvm.ctlz.i32(i32 %n, i1 false)",
        ],
    );
    same(
        "declare i8 @llvm.experimental.vector.reduce.add.i8.v2i8(<2 x i8>) declare i8 @llvm.vector.reduce.add(<2 x i8>)",
        "declare i8 @llvm.vector.reduce.add.v2i8(<2 x i8>)",
    );
}

#[test]
fn lifetime_markers_apply_only_to_stack_slots() {
    same_body(
        "declare void @llvm.lifetime.end.p0i8(i64, i8*)",
        "%a = alloca i32 %b = bitcast i32* %a to i8* call void @llvm.lifetime.end.p0i8(i64 4, i8* %b)
         call void @llvm.lifetime.end.p0i8(i64 4, i8* %p)",
        &["%a = alloca i32, align 4", "%b = bitcast ptr %a to ptr", "call void @llvm.lifetime.end.p0(ptr %a)"],
    );
}

#[test]
fn debug_calls_become_records() {
    same_body(
        "declare void @llvm.dbg.value(metadata, i64, metadata, metadata) !0 = !{} !1 = !{}",
        "call void @llvm.dbg.value(metadata i32 %n, i64 0, metadata !0, metadata !DIExpression()), !dbg !1
         call void @llvm.dbg.value(metadata i32 %n, i64 8, metadata !0, metadata !DIExpression()), !dbg !1
         call void @llvm.dbg.addr(metadata i8* %p, metadata !0, metadata !DIExpression()), !dbg !1",
        &["#dbg_value(i32 %n, !0, !DIExpression(), !1)", "#dbg_value(ptr %p, !0, !DIExpression(DW_OP_deref), !1)"],
    );
}
