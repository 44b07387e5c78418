#include "runtime/src/backends/cpu/stream.hpp"

#include "runtime/src/backends/cpu/kernel.hpp"
#include "runtime/src/backends/cpu/memory.hpp"
#include "runtime/src/backends/cpu/thread_pool.hpp"
#include "runtime/src/errors.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <list>
#include <unordered_map>
#include <utility>
#include <variant>

namespace dpcxx::runtime::cpu {
namespace {

/// A copy of a closure or pattern. Small ones need no allocation.
class Bytes {
public:
  explicit Bytes(std::span<const std::byte> bytes) : size(bytes.size()) {
    // A type's size is a multiple of its alignment.
    if (size > sizeof small || size == 0) {
      large.reset(allocateMemory(size + 1, std::min<size_t>(size & -size, 1 << 16)));
      if (!large)
        fail(sycl::errc::memory_allocation, "there is no memory for a command");
    }
    std::ranges::copy(bytes, const_cast<std::byte *>(view().data()));
  }
  std::span<const std::byte> view() const {
    return {large ? static_cast<const std::byte *>(large.get()) : small, size};
  }

private:
  struct Free {
    void operator()(void *block) const { std::free(block); }
  };
  alignas(64) std::byte small[127];
  size_t size;
  std::unique_ptr<void, Free> large;
};

class OperationQueue;

/// Every later marker of the stream carries it, until a wait has thrown it.
struct Failure {
  explicit Failure(std::exception_ptr error) : error(std::move(error)) {}
  const std::exception_ptr error;
  std::atomic<bool> isReported = false;
};

class CpuMarker final : public Marker {
public:
  void wait() override {
    if (!spinUntil([this] { return reached.load(); })) {
      std::unique_lock held = pool().lock();
      for (hasSleepers = true; !reached;)
        pool().awaitProgress(held);
    }
    reportFailure();
  }
  bool isReached() override {
    if (!reached) {
      const std::unique_lock held = pool().lock();
      pool().ensureProgress();
      return false;
    }
    return true;
  }
  uint64_t nanoseconds() override { return time; }
  void *nativeHandle() override { return this; }

private:
  friend OperationQueue;
  static ThreadPool &pool() { return ThreadPool::instance(); }

  void reportFailure() const {
    if (!failure)
      return;
    failure->isReported = true;
    std::rethrow_exception(failure->error);
  }

  std::atomic<bool> reached = false;
  uint64_t time = 0;
  std::shared_ptr<Failure> failure;
  bool hasSleepers = false;
  std::vector<std::shared_ptr<Task>> waitingStreams;
};

struct RunKernel {
  CpuKernel *kernel;
  Bytes closure;
  LaunchShape shape;
  void operator()() const { kernel->run(closure.view().data(), shape); }
};
struct Copy {
  void *destination;
  const void *source;
  size_t size;
  void operator()() const { copyMemory(destination, source, size); }
};
struct Fill {
  void *destination;
  Bytes pattern;
  size_t count;
  void operator()() const { fillMemory(destination, pattern.view(), count); }
};
/// The last stream to get here frees the memory.
struct Release {
  std::shared_ptr<void> memory;
  void operator()() { memory.reset(); }
};
struct Reach {
  std::shared_ptr<CpuMarker> marker;
};
struct Await {
  std::shared_ptr<CpuMarker> marker;
};
using Operation = std::variant<Release, RunKernel, Copy, Fill, Reach, Await>;

struct Block {
  uintptr_t begin;
  size_t size;
  /// The serial number of the first operation after its allocation.
  uint64_t birth;

  bool holds(const void *address) const { return uintptr_t(address) - begin <= size; }
};

struct Entry {
  Operation operation;
  uint64_t serial = 0;
};

/// Guarded by the pool's lock.
struct DeviceWide {
  uint64_t nextSerial = 0;
  std::unordered_map<void *, Block> blocks;
  /// The streams that have operations.
  std::vector<OperationQueue *> busy;
  /// To allocate an entry, and free it on another thread, would be most of the cost of a launch.
  std::list<Entry> spareEntries;
} &shared = *new DeviceWide;

/// With `mayFollowPointers`, any kernel counts; without, only one that captures an address in the
/// block.
bool mayUse(const Operation &operation, const Block &block, bool mayFollowPointers) {
  if (const auto *copy = std::get_if<Copy>(&operation))
    return block.holds(copy->destination) || block.holds(copy->source);
  if (const auto *fill = std::get_if<Fill>(&operation))
    return block.holds(fill->destination);
  const auto *launch = std::get_if<RunKernel>(&operation);
  if (!launch || mayFollowPointers)
    return launch != nullptr;
  for (auto rest = launch->closure.view(); rest.size() >= sizeof(void *);
       rest = rest.subspan(sizeof(void *))) {
    const void *word = nullptr;
    std::memcpy(static_cast<void *>(&word), rest.data(), sizeof word);
    if (block.holds(word))
      return true;
  }
  return false;
}

/// A stream's operations, which outlive it. Every member needs the pool's lock.
class OperationQueue final : public Task, public std::enable_shared_from_this<OperationQueue> {
public:
  template <typename Kind> void add(Kind &&command) {
    const bool wasIdle = pending.empty();
    if constexpr (std::is_same_v<Kind, Reach>)
      if (wasIdle)
        return reach(*command.marker);
    if (shared.spareEntries.empty())
      shared.spareEntries.emplace_front();
    pending.splice(pending.end(), shared.spareEntries, shared.spareEntries.begin());
    pending.back().operation.emplace<Kind>(std::forward<Kind>(command));
    pending.back().serial = shared.nextSerial++;
    if (wasIdle) {
      shared.busy.push_back(this);
      pool.post(shared_from_this());
    }
  }

