#include "runtime/src/backends/cuda/variants.hpp"

#include "runtime/src/backends/cuda/compiler.hpp"
#include "runtime/src/backends/cuda/variant_store.hpp"
#include "runtime/src/backends/gpu/allocator.hpp"
#include "runtime/src/environment.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <list>
#include <utility>

namespace dpcxx::runtime::cuda {
namespace {

/// The launches in a profile, and the most profiles of one kernel.
constexpr unsigned ProfileLength = 8, MaxProfiles = 8;
constexpr size_t MaxClosurePrefix = 1024;
/// An exit waits for the compiler, which takes about a second for this many.
constexpr size_t MaxStatements = 10000;
/// Of the machine code that one process compiles.
constexpr size_t MaxCodeSize = size_t{64} << 20;
constinit std::atomic<size_t> codeSize = 0;
/// That fill a multiprocessor, on most GPUs.
constexpr uint64_t ThreadsPerUnit = 2048;

/// One launch, as the bytes that a `ptx::Profile` holds.
struct Sample {
  static size_t sizeFor(size_t closureSize) {
    return sizeof(ptx::Shape) + std::min(closureSize, MaxClosurePrefix);
  }

  Sample(const KernelCall &call, const Launch &launch) : size(sizeFor(launch.closure.size())) {
    const ptx::Shape shape = {launch.info,
                              {{0, 0}, {call.grid[1], call.grid[2]}},
                              {call.block[0], call.block[1], call.block[2]},
                              call.grid[0]};
    std::memcpy(bytes, &shape, sizeof shape);
    std::memcpy(bytes + sizeof shape, launch.closure.data(), size - sizeof shape);
  }

  bool satisfies(const std::vector<ptx::Fact> &guard) const {
    return std::ranges::all_of(guard, [&](const ptx::Fact &fact) {
      uint64_t word;
      std::memcpy(&word, bytes + fact.offset, sizeof word);
      return (word ^ fact.value) << (64 - 8 * fact.size) == 0;
    });
  }

  bool fits(const ptx::Profile &profile) const {
    bool differs = false;
    for (size_t at = 0; at < size; ++at)
      differs |= bytes[at] != profile.bytes[at] && !profile.varies[at];
    return !differs;
  }

  void addTo(ptx::Profile &profile) const {
    if (profile.bytes.empty())
      profile = {{bytes, bytes + size}, std::vector<uint8_t>(size)};
    for (size_t at = 0; at < size; ++at)
      profile.varies[at] |= bytes[at] ^ profile.bytes[at];
  }

  const size_t size;
  /// With room to read a whole word at any place.
  uint8_t bytes[sizeof(ptx::Shape) + MaxClosurePrefix + sizeof(uint64_t)];
};

struct Variant {
  VariantCode code;
  /// Null if loading has failed, or the variant has turned out worse than the original.
  std::optional<opaque::Function *> function = {};
  /// Zero until its first launch.
  size_t maxThreads = 0;
};

/// What the launches share with the compiler, which may outlive the kernel and its library.
struct Shared {
  /// Those with more facts come first.
  void add(VariantCode code) {
    const auto place = std::ranges::find_if(
        variants, [&](const Variant &each) { return each.code.guard.size() < code.guard.size(); });
    variants.insert(place, {std::move(code)});
  }

  std::mutex mutex;
  std::vector<Variant> variants;
  /// Those that the compiler has yet to finish.
  std::list<ptx::Profile> pending;
  bool isRefused = false;
};

/// Owns all that it needs but the device, which is never destroyed.
struct Job {
  void operator()() const {
    const std::shared_ptr<Shared> shared = owner.lock();
    if (!shared)
      return;
    const auto result = ptx::specialize(module, kernel, *profile, options);
    std::unique_lock lock(shared->mutex);
    VariantCode code;
    const bool isKnown = result && std::ranges::any_of(shared->variants, [&](const Variant &each) {
                           return each.code.guard == result->guard;
                         });
    lock.unlock();
    if (result && !isKnown) {
      const Context::Scope scope(context);
      code = {result->guard, result->groupsPerBlock, assemble(result->text)};
      codeSize += code.machineCode.size();
      if (code.machineCode.empty() && isForced)
        throw sycl::exception(sycl::errc::build, "CUDA could not compile a variant of " + kernel);
      if (!code.machineCode.empty() && !isForced)
        VariantStore(device, module, kernel).add(code, profile->bytes.size());
    }
    lock.lock();
    shared->pending.erase(profile);
    if (!code.machineCode.empty())
      shared->add(std::move(code));
    else if (!isKnown)
      shared->isRefused = true;
  }

  Context &context;
  const DeviceProperties &device;
  std::string module, kernel;
  std::weak_ptr<Shared> owner;
  std::list<ptx::Profile>::const_iterator profile;
  ptx::Options options;
  bool isForced;
};

int attributeOf(opaque::Function *function, FunctionAttribute attribute) {
  int value = 0;
  driver.check(driver.getFunctionAttribute(&value, attribute, function), "query a kernel");
  return value;
}

bool loadsLazily() {
  LoadingMode mode = {};
  return driver.getLoadingMode(&mode) == Status::Success && mode == LoadingMode::Lazy;
}

/// Within the original's registers, a variant may have to spill some.
bool isWorse(opaque::Function *variant, int groupsPerBlock, const KernelCall &call) {
  const auto occupancyOf = [&](opaque::Function *function) {
    int groups = 0;
    driver.getOccupancy(&groups, function, int(call.threads()), call.sharedSize);
    return groups;
  };
  return occupancyOf(variant) * groupsPerBlock < occupancyOf(call.function) ||
         attributeOf(variant, FunctionAttribute::LocalSize) >
             attributeOf(call.function, FunctionAttribute::LocalSize);
}

class KernelVariants final : public Variants {
public:
  KernelVariants(const GpuKernel &kernel, const KernelSource &source, bool isForced)
      : kernel(kernel), source(source), isForced(isForced) {
    if (isForced || !source.hasStoredVariants)
      return;
    for (VariantCode &code : VariantStore(source.device, source.ptx, kernel.description.entry)
                                 .read(Sample::sizeFor(kernel.description.closureSize)))
      shared->add(std::move(code));
    // The device is often busy at a launch. Loading the original lazily has just waited for it.
    if (!shared->variants.empty() && (loadsLazily() ? isIdle() : mayLoad()))
      for (Variant &variant : shared->variants)
        load(variant);
  }

