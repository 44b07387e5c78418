// The results that only the CPU target promises, and those that its vectoriser could get wrong.
#include "tests/support/cpu_build.hpp"

using namespace dpcxx::test;

constexpr const char *GpuCode = R"(#include <sycl/sycl.hpp>
#include <sys/wait.h>
#include <unistd.h>
sycl::queue q(sycl::property::queue::in_order{});
long *out = sycl::malloc_shared<long>(1024, q);

template <typename Kernel> void show(const char *name, size_t size, Kernel kernel) {
  q.fill(out, 0L, 1024);
  q.submit([&](sycl::handler &h) {
    sycl::local_accessor<long> shared(1024, h);
    h.parallel_for(sycl::nd_range<1>(size, size), kernel(out, shared));
  }).wait();
  std::printf("%s: %ld %ld %ld\n", name, out[0], out[size / 2], out[size - 1]);
}
#define KERNEL(...) \
  [](long *out, sycl::local_accessor<long> shared) { return [=](sycl::nd_item<1> item) __VA_ARGS__; }

using Flag = sycl::atomic_ref<long, sycl::memory_order::acq_rel, sycl::memory_scope::device>;
[[gnu::noinline]] void lock(long &word) { while (Flag(word).exchange(1)) {} }
[[gnu::noinline]] void await(long &word) { while (!Flag(word).load()) {} }

template <int Size> void showSubGroups() {
  show("sizes", 100, KERNEL([[sycl::reqd_sub_group_size(Size)]] {
    sycl::sub_group group = item.get_sub_group();
    out[item.get_local_id(0)] = sycl::reduce_over_group(group, 1, sycl::plus<>());
  }));
}

/// The first work-item waits until the last adds 1 to `out[5]`: in one work-group, and in many.
template <bool HasSubGroups, typename Wait> void showWait(const char *name, Wait wait) {
  std::printf("%s:", name);
  for (const size_t size : {80, 4}) {
    q.fill(out, 0L, 1024);
    q.parallel_for(sycl::nd_range<1>(80, size), [=, out = out](sycl::nd_item<1> item) {
      if constexpr (HasSubGroups)
        sycl::group_barrier(item.get_sub_group());
      if (item.get_global_id(0) == 0)
        wait(out);
      if (item.get_global_id(0) == 79)
        ++Flag(out[5]);
      ++Flag(out[0]);
    }).wait();
    std::printf(" %ld", out[0]);
  }
  std::printf("\n");
}

