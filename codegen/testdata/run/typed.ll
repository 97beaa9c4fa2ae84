; The syntax of LLVM 7, and a summary as llvm-dis prints one.

%pair = type { i32, float }

@table = addrspace(1) global [2 x %pair] [%pair { i32 1, float 2.0 }, %pair { i32 3, float 4.0 }]

declare void @llvm.memcpy.p0i8.p1i8.i64(i8* nocapture, i8 addrspace(1)* nocapture, i64, i32, i1)

; expect i32 @copied(i32 1) = 3
define i32 @copied(i32 %n) {
  %1 = alloca %pair, align 4
  %2 = bitcast %pair* %1 to i8*
  %3 = getelementptr inbounds [2 x %pair], [2 x %pair] addrspace(1)* @table, i32 0, i32 %n
  %4 = bitcast %pair addrspace(1)* %3 to i8 addrspace(1)*
  call void @llvm.memcpy.p0i8.p1i8.i64(i8* %2, i8 addrspace(1)* %4, i64 8, i32 4, i1 false)
  %5 = getelementptr %pair, %pair* %1, i32 0, i32 0
  %6 = load i32, i32* %5
  ret i32 %6
}

^0 = module: (path: "a.bc", hash: (0, 0, 0, 0, 0))
