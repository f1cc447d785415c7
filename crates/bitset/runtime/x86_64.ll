; Made from cfi.c by the script `generate`. Do not edit.
source_filename = "cfi.c"
%struct.anon = type { [4104 x %struct.row], %struct.place, [3864 x i8] }
%struct.row = type { ptr, ptr, i32 }
%struct.place = type { i64, i32, i32, i8, i8, i8, ptr, ptr }
%struct.member = type { i32, i32, i64 }
%struct.symbol = type { ptr, ptr, ptr, ptr }
%struct.segment = type { i32, i32, i64, i64, i64, i64, i64, i64 }
%struct.anon.2 = type { ptr, i64 }
@cache = internal global %struct.anon zeroinitializer, align 4096
@refused_pointer = internal global ptr null, align 8
@refused_site = internal global ptr null, align 8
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
  %1 = alloca %struct.place, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %1) #12
  call fastcc void @locate(ptr noundef %1, ptr noundef null) #13
  %2 = call i32 @mprotect(ptr noundef nonnull @cache, i64 noundef 102400, i32 noundef 3) #14
  %3 = icmp eq i32 %2, 0
  br i1 %3, label %4, label %5
4:
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 64 dereferenceable(40) getelementptr inbounds nuw (i8, ptr @cache, i64 98496), ptr noundef nonnull align 8 dereferenceable(40) %1, i64 40, i1 false)
  br label %5
5:
  %6 = call i32 @mprotect(ptr noundef nonnull @cache, i64 noundef 102400, i32 noundef 1) #14
  call void @llvm.lifetime.end.p0(ptr nonnull %1) #12
  ret void
}
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1
define internal fastcc void @locate(ptr noundef nonnull initializes((0, 40)) %0, ptr noundef %1) unnamed_addr #2 {
  %3 = ptrtoint ptr %1 to i64
  store i64 %3, ptr %0, align 8
  %4 = getelementptr inbounds nuw i8, ptr %0, i64 8
  tail call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(32) %4, i8 0, i64 32, i1 false)
  %5 = tail call i32 @dl_iterate_phdr(ptr noundef nonnull @visit, ptr noundef nonnull %0) #14
  ret void
}
declare i32 @mprotect(ptr noundef, i64 noundef, i32 noundef) local_unnamed_addr #3
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #4
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1
define hidden preserve_mostcc void @__palisade_cfi_check(ptr noundef %0, ptr noundef %1) local_unnamed_addr #0 {
  %3 = getelementptr inbounds nuw i8, ptr %1, i64 12
  %4 = load i32, ptr %3, align 4
  %5 = icmp eq i32 %4, 0
  br i1 %5, label %11, label %6
6:
  %7 = sext i32 %4 to i64
  %8 = getelementptr inbounds i8, ptr %3, i64 %7
  %9 = load atomic i8, ptr %8 monotonic, align 1, !range !3, !noundef !4
  %10 = trunc nuw i8 %9 to i1
  br i1 %10, label %14, label %11
11:
  %12 = tail call fastcc zeroext i1 @is_allowed(ptr noundef %0, ptr noundef nonnull %1) #13
  br i1 %12, label %14, label %13
13:
  tail call fastcc void @report(ptr noundef %0, ptr noundef nonnull %1) #13
  br label %14
14:
  ret void
}
define internal fastcc noundef zeroext i1 @is_allowed(ptr noundef %0, ptr noundef %1) unnamed_addr #2 {
  %3 = alloca %struct.place, align 8
  %4 = load i32, ptr %1, align 4
  %5 = icmp eq i32 %4, 0
  %6 = sext i32 %4 to i64
  %7 = getelementptr inbounds i8, ptr %1, i64 %6
  %8 = select i1 %5, ptr null, ptr %7
  %9 = ptrtoint ptr %0 to i64
  %10 = ptrtoint ptr %8 to i64
  %11 = mul i64 %10, 31
  %12 = add i64 %11, %9
  %13 = mul i64 %12, 2654435761
  %14 = lshr i64 %13, 20
  %15 = and i64 %14, 4095
  %16 = getelementptr inbounds nuw %struct.row, ptr @cache, i64 %15
  br label %17
17:
  %18 = phi i64 [ 0, %2 ], [ %32, %31 ]
  %19 = getelementptr inbounds nuw i8, ptr %16, i64 %18
  %20 = icmp samesign ugt i64 %18, 191
  br i1 %20, label %50, label %21
21:
  %22 = load atomic i64, ptr %19 acquire, align 8
  %23 = icmp eq i64 %22, 0
  br i1 %23, label %33, label %24
24:
  %25 = inttoptr i64 %22 to ptr
  %26 = icmp eq ptr %0, %25
  br i1 %26, label %27, label %31
27:
  %28 = getelementptr inbounds nuw i8, ptr %19, i64 8
  %29 = load ptr, ptr %28, align 8
  %30 = icmp eq ptr %29, %8
  br i1 %30, label %33, label %31
31:
  %32 = add nuw nsw i64 %18, 24
  br label %17, !llvm.loop !5
33:
  %34 = icmp eq ptr %0, null
  br i1 %34, label %50, label %35
35:
  %36 = load atomic i64, ptr %19 acquire, align 8
  %37 = inttoptr i64 %36 to ptr
  %38 = icmp eq ptr %0, %37
  br i1 %38, label %39, label %50
39:
  %40 = getelementptr inbounds nuw i8, ptr %19, i64 8
  %41 = load ptr, ptr %40, align 8
  %42 = icmp eq ptr %41, %8
  br i1 %42, label %43, label %50
43:
  %44 = getelementptr inbounds nuw i8, ptr %19, i64 16
  %45 = load atomic i32, ptr %44 monotonic, align 8
  %46 = icmp eq i32 %45, 0
  br i1 %46, label %259, label %47
47:
  %48 = tail call i32 @dl_iterate_phdr(ptr noundef nonnull @count_unloads, ptr noundef null) #14
  %49 = icmp eq i32 %45, %48
  br i1 %49, label %259, label %50
