; --- formats
; RUN: opt
; RUN: palisade opt - -o - < %s
; RUN: palisade opt %s -o out.ll && cat out.ll
; RUN: palisade opt %s -o out.bc && llvm-dis-22 out.bc -o -
; RUN: llvm-as-22 %s -o named-like-text.ll && palisade opt named-like-text.ll
; RUN: palisade opt %s -o %s && cat %s
@answer = global i32 42
; CHECK: @answer = global i32 42

; --- failure_leaves_the_old_output
; RUN: echo old > out.ll; palisade opt %s -o out.ll 2> /dev/null; echo $?; cat out.ll; ls -A
define i32 @f() {
  ret i64 0
}
; STDOUT: 1
; STDOUT: old
; STDOUT: failure_leaves_the_old_output.ll
; STDOUT: out.ll

; --- short_write_leaves_nothing
; RUN: (trap '' XFSZ; ulimit -f 0; palisade opt %s -o out.ll 2>&1; echo $?) | cat; ls -A
@answer = global i32 42
; STDOUT: out.ll: error: cannot write: File too large (os error 27)
; STDOUT: 2
; STDOUT: short_write_leaves_nothing.ll

; --- output_has_ordinary_permissions
; RUN: umask 027 && palisade opt %s -o out.ll && stat -c %a out.ll
; STDOUT: 640

; --- link_is_written_through
; RUN: ln -s real.ll link.ll && palisade opt %s -o link.ll && test -L link.ll && cat real.ll
@answer = global i32 42
; CHECK: @answer

; --- missing_folder
; RUN: opt -o absent/out.ll
; STATUS: 2
; STDERR: absent/out.ll: error: cannot write: its folder does not exist

; --- closed_pipe
; RUN: seq -f '@g%g = global i8 0' 20000 | palisade opt - | head -c1 > /dev/null

; --- unknown_pass
; RUN: opt -p inline
; STATUS: 2
; STDERR: palisade: error: there is no IR pass named `inline`; expected one of `default`, `promote-allocas`, `fold-constants`, `peephole`, `common-subexpressions`, `speculate`, `simplify-flow`, `dead-code`, `lower-ext`, `raise-ext`, `expand-ext`, `lower-bitsets`
