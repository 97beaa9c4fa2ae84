// Package printf formats text as a kernel's vprintf does.
package printf

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A wider field or a greater precision is cut to this.
const maxWidth = 1 << 16

// Arguments gives the values that follow the format.
type Arguments interface {
	// Next returns the next argument, which has 4 or 8 bytes.
	Next(size int) uint64
	// Text returns the string at an address, up to limit bytes if limit is not negative.
	Text(address uint64, limit int) string
}

// spec is one conversion, without its letter.
type spec struct {
	flags            string
	width, precision int // precision is negative if there is none
	size             int // of an integer, in bytes
}

// Format returns the text and the number of arguments used. A long and a pointer have pointerSize bytes.
func Format(format string, args Arguments, pointerSize int) (text string, count int) {
	var out strings.Builder
	for {
		literal, rest, found := strings.Cut(format, "%")
		out.WriteString(literal)
		if !found {
			return out.String(), count
		}
		s, tail := parse(rest, args, pointerSize)
		switch {
		case tail == "" || !strings.Contains("%cdiouxXpsfFeEgGaA", tail[:1]):
			out.WriteByte('%')
			format = rest
			continue
		case tail[0] == '%':
			out.WriteByte('%')
		default:
			out.WriteString(s.convert(tail[0], args, pointerSize))
			count++
		}
		format = tail[1:]
	}
}

func parse(text string, args Arguments, pointerSize int) (spec, string) {
	take := func(set string) string {
		rest := strings.TrimLeft(text, set)
		taken := text[:len(text)-len(rest)]
		text = rest
		return taken
	}
	number := func() int {
		if take("*") != "" {
			return max(-maxWidth, min(maxWidth, int(int32(args.Next(4)))))
		}
		n, _ := strconv.Atoi(take("0123456789"))
		return min(maxWidth, n)
	}
	s := spec{flags: take("-+ #0"), precision: -1, size: 4}
	if s.width = number(); s.width < 0 {
		s.flags, s.width = s.flags+"-", -s.width
	}
	if take(".") != "" {
		s.precision = number()
	}
	switch take("hljztL") {
	case "hh":
		s.size = 1
	case "h":
		s.size = 2
	case "l", "z", "t":
		s.size = pointerSize
	case "ll", "j":
		s.size = 8
	}
	return s, text
}

func (s spec) has(flag string) bool { return strings.Contains(s.flags, flag) }

func (s spec) convert(letter byte, args Arguments, pointerSize int) string {
	switch letter {
	case 'c':
		return s.pad("", string([]byte{byte(args.Next(4))}), false)
	case 's':
		if address := args.Next(pointerSize); address != 0 {
			return s.pad("", args.Text(address, s.precision), false)
		}
		return s.pad("", "(null)", false)
	case 'p':
		if address := args.Next(pointerSize); address != 0 {
			return s.pad("0x", strconv.FormatUint(address, 16), true)
		}
		return s.pad("", "(nil)", false)
	case 'd', 'i', 'o', 'u', 'x', 'X':
		return s.integer(letter, args.Next(max(4, s.size)))
	}
	text := s.float(letter|0x20, math.Float64frombits(args.Next(8)))
	if letter < 'a' {
		return strings.ToUpper(text)
	}
	return text
}

func (s spec) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case s.has("+"):
		return "+"
	case s.has(" "):
		return " "
	}
	return ""
}

func (s spec) integer(letter byte, bits uint64) string {
	spare := 64 - 8*s.size
	value, prefix, verb := bits<<spare>>spare, "", string(letter)
	switch letter {
	case 'd', 'i':
		signed := int64(bits<<spare) >> spare
		value, prefix, verb = uint64(max(signed, -signed)), s.sign(signed < 0), "d"
	case 'u':
		verb = "d"
	case 'x', 'X':
		if s.has("#") && value != 0 {
			prefix = "0" + verb
		}
	}
	precision := s.precision
	if precision < 0 {
		precision = 1
	}
	digits := fmt.Sprintf("%.*"+verb, precision, value)
	if letter == 'o' && s.has("#") && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	return s.pad(prefix, digits, s.precision < 0)
}

func (s spec) float(letter byte, x float64) string {
	sign, precision := s.sign(math.Signbit(x)), s.precision
	x = math.Abs(x)
	switch {
	case math.IsNaN(x):
		return s.pad(sign, "nan", false)
	case math.IsInf(x, 0):
		return s.pad(sign, "inf", false)
	case letter == 'a':
		// Go writes at least two digits of exponent, and C at least one.
		text := strings.NewReplacer("p+0", "p+", "p-0", "p-").Replace(strconv.FormatFloat(x, 'x', precision, 64))
		return s.pad(sign+"0x", text[len("0x"):], true)
	case precision < 0:
		precision = 6
	}
	verb := "%.*"
	if s.has("#") {
		verb = "%#.*"
	}
	return s.pad(sign, fmt.Sprintf(verb+string(letter), precision, x), true)
}

func (s spec) pad(prefix, body string, mayZero bool) string {
	missing := max(0, s.width-len(prefix)-len(body))
	switch {
	case s.has("-"):
		return prefix + body + strings.Repeat(" ", missing)
	case s.has("0") && mayZero:
		return prefix + strings.Repeat("0", missing) + body
	}
	return strings.Repeat(" ", missing) + prefix + body
}