int main() {
  showSubGroups<1>();
  showSubGroups<8>();
  showSubGroups<64>();
  show("early return", 64, KERNEL({
    const size_t id = item.get_global_id(0);
    if (id >= 40)
      return;
    shared[id] = id;
    item.barrier();
    long sum = shared[39 - id];
    for (int distance = 16; distance; distance /= 2)
      sum += sycl::shift_group_left(item.get_sub_group(), sum, distance);
    out[id] = sum;
  }));
  show("some lanes", 32, KERNEL({
    const long id = item.get_local_id(0);
    long value = id;
    for (size_t round = 0; round < item.get_local_range(0) / 16; ++round) {
      if (id % 2 == round)
        value += sycl::permute_group_by_xor(item.get_sub_group(), value, 2);
      value = sycl::permute_group_by_xor(item.get_sub_group(), value, 1);
    }
    out[id] = value;
  }));
  show("two barriers", 64, KERNEL({
    const size_t id = item.get_local_id(0);
    if (id < 32) {
      shared[id] = 1;
      item.barrier();
      out[id] = shared[id + 32];
    } else {
      shared[id] = 2;
      item.barrier();
      out[id] = shared[id - 32];
    }
  }));
  show("large arrays", 1024, KERNEL({
    const size_t id = item.get_local_id(0);
    long table[8192];
    for (size_t i = 0; i < 8192; i += 512)
      table[i] = id + i;
    shared[id] = id;
    item.barrier();
    out[id] = table[shared[1023 - id] % 16 * 512];
  }));
  show("goto", 64, KERNEL({
    const sycl::sub_group group = item.get_sub_group();
    long value = group.get_local_linear_id(), rounds = item.get_local_range(0) / 16;
    if (group.get_group_linear_id() == 1)
      goto inside;
    for (; rounds > 0; --rounds) {
      value += item.get_group(0) + 100;
    inside:
      value = sycl::select_from_group(group, value, (group.get_local_linear_id() + 31) % 32);
    }
    out[item.get_local_id(0)] = value;
  }));
  show("spin", 96, KERNEL({
    const sycl::sub_group group = item.get_sub_group();
    const size_t number = group.get_group_linear_id();
    long value = 1;
    if (group.leader() && number != 2)
      while ((value = Flag(out[32 * (number + 1)]).load()) == 0) {}
    Flag(out[item.get_local_id(0)]).store(sycl::reduce_over_group(group, value, sycl::plus<>()));
  }));
  show("spin in a call", 3, KERNEL({
    const size_t id = item.get_local_id(0);
    if (id != 2)
      await(out[id + 1]);
    Flag(out[id]).store(out[id + 1] + 1);
  }));
  show("fences", 2, KERNEL({
    sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::work_group> ready(
        reinterpret_cast<int &>(out[9]));
    if (item.get_local_id(0) == 1) {
      out[1] = 5;
      sycl::atomic_fence(sycl::memory_order::release, sycl::memory_scope::work_group);
      ready.store(1);
    } else {
      for (bool done = false; !done;) {
        done = ready.load();
        sycl::atomic_fence(sycl::memory_order::acquire, sycl::memory_scope::work_group);
        out[0] = done ? out[1] : 0;
      }
    }
  }));
  show("sub-group holds a lock", 96, KERNEL({
    const sycl::sub_group group = item.get_sub_group();
    if (group.leader())
      while (Flag(out[1]).exchange(1)) {}
    const long sum = sycl::reduce_over_group(group, 1, sycl::plus<>());
    if (group.leader()) {
      out[0] += sum;
      Flag(out[1]).store(0);
    }
  }));
  show("holder spins", 4, KERNEL({
    if (item.get_local_id(0) == 3)
      return Flag(out[5]).store(1);
    for (long free = 0; !Flag(out[1]).compare_exchange_strong(free, 1); free = 0) {}
    while (!Flag(out[5]).load()) {}
    ++out[0];
    Flag(out[1]).store(0);
  }));
  show("lock across a uniform branch", 4, KERNEL({
    while (Flag(out[1]).exchange(1)) {}
    ++out[0];
    if (item.get_group(0) == 0) {
      Flag(out[1]).store(0);
      item.barrier();
    } else {
      Flag(out[1]).fetch_and(0);
    }
  }));
  show("lock in a call", 64, KERNEL({
    lock(out[1]);
    const long ticket = out[2]++;
    Flag(out[1]).store(0);
    item.barrier();
    Flag(out[0]).fetch_add(ticket);
  }));
  show("volatile", 64, KERNEL({
    const size_t id = item.get_local_id(0);
    volatile long *sums = &shared[0];
    shared[id] = id;
    item.barrier();
    if (id < 32)
      for (int distance = 32; distance; distance /= 2)
        sums[id] = sums[id] + sums[id + distance];
    if (id == 0)
      out[0] = sums[0];
  }));
  show("volatile under a lock", 40, KERNEL({
    while (Flag(out[1]).exchange(1)) {}
    volatile long *count = out;
    *count = *count + 1;
    Flag(out[1]).store(0);
  }));
  show("lock step", 32, KERNEL({
    const size_t id = item.get_local_id(0);
    sycl::group_barrier(item.get_sub_group());
    shared[id] = id;
    shared[id] = shared[(id + 31) % 32] + shared[(id + 1) % 32];
    out[id] = shared[31 - id];
  }));
  show("lock step after a long spin", 32, KERNEL({
    const size_t id = item.get_local_id(0);
    sycl::group_barrier(item.get_sub_group());
    while (id == 0 && Flag(out[40]).load() < 1000)
      ++Flag(out[40]);
    shared[id] = id;
    item.barrier();
    if (id == 0)
      shared[0] = 100;
    shared[id] += shared[(id + 1) % 32];
    out[id] = shared[id];
  }));
  show("one lane writes", 32, KERNEL({
    const long id = item.get_local_id(0);
    sycl::group_barrier(item.get_sub_group());
    if (id == 7)
      out[40] = 5;
    long sum = out[40];
    for (long round = 0; round < id; ++round)
      out[41] = round * out[40];
    sum += out[41];
    Flag(out[42]).fetch_add(1000);
    out[id] = sum + Flag(out[42]).load();
  }));
  show("lock that looks like a retry", 32, KERNEL({
    sycl::group_barrier(item.get_sub_group());
    for (long free = 0; !Flag(out[1]).compare_exchange_weak(free, free | 1);)
      free &= ~1;
    ++out[0];
    Flag(out[1]).fetch_and(~1);
  }));
  show("spin through a pointer", 1, KERNEL({
    void (*wait)(long &) = await;
    out[0] = 1;
    wait(out[0]);
  }));
  showWait<false>("exchange", [](long *out) { while (!Flag(out[5]).exchange(0)) {} });
  showWait<true>("maximum", [](long *out) { while (!Flag(out[5]).fetch_max(0)) {} });
  showWait<true>("semaphore", [](long *out) { while (Flag(out[5])-- <= 0) ++Flag(out[5]); });
  showWait<true>("pool", [](long *out) {
    for (long i = 0; !Flag(out[4 + i]).fetch_and(~1); i = (i + 1) % 3) {}
  });
  showWait<false>("counting", [](long *out) { while (Flag(out[5]).fetch_add(2) % 2 == 0) {} });
  q.fill(out, 0L, 1024);
  q.parallel_for(sycl::nd_range<1>(20 * 8, 8), [out = out](sycl::nd_item<1> item) {
    if (item.get_global_id(0) == 159)
      Flag(out[5]).store(1);
    bool isSet = item.get_group(0) != 0;
    while (!isSet)
      isSet = sycl::any_of_group(item.get_group(), Flag(out[5]).exchange(0) != 0);
    ++Flag(out[0]);
  }).wait();
  std::printf("spin at a barrier: %ld\n", out[0]);
  show("write and return", 64, KERNEL({
    const size_t id = item.get_local_id(0);
    if (id % 2) {
      shared[id] = id;
      return;
    }
    item.barrier();
    out[id] = shared[id + 1];
  }));
  // A barrier for the whole range. With one or two threads, each takes several groups at once.
  q.fill(out, 0L, 1024);
  q.parallel_for(sycl::nd_range<1>(70 * 4, 4), [out = out](sycl::nd_item<1> item) {
    sycl::atomic_ref<long, sycl::memory_order::acq_rel, sycl::memory_scope::device> arrived(out[0]);
    if (item.get_group().leader())
      for (++arrived; arrived.load() != 70;) {}
    item.barrier();
    out[1 + item.get_global_id(0)] = arrived.load();
  }).wait();
  std::printf("all groups: %td\n", std::count(out + 1, out + 1024, 70));

  // The commands may still have to run when the process forks.
  const size_t count = 3'000'001;
  int *large = sycl::malloc_device<int>(2 * count, q);
  q.fill(large, 7, count);
  q.copy(large, large + count, count);
  std::fflush(stdout);
  const pid_t child = fork();
  q.parallel_for(2 * count, [=](size_t i) { large[i] += 1; }).wait();
  const size_t right = std::count(large, large + 2 * count, 8);
  int status = right != 2 * count;
  if (child == 0)
    return status;
  waitpid(child, &status, 0);
  std::printf("fork: %zu %d\n", right, status);
})";

