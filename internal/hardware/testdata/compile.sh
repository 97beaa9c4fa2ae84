#!/bin/sh
# Remakes the PTX of the .cu files in this folder. It needs nvcc 13.2.
set -eu
cd "$(dirname "$0")"
nvcc -ptx -arch=sm_75 texture.cu
nvcc -ptx -arch=sm_90a memory.cu
nvcc -ptx -arch=sm_90a tensor.cu
