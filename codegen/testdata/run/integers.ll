; Integers of every width.

; expect i8 @sdiv_i8(i8 -128, i8 3) = -42
; expect i8 @sdiv_i8(i8 127, i8 -128) = 0
define i8 @sdiv_i8(i8 %x, i8 %y) {
  %r = sdiv i8 %x, %y
  ret i8 %r
}

; expect i8 @urem_i8(i8 200, i8 7) = 4
define i8 @urem_i8(i8 %x, i8 %y) {
  %r = urem i8 %x, %y
  ret i8 %r
}

; expect i8 @ashr_i8(i8 -100, i8 3) = -13
define i8 @ashr_i8(i8 %x, i8 %y) {
  %r = ashr i8 %x, %y
  ret i8 %r
}

; expect i8 @lshr_i8(i8 -100, i8 3) = 19
define i8 @lshr_i8(i8 %x, i8 %y) {
  %r = lshr i8 %x, %y
  ret i8 %r
}

; expect i16 @srem_i16(i16 -32768, i16 1000) = -768
define i16 @srem_i16(i16 %x, i16 %y) {
  %r = srem i16 %x, %y
  ret i16 %r
}

; expect i16 @udiv_i16(i16 -1, i16 255) = 257
define i16 @udiv_i16(i16 %x, i16 %y) {
  %r = udiv i16 %x, %y
  ret i16 %r
}

; expect i32 @sdiv_i32(i32 -2147483648, i32 7) = -306783378
; expect i32 @sdiv_i32(i32 100, i32 -8) = -12
define i32 @sdiv_i32(i32 %x, i32 %y) {
  %r = sdiv i32 %x, %y
  ret i32 %r
}

; expect i32 @urem_i32(i32 -1, i32 7) = 3
define i32 @urem_i32(i32 %x, i32 %y) {
  %r = urem i32 %x, %y
  ret i32 %r
}

; expect i64 @udiv_i64(i64 -1, i64 10) = 1844674407370955161
; expect i64 @udiv_i64(i64 5000000000, i64 3) = 1666666666
define i64 @udiv_i64(i64 %x, i64 %y) {
  %r = udiv i64 %x, %y
  ret i64 %r
}

; expect i64 @srem_i64(i64 -5000000001, i64 1000) = -1
define i64 @srem_i64(i64 %x, i64 %y) {
  %r = srem i64 %x, %y
  ret i64 %r
}

; expect i32 @add_i1(i32 1, i32 1) = 0
; expect i32 @add_i1(i32 1, i32 2) = -1
define i32 @add_i1(i32 %a, i32 %b) {
  %x = trunc i32 %a to i1
  %y = trunc i32 %b to i1
  %z = add i1 %x, %y
  %r = sext i1 %z to i32
  ret i32 %r
}

; expect i32 @sdiv_i7(i32 200, i32 3) = -18
define i32 @sdiv_i7(i32 %a, i32 %b) {
  %x = trunc i32 %a to i7
  %y = trunc i32 %b to i7
  %z = sdiv i7 %x, %y
  %r = sext i7 %z to i32
  ret i32 %r
}

; expect i32 @mul_i17(i32 70000, i32 70001) = -56720
define i32 @mul_i17(i32 %a, i32 %b) {
  %x = trunc i32 %a to i17
  %y = trunc i32 %b to i17
  %z = mul i17 %x, %y
  %r = sext i17 %z to i32
  ret i32 %r
}

; expect i32 @ashr_i24(i32 25165824, i32 4) = -524288
define i32 @ashr_i24(i32 %a, i32 %b) {
  %x = trunc i32 %a to i24
  %y = trunc i32 %b to i24
  %z = ashr i24 %x, %y
  %r = sext i24 %z to i32
  ret i32 %r
}

; expect i64 @urem_i33(i64 -1, i64 1000) = 591
define i64 @urem_i33(i64 %a, i64 %b) {
  %x = trunc i64 %a to i33
  %y = trunc i64 %b to i33
  %z = urem i33 %x, %y
  %r = sext i33 %z to i64
  ret i64 %r
}

; expect i64 @lshr_i48(i64 -1, i64 40) = 255
define i64 @lshr_i48(i64 %a, i64 %b) {
  %x = trunc i64 %a to i48
  %y = trunc i64 %b to i48
  %z = lshr i48 %x, %y
  %r = sext i48 %z to i64
  ret i64 %r
}

; expect i128 @sdiv_i65(i128 18446744073709551621, i128 3) = -6148914691236517203
define i128 @sdiv_i65(i128 %a, i128 %b) {
  %x = trunc i128 %a to i65
  %y = trunc i128 %b to i65
  %z = sdiv i65 %x, %y
  %r = sext i65 %z to i128
  ret i128 %r
}

; expect i128 @mul_i100(i128 1512366075204170947332355369683137040, i128 1512366075204170947332355369683137042) = 527042169549681379195311269152
define i128 @mul_i100(i128 %a, i128 %b) {
  %x = trunc i128 %a to i100
  %y = trunc i128 %b to i100
  %z = mul i100 %x, %y
  %r = sext i100 %z to i128
  ret i128 %r
}

