// Registers image tables by hand, as programs and plug-ins do, and resolves them on a fake device.
#include "runtime/src/programs/prepared_kernel.hpp"

#include "runtime/abi/spirv_entry.hpp"
#include "tests/support/workspace.hpp"

#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

using namespace dpcxx::runtime;
namespace images = dpcxx::abi;
using sycl::errc;

namespace {

int liveProgramCount = 0, loadCount = 0;

struct FakeProgram : Program, Kernel {
  explicit FakeProgram(std::span<const std::byte> bytes)
      : code(reinterpret_cast<const char *>(bytes.data()), bytes.size()) {
    ++liveProgramCount;
    ++loadCount;
  }
  ~FakeProgram() override { --liveProgramCount; }
  Kernel &kernel(const images::Kernel &) override { return *this; }
  const Limits &limits() const override { return noLimits; }
  void *nativeHandle() override { return &code; }

  std::string code;
  Limits noLimits{};
};

/// An image suits it as well as the image's architecture is long.
struct FakeDevice : Device {
  const DeviceProperties &properties() const override { return described; }
  unsigned suitability(const images::Image &image) const override {
    return std::strlen(image.architecture);
  }
  std::unique_ptr<Program> load(const images::Image &, std::span<const std::byte> code,
                                std::span<const std::byte>) override {
    return std::make_unique<FakeProgram>(code);
  }
  std::unique_ptr<Stream> createStream(StreamOptions) override { return nullptr; }
  void *allocate(MemoryKind, size_t, size_t) override { return nullptr; }
  void free(MemoryKind, void *) override {}
  uint64_t now() override { return 0; }
  void *nativeHandle() override { return nullptr; }
  void *nativeContext() override { return nullptr; }

  DeviceProperties described{
      .name = "Fake", .subGroupSizes = {8}, .nativeSpecializationConstants = true};
};

DeviceState &device() {
  static FakeDevice native;
  static Platform nativePlatform;
  // Messages list the machine's devices, which these tests have no need to load.
  [[maybe_unused]] static int status = setenv("ONEAPI_DEVICE_SELECTOR", "hip:*", 1);
  static Backend backend("hip", sycl::backend::opencl, "spir64", images::SpirVFormat,
                         [] { return Discovery(); }, {});
  static PlatformState platform{nativePlatform, backend, {}, nullptr};
  static DeviceState state{native, native.described, platform, 0, 0};
  return state;
}

/// A library with one image of the kernel "work".
struct Library {
  explicit Library(std::string text, const char *architecture = "a")
      : code(std::move(text)), image{.format = images::SpirVFormat,
                                     .target = "nvptx64",
                                     .architecture = architecture,
                                     .code = reinterpret_cast<const unsigned char *>(code.data()),
                                     .codeSize = code.size(),
                                     .kernels = &kernel,
                                     .kernelCount = 1} {}
  ~Library() { close(); }

  void open() { __dpcxx_register_images_v2(&table); }
  void close() { __dpcxx_unregister_images_v2(&table); }
  /// The code that a launch from this library would run.
  std::string resolve() {
    return *static_cast<std::string *>(prepareKernel(handle, device())->kernel.nativeHandle());
  }
  std::string refusal(errc expected) {
    try {
      resolve();
    } catch (const sycl::exception &error) {
      CHECK(error.code() == expected);
      return error.what();
    }
    return "accepted";
  }

  std::string code;
  images::Kernel kernel{.symbol = "work", .name = "work", .displayName = "ns::work"};
  images::Image image;
  images::ImageTable table{images::ImageTableVersion, 1, &image, this};
  images::KernelHandle handle{"work", this, nullptr};
};

} // namespace

TEST_CASE("a library's own kernel wins over a namesake, which serves those that have none") {
  Library first("first"), second("second"), hostOnly("");
  first.open();
  second.open();
  CHECK(second.resolve() == "second");
  CHECK(first.resolve() == "first");
  second.close();
  CHECK(hostOnly.resolve() == "first");

  first.close();
  CHECK_CONTAINS(hostOnly.refusal(errc::runtime), "was never linked");
  second.open();
  CHECK(hostOnly.resolve() == "second");
}

