package main

import (
	"fmt"
	"strings"
)

func portableFile(kernels []kernel) string {
	var table, functions strings.Builder
	for _, k := range kernels {
		function := "nil"
		if k.portable != "" {
			function = k.function()
			functions.WriteString(k.goFunction())
		}
		fmt.Fprintf(&table, "{%q, []uint8{%s}, %s},\n",
			strings.Join(k.mnemonics(), " "), strings.Join(strings.Split(k.widths, ""), ", "), function)
	}
	return "import (\n\"math\"\n\"math/bits\"\n\n\"github.com/ptxtool/ptxtool/internal/float\"\n)\n\n" +
		"var entries = [...]entry{\n" + table.String() + "}\n" + functions.String()
}

func (k kernel) goFunction() string {
	var open, word, lane string
	for i := 1; i < len(k.widths); i++ {
		name := string(rune('a' + i - 1))
		if k.width(i) == 0 {
			word += fmt.Sprintf("%[1]ss := %[1]sv.bits(w)\n", name)
			lane += fmt.Sprintf("%[1]s := %[1]ss>>i&1 != 0\n", name)
			continue
		}
		open += fmt.Sprintf("var %[1]sr reader[uint%[2]d]\n%[1]sr.open(%[1]sv)\n", name, 8*k.width(i))
		word += fmt.Sprintf("%[1]ss := %[1]sr.word(w)\n", name)
		lane += fmt.Sprintf("%[1]s := %[1]ss[i]\n", name)
	}
	var body string
	switch {
	case strings.Trim(k.widths, "0") == "": // the expression takes whole words: as, bs
		body = "*d.bitsAt(w) = " + k.portable
	case k.width(0) == 0:
		body = fmt.Sprintf("var word uint64\nfor i := range 64 {\n%sword |= bit(%s) << i\n}\n*d.bitsAt(w) = word", lane, k.portable)
	default:
		body = fmt.Sprintf("ds := wordOf[uint%d](d.Lanes, w)\nfor i := range ds {\n%sds[i] = %s\n}", 8*k.width(0), lane, k.portable)
	}
	return fmt.Sprintf("\nfunc %s(d, av, bv, cv *Value, low, high int) {\n%sfor w := low; w < high; w++ {\n%s%s\n}\n}\n", k.function(), open, word, body)
}
