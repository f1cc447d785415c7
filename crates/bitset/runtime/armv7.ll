; Made from cfi.c by the script `generate`. Do not edit.
source_filename = "cfi.c"
%struct.anon = type { [4104 x %struct.row], i32, i32, [3992 x i8] }
%struct.row = type { ptr, ptr, i32 }
%struct.place = type { i32, i32, i32, i32, i32, ptr, ptr }
%struct.member = type { i32, i32, i64 }
%struct.anon.2 = type { ptr, i32 }
%struct.symbol = type { ptr, ptr, ptr, ptr }
@cache = internal global %struct.anon zeroinitializer, align 4096
@refused_site = internal global ptr null, align 4
@refused_pointer = internal global ptr null, align 4
@.str = private unnamed_addr constant [15 x i8] c"N10__cxxabiv1*\00", align 1
@.str.1 = private unnamed_addr constant [37 x i8] c"N10__cxxabiv120__si_class_type_infoE\00", align 1
@.str.2 = private unnamed_addr constant [24 x i8] c"St19__iosfail_type_info\00", align 1
@.str.3 = private unnamed_addr constant [38 x i8] c"N10__cxxabiv121__vmi_class_type_infoE\00", align 1
@is_updating = internal global i8 0, align 1
@.str.4 = private unnamed_addr constant [81 x i8] c"palisade: control-flow violation in %s%s%.0u: expected %s, found %s%s%.0zu (%p)\0A\00", align 1
@.str.5 = private unnamed_addr constant [4 x i8] c" + \00", align 1
@.str.6 = private unnamed_addr constant [1 x i8] zeroinitializer, align 1
@.str.7 = private unnamed_addr constant [45 x i8] c"memory outside the program and its libraries\00", align 1
@.str.8 = private unnamed_addr constant [15 x i8] c"a null pointer\00", align 1
@.str.9 = private unnamed_addr constant [34 x i8] c"code that is not a known function\00", align 1
@.str.10 = private unnamed_addr constant [5 x i8] c"data\00", align 1
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @start, ptr null }]
@.str.11 = private unnamed_addr constant [17 x i8] c"clear-stack=exit\00", section "llvm.metadata"
@.str.12 = private unnamed_addr constant [6 x i8] c"cfi.c\00", section "llvm.metadata"
@llvm.global.annotations = appending global [2 x { ptr, ptr, ptr, i32, ptr }] [{ ptr, ptr, ptr, i32, ptr } { ptr @__palisade_cfi_check, ptr @.str.11, ptr @.str.12, i32 451, ptr null }, { ptr, ptr, ptr, i32, ptr } { ptr @__palisade_cfi_judge, ptr @.str.11, ptr @.str.12, i32 461, ptr null }], section "llvm.metadata"
define internal void @start() #0 {
  %1 = alloca %struct.place, align 4
  call void @llvm.lifetime.start.p0(ptr nonnull %1) #12
  call fastcc void @locate(ptr noundef %1, ptr noundef null) #13
  %2 = call ptr @__errno_location() #14
  %3 = call fastcc zeroext i1 @protect(i32 noundef 3) #13
  br i1 %3, label %4, label %9
4:
  %5 = getelementptr inbounds nuw i8, ptr %1, i32 4
  %6 = load i32, ptr %5, align 4
  store i32 %6, ptr getelementptr inbounds nuw (i8, ptr @cache, i32 49248), align 32
  %7 = getelementptr inbounds nuw i8, ptr %1, i32 8
  %8 = load i32, ptr %7, align 4
  store i32 %8, ptr getelementptr inbounds nuw (i8, ptr @cache, i32 49252), align 4
  br label %9
9:
  %10 = call fastcc zeroext i1 @protect(i32 noundef 1) #13
  call void @llvm.lifetime.end.p0(ptr nonnull %1) #12
  ret void
}
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1
define internal fastcc void @locate(ptr noundef nonnull initializes((0, 28)) %0, ptr noundef %1) unnamed_addr #2 {
  %3 = ptrtoint ptr %1 to i32
  store i32 %3, ptr %0, align 4
  %4 = getelementptr inbounds nuw i8, ptr %0, i32 4
  tail call void @llvm.memset.p0.i32(ptr noundef nonnull align 4 dereferenceable(24) %4, i8 0, i32 24, i1 false)
  %5 = tail call i32 @dl_iterate_phdr(ptr noundef nonnull @visit, ptr noundef nonnull %0) #14
  ret void
}
declare ptr @__errno_location() local_unnamed_addr #3
define internal fastcc zeroext i1 @protect(i32 noundef range(i32 1, 4) %0) unnamed_addr #2 {
  %2 = tail call i32 @mprotect(ptr noundef nonnull @cache, i32 noundef 53248, i32 noundef %0) #14
  %3 = icmp eq i32 %2, 0
  ret i1 %3
}
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1
define hidden void @__palisade_cfi_check(ptr noundef %0, ptr noundef %1) #2 {
  tail call void asm sideeffect "", "{r3},{r4},{r5},{r6},{r7},{r8},{r9},{r10},{r11}"(i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0) #12, !srcloc !4
  %3 = tail call fastcc zeroext i1 @judge(ptr noundef %0, ptr noundef %1, i1 noundef zeroext true) #13
  ret void
}
define internal fastcc noundef zeroext i1 @judge(ptr noundef %0, ptr noundef %1, i1 noundef zeroext %2) unnamed_addr #2 {
  %4 = alloca ptr, align 4
  %5 = alloca %struct.place, align 4
  %6 = load i32, ptr %1, align 4
  %7 = getelementptr inbounds i8, ptr %1, i32 %6
  %8 = ptrtoint ptr %0 to i32
  %9 = ptrtoint ptr %7 to i32
  %10 = mul i32 %9, 31
  %11 = add i32 %10, %8
  %12 = mul i32 %11, -1640531535
  %13 = lshr i32 %12, 20
  %14 = getelementptr inbounds nuw %struct.row, ptr @cache, i32 %13
  br label %15