TEST_CASE("Code written for a GPU gives a GPU's results, and a forked child can use the device") {
  const std::string kernels = "sizes: 1 1 1\n"
                              "sizes: 8 8 4\n"
                              "sizes: 64 64 36\n"
                              "early return: 752 28 0\n"
                              "some lanes: 4 68 31\n"
                              "two barriers: 2 1 1\n"
                              "large arrays: 7680 8192 1023\n"
                              "goto: 428 328 327\n"
                              "spin: 94 63 32\n"
                              "spin in a call: 3 2 1\n"
                              "fences: 5 5 5\n"
                              "sub-group holds a lock: 96 0 0\n"
                              "holder spins: 3 0 0\n"
                              "lock across a uniform branch: 4 0 0\n"
                              "lock in a call: 2016 0 0\n"
                              "volatile: 2016 0 0\n"
                              "volatile under a lock: 40 0 0\n"
                              "lock step: 30 30 32\n"
                              "lock step after a long spin: 101 33 131\n"
                              "one lane writes: 32155 32155 32155\n"
                              "lock that looks like a retry: 32 0 0\n"
                              "spin through a pointer: 1 1 1\n"
                              "exchange: 80 80\n"
                              "maximum: 80 80\n"
                              "semaphore: 80 80\n"
                              "pool: 80 80\n"
                              "counting: 80 80\n"
                              "spin at a barrier: 160\n"
                              "write and return: 1 33 0\n";
  const std::string expected = kernels + "all groups: 280\nfork: 6000002 0\n";
  const Workspace workspace;
  workspace.write("k.cpp", GpuCode);
  buildForCpu(workspace, {"-O0"});
  CHECK(workspace.succeed({"./k"}).out == expected);

  buildForCpu(workspace, {"-O2"});
  CHECK(workspace.succeed({"./k"}).out == expected);
  CHECK(workspace.succeed({"./k"}, {{"DPCXX_CPU_PORTABLE", "1"}}).out == expected);
  CHECK(workspace.succeed({"./k"}, {{"DPCXX_CPU_PORTABLE", "avx2"}}).out == expected);
  CHECK(workspace.succeed({"./k"}, {{"DPCXX_CPU_THREADS", "1"}}).out == expected);
  CHECK(workspace.succeed({"./k"}, {{"DPCXX_CPU_THREADS", "9"}}).out == expected);
}

