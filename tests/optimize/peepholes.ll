; A case for each peephole, by its name. `prove` says what the three functions must satisfy.
; RUN: $ROOT/tests/optimize/prove peephole,dead-code %s

; --- constant-to-the-right
define i8 @before(i8 %x) {
  %r = add nsw i8 3, %x
  ret i8 %r
}
define i8 @after(i8 %x) {
  %r = add nsw i8 %x, 3
  ret i8 %r
}
define i8 @twin(i8 %x) {
  %r = sub nsw i8 3, %x
  ret i8 %r
}

; --- constant-to-the-right-of-a-comparison
define i1 @before(i8 %x) {
  %r = icmp slt i8 3, %x
  ret i1 %r
}
define i1 @after(i8 %x) {
  %r = icmp sgt i8 %x, 3
  ret i1 %r
}
define i1 @twin(i8 %x) {
  %r = icmp slt i8 %x, 3
  ret i1 %r
}

; --- neutral-operand
define i8 @before(i8 %x) {
  %a = or i8 %x, 0
  %b = sdiv i8 %a, 1
  %c = ashr i8 %b, 0
  %r = and i8 %c, -1
  ret i8 %r
}
define i8 @after(i8 %x) {
  ret i8 %x
}
define i8 @twin(i8 %x) {
  %r = and i8 %x, 1
  ret i8 %r
}

; --- absorbing-operand
define i8 @before(i8 %x) {
  %r = mul i8 %x, 0
  ret i8 %r
}
define i8 @after(i8 %x) {
  ret i8 0
}
define i8 @twin(i8 %x) {
  %r = mul i8 %x, 3
  ret i8 %r
}

; --- same-operands
define i8 @before(i8 %a, i8 %b) {
  %c = and i8 %a, %a
  %r = sub i8 %c, %a
  ret i8 %r
}
define i8 @after(i8 %a, i8 %b) {
  ret i8 0
}
define i8 @twin(i8 %a, i8 %b) {
  %r = sub i8 %a, %b
  ret i8 %r
}

; --- two-constants
define i8 @before(i8 %x) {
  %a = add nsw i8 %x, 100
  %r = add nsw i8 %a, 100
  ret i8 %r
}
define i8 @after(i8 %x) {
  %r = add i8 %x, -56
  ret i8 %r
}
define i8 @twin(i8 %x) {
  %a = xor i8 %x, 100
  %r = add nsw i8 %a, 100
  ret i8 %r
}

; --- add-then-subtract
define i8 @before(i8 %a, i8 %b) {
  %s = add i8 %a, %b
  %r = sub i8 %s, %b
  ret i8 %r
}
define i8 @after(i8 %a, i8 %b) {
  ret i8 %a
}
define i8 @twin(i8 %a, i8 %b) {
  %s = add i8 %a, %b
  %r = sub i8 %b, %s
  ret i8 %r
}

; --- multiply-then-divide
define i4 @before(i4 %a, i4 %b) {
  %p = mul nsw i4 %a, %b
  %r = sdiv i4 %p, %b
  ret i4 %r
}
define i4 @after(i4 %a, i4 %b) {
  ret i4 %a
}
define i4 @twin(i4 %a, i4 %b) {
  %p = mul nuw i4 %a, %b
  %r = sdiv i4 %p, %b
  ret i4 %r
}

; --- multiply-then-divide-unsigned
define i4 @before(i4 %a, i4 %b) {
  %p = mul nuw i4 %b, %a
  %r = udiv i4 %p, %b
  ret i4 %r
}
define i4 @after(i4 %a, i4 %b) {
  ret i4 %a
}
define i4 @twin(i4 %a, i4 %b) {
  %p = mul nsw i4 %b, %a
  %r = udiv i4 %p, %b
  ret i4 %r
}

; --- shift-and-back
define i8 @before(i8 %a, i8 %b) {
  %s = shl nsw i8 %a, %b
  %r = ashr i8 %s, %b
  ret i8 %r
}
define i8 @after(i8 %a, i8 %b) {
  ret i8 %a
}
define i8 @twin(i8 %a, i8 %b) {
  %s = shl nuw i8 %a, %b
  %r = ashr i8 %s, %b
  ret i8 %r
}

; --- shift-and-back-unsigned
define i8 @before(i8 %a, i8 %b) {
  %s = shl nuw i8 %a, %b
  %r = lshr i8 %s, %b
  ret i8 %r
}
define i8 @after(i8 %a, i8 %b) {
  ret i8 %a
}
define i8 @twin(i8 %a, i8 %b) {
  %s = shl nsw i8 %a, %b
  %r = lshr i8 %s, %b
  ret i8 %r
}

