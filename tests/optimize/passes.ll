; Each pass on its own. `prove` says what the functions must satisfy.

; --- promote_with_a_phi
; RUN: $ROOT/tests/optimize/prove promote-allocas %s
define i8 @before(i1 %c, i8 %x) {
entry:
  %slot = alloca i8
  br i1 %c, label %set, label %join
set:
  store i8 %x, ptr %slot
  br label %join
join:
  %r = load i8, ptr %slot
  ret i8 %r
}
define i8 @after(i1 %c, i8 %x) {
entry:
  br i1 %c, label %set, label %join
set:
  br label %join
join:
  %0 = phi i8 [ undef, %entry ], [ %x, %set ]
  ret i8 %0
}

; --- undef_is_not_any_other_input_of_a_phi
; RUN: $ROOT/tests/optimize/prove fold-constants %s
define i8 @before(i1 %c, i8 %x) {
entry:
  br i1 %c, label %set, label %join
set:
  br label %join
join:
  %r = phi i8 [ %x, %entry ], [ %x, %set ]
  ret i8 %r
}
define i8 @after(i1 %c, i8 %x) {
entry:
  br i1 %c, label %set, label %join
set:
  br label %join
join:
  ret i8 %x
}
define i8 @twin(i1 %c, i8 %x) {
entry:
  br i1 %c, label %set, label %join
set:
  br label %join
join:
  %r = phi i8 [ undef, %entry ], [ %x, %set ]
  ret i8 %r
}

; --- a_new_lifetime_forgets_poison
; RUN: opt -p promote-allocas
define i8 @f() {
  %slot = alloca i8
  call void @llvm.lifetime.start.p0(ptr %slot)
  store i8 poison, ptr %slot
  call void @llvm.lifetime.end.p0(ptr %slot)
  call void @llvm.lifetime.start.p0(ptr %slot)
  %r = load i8, ptr %slot
  ret i8 %r
}
; CHECK: define
; CHECK-NEXT: ret i8 undef

; --- what_stays_in_memory
; RUN: opt -p promote-allocas
define i8 @f(ptr %out) {
  %volatile = alloca i8
  %escapes = alloca i8
  %punned = alloca i16
  store volatile i8 1, ptr %volatile
  store ptr %escapes, ptr %out
  store i16 1, ptr %punned
  %r = load i8, ptr %punned
  ret i8 %r
}
; CHECK: %volatile = alloca
; CHECK-NEXT: %escapes = alloca
; CHECK-NEXT: %punned = alloca

; --- fold
; RUN: opt -p fold-constants
declare void @use(...)
define void @f() {
  %wide = mul i128 18446744073709551615, -18446744073709551615
  %lanes = add nsw <2 x i8> <i8 1, i8 127>, splat (i8 1)
  %pair = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 200, i8 100)
  %carry = extractvalue { i8, i1 } %pair, 1
  %sum = call i8 @llvm.vector.reduce.add.v3i8(<3 x i8> <i8 1, i8 2, i8 3>)
  %third = fdiv double 1.0, 3.0
  %bits = bitcast float 1.0 to i32
  %two = or i32 poison, 2
  call void (...) @use(i128 %wide, <2 x i8> %lanes, i1 %carry, i8 %sum, double %third, i32 %bits, i32 %two)
  ret void
}
; CHECK: define
; CHECK-NEXT: (i128 36893488147419103231, <2 x i8> <i8 2, i8 poison>, i1 true, i8 6, double 0x3FD5555555555555, i32 1065353216, i32 2)

; --- what_is_not_folded
; RUN: opt -p fold-constants
define void @f() {
  %undefined = sdiv i8 -128, -1
  %undef = and i8 undef, 1
  %nan = fdiv double 0.0, 0.0
  %sine = call double @llvm.sin.f64(double 1.0)
  ret void
}
define float @flushes() "denormal-fp-math"="preserve-sign,preserve-sign" {
  %subnormal = fmul float 0x36A0000000000000, 0x4700000000000000
  ret float %subnormal
}
; CHECK: %undefined =
; CHECK-NEXT: %undef =
; CHECK-NEXT: %nan =
; CHECK-NEXT: %sine =
; CHECK: %subnormal =

; --- common_expressions_keep_to_their_flags
; RUN: $ROOT/tests/optimize/prove common-subexpressions %s
define i8 @before(i8 %x) {
  %a = add nsw i8 %x, 1
  %b = add nsw i8 %x, 1
  ret i8 %b
}
define i8 @after(i8 %x) {
  %a = add nsw i8 %x, 1
  ret i8 %a
}
define i8 @twin(i8 %x) {
  %a = add nsw i8 %x, 1
  %b = add i8 %x, 1
  ret i8 %b
}

