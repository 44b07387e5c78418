// The images, kernels and variables of the program and of the libraries that it has open.
#pragma once

#include "runtime/abi/image_table.hpp"
#include "runtime/src/platform/fork.hpp"

#include <sycl/detail/kernel_abi.hpp>

#include <atomic>
#include <functional>
#include <memory>

#include <string>
#include <unordered_map>
#include <vector>

namespace dpcxx::runtime {

struct KernelRecord;
struct LaunchShortcut;

struct ImageRecord {
  const abi::Image &image;
  const abi::ImageTable &table;
  /// In the order of `image.kernels`.
  std::vector<KernelRecord *> kernels;
};

struct KernelImage {
  std::shared_ptr<ImageRecord> record;
  const abi::Kernel *kernel;
};

/// One kernel of one library, across all targets. Handles in other libraries may point here, so a
/// record is never freed: closing its library empties it, and opening that again refills it.
struct KernelRecord {
  const void *owner;
  std::string displayName;
  /// The kernel with default specialization constants, for each device that has run it.
  std::atomic<LaunchShortcut *> shortcuts = nullptr;
  /// Guarded by the registry's mutex.
  std::vector<KernelImage> images;
};

/// Its mutex is taken inside `dlopen`, so no driver is ever called with it held.
class ImageRegistry {
public:
  static ImageRegistry &instance();

  void add(const abi::ImageTable &);
  void add(const abi::VariableTable &);
  std::vector<std::shared_ptr<ImageRecord>> remove(const abi::ImageTable &);
  /// Returns the addresses of the variables that no other table lists.
  std::vector<const void *> remove(const abi::VariableTable &);

  /// For a handle from `kernel_handle`. Throws if no image holds the kernel.
  KernelRecord &findBySymbol(const abi::KernelHandle &);
  /// For a handle from `kernel_name_handle`. Null if no image holds such a kernel.
  KernelRecord *findByName(const abi::KernelHandle &);
  /// Null if no host code defines the variable.
  const abi::Variable *findVariable(const char *symbol, const void *owner);

  std::vector<KernelImage> imagesOf(const KernelRecord &);
  std::vector<std::shared_ptr<ImageRecord>> images();
  bool anyImage(const std::function<bool(const abi::Image &)> &);

private:
  using Index = std::unordered_map<std::string, std::vector<KernelRecord *>>;

  /// Kernels are indexed at the first look-up, to keep that work out of the program's start.
  void indexNewImages();
  KernelRecord *find(const Index &, const abi::KernelHandle &);

  ForkSafeMutex mutex;
  std::vector<std::shared_ptr<ImageRecord>> records;
  std::vector<const abi::VariableTable *> variableTables;
  /// The `version` fields of the tables that this runtime cannot read.
  std::vector<const uint32_t *> futureVersions;
  Index bySymbol, byName;
};

} // namespace dpcxx::runtime
