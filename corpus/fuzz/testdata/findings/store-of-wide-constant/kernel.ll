target triple = "nvptx64-nvidia-cuda"

declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

define ptx_kernel void @Kernel(ptr noalias readonly %in, ptr addrspace(1) %out) {
entry:
  %v1 = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %v2 = mul i32 %v1, 32
  %v3 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %v4 = add i32 %v2, %v3
  %v5 = getelementptr inbounds [16 x i8], ptr addrspace(1) %out, i32 1
  %v6 = getelementptr inbounds [576 x i8], ptr addrspace(1) %v5, i32 %v4
  %v7 = addrspacecast ptr addrspace(1) %v6 to ptr
  br label %b8
b8:
  %v13 = and i32 3, 3
  %v14 = trunc i32 %v13 to i8
  br i1 false, label %b10, label %b9
b9:
  %v15 = phi i1 [ false, %b8 ], [ %v21, %b11 ]
  %v16 = phi i33 [ 0, %b8 ], [ -1, %b11 ]
  %v17 = phi i8 [ 0, %b8 ], [ %v22, %b11 ]
  br label %b10
b10:
  %v18 = phi i1 [ false, %b8 ], [ %v15, %b9 ]
  %v19 = phi i33 [ 0, %b8 ], [ %v16, %b9 ]
  %v20 = phi i8 [ 0, %b8 ], [ %v17, %b9 ]
  %v21 = icmp eq i33 %v19, 0
  br label %b11
b11:
  %v22 = add nuw nsw i8 %v20, 1
  %v23 = icmp ult i8 %v22, %v14
  br i1 %v23, label %b9, label %b12
b12:
  %v26 = sext i1 %v21 to i64
  %v27 = and i64 %v26, 3
  switch i64 %v27, label %b25 [ i64 -1, label %b24 ]
b25:
  %v28 = getelementptr inbounds [16 x i8], ptr addrspace(1) %v6, i32 12
  store i40 0, ptr addrspace(1) %v28, align 16
  br label %b24
b24:
  %v29 = phi i33 [ 0, %b12 ], [ -1, %b25 ]
  %v30 = getelementptr inbounds [16 x i8], ptr addrspace(1) %v6, i32 22
  %v31 = zext i33 %v29 to i40
  store i40 %v31, ptr addrspace(1) %v30, align 16
  ret void
}
