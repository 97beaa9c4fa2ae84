; Copies, fills, alignment and initial values.

@text = addrspace(1) global [200 x i8] c"ahovcjqxelszgnubipwdkryfmtahovcjqxelszgnubipwdkryfmtahovcjqxelszgnubipwdkryfmtahovcjqxelszgnubipwdkryfmtahovcjqxelszgnubipwdkryfmtahovcjqxelszgnubipwdkryfmtahovcjqxelszgnubipwdkryfmtahovcjqxelszgnubip", align 4
@nested = addrspace(4) constant {i8, [2 x {i16, i64}], <2 x float>} {i8 1, [2 x {i16, i64}] [{i16, i64} {i16 2, i64 3}, {i16, i64} {i16 4, i64 -5}], <2 x float> <float 1.0, float 2.0>}
@long = addrspace(1) global {[80 x i32], i32} {[80 x i32] zeroinitializer, i32 -7}
@tile = internal addrspace(3) global [4 x i32] undef

define internal i32 @hash(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %h = phi i32 [0, %entry], [%next, %loop]
  %at = getelementptr i8, ptr %p, i32 %i
  %byte = load i8, ptr %at
  %wide = zext i8 %byte to i32
  %scaled = mul i32 %h, 31
  %next = add i32 %scaled, %wide
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, 200
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

; expect i32 @move_up(i32 0) = 1675786752
; expect i32 @move_up(i32 13) = 964259036
; expect i32 @move_up(i32 150) = -2007044838
define i32 @move_up(i32 %n) {
  %a = alloca [200 x i8], align 4
  call void @llvm.memcpy.p0.p1.i32(ptr align 4 %a, ptr addrspace(1) align 4 @text, i32 200, i1 false)
  %b = getelementptr i8, ptr %a, i32 4
  call void @llvm.memmove.p0.p0.i32(ptr align 4 %b, ptr align 4 %a, i32 %n, i1 false)
  %r = call i32 @hash(ptr %a)
  ret i32 %r
}

; expect i32 @move_down(i32 13) = -352824028
; expect i32 @move_down(i32 152) = 1775215654
define i32 @move_down(i32 %n) {
  %a = alloca [200 x i8], align 4
  call void @llvm.memcpy.p0.p1.i32(ptr align 4 %a, ptr addrspace(1) align 4 @text, i32 200, i1 false)
  %b = getelementptr i8, ptr %a, i32 4
  call void @llvm.memmove.p0.p0.i32(ptr align 4 %a, ptr align 4 %b, i32 %n, i1 false)
  %r = call i32 @hash(ptr %a)
  ret i32 %r
}

; expect i32 @fill(i32 0) = 1675786752
; expect i32 @fill(i32 7) = 198407521
; expect i32 @fill(i32 131) = 489526309
define i32 @fill(i32 %n) {
  %a = alloca [200 x i8], align 4
  call void @llvm.memcpy.p0.p1.i32(ptr align 4 %a, ptr addrspace(1) align 4 @text, i32 200, i1 false)
  %b = getelementptr i8, ptr %a, i32 4
  call void @llvm.memset.p0.i32(ptr align 4 %b, i8 -3, i32 %n, i1 false)
  %r = call i32 @hash(ptr %a)
  ret i32 %r
}

; expect i64 @unaligned(i32 3) = 8317134179819742070
define i64 @unaligned(i32 %n) {
  %p = getelementptr i8, ptr addrspace(1) @text, i32 %n
  %r = load i64, ptr addrspace(1) %p, align 1
  ret i64 %r
}

; expect i64 @field(i32 0) = 3
; expect i64 @field(i32 1) = -5
define i64 @field(i32 %n) {
  %p = getelementptr {i8, [2 x {i16, i64}], <2 x float>}, ptr addrspace(4) @nested, i32 0, i32 1, i32 %n, i32 1
  %r = load i64, ptr addrspace(4) %p
  ret i64 %r
}

; expect i32 @last(i32 79) = 0
; expect i32 @last(i32 80) = -7
define i32 @last(i32 %n) {
  %p = getelementptr i32, ptr addrspace(1) @long, i32 %n
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}

; expect i32 @through_cast(i32 2) = 5
define i32 @through_cast(i32 %n) {
  %p = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i32 %n
  store i32 5, ptr %p
  %r = load i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @tile, i32 2)
  ret i32 %r
}

