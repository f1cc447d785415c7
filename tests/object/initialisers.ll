; Each case must give the same bytes of .data as llc gives.
; RUN: palisade compile %s -o ours.o && llc-22 -filetype=obj %s -o theirs.o && dump() { llvm-readelf-22 -x .data $1; } && dump ours.o | grep -q 0x00000000 && diff <(dump ours.o) <(dump theirs.o)

; --- integers
@bit = global i1 true
@odd = global i17 -2
@word = global i64 -3
@sixty_five = global i65 -1
@wide = global i128 170141183460469231731687303715884105727
@wider = global i200 -1267650600228229401496703205377
@odd_array = global [3 x i24] [i24 -1, i24 2, i24 3]

; --- floats
@half = global half 1.5
@bfloat = global bfloat -2.0
@float = global float -0.0
@double = global double 0x7FF8000000000001
@long = global [2 x x86_fp80] [x86_fp80 0xK4000C90FDAA22168C235, x86_fp80 0xKBFFF8000000000000000]
@quad = global fp128 0xL8469898CC51701B84000921FB54442D1

; --- structures
%padded = type { i8, i64, i16, [0 x i32], i8 }
@padded = global [2 x %padded] [%padded { i8 1, i64 2, i16 3, [0 x i32] zeroinitializer, i8 undef }, %padded poison]
@packed = global <{ i8, i32, i16 }> <{ i8 1, i32 2, i16 3 }>
@nested = global { i8, { i16, [2 x i8] }, ptr } { i8 1, { i16, [2 x i8] } { i16 2, [2 x i8] c"ab" }, ptr null }

; --- vectors
@bits = global <11 x i1> <i1 1, i1 0, i1 1, i1 1, i1 0, i1 0, i1 0, i1 1, i1 0, i1 1, i1 1>
@all_bits = global <13 x i1> splat (i1 true)
@odd = global <3 x i5> <i5 -1, i5 2, i5 9>
@straddling = global <2 x i67> <i67 -2, i67 5>
@short = global [2 x <3 x i32>] [<3 x i32> <i32 1, i32 2, i32 3>, <3 x i32> splat (i32 7)]
@holes = global <4 x float> <float 1.0, float undef, float poison, float 2.0>

; --- expressions
%pair = type { i8, [4 x i32] }
@size = global i64 ptrtoint (ptr getelementptr (%pair, ptr null, i32 1) to i64)
@offset = global i32 ptrtoint (ptr getelementptr (%pair, ptr null, i32 -1, i32 1, i8 2) to i32)
@fixed = global ptr inttoptr (i32 -1 to ptr)
@mixed = global i64 xor (i64 ptrtoint (ptr getelementptr (i16, ptr null, i64 5) to i64), i64 3)
@regrouped = global <4 x i16> bitcast (<2 x i32> <i32 65538, i32 -5> to <4 x i16>)
@gathered = global i8 bitcast (<4 x i2> <i2 1, i2 2, i2 3, i2 0> to i8)

; --- differences
@first = global i32 1
@forwards = global i32 trunc (i64 sub (i64 ptrtoint (ptr @last to i64), i64 ptrtoint (ptr @first to i64)) to i32)
@backwards = global i64 add (i64 sub (i64 ptrtoint (ptr @first to i64), i64 ptrtoint (ptr @last to i64)), i64 3)
@last = global i8 2

; --- alignment
@a = global i8 1
@large = global [17 x i8] c"seventeen bytes.\00"
@stated = global i8 2, align 64
@lowered = global [17 x i8] c"seventeen bytes.\00", align 1
@raised = global i32 3, align 1
