; Attributes of functions, results and parameters. LLVM must refuse each case too.
; RUN: llvm-as-22 -disable-output %s 2>/dev/null || palisade verify %s
; STATUS: 1

; --- position
declare void @f(i32 noreturn)
; STDERR: position.ll:1:21: error: `noreturn` does not apply to a parameter

; --- on-result
declare byval(i8) ptr @f()
; STDERR: on-result.ll:1:9: error: `byval` does not apply to a result

; --- on-function
declare void @f() nonnull
; STDERR: on-function.ll:1:19: error: `nonnull` does not apply to a function

; --- pointer-only
declare void @f(i32 noalias)
; STDERR: pointer-only.ll:1:14: error: in @f: on parameter 0: noalias does not apply to i32

; --- integer-only
declare void @f(ptr zeroext)
; STDERR: integer-only.ll:1:14: error: in @f: on parameter 0: zeroext does not apply to ptr

; --- noundef-void
declare noundef void @f()
; STDERR: noundef-void.ll:1:22: error: in @f: on the result: noundef does not apply to void

; --- nofpclass-integer
declare void @f(i32 nofpclass(nan))
; STDERR: nofpclass-integer.ll:1:14: error: in @f: on parameter 0: nofpclass does not apply to i32

; --- range-width
declare void @f(i32 range(i8 0, 1))
; STDERR: range-width.ll:1:14: error: in @f: on parameter 0: the bounds of a range on i32 must be i32 numbers

; --- initializes-order
declare void @f(ptr initializes((4, 8), (0, 2)))
; STDERR: initializes-order.ll:1:32: error: `initializes` needs ranges that ascend, are not empty, and do not touch

; --- both-extensions
declare void @f(i8 zeroext signext)
; STDERR: both-extensions.ll:1:14: error: in @f: on parameter 0: zeroext and signext exclude each other

; --- two-ways-to-pass
declare void @f(ptr byval(i8) inreg)
; STDERR: two-ways-to-pass.ll:1:14: error: in @f: on parameter 0: byval and inreg exclude each other

; --- byval-opaque
%o = type opaque
declare void @f(ptr byval(%o))
; STDERR: byval-opaque.ll:2:14: error: in @f: on parameter 0: byval needs a sized type, but %o has no size

; --- byval-huge
declare void @f(ptr byval([4294967296 x i8]))
; STDERR: byval-huge.ll:1:14: error: in @f: on parameter 0: the type of byval must be smaller than 4 GiB

; --- sret-third
declare void @f(i8, i8, ptr sret(i8))
; STDERR: sret-third.ll:1:14: error: in @f: sret must be on the first or second parameter

; --- sret-with-result
declare i8 @f(ptr sret(i8))
; STDERR: sret-with-result.ll:1:12: error: in @f: a function with an sret parameter must return void

; --- two-returned
declare i8 @f(i8 returned, i8 returned)
; STDERR: two-returned.ll:1:12: error: in @f: only one parameter can be returned

; --- returned-type
declare i8 @f(i32 returned)
; STDERR: returned-type.ll:1:12: error: in @f: a parameter of type i32 cannot be returned as i8

; --- inalloca-first
declare void @f(ptr inalloca(i8), i8)
; STDERR: inalloca-first.ll:1:14: error: in @f: only the last parameter can be inalloca

; --- immarg
declare void @f(i8 immarg)
; STDERR: immarg.ll:1:14: error: in @f: immarg is only for intrinsics

; --- immarg-with-other
declare void @llvm.mine(i8 immarg zeroext)
; STDERR: immarg-with-other.ll:1:14: error: in @llvm.mine: on parameter 0: immarg goes with no other attribute but range

; --- elementtype
declare void @llvm.mine(ptr elementtype(i8))
; STDERR: elementtype.ll:1:14: error: in @llvm.mine: elementtype is only for the arguments of a call

; --- writable
declare void @f(ptr writable) memory(read)
; STDERR: writable.ll:1:14: error: in @f: a parameter is writable, but the memory attribute forbids writing to arguments

; --- inline-both-ways
declare void @f() noinline alwaysinline
; STDERR: inline-both-ways.ll:1:14: error: in @f: noinline and alwaysinline exclude each other

; --- optnone
declare void @f() optnone
; STDERR: optnone.ll:1:14: error: in @f: optnone needs noinline

; --- builtin
declare void @f() builtin
; STDERR: builtin.ll:1:14: error: `builtin` applies to a call, not to a function

; --- jumptable
declare void @f() jumptable
; STDERR: jumptable.ll:1:14: error: in @f: jumptable needs unnamed_addr

; --- allocsize
declare ptr @f(ptr) allocsize(0)
; STDERR: allocsize.ll:1:13: error: in @f: allocsize names parameter 0, but there is no such integer parameter

; --- allockind
declare ptr @f() allockind("alloc,free")
; STDERR: allockind.ll:1:13: error: in @f: allockind needs exactly one of alloc, realloc and free

; --- vscale-range
declare void @f() vscale_range(4, 2)
; STDERR: vscale-range.ll:1:14: error: in @f: the bounds of vscale_range must be powers of two, the smaller first

; --- frame-pointer
declare void @f() "frame-pointer"="some"
; STDERR: frame-pointer.ll:1:14: error: in @f: "some" is not a value of "frame-pointer"

; --- number
declare void @f() "warn-stack-size"="-1"
; STDERR: number.ll:1:14: error: in @f: "-1" is not a value of "warn-stack-size"

; --- truth
declare void @f() "no-jump-tables"="1"
; STDERR: truth.ll:1:14: error: in @f: "no-jump-tables" must be "true" or "false", not "1"

; --- denormals
declare void @f() "denormal-fp-math"="flush"
; STDERR: denormals.ll:1:14: error: in @f: "flush" is not a value of "denormal-fp-math"

; --- streaming
declare void @f() "aarch64_pstate_sm_enabled" "aarch64_pstate_sm_compatible"
; STDERR: streaming.ll:1:14: error: in @f: "aarch64_pstate_sm_enabled" and "aarch64_pstate_sm_compatible" exclude each other

; --- naked-uses-parameter
define void @f(ptr %p) naked {
  store i8 0, ptr %p
  unreachable
}
; STDERR: naked-uses-parameter.ll:2:3: error: in @f: a naked function cannot use its parameters

; --- variadic-fastcc
declare fastcc void @f(...)
; STDERR: variadic-fastcc.ll:1:21: error: in @f: a function with this calling convention cannot be variadic

; --- kernel-result
declare spir_kernel i8 @f()
; STDERR: kernel-result.ll:1:24: error: in @f: a function with this calling convention must return void

; --- interrupt
declare x86_intrcc void @f(ptr)
; STDERR: interrupt.ll:1:25: error: in @f: the first parameter of an x86_intrcc function must be byval
