package launch

import (
	"archive/zip"
	"cmp"
	"compress/flate"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/ptxtool/ptxtool/internal/npy"
)

// FormatVersion numbers the layout of recordings, and of the messages to and from a worker.
const FormatVersion = 1

// The entries of an archive, which is a zip file that numpy.load can open.
const (
	headerEntry = "launch.json"
	moduleEntry = "module.ptx"
	inputs      = "in/"
	outputs     = "out/"
)

// archive is a header in JSON, with the bulk that it describes.
type archive[Header any] struct {
	Version int    `json:"version"`
	Header  Header `json:"launch"`
	Spec    *Spec  `json:"spec,omitzero"`

	ptx        []byte
	outputs    []Output
	headerOnly bool // read leaves the bulk
}

// write gives the same bytes for the same archive. Method is zip.Store or zip.Deflate.
func (a archive[Header]) write(w io.Writer, method uint16) error {
	a.Version = FormatVersion
	header, err := json.MarshalIndent(a, "", "\t")
	z := zip.NewWriter(w)
	z.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	add := func(name string, parts ...[]byte) {
		var entry io.Writer
		if err == nil {
			entry, err = z.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		}
		for i := 0; i < len(parts) && err == nil; i++ {
			_, err = entry.Write(parts[i])
		}
	}
	add(headerEntry, header)
	add(moduleEntry, a.ptx)
	if a.Spec != nil {
		for name, v := range a.Spec.arrays() {
			add(inputs+name+".npy", v.Array.Header(), v.Array.Data)
		}
	}
	for _, o := range a.outputs {
		add(outputs+o.Name+".npy", o.Array.Header(), o.Array.Data)
	}
	return cmp.Or(err, z.Close())
}

// read returns an fs.PathError if the file cannot be opened, and a diag.List if it is damaged.
func (a *archive[Header]) read(path string) error {
	z, err := zip.OpenReader(path)
	if errors.As(err, new(*fs.PathError)) {
		return err
	}
	if err == nil {
		defer z.Close()
		err = a.unpack(&z.Reader)
	}
	if err != nil {
		return damaged(path, fmt.Errorf("this is not a readable recording: %w", err))
	}
	return nil
}

func (a *archive[Header]) unpack(z *zip.Reader) error {
	room := uint64(2 * MaxArrayBytes()) // for inputs and outputs
	for _, file := range z.File {
		if file.UncompressedSize64 > room {
			return errors.New("it unpacks to more than two fifths of the memory here")
		}
		room -= file.UncompressedSize64
	}
	header, err := fs.ReadFile(z, headerEntry)
	if err != nil {
		return err
	}
	// Another version may not decode, and is then the better explanation.
	if err = json.Unmarshal(header, a); a.Version != FormatVersion && (err == nil || a.Version != 0) {
		return fmt.Errorf("it has format version %d, and this program reads version %d", a.Version, FormatVersion)
	}
	if err != nil || a.headerOnly {
		return err
	}
	if a.ptx, err = fs.ReadFile(z, moduleEntry); err != nil {
		return err
	}
	return a.unpackArrays(z)
}

func (a *archive[Header]) unpackArrays(z *zip.Reader) (err error) {
	if a.Spec != nil {
		for name, v := range a.Spec.arrays() {
			if v.Array, err = readEntry(z, inputs+name+".npy"); err != nil {
				return err
			}
		}
	}
	for _, file := range z.File {
		if name, ok := strings.CutPrefix(file.Name, outputs); ok && name != "" {
			array, err := readEntry(z, file.Name)
			if err != nil {
				return err
			}
			a.outputs = append(a.outputs, Output{strings.TrimSuffix(name, ".npy"), array})
		}
	}
	return nil
}

func readEntry(z *zip.Reader, name string) (npy.Array, error) {
	file, err := fs.ReadFile(z, name)
	if err != nil {
		return npy.Array{}, err
	}
	return npy.Decode(file)
}