50:
  %51 = phi ptr [ %19, %33 ], [ %19, %47 ], [ %19, %39 ], [ %19, %35 ], [ null, %17 ]
  call void @llvm.lifetime.start.p0(ptr nonnull %3) #12
  call fastcc void @locate(ptr noundef %3, ptr noundef %0) #13
  %52 = getelementptr inbounds nuw i8, ptr %3, i64 16
  %53 = getelementptr inbounds nuw i8, ptr %3, i64 24
  %54 = getelementptr inbounds nuw i8, ptr %3, i64 17
  %55 = getelementptr inbounds nuw i8, ptr %3, i64 32
  br label %56
56:
  %57 = phi ptr [ %8, %50 ], [ %257, %251 ]
  %58 = icmp ne ptr %57, null
  %59 = load i8, ptr %52, align 8, !range !3
  %60 = trunc nuw i8 %59 to i1
  %61 = select i1 %58, i1 %60, i1 false
  br i1 %61, label %62, label %258
62:
  %63 = load ptr, ptr %53, align 8
  %64 = icmp eq ptr %63, null
  br i1 %64, label %114, label %65
65:
  %66 = load i64, ptr %3, align 8
  %67 = ptrtoint ptr %63 to i64
  %68 = sub i64 %66, %67
  %69 = call fastcc ptr @nearest_member(ptr noundef nonnull readonly %3) #13
  %70 = getelementptr inbounds nuw i8, ptr %63, i64 16
  %71 = getelementptr inbounds nuw i8, ptr %57, i64 8
  %72 = getelementptr inbounds nuw i8, ptr %57, i64 28
  br label %73
73:
  %74 = phi ptr [ %69, %65 ], [ %96, %95 ]
  %75 = icmp eq ptr %74, null
  %76 = icmp ult ptr %74, %70
  %77 = select i1 %75, i1 true, i1 %76
  br i1 %77, label %97, label %78
78:
  %79 = load i32, ptr %74, align 8
  %80 = sext i32 %79 to i64
  %81 = icmp eq i64 %68, %80
  br i1 %81, label %82, label %97
82:
  %83 = getelementptr inbounds nuw i8, ptr %74, i64 8
  %84 = load i64, ptr %83, align 8
  %85 = load i64, ptr %57, align 8
  %86 = icmp eq i64 %84, %85
  br i1 %86, label %206, label %87
87:
  %88 = load i64, ptr %71, align 8
  %89 = icmp eq i64 %84, %88
  br i1 %89, label %206, label %90
90:
  %91 = icmp eq i64 %84, 2
  br i1 %91, label %92, label %95
92:
  %93 = load i16, ptr %72, align 4
  %94 = icmp ult i16 %93, 2
  br i1 %94, label %206, label %95
95:
  %96 = getelementptr inbounds i8, ptr %74, i64 -16
  br label %73, !llvm.loop !7
97:
  %98 = load i32, ptr %63, align 8
  %99 = zext i32 %98 to i64
  %100 = getelementptr inbounds nuw %struct.member, ptr %70, i64 %99
  %101 = getelementptr inbounds nuw i8, ptr %63, i64 4
  %102 = load i32, ptr %101, align 4
  %103 = zext i32 %102 to i64
  %104 = call fastcc ptr @search(ptr noundef %100, i64 noundef %103, i64 noundef 8, i64 noundef %68) #13
  %105 = icmp eq ptr %104, null
  br i1 %105, label %114, label %106
106:
  %107 = load i32, ptr %104, align 4
  %108 = sext i32 %107 to i64
  %109 = sub nsw i64 %68, %108
  %110 = getelementptr inbounds nuw i8, ptr %104, i64 4
  %111 = load i32, ptr %110, align 4
  %112 = zext i32 %111 to i64
  %113 = icmp ult i64 %109, %112
  br i1 %113, label %251, label %114
114:
  %115 = getelementptr inbounds nuw i8, ptr %57, i64 30
  %116 = load i16, ptr %115, align 2
  %117 = icmp eq i16 %116, 0
  br i1 %117, label %118, label %251
118:
  %119 = getelementptr inbounds nuw i8, ptr %57, i64 28
  %120 = load i16, ptr %119, align 4
  %121 = icmp ult i16 %120, 2
  br i1 %121, label %122, label %165
122:
  %123 = load i8, ptr %54, align 1, !range !3, !noundef !4
  %124 = trunc nuw i8 %123 to i1
  br i1 %124, label %125, label %251
125:
  %126 = load ptr, ptr %55, align 8
  %127 = icmp eq ptr %126, null
  br i1 %127, label %206, label %128
128:
  %129 = load i32, ptr %126, align 4
  %130 = icmp eq i32 %129, 990059265
  br i1 %130, label %131, label %206
131:
  %132 = load i64, ptr %3, align 8
  %133 = ptrtoint ptr %126 to i64
  %134 = sub i64 %132, %133
  %135 = getelementptr inbounds nuw i8, ptr %126, i64 12
  %136 = getelementptr inbounds nuw i8, ptr %126, i64 8
  %137 = load i32, ptr %136, align 4
  %138 = sext i32 %137 to i64
  %139 = call fastcc ptr @search(ptr noundef %135, i64 noundef %138, i64 noundef 8, i64 noundef %134) #13
  %140 = icmp eq ptr %139, null
  br i1 %140, label %206, label %141
141:
  %142 = load i32, ptr %139, align 4
  %143 = sext i32 %142 to i64
  %144 = icmp eq i64 %134, %143
  br i1 %144, label %206, label %145
145:
  %146 = getelementptr inbounds nuw i8, ptr %139, i64 4
  %147 = load i32, ptr %146, align 4
  %148 = sext i32 %147 to i64
  %149 = getelementptr inbounds i8, ptr %126, i64 %148
  %150 = sub nsw i64 %134, %143
  %151 = getelementptr inbounds nuw i8, ptr %149, i64 12
  %152 = load i32, ptr %151, align 4
  %153 = zext i32 %152 to i64
  %154 = icmp ult i64 %150, %153
  br i1 %154, label %155, label %206
155:
  %156 = and i64 %132, 7
  %157 = icmp eq i64 %156, 0
  br i1 %157, label %158, label %251
