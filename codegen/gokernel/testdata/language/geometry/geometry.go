// Package geometry is a package of the user's own that kernels import.
package geometry

import "fmt"

type Shape interface{ Area() int }

type Square int

func (s Square) Area() int { return int(s * s) }

type Point struct{ X, Y int }

var Origin = Point{X: Square(4).Area()}

func (p *Point) Area() int { return p.X * p.Y }

func (p Point) Plus(n int64) int64 { return n + int64(p.X) }

// String cannot run on a GPU, which does not matter while no kernel calls it.
func (p Point) String() string { return fmt.Sprint(p.X, p.Y) }
