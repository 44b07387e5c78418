#pragma once

#include "runtime/src/backends/opencl/api.hpp"
#include "runtime/src/backends/opencl/unified_memory.hpp"

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace dpcxx::runtime::opencl {

/// A native context and its memory. An allocation is valid only in the context that made it, so the
/// devices of a platform share one. It is created at its first use, since that costs time.
class Context {
public:
  explicit Context(cl_platform_id platform) : platform(platform) {}
  /// Over a context of the user's, which it retains. Its devices all get the same object.
  static std::shared_ptr<Context> adopt(cl_platform_id, cl_context);

  /// Only before the first use.
  void add(cl_device_id);
  cl_context handle();
  UnifiedMemory &memory();

  const cl_platform_id platform;

private:
  void open();

  std::vector<cl_device_id> devices;
  std::once_flag opened;
  OwnedContext native;
  std::optional<UnifiedMemory> allocations;
};

} // namespace dpcxx::runtime::opencl
