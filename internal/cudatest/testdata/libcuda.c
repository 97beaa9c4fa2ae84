// A fake libcuda for tests. It is compiled against the real cuda.h, so the
// compiler checks each signature, and it reads every struct and enumeration by
// name. It runs no PTX: the kernels of kernels.ptx have twins below.
//
//   FAKE_CUDA_CALLS    a file to append each call to
//   FAKE_CUDA_FAIL     "cuMemAlloc_v2 CUDA_ERROR_OUT_OF_MEMORY", or "... hang" or "... crash"
//   FAKE_CUDA_LOG      what cuModuleLoadDataEx logs; %d is the line of the first "ret;"
//   FAKE_CUDA_VERSION  13000 by default
//   FAKE_CUDA_DEVICES  1 by default
#define _GNU_SOURCE
#include <cuda.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NAMED(x) {x, #x}
struct named { int value; const char *name; };

static const struct named errors[] = {
    NAMED(CUDA_ERROR_INVALID_VALUE), NAMED(CUDA_ERROR_OUT_OF_MEMORY), NAMED(CUDA_ERROR_NO_DEVICE),
    NAMED(CUDA_ERROR_INVALID_DEVICE), NAMED(CUDA_ERROR_INVALID_IMAGE), NAMED(CUDA_ERROR_INVALID_CONTEXT),
    NAMED(CUDA_ERROR_NO_BINARY_FOR_GPU), NAMED(CUDA_ERROR_INVALID_PTX), NAMED(CUDA_ERROR_UNSUPPORTED_PTX_VERSION),
    NAMED(CUDA_ERROR_NOT_FOUND), NAMED(CUDA_ERROR_ILLEGAL_ADDRESS), NAMED(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES),
    NAMED(CUDA_ERROR_LAUNCH_TIMEOUT), NAMED(CUDA_ERROR_ASSERT), NAMED(CUDA_ERROR_HARDWARE_STACK_ERROR),
    NAMED(CUDA_ERROR_ILLEGAL_INSTRUCTION), NAMED(CUDA_ERROR_MISALIGNED_ADDRESS), NAMED(CUDA_ERROR_INVALID_ADDRESS_SPACE),
    NAMED(CUDA_ERROR_INVALID_PC), NAMED(CUDA_ERROR_LAUNCH_FAILED), NAMED(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH),
    NAMED(CUDA_ERROR_INVALID_CLUSTER_SIZE), {0}};

// Values that are logged by name. Each list ends with a null name.
static const struct named formats[] = {
    NAMED(CU_AD_FORMAT_UNSIGNED_INT8), NAMED(CU_AD_FORMAT_UNSIGNED_INT16), NAMED(CU_AD_FORMAT_UNSIGNED_INT32),
    NAMED(CU_AD_FORMAT_SIGNED_INT8), NAMED(CU_AD_FORMAT_SIGNED_INT16), NAMED(CU_AD_FORMAT_SIGNED_INT32),
    NAMED(CU_AD_FORMAT_HALF), NAMED(CU_AD_FORMAT_FLOAT), {0}};
static const struct named modes[] = {
    {CU_TR_ADDRESS_MODE_WRAP, "wrap"}, {CU_TR_ADDRESS_MODE_CLAMP, "clamp"},
    {CU_TR_ADDRESS_MODE_MIRROR, "mirror"}, {CU_TR_ADDRESS_MODE_BORDER, "border"}, {0}};
static const struct named limits[] = {NAMED(CU_LIMIT_STACK_SIZE), NAMED(CU_LIMIT_PRINTF_FIFO_SIZE), {0}};
static const struct named tensor_types[] = {
    {CU_TENSOR_MAP_DATA_TYPE_UINT8, ".u8"}, {CU_TENSOR_MAP_DATA_TYPE_UINT16, ".u16"}, {CU_TENSOR_MAP_DATA_TYPE_UINT32, ".u32"},
    {CU_TENSOR_MAP_DATA_TYPE_INT32, ".s32"}, {CU_TENSOR_MAP_DATA_TYPE_UINT64, ".u64"}, {CU_TENSOR_MAP_DATA_TYPE_INT64, ".s64"},
    {CU_TENSOR_MAP_DATA_TYPE_FLOAT16, ".f16"}, {CU_TENSOR_MAP_DATA_TYPE_FLOAT32, ".f32"}, {CU_TENSOR_MAP_DATA_TYPE_FLOAT64, ".f64"},
    {CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, ".bf16"}, {CU_TENSOR_MAP_DATA_TYPE_TFLOAT32, ".tf32"}, {0}};
