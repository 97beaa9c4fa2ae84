; Calls, and the generic pointers that they pass.
; from sm_20

%record = type {i8, i64, [3 x i16]}

@steps = internal constant [2 x ptr] [ptr @twice, ptr @negated]
@count = global i32 7
@packed = global <{i8, ptr}> <{i8 1, ptr getelementptr (i8, ptr @count, i32 1)}>

define internal i32 @twice(i32 %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}

define internal i32 @negated(i32 %x) {
  %r = sub i32 0, %x
  ret i32 %r
}

; expect i32 @indirect(i32 0, i32 4) = 8
; expect i32 @indirect(i32 1, i32 4) = -4
define i32 @indirect(i32 %i, i32 %x) {
  %p = getelementptr ptr, ptr @steps, i32 %i
  %f = load ptr, ptr %p
  %r = call i32 %f(i32 %x)
  ret i32 %r
}

; expect i64 @factorial(i64 20) = 2432902008176640000
define i64 @factorial(i64 %n) {
  %end = icmp eq i64 %n, 0
  br i1 %end, label %one, label %more
one:
  ret i64 1
more:
  %m = sub i64 %n, 1
  %f = call i64 @factorial(i64 %m)
  %r = mul i64 %f, %n
  ret i64 %r
}

define internal void @bump(ptr sret(%record) %out, ptr byval(%record) %in) noinline {
  %p = getelementptr %record, ptr %in, i32 0, i32 2, i32 2
  %x = load i16, ptr %p
  %y = add i16 %x, 1
  store i16 %y, ptr %p
  %all = load %record, ptr %in
  store %record %all, ptr %out
  ret void
}

; expect i16 @by_value(i16 10) = 110
define i16 @by_value(i16 %x) {
  %a = alloca %record
  %b = alloca %record
  %v = insertvalue %record zeroinitializer, i16 %x, 2, 2
  store %record %v, ptr %a
  call void @bump(ptr sret(%record) %b, ptr byval(%record) %a)
  %old = load %record, ptr %a
  %new = load %record, ptr %b
  %p = extractvalue %record %old, 2, 2
  %q = extractvalue %record %new, 2, 2
  %r = mul i16 %p, %q
  ret i16 %r
}

define internal <{i1, i64, <4 x i8>}> @mixed(i1 %c, i24 signext %x, <4 x i8> %v) noinline {
  %w = sext i24 %x to i64
  %a = insertvalue <{i1, i64, <4 x i8>}> poison, i1 %c, 0
  %b = insertvalue <{i1, i64, <4 x i8>}> %a, i64 %w, 1
  %r = insertvalue <{i1, i64, <4 x i8>}> %b, <4 x i8> %v, 2
  ret <{i1, i64, <4 x i8>}> %r
}

; expect i64 @odd_parameters(i32 100663040) = -251
define i64 @odd_parameters(i32 %x) {
  %t = trunc i32 %x to i24
  %v = bitcast i32 %x to <4 x i8>
  %s = call <{i1, i64, <4 x i8>}> @mixed(i1 true, i24 signext %t, <4 x i8> %v)
  %c = extractvalue <{i1, i64, <4 x i8>}> %s, 0
  %w = extractvalue <{i1, i64, <4 x i8>}> %s, 1
  %u = extractvalue <{i1, i64, <4 x i8>}> %s, 2
  %top = extractelement <4 x i8> %u, i32 3
  %more = zext i8 %top to i64
  %sum = add i64 %w, %more
  %r = select i1 %c, i64 %sum, i64 0
  ret i64 %r
}

define internal i64 @second(i32 %n, ...) {
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  %a = va_arg ptr %list, i32
  %b = va_arg ptr %list, i64
  call void @llvm.va_end.p0(ptr %list)
  ret i64 %b
}

; expect i64 @variadic(i64 -9) = -9
define i64 @variadic(i64 %x) {
  %r = call i64 (i32, ...) @second(i32 2, i32 1, i64 %x)
  ret i64 %r
}

; expect i32 @packed_address(i32 -1) = 7
define i32 @packed_address(i32 %n) {
  %at = getelementptr i8, ptr @packed, i32 1
  %p = load ptr, ptr %at, align 1
  %q = getelementptr i8, ptr %p, i32 %n
  %r = load i32, ptr %q
  ret i32 %r
}

; expect i32 @space_of(i1 true) = 1
; expect i32 @space_of(i1 false) = 2
define i32 @space_of(i1 %c) {
  %a = alloca i32
  %p = select i1 %c, ptr %a, ptr @count
  %local = call i1 @llvm.nvvm.isspacep.local(ptr %p)
  %global = call i1 @llvm.nvvm.isspacep.global(ptr %p)
  %x = select i1 %local, i32 1, i32 0
  %r = select i1 %global, i32 2, i32 %x
  ret i32 %r
}

; expect i32 @atomic_anywhere(i1 true, i32 5) = 12
; expect i32 @atomic_anywhere(i1 false, i32 6) = 13
@counter = addrspace(1) global i32 0
define i32 @atomic_anywhere(i1 %near, i32 %x) {
  %local = alloca i32
  %p = select i1 %near, ptr %local, ptr addrspacecast (ptr addrspace(1) @counter to ptr)
  store atomic i32 7, ptr %p monotonic, align 4
  %old = atomicrmw add ptr %p, i32 %x seq_cst
  %r = load atomic i32, ptr %p acquire, align 4
  ret i32 %r
}
