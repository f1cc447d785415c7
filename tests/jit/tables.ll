; --- a_slot_for_each_call_and_address
; RUN: palisade compile --jump-tables %s -o out.o && llvm-objdump-22 -dr -M intel --no-show-raw-insn out.o && llvm-objdump-22 -r out.o
@counter = internal global i32 0
declare void @callee()
define void @caller() {
  call void @callee()
  store i32 1, ptr @counter
  musttail call void @callee()
  ret void
}
; CHECK: call qword ptr [rip]
; CHECK-NEXT: R_X86_64_PC32 .data
; CHECK-NEXT: qword ptr [rip]
; CHECK-NEXT: R_X86_64_PC32 .data
; CHECK: jmp qword ptr [rip]
; CHECK-NEXT: R_X86_64_PC32 .data
; CHECK: RELOCATION RECORDS FOR [.data]
; CHECK: 0000000000000000 R_X86_64_64 callee
; CHECK-NEXT: 0000000000000008 R_X86_64_64 counter
; CHECK-NEXT: 0000000000000010 R_X86_64_64 callee

; --- in_the_sandbox
; RUN: palisade compile --jump-tables --sandbox %s -o out.o && palisade cc --sandbox out.o -o module && palisade run module
; STATUS: 5
@counter = internal global i32 3
define i32 @bump() {
  %old = load i32, ptr @counter
  %new = add i32 %old, 1
  store i32 %new, ptr @counter
  ret i32 %new
}
define i32 @main() {
  %first = call i32 @bump()
  %second = musttail call i32 @bump()
  ret i32 %second
}