158:
  %159 = inttoptr i64 %132 to ptr
  %160 = load i32, ptr %159, align 4
  %161 = and i32 %160, 65535
  %162 = icmp eq i32 %161, 9727
  %163 = icmp eq i32 %160, -98693133
  %164 = or i1 %163, %162
  br i1 %164, label %206, label %251
165:
  switch i16 %120, label %251 [
    i16 3, label %166
    i16 2, label %170
  ]
166:
  %167 = load i64, ptr %3, align 8
  %168 = inttoptr i64 %167 to ptr
  %169 = call fastcc zeroext i1 @leads_to_code(ptr noundef %168) #13
  br i1 %169, label %206, label %251
170:
  %171 = load i64, ptr %3, align 8
  %172 = inttoptr i64 %171 to ptr
  %173 = getelementptr inbounds nuw i8, ptr %57, i64 20
  %174 = load i32, ptr %173, align 4
  %175 = call fastcc ptr @dynamic_type(ptr noundef %172) #13
  %176 = icmp eq ptr %175, null
  %177 = getelementptr inbounds i8, ptr %172, i64 -16
  br i1 %176, label %178, label %197
178:
  %179 = call fastcc zeroext i1 @is_constant(ptr noundef nonnull %177) #13
  br i1 %179, label %180, label %251
180:
  %181 = call fastcc zeroext i1 @is_constant(ptr noundef nonnull %172) #13
  br i1 %181, label %182, label %251
182:
  %183 = getelementptr inbounds i8, ptr %172, i64 -8
  %184 = load ptr, ptr %183, align 8
  %185 = icmp eq ptr %184, null
  br i1 %185, label %186, label %251
186:
  %187 = load ptr, ptr %177, align 8
  %188 = icmp slt ptr %187, inttoptr (i64 1 to ptr)
  br i1 %188, label %189, label %251
189:
  %190 = call fastcc zeroext i1 @leads_to_code(ptr noundef nonnull %172) #13
  br i1 %190, label %206, label %191
191:
  %192 = load ptr, ptr %172, align 8
  %193 = icmp eq ptr %192, null
  br i1 %193, label %194, label %251
194:
  %195 = getelementptr inbounds nuw i8, ptr %172, i64 16
  %196 = call fastcc zeroext i1 @leads_to_code(ptr noundef nonnull %195) #13
  br i1 %196, label %206, label %251
197:
  %198 = icmp eq i32 %174, 0
  %199 = sext i32 %174 to i64
  %200 = getelementptr inbounds i8, ptr %173, i64 %199
  %201 = select i1 %198, ptr null, ptr %200
  %202 = load ptr, ptr %177, align 8
  %203 = ptrtoint ptr %202 to i64
  %204 = sub nsw i64 0, %203
  %205 = call fastcc zeroext i1 @has_base(ptr noundef nonnull %175, ptr noundef readonly %201, i64 noundef %204) #13
  br i1 %205, label %206, label %251
206:
  %207 = icmp eq ptr %51, null
  br i1 %207, label %258, label %208
208:
  %209 = atomicrmw xchg ptr @is_updating, i8 1 acquire, align 1
  %210 = trunc i8 %209 to i1
  br i1 %210, label %258, label %211
211:
  %212 = load i64, ptr %3, align 8
  %213 = load ptr, ptr %51, align 8
  %214 = icmp eq ptr %213, null
  br i1 %214, label %222, label %215
215:
  %216 = inttoptr i64 %212 to ptr
  %217 = icmp eq ptr %213, %216
  br i1 %217, label %218, label %222
218:
  %219 = getelementptr inbounds nuw i8, ptr %51, i64 8
  %220 = load ptr, ptr %219, align 8
  %221 = icmp eq ptr %220, %8
  br label %222
222:
  %223 = phi i1 [ true, %211 ], [ false, %215 ], [ %221, %218 ]
  %224 = call ptr @__errno_location() #14
  %225 = load i32, ptr %224, align 4
  br i1 %223, label %226, label %249
226:
  %227 = call i32 @mprotect(ptr noundef nonnull @cache, i64 noundef 102400, i32 noundef 3) #14
  %228 = icmp eq i32 %227, 0
  br i1 %228, label %229, label %249
229:
  %230 = getelementptr inbounds nuw i8, ptr %3, i64 8
  %231 = load i32, ptr %230, align 8
  %232 = load i32, ptr getelementptr inbounds nuw (i8, ptr @cache, i64 98504), align 8
  %233 = icmp ugt i32 %231, %232
  br i1 %233, label %234, label %238
234:
  %235 = getelementptr inbounds nuw i8, ptr %51, i64 8
  store ptr %8, ptr %235, align 8
  %236 = getelementptr inbounds nuw i8, ptr %3, i64 12
  %237 = load i32, ptr %236, align 4
  br label %245
238:
  %239 = getelementptr inbounds nuw i8, ptr %3, i64 12
  %240 = load i32, ptr %239, align 4
  %241 = load i32, ptr getelementptr inbounds nuw (i8, ptr @cache, i64 98508), align 4
  %242 = icmp eq i32 %240, %241
  %243 = getelementptr inbounds nuw i8, ptr %51, i64 8
  store ptr %8, ptr %243, align 8
  %244 = select i1 %242, i32 0, i32 %240
  br label %245
245:
  %246 = phi i32 [ %244, %238 ], [ %237, %234 ]
  %247 = getelementptr inbounds nuw i8, ptr %51, i64 16
  store atomic i32 %246, ptr %247 monotonic, align 8
  store atomic i64 %212, ptr %51 release, align 8
  %248 = call i32 @mprotect(ptr noundef nonnull @cache, i64 noundef 102400, i32 noundef 1) #14
  br label %249
249:
  %250 = call ptr @__errno_location() #14
  store i32 %225, ptr %250, align 4
  store atomic i8 0, ptr @is_updating release, align 1
  br label %258
251:
  %252 = getelementptr inbounds nuw i8, ptr %57, i64 24
  %253 = load i32, ptr %252, align 4
  %254 = icmp eq i32 %253, 0
  %255 = sext i32 %253 to i64
  %256 = getelementptr inbounds i8, ptr %252, i64 %255
  %257 = select i1 %254, ptr null, ptr %256
  br label %56, !llvm.loop !8
