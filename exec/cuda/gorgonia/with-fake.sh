#!/bin/sh
# Runs a command that builds or runs code with the cuda tag, on a machine with no
# GPU: the fake driver stands in for libcuda. $CUDA_INCLUDE is the folder of CUDA
# 12's cuda.h.
#
#   exec/cuda/gorgonia/with-fake.sh go test -tags cuda ./exec/cuda/gorgonia ./cmd/ptxtool-gorgonia
set -eu
lib=$(mktemp -d)
trap 'rm -rf "$lib"' EXIT
"${CC:-cc}" -shared -fPIC -Wl,-soname,libcuda.so.1 -I "$CUDA_INCLUDE" -o "$lib/libcuda.so.1" \
	"$(dirname "$0")/../../../internal/cudatest/testdata/libcuda.c"

# gorgonia names far more functions than the fake has. So it is linked against
# the toolkit's stub, and at run time each function is found only when called.
CGO_ENABLED=1 CPATH=$CUDA_INCLUDE LIBRARY_PATH=$CUDA_INCLUDE/../lib/stubs LD_LIBRARY_PATH=$lib \
	CGO_LDFLAGS=-Wl,-z,lazy "$@"