; expect i128 @add_i128(i128 18446744073709551615, i128 1) = 18446744073709551616
define i128 @add_i128(i128 %x, i128 %y) {
  %r = add i128 %x, %y
  ret i128 %r
}

; expect i128 @sub_i128(i128 18446744073709551616, i128 1) = 18446744073709551615
define i128 @sub_i128(i128 %x, i128 %y) {
  %r = sub i128 %x, %y
  ret i128 %r
}

; expect i128 @mul_i128(i128 1512366075204170947332355369683137040, i128 -3) = -4537098225612512841997066109049411120
define i128 @mul_i128(i128 %x, i128 %y) {
  %r = mul i128 %x, %y
  ret i128 %r
}

; expect i128 @udiv_i128(i128 1512366075204170947332355369683137040, i128 1000000007) = 1512366064617608495009095904
; expect i128 @udiv_i128(i128 1512366075204170947332355369683137040, i128 1180591620717411303424) = 1281023894007607
; expect i128 @udiv_i128(i128 1512366075204170947332355369683137040, i128 1) = 1512366075204170947332355369683137040
define i128 @udiv_i128(i128 %x, i128 %y) {
  %r = udiv i128 %x, %y
  ret i128 %r
}

; expect i128 @urem_i128(i128 1512366075204170947332355369683137040, i128 1180591620717411303424) = 885361730008841990672
; expect i128 @urem_i128(i128 1512366075204170947332355369683137040, i128 18446744073709551617) = 18282773015276577825
; expect i128 @urem_i128(i128 1512366075204170947332355369683137040, i128 1) = 0
define i128 @urem_i128(i128 %x, i128 %y) {
  %r = urem i128 %x, %y
  ret i128 %r
}

; expect i128 @sdiv_i128(i128 -1512366075204170947332355369683137040, i128 8) = -189045759400521368416544421210392130
; expect i128 @sdiv_i128(i128 1512366075204170947332355369683137040, i128 -8) = -189045759400521368416544421210392130
define i128 @sdiv_i128(i128 %x, i128 %y) {
  %r = sdiv i128 %x, %y
  ret i128 %r
}

; expect i128 @srem_i128(i128 -1512366075204170947332355369683137040, i128 8589934592) = -1985229328
define i128 @srem_i128(i128 %x, i128 %y) {
  %r = srem i128 %x, %y
  ret i128 %r
}

; expect i128 @shl_i128(i128 1512366075204170947332355369683137040, i128 0) = 1512366075204170947332355369683137040
; expect i128 @shl_i128(i128 1512366075204170947332355369683137040, i128 64) = -1512366075204170947414340898899623936
; expect i128 @shl_i128(i128 1512366075204170947332355369683137040, i128 67) = -12098928601633367579314727191196991488
define i128 @shl_i128(i128 %x, i128 %y) {
  %r = shl i128 %x, %y
  ret i128 %r
}

; expect i128 @ashr_i128(i128 -1512366075204170947332355369683137040, i128 3) = -189045759400521368416544421210392130
; expect i128 @ashr_i128(i128 -1512366075204170947332355369683137040, i128 127) = -1
define i128 @ashr_i128(i128 %x, i128 %y) {
  %r = ashr i128 %x, %y
  ret i128 %r
}

; expect i64 @ctpop_i64(i64 -256) = 56
define i64 @ctpop_i64(i64 %x) {
  %r = call i64 @llvm.ctpop.i64(i64 %x)
  ret i64 %r
}

; expect i16 @ctlz_i16(i16 0) = 16
; expect i16 @ctlz_i16(i16 256) = 7
define i16 @ctlz_i16(i16 %x) {
  %r = call i16 @llvm.ctlz.i16(i16 %x, i1 false)
  ret i16 %r
}

; expect i128 @cttz_i128(i128 0) = 128
; expect i128 @cttz_i128(i128 1180591620717411303424) = 70
define i128 @cttz_i128(i128 %x) {
  %r = call i128 @llvm.cttz.i128(i128 %x, i1 false)
  ret i128 %r
}

; expect i64 @bswap_i64(i64 72623859790382856) = 578437695752307201
define i64 @bswap_i64(i64 %x) {
  %r = call i64 @llvm.bswap.i64(i64 %x)
  ret i64 %r
}

; expect i8 @bitreverse_i8(i8 3) = -64
define i8 @bitreverse_i8(i8 %x) {
  %r = call i8 @llvm.bitreverse.i8(i8 %x)
  ret i8 %r
}

; expect i32 @fshl_i32(i32 305419896, i32 448585456, i32 36) = 591751041
; expect i32 @fshl_i32(i32 1, i32 2, i32 0) = 1
define i32 @fshl_i32(i32 %x, i32 %y, i32 %z) {
  %r = call i32 @llvm.fshl.i32(i32 %x, i32 %y, i32 %z)
  ret i32 %r
}

