; Made from cfi.c by the script `generate`. Do not edit.
source_filename = "cfi.c"
%struct.anon = type { [4104 x %struct.row], i32, i32, [3896 x i8] }
%struct.row = type { ptr, ptr, i32 }
%struct.place = type { i64, i32, i32, i32, i32, ptr, ptr }
%struct.member = type { i32, i32, i64 }
%struct.anon.2 = type { ptr, i64 }
%struct.symbol = type { ptr, ptr, ptr, ptr }
@cache = internal global %struct.anon zeroinitializer, align 4096
@refused_site = internal global ptr null, align 8
@refused_pointer = internal global ptr null, align 8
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
  %1 = alloca %struct.place, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %1) #12
  call fastcc void @locate(ptr noundef %1, ptr noundef null) #13
  %2 = call ptr @__errno_location() #14
  %3 = call fastcc zeroext i1 @protect(i32 noundef 3) #13
  br i1 %3, label %4, label %7
4:
  %5 = getelementptr inbounds nuw i8, ptr %1, i64 8
  %6 = load <2 x i32>, ptr %5, align 8
  store <2 x i32> %6, ptr getelementptr inbounds nuw (i8, ptr @cache, i64 98496), align 64
  br label %7
7:
  %8 = call fastcc zeroext i1 @protect(i32 noundef 1) #13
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
declare ptr @__errno_location() local_unnamed_addr #3
define internal fastcc zeroext i1 @protect(i32 noundef range(i32 1, 4) %0) unnamed_addr #2 {
  %2 = tail call i32 @mprotect(ptr noundef nonnull @cache, i64 noundef 102400, i32 noundef %0) #14
  %3 = icmp eq i32 %2, 0
  ret i1 %3
}
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1
define hidden preserve_mostcc void @__palisade_cfi_check(ptr readnone captures(none) %0, ptr readnone captures(none) %1, ptr readnone captures(none) %2, ptr readnone captures(none) %3, ptr noundef %4, ptr noundef %5) #2 {
  tail call void asm sideeffect "", "{rax},{rbx},{rcx},{rbp},{r8},{r9},{r10},{r12},{r13},{r14},{r15},~{dirflag},~{fpsr},~{flags}"(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0) #12, !srcloc !3
  %7 = tail call fastcc zeroext i1 @judge(ptr noundef %4, ptr noundef %5, i1 noundef zeroext true) #13
  ret void
}
define internal fastcc noundef zeroext i1 @judge(ptr noundef %0, ptr noundef %1, i1 noundef zeroext %2) unnamed_addr #2 {
  %4 = alloca ptr, align 8
  %5 = alloca %struct.place, align 8
  %6 = load i32, ptr %1, align 4
  %7 = sext i32 %6 to i64
  %8 = getelementptr inbounds i8, ptr %1, i64 %7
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
  %18 = phi i64 [ 0, %3 ], [ %32, %31 ]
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
  br label %17, !llvm.loop !4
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
  br i1 %46, label %160, label %47
47:
  %48 = tail call i32 @dl_iterate_phdr(ptr noundef nonnull @count_unloads, ptr noundef null) #14
  %49 = icmp eq i32 %45, %48
  br i1 %49, label %160, label %50
50:
  %51 = phi ptr [ %19, %47 ], [ %19, %33 ], [ %19, %35 ], [ %19, %39 ], [ null, %17 ]
  %52 = getelementptr inbounds nuw i8, ptr %1, i64 12
  %53 = load i32, ptr %52, align 4
  %54 = icmp ne i32 %53, 0
  %55 = and i1 %2, %54
  br i1 %55, label %56, label %61
56:
  %57 = sext i32 %53 to i64
  %58 = getelementptr inbounds i8, ptr %52, i64 %57
  %59 = load atomic i8, ptr %58 monotonic, align 1, !range !6, !noundef !7
  %60 = trunc nuw i8 %59 to i1
  br i1 %60, label %160, label %61
61:
  %62 = tail call ptr @__errno_location() #14
  %63 = load i32, ptr %62, align 4
  call void @llvm.lifetime.start.p0(ptr nonnull %5) #12
  call fastcc void @locate(ptr noundef %5, ptr noundef %0) #13
  %64 = getelementptr inbounds nuw i8, ptr %5, i64 16
  br label %65
65:
  %66 = phi ptr [ %8, %61 ], [ %77, %75 ]
  %67 = load i32, ptr %64, align 8
  %68 = icmp eq i32 %67, 0
  br i1 %68, label %117, label %69
69:
  %70 = call fastcc zeroext i1 @allows(ptr noundef nonnull %66, ptr noundef %5) #13
  br i1 %70, label %78, label %71
71:
  %72 = getelementptr inbounds nuw i8, ptr %66, i64 32
  %73 = load i32, ptr %72, align 8
  %74 = icmp eq i32 %73, 0
  br i1 %74, label %117, label %75
75:
  %76 = sext i32 %73 to i64
  %77 = getelementptr inbounds i8, ptr %72, i64 %76
  br label %65, !llvm.loop !8
