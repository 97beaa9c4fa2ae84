; Numbered values, a switch, phis, a comdat and kernels that metadata names.
source_filename = "numbered.cu"
target triple = "nvptx64-nvidia-cuda"

$helper = comdat any

@table = addrspace(1) global [3 x i32] [i32 1, i32 2, i32 3], align 4
@text = private constant [5 x i8] c"a;%1\00"

define linkonce_odr i32 @helper(i32 noundef %0, { i32, i8 } %1, i32 %2) #0 comdat {
  %4 = extractvalue { i32, i8 } %1, 0
  %5 = udiv i32 %0, %4
  ret i32 %5
}

define void @first(ptr %0) {
  store ptr @text, ptr %0
  ret void
}

define void @second(ptr %0, i32 %1) #0 {
  switch i32 %1, label %9 [
    i32 1, label %3
    i32 2, label %9
    i32 5, label %6
  ]

3:
  %4 = load i32, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @table, i64 4), !range !2
  %5 = tail call i32 @helper(i32 %4, { i32, i8 } { i32 3, i8 1 }, i32 7)
  br label %6

6:
  %7 = phi i32 [ %5, %3 ], [ 0, %2 ], [ %10, %9 ]
  %8 = mul nsw i32 %7, %1
  br label %9

9:
  %10 = phi i32 [ 1, %2 ], [ 1, %2 ], [ %8, %6 ]
  store i32 %10, ptr %0, align 4
  %11 = icmp eq i32 %10, 0
  br i1 %11, label %6, label %12

12:
  ret void
}

attributes #0 = { nounwind }

!nvvm.annotations = !{!0, !1}
!0 = !{ptr @first, !"kernel", i32 1}
!1 = !{ptr @second, !"kernel", i32 1}
!2 = !{i32 0, i32 10}
