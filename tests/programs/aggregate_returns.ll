; Pairs come back in two registers, as Rust's prebuilt library expects; larger aggregates come back whole.
; RUN: $ROOT/tests/programs/check halves %s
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

declare { i64, i64 } @pair_i64_i64(i64, i64)
declare { i1, i8 } @pair_i1_i8(i8, i1)
declare { i32, double } @pair_i32_double(double, i32)
declare { float, float } @pair_float_float(float, float)
declare { double, i16 } @pair_double_i16(i16, double)
declare { ptr, i1 } @pair_ptr_i1(i1, ptr)

%large = type { i128, i128, [3 x float], i8 }

define internal %large @halve(%large %value) noinline {
  %second = extractvalue %large %value, 1
  %half = lshr i128 %second, 1
  %result = insertvalue %large %value, i128 %half, 0
  ret %large %result
}

define internal void @holds(i32 %number, i1 %condition) {
  %condition.64 = zext i1 %condition to i64
  call void @expect(i32 %number, i64 %condition.64, i64 1)
  ret void
}

define i32 @main() {
  %pair0 = call { i64, i64 } @pair_i64_i64(i64 3, i64 -2)
  %part1 = extractvalue { i64, i64 } %pair0, 0
  %same1 = icmp eq i64 %part1, -2
  call void @holds(i32 1, i1 %same1)
  %part2 = extractvalue { i64, i64 } %pair0, 1
  %same2 = icmp eq i64 %part2, 3
  call void @holds(i32 2, i1 %same2)

  %pair1 = call { i1, i8 } @pair_i1_i8(i8 -5, i1 true)
  %part3 = extractvalue { i1, i8 } %pair1, 0
  %same3 = icmp eq i1 %part3, true
  call void @holds(i32 3, i1 %same3)
  %part4 = extractvalue { i1, i8 } %pair1, 1
  %same4 = icmp eq i8 %part4, -5
  call void @holds(i32 4, i1 %same4)

  %pair2 = call { i32, double } @pair_i32_double(double 2.5, i32 7)
  %part5 = extractvalue { i32, double } %pair2, 0
  %same5 = icmp eq i32 %part5, 7
  call void @holds(i32 5, i1 %same5)
  %part6 = extractvalue { i32, double } %pair2, 1
  %same6 = fcmp oeq double %part6, 2.5
  call void @holds(i32 6, i1 %same6)

  %pair3 = call { float, float } @pair_float_float(float -4.0, float 1.5)
  %part7 = extractvalue { float, float } %pair3, 0
  %same7 = fcmp oeq float %part7, 1.5
  call void @holds(i32 7, i1 %same7)
  %part8 = extractvalue { float, float } %pair3, 1
  %same8 = fcmp oeq float %part8, -4.0
  call void @holds(i32 8, i1 %same8)

  %pair4 = call { double, i16 } @pair_double_i16(i16 -9, double 8.0)
  %part9 = extractvalue { double, i16 } %pair4, 0
  %same9 = fcmp oeq double %part9, 8.0
  call void @holds(i32 9, i1 %same9)
  %part10 = extractvalue { double, i16 } %pair4, 1
  %same10 = icmp eq i16 %part10, -9
  call void @holds(i32 10, i1 %same10)

  %pair5 = call { ptr, i1 } @pair_ptr_i1(i1 false, ptr inttoptr (i64 4096 to ptr))
  %part11 = extractvalue { ptr, i1 } %pair5, 0
  %same11 = icmp eq ptr %part11, inttoptr (i64 4096 to ptr)
  call void @holds(i32 11, i1 %same11)
  %part12 = extractvalue { ptr, i1 } %pair5, 1
  %same12 = icmp eq i1 %part12, false
  call void @holds(i32 12, i1 %same12)

  %large = call %large @halve(%large { i128 0, i128 -2, [3 x float] [float 1.0, float 2.0, float 3.0], i8 9 })
  %part13 = extractvalue %large %large, 0
  %same13 = icmp eq i128 %part13, 170141183460469231731687303715884105727
  call void @holds(i32 13, i1 %same13)
  %part14 = extractvalue %large %large, 1
  %same14 = icmp eq i128 %part14, -2
  call void @holds(i32 14, i1 %same14)
  %part15 = extractvalue %large %large, 2, 2
  %same15 = fcmp oeq float %part15, 3.0
  call void @holds(i32 15, i1 %same15)
  %part16 = extractvalue %large %large, 3
  %same16 = icmp eq i8 %part16, 9
  call void @holds(i32 16, i1 %same16)
  call i32 @puts(ptr @ok)
  ret i32 0
}

; Second half

define { i64, i64 } @pair_i64_i64(i64 %second, i64 %first) {
  %start = insertvalue { i64, i64 } poison, i64 %first, 0
  %pair = insertvalue { i64, i64 } %start, i64 %second, 1
  ret { i64, i64 } %pair
}

define { i1, i8 } @pair_i1_i8(i8 %second, i1 %first) {
  %start = insertvalue { i1, i8 } poison, i1 %first, 0
  %pair = insertvalue { i1, i8 } %start, i8 %second, 1
  ret { i1, i8 } %pair
}

define { i32, double } @pair_i32_double(double %second, i32 %first) {
  %start = insertvalue { i32, double } poison, i32 %first, 0
  %pair = insertvalue { i32, double } %start, double %second, 1
  ret { i32, double } %pair
}

define { float, float } @pair_float_float(float %second, float %first) {
  %start = insertvalue { float, float } poison, float %first, 0
  %pair = insertvalue { float, float } %start, float %second, 1
  ret { float, float } %pair
}

define { double, i16 } @pair_double_i16(i16 %second, double %first) {
  %start = insertvalue { double, i16 } poison, double %first, 0
  %pair = insertvalue { double, i16 } %start, i16 %second, 1
  ret { double, i16 } %pair
}

define { ptr, i1 } @pair_ptr_i1(i1 %second, ptr %first) {
  %start = insertvalue { ptr, i1 } poison, ptr %first, 0
  %pair = insertvalue { ptr, i1 } %start, i1 %second, 1
  ret { ptr, i1 } %pair
}
