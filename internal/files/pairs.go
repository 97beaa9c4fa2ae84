package files

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Pair is two versions of a file. A side that does not exist is "".
type Pair struct{ Old, New string }

// Pairs matches the files under two folders by their relative paths. Two files
// are one pair, and beside a folder a file goes with its namesake there.
func Pairs(oldPath, newPath string, extensions ...string) ([]Pair, error) {
	oldIsFolder, oldErr := isFolder(oldPath)
	newIsFolder, newErr := isFolder(newPath)
	switch {
	case oldErr != nil || newErr != nil:
		return nil, cmp.Or(oldErr, newErr)
	case !oldIsFolder && !newIsFolder:
		return []Pair{{oldPath, newPath}}, nil
	case !newIsFolder:
		return []Pair{{filepath.Join(oldPath, filepath.Base(newPath)), newPath}}, nil
	case !oldIsFolder:
		return []Pair{{oldPath, filepath.Join(newPath, filepath.Base(oldPath))}}, nil
	}
	before, err := byRelativePath(oldPath, extensions)
	if err != nil {
		return nil, err
	}
	after, err := byRelativePath(newPath, extensions)
	if err != nil {
		return nil, err
	}
	both := maps.Clone(before)
	maps.Copy(both, after)
	if len(both) == 0 {
		return nil, holdsNone(newPath, extensions)
	}
	var pairs []Pair
	for _, name := range slices.Sorted(maps.Keys(both)) {
		pairs = append(pairs, Pair{before[name], after[name]})
	}
	return pairs, nil
}

func isFolder(path string) (bool, error) {
	if path == Standard {
		return false, nil
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir(), err
}

func byRelativePath(folder string, extensions []string) (map[string]string, error) {
	paths, err := walk(folder, extensions)
	if err != nil {
		return nil, err
	}
	named := map[string]string{}
	for _, path := range paths {
		name, err := filepath.Rel(folder, path)
		if err != nil {
			return nil, err
		}
		named[name] = path
	}
	return named, nil
}
