// `palisade cc` with what people and build systems pass.

// --- compiles_and_links
// RUN: palisade cc -O2 %s -o a && ./a && readelf -p.comment a | grep -o palisade
// RUN: palisade-cc -g -c %s && palisade-cc -static compiles_and_links.o && ./a.out && grep -ao palisade a.out
// RUN: palisade-cc -xc - -o 'a b' -j2 --target x86_64-linux-gnu < %s && './a b' && grep -ao palisade 'a b' | uniq
// RUN: printf '"-DX=a b"\r\n-o a @more' > list && echo %s > more && palisade-cc @list && ./a && grep -ao palisade a
// RUN: palisade-cc -fPIC -shared %s -o liba.so && palisade-cc -L. -la -Wl,-rpath,. && ./a.out && grep -ao palisade liba.so
// STDOUT: hello
// STDOUT: palisade
#include <stdio.h>
int main(void) { puts("hello"); }

// --- no_code_comes_from_llvm
// RUN: palisade-cc --machine-pass nop -O2 %s && ./a.out
// RUN: palisade-cc -O2 -flto -fuse-ld=lld %s --machine-pass=nop && ./a.out
// RUN: palisade-cc --machine-pass nop -O2 -flto=thin -c %s -o a.o && clang-22 a.o && ./a.out
// RUN: palisade-cc --machine-pass nop -g -save-temps %s && ./a.out
// RUN: palisade-cc --machine-pass nop -fno-integrated-as %s && ./a.out
// RUN: palisade-cc -S -emit-llvm %s -o a.ll && palisade-cc --machine-pass nop a.ll && ./a.out
// RUN: clang-22 -flto -c %s -o a.o && palisade-cc --machine-pass nop -flto -fuse-ld=lld a.o && ./a.out
// RUN: clang-22 -flto -c %s -o a.o && llvm-ar-22 rc liba.a a.o && palisade-cc --machine-pass nop -L . -l a && ./a.out
// RUN: clang-22 -flto -c %s -o a.o && llvm-ar-22 rcT thin.a a.o && palisade-cc --machine-pass nop -Wl,thin.a && ./a.out
int main(void) { return *(volatile unsigned char *)main != 0x90; }

// --- bitcode_behind_a_linker_script
// RUN: clang-22 -flto -c %s -o a.o && echo 'INPUT(a.o)' > a.ld && ! palisade-cc -fuse-ld=lld a.ld 2>&1 | cat
// CHECK: palisade-cannot-compile-bitcode
int main(void) { return 0; }

// --- same_object_either_way
// The first command needs no plan; the second does. Neither the folder nor the threads may show.
// RUN: mkdir x y && cp %s x && cp %s y && o="-O2 -g -ffile-prefix-map=$PWD/x=. -ffile-prefix-map=$PWD/y=. -MD -MP -ffunction-sections -c %s -o a\$.o" && (cd x && palisade-cc $o -j1) && (cd y && palisade-cc -xc $o -j3) && diff -r x y && readelf -SW x/*.o && head -1 x/*.d
// CHECK: .text.twice
// CHECK: a$$.o: same_object_either_way.c
#include <stddef.h>
size_t twice(size_t x) { return 2 * x; }

// --- queries
// RUN: palisade-cc --version && palisade-cc -dumpmachine && palisade-cc -E -P %s && palisade-cc -MM %s && palisade-cc -fsyntax-only %s && palisade-cc -v %s 2>&1
// CHECK: clang version
// CHECK: Code generator: palisade
// CHECK-NEXT: x86_64
// CHECK: return 1 - 1
// CHECK: queries.o: queries.c
// CHECK: #include <...> search starts here
// CHECK: -lgcc
int main(void) { return __x86_64__ - 1; }

// --- an_error_leaves_no_object
// RUN: touch a.o; palisade-cc -c %s -o a.o 2>&1; echo status $?; ls a.*
// RUN: palisade-cc %s 2>&1; echo status $?; ls a.*
// STATUS: 2
// STDERR: ls: cannot access 'a.*': No such file or directory
// CHECK: error: use of undeclared identifier
// CHECK: 1 error generated
// CHECK-NEXT: status 1
int main(void) { return missing; }

// --- a_wrong_option
// RUN: palisade-cc -fno-such-thing %s 2>&1
// STATUS: 1
// CHECK: unknown argument: '-fno-such-thing'

// --- a_missing_value
// RUN: palisade-cc %s -o 2>&1
// STATUS: 1
// CHECK: argument to '-o' is missing

