// C's `rand`. As on the host, all threads draw from one sequence: a counter, whose values are
// mixed.
#include <sycl/detail/builtins.hpp>

using namespace dpcxx::builtin;

static uint32_t counter = 1;

extern "C" void srand(unsigned seed) noexcept {
  __dpcxx_atomic_u32(&counter, AtomicOp::Store, seed, Order::Relaxed, Scope::Device);
}

extern "C" int rand() noexcept {
  // The step is odd, so the counter takes every value, and keeps neighbouring seeds far apart.
  constexpr uint32_t Step = 0x9E3779B9;
  uint32_t bits = __dpcxx_atomic_u32(&counter, AtomicOp::Add, Step, Order::Relaxed, Scope::Device);
  // MurmurHash3's finaliser.
  bits = (bits ^ bits >> 16) * 0x85EBCA6B;
  bits = (bits ^ bits >> 13) * 0xC2B2AE35;
  return static_cast<int>((bits ^ bits >> 16) >> 1);
}
