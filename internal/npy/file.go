package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	magic   = "\x93NUMPY"
	maxAxes = 64 // as in NumPy
)

// ErrUnsupported means that a sound file holds a type that no kernel takes.
var ErrUnsupported = errors.New("cannot use")

// syntax matches the parts of a header, which is a Python dictionary with its keys in any order.
var syntax = sync.OnceValue(func() (s struct{ descr, fortran, shape, fieldStart, fieldEnd *regexp.Regexp }) {
	s.descr = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|(\[.*\]))`)
	s.fortran = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	s.shape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
	s.fieldStart = regexp.MustCompile(`^[, ]*\((?:'[^']*'|"[^"]*"), (?:'([^']*)'|\[)`)
	s.fieldEnd = regexp.MustCompile(`^(?:, \(([\d\s,]*)\))?\)`)
	return s
})

// Decode reads a .npy file of version 1, 2 or 3, in either order of bytes and of
// axes. The array may share file's memory.
func Decode(file []byte) (Array, error) {
	header, data, err := split(file)
	if err != nil {
		return Array{}, err
	}
	descr, fortran, shape := syntax().descr.FindStringSubmatch(header), syntax().fortran.FindStringSubmatch(header), syntax().shape.FindStringSubmatch(header)
	if descr == nil || fortran == nil || shape == nil {
		return Array{}, errors.New("the .npy header lacks descr, fortran_order or shape")
	}
	a := Array{Shape: parseShape(shape[1]), Data: data}
	var bigEndian []run
	if descr[2] != "" {
		a.Type, bigEndian, err = parseRecord(descr[2])
	} else if a.Type, err = parseDescr(descr[1]); err == nil {
		bigEndian = runsOf(descr[1], a.Type)
	}
	if err != nil {
		return Array{}, err
	}
	if size, ok := byteSize(a.Type, a.Shape); !ok || size != len(data) || len(a.Shape) > maxAxes {
		return Array{}, fmt.Errorf("the .npy header says %s, which does not fit its %d bytes of data", a.Describe(), len(data))
	}
	if bigEndian != nil {
		a.Data = bytes.Clone(a.Data)
		run{size: len(a.Data), step: a.Type.Size, fields: bigEndian}.swap(a.Data)
	}
	if fortran[1] == "True" {
		a = fromFortran(a)
	}
	return a, nil
}

func split(file []byte) (header string, data []byte, err error) {
	rest, ok := bytes.CutPrefix(file, []byte(magic))
	if bytes.HasPrefix(file, []byte("PK\x03\x04")) {
		return "", nil, errors.New("this is a zip file, such as numpy.savez writes; numpy.save writes a .npy file")
	}
	if !ok || len(rest) < 6 {
		return "", nil, errors.New("this is not a .npy file")
	}
	var length uint64
	switch rest[0] {
	case 1:
		length, rest = uint64(binary.LittleEndian.Uint16(rest[2:])), rest[4:]
	case 2, 3:
		length, rest = uint64(binary.LittleEndian.Uint32(rest[2:])), rest[6:]
	default:
		return "", nil, fmt.Errorf("version %d of the .npy format is not known", rest[0])
	}
	if length > uint64(len(rest)) {
		return "", nil, errors.New("the .npy file ends within its header")
	}
	return string(rest[:length]), rest[length:], nil
}

// parseShape gives the largest int for an extent that overflows, which no data then fits.
func parseShape(tuple string) (shape []int) {
	for digits := range strings.FieldsFuncSeq(tuple, func(r rune) bool { return r < '0' || r > '9' }) {
		extent, _ := strconv.Atoi(digits)
		shape = append(shape, extent)
	}
	return shape
}

func parseDescr(descr string) (Type, error) {
	var t Type
	if code := strings.TrimLeft(descr, "<>|="); code != "" {
		t.Kind = Kind(code[0])
		t.Size, _ = strconv.Atoi(code[1:])
	}
	switch {
	case t.isNumber():
		return t, nil
	case t.Kind == 'V' && t.Size > 0:
		return Type{Record, t.Size, fmt.Sprintf("'|V%d'", t.Size)}, nil
	}
	return t, fmt.Errorf("%w dtype %q: a kernel takes numbers, bools and structs of them", ErrUnsupported, descr)
}

// fromFortran reorders elements whose first axis varies fastest.
func fromFortran(a Array) Array {
	rows := Array{a.Type, a.Shape, make([]byte, len(a.Data))}
	for i := range a.Len() {
		at, rest := 0, i
		for _, extent := range a.Shape {
			at, rest = at*extent+rest%extent, rest/extent
		}
		copy(rows.Element(at), a.Element(i))
	}
	return rows
}

// Header returns what comes before a.Data in its .npy file.
func (a Array) Header() []byte {
	descr := a.Type.Fields
	if descr == "" {
		descr = fmt.Sprintf("'<%c%d'", a.Type.Kind, a.Type.Size)
	}
	if a.Type.Size == 1 {
		descr = strings.Replace(descr, "<", "|", 1)
	}
	shape := strings.ReplaceAll(strings.Trim(fmt.Sprint(a.Shape), "[]"), " ", ", ")
	if len(a.Shape) == 1 {
		shape += ","
	}
	text := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': (%s), }", descr, shape)

	// Only version 3 has room for long lists of fields and for names in UTF-8.
	start, lengthBytes := magic+"\x01\x00", 2
	if len(text) > 60000 || strings.ContainsFunc(text, func(r rune) bool { return r > 127 }) {
		start, lengthBytes = magic+"\x03\x00", 4
	}
	text += strings.Repeat(" ", -(len(start)+lengthBytes+len(text)+1)&63) + "\n"
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(text)))[:lengthBytes]
	return slices.Concat([]byte(start), length, []byte(text))
}

// Encode returns a as a .npy file.
func (a Array) Encode() []byte { return append(a.Header(), a.Data...) }
