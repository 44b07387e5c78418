#pragma once

#include "runtime/src/backends/cuda/allocator.hpp"
#include "runtime/src/backends/cuda/marker.hpp"
#include "runtime/src/backends/fill_by_copying.hpp"

namespace dpcxx::runtime::cuda {

class CudaStream final : public Stream {
public:
  CudaStream(Context &, Allocator &, Clock &, const DeviceProperties &, Priority);
  ~CudaStream() override;

  void launch(const Launch &) override;
  void copy(void *destination, const void *source, size_t size) override;
  void fill(void *destination, std::span<const std::byte> pattern, size_t count) override;
  void prefetch(const void *address, size_t size) override;
  void copyRows(std::byte *destination, size_t destinationPitch, const std::byte *source,
                size_t sourcePitch, Rows) override;
  void fillRows(std::byte *destination, size_t pitch, std::span<const std::byte> pattern,
                Rows) override;
  void launchGraph(CUgraphExec_st *);
  std::shared_ptr<Marker> mark(bool timed) override;
  void waitFor(const std::shared_ptr<Marker> &) override;
  void finish() override;
  void *nativeHandle() override;

private:
  Status set(const Memset &);

  Context &context;
  Allocator &allocator;
  Clock &clock;
  const DeviceProperties &device;
  CUstream_st *const stream;
  Allocator::User user;
  PatternCopier patternCopier;
};

} // namespace dpcxx::runtime::cuda
