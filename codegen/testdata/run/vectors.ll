; Vectors, and words made of the bytes of others.

; expect <8 x i8> @mask(<8 x i8> <i8 1, i8 2, i8 3, i8 4, i8 5, i8 6, i8 7, i8 -1>, <8 x i8> <i8 3, i8 3, i8 3, i8 3, i8 6, i8 6, i8 6, i8 -128>) = <i8 1, i8 2, i8 3, i8 0, i8 4, i8 6, i8 6, i8 -128>
define <8 x i8> @mask(<8 x i8> %x, <8 x i8> %y) {
  %r = and <8 x i8> %x, %y
  ret <8 x i8> %r
}

; expect <4 x i8> @sum(<4 x i8> <i8 -1, i8 2, i8 -128, i8 4>, <4 x i8> <i8 1, i8 3, i8 -128, i8 9>) = <i8 0, i8 5, i8 0, i8 13>
define <4 x i8> @sum(<4 x i8> %x, <4 x i8> %y) {
  %r = add <4 x i8> %x, %y
  ret <4 x i8> %r
}

; expect <4 x i8> @interleave(<4 x i8> <i8 1, i8 2, i8 3, i8 4>, <4 x i8> <i8 5, i8 6, i8 7, i8 8>) = <i8 4, i8 5, i8 2, i8 7>
define <4 x i8> @interleave(<4 x i8> %x, <4 x i8> %y) {
  %r = shufflevector <4 x i8> %x, <4 x i8> %y, <4 x i32> <i32 3, i32 4, i32 1, i32 6>
  ret <4 x i8> %r
}

; expect <2 x i16> @swap(<2 x i16> <i16 1, i16 -2>) = <i16 -2, i16 1>
define <2 x i16> @swap(<2 x i16> %x) {
  %r = shufflevector <2 x i16> %x, <2 x i16> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x i16> %r
}

; expect i32 @pick(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, i32 2) = 64
define i32 @pick(<4 x i32> %v, i32 %i) {
  %w = insertelement <4 x i32> %v, i32 9, i32 %i
  %j = xor i32 %i, 1
  %a = extractelement <4 x i32> %w, i32 %j
  %b = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %w)
  %r = mul i32 %a, %b
  ret i32 %r
}

; expect i8 @bits(<8 x i16> <i16 -1, i16 0, i16 0, i16 -5, i16 1, i16 1, i16 -9, i16 3>) = 73
define i8 @bits(<8 x i16> %v) {
  %c = icmp slt <8 x i16> %v, zeroinitializer
  %r = bitcast <8 x i1> %c to i8
  ret i8 %r
}

; expect i32 @four_words(i32 287454020, i64 6153737366858808268, i8 -63, i16 32511) = -8227055
define i32 @four_words(i32 %a, i64 %b, i8 %c, i16 %d) {
  %a1 = lshr i32 %a, 24
  %b1 = lshr i64 %b, 32
  %b2 = trunc i64 %b1 to i32
  %b3 = and i32 %b2, 65280
  %c1 = add i8 %c, %c
  %c2 = zext i8 %c1 to i32
  %c3 = shl i32 %c2, 16
  %d1 = zext i16 %d to i32
  %d2 = shl i32 %d1, 24
  %x = or i32 %a1, %b3
  %y = or i32 %c3, %d2
  %r = or i32 %x, %y
  ret i32 %r
}

; expect i32 @zeros_between(i8 -2, i16 -300) = -33554178
define i32 @zeros_between(i8 %a, i16 %b) {
  %a1 = zext i8 %a to i32
  %a2 = shl i32 %a1, 24
  %b1 = lshr i16 %b, 8
  %b2 = zext i16 %b1 to i32
  %r = or i32 %a2, %b2
  ret i32 %r
}

; expect <4 x i32> @whole(<4 x i32> <i32 1, i32 2, i32 3, i32 4>) = <i32 1, i32 2, i32 3, i32 4>
define <4 x i32> @whole(<4 x i32> %v) {
  %a = alloca [2 x <4 x i32>]
  %p = getelementptr <4 x i32>, ptr %a, i32 1
  store volatile <4 x i32> %v, ptr %p
  %r = load volatile <4 x i32>, ptr %p
  ret <4 x i32> %r
}

; expect i32 @masked(<4 x i32> <i32 1, i32 2, i32 4, i32 8>, i8 9) = 209
define i32 @masked(<4 x i32> %v, i8 %m) {
  %a = alloca <4 x i32>
  store <4 x i32> splat (i32 100), ptr %a
  %t = trunc i8 %m to i4
  %on = bitcast i4 %t to <4 x i1>
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %v, ptr align 16 %a, <4 x i1> %on)
  %w = load <4 x i32>, ptr %a
  %r = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %w)
  ret i32 %r
}

; expect i64 @odd_lanes(<2 x i65> <i65 1, i65 -3>) = -2
define i64 @odd_lanes(<2 x i65> %v) {
  %x = extractelement <2 x i65> %v, i32 1
  %half = lshr i65 %x, 1
  %r = trunc i65 %half to i64
  ret i64 %r
}

; expect <8 x i8> @copy_byte(<8 x i8> <i8 1, i8 2, i8 3, i8 4, i8 5, i8 -6, i8 7, i8 8>, i32 5, i32 2) = <i8 1, i8 2, i8 -6, i8 4, i8 5, i8 -6, i8 7, i8 8>
define <8 x i8> @copy_byte(<8 x i8> %v, i32 %from, i32 %to) {
  %x = extractelement <8 x i8> %v, i32 %from
  %r = insertelement <8 x i8> %v, i8 %x, i32 %to
  ret <8 x i8> %r
}

; expect <4 x i16> @copy_short(<4 x i16> <i16 -1, i16 2, i16 3, i16 4>, i32 0, i32 3) = <i16 -1, i16 2, i16 3, i16 -1>
define <4 x i16> @copy_short(<4 x i16> %v, i32 %from, i32 %to) {
  %x = extractelement <4 x i16> %v, i32 %from
  %r = insertelement <4 x i16> %v, i16 %x, i32 %to
  ret <4 x i16> %r
}

; expect <4 x i32> @widen_bytes(<4 x i8> <i8 -1, i8 -2, i8 3, i8 -128>) = <i32 254, i32 252, i32 6, i32 0>
define <4 x i32> @widen_bytes(<4 x i8> %v) {
  %s = sext <4 x i8> %v to <4 x i32>
  %z = zext <4 x i8> %v to <4 x i32>
  %r = add <4 x i32> %s, %z
  ret <4 x i32> %r
}