15:
  %16 = phi i32 [ 0, %3 ], [ %30, %29 ]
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
  br label %15, !llvm.loop !5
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
  br i1 %44, label %151, label %45
45:
  %46 = tail call i32 @dl_iterate_phdr(ptr noundef nonnull @count_unloads, ptr noundef null) #14
  %47 = icmp eq i32 %43, %46
  br i1 %47, label %151, label %48
48:
  %49 = phi ptr [ %17, %45 ], [ %17, %31 ], [ %17, %33 ], [ %17, %37 ], [ null, %15 ]
  %50 = getelementptr inbounds nuw i8, ptr %1, i32 12
  %51 = load i32, ptr %50, align 4
  %52 = icmp ne i32 %51, 0
  %53 = and i1 %2, %52
  br i1 %53, label %54, label %58
54:
  %55 = getelementptr inbounds i8, ptr %50, i32 %51
  %56 = load atomic i8, ptr %55 monotonic, align 1, !range !7, !noundef !8
  %57 = trunc nuw i8 %56 to i1
  br i1 %57, label %151, label %58
58:
  %59 = tail call ptr @__errno_location() #14
  %60 = load i32, ptr %59, align 4
  call void @llvm.lifetime.start.p0(ptr nonnull %5) #12
  call fastcc void @locate(ptr noundef %5, ptr noundef %0) #13
  %61 = getelementptr inbounds nuw i8, ptr %5, i32 12
  br label %62
62:
  %63 = phi ptr [ %7, %58 ], [ %73, %72 ]
  %64 = load i32, ptr %61, align 4
  %65 = icmp eq i32 %64, 0
  br i1 %65, label %113, label %66
66:
  %67 = call fastcc zeroext i1 @allows(ptr noundef nonnull %63, ptr noundef %5) #13
  br i1 %67, label %74, label %68
68:
  %69 = getelementptr inbounds nuw i8, ptr %63, i32 32
  %70 = load i32, ptr %69, align 8
  %71 = icmp eq i32 %70, 0
  br i1 %71, label %113, label %72
72:
  %73 = getelementptr inbounds i8, ptr %69, i32 %70
  br label %62, !llvm.loop !9
74:
  %75 = icmp eq ptr %49, null
  br i1 %75, label %149, label %76
76:
  %77 = atomicrmw xchg ptr @is_updating, i8 1 acquire, align 1
  %78 = trunc i8 %77 to i1
  br i1 %78, label %149, label %79
79:
  %80 = load i32, ptr %5, align 4
  %81 = load ptr, ptr %49, align 4
  %82 = icmp eq ptr %81, null
  br i1 %82, label %90, label %83
83:
  %84 = inttoptr i32 %80 to ptr
  %85 = icmp eq ptr %81, %84
  br i1 %85, label %86, label %112
86:
  %87 = getelementptr inbounds nuw i8, ptr %49, i32 4
  %88 = load ptr, ptr %87, align 4
  %89 = icmp eq ptr %88, %7
  br i1 %89, label %90, label %112
90:
  %91 = call fastcc zeroext i1 @protect(i32 noundef 3) #13
  br i1 %91, label %92, label %112
92:
  %93 = getelementptr inbounds nuw i8, ptr %5, i32 4
  %94 = load i32, ptr %93, align 4
  %95 = load i32, ptr getelementptr inbounds nuw (i8, ptr @cache, i32 49248), align 32
  %96 = icmp ugt i32 %94, %95
  br i1 %96, label %97, label %101
97:
  %98 = getelementptr inbounds nuw i8, ptr %49, i32 4
  store ptr %7, ptr %98, align 4
  %99 = getelementptr inbounds nuw i8, ptr %5, i32 8
  %100 = load i32, ptr %99, align 4
  br label %108
101:
  %102 = getelementptr inbounds nuw i8, ptr %5, i32 8
  %103 = load i32, ptr %102, align 4
  %104 = load i32, ptr getelementptr inbounds nuw (i8, ptr @cache, i32 49252), align 4
  %105 = icmp eq i32 %103, %104
  %106 = getelementptr inbounds nuw i8, ptr %49, i32 4
  store ptr %7, ptr %106, align 4
  %107 = select i1 %105, i32 0, i32 %103
  br label %108
108:
  %109 = phi i32 [ %107, %101 ], [ %100, %97 ]
  %110 = getelementptr inbounds nuw i8, ptr %49, i32 8
  store atomic i32 %109, ptr %110 monotonic, align 4
  store atomic i32 %80, ptr %49 release, align 4
  %111 = call fastcc zeroext i1 @protect(i32 noundef 1) #13
  br label %112
112:
  store atomic i8 0, ptr @is_updating release, align 1
  br label %149
113:
  br i1 %2, label %114, label %149
114:
  %115 = load i32, ptr %50, align 4
  %116 = icmp eq i32 %115, 0
  br i1 %116, label %121, label %117