; expect i64 @fshr_i64(i64 1, i64 -2, i64 33) = 4294967295
; expect i64 @fshr_i64(i64 1, i64 2, i64 64) = 2
define i64 @fshr_i64(i64 %x, i64 %y, i64 %z) {
  %r = call i64 @llvm.fshr.i64(i64 %x, i64 %y, i64 %z)
  ret i64 %r
}

; expect i8 @fshl_i8(i8 -127, i8 64, i8 10) = 5
define i8 @fshl_i8(i8 %x, i8 %y, i8 %z) {
  %r = call i8 @llvm.fshl.i8(i8 %x, i8 %y, i8 %z)
  ret i8 %r
}

; expect i8 @abs_i8(i8 -128) = -128
; expect i8 @abs_i8(i8 -5) = 5
define i8 @abs_i8(i8 %x) {
  %r = call i8 @llvm.abs.i8(i8 %x, i1 false)
  ret i8 %r
}

; expect i8 @sadd_sat_i8(i8 100, i8 100) = 127
define i8 @sadd_sat_i8(i8 %x, i8 %y) {
  %r = call i8 @llvm.sadd.sat.i8(i8 %x, i8 %y)
  ret i8 %r
}

; expect i32 @ssub_sat_i32(i32 -2147483647, i32 9) = -2147483648
define i32 @ssub_sat_i32(i32 %x, i32 %y) {
  %r = call i32 @llvm.ssub.sat.i32(i32 %x, i32 %y)
  ret i32 %r
}

; expect i64 @uadd_sat_i64(i64 -2, i64 5) = -1
define i64 @uadd_sat_i64(i64 %x, i64 %y) {
  %r = call i64 @llvm.uadd.sat.i64(i64 %x, i64 %y)
  ret i64 %r
}

; expect i16 @usub_sat_i16(i16 3, i16 4) = 0
define i16 @usub_sat_i16(i16 %x, i16 %y) {
  %r = call i16 @llvm.usub.sat.i16(i16 %x, i16 %y)
  ret i16 %r
}

; expect i128 @smin_i128(i128 -1, i128 18446744073709551616) = -1
define i128 @smin_i128(i128 %x, i128 %y) {
  %r = call i128 @llvm.smin.i128(i128 %x, i128 %y)
  ret i128 %r
}

; expect i8 @umax_i8(i8 -1, i8 1) = -1
define i8 @umax_i8(i8 %x, i8 %y) {
  %r = call i8 @llvm.umax.i8(i8 %x, i8 %y)
  ret i8 %r
}

; expect i32 @smul_overflow_i64(i64 4294967296, i64 2147483648) = 1
; expect i32 @smul_overflow_i64(i64 4294967296, i64 -2147483648) = 0
define i32 @smul_overflow_i64(i64 %x, i64 %y) {
  %p = call {i64, i1} @llvm.smul.with.overflow.i64(i64 %x, i64 %y)
  %o = extractvalue {i64, i1} %p, 1
  %r = zext i1 %o to i32
  ret i32 %r
}

; expect i32 @umul_overflow_i128(i128 18446744073709551616, i128 18446744073709551616) = 1
; expect i32 @umul_overflow_i128(i128 18446744073709551616, i128 9223372036854775808) = 0
define i32 @umul_overflow_i128(i128 %x, i128 %y) {
  %p = call {i128, i1} @llvm.umul.with.overflow.i128(i128 %x, i128 %y)
  %o = extractvalue {i128, i1} %p, 1
  %r = zext i1 %o to i32
  ret i32 %r
}

; expect i32 @sadd_overflow_i8(i8 127, i8 1) = 1
; expect i32 @sadd_overflow_i8(i8 127, i8 -1) = 0
define i32 @sadd_overflow_i8(i8 %x, i8 %y) {
  %p = call {i8, i1} @llvm.sadd.with.overflow.i8(i8 %x, i8 %y)
  %o = extractvalue {i8, i1} %p, 1
  %r = zext i1 %o to i32
  ret i32 %r
}

; expect i32 @three_way(i64 -1, i64 1) = -1
; expect i32 @three_way(i64 2, i64 2) = 0
define i32 @three_way(i64 %x, i64 %y) {
  %r = call i32 @llvm.scmp.i32.i64(i64 %x, i64 %y)
  ret i32 %r
}

; expect i32 @without_flag(i32 8) = 3
define i32 @without_flag(i32 %x) {
  %r = call i32 @llvm.cttz.i32(i32 %x)
  ret i32 %r
}

; A shift past the width is poison, and harmless while nothing depends on it.
; expect i8 @unused_shift(i8 5) = 5
define i8 @unused_shift(i8 %x) {
  %poison = shl i8 %x, 127
  %r = select i1 false, i8 %poison, i8 %x
  ret i8 %r
}

; expect i8 @distance(i8 3, i8 -6) = -9
; expect i8 @distance(i8 9, i8 2) = 7
define i8 @distance(i8 %a, i8 %b) {
  %above = icmp ugt i8 %a, %b
  %down = sub i8 %a, %b
  %up = sub i8 %b, %a
  %r = select i1 %above, i8 %down, i8 %up
  ret i8 %r
}
