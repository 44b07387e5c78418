#pragma once

#include <sycl/sycl.hpp>

namespace dpcxx::test {

/// The code of the `sycl::exception` that a call throws, or `success`.
template <typename Call> sycl::errc errorOf(const Call &call) {
  try {
    call();
  } catch (const sycl::exception &error) {
    return static_cast<sycl::errc>(error.code().value());
  }
  return sycl::errc::success;
}

} // namespace dpcxx::test