78:
  %79 = icmp eq ptr %51, null
  br i1 %79, label %158, label %80
80:
  %81 = atomicrmw xchg ptr @is_updating, i8 1 acquire, align 1
  %82 = trunc i8 %81 to i1
  br i1 %82, label %158, label %83
83:
  %84 = load i64, ptr %5, align 8
  %85 = load ptr, ptr %51, align 8
  %86 = icmp eq ptr %85, null
  br i1 %86, label %94, label %87
87:
  %88 = inttoptr i64 %84 to ptr
  %89 = icmp eq ptr %85, %88
  br i1 %89, label %90, label %116
90:
  %91 = getelementptr inbounds nuw i8, ptr %51, i64 8
  %92 = load ptr, ptr %91, align 8
  %93 = icmp eq ptr %92, %8
  br i1 %93, label %94, label %116
94:
  %95 = call fastcc zeroext i1 @protect(i32 noundef 3) #13
  br i1 %95, label %96, label %116
96:
  %97 = getelementptr inbounds nuw i8, ptr %5, i64 8
  %98 = load i32, ptr %97, align 8
  %99 = load i32, ptr getelementptr inbounds nuw (i8, ptr @cache, i64 98496), align 64
  %100 = icmp ugt i32 %98, %99
  br i1 %100, label %101, label %105
101:
  %102 = getelementptr inbounds nuw i8, ptr %51, i64 8
  store ptr %8, ptr %102, align 8
  %103 = getelementptr inbounds nuw i8, ptr %5, i64 12
  %104 = load i32, ptr %103, align 4
  br label %112
105:
  %106 = getelementptr inbounds nuw i8, ptr %5, i64 12
  %107 = load i32, ptr %106, align 4
  %108 = load i32, ptr getelementptr inbounds nuw (i8, ptr @cache, i64 98500), align 4
  %109 = icmp eq i32 %107, %108
  %110 = getelementptr inbounds nuw i8, ptr %51, i64 8
  store ptr %8, ptr %110, align 8
  %111 = select i1 %109, i32 0, i32 %107
  br label %112
112:
  %113 = phi i32 [ %111, %105 ], [ %104, %101 ]
  %114 = getelementptr inbounds nuw i8, ptr %51, i64 16
  store atomic i32 %113, ptr %114 monotonic, align 8
  store atomic i64 %84, ptr %51 release, align 8
  %115 = call fastcc zeroext i1 @protect(i32 noundef 1) #13
  br label %116
116:
  store atomic i8 0, ptr @is_updating release, align 1
  br label %158
117:
  br i1 %2, label %118, label %158
118:
  %119 = load i32, ptr %52, align 4
  %120 = icmp eq i32 %119, 0
  br i1 %120, label %126, label %121
121:
  %122 = sext i32 %119 to i64
  %123 = getelementptr inbounds i8, ptr %52, i64 %122
  %124 = atomicrmw xchg ptr %123, i8 1 monotonic, align 1
  %125 = trunc i8 %124 to i1
  br i1 %125, label %158, label %126
126:
  %127 = load i32, ptr %1, align 4
  %128 = sext i32 %127 to i64
  %129 = getelementptr inbounds i8, ptr %1, i64 %128
  call void @llvm.lifetime.start.p0(ptr nonnull %4) #12
  %130 = load i64, ptr %5, align 8
  %131 = inttoptr i64 %130 to ptr
  store ptr %131, ptr %4, align 8
  %132 = call fastcc ptr @identify(ptr noundef nonnull readonly %5, ptr noundef %4) #13
  %133 = load i64, ptr %5, align 8
  %134 = load ptr, ptr %4, align 8
  %135 = ptrtoint ptr %134 to i64
  %136 = sub i64 %133, %135
  %137 = getelementptr inbounds nuw i8, ptr %1, i64 4
  %138 = load i32, ptr %137, align 4
  %139 = sext i32 %138 to i64
  %140 = getelementptr inbounds i8, ptr %137, i64 %139
  %141 = getelementptr inbounds nuw i8, ptr %1, i64 8
  %142 = load i32, ptr %141, align 4
  %143 = sext i32 %142 to i64
  %144 = getelementptr inbounds i8, ptr %141, i64 %143
  %145 = getelementptr inbounds nuw i8, ptr %1, i64 16
  %146 = load i32, ptr %145, align 4
  %147 = getelementptr inbounds nuw i8, ptr %129, i64 24
  %148 = load i32, ptr %147, align 4
  %149 = sext i32 %148 to i64
  %150 = getelementptr inbounds i8, ptr %147, i64 %149
  %151 = icmp eq i64 %133, %135
  %152 = select i1 %151, ptr @.str.6, ptr @.str.5
  %153 = call i32 (i32, ptr, ...) @dprintf(i32 noundef 2, ptr noundef nonnull @.str.4, ptr noundef nonnull %140, ptr noundef nonnull %144, i32 noundef %146, ptr noundef nonnull %150, ptr noundef %132, ptr noundef nonnull %152, i64 noundef %136, i64 noundef %133) #14
  %154 = load i32, ptr %52, align 4
  %155 = icmp eq i32 %154, 0
  br i1 %155, label %156, label %157
