#pragma once

#include "runtime/src/cuda/marker.hpp"

namespace dpcxx::runtime::cuda {

class CudaStream final : public Stream {
public:
  CudaStream(Context &, Clock &, const DeviceProperties &);
  ~CudaStream() override;

  void launch(const Launch &) override;
  void copy(void *destination, const void *source, size_t size) override;
  void fill(void *destination, std::span<const std::byte> pattern, size_t count) override;
  void prefetch(const void *address, size_t size) override;
  std::shared_ptr<Marker> mark(bool timed) override;
  void waitFor(const std::shared_ptr<Marker> &) override;
  void finish() override;
  void *nativeHandle() override { return stream; }

private:
  /// Writes the first copies of the pattern, and returns how many.
  size_t seedFill(std::byte *destination, std::span<const std::byte> pattern, size_t count);

  Context &context;
  Clock &clock;
  const DeviceProperties &device;
  CUstream_st *stream = nullptr;
};

} // namespace dpcxx::runtime::cuda
