; `palisade cargo`, on the workspace in `project`. Every kind of code there checks that it starts with a no-op.

; --- debug_build_and_tests
; RUN: cp -r $ROOT/tests/driver/project/* . && unset CARGO_TARGET_DIR && palisade cargo --machine-pass nop test -q --offline && palisade cargo --machine-pass nop run -q --offline && ls target && objdump -d target/palisade/debug/project | awk '/^[0-9a-f]+ <.*(project|dependency).*>:$/ { getline; all++; nops += $2 == 90 } END { print (all > 2), all - nops, "without" }'
; CHECK: test result: ok. 2 passed
; CHECK: test result: ok. 1 passed
; CHECK: build script true, macro true, dependency true, C true, program true
; CHECK-NEXT: CACHEDIR.TAG
; CHECK-NEXT: palisade
; CHECK-NEXT: 1 0 without

; --- release_build_follows_the_options
; RUN: cp -r $ROOT/tests/driver/project/* . && run() { palisade cargo "$@" run --release --offline --target-dir out 2> log; echo compiled $(grep -c Compiling log); } && run --machine-pass=nop && run --machine-pass nop -j1 && touch src/main.rs && run --machine-pass nop && run && ar p out/palisade/release/deps/libdependency-*.rlib $(ar t out/palisade/release/deps/libdependency-*.rlib | grep cgu) > a.o && readelf -p.comment a.o && objdump -d a.o
; CHECK: build script true, macro true, dependency true, C true, program true
; CHECK-NEXT: compiled 3
; CHECK: compiled 0
; CHECK: compiled 1
; CHECK-NEXT: build script false, macro false, dependency false, C false, program false
; CHECK-NEXT: compiled 3
; CHECK: palisade 0.
; The loop was vectorised, which rustc would have left to the linker.
; CHECK: paddd

; --- an_edit_compiles_only_the_units_that_changed
; RUN: cp -r $ROOT/tests/driver/project/* . && unset CARGO_TARGET_DIR && build() { CARGO_INCREMENTAL=1 palisade cargo --time-passes "$@" run -q --offline 2> log; echo units $(grep -c ^total log) stored $(ls target/palisade/debug/incremental/project-palisade*/kept | grep -c '^[0-9a-f]*$') >> counts; } && build && touch dependency/lib.rs && build && sed -i 's/build script {}/script {}/' src/main.rs && build && build --machine-pass=nop && awk 'NR == 1 { stored = $4 } { print ($2 > 0), ($4 == stored) }' counts
; CHECK: build script false
; CHECK-NEXT: build script false
; CHECK-NEXT: script false, macro false, dependency false, C false, program false
; CHECK-NEXT: script true, macro true, dependency true, C true, program true
; CHECK-NEXT: 1 1
; CHECK-NEXT: 0 1
; CHECK-NEXT: 0 1
; CHECK-NEXT: 1 1

; --- a_unit_that_nothing_names_is_linked
; RUN: unset CARGO_TARGET_DIR && cargo init -q --vcs none --name lone && echo '[workspace]' >> Cargo.toml && echo 'mod early { extern "C" fn run() { print!("early "); } #[used] #[unsafe(link_section = ".init_array")] static RUN: extern "C" fn() = run; } fn main() { println!("main"); }' > src/main.rs && for linker in lld bfd; do CARGO_INCREMENTAL=1 RUSTFLAGS=-Clink-arg=-fuse-ld=$linker palisade cargo run -q --offline; done
; CHECK: early main
; CHECK-NEXT: early main

; --- the_sandbox_is_refused
; RUN: palisade cargo --sandbox build 2>&1
; STATUS: 3
; CHECK: --sandbox is not supported for cargo
