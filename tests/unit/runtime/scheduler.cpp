// Schedules commands on fake devices with memory of their own. A fake stream does nothing until
// someone waits for it, so a missing dependency always shows.
#include "runtime/abi/spirv_entry.hpp"
#include "runtime/src/scheduler/queue_state.hpp"
#include "runtime/src/scheduler/timeline.hpp"

#include <doctest/doctest.h>
#include <sycl/buffer.hpp>
#include <sycl/queue.hpp>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <mutex>
#include <random>
#include <thread>
#include <vector>

using namespace dpcxx::runtime;

namespace {

std::atomic<int> markCount, copyCount, waitCount;
thread_local int allocationCount;
std::recursive_mutex deviceMutex;

struct LazyStream : Stream {
  struct Point : Marker {
    Point(LazyStream &stream, size_t position) : stream(stream), position(position) {}
    void wait() override {
      ++waitCount;
      stream.runUpTo(position);
    }
    bool isReached() override { return stream.done >= position; }
    uint64_t nanoseconds() override { return 0; }
    void *nativeHandle() override { return nullptr; }
    LazyStream &stream;
    size_t position;
  };

  void add(std::function<void()> command) {
    const std::lock_guard lock(deviceMutex);
    commands.push_back(std::move(command));
  }
  void runUpTo(size_t position) {
    const std::lock_guard lock(deviceMutex);
    for (; done < position && !commands.empty(); ++done, commands.pop_front())
      commands.front()();
  }

  void launch(const Launch &) override { ++launchCount; }
  void copy(void *to, const void *from, size_t size) override {
    ++copyCount;
    add([=] { std::memcpy(to, from, size); });
  }
  void fill(void *to, std::span<const std::byte> pattern, size_t count) override {
    add([=, value = int(pattern[0])] { std::memset(to, value, count); });
  }
  void prefetch(const void *, size_t) override {}
  std::shared_ptr<Marker> mark(bool) override {
    const std::lock_guard lock(deviceMutex);
    ++markCount;
    return std::make_shared<Point>(*this, done + commands.size());
  }
  void waitFor(const std::shared_ptr<Marker> &marker) override {
    add([marker] { marker->wait(); });
  }
  void finish() override { runUpTo(SIZE_MAX); }
  void *nativeHandle() override { return &launchCount; }

  std::deque<std::function<void()>> commands;
  std::atomic<size_t> done = 0;
  static inline int launchCount = 0;
};

struct SeparateDevice : Device, Kernel {
  struct Loaded : Program {
    explicit Loaded(Kernel &only) : only(only) {}
    Kernel &kernel(const dpcxx::abi::Kernel &) override { return only; }
    void *nativeHandle() override { return nullptr; }
    Kernel &only;
  };

  const DeviceProperties &properties() const override { return described; }
  unsigned suitability(const dpcxx::abi::Image &) const override { return 1; }
  std::unique_ptr<Program> load(const dpcxx::abi::Image &, std::span<const std::byte>,
                                std::span<const std::byte>) override {
    return std::make_unique<Loaded>(*this);
  }
  std::unique_ptr<Stream> createStream(StreamOptions) override {
    return std::make_unique<LazyStream>();
  }
  void *allocate(MemoryKind, size_t size, size_t) override {
    return size > 1 << 20 ? nullptr : std::memset(std::malloc(size), 0xee, size);
  }
  void free(MemoryKind, void *memory) override { std::free(memory); }
  uint64_t now() override { return 0; }
  void *nativeHandle() override { return nullptr; }
  void *nativeContext() override { return nullptr; }
  const Limits &limits() const override { return noLimits; }

