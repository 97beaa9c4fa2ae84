package launch

import (
	"io"

	"github.com/ptxtool/ptxtool/internal/files"
)

// Load reads the module at path.
func Load(path string, stdin io.Reader, kernel string) (*Module, error) {
	text, err := files.Read(path, stdin)
	if err != nil {
		return nil, err
	}
	return Parse(files.Name(path), text, kernel)
}
