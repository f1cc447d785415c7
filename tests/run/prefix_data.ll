; RUN: execute
; RUN: run --verify-each
; STATUS: 42

@tag = internal constant i32 40

; The prefix is the distance to @tag.
define internal i32 @tagged() prefix i32 trunc (i64 sub (i64 ptrtoint (ptr @tag to i64), i64 ptrtoint (ptr @tagged to i64)) to i32) {
  ret i32 2
}

define i32 @main() {
  %distance = load i32, ptr getelementptr (i8, ptr @tagged, i64 -4)
  %address = getelementptr i8, ptr @tagged, i32 %distance
  %tag = load i32, ptr %address
  %result = call i32 @tagged()
  %sum = add i32 %tag, %result
  ret i32 %sum
}
