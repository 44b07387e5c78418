#include "runtime/src/backends/cpu/stream.hpp"

#include "runtime/src/backends/cpu/kernel.hpp"
#include "runtime/src/backends/cpu/memory.hpp"
#include "runtime/src/backends/cpu/thread_pool.hpp"

#include <algorithm>
#include <cstdlib>
#include <exception>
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
        throw sycl::exception(sycl::errc::memory_allocation, "there is no memory for a command");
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
    if (failure)
      std::rethrow_exception(failure);
  }

  std::atomic<bool> reached = false;
  uint64_t time = 0;
  /// Of a command since the stream's previous marker.
  std::exception_ptr failure;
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
using Operation = std::variant<RunKernel, Copy, Fill, Release, Reach, Await>;

/// A stream's commands, which outlive it. Every member needs the pool's lock.
class OperationQueue final : public Task, public std::enable_shared_from_this<OperationQueue> {
public:
  /// Those that have commands.
  static std::vector<OperationQueue *> &busy() {
    static auto &streams = *new std::vector<OperationQueue *>;
    return streams;
  }

  void add(Operation &&command) {
    const bool wasIdle = pending.empty();
    if (const auto *mark = std::get_if<Reach>(&command); mark && wasIdle)
      return reach(*mark->marker);
    pending.push_back(std::move(command));
    if (wasIdle) {
      busy().push_back(this);
      pool.post(shared_from_this());
    }
  }

  void run(std::unique_lock<std::mutex> &held) override {
    for (bool hasWorked = false; !pending.empty(); pending.pop_front()) {
      Operation &command = pending.front();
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
        failure = failure ? failure : problem;
      }
    }
    std::erase(busy(), this);
  }

private:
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

  void reach(CpuMarker &marker) {
    marker.time = steadyNanoseconds();
    marker.failure = std::exchange(failure, nullptr);
    marker.reached = true;
    for (std::shared_ptr<Task> &stream : std::exchange(marker.waitingStreams, {}))
      pool.post(std::move(stream));
    if (marker.hasSleepers)
      pool.announceProgress();
  }

  ThreadPool &pool = ThreadPool::instance();
  /// The first stays here while it runs.
  std::deque<Operation> pending;
  std::exception_ptr failure;
};

class CpuStream final : public Stream {
public:
  void launch(const Launch &launch) override {
    auto &kernel = static_cast<CpuKernel &>(launch.kernel);
    const LaunchShape shape = {launch.info, std::to_array(launch.localSize),
                               launch.localMemorySize};
    kernel.check(shape);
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

private:
  void add(Operation &&command) {
    const std::unique_lock held = ThreadPool::instance().lock();
    commands->add(std::move(command));
  }

  std::shared_ptr<OperationQueue> commands = std::make_shared<OperationQueue>();
};

} // namespace

std::unique_ptr<Stream> createStream() { return std::make_unique<CpuStream>(); }

void freeAfterPendingCommands(void *block) {
  const std::shared_ptr<void> memory(block, [](void *unused) { std::free(unused); });
  const std::unique_lock held = ThreadPool::instance().lock();
  for (OperationQueue *stream : OperationQueue::busy())
    stream->add(Release{memory});
}

} // namespace dpcxx::runtime::cpu
