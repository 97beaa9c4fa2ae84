package explain

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/internal/testenv"
	"github.com/ptxtool/ptxtool/verify"
)

func TestExamplesDrawTheirCode(t *testing.T) {
	for _, topic := range errorTopics {
		if topic.faulty == "" {
			continue
		}
		found := verify.Stream("faulty.ptx", []byte(topic.faulty), verify.Options{}, nil)
		if len(found) == 0 {
			t.Errorf("%s: the faulty example passes", topic.code)
		}
		for _, d := range found {
			if d.Code != topic.code {
				t.Errorf("%s: %s", topic.code, d)
			}
		}
		if _, err := verify.Parse("repaired.ptx", []byte(topic.repaired)); err != nil {
			t.Errorf("%s: %v", topic.code, err)
		}
	}
}

func TestPtxasAgreesWithExamples(t *testing.T) {
	ptxas, path := testenv.Ptxas.Need(t), filepath.Join(t.TempDir(), "k.ptx")
	assembles := func(module string) bool {
		if err := os.WriteFile(path, []byte(module), 0o600); err != nil {
			t.Fatal(err)
		}
		args := []string{"-arch=sm_90", "-o", path + ".o", path}
		if strings.Contains(module, ".extern .func") {
			args = append(args, "--compile-only")
		}
		return exec.Command(ptxas, args...).Run() == nil
	}
	for _, topic := range errorTopics {
		if topic.faulty != "" && (assembles(topic.faulty) || !assembles(topic.repaired)) {
			t.Errorf("%s: ptxas takes the faulty example, or refuses the repaired one", topic.code)
		}
	}
}

func TestEveryCodeHasAPage(t *testing.T) {
	declaration, names := regexp.MustCompile(`Code(?: = |\()"([a-z-]+)"`), Names()
	for _, folder := range []string{
		"verify", "ast/diag", "grammar", "grammar/internal/parser", "exec", "exec/cuda",
		"internal/ir", "internal/launch", "codegen/gokernel/internal/load", "corpus/gate",
	} {
		paths, _ := filepath.Glob("../../" + folder + "/*.go")
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range declaration.FindAllStringSubmatch(string(text), -1) {
				if !slices.Contains(names, match[1]) {
					t.Errorf("%s declares the code %s, which has no page", path, match[1])
				}
			}
		}
	}
	for _, name := range names {
		if page, err := Page(name); err != nil || !strings.Contains(page, name) {
			t.Errorf("Page(%q) = %q, %v", name, page, err)
		}
	}
}

func ExamplePage() {
	page, _ := Page("%laneid")
	fmt.Print(page)
	_, err := Page("operand-typ")
	fmt.Println(err)
	// Output:
	// %laneid is a special register of type .u32. Read it with mov.
	// It needs sm_10 and PTX 1.3, or later.
	// "operand-typ" is not a code, an instruction or a special register; did you mean operand-type?
}
