package hardware

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/exec/cuda"
	"github.com/ptxtool/ptxtool/internal/launch"
)

func TestDump(t *testing.T) {
	dir := os.Getenv("DUMP")
	if dir == "" {
		t.Skip()
	}
	os.MkdirAll(dir, 0o777)
	var dev exec.Device = cpu.New(cpu.Options{Sanitize: true})
	if os.Getenv("CPU") == "" {
		g, err := cuda.Open(0)
		if err != nil {
			t.Fatal(err)
		}
		dev = g
	}
	list := probes()
	if extra := os.Getenv("EXTRA"); extra != "" {
		list = nil
		b, _ := os.ReadFile(extra)
		for line := range strings.Lines(string(b)) {
			f := strings.Fields(line)
			var n int
			fmt.Sscan(f[1], &n)
			list = append(list, probe{module: "texture", kernel: f[0], grid: exec.Dim{X: n / 256}, block: exec.Dim{X: 256}, args: []string{f[2], f[3], fmt.Sprintf("zeros:u32:%dx4", n)}})
		}
	}
	ms := map[string]*launch.Module{}
	for i, p := range list {
		if only := os.Getenv("ONLY"); only != "" && only != p.module {
			continue
		}
		if ms[p.module] == nil {
			m, err := loadModule(p.module)
			if err != nil {
				t.Fatal(err)
			}
			ms[p.module] = m
		}
		one := ms[p.module]
		if p.module == "texture" {
			parts := strings.Split(string(one.PTX), ".visible .entry ")
			for _, k := range parts[1:] {
				if strings.HasPrefix(k, p.kernel+"(") {
					one, _ = launch.Parse("k", []byte(parts[0]+".visible .entry "+k), "")
				}
			}
		}
		outs, err := p.run(t.Context(), dev, one)
		if err != nil {
			t.Errorf("%d %s: %v", i, p, err)
		}
		os.WriteFile(fmt.Sprintf("%s/%d.txt", dir, i), []byte(p.String()), 0o666)
		for _, o := range outs {
			if !(p.module == "texture" && o.Name == "arg1") {
				os.WriteFile(fmt.Sprintf("%s/%d.%s.npy", dir, i, o.Name), o.Array.Encode(), 0o666)
			}
		}
	}
}
