package gpu

// View2 sees a slice as a matrix in row-major order. Element (row, col) is
// Data[row*Stride+col].
type View2[T any] struct {
	Data               []T
	Rows, Cols, Stride int
}

// NewView2 returns a view of the first rows*cols elements of data.
func NewView2[T any](data []T, rows, cols int) View2[T] {
	if rows|cols < 0 || rows*cols > len(data) {
		panic("gpu.NewView2: the shape does not fit the slice")
	}
	return View2[T]{data, rows, cols, cols}
}

// Contains reports whether v has an element at (row, col).
func (v View2[T]) Contains(row, col int) bool { return within(row, v.Rows) && within(col, v.Cols) }

// Ptr returns the address of an element.
func (v View2[T]) Ptr(row, col int) *T {
	check(v.Contains(row, col))
	return &v.Data[row*v.Stride+col]
}

// At returns an element.
func (v View2[T]) At(row, col int) T { return *v.Ptr(row, col) }

// Set assigns to an element.
func (v View2[T]) Set(row, col int, x T) { *v.Ptr(row, col) = x }

// Row returns one row.
func (v View2[T]) Row(row int) []T {
	check(within(row, v.Rows))
	return v.Data[row*v.Stride:][:v.Cols:v.Cols]
}

// Sub returns the part of v from (row, col) on that has at most the given shape.
func (v View2[T]) Sub(row, col, rows, cols int) View2[T] {
	check(v.Contains(row, col) && rows|cols >= 0)
	return View2[T]{v.Data[row*v.Stride+col:], min(rows, v.Rows-row), min(cols, v.Cols-col), v.Stride}
}

// View3 sees a slice as a stack of matrices. Element (plane, row, col) is
// Data[(plane*Rows+row)*Cols+col].
type View3[T any] struct {
	Data               []T
	Planes, Rows, Cols int
}

// NewView3 returns a view of the first planes*rows*cols elements of data.
func NewView3[T any](data []T, planes, rows, cols int) View3[T] {
	if planes|rows|cols < 0 || planes*rows*cols > len(data) {
		panic("gpu.NewView3: the shape does not fit the slice")
	}
	return View3[T]{data, planes, rows, cols}
}

// Contains reports whether v has an element at (plane, row, col).
func (v View3[T]) Contains(plane, row, col int) bool {
	return within(plane, v.Planes) && within(row, v.Rows) && within(col, v.Cols)
}

// Ptr returns the address of an element.
func (v View3[T]) Ptr(plane, row, col int) *T {
	check(v.Contains(plane, row, col))
	return &v.Data[(plane*v.Rows+row)*v.Cols+col]
}

// At returns an element.
func (v View3[T]) At(plane, row, col int) T { return *v.Ptr(plane, row, col) }

// Set assigns to an element.
func (v View3[T]) Set(plane, row, col int, x T) { *v.Ptr(plane, row, col) = x }

// Plane returns one matrix of the stack.
func (v View3[T]) Plane(plane int) View2[T] {
	check(within(plane, v.Planes))
	return NewView2(v.Data[plane*v.Rows*v.Cols:], v.Rows, v.Cols)
}

func within(i, n int) bool { return uint(i) < uint(n) }

// check is a bounds check, which the compiler drops when it drops the others.
//
//ptx:builtin check
func check(inRange bool) {
	if !inRange {
		panic("index out of range of a view")
	}
}
