#!/bin/sh
# Builds each fuzz target as a libFuzzer binary in $OUT, with its seed corpus.
# ClusterFuzzLite and OSS-Fuzz set the variables. By hand, from the repository root:
#
#   CXX=clang++-22 OUT=/tmp/fuzzers .clusterfuzzlite/build.sh [Backend Parser ...]
set -eu
[ $# -gt 0 ] || set -- Backend Parser Verifier IR Executor
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
mkdir -p "$OUT"
for target; do
	# Only this module is instrumented: the rest would drown its coverage.
	go build -buildmode=c-archive -tags=libfuzzer,nogpu -gcflags='github.com/ptxtool/ptxtool/...=-d=libfuzzer' \
		-ldflags="-X main.target=$target" -o "$work/target.a" ./corpus/fuzz/libfuzzer
	# shellcheck disable=SC2086 # each of these holds several flags
	${CXX:-clang++} ${CXXFLAGS:-} ${LIB_FUZZING_ENGINE:--fsanitize=fuzzer} "$work/target.a" -o "$OUT/Fuzz$target"
	seeds=ptx
	case $target in Backend) seeds=programs ;; IR) seeds=ir ;; esac
	if command -v zip >/dev/null; then
		zip -qj "$OUT/Fuzz${target}_seed_corpus.zip" "corpus/fuzz/testdata/$seeds/corpus/"*
	fi
done
