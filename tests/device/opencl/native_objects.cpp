// Needs an OpenCL loader and a device that compiles OpenCL C.
#include <doctest/doctest.h>
#include <sycl/backend/opencl.hpp>

#include "tests/support/error_of.hpp"

#include <future>
#include <numeric>
#include <vector>

using dpcxx::test::errorOf;
using sycl::errc;
using Numbers = std::vector<int>;

namespace {

constexpr auto OpenCl = sycl::backend::opencl;
constexpr auto Executable = sycl::bundle_state::executable;

const char *source = R"(
kernel void add(global int *data, int amount) { data[get_global_id(0)] += amount; }
kernel void reverse_rows(global int *data, local int *row) {
  size_t x = get_local_id(0), width = get_local_size(0), at = get_global_id(1) * width + x;
  row[x] = data[at];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[at] = row[width - 1 - x];
})";

sycl::device deviceOf(sycl::backend backend) {
  return sycl::device(
      [=](const sycl::device &each) { return each.get_backend() == backend ? 1 : -1; });
}

/// A context that OpenCL made, not the runtime. The runtime keeps it, so all tests share one.
struct Foreign {
  static inline const sycl::device device = deviceOf(OpenCl);
  static inline cl_device_id id = sycl::get_native<OpenCl>(device);
  static inline cl_context native = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);

  sycl::context context = sycl::make_context<OpenCl>(native);
  sycl::queue queue{context, device};

  static cl_command_queue nativeQueue(cl_queue_properties flags = 0) {
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, flags, 0};
    return clCreateCommandQueueWithProperties(native, id, properties, nullptr);
  }
  static cl_mem memoryOf(Numbers numbers, cl_mem_flags flags = 0) {
    return clCreateBuffer(native, flags | CL_MEM_COPY_HOST_PTR, numbers.size() * sizeof(int),
                          numbers.data(), nullptr);
  }
  static Numbers read(cl_mem memory, size_t count) {
    Numbers numbers(count);
    cl_command_queue queue = nativeQueue();
    cl_mem readable = memoryOf(numbers);
    const size_t size = count * sizeof(int);
    clEnqueueCopyBuffer(queue, memory, readable, 0, 0, size, 0, nullptr, nullptr);
    clEnqueueReadBuffer(queue, readable, CL_TRUE, 0, size, numbers.data(), 0, nullptr, nullptr);
    clReleaseMemObject(readable);
    clReleaseCommandQueue(queue);
    return numbers;
  }
  static cl_program programOf(const char *text) {
    return clCreateProgramWithSource(native, 1, &text, nullptr, nullptr);
  }
  /// Releases every OpenCL object on the way, so the kernel has to hold its own references.
  sycl::kernel kernelNamed(const char *name) const {
    cl_program program = programOf(source);
    sycl::make_kernel_bundle<OpenCl, Executable>(program, context);
    cl_kernel handle = clCreateKernel(program, name, nullptr);
    sycl::kernel kernel = sycl::make_kernel<OpenCl>(handle, context);
    clReleaseKernel(handle);
    clReleaseProgram(program);
    return kernel;
  }
};

sycl::event twice(sycl::queue &queue, sycl::buffer<int> &buffer) {
  return queue.submit([&](sycl::handler &group) {
    const sycl::accessor data(buffer, group);
    group.parallel_for(buffer.size(), [=](size_t i) { data[i] *= 2; });
  });
}

Numbers contentsOf(sycl::buffer<int> &buffer) {
  const sycl::host_accessor data(buffer, sycl::read_only);
  return {data.begin(), data.end()};
}

cl_int statusOf(cl_event event) {
  cl_int status = CL_INVALID_EVENT;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return status;
}

} // namespace

