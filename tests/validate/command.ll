The command line of `validate`, and `run` of a module. The rules have tables of their own, in crates/validate/tests.

; --- raw-x86-64
; RUN: printf '\x90\x0f\x05' > code.bin; palisade validate --raw --target x86_64-linux-gnu code.bin
; STATUS: 1
; STDERR: code.bin: error: at 0x20001: syscall (0f 05) breaks rule instruction: it is not among the allowed instructions

; --- raw-arm
; RUN: printf '\x00\x10\x90\xe5' | palisade validate --raw --target armv7-linux-gnueabihf -
; STATUS: 1
; STDERR: <stdin>: error: at 0x20000: ldr (e5901000) breaks rule 3: its base must be paired with a `bic` of 0xc0000000

; --- json
; RUN: printf '\x4d\x31\xf6' | palisade validate --json --raw -
; STATUS: 1
; CHECK: "address": 131072,
; CHECK-NEXT: "encoding": "4d 31 f6",
; CHECK: "mnemonic": "xor",
; CHECK-NEXT: "rule": "base"
; CHECK: "status": "invalid",
; CHECK: "version": 1

; --- modules-for-either-target
; RUN: palisade validate "$ROOT/crates/sandbox/tests/guests/x86_64.v1"
; RUN: palisade validate --target armv7-linux-gnueabihf "$ROOT/crates/sandbox/tests/guests/arm.v1"

; --- module-for-another-target
; RUN: palisade validate --target x86_64-linux-gnu - < "$ROOT/crates/sandbox/tests/guests/arm.v1"
; STATUS: 1
; STDERR: <stdin>: error: the module is for armv7-linux-gnueabihf, not for x86_64-linux-gnu

; --- target-without-a-sandbox
; RUN: palisade validate --raw --target riscv64-linux-gnu %s
; STATUS: 3
; STDERR: palisade: error: a sandbox for the target riscv64-linux-gnu is not supported

; --- ordinary-program
; RUN: cp /bin/true .; palisade run true
; STATUS: 125
; STDERR: true: error: this ELF file is not a sandbox module; link one with `palisade cc --sandbox`

; --- library
; RUN: cp "$ROOT/crates/sandbox/tests/guests/x86_64.v1" library; palisade run library
; STATUS: 125
; STDERR: library: error: this module is a library or has imports, so only a program that embeds it can run it

; --- no-arm-build
; RUN: PALISADE_ARMV7=absent palisade run "$ROOT/crates/sandbox/tests/guests/arm.v1"
; STATUS: 125
; STDERR: palisade: error: ARM code needs absent: build it with scripts/build-arm, or name it in PALISADE_ARMV7
