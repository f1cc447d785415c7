; RUN: verify

; --- valid
define void @f() {
  ret void
}

; --- excerpt
; RUN: palisade verify %s 2>&1
; STATUS: 1
define i32 @f() {
	ret i32 %"größe"
}
; CHECK: excerpt.ll:4:10: error:
; CHECK: 4 | ret i32 %"größe"
; CHECK-NEXT: | ^^^^^^^^

; --- standard_input
; RUN: palisade verify - < %s 2>&1
; STATUS: 1
@g = global i32 0 0
; CHECK: <stdin>:3:19: error:

; --- first_fault_wins
; RUN: palisade verify -j1 %s 2>&1
; RUN: palisade verify -j8 %s 2>&1
; STATUS: 1
define i32 @small() {
  ret i64 0
}
define i32 @larger(i32 %x) {
  %y = add i32 %x, 1
  %z = add i32 %y, %z
  ret i32 %z
}
; CHECK: first_fault_wins.ll:5:
; CHECK-NOT: larger

; --- missing_file
; RUN: verify absent.ll
; STATUS: 2
; STDERR: absent.ll: error: cannot read: No such file or directory (os error 2)

; --- folder
; RUN: verify .
; STATUS: 2
; STDERR: .: error: cannot read: Is a directory (os error 21)

; --- empty_file
; RUN: : > empty.ll && palisade verify empty.ll

; --- json
; RUN: : > empty.ll && palisade verify --json empty.ll %s
; STATUS: 1
@g = global i32 0 0
; CHECK: "file": "empty.ll"
; CHECK: "status": "valid"
; CHECK: "file": "json.ll"
; CHECK: "column": 19
; CHECK: "line": 3
; CHECK: "severity": "error"
; CHECK: "status": "invalid"
; CHECK: "version": 1

; --- places_survive_crlf_and_a_byte_order_mark
; RUN: { printf '\357\273\277'; sed 's/$/\r/' %s; } > 'übung 例.ll' && palisade verify 'übung 例.ll' 2>&1
; STATUS: 1
@g = global i32 0 0
; CHECK: übung 例.ll:3:19: error:
