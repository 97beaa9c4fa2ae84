package gate

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// movedFrom pairs files that only the baseline knows with new inputs. Of the inputs
// that have one of its kernels or its launch, a file takes the one that has the most
// of them, and then the one whose path ends most like its own. A tie pairs nothing.
func (c comparison) movedFrom(inputs []*input) map[*input]string {
	present, arrivals := map[string]bool{}, map[subject][]*input{}
	for _, in := range inputs {
		if present[in.file] = true; c.unmatched[in.file] != nil {
			continue
		}
		for s := range in.figures {
			if s.file = ""; s.kind != warningKind {
				arrivals[s] = append(arrivals[s], in)
			}
		}
	}
	type claim struct {
		file                string
		to                  *input
		subjects, pathParts int
	}
	better := func(a, b claim) int {
		return cmp.Or(cmp.Compare(b.subjects, a.subjects), cmp.Compare(b.pathParts, a.pathParts))
	}
	var claims []claim
	for _, file := range slices.Sorted(maps.Keys(c.unmatched)) {
		if present[file] {
			continue
		}
		subjects := map[*input]int{}
		for _, s := range c.unmatched[file] {
			for _, in := range arrivals[subject{kind: s.kind, name: s.name}] {
				subjects[in]++
			}
		}
		best, unique := claim{}, false
		for in, n := range subjects {
			next := claim{file, in, n, sharedEnd(file, in.file)}
			if order := better(next, best); order <= 0 {
				best, unique = next, order < 0
			}
		}
		if unique {
			claims = append(claims, best)
		}
	}
	slices.SortStableFunc(claims, better)
	moved := map[*input]string{}
	for _, claim := range claims {
		moved[claim.to] = cmp.Or(moved[claim.to], claim.file)
	}
	return moved
}

// sharedEnd counts the last parts that two paths have in common. Either may have been written on another system.
func sharedEnd(a, b string) (parts int) {
	for a != "" && b != "" {
		i, j := strings.LastIndexAny(a, `/\`), strings.LastIndexAny(b, `/\`)
		if a[i+1:] != b[j+1:] {
			break
		}
		a, b, parts = a[:max(i, 0)], b[:max(j, 0)], parts+1
	}
	return parts
}

// sharedFolders counts the first folders that two of a baseline's paths have in common.
func sharedFolders(a, b string) (folders int) {
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			folders++
		}
	}
	return folders
}
