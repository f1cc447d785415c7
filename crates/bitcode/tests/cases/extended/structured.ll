; Structured data of every sort, in all three of its uses.
type target("handle") { layout: type i64, canBeGlobal: i1 true }
type target("unused", i8, 3) {}

@global = external global target("handle"), !note !1

define i32 @uses(i32 %x) !note !2 {
  br label %defines
reads:
  %y = ext i32 @math.clamp(i32 %late, float 1.0) { lo: i32 0, more: [metadata !0, "text", { deep: type half }] } memory(none) nounwind
  ext void @trace.mark() {}
  ret i32 %y, !note !3
defines:
  %late = add i32 %x, 1
  br label %reads
}

!all = !{!0, !4}

!0 = !example.all {
  flag: i1 true, count: i48 1234567890, wide: i256 -1, ratio: double 0.5, element: type <4 x float>,
  other: metadata !4, mode: "nearest", blank: "", list: [i8 1, "two", type i64, []], nested: { depth: i32 2 },
}
!1 = distinct !link { next: metadata !2 }
!2 = distinct !link { next: metadata !1 }
!3 = !empty {}
!4 = !{!3}
