; Comdats, whose members are kept or discarded together. Each case is cut into files at its FILE lines.
; RUN: awk '/^; FILE /{ name = $3 } name { print > name }' %s && palisade link ?.ll

; --- first-wins
; FILE a.ll
$c = comdat any
@c = global i8 1, comdat
; FILE b.ll
$c = comdat any
@c = global i8 2, comdat
@only = global i8 2, comdat($c)
@a = alias i8, ptr @c
@hidden = internal global i8 2, comdat($c)
@user = global [2 x ptr] [ptr @c, ptr @only]
; STDOUT: $c = comdat any
; STDOUT:
; STDOUT: @c = global i8 1, comdat
; STDOUT: @only = external global i8
; STDOUT: @a = external global i8
; STDOUT: @user = global [2 x ptr] [ptr @c, ptr @only]

; --- local-that-is-still-needed
; FILE a.ll
$c = comdat any
@c = global i8 1, comdat
; FILE b.ll
$c = comdat any
@c = global i8 2, comdat
@l = internal global i8 3, comdat($c)
@user = global ptr @l
; STDOUT: $c = comdat any
; STDOUT:
; STDOUT: @c = global i8 1, comdat
; STDOUT: @user = global ptr @l
; STDOUT: @l = private global i8 3

; --- largest
; FILE a.ll
$c = comdat any
@c = global i8 1, comdat
; FILE b.ll
$c = comdat largest
@c = global i32 2, comdat
; FILE c.ll
$c = comdat largest
@c = global i16 3, comdat
; STDOUT: $c = comdat largest
; STDOUT:
; STDOUT: @c = global i32 2, comdat

; --- exact-match
; FILE a.ll
$c = comdat exactmatch
@x = external global i8
@c = global ptr @x, comdat
; FILE b.ll
$c = comdat exactmatch
@x = external global i8
@c = global ptr @x, comdat
; STDOUT: $c = comdat exactmatch
; STDOUT:
; STDOUT: @x = external global i8
; STDOUT: @c = global ptr @x, comdat

; --- no-deduplication
; FILE a.ll
$c = comdat nodeduplicate
@c = weak global i8 1, comdat
; FILE b.ll
$c = comdat nodeduplicate
@c = weak global i8 2, comdat
; STDOUT: $c = comdat nodeduplicate
; STDOUT:
; STDOUT: @c = weak global i8 1, comdat
; STDOUT: @c.1 = private global i8 2, comdat($c)

; --- constructor-goes-with-its-variable
; FILE a.ll
$v = comdat any
@v = linkonce_odr global i8 0, comdat
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @init, ptr @v }]
@llvm.used = appending global [1 x ptr] [ptr @init]
define internal void @init() comdat($v) {
  ret void
}
; FILE b.ll
$v = comdat any
@v = linkonce_odr global i8 0, comdat
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @init, ptr @v }]
@llvm.used = appending global [1 x ptr] [ptr @init]
define internal void @init() comdat($v) {
  ret void
}
; STDOUT: $v = comdat any
; STDOUT:
; STDOUT: @v = linkonce_odr global i8 0, comdat
; STDOUT: @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @init, ptr @v }]
; STDOUT: @llvm.used = appending global [1 x ptr] [ptr @init]
; STDOUT:
; STDOUT: define internal void @init() comdat($v) {
; STDOUT:   ret void
; STDOUT: }

; --- selection-kinds
; STATUS: 1
; FILE a.ll
$c = comdat any
@c = global i8 1, comdat
; FILE b.ll
$c = comdat samesize
@c = global i8 2, comdat
; STDERR: b.ll:2:1: error: the comdat $c has different selection kinds in a.ll and in b.ll

; --- sizes
; STATUS: 1
; FILE a.ll
$c = comdat samesize
@c = global i8 1, comdat
; FILE b.ll
$c = comdat samesize
@c = global i16 1, comdat
; STDERR: b.ll:2:1: error: the comdat $c has different sizes in a.ll and in b.ll

; --- content
; STATUS: 1
; FILE a.ll
$c = comdat exactmatch
@c = global i8 1, comdat
; FILE b.ll
$c = comdat exactmatch
@c = global i8 2, comdat
; STDERR: b.ll:2:1: error: the comdat $c has different content in a.ll and in b.ll

; --- undeduplicated-twice
; STATUS: 1
; FILE a.ll
$c = comdat nodeduplicate
@c = global i8 1, comdat
; FILE b.ll
$c = comdat nodeduplicate
@c = global i8 1, comdat
; STDERR: b.ll:3:1: error: @c is defined both in a.ll and in b.ll