constexpr const char *ValidCode = R"(#include <sycl/sycl.hpp>
#include <numeric>
constexpr int Items = 1024;
sycl::queue q;
int *data = sycl::malloc_shared<int>(4 * Items, q), *out = sycl::malloc_shared<int>(Items, q);

/// `data` starts as 0, 1, 2 and so on. Each work-item returns a number, of which `expected` knows.
template <typename Expected, typename Kernel>
void check(const char *name, Expected expected, Kernel kernel) {
  std::iota(data, data + 4 * Items, 0);
  q.parallel_for(sycl::nd_range<1>(Items, 64), [=, out = out](sycl::nd_item<1> item) {
    const size_t i = item.get_global_id(0);
    out[i] = kernel(item, i);
  }).wait();
  int wrong = 0;
  for (int i = 0; i < Items; ++i)
    wrong += out[i] != expected(i);
  std::printf("%s: %d wrong\n", name, wrong);
}
using Item = sycl::nd_item<1>;
using Lock = sycl::atomic_ref<int, sycl::memory_order::acq_rel, sycl::memory_scope::device>;

struct Large { int v[6]; };
[[gnu::noinline]] std::pair<bool, double> inner(const int *element, int steps) {
  double sum = 0;
  for (int k = 0; k < steps; ++k)
    if ((sum += *element / (k + 1)) > 900)
      return {true, sum};
  return {false, sum + 1};
}
[[gnu::noinline]] Large outer(const int *a, int i, Large changed) {
  const auto [isEarly, sum] = inner(a + i, i % 5);
  changed.v[0] = isEarly ? 1 : inner(a, 2).second;
  changed.v[1] += changed.v[0] + int(sum) / (i + 1);
  return changed;
}

