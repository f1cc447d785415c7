; Attachments, named metadata and module flags. LLVM must refuse each case too.
; RUN: llvm-as-22 -disable-output %s 2>/dev/null || palisade verify %s
; STATUS: 1

; --- range-on-store
define void @f(ptr %p) {
  store i8 0, ptr %p, !range !{i8 0, i8 1}
  ret void
}
; STDERR: range-on-store.ll:2:3: error: in @f: store cannot have !range

; --- range-type
define void @f(ptr %p) {
  load i8, ptr %p, !range !{i16 0, i16 1}
  ret void
}
; STDERR: range-type.ll:2:3: error: in @f: in !range: each bound must be a number of type i8

; --- range-odd
define void @f(ptr %p) {
  load i8, ptr %p, !range !{i8 0}
  ret void
}
; STDERR: range-odd.ll:2:3: error: in @f: in !range: the bounds must come in one or more pairs

; --- range-empty
define void @f(ptr %p) {
  load i8, ptr %p, !range !{i8 1, i8 1}
  ret void
}
; STDERR: range-empty.ll:2:3: error: in @f: in !range: the bounds of a range must differ

; --- range-order
define void @f(ptr %p) {
  load i8, ptr %p, !range !{i8 4, i8 5, i8 0, i8 1}
  ret void
}
; STDERR: range-order.ll:2:3: error: in @f: in !range: the ranges must ascend, and neither overlap nor touch

; --- range-touch
define void @f(ptr %p) {
  load i8, ptr %p, !range !{i8 0, i8 1, i8 1, i8 2}
  ret void
}
; STDERR: range-touch.ll:2:3: error: in @f: in !range: the ranges must ascend, and neither overlap nor touch

; --- range-wraps-into-first
define void @f(ptr %p) {
  load i8, ptr %p, !range !{i8 0, i8 2, i8 5, i8 1}
  ret void
}
; STDERR: range-wraps-into-first.ll:2:3: error: in @f: in !range: the last range wraps into the first

; --- nonnull-integer
define void @f(ptr %p) {
  load i8, ptr %p, !nonnull !{}
  ret void
}
; STDERR: nonnull-integer.ll:2:3: error: in @f: in !nonnull: the result must be a pointer

; --- align-odd
define void @f(ptr %p) {
  load ptr, ptr %p, !align !{i64 3}
  ret void
}
; STDERR: align-odd.ll:2:3: error: in @f: in !align: an alignment must be a power of two, at most 2^32

; --- dereferenceable-width
define void @f(ptr %p) {
  load ptr, ptr %p, !dereferenceable !{i32 4}
  ret void
}
; STDERR: dereferenceable-width.ll:2:3: error: in @f: in !dereferenceable: there must be one operand, an i64

; --- fpmath-negative
define void @f(float %x) {
  fadd float %x, %x, !fpmath !{float -1.0}
  ret void
}
; STDERR: fpmath-negative.ll:2:3: error: in @f: in !fpmath: there must be one operand, a positive and finite float

; --- weights-count
define void @f(i1 %c) {
  br i1 %c, label %a, label %a, !prof !{!"branch_weights", i32 1}
a:
  ret void
}
; STDERR: weights-count.ll:2:3: error: in @f: in !prof: this br needs 2 weights, not 1

; --- weights-on-load
define void @f(ptr %p) {
  load i8, ptr %p, !prof !{!"branch_weights", i32 1}
  ret void
}
; STDERR: weights-on-load.ll:2:3: error: in @f: in !prof: load cannot have branch weights

; --- profile-name
define void @f(ptr %p) {
  call void %p(), !prof !{!"mine", i32 1}
  ret void
}
; STDERR: profile-name.ll:2:3: error: in @f: in !prof: the first operand must be "branch_weights", "VP" or "unknown"

; --- annotation
define void @f() {
  fence seq_cst, !annotation !{i32 1}
  ret void
}
; STDERR: annotation.ll:2:3: error: in @f: in !annotation: there must be strings, or tuples of strings

; --- access-group
define void @f(ptr %p) {
  load i8, ptr %p, !llvm.access.group !{!{i32 1}}
  ret void
}
; STDERR: access-group.ll:2:3: error: in @f: in !llvm.access.group: an access group must be `distinct !{}`

; --- scope-without-domain
define void @f(ptr %p) {
  load i8, ptr %p, !noalias !{!{!"scope"}}
  ret void
}
; STDERR: scope-without-domain.ll:2:29: error: in @f: in !noalias: a scope must be itself or a string, then a domain, and perhaps a name

; --- callsite
define void @f(ptr %p) {
  call void %p(), !callsite !{}
  ret void
}
; STDERR: callsite.ll:2:3: error: in @f: in !callsite: a call stack must be one or more integers