258:
  call void @llvm.lifetime.end.p0(ptr nonnull %3) #12
  br label %259
259:
  %260 = phi i1 [ %61, %258 ], [ true, %43 ], [ true, %47 ]
  ret i1 %260
}
define internal fastcc void @report(ptr noundef %0, ptr noundef %1) unnamed_addr #2 {
  %3 = alloca %struct.place, align 8
  %4 = alloca %struct.symbol, align 8
  %5 = getelementptr inbounds nuw i8, ptr %1, i64 12
  %6 = load i32, ptr %5, align 4
  %7 = icmp eq i32 %6, 0
  br i1 %7, label %13, label %8
8:
  %9 = sext i32 %6 to i64
  %10 = getelementptr inbounds i8, ptr %5, i64 %9
  %11 = atomicrmw xchg ptr %10, i8 1 monotonic, align 1
  %12 = trunc i8 %11 to i1
  br i1 %12, label %149, label %13
13:
  %14 = tail call ptr @__errno_location() #14
  %15 = load i32, ptr %14, align 4
  %16 = load i32, ptr %1, align 4
  %17 = icmp eq i32 %16, 0
  %18 = sext i32 %16 to i64
  %19 = getelementptr inbounds i8, ptr %1, i64 %18
  %20 = select i1 %17, ptr null, ptr %19
  %21 = getelementptr inbounds nuw i8, ptr %1, i64 8
  %22 = load i32, ptr %21, align 4
  %23 = icmp eq i32 %22, 0
  %24 = sext i32 %22 to i64
  %25 = getelementptr inbounds i8, ptr %21, i64 %24
  call void @llvm.lifetime.start.p0(ptr nonnull %3) #12
  call fastcc void @locate(ptr noundef %3, ptr noundef %0) #13
  %26 = getelementptr inbounds nuw i8, ptr %3, i64 16
  %27 = load i8, ptr %26, align 8, !range !3, !noundef !4
  %28 = trunc nuw i8 %27 to i1
  br i1 %28, label %32, label %29
29:
  %30 = icmp eq ptr %0, null
  %31 = select i1 %30, ptr @.str.10, ptr @.str.9
  br label %123
32:
  %33 = call fastcc ptr @nearest_member(ptr noundef %3) #13
  %34 = icmp eq ptr %33, null
  br i1 %34, label %75, label %35
35:
  %36 = getelementptr inbounds nuw i8, ptr %33, i64 4
  %37 = load i32, ptr %36, align 4
  %38 = icmp eq i32 %37, 0
  br i1 %38, label %75, label %39
39:
  %40 = getelementptr inbounds nuw i8, ptr %3, i64 24
  %41 = load ptr, ptr %40, align 8
  %42 = getelementptr inbounds nuw i8, ptr %41, i64 16
  %43 = getelementptr inbounds nuw i8, ptr %3, i64 17
  %44 = load i8, ptr %43, align 1, !range !3
  %45 = trunc nuw i8 %44 to i1
  br label %46
46:
  %47 = phi ptr [ %57, %56 ], [ %33, %39 ]
  %48 = icmp ugt ptr %47, %42
  br i1 %48, label %49, label %58
49:
  %50 = getelementptr inbounds i8, ptr %47, i64 -12
  %51 = load i32, ptr %50, align 4
  %52 = getelementptr inbounds nuw i8, ptr %47, i64 4
  %53 = load i32, ptr %52, align 4
  %54 = icmp ne i32 %51, %53
  %55 = select i1 %54, i1 true, i1 %45
  br i1 %55, label %58, label %56
56:
  %57 = getelementptr inbounds i8, ptr %47, i64 -16
  br label %46, !llvm.loop !9
58:
  %59 = load i64, ptr %3, align 8
  %60 = ptrtoint ptr %41 to i64
  %61 = load i32, ptr %47, align 8
  %62 = sext i32 %61 to i64
  %63 = add i64 %62, %60
  %64 = sub i64 %59, %63
  %65 = icmp eq i64 %59, %63
  br i1 %65, label %70, label %66
66:
  %67 = getelementptr inbounds nuw i8, ptr %47, i64 8
  %68 = load i64, ptr %67, align 8
  %69 = icmp eq i64 %68, 1
  br i1 %69, label %70, label %75
70:
  %71 = getelementptr inbounds nuw i8, ptr %47, i64 4
  %72 = load i32, ptr %71, align 4
  %73 = sext i32 %72 to i64
  %74 = getelementptr inbounds i8, ptr %41, i64 %73
  br label %123
75:
  %76 = call fastcc ptr @dynamic_type(ptr noundef %0) #13
  call void @llvm.lifetime.start.p0(ptr nonnull %4) #12
  store ptr null, ptr %4, align 8
  %77 = getelementptr inbounds nuw i8, ptr %4, i64 8
  store ptr null, ptr %77, align 8
  %78 = getelementptr inbounds nuw i8, ptr %4, i64 16
  %79 = icmp eq ptr %76, null
  br i1 %79, label %83, label %80
80:
  %81 = getelementptr inbounds nuw i8, ptr %76, i64 8
  %82 = load ptr, ptr %81, align 8
  br label %83
83:
  %84 = phi ptr [ %82, %80 ], [ null, %75 ]
  store ptr %84, ptr %78, align 8
  %85 = getelementptr inbounds nuw i8, ptr %4, i64 24
  store ptr %0, ptr %85, align 8
  %86 = icmp ne ptr @dladdr, null
  %87 = and i1 %86, %79
  br i1 %87, label %88, label %92
88:
  %89 = call i32 @dladdr(ptr noundef %0, ptr noundef nonnull %4) #14
  %90 = load ptr, ptr %78, align 8
  %91 = load ptr, ptr %85, align 8
  br label %92
92:
  %93 = phi ptr [ %91, %88 ], [ %0, %83 ]
  %94 = phi ptr [ %90, %88 ], [ %84, %83 ]
  %95 = icmp eq ptr %94, null
  %96 = ptrtoint ptr %0 to i64
  %97 = ptrtoint ptr %93 to i64
  %98 = sub i64 %96, %97
  %99 = select i1 %95, i64 0, i64 %98
  br i1 %95, label %100, label %105
