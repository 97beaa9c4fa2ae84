; NVVM intrinsics and inline assembly. The results follow from the PTX manual.
; from sm_20

; expect float @add_rn_f(float 16777216.0, float 1.0) = 16777216.0
; expect float @add_rn_f(float -16777216.0, float -1.0) = -16777216.0
define float @add_rn_f(float %x, float %y) {
  %r = call float @llvm.nvvm.add.rn.f(float %x, float %y)
  ret float %r
}

; expect float @add_rz_f(float 16777216.0, float 1.0) = 16777216.0
; expect float @add_rz_f(float -16777216.0, float -1.0) = -16777216.0
define float @add_rz_f(float %x, float %y) {
  %r = call float @llvm.nvvm.add.rz.f(float %x, float %y)
  ret float %r
}

; expect float @add_rm_f(float 16777216.0, float 1.0) = 16777216.0
; expect float @add_rm_f(float -16777216.0, float -1.0) = -16777218.0
define float @add_rm_f(float %x, float %y) {
  %r = call float @llvm.nvvm.add.rm.f(float %x, float %y)
  ret float %r
}

; expect float @add_rp_f(float 16777216.0, float 1.0) = 16777218.0
; expect float @add_rp_f(float -16777216.0, float -1.0) = -16777216.0
define float @add_rp_f(float %x, float %y) {
  %r = call float @llvm.nvvm.add.rp.f(float %x, float %y)
  ret float %r
}

; expect i32 @f2i_rm(float -0.5) = -1
define i32 @f2i_rm(float %x) {
  %r = call i32 @llvm.nvvm.f2i.rm(float %x)
  ret i32 %r
}

; expect float @d2f_rp(double 0x3FF0000000000001) = 0x3FF0000020000000
define float @d2f_rp(double %x) {
  %r = call float @llvm.nvvm.d2f.rp(double %x)
  ret float %r
}

; expect float @mul_rn_ftz_f(float 0x3800000000000000, float 2.0) = 0.0
define float @mul_rn_ftz_f(float %x, float %y) {
  %r = call float @llvm.nvvm.mul.rn.ftz.f(float %x, float %y)
  ret float %r
}

; expect i32 @prmt(i32 50462976, i32 117835012, i32 359) = 67079
define i32 @prmt(i32 %x, i32 %y, i32 %z) {
  %r = call i32 @llvm.nvvm.prmt(i32 %x, i32 %y, i32 %z)
  ret i32 %r
}

; expect i32 @mulhi_ui(i32 -1, i32 16) = 15
define i32 @mulhi_ui(i32 %x, i32 %y) {
  %r = call i32 @llvm.nvvm.mulhi.ui(i32 %x, i32 %y)
  ret i32 %r
}

; expect i32 @d2i_hi(double 1.0) = 1072693248
define i32 @d2i_hi(double %x) {
  %r = call i32 @llvm.nvvm.d2i.hi(double %x)
  ret i32 %r
}

; expect i32 @carry(i32 -1, i32 1) = 1
; expect i32 @carry(i32 1, i32 1) = 0
define i32 @carry(i32 %x, i32 %y) {
  %p = call {i32, i32} asm "add.cc.u32 $0, $2, $3; addc.u32 $1, 0, 0;", "=r,=r,r,r"(i32 %x, i32 %y)
  %r = extractvalue {i32, i32} %p, 1
  ret i32 %r
}

; expect i32 @tied(i32 5) = 25
define i32 @tied(i32 %x) {
  %y = call i32 asm "mad.lo.s32 $0, $0, $2, $1;", "=r,r,n,0"(i32 %x, i32 3, i32 %x)
  %r = add i32 %x, %y
  ret i32 %r
}

; expect i32 @labels(i32 3) = 192
; expect i32 @labels(i32 5) = 160
define i32 @labels(i32 %x) {
  %y = call i32 asm "{ .reg .pred p; mov.u32 $0, $1; again: shl.b32 $0, $0, 1; setp.lt.u32 p, $0, 100; @p bra again; }", "=r,r"(i32 %x)
  ret i32 %y
}