TEST_CASE_FIXTURE(Foreign, "A context of OpenCL's has the same devices, and shares buffers") {
  CHECK(sycl::get_native<OpenCl>(context) == native);
  CHECK(context.get_devices() == std::vector{device});
  CHECK(queue.get_device() == device);
  CHECK(sycl::opencl::has_extension(device, "cl_intel_unified_shared_memory"));
  CHECK(sycl::get_kernel_bundle<Executable>(context).get_devices() == std::vector{device});

  sycl::queue ordinary(device);
  Numbers numbers = {1, 2, 3};
  sycl::buffer buffer(numbers);
  twice(ordinary, buffer);
  twice(queue, buffer);
  twice(ordinary, buffer);
  CHECK(contentsOf(buffer) == Numbers{8, 16, 24});
}

TEST_CASE_FIXTURE(Foreign, "A queue of OpenCL's keeps its properties and runs commands in order") {
  for (const cl_queue_properties flags :
       {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE}) {
    cl_command_queue handle = nativeQueue(flags);
    sycl::queue adopted = sycl::make_queue<OpenCl>(handle, context);
    clReleaseCommandQueue(handle);
    CHECK(sycl::get_native<OpenCl>(adopted) == handle);
    CHECK(adopted.is_in_order() == (flags == 0));
    CHECK(adopted.has_property<sycl::property::queue::enable_profiling>() == (flags != 0));
    Numbers numbers(1 << 16, 1);
    sycl::buffer buffer(numbers);
    for (int round = 0; round < 20; ++round)
      twice(adopted, buffer);
    CHECK(contentsOf(buffer) == Numbers(1 << 16, 1 << 20));
    CHECK(errorOf([&] { sycl::make_queue<OpenCl>(handle, sycl::context(device)); }) ==
          errc::invalid);
  }
}

TEST_CASE_FIXTURE(Foreign, "A buffer reads its memory object when that is ready, and writes back") {
  for (const cl_mem_flags flags : {0, CL_MEM_HOST_NO_ACCESS}) {
    cl_mem memory = memoryOf({0, 0, 0}, flags), later = memoryOf({1, 2, 3});
    cl_event gate = clCreateUserEvent(native, nullptr), copied = nullptr;
    clEnqueueCopyBuffer(nativeQueue(), later, memory, 0, 0, 3 * sizeof(int), 1, &gate, &copied);
    {
      const sycl::event ready = sycl::make_event<OpenCl>(copied, context);
      CHECK(sycl::get_native<OpenCl>(ready) == std::vector{copied});
      sycl::buffer buffer = sycl::make_buffer<OpenCl, int>(memory, context, ready);
      CHECK(buffer.size() == 3);
      twice(queue, buffer);
      clSetUserEventStatus(gate, CL_COMPLETE);
    }
    CHECK(read(memory, 3) == Numbers{2, 4, 6});
  }
}

TEST_CASE_FIXTURE(Foreign, "A buffer's memory object is a view of its current contents") {
  sycl::buffer<int> buffer(2);
  CHECK(sycl::get_native<OpenCl>(buffer).empty());
  queue.submit([&](sycl::handler &group) { group.fill(sycl::accessor(buffer, group), 5); });
  sycl::host_accessor{buffer}[1] = 6;
  cl_mem view = sycl::get_native<OpenCl>(buffer).at(0);
  CHECK(read(view, 2) == Numbers{5, 6});
  const int nine = 9;
  clEnqueueWriteBuffer(nativeQueue(), view, CL_TRUE, 0, sizeof nine, &nine, 0, nullptr, nullptr);
  clReleaseMemObject(view);
  CHECK(contentsOf(buffer) == Numbers{9, 6});
}

TEST_CASE_FIXTURE(Foreign, "Events are native whether they are waiting, running or complete") {
  std::promise<void> release;
  sycl::buffer<int> buffer(1);
  const sycl::event task = queue.submit([&](sycl::handler &group) {
    const sycl::accessor data(buffer, group, sycl::write_only_host_task);
    group.host_task([&, data] {
      release.get_future().wait();
      data[0] = 4;
    });
  });
  const sycl::event kernel = twice(queue, buffer);
  cl_event waiting = sycl::get_native<OpenCl>(kernel).at(0);
  CHECK(statusOf(waiting) > CL_COMPLETE);
  release.set_value();
  CHECK(clWaitForEvents(1, &waiting) == CL_SUCCESS);
  CHECK(statusOf(sycl::get_native<OpenCl>(task).at(0)) == CL_COMPLETE);
  cl_event running = sycl::get_native<OpenCl>(twice(queue, buffer)).at(0);
  sycl::make_event<OpenCl>({running, waiting}, context).wait();
  CHECK(statusOf(running) == CL_COMPLETE);
  CHECK(contentsOf(buffer) == Numbers{16});
}

