//! Bad text is refused, with the place and the cause.

mod common;

use common::reprint;
use palisade_ir::{ErrorKind, NESTING_LIMIT};

/// Each line is a module, with `‸` at the place of its error, and then a part of the message.
const MODULES: &str = r#"
‸größe => expected a global, a function, a type or metadata
@a = global i8 0 ‸/* open => this comment never ends
@a = global [1 x i8] c‸"x => this string never ends
@a = global‸ => but the file ends here
@a = global ‸i0 0 => from i1 to i8388608
@a = global ‸void 0 => only the result of a function can be void
@a = global ptr‸* null => takes no `*`
@a = global <‸0 x i8> undef => at least one lane
@a = global [1 x ‸label] undef => an array cannot hold label
@a = global ‸%t undef => the type %t is not defined
@a = global i8 ‸null => a value of type i8
@a = global ptr ‸0 => a value of type ptr
@a = global i8 ‸1.5 => an integer
@a = global double ‸1 => like 1.0
@a = global float ‸0.1 => not the exact spelling of any float
@a = global [2 x i8] ‸[i8 1] => must have 2 members
@a = global [1 x i8] [i8 1, ‸i8 2] => must have 1 members
@a = global { i8 } { ‸i16 1 } => has type i16, but is used as i8
@a = global { i8 } ‸<{ i8 1 }> => a value of type { i8 }
@a = global [1 x i8] ‸c"ab" => has type [2 x i8]
@a = global ptr ‸@b => @b is neither defined nor declared
@a = global ptr addrspace(1) ‸@a => @a has type ptr, but is used as ptr addrspace(1)
@a = global i8 0, align ‸3 => power of two
@a = global i8 0, ‸comdat => the comdat $a is not defined
@a = global i8 0 ‸@a = global i8 0 => @a is defined twice
@1 = global i8 0 ‸@0 = global i8 0 => must be @2 or higher
‸@"a\00" = global i8 0 => zero byte
@a = ‸private hidden global i8 0 => takes no visibility
@a = global ptr blockaddress(‸@f, %b) declare void @f() => no function with a body
@a = global ptr blockaddress(@f, ‸%b) define void @f() { ret void } => @f has no block %b
@a = global i8 0 ‸target datalayout = "E" => before all globals
target datalayout = ‸"q" => in the data layout
%t = type {} ‸%t = type {} => %t is defined twice
‸%t = type { %t } => %t contains itself
‸%t = type [1 x %t] => only a structure type
declare void @f(...‸, i8) => `)` after `...`
declare void @f(i8 ‸nounwind) => does not apply to a parameter
declare void @f() memory(argmem: read, ‸write) => must come first
declare void @f(ptr captures(none, ‸address)) => must stand alone
declare void @f(i8 range(i8 0, ‸256)) => fits in 8 bits
declare void @f(ptr initializes‸((0, 4), (4, 8))) => do not touch
define void @f() ‸{ ret void => never closed
define void @f(i8 %a, i8 ‸%a) { ret void } => %a is defined twice
!0 = !{‸!1} => !1 is not defined
!0 = !{} ‸!0 = !{} => !0 is defined twice
!0 = ‸!DIFile(filename: "a") => needs the field `directory`
!0 = !DIFile(‸nmae: "a") => has no field `nmae`
!0 = !DIBasicType(size: 1, ‸size: 1) => `size` is repeated
!0 = !DIBasicType(tag: ‸DW_TAG_nothing) => such as DW_TAG_array_type
!0 = !DILocation(column: ‸65536) => from 0 to 65535
!0 = !DILocation(scope: ‸null) => cannot be null
!0 = ‸!DISubprogram() => must be `distinct`
!0 = ‸!DIThing() => no class of debug information
!0 = !c { a: i8 1, ‸a: i8 2 } => the key "a" is repeated
!0 = !c { a: ‸1 } => a number after its type
!0 = !c { a: i8 ‸undef } => plain numbers
type target("t") {} ‸type target("t") {} => described twice
"#;

/// The same for the body of `@f(i32 %x, ptr %p)`.
const BODIES: &str = r#"
%y = add i32 %x, 1 ‸next: ret void => an instruction that ends the block
%y = ‸plus i32 %x, 1 => expected an instruction, found `plus`
%y = add ‸exact i32 %x, 1 => expected a type
ret i64 ‸%x => in @f: %x has type i32, but is used as i64
ret i32 ‸%y => %y is not defined
store i8 ‸%y, ptr %p %y = add i32 1, 1 ret void => %y has type i32, but is used as i8
br label ‸%x => is used as label
br label %a a: br label %a ‸a: ret void => %a is defined twice
‸%0 = add i32 1, 1 ret void => must be 1 or higher
‸%y = store i8 0, ptr %p => no result to name
%y = load i32 ‸%x => expected `,` and a pointer
%y = load ‸token, ptr %p => token has no size
%y = load atomic ‸i8, ptr %p acquire => must give its alignment
%y = extractvalue { i8 } undef, ‸1 => has no member 1
%y = extractelement ‸i32 %x, i32 0 => expected a vector
call void ‸@llvm.nothing() ret void => no intrinsic @llvm.nothing
call ‸void %p(...) => musttail
%y = landingpad i8 ‸filter ptr null => must be an array
ret void, !note ‸!3 => !3 is not defined
‸#dbg_thing(!{}) => a debug record
ret void uselistorder i32 %x, ‸{ 0, 1 } => in a new order
"#;

fn check(case: &str, before: &str, after: &str) {
    let (marked, cause) = case.split_once(" => ").unwrap();
    let text = format!("{before}{marked}{after}");
    let error = reprint(text.replace('‸', "")).expect_err(case);
    assert!(error.message().contains(cause), "{case}: {error}");
    assert_eq!((error.place().offset(), error.kind()), (text.find('‸'), ErrorKind::Invalid), "{case}: {error}");
}

#[test]
fn errors_have_place_and_cause() {
    MODULES.trim().lines().for_each(|case| check(case, "", ""));
    BODIES.trim().lines().for_each(|case| check(case, "define void @f(i32 %x, ptr %p) { ", " }"));
}

/// Test threads have the small stack of any spawned thread, as the compiler's workers do.
#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    for [before, open, core, close, after] in [
        ["@g = external global ", "[1 x ", "i8", "]", ""],
        ["@g = external global ", "{", "i8", "}", ""],
        ["@g = external global ", "target(\"t\", ", "i8", ")", ""],
        ["@g = external global ", "void (", "i8", ")*", ""],
        ["@g = global ptr ", "getelementptr (i8, ptr ", "@g", ", i64 1)", ""],
        ["@g = global i64 ", "add (i64 ", "0", ", i64 1)", ""],
        ["@g = global ptr ", "ptrauth (ptr ", "@g", ", i32 1)", ""],
        ["!n = !{!0} !0 = ", "!{", "", "}", ""],
        ["!n = !{!0} !0 = ", "!DINamespace(scope: ", "null", ")", ""],
        ["!n = !{!0} !0 = ", "!c { a: metadata ", "null", "}", ""],
        ["!n = !{!0} !0 = !c { a: ", "[", "", "]", "}"],
        ["!n = !{!0} !0 = !c { a: ", "{ a: ", "i8 1", "}", "}"],
    ] {
        let nested = |depth: u32| {
            reprint([before, &open.repeat(depth as usize), core, &close.repeat(depth as usize), after].concat())
        };
        assert!(nested(NESTING_LIMIT).is_ok(), "{open}");
        assert_eq!(nested(100_000).unwrap_err().kind(), ErrorKind::Unsupported, "{open}");
    }
}

#[test]
fn aggregates_nest_up_to_the_limit() {
    let depth = NESTING_LIMIT as usize;
    let types: String = (0..depth).map(|level| format!("%t{} = type {{ %t{level} }}\n", level + 1)).collect();
    let opening: String = (1..=depth).rev().map(|level| format!("%t{level} {{ ")).collect();
    assert!(reprint(format!("%t0 = type i8\n{types}@g = global {opening}i8 1{}", "}".repeat(depth))).is_ok());
}

#[test]
fn aliases_cannot_multiply() {
    let text: String = (0..60).map(|n| format!("%t{} = type [1 x {{ %t{n}, %t{n} }}]\n", n + 1)).collect();
    assert_eq!(reprint(format!("%t0 = type i8\n{text}")).unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn huge_numbers_need_no_huge_tables() {
    let printed = reprint("define i8 @4000000000(i8 %4000000000) { ret i8 %4000000000 } !4000000000 = !{}").unwrap();
    assert_eq!(printed, "define i8 @0(i8 %0) {\n  ret i8 %0\n}\n");
}

#[test]
fn the_widest_integers_are_written_in_hexadecimal() {
    let text = format!("@g = global i8388608 u0x{}\n", "1".repeat(1 << 20));
    assert_eq!(reprint(&text).unwrap(), text);
    assert_eq!(reprint(text.replace("u0x", "")).unwrap_err().kind(), ErrorKind::Unsupported);
}
