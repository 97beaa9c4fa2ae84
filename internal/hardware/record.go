package hardware

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/ptxtool/ptxtool/internal/sweep"
)

const recordHeader = "ptxtool hardware record 1\n"

// Record is what a GPU gave in each case, in 12 bytes a case. With it, a machine
// that has no GPU can tell whether the CPU still gives the same.
//
// A case is known by its name and its input. So one whose input has changed is
// missing from the record, and is not taken for a wrong result.
type Record struct {
	Device  string
	results map[uint64]uint32
}

func keyOf(sum sweep.Checksum) uint64 {
	return uint64(crc32.ChecksumIEEE([]byte(sum.Case)))<<32 | uint64(sum.Input)
}

// Add notes results.
func (r *Record) Add(sums ...sweep.Checksum) {
	if r.results == nil {
		r.results = map[uint64]uint32{}
	}
	for _, sum := range sums {
		r.results[keyOf(sum)] = sum.Result
	}
}

// Compare returns the cases whose results are not those recorded, and the cases that are not recorded.
func (r *Record) Compare(sums []sweep.Checksum) (differ, missing []string) {
	for _, sum := range sums {
		if result, ok := r.results[keyOf(sum)]; !ok {
			missing = append(missing, sum.Case)
		} else if result != sum.Result {
			differ = append(differ, sum.Case)
		}
	}
	return differ, missing
}

// Encode returns the record's file: two lines of text, the cases in order, and a checksum of all that.
func (r *Record) Encode() []byte {
	file := fmt.Append(nil, recordHeader, r.Device, "\n")
	for _, key := range slices.Sorted(maps.Keys(r.results)) {
		file = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(file, key), r.results[key])
	}
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file))
}

// DecodeRecord reads what Encode wrote.
func DecodeRecord(file []byte) (*Record, error) {
	rest, ok := bytes.CutPrefix(file, []byte(recordHeader))
	if !ok {
		return nil, fmt.Errorf("the file does not start with %q", recordHeader)
	}
	device, cases, _ := bytes.Cut(rest, []byte("\n"))
	if end := len(file) - 4; len(cases)%12 != 4 || crc32.ChecksumIEEE(file[:end]) != binary.BigEndian.Uint32(file[end:]) {
		return nil, errors.New("the record is damaged")
	}
	r := &Record{string(device), map[uint64]uint32{}}
	for entry := range slices.Chunk(cases[:len(cases)-4], 12) {
		r.results[binary.BigEndian.Uint64(entry)] = binary.BigEndian.Uint32(entry[8:])
	}
	return r, nil
}
