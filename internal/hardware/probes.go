package hardware

import (
	"fmt"
	"strings"

	"github.com/ptxtool/ptxtool/exec"
)

// group is the probes of one unit.
type group struct {
	name   string
	probes func() []probe
}

func groups() []group {
	return []group{
		{"examples", exampleProbes}, {"textures", textureProbes}, {"surfaces", surfaceProbes}, {"references", referenceProbes},
		{"memory", memoryProbes}, {"tensor-loads", loadProbes}, {"tensor-stores", storeProbes},
	}
}

func exampleProbes() (list []probe) {
	add := func(example, kernel string, grid, block exec.Dim, args ...string) {
		list = append(list, probe{module: "examples/" + example, kernel: kernel, grid: grid, block: block, args: strings.Fields(strings.Join(args, " "))})
	}
	// view gives the arguments of a gpu.View2.
	view := func(form string, rows, columns int, rest string) string {
		return fmt.Sprintf("%s:%dx%d%s s64:%[2]d s64:%[3]d s64:%[3]d", form, rows, columns, rest)
	}
	x := func(n int) exec.Dim { return exec.Dim{X: n} }
	tile, tiles := exec.Dim{X: 16, Y: 16}, exec.Dim{X: 3, Y: 2}
	add("saxpy", "Saxpy", x(4), x(256), "f32:2.5 random:f32:1000 random:f32:1000")
	add("reduce", "Sum", x(1), x(200), "random:f32:5000 zeros:f32:1") // more blocks would add in any order
	add("reduce", "ArgMax", x(1), x(200), "random:f32:5000 zeros:u32:4")
	add("scan", "ScanBlocks", x(4), x(256), "random:s32:1000 zeros:s32:4")
	add("scan", "AddOffsets", x(4), x(256), "random:s32:1000 random:s32:4")
	add("softmax", "Softmax", x(3), x(128), view("random:f32", 3, 301, ":1:-20:20"))
	add("mandelbrot", "Mandelbrot", tiles, tile, "{c64:-0.7,f32:3.2} s64:200", view("zeros:u32", 30, 45, ""))
	add("matmul", "MatMul", tiles, tile, view("random:f32", 19, 37, ""), view("random:f32", 37, 33, ""), view("zeros:f32", 19, 33, ""))
	add("tensorcore", "MatMul", tiles, x(32), view("random:f16", 19, 37, ":1:-1:1"), view("random:f16", 37, 33, ":2:-1:1"), view("zeros:f32", 19, 33, ""))
	add("histogram", "Histogram", x(16), x(128), "random:u8:12004 zeros:u32:256")
	list[len(list)-1].shared = 4 * 256
	return list
}

// sample runs a kernel of texture.cu at random coordinates from low to high.
func sample(kernel, image string, low, high float64) probe {
	at := fmt.Sprintf("random:f32:1024x4:99:%v:%v", low, high)
	return probe{module: "texture", kernel: kernel, grid: exec.Dim{X: 4}, block: exec.Dim{X: 256}, args: []string{image, at, "zeros:u32:1024x4"}}
}

var shapes = [...]string{"zeros:u8:7", "zeros:u32:5x7", "zeros:u16:3x5x7x2,channels", "zeros:f32:3x7,layered", "zeros:f32:3x5x7,layered", "zeros:f32:6x5x5,cube", "zeros:f32:2x6x5x5,layered,cube"}

