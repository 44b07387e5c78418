// The accessors of sampled and unsampled images.
#pragma once

#include <sycl/detail/buffer_accessor.hpp>
#include <sycl/detail/image_memory.hpp>

#include <functional>
#include <type_traits>

namespace sycl {

enum class image_target { device, host_task };

template <int Dimensions, typename AllocatorT> class sampled_image;
template <int Dimensions, typename AllocatorT> class unsampled_image;

namespace detail {

template <typename DataT, int Dimensions, access_mode Mode, bool IsSampled>
class image_accessor : public image_accessor_base {
  using color = std::remove_const_t<DataT>;
  using channel = widened<element_t<color>>;
  using number = std::conditional_t<IsSampled, float, int>;
  using point = std::conditional_t<Dimensions == 1, number, vec<number, Dimensions == 2 ? 2 : 4>>;
  static_assert(__is_same(color, vec<element_t<color>, 4>) && sizeof(channel) == 4,
                "an image is accessed as int4, uint4, float4 or half4");
  static_assert(!std::is_const_v<DataT> || Mode == access_mode::read,
                "an accessor to const elements must have access_mode::read");

public:
  using value_type = std::conditional_t<Mode == access_mode::read, const DataT, DataT>;
  using reference = value_type &;
  using const_reference = const DataT &;

  template <typename CoordT, access_mode M = Mode,
            std::enable_if_t<M != access_mode::write, int> = 0>
  color read(const CoordT &coordinates) const noexcept {
    const vec<number, shape<point>::size> at = checked(coordinates);
    if constexpr (IsSampled)
      return view().sample(&at[0]).template convert<element_t<color>>();
    else
      return view().read(&at[0]).template convert<element_t<color>>();
  }

  template <typename CoordT, access_mode M = Mode,
            std::enable_if_t<M != access_mode::read, int> = 0>
  void write(const CoordT &coordinates, const DataT &value) const {
    const vec<number, shape<point>::size> at = checked(coordinates);
    view().write(&at[0], value.template convert<channel>());
  }

protected:
  image_accessor(const image_memory &image, handler *group, image_target where,
                 const property_list &properties)
      : image_accessor_base(image, group,
                            !group                          ? target::host_buffer
                            : where == image_target::device ? target::device
                                                            : target::host_task,
                            Mode,
                            is_float<channel>           ? color_kind::floating
                            : std::is_signed_v<channel> ? color_kind::signed_integer
                                                        : color_kind::unsigned_integer,
                            properties) {}
  explicit image_accessor(const image_accessor_base &other) : image_accessor_base(other) {}

private:
  template <typename CoordT> static point checked(const CoordT &coordinates) {
    static_assert(shape<CoordT>::size == shape<point>::size &&
                      is_float<element_t<CoordT>> == IsSampled,
                  "coordinates are float, float2 or float4 for a sampled image, and int, int2 or "
                  "int4 for an unsampled one");
    return static_cast<point>(coordinates);
  }
  image_view<channel, Dimensions> view() const { return {global_memory(), m_layout}; }
};

template <typename From, typename To>
using if_only_const_differs = std::enable_if_t<std::is_same_v<const From, const To>, int>;

} // namespace detail

template <typename DataT, int Dimensions, access_mode AccessMode,
          image_target AccessTarget = image_target::device>
class unsampled_image_accessor
    : public detail::image_accessor<DataT, Dimensions, AccessMode, false> {
  using base = detail::image_accessor<DataT, Dimensions, AccessMode, false>;

public:
  template <typename AllocatorT>
  unsampled_image_accessor(unsampled_image<Dimensions, AllocatorT> &image, handler &group,
                           const property_list &properties = {})
      : base(image, &group, AccessTarget, properties) {}
  template <typename T, detail::if_only_const_differs<T, DataT> = 0>
  unsampled_image_accessor(
      const unsampled_image_accessor<T, Dimensions, AccessMode, AccessTarget> &other)
      : base(other) {}
};

template <typename DataT, int Dimensions = 1, access_mode AccessMode = detail::default_mode<DataT>>
class host_unsampled_image_accessor
    : public detail::image_accessor<DataT, Dimensions, AccessMode, false> {
  using base = detail::image_accessor<DataT, Dimensions, AccessMode, false>;

public:
  template <typename AllocatorT>
  host_unsampled_image_accessor(unsampled_image<Dimensions, AllocatorT> &image,
                                const property_list &properties = {})
      : base(image, nullptr, {}, properties) {}
  template <typename T, detail::if_only_const_differs<T, DataT> = 0>
  host_unsampled_image_accessor(
      const host_unsampled_image_accessor<T, Dimensions, AccessMode> &other)
      : base(other) {}
};

template <typename DataT, int Dimensions, image_target AccessTarget = image_target::device>
class sampled_image_accessor
    : public detail::image_accessor<DataT, Dimensions, access_mode::read, true> {
  using base = detail::image_accessor<DataT, Dimensions, access_mode::read, true>;

public:
  template <typename AllocatorT>
  sampled_image_accessor(sampled_image<Dimensions, AllocatorT> &image, handler &group,
                         const property_list &properties = {})
      : base(image, &group, AccessTarget, properties) {}
  template <typename T, detail::if_only_const_differs<T, DataT> = 0>
  sampled_image_accessor(const sampled_image_accessor<T, Dimensions, AccessTarget> &other)
      : base(other) {}
};

template <typename DataT, int Dimensions>
class host_sampled_image_accessor
    : public detail::image_accessor<DataT, Dimensions, access_mode::read, true> {
  using base = detail::image_accessor<DataT, Dimensions, access_mode::read, true>;

public:
  template <typename AllocatorT>
  host_sampled_image_accessor(sampled_image<Dimensions, AllocatorT> &image,
                              const property_list &properties = {})
      : base(image, nullptr, {}, properties) {}
  template <typename T, detail::if_only_const_differs<T, DataT> = 0>
  host_sampled_image_accessor(const host_sampled_image_accessor<T, Dimensions> &other)
      : base(other) {}
};

} // namespace sycl

template <typename T, int Dimensions, sycl::access_mode Mode, sycl::image_target Target>
struct std::hash<sycl::unsampled_image_accessor<T, Dimensions, Mode, Target>>
    : sycl::detail::image_accessor_hash {};
template <typename T, int Dimensions, sycl::access_mode Mode>
struct std::hash<sycl::host_unsampled_image_accessor<T, Dimensions, Mode>>
    : sycl::detail::image_accessor_hash {};
template <typename T, int Dimensions, sycl::image_target Target>
struct std::hash<sycl::sampled_image_accessor<T, Dimensions, Target>>
    : sycl::detail::image_accessor_hash {};
template <typename T, int Dimensions>
struct std::hash<sycl::host_sampled_image_accessor<T, Dimensions>>
    : sycl::detail::image_accessor_hash {};
