target triple = "nvptx64-nvidia-cuda"

declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)

define ptx_kernel void @Kernel(ptr noalias readonly %in, ptr addrspace(1) %out) {
entry:
  %v1 = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %v2 = mul i32 %v1, 32
  %v3 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %v4 = add i32 %v2, %v3
  %v5 = getelementptr inbounds [16 x i8], ptr addrspace(1) %out, i32 1
  %v6 = getelementptr inbounds [400 x i8], ptr addrspace(1) %v5, i32 %v4
  %v7 = addrspacecast ptr addrspace(1) %v6 to ptr
  %v20 = alloca [32 x i8], align 16
  %v21 = add i32 %v3, 1
  %v22 = and i32 %v21, 7
  %v23 = getelementptr inbounds [32 x i8], ptr %in, i32 %v22
  call void @llvm.memcpy.p0.p0.i32(ptr align 16 %v20, ptr align 16 %v23, i32 32, i1 false)
  %v37 = alloca [32 x i8], align 16
  %v38 = add i32 %v3, 6
  %v39 = and i32 %v38, 7
  %v40 = getelementptr inbounds [32 x i8], ptr %in, i32 %v39
  call void @llvm.memcpy.p0.p0.i32(ptr align 16 %v37, ptr align 16 %v40, i32 32, i1 false)
  br label %b8
b8:
  %v13 = trunc i32 2147483647 to i8
  %v14 = sext i8 %v13 to i32
  %v15 = and i32 %v14, 3
  br label %b9
b9:
  %v16 = phi i32 [ 0, %b8 ], [ %v17, %b11 ]
  %v17 = phi i32 [ 0, %b8 ], [ %v26, %b11 ]
  %v19 = icmp ult i32 %v17, %v15
  br i1 %v19, label %b18, label %b12
b18:
  %v24 = and i32 %v17, 7
  %v25 = getelementptr inbounds [4 x i8], ptr %v20, i32 %v24
  store i32 0, ptr %v25, align 4
  br label %b10
b10:
  br label %b11
b11:
  %v26 = add nuw nsw i32 %v17, 1
  br label %b9
b12:
  %v31 = and i32 3, 3
  br label %b27
b27:
  %v32 = phi i32 [ %v16, %b12 ], [ 0, %b29 ]
  %v33 = phi i1 [ false, %b12 ], [ %v44, %b29 ]
  %v34 = phi i32 [ 0, %b12 ], [ %v32, %b29 ]
  %v35 = phi i32 [ 0, %b12 ], [ %v50, %b29 ]
  %v36 = phi i32 [ 0, %b12 ], [ %v34, %b29 ]
  %v41 = and i32 %v34, 7
  %v42 = getelementptr inbounds [4 x i8], ptr %v37, i32 %v41
  %v43 = load i32, ptr %v42, align 4
  %v44 = trunc i32 %v43 to i1
  %v45 = getelementptr inbounds [4 x i8], ptr %v20, i32 3
  %v46 = select i1 %v44, i32 0, i32 %v34
  %v47 = icmp ne i32 %v46, 0
  %v48 = trunc i128 10 to i32
  %v49 = select i1 %v47, i32 %v48, i32 0
  store volatile i32 %v49, ptr %v45, align 4
  br label %b28
b28:
  br label %b29
b29:
  %v50 = add nuw nsw i32 %v35, 1
  %v51 = icmp ult i32 %v50, %v31
  br i1 %v51, label %b27, label %b30
b30:
  ret void
}
