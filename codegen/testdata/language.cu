// Ordinary C++ that exercises much of LLVM IR. It is compiled both for the device
// and for the host, whose output is the expected one. Each thread t reads 16
// words and writes up to 256.
typedef unsigned u32;
typedef unsigned long long u64;
typedef unsigned __int128 u128;

#ifdef __CUDA__
#define DEVICE __attribute__((device))
#define CONSTANT __attribute__((constant))
#else
#define DEVICE
#define CONSTANT
#endif
#define CALLED DEVICE __attribute__((noinline))

struct Out {
  u32 *next;
  template <typename T> DEVICE void put(T x) {
    u32 words[(sizeof x + 3) / 4] = {};
    __builtin_memcpy(words, &x, sizeof x);
    for (u32 word : words) *next++ = word;
  }
};

DEVICE void wide(Out &out, u64 a, u64 b, u32 n) {
  u128 x = (u128)a << 64 | b, y = (u128)b << (n & 63) | 1;
  out.put(x * y + (x >> (n & 127)) - (y << (n >> 8 & 127)));
  out.put(x / y ^ x % y);
  out.put((__int128)x / -(__int128)y + ((__int128)x >> (n >> 16 & 127)) + (__int128)x % 1000003);
  out.put((double)x), out.put((float)(__int128)x), out.put((u128)((double)a * 1e9));
  __int128 product;
  out.put(__builtin_mul_overflow((__int128)y, (u128)(n >> (n & 31)), &product)), out.put(product);
  unsigned _BitInt(100) big = (unsigned _BitInt(100))x * y + n;
  out.put((u128)(big >> (n % 73))), out.put((u64)(big % y));
  _BitInt(37) odd = (_BitInt(37))a;
  out.put((long long)(odd / 7 + (odd >> 30))), out.put(__builtin_clzg(y) + __builtin_ctzg(x | y << 1) + __builtin_popcountg(x));
}

typedef short short8 __attribute__((ext_vector_type(8)));
typedef unsigned char bytes16 __attribute__((ext_vector_type(16)));
typedef float float3 __attribute__((ext_vector_type(3)));
typedef float float8 __attribute__((ext_vector_type(8)));
typedef _Float16 half4 __attribute__((ext_vector_type(4)));
typedef float float4 __attribute__((ext_vector_type(4)));
typedef bool mask8 __attribute__((ext_vector_type(8)));

CALLED float3 turn(float3 v, half4 h) { return v.zxy + __builtin_convertvector(h, float4).wzy; }

DEVICE void vectors(Out &out, const u32 *in) {
  short8 a;
  bytes16 b;
  __builtin_memcpy(&a, in, 16), __builtin_memcpy(&b, in + 4, 16);
  a[in[8] & 7] = b[in[9] & 15];
  out.put(__builtin_elementwise_add_sat(a, (short8)b) ^ (a > (short8)b ? a : a >> 3));
  out.put(__builtin_shufflevector(b, (bytes16)a, 0, 17, 2, 31, 9, 9, 20, 5));
  out.put(__builtin_reduce_max(a) + __builtin_reduce_xor(b)), out.put(__builtin_convertvector(a < (short)0, mask8));
  float8 f = __builtin_convertvector(a, float8) / 64;
  half4 h = __builtin_convertvector(f.even, half4), sum = 0;
  for (u32 i = 0; i < (in[10] & 3); i++) sum = sum + h;
  float3 turned = turn(f.xyz, sum);
  out.put(turned.x), out.put(turned.y), out.put(turned.z), out.put(sum);
}

struct __attribute__((packed)) Packed { char tag; u64 value; short last; };
struct Fields { u32 a : 3; int b : 21; u64 c : 37; bool d : 1; };
struct Big { double d[3]; char c; Packed p; };

CALLED Big change(Big big, signed char by, bool twice) {
  big.d[by & 1] += by, big.c ^= by, big.p.value *= twice ? 2 : 3;
  return big;
}

DEVICE void records(Out &out, const u32 *in) {
  Big big = {{1.5, (double)in[0], -2}, (char)in[1], {'x', (u64)in[2] << 20, 7}};
  Big other = change(big, in[3], in[4] & 1);
  out.put(other.d[0] + other.d[1] + big.d[0]), out.put(other.c), out.put(other.p.value + big.p.value);
  Fields f = {in[5] & 7, (int)in[6] >> 11, (u64)in[7] << 5, true};
  f.b /= 3, f.c ^= f.b;
  out.put(f.a + f.b + f.c + f.d);
  char text[24];
  __builtin_memcpy(text, in, 24), __builtin_memmove(text + (in[8] & 7), text + (in[9] & 7), in[10] & 15);
  __builtin_memset(text + 20, in[11], in[12] & 3);
  for (int i = 0; i < 24; i += 4) out.put(text[i] + 3 * text[i + 1] + 5 * text[i + 2] + 7 * text[i + 3]);
}

