; The programs that check the compiler also check the interpreter.

; --- sudoku
; RUN: palisade interpret $ROOT/examples/sudoku.ll
; CHECK: Solved after 10101 placements.

; --- in_two_halves
; RUN: $ROOT/tests/interpret/both-halves constructor_order.cc
; RUN: $ROOT/tests/interpret/both-halves exceptions.cc
; RUN: $ROOT/tests/interpret/both-halves varargs.cc
; STDOUT: ok