; --- tbaa-on-add
define void @f() {
  add i32 1, 1, !tbaa !{!1, !1, i64 0}
  ret void
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
; STDERR: tbaa-on-add.ll:2:3: error: in @f: add cannot have !tbaa

; --- tbaa-inside-scalar
define void @f(ptr %p) {
  load i8, ptr %p, !tbaa !{!1, !1, i64 1}
  ret void
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
; STDERR: tbaa-inside-scalar.ll:2:26: error: in @f: in !tbaa: the offset points into the middle of a scalar

; --- tbaa-wrong-field
define void @f(ptr %p) {
  load i8, ptr %p, !tbaa !{!{!"pair", !1, i64 0, !2, i64 4}, !2, i64 0}
  ret void
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
; STDERR: tbaa-wrong-field.ll:2:26: error: in @f: in !tbaa: the access type is not at that offset of the base type

; --- tbaa-descending-fields
define void @f(ptr %p) {
  load i8, ptr %p, !tbaa !{!{!"pair", !1, i64 4, !2, i64 0}, !2, i64 0}
  ret void
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
; STDERR: tbaa-descending-fields.ll:2:28: error: in @f: in !tbaa: the offsets of a type's fields must ascend

; --- tbaa-flag
define void @f(ptr %p) {
  load i8, ptr %p, !tbaa !{!1, !1, i64 0, i64 2}
  ret void
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
; STDERR: tbaa-flag.ll:2:26: error: in @f: in !tbaa: the last operand of the tag must be 0 or 1

; --- tbaa-offset-width
define void @f(ptr %p) {
  load i8, ptr %p, !tbaa !{!{!"pair", !1, i64 0, !2, i64 4}, !2, i32 4}
  ret void
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
; STDERR: tbaa-offset-width.ll:2:26: error: in @f: in !tbaa: the offsets of a tag and its types must have one width

; --- tbaa-cycle
define void @f(ptr %p) {
  load i8, ptr %p, !tbaa !{!0, !0, i64 0}
  ret void
}
!0 = !{!"a", !0, i64 0}
; STDERR: tbaa-cycle.ll:2:26: error: in @f: in !tbaa: the types form a cycle

; --- entry-count
define void @f() !prof !{!"count", i64 1} {
  ret void
}
; STDERR: entry-count.ll:1:13: error: in @f: in !prof: there must be "function_entry_count" and a count

; --- profile-on-declaration
declare !prof !{!"function_entry_count", i64 1} void @f()
; STDERR: profile-on-declaration.ll:1:54: error: in @f: in !prof: only a function with a body can have a profile

; --- kcfi-type
define void @f() !kcfi_type !{i64 1} {
  ret void
}
; STDERR: kcfi-type.ll:1:13: error: in @f: in !kcfi_type: there must be one operand, an i32

; --- associated-with-itself
@g = global i8 0, !associated !{ptr @g}
; STDERR: associated-with-itself.ll:1:1: error: in @g: in !associated: a global cannot be associated with itself

; --- absolute-symbol
@g = external global i8, !absolute_symbol !{i32 0, i32 1}
; STDERR: absolute-symbol.ll:1:1: error: in @g: in !absolute_symbol: each bound must be a number of type i64

; --- ident
!llvm.ident = !{!0}
!0 = !{i32 1}
; STDERR: ident.ll:1:1: error: in !llvm.ident: each entry must hold one string

; --- flag-shape
!llvm.module.flags = !{!0}
!0 = !{i32 9, !"a", i32 1}
; STDERR: flag-shape.ll:2:1: error: in !llvm.module.flags: a flag must be a behaviour from 1 to 8, a string and a value

; --- flag-twice
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"a", i32 1}
!1 = !{i32 1, !"a", i32 2}
; STDERR: flag-twice.ll:3:1: error: in !llvm.module.flags: "a": the flag is set twice

; --- flag-maximum
!llvm.module.flags = !{!0}
!0 = !{i32 7, !"a", !"b"}
; STDERR: flag-maximum.ll:2:1: error: in !llvm.module.flags: "a": a maximum needs an integer

; --- flag-append
!llvm.module.flags = !{!0}
!0 = !{i32 5, !"a", i32 1}
; STDERR: flag-append.ll:2:1: error: in !llvm.module.flags: "a": appending needs a node

; --- flag-requirement
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"a", i32 1}
!1 = !{i32 3, !"r", !{!"a", i32 2}}
; STDERR: flag-requirement.ll:3:1: error: in !llvm.module.flags: the flag "a" does not have the value that is required

; --- call-graph-profile
!llvm.module.flags = !{!0}
!0 = !{i32 5, !"CG Profile", !{!{null, null, !"many"}}}
; STDERR: call-graph-profile.ll:2:1: error: in !llvm.module.flags: "CG Profile": each edge must be two functions and a count