156:
  call void @abort() #15
  unreachable
157:
  call void @llvm.lifetime.end.p0(ptr nonnull %4) #12
  br label %158
158:
  %159 = phi i1 [ false, %117 ], [ true, %116 ], [ true, %78 ], [ true, %80 ], [ false, %121 ], [ false, %157 ]
  store i32 %63, ptr %62, align 4
  call void @llvm.lifetime.end.p0(ptr nonnull %5) #12
  br label %160
160:
  %161 = phi i1 [ %159, %158 ], [ true, %56 ], [ true, %47 ], [ true, %43 ]
  ret i1 %161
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
  %3 = getelementptr inbounds nuw i8, ptr %1, i64 12
  %4 = load i32, ptr %3, align 4
  %5 = icmp ne i32 %4, 0
  %6 = icmp ne ptr %0, null
  %7 = and i1 %6, %5
  tail call void asm sideeffect "", "{rax},{rbx},{rcx},{rbp},{r8},{r9},{r10},{r12},{r13},{r14},{r15},~{dirflag},~{fpsr},~{flags}"(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0) #12, !srcloc !9
  %8 = tail call fastcc zeroext i1 @judge(ptr noundef %0, ptr noundef %1, i1 noundef zeroext %7) #13
  %9 = select i1 %8, i1 true, i1 %7
  br i1 %9, label %11, label %10
10:
  store volatile ptr %0, ptr @refused_pointer, align 8
  store volatile ptr %1, ptr @refused_site, align 8
  br label %11
11:
  ret i1 %9
}
define hidden void @__palisade_cfi_fail() local_unnamed_addr #2 section "guards" {
  %1 = load volatile ptr, ptr @refused_site, align 8
  %2 = icmp eq ptr %1, null
  br i1 %2, label %7, label %3
3:
  %4 = load volatile ptr, ptr @refused_pointer, align 8
  %5 = load volatile ptr, ptr @refused_site, align 8
  %6 = tail call fastcc zeroext i1 @judge(ptr noundef %4, ptr noundef %5, i1 noundef zeroext true) #13
  br label %7
7:
  ret void
}
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #4
declare i32 @dl_iterate_phdr(ptr noundef, ptr noundef) local_unnamed_addr #3
define internal i32 @visit(ptr noundef readonly captures(none) %0, i64 %1, ptr noundef captures(none) initializes((12, 16), (20, 40)) %2) #5 {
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
  %12 = getelementptr inbounds nuw i8, ptr %2, i64 20
  store i32 0, ptr %12, align 4
  %13 = getelementptr inbounds nuw i8, ptr %2, i64 24
  store ptr null, ptr %13, align 8
  %14 = getelementptr inbounds nuw i8, ptr %2, i64 32
  store ptr null, ptr %14, align 8
  %15 = getelementptr inbounds nuw i8, ptr %0, i64 16
  %16 = load ptr, ptr %15, align 8
  %17 = getelementptr inbounds nuw i8, ptr %0, i64 24
  %18 = load i16, ptr %17, align 8
  %19 = zext i16 %18 to i32
  %20 = getelementptr inbounds nuw i8, ptr %2, i64 16
  br label %21
21:
  %22 = phi i32 [ 0, %3 ], [ %67, %104 ]
  %23 = phi i32 [ %19, %3 ], [ %105, %104 ]
  %24 = phi ptr [ %16, %3 ], [ %106, %104 ]
  %25 = icmp eq i32 %23, 0
  br i1 %25, label %26, label %28
26:
  %27 = load i32, ptr %20, align 8
  ret i32 %27
28:
  %29 = load i64, ptr %0, align 8
  %30 = getelementptr inbounds nuw i8, ptr %24, i64 16
  %31 = load i64, ptr %30, align 8
  %32 = add i64 %31, %29
  %33 = getelementptr inbounds nuw i8, ptr %24, i64 40
  %34 = load i64, ptr %33, align 8
  %35 = add i64 %32, %34
  %36 = load i32, ptr %24, align 8
  %37 = icmp eq i32 %36, 1685382480
  br i1 %37, label %38, label %41
38:
  %39 = inttoptr i64 %32 to ptr
  store ptr %39, ptr %14, align 8
  %40 = load i32, ptr %24, align 8
  br label %41
41:
  %42 = phi i32 [ %40, %38 ], [ %36, %28 ]
  %43 = icmp eq i32 %42, 1685382482
  br i1 %43, label %44, label %47
44:
  %45 = or i32 %22, 1
  store i32 %45, ptr %12, align 4
  %46 = load i32, ptr %24, align 8
  br label %47
47:
  %48 = phi i32 [ %46, %44 ], [ %42, %41 ]
  %49 = phi i32 [ %45, %44 ], [ %22, %41 ]
  %50 = load i64, ptr %2, align 8
  %51 = sub i64 %50, %32
  %52 = load i64, ptr %33, align 8
  %53 = icmp ult i64 %51, %52
  br i1 %53, label %54, label %65