100:
  %101 = getelementptr inbounds nuw i8, ptr %3, i64 17
  %102 = load i8, ptr %101, align 1, !range !3, !noundef !4
  %103 = trunc nuw i8 %102 to i1
  %104 = select i1 %103, ptr @.str.11, ptr @.str.12
  br label %121
105:
  br i1 %79, label %106, label %109
106:
  %107 = load i8, ptr %94, align 1
  %108 = icmp eq i8 %107, 95
  br label %109
109:
  %110 = phi i1 [ true, %105 ], [ %108, %106 ]
  %111 = icmp ne ptr @__cxa_demangle, null
  %112 = select i1 %111, i1 %110, i1 false
  br i1 %112, label %113, label %116
113:
  %114 = call ptr @__cxa_demangle(ptr noundef nonnull %94, ptr noundef null, ptr noundef null, ptr noundef null) #14
  %115 = load ptr, ptr %78, align 8
  br label %116
116:
  %117 = phi ptr [ %115, %113 ], [ %94, %109 ]
  %118 = phi ptr [ %114, %113 ], [ null, %109 ]
  %119 = icmp eq ptr %118, null
  %120 = select i1 %119, ptr %117, ptr %118
  br label %121
121:
  %122 = phi ptr [ %120, %116 ], [ %104, %100 ]
  call void @llvm.lifetime.end.p0(ptr nonnull %4) #12
  br label %123
123:
  %124 = phi i64 [ %99, %121 ], [ %64, %70 ], [ 0, %29 ]
  %125 = phi ptr [ %122, %121 ], [ %74, %70 ], [ %31, %29 ]
  call void @llvm.lifetime.end.p0(ptr nonnull %3) #12
  %126 = getelementptr inbounds nuw i8, ptr %1, i64 4
  %127 = load i32, ptr %126, align 4
  %128 = icmp eq i32 %127, 0
  %129 = sext i32 %127 to i64
  %130 = getelementptr inbounds i8, ptr %126, i64 %129
  %131 = select i1 %128, ptr null, ptr %130
  %132 = select i1 %23, ptr @.str.6, ptr @.str.5
  %133 = select i1 %23, ptr @.str.6, ptr %25
  %134 = select i1 %23, ptr @.str.6, ptr @.str.7
  %135 = getelementptr inbounds nuw i8, ptr %1, i64 16
  %136 = load i32, ptr %135, align 4
  %137 = getelementptr inbounds nuw i8, ptr %20, i64 16
  %138 = load i32, ptr %137, align 4
  %139 = icmp eq i32 %138, 0
  %140 = sext i32 %138 to i64
  %141 = getelementptr inbounds i8, ptr %137, i64 %140
  %142 = select i1 %139, ptr null, ptr %141
  %143 = icmp eq i64 %124, 0
  %144 = select i1 %143, ptr @.str.6, ptr @.str.8
  %145 = call i32 (i32, ptr, ...) @dprintf(i32 noundef 2, ptr noundef nonnull @.str.4, ptr noundef %131, ptr noundef nonnull %132, ptr noundef nonnull %133, ptr noundef nonnull %134, i32 noundef %136, ptr noundef %142, ptr noundef %125, ptr noundef nonnull %144, i64 noundef %124, ptr noundef %0) #14
  br i1 %7, label %146, label %147
146:
  call void @abort() #15
  unreachable
147:
  %148 = call ptr @__errno_location() #14
  store i32 %15, ptr %148, align 4
  br label %149
149:
  ret void
}
define hidden noundef zeroext i1 @__palisade_cfi_ask(ptr noundef %0, ptr noundef %1, i32 noundef %2) local_unnamed_addr #0 {
  %4 = icmp eq i32 %2, 0
  br i1 %4, label %5, label %15
5:
  %6 = tail call fastcc zeroext i1 @is_allowed(ptr noundef %0, ptr noundef %1) #13
  br i1 %6, label %15, label %7
7:
  %8 = getelementptr inbounds nuw i8, ptr %1, i64 12
  %9 = load i32, ptr %8, align 4
  %10 = icmp ne i32 %9, 0
  %11 = icmp ne ptr %0, null
  %12 = and i1 %11, %10
  br i1 %12, label %13, label %14
13:
  tail call fastcc void @report(ptr noundef nonnull %0, ptr noundef nonnull %1) #13
  br label %15
14:
  store volatile ptr %0, ptr @refused_pointer, align 8
  store volatile ptr %1, ptr @refused_site, align 8
  br label %15
15:
  %16 = phi i1 [ false, %14 ], [ true, %13 ], [ true, %5 ], [ true, %3 ]
  ret i1 %16
}
define hidden void @__palisade_cfi_fail() local_unnamed_addr #0 {
  %1 = load volatile ptr, ptr @refused_site, align 8
  %2 = icmp eq ptr %1, null
  br i1 %2, label %6, label %3
3:
  %4 = load volatile ptr, ptr @refused_pointer, align 8
  %5 = load volatile ptr, ptr @refused_site, align 8
  tail call fastcc void @report(ptr noundef %4, ptr noundef %5) #13
  br label %6
6:
  ret void
}
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #5
declare i32 @dl_iterate_phdr(ptr noundef, ptr noundef) local_unnamed_addr #3
define internal range(i32 0, 2) i32 @visit(ptr noundef readonly captures(none) %0, i64 %1, ptr noundef captures(none) initializes((12, 16), (24, 40)) %2) #6 {
  %4 = getelementptr inbounds nuw i8, ptr %2, i64 8
  %5 = load i32, ptr %4, align 8
  %6 = add i32 %5, 1
  store i32 %6, ptr %4, align 8
  %7 = getelementptr inbounds nuw i8, ptr %0, i64 40
  %8 = load i64, ptr %7, align 8
  %9 = trunc i64 %8 to i32
  %10 = add i32 %9, 1
  %11 = getelementptr inbounds nuw i8, ptr %2, i64 12
  store i32 %10, ptr %11, align 4
  %12 = getelementptr inbounds nuw i8, ptr %2, i64 24
  store ptr null, ptr %12, align 8
  %13 = getelementptr inbounds nuw i8, ptr %2, i64 32
  store ptr null, ptr %13, align 8
  %14 = getelementptr inbounds nuw i8, ptr %0, i64 16
  %15 = load ptr, ptr %14, align 8
  %16 = getelementptr inbounds nuw i8, ptr %0, i64 24
  br label %17
