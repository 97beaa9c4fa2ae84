package fuzz

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ptxtool/ptxtool/internal/files"
)

// formatVersion is that of the state and of findings.
const formatVersion = 1

// state is the stored form of where campaigns resume.
type state struct {
	Version int               `json:"version"`
	Next    map[string]uint64 `json:"next"` // by Campaign.key
}

func (c Campaign) key() string {
	return fmt.Sprintf("seed %d, shard %d/%d, against %q", c.Seed, c.Shard+1, c.Shards, c.Against)
}

func (c Campaign) statePath() string { return filepath.Join(c.Folder, "state.json") }

func (c Campaign) readState() (state, error) {
	s := state{Version: formatVersion}
	if err := readJSON(c.statePath(), &s, &s.Version); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s, fmt.Errorf("%w; delete it to start afresh", err)
	}
	if s.Next == nil {
		s.Next = map[string]uint64{}
	}
	return s, nil
}

// resumeAt reads the state again first, since other shards may share the folder.
func (c Campaign) resumeAt(next uint64) error {
	s, err := c.readState()
	if err != nil {
		return err
	}
	s.Next[c.key()] = next
	return writeJSON(c.statePath(), s)
}

func readJSON[T any](path string, value *T, version *int) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if *version != formatVersion {
		return fmt.Errorf("%s has format version %d, and this ptxtool reads version %d", path, *version, formatVersion)
	}
	return nil
}

func writeJSON[T any](path string, value T) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return files.Write(path, append(text, '\n'))
}