54:
  %55 = icmp eq i32 %48, 1
  br i1 %55, label %56, label %60
56:
  %57 = getelementptr inbounds nuw i8, ptr %24, i64 4
  %58 = load i32, ptr %57, align 4
  store i32 %58, ptr %20, align 8
  %59 = load i32, ptr %24, align 8
  br label %60
60:
  %61 = phi i32 [ %59, %56 ], [ %48, %54 ]
  %62 = icmp eq i32 %61, 1685382482
  br i1 %62, label %63, label %65
63:
  store i32 2, ptr %12, align 4
  %64 = load i32, ptr %24, align 8
  br label %65
65:
  %66 = phi i32 [ %61, %60 ], [ %64, %63 ], [ %48, %47 ]
  %67 = phi i32 [ %49, %60 ], [ 2, %63 ], [ %49, %47 ]
  %68 = icmp eq i32 %66, 4
  br i1 %68, label %69, label %104
69:
  %70 = getelementptr inbounds nuw i8, ptr %24, i64 48
  %71 = load i64, ptr %70, align 8
  %72 = icmp eq i64 %71, 4
  br i1 %72, label %73, label %104
73:
  %74 = phi i64 [ %103, %91 ], [ %32, %69 ]
  %75 = add i64 %74, 28
  %76 = icmp ugt i64 %75, %35
  br i1 %76, label %104, label %77
77:
  %78 = inttoptr i64 %74 to ptr
  %79 = getelementptr inbounds nuw i8, ptr %78, i64 8
  %80 = load i32, ptr %79, align 4
  %81 = icmp eq i32 %80, 826885699
  br i1 %81, label %82, label %91
82:
  %83 = getelementptr inbounds nuw i8, ptr %78, i64 12
  %84 = load i32, ptr %83, align 4
  %85 = icmp eq i32 %84, 1768710480
  br i1 %85, label %86, label %91
86:
  %87 = getelementptr inbounds nuw i8, ptr %78, i64 24
  %88 = load i32, ptr %87, align 4
  %89 = sext i32 %88 to i64
  %90 = getelementptr inbounds i8, ptr %87, i64 %89
  store ptr %90, ptr %13, align 8
  br label %91
91:
  %92 = load i32, ptr %78, align 4
  %93 = add i32 %92, 3
  %94 = and i32 %93, -4
  %95 = zext i32 %94 to i64
  %96 = getelementptr inbounds nuw i8, ptr %78, i64 4
  %97 = load i32, ptr %96, align 4
  %98 = add i32 %97, 3
  %99 = and i32 %98, -4
  %100 = zext i32 %99 to i64
  %101 = add i64 %74, 12
  %102 = add i64 %101, %95
  %103 = add i64 %102, %100
  br label %73, !llvm.loop !10
104:
  %105 = add nsw i32 %23, -1
  %106 = getelementptr inbounds nuw i8, ptr %24, i64 56
  br label %21, !llvm.loop !11
}
declare i32 @mprotect(ptr noundef, i64 noundef, i32 noundef) local_unnamed_addr #3
define internal fastcc zeroext i1 @allows(ptr noundef readonly captures(none) %0, ptr noundef nonnull readonly captures(none) %1) unnamed_addr #2 {
  %3 = getelementptr inbounds nuw i8, ptr %1, i64 24
  %4 = load ptr, ptr %3, align 8
  %5 = icmp eq ptr %4, null
  br i1 %5, label %59, label %6
6:
  %7 = load i64, ptr %1, align 8
  %8 = ptrtoint ptr %4 to i64
  %9 = sub i64 %7, %8
  %10 = tail call fastcc ptr @nearest_member(ptr noundef %1) #13
  %11 = getelementptr inbounds nuw i8, ptr %4, i64 16
  %12 = getelementptr inbounds nuw i8, ptr %0, i64 8
  %13 = getelementptr inbounds nuw i8, ptr %0, i64 16
  %14 = getelementptr inbounds nuw i8, ptr %0, i64 36
  br label %15
15:
  %16 = phi ptr [ %10, %6 ], [ %41, %40 ]
  %17 = icmp eq ptr %16, null
  %18 = icmp ult ptr %16, %11
  %19 = select i1 %17, i1 true, i1 %18
  br i1 %19, label %42, label %20
20:
  %21 = load i32, ptr %16, align 8
  %22 = sext i32 %21 to i64
  %23 = icmp eq i64 %9, %22
  br i1 %23, label %24, label %42
24:
  %25 = getelementptr inbounds nuw i8, ptr %16, i64 8
  %26 = load i64, ptr %25, align 8
  %27 = load i64, ptr %0, align 8
  %28 = icmp eq i64 %26, %27
  br i1 %28, label %117, label %29
29:
  %30 = load i64, ptr %12, align 8
  %31 = icmp eq i64 %26, %30
  br i1 %31, label %117, label %32
