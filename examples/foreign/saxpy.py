"""Launches the Go kernel of ../saxpy from Python, through the driver alone:

    python3 saxpy.py ../saxpy/kernels.ptx
"""

import sys
from ctypes import CDLL, addressof, byref, c_float, c_int, c_int64, c_size_t, c_uint64, c_void_p, sizeof

driver = CDLL("libcuda.so.1")


def call(name, *args):
    if result := getattr(driver, name)(*args):
        sys.exit(f"{name}: error {result}")


def upload(array):
    address, size = c_uint64(), c_size_t(sizeof(array))
    call("cuMemAlloc_v2", byref(address), size)
    call("cuMemcpyHtoD_v2", address, array, size)
    return address


device, context, module, saxpy = c_int(), c_void_p(), c_void_p(), c_void_p()
call("cuInit", 0)
call("cuDeviceGet", byref(device), 0)
call("cuDevicePrimaryCtxRetain", byref(context), device)
call("cuCtxSetCurrent", context)
call("cuModuleLoad", byref(module), sys.argv[1].encode())
call("cuModuleGetFunction", byref(saxpy), module, b"Saxpy")

# func Saxpy(a float32, x, y []float32): each slice is an address and a length.
x, y = (c_float * 4)(1, 2, 3, 4), (c_float * 4)(10, 20, 30, 40)
device_y = upload(y)
args = [c_float(2), upload(x), c_int64(len(x)), device_y, c_int64(len(y))]
call("cuLaunchKernel", saxpy, 1, 1, 1, 256, 1, 1, 0, None, (c_void_p * len(args))(*map(addressof, args)), None)
call("cuMemcpyDtoH_v2", y, device_y, c_size_t(sizeof(y)))
print(list(y))
