; RUN: run --lazy --stats
; RUN: run --lazy --stats --sandbox

; --- only_what_is_called_is_read
; STATUS: 3
define i32 @invalid() {
  ret i64 0
}
declare i32 @nowhere()
define i32 @unlinkable() {
  %result = call i32 @nowhere()
  ret i32 %result
}
define private i32 @0() {
  ret i32 3
}
define i32 @main() {
  %first = call i32 @0()
  %second = call i32 @0()
  ret i32 %second
}
; STDERR: palisade: compiled 2 of 4 functions

; --- a_first_call_can_fail
; RUN: run --lazy
; RUN: run --lazy --sandbox
; STATUS: 125
define i32 @invalid() {
  ret i64 0
}
define i32 @main() {
  %result = call i32 @invalid()
  ret i32 %result
}
; STDERR: a_first_call_can_fail.ll:5:3: error: in @invalid: the constant has type i64, but is used as i32

; --- an_undefined_symbol_fails_its_user
; RUN: run --lazy
; RUN: run --lazy --sandbox
; STATUS: 125
declare i32 @nowhere()
define i32 @main() {
  %result = call i32 @nowhere()
  ret i32 %result
}
; STDERR: an_undefined_symbol_fails_its_user.ll:5:12: error: in @main: @nowhere is defined neither in the program nor in a library

; --- the_block_of_another_function
; STATUS: 2
define i32 @jump(ptr %label) {
  indirectbr ptr %label, [label %one, label %two]
one:
  ret i32 1
two:
  ret i32 2
}
define i32 @main() {
  %result = call i32 @jump(ptr blockaddress(@jump, %two))
  ret i32 %result
}
; STDERR: palisade: compiled 2 of 2 functions

; --- prefix_data_cannot_wait
; RUN: run --lazy --stats
; STATUS: 9
define void @marked() prefix i32 9 {
  ret void
}
define i32 @main() {
  %before = getelementptr i32, ptr @marked, i32 -1
  %mark = load i32, ptr %before
  ret i32 %mark
}
; STDERR: palisade: compiled 2 of 2 functions

; --- clearing_on_exit_is_refused
; RUN: run --lazy --clear-stack=exit
; STATUS: 125
define i32 @main() {
  ret i32 0
}
; STDERR: clearing_on_exit_is_refused.ll: error: clearing the stack on exit is not supported in a program that is compiled lazily: a first call saves registers on the stack, where no function would wipe them