  void choose(KernelCall &call, const Launch &launch) override {
    const Sample sample(call, launch);
    std::unique_lock lock(shared->mutex);
    if (useVariant(sample, call) || !completesProfile(sample))
      return;
    Job job = nextJob(call.function);
    lock.unlock();
    if (!isForced)
      return compileInBackground(std::move(job));
    job();
    lock.lock();
    useVariant(sample, call);
  }

private:
  /// Whether there is one for the launch, even if it cannot run yet.
  bool useVariant(const Sample &sample, KernelCall &call) {
    bool exists = false;
    for (Variant &variant : shared->variants) {
      if (!sample.satisfies(variant.code.guard))
        continue;
      if (!std::exchange(exists, true) && !variant.function && mayLoad())
        load(variant);
      if (canRun(variant, call)) {
        call.function = *variant.function;
        call.grid[0] = (call.grid[0] - 1) / variant.code.groupsPerBlock + 1;
        break;
      }
    }
    return exists;
  }

  bool canRun(Variant &variant, const KernelCall &call) const {
    opaque::Function *const function = variant.function.value_or(nullptr);
    if (function && variant.maxThreads == 0) {
      if (!isForced && isWorse(function, int(variant.code.groupsPerBlock), call))
        variant.function = nullptr;
      else
        variant.maxThreads = attributeOf(function, FunctionAttribute::MaxThreadsPerBlock);
    }
    return call.threads() <= variant.maxThreads;
  }

  /// Loading waits for the device's kernels, one of which may be waiting for this thread. The
  /// driver's only query that covers foreign streams would break their capture into a graph.
  bool mayLoad() { return isForced || (!driver.isShared && isIdle()); }

  bool isIdle() {
    constexpr std::chrono::microseconds Interval(100);
    const auto now = std::chrono::steady_clock::now();
    if (now >= nextIdleCheck && Allocator::isIdle(source.context))
      return true;
    if (now >= nextIdleCheck)
      nextIdleCheck = now + Interval;
    return false;
  }

  void load(Variant &variant) try {
    variant.function = nullptr;
    const std::string code = std::exchange(variant.code.machineCode, {});
    variant.function = modules.emplace_back(source.context, kernel, code.data(), false).function;
  } catch (const sycl::exception &) {
    if (isForced)
      throw;
  }

  bool completesProfile(const Sample &sample) {
    if (shared->isRefused || profileCount == MaxProfiles || codeSize > MaxCodeSize ||
        std::ranges::any_of(shared->pending, [&](const auto &each) { return sample.fits(each); }))
      return false;
    sample.addTo(recent);
    sample.addTo(whole);
    return ++missCount % ProfileLength == 0 || isForced;
  }

  /// The last variant is for what all launches had in common.
  Job nextJob(opaque::Function *original) {
    shared->pending.push_back(std::exchange(++profileCount == MaxProfiles ? whole : recent, {}));
    // The driver's linker takes all code as relocatable, for which ptxas spends registers freely.
    // They come in eights, and a multiprocessor is full with 32 a thread.
    const unsigned registers =
        std::clamp((attributeOf(original, FunctionAttribute::Registers) + 7) / 8 * 8, 32, 255);
    return {source.context,
            source.device,
            std::string(source.ptx),
            kernel.description.entry,
            shared,
            std::prev(shared->pending.end()),
            {registers, isForced ? SIZE_MAX : MaxStatements,
             isForced ? 0 : source.device.computeUnits * ThreadsPerUnit},
            isForced};
  }

  const GpuKernel &kernel;
  const KernelSource source;
  const bool isForced;
  /// Its mutex guards the members below too.
  const std::shared_ptr<Shared> shared = std::make_shared<Shared>();
  std::list<Recompiled> modules;
  /// Of the launches that found no variant: since the last job, and ever.
  ptx::Profile recent, whole;
  unsigned missCount = 0, profileCount = 0;
  std::chrono::steady_clock::time_point nextIdleCheck;
};

} // namespace

Recompiled::Recompiled(Context &context, const GpuKernel &original, const void *image, bool isPtx)
    : context(context), module(loadModule(image, isPtx, [&] {
        return std::string("\n  kernel: ") + original.description.displayName;
      })) {
  Status status = driver.getFunction(&function, module, original.description.entry);
  if (status == Status::Success)
    status = driver.setFunctionAttribute(function, FunctionAttribute::MaxDynamicSharedSize,
                                         int(original.maxDynamicSharedSize()));
  if (status != Status::Success) {
    driver.unloadModule(module);
    driver.fail(status, "load a kernel");
  }
}

Recompiled::~Recompiled() {
  const Context::Scope scope(context);
  driver.unloadModule(module);
}

std::unique_ptr<Variants> Variants::create(const GpuKernel &kernel, const KernelSource &source) {
  const std::string setting = environment("DPCXX_SPECIALIZE");
  if (setting == "off")
    return nullptr;
  return std::make_unique<KernelVariants>(kernel, source, setting == "force");
}

} // namespace dpcxx::runtime::cuda
