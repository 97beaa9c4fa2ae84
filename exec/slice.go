package exec

import (
	"fmt"
	"reflect"
)

// Slice is a Buffer of Ts. It stays on its device from launch to launch.
type Slice[T any] struct {
	Buffer
	length int
}

// MakeSlice returns a slice of length zero values.
func MakeSlice[T any](device Device, length int) (Slice[T], error) {
	element := reflect.TypeFor[T]()
	if holdsPointers(element) {
		return Slice[T]{}, pointersError(element)
	}
	size := int64(length) * int64(element.Size())
	if length < 0 || length > 0 && size/int64(length) != int64(element.Size()) {
		return Slice[T]{}, fmt.Errorf("a slice cannot have %d elements", length)
	}
	buffer, err := device.Alloc(size)
	return Slice[T]{buffer, length}, err
}

// CopySlice returns a slice on device that holds values.
func CopySlice[T any](device Device, values []T) (Slice[T], error) {
	if element := reflect.TypeFor[T](); holdsPointers(element) {
		return Slice[T]{}, pointersError(element)
	}
	buffer, err := Upload(device, Bytes(values))
	return Slice[T]{buffer, len(values)}, err
}

// Len returns the number of elements.
func (s Slice[T]) Len() int { return s.length }

// Values returns a copy of the elements.
func (s Slice[T]) Values() ([]T, error) {
	values := make([]T, s.length)
	return values, Download(s.Buffer, Bytes(values))
}

// Set overwrites the first len(values) elements.
func (s Slice[T]) Set(values []T) error {
	_, err := s.WriteAt(Bytes(values), 0)
	return err
}

// typedBuffer is any Slice.
type typedBuffer interface {
	Buffer
	untyped() Buffer
	element() reflect.Type
}

func (s Slice[T]) untyped() Buffer       { return s.Buffer }
func (s Slice[T]) element() reflect.Type { return reflect.TypeFor[T]() }

// Unwrap returns the buffer inside a Slice, which is the only kind its device knows, or else b.
func Unwrap(b Buffer) Buffer {
	if slice, ok := b.(typedBuffer); ok {
		return slice.untyped()
	}
	return b
}