117:
  %118 = getelementptr inbounds i8, ptr %50, i32 %115
  %119 = atomicrmw xchg ptr %118, i8 1 monotonic, align 1
  %120 = trunc i8 %119 to i1
  br i1 %120, label %149, label %121
121:
  %122 = load i32, ptr %1, align 4
  %123 = getelementptr inbounds i8, ptr %1, i32 %122
  call void @llvm.lifetime.start.p0(ptr nonnull %4) #12
  %124 = load i32, ptr %5, align 4
  %125 = inttoptr i32 %124 to ptr
  store ptr %125, ptr %4, align 4
  %126 = call fastcc ptr @identify(ptr noundef nonnull readonly %5, ptr noundef %4) #13
  %127 = load i32, ptr %5, align 4
  %128 = load ptr, ptr %4, align 4
  %129 = ptrtoint ptr %128 to i32
  %130 = sub i32 %127, %129
  %131 = getelementptr inbounds nuw i8, ptr %1, i32 4
  %132 = load i32, ptr %131, align 4
  %133 = getelementptr inbounds i8, ptr %131, i32 %132
  %134 = getelementptr inbounds nuw i8, ptr %1, i32 8
  %135 = load i32, ptr %134, align 4
  %136 = getelementptr inbounds i8, ptr %134, i32 %135
  %137 = getelementptr inbounds nuw i8, ptr %1, i32 16
  %138 = load i32, ptr %137, align 4
  %139 = getelementptr inbounds nuw i8, ptr %123, i32 24
  %140 = load i32, ptr %139, align 4
  %141 = getelementptr inbounds i8, ptr %139, i32 %140
  %142 = icmp eq i32 %127, %129
  %143 = select i1 %142, ptr @.str.6, ptr @.str.5
  %144 = call i32 (i32, ptr, ...) @dprintf(i32 noundef 2, ptr noundef nonnull @.str.4, ptr noundef nonnull %133, ptr noundef nonnull %136, i32 noundef %138, ptr noundef nonnull %141, ptr noundef %126, ptr noundef nonnull %143, i32 noundef %130, i32 noundef %127) #14
  %145 = load i32, ptr %50, align 4
  %146 = icmp eq i32 %145, 0
  br i1 %146, label %147, label %148
147:
  call void @abort() #15
  unreachable
148:
  call void @llvm.lifetime.end.p0(ptr nonnull %4) #12
  br label %149
149:
  %150 = phi i1 [ false, %113 ], [ true, %112 ], [ true, %74 ], [ true, %76 ], [ false, %117 ], [ false, %148 ]
  store i32 %60, ptr %59, align 4
  call void @llvm.lifetime.end.p0(ptr nonnull %5) #12
  br label %151
151:
  %152 = phi i1 [ %150, %149 ], [ true, %54 ], [ true, %45 ], [ true, %41 ]
  ret i1 %152
}
define hidden noundef zeroext i1 @__palisade_cfi_ask(ptr noundef %0, ptr noundef %1, i32 noundef %2) local_unnamed_addr #2 section "guards" {
  %4 = icmp eq i32 %2, 0
  br i1 %4, label %5, label %7
5:
  %6 = tail call zeroext i1 @__palisade_cfi_judge(ptr noundef %0, ptr noundef %1) #13
  br label %7
7:
  %8 = phi i1 [ true, %3 ], [ %6, %5 ]
  ret i1 %8
}
define internal noundef zeroext i1 @__palisade_cfi_judge(ptr noundef %0, ptr noundef %1) #2 section "guards" {
  %3 = getelementptr inbounds nuw i8, ptr %1, i32 12
  %4 = load i32, ptr %3, align 4
  %5 = icmp ne i32 %4, 0
  %6 = icmp ne ptr %0, null
  %7 = and i1 %6, %5
  tail call void asm sideeffect "", "{r3},{r4},{r5},{r6},{r7},{r8},{r9},{r10},{r11}"(i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0) #12, !srcloc !10
  %8 = tail call fastcc zeroext i1 @judge(ptr noundef %0, ptr noundef %1, i1 noundef zeroext %7) #13
  %9 = select i1 %8, i1 true, i1 %7
  br i1 %9, label %11, label %10
10:
  store volatile ptr %0, ptr @refused_pointer, align 4
  store volatile ptr %1, ptr @refused_site, align 4
  br label %11
11:
  ret i1 %9
}
define hidden void @__palisade_cfi_fail() local_unnamed_addr #2 section "guards" {
  %1 = load volatile ptr, ptr @refused_site, align 4
  %2 = icmp eq ptr %1, null
  br i1 %2, label %7, label %3
3:
  %4 = load volatile ptr, ptr @refused_pointer, align 4
  %5 = load volatile ptr, ptr @refused_site, align 4
  %6 = tail call fastcc zeroext i1 @judge(ptr noundef %4, ptr noundef %5, i1 noundef zeroext true) #13
  br label %7
