package lint

import "github.com/ptxtool/ptxtool/verify"

var shortInitializer = rule{
	code:    "short-initializer",
	summary: "a row of an initializer is short, and later values move up",
	doc: `In C the missing end of an inner list is zero. ptxas instead lays the values out
one after another, so those of the next row land in this one.`,
	example: `
-.visible .global .u32 table[2][2] = {{1}, {2, 3}};
+.visible .global .u32 table[2][2] = {{1, 0}, {2, 3}};`,
	variable: func(p *pass, v *verify.Variable) {
		if v.ShortRow != nil {
			p.warnAt(v.ShortRow.Bounds(), "this row of %s is short, and ptxas fills it with the values of the next", v.Name).remedy("write out its zeros")
		}
	},
}