32:
  %33 = load i64, ptr %13, align 8
  %34 = icmp eq i64 %26, %33
  br i1 %34, label %117, label %35
35:
  %36 = icmp eq i64 %26, 2
  br i1 %36, label %37, label %40
37:
  %38 = load i16, ptr %14, align 4
  %39 = icmp ult i16 %38, 2
  br i1 %39, label %117, label %40
40:
  %41 = getelementptr inbounds i8, ptr %16, i64 -16
  br label %15, !llvm.loop !12
42:
  %43 = load i32, ptr %4, align 8
  %44 = zext i32 %43 to i64
  %45 = getelementptr inbounds nuw %struct.member, ptr %11, i64 %44
  %46 = getelementptr inbounds nuw i8, ptr %4, i64 4
  %47 = load i32, ptr %46, align 4
  %48 = zext i32 %47 to i64
  %49 = tail call fastcc ptr @search(ptr noundef %45, i64 noundef %48, i64 noundef 8, i64 noundef %9) #13
  %50 = icmp eq ptr %49, null
  br i1 %50, label %59, label %51
51:
  %52 = load i32, ptr %49, align 4
  %53 = sext i32 %52 to i64
  %54 = sub nsw i64 %9, %53
  %55 = getelementptr inbounds nuw i8, ptr %49, i64 4
  %56 = load i32, ptr %55, align 4
  %57 = zext i32 %56 to i64
  %58 = icmp ult i64 %54, %57
  br i1 %58, label %117, label %59
59:
  %60 = getelementptr inbounds nuw i8, ptr %0, i64 38
  %61 = load i16, ptr %60, align 2
  %62 = icmp eq i16 %61, 0
  br i1 %62, label %63, label %117
63:
  %64 = getelementptr inbounds nuw i8, ptr %0, i64 36
  %65 = load i16, ptr %64, align 4
  %66 = icmp ult i16 %65, 2
  br i1 %66, label %67, label %113
67:
  %68 = getelementptr inbounds nuw i8, ptr %1, i64 16
  %69 = load i32, ptr %68, align 8
  %70 = and i32 %69, 1
  %71 = icmp eq i32 %70, 0
  br i1 %71, label %117, label %72
72:
  %73 = getelementptr inbounds nuw i8, ptr %1, i64 32
  %74 = load ptr, ptr %73, align 8
  %75 = icmp eq ptr %74, null
  br i1 %75, label %117, label %76
76:
  %77 = load i32, ptr %74, align 4
  %78 = icmp eq i32 %77, 990059265
  br i1 %78, label %79, label %117
79:
  %80 = load i64, ptr %1, align 8
  %81 = ptrtoint ptr %74 to i64
  %82 = sub i64 %80, %81
  %83 = getelementptr inbounds nuw i8, ptr %74, i64 12
  %84 = getelementptr inbounds nuw i8, ptr %74, i64 8
  %85 = load i32, ptr %84, align 4
  %86 = sext i32 %85 to i64
  %87 = tail call fastcc ptr @search(ptr noundef %83, i64 noundef %86, i64 noundef 8, i64 noundef %82) #13
  %88 = icmp eq ptr %87, null
  br i1 %88, label %117, label %89
89:
  %90 = load i32, ptr %87, align 4
  %91 = sext i32 %90 to i64
  %92 = icmp eq i64 %82, %91
  br i1 %92, label %117, label %93
93:
  %94 = getelementptr inbounds nuw i8, ptr %87, i64 4
  %95 = load i32, ptr %94, align 4
  %96 = sext i32 %95 to i64
  %97 = getelementptr inbounds i8, ptr %74, i64 %96
  %98 = sub nsw i64 %82, %91
  %99 = getelementptr inbounds nuw i8, ptr %97, i64 12
  %100 = load i32, ptr %99, align 4
  %101 = zext i32 %100 to i64
  %102 = icmp ult i64 %98, %101
  br i1 %102, label %103, label %117
103:
  %104 = and i64 %80, 7
  %105 = icmp eq i64 %104, 0
  br i1 %105, label %106, label %117
106:
  %107 = inttoptr i64 %80 to ptr
  %108 = load i32, ptr %107, align 4
  %109 = and i32 %108, 65535
  %110 = icmp eq i32 %109, 9727
  %111 = icmp eq i32 %108, -98693133
  %112 = or i1 %111, %110
  br label %117
113:
  %114 = load i64, ptr %1, align 8
  %115 = inttoptr i64 %114 to ptr
  %116 = tail call fastcc zeroext i1 @is_vtable_or_slot(ptr noundef %115, ptr noundef nonnull %0) #13
  br label %117
