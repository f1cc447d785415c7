; Modules of the example dialect are checked against its schema, and run.
; RUN: palisade verify --schema $ROOT/examples/dialect/schema.ll %s
; STATUS: 1

; --- example
; RUN: cd $ROOT/examples/dialect && palisade run --schema schema.ll program.ll
; RUN: D=$ROOT/examples/dialect; palisade compile --schema $D/schema.ll $D/program.ll -o a.o && clang-22 a.o && ./a.out
; RUN: D=$ROOT/examples/dialect; palisade opt $D/schema.ll -o s.bc && palisade run --schema s.bc $D/program.ll
; RUN: D=$ROOT/examples/dialect; palisade opt --schema $D/schema.ll -p expand-ext,lower-ext $D/program.ll | lli-22
; STATUS: 0
; STDOUT: added: 255
; STDOUT: multiplied: 80
; STDOUT: dimmed: 64

; --- loop
; RUN: palisade run --schema $ROOT/examples/dialect/schema.ll %s
; STATUS: 120
define i32 @main() {
entry:
  br label %loop
loop:
  %level = phi i32 [ 0, %entry ], [ %next, %loop ]
  %brighter = ext i32 @pixel.blend(i32 %level, i32 30) { mode: "add" }
  %next = ext i32 @pixel.blend(i32 %brighter, i32 5) { mode: "lighten" }
  %again = icmp ult i32 %next, 100
  br i1 %again, label %loop, label %done
done:
  ret i32 %next
}

; --- inlined
; RUN: palisade opt --schema $ROOT/examples/dialect/schema.ll -p expand-ext %s
; STATUS: 0
define i32 @f(i32 %x) {
  %y = ext i32 @pixel.clamp(i32 %x) { hi: i32 9 }
  ret i32 %y
}
; CHECK: define i32 @f
; CHECK-NEXT: @llvm.smax.i32(i32 %x, i32 0)
; CHECK-NEXT: , i32 9)
; CHECK-NEXT: ret i32

; --- misspelt
!n = !{!0}
!0 = !pixel.filter {
  title: "pases: ",
  pases: i8 2,
}
; STDERR: misspelt.ll:4:3: error: in !pixel.filter: there is no field `pases`; did you mean `passes`?

; --- missing
!n = !{!pixel.filter { passes: i8 2 }}
; STDERR: missing.ll:1:8: error: in !pixel.filter: the field `title` is missing

; --- range
!n = !{!0}
!0 = !pixel.filter { title: "", passes: i8 5 }
; STDERR: range.ll:2:33: error: in !pixel.filter: passes: the value must be at most 4

; --- width
define void @f() {
  %y = ext i32 @pixel.clamp(i32 1) { lo: i64 0 }
  ret void
}
; STDERR: width.ll:2:38: error: in @f: in @pixel.clamp: lo: expected i32, found i64

; --- word
define void @f() {
  %y = ext i32 @pixel.blend(i32 1, i32 2) { mode: "mutliply" }
  ret void
}
; STDERR: word.ll:2:45: error: in @f: in @pixel.blend: mode: "mutliply" is not allowed; did you mean `multiply`?

; --- operands
define void @f() {
  %y = ext i32 @pixel.clamp(i8 1)
  ret void
}
; STDERR: operands.ll:2:3: error: in @f: in @pixel.clamp: expected the types `i32 (i32)`, found `i32 (i8)`

; --- no-meaning
; RUN: palisade compile %s -o a.o
; STATUS: 3
define void @f() {
  ext void @pixel.show(i32 1) { label: "a" }
  ret void
}
; STDERR: no-meaning.ll:4:3: error: in @f: the extended instruction @pixel.show has no registered meaning
