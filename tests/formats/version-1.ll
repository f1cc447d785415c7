; Files of version 1 of each format for structured data. They never change: every later release must open them.
; The samples of bit-set sections are in tests/cfi, and those of sandbox modules in crates/sandbox/tests/guests.

; --- extended_bitcode
; RUN: palisade opt $ROOT/tests/formats/version-1/extended.bc
; CHECK: @set = appending bitset constant [1 x ptr] [ptr @member]
; CHECK: %sum = ext i32 @pixel.blend(i32 200, i32 100) { mode: "add" } memory(none)
; CHECK: !0 = !pixel.filter { title: "dusk", passes: i8 2 }

; --- lowered_extensions
; RUN: palisade opt -p raise-ext $ROOT/tests/formats/version-1/lowered.bc
; CHECK: %sum = ext i32 @pixel.blend(i32 200, i32 100) { mode: "add" } memory(none)
; CHECK: !0 = !pixel.filter { title: "dusk", passes: i8 2 }

; --- schema
; RUN: cd $ROOT/tests/formats/version-1 && palisade run --schema schema.text extended.bc
; STDOUT: added: 255
; STDOUT: multiplied: 80
; STDOUT: dimmed: 64