struct Shape {
  DEVICE virtual u32 area(u32 scale) const = 0;
};
struct Square : Shape {
  u32 side;
  DEVICE Square(u32 side) : side(side) {}
  DEVICE u32 area(u32 scale) const override { return side * side * scale; }
};
struct Line : Shape {
  DEVICE u32 area(u32) const override { return 1; }
};
#ifdef __CUDA__
extern "C" DEVICE void __cxa_pure_virtual() { __builtin_trap(); }
#endif

CALLED u32 measure(const Shape &shape) { return shape.area(3); }
CALLED u32 fibonacci(u32 n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

CALLED double total(int count, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, count);
  double sum = 0;
  for (int i = 0; i < count; i++) sum += __builtin_va_arg(list, int), sum *= __builtin_va_arg(list, double);
  __builtin_va_end(list);
  return sum;
}

struct Node { const char *name; const Node *next; short weight; };
DEVICE const Node last = {"last", nullptr, -3};
DEVICE const Node middle[2] = {{"none", nullptr, 2}, {"middle", &last, 9}};
DEVICE const Node nodes[2] = {{"first", middle + 1, 5}, {"second", &last, 11}};
CONSTANT const u64 primes[4] = {2, 3, 1ull << 61 | 1, 7};

DEVICE void control(Out &out, const u32 *in) {
  Square square(in[0]);
  Line line;
  out.put(measure(in[1] & 1 ? (const Shape &)square : line)), out.put(fibonacci(in[2] % 9));
  out.put(total(in[3] % 3, (int)in[4] >> 8, 0.5, (short)in[5], -4.0));
  u32 sum = primes[in[6] & 3] % 1000, n = in[7] % 11 + 1, rounds = (n + 3) / 4;
  for (const Node *p = nodes + (in[8] & 1); p; p = p->next) sum = sum * p->weight + p->name[in[9] & 3];
  switch (n % 4) { // a loop with four ways in
  case 0: do { sum += 7;
  case 3:      sum *= 3;
  case 2:      sum ^= sum >> 5;
  case 1:      sum -= n;
          } while (--rounds);
  }
  u32 *stack = (u32 *)__builtin_alloca(4 * n);
  for (u32 i = 0; i < n; i++) stack[i] = sum + i * i;
  out.put(stack[in[10] % n]);
}

DEVICE void floats(Out &out, const u32 *in) {
  float x = (int)in[0] / 4096.f, y = (in[1] >> 20) / 8.f + 0.125f;
  double d = __builtin_bit_cast(double, (u64)(in[2] & ~(1u << 30)) << 32 | in[3]);
  int exponent;
  out.put(__builtin_fmodf(x, y)), out.put(__builtin_round(d * 4)), out.put(__builtin_copysignf(y, x));
  out.put(__builtin_ldexp(d, (int)in[4] >> 21)), out.put(__builtin_ldexpf(x, (int)in[5] >> 23));
  out.put(__builtin_frexp(d * 0x1p-60, &exponent)), out.put(exponent), out.put(__builtin_llrint(x)), out.put(__builtin_lroundf(y));
  out.put(__builtin_powi(2.0, (int)in[6] >> 26)), out.put(__builtin_isfpclass(d * 0x1p-600, 0x198));
  out.put((_Float16)d), out.put((u32)(_Float16)y), out.put(__builtin_rotateleft64(in[7], in[8]) ^ __builtin_bitreverse64(in[9]));
}

DEVICE void thread(const u32 *in, u32 *results) {
  Out out = {results};
  wide(out, (u64)in[0] << 32 | in[1], (u64)in[2] << 32 | in[3], in[4]);
  vectors(out, in), records(out, in), control(out, in), floats(out, in);
}

#ifdef __CUDA__
extern "C" __attribute__((global)) void language(const u32 *in, u32 *out) {
  u32 t = __nvvm_read_ptx_sreg_tid_x();
  thread(in + 16 * t, out + 256 * t);
}
#else
#include <stdio.h>
int main() {
  for (u32 in[16]; fread(in, sizeof in, 1, stdin);) {
    u32 out[256] = {};
    thread(in, out);
    fwrite(out, sizeof out, 1, stdout);
  }
}
#endif