117:
  %118 = phi i1 [ %112, %106 ], [ false, %59 ], [ %116, %113 ], [ false, %67 ], [ true, %72 ], [ true, %76 ], [ true, %79 ], [ true, %89 ], [ true, %93 ], [ false, %103 ], [ false, %51 ], [ true, %24 ], [ true, %37 ], [ true, %32 ], [ true, %29 ]
  ret i1 %118
}
define internal i32 @count_unloads(ptr noundef readonly captures(none) %0, i64 %1, ptr readnone captures(none) %2) #6 {
  %4 = getelementptr inbounds nuw i8, ptr %0, i64 40
  %5 = load i64, ptr %4, align 8
  %6 = trunc i64 %5 to i32
  %7 = add i32 %6, 1
  ret i32 %7
}
define internal fastcc ptr @nearest_member(ptr noundef nonnull readonly captures(none) %0) unnamed_addr #7 {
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
define internal fastcc ptr @search(ptr noundef nonnull readonly captures(ret: address, provenance) %0, i64 noundef range(i64 -2147483648, 4294967296) %1, i64 noundef range(i64 8, 17) %2, i64 noundef %3) unnamed_addr #8 {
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
  br label %5, !llvm.loop !13
}
define internal fastcc zeroext i1 @is_vtable_or_slot(ptr noundef %0, ptr noundef readonly captures(none) %1) unnamed_addr #2 section "classes" {
  %3 = getelementptr inbounds nuw i8, ptr %1, i64 36
  %4 = load i16, ptr %3, align 4
  switch i16 %4, label %40 [
    i16 2, label %7
    i16 3, label %5
  ]
5:
  %6 = tail call fastcc zeroext i1 @leads_to_code(ptr noundef %0) #13
  br label %40
7:
  %8 = tail call fastcc ptr @dynamic_type(ptr noundef %0) #13
  %9 = icmp eq ptr %8, null
  br i1 %9, label %20, label %10
10:
  %11 = getelementptr inbounds nuw i8, ptr %1, i64 28
  %12 = load i32, ptr %11, align 4
  %13 = sext i32 %12 to i64
  %14 = getelementptr inbounds i8, ptr %11, i64 %13
  %15 = getelementptr inbounds i8, ptr %0, i64 -16
  %16 = load ptr, ptr %15, align 8
  %17 = ptrtoint ptr %16 to i64
  %18 = sub nsw i64 0, %17
  %19 = tail call fastcc zeroext i1 @has_base(ptr noundef nonnull %8, ptr noundef nonnull %14, i64 noundef %18) #13
  br label %40
20:
  %21 = getelementptr inbounds i8, ptr %0, i64 -16
  %22 = tail call fastcc zeroext i1 @is_constant(ptr noundef nonnull %21) #13
  br i1 %22, label %23, label %40
23:
  %24 = tail call fastcc zeroext i1 @is_constant(ptr noundef nonnull %0) #13
  br i1 %24, label %25, label %40
25:
  %26 = getelementptr inbounds i8, ptr %0, i64 -8
  %27 = load ptr, ptr %26, align 8
  %28 = icmp eq ptr %27, null
  br i1 %28, label %29, label %40
29:
  %30 = load ptr, ptr %21, align 8
  %31 = icmp slt ptr %30, inttoptr (i64 1 to ptr)
  br i1 %31, label %32, label %40
32:
  %33 = tail call fastcc zeroext i1 @leads_to_code(ptr noundef nonnull %0) #13
  br i1 %33, label %40, label %34
34:
  %35 = load ptr, ptr %0, align 8
  %36 = icmp eq ptr %35, null
  br i1 %36, label %37, label %40
37:
  %38 = getelementptr inbounds nuw i8, ptr %0, i64 16
  %39 = tail call fastcc zeroext i1 @leads_to_code(ptr noundef nonnull %38) #13
  br label %40
40:
  %41 = phi i1 [ %6, %5 ], [ false, %2 ], [ %19, %10 ], [ false, %29 ], [ false, %25 ], [ false, %23 ], [ false, %20 ], [ true, %32 ], [ false, %34 ], [ %39, %37 ]
  ret i1 %41
}
define internal fastcc zeroext i1 @leads_to_code(ptr noundef %0) unnamed_addr #2 section "classes" {
  %2 = alloca %struct.place, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %2) #12
  %3 = tail call fastcc zeroext i1 @is_constant(ptr noundef %0) #13
  br i1 %3, label %4, label %10
4:
  %5 = load ptr, ptr %0, align 8
  call fastcc void @locate(ptr noundef %2, ptr noundef %5) #13
  %6 = getelementptr inbounds nuw i8, ptr %2, i64 16
  %7 = load i32, ptr %6, align 8
  %8 = and i32 %7, 1
  %9 = icmp ne i32 %8, 0
  br label %10
10:
  %11 = phi i1 [ false, %1 ], [ %9, %4 ]
  call void @llvm.lifetime.end.p0(ptr nonnull %2) #12
  ret i1 %11
}
define internal fastcc ptr @dynamic_type(ptr noundef %0) unnamed_addr #2 section "classes" {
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
  br i1 %20, label %4, label %37, !llvm.loop !14
