; Every kind of global, type and constant.
source_filename = "größe.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
module asm "nop"
module asm "\0A"
module asm "\09ret # \22quoted\22"

%pair = type { i8, %later }
%later = type <{ i16, [2 x %1] }>
%"with space" = type opaque
%1 = type {}
%word = type i64

$any = comdat any
$exact = comdat exactmatch
$"big one" = comdat largest
$each = comdat nodeduplicate
$same = comdat samesize

@any = linkonce_odr dso_local unnamed_addr constant %word -9223372036854775808, comdat, align 16
@a = weak_odr hidden local_unnamed_addr global i8 255, section ".a", partition "p", comdat($exact)
@b = linkonce protected thread_local(initialexec) global i1 true, comdat($"big one")
@c = internal thread_local addrspace(3) externally_initialized global i7 -64, comdat($each)
@d = weak dllexport global i32 u0xFF, code_model "large", no_sanitize_address, comdat($same), !note !0 #0
@e = extern_weak dso_local hidden global %"with space"
@f = external dllimport global i8, sanitize_memtag, sanitize_address_dyninit
@g = common global %pair zeroinitializer
@h = available_externally global i32 s0x7F
@3 = private constant [5 x i8] c"a\5C\\\22\FF"
@"имя \01" = appending global [2 x ptr] [ptr @3, ptr @late]

@wide = global [3 x i200] [i200 -1, i200 18446744073709551616, i200 -340282366920938463463374607431768211456]
@packed = global [4 x i16] [i16 1, i16 -1, i16 65535, i16 0]
@mixed = global [3 x i64] [i64 -7, i64 ptrtoint (ptr @late to i64), i64 undef]
@floats = global [6 x float] [float 1.0, float -0.0, float 0x7FF4000000000000, float 0x36A0000000000000, float +2.5e-1, float 0xFFF0000000000000]
@doubles = global <3 x double> <double 0.1, double 1.0e300, double 0x400921FB54442D18>
@narrow = global { half, half, bfloat, bfloat } { half 1.5, half 0xH7E01, bfloat 2.0, bfloat 0xR7F81 }
@long = global <{ x86_fp80, fp128, ppc_fp128 }> <{ x86_fp80 0xK4000C90FDAA22168C235, fp128 0xL00000000000000014000000000000000, ppc_fp128 0xM3FF00000000000000000000000000001 }>
@splat = global <4 x i32> splat (i32 7)
@empty = global { {}, [0 x i8], ptr, i8 } { {} {}, [0 x i8] [], ptr null, i8 poison }
@address = global ptr getelementptr inbounds nuw inrange(-8, 16) (%pair, ptr @g, i64 1, i32 1)
@addresses = global <2 x ptr> getelementptr (i8, ptr @g, <2 x i64> <i64 1, i64 2>)
@distance = global i32 trunc (i64 sub nsw (i64 ptrtoaddr (ptr @a to i64), i64 ptrtoint (ptr @g to i64)) to i32)
@cast = global ptr addrspacecast (ptr addrspace(3) @c to ptr)
@lane = global i64 extractelement (<2 x i64> <i64 1, i64 2>, i64 ptrtoint (ptr @a to i64))
@wrapped = global [2 x ptr] [ptr dso_local_equivalent @resolver, ptr no_cfi @resolver]
@signed = global [2 x ptr] [ptr ptrauth (ptr @a, i32 0), ptr ptrauth (ptr @a, i32 2, i64 0, ptr @g)]
@labels = global [2 x ptr] [ptr blockaddress(@jumps, %7), ptr blockaddress(@jumps, %"a label")]
@late = global i8 0

@alias = internal unnamed_addr alias i8, ptr @late, partition "p"
@offset = weak alias i8, getelementptr (i8, ptr @g, i64 1)
@chosen = ifunc void (), ptr @resolver

define ptr @resolver() prefix i32 1 prologue ptr @last personality ptr @last {
  ret ptr blockaddress(@jumps, %7)
}

define void @jumps(ptr %to) align 32 gc "shadow-stack" !note !0 {
  indirectbr ptr %to, [label %"a label", label %7]
7:
  ret void
"a label":
  ret void
}

declare !note !0 extern_weak cc 200 void @types(<vscale x 2 x ptr addrspace(1)>, target("spirv.Image", void, i8, 1, 2), ...) unnamed_addr addrspace(2)
declare riscv_vls_cc(256) void @vector()
declare x86_vectorcallcc void @9() section "s" partition "p"
declare void @last()

attributes #0 = { "bss-section"="b" }
!0 = !{ptr @late, ptr blockaddress(@jumps, %"a label")}
