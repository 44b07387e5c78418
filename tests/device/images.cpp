// Images: the bytes of each format, the sampler's formulas, and the order of their commands.
#include "tests/support/error_of.hpp"
#include "tests/support/kernel_checks.hpp"

using namespace dpcxx::test;
using sycl::access_mode;
using sycl::addressing_mode;
using sycl::filtering_mode;
using sycl::float4;
using sycl::image_format;
using sycl::range;

namespace {

template <typename T> std::vector<double> valuesOf(const sycl::vec<T, 4> &color) {
  return {double(color[0]), double(color[1]), double(color[2]), double(color[3])};
}

/// A kernel writes `color` to the second pixel, and the next reads it.
template <typename Color> Color writeAndRead(void *pixels, image_format format, Color color) {
  sycl::queue queue;
  const auto result = sharedArray<Color>(queue, 1);
  sycl::unsampled_image<1> image(pixels, format, range(2));
  queue.submit([&](sycl::handler &group) {
    const auto out = image.get_access<Color, access_mode::write>(group);
    group.single_task([=] { out.write(1, color); });
  });
  queue.submit([&](sycl::handler &group) {
    const auto in = image.get_access<const Color>(group);
    group.single_task([=, result = result.get()] { *result = in.read(1); });
  });
  queue.wait();
  return result[0];
}

template <typename Channel, typename Color>
void checkFormat(image_format format, Color written, std::array<Channel, 4> stored, Color read) {
  CAPTURE(int(format));
  std::array<Channel, 4> pixels[2] = {};
  CHECK(valuesOf(writeAndRead(pixels, format, written)) == valuesOf(read));
  CHECK(pixels[0] == std::array<Channel, 4>{});
  CHECK(pixels[1] == stored);
}

/// The first channel at each point, as a kernel samples it. The host must agree.
template <int Dimensions, typename Point>
std::vector<float> sample(sycl::sampled_image<Dimensions> image, const std::vector<Point> &points) {
  std::vector<float> results(points.size());
  {
    sycl::buffer input(points);
    sycl::buffer output(results);
    sycl::queue().submit([&](sycl::handler &group) {
      const sycl::sampled_image_accessor<float4, Dimensions> pixels(image, group);
      const sycl::accessor in(input, group, sycl::read_only);
      const sycl::accessor out(output, group, sycl::write_only);
      group.parallel_for(points.size(), [=](sycl::id<1> i) { out[i] = pixels.read(in[i])[0]; });
    });
  }
  const auto onHost = image.template get_host_access<float4>();
  for (size_t i = 0; i < points.size(); ++i)
    CHECK(onHost.read(points[i])[0] == results[i]);
  return results;
}

using Floats = std::vector<float>;
constexpr auto Normalized = sycl::coordinate_normalization_mode::normalized,
               Unnormalized = sycl::coordinate_normalization_mode::unnormalized;

} // namespace

TEST_CASE("each format has its bytes, and saturates") {
  using enum_ = image_format;
  CHECK(sycl::device().has(sycl::aspect::image));
  CHECK(sycl::any_device_has_v<sycl::aspect::image>);
  const float4 colors(-1, 0.5f, 2, NAN);
  checkFormat<uint8_t>(enum_::r8g8b8a8_unorm, colors, {0, 128, 255, 0},
                       {0, 128 * (1.0f / 255), 1, 0});
  checkFormat<uint8_t>(enum_::b8g8r8a8_unorm, colors, {255, 128, 0, 0},
                       {0, 128 * (1.0f / 255), 1, 0});
  checkFormat<uint16_t>(enum_::r16g16b16a16_unorm, colors, {0, 32768, 65535, 0},
                        {0, 32768 * (1.0f / 65535), 1, 0});
  checkFormat<uint16_t>(enum_::r16b16g16a16_sfloat, float4(1, -2, 1e6f, 2049),
                        {0x3c00, 0xc000, 0x7c00, 0x6800}, {1, -2, INFINITY, 2048});
  checkFormat<float>(enum_::r32g32b32a32_sfloat, sycl::half4(1, -2, 0.25f, 4), {1, -2, 0.25f, 4},
                     {1, -2, 0.25f, 4});
  const sycl::int4 ints(-70000, -5, 200, INT_MAX);
  checkFormat<int8_t>(enum_::r8g8b8a8_sint, ints, {-128, -5, 127, 127}, {-128, -5, 127, 127});
  checkFormat<int16_t>(enum_::r16g16b16a16_sint, ints, {-32768, -5, 200, 32767},
                       {-32768, -5, 200, 32767});
  checkFormat<int32_t>(enum_::r32b32g32a32_sint, ints, {-70000, -5, 200, INT_MAX}, ints);
  const sycl::uint4 sizes(1, 300, 70000, UINT_MAX);
  checkFormat<uint8_t>(enum_::r8g8b8a8_uint, sizes, {1, 255, 255, 255}, {1, 255, 255, 255});
  checkFormat<uint16_t>(enum_::r16g16b16a16_uint, sizes, {1, 300, 65535, 65535},
                        {1, 300, 65535, 65535});
  checkFormat<uint32_t>(enum_::r32b32g32a32_uint, sizes, {1, 300, 70000, UINT_MAX}, sizes);
}

