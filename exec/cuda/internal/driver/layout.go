package driver

import "unsafe"

// Values of cuda.h's enumerations.
const (
	jitInfoLog      = 3
	jitInfoLogSize  = 4
	jitErrorLog     = 5
	jitErrorLogSize = 6

	DeviceMultiprocessors = 16
	DeviceMajor           = 75
	DeviceMinor           = 76

	LimitStack  = 0
	LimitPrintf = 1

	FunctionDynamicShared       = 8
	FunctionNonPortableClusters = 14

	LaunchCooperative = 2
	LaunchCluster     = 4

	MemoryHost  = 1
	MemoryArray = 3

	ArrayLayered = 0x01
	ArraySurface = 0x02
	ArrayCube    = 0x04

	ResourceArray  = 0
	ResourceLinear = 2

	TextureAsInteger  = 0x01
	TextureNormalized = 0x02
	OverrideFormat    = 0x01
)

// LaunchConfig is CUlaunchConfig.
type LaunchConfig struct {
	Grid, Block    [3]uint32
	SharedBytes    uint32
	Stream         Handle
	Attributes     *LaunchAttribute
	AttributeCount uint32
}

// LaunchAttribute is CUlaunchAttribute.
type LaunchAttribute struct {
	ID    uint64 // 32 bits, and padding
	Value [16]uint32
}

// ArrayDescriptor is CUDA_ARRAY3D_DESCRIPTOR.
type ArrayDescriptor struct {
	Width, Height, Depth    int
	Format, Channels, Flags uint32
}

// Copy3D is CUDA_MEMCPY3D.
type Copy3D struct {
	From, To                  CopyEnd
	WidthBytes, Height, Depth int
}

// CopyEnd is the source or the destination of a Copy3D.
type CopyEnd struct {
	_             [4]int // x, y, z and level
	Memory        uint32
	Host          unsafe.Pointer
	_             uint64 // a device address
	Array         Handle
	_             uintptr
	Pitch, Height int
}

// ResourceDescriptor is CUDA_RESOURCE_DESC, for an array or for linear memory.
type ResourceDescriptor struct {
	Type             uint32
	Resource         uint64 // the array, or the address
	Format, Channels uint32 // these and Bytes are for linear memory
	Bytes            int
	_                [14]uint64 // the rest of the union, and flags
}

// TextureDescriptor is CUDA_TEXTURE_DESC.
type TextureDescriptor struct {
	Address       [3]uint32
	Filter, Flags uint32
	_             [5]uint32 // anisotropy and mipmaps
	Border        [4]float32
	_             [12]uint32
}