int main(int one, char **) {
  struct Point { int v[3]; };
  int *a = data, *same = data + one - 1;
  check("a load stays below a store", [](int i) { return 9 * i + 103; },
        [=, p = reinterpret_cast<Point *>(a)](Item, size_t i) {
    const int first = p[i].v[0];
    p[i].v[one] += 100;
    return first + p[i].v[1] + p[i].v[2];
  });
  check("a store stays above a load", [](int i) { return -i; }, [=](Item, size_t i) {
    a[2 * i] = -int(i);
    return a[2 * i + 1] = same[2 * i];
  });
  struct Mixed { int whole; float real; };
  check("a load and a store do not cross", [](int i) { return -i; },
        [p = reinterpret_cast<Mixed *>(a), r = reinterpret_cast<Mixed *>(same)](Item, size_t i) {
    p[i].whole = -int(i);
    p[i].real = r[i].real + 1;
    return r[i].whole;
  });
  check("stores keep their order", [](int) { return 7; }, [=](Item item, size_t i) {
    int own[2];
    own[0] = i, own[one - 1] = 7, own[1] = i;
    sycl::group_barrier(item.get_group());
    return own[one - 1];
  });
  // Each ticket is drawn once, so each element from 2 on is doubled once.
  check("values read under a lock", [](int i) { return 2 * (i + 2); }, [=](Item item, size_t i) {
    const size_t first = i / 64 * 64;
    int *cells = a + 2 * Items + 2 * item.get_group(0);
    if (i == first)
      cells[0] = cells[1] = 0;
    sycl::group_barrier(item.get_group());
    while (Lock(cells[0]).exchange(1)) {}
    const int ticket = cells[1]++;
    Lock(cells[0]).store(0);
    sycl::group_barrier(item.get_group());
    a[first + 2 + ticket] *= 2;
    sycl::group_barrier(item.get_group());
    return a[i + 2];
  });
  check("alignment beyond a page", [](int i) { return i; }, [=](Item item, size_t i) {
    alignas(16384) int own[2] = {int(i), int(i)};
    volatile uintptr_t address = reinterpret_cast<uintptr_t>(own);
    sycl::group_barrier(item.get_group());
    return own[one] + int(address % 16384);
  });
  // The closure is copied by a loop, since the kernel picks one of its arrays at run time.
  const int even[40] = {1, 2, 3}, odd[40] = {4, 5, 6};
  check("an array beside a large closure", [](int i) { return 6 * i + (i % 2 ? 15 : 6); },
        [=](Item item, size_t i) {
    sycl::group_barrier(item.get_sub_group());
    int own[24], sum = 0;
    for (int k = 0; k < 24; ++k)
      own[(k + one) % 24] = i * k;
    for (const int *term = i % 2 ? odd : even, *end = term + 3 * one; term != end; ++term)
      sum += *term;
    return own[6 + one] + sum;
  });
  check("a shift that is too long only in idle lanes",
        [](int i) { return i % 32 < 3 ? 0 : 2 * (i % 32 + 1); }, [=](Item item, size_t) {
    sycl::group_barrier(item.get_sub_group());
    const unsigned lane = item.get_sub_group().get_local_linear_id();
    if (lane < 3)
      return 0;
    const unsigned next = lane + (1u << (lane - 3) / 64);
    return a[uint8_t(next)] + a[next % (one + 40)];
  });
  check("calls that are not inlined", [](int i) { return i % 3 ? outer(data, i, {{i, 5}}).v[1] + i : 0; },
        [=](Item item, size_t i) {
    sycl::group_barrier(item.get_sub_group());
    const Large own = {{int(i), 5}};
    return i % 3 ? outer(a, i, own).v[1] + own.v[0] : 0;
  });
  // With rows of 20, a sub-group spans them.
  std::fill_n(out, Items, 0);
  for (const size_t size : {20, 64})
    q.parallel_for(sycl::nd_range<2>({3, size}, {3, size}), [=, out = out](sycl::nd_item<2> item) {
      const sycl::sub_group group = item.get_sub_group();
      sycl::group_barrier(group);
      const int own = a[int(item.get_local_id(1)) + one];
      out[8 * size + 32 * group.get_group_linear_id() + group.get_local_linear_id()] = own;
    }).wait();
  int wrong = 0;
  for (const int size : {20, 64})
    for (int i = 0; i < 3 * size; ++i)
      wrong += out[8 * size + i] != i % size + 1;
  std::printf("rows: %d wrong\n", wrong);
})";

TEST_CASE("A work-item's accesses keep their order, and its values stay its own") {
  const Workspace workspace;
  workspace.write("k.cpp", ValidCode);
  buildForCpu(workspace, {"-O2"});
  const std::string out = workspace.succeed({"./k"}).out;
  CHECK_MESSAGE(occurrences(out, ": 0 wrong") == 10, out);
}

// The sub-group barrier makes sure that each kernel is vectorised.
constexpr const char *Indices = R"(#include <sycl/sycl.hpp>
#include <numeric>
#include <sys/mman.h>
constexpr int Items = 200, Half = 1 << 17;
sycl::queue q;
int *data = sycl::malloc_shared<int>(2 * Half, q) + Half, *out = sycl::malloc_shared<int>(Items, q);
int cases = 0;