  DeviceProperties described{.name = "Separate"};
  Limits noLimits{};
};

/// Never destroyed, like the real ones.
struct Machine {
  Platform native;
  Backend backend{
      "hip", sycl::backend::opencl, "spir64", dpcxx::abi::SpirVFormat, [] { return Discovery(); },
      {}};
  PlatformState platform{native, backend, {}, nullptr};
  SeparateDevice natives[2];
  DeviceState devices[2] = {{natives[0], natives[0].described, platform, 0, 0},
                            {natives[1], natives[1].described, platform, 1, 0}};
};

sycl::queue queueOn(int index, const sycl::property_list &properties = {}) {
  static auto *const machine = new Machine;
  DeviceState &device = machine->devices[index];
  return sycl::queue(toSycl(std::make_shared<ContextState>(ContextState{.devices = {&device}})),
                     toSycl(device), properties);
}

using Bytes = std::vector<char>;

/// Random commands on two buffers and their halves, and the same done at once to two vectors.
void checkRandomCommands(unsigned seed, std::vector<sycl::queue> &queues) {
  constexpr size_t Half = 128;
  std::mt19937 random(seed);
  Bytes data[2] = {Bytes(2 * Half, 1), Bytes(2 * Half, 2)}, model[2] = {data[0], data[1]};
  {
    struct View {
      sycl::buffer<char> buffer;
      char *model;
    };
    std::vector<View> views[2];
    for (int i = 0; i < 2; ++i) {
      sycl::buffer<char> whole(data[i]);
      views[i] = {{whole, model[i].data()},
                  {{whole, 0, Half}, model[i].data()},
                  {{whole, Half, Half}, model[i].data() + Half}};
    }
    for (int step = 0; step < 60; ++step) {
      const size_t side = random() % 2;
      View &to = views[side][random() % 3], &from = views[1 - side][random() % 3];
      const size_t count = random() % 2 ? Half : random() % Half;
      const size_t offset = random() % (to.buffer.size() - count + 1);
      const auto value = char(random());
      sycl::queue &queue = queues[random() % queues.size()];
      switch (random() % 5) {
      case 0:
        queue.fill(to.buffer.get_access(sycl::range(count), sycl::id(offset), sycl::no_init),
                   value);
        std::memset(to.model + offset, value, count);
        break;
      case 1:
      case 2:
        queue.copy(from.buffer.get_access(sycl::range(count), sycl::read_only),
                   to.buffer.get_access(sycl::range(count), sycl::id(offset)));
        std::memcpy(to.model + offset, from.model, count);
        break;
      case 3:
        queue.submit([&](sycl::handler &group) {
          const sycl::accessor input(from.buffer, group, sycl::read_only_host_task);
          const sycl::accessor output(to.buffer, group, sycl::read_write_host_task);
          group.host_task([=] { output[count / 2] ^= input[count / 2]; });
        });
        to.model[count / 2] ^= from.model[count / 2];
        break;
      default:
        if (count % 4 == 1) {
          const sycl::host_accessor seen(to.buffer, sycl::read_only);
          CHECK(std::equal(seen.begin(), seen.end(), to.model));
        }
      }
    }
  }
  CHECK_MESSAGE((data[0] == model[0] && data[1] == model[1]), "seed ", seed);
}

} // namespace

// Weak, since sanitizers bring their own.
[[gnu::weak]] void *operator new(size_t size) {
  ++allocationCount;
  return std::malloc(size);
}
[[gnu::weak]] void operator delete(void *memory) noexcept { std::free(memory); }
[[gnu::weak]] void operator delete(void *memory, size_t) noexcept { std::free(memory); }

TEST_CASE("a kernel goes into an in-order queue with no allocation and no marker") {
  namespace abi = dpcxx::abi;
  static const abi::Kernel kernel{.symbol = "work", .name = "work", .displayName = "work"};
  static const abi::Image image{
      .format = abi::SpirVFormat, .target = "spir64", .kernels = &kernel, .kernelCount = 1};
  static const abi::ImageTable table{abi::ImageTableVersion, 1, &image, &__dso_handle};
  __dpcxx_register_images_v2(&table);
  const auto function = [](sycl::id<1>) {};
  sycl::detail::make_kernel<class Work, sycl::detail::range_invoker<1>>(function).handle->symbol =
      "work";

  sycl::queue queue = queueOn(0, sycl::property::queue::in_order());
  queue.parallel_for<Work>(1, function);
  markCount = allocationCount = 0;
  for (int i = 0; i < 50; ++i) {
    queue.parallel_for<Work>(1, function);
    queue.submit([&](sycl::handler &group) { group.parallel_for<Work>(1, function); }).wait();
  }
  const int allocations = allocationCount;
  CHECK(allocations == 0);
  CHECK(markCount == 0);
  CHECK(LazyStream::launchCount == 101);
}

