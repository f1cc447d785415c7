; Signatures of intrinsics, and their own rules. LLVM must refuse each case too.
; RUN: llvm-as-22 -disable-output %s 2>/dev/null || palisade verify %s
; STATUS: 1

; --- defined
define void @llvm.mine() {
  ret void
}
; STDERR: defined.ll:1:13: error: in @llvm.mine: a function whose name starts with `llvm.` cannot be defined

; --- address-taken
@a = global ptr @llvm.mine
declare void @llvm.mine()
; STDERR: address-taken.ll:1:1: error: in @a: @llvm.mine is an intrinsic, which has no address

; --- signature
define void @f(i64 %l) {
  call i32 @llvm.ctpop.i32(i64 %l)
  ret void
}
declare i32 @llvm.ctpop.i32(i64)
; STDERR: signature.ll:2:3: error: in @f: i32 (i64) is not a type of the intrinsic llvm.ctpop

; --- called-with-other-type
define void @f() {
  call void @llvm.trap(i32 1)
  ret void
}
declare void @llvm.trap()
; STDERR: called-with-other-type.ll:2:3: error: in @f: @llvm.trap is declared as void (), and must be called so

; --- invoked
define void @f() personality ptr null {
  invoke void @llvm.trap() to label %n unwind label %u
u:
  landingpad i32 cleanup
  br label %n
n:
  ret void
}
; STDERR: invoked.ll:2:3: error: in @f: @llvm.trap cannot be invoked

; --- immediate
define void @f(i32 %i, i1 %c) {
  call i32 @llvm.ctlz.i32(i32 %i, i1 %c)
  ret void
}
; STDERR: immediate.ll:2:3: error: in @f: argument 1 of @llvm.ctlz.i32 must be a literal number

; --- immediate-of-unknown
define void @f(i32 %i) {
  call void @llvm.mine(i32 %i)
  ret void
}
declare void @llvm.mine(i32 immarg)
; STDERR: immediate-of-unknown.ll:2:3: error: in @f: argument 0 of @llvm.mine must be a literal number

; --- immarg-only-at-call
define void @f() {
  call i32 @llvm.ctpop.i32(i32 immarg 1)
  ret void
}
; STDERR: immarg-only-at-call.ll:2:3: error: in @f: argument 0 is immarg, but the callee's parameter is not

; --- bswap
define void @f() {
  call i8 @llvm.bswap.i8(i8 1)
  ret void
}
; STDERR: bswap.ll:2:3: error: in @f: llvm.bswap: the integer must have an even number of bytes

; --- prefetch
define void @f(ptr %p) {
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 4, i32 1)
  ret void
}
; STDERR: prefetch.ll:2:3: error: in @f: llvm.prefetch: the last three arguments are at most 1, 3 and 1

; --- lifetime
define void @f(ptr %p) {
  call void @llvm.lifetime.start.p0(ptr %p)
  ret void
}
; STDERR: lifetime.ll:2:3: error: in @f: llvm.lifetime.start: the argument must be an alloca or poison

; --- atomic-copy-alignment
define void @f(ptr %p) {
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i32(ptr align 4 %p, ptr align 2 %p, i32 4, i32 4)
  ret void
}
; STDERR: atomic-copy-alignment.ll:2:3: error: in @f: llvm.memcpy.element.unordered.atomic: argument 1 needs an align attribute of at least the element size

; --- fixed-point-scale
define void @f() {
  call i32 @llvm.smul.fix.i32(i32 1, i32 1, i32 32)
  ret void
}
; STDERR: fixed-point-scale.ll:2:3: error: in @f: llvm.smul.fix: the scale must be less than the width

; --- three-way-compare
define void @f() {
  call i1 @llvm.scmp.i1.i32(i32 1, i32 1)
  ret void
}
; STDERR: three-way-compare.ll:2:3: error: in @f: llvm.scmp: the result needs at least 2 bits

