; `palisade cargo --cfi`, on the package in `project`.

; --- calls_within_rust_and_with_c
; RUN: cp -r $ROOT/tests/cfi/project/* . && palisade cargo --cfi build -q --offline --target-dir out && cp out/palisade/debug/project program && $ROOT/tests/cfi/try right rust from-c to-c | sed 's/ at src.main.rs:4[68]//'
; RUN: cp -r $ROOT/tests/cfi/project/* . && palisade cargo --cfi build -q --release --offline --target-dir out && cp out/palisade/release/project program && $ROOT/tests/cfi/try right rust from-c to-c
; STDOUT: palisade: control-flow violation in project::main: expected fn(&str) -> i32, found project::negate, of type fn(i32) -> i32
; STDOUT: status 134
; STDOUT: palisade: control-flow violation in visit: expected int (void*, int), found project::scale, of type fn(*mut (), f64) -> f64
; STDOUT: status 134
; STDOUT: palisade: control-flow violation in project::main: expected fn(&mut i32, i32) -> i32, found sum, of type int64_t (pair)
; STDOUT: status 134

; --- a_changed_ignore_list_rebuilds
; RUN: cp -r $ROOT/tests/cfi/project/* . && for line in fun:none 'type:fn(&str)*'; do echo "$line" > list && palisade cargo --cfi=report --cfi-ignore list run -q --offline --target-dir out rust 2>&1 | grep -c violation; done
; STATUS: 1
; STDOUT: 1
; STDOUT: 0

; --- no_variable_gets_round_the_checks
; RUN: mkdir bin && printf '#!/bin/sh\n[ "$1" = build ] && for cc in $TARGET_CC $TARGET_CXX $CC_armv7_unknown_linux_gnueabihf; do basename $cc; done' > bin/cargo && chmod +x bin/cargo && PATH=$PWD/bin:$PATH TARGET_CC=gcc TARGET_CXX=g++ CC_armv7_unknown_linux_gnueabihf=gcc palisade cargo --cfi build
; STDOUT: palisade-cargo-cc
; STDOUT: palisade-cargo-c++
; STDOUT: palisade-cargo-cc
