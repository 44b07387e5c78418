// Kernel bundles, kernel queries, specialization constants and device globals.
#include "tests/support/error_of.hpp"

#include <doctest/doctest.h>
#include <sycl/sycl.hpp>

#include <algorithm>
#include <array>
#include <vector>

using dpcxx::test::errorOf;
using sycl::bundle_state;
using sycl::errc;
namespace experimental = sycl::ext::oneapi::experimental;

class ReadConstants;
class FixedShape;
class Oversized;
class NeverDefined;

namespace {

struct Mixed {
  char small;
  float weights[2];
  long long large;
};

constexpr sycl::specialization_id<int> Count(7);
constexpr sycl::specialization_id<bool> Enabled;
constexpr sycl::specialization_id<Mixed> Composite(Mixed{1, {2, 3}, 1LL << 40});
constexpr sycl::specialization_id<int> Unused(5);

/// Notes where it was copied from.
struct alignas(1024) Aligned {
  Aligned() = default;
  Aligned(const Aligned &other) : source(reinterpret_cast<uintptr_t>(&other)) {}
  uintptr_t source = 0;
};
constexpr sycl::specialization_id<Aligned> Wide;

experimental::device_global<int> total;
experimental::device_global<int[4]> table{10, 20, 30, 40};

using Seen = std::array<long long, 5>;
constexpr Seen Defaults = {7, 0, 1, 3, 1LL << 40};

void readConstants(sycl::handler &handler, Seen *seen) {
  handler.single_task<ReadConstants>([=](sycl::kernel_handler constants) {
    Mixed mixed = constants.get_specialization_constant<Composite>();
    *seen = {constants.get_specialization_constant<Count>(),
             constants.get_specialization_constant<Enabled>(), mixed.small,
             static_cast<long long>(mixed.weights[1]), mixed.large};
  });
}

/// What a kernel sees of the constants once `configure` has had the handler.
template <typename Configure> Seen constantsSeen(sycl::queue &queue, Configure configure) {
  std::vector<Seen, sycl::usm_allocator<Seen, sycl::usm::alloc::shared>> seen(1, queue);
  queue.submit([&](sycl::handler &handler) {
    configure(handler);
    readConstants(handler, seen.data());
  });
  queue.wait();
  return seen[0];
}

} // namespace

template <> struct sycl::is_device_copyable<Aligned> : std::true_type {};

TEST_CASE("each launch sees its own specialization constants") {
  sycl::queue queue;
  auto keepDefaults = [](sycl::handler &) {};
  CHECK(constantsSeen(queue, keepDefaults) == Defaults);
  CHECK(constantsSeen(queue, [](sycl::handler &handler) {
          handler.set_specialization_constant<Enabled>(true);
          handler.set_specialization_constant<Composite>({9, {5, 6}, -4});
          CHECK(handler.get_specialization_constant<Composite>().large == -4);
          CHECK(handler.get_specialization_constant<Count>() == 7);
        }) == Seen{7, 1, 9, 6, -4});
  CHECK(constantsSeen(queue, keepDefaults) == Defaults);
}

TEST_CASE("a handler reads an over-aligned constant at an aligned address") {
  sycl::queue().submit([](sycl::handler &handler) {
    handler.set_specialization_constant<Wide>({});
    // The optimiser would take the alignment for granted.
    const volatile uintptr_t source = handler.get_specialization_constant<Wide>().source;
    CHECK(source % alignof(Aligned) == 0);
  });
}

TEST_CASE("a bundle carries constants from input to launch") {
  sycl::queue queue;
  auto input = sycl::get_kernel_bundle<ReadConstants, bundle_state::input>(queue.get_context());
  CHECK(input.has_specialization_constant<Count>());
  CHECK_FALSE(input.has_specialization_constant<Unused>());
  input.set_specialization_constant<Count>(42);
  auto executable = sycl::link(sycl::compile(input));
  input.set_specialization_constant<Count>(43);

  CHECK(executable.get_specialization_constant<Count>() == 42);
  CHECK(constantsSeen(queue, [&](sycl::handler &handler) {
          handler.use_kernel_bundle(executable);
        })[0] == 42);
}