func textureProbes() (list []probe) {
	add := func(kernel, image string, low, high float64) {
		list = append(list, sample(kernel, "texture:"+image, low, high))
	}
	for _, filter := range []string{"", ",linear"} {
		for _, mode := range []string{",address=clamp", ",address=border,border=0.25/-2/0.75/3"} {
			add("tex1d", "random:f32:7:1:-9:9"+mode+filter, -2, 9)
			add("tex2d", "random:f32:5x7x4:1:-9:9,channels"+mode+filter, -2, 9)
			add("tex3d", "random:f32:3x5x7x2:1:-9:9,channels"+mode+filter, -2, 9)
			add("offset2d", "random:f32:5x7"+mode+filter, -3, 11)
		}
		for _, mode := range []string{"clamp", "border", "wrap", "mirror", "wrap/mirror/clamp"} {
			add("tex2d", "random:f32:5x7,normalized,address="+mode+filter, -2.5, 2.5)
			add("tex3d", "random:f32:4x8x16,normalized,address="+mode+filter, -2.5, 2.5)
		}
		add("offset2d", "random:f32:5x7,normalized,address=mirror/wrap"+filter, -2, 2)
		add("tex1d", "random:f32:3001,normalized"+filter, 0, 1)
		add("texa1d", "random:f32:3x7,layered"+filter, -2, 9)
		add("texa2d", "random:f32:3x5x7,layered,address=border"+filter, -2, 9)
		add("texcube", "random:f32:6x5x5,cube,normalized"+filter, -1, 1)
		add("texcube", "random:f32:6x4x4,cube,normalized,address=wrap"+filter, -1, 1)
		add("texacube", "random:f32:2x6x4x4,layered,cube"+filter, -3, 3)
		add("level2d", "random:f32:5x7"+filter, -2, 9)
		add("grad2d", "random:f32:5x7"+filter, -2, 9)
		add("packed2d", "random:f16:5x7x4:1:-9:9,channels"+filter, -2, 9)
		add("half2d", "random:f32:5x7x4:1:-9:9,channels"+filter, -2, 9)
		add("tex2d", "random:f16:5x7x4:1:-9:9,channels"+filter, -2, 9)
		add("tex1d", "list:f32:1,nan,2,inf,-inf,0,-0,-0,1e-40,2e-40,3e38,3e38,1e-20,1"+filter, 0, 14)
		add("tex1d", "list:f16:1,nan,2,inf,-inf,0,-0,-0,1e-6,2e-6,65504,65504,1e-4,1"+filter, 0, 14)
		for _, t := range []string{"u8", "s8", "u16", "s16"} {
			add("tex2d", "random:"+t+":5x7x4,channels,float,address=border,border=0.3/-0.6/2/-2"+filter, -1, 8)
		}
		add("fetch2d", "random:f32:5x7"+filter, -3, 10)
		add("gather2d", "random:f32:5x7"+filter, -2, 9)
	}
	for _, t := range []string{"u8", "s8", "u16", "s16", "u32", "s32", "f16", "f32"} {
		add("fetch1d", "random:"+t+":300x2,channels,flat", -9, 310)
		add("fetch3d", "random:"+t+":3x5x7,address=border,border=1.5/2/3/4", -2, 9)
	}
	add("fetch1d", "range:s8:256:-128,flat,float", -2, 260)
	add("fetch2d", "random:f32:5x7,normalized,address=wrap/mirror", -9, 16)
	add("fetcha2d", "random:f32:3x5x7,layered", -2, 9)
	add("fetchoffset", "random:f32:5x7,address=border", -3, 10)
	add("gatheroffset", "random:u8:5x7x4,channels,normalized,address=wrap/border", -1, 2)
	add("gathera2d", "random:f16:3x5x7x2,layered,channels", -2, 9)
	add("gathercube", "random:f32:6x5x5,cube,normalized", -1, 1)
	for _, image := range shapes {
		add("texture_size", image, 0, 1)
	}
	return list
}

func surfaceProbes() (list []probe) {
	add := func(kernel, image string) { list = append(list, sample(kernel, "surface:"+image, -3, 10)) }
	for _, mode := range []string{"_clamp", "_zero"} {
		add("load1d"+mode, "random:f32:7")
		add("load2d"+mode, "random:u32:5x7x2,channels")
		add("load2d"+mode, "random:u16:5x24")
		add("load3d"+mode, "random:u32:3x5x7x4,channels")
		add("loada1d"+mode, "random:u8:3x7,layered")
		add("loada2d"+mode, "random:u16:3x5x7x4,layered,channels")
	}
	for _, image := range shapes {
		add("surface_size", image)
	}
	add("add2d", "random:u32:5x7")
	add("min1d", "random:s32:7")
	add("or3d", "zeros:u32:7x7x7")
	add("maxsample", "random:u32:5x7")
	add("maxsample", "random:s32:5x7")
	add("max64", "random:u32:5x7x2,channels")

	store := func(kernel, image, values string) {
		list = append(list, probe{module: "texture", kernel: kernel, block: exec.Dim{X: 9, Y: 7}, args: []string{"surface:" + image, values}})
	}
	store("store2d", "zeros:u32:5x7x2,channels", "random:u32:63x4")
	store("store3d", "zeros:u16:3x5x7", "random:u32:63x4")
	store("storea2d", "zeros:u32:3x5x7x4,layered,channels", "random:u32:63x4")
	list = append(list, probe{ // one thread, since several would meet at the edge
		module: "texture", kernel: "storeclamped", args: []string{"surface:zeros:u32:4x5", "fill:u32:4:7"},
	})
	for _, t := range []string{"u8", "s8", "u16", "s16", "s32"} {
		store("formatted", "zeros:"+t+":5x7x4,channels", "random:s32:63x4:1:-300:70000")
		store("formatted", "zeros:"+t+":5x7x2,channels", "random:s32:63x4:1:-300:300")
	}
	store("formatted", "zeros:f16:5x7x4,channels", "random:f32:63x4:1:-90000:90000")
	store("formatted", "zeros:f16:5x7x4,channels", "random:u32:63x4")
	store("formatted", "zeros:f32:5x7", "random:f32:63x4")
	return list
}

