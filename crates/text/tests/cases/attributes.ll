; Every shape of attribute, in place and in groups.
declare noalias nonnull align 8 dereferenceable_or_null(4) ptr @allocate(i64 noundef, i64 allocalign) allocsize(0, 1) allockind("alloc,zeroed,aligned") "alloc-family"="x"
declare void @pointers(ptr sret({ i8 }), ptr byval([2 x i8]) align(4), ptr byref(i8), ptr readonly dereferenceable(1) "key", ptr writable initializes((-4, 0), (8, 16)), ptr inalloca(i8))
declare void @captures(ptr captures(none), ptr captures(address_is_null, read_provenance), ptr captures(ret: address, provenance), ptr captures(address, ret: none))
declare range(i1 0, 1) i1 @ranges(i8 range(i8 -3, 200), i128 range(i128 0, 18446744073709551616))
declare nofpclass(nan ninf pzero) float @classes(float nofpclass(all), float nofpclass(519), i8 signext alignstack(8))
declare void @none() memory(none) uwtable(sync) vscale_range(2)
declare void @some() memory(read, argmem: readwrite, errnomem: none) uwtable alignstack(16) vscale_range(1, 0)
declare void @only() memory(inaccessiblemem: write, target_mem1: read) #0 #1 #7

define fastcc void @caller(ptr %p) #1 {
  call void @only() cold #0
  br label %cold
cold:
  call void @none() "a"="\22"
  br label %"no merge"
"no merge":
  ret void
}

attributes #0 = { nounwind "key"="value" "bare" }
attributes #1 = { alignstack=8 align=64 noinline }
