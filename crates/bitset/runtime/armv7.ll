; Made from cfi.c by the script `generate`. Do not edit.
source_filename = "cfi.c"
%struct.anon = type { [4104 x %struct.row], %struct.place, [3976 x i8] }
%struct.row = type { ptr, ptr, i32 }
%struct.place = type { i32, i32, i32, i8, i8, i8, ptr, ptr }
%struct.member = type { i32, i32, i64 }
%struct.symbol = type { ptr, ptr, ptr, ptr }
%struct.segment = type { i32, i32, i32, i32, i32, i32, i32, i32 }
%struct.anon.2 = type { ptr, i32 }
@cache = internal global %struct.anon zeroinitializer, align 4096
@refused_pointer = internal global ptr null, align 4
@refused_site = internal global ptr null, align 4
@.str = private unnamed_addr constant [15 x i8] c"N10__cxxabiv1*\00", align 1
@.str.1 = private unnamed_addr constant [37 x i8] c"N10__cxxabiv120__si_class_type_infoE\00", align 1
@.str.2 = private unnamed_addr constant [24 x i8] c"St19__iosfail_type_info\00", align 1
@.str.3 = private unnamed_addr constant [38 x i8] c"N10__cxxabiv121__vmi_class_type_infoE\00", align 1
@is_updating = internal global i8 0, align 1
@.str.4 = private unnamed_addr constant [85 x i8] c"palisade: control-flow violation in %s%s%s%s%.0u: expected %s, found %s%s%.0zu (%p)\0A\00", align 1
@.str.5 = private unnamed_addr constant [5 x i8] c" at \00", align 1
@.str.6 = private unnamed_addr constant [1 x i8] zeroinitializer, align 1
@.str.7 = private unnamed_addr constant [2 x i8] c":\00", align 1
@.str.8 = private unnamed_addr constant [4 x i8] c" + \00", align 1
@.str.9 = private unnamed_addr constant [45 x i8] c"memory outside the program and its libraries\00", align 1
@.str.10 = private unnamed_addr constant [15 x i8] c"a null pointer\00", align 1
@.str.11 = private unnamed_addr constant [34 x i8] c"code that is not a known function\00", align 1
@.str.12 = private unnamed_addr constant [5 x i8] c"data\00", align 1
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @start, ptr null }]
define internal void @start() #0 {
  %1 = alloca %struct.place, align 4
  call void @llvm.lifetime.start.p0(ptr nonnull %1) #12
  call fastcc void @locate(ptr noundef %1, ptr noundef null) #13
  %2 = call i32 @mprotect(ptr noundef nonnull @cache, i32 noundef 53248, i32 noundef 3) #14
  %3 = icmp eq i32 %2, 0
  br i1 %3, label %4, label %5
4:
  call void @llvm.memcpy.p0.p0.i32(ptr noundef nonnull align 32 dereferenceable(24) getelementptr inbounds nuw (i8, ptr @cache, i32 49248), ptr noundef nonnull align 4 dereferenceable(24) %1, i32 24, i1 false)
  br label %5
5:
  %6 = call i32 @mprotect(ptr noundef nonnull @cache, i32 noundef 53248, i32 noundef 1) #14
  call void @llvm.lifetime.end.p0(ptr nonnull %1) #12
  ret void
}
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1
define internal fastcc void @locate(ptr noundef nonnull initializes((0, 24)) %0, ptr noundef %1) unnamed_addr #2 {
  %3 = ptrtoint ptr %1 to i32
  store i32 %3, ptr %0, align 4
  %4 = getelementptr inbounds nuw i8, ptr %0, i32 4
  tail call void @llvm.memset.p0.i32(ptr noundef nonnull align 4 dereferenceable(20) %4, i8 0, i32 20, i1 false)
  %5 = tail call i32 @dl_iterate_phdr(ptr noundef nonnull @visit, ptr noundef nonnull %0) #14
  ret void
}
declare i32 @mprotect(ptr noundef, i32 noundef, i32 noundef) local_unnamed_addr #3
declare void @llvm.memcpy.p0.p0.i32(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i32, i1 immarg) #4
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1
define hidden void @__palisade_cfi_check(ptr noundef %0, ptr noundef %1) local_unnamed_addr #0 {
  %3 = getelementptr inbounds nuw i8, ptr %1, i32 12
  %4 = load i32, ptr %3, align 4
  %5 = icmp eq i32 %4, 0
  br i1 %5, label %10, label %6
6:
  %7 = getelementptr inbounds i8, ptr %3, i32 %4
  %8 = load atomic i8, ptr %7 monotonic, align 1, !range !4, !noundef !5
  %9 = trunc nuw i8 %8 to i1
  br i1 %9, label %13, label %10
10:
  %11 = tail call fastcc zeroext i1 @is_allowed(ptr noundef %0, ptr noundef nonnull %1) #13
  br i1 %11, label %13, label %12
12:
  tail call fastcc void @report(ptr noundef %0, ptr noundef nonnull %1) #13
  br label %13
13:
  ret void
}
define internal fastcc noundef zeroext i1 @is_allowed(ptr noundef %0, ptr noundef %1) unnamed_addr #2 {
  %3 = alloca %struct.place, align 4
  %4 = load i32, ptr %1, align 4
  %5 = icmp eq i32 %4, 0
  %6 = getelementptr inbounds i8, ptr %1, i32 %4
  %7 = select i1 %5, ptr null, ptr %6
  %8 = ptrtoint ptr %0 to i32
  %9 = ptrtoint ptr %7 to i32
  %10 = mul i32 %9, 31
  %11 = add i32 %10, %8
  %12 = mul i32 %11, -1640531535
  %13 = lshr i32 %12, 20
  %14 = getelementptr inbounds nuw %struct.row, ptr @cache, i32 %13
  br label %15
15:
  %16 = phi i32 [ 0, %2 ], [ %30, %29 ]
  %17 = getelementptr inbounds nuw i8, ptr %14, i32 %16
  %18 = icmp samesign ugt i32 %16, 95
  br i1 %18, label %48, label %19
19:
  %20 = load atomic i32, ptr %17 acquire, align 4
  %21 = icmp eq i32 %20, 0
  br i1 %21, label %31, label %22
22:
  %23 = inttoptr i32 %20 to ptr
  %24 = icmp eq ptr %0, %23
  br i1 %24, label %25, label %29