TEST_CASE("waiting for a kept event does not wait for later commands") {
  sycl::queue queue = queueOn(0, sycl::property::queue::in_order());
  char first = 0, second = 0;
  const sycl::event kept = queue.memset(&first, 1, 1);
  queue.memset(&second, 2, 1);
  kept.wait();
  CHECK(first == 1);
  CHECK(second == 0);
  queue.wait();
  CHECK(second == 2);
}

TEST_CASE("an event that another thread has dropped serves the next command") {
  sycl::queue queue = queueOn(0, sycl::property::queue::in_order());
  char value = 0;
  sycl::event first = queue.memset(&value, 1, 1);
  queue.wait();
  // Relaxed, so that the thread sanitizer sees no order but the runtime's own.
  std::atomic<bool> isDropped = false;
  const std::jthread other([&] {
    sycl::event(std::move(first)).wait();
    isDropped.store(true, std::memory_order_relaxed);
  });
  while (!isDropped.load(std::memory_order_relaxed))
    std::this_thread::yield();
  queue.memset(&value, 2, 1).wait();
  CHECK(value == 2);
}

TEST_CASE("an event that is polled to completion is also waited for, so that its kernel prints") {
  sycl::queue queue = queueOn(0);
  char byte = 0;
  const sycl::event polled = queue.memset(&byte, 1, 1);
  const auto isComplete = [&] {
    return polled.get_info<sycl::info::event::command_execution_status>() ==
           sycl::info::event_command_status::complete;
  };
  waitCount = 0;
  CHECK_FALSE(isComplete());
  CHECK(waitCount == 0);
  stateOf(queue).timelines.first.stream->finish();
  CHECK(isComplete());
  CHECK(waitCount == 1);
}

TEST_CASE("a wait list holds the direct dependencies that are still in a stream") {
  using Events = std::vector<sycl::event>;
  sycl::queue queue = queueOn(0), other = queueOn(0);
  char byte = 0;
  const sycl::event last =
      other.memset(&byte, 3, 1, queue.memset(&byte, 2, 1, queue.memset(&byte, 1, 1)));
  const Events middle = last.get_wait_list();
  REQUIRE(middle.size() == 1);
  REQUIRE(middle[0].get_wait_list().size() == 1);
  middle[0].get_wait_list()[0].wait();
  CHECK(byte == 1);

  sycl::buffer<char> buffer(1);
  const sycl::event written = queue.fill(buffer.get_access(), 4);
  CHECK(other.fill(buffer.get_access(), 5).get_wait_list() == Events{written});
  queue.wait();
  other.wait();
}

TEST_CASE("a buffer is transferred only where its contents are missing and needed") {
  sycl::queue one = queueOn(0), sameDevice = queueOn(0), otherDevice = queueOn(1);
  Bytes data(8, 1);
  const auto transfersFor = [](sycl::queue &queue, const auto &accessor) {
    copyCount = 0;
    queue.submit([&](sycl::handler &group) { group.require(accessor); }).wait();
    return copyCount.load();
  };
  sycl::buffer<char> buffer(data);
  CHECK(transfersFor(one, buffer.get_access(sycl::read_only)) == 1);
  CHECK(transfersFor(sameDevice, buffer.get_access()) == 0);
  CHECK(transfersFor(otherDevice, buffer.get_access(sycl::read_only)) == 2);
  CHECK(transfersFor(one, buffer.get_access(sycl::read_only_host_task)) == 0);
  CHECK(transfersFor(one, buffer.get_access()) == 0);
  CHECK(transfersFor(otherDevice, buffer.get_access(sycl::no_init)) == 0);
  CHECK(transfersFor(one, buffer.get_access(sycl::range(4), sycl::no_init)) == 2);
}

