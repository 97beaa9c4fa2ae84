// Launches the Go kernel of ../saxpy from C, through the driver alone:
//
//   cc -I$CUDA_HOME/include saxpy.c -lcuda -o saxpy && ./saxpy ../saxpy/kernels.ptx
#include <cuda.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call)

static void check(CUresult result, const char *call) {
  if (result != CUDA_SUCCESS) {
    fprintf(stderr, "%s: error %d\n", call, result);
    exit(1);
  }
}

static CUdeviceptr upload(const void *data, size_t size) {
  CUdeviceptr address;
  CHECK(cuMemAlloc(&address, size));
  CHECK(cuMemcpyHtoD(address, data, size));
  return address;
}

int main(int argc, char **argv) {
  CUdevice device;
  CUcontext context;
  CUmodule module;
  CUfunction saxpy;
  CHECK(cuInit(0));
  CHECK(cuDeviceGet(&device, 0));
  CHECK(cuDevicePrimaryCtxRetain(&context, device));
  CHECK(cuCtxSetCurrent(context));
  CHECK(cuModuleLoad(&module, argc > 1 ? argv[1] : "kernels.ptx"));
  CHECK(cuModuleGetFunction(&saxpy, module, "Saxpy"));

  // func Saxpy(a float32, x, y []float32): each slice is an address and a length.
  float a = 2, x[] = {1, 2, 3, 4}, y[] = {10, 20, 30, 40};
  int64_t length = 4;
  CUdeviceptr device_x = upload(x, sizeof x), device_y = upload(y, sizeof y);
  void *args[] = {&a, &device_x, &length, &device_y, &length};
  CHECK(cuLaunchKernel(saxpy, 1, 1, 1, 256, 1, 1, 0, NULL, args, NULL));
  CHECK(cuMemcpyDtoH(y, device_y, sizeof y));
  printf("[%g %g %g %g]\n", y[0], y[1], y[2], y[3]);
}
