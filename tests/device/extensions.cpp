// What programs that were written for DPC++ take for granted. It includes no standard header.
#include "tests/support/kernel_checks.hpp"

#include <sycl/half_type.hpp>

using namespace dpcxx::test;
namespace syclex = sycl::ext::oneapi::experimental;

static_assert(__LIBSYCL_MAJOR_VERSION == 8 && std::is_same_v<cl_uint, sycl::opencl::cl_uint>);

namespace {

int twice(int x) { return 2 * x; }
int negated(int x) { return -x; }
int apply(int (*function)(int), int x) { return function(x); }
struct Counter {
  int next() const { return count + 1; }
  int count;
};

void checkFunctionPointers(Verdicts *verdicts) {
  const int one = verdicts->one;
  constexpr auto known = twice;
  static constexpr int (*table[])(int) = {twice, negated};
  EXPECT(known(21 * one) == 42 && apply(negated, one) == -1);
  EXPECT(table[one](5) == -5 && table[one - 1](5) == 10 && table[one] != known);
  EXPECT(apply([](int x) { return x + 7; }, one) == 8);
  const auto member = &Counter::next;
  EXPECT((Counter{one}.*member)() == 2);

  std::variant<int, float> a = 3, b = 0.5f;
  if (one != 1)
    a = 1.0f, b = 2;
  const auto product = [](auto x, auto y) { return float(x) * float(y); };
  EXPECT(std::visit(product, a, b) == 1.5f);
  EXPECT(std::visit([&](auto x, auto) { return float(x) + std::visit(product, b, b); }, a, b) ==
         3.25f);
}

syclex::work_group_static<int> groupTotal;

int *groupSlots() {
  syclex::work_group_static<int[8]> slots;
  return *&slots;
}

} // namespace

TEST_CASE("kernels call through the function pointers that they make") {
  checkOnHostAndDevice<checkFunctionPointers>();
}

TEST_CASE("a work_group_static is one variable for each work-group") {
  sycl::queue queue;
  collectVerdicts(queue, [&](Verdicts *verdicts) {
    queue.parallel_for(sycl::nd_range<1>(32, 8), [=](sycl::nd_item<1> item) {
      static syclex::work_group_static<int> other;
      const int id = int(item.get_local_id(0)), first = int(item.get_group(0)) * 8;
      groupSlots()[id] = first + id;
      if (id == 3)
        groupTotal = first, other = -1;
      sycl::group_barrier(item.get_group());
      EXPECT(groupSlots()[7 - id] == first + 7 - id && groupTotal == first && other == -1);
    });
  });
}

TEST_CASE("a vec loads from an accessor, stores to one, and adds a braced list") {
  sycl::queue queue;
  std::vector<float> values(8);
  std::iota(values.begin(), values.end(), 0.0f);
  {
    sycl::buffer buffer(values);
    queue.submit([&](sycl::handler &group) {
      const sycl::accessor all(buffer, group);
      group.single_task([=] {
        sycl::float4 loaded;
        loaded.load(0, all);
        loaded += {10, 20, 30, 40};
        loaded.store(1, all);
        *sycl::ext::intel::device_ptr<float>(&all[0]) = 9;
      });
    });
  }
  CHECK(values == std::vector<float>{9, 1, 2, 3, 10, 21, 32, 43});
}

TEST_CASE("the host and a kernel agree on the architecture") {
  using syclex::arch_category, syclex::architecture;
  sycl::queue queue;
  const sycl::device device = queue.get_device();
  const auto taken = sharedArray<int>(queue, 1);
  queue
      .single_task([branch = taken.get()] {
        syclex::if_architecture_is<arch_category::intel_gpu>([&] { *branch += 1; })
            .else_if_architecture_is_ge<architecture::nvidia_gpu_sm_50>([&] { *branch += 2; })
            .else_if_architecture_is<architecture::x86_64>([&] { *branch += 4; })
            .otherwise([&] { *branch += 8; });
      })
      .wait();
  const bool isNvidia = device.get_backend() == sycl::backend::ext_oneapi_cuda;
  CHECK(device.ext_oneapi_architecture_is(arch_category::nvidia_gpu) == isNvidia);
  const bool isX86 = device.get_info<syclex::info::device::architecture>() == architecture::x86_64;
  CHECK(taken[0] == (isNvidia ? 2 : isX86 ? 4 : 8));
}

TEST_CASE("aspects that no device has can be named, listed and required") {
  sycl::queue queue;
  std::vector<std::string> present;
#define __SYCL_ASPECT(name, value)                                                                 \
  if (queue.get_device().has(sycl::aspect::name))                                                  \
    present.emplace_back(#name);
#include <sycl/info/aspects.def>
#include <sycl/info/aspects_deprecated.def>
#undef __SYCL_ASPECT
  CHECK(present.size() == queue.get_device().get_info<sycl::info::device::aspects>().size());
  CHECK(std::count(present.begin(), present.end(), "ext_intel_matrix") == 0);
  CHECK_THROWS_AS(queue.single_task([]() [[sycl::device_has(sycl::aspect::ext_intel_matrix)]] {}),
                  sycl::exception);
}
