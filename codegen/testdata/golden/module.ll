; from sm_80
; Variables, linkage, names, and declarations in an order that assembles.
target triple = "nvptx64-nvidia-cuda"

@early = addrspace(1) global ptr addrspacecast (ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @late, i64 4) to ptr)
@late = weak addrspace(1) global {i16, float} {i16 -2, float 1.0}, align 8
@".str" = private addrspace(4) constant [3 x i8] c"hi\00"
@"_$_str" = addrspace(4) global i8 1
@table = addrspace(1) global [1 x ptr] [ptr @"pair.of"]
@merged = common addrspace(1) global i32 0
@elsewhere = external addrspace(1) global i32
@dynamic = external addrspace(3) global [0 x i8], align 16
@unused = internal addrspace(1) global i32 1
@managed = addrspace(1) global i64 0

declare signext i8 @outside(ptr, double)

define ptx_kernel void @first(ptr addrspace(1) align 16 %out, i1 %flag) {
  %pair = call {float, i8} @"pair.of"(i1 %flag)
  store {float, i8} %pair, ptr addrspace(1) %out
  store ptr addrspace(1) @elsewhere, ptr addrspace(3) @dynamic
  ret void
}

define internal {float, i8} @"pair.of"(i1 %flag) noinline {
  br i1 %flag, label %yes, label %no
yes:
  %byte = call i8 @outside(ptr addrspacecast (ptr addrspace(4) @".str" to ptr), double 0.1)
  %pair = insertvalue {float, i8} {float 0x3FB99999A0000000, i8 poison}, i8 %byte, 1
  ret {float, i8} %pair
no:
  call void @llvm.trap()
  unreachable
}

!nvvm.annotations = !{!0}
!0 = !{ptr addrspace(1) @managed, !"managed", i32 1}