TEST_CASE_FIXTURE(Foreign, "The failure of an OpenCL event reaches whoever waits for it") {
  cl_event handle = clCreateUserEvent(native, nullptr);
  const sycl::event before = sycl::make_event<OpenCl>(handle, context);
  clSetUserEventStatus(handle, -1);
  CHECK(errorOf([&] { sycl::make_event<OpenCl>(handle, context).wait(); }) == errc::runtime);
  CHECK(errorOf([&] { before.wait(); }) == errc::runtime);
}

TEST_CASE_FIXTURE(Foreign, "OpenCL C kernels take accessors, pointers, memory objects and values") {
  const sycl::kernel add = kernelNamed("add"), reverseRows = kernelNamed("reverse_rows");
  CHECK(add.get_info<sycl::info::kernel::num_args>() == 2);
  CHECK(add.get_info<sycl::info::kernel_device_specific::work_group_size>(device) > 0);
  CHECK_FALSE(add.get_kernel_bundle().empty());

  // A driver that works in the host's memory may copy what is not aligned, as this is not.
  Numbers numbers(7);
  std::iota(numbers.begin(), numbers.end(), 0);
  {
    sycl::buffer buffer(&numbers[1], sycl::range(6));
    queue.submit([&](sycl::handler &group) {
      group.set_args(sycl::accessor(buffer, group), sycl::local_accessor<int>(3, group));
      group.parallel_for(sycl::nd_range<2>({2, 3}, {1, 3}), reverseRows);
    });
    queue.submit([&](sycl::handler &group) {
      group.parallel_for(5, add);
      group.set_args(sycl::accessor(buffer, group), 10);
    });
  }
  CHECK(numbers == Numbers{0, 13, 12, 11, 16, 15, 4});

  const auto addOnce = [&](auto data) {
    queue.submit([&](sycl::handler &group) {
      group.set_args(data, 3);
      group.single_task(add);
    });
    queue.wait();
  };
  int *shared = sycl::malloc_shared<int>(1, queue);
  *shared = 1;
  addOnce(shared);
  CHECK(*shared == 4);
  sycl::free(shared, queue);
  cl_mem memory = memoryOf({1, 1});
  addOnce(memory);
  CHECK(read(memory, 2) == Numbers{4, 1});
}

TEST_CASE_FIXTURE(Foreign,
                  "Dynamic parameters change the arguments of an OpenCL kernel in a graph") {
  namespace ext = sycl::ext::oneapi::experimental;
  const sycl::kernel add = kernelNamed("add");
  const Numbers zeros(2);
  sycl::buffer<int> first(zeros.begin(), zeros.end()), second(zeros.begin(), zeros.end());
  ext::command_graph graph(queue, ext::property::graph::assume_buffer_outlives_graph());
  ext::dynamic_parameter data(graph, first.get_access());
  ext::dynamic_parameter amount(graph, 1);
  ext::node node = graph.add([&](sycl::handler &group) {
    group.require(data);
    ext::parallel_for(group, sycl::range(1), add, data, amount);
  });
  auto executable = graph.finalize(ext::property::graph::updatable());
  amount.update(10);
  queue.ext_oneapi_graph(executable);
  executable.update(node);
  queue.ext_oneapi_graph(executable);
  data.update(second.get_access());
  node.update_range(sycl::range(2));
  executable.update(node);
  queue.ext_oneapi_graph(executable).wait();
  CHECK(contentsOf(first) == Numbers{11, 0});
  CHECK(contentsOf(second) == Numbers{10, 10});
}

