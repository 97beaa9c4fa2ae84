package npy

import (
	"errors"
	"slices"
	"strings"
)

const maxNesting = 64

var errFields = errors.New("the .npy header's list of fields cannot be read")

// run is a stretch of big-endian numbers within an element, or of structs that hold such fields.
type run struct {
	offset, size, step int
	fields             []run
}

// runsOf returns the big-endian numbers in one value of a plain type.
func runsOf(descr string, t Type) []run {
	if !strings.HasPrefix(descr, ">") {
		return nil
	}
	return []run{{size: t.Size, step: t.Part().Size}}
}

func (r run) swap(data []byte) {
	for item := range slices.Chunk(data[r.offset:][:r.size], r.step) {
		if r.fields == nil {
			slices.Reverse(item)
		}
		for _, field := range r.fields {
			field.swap(item)
		}
	}
}

// parseRecord reads a structured type, and gives it as it is once little-endian.
func parseRecord(text string) (Type, []run, error) {
	fields := fieldParser{rest: text[1:]}
	t, bigEndian, err := fields.list(0)
	if err == nil && fields.rest != "" {
		err = errFields
	}
	t.Fields = strings.ReplaceAll(text, ", '>", ", '<")
	return t, bigEndian, err
}

type fieldParser struct{ rest string }

// list reads fields up to the closing bracket. NumPy lists padding as fields too.
func (p *fieldParser) list(depth int) (record Type, bigEndian []run, err error) {
	record.Kind = Record
	for !strings.HasPrefix(p.rest, "]") {
		t, runs, err := p.fieldType(depth)
		if err != nil {
			return record, nil, err
		}
		end := syntax().fieldEnd.FindStringSubmatch(p.rest)
		if end == nil {
			return record, nil, errFields
		}
		p.rest = p.rest[len(end[0]):]
		size, ok := byteSize(t, parseShape(end[1]))
		if !ok || size > 1<<30-record.Size {
			return record, nil, errors.New("an element of a structured array may have at most 1 GiB")
		}
		if runs != nil {
			bigEndian = append(bigEndian, run{record.Size, size, t.Size, runs})
		}
		record.Size += size
	}
	if p.rest = p.rest[1:]; record.Size == 0 {
		return record, nil, errFields
	}
	return record, bigEndian, nil
}

func (p *fieldParser) fieldType(depth int) (Type, []run, error) {
	start := syntax().fieldStart.FindStringSubmatch(p.rest)
	if start == nil || depth > maxNesting {
		return Type{}, nil, errFields
	}
	if p.rest = p.rest[len(start[0]):]; strings.HasSuffix(start[0], "[") {
		return p.list(depth + 1)
	}
	t, err := parseDescr(start[1])
	return t, runsOf(start[1], t), err
}
