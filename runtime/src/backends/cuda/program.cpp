#include "runtime/src/backends/cuda/program.hpp"

#include "runtime/abi/annotation_switch.hpp"
#include "runtime/abi/cuda_kernel.hpp"
#include "runtime/src/arithmetic.hpp"
#include "runtime/src/backends/cuda/compiler.hpp"
#include "runtime/src/backends/cuda/ptx/specialize.hpp"
#include "runtime/src/backends/cuda/variant_store.hpp"
#include "runtime/src/backends/cuda/variants.hpp"
#include "runtime/src/backends/gpu/encoding.hpp"

#include <cstdlib>
#include <cstring>

namespace dpcxx::runtime::cuda {

namespace {

/// Not by asking the driver: `compute-sanitizer` counts each missing variable as an error.
std::set<std::string_view> earlyStartersIn(std::string_view module) {
  const std::string ending = std::string(abi::EarlyStartSuffix) + ';';
  std::set<std::string_view> entries;
  for (size_t end = 0; (end = module.find(ending, end)) != std::string_view::npos; ++end) {
    const size_t begin = module.rfind(' ', end) + 1;
    entries.insert(module.substr(begin, end - begin));
  }
  return entries;
}

class CudaKernel final : public GpuKernel {
public:
  CudaKernel(opaque::Module *module, const abi::Kernel &description, const KernelSource &source,
             bool maySpecialize, bool waitsFirst)
      : GpuKernel(cuda::driver, module, description, source.device), source(source),
        variants(maySpecialize ? Variants::create(*this, source) : nullptr) {
    mayStartEarly = waitsFirst;
    if (!source.ptx.empty())
      knownLimits.maxSlowWorkGroupSize = source.device.maxWorkGroupSize;
  }

  void *nativeHandle() override {
    isExposed = true;
    return function;
  }

  void adapt(KernelCall &call, const Launch &launch) override {
    if (call.threads() > knownLimits.maxWorkGroupSize)
      call.function = boundedTo(call.threads());
    // The program may count on the original's attributes, or on how many of its groups run at once.
    if (variants && !isExposed.load(std::memory_order_relaxed) && !launch.isCooperative &&
        std::max(call.grid[1], call.grid[2]) <= MaxGridExtent)
      variants->choose(call, launch);
  }

private:
  opaque::Function *boundedTo(size_t threads) {
    // Registers are shared out to this many threads at a time.
    constexpr size_t Step = 128;
    const size_t bound = roundUp(threads, Step);
    const std::lock_guard lock(mutex);
    if (const auto known = bounded.find(bound); known != bounded.end())
      return known->second.function;
    const std::string text = ptx::withLaunchBound(source.ptx, description.entry, bound);
    return bounded.try_emplace(bound, source.context, *this, text.c_str(), true)
        .first->second.function;
  }

  const KernelSource source;
  const std::unique_ptr<Variants> variants;
  std::atomic<bool> isExposed = false;
  std::mutex mutex;
  std::map<size_t, Recompiled> bounded;
};

/// A call takes some 300 bytes of the driver's buffer, whose default size loses text after a few
/// thousand. Only a program that prints gets the buffer, and from then on its size is fixed.
void enlargePrintfBuffer() {
  constexpr size_t Wanted = size_t{64} << 20;
  if (size_t size = 0; succeeded(driver.getLimit(&size, Limit::PrintfFifoSize)) && size < Wanted)
    driver.setLimit(Limit::PrintfFifoSize, Wanted);
}

std::string withConstants(std::string_view module, std::span<const std::byte> layout) {
  const bool annotates = std::getenv("INTEL_ENABLE_OFFLOAD_ANNOTATIONS") != nullptr;
  if (layout.empty() && !annotates)
    return "";
  return ptx::withConstants(module, [&](uint32_t id) {
    uint32_t word = id == abi::AnnotationsId && annotates;
    if (id < layout.size() / sizeof word)
      std::memcpy(&word, &layout[id * sizeof word], sizeof word);
    return word;
  });
}

} // namespace

CudaProgram::CudaProgram(Context &context, const DeviceProperties &device, const abi::Image &image,
                         std::span<const std::byte> fatbinary, std::span<const std::byte> constants)
    : GpuProgram(context, device), parts(fatbinary), editedPtx(withConstants(parts.ptx, constants)),
      earlyStarters(earlyStartersIn(parts.ptx)),
      hasAssemblerOptions(image.buildOptions && *image.buildOptions),
      hasStoredVariants(VariantStore::mayHaveAny(device, ptx())) {
  if (parts.ptx.empty() && !constants.empty())
    throw sycl::exception(sycl::errc::build, "specialization constants need the image's PTX, "
                                             "which has been removed or compressed");
  const auto describe = [&] {
    return std::string("\n  image: ") + image.architecture + ", " + parts.ptxVersion +
           "\n  device: " + device.name + ", " + device.architecture;
  };
  const Context::Scope scope(context);
  enlargePrintfBuffer();
  module = editedPtx.empty() ? loadModule(alignedCopyOf(fatbinary).data(), false, describe)
                             : loadModule(editedPtx.c_str(), true, describe);
}

CudaProgram::~CudaProgram() {
  if (editedPtx.empty())
    return;
  // Its launches may still be in streams.
  const Context::Scope scope(context);
  driver.finishContext();
}

std::unique_ptr<GpuKernel> CudaProgram::createKernel(const abi::Kernel &description) {
  const KernelSource source = {context, device, ptx(), hasStoredVariants};
  return std::make_unique<CudaKernel>(module, description, source,
                                      !source.ptx.empty() && !hasAssemblerOptions,
                                      earlyStarters.contains(description.entry));
}

} // namespace dpcxx::runtime::cuda