TEST_CASE("bundles are selected, joined and searched") {
  sycl::queue queue;
  sycl::context context = queue.get_context();
  sycl::kernel_id id = sycl::get_kernel_id<ReadConstants>();
  std::vector<sycl::kernel_id> all = sycl::get_kernel_ids();
  CHECK(std::count(all.begin(), all.end(), id) == 1);
  CHECK(errorOf(sycl::get_kernel_id<NeverDefined>) == errc::runtime);

  auto select = [&](bool holding) {
    return sycl::get_kernel_bundle<bundle_state::input>(
        context, [&](const auto &image) { return image.has_kernel(id) == holding; });
  };
  auto with = select(true), without = select(false);
  CHECK(with.has_kernel<ReadConstants>(queue.get_device()));
  CHECK_FALSE(without.has_kernel(id));
  CHECK_FALSE(with.has_kernel<NeverDefined>());

  auto joined = sycl::join(std::vector{with, without, with});
  auto whole = sycl::get_kernel_bundle<bundle_state::input>(context);
  CHECK(std::is_permutation(joined.begin(), joined.end(), whole.begin(), whole.end()));
  CHECK(sycl::join<bundle_state::input>({}).empty());
  auto foreign = sycl::get_kernel_bundle<bundle_state::input>(sycl::context());
  CHECK(errorOf([&] { sycl::join(std::vector{with, foreign}); }) == errc::invalid);
}

TEST_CASE("a kernel reports the shape that it requires") {
  namespace specific = sycl::info::kernel_device_specific;
  sycl::queue queue;
  queue.parallel_for<FixedShape>(sycl::nd_range<2>({2, 8}, {2, 8}),
                                 [](sycl::nd_item<2>) [[sycl::reqd_work_group_size(2, 8)]] {});
  queue.wait();
  auto bundle = sycl::get_kernel_bundle<FixedShape, bundle_state::executable>(queue.get_context());
  sycl::kernel kernel = bundle.get_kernel<FixedShape>();
  CHECK((kernel.get_kernel_bundle() == bundle));
  CHECK(kernel.get_info<sycl::info::kernel::attributes>() == "reqd_work_group_size(2,8)");
  CHECK(kernel.get_info<specific::work_group_size>(queue.get_device()) == 16);
  CHECK(kernel.get_info<specific::compile_work_group_size>(queue.get_device())[2] == 8);
}

TEST_CASE("a kernel that a device cannot run is refused by name") {
  sycl::queue queue;
  CHECK_FALSE(sycl::is_compatible<Oversized>(queue.get_device()));
  CHECK_FALSE(sycl::has_kernel_bundle<Oversized, bundle_state::executable>(queue.get_context()));
  try {
    queue.parallel_for<Oversized>(sycl::nd_range<2>({1024, 1024}, {1024, 1024}),
                                  [](sycl::nd_item<2>)
                                      [[sycl::reqd_work_group_size(1024, 1024)]] {});
    FAIL_CHECK("the kernel was accepted");
  } catch (const sycl::exception &error) {
    CHECK(error.code() == errc::kernel_not_supported);
    CHECK(std::string(error.what()).find("Oversized' needs work-groups of size 1024,1024") !=
          std::string::npos);
  }
  const auto huge = [](sycl::nd_item<1>) [[sycl::reqd_work_group_size(size_t(1) << 32)]] {};
  CHECK(errorOf([&] { queue.parallel_for(sycl::nd_range<1>(1, 1), huge); }) ==
        errc::kernel_not_supported);
}

TEST_CASE("device globals start initialised and keep their values between kernels and copies") {
  sycl::queue queue{sycl::property::queue::in_order()};
  auto accumulate = [&] { queue.single_task([] { total += table[0] + table[3]; }); };
  accumulate();
  int replacement = 400, sum = 0;
  queue.copy(&replacement, table, 1, 3);
  accumulate();
  queue.copy(total, &sum).wait();
  CHECK(sum == (10 + 40) + (10 + 400));
}

TEST_CASE("each context has its own instance of a device global") {
  const sycl::device device;
  const auto increment = [](sycl::queue &queue) {
    int value = 0;
    queue.single_task([] { table[1] += 1; }).wait();
    queue.copy(table, &value, 1, 1).wait();
    return value;
  };
  sycl::queue first(sycl::context(device), device), sameContext(first.get_context(), device);
  CHECK(increment(first) == 21);
  for (int round = 0; round < 3; ++round) {
    sycl::queue fresh(sycl::context(device), device);
    CHECK(increment(fresh) == 21);
  }
  CHECK(increment(sameContext) == 22);
}