TEST_CASE("an image is loaded once, on first use, and goes with its library") {
  for (int round = 0; round < 100; ++round) {
    Library plugIn(std::to_string(round));
    plugIn.open();
    CHECK(liveProgramCount == 0);
    CHECK(plugIn.resolve() == plugIn.code);
    CHECK(plugIn.resolve() == plugIn.code);
    CHECK(liveProgramCount == 1);
  }
}

TEST_CASE("threads that race to a first launch share one program") {
  Library library("shared");
  library.open();
  std::vector<std::jthread> threads;
  for (int count = 0; count < 8; ++count)
    threads.emplace_back([&] { CHECK(library.resolve() == "shared"); });
  threads.clear();
  CHECK(liveProgramCount == 1);
}

TEST_CASE("few specialized programs are kept, but those that are held or come back") {
  static const int id = 0;
  static const images::Variable variable{"id", &id, sizeof id};
  const images::SpecializationConstant constant{"id", &id, 0, sizeof id};
  Library library("code");
  const images::VariableTable variables{images::ImageTableVersion, 1, &variable, &library};
  library.image.specializationConstants = &constant;
  library.image.specializationConstantCount = 1;
  library.kernel.flags = images::UsesSpecializationConstants;
  library.open();
  __dpcxx_register_variables_v2(&variables);
  const auto prepare = [&](int value) {
    SpecializationValues values;
    values.set(&id, &value, sizeof value);
    return prepareKernel(library.handle, device(), &values);
  };

  const PreparedKernelPtr held = prepare(-1);
  for (int value = 1; value <= 2000; ++value)
    prepare(value);
  CHECK(liveProgramCount <= 5);
  CHECK(prepare(-1) == held);

  for (int step = 0; step < 3 * 20; ++step)
    prepare(3000 + step % 20);
  loadCount = 0;
  for (int step = 0; step < 20; ++step)
    prepare(3000 + step);
  CHECK(loadCount == 0);
  __dpcxx_unregister_variables_v2(&variables);
}

TEST_CASE("the most suitable image wins") {
  Library fair("fair", "a"), best("best", "aaa"), good("good", "aa");
  for (Library *each : {&fair, &best, &good}) {
    each->table.owner = &fair;
    each->open();
  }
  CHECK(fair.resolve() == "best");
}

TEST_CASE("a refusal says what is missing") {
  Library library("code");
  std::string expected;
  errc code = errc::kernel_not_supported;
  SUBCASE("an image") {
    library.image.architecture = "";
    expected = "holds it for nvptx64. Build with -fsycl-targets=spir64";
  }
  SUBCASE("an aspect") {
    library.kernel.requiredAspects = 1 << unsigned(images::Aspect::Fp64);
    expected = "'ns::work' needs the aspect fp64, which the device 'Fake'";
  }
  SUBCASE("a sub-group size") {
    library.kernel.requiredSubGroupSize = 32;
    expected = "sub-groups of size 32";
  }
  SUBCASE("a newer runtime") {
    library.table.version = 99;
    code = errc::runtime;
    expected = "format version 99";
  }
  library.open();
  CHECK_CONTAINS(library.refusal(code), expected);
}

TEST_CASE("a compressed image is checked as it is expanded") {
  // A zlib stream with one stored block, and its checksum.
  Library library(std::string("\x78\x01\x01\x03\x00\xfc\xff"
                              "abc"
                              "\x02\x4d\x01\x27",
                              14));
  library.image.compression = images::Compression::Zlib;
  library.open();

  library.image.uncompressedSize = uint64_t(1) << 50;
  CHECK_CONTAINS(library.refusal(errc::build), "the limit is 4 GiB");
  library.image.uncompressedSize = 4;
  CHECK_CONTAINS(library.refusal(errc::build), "is damaged");
  library.image.uncompressedSize = 3;
  library.code[8] = 'x';
  CHECK_CONTAINS(library.refusal(errc::build), "is damaged");
  library.code[8] = 'b';
  CHECK(library.resolve() == "abc");
}
