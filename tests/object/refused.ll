; RUN: compile
; STATUS: 3

; --- vast_zeros
@g = global [1152921504606846976 x i64] zeroinitializer
; STDERR: vast_zeros.ll:1:1: error: in @g: an object may hold at most 128 TiB of zero-initialised data

; --- vast_data
@g = global { i8, [4294967296 x i8] } { i8 1, [4294967296 x i8] zeroinitializer }
; STDERR: vast_data.ll:1:1: error: in @g: an object may hold at most 2 GiB of code and initialised data

; --- sum_of_addresses
@a = external global i8
@g = global i64 add (i64 ptrtoint (ptr @a to i64), i64 ptrtoint (ptr @g to i64))
; STDERR: sum_of_addresses.ll:2:1: error: in @g: no relocation can add two addresses

; --- difference_across_sections
@a = external global i8
@g = global i64 sub (i64 ptrtoint (ptr @g to i64), i64 ptrtoint (ptr @a to i64))
; STDERR: difference_across_sections.ll:2:1: error: in @g: no relocation can subtract an address in another section

; --- masked_address
@g = global i64 xor (i64 ptrtoint (ptr @g to i64), i64 1)
; STDERR: masked_address.ll:1:1: error: in @g: no relocation can apply `xor` to an address

; --- odd_address
@g = global i24 ptrtoint (ptr @g to i24)
; STDERR: odd_address.ll:1:1: error: in @g: no relocation can put an address in 24 bits

; --- comdat_kind
$g = comdat largest
@g = global i8 1, comdat
; STDERR: comdat_kind.ll:2:1: error: in @g: ELF has no comdat of the kind `largest`

; --- other_target
target triple = "aarch64-unknown-linux-gnu"
; STDERR: other_target.ll: error: the target aarch64-unknown-linux-gnu is not supported; x86_64-linux and armv7-linux-gnueabihf are

; --- other_layout
target datalayout = "e-p:32:32"
; STDERR: other_layout.ll: error: the data layout "e-p:32:32" is not supported on x86_64-unknown-linux-gnu

; --- data_in_a_section_of_zeros
; STATUS: 1
@g = global i8 1, section ".bss.mine"
; STDERR: data_in_a_section_of_zeros.ll:2:1: error: in @g: a variable in a section of zeros has an initialiser that is not zero
