package printf

import (
	"math"
	"testing"
)

// list is arguments. The string at address 1 is "hello".
type list []uint64

func (l *list) Next(size int) uint64 {
	next := (*l)[0]
	*l = (*l)[1:]
	return next << (64 - 8*size) >> (64 - 8*size)
}

func (*list) Text(_ uint64, limit int) string {
	if limit < 0 || limit > 5 {
		limit = 5
	}
	return "hello"[:limit]
}

// The wanted texts are what glibc prints.
func TestFormat(t *testing.T) {
	const minus = math.MaxUint64
	f := math.Float64bits
	for _, c := range []struct {
		format string
		args   list
		want   string
	}{
		{"%d %u %lld %llu", list{minus, minus, minus, minus}, "-1 4294967295 -1 18446744073709551615"},
		{"[%5d|%-5d|%05d|%+d|% d|%.3d|%.0d]", list{42, 42, minus, 7, 7, 7, 0}, "[   42|42   |-0001|+7| 7|007|]"},
		{"%x %#X %#o %#x %hd", list{255, 255, 8, 0, 0x18000}, "ff 0XFF 010 0 -32768"},
		{"%c%s %.2s|%7s|%%", list{'>', 1, 1, 1}, ">hello he|  hello|%"},
		{"%*d|%.*f", list{4, 1, 1, f(2.25)}, "   1|2.2"},
		{"%f %e %.0f %#.0f", list{f(1.5), f(-12345.678), f(2.5), f(3)}, "1.500000 -1.234568e+04 2 3."},
		{"%g %g %g %G %#g", list{f(100000), f(1e6), f(0.0001), f(1e-5), f(1)}, "100000 1e+06 0.0001 1E-05 1.00000"},
		{"%a %5f %05F %f", list{f(1.5), f(math.Inf(1)), f(math.Inf(-1)), 0x7ff8 << 48}, "0x1.8p+0   inf  -INF nan"},
		{"%p %p", list{0x1000, 0}, "0x1000 (nil)"},
		{"%y 100%", nil, "%y 100%"},
	} {
		if got, _ := Format(c.format, &c.args, 8); got != c.want || len(c.args) != 0 {
			t.Errorf("%q gives %q and leaves %d arguments, want %q", c.format, got, len(c.args), c.want)
		}
	}
}
