; from sm_100a
; Intrinsics whose constant arguments become modifiers.

define void @multiply(ptr addrspace(6) %d, ptr addrspace(6) %a, i64 %b, i32 %shape, i1 %add, <4 x i32> %off, ptr addrspace(3) %map) {
  call void @llvm.nvvm.tcgen05.mma.shared(ptr addrspace(6) %d, i64 %b, i64 %b, i32 %shape, i1 %add, i32 3, i32 1, i32 2)
  call void @llvm.nvvm.tcgen05.mma.tensor.scale_d.disable_output_lane.cg1.ashift(ptr addrspace(6) %d, ptr addrspace(6) %a, i64 %b, i32 %shape, i1 %add, i64 5, <4 x i32> %off, i32 1, i32 1)
  call void @llvm.nvvm.tcgen05.mma.sp.shared.mxf4.block_scale.block32(ptr addrspace(6) %d, i64 %b, i64 %b, i32 %shape, i1 %add, ptr addrspace(6) %a, ptr addrspace(6) %d, ptr addrspace(6) %d, i32 1, i32 0)
  call void @llvm.nvvm.tcgen05.mma.ws.tensor.zero_col_mask(ptr addrspace(6) %d, ptr addrspace(6) %a, i64 %b, i32 %shape, i1 %add, i64 %b, i32 0, i32 2, i32 3)
  call void @llvm.nvvm.tensormap.replace.box.dim.p3(ptr addrspace(3) %map, i32 1, i32 %shape)
  ret void
}
