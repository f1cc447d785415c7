; What keeps code small. `differential` checks that these give the right results.
; RUN: compile --verify-each --emit asm

; --- tails_are_shared
declare void @first()
declare void @second()
declare void @last(i32, i32)
define i32 @f(i1 %which) {
  br i1 %which, label %a, label %b
a:
  call void @first()
  call void @last(i32 1, i32 2)
  ret i32 7
b:
  call void @second()
  call void @last(i32 1, i32 2)
  ret i32 7
}
; CHECK: call last
; CHECK-NOT: call last

; --- nomerge_is_honoured
declare void @fail() noreturn
define void @f(i1 %which) {
  br i1 %which, label %a, label %b
a:
  call void @fail() nomerge
  unreachable
b:
  call void @fail() nomerge
  unreachable
}
; CHECK: call fail
; CHECK: call fail

; --- a_phi_of_one_address_needs_no_register
declare i1 @again()
define void @f(ptr %object, i1 %which) {
  br i1 %which, label %a, label %b
a:
  %first = getelementptr i8, ptr %object, i64 24
  br label %loop
b:
  %second = getelementptr i8, ptr %object, i64 24
  br label %loop
loop:
  %field = phi ptr [ %first, %a ], [ %second, %b ], [ %field, %loop ]
  store i32 0, ptr %field
  %more = call i1 @again()
  br i1 %more, label %loop, label %done
done:
  ret void
}
; CHECK-NOT: lea
; CHECK: +0x18], 0

; --- bytes_are_joined
define void @f(ptr %from, ptr %to) {
  %from1 = getelementptr i8, ptr %from, i64 2
  %low = load i16, ptr %from
  %high = load i16, ptr %from1
  %wide.low = zext i16 %low to i32
  %wide.high = zext i16 %high to i32
  %raised = shl i32 %wide.high, 16
  %whole = or i32 %raised, %wide.low
  %byte0 = trunc i32 %whole to i8
  %lowered = lshr i32 %whole, 8
  %byte1 = trunc i32 %lowered to i8
  %to1 = getelementptr i8, ptr %to, i64 1
  store i8 %byte1, ptr %to
  store i8 %byte0, ptr %to1
  ret void
}
; CHECK: mov edi, [rdi]
; CHECK-NEXT: bswap edi
; CHECK: mov [rsi], di

; --- one_multiplication_gives_both_halves
define i128 @f(i64 %a, i64 %b) {
  %wide.a = sext i64 %a to i128
  %wide.b = sext i64 %b to i128
  %product = mul i128 %wide.a, %wide.b
  ret i128 %product
}
; CHECK: mul
; CHECK-NOT: mul

; --- vectors_stay_packed
define <8 x i16> @f(<8 x i16> %x) {
  %quotient = sdiv <8 x i16> %x, splat (i16 7)
  %count = call <8 x i16> @llvm.ctpop(<8 x i16> %quotient)
  ret <8 x i16> %count
}
; CHECK-NOT: pextrw
; CHECK: pmulhuw
; CHECK-NOT: pextrw

; --- inlined_locations_do_not_turn_optimisation_off
declare void @use(ptr)
define void @f() {
  %first = alloca [4096 x i8]
  %second = alloca [4096 x i8]
  call void @llvm.lifetime.start(ptr %first), !dbg !4
  call void @use(ptr %first)
  call void @llvm.lifetime.end(ptr %first)
  call void @llvm.lifetime.start(ptr %second)
  call void @use(ptr %second)
  call void @llvm.lifetime.end(ptr %second)
  ret void
}
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "a.rs", directory: "")
!3 = distinct !DISubprogram(name: "g", file: !2, unit: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition | DISPFlagOptimized)
!4 = !DILocation(line: 1, scope: !3)
; CHECK: sub rsp, 0x1008
