; Landing pads and funclets. LLVM must refuse each case too.
; RUN: llvm-as-22 -disable-output %s 2>/dev/null || palisade verify %s
; STATUS: 1

; --- no-personality
define void @f(ptr %p) {
  invoke void %p() to label %n unwind label %u
u:
  landingpad i32 cleanup
  br label %n
n:
  ret void
}
; STDERR: no-personality.ll:4:3: error: in @f: landingpad needs the function to have a personality

; --- unwind-to-plain-block
define void @f(ptr %p) personality ptr null {
  invoke void %p() to label %n unwind label %u
u:
  br label %n
n:
  ret void
}
; STDERR: unwind-to-plain-block.ll:2:3: error: in @f: an invoke unwinds to %u, which must start with landingpad, catchswitch or cleanuppad

; --- branch-to-landingpad
define void @f() personality ptr null {
  br label %u
u:
  landingpad i32 cleanup
  ret void
}
; STDERR: branch-to-landingpad.ll:2:3: error: in @f: %u starts with landingpad, so only unwinding can reach it

; --- landingpad-without-clause
define void @f(ptr %p) personality ptr null {
  invoke void %p() to label %n unwind label %u
u:
  landingpad i32
  br label %n
n:
  ret void
}
; STDERR: landingpad-without-clause.ll:4:3: error: in @f: a landingpad needs a clause, or `cleanup`

; --- landingpad-late
define void @f(i32 %i) personality ptr null {
  ret void
u:
  %a = add i32 %i, 1
  landingpad i32 cleanup
  ret void
}
; STDERR: landingpad-late.ll:5:3: error: in @f: only phis can come before a landingpad

; --- catch-integer
define void @f() personality ptr null {
  ret void
u:
  landingpad i32 catch i32 1
  ret void
}
; STDERR: catch-integer.ll:4:3: error: in @f: a catch needs a pointer, not i32

; --- resume-other-type
define void @f() personality ptr null {
  ret void
u:
  landingpad i32 cleanup
  resume i8 0
n:
  ret void
}
; STDERR: resume-other-type.ll:5:3: error: in @f: exceptions in this function have type i32, but this one has i8

; --- pad-in-entry
define void @f() personality ptr null {
  %a = cleanuppad within none []
  ret void
}
; STDERR: pad-in-entry.ll:2:3: error: in @f: the entry block cannot have a cleanuppad

; --- catchpad-without-switch
define void @f() personality ptr null {
  ret void
a:
  %k = cleanuppad within none []
  unreachable
b:
  %h = catchpad within %k []
  ret void
}
; STDERR: catchpad-without-switch.ll:7:3: error: in @f: catchpad needs a catchswitch, which %k is not

; --- catchret-from-cleanup
define void @f() personality ptr null {
  ret void
a:
  %k = cleanuppad within none []
  catchret from %k to label %n
n:
  ret void
}
; STDERR: catchret-from-cleanup.ll:5:3: error: in @f: catchret needs a catchpad, which %k is not

; --- cleanupret-to-landingpad
define void @f() personality ptr null {
  ret void
a:
  %k = cleanuppad within none []
  cleanupret from %k unwind label %u
u:
  landingpad i32 cleanup
  ret void
}
; STDERR: cleanupret-to-landingpad.ll:5:3: error: in @f: a funclet unwinds to %u, which must start with catchswitch or cleanuppad

; --- handler-is-no-catchpad
define void @f() personality ptr null {
  ret void
a:
  %k = catchswitch within none [label %n] unwind to caller
n:
  ret void
}
; STDERR: handler-is-no-catchpad.ll:4:3: error: in @f: the handler %n must start with a catchpad within this catchswitch

; --- pad-handles-itself
define void @f() personality ptr null {
  ret void
a:
  %k = cleanuppad within none []
  cleanupret from %k unwind label %a
n:
  ret void
}
; STDERR: pad-handles-itself.ll:5:3: error: in @f: a pad cannot handle an exception that is raised within it

; --- pad-within-itself
define void @f() personality ptr null {
  ret void
a:
  %k = cleanuppad within %k []
  ret void
}
; STDERR: pad-within-itself.ll:4:3: error: in @f: this pad is nested within itself

; --- enters-two-pads
define void @f(ptr %p) personality ptr null {
  ret void
a:
  %k = cleanuppad within none []
  invoke void %p() to label %n unwind label %b
b:
  %h = cleanuppad within %k []
  unreachable
n:
  ret void
}
; STDERR: enters-two-pads.ll:5:3: error: in @f: an unwind edge can enter only one pad, but this one enters several

; --- two-destinations
define void @f(ptr %p) personality ptr null {
  ret void
a:
  %k = cleanuppad within none []
  invoke void %p() [ "funclet"(token %k) ] to label %r unwind label %b
r:
  cleanupret from %k unwind to caller
b:
  %h = cleanuppad within none []
  ret void
}
; STDERR: two-destinations.ll:7:3: error: in @f: all unwinding out of %k must go to one place

; --- catchpad-disagrees-with-switch
define void @f(ptr %p) personality ptr null {
  ret void
a:
  %k = catchswitch within none [label %h] unwind to caller
h:
  %t = catchpad within %k []
  invoke void %p() [ "funclet"(token %t) ] to label %r unwind label %b
r:
  unreachable
b:
  %u = cleanuppad within none []
  ret void
}
; STDERR: catchpad-disagrees-with-switch.ll:7:3: error: in @f: all unwinding out of %k must go to one place

; --- sibling-cycle
define void @f() personality ptr null {
  ret void
a:
  %k = cleanuppad within none []
  cleanupret from %k unwind label %b
b:
  %h = cleanuppad within none []
  cleanupret from %h unwind label %a
n:
  ret void
}
; STDERR: sibling-cycle.ll:4:3: error: in @f: these pads unwind to each other in a cycle

; --- runtime-call-without-funclet
define void @f(ptr %p) personality ptr @__CxxFrameHandler3 {
  invoke void %p() to label %n unwind label %a
a:
  %k = cleanuppad within none []
  call ptr @llvm.objc.retain(ptr null)
  cleanupret from %k unwind to caller
n:
  ret void
}
declare ptr @llvm.objc.retain(ptr)
declare i32 @__CxxFrameHandler3(...)
; STDERR: runtime-call-without-funclet.ll:5:3: error: in @f: in a funclet, a call of llvm.objc.retain needs a funclet bundle