22:
  call void @llvm.lifetime.start.p0(ptr nonnull %3) #12
  %23 = getelementptr inbounds nuw i8, ptr %5, i64 8
  %24 = load ptr, ptr %23, align 8
  call fastcc void @locate(ptr noundef %3, ptr noundef %24) #13
  %25 = getelementptr inbounds nuw i8, ptr %3, i64 16
  %26 = load i32, ptr %25, align 8
  %27 = icmp eq i32 %26, 0
  br i1 %27, label %35, label %28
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
define internal fastcc noundef zeroext i1 @has_base(ptr noundef readonly captures(none) %0, ptr noundef readonly captures(none) %1, i64 noundef %2) unnamed_addr #9 section "classes" {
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
  br i1 %38, label %40, label %24, !llvm.loop !15
40:
  %41 = phi i1 [ %26, %24 ], [ false, %16 ], [ %26, %27 ], [ true, %6 ]
  ret i1 %41
}
define internal fastcc noundef zeroext i1 @is_constant(ptr noundef %0) unnamed_addr #2 section "classes" {
  %2 = alloca %struct.place, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %2) #12
  call fastcc void @locate(ptr noundef %2, ptr noundef %0) #13
  %3 = getelementptr inbounds nuw i8, ptr %2, i64 16
  %4 = load i32, ptr %3, align 8
  %5 = icmp eq i32 %4, 0
  br i1 %5, label %17, label %6
6:
  %7 = and i32 %4, 2
  %8 = icmp eq i32 %7, 0
  %9 = getelementptr inbounds nuw i8, ptr %2, i64 20
  %10 = load i32, ptr %9, align 4
  %11 = icmp ne i32 %10, 1
  %12 = select i1 %8, i1 true, i1 %11
  br i1 %12, label %13, label %17
13:
  %14 = ptrtoint ptr %0 to i64
  %15 = and i64 %14, 7
  %16 = icmp eq i64 %15, 0
  br label %17
17:
  %18 = phi i1 [ false, %6 ], [ false, %1 ], [ %16, %13 ]
  call void @llvm.lifetime.end.p0(ptr nonnull %2) #12
  ret i1 %18
}
define internal fastcc zeroext i1 @is_named(ptr noundef readonly captures(none) %0, ptr noundef readonly captures(none) %1) unnamed_addr #10 section "classes" {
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
  br label %9, !llvm.loop !16
20:
  %21 = icmp eq i8 %12, %14
  %22 = icmp eq i8 %12, 42
  %23 = or i1 %22, %21
  ret i1 %23
}
define internal fastcc zeroext i1 @has_only_base(ptr noundef readonly captures(none) %0) unnamed_addr #10 section "classes" {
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
  %3 = alloca %struct.symbol, align 8
  %4 = getelementptr inbounds nuw i8, ptr %0, i64 16
  %5 = load i32, ptr %4, align 8
  %6 = icmp eq i32 %5, 0
  br i1 %6, label %7, label %11
7:
  %8 = load ptr, ptr %1, align 8
  %9 = icmp eq ptr %8, null
  %10 = select i1 %9, ptr @.str.8, ptr @.str.7
  br label %93
11:
  %12 = tail call fastcc ptr @nearest_member(ptr noundef %0) #13
  %13 = icmp eq ptr %12, null
  br i1 %13, label %50, label %14
14:
  %15 = getelementptr inbounds nuw i8, ptr %12, i64 4
  %16 = load i32, ptr %15, align 4
  %17 = icmp eq i32 %16, 0
  br i1 %17, label %50, label %18
18:
  %19 = getelementptr inbounds nuw i8, ptr %0, i64 24
  %20 = load ptr, ptr %19, align 8
  %21 = getelementptr inbounds nuw i8, ptr %20, i64 16
  %22 = and i32 %5, 1
  %23 = icmp eq i32 %22, 0
  br label %24
24:
  %25 = phi ptr [ %12, %18 ], [ %28, %27 ]
  %26 = icmp ugt ptr %25, %21
  br i1 %26, label %27, label %35
27:
  %28 = getelementptr inbounds i8, ptr %25, i64 -16
  %29 = getelementptr inbounds i8, ptr %25, i64 -12
  %30 = load i32, ptr %29, align 4
  %31 = getelementptr inbounds nuw i8, ptr %25, i64 4
  %32 = load i32, ptr %31, align 4
  %33 = icmp eq i32 %30, %32
  %34 = and i1 %23, %33
  br i1 %34, label %24, label %35, !llvm.loop !17
35:
  %36 = load i32, ptr %25, align 8
  %37 = sext i32 %36 to i64
  %38 = getelementptr inbounds i8, ptr %20, i64 %37
  %39 = load ptr, ptr %1, align 8
  %40 = icmp eq ptr %38, %39
  br i1 %40, label %45, label %41
41:
  %42 = getelementptr inbounds nuw i8, ptr %25, i64 8
  %43 = load i64, ptr %42, align 8
  %44 = icmp eq i64 %43, 1
  br i1 %44, label %45, label %50