25:
  %26 = getelementptr inbounds nuw i8, ptr %17, i32 4
  %27 = load ptr, ptr %26, align 4
  %28 = icmp eq ptr %27, %7
  br i1 %28, label %31, label %29
29:
  %30 = add nuw nsw i32 %16, 12
  br label %15, !llvm.loop !6
31:
  %32 = icmp eq ptr %0, null
  br i1 %32, label %48, label %33
33:
  %34 = load atomic i32, ptr %17 acquire, align 4
  %35 = inttoptr i32 %34 to ptr
  %36 = icmp eq ptr %0, %35
  br i1 %36, label %37, label %48
37:
  %38 = getelementptr inbounds nuw i8, ptr %17, i32 4
  %39 = load ptr, ptr %38, align 4
  %40 = icmp eq ptr %39, %7
  br i1 %40, label %41, label %48
41:
  %42 = getelementptr inbounds nuw i8, ptr %17, i32 8
  %43 = load atomic i32, ptr %42 monotonic, align 4
  %44 = icmp eq i32 %43, 0
  br i1 %44, label %246, label %45
45:
  %46 = tail call i32 @dl_iterate_phdr(ptr noundef nonnull @count_unloads, ptr noundef null) #14
  %47 = icmp eq i32 %43, %46
  br i1 %47, label %246, label %48
48:
  %49 = phi ptr [ %17, %31 ], [ %17, %45 ], [ %17, %37 ], [ %17, %33 ], [ null, %15 ]
  call void @llvm.lifetime.start.p0(ptr nonnull %3) #12
  call fastcc void @locate(ptr noundef %3, ptr noundef %0) #13
  %50 = getelementptr inbounds nuw i8, ptr %3, i32 12
  %51 = getelementptr inbounds nuw i8, ptr %3, i32 16
  %52 = getelementptr inbounds nuw i8, ptr %3, i32 13
  %53 = getelementptr inbounds nuw i8, ptr %3, i32 20
  br label %54
54:
  %55 = phi ptr [ %7, %48 ], [ %244, %239 ]
  %56 = icmp ne ptr %55, null
  %57 = load i8, ptr %50, align 4, !range !4
  %58 = trunc nuw i8 %57 to i1
  %59 = select i1 %56, i1 %58, i1 false
  br i1 %59, label %60, label %245
60:
  %61 = load ptr, ptr %51, align 4
  %62 = icmp eq ptr %61, null
  br i1 %62, label %107, label %63
63:
  %64 = load i32, ptr %3, align 4
  %65 = ptrtoint ptr %61 to i32
  %66 = sub i32 %64, %65
  %67 = call fastcc ptr @nearest_member(ptr noundef nonnull readonly %3) #13
  %68 = getelementptr inbounds nuw i8, ptr %61, i32 16
  %69 = getelementptr inbounds nuw i8, ptr %55, i32 8
  %70 = getelementptr inbounds nuw i8, ptr %55, i32 28
  br label %71
71:
  %72 = phi ptr [ %67, %63 ], [ %93, %92 ]
  %73 = icmp eq ptr %72, null
  %74 = icmp ult ptr %72, %68
  %75 = select i1 %73, i1 true, i1 %74
  br i1 %75, label %94, label %76
76:
  %77 = load i32, ptr %72, align 8
  %78 = icmp eq i32 %77, %66
  br i1 %78, label %79, label %94
79:
  %80 = getelementptr inbounds nuw i8, ptr %72, i32 8
  %81 = load i64, ptr %80, align 8
  %82 = load i64, ptr %55, align 8
  %83 = icmp eq i64 %81, %82
  br i1 %83, label %194, label %84
84:
  %85 = load i64, ptr %69, align 8
  %86 = icmp eq i64 %81, %85
  br i1 %86, label %194, label %87
87:
  %88 = icmp eq i64 %81, 2
  br i1 %88, label %89, label %92
89:
  %90 = load i16, ptr %70, align 4
  %91 = icmp ult i16 %90, 2
  br i1 %91, label %194, label %92
92:
  %93 = getelementptr inbounds i8, ptr %72, i32 -16
  br label %71, !llvm.loop !8
94:
  %95 = load i32, ptr %61, align 8
  %96 = getelementptr inbounds nuw %struct.member, ptr %68, i32 %95
  %97 = getelementptr inbounds nuw i8, ptr %61, i32 4
  %98 = load i32, ptr %97, align 4
  %99 = call fastcc ptr @search(ptr noundef %96, i32 noundef %98, i32 noundef 8, i32 noundef %66) #13
  %100 = icmp eq ptr %99, null
  br i1 %100, label %107, label %101
101:
  %102 = load i32, ptr %99, align 4
  %103 = sub nsw i32 %66, %102
  %104 = getelementptr inbounds nuw i8, ptr %99, i32 4
  %105 = load i32, ptr %104, align 4
  %106 = icmp ult i32 %103, %105
  br i1 %106, label %239, label %107
107:
  %108 = getelementptr inbounds nuw i8, ptr %55, i32 30
  %109 = load i16, ptr %108, align 2
  %110 = icmp eq i16 %109, 0
  br i1 %110, label %111, label %239
111:
  %112 = getelementptr inbounds nuw i8, ptr %55, i32 28
  %113 = load i16, ptr %112, align 4
  %114 = icmp ult i16 %113, 2
  br i1 %114, label %115, label %154
115:
  %116 = load i8, ptr %52, align 1, !range !4, !noundef !5
  %117 = trunc nuw i8 %116 to i1
  br i1 %117, label %118, label %239
118:
  %119 = load ptr, ptr %53, align 4
  %120 = icmp eq ptr %119, null
  br i1 %120, label %194, label %121
121:
  %122 = load i32, ptr %119, align 4
  %123 = icmp eq i32 %122, 990059265
  br i1 %123, label %124, label %194
124:
  %125 = load i32, ptr %3, align 4
  %126 = ptrtoint ptr %119 to i32
  %127 = sub i32 %125, %126
  %128 = getelementptr inbounds nuw i8, ptr %119, i32 12
  %129 = getelementptr inbounds nuw i8, ptr %119, i32 8
  %130 = load i32, ptr %129, align 4
  %131 = call fastcc ptr @search(ptr noundef %128, i32 noundef %130, i32 noundef 8, i32 noundef %127) #13
  %132 = icmp eq ptr %131, null
  br i1 %132, label %194, label %133