  void run(std::unique_lock<std::mutex> &held) override {
    for (bool hasWorked = false; !pending.empty(); dropFirst()) {
      Operation &command = pending.front().operation;
      if (const auto *mark = std::get_if<Reach>(&command)) {
        reach(*mark->marker);
      } else if (const auto *wait = std::get_if<Await>(&command)) {
        if (!wait->marker->reached)
          return wait->marker->waitingStreams.push_back(shared_from_this());
      } else if (std::exchange(hasWorked, true) && pool.isWantedElsewhere()) {
        return pool.post(shared_from_this());
      } else {
        held.unlock();
        const std::exception_ptr problem = perform(command);
        held = pool.lock();
        noteFailure(problem);
      }
    }
    std::erase(shared.busy, this);
  }

  void abandon() override {
    dropFirst();
    noteFailure(std::make_exception_ptr(sycl::exception(
        sycl::errc::runtime, "a command was running in the parent process as it forked")));
  }

  bool mayStillUse(const Block &block, bool mayFollowPointers) const {
    // Looking further for each of many blocks would take quadratic time.
    constexpr size_t Farthest = 1024;
    size_t distance = 0;
    for (auto each = pending.rbegin(); each != pending.rend() && each->serial >= block.birth;
         ++each)
      if (distance++ == Farthest || mayUse(each->operation, block, mayFollowPointers))
        return true;
    return false;
  }

private:
  void dropFirst() {
    constexpr size_t MostSpare = 1024;
    if (shared.spareEntries.size() == MostSpare)
      return pending.pop_front();
    pending.front().operation.emplace<Release>();
    shared.spareEntries.splice(shared.spareEntries.begin(), pending, pending.begin());
  }

  static std::exception_ptr perform(Operation &command) {
    try {
      std::visit(
          [](auto &work) {
            if constexpr (std::is_invocable_v<decltype(work)>)
              work();
          },
          command);
    } catch (const std::exception &) {
      return std::current_exception();
    }
    return nullptr;
  }

  void noteFailure(const std::exception_ptr &error) {
    if (error && (!failure || failure->isReported))
      failure = std::make_shared<Failure>(error);
  }

  void reach(CpuMarker &marker) {
    marker.time = steadyNanoseconds();
    if (failure && !failure->isReported)
      marker.failure = failure;
    marker.reached = true;
    for (std::shared_ptr<Task> &stream : std::exchange(marker.waitingStreams, {}))
      pool.post(std::move(stream));
    if (marker.hasSleepers)
      pool.announceProgress();
  }

  ThreadPool &pool = ThreadPool::instance();
  /// The first stays here while it runs.
  std::list<Entry> pending;
  std::shared_ptr<Failure> failure;
};

class CpuStream final : public Stream {
public:
  explicit CpuStream(unsigned threads) { commands->width = threads; }
  void launch(const Launch &launch) override {
    auto &kernel = static_cast<CpuKernel &>(launch.kernel);
    const LaunchShape shape = {launch.info, std::to_array(launch.localSize), launch.localMemorySize,
                               launch.isCooperative};
    kernel.check();
    add(RunKernel{&kernel, Bytes(launch.closure), shape});
  }
  void copy(void *destination, const void *source, size_t size) override {
    add(Copy{destination, source, size});
  }
  void fill(void *destination, std::span<const std::byte> pattern, size_t count) override {
    add(Fill{destination, Bytes(pattern), count});
  }
  // All memory is already where kernels run.
  void prefetch(const void *, size_t) override {}
  std::shared_ptr<Marker> mark(bool) override {
    auto marker = std::make_shared<CpuMarker>();
    add(Reach{marker});
    return marker;
  }
  void waitFor(const std::shared_ptr<Marker> &marker) override {
    if (!marker->isReached())
      add(Await{std::static_pointer_cast<CpuMarker>(marker)});
  }
  void finish() override { mark(false)->wait(); }
  void *nativeHandle() override { return this; }
  const OperationQueue *operations() const { return commands.get(); }

private:
  template <typename Kind> void add(Kind &&command) {
    const std::unique_lock held = ThreadPool::instance().lock();
    commands->add(std::forward<Kind>(command));
  }

  std::shared_ptr<OperationQueue> commands = std::make_shared<OperationQueue>();
};

} // namespace

std::unique_ptr<Stream> createStream(unsigned threads) {
  return std::make_unique<CpuStream>(threads);
}

void *allocateBlock(size_t size, size_t alignment) {
  void *const address = allocateMemory(size, alignment);
  const std::unique_lock held = ThreadPool::instance().lock();
  if (address)
    shared.blocks[address] = {uintptr_t(address), size, shared.nextSerial};
  return address;
}

void freeBlock(void *address, std::optional<std::span<Stream *const>> users) {
  const std::shared_ptr<void> memory(address, [](void *unused) { std::free(unused); });
  const std::unique_lock held = ThreadPool::instance().lock();
  const Block block = shared.blocks.extract(address).mapped();
  const auto operationsOf = [](Stream *user) {
    return static_cast<CpuStream *>(user)->operations();
  };
  for (OperationQueue *each : shared.busy)
    if (each->mayStillUse(block, !users || std::ranges::count(*users, each, operationsOf) != 0))
      each->add(Release{memory});
}

} // namespace dpcxx::runtime::cpu