template <typename Index> void check(const char *name, Index index) {
  int wrong = 0;
  for (const int start : {0, -77, 32700, 65500, -32800})
    for (const int n : {1, 7, 32, 63, 100, -50}) {
      const auto isIdle = [=](int i) { return n == 7 && i % 5 == 0; };
      q.parallel_for(sycl::nd_range<1>(Items, Items), [=, data = data, out = out](auto item) {
        const int i = item.get_global_id(0);
        sycl::group_barrier(item.get_sub_group());
        out[i] = isIdle(i) ? 0 : data[index(i + start, n)];
      }).wait();
      for (int i = 0; i < Items; ++i)
        wrong += out[i] != (isIdle(i) ? 0 : int(index(i + start, n)));
    }
  if (++cases, wrong)
    std::printf("%s: %d wrong\n", name, wrong);
}
#define CHECK(...) check(#__VA_ARGS__, [](int i, int n) { return __VA_ARGS__; })

// The index overflows in the middle of a gang. Only the pages at the two ends are touched.
template <typename Index> void checkOverflow() {
  char *block = static_cast<char *>(mmap(nullptr, 1L << 32, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  char *zero = block - long(std::numeric_limits<Index>::min());
  const size_t start = std::numeric_limits<Index>::max() - 20;
  q.parallel_for(sycl::nd_range<1>(Items, Items), [=, out = out](auto item) {
    const Index i = Index(item.get_global_id(0) + start);
    zero[i] = char(item.get_global_id(0));
    sycl::group_barrier(item.get_group());
    out[item.get_local_id(0)] = zero[i] + 1;
  }).wait();
  ++cases;
  for (int i = 0; i < Items; ++i)
    if (zero[Index(i + start)] != char(i) || out[i] != char(i) + 1)
      std::printf("overflow: wrong at %d\n", i);
}

template <typename T, int N> void checkObjects() {
  using Object = sycl::marray<T, N>;
  Object *objects = reinterpret_cast<Object *>(data);
  for (int i = 0; i < Items; ++i)
    for (int k = 0; k < N; ++k)
      objects[i][k] = T(i % 50 + k);
  q.parallel_for(sycl::nd_range<1>(Items, Items), [=](auto item) {
    const int i = item.get_global_id(0);
    sycl::group_barrier(item.get_sub_group());
    Object own = objects[i], other = own;
    own[i % N] += other[(i + 1) % N];
    if (i % 37 != 0)
      objects[i] = own;
  }).wait();
  ++cases;
  for (int i = 0; i < Items; ++i)
    for (int k = 0; k < N; ++k)
      if (objects[i][k] != T(i % 50 + k + (i % 37 && k == i % N ? i % 50 + (i + 1) % N : 0)))
        std::printf("%d of %zu bytes: wrong at %d\n", N, sizeof(T), i);
}

int main() {
  std::iota(data - Half, data + Half, -Half);
  CHECK(short(i + n));
  CHECK((unsigned short)(n - i));
  CHECK(short(3 * i));
  CHECK(i / n);
  CHECK(i % n);
  CHECK(unsigned(i) % unsigned(n & 127));
  CHECK(long(i) * 100000 / (n * 100000L));
  CHECK(n * 1000 / (i | 1));
  CHECK(i >> 6);
  CHECK(i >> (n & 7));
  CHECK(i & n);
  CHECK(i ^ n);
  CHECK(i | n);
  CHECK((2 * i) & 0x3fe);
  CHECK(i & ~63);
  CHECK(sycl::clamp(i, -60, n + 60));
  CHECK(i == n ? 0 : i - 1);
  CHECK(i >= n ? i - n : i + 5);
  // A division keeps a branch from becoming a `select`.
  CHECK(i > 70 ? i + 1000 / n : i - 999 / (n + 2));
  CHECK(i > 70 ? (i < 100 ? i + 1000 / n : i) : short(i - 999 / (n + 2)));
  checkOverflow<int>();
  checkOverflow<unsigned>();
  checkObjects<char, 1>();
  checkObjects<short, 3>();
  checkObjects<float, 3>();
  checkObjects<float, 4>();
  checkObjects<double, 2>();
  checkObjects<int, 20>();
  std::printf("%d cases\n", cases);
})";

TEST_CASE("Vector accesses are right where indices wrap around, and for arrays of objects") {
  const Workspace workspace;
  workspace.write("k.cpp", Indices);
  for (const char *processor : {"-march=x86-64-v2", "-march=native"}) {
    buildForCpu(workspace, {"-O2", processor});
    CHECK(workspace.succeed({"./k"}).out == "28 cases\n");
  }
}

TEST_CASE("Math is equal in lanes, calls, uniform code and constants, and exact where it can be") {
  const Workspace workspace;
  workspace.write("k.cpp", R"(#include <sycl/sycl.hpp>
template <typename T> [[gnu::always_inline]] inline T mix(T x, T y) {
  T terms[] = {sycl::exp(x), std::log(x), sycl::sin(x), sycl::tanh(x), sycl::pow(x, y), sycl::cbrt(x)};
  unsigned hash = 0;
  for (T term : terms)
    hash = hash * 31 + sycl::bit_cast<sycl::vec<unsigned, sizeof(T) / 4>>(term)[0];
  return hash % 1000003;
}
template <typename T> [[gnu::noinline]] T apart(T x, T y) { return mix(x, y); }
template <typename T> int differences() {
  sycl::queue q;
  constexpr int Count = 301;
  T *data = sycl::malloc_shared<T>(2 * Count, q), *out = data + Count;
  for (int i = 0; i < Count; ++i)
    data[i] = T(i + 1) / 64;
  q.parallel_for(sycl::nd_range<1>(Count, Count), [=](sycl::nd_item<1> item) {
    const int i = item.get_local_id(0);
    const T own = mix(data[i], data[127]);
    const auto differs = [&](int at, T other) { return i == at && other != own; };
    int count = (own != apart(data[i], data[127])) + differs(22, mix(T(23) / 64, T(2))) +
                differs(200, mix(T(201) / 64, T(2)));
    for (int k = 0; k < Count; ++k)
      count += differs(k, mix(data[k], T(2)));
    sycl::group_barrier(item.get_sub_group());
    out[i] = count;
  }).wait();
  return Count - std::count(out, out + Count, 0);
}
template <typename T> int inexactResults() {
  sycl::queue q;
  constexpr int Count = 128;
  T *out = sycl::malloc_shared<T>(5 * Count, q);
  const auto dividend = [](int i) { return T(0.1) * (i - 40) * (i < 100 ? 3 : T(1e20)); };
  q.parallel_for(sycl::nd_range<1>(Count, Count), [=](sycl::nd_item<1> item) {
    const int i = item.get_local_id(0);
    sycl::group_barrier(item.get_sub_group());
    out[i] = sycl::pow(T(i / 8 - 8), T(i % 8));
    out[Count + i] = sycl::exp10(T(i % 10));
    out[2 * Count + i] = sycl::cbrt(T(-i * i * i));
    out[3 * Count + i] = sycl::fmod(dividend(i), T(0.3));
    out[4 * Count + i] = sycl::ldexp(T(1.75) + i, -9 * i - 50);
  }).wait();
  int count = 0;
  for (int i = 0; i < Count; ++i)
    count += (out[i] != std::pow(i / 8 - 8, i % 8)) + (out[Count + i] != std::pow(10, i % 10)) +
             (out[2 * Count + i] != -i) + (out[3 * Count + i] != std::fmod(dividend(i), T(0.3))) +
             (out[4 * Count + i] != std::ldexp(T(1.75) + i, -9 * i - 50));
  return count;
}
int main() {
  std::printf("%d %d", differences<float>(), differences<double>());
  // The fallback version has the C library's functions.
  if (*std::getenv("DPCXX_CPU_PORTABLE") != '1')
    return inexactResults<float>() + inexactResults<double>() != 0;
})");
  buildForCpu(workspace, {"-O2"});
  for (const char *processor : {"0", "avx2", "1"})
    CHECK(workspace.succeed({"env", std::string("DPCXX_CPU_PORTABLE=") + processor, "./k"}).out ==
          "0 0");
}
