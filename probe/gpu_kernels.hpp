// The harness's own kernels. Each is enqueued on the stream.
#pragma once

#include "probe/checks/device.hpp"

namespace fftune {

void enqueue_noise(const View& view, const Noise& noise, CUstream_st* stream);

// These add to a result in GPU memory, which starts as zero.
void enqueue_checksum(const void* data, size_t bytes, uint64_t* sum, CUstream_st* stream);
void enqueue_distance(const View& result, const View& reference, double scale, double relative_tolerance,
                      Distance* distance, CUstream_st* stream);

// Both pointers are aligned to 16 bytes, and the size is rounded up to that.
void enqueue_copy(void* to, const void* from, size_t bytes, CUstream_st* stream);
// Reads all of one array and writes all of another, on the same terms.
void enqueue_read_and_write(void* to, size_t to_bytes, const void* from, size_t from_bytes,
                            CUstream_st* stream);
// A copy that first admits dependent launches and then dawdles, to catch a kernel that does not wait.
void enqueue_late_copy(void* to, const void* from, size_t bytes, CUstream_st* stream);

void enqueue_nothing(CUstream_st* stream);
// Keeps the GPU busy while the host enqueues what is to be timed.
void enqueue_pause(CUstream_st* stream);

}  // namespace fftune