; --- multiply-to-shift
define i8 @before(i8 %x) {
  %r = mul nuw nsw i8 %x, 64
  ret i8 %r
}
define i8 @after(i8 %x) {
  %r = shl nuw nsw i8 %x, 6
  ret i8 %r
}
define i8 @twin(i8 %x) {
  %r = mul nuw nsw i8 %x, 65
  ret i8 %r
}

; --- divide-to-shift
define i8 @before(i8 %x) {
  %r = sdiv exact i8 %x, 4
  ret i8 %r
}
define i8 @after(i8 %x) {
  %r = ashr exact i8 %x, 2
  ret i8 %r
}
define i8 @twin(i8 %x) {
  %r = sdiv i8 %x, 4
  ret i8 %r
}

; --- divide-to-shift-unsigned
define i8 @before(i8 %x) {
  %r = udiv i8 %x, 4
  ret i8 %r
}
define i8 @after(i8 %x) {
  %r = lshr i8 %x, 2
  ret i8 %r
}
define i8 @twin(i8 %x) {
  %r = udiv i8 %x, 6
  ret i8 %r
}

; --- remainder-to-mask
define i8 @before(i8 %x) {
  %r = urem i8 %x, 8
  ret i8 %r
}
define i8 @after(i8 %x) {
  %r = and i8 %x, 7
  ret i8 %r
}
define i8 @twin(i8 %x) {
  %r = srem i8 %x, 8
  ret i8 %r
}

; --- add-float-zero
define half @before(half noundef %x) {
  %r = fadd nsz half %x, 0.0
  ret half %r
}
define half @after(half noundef %x) {
  ret half %x
}
define half @twin(half noundef %x) {
  %r = fadd half %x, 0.0
  ret half %r
}

; --- zero-offset
define ptr @before(ptr %p) {
  %r = getelementptr inbounds { i8, i8 }, ptr %p, i64 0, i32 0
  ret ptr %r
}
define ptr @after(ptr %p) {
  ret ptr %p
}
define ptr @twin(ptr %p) {
  %r = getelementptr inbounds { i8, i8 }, ptr %p, i64 0, i32 1
  ret ptr %r
}

; --- compare-with-itself
define i1 @before(i8 %a, i8 %b) {
  %r = icmp sle i8 %a, %a
  ret i1 %r
}
define i1 @after(i8 %a, i8 %b) {
  ret i1 true
}
define i1 @twin(i8 %a, i8 %b) {
  %r = icmp sle i8 %a, %b
  ret i1 %r
}

; --- compare-sum-with-addend
define i1 @before(i32 %a, i32 %b) {
  %s = add nsw i32 %a, %b
  %r = icmp sgt i32 %s, %a
  ret i1 %r
}
define i1 @after(i32 %a, i32 %b) {
  %r = icmp sgt i32 %b, 0
  ret i1 %r
}
define i1 @twin(i32 %a, i32 %b) {
  %s = add i32 %a, %b
  %r = icmp sgt i32 %s, %a
  ret i1 %r
}

; --- compare-sum-with-addend-unsigned
define i1 @before(i8 %a, i8 %b) {
  %s = add nuw i8 %b, %a
  %r = icmp ult i8 %a, %s
  ret i1 %r
}
define i1 @after(i8 %a, i8 %b) {
  %r = icmp ugt i8 %b, 0
  ret i1 %r
}
define i1 @twin(i8 %a, i8 %b) {
  %s = add nsw i8 %b, %a
  %r = icmp ult i8 %a, %s
  ret i1 %r
}

; --- compare-two-sums
define i1 @before(i8 %a, i8 %b, i8 %c) {
  %s = add nsw i8 %a, %c
  %t = add nsw i8 %c, %b
  %r = icmp slt i8 %s, %t
  ret i1 %r
}
define i1 @after(i8 %a, i8 %b, i8 %c) {
  %r = icmp slt i8 %a, %b
  ret i1 %r
}
define i1 @twin(i8 %a, i8 %b, i8 %c) {
  %s = add nsw i8 %a, %c
  %t = add i8 %c, %b
  %r = icmp slt i8 %s, %t
  ret i1 %r
}

; --- compare-extended
define i1 @before(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %r = icmp slt i32 %x, %y
  ret i1 %r
}
define i1 @after(i8 %a, i8 %b) {
  %r = icmp ult i8 %a, %b
  ret i1 %r
}
define i1 @twin(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = sext i8 %b to i32
  %r = icmp slt i32 %x, %y
  ret i1 %r
}

; --- compare-extended-with-a-constant
define i1 @before(i8 %a) {
  %x = sext i8 %a to i32
  %r = icmp ugt i32 %x, -128
  ret i1 %r
}
define i1 @after(i8 %a) {
  %r = icmp ugt i8 %a, -128
  ret i1 %r
}
define i1 @twin(i8 %a) {
  %x = sext i8 %a to i32
  %r = icmp ugt i32 %x, 128
  ret i1 %r
}

