// Package files finds, reads and writes the files that commands work on.
package files

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
)

// Standard is the path that stands for standard input or output.
const Standard = "-"

// Name returns what to call path in a message.
func Name(path string) string {
	if path == Standard {
		return "<stdin>"
	}
	return path
}

// Expand replaces each folder by the files under it that have one of the
// extensions, in lexical order. It leaves out what is hidden. A folder with no
// such file is an error, so that a wrong path never passes for success.
func Expand(paths []string, extensions ...string) ([]string, error) {
	var found []string
	for _, path := range paths {
		if path != Standard {
			info, err := os.Stat(path)
			if err != nil {
				return nil, err
			}
			if info.IsDir() {
				under, err := walk(path, extensions)
				if err != nil {
					return nil, err
				}
				if len(under) == 0 {
					return nil, holdsNone(path, extensions)
				}
				found = append(found, under...)
				continue
			}
		}
		found = append(found, path)
	}
	return found, nil
}

// walk leaves it to the caller whether finding nothing is an error.
func walk(folder string, extensions []string) (found []string, err error) {
	// The separator makes the walk follow folder itself, should it be a symbolic link.
	root := filepath.Clean(folder) + string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path != root && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return filepath.SkipDir
			}
		case entry.Type()&^fs.ModeSymlink != 0: // a folder, or a pipe that might never end
		case slices.Contains(extensions, strings.ToLower(filepath.Ext(path))):
			found = append(found, path)
		}
		return nil
	})
	return found, err
}

func holdsNone(folder string, extensions []string) error {
	return fmt.Errorf("%s holds no %s file", folder, strings.Join(extensions, " or "))
}

// Read returns the contents of a source file, or of stdin if path is Standard.
// A file over diag.MaxSourceBytes gives a diag.List.
func Read(path string, stdin io.Reader) ([]byte, error) {
	if path == Standard {
		return readStream(path, stdin)
	}
	info, err := os.Stat(path)
	switch {
	case err == nil && info.Size() > diag.MaxSourceBytes:
		return nil, diag.TooLarge(path)
	case err != nil || info.Mode().IsRegular():
		return os.ReadFile(path)
	}
	stream, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	return readStream(path, stream)
}

// readStream reads a pipe or a device, which may never end.
func readStream(path string, stream io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(stream, diag.MaxSourceBytes+1))
	if len(data) > diag.MaxSourceBytes {
		return nil, diag.TooLarge(Name(path))
	}
	return data, err
}
