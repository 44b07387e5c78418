// Atomics where NVIDIA's instructions fall short of what the device reports.
#include "tests/support/kernel_checks.hpp"

#include <chrono>
#include <cmath>

using namespace sycl;
using dpcxx::test::sharedArray;

namespace {

template <memory_scope Scope, typename T> auto atomicAt(T &object) {
  return atomic_ref<T, memory_order::relaxed, Scope>(object);
}

template <memory_scope Scope> void checkDenormalSums() {
  std::vector<float> terms;
  for (const float magnitude :
       {0.0F, 0x1p-149F, 0x1.fffffcp-127F, 0x1p-126F, 0x1.000002p-126F, 0x1p-103F, 0x1.000002p-103F,
        0x1p-102F, 0x1.fffffep-102F, 0x1p-101F, 0x1.000002p-101F, 1.0F, INFINITY})
    terms.insert(terms.end(), {magnitude, -magnitude});
  const size_t count = terms.size() * terms.size();
  queue queue;
  const auto sums = sharedArray<float>(queue, count), operands = sharedArray<float>(queue, count);
  for (size_t i = 0; i < count; ++i) {
    sums[i] = terms[i / terms.size()];
    operands[i] = terms[i % terms.size()];
  }
  queue.parallel_for(count, [sums = sums.get(), operands = operands.get()](size_t i) {
    operands[i] = atomicAt<Scope>(sums[i]).fetch_add(operands[i]);
  });
  queue.wait();
  for (size_t i = 0; i < count; ++i) {
    const float before = terms[i / terms.size()], sum = before + terms[i % terms.size()];
    CHECK(bit_cast<uint32_t>(operands[i]) == bit_cast<uint32_t>(before));
    CHECK((std::isnan(sum) ? std::isnan(sums[i])
                           : bit_cast<uint32_t>(sums[i]) == bit_cast<uint32_t>(sum)));
  }
}

template <memory_scope Scope, typename T> void checkCountingWithHost() {
  constexpr int Rounds = 10000;
  queue queue;
  const auto count = sharedArray<T>(queue, 1);
  const auto hasStarted = sharedArray<int>(queue, 1);
  queue.single_task([count = count.get(), hasStarted = hasStarted.get()] {
    while (atomicAt<Scope>(*hasStarted).load() == 0) {
    }
    for (int round = 0; round < Rounds; ++round)
      atomicAt<Scope>(*count).fetch_add(1, memory_order::seq_cst);
  });
  atomicAt<Scope>(hasStarted[0]) = 1;
  for (int round = 0; round < Rounds; ++round) {
    atomicAt<Scope>(count[0]) += 1;
    // Leaves the device time to take the page.
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(10);
    while (std::chrono::steady_clock::now() < end) {
    }
  }
  queue.wait();
  CHECK(count[0] == 2 * Rounds);
}

/// AMD's lanes run in lock-step, and its device scope leaves the host out.
bool isNvidia() {
  return device::get_devices().empty() || device().get_backend() == backend::ext_oneapi_cuda;
}

} // namespace

TEST_CASE("an atomic sum of floats is the exact one around the denormals") {
  checkDenormalSums<memory_scope::work_group>();
  checkDenormalSums<memory_scope::system>();
}

TEST_CASE("contended sums lose no update in any kind of memory") {
  constexpr size_t Count = 4096;
  queue queue;
  for (const usm::alloc kind : {usm::alloc::device, usm::alloc::shared, usm::alloc::host}) {
    float *sums = malloc<float>(3, queue, kind), results[3];
    queue.fill(sums, 0.0F, 3).wait();
    queue.submit([&](handler &handler) {
      const local_accessor<float> partial(1, handler);
      handler.parallel_for(nd_range<1>(Count, 256), [=](nd_item<1> item) {
        atomicAt<memory_scope::device>(sums[0]) += 1;
        if (item.get_local_id(0) % 16 == 0)
          atomicAt<memory_scope::device>(sums[1]) += 0x1p-145F;
        if (item.get_group().leader())
          partial[0] = 0;
        group_barrier(item.get_group());
        atomicAt<memory_scope::device>(partial[0]) += 0x1p-149F;
        group_barrier(item.get_group());
        if (item.get_group().leader())
          atomicAt<memory_scope::device>(sums[2]) += partial[0];
      });
    });
    queue.wait();
    queue.copy(sums, results, 3).wait();
    free(sums, queue);
    CHECK(results[0] == Count);
    CHECK(results[1] == Count * 0x1p-149F);
    CHECK(results[2] == Count * 0x1p-149F);
  }
}

TEST_CASE("a lock that is released just before a barrier reaches every work-item" *
          doctest::skip(!isNvidia())) {
  constexpr size_t Count = 256;
  queue queue;
  const auto state = sharedArray<int>(queue, 2), tickets = sharedArray<int>(queue, Count);
  queue.parallel_for(nd_range<1>(Count, 64),
                     [state = state.get(), tickets = tickets.get()](nd_item<1> item) {
                       atomic_ref<int, memory_order::acq_rel, memory_scope::device> lock(state[0]);
                       while (lock.exchange(1) != 0) {
                       }
                       const int ticket = state[1]++;
                       lock.store(0);
                       group_barrier(item.get_group());
                       tickets[ticket] += 1;
                     });
  queue.wait();
  CHECK(std::count(tickets.get(), tickets.get() + Count, 1) == Count);
}

TEST_CASE("the host and a kernel count together in shared memory" *
          doctest::skip(!device::get_devices().empty() &&
                        !device().has(aspect::usm_atomic_shared_allocations))) {
  checkCountingWithHost<memory_scope::system, float>();
  checkCountingWithHost<memory_scope::system, uint64_t>();
  if (!isNvidia())
    return;
  checkCountingWithHost<memory_scope::device, int>();
  checkCountingWithHost<memory_scope::device, uint64_t>();
  checkCountingWithHost<memory_scope::device, double>();
}
