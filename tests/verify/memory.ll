; Allocation, loads, stores and atomics. LLVM must refuse each case too.
; RUN: llvm-as-22 -disable-output %s 2>/dev/null || palisade verify %s
; STATUS: 1

; --- load-from-integer
define void @f(i32 %i) {
  load i32, i32 %i
  ret void
}
; STDERR: load-from-integer.ll:2:3: error: in @f: load needs a pointer, not i32

; --- load-opaque
%o = type opaque
define void @f(ptr %p) {
  load %o, ptr %p
  ret void
}
; STDERR: load-opaque.ll:3:8: error: in @f: %o has no size

; --- store-token
define void @f(ptr %p) {
  store token none, ptr %p
  ret void
}
; STDERR: store-token.ll:2:9: error: in @f: token has no size

; --- alloca-function
define void @f() {
  alloca void ()
  ret void
}
; STDERR: alloca-function.ll:2:10: error: in @f: void () has no size

; --- alloca-count
define void @f(float %x) {
  alloca i8, float %x
  ret void
}
; STDERR: alloca-count.ll:2:3: error: in @f: the count of an alloca must be an integer, not float

; --- alloca-mixed-scalable
define void @f() {
  alloca { i8, <vscale x 1 x i8> }
  ret void
}
; STDERR: alloca-mixed-scalable.ll:2:3: error: in @f: alloca needs a sized type, but { i8, <vscale x 1 x i8> } has no size

; --- load-release
define void @f(ptr %p) {
  load atomic i32, ptr %p release, align 4
  ret void
}
; STDERR: load-release.ll:2:3: error: in @f: a load cannot be release

; --- store-acquire
define void @f(ptr %p) {
  store atomic i32 0, ptr %p acquire, align 4
  ret void
}
; STDERR: store-acquire.ll:2:3: error: in @f: a store cannot be acquire

; --- atomic-odd-size
define void @f(ptr %p) {
  load atomic i24, ptr %p monotonic, align 4
  ret void
}
; STDERR: atomic-odd-size.ll:2:3: error: in @f: an atomic load needs a power of two of bytes, but i24 has 24 bits

; --- atomic-bit
define void @f(ptr %p, i1 %c) {
  store atomic i1 %c, ptr %p monotonic, align 1
  ret void
}
; STDERR: atomic-bit.ll:2:3: error: in @f: an atomic store needs a power of two of bytes, but i1 has 1 bits

; --- atomic-aggregate
define void @f(ptr %p) {
  load atomic { i32 }, ptr %p monotonic, align 4
  ret void
}
; STDERR: atomic-aggregate.ll:2:3: error: in @f: this load cannot be atomic on { i32 }

; --- cmpxchg-float
define void @f(ptr %p, float %x) {
  cmpxchg ptr %p, float %x, float %x seq_cst seq_cst
  ret void
}
; STDERR: cmpxchg-float.ll:2:3: error: in @f: this cmpxchg cannot be atomic on float

; --- cmpxchg-failure
define void @f(ptr %p) {
  cmpxchg ptr %p, i32 0, i32 1 seq_cst release
  ret void
}
; STDERR: cmpxchg-failure.ll:2:3: error: in @f: the failure of a cmpxchg cannot be release

; --- cmpxchg-unordered
define void @f(ptr %p) {
  cmpxchg ptr %p, i32 0, i32 1 unordered monotonic
  ret void
}
; STDERR: cmpxchg-unordered.ll:2:3: error: in @f: cmpxchg must be at least monotonic

; --- rmw-add-float
define void @f(ptr %p, float %x) {
  atomicrmw add ptr %p, float %x seq_cst
  ret void
}
; STDERR: rmw-add-float.ll:2:3: error: in @f: this atomicrmw cannot be atomic on float

; --- rmw-fadd-integer
define void @f(ptr %p) {
  atomicrmw fadd ptr %p, i32 1 seq_cst
  ret void
}
; STDERR: rmw-fadd-integer.ll:2:3: error: in @f: this atomicrmw cannot be atomic on i32

; --- rmw-xchg-vector
define void @f(ptr %p, <4 x i32> %v) {
  atomicrmw xchg ptr %p, <4 x i32> %v seq_cst
  ret void
}
; STDERR: rmw-xchg-vector.ll:2:3: error: in @f: this atomicrmw cannot be atomic on <4 x i32>

; --- fence-monotonic
define void @f() {
  fence monotonic
  ret void
}
; STDERR: fence-monotonic.ll:2:3: error: in @f: a fence cannot be monotonic

; --- swifterror-integer
define void @f() {
  %e = alloca swifterror i32
  ret void
}
; STDERR: swifterror-integer.ll:2:3: error: in @f: a swifterror alloca must hold one pointer

; --- swifterror-array
define void @f() {
  %e = alloca swifterror ptr, i32 2
  ret void
}
; STDERR: swifterror-array.ll:2:3: error: in @f: a swifterror alloca must hold one pointer

; --- swifterror-escapes
define void @f(ptr %p) {
  %e = alloca swifterror ptr
  store ptr %e, ptr %p
  ret void
}
; STDERR: swifterror-escapes.ll:3:3: error: in @f: %e can only be loaded from, stored to, or passed as swifterror

; --- swifterror-plain-argument
define void @f(ptr %p) {
  call void %p(ptr swifterror %p)
  ret void
}
; STDERR: swifterror-plain-argument.ll:2:3: error: in @f: a swifterror argument must be a swifterror alloca or parameter
