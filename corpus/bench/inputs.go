package bench

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
)

//go:embed testdata
var testdata embed.FS

// The sizes of the inputs that are generated.
const (
	ptxCopies    = 75     // of the wide kernels, for 4 MB
	cudaCopies   = 60     // of the six kernels
	hugeBranches = 20_000 // in one function
	folderFiles  = 5000
)

func (s *session) unpack() error {
	inner, _ := fs.Sub(testdata, "testdata") // the name is valid
	return os.CopyFS(s.folder, inner)
}

// prepare makes an input on first use. It reports false if that needs a program which is missing.
func (s *session) prepare(name string) (bool, error) {
	if _, err := os.Stat(s.path(name)); err == nil {
		return true, nil
	}
	switch name {
	case "large.ptx":
		return true, s.write(name, manyKernels())
	case "huge-function.ptx":
		return true, s.write(name, hugeFunction())
	case "5000-files":
		err := os.Mkdir(s.path(name), 0o777)
		for i := 0; i < folderFiles && err == nil; i++ {
			err = s.write(fmt.Sprintf("%s/%d.ptx", name, i), oneKernel())
		}
		return true, err
	case "saxpy.ptx":
		return true, s.write(name, oneKernel())
	case "huge-function.ll":
		return true, s.write(name, hugeFunctionIR())
	case "kernels.ll":
		return s.clang(name, read("kernels.cu"), "-O2", "-emit-llvm")
	case "large.ll":
		return s.clang(name, manyCUDAKernels(), "-O2", "-emit-llvm")
	case "debug.ll":
		return s.clang(name, manyCUDAKernels(), "-O0", "-g", "-emit-llvm")
	case "debug.ptx":
		return s.clang(name, manyCUDAKernels(), "-O0", "-g")
	}
	return false, fmt.Errorf("there is no input %s", name)
}

func read(name string) string {
	text, _ := testdata.ReadFile("testdata/" + name) // only embedded names are asked for
	return string(text)
}

func (s *session) write(name, text string) error {
	return os.WriteFile(s.path(name), []byte(text), 0o666)
}

func (s *session) clang(name, source string, flags ...string) (bool, error) {
	clang := find("CLANG", "clang-22")
	if clang == "" {
		return false, nil
	}
	if err := s.write(name+".cu", read("cuda.h")+source); err != nil {
		return false, err
	}
	_, err := s.execute(append([]string{clang, "-S", "--cuda-device-only", "--cuda-gpu-arch=sm_80",
		"--cuda-feature=+ptx80", "-nocudainc", "-nocudalib", "-o", name, name + ".cu"}, flags...), nil)
	return true, err
}

func manyCUDAKernels() string {
	source, all := read("kernels.cu"), strings.Builder{}
	kernelName := regexp.MustCompile(`(__global__ void \w+)`)
	for i := range cudaCopies {
		all.WriteString(kernelName.ReplaceAllString(source, fmt.Sprintf("${1}_%d", i)))
	}
	return all.String()
}

func oneKernel() string {
	text := read("kernels.ptx")
	return text[:strings.Index(text, "\n}\n")+3]
}

// manyKernels repeats the wide kernels, each time under other names.
func manyKernels() string {
	const lastOfHeader = ".address_size 64\n"
	header, body, _ := strings.Cut(read("wide/kernels.ptx"), lastOfHeader)
	var names []string
	for _, match := range regexp.MustCompile(`(?m)^\.(?:visible|func|global).* (\w+)[(\[]`).FindAllStringSubmatch(body, -1) {
		names = append(names, match[1])
	}
	name := regexp.MustCompile(`\b(` + strings.Join(names, "|") + `)\b`)
	template := name.ReplaceAllString(body, "${1}_COPY")
	var out strings.Builder
	out.WriteString(header + lastOfHeader)
	for i := range ptxCopies {
		out.WriteString(strings.ReplaceAll(template, "_COPY", fmt.Sprint("_", i)))
	}
	return out.String()
}

func hugeFunction() string {
	var out strings.Builder
	fmt.Fprintf(&out, ".version 7.0\n.target sm_80\n.address_size 64\n.visible .entry huge(.param .u64 data)\n{\n"+
		".reg .pred %%p<%[1]d>;\n.reg .b32 %%r<%[1]d>, %%sum;\n.reg .b64 %%data;\nld.param.u64 %%data, [data];\nmov.u32 %%sum, %%tid.x;\n", hugeBranches)
	for i := range hugeBranches {
		fmt.Fprintf(&out, "ld.global.u32 %%r%[1]d, [%%data+%[2]d];\nsetp.lt.u32 %%p%[1]d, %%r%[1]d, %%sum;\n@%%p%[1]d bra skip%[1]d;\n"+
			"mad.lo.u32 %%sum, %%sum, %%r%[1]d, %[1]d;\nst.global.u32 [%%data+%[2]d], %%sum;\nskip%[1]d:\n", i, 4*i)
	}
	return out.String() + "ret;\n}\n"
}

func hugeFunctionIR() string {
	var out strings.Builder
	out.WriteString("target triple = \"nvptx64-nvidia-cuda\"\ndefine ptx_kernel void @huge(ptr %data, i32 %sum0) {\nb0:\n")
	for i := range hugeBranches / 10 {
		fmt.Fprintf(&out, `%%at%[1]d = getelementptr i32, ptr %%data, i64 %[1]d
%%x%[1]d = load i32, ptr %%at%[1]d
%%less%[1]d = icmp ult i32 %%x%[1]d, %%sum%[1]d
br i1 %%less%[1]d, label %%b%[2]d, label %%then%[1]d
then%[1]d:
%%product%[1]d = mul i32 %%sum%[1]d, %%x%[1]d
store i32 %%product%[1]d, ptr %%at%[1]d
br label %%b%[2]d
b%[2]d:
%%sum%[2]d = phi i32 [%%sum%[1]d, %%b%[1]d], [%%product%[1]d, %%then%[1]d]
`, i, i+1)
	}
	return out.String() + "ret void\n}\n"
}