; --- compare-truth
define i1 @before(i1 %x) {
  %a = icmp ne i1 %x, false
  %r = icmp eq i1 %a, false
  ret i1 %r
}
define i1 @after(i1 %x) {
  %r = xor i1 %x, true
  ret i1 %r
}
define i1 @twin(i1 %x) {
  %r = icmp slt i1 %x, false
  ret i1 %r
}

; --- negate-comparison
define i1 @before(i8 %a, i8 %b) {
  %c = icmp slt i8 %a, %b
  %r = xor i1 %c, true
  ret i1 %r
}
define i1 @after(i8 %a, i8 %b) {
  %r = icmp sge i8 %a, %b
  ret i1 %r
}
define i1 @twin(i8 %a, i8 %b) {
  %c = trunc i8 %a to i1
  %r = xor i1 %c, true
  ret i1 %r
}

; --- negate-comparison-of-floats
define i1 @before(half %a, half %b, i1 %d) {
  %c = fcmp olt half %a, %b
  %r = xor i1 %c, true
  ret i1 %r
}
define i1 @after(half %a, half %b, i1 %d) {
  %r = fcmp uge half %a, %b
  ret i1 %r
}
define i1 @twin(half %a, half %b, i1 %d) {
  %c = fcmp olt half %a, %b
  %r = xor i1 %c, %d
  ret i1 %r
}

; --- extend-twice
define i32 @before(i8 %x) {
  %a = sext i8 %x to i16
  %r = sext i16 %a to i32
  ret i32 %r
}
define i32 @after(i8 %x) {
  %r = sext i8 %x to i32
  ret i32 %r
}
define i32 @twin(i8 %x) {
  %a = sext i8 %x to i16
  %r = zext i16 %a to i32
  ret i32 %r
}

; --- extend-then-truncate
define i16 @before(i8 %x) {
  %a = sext i8 %x to i32
  %r = trunc i32 %a to i16
  ret i16 %r
}
define i16 @after(i8 %x) {
  %r = sext i8 %x to i16
  ret i16 %r
}
define i16 @twin(i8 %x) {
  %a = trunc i8 %x to i4
  %r = sext i4 %a to i16
  ret i16 %r
}

; --- truncate-then-extend
define i8 @before(i8 %x) {
  %a = trunc nuw i8 %x to i4
  %r = zext i4 %a to i8
  ret i8 %r
}
define i8 @after(i8 %x) {
  ret i8 %x
}
define i8 @twin(i8 %x) {
  %a = trunc nsw i8 %x to i4
  %r = zext i4 %a to i8
  ret i8 %r
}

; --- freeze-defined
define i8 @before(i8 noundef %x) {
  %a = add i8 %x, 1
  %r = freeze i8 %a
  ret i8 %r
}
define i8 @after(i8 noundef %x) {
  %a = add i8 %x, 1
  ret i8 %a
}
define i8 @twin(i8 %x) {
  %a = add i8 %x, 1
  %r = freeze i8 %a
  ret i8 %r
}

; --- select-decided
define i8 @before(i1 %c, i8 %a, i8 %b) {
  %s = select i1 false, i8 %b, i8 %a
  %r = select i1 %c, i8 %s, i8 %a
  ret i8 %r
}
define i8 @after(i1 %c, i8 %a, i8 %b) {
  ret i8 %a
}
define i8 @twin(i1 %c, i8 %a, i8 %b) {
  %r = select i1 %c, i8 undef, i8 %a
  ret i8 %r
}

; --- select-to-extension
define <2 x i8> @before(<2 x i1> %c) {
  %r = select <2 x i1> %c, <2 x i8> splat (i8 1), <2 x i8> zeroinitializer
  ret <2 x i8> %r
}
define <2 x i8> @after(<2 x i1> %c) {
  %r = zext <2 x i1> %c to <2 x i8>
  ret <2 x i8> %r
}
define <2 x i8> @twin(<2 x i1> %c) {
  %r = select <2 x i1> %c, <2 x i8> <i8 1, i8 2>, <2 x i8> zeroinitializer
  ret <2 x i8> %r
}

; --- select-to-logic
define i1 @before(i1 %c, i1 noundef %x) {
  %r = select i1 %c, i1 %x, i1 false
  ret i1 %r
}
define i1 @after(i1 %c, i1 noundef %x) {
  %r = and i1 %c, %x
  ret i1 %r
}
define i1 @twin(i1 %c, i1 %x) {
  %r = select i1 %c, i1 %x, i1 false
  ret i1 %r
}
