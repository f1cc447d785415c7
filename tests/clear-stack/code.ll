; The stores and the calls that clearing takes.
; RUN: compile --emit asm

; --- a_slot_that_is_stored_first_is_skipped
declare void @use(ptr)
define void @f(<4 x i32> %v) "clear-stack"="entry" {
  %a = alloca [2 x <4 x i32>]
  store <4 x i32> %v, ptr %a
  call void @use(ptr %a)
  ret void
}
; CHECK: sub rsp, 0x28
; CHECK-NEXT: xorps xmm1, xmm1
; CHECK-NEXT: movups [rsp+0x18], xmm1
; CHECK-NEXT: movups [rsp+0x10], xmm1
; CHECK-NEXT: movups [rsp], xmm0

; --- a_path_wipes_only_what_it_used
declare void @use(ptr)
define void @f(i1 %rare) "clear-stack"="exit" {
  %large = alloca [4096 x i8]
  call void @use(ptr null)
  br i1 %rare, label %slow, label %fast
fast:
  ret void
slow:
  call void @use(ptr %large)
  unreachable
}
; CHECK: call
; CHECK-NOT: movups
; CHECK: ret

; --- calls_are_never_bound_lazily
declare void @use(i32)
define void @f(i32 %key) "clear-stack"="exit" {
  tail call void @use(i32 %key)
  ret void
}
; CHECK: use@got
; CHECK: xor edi, edi
; CHECK: ret

; --- a_tail_call_into_code_that_wipes_stays_a_jump
define internal void @g(i32 %key) "clear-stack"="exit" {
  ret void
}
define void @f(i32 %key) "clear-stack"="exit" {
  tail call void @g(i32 %key)
  ret void
}
; CHECK: g:
; CHECK-NEXT: xor edi, edi
; CHECK: f:
; CHECK-NEXT: jmp g

; --- unknown_mode
; STATUS: 1
define void @f() "clear-stack"="always" {
  ret void
}
; STDERR: unknown_mode.ll:2:13: error: in @f: "clear-stack" has no mode `always`; choose from: none, entry, exit, both

; --- the_gap_of_a_realigned_frame_is_cleared
; RUN: compile --emit asm --clear-stack=entry
declare void @callee()
define void @f() alignstack(64) {
  call void @callee()
  ret void
}
; CHECK: mov rsp,
; CHECK: movups [
; CHECK: call callee