// --- colour_on_a_terminal
// RUN: NO_COLOR= TERM=xterm script -qec 'palisade-cc %s' /dev/null | cat -v
// STATUS: 1
// CHECK: ^[[0;1;31merror
int main(void) { return missing; }

// --- no_clang
// RUN: PALISADE_CLANG= PATH=. $(command -v palisade) cc %s
// STATUS: 2
// STDERR: palisade: error: C and C++ need clang, and there is none on PATH; install it, or name it in PALISADE_CLANG

// --- options_of_the_back_end_are_refused
// RUN: for o in -femulated-tls -mcmodel=large -fstack-usage '-flto -fsanitize=null,cfi' '-mllvm -x86-seses-enable-without-lvi-cfi'; do palisade-cc $o -c %s; done
// STATUS: 3
// STDERR: palisade: error: the option -femulated-tls is not supported
// STDERR: palisade: error: the option -mcmodel=large is not supported
// STDERR: palisade: error: the option -fstack-usage is not supported
// STDERR: palisade: error: the option -fsanitize=cfi is not supported
// STDERR: palisade: error: the option -mllvm -x86-seses-enable-without-lvi-cfi is not supported

// --- no_protection_is_ignored
// Each must be refused, or change the code.
// RUN: code() { palisade-cc -O2 -S "$@" %s -o - 2> /dev/null; }; plain=$(code) && for o in -fstack-protector-strong -fstack-clash-protection -fcf-protection -fzero-call-used-regs=all -mretpoline -mspeculative-load-hardening -mlvi-hardening -mlvi-cfi -mseses -mharden-sls=all -mfunction-return=thunk-extern -fsanitize=safe-stack -fsanitize=kcfi -fsplit-stack -fpatchable-function-entry=4 -pg; do if text=$(code $o); then [ "$text" != "$plain" ] || echo $o is ignored; else [ $? = 3 ] || echo $o fails; fi; done
int f(void (*g)(char *)) { char buffer[100000]; g(buffer); return buffer[0]; }

// --- assembly_files
// RUN: printf '.globl f\nf: mov $N, %%eax\nret\n.section .note.GNU-stack\n' > f.S && palisade-cc -DN=7 -g -c f.S && palisade-cc %s f.o && ./a.out && readelf -p.comment f.o && printf 'nop\nwrong\n' > g.s && ! palisade-cc -c g.s 2>&1
// CHECK: palisade
// CHECK: g.s:2:1: error
int f(void);
int main(void) { return f() != 7; }

// --- links_are_installed
// RUN: cp $(command -v palisade) . && ./palisade install-links && ./palisade install-links && readlink palisade-cc palisade-c++
// STDOUT: palisade
// STDOUT: palisade

// --- a_signal_leaves_no_temporary_files
// The front end stands in for a slow one, and signals its parent, which must end it too.
// RUN: mkdir tmp && printf '#!/bin/sh\nls $TMPDIR | wc -l\nkill -$SIGNAL $PPID\nexec sleep 1000\n' > slow && chmod +x slow && for s in INT TERM HUP; do SIGNAL=$s TMPDIR=$PWD/tmp PALISADE_CLANG=./slow python3 -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' env --default-signal palisade cc -c %s -MD -MF -; done; ls tmp
// STDOUT: 1
// STDOUT: -2
// STDOUT: 1
// STDOUT: -15
// STDOUT: 1
// STDOUT: -1

// --- a_signal_ends_a_front_end_that_writes_to_a_pipe
// RUN: printf '#!/bin/sh\nkill -TERM $PPID\nexec sleep 1000\n' > slow && chmod +x slow && PALISADE_CLANG=./slow python3 -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' env --default-signal palisade cc -c %s
// STDOUT: -15

// --- dependencies_on_standard_output_stay_out_of_the_object
// RUN: echo 'int one(void) { return 1; }' > a.c && for list in - /dev/stdout; do palisade cc -c a.c -MD -MF $list | cat && nm a.o; done
// CHECK: a.o: a.c
// CHECK-NEXT: T one
// CHECK-NEXT: a.o: a.c
// CHECK-NEXT: T one

// --- cleared_stacks_are_bound_at_the_start
// RUN: for mode in none exit; do palisade-cc --clear-stack=$mode %s && readelf -d a.out | grep -c 'FLAGS_1.*NOW'; done
// STDOUT: 0
// STDOUT: 1
int main(void) { return 0; }