133:
  %134 = load i32, ptr %131, align 4
  %135 = icmp eq i32 %134, %127
  br i1 %135, label %194, label %136
136:
  %137 = getelementptr inbounds nuw i8, ptr %131, i32 4
  %138 = load i32, ptr %137, align 4
  %139 = getelementptr inbounds i8, ptr %119, i32 %138
  %140 = sub nsw i32 %127, %134
  %141 = getelementptr inbounds nuw i8, ptr %139, i32 12
  %142 = load i32, ptr %141, align 4
  %143 = icmp ult i32 %140, %142
  br i1 %143, label %144, label %194
144:
  %145 = and i32 %125, 7
  %146 = icmp eq i32 %145, 0
  br i1 %146, label %147, label %239
147:
  %148 = inttoptr i32 %125 to ptr
  %149 = load i32, ptr %148, align 4
  %150 = and i32 %149, 65535
  %151 = icmp eq i32 %150, 9727
  %152 = icmp eq i32 %149, -98693133
  %153 = or i1 %152, %151
  br i1 %153, label %194, label %239
154:
  switch i16 %113, label %239 [
    i16 3, label %155
    i16 2, label %159
  ]
155:
  %156 = load i32, ptr %3, align 4
  %157 = inttoptr i32 %156 to ptr
  %158 = call fastcc zeroext i1 @leads_to_code(ptr noundef %157) #13
  br i1 %158, label %194, label %239
159:
  %160 = load i32, ptr %3, align 4
  %161 = inttoptr i32 %160 to ptr
  %162 = getelementptr inbounds nuw i8, ptr %55, i32 20
  %163 = load i32, ptr %162, align 4
  %164 = call fastcc ptr @dynamic_type(ptr noundef %161) #13
  %165 = icmp eq ptr %164, null
  %166 = getelementptr inbounds i8, ptr %161, i32 -8
  br i1 %165, label %167, label %186
167:
  %168 = call fastcc zeroext i1 @is_constant(ptr noundef nonnull %166) #13
  br i1 %168, label %169, label %239
169:
  %170 = call fastcc zeroext i1 @is_constant(ptr noundef nonnull %161) #13
  br i1 %170, label %171, label %239
171:
  %172 = getelementptr inbounds i8, ptr %161, i32 -4
  %173 = load ptr, ptr %172, align 4
  %174 = icmp eq ptr %173, null
  br i1 %174, label %175, label %239
175:
  %176 = load ptr, ptr %166, align 4
  %177 = icmp slt ptr %176, inttoptr (i32 1 to ptr)
  br i1 %177, label %178, label %239
178:
  %179 = call fastcc zeroext i1 @leads_to_code(ptr noundef nonnull %161) #13
  br i1 %179, label %194, label %180
180:
  %181 = load ptr, ptr %161, align 4
  %182 = icmp eq ptr %181, null
  br i1 %182, label %183, label %239
183:
  %184 = getelementptr inbounds nuw i8, ptr %161, i32 8
  %185 = call fastcc zeroext i1 @leads_to_code(ptr noundef nonnull %184) #13
  br i1 %185, label %194, label %239
186:
  %187 = icmp eq i32 %163, 0
  %188 = getelementptr inbounds i8, ptr %162, i32 %163
  %189 = select i1 %187, ptr null, ptr %188
  %190 = load ptr, ptr %166, align 4
  %191 = ptrtoint ptr %190 to i32
  %192 = sub nsw i32 0, %191
  %193 = call fastcc zeroext i1 @has_base(ptr noundef nonnull %164, ptr noundef readonly %189, i32 noundef %192) #13
  br i1 %193, label %194, label %239
194:
  %195 = icmp eq ptr %49, null
  br i1 %195, label %245, label %196
196:
  %197 = atomicrmw xchg ptr @is_updating, i8 1 acquire, align 1
  %198 = trunc i8 %197 to i1
  br i1 %198, label %245, label %199
199:
  %200 = load i32, ptr %3, align 4
  %201 = load ptr, ptr %49, align 4
  %202 = icmp eq ptr %201, null
  br i1 %202, label %210, label %203
203:
  %204 = inttoptr i32 %200 to ptr
  %205 = icmp eq ptr %201, %204
  br i1 %205, label %206, label %210
206:
  %207 = getelementptr inbounds nuw i8, ptr %49, i32 4
  %208 = load ptr, ptr %207, align 4
  %209 = icmp eq ptr %208, %7
  br label %210
210:
  %211 = phi i1 [ true, %199 ], [ false, %203 ], [ %209, %206 ]
  %212 = call ptr @__errno_location() #14
  %213 = load i32, ptr %212, align 4
  br i1 %211, label %214, label %237
214:
  %215 = call i32 @mprotect(ptr noundef nonnull @cache, i32 noundef 53248, i32 noundef 3) #14
  %216 = icmp eq i32 %215, 0
  br i1 %216, label %217, label %237
217:
  %218 = getelementptr inbounds nuw i8, ptr %3, i32 4
  %219 = load i32, ptr %218, align 4
  %220 = load i32, ptr getelementptr inbounds nuw (i8, ptr @cache, i32 49252), align 4
  %221 = icmp ugt i32 %219, %220
  br i1 %221, label %222, label %226
222:
  %223 = getelementptr inbounds nuw i8, ptr %49, i32 4
  store ptr %7, ptr %223, align 4
  %224 = getelementptr inbounds nuw i8, ptr %3, i32 8
  %225 = load i32, ptr %224, align 4
  br label %233
226:
  %227 = getelementptr inbounds nuw i8, ptr %3, i32 8
  %228 = load i32, ptr %227, align 4
  %229 = load i32, ptr getelementptr inbounds nuw (i8, ptr @cache, i32 49256), align 8
  %230 = icmp eq i32 %228, %229
  %231 = getelementptr inbounds nuw i8, ptr %49, i32 4
  store ptr %7, ptr %231, align 4
  %232 = select i1 %230, i32 0, i32 %228
  br label %233
233:
  %234 = phi i32 [ %232, %226 ], [ %225, %222 ]
  %235 = getelementptr inbounds nuw i8, ptr %49, i32 8
  store atomic i32 %234, ptr %235 monotonic, align 4
  store atomic i32 %200, ptr %49 release, align 4
  %236 = call i32 @mprotect(ptr noundef nonnull @cache, i32 noundef 53248, i32 noundef 1) #14
  br label %237