; --- fpclass-mask
define void @f(float %x) {
  call i1 @llvm.is.fpclass.f32(float %x, i32 1024)
  ret void
}
; STDERR: fpclass-mask.ll:2:3: error: in @f: llvm.is.fpclass: the mask has only 10 bits

; --- ptrmask-width
define void @f(ptr %p) {
  call ptr @llvm.ptrmask.p0.i32(ptr %p, i32 1)
  ret void
}
; STDERR: ptrmask-width.ll:2:3: error: in @f: llvm.ptrmask: the mask must be as wide as an index

; --- threadlocal
define void @f() {
  call ptr @llvm.threadlocal.address.p0(ptr @g)
  ret void
}
@g = global i8 0
; STDERR: threadlocal.ll:2:3: error: in @f: llvm.threadlocal.address: the argument must be a thread-local global

; --- lround-lanes
define void @f(<4 x float> %w) {
  call i32 @llvm.lround.i32.v4f32(<4 x float> %w)
  ret void
}
; STDERR: lround-lanes.ll:2:3: error: in @f: llvm.lround: <4 x float> and i32 must have the same number of lanes

; --- reduce-floats
define void @f(<4 x float> %w) {
  call float @llvm.vector.reduce.add.v4f32(<4 x float> %w)
  ret void
}
; STDERR: reduce-floats.ll:2:3: error: in @f: llvm.vector.reduce.add: the lanes must be integers

; --- extract-index
define void @f(<4 x i32> %v) {
  call <2 x i32> @llvm.vector.extract.v2i32.v4i32(<4 x i32> %v, i64 1)
  ret void
}
; STDERR: extract-index.ll:2:3: error: in @f: llvm.vector.extract: the index must be a multiple of 2

; --- insert-overrun
define void @f(<4 x i32> %v) {
  call <4 x i32> @llvm.vector.insert.v4i32.v2i32(<4 x i32> %v, <2 x i32> poison, i64 4)
  ret void
}
; STDERR: insert-overrun.ll:2:3: error: in @f: llvm.vector.insert: the part would reach past the end of the vector

; --- splice-index
define void @f(<4 x i32> %v) {
  call <4 x i32> @llvm.vector.splice.left.v4i32(<4 x i32> %v, <4 x i32> %v, i32 4)
  ret void
}
; STDERR: splice-index.ll:2:3: error: in @f: llvm.vector.splice.left: the index lies beyond the lanes that <4 x i32> is sure to have

; --- stepvector-bits
define void @f() {
  call <4 x i1> @llvm.stepvector.v4i1()
  ret void
}
; STDERR: stepvector-bits.ll:2:3: error: in @f: llvm.stepvector: the lanes must be integers of at least 8 bits

; --- lane-mask
define void @f() {
  call <4 x i32> @llvm.get.active.lane.mask.v4i32.i32(i32 0, i32 1)
  ret void
}
; STDERR: lane-mask.ll:2:3: error: in @f: llvm.get.active.lane.mask: the result must be a vector of i1

; --- masked-load-lanes
define void @f(ptr %p, <4 x i1> %m) {
  call <2 x i32> @llvm.masked.load.v2i32.p0(ptr %p, <4 x i1> %m, <2 x i32> poison)
  ret void
}
declare <2 x i32> @llvm.masked.load.v2i32.p0(ptr, <4 x i1>, <2 x i32>)
; STDERR: masked-load-lanes.ll:2:3: error: in @f: <2 x i32> (ptr, <4 x i1>, <2 x i32>) is not a type of the intrinsic llvm.masked.load

; --- matrix-size
define void @f(<4 x i32> %v) {
  call <4 x i32> @llvm.matrix.transpose.v4i32(<4 x i32> %v, i32 3, i32 2)
  ret void
}
; STDERR: matrix-size.ll:2:3: error: in @f: llvm.matrix.transpose: <4 x i32> is not a matrix of 3 by 2

