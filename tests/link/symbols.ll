; Which definition a name gets. Each case is cut into files at its FILE lines.
; RUN: awk '/^; FILE /{ name = $3 } name { print > name }' %s && palisade link ?.ll

; --- strongest-wins
; FILE a.ll
@a = external global i8
@b = linkonce global i8 1
@c = weak global i8 1
@d = weak global i8 1
@e = available_externally global i8 1
@f = global i8 1
@g = weak global i8 1
; FILE b.ll
@a = global i8 2
@b = weak global i8 2
@c = weak global i8 2
@d = global i8 2
@e = linkonce_odr global i8 2
@f = weak global i8 2
@g = common global i8 0
; STDOUT: @a = global i8 2
; STDOUT: @b = weak global i8 2
; STDOUT: @c = weak global i8 1
; STDOUT: @d = global i8 2
; STDOUT: @e = linkonce_odr global i8 2
; STDOUT: @f = global i8 1
; STDOUT: @g = common global i8 0

; --- common
; FILE a.ll
@a = common global i32 0, align 16
@b = common global i64 0
; FILE b.ll
@a = common global i64 0, align 8
@b = global i8 2
; STDOUT: @a = common global i64 0, align 16
; STDOUT: @b = global i8 2

; --- references
; FILE a.ll
@a = extern_weak global i8
@b = extern_weak global i8
@c = external constant i8
@d = external global i8
; FILE b.ll
@a = external global i8
@b = extern_weak global i8
@c = external global i8
@d = available_externally global i8 2
; STDOUT: @a = external global i8
; STDOUT: @b = extern_weak global i8
; STDOUT: @c = external global i8
; STDOUT: @d = available_externally global i8 2

; --- narrowest-visibility
; FILE a.ll
@a = external hidden global i8
@b = protected unnamed_addr global i8 1
; FILE b.ll
@a = protected unnamed_addr global i8 2
@b = external local_unnamed_addr global i8
; STDOUT: @a = hidden global i8 2
; STDOUT: @b = protected local_unnamed_addr global i8 1

; --- locals-make-way
; FILE a.ll
@x = internal global i8 1
@x.1 = internal global i8 2
@0 = private global ptr @x
@y = private global i8 3
; FILE b.ll
@x = global ptr @y
@0 = private global ptr @x
@y = internal global i8 4
; STDOUT: @x.2 = internal global i8 1
; STDOUT: @x.1 = internal global i8 2
; STDOUT: @0 = private global ptr @x.2
; STDOUT: @y = private global i8 3
; STDOUT: @x = global ptr @y.1
; STDOUT: @1 = private global ptr @x
; STDOUT: @y.1 = internal global i8 4

; --- call-through-other-type
; FILE a.ll
declare void @f()
define void @g() {
  call void @f()
  ret void
}
; FILE b.ll
define i32 @f(i32 %x) {
  fence syncscope("mine") acquire
  ret i32 %x
}
; STDOUT: define i32 @f(i32 %x) {
; STDOUT:   fence syncscope("mine") acquire
; STDOUT:   ret i32 %x
; STDOUT: }
; STDOUT:
; STDOUT: define void @g() {
; STDOUT:   call void @f()
; STDOUT:   ret void
; STDOUT: }

; --- address-spaces
; FILE a.ll
@a = external global i8
@p = global ptr @a
; FILE b.ll
@a = addrspace(1) global i8 1
; STDOUT: @a = addrspace(1) global i8 1
; STDOUT: @p = global ptr addrspacecast (ptr addrspace(1) @a to ptr)

; --- alias-keeps-its-definition
; FILE a.ll
@a = weak global [2 x i8] c"ab"
@b = alias i8, getelementptr (i8, ptr @a, i64 1)
; FILE b.ll
@a = global [2 x i8] c"cd"
; STDOUT: @a = global [2 x i8] c"cd"
; STDOUT: @b = alias i8, ptr getelementptr (i8, ptr @a.1, i64 1)
; STDOUT: @a.1 = private global [2 x i8] c"ab"

