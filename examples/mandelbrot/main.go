// Mandelbrot draws the Mandelbrot set into a PNG file, with structs as parameters
// and a table that is computed at compile time.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"image"
	"image/png"
	"log"
	"os"

	"github.com/ptxtool/ptxtool/codegen/gpu"
	"github.com/ptxtool/ptxtool/exec/auto"
)

//go:generate go run github.com/ptxtool/ptxtool/cmd/ptxtool generate

var wholeSet = Window{Center: -0.7, Width: 3.2}

const limit = 500

func main() {
	output := flag.String("o", "mandelbrot.png", "the file to write")
	width := flag.Uint("width", 1200, "the width in pixels")
	flag.Parse()
	if err := run(context.Background(), *output, int(*width)); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, output string, width int) error {
	device, err := auto.Open() // a GPU, or else the CPU
	if err != nil {
		return err
	}
	defer device.Close()
	kernels, err := LoadKernels(device)
	if err != nil {
		return err
	}
	picture := image.NewRGBA(image.Rect(0, 0, width, width*3/4))
	if err := kernels.Mandelbrot(ctx, shapeFor(picture), wholeSet, limit, pixels(picture)); err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		return err
	}
	if err := os.WriteFile(output, encoded.Bytes(), 0o666); err != nil {
		return err
	}
	fmt.Println("drew", output, "on", device.Name())
	return nil
}

func pixels(picture *image.RGBA) gpu.View2[Pixel] {
	return gpu.NewView2(gpu.Cast[Pixel](picture.Pix), picture.Rect.Dy(), picture.Rect.Dx())
}

func shapeFor(picture *image.RGBA) gpu.Launch {
	return gpu.Cover(gpu.Dim{X: picture.Rect.Dx(), Y: picture.Rect.Dy()}, gpu.Dim{X: 16, Y: 16})
}
