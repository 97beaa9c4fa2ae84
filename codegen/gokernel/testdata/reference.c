// Reads pairs of doubles, and writes for each the named function of them in extended
// precision: as the nearest double, and the rest in units of that one's last place.
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static long double erfcinvl(long double y) {
  if (!(y > 0 && y < 2)) return y == 0 ? INFINITY : y == 2 ? -INFINITY : NAN;
  if (y > 1) return -erfcinvl(2 - y);
  long double x = sqrtl(-logl(y));  // Newton's method, on the logarithm
  for (int i = 0; i < 8; i++) x += (logl(erfcl(x) / y)) * erfcl(x) * expl(x * x) * sqrtl(atanl(1));
  return x;
}

static long double erfinvl(long double y) {
  if (!(fabsl(y) < 0.5)) return copysignl(erfcinvl(1 - fabsl(y)), y);
  long double x = y;
  for (int i = 0; i < 6; i++) x -= (erfl(x) - y) * expl(x * x) * sqrtl(atanl(1));
  return x;
}

static long double evaluate(const char *name, long double x, long double y) {
#define IS(go, value) if (!strcmp(name, #go)) return value;
  IS(Acos, acosl(x)) IS(Acosh, acoshl(x)) IS(Asin, asinl(x)) IS(Asinh, asinhl(x))
  IS(Atan, atanl(x)) IS(Atan2, atan2l(x, y)) IS(Atanh, atanhl(x)) IS(Cbrt, cbrtl(x))
  IS(Cos, cosl(x)) IS(Cosh, coshl(x)) IS(Erf, erfl(x)) IS(Erfc, erfcl(x))
  IS(Erfcinv, fabsl(1 - x) < 0.5 ? erfinvl(1 - x) : erfcinvl(x)) IS(Erfinv, erfinvl(x))
  IS(Exp, expl(x)) IS(Exp2, exp2l(x)) IS(Expm1, expm1l(x)) IS(Gamma, tgammal(x))
  IS(Hypot, hypotl(x, y)) IS(J0, j0l(x)) IS(J1, j1l(x)) IS(Jn, jnl(7, x)) IS(Lgamma, lgammal(x))
  IS(Log, logl(x)) IS(Log10, log10l(x)) IS(Log1p, log1pl(x)) IS(Log2, log2l(x))
  IS(Pow, powl(x, y)) IS(Rsqrt, 1 / sqrtl(x)) IS(Sin, sinl(x)) IS(Sinh, sinhl(x))
  IS(Tan, tanl(x)) IS(Tanh, tanhl(x)) IS(Y0, y0l(x)) IS(Y1, y1l(x)) IS(Yn, ynl(7, x))
  return NAN;
}

int main(int argc, char **argv) {
  if (LDBL_MANT_DIG < 64) return 3;
  for (double in[2], out[2]; fread(in, sizeof in, 1, stdin); fwrite(out, sizeof out, 1, stdout)) {
    long double exact = evaluate(argv[1], in[0], in[1]);
    out[0] = exact;
    out[1] = ldexpl(exact - out[0], 52 - fmax(logb(out[0]), -1022));
    if (!isfinite(out[0])) out[1] = 0;
  }
}