static const struct named swizzles[] = {
    {CU_TENSOR_MAP_SWIZZLE_NONE, "0"}, {CU_TENSOR_MAP_SWIZZLE_32B, "32"},
    {CU_TENSOR_MAP_SWIZZLE_64B, "64"}, {CU_TENSOR_MAP_SWIZZLE_128B, "128"}, {0}};

// The Go structs have these sizes; a test holds them to it.
_Static_assert(sizeof(CUlaunchConfig) == 56 && sizeof(CUlaunchAttribute) == 72, "launch");
_Static_assert(sizeof(CUDA_ARRAY3D_DESCRIPTOR) == 40 && sizeof(CUDA_MEMCPY3D) == 200, "array");
_Static_assert(sizeof(CUDA_RESOURCE_DESC) == 144 && sizeof(CUDA_TEXTURE_DESC) == 104 && sizeof(CUtensorMap) == 128, "texture");

static const char *name_of(const struct named *list, int value) {
    while (list->name && list->value != value) list++;
    return list->name;
}

static const char *setting(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

__attribute__((format(printf, 2, 3))) static void record(const char *function, const char *format, ...) {
    FILE *file = fopen(setting("FAKE_CUDA_CALLS", "/dev/null"), "a");
    va_list args;
    va_start(args, format);
    fputs(function, file);
    vfprintf(file, format, args);
    fputc('\n', file);
    va_end(args);
    fclose(file);
}

static CUresult injected(const char *function) {
    char name[64], what[64];
    if (sscanf(setting("FAKE_CUDA_FAIL", ""), "%63s %63s", name, what) != 2 || strcmp(name, function)) return CUDA_SUCCESS;
    if (!strcmp(what, "hang")) sleep(120);
    if (!strcmp(what, "crash")) raise(SIGKILL);
    for (const struct named *e = errors; e->name; e++)
        if (!strcmp(what, e->name)) return e->value;
    return atoi(what);
}

// Contexts are current on one thread only, as in the real driver.
struct CUctx_st { CUdevice device; };
static struct CUctx_st contexts[4] = {{0}, {1}, {2}, {3}};
static __thread CUcontext stack[16];
static __thread int depth;

#define NEED(condition) do { if (!(condition)) return CUDA_ERROR_INVALID_VALUE; } while (0)
#define ANYWHERE(...) record(__func__, " " __VA_ARGS__); { CUresult r = injected(__func__); if (r) return r; }
#define IN_CONTEXT(...) ANYWHERE(__VA_ARGS__) if (!depth) return CUDA_ERROR_INVALID_CONTEXT;
#define OK return CUDA_SUCCESS

CUresult cuGetErrorName(CUresult error, const char **text) { NEED(*text = name_of(errors, error)); OK; }
CUresult cuGetErrorString(CUresult error, const char **text) { NEED(name_of(errors, error)); *text = "a fake error"; OK; }

static int device_count(void) { return atoi(setting("FAKE_CUDA_DEVICES", "1")); }
static int cuda_version(void) { return atoi(setting("FAKE_CUDA_VERSION", "13000")); }

CUresult cuInit(unsigned flags) { ANYWHERE() NEED(!flags); return device_count() ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE; }
CUresult cuDriverGetVersion(int *version) { ANYWHERE() *version = cuda_version(); OK; }
CUresult cuDeviceGetCount(int *count) { ANYWHERE() *count = device_count(); OK; }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { ANYWHERE() NEED(ordinal < device_count()); *device = ordinal; OK; }
CUresult cuDeviceGetName(char *name, int size, CUdevice device) { ANYWHERE() snprintf(name, size, "Fake %c", 'A' + device); OK; }
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) { ANYWHERE("%d", device) *bytes = 16ull << 30; OK; }

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    ANYWHERE()
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = 12; OK;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = 9 - device; OK;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = 6 * device; OK;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) { ANYWHERE("%d", device) *context = &contexts[device]; OK; }
CUresult cuDevicePrimaryCtxRelease(CUdevice device) { ANYWHERE("%d", device) OK; }
CUresult cuCtxPushCurrent(CUcontext context) { ANYWHERE() NEED(context && depth < 16); stack[depth++] = context; OK; }
CUresult cuCtxPopCurrent(CUcontext *context) { IN_CONTEXT() *context = stack[--depth]; OK; }
CUresult cuCtxGetDevice(CUdevice *device) { IN_CONTEXT() *device = stack[depth - 1]->device; OK; }
CUresult cuCtxGetLimit(size_t *value, CUlimit limit) { IN_CONTEXT("%s", name_of(limits, limit)) *value = 1024; OK; }
CUresult cuCtxSetLimit(CUlimit limit, size_t value) { IN_CONTEXT("%s %zu", name_of(limits, limit), value) OK; }

