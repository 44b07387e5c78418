// What programs that were written for DPC++ take for granted. It includes no standard header.
#include "tests/support/error_of.hpp"
#include "tests/support/kernel_checks.hpp"

#include <sycl/ext/oneapi/dot_product.hpp>
#include <sycl/ext/oneapi/memcpy2d.hpp>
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

void checkSmallFunctions(Verdicts *verdicts) {
  using sycl::ext::oneapi::dot_acc;
  const int one = verdicts->one;
  EXPECT(dot_acc(int32_t(0xFF020304) * one, 0x01FF0101, 10) == 14);
  EXPECT(dot_acc(0xFF020304U * one, 0x01FF0101, 10) == 270);
  EXPECT(dot_acc(sycl::char4(-1, 2, 3, one), sycl::uchar4(200, 1, 1, 1), 0) == -194);
  EXPECT(dot_acc(sycl::uchar4(255), sycl::uchar4(255, 0, 0, one), 0) == 255 * 256);

  std::srand(7 * one);
  const int first = std::rand(), second = std::rand();
  std::srand(7);
  EXPECT(first >= 0 && second >= 0 && first != second && std::rand() == first);
}

using Scoped = decltype(syclex::properties(syclex::device_image_scope, syclex::host_access_read));
static_assert(std::is_same_v<Scoped, decltype(syclex::properties(syclex::host_access_read,
                                                                 syclex::device_image_scope))>);
static_assert(syclex::device_global<int, Scoped>::get_property<syclex::host_access_key>() ==
              syclex::host_access_read);
template <typename T, typename = void> constexpr bool IsSubscriptable = false;
template <typename T>
constexpr bool IsSubscriptable<T, decltype(void(std::declval<T &>()[0]))> = true;
static_assert(IsSubscriptable<syclex::device_global<int[2]>> &&
              !IsSubscriptable<syclex::device_global<Counter>>);
static_assert(!Scoped::has_property<syclex::use_root_sync_key>());
static_assert(syclex::properties(syclex::use_root_sync, syclex::work_group_scratch_size(24))
                  .get_property<syclex::work_group_scratch_size>()
                  .size == 24);

/// Reverses each group's ids through both kinds of local memory that a launch sizes.
struct Reverser {
  auto get(syclex::properties_tag) const {
    return syclex::properties(syclex::work_group_size<8>,
                              syclex::work_group_scratch_size(8 * sizeof(int)));
  }
  void operator()(sycl::nd_item<1> item) const {
    int *const scratch = static_cast<int *>(syclex::get_work_group_scratch_memory());
    const int id = int(item.get_local_id(0));
    scratch[id] = id;
    negatives[id] = -id;
    if (id == 0)
      single = 5;
    sycl::group_barrier(item.get_group());
    EXPECT(scratch[7 - id] == 7 - id && negatives[7 - id] == id - 7 && single == 5);
  }

  Verdicts *verdicts;
  syclex::work_group_memory<int[]> negatives;
  syclex::work_group_memory<int> single;
};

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

TEST_CASE("dot products of bytes, and rand") { checkOnHostAndDevice<checkSmallFunctions>(); }

TEST_CASE("a kernel's own properties join those of its launch") {
  sycl::queue queue;
  collectVerdicts(queue, [&](Verdicts *verdicts) {
    const auto launch = [&](sycl::range<1> local) {
      queue.submit([&](sycl::handler &group) {
        syclex::nd_launch(
            group,
            syclex::launch_config(sycl::nd_range<1>(32, local),
                                  syclex::properties(syclex::work_group_size<8>,
                                                     syclex::max_linear_work_group_size<8>)),
            Reverser{verdicts, {8, group}, {group}});
      });
    };
    launch(syclex::auto_range<1>());
    CHECK(errorOf([&] { launch(16); }) == sycl::errc::nd_range);
  });
  const syclex::launch_config tooWide(sycl::nd_range<1>(8, 8),
                                      syclex::properties(syclex::max_linear_work_group_size<4>));
  CHECK(errorOf([&] { syclex::nd_launch(queue, tooWide, [](sycl::nd_item<1>) {}); }) ==
        sycl::errc::nd_range);
  CHECK(errorOf([&] {
          queue.single_task(syclex::properties(syclex::device_has<sycl::aspect::custom>), [] {});
        }) == sycl::errc::kernel_not_supported);
  CHECK(errorOf([&] {
          using syclex::execution_scope, syclex::forward_progress_guarantee;
          queue.single_task(
              syclex::properties(syclex::work_item_progress<forward_progress_guarantee::concurrent,
                                                            execution_scope::sub_group>),
              [] {});
        }) == sycl::errc::feature_not_supported);
}

