; Every property of a module and of its globals.
source_filename = "глобал.c"
target datalayout = "e-m:e-p:32:32-A5-P1"
target triple = "sparc-unknown-none"
module asm "first:"
module asm "\09nop"

$any = comdat any
$exact = comdat exactmatch
$largest = comdat largest
$single = comdat nodeduplicate
$same = comdat samesize

@0 = private unnamed_addr constant i8 0
@any = linkonce global i8 1, comdat
@b = linkonce_odr hidden local_unnamed_addr global i8 1, comdat($exact)
@c = weak protected global i8 1, section "one", comdat($largest), align 4294967296
@d = weak_odr dso_local dllexport global i8 1, section "two", partition "part", comdat($single)
@e = external dllimport global i8
@f = extern_weak hidden global i8
@g = common thread_local global i8 0
@h = internal thread_local(localdynamic) global i8 0, section "one", comdat($same)
@i = available_externally thread_local(initialexec) global i8 0
@j = appending thread_local(localexec) global [1 x i8] c"a"
@k = externally_initialized global i8 0, code_model "tiny", no_sanitize_address, no_sanitize_hwaddress #0
@l = addrspace(7) global i8 0, code_model "large", sanitize_memtag, sanitize_address_dyninit
@"odd \01 name" = global ptr addrspace(1) @1

@alias = weak hidden thread_local(initialexec) unnamed_addr alias i8, ptr @g, partition "part"
@exported = dllexport alias i8, ptr addrspace(7) @l
@chosen = internal ifunc void (), ptr addrspace(1) @resolver, partition "other"

declare extern_weak cc 1023 void @1(...) unnamed_addr addrspace(1) section "code" align 2

define ptr addrspace(1) @resolver() addrspace(1) {
  %default = alloca i8, addrspace(5)
  ret ptr addrspace(1) @1
}

define weak_odr protected fastcc void @full() local_unnamed_addr addrspace(0) #0 section "code" partition "part" comdat($any) align 64 gc "shadow-stack" prefix i32 1 prologue i8 2 personality ptr addrspace(1) @1 {
  %other = alloca i8, addrspace(0)
  ret void
}

attributes #0 = { "key"="value" "bare" }