237:
  %238 = call ptr @__errno_location() #14
  store i32 %213, ptr %238, align 4
  store atomic i8 0, ptr @is_updating release, align 1
  br label %245
239:
  %240 = getelementptr inbounds nuw i8, ptr %55, i32 24
  %241 = load i32, ptr %240, align 4
  %242 = icmp eq i32 %241, 0
  %243 = getelementptr inbounds i8, ptr %240, i32 %241
  %244 = select i1 %242, ptr null, ptr %243
  br label %54, !llvm.loop !9
245:
  call void @llvm.lifetime.end.p0(ptr nonnull %3) #12
  br label %246
246:
  %247 = phi i1 [ %59, %245 ], [ true, %41 ], [ true, %45 ]
  ret i1 %247
}
define internal fastcc void @report(ptr noundef %0, ptr noundef %1) unnamed_addr #2 {
  %3 = alloca %struct.place, align 4
  %4 = alloca %struct.symbol, align 4
  %5 = getelementptr inbounds nuw i8, ptr %1, i32 12
  %6 = load i32, ptr %5, align 4
  %7 = icmp eq i32 %6, 0
  br i1 %7, label %12, label %8
8:
  %9 = getelementptr inbounds i8, ptr %5, i32 %6
  %10 = atomicrmw xchg ptr %9, i8 1 monotonic, align 1
  %11 = trunc i8 %10 to i1
  br i1 %11, label %142, label %12
12:
  %13 = tail call ptr @__errno_location() #14
  %14 = load i32, ptr %13, align 4
  %15 = load i32, ptr %1, align 4
  %16 = icmp eq i32 %15, 0
  %17 = getelementptr inbounds i8, ptr %1, i32 %15
  %18 = select i1 %16, ptr null, ptr %17
  %19 = getelementptr inbounds nuw i8, ptr %1, i32 8
  %20 = load i32, ptr %19, align 4
  %21 = icmp eq i32 %20, 0
  %22 = getelementptr inbounds i8, ptr %19, i32 %20
  call void @llvm.lifetime.start.p0(ptr nonnull %3) #12
  call fastcc void @locate(ptr noundef %3, ptr noundef %0) #13
  %23 = getelementptr inbounds nuw i8, ptr %3, i32 12
  %24 = load i8, ptr %23, align 4, !range !4, !noundef !5
  %25 = trunc nuw i8 %24 to i1
  br i1 %25, label %29, label %26
26:
  %27 = icmp eq ptr %0, null
  %28 = select i1 %27, ptr @.str.10, ptr @.str.9
  br label %118
29:
  %30 = call fastcc ptr @nearest_member(ptr noundef %3) #13
  %31 = icmp eq ptr %30, null
  br i1 %31, label %70, label %32
32:
  %33 = getelementptr inbounds nuw i8, ptr %30, i32 4
  %34 = load i32, ptr %33, align 4
  %35 = icmp eq i32 %34, 0
  br i1 %35, label %70, label %36
36:
  %37 = getelementptr inbounds nuw i8, ptr %3, i32 16
  %38 = load ptr, ptr %37, align 4
  %39 = getelementptr inbounds nuw i8, ptr %38, i32 16
  %40 = getelementptr inbounds nuw i8, ptr %3, i32 13
  %41 = load i8, ptr %40, align 1, !range !4
  %42 = trunc nuw i8 %41 to i1
  br label %43
43:
  %44 = phi ptr [ %54, %53 ], [ %30, %36 ]
  %45 = icmp ugt ptr %44, %39
  br i1 %45, label %46, label %55
46:
  %47 = getelementptr inbounds i8, ptr %44, i32 -12
  %48 = load i32, ptr %47, align 4
  %49 = getelementptr inbounds nuw i8, ptr %44, i32 4
  %50 = load i32, ptr %49, align 4
  %51 = icmp ne i32 %48, %50
  %52 = select i1 %51, i1 true, i1 %42
  br i1 %52, label %55, label %53
53:
  %54 = getelementptr inbounds i8, ptr %44, i32 -16
  br label %43, !llvm.loop !10
55:
  %56 = load i32, ptr %3, align 4
  %57 = ptrtoint ptr %38 to i32
  %58 = load i32, ptr %44, align 8
  %59 = add i32 %58, %57
  %60 = sub i32 %56, %59
  %61 = icmp eq i32 %56, %59
  br i1 %61, label %66, label %62
62:
  %63 = getelementptr inbounds nuw i8, ptr %44, i32 8
  %64 = load i64, ptr %63, align 8
  %65 = icmp eq i64 %64, 1
  br i1 %65, label %66, label %70
66:
  %67 = getelementptr inbounds nuw i8, ptr %44, i32 4
  %68 = load i32, ptr %67, align 4
  %69 = getelementptr inbounds i8, ptr %38, i32 %68
  br label %118
70:
  %71 = call fastcc ptr @dynamic_type(ptr noundef %0) #13
  call void @llvm.lifetime.start.p0(ptr nonnull %4) #12
  store ptr null, ptr %4, align 4
  %72 = getelementptr inbounds nuw i8, ptr %4, i32 4
  store ptr null, ptr %72, align 4
  %73 = getelementptr inbounds nuw i8, ptr %4, i32 8
  %74 = icmp eq ptr %71, null
  br i1 %74, label %78, label %75
75:
  %76 = getelementptr inbounds nuw i8, ptr %71, i32 4
  %77 = load ptr, ptr %76, align 4
  br label %78
78:
  %79 = phi ptr [ %77, %75 ], [ null, %70 ]
  store ptr %79, ptr %73, align 4
  %80 = getelementptr inbounds nuw i8, ptr %4, i32 12
  store ptr %0, ptr %80, align 4
  %81 = icmp ne ptr @dladdr, null
  %82 = and i1 %81, %74
  br i1 %82, label %83, label %87
83:
  %84 = call i32 @dladdr(ptr noundef %0, ptr noundef nonnull %4) #14
  %85 = load ptr, ptr %73, align 4
  %86 = load ptr, ptr %80, align 4
  br label %87
87:
  %88 = phi ptr [ %86, %83 ], [ %0, %78 ]
  %89 = phi ptr [ %85, %83 ], [ %79, %78 ]
  %90 = icmp eq ptr %89, null
  %91 = ptrtoint ptr %0 to i32
  %92 = ptrtoint ptr %88 to i32
  %93 = sub i32 %91, %92
  %94 = select i1 %90, i32 0, i32 %93
  br i1 %90, label %95, label %100
