package race

// Flight is the Async accesses that one instruction of a thread has made to some bytes.
type Flight struct {
	Shadow            *Shadow
	From, To          int
	Site, Block, Lane int
	Start             uint32
}

// Extend adds other to f, if they differ only in their bytes.
func (f *Flight) Extend(other Flight) bool {
	whole := other
	if whole.From, whole.To = f.From, f.To; whole != *f {
		return false
	}
	f.From, f.To = min(f.From, other.From), max(f.To, other.To)
	return true
}

// Now returns the time with which accesses are stamped.
func (d *Detector) Now() uint32 { return d.now }

// Land makes the accesses of a flight count as made at a time.
func (c *Cluster) Land(f Flight, time uint32) {
	flying := inFlight<<32 | stamp(f.Site)<<threadBits | stamp(f.Block*c.room+f.Lane)
	for from := f.From; from < f.To; from = (from>>pageBits + 1) << pageBits {
		p, within := &f.Shadow.pages[from>>pageBits], from&(1<<pageBits-1)
		for i := within >> p.shift; i < len(p.cells) && i<<p.shift < within+f.To-from; i++ {
			cell := &p.cells[i]
			for _, s := range [...]*stamp{&cell.write, &cell.reads[0], &cell.reads[1]} {
				if *s&^agreed == flying {
					*s = stamp(time)<<32 | stamp(uint32(*s))
				}
			}
		}
	}
}