CUresult cuCtxSynchronize(void) {
    for (int thread = 3; injected(__func__) == CUDA_ERROR_ASSERT && thread < 6; thread++)
        fprintf(stderr, "k.go:12: Scale: block: [1,0,0], thread: [%d,0,0] Assertion `panic: index out of range` failed.\n", thread);
    IN_CONTEXT() OK;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
    IN_CONTEXT("%zu", size) NEED(size);
    void *memory = size < 1u << 30 ? aligned_alloc(256, (size + 255) & ~255ul) : NULL;
    if (!memory) return CUDA_ERROR_OUT_OF_MEMORY;
    *address = (CUdeviceptr)memset(memory, 0xcd, size);
    OK;
}
CUresult cuMemFree(CUdeviceptr address) { IN_CONTEXT() free((void *)address); OK; }
CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t size) { IN_CONTEXT() memset((void *)to, value, size); OK; }
CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size) { IN_CONTEXT() memcpy((void *)to, from, size); OK; }
CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size) { IN_CONTEXT() memcpy(to, (void *)from, size); OK; }

CUresult cuEventCreate(CUevent *event, unsigned flags) { IN_CONTEXT() NEED(flags == CU_EVENT_DEFAULT); *event = malloc(1); OK; }
CUresult cuEventDestroy(CUevent event) { IN_CONTEXT() free(event); OK; }
CUresult cuEventRecord(CUevent event, CUstream stream) { IN_CONTEXT() NEED(event && !stream); OK; }
CUresult cuEventElapsedTime(float *ms, CUevent start, CUevent end) { IN_CONTEXT() NEED(start != end); *ms = 1.5; OK; }

struct CUfunc_st { CUmodule module; char name[64]; int shared_limit, large_clusters; };
struct CUmod_st { uint32_t counter; };

static int line_of(const char *text, const char *word) {
    int line = 1;
    for (const char *end = strstr(text, word); end && text < end; text++) line += *text == '\n';
    return line;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values) {
    void *value[CU_JIT_NUM_OPTIONS] = {0};
    for (unsigned i = 0; i < count; i++) value[options[i]] = values[i];
    int fails = injected(__func__) != CUDA_SUCCESS;
    NEED(value[CU_JIT_INFO_LOG_BUFFER] && value[CU_JIT_ERROR_LOG_BUFFER]);
    snprintf(value[fails ? CU_JIT_ERROR_LOG_BUFFER : CU_JIT_INFO_LOG_BUFFER],
             (size_t)value[fails ? CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES : CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES],
             setting("FAKE_CUDA_LOG", ""), line_of(image, "ret;"));
    IN_CONTEXT("%.12s", strstr(image, ".version"))
    *module = calloc(1, sizeof **module);
    (*module)->counter = 7;
    OK;
}
CUresult cuModuleUnload(CUmodule module) { IN_CONTEXT() free(module); OK; }

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name) {
    IN_CONTEXT("%s", name)
    if (strcmp(name, "counter")) return CUDA_ERROR_NOT_FOUND;
    *address = (CUdeviceptr)&module->counter, *size = sizeof module->counter;
    OK;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    IN_CONTEXT("%s", name)
    *function = malloc(sizeof **function);
    **function = (struct CUfunc_st){.module = module, .shared_limit = 48 << 10};
    snprintf((*function)->name, sizeof(*function)->name, "%s", name);
    OK;
}

CUresult cuFuncSetAttribute(CUfunction f, CUfunction_attribute attribute, int value) {
    IN_CONTEXT()
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: NEED(value <= 200 << 10); f->shared_limit = value; OK;
    case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED: f->large_clusters = value; OK;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
}

#define PARAM(type, n) (*(type *)params[n])

