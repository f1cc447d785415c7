; What the back end cannot do is refused by name, and leaves no output.
; RUN: palisade compile %s -o out.o; status=$?; test ! -e out.o && exit $status
; STATUS: 3

; --- scalable_vector
define void @f(ptr %p) {
  %v = load <vscale x 4 x i32>, ptr %p
  ret void
}
; STDERR: scalable_vector.ll:2:3: error: in @f: a value of type <vscale x 4 x i32> is not supported

; --- scalable_alloca
define void @f() {
  %p = alloca <vscale x 4 x i32>
  ret void
}
; STDERR: scalable_alloca.ll:2:3: error: in @f: a scalable vector is not supported

; --- double_double
define void @f(ppc_fp128 %x) {
  ret void
}
; STDERR: double_double.ll:1:13: error: in @f: a value of type ppc_fp128 is not supported

; --- short_pointer
define void @f(ptr addrspace(270) %p) {
  store i32 0, ptr addrspace(270) %p
  ret void
}
; STDERR: short_pointer.ll:1:13: error: in @f: a value of type ptr addrspace(270) is not supported

; --- huge_value
define void @f(ptr %p) {
  %v = load [100000 x i64], ptr %p
  ret void
}
; STDERR: huge_value.ll:2:3: error: in @f: a value of type [100000 x i64] is too large: the limit is 16384 registers or lanes

; --- huge_frame
define void @f() {
  %p = alloca [3000000000 x i8]
  store volatile i8 0, ptr %p
  ret void
}
; STDERR: huge_frame.ll:2:3: error: in @f: a stack frame of over 2113929216 bytes is not supported

; --- huge_byval
define void @f(ptr byval([100000000 x i8]) %p) {
  ret void
}
; STDERR: huge_byval.ll:1:13: error: in @f: a `byval` of over 8257536 bytes is not supported

; --- convention
define ghccc void @f() {
  ret void
}
; STDERR: convention.ll:1:19: error: in @f: the calling convention `cc 10` is not supported

; --- convention_of_call
define void @f(ptr %g) {
  call x86_regcallcc void %g()
  ret void
}
; STDERR: convention_of_call.ll:2:3: error: in @f: the calling convention `cc 92` is not supported

; --- swift_error
define void @f(ptr swifterror %p) {
  ret void
}
; STDERR: swift_error.ll:1:13: error: in @f: the `swifterror` attribute is not supported

; --- bundle
define void @f(ptr %g) {
  call void %g() ["deopt"(i32 1)]
  ret void
}
; STDERR: bundle.ll:2:3: error: in @f: the "deopt" operand bundle is not supported

; --- collector
define void @f() gc "shadow-stack" {
  ret void
}
; STDERR: collector.ll:1:13: error: in @f: `gc` is not supported

; --- safe_stack
define void @f() safestack {
  ret void
}
; STDERR: safe_stack.ll:1:13: error: in @f: the `safestack` attribute is not supported

; --- load_hardening
define void @f() speculative_load_hardening {
  ret void
}
; STDERR: load_hardening.ll:1:13: error: in @f: the `speculative_load_hardening` attribute is not supported

; --- split_stack
define void @f() "split-stack" {
  ret void
}
; STDERR: split_stack.ll:1:13: error: in @f: the "split-stack" attribute is not supported

; --- retpoline
define void @f() "target-features"="+retpoline-indirect-calls" {
  ret void
}
; STDERR: retpoline.ll:1:13: error: in @f: the target feature `+retpoline-indirect-calls` is not supported

; --- no_sse
define void @f() "target-features"="-sse2" {
  ret void
}
; STDERR: no_sse.ll:1:13: error: in @f: the target feature `-sse2` is not supported

; --- kernel_cfi
define void @f() {
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 4, !"kcfi", i32 1}
; STDERR: kernel_cfi.ll: error: the module flag "kcfi" is not supported

; --- microsoft_vector
define void @f(ptr %g) {
  call win64cc void %g(<4 x float> zeroinitializer)
  ret void
}
; STDERR: microsoft_vector.ll:2:3: error: in @f: an argument of over 64 bits is not supported with `win64cc`

; --- allocated_register
define i64 @f() {
  %r = call i64 @llvm.read_register(metadata !{!"rbx"})
  ret i64 %r
}
; STDERR: allocated_register.ll:2:3: error: in @f: the intrinsic @llvm.read_register is not supported

; --- big_endian
target datalayout = "E"
define void @f() {
  ret void
}
; STDERR: big_endian.ll: error: the data layout "E" is not supported on x86_64-unknown-linux-gnu

; --- short_pointers
target datalayout = "e-p:32:32"
define void @f() {
  ret void
}
; STDERR: short_pointers.ll: error: the data layout "e-p:32:32" is not supported on x86_64-unknown-linux-gnu

; --- intrinsic
define void @f(i32 %x) {
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 0, i32 %x)
  ret void
}
; STDERR: intrinsic.ll:2:3: error: in @f: the intrinsic @llvm.experimental.stackmap is not supported

; --- foreign_intrinsic
declare void @llvm.aarch64.isb(i32)
define void @f() {
  call void @llvm.aarch64.isb(i32 15)
  ret void
}
; STDERR: foreign_intrinsic.ll:3:3: error: in @f: the intrinsic @llvm.aarch64.isb is not supported

; --- masked_bits
define void @f(<8 x i4> %v, ptr %p, <8 x i1> %m) {
  call void @llvm.masked.store(<8 x i4> %v, ptr %p, <8 x i1> %m)
  ret void
}
; STDERR: masked_bits.ll:2:3: error: in @f: a masked access to lanes that are not whole bytes is not supported

; --- aggregate_va_arg
define void @f(ptr %list) {
  %v = va_arg ptr %list, {i64, i64}
  ret void
}
; STDERR: aggregate_va_arg.ll:2:3: error: in @f: `va_arg` of type { i64, i64 } is not supported

; --- funclet
declare i32 @__CxxFrameHandler3(...)
define void @f(ptr %g) personality ptr @__CxxFrameHandler3 {
  invoke void %g() to label %done unwind label %pad
pad:
  %token = cleanuppad within none []
  cleanupret from %token unwind to caller
done:
  ret void
}
; STDERR: funclet.ll:3:3: error: in @f: the `cleanuppad` instruction is not supported