17:
  %18 = phi ptr [ null, %3 ], [ %98, %97 ]
  %19 = phi ptr [ %15, %3 ], [ %103, %97 ]
  %20 = phi i32 [ 0, %3 ], [ %99, %97 ]
  %21 = phi ptr [ %15, %3 ], [ %102, %97 ]
  %22 = phi i1 [ false, %3 ], [ %100, %97 ]
  %23 = phi i8 [ 0, %3 ], [ %101, %97 ]
  %24 = load i16, ptr %16, align 8
  %25 = zext i16 %24 to i64
  %26 = getelementptr inbounds nuw %struct.segment, ptr %19, i64 %25
  %27 = icmp ult ptr %21, %26
  br i1 %27, label %33, label %28
28:
  %29 = getelementptr inbounds nuw i8, ptr %2, i64 17
  %30 = trunc i32 %20 to i8
  %31 = and i8 %30, 1
  store i8 %31, ptr %29, align 1
  %32 = icmp ne i32 %20, 0
  br i1 %32, label %104, label %110
33:
  %34 = load i64, ptr %0, align 8
  %35 = getelementptr inbounds nuw i8, ptr %21, i64 16
  %36 = load i64, ptr %35, align 8
  %37 = add i64 %36, %34
  %38 = load i64, ptr %2, align 8
  %39 = sub i64 %38, %37
  %40 = getelementptr inbounds nuw i8, ptr %21, i64 40
  %41 = load i64, ptr %40, align 8
  %42 = icmp ult i64 %39, %41
  %43 = load i32, ptr %21, align 8
  %44 = icmp eq i32 %43, 1
  %45 = select i1 %44, i1 %42, i1 false
  br i1 %45, label %46, label %49
46:
  %47 = getelementptr inbounds nuw i8, ptr %21, i64 4
  %48 = load i32, ptr %47, align 4
  br label %97
49:
  switch i32 %43, label %97 [
    i32 1685382482, label %50
    i32 1685382480, label %52
    i32 4, label %54
  ]
50:
  %51 = or i1 %22, %42
  br label %97
52:
  %53 = inttoptr i64 %37 to ptr
  store ptr %53, ptr %13, align 8
  br label %97
54:
  %55 = icmp eq ptr %18, null
  br i1 %55, label %56, label %97
56:
  %57 = add i64 %41, %37
  %58 = getelementptr inbounds nuw i8, ptr %21, i64 48
  %59 = load i64, ptr %58, align 8
  %60 = freeze i64 %59
  %61 = icmp eq i64 %60, 4
  br i1 %61, label %62, label %95
62:
  %63 = phi i64 [ %87, %75 ], [ %37, %56 ]
  %64 = add i64 %63, 28
  %65 = icmp ugt i64 %64, %57
  br i1 %65, label %95, label %66
66:
  %67 = inttoptr i64 %63 to ptr
  %68 = getelementptr inbounds nuw i8, ptr %67, i64 8
  %69 = load i32, ptr %68, align 4
  %70 = icmp eq i32 %69, 826885699
  br i1 %70, label %71, label %75
71:
  %72 = getelementptr inbounds nuw i8, ptr %67, i64 12
  %73 = load i32, ptr %72, align 4
  %74 = icmp eq i32 %73, 1768710480
  br i1 %74, label %88, label %75
75:
  %76 = load i32, ptr %67, align 4
  %77 = add i32 %76, 3
  %78 = and i32 %77, -4
  %79 = zext i32 %78 to i64
  %80 = getelementptr inbounds nuw i8, ptr %67, i64 4
  %81 = load i32, ptr %80, align 4
  %82 = add i32 %81, 3
  %83 = and i32 %82, -4
  %84 = zext i32 %83 to i64
  %85 = add i64 %63, 12
  %86 = add i64 %85, %79
  %87 = add i64 %86, %84
  br label %62, !llvm.loop !10
88:
  %89 = getelementptr inbounds nuw i8, ptr %67, i64 24
  %90 = load i32, ptr %89, align 4
  %91 = icmp eq i32 %90, 0
  %92 = sext i32 %90 to i64
  %93 = getelementptr inbounds i8, ptr %89, i64 %92
  %94 = select i1 %91, ptr null, ptr %93
  br label %95
95:
  %96 = phi ptr [ %94, %88 ], [ null, %56 ], [ null, %62 ]
  store ptr %96, ptr %12, align 8
  br label %97
97:
  %98 = phi ptr [ %18, %46 ], [ %18, %50 ], [ %18, %52 ], [ %18, %54 ], [ %96, %95 ], [ %18, %49 ]
  %99 = phi i32 [ %48, %46 ], [ %20, %50 ], [ %20, %52 ], [ %20, %54 ], [ %20, %95 ], [ %20, %49 ]
  %100 = phi i1 [ %22, %46 ], [ %51, %50 ], [ %22, %52 ], [ %22, %54 ], [ %22, %95 ], [ %22, %49 ]
  %101 = phi i8 [ %23, %46 ], [ 1, %50 ], [ %23, %52 ], [ %23, %54 ], [ %23, %95 ], [ %23, %49 ]
  %102 = getelementptr inbounds nuw i8, ptr %21, i64 56
  %103 = load ptr, ptr %14, align 8
  br label %17, !llvm.loop !11
104:
  %105 = and i32 %20, 2
  %106 = icmp eq i32 %105, 0
  %107 = select i1 %106, i1 true, i1 %22
  %108 = xor i8 %23, 1
  %109 = select i1 %107, i8 1, i8 %108
  br label %110