; --- matrix-stride
define void @f(ptr %p) {
  call <4 x i32> @llvm.matrix.column.major.load.v4i32.i64(ptr %p, i64 1, i1 false, i32 2, i32 2)
  ret void
}
; STDERR: matrix-stride.ll:2:3: error: in @f: llvm.matrix.column.major.load: the stride must be at least the number of rows

; --- predicated-cast
define void @f(<4 x i32> %v, <4 x i1> %m) {
  call <4 x i64> @llvm.vp.trunc.v4i64.v4i32(<4 x i32> %v, <4 x i1> %m, i32 4)
  ret void
}
; STDERR: predicated-cast.ll:2:3: error: in @f: llvm.vp.trunc: cannot convert <4 x i32> to <4 x i64>

; --- predicated-compare
define void @f(<4 x i32> %v, <4 x i1> %m) {
  call <4 x i1> @llvm.vp.icmp.v4i32(<4 x i32> %v, <4 x i32> %v, metadata !"oeq", <4 x i1> %m, i32 4)
  ret void
}
; STDERR: predicated-compare.ll:2:3: error: in @f: llvm.vp.icmp: the third argument must name an integer comparison

; --- rounding-mode
define void @f(float %x) {
  call float @llvm.experimental.constrained.sqrt.f32(float %x, metadata !"round.sideways", metadata !"fpexcept.strict")
  ret void
}
; STDERR: rounding-mode.ll:2:3: error: in @f: llvm.experimental.constrained.sqrt: the last argument but one must name a rounding mode

; --- exception-behaviour
define void @f(float %x) {
  call float @llvm.experimental.constrained.ceil.f32(float %x, metadata !"loud")
  ret void
}
; STDERR: exception-behaviour.ll:2:3: error: in @f: llvm.experimental.constrained.ceil: the last argument must name an exception behaviour

; --- constrained-extension
define void @f(float %x) {
  call half @llvm.experimental.constrained.fpext.f16.f32(float %x, metadata !"fpexcept.strict")
  ret void
}
; STDERR: constrained-extension.ll:2:3: error: in @f: llvm.experimental.constrained.fpext: the result must be wider than the argument

; --- assume-tag
define void @f(ptr %p) {
  call void @llvm.assume(i1 true) [ "pretty"(ptr %p) ]
  ret void
}
; STDERR: assume-tag.ll:2:3: error: in @f: the bundles of llvm.assume are named for attributes, and "pretty" is none

; --- assume-align
define void @f(ptr %p) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p) ]
  ret void
}
; STDERR: assume-align.ll:2:3: error: in @f: the assumption "align" needs a pointer, an alignment and perhaps an offset

; --- assume-condition
define void @f(ptr %p, i1 %c) {
  call void @llvm.assume(i1 %c) [ "nonnull"(ptr %p) ]
  ret void
}
; STDERR: assume-condition.ll:2:3: error: in @f: an llvm.assume with bundles must have the condition `i1 true`

; --- scope-declaration
define void @f() {
  call void @llvm.experimental.noalias.scope.decl(metadata !{})
  ret void
}
; STDERR: scope-declaration.ll:2:3: error: in @f: llvm.experimental.noalias.scope.decl: the argument must be a list of one scope

; --- root-without-collector
define void @f() {
  %a = alloca ptr
  call void @llvm.gcroot(ptr %a, ptr null)
  ret void
}
; STDERR: root-without-collector.ll:3:3: error: in @f: llvm.gcroot: the function must name a garbage collector

; --- guard-without-state
define void @f(i1 %c) {
  call void (i1, ...) @llvm.experimental.guard(i1 %c)
  ret void
}
declare void @llvm.experimental.guard(i1, ...)
; STDERR: guard-without-state.ll:2:3: error: in @f: llvm.experimental.guard: the call needs a deopt bundle

; --- deoptimize-goes-on
define void @f() {
  call void (...) @llvm.experimental.deoptimize.isVoid() [ "deopt"() ]
  fence seq_cst
  ret void
}
declare void @llvm.experimental.deoptimize.isVoid(...)
; STDERR: deoptimize-goes-on.ll:2:3: error: in @f: llvm.experimental.deoptimize: the result must be returned at once

