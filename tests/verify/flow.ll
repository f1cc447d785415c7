; Dominance and phis. LLVM must refuse each case too.
; RUN: llvm-as-22 -disable-output %s 2>/dev/null || palisade verify %s
; STATUS: 1

; --- use-before-definition
define void @f(i32 %i) {
  %a = add i32 %b, 1
  %b = add i32 %i, 1
  ret void
}
; STDERR: use-before-definition.ll:2:3: error: in @f: the definition of %b does not dominate this use

; --- own-operand
define void @f() {
  %a = add i32 %a, 1
  ret void
}
; STDERR: own-operand.ll:2:3: error: in @f: the definition of %a does not dominate this use

; --- one-arm-defines
define void @f(i32 %i, i1 %c) {
entry:
  br i1 %c, label %t, label %j
t:
  %0 = add i32 %i, 1
  br label %j
j:
  %b = add i32 %0, 1
  ret void
}
; STDERR: one-arm-defines.ll:8:3: error: in @f: the definition of %0 does not dominate this use

; --- defined-in-dead-code
define void @f(i32 %i) {
  br label %j
dead:
  %a = add i32 %i, 1
  br label %j
j:
  %b = add i32 %a, 1
  ret void
}
; STDERR: defined-in-dead-code.ll:7:3: error: in @f: the definition of %a does not dominate this use

; --- branch-to-entry
define void @f() {
entry:
  br label %entry
}
; STDERR: branch-to-entry.ll:3:3: error: in @f: nothing may branch to the entry block

; --- address-of-entry
@a = global ptr blockaddress(@f, %entry)
define void @f() {
entry:
  ret void
}
; STDERR: address-of-entry.ll:1:1: error: in @a: the entry block of @f has no address

; --- phi-after-instruction
define void @f(i32 %i) {
entry:
  br label %j
j:
  %a = add i32 %i, 1
  %b = phi i32 [ 0, %entry ]
  ret void
}
; STDERR: phi-after-instruction.ll:6:3: error: in @f: block %j must have its phis first

; --- phi-lacks-edge
define void @f(i1 %c) {
entry:
  br i1 %c, label %t, label %j
t:
  br label %j
j:
  %b = phi i32 [ 0, %entry ]
  ret void
}
; STDERR: phi-lacks-edge.ll:7:3: error: in @f: the phi lacks an entry for an edge from %t

; --- phi-stranger
define void @f() {
entry:
  br label %j
j:
  %b = phi i32 [ 0, %entry ], [ 0, %j ]
  ret void
}
; STDERR: phi-stranger.ll:5:3: error: in @f: the phi has an entry for %j, which is not a predecessor

; --- phi-one-entry-for-two-edges
define void @f(i1 %c) {
entry:
  br i1 %c, label %j, label %j
j:
  %b = phi i32 [ 0, %entry ]
  ret void
}
; STDERR: phi-one-entry-for-two-edges.ll:5:3: error: in @f: the phi lacks an entry for an edge from %entry

; --- phi-two-entries-for-one-edge
define void @f() {
entry:
  br label %j
j:
  %b = phi i32 [ 0, %entry ], [ 0, %entry ]
  ret void
}
; STDERR: phi-two-entries-for-one-edge.ll:5:3: error: in @f: the phi has more entries for %entry than there are edges from it

; --- phi-disagrees
define void @f(i1 %c) {
entry:
  br i1 %c, label %j, label %j
j:
  %b = phi i32 [ 0, %entry ], [ 1, %entry ]
  ret void
}
; STDERR: phi-disagrees.ll:5:3: error: in @f: the phi has different values for %entry

; --- phi-value-from-other-arm
define void @f(i32 %i, i1 %c) {
entry:
  br i1 %c, label %t, label %j
t:
  %a = add i32 %i, 1
  br label %j
j:
  %b = phi i32 [ %a, %entry ], [ %a, %t ]
  ret void
}
; STDERR: phi-value-from-other-arm.ll:8:3: error: in @f: the definition of %a does not dominate this use

; --- phi-token
define void @f() {
entry:
  br label %j
j:
  %b = phi token [ none, %entry ]
  ret void
}
; STDERR: phi-token.ll:5:3: error: in @f: a phi cannot have type token

; --- invoke-result-when-unwinding
define void @f(ptr %p) personality ptr null {
  %a = invoke i32 %p() to label %n unwind label %u
u:
  landingpad i32 cleanup
  %b = add i32 %a, 1
  br label %n
n:
  ret void
}
; STDERR: invoke-result-when-unwinding.ll:5:3: error: in @f: the definition of %a does not dominate this use

; --- invoke-result-after-join
define void @f(ptr %p) personality ptr null {
  %a = invoke i32 %p() to label %n unwind label %u
u:
  landingpad i32 cleanup
  br label %n
n:
  %b = add i32 %a, 1
  ret void
}
; STDERR: invoke-result-after-join.ll:7:3: error: in @f: the definition of %a does not dominate this use

; --- invoke-result-in-unwind-phi
define void @f(ptr %p) personality ptr null {
entry:
  %a = invoke i32 %p() to label %n unwind label %u
u:
  %b = phi i32 [ %a, %entry ]
  landingpad i32 cleanup
  br label %n
n:
  ret void
}
; STDERR: invoke-result-in-unwind-phi.ll:5:3: error: in @f: the definition of %a does not dominate this use
