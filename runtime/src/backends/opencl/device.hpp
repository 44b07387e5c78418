#pragma once

#include "runtime/src/backends/backend.hpp"
#include "runtime/src/backends/opencl/api.hpp"

#include <map>
#include <mutex>
#include <set>
#include <string_view>

namespace dpcxx::runtime::opencl {

/// The functions of cl_intel_unified_shared_memory.
struct UnifiedMemory {
  clHostMemAllocINTEL_fn allocateHost;
  clDeviceMemAllocINTEL_fn allocateDevice;
  clSharedMemAllocINTEL_fn allocateShared;
  clMemBlockingFreeINTEL_fn free;
  clGetMemAllocInfoINTEL_fn describe;
  clEnqueueMemcpyINTEL_fn copy;
  clEnqueueMemFillINTEL_fn fill;
  // These may be null.
  clEnqueueMigrateMemINTEL_fn migrate;
  clSetKernelArgMemPointerINTEL_fn passPointer;
};

/// What a device needs once it is used. Discovery leaves it alone, since it costs time.
struct Session {
  cl_context context;
  UnifiedMemory memory;
  /// See `abi::SpirVLaunch`.
  uint32_t *trapped;
};

inline constexpr std::string_view PoclName = "Portable Computing Language";

DeviceProperties readProperties(cl_device_id, bool isPocl);

class OpenClDevice final : public Device {
public:
  OpenClDevice(cl_platform_id, const std::string &platformName, cl_device_id);
  /// The same device in a context of the user's, which it retains.
  OpenClDevice(const OpenClDevice &original, cl_context);

  const DeviceProperties &properties() const override { return described; }
  unsigned suitability(const abi::Image &) const override;
  std::unique_ptr<Program> load(const abi::Image &, std::span<const std::byte> code,
                                std::span<const std::byte> specializationConstants) override;
  std::unique_ptr<Stream> createStream(bool timed) override;
  void *allocate(MemoryKind, size_t size, size_t alignment) override;
  void free(MemoryKind, void *) override;
  uint64_t now() override;
  void *nativeHandle() override { return id; }
  void *nativeContext() override { return session().context; }
  std::shared_ptr<void> nativeMemory(void *address, size_t size) override;
  void retainNative(NativeObject, void *) override;

  const Session &session();
  /// Whether the address lies in an allocation of this device, rather than in ordinary memory.
  bool owns(const void *address);
  /// Ends the program as a failed `assert` on the host would, if a kernel has trapped.
  void abortIfTrapped();

  /// `free` waits for the queues that are added here.
  void addQueue(cl_command_queue);
  void removeQueue(cl_command_queue);

  const cl_device_id id;
  /// PoCL has a disk cache of its own.
  const bool isPocl;
  /// Whether our kernels run their work-items in loops of their own: see spirv/serial_kernels.cpp.
  bool serializesKernels() const { return isPocl && described.type == DeviceProperties::Type::Cpu; }

private:
  cl_platform_id platform;
  DeviceProperties described;
  std::once_flag opened;
  Session state{};
  std::mutex mutex;
  std::set<cl_command_queue> queues;
  /// The driver's allocation around each one that needed more alignment.
  std::map<void *, void *> basesOfAligned;
};

} // namespace dpcxx::runtime::opencl
