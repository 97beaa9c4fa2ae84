package main

import (
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestFileHoldsWhatGoDraws(t *testing.T) {
	path := filepath.Join(t.TempDir(), "set.png")
	if err := run(t.Context(), path, 60); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	got, err := png.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	want := image.NewRGBA(image.Rect(0, 0, 60, 45))
	if err := shapeFor(want).Run(func() { Mandelbrot(wholeSet, limit, pixels(want)) }); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(got.(*image.RGBA).Pix, want.Pix) {
		t.Error("the file differs from what the kernel draws as Go")
	}
	if black := (color.RGBA{A: 255}); got.At(30, 22) != black || got.At(0, 0) == black {
		t.Errorf("the centre is %v and a corner %v; only the centre should be black", got.At(30, 22), got.At(0, 0))
	}
}
