; from sm_52
; The images and samplers of OpenCL.
target triple = "nvptx64-nvidia-nvcl"

@clamped = addrspace(1) global i64 26

define ptx_kernel void @copy(i64 %from, i64 %how, i64 %to) {
  %own = call i64 @llvm.nvvm.texsurf.handle.internal.p1(ptr addrspace(1) @clamped)
  %a = call {i32, i32, i32, i32} @llvm.nvvm.tex.1d.v4s32.f32(i64 %from, i64 %own, float 0.5)
  %x = extractvalue {i32, i32, i32, i32} %a, 0
  %b = call {i32, i32, i32, i32} @llvm.nvvm.tex.1d.v4s32.s32(i64 %from, i64 %how, i32 %x)
  %y = extractvalue {i32, i32, i32, i32} %b, 1
  call void @llvm.nvvm.sust.b.1d.i32.trap(i64 %to, i32 0, i32 %y)
  ret void
}

!nvvm.annotations = !{!0, !1}
!0 = !{ptr @copy, !"rdoimage", i32 0, !"sampler", i32 1, !"wroimage", i32 2}
!1 = !{ptr addrspace(1) @clamped, !"sampler", i32 1}
