package fuzz

import (
	"crypto/sha256"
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

// state is the stored form of where a campaign resumes. Each has a file of its
// own, so that shards can share a folder. The files lie in a subfolder, where
// "go test" does not take them for inputs.
type state struct {
	Version  int    `json:"version"`
	Campaign string `json:"campaign"`
	Next     uint64 `json:"next"`
}

const stateFolder = "resume"

func (c Campaign) key() string {
	return fmt.Sprintf("seed %d, shard %d/%d, against %q", c.Seed, c.Shard+1, c.Shards, c.Against)
}

func (c Campaign) statePath() string {
	sum := sha256.Sum256([]byte(c.key()))
	return filepath.Join(c.Folder, stateFolder, fmt.Sprintf("%x.json", sum[:6]))
}

func (c Campaign) readState() (next uint64, err error) {
	var s state
	if err := readJSON(c.statePath(), &s, &s.Version); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, fmt.Errorf("%w; delete it to start afresh", err)
	}
	return s.Next, nil
}

func (c Campaign) writeState(next uint64) error {
	return writeJSON(c.statePath(), state{formatVersion, c.key(), next})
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
