; --- a_full_disk_is_an_error
; RUN: palisade compile $ROOT/examples/sudoku.ll -o /dev/full
; STATUS: 2
; STDERR: /dev/full: error: cannot write: No space left on device (os error 28)

; --- a_full_disk_behind_standard_output_is_an_error
; RUN: for c in passes doctor man 'completions bash' "opt $ROOT/examples/sudoku.ll" "verify --json %s"; do palisade $c > /dev/full 2> said; [ $? = 2 ] && grep -q 'cannot write' said || echo $c; done

; --- a_write_that_fails_keeps_the_old_file
; RUN: echo old > out.o; trap '' XFSZ; (ulimit -f 1; palisade compile $ROOT/examples/sudoku.ll -o out.o 2> /dev/null); echo $?; cat out.o; ls -A | wc -l
; STDOUT: 2
; STDOUT: old
; STDOUT: 2

; --- a_closed_pipe_is_no_error
; RUN: mkfifo pipe && exec 3<> pipe 4> pipe 3<&- && for c in passes doctor man 'completions zsh' --help "compile --emit asm $ROOT/examples/sudoku.ll" "verify --json %s" "refine $ROOT/examples/sudoku.ll $ROOT/examples/sudoku.ll"; do palisade $c >&4 || echo $c; done

; --- colour_is_for_terminals_that_want_it
; RUN: count() { TERM=xterm script -qc 'palisade verify %s' /dev/null | grep -c $'\e'; }; [ $(unset NO_COLOR; count) != 0 ] && count; NO_COLOR= palisade verify %s 2>&1 | grep -c $'\e'; true
; STDOUT: 0
; STDOUT: 0
broken

; --- doctor_says_what_is_missing
; RUN: mkdir bin && ln -s $(command -v clang-22) bin && PATH=$PWD/bin $(command -v palisade) doctor
; CHECK: clang cc, c++ /
; CHECK: z3 refine missing: apt install z3
; CHECK: qemu-arm run, for ARM missing: apt install qemu-user

; --- completions_know_the_options
; RUN: source <(palisade completions bash); COMP_WORDS=(palisade compile --clear); COMP_CWORD=2; _palisade palisade --clear compile; echo $COMPREPLY
; STDOUT: --clear-stack

; --- manual_pages
; RUN: palisade man && palisade man c++; palisade man nothing
; STATUS: 2
; CHECK: .TH palisade 1
; CHECK: palisade\-compile(1)
; CHECK: .TH palisade-c++ 1
; CHECK: \-\-cfi
; STDERR: palisade: error: there is no command `nothing`

; --- a_stand_in_shows_both_helps
; RUN: palisade-cc --help
; CHECK: --clear-stack
; CHECK: Example:
; CHECK: clang LLVM compiler