TEST_CASE("each addressing mode picks its pixels, with either filter") {
  const float4 row[] = {float4(8), float4(16), float4(32), float4(64)};
  const auto sampleRow = [&](addressing_mode addressing, filtering_mode filtering) {
    return sample<1>(
        {row, image_format::r32g32b32a32_sfloat, {addressing, Normalized, filtering}, 4},
        Floats{-0.375f, 0, 0.4375f, 1, 1.375f, 1e30f});
  };
  constexpr auto Nearest = filtering_mode::nearest, Linear = filtering_mode::linear;
  CHECK(sampleRow(addressing_mode::clamp, Nearest) == Floats{0, 8, 16, 0, 0, 0});
  CHECK(sampleRow(addressing_mode::clamp, Linear) == Floats{0, 4, 20, 32, 0, 0});
  CHECK(sampleRow(addressing_mode::clamp_to_edge, Nearest) == Floats{8, 8, 16, 64, 64, 64});
  CHECK(sampleRow(addressing_mode::clamp_to_edge, Linear) == Floats{8, 8, 20, 64, 64, 64});
  CHECK(sampleRow(addressing_mode::repeat, Nearest) == Floats{32, 8, 16, 8, 16, 8});
  CHECK(sampleRow(addressing_mode::repeat, Linear) == Floats{32, 36, 20, 36, 16, 36});
  CHECK(sampleRow(addressing_mode::mirrored_repeat, Nearest) == Floats{16, 8, 16, 64, 32, 8});
  CHECK(sampleRow(addressing_mode::mirrored_repeat, Linear) == Floats{16, 8, 20, 64, 32, 8});
}

TEST_CASE("linear filtering spans three dimensions, of which the first is the fastest") {
  // Rows of 2 in a pitch of 3, and 3 rows in a pitch of 10 pixels.
  std::vector<float4> pixels(10 * 3 + 3 * 2 + 2, float4(NAN));
  for (int z = 0; z < 4; ++z)
    for (int y = 0; y < 3; ++y)
      for (int x = 0; x < 2; ++x)
        pixels[10 * z + 3 * y + x] = float(x + 16 * y + 256 * z);
  const sycl::sampled_image image(pixels.data(), image_format::r32g32b32a32_sfloat,
                                  {addressing_mode::none, Unnormalized, filtering_mode::linear},
                                  range(2, 3, 4), range(48, 160));
  CHECK(image.get_range() == range(2, 3, 4));
  CHECK(image.get_pitch() == range(48, 160));
  CHECK(image.size() == 24);
  CHECK(image.byte_size() == 640);
  CHECK(sample(image, std::vector<float4>{{0.75f, 2, 1.25f, 0}, {1.5f, 2.5f, 3.5f, 0}}) ==
        Floats{0.25f + 24 + 192, 1 + 32 + 768});
}

TEST_CASE("commands on an image run in order, and its padding keeps its bytes") {
  sycl::queue queue;
  std::vector<uint32_t> memory(3 * 2, 0x07070707);
  const auto copy = std::make_shared<std::array<uint32_t, 5>>();
  {
    sycl::unsampled_image<2> image(memory.data(), image_format::r8g8b8a8_uint, {2, 2}, range(12));
    image.set_final_data(std::weak_ptr(copy));
    queue.submit([&](sycl::handler &group) {
      const auto out = image.get_access<sycl::uint4, access_mode::write>(group, sycl::no_init);
      CHECK(out.has_property<sycl::property::no_init>());
      group.parallel_for(range(3, 3), [=](sycl::id<2> i) {
        out.write(sycl::int2(i[0], i[1]), {i[0], i[1], 0, 1});
      });
    });
    queue.submit([&](sycl::handler &group) {
      const auto pixels =
          image.get_access<sycl::uint4, access_mode::read_write, sycl::image_target::host_task>(
              group);
      group.host_task([=] { pixels.write(sycl::int2(0, 0), pixels.read(sycl::int2(1, 0)) + 1); });
    });
    CHECK(valuesOf(image.get_host_access<const sycl::uint4>().read(sycl::int2(0, 1))) ==
          std::vector<double>{0, 1, 0, 1});
  }
  CHECK(*copy ==
        std::array<uint32_t, 5>{0x02010102, 0x01000001, 0x07070707, 0x01000100, 0x01000101});
}

TEST_CASE("an image refuses a wrong pitch, and an accessor of the wrong kind of number") {
  const auto withPitch = [](size_t pitch) {
    return errorOf(
        [=] { sycl::unsampled_image<2>(image_format::r8g8b8a8_sint, {3, 2}, range(pitch)); });
  };
  CHECK(withPitch(8) == sycl::errc::invalid);
  CHECK(withPitch(13) == sycl::errc::invalid);
  sycl::unsampled_image<1> image(image_format::r8g8b8a8_sint, 1,
                                 sycl::property::image::context_bound(sycl::context()));
  CHECK(image.has_property<sycl::property::image::context_bound>());
  CHECK(errorOf([&] { image.get_host_access<float4>(); }) == sycl::errc::invalid);
}
