; The commands that the manual shows. A page with an `sh` block has a case here.

; --- no_page_is_left_out
; RUN: cd $ROOT && for page in $(grep -l '^```sh' README.md docs/*.md); do grep -q "run $page" tests/manual/commands.ll || echo $page; done

; --- help
; RUN: $ROOT/tests/manual/run --help

; --- readme
; RUN: $ROOT/tests/manual/run README.md

; --- arm
; RUN: $ROOT/tests/manual/run docs/arm.md

; --- bisect
; RUN: $ROOT/tests/manual/run docs/bisect.md

; --- bit_sets
; RUN: $ROOT/tests/manual/run docs/bit-sets.md

; --- bitcode
; RUN: $ROOT/tests/manual/run docs/bitcode.md

; --- cargo
; RUN: $ROOT/tests/manual/run docs/cargo.md

; --- cc
; RUN: $ROOT/tests/manual/run docs/cc.md

; --- cfi
; RUN: $ROOT/tests/manual/run docs/cfi.md

; --- clear_stack
; RUN: $ROOT/tests/manual/run docs/clear-stack.md

; --- command_line
; RUN: $ROOT/tests/manual/run docs/command-line.md

; --- debugging
; RUN: $ROOT/tests/manual/run docs/debugging.md

; --- embedding
; RUN: $ROOT/tests/manual/run docs/embedding.md

; --- guest_library
; RUN: $ROOT/tests/manual/run docs/guest-library.md

; --- interpret
; RUN: $ROOT/tests/manual/run docs/interpret.md

; --- jit
; RUN: $ROOT/tests/manual/run docs/jit.md

; --- linking
; RUN: $ROOT/tests/manual/run docs/linking.md

; --- optimiser
; RUN: $ROOT/tests/manual/run docs/optimiser.md

; --- performance
; RUN: $ROOT/tests/manual/run docs/performance.md

; --- refine
; RUN: $ROOT/tests/manual/run docs/refine.md

; --- sandbox
; RUN: $ROOT/tests/manual/run docs/sandbox.md

; --- structured_data
; RUN: $ROOT/tests/manual/run docs/structured-data.md

; --- install
; RUN: $ROOT/tests/manual/run docs/install.md