45:
  store ptr %38, ptr %1, align 8
  %46 = getelementptr inbounds nuw i8, ptr %25, i64 4
  %47 = load i32, ptr %46, align 4
  %48 = sext i32 %47 to i64
  %49 = getelementptr inbounds i8, ptr %20, i64 %48
  br label %93
50:
  call void @llvm.lifetime.start.p0(ptr nonnull %3) #12
  %51 = load ptr, ptr %1, align 8
  %52 = tail call fastcc ptr @dynamic_type(ptr noundef %51) #13
  %53 = icmp eq ptr %52, null
  br i1 %53, label %54, label %73
54:
  %55 = icmp eq ptr @dladdr, null
  br i1 %55, label %64, label %56
56:
  %57 = load ptr, ptr %1, align 8
  %58 = call i32 @dladdr(ptr noundef %57, ptr noundef nonnull %3) #14
  %59 = icmp ne i32 %58, 0
  %60 = getelementptr inbounds nuw i8, ptr %3, i64 16
  %61 = load ptr, ptr %60, align 8
  %62 = icmp ne ptr %61, null
  %63 = select i1 %59, i1 %62, i1 false
  br i1 %63, label %69, label %64
64:
  %65 = load i32, ptr %4, align 8
  %66 = and i32 %65, 1
  %67 = icmp eq i32 %66, 0
  %68 = select i1 %67, ptr @.str.10, ptr @.str.9
  br label %91
69:
  %70 = getelementptr inbounds nuw i8, ptr %3, i64 24
  %71 = load ptr, ptr %70, align 8
  store ptr %71, ptr %1, align 8
  %72 = icmp eq ptr @__cxa_demangle, null
  br i1 %72, label %86, label %78
73:
  %74 = getelementptr inbounds nuw i8, ptr %52, i64 8
  %75 = load ptr, ptr %74, align 8
  %76 = getelementptr inbounds nuw i8, ptr %3, i64 16
  store ptr %75, ptr %76, align 8
  %77 = icmp eq ptr @__cxa_demangle, null
  br i1 %77, label %86, label %81
78:
  %79 = load i8, ptr %61, align 1
  %80 = icmp eq i8 %79, 95
  br i1 %80, label %81, label %86
81:
  %82 = phi ptr [ %75, %73 ], [ %61, %78 ]
  %83 = getelementptr inbounds nuw i8, ptr %3, i64 16
  %84 = call ptr @__cxa_demangle(ptr noundef %82, ptr noundef null, ptr noundef null, ptr noundef null) #14
  %85 = load ptr, ptr %83, align 8
  br label %86
86:
  %87 = phi ptr [ %85, %81 ], [ %61, %78 ], [ %61, %69 ], [ %75, %73 ]
  %88 = phi ptr [ %84, %81 ], [ null, %78 ], [ null, %69 ], [ null, %73 ]
  %89 = icmp eq ptr %88, null
  %90 = select i1 %89, ptr %87, ptr %88
  br label %91
91:
  %92 = phi ptr [ %90, %86 ], [ %68, %64 ]
  call void @llvm.lifetime.end.p0(ptr nonnull %3) #12
  br label %93
93:
  %94 = phi ptr [ %10, %7 ], [ %92, %91 ], [ %49, %45 ]
  ret ptr %94
}
declare i32 @dprintf(i32 noundef, ptr noundef, ...) local_unnamed_addr #3
declare void @abort() local_unnamed_addr #11
declare extern_weak i32 @dladdr(ptr noundef, ptr noundef) #3
declare extern_weak ptr @__cxa_demangle(ptr noundef, ptr noundef, ptr noundef, ptr noundef) #3
attributes #0 = { minsize nounwind optsize uwtable "min-legal-vector-width"="0" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { minsize noinline nounwind optsize uwtable "min-legal-vector-width"="0" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { minsize optsize "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #4 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #5 = { minsize nofree norecurse nosync nounwind optsize memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #6 = { minsize mustprogress nofree norecurse nosync nounwind optsize willreturn memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #7 = { minsize nofree norecurse nosync nounwind optsize memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #8 = { minsize nofree noinline norecurse nosync nounwind optsize memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #9 = { minsize nofree noinline nosync nounwind optsize memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #10 = { minsize nofree noinline norecurse nosync nounwind optsize memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #11 = { minsize noreturn optsize "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #12 = { nounwind }
attributes #13 = { minsize nobuiltin optsize "no-builtins" }
attributes #14 = { minsize nobuiltin nounwind optsize "no-builtins" }
attributes #15 = { minsize nobuiltin noreturn nounwind optsize "no-builtins" }
!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = !{i64 2147561209}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.mustprogress"}
!6 = !{i8 0, i8 2}
!7 = !{}
!8 = distinct !{!8, !5}
!9 = !{i64 2147562156}
!10 = distinct !{!10, !5}
!11 = distinct !{!11, !5}
!12 = distinct !{!12, !5}
!13 = distinct !{!13, !5}
!14 = distinct !{!14, !5}
!15 = distinct !{!15, !5}
!16 = distinct !{!16, !5}
!17 = distinct !{!17, !5}
