; RUN: palisade compile %s -o - | llvm-objdump-22 --syms --reloc -

; --- sections
@data = global i32 1
@zeros = global [4096 x i8] zeroinitializer
@undefined = global { i8, i64 } undef
@constant = constant i32 0
@string = unnamed_addr constant [3 x i8] c"ab\00"
@wide_string = unnamed_addr constant [2 x i32] [i32 97, i32 0]
@two_strings = unnamed_addr constant [5 x i8] c"a\00bc\00"
@literal = unnamed_addr constant double 1.0
@overaligned = unnamed_addr constant i32 1, align 16
@pointer = unnamed_addr constant ptr @data
@thread = thread_local global i32 1
@thread_zeros = thread_local global i32 0
@named = global i32 0, section "mine"
@renamed = global i32 0 "bss-section"=".bss.other"
@common = common global i64 0
; CHECK: O .data 0000000000000004 data
; CHECK-NEXT: O .bss 0000000000001000 zeros
; CHECK-NEXT: O .bss 0000000000000010 undefined
; CHECK-NEXT: O .rodata 0000000000000004 constant
; CHECK-NEXT: O .rodata.str1.1 0000000000000003 string
; CHECK-NEXT: O .rodata.str4.4 0000000000000008 wide_string
; CHECK-NEXT: O .rodata 0000000000000005 two_strings
; CHECK-NEXT: O .rodata.cst8 0000000000000008 literal
; CHECK-NEXT: O .rodata 0000000000000004 overaligned
; CHECK-NEXT: O .data.rel.ro 0000000000000008 pointer
; CHECK-NEXT: .tdata 0000000000000004 thread
; CHECK-NEXT: .tbss 0000000000000004 thread_zeros
; CHECK-NEXT: O mine 0000000000000004 named
; CHECK-NEXT: O .bss.other 0000000000000004 renamed
; CHECK-NEXT: O *COM* 0000000000000008 common

; --- symbols
@internal = internal global i8 1
@private = private global i8 1
@0 = hidden global i8 1
@"\01verbatim" = protected global i8 1
@verbatim = external global i8
@weak = linkonce_odr global [4 x i8] c"abcd"
@elsewhere = available_externally global i8 1
@maybe = extern_weak global i8
@unused = external global i8
@uses = global [4 x ptr] [ptr @private, ptr @verbatim, ptr @elsewhere, ptr @maybe]
@outer = alias i8, getelementptr (i8, ptr @inner, i64 1)
@inner = alias i16, getelementptr (i8, ptr @weak, i64 2)
; CHECK: l O .data 0000000000000001 internal
; CHECK-NOT: private
; CHECK: g O .data 0000000000000001 .hidden __unnamed_1
; CHECK-NEXT: g O .data 0000000000000001 .protected verbatim
; CHECK-NEXT: 0000000000000004 w O .data 0000000000000004 weak
; CHECK-NEXT: *UND* 0000000000000000 elsewhere
; CHECK-NEXT: w O *UND* 0000000000000000 maybe
; CHECK-NEXT: uses
; CHECK-NEXT: 0000000000000007 g O .data 0000000000000001 outer
; CHECK-NEXT: 0000000000000006 g O .data 0000000000000002 inner
; CHECK: R_X86_64_64 .data+0x1
; CHECK-NEXT: R_X86_64_64 verbatim

; --- relative_table
@text = private unnamed_addr constant [3 x i8] c"ab\00"
@table = dso_local unnamed_addr constant [2 x i32] [
  i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @f to i64), i64 ptrtoint (ptr @table to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr @text to i64), i64 ptrtoint (ptr @table to i64)) to i32)]
declare void @f()
; CHECK: [.rodata]
; CHECK: 0000000000000000 R_X86_64_PLT32 f
; CHECK-NEXT: 0000000000000004 R_X86_64_PC32 .Ltext+0x4

; --- local_calls_need_no_relocation
define internal void @near() noinline {
  call void @far()
  ret void
}
define void @far() noinline {
  call void @near()
  ret void
}
; CHECK: [.text]
; CHECK-NEXT: OFFSET
; CHECK-NEXT: R_X86_64_PLT32 far-0x4
; CHECK-NOT: R_X86_64_PLT32

; --- function_alignment
define void @first() { ret void }
define void @usual() { ret void }
define void @stated() align 256 { ret void }
define void @with_prefix() prefix i32 7 { ret void }
; CHECK: 0000000000000010 g F .text
; CHECK-NEXT: 0000000000000100 g F .text
; CHECK-NEXT: 0000000000000110 g F .text

; --- groups
; RUN: palisade compile %s -o - | llvm-readelf-22 --section-groups -
$pair = comdat any
$lonely = comdat nodeduplicate
@pair = linkonce_odr global ptr @guard, comdat
@guard = linkonce_odr global i8 0, comdat($pair)
@member = global i8 1, comdat($lonely)
; CHECK: COMDAT group section [ 1] `.group' [pair] contains 3 sections
; CHECK: .data.pair
; CHECK-NEXT: .rela.data.pair
; CHECK-NEXT: .bss.guard
; CHECK-NOT: COMDAT
; CHECK: [lonely] contains 1 sections

; --- notes
; RUN: palisade compile %s -o - | llvm-readelf-22 -S -p .comment -
; CHECK: .note.GNU-stack
; CHECK: ] palisade 0.

; --- zeros_take_no_room
; RUN: palisade compile %s -o out.o && test $(wc -c < out.o) -lt 1000
@terabyte = global [1099511627776 x i8] zeroinitializer

; --- garbage_collection
; RUN: palisade compile --function-sections --data-sections %s -o out.o && clang-22 -Wl,--gc-sections out.o && llvm-nm-22 a.out | grep -o 'var_.*\|fn_.*'
; RUN: palisade compile --function-sections --data-sections %s -o out.o && clang-22 -fuse-ld=lld -Wl,--gc-sections out.o && llvm-nm-22 a.out | grep -o 'var_.*\|fn_.*'
@var_dropped = global i8 1
@var_used = internal global i8 1
@var_follows_used = internal global i8 1, section "notes", !associated !0
@var_follows_dropped = internal global i8 1, section "notes", !associated !1
@llvm.used = appending global [1 x ptr] [ptr @var_used], section "llvm.metadata"
define void @fn_dropped() { ret void }
define i32 @main() { ret i32 0 }
!0 = !{ptr @var_used}
!1 = !{ptr @var_dropped}
; STDOUT: var_follows_used
; STDOUT: var_used

; --- more_sections_than_sixteen_bits_count
; RUN: seq -f '@g%g = global i8 1' 66000 | palisade compile --data-sections - -o - | llvm-objdump-22 --syms - | tail -1
; CHECK: O .data.g66000 0000000000000001 g66000

; --- shared_library_with_direct_references
; RUN: palisade compile %s -o out.o && clang-22 -shared -Wl,-z,text out.o
@counter = dso_local global i32 0
define dso_local i32 @read() {
  %value = load i32, ptr @counter
  ret i32 %value
}