110:
  %111 = phi i8 [ 0, %28 ], [ %109, %104 ]
  %112 = getelementptr inbounds nuw i8, ptr %2, i64 18
  store i8 %111, ptr %112, align 2
  %113 = getelementptr inbounds nuw i8, ptr %2, i64 16
  %114 = zext i1 %32 to i8
  store i8 %114, ptr %113, align 8
  %115 = zext i1 %32 to i32
  ret i32 %115
}
define internal i32 @count_unloads(ptr noundef readonly captures(none) %0, i64 %1, ptr readnone captures(none) %2) #7 {
  %4 = getelementptr inbounds nuw i8, ptr %0, i64 40
  %5 = load i64, ptr %4, align 8
  %6 = trunc i64 %5 to i32
  %7 = add i32 %6, 1
  ret i32 %7
}
define internal fastcc ptr @nearest_member(ptr noundef nonnull readonly captures(none) %0) unnamed_addr #8 {
  %2 = getelementptr inbounds nuw i8, ptr %0, i64 24
  %3 = load ptr, ptr %2, align 8
  %4 = icmp eq ptr %3, null
  br i1 %4, label %13, label %5
5:
  %6 = getelementptr inbounds nuw i8, ptr %3, i64 16
  %7 = load i32, ptr %3, align 8
  %8 = zext i32 %7 to i64
  %9 = load i64, ptr %0, align 8
  %10 = ptrtoint ptr %3 to i64
  %11 = sub i64 %9, %10
  %12 = tail call fastcc ptr @search(ptr noundef %6, i64 noundef %8, i64 noundef 16, i64 noundef %11) #13
  br label %13
13:
  %14 = phi ptr [ %12, %5 ], [ null, %1 ]
  ret ptr %14
}
define internal fastcc ptr @search(ptr noundef nonnull readonly captures(ret: address, provenance) %0, i64 noundef range(i64 -2147483648, 4294967296) %1, i64 noundef range(i64 8, 17) %2, i64 noundef %3) unnamed_addr #9 {
  br label %5
5:
  %6 = phi i64 [ 0, %4 ], [ %20, %11 ]
  %7 = phi ptr [ null, %4 ], [ %21, %11 ]
  %8 = phi i64 [ %1, %4 ], [ %22, %11 ]
  %9 = icmp ult i64 %6, %8
  br i1 %9, label %11, label %10
10:
  ret ptr %7
11:
  %12 = add i64 %8, %6
  %13 = lshr i64 %12, 1
  %14 = mul i64 %13, %2
  %15 = getelementptr inbounds nuw i8, ptr %0, i64 %14
  %16 = load i32, ptr %15, align 4
  %17 = sext i32 %16 to i64
  %18 = icmp slt i64 %3, %17
  %19 = add nuw i64 %13, 1
  %20 = select i1 %18, i64 %6, i64 %19
  %21 = select i1 %18, ptr %7, ptr %15
  %22 = select i1 %18, i64 %13, i64 %8
  br label %5, !llvm.loop !12
}
define internal fastcc zeroext i1 @leads_to_code(ptr noundef %0) unnamed_addr #2 {
  %2 = alloca %struct.place, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %2) #12
  %3 = tail call fastcc zeroext i1 @is_constant(ptr noundef %0) #13
  br i1 %3, label %4, label %9
4:
  %5 = load ptr, ptr %0, align 8
  call fastcc void @locate(ptr noundef %2, ptr noundef %5) #13
  %6 = getelementptr inbounds nuw i8, ptr %2, i64 17
  %7 = load i8, ptr %6, align 1, !range !3, !noundef !4
  %8 = trunc nuw i8 %7 to i1
  br label %9
9:
  %10 = phi i1 [ false, %1 ], [ %8, %4 ]
  call void @llvm.lifetime.end.p0(ptr nonnull %2) #12
  ret i1 %10
}
define internal fastcc zeroext i1 @is_constant(ptr noundef %0) unnamed_addr #2 {
  %2 = alloca %struct.place, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %2) #12
  call fastcc void @locate(ptr noundef %2, ptr noundef %0) #13
  %3 = getelementptr inbounds nuw i8, ptr %2, i64 18
  %4 = load i8, ptr %3, align 2, !range !3, !noundef !4
  %5 = trunc nuw i8 %4 to i1
  %6 = ptrtoint ptr %0 to i64
  %7 = and i64 %6, 7
  %8 = icmp eq i64 %7, 0
  %9 = and i1 %8, %5
  call void @llvm.lifetime.end.p0(ptr nonnull %2) #12
  ret i1 %9
}
define internal fastcc ptr @dynamic_type(ptr noundef %0) unnamed_addr #2 {
  %2 = alloca ptr, align 8
  %3 = alloca %struct.place, align 8
  store ptr %0, ptr %2, align 8
  br label %4
4:
  %5 = phi ptr [ %2, %1 ], [ %19, %16 ]
  %6 = phi i32 [ 0, %1 ], [ %21, %16 ]
  %7 = icmp eq i32 %6, 2
  br i1 %7, label %22, label %8
8:
  %9 = load ptr, ptr %5, align 8
  %10 = getelementptr inbounds i8, ptr %9, i64 -8
  %11 = tail call fastcc zeroext i1 @is_constant(ptr noundef nonnull %10) #13
  br i1 %11, label %12, label %37
12:
  %13 = load ptr, ptr %5, align 8
  %14 = getelementptr inbounds i8, ptr %13, i64 -16
  %15 = tail call fastcc zeroext i1 @is_constant(ptr noundef nonnull %14) #13
  br i1 %15, label %16, label %37
16:
  %17 = load ptr, ptr %5, align 8
  %18 = getelementptr inbounds i8, ptr %17, i64 -8
  %19 = load ptr, ptr %18, align 8
  %20 = tail call fastcc zeroext i1 @is_constant(ptr noundef %19) #13
  %21 = add nuw nsw i32 %6, 1
  br i1 %20, label %4, label %37, !llvm.loop !13
22:
  call void @llvm.lifetime.start.p0(ptr nonnull %3) #12
  %23 = getelementptr inbounds nuw i8, ptr %5, i64 8
  %24 = load ptr, ptr %23, align 8
  call fastcc void @locate(ptr noundef %3, ptr noundef %24) #13
  %25 = getelementptr inbounds nuw i8, ptr %3, i64 16
  %26 = load i8, ptr %25, align 8, !range !3, !noundef !4
  %27 = trunc nuw i8 %26 to i1
  br i1 %27, label %28, label %35
