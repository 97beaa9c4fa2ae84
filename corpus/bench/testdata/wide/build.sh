#!/bin/sh
# Rebuilds the PTX in this folder. It needs nvcc 13.2 and Triton 3.6.
set -e
nvcc -arch=sm_80 -ptx kernels.cu sort.cu
TRITON_DISABLE_LINE_INFO=1 python3 attention.py >attention.ptx
