; Structured data goes through stock LLVM as plain IR, and comes back.
; RUN: palisade opt -p lower-ext %s | opt-22 -O2 | palisade opt -p raise-ext -

; --- unchanged
; RUN: palisade opt %s -o a.ll && palisade opt -p lower-ext,raise-ext %s | diff a.ll -
; RUN: palisade opt %s -o a.ll && palisade opt %s -o b.bc && palisade opt b.bc | diff a.ll -
type target("handle", i8, 3) { layout: type { ptr, i32 }, canBeGlobal: i1 true, hasZeroInit: i1 true }
type target("tag") { hasZeroInit: i1 false }
@h = global [2 x target("handle", i8, 3)] zeroinitializer
define target("tag") @f(target("tag") %t, i8 %x) {
  %r = ext noundef target("tag") @"a b"(target("tag") %t, i8 signext %x, metadata !0) { of: type target("tag") } nounwind
  ret target("tag") %r, !note !1
}
!0 = distinct !link { next: metadata !0, none: metadata null, f: metadata ptr @f }
!1 = !all { z: i256 -1, a: double 0.5, types: [type void, type token, type i8 (metadata, ...)], e: { list: [] } }

; --- metadata
!n = !{!0}
!0 = distinct !link { name: "first", types: [type void, type <4 x float>], next: metadata !0 }
; CHECK: !0 = distinct !link { name: "first", types: [type void, type <4 x float>], next: metadata !0 }

; --- constants-keep-instructions-apart
define i32 @f(i1 %c, i32 %x) {
  %unused = ext i32 @pure(i32 %x) { n: i32 0 } memory(none) willreturn
  br i1 %c, label %a, label %b
a:
  ext void @mark() { n: i32 1 }
  br label %done
b:
  ext void @mark() { n: i32 2 }
  br label %done
done:
  ret i32 %x
}
; CHECK-NOT: @pure
; CHECK: ext void @mark() { n: i32 1 }
; CHECK: ext void @mark() { n: i32 2 }
; CHECK-NOT: llvm.palisade

; --- inlined-through-an-invoke
declare void @may_throw()
declare i32 @personality(...)
define internal void @inner() {
  ext void @mark() { n: i32 1 }
  call void @may_throw()
  ret void
}
define void @outer() personality ptr @personality {
  invoke void @inner() to label %done unwind label %pad
pad:
  landingpad { ptr, i32 } catch ptr null
  ret void
done:
  ret void
}
; CHECK: define void @outer
; CHECK-NEXT: ext void @mark() { n: i32 1 }

; --- opaque-type-comes-back
type target("t") { layout: type i64 }
define target("t") @f(target("t") %x) {
  ret target("t") %x
}
; CHECK: type target("t") { layout: type i64 }
; CHECK: define target("t") @f(target("t")

; --- opened-type-stays-a-structure
type target("t") { layout: type i64 }
define target("t") @f(ptr %p) {
  %x = load target("t"), ptr %p
  ret target("t") %x
}
; CHECK: = type { i64 }
; CHECK: type target("t") { layout: type i64 }
; CHECK: insertvalue

; --- damaged
; RUN: opt -p raise-ext
; STATUS: 1
!n = !{!0}
!0 = !{!"palisade.ext.1", !"c", !{!"record", !"key"}}
; STDERR: damaged.ll:4:1: error: this lowered extension is damaged

; --- endless
; RUN: opt -p raise-ext
; STATUS: 3
!n = !{!0}
!0 = !{!"palisade.ext.1", !"c", !1}
!1 = !{!"record", !"key", !1}
; STDERR: endless.ll:4:1: error: the lowered extensions of a module may nest at most 1024 deep and hold at most 16777216 values

; --- newer
; RUN: opt -p raise-ext
; STATUS: 3
!n = !{!0}
!0 = !{!"palisade.ext.2"}
; STDERR: newer.ll:4:1: error: this extension was lowered in version 2 of the plain form, and Palisade reads version 1
