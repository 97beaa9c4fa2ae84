package isa

import (
	_ "embed" // for the chapters
	"iter"
	"slices"
	"strings"
	"sync"
)

// The table is text, in the notation that table/README.md explains. It is part
// of the program, so a fault in it panics; the tests read all of it. Each chapter
// is a string of its own, since an embed.FS would copy it.
var (
	//go:embed table/common.txt
	commonChapter string
	//go:embed table/compare.txt
	compareChapter string
	//go:embed table/control.txt
	controlChapter string
	//go:embed table/convert.txt
	convertChapter string
	//go:embed table/copy.txt
	copyChapter string
	//go:embed table/float.txt
	floatChapter string
	//go:embed table/integer.txt
	integerChapter string
	//go:embed table/logic.txt
	logicChapter string
	//go:embed table/matrix.txt
	matrixChapter string
	//go:embed table/move.txt
	moveChapter string
	//go:embed table/sync.txt
	syncChapter string
	//go:embed table/tcgen05.txt
	tcgen05Chapter string
	//go:embed table/texture.txt
	textureChapter string
	//go:embed table/undocumented.txt
	undocumentedChapter string
	//go:embed table/video.txt
	videoChapter string
)

// section is the text under one heading. It is parsed when one of its opcodes is first used.
type section struct {
	heading      string // between the brackets: the opcodes, each with the modifiers that must follow it directly
	text         string // the title, and the lines under it
	undocumented bool
	initials     uint32 // a bit for the first letter of each name

	parse sync.Once
	forms []*Form
}

func (s *section) names() iter.Seq[string] { return strings.SplitSeq(s.heading, " ") }

// has reports whether one of the names of s starts with the given words.
func (s *section) has(words string) bool {
	if words == "" || s.initials&initial(words) == 0 {
		return false
	}
	for name := range s.names() {
		if startsWithWords(name, words) {
			return true
		}
	}
	return false
}

func initial(name string) uint32 { return 1 << (name[0] % 32) }

type index struct {
	once     sync.Once
	sections []section
	common   *scope
}

var theIndex index

// table finds the headings of all chapters, once.
func table() *index {
	x := &theIndex
	x.once.Do(func() {
		x.common = newScope(nil, commonChapter)
		x.sections = make([]section, 0, 128)
		for _, chapter := range [...]string{
			compareChapter, controlChapter, convertChapter, copyChapter, floatChapter, integerChapter, logicChapter,
			matrixChapter, moveChapter, syncChapter, tcgen05Chapter, textureChapter, videoChapter,
		} {
			x.add(chapter, false)
		}
		x.add(undocumentedChapter, true)
	})
	return x
}

func (x *index) add(chapter string, undocumented bool) {
	_, sections, _ := strings.Cut(chapter, "\n[")
	for part := range strings.SplitSeq(sections, "\n[") {
		heading, text, _ := strings.Cut(part, "] ")
		x.sections = append(x.sections, section{heading: heading, text: text, undocumented: undocumented})
		s := &x.sections[len(x.sections)-1]
		for name := range s.names() {
			s.initials |= initial(name)
		}
	}
}

// sectionsOf returns the sections that have an opcode, or all of them for "".
func sectionsOf(opcode string) (found []*section) {
	all := table().sections
	for i := range all {
		if s := &all[i]; opcode == "" || s.has(opcode) {
			found = append(found, s)
		}
	}
	return found
}

// Opcodes returns the first word of every instruction, sorted.
func Opcodes() (opcodes []string) {
	for _, s := range sectionsOf("") {
		for name := range s.names() {
			opcode, _, _ := strings.Cut(name, ".")
			opcodes = append(opcodes, opcode)
		}
	}
	slices.Sort(opcodes)
	return slices.Compact(opcodes)
}

// Forms returns the forms that the manual gives an opcode, or all instructions if opcode is "".
func Forms(opcode string) []*Form { return formsOf(sectionsOf(opcode), opcode, false) }

// UndocumentedForms is like Forms, for those that only ptxas knows.
func UndocumentedForms(opcode string) []*Form { return formsOf(sectionsOf(opcode), opcode, true) }

func formsOf(sections []*section, opcode string, undocumented bool) (forms []*Form) {
	for _, s := range sections {
		if s.undocumented != undocumented {
			continue
		}
		for _, form := range s.parsed() {
			if opcode == "" || form.Opcode == opcode {
				forms = append(forms, form)
			}
		}
	}
	return forms
}

// nameOf returns the longest name in a heading that text starts with, or "".
func nameOf(text string) string {
	opcode, _, _ := strings.Cut(text, ".")
	return nameAmong(sectionsOf(opcode), text)
}

func nameAmong(sections []*section, text string) (longest string) {
	for _, s := range sections {
		for name := range s.names() {
			if len(name) > len(longest) && startsWithWords(text, name) {
				longest = name
			}
		}
	}
	return longest
}

func startsWithWords(text, prefix string) bool {
	rest, ok := strings.CutPrefix(text, prefix)
	return ok && (rest == "" || rest[0] == '.')
}
