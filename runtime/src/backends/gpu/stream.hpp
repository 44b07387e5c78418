#pragma once

#include "runtime/src/backends/fill_by_copying.hpp"
#include "runtime/src/backends/gpu/allocator.hpp"
#include "runtime/src/backends/gpu/marker.hpp"

namespace dpcxx::runtime::gpu {

class GpuStream final : public Stream {
public:
  GpuStream(Context &, Allocator &, Clock &, const DeviceProperties &, Priority);
  ~GpuStream() override;

  void launch(const Launch &) override;
  void copy(void *destination, const void *source, size_t size) override;
  void fill(void *destination, std::span<const std::byte> pattern, size_t count) override;
  void prefetch(const void *address, size_t size) override;
  void copyRows(std::byte *destination, size_t destinationPitch, const std::byte *source,
                size_t sourcePitch, Rows) override;
  void fillRows(std::byte *destination, size_t pitch, std::span<const std::byte> pattern,
                Rows) override;
  void launchGraph(opaque::GraphInstance *);
  std::shared_ptr<Marker> mark(bool timed) override;
  void waitFor(const std::shared_ptr<Marker> &) override;
  void finish() override;
  void *nativeHandle() override;

private:
  const Driver &driver;
  Context &context;
  Allocator &allocator;
  Clock &clock;
  const DeviceProperties &device;
  opaque::Stream *const stream;
  Allocator::User user;
  PatternCopier patternCopier;
};

} // namespace dpcxx::runtime::gpu
