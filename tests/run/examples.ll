; --- sudoku
; RUN: palisade run $ROOT/examples/sudoku.ll
; RUN: palisade run --verify-each --machine-pass nop $ROOT/examples/sudoku.ll
; CHECK: | 8 . . | . . . | . . . | | 8 1 2 | 7 5 3 | 6 4 9 |
; CHECK: | . 9 . | . . . | 4 . . | | 7 9 6 | 3 1 8 | 4 5 2 |
; CHECK: Solved after 10101 placements.

; --- sudoku_with_clashing_clues
; RUN: palisade run $ROOT/examples/sudoku.ll 11$(printf %079d 0)
; STATUS: 1
; STDOUT: The puzzle has no solution.
