package fuzz

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const crashersFolder = "crashers"

// ReadCorpus returns the inputs in a folder: the raw files of go-fuzz's corpus/
// and crashers/, and the files in the format of "go test -fuzz", which may also
// lie in the folder itself.
func ReadCorpus(folder string) (inputs [][]byte, err error) {
	for _, inner := range []string{".", "corpus", crashersFolder} {
		entries, err := os.ReadDir(filepath.Join(folder, inner))
		if err != nil && (inner == "." || !errors.Is(err, fs.ErrNotExist)) {
			return nil, err
		}
		for _, entry := range entries {
			// go-fuzz keeps two descriptions beside each crasher.
			extension := filepath.Ext(entry.Name())
			if entry.IsDir() || entry.Name()[0] == '.' || extension == ".output" || extension == ".quoted" || inner == "." && extension != "" {
				continue
			}
			data, isGo, err := readInput(filepath.Join(folder, inner, entry.Name()))
			if err != nil {
				return nil, err
			}
			if isGo || inner != "." {
				inputs = append(inputs, data)
			}
		}
	}
	return inputs, nil
}

func readInput(path string) (data []byte, isGo bool, err error) {
	if data, err = os.ReadFile(path); err != nil {
		return nil, false, err
	}
	value, isGo := strings.CutPrefix(string(data), "go test fuzz v1")
	if !isGo {
		return data, false, nil
	}
	text, err := strconv.Unquote(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(value), "[]byte("), ")"))
	if err != nil {
		return nil, true, fmt.Errorf("%s: expected one []byte value after the header", path)
	}
	return []byte(text), true, nil
}
