; Calls, musttail, bundles and inline assembly. LLVM must refuse each case too.
; RUN: llvm-as-22 -disable-output %s 2>/dev/null || palisade verify %s
; STATUS: 1

; --- too-few-arguments
define void @f(ptr %p) {
  call void (i32, ...) %p()
  ret void
}
; STDERR: too-few-arguments.ll:2:3: error: in @f: the call has 0 arguments, but its type takes at least 1

; --- argument-type
define void @f(ptr %p, i64 %l) {
  call void (i32) %p(i64 %l)
  ret void
}
; STDERR: argument-type.ll:2:3: error: in @f: %l has type i64, but is used as i32

; --- fast-math-integer
define void @f(ptr %p) {
  call nnan i32 %p()
  ret void
}
; STDERR: fast-math-integer.ll:2:3: error: in @f: a call of type i32 cannot have fast-math flags

; --- kernel
define void @f(ptr %p) {
  call amdgpu_kernel void %p()
  ret void
}
; STDERR: kernel.ll:2:3: error: in @f: a function with this calling convention cannot be called

; --- metadata-argument
define void @f(ptr %p) {
  call void %p(metadata !{})
  ret void
}
; STDERR: metadata-argument.ll:2:3: error: in @f: only an intrinsic can take metadata

; --- indirect-token
define void @f(ptr %p) {
  call token %p()
  ret void
}
; STDERR: indirect-token.ll:2:3: error: in @f: only an intrinsic can return token

; --- speculatable-call
define void @f(ptr %p) {
  call void %p() speculatable
  ret void
}
; STDERR: speculatable-call.ll:2:3: error: in @f: a call can be speculatable only if its callee is

; --- variadic-sret
define void @f(ptr %p) {
  call void (...) %p(ptr sret(i8) %p)
  ret void
}
; STDERR: variadic-sret.ll:2:3: error: in @f: a variadic argument cannot be sret

; --- variadic-attribute-type
define void @f(ptr %p) {
  call void (...) %p(i32 nonnull 1)
  ret void
}
; STDERR: variadic-attribute-type.ll:2:3: error: in @f: on argument 0: nonnull does not apply to i32

; --- inalloca-plain
define void @f(ptr %p) {
  %a = alloca i32
  call void %p(ptr inalloca(i32) %a)
  ret void
}
; STDERR: inalloca-plain.ll:3:3: error: in @f: the alloca of an inalloca argument must be inalloca too

; --- overaligned-argument
define void @f(ptr %p) {
  call void %p(<2147483649 x i16> poison)
  ret void
}
; STDERR: overaligned-argument.ll:2:3: error: in @f: <2147483649 x i16> cannot be passed, as its alignment is above 2^32

; --- musttail-parameters
define void @f(ptr %p) {
  musttail call void %p()
  ret void
}
; STDERR: musttail-parameters.ll:2:3: error: in @f: musttail needs caller and callee to have the same parameter types

; --- musttail-convention
define void @f(ptr %p) {
  musttail call fastcc void %p(ptr %p)
  ret void
}
; STDERR: musttail-convention.ll:2:3: error: in @f: musttail needs caller and callee to have one calling convention

; --- musttail-attributes
define void @f(ptr %p) {
  musttail call void %p(ptr inreg %p)
  ret void
}
; STDERR: musttail-attributes.ll:2:3: error: in @f: musttail needs caller and callee to pass parameter 0 in the same way

; --- musttail-not-last
define void @f(ptr %p) {
  musttail call void %p(ptr %p)
  fence seq_cst
  ret void
}
; STDERR: musttail-not-last.ll:2:3: error: in @f: a musttail call must be followed by ret

; --- musttail-other-result
define i32 @f() {
  %a = musttail call i32 @f()
  ret i32 0
}
; STDERR: musttail-other-result.ll:2:3: error: in @f: the result of a musttail call must be returned

; --- musttail-tailcc-inreg
define tailcc void @f(i32 inreg %i) {
  musttail call tailcc void @f(i32 0)
  ret void
}
; STDERR: musttail-tailcc-inreg.ll:2:3: error: in @f: with this calling convention, musttail allows no inreg parameter in caller or callee

; --- two-deopt-bundles
define void @f(ptr %p) {
  call void %p() [ "deopt"(), "deopt"() ]
  ret void
}
; STDERR: two-deopt-bundles.ll:2:3: error: in @f: a call can have only one "deopt" bundle

; --- bundle-operand-not-dominated
define void @f(ptr %p) {
  call void %p() [ "any"(i32 %a) ]
  %a = add i32 1, 1
  ret void
}
; STDERR: bundle-operand-not-dominated.ll:2:3: error: in @f: the definition of %a does not dominate this use

