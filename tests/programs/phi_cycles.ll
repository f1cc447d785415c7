; Phis that permute more values than there are registers, over critical edges and repeated switch edges.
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

; Each turn takes two bits of %path: 0 and 2 rotate the values, 1 and 3 swap them. A leading 1 ends the path.
define i64 @permute(i64 %path) noinline {
entry:
  br label %loop
loop:
  %rest = phi i64 [ %path, %entry ], [ %later, %loop ], [ %later, %loop ], [ %later, %odd ]
  %w0 = phi i64 [ 4294967297, %entry ], [ %w1, %loop ], [ %w1, %loop ], [ %w1, %odd ]
  %w1 = phi i64 [ 8589934594, %entry ], [ %w2, %loop ], [ %w2, %loop ], [ %w0, %odd ]
  %w2 = phi i64 [ 12884901891, %entry ], [ %w3, %loop ], [ %w3, %loop ], [ %w3, %odd ]
  %w3 = phi i64 [ 17179869188, %entry ], [ %w4, %loop ], [ %w4, %loop ], [ %w2, %odd ]
  %w4 = phi i64 [ 21474836485, %entry ], [ %w5, %loop ], [ %w5, %loop ], [ %w5, %odd ]
  %w5 = phi i64 [ 25769803782, %entry ], [ %w6, %loop ], [ %w6, %loop ], [ %w4, %odd ]
  %w6 = phi i64 [ 30064771079, %entry ], [ %w7, %loop ], [ %w7, %loop ], [ %w7, %odd ]
  %w7 = phi i64 [ 34359738376, %entry ], [ %w8, %loop ], [ %w8, %loop ], [ %w6, %odd ]
  %w8 = phi i64 [ 38654705673, %entry ], [ %w9, %loop ], [ %w9, %loop ], [ %w9, %odd ]
  %w9 = phi i64 [ 42949672970, %entry ], [ %w10, %loop ], [ %w10, %loop ], [ %w8, %odd ]
  %w10 = phi i64 [ 47244640267, %entry ], [ %w11, %loop ], [ %w11, %loop ], [ %w11, %odd ]
  %w11 = phi i64 [ 51539607564, %entry ], [ %w12, %loop ], [ %w12, %loop ], [ %w10, %odd ]
  %w12 = phi i64 [ 55834574861, %entry ], [ %w13, %loop ], [ %w13, %loop ], [ %w13, %odd ]
  %w13 = phi i64 [ 60129542158, %entry ], [ %w14, %loop ], [ %w14, %loop ], [ %w14, %odd ]
  %w14 = phi i64 [ 64424509455, %entry ], [ %w15, %loop ], [ %w15, %loop ], [ %w15, %odd ]
  %w15 = phi i64 [ 68719476752, %entry ], [ %w16, %loop ], [ %w16, %loop ], [ %w16, %odd ]
  %w16 = phi i64 [ 73014444049, %entry ], [ %w17, %loop ], [ %w17, %loop ], [ %w17, %odd ]
  %w17 = phi i64 [ 77309411346, %entry ], [ %w0, %loop ], [ %w0, %loop ], [ %w12, %odd ]
  %r0 = phi double [ 1.5, %entry ], [ %r1, %loop ], [ %r1, %loop ], [ %r1, %odd ]
  %r1 = phi double [ 2.25, %entry ], [ %r2, %loop ], [ %r2, %loop ], [ %r0, %odd ]
  %r2 = phi double [ -3.0, %entry ], [ %r0, %loop ], [ %r0, %loop ], [ %r2, %odd ]
  %p0 = phi i128 [ 92233720368547758086, %entry ], [ %p1, %loop ], [ %p1, %loop ], [ %p0, %odd ]
  %p1 = phi i128 [ 129127208515966861320, %entry ], [ %p0, %loop ], [ %p0, %loop ], [ %p1, %odd ]
  %s0 = phi { i8, i64 } [ { i8 1, i64 2 }, %entry ], [ %s0, %loop ], [ %s0, %loop ], [ %s1, %odd ]
  %s1 = phi { i8, i64 } [ { i8 3, i64 4 }, %entry ], [ %s1, %loop ], [ %s1, %loop ], [ %s0, %odd ]
  %later = lshr i64 %rest, 2
  %choice = trunc i64 %rest to i2
  switch i2 %choice, label %odd [ i2 0, label %loop
                                  i2 2, label %loop ]
odd:
  %ended = icmp eq i64 %later, 0
  br i1 %ended, label %done, label %loop
done:
  %r0.bits = bitcast double %r0 to i64
  %r1.bits = bitcast double %r1 to i64
  %r2.bits = bitcast double %r2 to i64
  %p0.high = lshr i128 %p0, 64
  %p0.bits = trunc i128 %p0.high to i64
  %p1.bits = trunc i128 %p1 to i64
  %s0.tag = extractvalue { i8, i64 } %s0, 0
  %s0.bits = zext i8 %s0.tag to i64
  %s1.bits = extractvalue { i8, i64 } %s1, 1
  %h0 = call i64 @mix(i64 %rest, i64 %w0)
  %h1 = call i64 @mix(i64 %h0, i64 %w1)
  %h2 = call i64 @mix(i64 %h1, i64 %w2)
  %h3 = call i64 @mix(i64 %h2, i64 %w3)
  %h4 = call i64 @mix(i64 %h3, i64 %w4)
  %h5 = call i64 @mix(i64 %h4, i64 %w5)
  %h6 = call i64 @mix(i64 %h5, i64 %w6)
  %h7 = call i64 @mix(i64 %h6, i64 %w7)
  %h8 = call i64 @mix(i64 %h7, i64 %w8)
  %h9 = call i64 @mix(i64 %h8, i64 %w9)
  %h10 = call i64 @mix(i64 %h9, i64 %w10)
  %h11 = call i64 @mix(i64 %h10, i64 %w11)
  %h12 = call i64 @mix(i64 %h11, i64 %w12)
  %h13 = call i64 @mix(i64 %h12, i64 %w13)
  %h14 = call i64 @mix(i64 %h13, i64 %w14)
  %h15 = call i64 @mix(i64 %h14, i64 %w15)
  %h16 = call i64 @mix(i64 %h15, i64 %w16)
  %h17 = call i64 @mix(i64 %h16, i64 %w17)
  %h18 = call i64 @mix(i64 %h17, i64 %r0.bits)
  %h19 = call i64 @mix(i64 %h18, i64 %r1.bits)
  %h20 = call i64 @mix(i64 %h19, i64 %r2.bits)
  %h21 = call i64 @mix(i64 %h20, i64 %p0.bits)
  %h22 = call i64 @mix(i64 %h21, i64 %p1.bits)
  %h23 = call i64 @mix(i64 %h22, i64 %s0.bits)
  %h24 = call i64 @mix(i64 %h23, i64 %s1.bits)
  ret i64 %h24
}