7:
  ret void
}
declare i32 @dl_iterate_phdr(ptr noundef, ptr noundef) local_unnamed_addr #3
define internal i32 @visit(ptr noundef readonly captures(none) %0, i32 %1, ptr noundef captures(none) initializes((8, 12), (16, 28)) %2) #4 {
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
  store i32 0, ptr %12, align 4
  %13 = getelementptr inbounds nuw i8, ptr %2, i32 20
  store ptr null, ptr %13, align 4
  %14 = getelementptr inbounds nuw i8, ptr %2, i32 24
  store ptr null, ptr %14, align 4
  %15 = getelementptr inbounds nuw i8, ptr %0, i32 8
  %16 = load ptr, ptr %15, align 8
  %17 = getelementptr inbounds nuw i8, ptr %0, i32 12
  %18 = load i16, ptr %17, align 4
  %19 = zext i16 %18 to i32
  %20 = getelementptr inbounds nuw i8, ptr %2, i32 12
  br label %21
21:
  %22 = phi i32 [ 0, %3 ], [ %67, %101 ]
  %23 = phi i32 [ %19, %3 ], [ %102, %101 ]
  %24 = phi ptr [ %16, %3 ], [ %103, %101 ]
  %25 = icmp eq i32 %23, 0
  br i1 %25, label %26, label %28
26:
  %27 = load i32, ptr %20, align 4
  ret i32 %27
28:
  %29 = load i32, ptr %0, align 8
  %30 = getelementptr inbounds nuw i8, ptr %24, i32 8
  %31 = load i32, ptr %30, align 4
  %32 = add i32 %31, %29
  %33 = getelementptr inbounds nuw i8, ptr %24, i32 20
  %34 = load i32, ptr %33, align 4
  %35 = add i32 %32, %34
  %36 = load i32, ptr %24, align 4
  %37 = icmp eq i32 %36, 1685382480
  br i1 %37, label %38, label %41
38:
  %39 = inttoptr i32 %32 to ptr
  store ptr %39, ptr %14, align 4
  %40 = load i32, ptr %24, align 4
  br label %41
41:
  %42 = phi i32 [ %40, %38 ], [ %36, %28 ]
  %43 = icmp eq i32 %42, 1685382482
  br i1 %43, label %44, label %47
44:
  %45 = or i32 %22, 1
  store i32 %45, ptr %12, align 4
  %46 = load i32, ptr %24, align 4
  br label %47
47:
  %48 = phi i32 [ %46, %44 ], [ %42, %41 ]
  %49 = phi i32 [ %45, %44 ], [ %22, %41 ]
  %50 = load i32, ptr %2, align 4
  %51 = sub i32 %50, %32
  %52 = load i32, ptr %33, align 4
  %53 = icmp ult i32 %51, %52
  br i1 %53, label %54, label %65
54:
  %55 = icmp eq i32 %48, 1
  br i1 %55, label %56, label %60
56:
  %57 = getelementptr inbounds nuw i8, ptr %24, i32 24
  %58 = load i32, ptr %57, align 4
  store i32 %58, ptr %20, align 4
  %59 = load i32, ptr %24, align 4
  br label %60
60:
  %61 = phi i32 [ %59, %56 ], [ %48, %54 ]
  %62 = icmp eq i32 %61, 1685382482
  br i1 %62, label %63, label %65
63:
  store i32 2, ptr %12, align 4
  %64 = load i32, ptr %24, align 4
  br label %65
65:
  %66 = phi i32 [ %61, %60 ], [ %64, %63 ], [ %48, %47 ]
  %67 = phi i32 [ %49, %60 ], [ 2, %63 ], [ %49, %47 ]
  %68 = icmp eq i32 %66, 4
  br i1 %68, label %69, label %101
69:
  %70 = getelementptr inbounds nuw i8, ptr %24, i32 28
  %71 = load i32, ptr %70, align 4
  %72 = icmp eq i32 %71, 4
  br i1 %72, label %73, label %101
73:
  %74 = phi i32 [ %100, %90 ], [ %32, %69 ]
  %75 = add i32 %74, 28
  %76 = icmp ugt i32 %75, %35
  br i1 %76, label %101, label %77
77:
  %78 = inttoptr i32 %74 to ptr
  %79 = getelementptr inbounds nuw i8, ptr %78, i32 8
  %80 = load i32, ptr %79, align 4
  %81 = icmp eq i32 %80, 826885699
  br i1 %81, label %82, label %90
82:
  %83 = getelementptr inbounds nuw i8, ptr %78, i32 12
  %84 = load i32, ptr %83, align 4
  %85 = icmp eq i32 %84, 1768710480
  br i1 %85, label %86, label %90
86:
  %87 = getelementptr inbounds nuw i8, ptr %78, i32 24
  %88 = load i32, ptr %87, align 4
  %89 = getelementptr inbounds i8, ptr %87, i32 %88
  store ptr %89, ptr %13, align 4
  br label %90
90:
  %91 = load i32, ptr %78, align 4
  %92 = add i32 %91, 3
  %93 = and i32 %92, -4
  %94 = getelementptr inbounds nuw i8, ptr %78, i32 4
  %95 = load i32, ptr %94, align 4
  %96 = add i32 %95, 3
  %97 = and i32 %96, -4
  %98 = add i32 %74, 12
  %99 = add i32 %98, %93
  %100 = add i32 %99, %97
  br label %73, !llvm.loop !11
101:
  %102 = add nsw i32 %23, -1
  %103 = getelementptr inbounds nuw i8, ptr %24, i32 32
  br label %21, !llvm.loop !12
}
declare i32 @mprotect(ptr noundef, i32 noundef, i32 noundef) local_unnamed_addr #3
define internal fastcc zeroext i1 @allows(ptr noundef readonly captures(none) %0, ptr noundef nonnull readonly captures(none) %1) unnamed_addr #2 {
  %3 = getelementptr inbounds nuw i8, ptr %1, i32 20
  %4 = load ptr, ptr %3, align 4
  %5 = icmp eq ptr %4, null
  br i1 %5, label %54, label %6