; --- a_load_after_a_store
; RUN: $ROOT/tests/optimize/prove common-subexpressions %s
define i8 @before(ptr %p, ptr %q) {
  store i8 2, ptr %q
  store i8 1, ptr %p
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @after(ptr %p, ptr %q) {
  store i8 2, ptr %q
  store i8 1, ptr %p
  ret i8 1
}
define i8 @twin(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}

; --- a_load_with_a_range_stands_in_for_no_other
; RUN: opt -p common-subexpressions
define i8 @f(ptr %p) {
  %a = load i8, ptr %p, !range !{i8 0, i8 2}
  %b = load i8, ptr %p
  ret i8 %b
}
; CHECK: ret i8 %b

; --- speculate_a_sum
; RUN: $ROOT/tests/optimize/prove speculate,simplify-flow %s
define i32 @before(i32 %a, i32 %b) {
entry:
  %c = icmp ne i32 %a, 0
  br i1 %c, label %then, label %join
then:
  %sum = add nsw i32 %a, %b
  br label %join
join:
  %r = phi i32 [ %sum, %then ], [ 0, %entry ]
  ret i32 %r
}
define i32 @after(i32 %a, i32 %b) {
entry:
  %c = icmp ne i32 %a, 0
  %sum = add nsw i32 %a, %b
  %0 = select i1 %c, i32 %sum, i32 0
  ret i32 %0
}

; --- speculate_no_division_that_may_trap
; RUN: $ROOT/tests/optimize/prove speculate,simplify-flow %s
define i8 @before(i1 %c, i8 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  %q = sdiv i8 %x, 3
  br label %join
join:
  %r = phi i8 [ %q, %then ], [ 0, %entry ]
  ret i8 %r
}
define i8 @after(i1 %c, i8 %x) {
entry:
  %q = sdiv i8 %x, 3
  %0 = select i1 %c, i8 %q, i8 0
  ret i8 %0
}
define i8 @twin(i1 %c, i8 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  %q = sdiv i8 %x, -1
  br label %join
join:
  %r = phi i8 [ %q, %then ], [ 0, %entry ]
  ret i8 %r
}

; --- flow
; RUN: $ROOT/tests/optimize/prove simplify-flow %s
define i8 @before(i8 %x) {
entry:
  switch i8 2, label %never [ i8 2, label %next ]
never:
  br label %join
next:
  switch i8 %x, label %join [ i8 0, label %empty  i8 1, label %other ]
empty:
  br label %join
other:
  br label %exit
join:
  %r = phi i8 [ 1, %never ], [ 2, %next ], [ 3, %empty ]
  ret i8 %r
exit:
  ret i8 4
}
define i8 @after(i8 %x) {
entry:
  switch i8 %x, label %join [ i8 0, label %empty  i8 1, label %other ]
empty:
  br label %join
other:
  ret i8 4
join:
  %r = phi i8 [ 2, %entry ], [ 3, %empty ]
  ret i8 %r
}

; --- an_endless_loop_and_an_addressed_block_stay
; RUN: palisade opt -p default %s -o out.bc && llvm-dis-22 out.bc -o -
@address = global ptr blockaddress(@f, %named)
define void @f() {
entry:
  br label %one
gone:
  br label %named
one:
  br label %two
two:
  br label %one
named:
  ret void
}
; CHECK: blockaddress(@f, %named)
; CHECK: one:
; CHECK-NEXT: br label %one
; CHECK: named:
; CHECK-NEXT: unreachable

; --- dead_cycle
; RUN: opt -p dead-code
define void @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %unused = load i8, ptr %p
  %seen = load volatile i8, ptr %p
  br label %loop
}
; CHECK: loop:
; CHECK-NEXT: %seen =
; CHECK-NEXT: br label %loop

; --- left_alone
; RUN: diff <(palisade opt %s) <(palisade opt -p default %s)
declare i32 @setjmp(ptr) returns_twice
define i8 @asks() noinline optnone {
  %r = add i8 1, 2
  ret i8 %r
}
define i8 @returns_twice(ptr %buffer) {
  call i32 @setjmp(ptr %buffer)
  %r = add i8 1, 2
  ret i8 %r
}

; --- hints_keep_to_the_inner_loop
; RUN: opt -p simplify-flow
define void @f(i1 %c, ptr %p) {
entry:
  br label %outer
outer:
  store i8 0, ptr %p
  br label %inner
inner:
  br i1 %c, label %inner, label %latch, !llvm.loop !0
latch:
  br label %outer
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
; CHECK: br i1 %c, label %inner, label %latch, !llvm.loop
; CHECK: latch:
; CHECK-NEXT: br label %outer

; --- hints_end_with_their_loop
; RUN: opt -p simplify-flow
define void @f(i1 %c, ptr %p) {
entry:
  br label %outer
outer:
  br i1 %c, label %inner, label %latch
inner:
  store i8 0, ptr %p
  br i1 false, label %inner, label %latch, !llvm.loop !0
latch:
  br label %outer
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
; CHECK: store i8 0
; CHECK-NOT: !llvm.loop
; CHECK: }
