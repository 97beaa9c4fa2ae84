package main

import (
	"github.com/ptxtool/ptxtool/codegen/gpu"
	"github.com/ptxtool/ptxtool/codegen/gpu/math32"
)

// Window is the part of the complex plane to draw.
type Window struct {
	Center complex64
	Width  float32
}

// Pixel is laid out as in image.RGBA.
type Pixel struct{ R, G, B, A uint8 }

// palette is computed when the kernel is compiled, and is a table in the PTX.
var palette = func() (colors [64]Pixel) {
	for i := range colors {
		wave := func(phase float32) uint8 { return uint8(127.5 - 127*math32.Cos(float32(i)/10.2+phase)) }
		colors[i] = Pixel{wave(0), wave(0.6), wave(1.2), 255}
	}
	return colors
}()

// Mandelbrot colours each pixel by how soon its orbit escapes.
//
//ptx:kernel
func Mandelbrot(window Window, limit int, picture gpu.View2[Pixel]) {
	at := gpu.GlobalIdx()
	if !picture.Contains(at.Y, at.X) {
		return
	}
	step := window.Width / float32(picture.Cols)
	c := window.Center + complex(float32(at.X-picture.Cols/2)*step, float32(picture.Rows/2-at.Y)*step)
	color := Pixel{A: 255}
	if n, ok := escape(c, limit); ok {
		color = palette[n%len(palette)]
	}
	picture.Set(at.Y, at.X, color)
}

// escape squares z by its parts: Go multiplies complex64 in float64, which is slow on most GPUs.
func escape(c complex64, limit int) (steps int, escaped bool) {
	var x, y float32
	for n := range limit {
		if math32.FMA(x, x, y*y) > 4 {
			return n, true
		}
		x, y = math32.FMA(x, x, math32.FMA(-y, y, real(c))), math32.FMA(2*x, y, imag(c))
	}
	return 0, false
}