; --- funclet-bundle
define void @f(ptr %p) {
  call void %p() [ "funclet"(i32 1) ]
  ret void
}
; STDERR: funclet-bundle.ll:2:3: error: in @f: a "funclet" bundle needs one catchpad or cleanuppad

; --- kcfi-bundle
define void @f(ptr %p) {
  call void %p() [ "kcfi"(i64 1) ]
  ret void
}
; STDERR: kcfi-bundle.ll:2:3: error: in @f: a "kcfi" bundle needs one i32 constant

; --- ptrauth-direct
define void @f() {
  call void @f() [ "ptrauth"(i32 0, i64 0) ]
  ret void
}
; STDERR: ptrauth-direct.ll:2:3: error: in @f: a "ptrauth" bundle needs an indirect call, an i32 constant and an i64

; --- attached-call
define void @f(ptr %p) {
  call ptr %p() [ "clang.arc.attachedcall"(ptr @f) ]
  ret void
}
; STDERR: attached-call.ll:2:3: error: in @f: a "clang.arc.attachedcall" bundle needs a call that returns a pointer, and an Objective-C function that claims it

; --- preallocated-without-bundle
define void @f(ptr %p) {
  call void %p(ptr preallocated(i32) %p)
  ret void
}
; STDERR: preallocated-without-bundle.ll:2:3: error: in @f: a preallocated argument needs either a preallocated bundle or musttail

; --- preallocated-count
define void @f(ptr %p) {
  %t = call token @llvm.call.preallocated.setup(i32 2)
  call void %p(ptr preallocated(i32) %p) [ "preallocated"(token %t) ]
  ret void
}
; STDERR: preallocated-count.ll:3:3: error: in @f: the call has 1 preallocated arguments, unlike its setup

; --- preallocated-index
define void @f() {
  %t = call token @llvm.call.preallocated.setup(i32 1)
  call ptr @llvm.call.preallocated.arg(token %t, i32 1) preallocated(i32)
  ret void
}
; STDERR: preallocated-index.ll:3:3: error: in @f: llvm.call.preallocated.arg: the index must be below 1

; --- asm-syntax
define void @f(i32 %i) {
  call void asm "", "r,"(i32 %i)
  ret void
}
; STDERR: asm-syntax.ll:2:3: error: in @f: "r," is not a list of constraints

; --- asm-order
define void @f(i32 %i) {
  call i32 asm "", "r,=r"(i32 %i)
  ret void
}
; STDERR: asm-order.ll:2:3: error: in @f: the outputs must come before all other constraints

; --- asm-clobber-first
define void @f(i32 %i) {
  call void asm "", "~{memory},r"(i32 %i)
  ret void
}
; STDERR: asm-clobber-first.ll:2:3: error: in @f: the clobbers must come after all other constraints

; --- asm-result
define void @f() {
  call i32 asm "", ""()
  ret void
}
; STDERR: asm-result.ll:2:3: error: in @f: inline assembly with 0 outputs cannot return i32

; --- asm-outputs
define void @f() {
  call { i32, i32 } asm "", "=r"()
  ret void
}
; STDERR: asm-outputs.ll:2:3: error: in @f: inline assembly with 1 outputs cannot return { i32, i32 }

; --- asm-inputs
define void @f(i32 %i) {
  call void asm "", "r,r"(i32 %i)
  ret void
}
; STDERR: asm-inputs.ll:2:3: error: in @f: the constraints need 2 arguments, but there are 1

; --- asm-tie
define void @f(i32 %i) {
  call i32 asm "", "=r,1"(i32 %i)
  ret void
}
; STDERR: asm-tie.ll:2:3: error: in @f: "=r,1" is not a list of constraints

; --- asm-indirect
define void @f(ptr %p) {
  call void asm "", "=*m"(ptr %p)
  ret void
}
; STDERR: asm-indirect.ll:2:3: error: in @f: argument 0 has an indirect constraint, so it must be a pointer with elementtype

; --- asm-elementtype
define void @f(ptr %p) {
  call void asm "", "r"(ptr elementtype(i32) %p)
  ret void
}
; STDERR: asm-elementtype.ll:2:3: error: in @f: argument 0 has elementtype, so its constraint must be indirect

; --- asm-label-in-call
define void @f() {
  call void asm "", "!i"()
  ret void
}
; STDERR: asm-label-in-call.ll:2:3: error: in @f: there are 1 label constraints, but 0 indirect targets

; --- callbr-labels
define void @f() {
  callbr void asm "", ""() to label %a [label %a]
a:
  ret void
}
; STDERR: callbr-labels.ll:2:3: error: in @f: there are 0 label constraints, but 1 indirect targets

; --- callbr-function
define void @f(ptr %p) {
  callbr void %p() to label %a []
a:
  ret void
}
; STDERR: callbr-function.ll:2:3: error: in @f: callbr is only for inline assembly
