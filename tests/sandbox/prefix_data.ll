; Data before a function would have to pass for instructions.
; RUN: palisade compile --sandbox %s -o a.o 2>&1
; STATUS: 3
; CHECK: in the data or code before @tagged:

define void @plain() {
  ret void
}

define void @tagged() prefix i32 1295 {
  ret void
}
