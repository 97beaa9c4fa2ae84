package matrix

// sparsity reads the metadata of a sparse A (manual, 9.7.14.6). A row is a
// series of chunks of four units, of which two are stored, and a 2-bit index
// tells where each belongs. A unit is 16 bits of the wide types and 8 of the rest.
type sparsity struct {
	*product
	source   int // of the metadata
	selector int
}

// sparsity halves A and returns its description, if the instruction is sparse.
func (d *decoder) sparsity(p *product) *sparsity {
	if d.Choose(".sp", ".sp::ordered_metadata") == "" {
		return nil
	}
	p.stored = p.k / 2
	return &sparsity{product: p}
}

// decodeOperands consumes the metadata and the selector.
func (s *sparsity) decodeOperands(d *decoder) {
	if s != nil {
		s.source, s.selector = d.source(1), d.immediate()
	}
}

// locate finds the column of each stored element.
func (s *sparsity) locate(columns []int, src [][]uint64) {
	if s == nil {
		return
	}
	bits := s.bits
	unit := min(max(bits, 8), 16)
	threads := s.stored * bits / unit / 8 // of each four, that hold metadata
	for row := range s.m {
		first, lower := row/16*warp+row%8*4+s.selector*threads%4, row%16/8
		for i := range s.stored {
			u := i * bits / unit
			thread, field := u/8, lower*8+u%8
			if unit == 8 {
				thread, field = u/16*2+lower, u%16
			}
			index := int(src[s.source][first+thread] >> (2 * field) & 3)
			columns[row*s.stored+i] = ((u/2*4+index)*unit + i*bits%unit) / bits
		}
	}
}
