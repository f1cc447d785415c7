; RUN: palisade interpret %s
; STATUS: 125

; --- missing_function
declare i32 @fork()
declare void @never_called()
define i32 @main() {
  %child = call i32 @fork()
  ret i32 0
}
; STDERR: missing_function.ll:4:3: error: @fork is defined neither by the program nor by the interpreter's library
; STDERR:     in @main at missing_function.ll:4:3

; --- missing_variable
@elsewhere = external global i32
define i32 @main() {
  %value = load i32, ptr @elsewhere
  ret i32 %value
}
; STDERR: missing_variable.ll:3:3: error: @elsewhere is defined neither by the program nor by the interpreter's library
; STDERR:     in @main at missing_variable.ll:3:3

; --- machine_code
define i32 @main() {
  call void asm sideeffect "int3", ""()
  ret i32 0
}
; STDERR: machine_code.ll:2:3: error: the interpreter does not support the inline assembly `int3`
; STDERR:     in @main at machine_code.ll:2:3

; --- no_main
@main = global i32 0
; STDERR: no_main.ll: error: the module does not define the function @main

; --- invalid
define i32 @main() {
  ret i64 0
}
; STDERR: invalid.ll:2:3: error: in @main: the constant has type i64, but is used as i32

; --- other_target
target triple = "armv7-unknown-linux-gnueabihf"
define i32 @main() {
  ret i32 0
}
; STDERR: other_target.ll: error: the interpreter runs programs for x86-64 Linux, not for armv7-unknown-linux-gnueabihf

; --- vast_global
@vast = global [1000000000000 x i64] zeroinitializer
define i32 @main() {
  ret i32 0
}
; STDERR: vast_global.ll:2:12: error: an object of 8000000000000 bytes does not fit the memory limit
; STDERR:     in @main at vast_global.ll:2:12

; --- vast_value
define i32 @main() {
  %vast = freeze [1000000000000 x i64] poison
  ret i32 0
}
; STDERR: vast_value.ll:1:12: error: a value may have at most 1048576 scalars or limbs
; STDERR:     in @main at vast_value.ll:1:12

; --- endless_recursion
; STATUS: 126
define i32 @main() {
  %room = alloca [1048576 x i8]
  %again = call i32 @main()
  ret i32 %again
}
; STDERR: endless_recursion.ll:4:3: error: the stack grew past 64 MiB
; STDERR:     in @main at endless_recursion.ll:4:3, 63 times

; --- endless_loop
; RUN: palisade interpret --time-limit 0.1 %s 2>&1
; STATUS: 124
; CHECK: time limit
define i32 @main() {
  br label %loop
loop:
  br label %loop
}

; --- endless_wait
; RUN: mkfifo pipe && palisade interpret --time-limit 0.1 %s 2>&1 <> pipe
; STATUS: 124
; CHECK: time limit
declare i32 @getchar()
define i32 @main() {
  %byte = call i32 @getchar()
  ret i32 %byte
}

; --- memory_is_given_back
; RUN: palisade interpret --memory-limit 1 %s
; STATUS: 0
declare ptr @malloc(i64)
declare void @free(ptr)
define i32 @main() {
  %first = call ptr @malloc(i64 600000)
  %refused = call ptr @malloc(i64 600000)
  call void @free(ptr nonnull noundef %first)
  %granted = call nonnull noundef ptr @malloc(i64 600000)
  %wrong = icmp ne ptr %refused, null
  %status = zext i1 %wrong to i32
  ret i32 %status
}

; --- arguments_belong_to_the_program
; RUN: palisade interpret %s --help "zwei Wörter"
; STATUS: 3
; STDOUT: zwei Wörter
declare i32 @puts(ptr)
define i32 @main(i32 %count, ptr %arguments) {
  %place = getelementptr ptr, ptr %arguments, i64 2
  %second = load ptr, ptr %place
  call i32 @puts(ptr %second)
  ret i32 %count
}

; --- abort
; STATUS: 134
declare void @abort()
define i32 @main() {
  call void @abort()
  unreachable
}
; STDERR: abort.ll:4:3: error: the program aborted: it called `abort`
; STDERR:     in @main at abort.ll:4:3