func referenceProbes() (list []probe) {
	for _, images := range [][2]string{
		{"random:f32:5x7", "zeros:f32:6x6"},
		{"random:f32:5x7,normalized,address=border,border=2", "zeros:f32:6x6"},
		{"random:u8:4x4x4,channels,float,normalized,linear,address=wrap/mirror/border", "zeros:u8:6x6x4,channels"},
		{"random:s16:4x4x2,channels,normalized,address=border/clamp/wrap", "zeros:f16:6x6x2,channels"},
	} {
		list = append(list, probe{
			module: "references", kernel: "blit", block: exec.Dim{X: 6, Y: 6},
			set: []string{"picture=texture:" + images[0], "canvas=surface:" + images[1]},
		})
	}
	return list
}

func memoryProbes() (list []probe) {
	add := func(kernel string, blocks int, in, out string) {
		list = append(list, probe{module: "memory", kernel: kernel, grid: exec.Dim{X: blocks}, block: exec.Dim{X: 64}, args: []string{in, out}})
	}
	for _, kernel := range []string{"widths", "atomic128", "copy_async", "phases", "calls", "print"} {
		add(kernel, 1, "random:u32:1024", "random:u32:1024")
	}
	for _, kernel := range []string{"bulk_load", "bulk_peer", "bulk_multicast", "bulk_store", "store_async", "reduce_peer", "reduce_integers", "reduce_floats"} {
		add(kernel, 2, "random:u32:1024", "random:u32:512")
	}
	add("reduce_floats", 2, "random:u8:4096:1:0:2", "random:u8:2048:2:0:2")            // subnormals
	add("reduce_floats", 2, "random:s8:4096:1:-2:0", "random:s8:2048:2:-3:0")          // NaNs
	add("reduce_floats", 2, "random:u16:2048:1:32766:32770", "random:s16:1024:2:-1:2") // zeros against both
	return append(list, probe{
		module: "memory", kernel: "places", grid: exec.Dim{X: 2, Z: 2}, block: exec.Dim{X: 16, Y: 4},
		args: []string{"random:u32:256", "zeros:u32:256x32"},
	})
}

// place returns tensor.cu's Place: coordinates, and then im2col's offsets.
func place(at [5]int, offsets ...int) string {
	offsets = append(offsets, 0, 0, 0)
	return fmt.Sprintf("value:list:s32:%d,%d,%d,%d,%d,%d,%d", at[0], at[1], at[2], at[3], at[4], offsets[0]|offsets[1]<<16, offsets[2])
}

func tensorProbe(kernel string, args ...string) probe {
	args[0] = "tensormap:" + args[0]
	return probe{module: "tensor", kernel: kernel, block: exec.Dim{X: 32}, args: args}
}