TEST_CASE("properties go with reductions, and bound the work-groups that the runtime chooses") {
  sycl::queue queue;
  const auto sum = sharedArray<size_t>(queue, 1);
  const auto launch = [&](sycl::range<2> local) {
    queue
        .parallel_for(
            sycl::nd_range<2>({6, 10}, local), sycl::event(),
            syclex::properties(syclex::max_work_group_size<4, 7>),
            sycl::reduction(sum.get(), sycl::plus<>()),
            [](sycl::nd_item<2> item, auto &total) { total += item.get_local_range().size(); })
        .wait();
  };
  launch(syclex::auto_range<2>());
  CHECK(sum[0] == 60 * 3 * 5);
  CHECK(errorOf([&] { launch({1, 10}); }) == sycl::errc::nd_range);
}

TEST_CASE("a root group synchronises as many work-groups as the launch query gives") {
  namespace query = syclex::info::kernel_queue_specific;
  sycl::queue queue;
  const sycl::kernel kernel =
      sycl::get_kernel_bundle<class Rooted, sycl::bundle_state::executable>(queue.get_context())
          .get_kernel<Rooted>();
  const sycl::range<1> local(48);
  const size_t groups = kernel.ext_oneapi_get_info<query::max_num_work_groups>(queue, local, 0);
  REQUIRE(groups >= (queue.get_backend() == sycl::backend::opencl
                         ? 1
                         : queue.get_device().get_info<sycl::info::device::max_compute_units>()));
  CHECK(kernel.ext_oneapi_get_info<query::max_num_work_groups>(queue, local, SIZE_MAX) == 0);
  CHECK(kernel.ext_oneapi_get_info<query::max_work_group_size>(queue) ==
        sycl::ext::oneapi::get_kernel_info<Rooted,
                                           sycl::info::kernel_device_specific::work_group_size>(
            queue));

  const size_t count = groups * local[0];
  const auto memory = sharedArray<size_t>(queue, count);
  collectVerdicts(queue, [&](Verdicts *verdicts) {
    const auto launch = [&](size_t global) {
      queue.parallel_for<Rooted>(sycl::nd_range<1>(global, local),
                                 syclex::properties(syclex::use_root_sync),
                                 [=, slots = memory.get()](sycl::nd_item<1> item) {
                                   const auto root = item.ext_oneapi_get_root_group();
                                   const size_t id = root.get_local_linear_id();
                                   for (size_t round = 1; round < 5; ++round) {
                                     slots[id] = round * id;
                                     sycl::group_barrier(root);
                                     EXPECT(slots[count - 1 - id] == round * (count - 1 - id));
                                     sycl::group_barrier(root);
                                   }
                                 });
    };
    launch(count);
    CHECK(errorOf([&] { launch(count + local[0]); }) == sycl::errc::nd_range);
  });
}

