; Every shape of attribute, at every position.
%big = type { [9 x i64] }

declare noundef nonnull align 16 dereferenceable(4294967296) ptr @result()
declare void @pointers(ptr sret(%big), ptr byval(%big) align 8, ptr byref(i8), ptr readonly captures(address, ret: provenance), ptr writeonly captures(none) initializes((-8, 0), (4, 4294967296)), ptr readnone dereferenceable_or_null(1))
declare range(i8 -3, 100) i8 @ranges(i64 range(i64 -9223372036854775808, 0), i128 range(i128 -1, 18446744073709551616), i65 range(i65 0, -2))
declare nofpclass(nan inf) float @numbers(i8 signext, i8, i8, i16 zeroext inreg "last"="one")
declare ptr @allocate(i64, i64 allocalign) allockind("alloc,zeroed") allocsize(0, 1) "alloc-family"="né"
declare void @effects() memory(read, argmem: readwrite, inaccessiblemem: none, errnomem: write) uwtable(sync) vscale_range(2, 8) alignstack(32)
declare void @pure() memory(none) uwtable nounwind willreturn

define void @calls(ptr %p) {
  call noalias ptr @allocate(i64 noundef 1, i64 8) cold "at"="site"
  call void asm "", "=*m"(ptr elementtype(i32) %p)
  ret void
}