TEST_CASE_FIXTURE(Foreign, "Each misuse of an OpenCL kernel or program throws its error code") {
  const sycl::kernel add = kernelNamed("add");
  const auto launch = [&](sycl::queue target, size_t local, const auto &...arguments) {
    return errorOf([&] {
      target.submit([&](sycl::handler &group) {
        group.set_args(arguments...);
        group.parallel_for(sycl::nd_range<1>(4, local), add);
      });
    });
  };
  cl_mem memory = memoryOf(Numbers(4));
  CHECK(launch(queue, 2, memory) == errc::kernel_argument);
  CHECK(launch(queue, 2, memory, 1, 2) == errc::kernel_argument);
  CHECK(launch(queue, 2, memory, 1.0) == errc::kernel_argument);
  CHECK(launch(queue, 3, memory, 1) == errc::nd_range);
  CHECK(launch(sycl::queue(device), 2, memory, 1) == errc::kernel_not_supported);
  CHECK(launch(queue, 2, memory, 1) == errc::success);
  queue.wait();

  const auto bundle = [&](cl_program program, const sycl::context &owner) {
    return errorOf([&] { sycl::make_kernel_bundle<OpenCl, Executable>(program, owner); });
  };
  CHECK(bundle(programOf("not OpenCL C"), context) == errc::invalid);
  CHECK(bundle(nullptr, context) == errc::invalid);
  CHECK(bundle(programOf(source), sycl::context(deviceOf(sycl::backend::ext_oneapi_native_cpu))) ==
        errc::backend_mismatch);
  cl_program compiled = programOf(source);
  clCompileProgram(compiled, 1, &id, "", 0, nullptr, nullptr, nullptr, nullptr);
  const auto linked = sycl::make_kernel_bundle<OpenCl, Executable>(compiled, context);
  CHECK(clCreateKernel(sycl::get_native<OpenCl>(linked).at(0), "add", nullptr) != nullptr);
}

TEST_CASE_FIXTURE(Foreign, "A bundle of programs has any state, and links them") {
  using sycl::bundle_state;
  cl_program caller = programOf("int one(void); kernel void set(global int *x) { *x = one(); }");
  cl_program callee = programOf("int one(void) { return 1; }");
  const auto input = sycl::make_kernel_bundle<OpenCl, bundle_state::input>(caller, context);
  CHECK(sycl::opencl::get_reference_count(caller) == 2);
  const auto object =
      sycl::opencl::create_bundle<bundle_state::object>(context, {device}, {callee});
  CHECK(errorOf([&] { sycl::make_kernel_bundle<OpenCl, bundle_state::input>(callee, context); }) ==
        errc::invalid);
  const auto programs = sycl::get_native<OpenCl>(sycl::link({sycl::compile(input), object}));
  REQUIRE(programs.size() == 1);
  cl_kernel set = clCreateKernel(programs[0], "set", nullptr);
  CHECK(sycl::get_native<OpenCl>(sycl::opencl::create_bundle(context, {device}, {set})) ==
        programs);

  cl_mem memory = memoryOf({0});
  queue.submit([&](sycl::handler &group) {
    group.set_args(memory);
    group.single_task(sycl::make_kernel<OpenCl>(set, context));
  });
  queue.wait();
  CHECK(read(memory, 1) == Numbers{1});

  try {
    sycl::opencl::create_bundle<Executable>(context, {device}, {programOf("not OpenCL C")});
    FAIL("it was built");
  } catch (sycl::exception &error) {
    CHECK(error.code() == errc::build);
    CHECK(sycl::opencl::get_error_code(error) == CL_BUILD_PROGRAM_FAILURE);
  }
}

