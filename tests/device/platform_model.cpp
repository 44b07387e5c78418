// Platforms, devices, contexts, selectors, exceptions, properties and USM allocation.
#include "tests/support/error_of.hpp"

#include <doctest/doctest.h>
#include <sycl/sycl.hpp>

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <unordered_set>
#include <variant>
#include <vector>

using dpcxx::test::errorOf;
using sycl::aspect;
using sycl::errc;
namespace info = sycl::info;

namespace {

struct OwnsNothing {
  OwnsNothing(const OwnsNothing &) {}
};
struct Promised : OwnsNothing {};

bool isAligned(const void *address, size_t alignment) {
  return address && reinterpret_cast<uintptr_t>(address) % alignment == 0;
}

} // namespace

template <> struct sycl::is_device_copyable<Promised> : std::true_type {};
static_assert(sycl::is_device_copyable_v<std::tuple<int, std::optional<const Promised>>>);
static_assert(sycl::is_device_copyable_v<std::variant<float, std::array<Promised, 2>>>);
static_assert(!sycl::is_device_copyable_v<std::pair<int, OwnsNothing>>);
static_assert(sycl::is_property_of_v<sycl::property::queue::in_order, sycl::queue>);
static_assert(!sycl::is_property_of_v<sycl::property::queue::in_order, sycl::buffer<int>>);

TEST_CASE("devices, platforms and contexts refer to each other") {
  sycl::queue queue;
  sycl::device device = queue.get_device();
  CHECK((device == sycl::device()));
  CHECK((device.get_platform() == sycl::platform()));
  CHECK((queue.get_context() == sycl::queue().get_context()));
  CHECK((queue.get_context() != sycl::context(device)));
  CHECK((sycl::context({device, device}).get_devices() == std::vector{device}));
  CHECK(errorOf([] { sycl::context{std::vector<sycl::device>()}; }) == errc::invalid);
  CHECK(errorOf([&] { device.get_info<sycl::info::device::profile>(); }) ==
        (device.get_backend() == sycl::backend::opencl ? errc::success : errc::invalid));

  std::unordered_set<sycl::device> listed;
  for (const sycl::platform &platform : sycl::platform::get_platforms())
    for (const sycl::device &each : platform.get_devices()) {
      CHECK((each.get_platform() == platform));
      CHECK(each.get_backend() == platform.get_backend());
      listed.insert(each);
    }
  CHECK(listed.size() == sycl::device::get_devices().size());
  CHECK(listed.count(device) == 1);
}

TEST_CASE("every kind of selector agrees with the default one") {
  sycl::device expected;
  aspect type = expected.is_gpu() ? aspect::gpu : aspect::cpu;
  CHECK(
      (sycl::device(expected.is_gpu() ? sycl::gpu_selector_v : sycl::cpu_selector_v) == expected));
  CHECK((sycl::device(sycl::default_selector()) == expected));
  CHECK((sycl::device(sycl::aspect_selector()) == expected));
  CHECK((sycl::device(sycl::aspect_selector(type, aspect::queue_profiling)) == expected));
  CHECK((sycl::device([&](const sycl::device &each) { return each == expected; }) == expected));

  CHECK(errorOf([] { sycl::device(sycl::aspect_selector<aspect::custom>()); }) == errc::runtime);
  CHECK(errorOf([&] { sycl::device(sycl::aspect_selector({type}, {type})); }) == errc::runtime);
}

TEST_CASE("a selector takes no aspect for another, however large its value") {
  constexpr aspect Absent = aspect::ext_intel_device_info_luid;
  CHECK(errorOf([] { sycl::device(sycl::aspect_selector<Absent>()); }) == errc::runtime);
  const sycl::device device;
#define __SYCL_ASPECT(name, value) aspect::name,
  const aspect all[] = {
#include <sycl/info/aspects.def>
  };
#undef __SYCL_ASPECT
  for (const aspect each : all) {
    CAPTURE(each);
    CHECK((sycl::aspect_selector(each)(device) >= 0) == device.has(each));
    CHECK((sycl::aspect_selector(std::vector{each})(device) >= 0) == device.has(each));
    CHECK((sycl::aspect_selector({}, {each})(device) < 0) == device.has(each));
  }
}

TEST_CASE("information queries agree with aspects and with each other") {
  sycl::device device;
  CHECK_FALSE(device.get_info<info::device::name>().empty());
  for (aspect each : device.get_info<info::device::aspects>())
    CHECK(device.has(each));
  CHECK(device.get_info<info::device::double_fp_config>().empty() != device.has(aspect::fp64));
  CHECK((device.get_info<info::device::native_vector_width_half>() > 0) ==
        device.has(aspect::fp16));

  sycl::range<3> sizes = device.get_info<info::device::max_work_item_sizes<3>>();
  CHECK(sizes[2] == device.get_info<info::device::max_work_item_sizes<1>>()[0]);
  CHECK(sizes[1] == device.get_info<info::device::max_work_item_sizes<2>>()[0]);
  CHECK(sizes[2] <= device.get_info<info::device::max_work_group_size>());

  using GroupCounts = sycl::ext::oneapi::experimental::info::device::max_work_groups<3>;
  CHECK(static_cast<int>(device.get_info<GroupCounts>()[0]) > 0);
  auto freeMemory = [&] { return device.get_info<sycl::ext::intel::info::device::free_memory>(); };
  if (device.has(aspect::ext_intel_free_memory))
    CHECK(freeMemory() - 1 < device.get_info<info::device::global_mem_size>());
  else
    CHECK(errorOf(freeMemory) == errc::feature_not_supported);

  CHECK(errorOf([&] { device.get_info<info::device::parent_device>(); }) == errc::invalid);
}

