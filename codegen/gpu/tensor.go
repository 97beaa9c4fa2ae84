package gpu

// TileSize is the number of rows and columns of the tiles that tensor cores multiply.
const TileSize = 16

// A tile is spread over the registers of a warp, as the manual lays out under
// "Matrix Fragments for mma.m16n8k16". Tiles of B and of the result are two of
// its 16x8 fragments side by side.
type (
	// TileA is a warp's left factor.
	TileA[T Half] struct{ pairs [4]uint32 }
	// TileB is a warp's right factor.
	TileB[T Half] struct{ left, right [2]uint32 }
	// Accumulator is a warp's sum of products. Its zero value is a tile of zeros.
	Accumulator struct{ left, right [4]float32 }
)

// LoadA reads the tile at the top left of v. What lies outside v reads as zero.
func LoadA[T Half](v View2[T]) TileA[T] {
	row, col := fragmentOrigin(Lane())
	pair := func(row, col int) uint32 { return halfAt(v, row, col) | halfAt(v, row, col+1)<<16 }
	return TileA[T]{[4]uint32{pair(row, col), pair(row+8, col), pair(row, col+8), pair(row+8, col+8)}}
}

// LoadB reads the tile at the top left of v. What lies outside v reads as zero.
func LoadB[T Half](v View2[T]) TileB[T] {
	col, row := fragmentOrigin(Lane())
	pair := func(row, col int) uint32 { return halfAt(v, row, col) | halfAt(v, row+1, col)<<16 }
	return TileB[T]{[2]uint32{pair(row, col), pair(row+8, col)}, [2]uint32{pair(row, col+8), pair(row+8, col+8)}}
}

// MulAdd returns a*b + c, computed by the tensor cores of sm_80 and later. All 32
// threads of the warp must make the call. How the sums round depends on the device.
func MulAdd[T Half](a TileA[T], b TileB[T], c Accumulator) Accumulator {
	if _, ok := any(T{}).(BFloat16); ok {
		return Accumulator{mmaBFloat16(a.pairs, b.left, c.left), mmaBFloat16(a.pairs, b.right, c.right)}
	}
	return Accumulator{mmaFloat16(a.pairs, b.left, c.left), mmaFloat16(a.pairs, b.right, c.right)}
}

// Store writes the tile to the top left of v, less what lies outside v. Each
// thread of the warp writes its own part.
func (c Accumulator) Store(v View2[float32]) {
	row, col := fragmentOrigin(Lane())
	put := func(row, col int, x float32) {
		if v.Contains(row, col) {
			v.Set(row, col, x)
		}
	}
	fragment := func(col int, x [4]float32) {
		put(row, col, x[0])
		put(row, col+1, x[1])
		put(row+8, col, x[2])
		put(row+8, col+1, x[3])
	}
	fragment(col, c.left)
	fragment(col+8, c.right)
}

func fragmentOrigin(lane int) (row, col int) { return lane >> 2, lane & 3 * 2 }

func halfAt[T Half](v View2[T], row, col int) uint32 {
	if !v.Contains(row, col) {
		return 0
	}
	return uint32(Float16(v.At(row, col)).Bits)
}

//ptx:asm mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {$d}, {$a}, {$b}, {$c};
func mmaFloat16(a [4]uint32, b [2]uint32, c [4]float32) (d [4]float32) {
	return multiplyFragments(a, b, c, float16Fraction)
}

//ptx:asm mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {$d}, {$a}, {$b}, {$c};
func mmaBFloat16(a [4]uint32, b [2]uint32, c [4]float32) (d [4]float32) {
	return multiplyFragments(a, b, c, bfloat16Fraction)
}