static CUresult run(const CUlaunchConfig *c, CUfunction f, void **params) {
    uint32_t shape[] = {c->gridDimX, c->gridDimY, c->gridDimZ, c->blockDimX, c->blockDimY, c->blockDimZ, 1, 1, 1, c->sharedMemBytes};
    for (CUlaunchAttribute *a = c->attrs; a < c->attrs + c->numAttrs; a++) {
        if (a->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
            shape[6] = a->value.clusterDim.x, shape[7] = a->value.clusterDim.y, shape[8] = a->value.clusterDim.z;
        else if (a->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && a->value.cooperative)
            record("cooperative", " ");
        else
            return CUDA_ERROR_INVALID_VALUE;
    }
    NEED(!c->hStream && (int)c->sharedMemBytes <= f->shared_limit);
    if (shape[6] * shape[7] * shape[8] > 8 && !f->large_clusters) return CUDA_ERROR_INVALID_CLUSTER_SIZE;

    if (!strcmp(f->name, "scale"))
        for (unsigned i = 0; i < c->gridDimX * c->blockDimX && i < PARAM(uint64_t, 2); i++) PARAM(float *, 1)[i] *= PARAM(float, 0);
    if (!strcmp(f->name, "shape")) memcpy(PARAM(void *, 0), shape, sizeof shape);
    if (!strcmp(f->name, "count")) *PARAM(uint32_t *, 0) = ++f->module->counter;
    if (!strcmp(f->name, "hello")) printf("hello %d\n", PARAM(int, 0));
    if (!strcmp(f->name, "echo")) {
        uint32_t *out = PARAM(uint32_t *, 3), *wide = params[1];
        out[0] = PARAM(uint8_t, 0), out[1] = wide[0], out[2] = wide[999], out[3] = PARAM(uint16_t, 2);
    }
    OK;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                        unsigned shared, CUstream stream, void **params, void **extra) {
    IN_CONTEXT("%s", f->name) NEED(!extra);
    return run(&(CUlaunchConfig){gx, gy, gz, bx, by, bz, shared, stream, NULL, 0}, f, params);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction f, void **params, void **extra) {
    IN_CONTEXT("%s", f->name) NEED(!extra);
    return run(config, f, params);
}

struct CUarray_st { size_t size; char texels[]; };

CUresult cuArray3DCreate(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *d) {
    IN_CONTEXT("%zux%zux%zu %s x%u%s%s%s", d->Width, d->Height, d->Depth, name_of(formats, d->Format), d->NumChannels,
               d->Flags & CUDA_ARRAY3D_LAYERED ? " layered" : "", d->Flags & CUDA_ARRAY3D_CUBEMAP ? " cube" : "",
               d->Flags & CUDA_ARRAY3D_SURFACE_LDST ? " surface" : "")
    size_t size = 16 * d->Width * (d->Height ?: 1) * (d->Depth ?: 1);
    (*array = malloc(sizeof **array + size))->size = size;
    OK;
}
CUresult cuArrayDestroy(CUarray array) { IN_CONTEXT() free(array); OK; }

CUresult cuMemcpy3D(const CUDA_MEMCPY3D *c) {
    IN_CONTEXT()
    size_t size = c->WidthInBytes * c->Height * c->Depth;
    if (c->srcMemoryType == CU_MEMORYTYPE_HOST) {
        NEED(c->dstMemoryType == CU_MEMORYTYPE_ARRAY && size <= c->dstArray->size && c->srcPitch == c->WidthInBytes && c->srcHeight == c->Height);
        memcpy(c->dstArray->texels, c->srcHost, size);
    } else {
        NEED(c->srcMemoryType == CU_MEMORYTYPE_ARRAY && size <= c->srcArray->size && c->dstPitch == c->WidthInBytes && c->dstHeight == c->Height);
        memcpy(c->dstHost, c->srcArray->texels, size);
    }
    OK;
}

CUresult cuTexObjectCreate(CUtexObject *handle, const CUDA_RESOURCE_DESC *r, const CUDA_TEXTURE_DESC *t, const CUDA_RESOURCE_VIEW_DESC *view) {
    IN_CONTEXT("%s/%s/%s%s%s%s border %g..%g", name_of(modes, t->addressMode[0]), name_of(modes, t->addressMode[1]), name_of(modes, t->addressMode[2]),
               t->filterMode == CU_TR_FILTER_MODE_LINEAR ? " linear" : "", t->flags & CU_TRSF_NORMALIZED_COORDINATES ? " normalized" : "",
               t->flags & CU_TRSF_READ_AS_INTEGER ? " integer" : "", t->borderColor[0], t->borderColor[3])
    NEED(!view && !r->flags);
    if (r->resType == CU_RESOURCE_TYPE_LINEAR)
        record("linear", " %s x%u %zu", name_of(formats, r->res.linear.format), r->res.linear.numChannels, r->res.linear.sizeInBytes);
    else
        NEED(r->resType == CU_RESOURCE_TYPE_ARRAY && r->res.array.hArray->size);
    *handle = 1;
    OK;
}
CUresult cuSurfObjectCreate(CUsurfObject *handle, const CUDA_RESOURCE_DESC *r) {
    IN_CONTEXT() NEED(r->resType == CU_RESOURCE_TYPE_ARRAY && r->res.array.hArray->size);
    *handle = 2;
    OK;
}
CUresult cuTexObjectDestroy(CUtexObject handle) { IN_CONTEXT() NEED(handle == 1); OK; }
CUresult cuSurfObjectDestroy(CUsurfObject handle) { IN_CONTEXT() NEED(handle == 2); OK; }

CUresult cuModuleGetTexRef(CUtexref *ref, CUmodule module, const char *name) { IN_CONTEXT("%s", name) *ref = (CUtexref)module; OK; }
CUresult cuModuleGetSurfRef(CUsurfref *ref, CUmodule module, const char *name) { IN_CONTEXT("%s", name) *ref = (CUsurfref)module; OK; }
CUresult cuSurfRefSetArray(CUsurfref ref, CUarray array, unsigned flags) { IN_CONTEXT() NEED(ref && array->size && !flags); OK; }
CUresult cuTexRefSetArray(CUtexref ref, CUarray array, unsigned flags) { IN_CONTEXT() NEED(ref && array->size && flags == CU_TRSA_OVERRIDE_FORMAT); OK; }
CUresult cuTexRefSetAddress(size_t *offset, CUtexref ref, CUdeviceptr at, size_t size) { IN_CONTEXT("%zu", size) NEED(ref && at); *offset = 0; OK; }
CUresult cuTexRefSetFormat(CUtexref ref, CUarray_format f, int n) { IN_CONTEXT("%s x%d", name_of(formats, f), n) NEED(ref); OK; }
CUresult cuTexRefSetAddressMode(CUtexref ref, int axis, CUaddress_mode m) { IN_CONTEXT("%d %s", axis, name_of(modes, m)) NEED(ref); OK; }
CUresult cuTexRefSetFilterMode(CUtexref ref, CUfilter_mode mode) { IN_CONTEXT("%d", mode == CU_TR_FILTER_MODE_LINEAR) NEED(ref); OK; }
CUresult cuTexRefSetFlags(CUtexref ref, unsigned flags) { IN_CONTEXT("%u", flags) NEED(ref); OK; }
CUresult cuTexRefSetBorderColor(CUtexref ref, float *color) { IN_CONTEXT("%g", color[3]) NEED(ref); OK; }

CUresult cuTensorMapEncodeTiled(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *address, const cuuint64_t *dims,
                                const cuuint64_t *strides, const cuuint32_t *box, const cuuint32_t *steps, CUtensorMapInterleave interleave,
                                CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
    IN_CONTEXT("%s rank %u last %lu stride %lu box %u step %u swizzle %s nan %d", name_of(tensor_types, type), rank, dims[rank - 1],
               rank > 1 ? strides[rank - 2] : 0, box[rank - 1], steps[rank - 1], name_of(swizzles, swizzle), fill != CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE)
    NEED((uintptr_t)map % 64 == 0 && address && strides && interleave == CU_TENSOR_MAP_INTERLEAVE_NONE && promotion == CU_TENSOR_MAP_L2_PROMOTION_NONE);
    memset(map, 1, sizeof *map);
    OK;
}

CUresult cuTensorMapEncodeIm2col(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *address, const cuuint64_t *dims,
                                 const cuuint64_t *strides, const int *lower, const int *upper, cuuint32_t channels, cuuint32_t pixels,
                                 const cuuint32_t *steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                 CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
    IN_CONTEXT("%s rank %u corners %d %d copy %ux%u swizzle %s", name_of(tensor_types, type), rank, lower[0], upper[0], channels, pixels, name_of(swizzles, swizzle))
    NEED((uintptr_t)map % 64 == 0 && address && dims && strides && steps && !interleave && !promotion && !fill);
    memset(map, 1, sizeof *map);
    OK;
}
