package files

import (
	"io"

	"github.com/natefinch/atomic"
)

func replace(path string, data io.Reader) error { return atomic.WriteFile(path, data) }
