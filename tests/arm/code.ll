; The instructions for common things.
; RUN: compile --target armv7-linux-gnueabihf --emit asm

; --- wide_addition_uses_the_carry
define i64 @f(i64 %a, i64 %b) {
  %sum = add i64 %a, %b
  ret i64 %sum
}
; CHECK: adds
; CHECK-NEXT: adc

; --- a_short_block_is_conditional
define void @f(ptr %p, i32 %x) {
  %positive = icmp sgt i32 %x, 0
  br i1 %positive, label %store, label %done
store:
  store i32 %x, ptr %p
  br label %done
done:
  ret void
}
; CHECK: cmp r1, #0
; CHECK-NEXT: strgt r1, [r0]
; CHECK-NEXT: bx lr

; --- the_sandbox_masks_and_ends_bundles_with_calls
; RUN: compile --target armv7-linux-gnueabihf --emit asm --sandbox
define i32 @f(ptr %p) {
  %callee = load ptr, ptr %p
  %result = call i32 %callee()
  ret i32 %result
}
; CHECK: push {r4, lr}
; CHECK-NEXT: bic r12, r0, #0xc0000000
; CHECK-NEXT: ldr r0, [r12]
; CHECK-NEXT: nop
; CHECK-NEXT: nop
; CHECK-NEXT: nop
; CHECK-NEXT: bic r12, r0, #0xc000000f
; CHECK-NEXT: blx r12
; CHECK-NEXT: pop {r4, lr}
; CHECK-NEXT: bic lr, lr, #0xc000000f
; CHECK-NEXT: bx lr

; --- each_call_site_has_its_slot
; RUN: compile --target armv7-linux-gnueabihf --emit asm --jump-tables
declare void @g()
define void @f() {
  call void @g()
  call void @g()
  ret void
}
; CHECK: ldr r12, [r10, #4]
; CHECK-NEXT: blx r12
; CHECK-NEXT: ldr r12, [r10]
; CHECK-NEXT: blx r12
; CHECK: .section .data
; CHECK: .long g
; CHECK-NEXT: .long g

; --- a_float_of_128_bits
; STATUS: 3
; RUN: palisade compile --target armv7-linux-gnueabihf %s 2>&1 | grep -o 'a value.*'
; STDOUT: a value of type fp128 is not supported on this target
define fp128 @f(fp128 %x) {
  ret fp128 %x
}
