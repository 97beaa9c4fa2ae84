define ptx_kernel void @Kernel(ptr %in, ptr %out) {
  %whole = load i96, ptr %in
  %lanes = bitcast i96 %whole to <4 x i24>
  %words = zext <4 x i24> %lanes to <4 x i32>
  store <4 x i32> %words, ptr %out
  ret void
}