func loadProbes() (list []probe) {
	add := func(kernel, tensor, at string, skip, bytes int) {
		list = append(list, tensorProbe(kernel, tensor, at, fmt.Sprint("u32:", skip), fmt.Sprint("u32:", bytes), "zeros:u32:2050"))
	}
	add("load1d", "range:u8:100:1,box=64", place([5]int{48}), 0, 64)
	add("load3d", "range:u16:5x6x40:1,box=3x4x16", place([5]int{32, -1, 3}), 128, 384)
	add("load3d", "range:u32:9x9x16:1,box=5x7x4,steps=2x3x1", place([5]int{4, -2, 1}), 0, 144)
	add("load5d", "range:u64:3x3x3x3x4:1,box=2x2x3x2x2", place([5]int{2, 2, 1, -1, 1}), 0, 384)
	for _, swizzle := range []int{32, 64, 128} {
		tensor := fmt.Sprintf("range:u32:20x40:1,swizzle=%d,box=16x", swizzle)
		add("load2d", fmt.Sprint(tensor, swizzle/4), place([5]int{12, 7}), 0, 16*swizzle)
		add("load2d", fmt.Sprint(tensor, swizzle/4), place([5]int{-4, -2}), 384, 16*swizzle)
		add("load2d", fmt.Sprint(tensor, swizzle/8), place([5]int{0, 0}), 0, 8*swizzle)
	}
	for _, t := range []struct {
		name string
		size int
	}{{"f16", 2}, {"bf16", 2}, {"f32", 4}, {"f64", 8}} {
		add("load2d", "random:"+t.name+":3x8,box=4x16,nan", place([5]int{}), 0, 64*t.size)
	}
	add("load2d", "random:f32:8x16:1:-9:9,box=9x16,tf32,nan", place([5]int{}), 0, 576)
	add("load1d", "list:f32:nan,inf,1e-40,0f3f801000,0f3f803000,0f3f801001,0f7f7fffff,0fff800001,box=8,tf32", place([5]int{}), 0, 32)
	add("im2col3d", "range:u32:3x7x8:1,lower=-1,upper=-2,channels=4,pixels=20", place([5]int{4, 2, 0}, 1), 0, 320)
	add("im2col4d", "range:u32:3x5x6x8:1,lower=-1x0,upper=0x-2,channels=8,pixels=64,swizzle=32", place([5]int{4, 1, 2, 1}, 2, 1), 0, 2048)
	add("im2col4d", "range:u32:3x7x8x4:1,lower=-1x-1,upper=-1x-1,channels=4,pixels=40,steps=1x2x3x1", place([5]int{0, 2, 1, 0}, 0, 1), 0, 640)
	add("im2col5d", "range:u16:2x3x4x5x8:1,lower=0x-1x-2,upper=-1x0x1,channels=8,pixels=128", place([5]int{0, -2, 1, 0, 0}, 2, 0, 1), 0, 2048)
	add("multicast", "range:u32:20x40:1,box=8x16,swizzle=64", place([5]int{8, 3}), 0, 512)
	list[len(list)-1].grid.X = 2
	return append(list, tensorProbe("replace", "zeros:u8:64,box=16", "range:f32:9x16:1", place([5]int{8, 1}), "u32:0", "u32:256", "zeros:u32:1025"))
}

func storeProbes() (list []probe) {
	add := func(kernel, tensor string, at [5]int, skip int, tile string) {
		list = append(list, tensorProbe(kernel, tensor, place(at), fmt.Sprint("u32:", skip), tile))
	}
	const counting = "range:u32:1024:1"
	add("store2d", "zeros:u32:9x20,box=8x8", [5]int{16, 4}, 128, counting)
	add("store2d", "zeros:u32:20x40,box=16x32,swizzle=128", [5]int{12, 7}, 256, counting)
	add("store2d", "zeros:u32:20x40,box=16x8,swizzle=64", [5]int{12, 7}, 0, counting)
	add("store2d", "zeros:f32:8x8,box=8x8,tf32", [5]int{}, 0, "random:f32:1024")
	add("store3d", "zeros:u16:6x7x16,box=4x5x8,steps=2x2x1", [5]int{8, 1, 3}, 0, counting)
	add("col2im4d", "zeros:u32:3x5x6x4,lower=1x0,upper=0x-2,channels=4,pixels=30", [5]int{0, 1, 2, 0}, 0, counting)
	for _, c := range [][2]string{
		{"add", "u32 s32 u64 f16 bf16 f32"}, {"min", "u32 s32 u64 s64 f16 bf16"}, {"max", "s32 u64 f16"},
		{"inc", "u32"}, {"dec", "u32"}, {"and", "u32"}, {"or", "u64"}, {"xor", "u32"},
	} {
		for t := range strings.FieldsSeq(c[1]) {
			add("reduce_"+c[0], "random:"+t+":9x16,box=8x16", [5]int{0, 3}, 0, "random:u32:1024")
		}
	}
	add("reduce_add", "range:f32:8x16:0:1e-40,box=8x16", [5]int{}, 0, "range:f32:1024:0:3e-40")
	return list
}
