#pragma once

#include <sycl/detail/builtins.hpp>
#include <sycl/specialization_id.hpp>

namespace sycl {

class kernel_handler {
public:
  template <auto &Id> detail::specialization_value_t<Id> get_specialization_constant() const {
    using T = detail::specialization_value_t<Id>;
#ifdef __SYCL_DEVICE_ONLY__
    // The type need not have a default constructor.
    alignas(T) unsigned char value[sizeof(T)];
    __dpcxx_read_specialization_constant(&Id, value, sizeof(T));
    return *reinterpret_cast<const T *>(value);
#else
    return *reinterpret_cast<const T *>(&Id);
#endif
  }
};

} // namespace sycl