namespace {

/// `lanes` are those of the sub-group that should make up `part`.
template <typename Part>
void checkPart(Verdicts *verdicts, Part part, uint32_t lane, uint32_t lanes) {
  uint32_t sum = 0, sumBefore = 0, next = lane;
  for (uint32_t each = 32; each-- > 0;)
    if (lanes >> each & 1) {
      sum += each;
      sumBefore += each < lane ? each : 0;
      next = each > lane ? each : next;
    }
  EXPECT(part.get_local_linear_range() == sycl::popcount(lanes));
  EXPECT(part.get_local_linear_id() == sycl::popcount(lanes & ((1U << lane) - 1)));
  EXPECT(sycl::reduce_over_group(part, lane, sycl::plus<>()) == sum);
  EXPECT(sycl::exclusive_scan_over_group(part, uint64_t{lane}, sycl::plus<>()) == sumBefore);
  EXPECT(sycl::group_broadcast(part, lane) == sycl::ctz(lanes));
  EXPECT(sycl::shift_group_left(part, lane) == next || next == lane);
  EXPECT(sycl::any_of_group(part, lane == 5) == bool(lanes >> 5 & 1));
}

template <uint32_t Width> void checkNarrowSubGroups(sycl::queue &queue) {
  const auto sizes = queue.get_device().get_info<sycl::info::device::sub_group_sizes>();
  REQUIRE(std::count(sizes.begin(), sizes.end(), Width) == 1);
  collectVerdicts(queue, [&](Verdicts *verdicts) {
    // The last sub-group and the last warp are partial.
    constexpr uint32_t Size = 75;
    queue.parallel_for(
        sycl::nd_range<1>(2 * Size, Size), syclex::properties(syclex::sub_group_size<Width>),
        [=](sycl::nd_item<1> item) {
          const sycl::sub_group group = sycl::khr::this_sub_group();
          const sycl::khr::sub_group shortNames = group;
          const auto id = uint32_t(item.get_local_id(0));
          const uint32_t lane = id % Width, first = id - lane,
                         size = sycl::min(Width, Size - first);
          EXPECT(shortNames.max_size() == Width && shortNames.size() == size);
          EXPECT(shortNames.linear_id() == id / Width && get_member_item(shortNames).id() == lane);
          EXPECT(sycl::reduce_over_group(group, lane, sycl::plus<>()) == size * (size - 1) / 2);
          EXPECT(sycl::reduce_over_group(group, float(id), sycl::minimum<>()) == float(first));
          EXPECT(sycl::inclusive_scan_over_group(group, 1U, sycl::plus<>()) == lane + 1);
          EXPECT(sycl::select_from_group(group, id, 2) == first + 2);
          EXPECT(sycl::shift_group_right(group, id) == id - 1 || lane == 0);
          EXPECT(sycl::permute_group_by_xor(group, id, 1) == (id ^ 1) || (lane ^ 1) >= size);
          EXPECT(sycl::ext::oneapi::group_ballot(group, lane == 1).find_high() == 1);
          EXPECT(sycl::reduce_over_group(item.get_group(), id, sycl::plus<>()) ==
                 Size * (Size - 1) / 2);
          EXPECT(sycl::reduce_over_group(item.get_group(), 1.0f, sycl::plus<>()) == Size);
          EXPECT(sycl::exclusive_scan_over_group(item.get_group(), 1U, sycl::plus<>()) == id);
        });
  });
}

} // namespace

TEST_CASE("sub-groups of 8 and 16") {
  sycl::queue queue;
  checkNarrowSubGroups<8>(queue);
  checkNarrowSubGroups<16>(queue);
}

TEST_CASE("parts of a sub-group work in diverged control flow, where the device allows it") {
  sycl::queue queue;
  const auto launch = [&](Verdicts *verdicts) {
    queue.parallel_for(sycl::nd_range<1>(64, 64), syclex::properties(syclex::sub_group_size<16>),
                       [=](sycl::nd_item<1> item) {
                         const sycl::sub_group whole = item.get_sub_group();
                         const uint32_t lane = whole.get_local_linear_id();
                         const auto thirds = syclex::get_ballot_group(whole, lane % 3 == 2);
                         const auto four = syclex::get_fixed_size_group<4>(whole);
                         checkPart(verdicts, thirds, lane, lane % 3 == 2 ? 0x4924 : 0xB6DB);
                         if (lane / 4 != 2)
                           checkPart(verdicts, four, lane, 0xFU << (lane & ~3U));
                         if (lane % 2 == 1) {
                           const auto present = syclex::this_kernel::get_opportunistic_group();
                           const uint32_t lanes =
                               sycl::reduce_over_group(present, 1U << lane, sycl::bit_or<>());
                           EXPECT((lanes & ~0xAAAAU) == 0);
                           checkPart(verdicts, present, lane, lanes);
                         }
                       });
  };
  if (queue.get_device().has(sycl::aspect::ext_oneapi_ballot_group))
    collectVerdicts(queue, launch);
  else
    CHECK(errorOf([&] { launch(nullptr); }) == sycl::errc::kernel_not_supported);
}

