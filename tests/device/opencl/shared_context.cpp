// The devices of a platform work in one native context. The suite "two devices" needs such a
// platform, which PoCL is with POCL_DEVICES="cpu cpu".
#include <doctest/doctest.h>
#include <sycl/backend/opencl.hpp>

#include <CL/cl_ext.h>

#include <vector>

namespace {

constexpr auto OpenCl = sycl::backend::opencl;

sycl::platform openClPlatform() {
  return sycl::device(
             [](const sycl::device &each) { return each.get_backend() == OpenCl ? 1 : -1; })
      .get_platform();
}

/// The platform's default context, and one that OpenCL made for the same devices.
std::vector<sycl::context> contextsOfTwo() {
  const std::vector<sycl::device> devices = openClPlatform().get_devices();
  REQUIRE(devices.size() == 2);
  const cl_device_id ids[] = {sycl::get_native<OpenCl>(devices[0]),
                              sycl::get_native<OpenCl>(devices[1])};
  cl_context native = clCreateContext(nullptr, 2, ids, nullptr, nullptr, nullptr);
  const sycl::context foreign = sycl::make_context<OpenCl>(native);
  clReleaseContext(native);
  return {openClPlatform().khr_get_default_context(), foreign};
}

/// Whether the driver has the allocation in the queue's native context.
bool isKnown(const void *address, const sycl::queue &queue) {
  const auto describe =
      reinterpret_cast<clGetMemAllocInfoINTEL_fn>(clGetExtensionFunctionAddressForPlatform(
          sycl::get_native<OpenCl>(openClPlatform()), "clGetMemAllocInfoINTEL"));
  cl_command_queue native = sycl::get_native<OpenCl>(queue);
  cl_context context = nullptr;
  clGetCommandQueueInfo(native, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr);
  cl_unified_shared_memory_type_intel type = CL_MEM_TYPE_UNKNOWN_INTEL;
  describe(context, address, CL_MEM_ALLOC_TYPE_INTEL, sizeof(type), &type, nullptr);
  clReleaseCommandQueue(native);
  return type > CL_MEM_TYPE_UNKNOWN_INTEL;
}

} // namespace

TEST_CASE("a platform's native context has the devices that SYCL lists") {
  const sycl::context context = openClPlatform().khr_get_default_context();
  cl_context native = sycl::get_native<OpenCl>(context);
  CHECK(sycl::make_context<OpenCl>(native).get_devices() == context.get_devices());
  clReleaseContext(native);
}

TEST_CASE("USM is valid on each device of its context" * doctest::test_suite("two devices")) {
  using sycl::usm::alloc;
  for (const sycl::context &context : contextsOfTwo())
    for (const auto kind : {alloc::host, alloc::shared, alloc::device}) {
      sycl::queue first(context, context.get_devices()[0]),
          second(context, context.get_devices()[1]);
      int *const number = sycl::malloc<int>(1, first, kind);
      CHECK(isKnown(number, second));
      const sycl::event filled = second.fill(number, 20, 1);
      sycl::event last = first.single_task(filled, [=] { *number += 1; });
      if (kind == alloc::host)
        last = second.single_task(last, [=] { *number *= 2; });
      int result = 0;
      second.copy(number, &result, 1, last).wait();
      CHECK(result == (kind == alloc::host ? 42 : 21));
      sycl::free(number, second);
    }
}

TEST_CASE("freed memory outlasts another device's commands" * doctest::test_suite("two devices")) {
  for (const sycl::context &context : contextsOfTwo()) {
    sycl::queue first(context, context.get_devices()[0]), second(context, context.get_devices()[1]);
    cl_context nativeContext = sycl::get_native<OpenCl>(context);
    cl_command_queue held = sycl::get_native<OpenCl>(second);
    cl_event gate = clCreateUserEvent(nativeContext, nullptr);
    REQUIRE(clEnqueueBarrierWithWaitList(held, 1, &gate, nullptr) == CL_SUCCESS);

    int *const number = sycl::malloc_host<int>(1, first);
    *number = 7;
    int result = 0;
    second.copy(number, &result, 1);
    sycl::free(number, first);
    CHECK(isKnown(number, first));
    clSetUserEventStatus(gate, CL_COMPLETE);
    second.wait();
    CHECK(result == 7);
    CHECK_FALSE(isKnown(number, first));

    clReleaseEvent(gate);
    clReleaseCommandQueue(held);
    clReleaseContext(nativeContext);
  }
}
