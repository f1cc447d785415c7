; Vectors of i1 and i3 as bit masks, lanes, select conditions, arguments and memory, for every 13-bit pattern.
; RUN: $ROOT/tests/programs/check whole %s
; RUN: $ROOT/tests/programs/check --arm whole %s
; STDOUT: ok

@ok = private constant [3 x i8] c"ok\00"
@complaint = private constant [26 x i8] c"check %d: %llx, not %llx\0A\00"

declare i32 @puts(ptr)
declare i32 @printf(ptr, ...)
declare void @exit(i32)

define internal void @expect(i32 %number, i64 %actual, i64 %expected) {
  %same = icmp eq i64 %actual, %expected
  br i1 %same, label %right, label %wrong
right:
  ret void
wrong:
  call i32 (ptr, ...) @printf(ptr @complaint, i32 %number, i64 %actual, i64 %expected)
  call void @exit(i32 1)
  unreachable
}

define internal void @expect_mask(i32 %number, <13 x i1> %mask, i13 %expected) noinline {
  %weights = select <13 x i1> %mask, <13 x i16> <i16 1, i16 2, i16 4, i16 8, i16 16, i16 32, i16 64, i16 128,
      i16 256, i16 512, i16 1024, i16 2048, i16 4096>, <13 x i16> zeroinitializer
  %sum = call i16 @llvm.vector.reduce.add.v13i16(<13 x i16> %weights)
  %sum.64 = zext i16 %sum to i64
  %expected.64 = zext i13 %expected to i64
  call void @expect(i32 %number, i64 %sum.64, i64 %expected.64)
  %bits = bitcast <13 x i1> %mask to i13
  %bits.64 = zext i13 %bits to i64
  call void @expect(i32 %number, i64 %bits.64, i64 %expected.64)
  ret void
}

define internal void @expect_bit(i32 %number, i1 %actual, i1 %expected) {
  %actual.64 = zext i1 %actual to i64
  %expected.64 = zext i1 %expected to i64
  call void @expect(i32 %number, i64 %actual.64, i64 %expected.64)
  ret void
}

define internal void @thirteen_lanes(i13 %x, i13 %y, i13 %lane) {
  %a = bitcast i13 %x to <13 x i1>
  %b = bitcast i13 %y to <13 x i1>
  call void @expect_mask(i32 1, <13 x i1> %a, i13 %x)

  %sum = add <13 x i1> %a, %b
  %differing = xor i13 %x, %y
  call void @expect_mask(i32 2, <13 x i1> %sum, i13 %differing)

  %less = icmp slt <13 x i1> %a, %b
  %only.x = and i13 %differing, %x
  call void @expect_mask(i32 3, <13 x i1> %less, i13 %only.x)

  %a.wide = sext <13 x i1> %a to <13 x i32>
  %b.wide = zext <13 x i1> %b to <13 x i32>
  %total = add <13 x i32> %a.wide, %b.wide
  %negative = icmp slt <13 x i32> %total, zeroinitializer
  call void @expect_mask(i32 4, <13 x i1> %negative, i13 %only.x)
  %lowest = trunc <13 x i32> %total to <13 x i1>
  call void @expect_mask(i32 5, <13 x i1> %lowest, i13 %differing)

  %reversed = shufflevector <13 x i1> %a, <13 x i1> poison,
      <13 x i32> <i32 12, i32 11, i32 10, i32 9, i32 8, i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  %x.reversed = call i13 @llvm.bitreverse.i13(i13 %x)
  call void @expect_mask(i32 6, <13 x i1> %reversed, i13 %x.reversed)

  %inserted = insertelement <13 x i1> %a, i1 true, i13 %lane
  %bit = shl i13 1, %lane
  %x.set = or i13 %x, %bit
  call void @expect_mask(i32 7, <13 x i1> %inserted, i13 %x.set)
  %extracted = extractelement <13 x i1> %a, i13 %lane
  %was.set = icmp eq i13 %x.set, %x
  call void @expect_bit(i32 8, i1 %extracted, i1 %was.set)

  %all = call i1 @llvm.vector.reduce.and.v13i1(<13 x i1> %a)
  %is.full = icmp eq i13 %x, -1
  call void @expect_bit(i32 9, i1 %all, i1 %is.full)
  %clear = xor <13 x i1> %a, splat (i1 true)
  %any.clear = call i1 @llvm.vector.reduce.or.v13i1(<13 x i1> %clear)
  %not.full = xor i1 %is.full, true
  call void @expect_bit(i32 10, i1 %any.clear, i1 %not.full)
  %parity = call i1 @llvm.vector.reduce.xor.v13i1(<13 x i1> %a)
  %count = call i13 @llvm.ctpop.i13(i13 %x)
  %is.odd = trunc i13 %count to i1
  call void @expect_bit(i32 11, i1 %parity, i1 %is.odd)
  ret void
}

define internal void @other_shapes(i64 %x) {
  %cell = alloca i64
  store volatile i64 %x, ptr %cell
  %mask = load volatile <64 x i1>, ptr %cell, align 4
  %bytes = select <64 x i1> %mask, <64 x i8> splat (i8 3), <64 x i8> splat (i8 -3)
  %negative = icmp slt <64 x i8> %bytes, zeroinitializer
  store volatile <64 x i1> %negative, ptr %cell, align 4
  %stored = load volatile i64, ptr %cell
  %not.x = xor i64 %x, -1
  call void @expect(i32 12, i64 %stored, i64 %not.x)

  %three = shufflevector <64 x i1> %mask, <64 x i1> poison, <3 x i32> <i32 61, i32 62, i32 63>
  %three.bits = bitcast <3 x i1> %three to i3
  %three.64 = zext i3 %three.bits to i64
  %top = lshr i64 %x, 61
  call void @expect(i32 13, i64 %three.64, i64 %top)

  %low = trunc i64 %x to i24
  %digits = bitcast i24 %low to <8 x i3>
  %doubled = add <8 x i3> %digits, %digits
  %doubled.bits = bitcast <8 x i3> %doubled to i24
  %doubled.64 = zext i24 %doubled.bits to i64
  %shifted = shl i64 %x, 1
  %no.carries = and i64 %shifted, u0xDB6DB6
  call void @expect(i32 14, i64 %doubled.64, i64 %no.carries)
  ret void
}

define i32 @main() {
entry:
  br label %loop
loop:
  %x = phi i13 [ 0, %entry ], [ %next, %loop ]
  %y = mul i13 %x, 1237
  %lane = urem i13 %y, 13
  call void @thirteen_lanes(i13 %x, i13 %y, i13 %lane)
  %x.64 = zext i13 %x to i64
  %spread = mul i64 %x.64, u0x9E3779B97F4A7C15
  call void @other_shapes(i64 %spread)
  %next = add i13 %x, 1
  %wrapped = icmp eq i13 %next, 0
  br i1 %wrapped, label %done, label %loop
done:
  call i32 @puts(ptr @ok)
  ret i32 0
}

declare i13 @llvm.bitreverse.i13(i13)
declare i13 @llvm.ctpop.i13(i13)
declare i16 @llvm.vector.reduce.add.v13i16(<13 x i16>)
declare i1 @llvm.vector.reduce.and.v13i1(<13 x i1>)
declare i1 @llvm.vector.reduce.or.v13i1(<13 x i1>)
declare i1 @llvm.vector.reduce.xor.v13i1(<13 x i1>)