6:
  %7 = load i32, ptr %1, align 4
  %8 = ptrtoint ptr %4 to i32
  %9 = sub i32 %7, %8
  %10 = tail call fastcc ptr @nearest_member(ptr noundef %1) #13
  %11 = getelementptr inbounds nuw i8, ptr %4, i32 16
  %12 = getelementptr inbounds nuw i8, ptr %0, i32 8
  %13 = getelementptr inbounds nuw i8, ptr %0, i32 16
  %14 = getelementptr inbounds nuw i8, ptr %0, i32 36
  br label %15
15:
  %16 = phi ptr [ %10, %6 ], [ %40, %39 ]
  %17 = icmp eq ptr %16, null
  %18 = icmp ult ptr %16, %11
  %19 = select i1 %17, i1 true, i1 %18
  br i1 %19, label %41, label %20
20:
  %21 = load i32, ptr %16, align 8
  %22 = icmp eq i32 %21, %9
  br i1 %22, label %23, label %41
23:
  %24 = getelementptr inbounds nuw i8, ptr %16, i32 8
  %25 = load i64, ptr %24, align 8
  %26 = load i64, ptr %0, align 8
  %27 = icmp eq i64 %25, %26
  br i1 %27, label %108, label %28
28:
  %29 = load i64, ptr %12, align 8
  %30 = icmp eq i64 %25, %29
  br i1 %30, label %108, label %31
31:
  %32 = load i64, ptr %13, align 8
  %33 = icmp eq i64 %25, %32
  br i1 %33, label %108, label %34
34:
  %35 = icmp eq i64 %25, 2
  br i1 %35, label %36, label %39
36:
  %37 = load i16, ptr %14, align 4
  %38 = icmp ult i16 %37, 2
  br i1 %38, label %108, label %39
39:
  %40 = getelementptr inbounds i8, ptr %16, i32 -16
  br label %15, !llvm.loop !13
41:
  %42 = load i32, ptr %4, align 8
  %43 = getelementptr inbounds nuw %struct.member, ptr %11, i32 %42
  %44 = getelementptr inbounds nuw i8, ptr %4, i32 4
  %45 = load i32, ptr %44, align 4
  %46 = tail call fastcc ptr @search(ptr noundef %43, i32 noundef %45, i32 noundef 8, i32 noundef %9) #13
  %47 = icmp eq ptr %46, null
  br i1 %47, label %54, label %48
48:
  %49 = load i32, ptr %46, align 4
  %50 = sub nsw i32 %9, %49
  %51 = getelementptr inbounds nuw i8, ptr %46, i32 4
  %52 = load i32, ptr %51, align 4
  %53 = icmp ult i32 %50, %52
  br i1 %53, label %108, label %54
54:
  %55 = getelementptr inbounds nuw i8, ptr %0, i32 38
  %56 = load i16, ptr %55, align 2
  %57 = icmp eq i16 %56, 0
  br i1 %57, label %58, label %108
58:
  %59 = getelementptr inbounds nuw i8, ptr %0, i32 36
  %60 = load i16, ptr %59, align 4
  %61 = icmp ult i16 %60, 2
  br i1 %61, label %62, label %104
62:
  %63 = getelementptr inbounds nuw i8, ptr %1, i32 12
  %64 = load i32, ptr %63, align 4
  %65 = and i32 %64, 1
  %66 = icmp eq i32 %65, 0
  br i1 %66, label %108, label %67
67:
  %68 = getelementptr inbounds nuw i8, ptr %1, i32 24
  %69 = load ptr, ptr %68, align 4
  %70 = icmp eq ptr %69, null
  br i1 %70, label %108, label %71
71:
  %72 = load i32, ptr %69, align 4
  %73 = icmp eq i32 %72, 990059265
  br i1 %73, label %74, label %108
74:
  %75 = load i32, ptr %1, align 4
  %76 = ptrtoint ptr %69 to i32
  %77 = sub i32 %75, %76
  %78 = getelementptr inbounds nuw i8, ptr %69, i32 12
  %79 = getelementptr inbounds nuw i8, ptr %69, i32 8
  %80 = load i32, ptr %79, align 4
  %81 = tail call fastcc ptr @search(ptr noundef %78, i32 noundef %80, i32 noundef 8, i32 noundef %77) #13
  %82 = icmp eq ptr %81, null
  br i1 %82, label %108, label %83
83:
  %84 = load i32, ptr %81, align 4
  %85 = icmp eq i32 %84, %77
  br i1 %85, label %108, label %86
86:
  %87 = getelementptr inbounds nuw i8, ptr %81, i32 4
  %88 = load i32, ptr %87, align 4
  %89 = getelementptr inbounds i8, ptr %69, i32 %88
  %90 = sub nsw i32 %77, %84
  %91 = getelementptr inbounds nuw i8, ptr %89, i32 12
  %92 = load i32, ptr %91, align 4
  %93 = icmp ult i32 %90, %92
  br i1 %93, label %94, label %108
94:
  %95 = and i32 %75, 7
  %96 = icmp eq i32 %95, 0
  br i1 %96, label %97, label %108