TEST_CASE("a sub-device has its share of the compute units, and works in its parent's context") {
  constexpr auto Equally = info::partition_property::partition_equally,
                 ByCounts = info::partition_property::partition_by_counts;
  const sycl::device whole;
  const size_t units = whole.get_info<info::device::max_compute_units>();
  if (whole.get_backend() != sycl::backend::ext_oneapi_native_cpu || units == 1) {
    CHECK(whole.get_info<info::device::partition_properties>().empty());
    CHECK(errorOf([&] { whole.create_sub_devices<Equally>(1); }) == errc::feature_not_supported);
    return;
  }
  CHECK(whole.create_sub_devices<Equally>(1).size() == units);
  CHECK(errorOf([&] { whole.create_sub_devices<Equally>(0); }) == errc::invalid);
  CHECK(errorOf([&] { whole.create_sub_devices<ByCounts>({units, 1}); }) == errc::invalid);
  const std::vector parts = whole.create_sub_devices<ByCounts>({1, 0, units - 1});
  REQUIRE(parts.size() == 2);
  CHECK(parts[0] != parts[1]);
  CHECK(parts[1].get_info<info::device::max_compute_units>() == units - 1);
  CHECK(parts[1].get_info<info::device::parent_device>() == whole);
  CHECK(parts[1].get_info<info::device::partition_type_property>() == ByCounts);

  // On one thread no two work-groups overlap, so none sees another's mark.
  sycl::queue queue(sycl::context(whole), parts[0]);
  CHECK(queue.get_device() == parts[0]);
  int *counts = sycl::malloc_shared<int>(2, queue);
  counts[0] = counts[1] = 0;
  queue.parallel_for(sycl::nd_range<1>(200000, 1), [=](sycl::nd_item<1>) {
    using Count = sycl::atomic_ref<int, sycl::memory_order::seq_cst, sycl::memory_scope::device>;
    Count{counts[1]} += Count { counts[0] }
    ++== 0;
    --Count{counts[0]};
  });
  queue.wait();
  CHECK(counts[1] == 200000);
  sycl::free(counts, queue);
}

TEST_CASE("native handles need the object's own back end") {
  using sycl::backend;
  sycl::device device;
  auto roundTrip = [&](auto id) {
    auto remake = [&] { return sycl::make_device<id()>(sycl::get_native<id()>(device)); };
    return device.get_backend() == id() ? remake() == device
                                        : errorOf(remake) == errc::backend_mismatch;
  };
  CHECK(roundTrip(std::integral_constant<backend, backend::opencl>()));
  CHECK(roundTrip(std::integral_constant<backend, backend::ext_oneapi_cuda>()));
}

TEST_CASE("an exception keeps its code, message and context") {
  sycl::context context;
  sycl::exception error(context, errc::build, "no such luck");
  CHECK(error.code() == errc::build);
  CHECK(std::string(error.category().name()) == "sycl");
  CHECK(std::string(error.what()) == "no such luck");
  CHECK((error.get_context() == context));
  CHECK(errorOf([] { sycl::exception(errc::event).get_context(); }) == errc::invalid);
}

TEST_CASE("a property list keeps values") {
  namespace property = sycl::property::buffer;
  std::mutex mutex;
  sycl::context context;
  sycl::property_list list{property::use_mutex(mutex), sycl::no_init,
                           property::context_bound(context)};
  CHECK(list.has_property<sycl::property::no_init>());
  CHECK(list.get_property<property::use_mutex>().get_mutex_ptr() == &mutex);
  CHECK((list.get_property<property::context_bound>().get_context() == context));
  CHECK(errorOf([&] { list.get_property<property::use_host_ptr>(); }) == errc::invalid);
}

TEST_CASE("allocations are aligned and known to their context") {
  using sycl::usm::alloc;
  sycl::queue queue;
  sycl::context context = queue.get_context();
  for (alloc kind : {alloc::device, alloc::host, alloc::shared}) {
    int *numbers = sycl::aligned_alloc<int>(4096, 10, queue, kind);
    CHECK(isAligned(numbers, 4096));
    CHECK(sycl::get_pointer_type(numbers + 9, context) == kind);
    CHECK(sycl::get_pointer_type(numbers + 10, context) == alloc::unknown);
    CHECK(sycl::get_pointer_type(numbers, sycl::context()) == alloc::unknown);
    if (kind != alloc::host)
      CHECK((sycl::get_pointer_device(numbers, context) == queue.get_device()));
    CHECK(errorOf([&] { sycl::free(numbers + 1, queue); }) == errc::invalid);
    sycl::free(numbers, queue);
    CHECK(errorOf([&] { sycl::get_pointer_device(numbers, context); }) == errc::invalid);

    CHECK(sycl::malloc(0, queue, kind) == nullptr);
    CHECK(sycl::malloc(size_t(1) << 60, queue, kind) == nullptr);
    CHECK(sycl::malloc<double>(SIZE_MAX / sizeof(double) + 2, queue, kind) == nullptr);
    CHECK(sycl::aligned_alloc(24, 100, queue, kind) == nullptr);
  }
}

TEST_CASE("a kernel works on a vector in shared memory") {
  sycl::queue queue;
  std::vector<int, sycl::usm_allocator<int, sycl::usm::alloc::shared, 512>> numbers(100, 3, queue);
  int *data = numbers.data();
  CHECK(isAligned(data, 512));
  queue.parallel_for(numbers.size(), [=](auto &i) { data[i] *= 7; }).wait();
  CHECK(std::count(numbers.begin(), numbers.end(), 21) == 100);
}