; --- escape-twice
define void @f() {
  call void (...) @llvm.localescape()
  call void (...) @llvm.localescape()
  ret void
}
declare void @llvm.localescape(...)
; STDERR: escape-twice.ll:3:3: error: in @f: llvm.localescape can be called once, in the entry block

; --- recover-index
define void @f(ptr %p) {
  %a = alloca i8
  call void (...) @llvm.localescape(ptr %a)
  call ptr @llvm.localrecover(ptr @f, ptr %p, i32 1)
  ret void
}
declare void @llvm.localescape(...)
; STDERR: recover-index.ll:4:3: error: in @f: @f lets only 1 allocas escape

; --- statepoint-arguments
define void @f(ptr %p) gc "statepoint-example" {
  call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (i32)) %p, i32 0, i32 0, i32 0, i32 0)
  ret void
}
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
; STDERR: statepoint-arguments.ll:2:3: error: in @f: llvm.experimental.gc.statepoint: the callee takes 1 arguments, not 0

; --- statepoint-result
define void @f(ptr %p) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(i8 ()) %p, i32 0, i32 0, i32 0, i32 0)
  call i32 @llvm.experimental.gc.result.i32(token %t)
  ret void
}
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
; STDERR: statepoint-result.ll:3:3: error: in @f: gc.result must have the result type of the statepoint's callee

; --- relocation-index
define void @f(ptr %p) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) %p, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr %p) ]
  call ptr @llvm.experimental.gc.relocate.p0(token %t, i32 0, i32 1)
  ret void
}
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
; STDERR: relocation-index.ll:3:3: error: in @f: gc.relocate has an index beyond the gc-live bundle

; --- convergence-entry
define void @f() {
  call token @llvm.experimental.convergence.entry()
  ret void
}
; STDERR: convergence-entry.ll:2:3: error: in @f: llvm.experimental.convergence.entry belongs in the entry block of a convergent function

; --- convergence-mixed
define void @f(ptr %p) {
  call token @llvm.experimental.convergence.anchor()
  call void %p() convergent
  ret void
}
; STDERR: convergence-mixed.ll:3:3: error: in @f: in this function, the convergent calls and no others need a convergencectrl bundle

; --- immediate-out-of-range
declare void @llvm.mine(i8 immarg range(i8 0, 2))
define void @f() {
  call void @llvm.mine(i8 2)
  ret void
}
; STDERR: immediate-out-of-range.ll:3:3: error: in @f: argument 0 is outside its range

; --- old-splice-index
declare <2 x i8> @llvm.experimental.vector.splice.v2i8(<2 x i8>, <2 x i8>, i32)
define void @f(<2 x i8> %v) {
  call <2 x i8> @llvm.experimental.vector.splice.v2i8(<2 x i8> %v, <2 x i8> %v, i32 -3)
  ret void
}
; STDERR: old-splice-index.ll:3:3: error: in @f: the index lies beyond the lanes that <2 x i8> is sure to have

; --- old-variable-alignment
declare void @llvm.memcpy.p0i8.p0i8.i32(i8*, i8*, i32, i32, i1)
define void @f(i8* %p, i32 %a) {
  call void @llvm.memcpy.p0i8.p0i8.i32(i8* %p, i8* %p, i32 4, i32 %a, i1 false)
  ret void
}
; STDERR: old-variable-alignment.ll:3:3: error: in @f: @llvm.memcpy.p0.p0.i32 is declared as void (ptr, ptr, i32, i1), and must be called so

; --- deoptimize-conventions
declare i8 @llvm.experimental.deoptimize.i8(...)
declare cc40 void @llvm.experimental.deoptimize.isVoid(...)
; STDERR: deoptimize-conventions.ll:2:19: error: in @llvm.experimental.deoptimize.isVoid: all declarations of llvm.experimental.deoptimize must have one calling convention