97:
  %98 = inttoptr i32 %75 to ptr
  %99 = load i32, ptr %98, align 4
  %100 = and i32 %99, 65535
  %101 = icmp eq i32 %100, 9727
  %102 = icmp eq i32 %99, -98693133
  %103 = or i1 %102, %101
  br label %108
104:
  %105 = load i32, ptr %1, align 4
  %106 = inttoptr i32 %105 to ptr
  %107 = tail call fastcc zeroext i1 @is_vtable_or_slot(ptr noundef %106, ptr noundef nonnull %0) #13
  br label %108
108:
  %109 = phi i1 [ %103, %97 ], [ false, %54 ], [ %107, %104 ], [ false, %62 ], [ true, %67 ], [ true, %71 ], [ true, %74 ], [ true, %83 ], [ true, %86 ], [ false, %94 ], [ false, %48 ], [ true, %23 ], [ true, %36 ], [ true, %31 ], [ true, %28 ]
  ret i1 %109
}
define internal i32 @count_unloads(ptr noundef readonly captures(none) %0, i32 %1, ptr readnone captures(none) %2) #5 {
  %4 = getelementptr inbounds nuw i8, ptr %0, i32 24
  %5 = load i64, ptr %4, align 8
  %6 = trunc i64 %5 to i32
  %7 = add i32 %6, 1
  ret i32 %7
}
define internal fastcc ptr @nearest_member(ptr noundef nonnull readonly captures(none) %0) unnamed_addr #6 {
  %2 = getelementptr inbounds nuw i8, ptr %0, i32 20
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
define internal fastcc ptr @search(ptr noundef nonnull readonly captures(ret: address, provenance) %0, i32 noundef %1, i32 noundef range(i32 8, 17) %2, i32 noundef %3) unnamed_addr #7 {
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
  br label %5, !llvm.loop !14
}
define internal fastcc zeroext i1 @is_vtable_or_slot(ptr noundef %0, ptr noundef readonly captures(none) %1) unnamed_addr #2 section "classes" {
  %3 = getelementptr inbounds nuw i8, ptr %1, i32 36
  %4 = load i16, ptr %3, align 4
  switch i16 %4, label %39 [
    i16 2, label %7
    i16 3, label %5
  ]
5:
  %6 = tail call fastcc zeroext i1 @leads_to_code(ptr noundef %0) #13
  br label %39
7:
  %8 = tail call fastcc ptr @dynamic_type(ptr noundef %0) #13
  %9 = icmp eq ptr %8, null
  br i1 %9, label %19, label %10
10:
  %11 = getelementptr inbounds nuw i8, ptr %1, i32 28
  %12 = load i32, ptr %11, align 4
  %13 = getelementptr inbounds i8, ptr %11, i32 %12
  %14 = getelementptr inbounds i8, ptr %0, i32 -8
  %15 = load ptr, ptr %14, align 4
  %16 = ptrtoint ptr %15 to i32
  %17 = sub nsw i32 0, %16
  %18 = tail call fastcc zeroext i1 @has_base(ptr noundef nonnull %8, ptr noundef nonnull %13, i32 noundef %17) #13
  br label %39
19:
  %20 = getelementptr inbounds i8, ptr %0, i32 -8
  %21 = tail call fastcc zeroext i1 @is_constant(ptr noundef nonnull %20) #13
  br i1 %21, label %22, label %39
22:
  %23 = tail call fastcc zeroext i1 @is_constant(ptr noundef nonnull %0) #13
  br i1 %23, label %24, label %39
24:
  %25 = getelementptr inbounds i8, ptr %0, i32 -4
  %26 = load ptr, ptr %25, align 4
  %27 = icmp eq ptr %26, null
  br i1 %27, label %28, label %39
28:
  %29 = load ptr, ptr %20, align 4
  %30 = icmp slt ptr %29, inttoptr (i32 1 to ptr)
  br i1 %30, label %31, label %39
31:
  %32 = tail call fastcc zeroext i1 @leads_to_code(ptr noundef nonnull %0) #13
  br i1 %32, label %39, label %33
33:
  %34 = load ptr, ptr %0, align 4
  %35 = icmp eq ptr %34, null
  br i1 %35, label %36, label %39
36:
  %37 = getelementptr inbounds nuw i8, ptr %0, i32 8
  %38 = tail call fastcc zeroext i1 @leads_to_code(ptr noundef nonnull %37) #13
  br label %39
39:
  %40 = phi i1 [ %6, %5 ], [ false, %2 ], [ %18, %10 ], [ false, %28 ], [ false, %24 ], [ false, %22 ], [ false, %19 ], [ true, %31 ], [ false, %33 ], [ %38, %36 ]
  ret i1 %40
}
define internal fastcc zeroext i1 @leads_to_code(ptr noundef %0) unnamed_addr #2 section "classes" {
  %2 = alloca %struct.place, align 4
  call void @llvm.lifetime.start.p0(ptr nonnull %2) #12
  %3 = tail call fastcc zeroext i1 @is_constant(ptr noundef %0) #13
  br i1 %3, label %4, label %10
4:
  %5 = load ptr, ptr %0, align 4
  call fastcc void @locate(ptr noundef %2, ptr noundef %5) #13
  %6 = getelementptr inbounds nuw i8, ptr %2, i32 12
  %7 = load i32, ptr %6, align 4
  %8 = and i32 %7, 1
  %9 = icmp ne i32 %8, 0
  br label %10
