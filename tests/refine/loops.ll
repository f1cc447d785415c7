; Loops, which are unrolled.
; RUN: palisade refine %s

; --- counted
define i8 @src() {
  br label %loop
loop:
  %i = phi i8 [ 0, %0 ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 20
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %next
}
define i8 @tgt() {
  ret i8 20
}
; STDOUT: proved

; --- off-by-one
define i8 @src() {
  br label %loop
loop:
  %i = phi i8 [ 0, %0 ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 20
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %next
}
define i8 @tgt() {
  ret i8 19
}
; STATUS: 1
; CHECK: counterexample: the target's result does not refine the source's

; --- past-the-bound
; RUN: palisade refine --unroll 8 %s
define i8 @src() {
  br label %loop
loop:
  %i = phi i8 [ 0, %0 ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 20
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %next
}
define i8 @tgt() {
  ret i8 19
}
; STATUS: 3
; CHECK: unknown: a loop may go round more than 8 times

; --- bounded-by-its-input
define i8 @src(i8 noundef range(i8 1, 6) %n) {
  br label %loop
loop:
  %i = phi i8 [ 0, %0 ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %next
}
define i8 @tgt(i8 noundef range(i8 1, 6) %n) {
  ret i8 %n
}
; STDOUT: proved

; --- an-endless-loop-is-behaviour
define void @src() {
  br label %loop
loop:
  br label %loop
}
define void @tgt() {
  ret void
}
; STATUS: 3
; CHECK: unknown: a loop may go round

; --- two-entries
define i8 @src(i1 noundef %c) {
  br i1 %c, label %a, label %b
a:
  %x = phi i8 [ 0, %0 ], [ %y, %b ]
  %next = add i8 %x, 1
  br label %b
b:
  %y = phi i8 [ 1, %0 ], [ %next, %a ]
  %done = icmp eq i8 %y, 4
  br i1 %done, label %exit, label %a
exit:
  ret i8 %y
}
define i8 @tgt(i1 noundef %c) {
  ret i8 4
}
; STDOUT: proved
