; Types, constants, linkage, variables, aliases and ifuncs. LLVM must refuse each case too.
; RUN: llvm-as-22 -disable-output %s 2>/dev/null || palisade verify %s
; STATUS: 1

; --- array-of-tokens
@g = external global [2 x token]
; STDERR: array-of-tokens.ll:1:27: error: an array cannot hold token

; --- vector-of-structures
@g = external global <2 x {}>
; STDERR: vector-of-structures.ll:1:27: error: a vector cannot hold {}

; --- empty-vector
@g = external global <0 x i8>
; STDERR: empty-vector.ll:1:23: error: a vector needs at least one lane

; --- unused-structure
%t = type { label }
; STDERR: unused-structure.ll:1:13: error: a structure cannot hold label

; --- label-parameter
declare void @f(label)
; STDERR: label-parameter.ll:1:17: error: a parameter cannot have type label

; --- token-parameter
declare void @f(token)
; STDERR: token-parameter.ll:1:14: error: in @f: only an intrinsic can take token

; --- metadata-result
declare metadata @f()
; STDERR: metadata-result.ll:1:9: error: a function cannot return metadata

; --- scalable-variable
@g = external global { <vscale x 1 x i8> }
; STDERR: scalable-variable.ll:1:1: error: in @g: a variable cannot have the scalable type { <vscale x 1 x i8> }

; --- target-variable
@g = external global target("mine")
; STDERR: target-variable.ll:1:1: error: in @g: a variable cannot have type target("mine"): a target type needs canBeGlobal for that

; --- target-parameters
declare void @f(target("aarch64.svcount", i8))
; STDERR: target-parameters.ll:1:14: error: in @f: target("aarch64.svcount", i8) must have 0 type parameters and 0 integer parameters

; --- member-type
@g = global { i8 } { i16 1 }
; STDERR: member-type.ll:1:22: error: this member has type i16, but is used as i8

; --- member-count
@g = global [2 x i8] [i8 1]
; STDERR: member-count.ll:1:22: error: a constant of type [2 x i8] must have 2 members

; --- expression-cast
@g = global i64 bitcast (ptr @g to i64)
; STDERR: expression-cast.ll:1:1: error: in @g: cannot bitcast ptr to i64

; --- common-nonzero
@g = common global i8 1
; STDERR: common-nonzero.ll:1:1: error: in @g: a common variable must start as zero

; --- common-constant
@g = common constant i8 0
; STDERR: common-constant.ll:1:1: error: in @g: a common variable cannot be constant

; --- common-comdat
$g = comdat any
@g = common global i8 0, comdat
; STDERR: common-comdat.ll:2:1: error: in @g: a common variable cannot be in a comdat

; --- common-function
define common void @f() {
  ret void
}
; STDERR: common-function.ll:1:20: error: in @f: only a variable can have common linkage

; --- declaration-comdat
$g = comdat any
@g = external global i8, comdat
; STDERR: declaration-comdat.ll:2:1: error: in @g: only a definition can be in a comdat

; --- internal-declaration
declare internal void @f()
; STDERR: internal-declaration.ll:1:23: error: in @f: a declaration cannot have internal linkage

; --- appending-scalar
@g = appending global i8 0
; STDERR: appending-scalar.ll:1:1: error: in @g: an appending variable must be an array

; --- hidden-local
@g = internal hidden global i8 0
; STDERR: hidden-local.ll:1:6: error: a global that is internal takes no visibility or DLL storage

; --- import-defined
@g = dllimport global i8 0
; STDERR: import-defined.ll:1:1: error: in @g: a dllimport symbol cannot be defined here

; --- export-hidden
@g = hidden dllexport global i8 0
; STDERR: export-hidden.ll:1:1: error: in @g: a dllexport symbol cannot be hidden

; --- private-comdat-key
target triple = "x86_64-pc-windows-msvc"
$g = comdat any
@g = private global i8 0, comdat
; STDERR: private-comdat-key.ll:3:1: error: in @g: in COFF, the global that names a comdat cannot be private

; --- unused-private-comdat-key
target triple = "x86_64-pc-windows-msvc"
$g = comdat any
@g = private global i8 0
; STDERR: unused-private-comdat-key.ll:3:1: error: in @g: in COFF, the global that names a comdat cannot be private

; --- declaration-personality
declare void @f() personality ptr null
; STDERR: declaration-personality.ll:1:14: error: in @f: a declaration cannot have a personality

; --- constructors-linkage
@llvm.global_ctors = global [0 x { i32, ptr, ptr }] zeroinitializer
; STDERR: constructors-linkage.ll:1:1: error: in @llvm.global_ctors: this list must have appending linkage

; --- constructors-type
@llvm.global_ctors = appending global [0 x ptr] zeroinitializer
; STDERR: constructors-type.ll:1:1: error: in @llvm.global_ctors: each entry must be { i32, ptr, ptr }, not ptr

; --- constructors-used
@llvm.global_ctors = appending global [0 x { i32, ptr, ptr }] zeroinitializer
@g = global ptr @llvm.global_ctors
; STDERR: constructors-used.ll:2:1: error: in @g: @llvm.global_ctors is only a list for the linker, and cannot be used

; --- used-null
@g = global i8 0
@llvm.used = appending global [2 x ptr] [ptr @g, ptr null]
; STDERR: used-null.ll:2:1: error: in @llvm.used: entry 1 must be a named variable, function or alias

; --- alias-of-declaration
@g = external global i8
@a = alias i8, ptr @g
; STDERR: alias-of-declaration.ll:2:1: error: in @a: an alias needs a definition, but @g is not defined in this module

; --- alias-cycle
@a = alias i8, ptr @b
@b = alias i8, getelementptr (i8, ptr @a, i32 1)
; STDERR: alias-cycle.ll:1:1: error: in @a: the aliases form a cycle

; --- alias-through-weak
@g = global i8 0
@a = weak alias i8, ptr @g
@b = alias i8, ptr @a
; STDERR: alias-through-weak.ll:3:1: error: in @b: an alias cannot lead through @a, an alias that the linker may replace

; --- alias-of-null
@a = alias i8, ptr null
; STDERR: alias-of-null.ll:1:1: error: in @a: the aliasee must be a global or an expression

; --- alias-available-externally
@g = global i8 0
@a = available_externally alias i8, ptr @g
; STDERR: alias-available-externally.ll:2:1: error: in @a: the aliasee must be available_externally too

; --- resolver-declared
declare ptr @r()
@i = ifunc void (), ptr @r
; STDERR: resolver-declared.ll:2:1: error: in @i: the resolver must be defined in this module

; --- resolver-variable
@g = global i8 0
@i = ifunc void (), ptr @g
; STDERR: resolver-variable.ll:2:1: error: in @i: the resolver must be a function

; --- resolver-result
@i = ifunc void (), ptr @r
define i32 @r() {
  ret i32 0
}
; STDERR: resolver-result.ll:1:1: error: in @i: the resolver must return a pointer