define internal i64 @mix(i64 %hash, i64 %value) {
  %scaled = mul i64 %hash, 1000003
  %sum = add i64 %scaled, %value
  ret i64 %sum
}

; The value from the turn before the last is still wanted after the loop.
define i64 @one_behind(i64 %limit) noinline {
entry:
  br label %loop
loop:
  %older = phi i64 [ 0, %entry ], [ %newer, %loop ]
  %newer = phi i64 [ 1, %entry ], [ %sum, %loop ]
  %sum = add i64 %older, %newer
  %more = icmp ult i64 %sum, %limit
  br i1 %more, label %loop, label %done
done:
  %both = call i64 @mix(i64 %older, i64 %newer)
  ret i64 %both
}

define i32 @main() {
  %result1 = call i64 @permute(i64 u0x1)
  call void @expect(i32 1, i64 %result1, i64 u0x3DF2EAAFE7EC23E8)
  %result2 = call i64 @permute(i64 u0x4)
  call void @expect(i32 2, i64 %result2, i64 u0xEB1D85D8340E5812)
  %result3 = call i64 @permute(i64 u0x5)
  call void @expect(i32 3, i64 %result3, i64 u0xF9996ABE00AC19C2)
  %result4 = call i64 @permute(i64 u0x6)
  call void @expect(i32 4, i64 %result4, i64 u0xEB1D85D8340E5812)
  %result5 = call i64 @permute(i64 u0x1C)
  call void @expect(i32 5, i64 %result5, i64 u0x528342A0154D5DE0)
  %result6 = call i64 @permute(i64 u0x13)
  call void @expect(i32 6, i64 %result6, i64 u0x4726A33E06222980)
  %result7 = call i64 @permute(i64 u0x1B1E4)
  call void @expect(i32 7, i64 %result7, i64 u0xA7BD43FA240A858)
  %result8 = call i64 @permute(i64 u0x4000000000000000)
  call void @expect(i32 8, i64 %result8, i64 u0x6D4325C2EAD21532)
  %result9 = call i64 @permute(i64 u0x5555555555555555)
  call void @expect(i32 9, i64 %result9, i64 u0xF9996ABE00AC19C2)
  %result10 = call i64 @permute(i64 u0x6C93A1F0D27B4E58)
  call void @expect(i32 10, i64 %result10, i64 u0x68774AD3BDBADA2)
  %behind = call i64 @one_behind(i64 100)
  call void @expect(i32 11, i64 %behind, i64 55000254)
  call i32 @puts(ptr @ok)
  ret i32 0
}
