; Named metadata, module flags and structured data. Each case is cut into files at its FILE lines.
; RUN: awk '/^; FILE /{ name = $3 } name { print > name }' %s && palisade link ?.ll

; --- named
; FILE a.ll
!list = !{!0, !1, !2}
!0 = !{!"shared", !{}}
!1 = distinct !{}
!2 = !{!3}
!3 = !{!2}
; FILE b.ll
!list = !{!0, !1}
!other = !{!0}
!0 = !{!"shared", !{}}
!1 = distinct !{}
; STDOUT: !list = !{!0, !1, !2, !3}
; STDOUT: !other = !{!0}
; STDOUT:
; STDOUT: !0 = !{!"shared", !4}
; STDOUT: !1 = distinct !{}
; STDOUT: !2 = !{!5}
; STDOUT: !3 = distinct !{}
; STDOUT: !4 = !{}
; STDOUT: !5 = !{!2}

; --- one-definition
; FILE a.ll
!types = !{!0}
!0 = distinct !DICompositeType(tag: DW_TAG_class_type, name: "first", identifier: "_ZTS1A")
; FILE b.ll
!more = !{!0}
!0 = distinct !DICompositeType(tag: DW_TAG_class_type, name: "second", identifier: "_ZTS1A")
; STDOUT: !types = !{!0}
; STDOUT: !more = !{!0}
; STDOUT:
; STDOUT: !0 = distinct !DICompositeType(tag: DW_TAG_class_type, name: "first", identifier: "_ZTS1A")

; --- flags
; FILE a.ll
!llvm.module.flags = !{!0, !1, !2, !3, !4, !5, !6}
!0 = !{i32 1, !"same", i32 1}
!1 = !{i32 7, !"most", i32 1}
!2 = !{i32 8, !"least", i32 2}
!3 = !{i32 8, !"lacking", i32 1}
!4 = !{i32 1, !"forced", i32 1}
!5 = !{i32 5, !"all", !{!"a"}}
!6 = !{i32 6, !"set", !{!"a"}}
; FILE b.ll
!llvm.module.flags = !{!0, !1, !2, !3, !4, !5}
!0 = !{i32 1, !"same", i32 1}
!1 = !{i32 7, !"most", i32 2}
!2 = !{i32 8, !"least", i32 1}
!3 = !{i32 4, !"forced", i32 2}
!4 = !{i32 5, !"all", !{!"a"}}
!5 = !{i32 6, !"set", !{!"b", !"a"}}
; STDOUT: !llvm.module.flags = !{!0, !1, !2, !3, !4, !5, !6}
; STDOUT:
; STDOUT: !0 = !{i32 1, !"same", i32 1}
; STDOUT: !1 = !{i32 7, !"most", i32 2}
; STDOUT: !2 = !{i32 8, !"least", i32 1}
; STDOUT: !3 = !{i32 8, !"lacking", i32 0}
; STDOUT: !4 = !{i32 4, !"forced", i32 2}
; STDOUT: !5 = !{i32 5, !"all", !7}
; STDOUT: !6 = !{i32 6, !"set", !8}
; STDOUT: !7 = !{!"a", !"a"}
; STDOUT: !8 = !{!"a", !"b"}

; --- flag-warning
; FILE a.ll
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"soft", i32 1}
; FILE b.ll
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"soft", i32 2}
; STDOUT: !llvm.module.flags = !{!0}
; STDOUT:
; STDOUT: !0 = !{i32 2, !"soft", i32 1}
; STDERR: b.ll:3:1: warning: the module flag "soft" has different values in a.ll and in b.ll

; --- structured-data
; FILE a.ll
type target("t") { layout: type i64, canBeGlobal: i1 true, hasZeroInit: i1 false }
@a = external global target("t")
; FILE b.ll
type target("t") { canBeGlobal: i1 true, layout: type i64 }
%s = type { i8 }
!n = !{!0}
!0 = !mine { width: i48 5, of: type %s, list: ["a", metadata !1] }
!1 = !{}
define i32 @f(i32 %x) {
  %r = ext i32 @math.clamp(i32 %x) { lo: i32 0 } nounwind
  ret i32 %r
}
; STDOUT: %s = type { i8 }
; STDOUT:
; STDOUT: type target("t") { layout: type i64, canBeGlobal: i1 true, hasZeroInit: i1 false }
; STDOUT:
; STDOUT: @a = external global target("t")
; STDOUT:
; STDOUT: define i32 @f(i32 %x) {
; STDOUT:   %r = ext i32 @math.clamp(i32 %x) { lo: i32 0 } nounwind
; STDOUT:   ret i32 %r
; STDOUT: }
; STDOUT:
; STDOUT: !n = !{!0}
; STDOUT:
; STDOUT: !0 = !mine { width: i48 5, of: type %s, list: ["a", metadata !1] }
; STDOUT: !1 = !{}

; --- flag-values
; STATUS: 1
; FILE a.ll
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"wchar_size", i32 4}
; FILE b.ll
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"wchar_size", i32 2}
; STDERR: b.ll:3:1: error: the module flag "wchar_size" has different values in a.ll and in b.ll

; --- flag-behaviours
; STATUS: 1
; FILE a.ll
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"a", i32 4}
; FILE b.ll
!llvm.module.flags = !{!0}
!0 = !{i32 7, !"a", i32 4}
; STDERR: b.ll:3:1: error: the module flag "a" has different behaviours in a.ll and in b.ll

; --- two-overrides
; STATUS: 1
; FILE a.ll
!llvm.module.flags = !{!0}
!0 = !{i32 4, !"a", i32 1}
; FILE b.ll
!llvm.module.flags = !{!0}
!0 = !{i32 4, !"a", i32 2}
; STDERR: b.ll:3:1: error: the module flag "a" has different values in a.ll and in b.ll

; --- requirement
; STATUS: 1
; FILE a.ll
!llvm.module.flags = !{!0, !1}
!0 = !{i32 7, !"a", i32 1}
!1 = !{i32 3, !"need", !{!"a", i32 1}}
; FILE b.ll
!llvm.module.flags = !{!0}
!0 = !{i32 7, !"a", i32 2}
; STDERR: a.ll:4:1: error: the module flag "a" must keep its value, but has different values in b.ll and in a.ll

; --- target-type
; STATUS: 1
; FILE a.ll
type target("t") { layout: type i64 }
; FILE b.ll
type target("t") { layout: type i32 }
; STDERR: b.ll:2:6: error: target("t") has a different layout in a.ll and in b.ll