TEST_CASE("parts of a sub-group divide further, and a tangle holds all that take one path") {
  sycl::queue queue;
  if (!queue.get_device().has(sycl::aspect::ext_oneapi_tangle)) {
    CHECK(queue.get_device().get_backend() == sycl::backend::opencl);
    return;
  }
  collectVerdicts(queue, [&](Verdicts *verdicts) {
    queue.parallel_for(
        sycl::nd_range<1>(48, 48), syclex::properties(syclex::sub_group_size<16>),
        [=](sycl::nd_item<1> item) {
          const sycl::sub_group whole = item.get_sub_group();
          const uint32_t lane = whole.get_local_linear_id();
          const auto lanesOf = [lane](auto part) {
            return sycl::reduce_over_group(part, 1U << lane, sycl::bit_or<>());
          };
          const auto two = syclex::chunked_partition<2>(syclex::chunked_partition<8>(whole));
          EXPECT(lanesOf(two) == 3U << (lane & 14) && two.get_group_linear_id() == lane / 2 % 4);
          if (const auto side = syclex::binary_partition(whole, lane < 6); lane >= 6)
            EXPECT(lanesOf(syclex::binary_partition(side, lane & 1)) == 0x5540U << (lane & 1));

          if (lane == 0 || int(lane) > 12 * verdicts->one)
            EXPECT(lanesOf(syclex::entangle(whole)) == 0xE001);
          else
            EXPECT(lanesOf(syclex::entangle(whole)) == 0x1FFE);
          for (uint32_t round = 0; round <= lane / 4; ++round) {
            if ((lane + round) % 2 != 0)
              continue;
            EXPECT(lanesOf(syclex::entangle(whole)) ==
                   (0x5555U << round % 2 >> 4 * round << 4 * round));
          }
          sycl::group_barrier(item.get_group());
          if (lane > 2)
            return;
          EXPECT(lanesOf(syclex::entangle(whole)) == 7);
        });
  });
}

TEST_CASE("a weak_object gives its object back while that lives") {
  using sycl::ext::oneapi::weak_object;
  const sycl::device device;
  CHECK(weak_object(device).lock() == device);

  weak_object<sycl::buffer<int>> buffer;
  weak_object<sycl::host_accessor<int>> accessor;
  {
    sycl::buffer<int> strong(5), other(5);
    const sycl::host_accessor view(strong, sycl::range(2), sycl::id(1));
    buffer = strong;
    accessor = view;
    const sycl::accessor legacy = view;
    legacy[1] = 7;
    CHECK((buffer.lock() == strong && buffer.lock().size() == 5));
    CHECK((accessor.lock() == view && accessor.lock().size() == 2 && accessor.lock()[1] == 7));
    CHECK(buffer.owner_before(other) != other.ext_oneapi_owner_before(buffer));
    CHECK((!view.ext_oneapi_owner_before(accessor) && !accessor.owner_before(view)));
  }
  CHECK((buffer.expired() && accessor.expired() && !accessor.try_lock()));
  CHECK(errorOf([&] { buffer.lock(); }) == sycl::errc::invalid);
}

TEST_CASE("a weak_object of an event never gives that of a later command") {
  sycl::queue queue{sycl::property::queue::in_order()};
  const sycl::ext::oneapi::weak_object first(queue.single_task([] {}));
  const sycl::event second = queue.single_task([] {});
  CHECK(first.try_lock() != second);
  CHECK(first.owner_before(second) != second.ext_oneapi_owner_before(first));
  queue.wait();
}

TEST_CASE("each thread has a current device, and none is a composite") {
  const sycl::device last = sycl::device::get_devices().back();
  CHECK(syclex::this_thread::get_current_device() == sycl::device());
  syclex::this_thread::set_current_device(last);
  CHECK(syclex::this_thread::get_current_device() == last);
  CHECK(errorOf([&] { last.get_info<syclex::info::device::composite_device>(); }) ==
        sycl::errc::invalid);
}
