; RUN: run --verify-each
; RUN: palisade compile --verify-each %s -o out.o && cc out.o && ./a.out

; --- before_explicit_types
%point = type { i32, i32 }

@format = private unnamed_addr constant [7 x i8] c"%d %d\0A\00"
@corner = global %point { i32 3, i32 4 }
@height = global i32* getelementptr inbounds (%point* @corner, i32 0, i32 1)

declare i32 @printf(i8* nocapture readonly, ...) #0

define i32 @main() #0 {
  %slot = alloca %point*, align 8
  store %point* @corner, %point** %slot
  %point = load %point** %slot
  %field = getelementptr inbounds %point* %point, i32 0, i32 0
  %x = load i32* %field, align 4, !range !0
  %pointer = load i32** @height
  %y = load i32* %pointer
  call i32 (i8*, ...)* @printf(i8* getelementptr inbounds ([7 x i8]* @format, i64 0, i64 0), i32 %x, i32 %y)
  ret i32 0
}

attributes #0 = { nounwind uwtable "no-frame-pointer-elim"="true" }

!0 = metadata !{i32 0, i32 10}
; STDOUT: 3 4

; --- typed_pointers_and_dropped_expressions
@format = private constant [9 x i8] c"%ld %ld\0A\00"
@scaled = global i64 mul (i64 ptrtoint (i32* getelementptr (i32, i32* null, i32 1) to i64), i64 5)
@chosen = global i64 select (i1 icmp slt (i8 -1, i8 0), i64 sext (i8 ashr (i8 -16, i8 2) to i64), i64 0)

declare i32 @printf(i8*, ...)

define i32 @main() {
  %scaled = load i64, i64* @scaled
  %chosen = load i64, i64* @chosen
  call i32 (i8*, ...) @printf(i8* bitcast ([9 x i8]* @format to i8*), i64 %scaled, i64 %chosen)
  ret i32 0
}
; STDOUT: 20 -4
