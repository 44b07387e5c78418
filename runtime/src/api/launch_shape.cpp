#include <sycl/detail/kernel_launch.hpp>

namespace sycl::detail {

template <int Dimensions> static launch_shape shapeOf(const range<Dimensions> &extent) noexcept {
  launch_shape shape = {launch_kind::range, Dimensions};
  for (int axis = 0; axis < Dimensions; ++axis)
    shape.global[axis] = extent[Dimensions - 1 - axis];
  return shape;
}

template <int Dimensions> static launch_shape shapeOf(const nd_range<Dimensions> &extent) noexcept {
  launch_shape shape = shapeOf(extent.get_global_range());
  shape.kind = launch_kind::nd_range;
  for (int axis = 0; axis < Dimensions; ++axis) {
    shape.local[axis] = extent.get_local_range()[Dimensions - 1 - axis];
    shape.offset[axis] = extent.get_offset()[Dimensions - 1 - axis];
  }
  return shape;
}

launch_shape shape_of(const range<1> &extent) noexcept { return shapeOf(extent); }
launch_shape shape_of(const range<2> &extent) noexcept { return shapeOf(extent); }
launch_shape shape_of(const range<3> &extent) noexcept { return shapeOf(extent); }
launch_shape shape_of(const nd_range<1> &extent) noexcept { return shapeOf(extent); }
launch_shape shape_of(const nd_range<2> &extent) noexcept { return shapeOf(extent); }
launch_shape shape_of(const nd_range<3> &extent) noexcept { return shapeOf(extent); }

} // namespace sycl::detail
