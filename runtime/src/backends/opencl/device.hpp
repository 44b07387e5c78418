#pragma once

#include "runtime/src/backends/backend.hpp"
#include "runtime/src/backends/opencl/api.hpp"
#include "runtime/src/backends/opencl/capabilities.hpp"
#include "runtime/src/backends/opencl/context.hpp"

#include <mutex>
#include <optional>
#include <string_view>

namespace dpcxx::runtime::opencl {

/// What a device needs once it is used. Discovery leaves it alone, since it costs time.
struct Session {
  Session(Context &, cl_device_id);

  const cl_context context;
  UnifiedMemory &memory;
  /// See `abi::SpirVLaunch`.
  uint32_t *const trapped;
};

inline constexpr std::string_view PoclName = "Portable Computing Language";

DeviceProperties readProperties(cl_device_id, bool isPocl);

class OpenClDevice final : public Device {
public:
  OpenClDevice(std::shared_ptr<Context>, const std::string &platformName, cl_device_id);
  /// The same device in a context of the user's, which it retains.
  OpenClDevice(const OpenClDevice &original, cl_context);
  ~OpenClDevice() override;

  const DeviceProperties &properties() const override { return described; }
  void noteVisible() override { context->add(id); }
  unsigned suitability(const abi::Image &) const override;
  std::string unmetNeed(const abi::Image &) const override;
  std::unique_ptr<Program> load(const abi::Image &, std::span<const std::byte> code,
                                std::span<const std::byte> specializationConstants) override;
  std::unique_ptr<Stream> createStream(StreamOptions) override;
  void *allocate(MemoryKind, size_t size, size_t alignment) override;
  void free(MemoryKind, void *) override;
  void freeAfter(std::span<Stream *const>, MemoryKind, void *) override;
  uint64_t now() override;
  void *nativeHandle() override { return id; }
  void *nativeContext() override { return session().context; }
  std::shared_ptr<void> nativeMemory(void *address, size_t size) override;
  void retainNative(NativeObject, void *) override;

  Session &session();
  /// Ends the program as a failed `assert` on the host would, if a kernel has trapped.
  void abortIfTrapped();

  const cl_device_id id;
  /// PoCL has a disk cache of its own.
  const bool isPocl;
  /// Whether our kernels run their work-items in loops of their own: see spirv/serial_kernels.cpp.
  bool serializesKernels() const { return isPocl && described.type == DeviceProperties::Type::Cpu; }

private:
  const std::shared_ptr<Context> context;
  DeviceProperties described;
  Capabilities capabilities;
  std::once_flag opened;
  std::optional<Session> state;
};

} // namespace dpcxx::runtime::opencl