95:
  %96 = getelementptr inbounds nuw i8, ptr %3, i32 13
  %97 = load i8, ptr %96, align 1, !range !4, !noundef !5
  %98 = trunc nuw i8 %97 to i1
  %99 = select i1 %98, ptr @.str.11, ptr @.str.12
  br label %116
100:
  br i1 %74, label %101, label %104
101:
  %102 = load i8, ptr %89, align 1
  %103 = icmp eq i8 %102, 95
  br label %104
104:
  %105 = phi i1 [ true, %100 ], [ %103, %101 ]
  %106 = icmp ne ptr @__cxa_demangle, null
  %107 = select i1 %106, i1 %105, i1 false
  br i1 %107, label %108, label %111
108:
  %109 = call ptr @__cxa_demangle(ptr noundef nonnull %89, ptr noundef null, ptr noundef null, ptr noundef null) #14
  %110 = load ptr, ptr %73, align 4
  br label %111
111:
  %112 = phi ptr [ %110, %108 ], [ %89, %104 ]
  %113 = phi ptr [ %109, %108 ], [ null, %104 ]
  %114 = icmp eq ptr %113, null
  %115 = select i1 %114, ptr %112, ptr %113
  br label %116
116:
  %117 = phi ptr [ %115, %111 ], [ %99, %95 ]
  call void @llvm.lifetime.end.p0(ptr nonnull %4) #12
  br label %118
118:
  %119 = phi i32 [ %94, %116 ], [ %60, %66 ], [ 0, %26 ]
  %120 = phi ptr [ %117, %116 ], [ %69, %66 ], [ %28, %26 ]
  call void @llvm.lifetime.end.p0(ptr nonnull %3) #12
  %121 = getelementptr inbounds nuw i8, ptr %1, i32 4
  %122 = load i32, ptr %121, align 4
  %123 = icmp eq i32 %122, 0
  %124 = getelementptr inbounds i8, ptr %121, i32 %122
  %125 = select i1 %123, ptr null, ptr %124
  %126 = select i1 %21, ptr @.str.6, ptr @.str.5
  %127 = select i1 %21, ptr @.str.6, ptr %22
  %128 = select i1 %21, ptr @.str.6, ptr @.str.7
  %129 = getelementptr inbounds nuw i8, ptr %1, i32 16
  %130 = load i32, ptr %129, align 4
  %131 = getelementptr inbounds nuw i8, ptr %18, i32 16
  %132 = load i32, ptr %131, align 4
  %133 = icmp eq i32 %132, 0
  %134 = getelementptr inbounds i8, ptr %131, i32 %132
  %135 = select i1 %133, ptr null, ptr %134
  %136 = icmp eq i32 %119, 0
  %137 = select i1 %136, ptr @.str.6, ptr @.str.8
  %138 = call i32 (i32, ptr, ...) @dprintf(i32 noundef 2, ptr noundef nonnull @.str.4, ptr noundef %125, ptr noundef nonnull %126, ptr noundef nonnull %127, ptr noundef nonnull %128, i32 noundef %130, ptr noundef %135, ptr noundef %120, ptr noundef nonnull %137, i32 noundef %119, ptr noundef %0) #14
  br i1 %7, label %139, label %140
139:
  call void @abort() #15
  unreachable
140:
  %141 = call ptr @__errno_location() #14
  store i32 %14, ptr %141, align 4
  br label %142
142:
  ret void
}
define hidden noundef zeroext i1 @__palisade_cfi_ask(ptr noundef %0, ptr noundef %1, i32 noundef %2) local_unnamed_addr #0 {
  %4 = icmp eq i32 %2, 0
  br i1 %4, label %5, label %15
5:
  %6 = tail call fastcc zeroext i1 @is_allowed(ptr noundef %0, ptr noundef %1) #13
  br i1 %6, label %15, label %7
7:
  %8 = getelementptr inbounds nuw i8, ptr %1, i32 12
  %9 = load i32, ptr %8, align 4
  %10 = icmp ne i32 %9, 0
  %11 = icmp ne ptr %0, null
  %12 = and i1 %11, %10
  br i1 %12, label %13, label %14
13:
  tail call fastcc void @report(ptr noundef nonnull %0, ptr noundef nonnull %1) #13
  br label %15
14:
  store volatile ptr %0, ptr @refused_pointer, align 4
  store volatile ptr %1, ptr @refused_site, align 4
  br label %15
15:
  %16 = phi i1 [ false, %14 ], [ true, %13 ], [ true, %5 ], [ true, %3 ]
  ret i1 %16
}
define hidden void @__palisade_cfi_fail() local_unnamed_addr #0 {
  %1 = load volatile ptr, ptr @refused_site, align 4
  %2 = icmp eq ptr %1, null
  br i1 %2, label %6, label %3
3:
  %4 = load volatile ptr, ptr @refused_pointer, align 4
  %5 = load volatile ptr, ptr @refused_site, align 4
  tail call fastcc void @report(ptr noundef %4, ptr noundef %5) #13
  br label %6
6:
  ret void
}
declare i32 @dl_iterate_phdr(ptr noundef, ptr noundef) local_unnamed_addr #3
define internal range(i32 0, 2) i32 @visit(ptr noundef readonly captures(none) %0, i32 %1, ptr noundef captures(none) initializes((8, 12), (16, 24)) %2) #5 {
  %4 = getelementptr inbounds nuw i8, ptr %2, i32 4
  %5 = load i32, ptr %4, align 4
  %6 = add i32 %5, 1
  store i32 %6, ptr %4, align 4
  %7 = getelementptr inbounds nuw i8, ptr %0, i32 24
  %8 = load i64, ptr %7, align 8
  %9 = trunc i64 %8 to i32
  %10 = add i32 %9, 1
  %11 = getelementptr inbounds nuw i8, ptr %2, i32 8
  store i32 %10, ptr %11, align 4
  %12 = getelementptr inbounds nuw i8, ptr %2, i32 16
  store ptr null, ptr %12, align 4
  %13 = getelementptr inbounds nuw i8, ptr %2, i32 20
  store ptr null, ptr %13, align 4
  %14 = getelementptr inbounds nuw i8, ptr %0, i32 8
  %15 = load ptr, ptr %14, align 8
  %16 = getelementptr inbounds nuw i8, ptr %0, i32 12
  br label %17
