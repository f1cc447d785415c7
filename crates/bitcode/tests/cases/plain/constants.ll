; Every sort of type and constant.
%pair = type { i32, %inner }
%inner = type <{ i8, [2 x ptr] }>
%"späce d" = type opaque
%0 = type { half }
%empty = type {}

@anchor = global i32 0
@far = addrspace(3) global i8 1
@opaque = external global %"späce d"
@structs = global { %pair, %0, %empty } { %pair { i32 1, %inner <{ i8 2, [2 x ptr] [ptr @anchor, ptr null] }> }, %0 { half 1.0 }, %empty zeroinitializer }
@ints = global { i1, i7, i64, i64, i65, i128, i128, i256 } { i1 true, i7 -64, i64 -9223372036854775808, i64 9223372036854775807, i65 -1, i128 18446744073709551615, i128 9223372036854775808, i256 -340282366920938463463374607431768211457 }
@floats = global { half, bfloat, float, double, x86_fp80, fp128, ppc_fp128 } { half 0xH7E01, bfloat 0xR3F80, float -0.0, double 0x7FF4000000000001, x86_fp80 0xKC000C90FDAA22168C235, fp128 0xL0123456789ABCDEF4000921FB54442D1, ppc_fp128 0xM3FF00000000000003C90000000000001 }
@text = constant [6 x i8] c"hello\00"
@high = constant [3 x i8] c"\FF\80\00"
@unended = constant [3 x i8] c"a\00b"
@shorts = constant [3 x i16] [i16 1, i16 -1, i16 256]
@doubles = constant [2 x double] [double 0.5, double -2.0]
@halves = constant <2 x half> <half 1.0, half 2.0>
@bytes = constant <4 x i8> <i8 1, i8 2, i8 3, i8 0>
@bits = constant <3 x i1> <i1 true, i1 false, i1 poison>
@splats = constant { <4 x i32>, <2 x i1>, <2 x float>, <2 x i128>, <2 x ptr> } { <4 x i32> splat (i32 -7), <2 x i1> splat (i1 true), <2 x float> splat (float 1.5), <2 x i128> splat (i128 -2), <2 x ptr> <ptr @anchor, ptr @anchor> }
@nothing = global { [0 x i8], i32, ptr, [1099511627776 x i8] } { [0 x i8] zeroinitializer, i32 undef, ptr poison, [1099511627776 x i8] zeroinitializer }
@distance = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @text to i64), i64 ptrtoint (ptr @anchor to i64)) to i32)
@sum = global i64 xor (i64 add nuw (i64 ptrtoaddr (ptr @anchor to i64), i64 1), i64 5)
@casts = global { ptr, ptr, double } { ptr inttoptr (i64 16 to ptr), ptr addrspacecast (ptr addrspace(3) @far to ptr), double bitcast (i64 ptrtoint (ptr @anchor to i64) to double) }
@offsets = global [3 x ptr] [ptr getelementptr inbounds (%pair, ptr @structs, i64 0, i32 1, i32 1), ptr getelementptr nusw nuw (i8, ptr @text, i64 2), ptr getelementptr inrange(-4, 8) (i8, ptr @structs, i64 4)]
@lanes = global i32 extractelement (<2 x i32> bitcast (i64 ptrtoint (ptr @anchor to i64) to <2 x i32>), i32 1)
@signed = global ptr ptrauth (ptr @anchor, i32 2, i64 1234, ptr @signed)
@functions = global [3 x ptr] [ptr dso_local_equivalent @labels, ptr no_cfi @labels, ptr blockaddress(@labels, %second)]

declare target("spirv.Image", float, i8, 1, 4294967295) @target(target("plain"))

define ptr @early() {
  ret ptr blockaddress(@labels, %first)
}

define void @labels(ptr %to) {
  indirectbr ptr %to, [label %first, label %second]
first:
  ret void
second:
  ret void
}

define <vscale x 2 x i64> @scalable(ptr %out) {
  store <vscale x 2 x ptr> splat (ptr @anchor), ptr %out
  store <vscale x 4 x float> splat (float 2.0), ptr %out
  ret <vscale x 2 x i64> splat (i64 3)
}