TEST_CASE_FIXTURE(Foreign, "An image that is made from OpenCL's has its pixels, and writes back") {
  Numbers pixels(3 * 2 * 4);
  std::iota(pixels.begin(), pixels.end(), 0);
  const cl_image_format format = {CL_RGBA, CL_SIGNED_INT32};
  cl_image_desc shape = {};
  shape.image_type = CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = 3;
  shape.image_height = 2;
  cl_mem memory =
      clCreateImage(native, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels.data(), nullptr);
  CHECK(errorOf([&] { sycl::make_unsampled_image<OpenCl, 3>(memory, context); }) == errc::invalid);
  {
    auto image = sycl::make_unsampled_image<OpenCl, 2>(memory, context);
    CHECK(image.get_range() == sycl::range(3, 2));
    const auto access = image.get_host_access<sycl::int4>();
    access.write(sycl::int2(2, 0), access.read(sycl::int2(1, 1)) * 2);
  }
  auto sampled = sycl::make_sampled_image<OpenCl, 2>(
      memory, context,
      {sycl::addressing_mode::clamp_to_edge, sycl::coordinate_normalization_mode::normalized,
       sycl::filtering_mode::nearest});
  CHECK(sampled.get_host_access<sycl::int4>().read(sycl::float2(1, 0))[1] == 34);
}

TEST_CASE_FIXTURE(Foreign, "An image gives OpenCL a view of its pixels, between its commands") {
  // Three pixels in each of two rows, which have room for four.
  std::vector<sycl::int4> pixels(8, sycl::int4(-1));
  const size_t corner[] = {2, 1, 0}, one[] = {1, 1, 1};
  const sycl::int4 filling(5, 6, 7, 8);
  sycl::int4 seenByTask, seenAfter;
  {
    sycl::unsampled_image<2> image(pixels.data(), sycl::image_format::r32b32g32a32_sint, {3, 2},
                                   sycl::range<1>(4 * sizeof(sycl::int4)));
    CHECK(sycl::get_native<OpenCl>(image).empty());
    using Accessor = sycl::unsampled_image_accessor<sycl::int4, 2, sycl::access_mode::read_write>;
    const auto addOne = [&](sycl::handler &group) {
      const Accessor access(image, group);
      group.single_task([=] { access.write(sycl::int2(2, 1), access.read(sycl::int2(2, 1)) + 1); });
    };
    queue.submit(addOne);
    queue.submit([&](sycl::handler &group) {
      const Accessor access(image, group);
      group.host_task([&, access](sycl::interop_handle task) {
        cl_mem memory = task.get_native_mem<OpenCl>(access).at(0);
        cl_command_queue commands = task.get_native_queue<OpenCl>();
        clEnqueueReadImage(commands, memory, CL_TRUE, corner, one, 0, 0, &seenByTask, 0, nullptr,
                           nullptr);
        clEnqueueWriteImage(commands, memory, CL_FALSE, corner, one, 0, 0, &filling, 0, nullptr,
                            nullptr);
      });
    });
    queue.submit(addOne);

    cl_mem memory = sycl::get_native<OpenCl>(image).at(0);
    cl_command_queue commands = nativeQueue();
    clEnqueueReadImage(commands, memory, CL_TRUE, corner, one, 0, 0, &seenAfter, 0, nullptr,
                       nullptr);
    clReleaseCommandQueue(commands);
    clReleaseMemObject(memory);
  }
  CHECK(seenByTask[3] == 0);
  CHECK(seenAfter[3] == 9);
  CHECK(pixels[6][0] == 6);
  CHECK(pixels[5][0] == -1);
}

TEST_CASE_FIXTURE(Foreign, "In a kernel, the native object of an accessor is a pointer") {
  Numbers numbers = {3, 4}, result = {0};
  {
    sycl::buffer input(numbers), output(result);
    queue.submit([&](sycl::handler &group) {
      const sycl::accessor from(input, group, sycl::read_only);
      const sycl::accessor to(output, group);
      const sycl::local_accessor<int> scratch(1, group);
      group.parallel_for(sycl::nd_range<1>(1, 1), [=](sycl::nd_item<1>) {
        *sycl::get_native<OpenCl>(scratch) = sycl::get_native<OpenCl>(from)[1];
        *sycl::get_native<OpenCl>(to) = scratch[0];
      });
    });
  }
  CHECK(result[0] == 4);
}