17:
  %18 = phi ptr [ null, %3 ], [ %95, %94 ]
  %19 = phi ptr [ %15, %3 ], [ %100, %94 ]
  %20 = phi i32 [ 0, %3 ], [ %96, %94 ]
  %21 = phi ptr [ %15, %3 ], [ %99, %94 ]
  %22 = phi i1 [ false, %3 ], [ %97, %94 ]
  %23 = phi i1 [ false, %3 ], [ %98, %94 ]
  %24 = load i16, ptr %16, align 4
  %25 = zext i16 %24 to i32
  %26 = getelementptr inbounds nuw %struct.segment, ptr %19, i32 %25
  %27 = icmp ult ptr %21, %26
  br i1 %27, label %33, label %28
28:
  %29 = getelementptr inbounds nuw i8, ptr %2, i32 13
  %30 = trunc i32 %20 to i8
  %31 = and i8 %30, 1
  store i8 %31, ptr %29, align 1
  %32 = icmp ne i32 %20, 0
  br i1 %32, label %101, label %107
33:
  %34 = load i32, ptr %0, align 8
  %35 = getelementptr inbounds nuw i8, ptr %21, i32 8
  %36 = load i32, ptr %35, align 4
  %37 = add i32 %36, %34
  %38 = load i32, ptr %2, align 4
  %39 = sub i32 %38, %37
  %40 = getelementptr inbounds nuw i8, ptr %21, i32 20
  %41 = load i32, ptr %40, align 4
  %42 = icmp ult i32 %39, %41
  %43 = load i32, ptr %21, align 4
  %44 = icmp eq i32 %43, 1
  %45 = select i1 %44, i1 %42, i1 false
  br i1 %45, label %46, label %49
46:
  %47 = getelementptr inbounds nuw i8, ptr %21, i32 24
  %48 = load i32, ptr %47, align 4
  br label %94
49:
  switch i32 %43, label %94 [
    i32 1685382482, label %50
    i32 1685382480, label %52
    i32 4, label %54
  ]
50:
  %51 = or i1 %22, %42
  br label %94
52:
  %53 = inttoptr i32 %37 to ptr
  store ptr %53, ptr %13, align 4
  br label %94
54:
  %55 = icmp eq ptr %18, null
  br i1 %55, label %56, label %94
56:
  %57 = add i32 %41, %37
  %58 = getelementptr inbounds nuw i8, ptr %21, i32 28
  %59 = load i32, ptr %58, align 4
  %60 = freeze i32 %59
  %61 = icmp eq i32 %60, 4
  br i1 %61, label %62, label %92
62:
  %63 = phi i32 [ %85, %75 ], [ %37, %56 ]
  %64 = add i32 %63, 28
  %65 = icmp ugt i32 %64, %57
  br i1 %65, label %92, label %66
66:
  %67 = inttoptr i32 %63 to ptr
  %68 = getelementptr inbounds nuw i8, ptr %67, i32 8
  %69 = load i32, ptr %68, align 4
  %70 = icmp eq i32 %69, 826885699
  br i1 %70, label %71, label %75
71:
  %72 = getelementptr inbounds nuw i8, ptr %67, i32 12
  %73 = load i32, ptr %72, align 4
  %74 = icmp eq i32 %73, 1768710480
  br i1 %74, label %86, label %75
75:
  %76 = load i32, ptr %67, align 4
  %77 = add i32 %76, 3
  %78 = and i32 %77, -4
  %79 = getelementptr inbounds nuw i8, ptr %67, i32 4
  %80 = load i32, ptr %79, align 4
  %81 = add i32 %80, 3
  %82 = and i32 %81, -4
  %83 = add i32 %63, 12
  %84 = add i32 %83, %78
  %85 = add i32 %84, %82
  br label %62, !llvm.loop !11
86:
  %87 = getelementptr inbounds nuw i8, ptr %67, i32 24
  %88 = load i32, ptr %87, align 4
  %89 = icmp eq i32 %88, 0
  %90 = getelementptr inbounds i8, ptr %87, i32 %88
  %91 = select i1 %89, ptr null, ptr %90
  br label %92
92:
  %93 = phi ptr [ %91, %86 ], [ null, %56 ], [ null, %62 ]
  store ptr %93, ptr %12, align 4
  br label %94
94:
  %95 = phi ptr [ %18, %46 ], [ %18, %50 ], [ %18, %52 ], [ %18, %54 ], [ %93, %92 ], [ %18, %49 ]
  %96 = phi i32 [ %48, %46 ], [ %20, %50 ], [ %20, %52 ], [ %20, %54 ], [ %20, %92 ], [ %20, %49 ]
  %97 = phi i1 [ %22, %46 ], [ %51, %50 ], [ %22, %52 ], [ %22, %54 ], [ %22, %92 ], [ %22, %49 ]
  %98 = phi i1 [ %23, %46 ], [ true, %50 ], [ %23, %52 ], [ %23, %54 ], [ %23, %92 ], [ %23, %49 ]
  %99 = getelementptr inbounds nuw i8, ptr %21, i32 32
  %100 = load ptr, ptr %14, align 8
  br label %17, !llvm.loop !12
101:
  %102 = and i32 %20, 2
  %103 = icmp eq i32 %102, 0
  %104 = select i1 %103, i1 true, i1 %22
  %105 = xor i1 %23, true
  %106 = select i1 %104, i1 true, i1 %105
  br label %107
107:
  %108 = phi i1 [ false, %28 ], [ %106, %101 ]
  %109 = getelementptr inbounds nuw i8, ptr %2, i32 14
  %110 = zext i1 %108 to i8
  store i8 %110, ptr %109, align 2
  %111 = getelementptr inbounds nuw i8, ptr %2, i32 12
  %112 = zext i1 %32 to i8
  store i8 %112, ptr %111, align 4
  %113 = zext i1 %32 to i32
  ret i32 %113
}
define internal i32 @count_unloads(ptr noundef readonly captures(none) %0, i32 %1, ptr readnone captures(none) %2) #6 {
  %4 = getelementptr inbounds nuw i8, ptr %0, i32 24
  %5 = load i64, ptr %4, align 8
  %6 = trunc i64 %5 to i32
  %7 = add i32 %6, 1
  ret i32 %7
}
define internal fastcc ptr @nearest_member(ptr noundef nonnull readonly captures(none) %0) unnamed_addr #7 {
  %2 = getelementptr inbounds nuw i8, ptr %0, i32 16
  %3 = load ptr, ptr %2, align 4
  %4 = icmp eq ptr %3, null
  br i1 %4, label %12, label %5
