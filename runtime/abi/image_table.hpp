// The tables that the offload wrapper puts into a linked program and the runtime reads.
// A change of layout needs a new `ImageTableVersion`, and the runtime keeps reading the old ones.
#pragma once

#include <cstdint>

namespace dpcxx::abi {

inline constexpr uint32_t ImageTableVersion = 1;

/// The values of `sycl::aspect` that the compiler infers from device code.
enum class Aspect : unsigned {
  Fp16 = 5,
  Fp64 = 6,
  Atomic64 = 28,
  ClockSubGroup = 40,
  ClockWorkGroup = 41,
  ClockDevice = 42,
  ClockRealtime = 43,
};

/// Each target has a number of its own, in the header that it shares with its back end.
enum class ImageFormat : uint32_t {};
enum class Compression : uint32_t { None = 0, Zlib = 1 };

enum KernelFlags : uint32_t {
  /// The kernel reaches `__dpcxx_local_memory`.
  UsesLocalMemory = 1,
  UsesSpecializationConstants = 2,
  UsesDeviceGlobals = 4,
  /// The kernel reaches `printf` or `assert`.
  Prints = 8,
  /// The kernel reaches `__dpcxx_fits_in_int`.
  IdsFitInInt = 16,
  /// A hierarchical kernel whose every `parallel_for_work_item` has a range of its own.
  HasOnlyLogicalRanges = 256,
};

struct Kernel {
  /// What host code knows the kernel by; a C identifier.
  const char *symbol;
  /// Identifies the kernel's name type, or for an unnamed kernel its function object's type.
  const char *name;
  /// For messages.
  const char *displayName;
  /// The kernel's descriptor, if the image's code is linked like the host's.
  const void *hostEntry;
  /// Bit i is set if the kernel needs the `sycl::aspect` with value i.
  uint64_t requiredAspects;
  /// By axis, fastest first; all zero if the kernel requires none.
  uint32_t requiredWorkGroupSize[3];
  uint32_t requiredWorkGroupDimensions;
  uint32_t requiredSubGroupSize;
  uint32_t closureSize;
  uint32_t flags;
  uint32_t reserved;
  /// The function in the image. It is named after its code, so equal kernels may share it.
  const char *entry;
};

/// Where the driver fills them in, each 32-bit word of the layout is a constant whose id is its
/// offset divided by 4. Elsewhere the kernel reads the layout through
/// `LaunchInfo::specializationConstants`.
struct SpecializationConstant {
  const char *symbol;
  const void *defaultValue;
  /// A multiple of 4.
  uint32_t offset;
  uint32_t size;
};

struct Image {
  ImageFormat format;
  Compression compression;
  /// The short name that -fsycl-targets takes.
  const char *target;
  /// Empty for targets without architectures.
  const char *architecture;
  /// Options for a device's own compiler.
  const char *buildOptions;
  const unsigned char *code;
  uint64_t codeSize;
  uint64_t uncompressedSize;
  const Kernel *kernels;
  uint64_t kernelCount;
  const SpecializationConstant *specializationConstants;
  uint64_t specializationConstantCount;
  /// The symbols of the `device_global` variables that the kernels use.
  const char *const *deviceGlobals;
  uint64_t deviceGlobalCount;
};

/// A program or shared library registers one table for each device link that went into it.
struct ImageTable {
  uint32_t version;
  uint32_t imageCount;
  const Image *images;
  /// The `__dso_handle` of the program or shared library.
  const void *owner;
};

/// Ties a `specialization_id` or `device_global` in host code to its symbol in the images.
struct Variable {
  const char *symbol;
  const void *hostAddress;
  uint64_t size;
};

/// Each host object that defines such variables registers one table.
struct VariableTable {
  uint32_t version;
  uint32_t variableCount;
  const Variable *variables;
  const void *owner;
};

} // namespace dpcxx::abi

// Called from constructors and destructors that run before and after all of the user's.
extern "C" {
void __dpcxx_register_images_v2(const dpcxx::abi::ImageTable *);
void __dpcxx_unregister_images_v2(const dpcxx::abi::ImageTable *);
void __dpcxx_register_variables_v2(const dpcxx::abi::VariableTable *);
void __dpcxx_unregister_variables_v2(const dpcxx::abi::VariableTable *);
}
