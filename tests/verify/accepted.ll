; What comes close to breaking a rule, but is valid. LLVM must accept each case too.
; RUN: llvm-as-22 -disable-output %s 2>/dev/null && palisade verify %s

; --- vectors
define void @f(ptr %p, i1 %c, <4 x i32> %v) {
  %a = getelementptr { i32, i8 }, ptr %p, <4 x i32> %v, <4 x i32> splat (i32 1)
  %b = select i1 %c, <4 x ptr> %a, <4 x ptr> poison
  %d = bitcast ptr %p to <1 x ptr>
  %e = shufflevector <4 x i32> %v, <4 x i32> %v, <2 x i32> <i32 7, i32 poison>
  ret void
}

; --- atomics
define void @f(ptr %p, <4 x float> %w) {
  load atomic <4 x i32>, ptr %p acquire, align 16
  atomicrmw fadd ptr %p, <4 x float> %w monotonic
  atomicrmw xchg ptr %p, ptr %p acq_rel
  cmpxchg ptr %p, ptr null, ptr %p monotonic seq_cst
  ret void
}

; --- swifterror
define void @f(ptr %p) {
  %e = alloca swifterror ptr
  store ptr null, ptr %e
  call void %p(ptr swifterror %e)
  ret void
}

; --- dead-code-may-use-anything
define void @f() {
  ret void
dead:
  %a = add i32 %a, %b
  %b = add i32 %a, 1
  ret void
}

; --- invoke-result-on-its-edge
define void @f(ptr %p) personality ptr null {
entry:
  %a = invoke i32 %p() to label %n unwind label %u
u:
  landingpad i32 cleanup
  br label %n
n:
  %b = phi i32 [ %a, %entry ], [ 0, %u ]
  ret void
}

; --- invoke-into-a-loop
define void @f(ptr %p) personality ptr null {
  %a = invoke i32 %p() to label %n unwind label %u
n:
  %b = add i32 %a, 1
  br label %n
u:
  landingpad i32 cleanup
  ret void
}

; --- nested-funclets
define void @f(ptr %p) personality ptr null {
  invoke void %p() to label %n unwind label %a
a:
  %k = catchswitch within none [label %h] unwind label %outer
h:
  %t = catchpad within %k [ptr null]
  invoke void %p() [ "funclet"(token %t) ] to label %r unwind label %inner
r:
  catchret from %t to label %n
inner:
  %u = cleanuppad within %t []
  cleanupret from %u unwind label %outer
outer:
  %o = cleanuppad within none []
  cleanupret from %o unwind to caller
n:
  ret void
}

; --- assembly
define void @f(ptr %p, i32 %i) {
  call { i32, i32 } asm "", "=&r,=*m,={ax},0,r|m,~{memory}"(ptr elementtype(i8) %p, i32 %i, i32 1)
  %r = callbr i32 asm "", "=r,!i"() to label %a [label %b]
a:
  br label %b
b:
  add i32 %r, 1
  ret void
}

; --- other-type-than-declared
define void @f() {
  call i32 @f(i8 1) [ "mine"(), "mine"(i32 1) ]
  ret void
}

; --- musttail-tailcc
define tailcc void @f(i32 %i) {
  musttail call tailcc void @f(i8 0, i8 1)
  ret void
}

; --- unknown-names
define void @f() {
  call token @llvm.mine(metadata !{}, token none)
  ret void
}
declare token @llvm.mine(metadata, token)

; --- unused-with-wrong-type
declare i8 @llvm.trap(i8)

; --- assumptions
define void @f(ptr %p, i64 %l) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 %l, i32 1), "nonnull"(ptr %p), "cold"(), "separate_storage"(ptr %p, ptr %p), "ignore"(i8 1) ]
  ret void
}

; --- combinations
declare void @f(ptr sret(i8) inreg, <2 x ptr> align 8, [2 x float] nofpclass(inf), <2 x i8> range(i8 1, 0)) noinline optnone "frame-pointer"="all"

; --- resolver-through-alias
@a = alias ptr (), ptr @r
@i = ifunc void (), ptr @a
define ptr @r() {
  ret ptr null
}

; --- common-zeros
@g = common global { i8, [2 x i8] } { i8 0, [2 x i8] c"\00\00" }

; --- ranges
define void @f(ptr %p) {
  load i8, ptr %p, !range !{i8 -2, i8 0, i8 1, i8 2, i8 100, i8 -100}
  load <2 x i128>, ptr %p, !range !{i128 -1, i128 18446744073709551616}
  ret void
}

; --- tbaa-with-repeated-nodes
define void @f(ptr %p) {
  load i8, ptr %p, !tbaa !{!{!"pair", !1, i64 0, !2, i64 4}, !{!"float", !0, i64 0}, i64 4}
  load i8, ptr %p, !tbaa !1
  ret void
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}

; --- tbaa-with-sizes
define void @f(ptr %p) {
  load i8, ptr %p, !tbaa !{!{!0, i64 8, !"pair", !1, i64 0, i64 4, !1, i64 4, i64 4}, !1, i64 4, i64 4}
  ret void
}
!0 = !{!"root"}
!1 = !{!0, i64 4, !"int"}

; --- dropped-with-its-root
!llvm.dbg.cu = !{!0}
!0 = !DIBasicType(tag: DW_TAG_member)
; STDERR: dropped-with-its-root.ll:2:1: warning: in !DIBasicType: the tag 0xd does not belong to this class