5:
  %6 = getelementptr inbounds nuw i8, ptr %3, i32 16
  %7 = load i32, ptr %3, align 8
  %8 = load i32, ptr %0, align 4
  %9 = ptrtoint ptr %3 to i32
  %10 = sub i32 %8, %9
  %11 = tail call fastcc ptr @search(ptr noundef %6, i32 noundef %7, i32 noundef 16, i32 noundef %10) #13
  br label %12
12:
  %13 = phi ptr [ %11, %5 ], [ null, %1 ]
  ret ptr %13
}
define internal fastcc ptr @search(ptr noundef nonnull readonly captures(ret: address, provenance) %0, i32 noundef %1, i32 noundef range(i32 8, 17) %2, i32 noundef %3) unnamed_addr #8 {
  br label %5
5:
  %6 = phi i32 [ 0, %4 ], [ %19, %11 ]
  %7 = phi ptr [ null, %4 ], [ %20, %11 ]
  %8 = phi i32 [ %1, %4 ], [ %21, %11 ]
  %9 = icmp ult i32 %6, %8
  br i1 %9, label %11, label %10
10:
  ret ptr %7
11:
  %12 = add i32 %8, %6
  %13 = lshr i32 %12, 1
  %14 = mul i32 %13, %2
  %15 = getelementptr inbounds nuw i8, ptr %0, i32 %14
  %16 = load i32, ptr %15, align 4
  %17 = icmp sgt i32 %16, %3
  %18 = add nuw i32 %13, 1
  %19 = select i1 %17, i32 %6, i32 %18
  %20 = select i1 %17, ptr %7, ptr %15
  %21 = select i1 %17, i32 %13, i32 %8
  br label %5, !llvm.loop !13
}
define internal fastcc zeroext i1 @leads_to_code(ptr noundef %0) unnamed_addr #2 {
  %2 = alloca %struct.place, align 4
  call void @llvm.lifetime.start.p0(ptr nonnull %2) #12
  %3 = tail call fastcc zeroext i1 @is_constant(ptr noundef %0) #13
  br i1 %3, label %4, label %9
4:
  %5 = load ptr, ptr %0, align 4
  call fastcc void @locate(ptr noundef %2, ptr noundef %5) #13
  %6 = getelementptr inbounds nuw i8, ptr %2, i32 13
  %7 = load i8, ptr %6, align 1, !range !4, !noundef !5
  %8 = trunc nuw i8 %7 to i1
  br label %9
9:
  %10 = phi i1 [ false, %1 ], [ %8, %4 ]
  call void @llvm.lifetime.end.p0(ptr nonnull %2) #12
  ret i1 %10
}
define internal fastcc zeroext i1 @is_constant(ptr noundef %0) unnamed_addr #2 {
  %2 = alloca %struct.place, align 4
  call void @llvm.lifetime.start.p0(ptr nonnull %2) #12
  call fastcc void @locate(ptr noundef %2, ptr noundef %0) #13
  %3 = getelementptr inbounds nuw i8, ptr %2, i32 14
  %4 = load i8, ptr %3, align 2, !range !4, !noundef !5
  %5 = trunc nuw i8 %4 to i1
  %6 = ptrtoint ptr %0 to i32
  %7 = and i32 %6, 3
  %8 = icmp eq i32 %7, 0
  %9 = and i1 %8, %5
  call void @llvm.lifetime.end.p0(ptr nonnull %2) #12
  ret i1 %9
}
define internal fastcc ptr @dynamic_type(ptr noundef %0) unnamed_addr #2 {
  %2 = alloca ptr, align 4
  %3 = alloca %struct.place, align 4
  store ptr %0, ptr %2, align 4
  br label %4
4:
  %5 = phi ptr [ %2, %1 ], [ %19, %16 ]
  %6 = phi i32 [ 0, %1 ], [ %21, %16 ]
  %7 = icmp eq i32 %6, 2
  br i1 %7, label %22, label %8
8:
  %9 = load ptr, ptr %5, align 4
  %10 = getelementptr inbounds i8, ptr %9, i32 -4
  %11 = tail call fastcc zeroext i1 @is_constant(ptr noundef nonnull %10) #13
  br i1 %11, label %12, label %37
12:
  %13 = load ptr, ptr %5, align 4
  %14 = getelementptr inbounds i8, ptr %13, i32 -8
  %15 = tail call fastcc zeroext i1 @is_constant(ptr noundef nonnull %14) #13
  br i1 %15, label %16, label %37
16:
  %17 = load ptr, ptr %5, align 4
  %18 = getelementptr inbounds i8, ptr %17, i32 -4
  %19 = load ptr, ptr %18, align 4
  %20 = tail call fastcc zeroext i1 @is_constant(ptr noundef %19) #13
  %21 = add nuw nsw i32 %6, 1
  br i1 %20, label %4, label %37, !llvm.loop !14
22:
  call void @llvm.lifetime.start.p0(ptr nonnull %3) #12
  %23 = getelementptr inbounds nuw i8, ptr %5, i32 4
  %24 = load ptr, ptr %23, align 4
  call fastcc void @locate(ptr noundef %3, ptr noundef %24) #13
  %25 = getelementptr inbounds nuw i8, ptr %3, i32 12
  %26 = load i8, ptr %25, align 4, !range !4, !noundef !5
  %27 = trunc nuw i8 %26 to i1
  br i1 %27, label %28, label %35
28:
  %29 = call fastcc zeroext i1 @is_named(ptr noundef nonnull %5, ptr noundef nonnull @.str) #13
  br i1 %29, label %32, label %30
30:
  %31 = call fastcc zeroext i1 @has_only_base(ptr noundef nonnull %5) #13
  br i1 %31, label %32, label %35
32:
  %33 = getelementptr inbounds i8, ptr %0, i32 -4
  %34 = load ptr, ptr %33, align 4
  br label %35
35:
  %36 = phi ptr [ %34, %32 ], [ null, %30 ], [ null, %22 ]
  call void @llvm.lifetime.end.p0(ptr nonnull %3) #12
  br label %37
37:
  %38 = phi ptr [ %36, %35 ], [ null, %8 ], [ null, %12 ], [ null, %16 ]
  ret ptr %38
}
define internal fastcc noundef zeroext i1 @has_base(ptr noundef readonly captures(none) %0, ptr noundef readonly captures(none) %1, i32 noundef %2) unnamed_addr #9 {
  br label %4