10:
  %11 = phi i1 [ false, %1 ], [ %9, %4 ]
  call void @llvm.lifetime.end.p0(ptr nonnull %2) #12
  ret i1 %11
}
define internal fastcc ptr @dynamic_type(ptr noundef %0) unnamed_addr #2 section "classes" {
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
  br i1 %20, label %4, label %37, !llvm.loop !15
22:
  call void @llvm.lifetime.start.p0(ptr nonnull %3) #12
  %23 = getelementptr inbounds nuw i8, ptr %5, i32 4
  %24 = load ptr, ptr %23, align 4
  call fastcc void @locate(ptr noundef %3, ptr noundef %24) #13
  %25 = getelementptr inbounds nuw i8, ptr %3, i32 12
  %26 = load i32, ptr %25, align 4
  %27 = icmp eq i32 %26, 0
  br i1 %27, label %35, label %28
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
define internal fastcc noundef zeroext i1 @has_base(ptr noundef readonly captures(none) %0, ptr noundef readonly captures(none) %1, i32 noundef %2) unnamed_addr #8 section "classes" {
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
  br i1 %37, label %39, label %23, !llvm.loop !16
39:
  %40 = phi i1 [ %25, %23 ], [ false, %16 ], [ %25, %26 ], [ true, %6 ]
  ret i1 %40
}
define internal fastcc noundef zeroext i1 @is_constant(ptr noundef %0) unnamed_addr #2 section "classes" {
  %2 = alloca %struct.place, align 4
  call void @llvm.lifetime.start.p0(ptr nonnull %2) #12
  call fastcc void @locate(ptr noundef %2, ptr noundef %0) #13
  %3 = getelementptr inbounds nuw i8, ptr %2, i32 12
  %4 = load i32, ptr %3, align 4
  %5 = icmp eq i32 %4, 0
  br i1 %5, label %17, label %6
6:
  %7 = and i32 %4, 2
  %8 = icmp eq i32 %7, 0
  %9 = getelementptr inbounds nuw i8, ptr %2, i32 16
  %10 = load i32, ptr %9, align 4
  %11 = icmp ne i32 %10, 1
  %12 = select i1 %8, i1 true, i1 %11
  br i1 %12, label %13, label %17
13:
  %14 = ptrtoint ptr %0 to i32
  %15 = and i32 %14, 3
  %16 = icmp eq i32 %15, 0
  br label %17
17:
  %18 = phi i1 [ false, %6 ], [ false, %1 ], [ %16, %13 ]
  call void @llvm.lifetime.end.p0(ptr nonnull %2) #12
  ret i1 %18
}
define internal fastcc zeroext i1 @is_named(ptr noundef readonly captures(none) %0, ptr noundef readonly captures(none) %1) unnamed_addr #9 section "classes" {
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
  br label %9, !llvm.loop !17
20:
  %21 = icmp eq i8 %12, %14
  %22 = icmp eq i8 %12, 42
  %23 = or i1 %22, %21
  ret i1 %23
}
define internal fastcc zeroext i1 @has_only_base(ptr noundef readonly captures(none) %0) unnamed_addr #9 section "classes" {
  %2 = tail call fastcc zeroext i1 @is_named(ptr noundef %0, ptr noundef nonnull @.str.1) #13
  br i1 %2, label %5, label %3
3:
  %4 = tail call fastcc zeroext i1 @is_named(ptr noundef %0, ptr noundef nonnull @.str.2) #13
  br label %5
5:
  %6 = phi i1 [ true, %1 ], [ %4, %3 ]
  ret i1 %6
}
define internal fastcc ptr @identify(ptr noundef nonnull readonly captures(none) %0, ptr noundef nonnull captures(none) %1) unnamed_addr #2 {
  %3 = alloca %struct.symbol, align 4
  %4 = getelementptr inbounds nuw i8, ptr %0, i32 12
  %5 = load i32, ptr %4, align 4
  %6 = icmp eq i32 %5, 0
  br i1 %6, label %7, label %11
7:
  %8 = load ptr, ptr %1, align 4
  %9 = icmp eq ptr %8, null
  %10 = select i1 %9, ptr @.str.8, ptr @.str.7
  br label %91
11:
  %12 = tail call fastcc ptr @nearest_member(ptr noundef %0) #13
  %13 = icmp eq ptr %12, null
  br i1 %13, label %48, label %14
14:
  %15 = getelementptr inbounds nuw i8, ptr %12, i32 4
  %16 = load i32, ptr %15, align 4
  %17 = icmp eq i32 %16, 0
  br i1 %17, label %48, label %18
18:
  %19 = getelementptr inbounds nuw i8, ptr %0, i32 20
  %20 = load ptr, ptr %19, align 4
  %21 = getelementptr inbounds nuw i8, ptr %20, i32 16
  %22 = and i32 %5, 1
  %23 = icmp eq i32 %22, 0
  br label %24
24:
  %25 = phi ptr [ %12, %18 ], [ %28, %27 ]
  %26 = icmp ugt ptr %25, %21
  br i1 %26, label %27, label %35
27:
  %28 = getelementptr inbounds i8, ptr %25, i32 -16
  %29 = getelementptr inbounds i8, ptr %25, i32 -12
  %30 = load i32, ptr %29, align 4
  %31 = getelementptr inbounds nuw i8, ptr %25, i32 4
  %32 = load i32, ptr %31, align 4
  %33 = icmp eq i32 %30, %32
  %34 = and i1 %23, %33
  br i1 %34, label %24, label %35, !llvm.loop !18