; --- blockaddress-keeps-its-function
; FILE a.ll
define void @f() {
  ret void
}
; FILE b.ll
@t = global ptr blockaddress(@f, %b)
define weak void @f() {
  br label %b
b:
  ret void
}
; STDOUT: @t = global ptr blockaddress(@f.1, %b)
; STDOUT:
; STDOUT: define void @f() {
; STDOUT:   ret void
; STDOUT: }
; STDOUT:
; STDOUT: define private void @f.1() {
; STDOUT:   br label %b
; STDOUT:
; STDOUT: b:
; STDOUT:   ret void
; STDOUT: }

; --- appending
; FILE a.ll
@a = appending global [2 x i16] [i16 1, i16 -2]
; FILE b.ll
@a = appending global [1 x i16] zeroinitializer
; FILE c.ll
@a = appending global [1 x i16] [i16 3]
; STDOUT: @a = appending global [4 x i16] [i16 1, i16 -2, i16 0, i16 3]

; --- structures
; FILE a.ll
%same = type { i8 }
%other = type { i8 }
%late = type opaque
@a = external global { %same, %other }
@l = external global %late
; FILE b.ll
%same.7 = type { i8 }
%other = type { i16 }
%late = type { i32 }
@b = external global { %same.7, %other, %late }
; STDOUT: %same = type { i8 }
; STDOUT: %other = type { i8 }
; STDOUT: %late = type { i32 }
; STDOUT: %other.1 = type { i16 }
; STDOUT:
; STDOUT: @a = external global { %same, %other }
; STDOUT: @l = external global %late
; STDOUT: @b = external global { %same, %other.1, %late }

; --- assembly
; FILE a.ll
module asm "first"
; FILE b.ll
target triple = "x86_64-pc-linux-gnu"
module asm "second"
; FILE c.ll
target triple = "x86_64-unknown-linux-gnu"
; STDOUT: target triple = "x86_64-pc-linux-gnu"
; STDOUT:
; STDOUT: module asm "first"
; STDOUT: module asm "second"

; --- defined-twice
; STATUS: 1
; FILE a.ll
@x = global i8 1
; FILE b.ll
@x = weak global i8 2
; FILE c.ll
define void @x() {
  ret void
}
; STDERR: c.ll:2:13: error: @x is defined both in a.ll and in c.ll

; --- thread-local
; STATUS: 1
; FILE a.ll
@x = external global i8
; FILE b.ll
@x = thread_local global i8 2
; STDERR: b.ll:2:1: error: @x is not thread-local both in a.ll and in b.ll

; --- appending-and-not
; STATUS: 1
; FILE a.ll
@x = appending global [0 x i8] zeroinitializer
; FILE b.ll
@x = global i8 2
; STDERR: b.ll:2:1: error: @x is not appending both in a.ll and in b.ll

; --- appending-types
; STATUS: 1
; FILE a.ll
@x = appending global [1 x i8] c"a"
; FILE b.ll
@x = appending global [1 x i16] [i16 1]
; STDERR: b.ll:2:1: error: @x differs in element type, constness, section or address space in a.ll and in b.ll

; --- processors
; STATUS: 1
; FILE a.ll
target triple = "x86_64-pc-linux-gnu"
; FILE b.ll
target triple = "armv7-unknown-linux-gnueabihf"
; STDERR: b.ll:1:1: error: the targets x86_64-pc-linux-gnu and armv7-unknown-linux-gnueabihf differ in a.ll and in b.ll

; --- data-layouts
; STATUS: 1
; FILE a.ll
target datalayout = "e"
; FILE b.ll
target datalayout = "e-p:32:32"
; STDERR: b.ll:1:1: error: the data layouts differ in a.ll and in b.ll

; --- invalid-input
; STATUS: 1
; FILE a.ll
@x = global i8 1
; FILE b.ll
define void @f() {
  %a = add i8 %a, 1
  ret void
}
; STDERR: b.ll:3:3: error: in @f: the definition of %a does not dominate this use