; expect i32 @punned(i64 72623859790382856) = 67108614
define i32 @punned(i64 %x) {
  %a = alloca i64
  store i64 %x, ptr %a
  %p = getelementptr i8, ptr %a, i32 3
  store i16 -1, ptr %p, align 1
  %q = getelementptr i8, ptr %a, i32 2
  %r = load i32, ptr %q, align 2
  ret i32 %r
}

; expect i32 @copy_thrice(i32 0) = 16843009
; expect i32 @copy_thrice(i32 105) = 33620225
define i32 @copy_thrice(i32 %at) {
  %a = alloca [176 x i8], align 16
  %b = alloca [176 x i8], align 16
  call void @llvm.memset.p0.i32(ptr align 16 %a, i8 1, i32 176, i1 false)
  call void @llvm.memset.p0.i32(ptr align 16 %b, i8 2, i32 176, i1 false)
  %end = getelementptr i8, ptr %a, i32 %at
  store i8 1, ptr %end
  %to = getelementptr i8, ptr %b, i32 4
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %to, ptr align 4 %a, i32 108, i1 false)
  %p = getelementptr i8, ptr %to, i32 %at
  %r = load i32, ptr %p, align 1
  ret i32 %r
}

; expect i32 @copy_with_rest(i32 0) = 16843009
; expect i32 @copy_with_rest(i32 99) = 33620225
define i32 @copy_with_rest(i32 %at) {
  %a = alloca [176 x i8], align 16
  %b = alloca [176 x i8], align 16
  call void @llvm.memset.p0.i32(ptr align 16 %a, i8 1, i32 176, i1 false)
  call void @llvm.memset.p0.i32(ptr align 16 %b, i8 2, i32 176, i1 false)
  %end = getelementptr i8, ptr %a, i32 %at
  store i8 1, ptr %end
  %to = getelementptr i8, ptr %b, i32 4
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %to, ptr align 4 %a, i32 102, i1 false)
  %p = getelementptr i8, ptr %to, i32 %at
  %r = load i32, ptr %p, align 1
  ret i32 %r
}

; expect i32 @copy_in_halves(i32 0) = 16843009
; expect i32 @copy_in_halves(i32 149) = 33620225
define i32 @copy_in_halves(i32 %at) {
  %a = alloca [176 x i8], align 16
  %b = alloca [176 x i8], align 16
  call void @llvm.memset.p0.i32(ptr align 16 %a, i8 1, i32 176, i1 false)
  call void @llvm.memset.p0.i32(ptr align 16 %b, i8 2, i32 176, i1 false)
  %end = getelementptr i8, ptr %a, i32 %at
  store i8 1, ptr %end
  %to = getelementptr i8, ptr %b, i32 16
  call void @llvm.memcpy.p0.p0.i32(ptr align 16 %to, ptr align 16 %a, i32 152, i1 false)
  %p = getelementptr i8, ptr %to, i32 %at
  %r = load i32, ptr %p, align 1
  ret i32 %r
}

@steps = addrspace(1) global [4 x i32] [i32 10, i32 20, i32 30, i32 40]

; A constant leaves a sum under an extension only if no part of the sum wraps.
; expect i32 @inner_offset(i32 0, i32 2) = 40
define i32 @inner_offset(i32 %x, i32 %y) {
  %next = or disjoint i32 %x, 1
  %sum = add nuw i32 %next, %y
  %index = zext i32 %sum to i64
  %p = getelementptr i32, ptr addrspace(1) @steps, i64 %index
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}

; expect i32 @inner_wrap(i32 -1, i32 2) = 30
define i32 @inner_wrap(i32 %x, i32 %y) {
  %next = add nsw i32 %x, 1
  %sum = add nuw i32 %next, %y
  %index = zext i32 %sum to i64
  %p = getelementptr i32, ptr addrspace(1) @steps, i64 %index
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}