28:
  %29 = call fastcc zeroext i1 @is_named(ptr noundef nonnull %5, ptr noundef nonnull @.str) #13
  br i1 %29, label %32, label %30
30:
  %31 = call fastcc zeroext i1 @has_only_base(ptr noundef nonnull %5) #13
  br i1 %31, label %32, label %35
32:
  %33 = getelementptr inbounds i8, ptr %0, i64 -8
  %34 = load ptr, ptr %33, align 8
  br label %35
35:
  %36 = phi ptr [ %34, %32 ], [ null, %30 ], [ null, %22 ]
  call void @llvm.lifetime.end.p0(ptr nonnull %3) #12
  br label %37
37:
  %38 = phi ptr [ %36, %35 ], [ null, %8 ], [ null, %12 ], [ null, %16 ]
  ret ptr %38
}
define internal fastcc noundef zeroext i1 @has_base(ptr noundef readonly captures(none) %0, ptr noundef readonly captures(none) %1, i64 noundef %2) unnamed_addr #10 {
  br label %4
4:
  %5 = phi ptr [ %0, %3 ], [ %15, %13 ]
  switch i64 %2, label %8 [
    i64 -9223372036854775808, label %6
    i64 0, label %6
  ]
6:
  %7 = tail call fastcc zeroext i1 @is_named(ptr noundef %5, ptr noundef %1) #13
  br i1 %7, label %40, label %8
8:
  %9 = load ptr, ptr %5, align 8
  %10 = getelementptr inbounds i8, ptr %9, i64 -8
  %11 = load ptr, ptr %10, align 8
  %12 = tail call fastcc zeroext i1 @has_only_base(ptr noundef %11) #13
  br i1 %12, label %13, label %16
13:
  %14 = getelementptr inbounds nuw i8, ptr %5, i64 16
  %15 = load ptr, ptr %14, align 8
  br label %4
16:
  %17 = icmp eq i64 %2, -9223372036854775808
  %18 = tail call fastcc zeroext i1 @is_named(ptr noundef %11, ptr noundef nonnull @.str.3) #13
  br i1 %18, label %19, label %40
19:
  %20 = getelementptr inbounds nuw i8, ptr %5, i64 20
  %21 = load i32, ptr %20, align 4
  %22 = getelementptr inbounds nuw i8, ptr %5, i64 24
  %23 = zext i32 %21 to i64
  br label %24
24:
  %25 = phi i64 [ %39, %27 ], [ 0, %19 ]
  %26 = icmp ne i64 %25, %23
  br i1 %26, label %27, label %40
27:
  %28 = getelementptr inbounds nuw %struct.anon.2, ptr %22, i64 %25
  %29 = getelementptr inbounds nuw i8, ptr %28, i64 8
  %30 = load i64, ptr %29, align 8
  %31 = load ptr, ptr %28, align 8
  %32 = and i64 %30, 1
  %33 = icmp ne i64 %32, 0
  %34 = or i1 %17, %33
  %35 = ashr i64 %30, 8
  %36 = sub nsw i64 %2, %35
  %37 = select i1 %34, i64 -9223372036854775808, i64 %36
  %38 = tail call fastcc zeroext i1 @has_base(ptr noundef %31, ptr noundef %1, i64 noundef %37) #13
  %39 = add nuw nsw i64 %25, 1
  br i1 %38, label %40, label %24, !llvm.loop !14
40:
  %41 = phi i1 [ %26, %24 ], [ false, %16 ], [ %26, %27 ], [ true, %6 ]
  ret i1 %41
}
define internal fastcc zeroext i1 @is_named(ptr noundef readonly captures(none) %0, ptr noundef readonly captures(none) %1) unnamed_addr #8 {
  %3 = getelementptr inbounds nuw i8, ptr %0, i64 8
  %4 = load ptr, ptr %3, align 8
  %5 = load i8, ptr %4, align 1
  %6 = icmp eq i8 %5, 42
  %7 = zext i1 %6 to i64
  %8 = getelementptr inbounds nuw i8, ptr %4, i64 %7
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
  %18 = getelementptr inbounds nuw i8, ptr %10, i64 1
  %19 = getelementptr inbounds nuw i8, ptr %11, i64 1
  br label %9, !llvm.loop !15
20:
  %21 = icmp eq i8 %12, %14
  %22 = icmp eq i8 %12, 42
  %23 = or i1 %22, %21
  ret i1 %23
}
define internal fastcc zeroext i1 @has_only_base(ptr noundef readonly captures(none) %0) unnamed_addr #8 {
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
declare void @abort() local_unnamed_addr #11
declare extern_weak i32 @dladdr(ptr noundef, ptr noundef) #3
declare extern_weak ptr @__cxa_demangle(ptr noundef, ptr noundef, ptr noundef, ptr noundef) #3
attributes #0 = { minsize nounwind optsize uwtable "min-legal-vector-width"="0" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { minsize noinline nounwind optsize uwtable "min-legal-vector-width"="0" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { minsize optsize "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #4 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #5 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #6 = { minsize nofree norecurse nosync nounwind optsize memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #7 = { minsize mustprogress nofree norecurse nosync nounwind optsize willreturn memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #8 = { minsize nofree norecurse nosync nounwind optsize memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #9 = { minsize nofree noinline norecurse nosync nounwind optsize memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #10 = { minsize nofree nosync nounwind optsize memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #11 = { minsize noreturn optsize "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #12 = { nounwind }
attributes #13 = { minsize nobuiltin optsize "no-builtins" }
attributes #14 = { minsize nobuiltin nounwind optsize "no-builtins" }
attributes #15 = { minsize nobuiltin noreturn nounwind optsize "no-builtins" }
!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = !{i8 0, i8 2}
!4 = !{}
!5 = distinct !{!5, !6}
!6 = !{!"llvm.loop.mustprogress"}
!7 = distinct !{!7, !6}
!8 = distinct !{!8, !6}
!9 = distinct !{!9, !6}
!10 = distinct !{!10, !6}
!11 = distinct !{!11, !6}
!12 = distinct !{!12, !6}
!13 = distinct !{!13, !6}
!14 = distinct !{!14, !6}
!15 = distinct !{!15, !6}