4:
  %5 = phi ptr [ %0, %3 ], [ %15, %13 ]
  switch i32 %2, label %8 [
    i32 -2147483648, label %6
    i32 0, label %6
  ]
6:
  %7 = tail call fastcc zeroext i1 @is_named(ptr noundef %5, ptr noundef %1) #13
  br i1 %7, label %39, label %8
8:
  %9 = load ptr, ptr %5, align 4
  %10 = getelementptr inbounds i8, ptr %9, i32 -4
  %11 = load ptr, ptr %10, align 4
  %12 = tail call fastcc zeroext i1 @has_only_base(ptr noundef %11) #13
  br i1 %12, label %13, label %16
13:
  %14 = getelementptr inbounds nuw i8, ptr %5, i32 8
  %15 = load ptr, ptr %14, align 4
  br label %4
16:
  %17 = icmp eq i32 %2, -2147483648
  %18 = tail call fastcc zeroext i1 @is_named(ptr noundef %11, ptr noundef nonnull @.str.3) #13
  br i1 %18, label %19, label %39
19:
  %20 = getelementptr inbounds nuw i8, ptr %5, i32 12
  %21 = load i32, ptr %20, align 4
  %22 = getelementptr inbounds nuw i8, ptr %5, i32 16
  br label %23
23:
  %24 = phi i32 [ %38, %26 ], [ 0, %19 ]
  %25 = icmp ne i32 %24, %21
  br i1 %25, label %26, label %39
26:
  %27 = getelementptr inbounds nuw %struct.anon.2, ptr %22, i32 %24
  %28 = getelementptr inbounds nuw i8, ptr %27, i32 4
  %29 = load i32, ptr %28, align 4
  %30 = load ptr, ptr %27, align 4
  %31 = and i32 %29, 1
  %32 = icmp ne i32 %31, 0
  %33 = or i1 %17, %32
  %34 = ashr i32 %29, 8
  %35 = sub nsw i32 %2, %34
  %36 = select i1 %33, i32 -2147483648, i32 %35
  %37 = tail call fastcc zeroext i1 @has_base(ptr noundef %30, ptr noundef %1, i32 noundef %36) #13
  %38 = add i32 %24, 1
  br i1 %37, label %39, label %23, !llvm.loop !15
39:
  %40 = phi i1 [ %25, %23 ], [ false, %16 ], [ %25, %26 ], [ true, %6 ]
  ret i1 %40
}
define internal fastcc zeroext i1 @is_named(ptr noundef readonly captures(none) %0, ptr noundef readonly captures(none) %1) unnamed_addr #7 {
  %3 = getelementptr inbounds nuw i8, ptr %0, i32 4
  %4 = load ptr, ptr %3, align 4
  %5 = load i8, ptr %4, align 1
  %6 = icmp eq i8 %5, 42
  %7 = zext i1 %6 to i32
  %8 = getelementptr inbounds nuw i8, ptr %4, i32 %7
  br label %9
9:
  %10 = phi ptr [ %1, %2 ], [ %18, %17 ]
  %11 = phi ptr [ %8, %2 ], [ %19, %17 ]
  %12 = load i8, ptr %10, align 1
  %13 = icmp ne i8 %12, 0
  %14 = load i8, ptr %11, align 1
  %15 = icmp eq i8 %12, %14
  %16 = select i1 %13, i1 %15, i1 false
  br i1 %16, label %17, label %20
17:
  %18 = getelementptr inbounds nuw i8, ptr %10, i32 1
  %19 = getelementptr inbounds nuw i8, ptr %11, i32 1
  br label %9, !llvm.loop !16
20:
  %21 = icmp eq i8 %12, %14
  %22 = icmp eq i8 %12, 42
  %23 = or i1 %22, %21
  ret i1 %23
}
define internal fastcc zeroext i1 @has_only_base(ptr noundef readonly captures(none) %0) unnamed_addr #7 {
  %2 = tail call fastcc zeroext i1 @is_named(ptr noundef %0, ptr noundef nonnull @.str.1) #13
  br i1 %2, label %5, label %3
3:
  %4 = tail call fastcc zeroext i1 @is_named(ptr noundef %0, ptr noundef nonnull @.str.2) #13
  br label %5
5:
  %6 = phi i1 [ true, %1 ], [ %4, %3 ]
  ret i1 %6
}
declare ptr @__errno_location() local_unnamed_addr #3
declare i32 @dprintf(i32 noundef, ptr noundef, ...) local_unnamed_addr #3
declare void @abort() local_unnamed_addr #10
declare extern_weak i32 @dladdr(ptr noundef, ptr noundef) #3
declare extern_weak ptr @__cxa_demangle(ptr noundef, ptr noundef, ptr noundef, ptr noundef) #3
declare void @llvm.memset.p0.i32(ptr writeonly captures(none), i8, i32, i1 immarg) #11
attributes #0 = { minsize nounwind optsize uwtable "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { minsize noinline nounwind optsize uwtable "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { minsize optsize "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #4 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #5 = { minsize nofree norecurse nosync nounwind optsize memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #6 = { minsize mustprogress nofree norecurse nosync nounwind optsize willreturn memory(argmem: read) uwtable "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #7 = { minsize nofree norecurse nosync nounwind optsize memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #8 = { minsize nofree noinline norecurse nosync nounwind optsize memory(argmem: read) uwtable "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #9 = { minsize nofree nosync nounwind optsize memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #10 = { minsize noreturn optsize "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #11 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #12 = { nounwind }
attributes #13 = { minsize nobuiltin optsize "no-builtins" }
attributes #14 = { minsize nobuiltin nounwind optsize "no-builtins" }
attributes #15 = { minsize nobuiltin noreturn nounwind optsize "no-builtins" }
!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 1, !"min_enum_size", i32 4}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{i8 0, i8 2}
!5 = !{}
!6 = distinct !{!6, !7}
!7 = !{!"llvm.loop.mustprogress"}
!8 = distinct !{!8, !7}
!9 = distinct !{!9, !7}
!10 = distinct !{!10, !7}
!11 = distinct !{!11, !7}
!12 = distinct !{!12, !7}
!13 = distinct !{!13, !7}
!14 = distinct !{!14, !7}
!15 = distinct !{!15, !7}
!16 = distinct !{!16, !7}