TEST_CASE("const memory is read in place and never written") {
  sycl::queue queue = queueOn(0);
  const Bytes data(4, 1);
  sycl::buffer<char> buffer(data.data(), 4);
  CHECK(buffer.get_host_access(sycl::read_only).get_pointer() == data.data());
  queue.fill(buffer.get_access(sycl::range(1)), 7);
  const sycl::host_accessor seen(buffer, sycl::read_only);
  CHECK(Bytes(seen.begin(), seen.end()) == Bytes{7, 1, 1, 1});
  CHECK(data == Bytes(4, 1));
}

TEST_CASE("a buffer with a mutex is current on the host after each command") {
  sycl::queue queue = queueOn(0);
  std::mutex mutex;
  Bytes data(2, 1);
  sycl::buffer<char> buffer(data, sycl::property::buffer::use_mutex(mutex));
  queue.fill(buffer.get_access(sycl::range(1)), 7).wait();
  CHECK(data == Bytes{7, 1});
  data[1] = 5;
  queue.fill(buffer.get_access(sycl::range(1)), 8).wait();
  CHECK(data == Bytes{8, 5});
}

TEST_CASE("a buffer that does not fit on the device stays usable on the host") {
  sycl::queue queue = queueOn(0);
  Bytes data(2 << 20, 1);
  sycl::buffer<char> buffer(data);
  CHECK_THROWS_AS(queue.fill(buffer.get_access(), 2), sycl::exception);
  CHECK(buffer.get_host_access()[0] == 1);
  queue.wait_and_throw();
}

TEST_CASE("16 threads share queues, a buffer and one another's events") {
  constexpr int Threads = 16, Rounds = 40;
  const sycl::property::queue::in_order inOrder;
  const sycl::property::queue::enable_profiling profiled;
  std::vector queues = {queueOn(0), queueOn(0, inOrder), queueOn(1, inOrder), queueOn(1, profiled)};
  int total = 0;
  sycl::buffer<int> counter(&total, 1);
  std::mutex batonMutex;
  sycl::event baton;
  std::atomic<int> mismatches = 0;

  const auto submit = [&](unsigned seed) {
    std::mt19937 random(seed);
    const auto anyQueue = [&] {
      return random() % 8 ? queues[random() % queues.size()] : queueOn(0);
    };
    for (char round = 1; round <= Rounds; ++round) {
      const sycl::event counted = anyQueue().submit([&](sycl::handler &group) {
        const sycl::accessor count(counter, group, sycl::read_write_host_task);
        group.host_task([=] { ++count[0]; });
      });
      int seen = 0;
      const sycl::event read = anyQueue().copy(counter.get_access(sycl::read_only), &seen);
      char first = 0, second = 0;
      const sycl::event written = anyQueue().memset(&first, round, 1);
      std::unique_lock lock(batonMutex);
      const sycl::event other = std::exchange(baton, round % 2 ? written : counted);
      lock.unlock();
      sycl::queue last = anyQueue();
      const sycl::event copied = last.memcpy(&second, &first, 1, {written, other, read});
      if (round % 8 == 0)
        last.ext_oneapi_submit_barrier();
      std::ignore = other.get_info<sycl::info::event::command_execution_status>();
      round % 3 ? copied.wait() : last.wait_and_throw();
      mismatches += second != round || seen < round;
    }
  };
  std::vector<std::jthread> threads;
  for (unsigned seed = 0; seed < Threads; ++seed)
    threads.emplace_back(submit, seed);
  threads.clear();
  CHECK(mismatches == 0);
  CHECK(counter.get_host_access()[0] == Threads * Rounds);
}

TEST_CASE("random commands from 16 threads give the results of their order of submission") {
  const sycl::property::queue::in_order inOrder;
  std::vector queues = {queueOn(0), queueOn(0, inOrder), queueOn(1), queueOn(1, inOrder)};
  std::vector<std::jthread> threads;
  threads.reserve(16);
  for (unsigned first = 0; first < 16; ++first)
    threads.emplace_back([&, first] {
      for (unsigned seed = first; seed < 96; seed += 16)
        checkRandomCommands(seed, queues);
    });
}