35:
  %36 = load i32, ptr %25, align 8
  %37 = getelementptr inbounds i8, ptr %20, i32 %36
  %38 = load ptr, ptr %1, align 4
  %39 = icmp eq ptr %37, %38
  br i1 %39, label %44, label %40
40:
  %41 = getelementptr inbounds nuw i8, ptr %25, i32 8
  %42 = load i64, ptr %41, align 8
  %43 = icmp eq i64 %42, 1
  br i1 %43, label %44, label %48
44:
  store ptr %37, ptr %1, align 4
  %45 = getelementptr inbounds nuw i8, ptr %25, i32 4
  %46 = load i32, ptr %45, align 4
  %47 = getelementptr inbounds i8, ptr %20, i32 %46
  br label %91
48:
  call void @llvm.lifetime.start.p0(ptr nonnull %3) #12
  %49 = load ptr, ptr %1, align 4
  %50 = tail call fastcc ptr @dynamic_type(ptr noundef %49) #13
  %51 = icmp eq ptr %50, null
  br i1 %51, label %52, label %71
52:
  %53 = icmp eq ptr @dladdr, null
  br i1 %53, label %62, label %54
54:
  %55 = load ptr, ptr %1, align 4
  %56 = call i32 @dladdr(ptr noundef %55, ptr noundef nonnull %3) #14
  %57 = icmp ne i32 %56, 0
  %58 = getelementptr inbounds nuw i8, ptr %3, i32 8
  %59 = load ptr, ptr %58, align 4
  %60 = icmp ne ptr %59, null
  %61 = select i1 %57, i1 %60, i1 false
  br i1 %61, label %67, label %62
62:
  %63 = load i32, ptr %4, align 4
  %64 = and i32 %63, 1
  %65 = icmp eq i32 %64, 0
  %66 = select i1 %65, ptr @.str.10, ptr @.str.9
  br label %89
67:
  %68 = getelementptr inbounds nuw i8, ptr %3, i32 12
  %69 = load ptr, ptr %68, align 4
  store ptr %69, ptr %1, align 4
  %70 = icmp eq ptr @__cxa_demangle, null
  br i1 %70, label %84, label %76
71:
  %72 = getelementptr inbounds nuw i8, ptr %50, i32 4
  %73 = load ptr, ptr %72, align 4
  %74 = getelementptr inbounds nuw i8, ptr %3, i32 8
  store ptr %73, ptr %74, align 4
  %75 = icmp eq ptr @__cxa_demangle, null
  br i1 %75, label %84, label %79
76:
  %77 = load i8, ptr %59, align 1
  %78 = icmp eq i8 %77, 95
  br i1 %78, label %79, label %84
79:
  %80 = phi ptr [ %73, %71 ], [ %59, %76 ]
  %81 = getelementptr inbounds nuw i8, ptr %3, i32 8
  %82 = call ptr @__cxa_demangle(ptr noundef %80, ptr noundef null, ptr noundef null, ptr noundef null) #14
  %83 = load ptr, ptr %81, align 4
  br label %84
84:
  %85 = phi ptr [ %83, %79 ], [ %59, %76 ], [ %59, %67 ], [ %73, %71 ]
  %86 = phi ptr [ %82, %79 ], [ null, %76 ], [ null, %67 ], [ null, %71 ]
  %87 = icmp eq ptr %86, null
  %88 = select i1 %87, ptr %85, ptr %86
  br label %89
89:
  %90 = phi ptr [ %88, %84 ], [ %66, %62 ]
  call void @llvm.lifetime.end.p0(ptr nonnull %3) #12
  br label %91
91:
  %92 = phi ptr [ %10, %7 ], [ %90, %89 ], [ %47, %44 ]
  ret ptr %92
}
declare i32 @dprintf(i32 noundef, ptr noundef, ...) local_unnamed_addr #3
declare void @abort() local_unnamed_addr #10
declare extern_weak i32 @dladdr(ptr noundef, ptr noundef) #3
declare extern_weak ptr @__cxa_demangle(ptr noundef, ptr noundef, ptr noundef, ptr noundef) #3
declare void @llvm.memset.p0.i32(ptr writeonly captures(none), i8, i32, i1 immarg) #11
attributes #0 = { minsize nounwind optsize uwtable "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { minsize noinline nounwind optsize uwtable "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { minsize optsize "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #4 = { minsize nofree norecurse nosync nounwind optsize memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #5 = { minsize mustprogress nofree norecurse nosync nounwind optsize willreturn memory(argmem: read) uwtable "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #6 = { minsize nofree norecurse nosync nounwind optsize memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #7 = { minsize nofree noinline norecurse nosync nounwind optsize memory(argmem: read) uwtable "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #8 = { minsize nofree noinline nosync nounwind optsize memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #9 = { minsize nofree noinline norecurse nosync nounwind optsize memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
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
!4 = !{i64 2147561376}
!5 = distinct !{!5, !6}
!6 = !{!"llvm.loop.mustprogress"}
!7 = !{i8 0, i8 2}
!8 = !{}
!9 = distinct !{!9, !6}
!10 = !{i64 2147562155}
!11 = distinct !{!11, !6}
!12 = distinct !{!12, !6}
!13 = distinct !{!13, !6}
!14 = distinct !{!14, !6}
!15 = distinct !{!15, !6}
!16 = distinct !{!16, !6}
!17 = distinct !{!17, !6}
!18 = distinct !{!18, !6}
