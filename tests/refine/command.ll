; Two modules, reports for programs, and solvers that do not work.

; --- modules
; RUN: sed 's/add i8 %x, 0/or i8 %x, 0/; s/add i8 %x, 1/add nuw i8 %x, 1/; s/@gone/@other/; /@helper/d' %s > after.ll && palisade refine %s after.ll
; STATUS: 1
define i8 @same(i8 %x) {
  br label %loop
loop:
  br label %loop
}
define i8 @"größer"(i8 %x) {
  %y = add i8 %x, 0
  ret i8 %y
}
define i8 @wrong(i8 noundef %x) {
  %y = add i8 %x, 1
  ret i8 %y
}
define void @gone() { ret void }
define internal void @helper() { ret void }
; STDOUT: proved @"größer"
; STDOUT: counterexample @wrong: the target's result does not refine the source's
; STDOUT:   inputs
; STDOUT:     %x = i8 -1
; STDOUT:   source
; STDOUT:     %y = i8 0
; STDOUT:     returns i8 0
; STDOUT:   target
; STDOUT:     %y = i8 poison
; STDOUT:     returns i8 poison
; STDOUT:   the interpreter confirms this
; STDOUT: unknown @gone: the target defines no function of this name
; STDOUT: 1 proved, 1 identical, 1 refuted, 1 unknown

; --- changed-constant
; RUN: sed 's/constant i8 1/constant i8 2/' %s > after.ll && palisade refine --function read %s after.ll
; STATUS: 3
@table = constant i8 1
define i8 @read() {
  %v = load i8, ptr @table
  ret i8 %v
}
define void @other() { ret void }
; STDOUT: unknown @read: @table is not the same in the two modules
; STDOUT: 0 proved, 0 identical, 0 refuted, 1 unknown

; --- json
; RUN: palisade refine --json %s
; STATUS: 1
define i1 @src(i1 noundef %x) { ret i1 %x }
define i1 @tgt(i1 noundef %x) { ret i1 true }
; STDOUT: {
; STDOUT:   "functions": [
; STDOUT:     {
; STDOUT:       "counterexample": {
; STDOUT:         "inputs": [
; STDOUT:           {
; STDOUT:             "name": "%x",
; STDOUT:             "value": "i1 false"
; STDOUT:           }
; STDOUT:         ],
; STDOUT:         "memory": null,
; STDOUT:         "replayed": true,
; STDOUT:         "source": {
; STDOUT:           "calls": [],
; STDOUT:           "omitted": 0,
; STDOUT:           "outcome": "returns i1 false",
; STDOUT:           "values": []
; STDOUT:         },
; STDOUT:         "target": {
; STDOUT:           "calls": [],
; STDOUT:           "omitted": 0,
; STDOUT:           "outcome": "returns i1 true",
; STDOUT:           "values": []
; STDOUT:         }
; STDOUT:       },
; STDOUT:       "function": "@src",
; STDOUT:       "reason": "the target's result does not refine the source's",
; STDOUT:       "status": "refuted"
; STDOUT:     }
; STDOUT:   ],
; STDOUT:   "poison": "llvm",
; STDOUT:   "summary": {
; STDOUT:     "identical": 0,
; STDOUT:     "proved": 0,
; STDOUT:     "refuted": 1,
; STDOUT:     "unknown": 0
; STDOUT:   },
; STDOUT:   "version": 1
; STDOUT: }

; --- no-target
; RUN: palisade refine %s
; STATUS: 2
define void @src() { ret void }
; STDERR: no-target.ll: error: no function @tgt is defined

; --- no-solver
; RUN: palisade refine --solver ./absent %s
; STATUS: 2
define i8 @src(i8 %x) { ret i8 %x }
define i8 @tgt(i8 %x) { ret i8 0 }
; STDERR: palisade: error: the solver `./absent` was not found; install z3 (`apt install z3` on Debian), or name another with --solver

; --- slow-solver
; RUN: palisade refine --solver sleep --solver-arg 60 --time-limit 0.2 %s
; STATUS: 3
define i8 @src(i8 %x) { ret i8 %x }
define i8 @tgt(i8 %x) { ret i8 0 }
; STDOUT: unknown: no answer in 200ms

; --- confused-solver
; RUN: palisade refine --solver echo --solver-arg nonsense %s
; STATUS: 3
define i8 @src(i8 %x) { ret i8 %x }
define i8 @tgt(i8 %x) { ret i8 0 }
; STDOUT: unknown: the solver `echo` said: nonsense

; --- wrong-values
; RUN: palisade refine --solver sh --solver-arg -c --solver-arg 'echo sat; yes false | head -99' %s
; STATUS: 3
define i8 @src(i8 noundef %x) { ret i8 %x }
define i8 @tgt(i8 noundef %x) { ret i8 0 }
; CHECK: unknown: the solver's example
