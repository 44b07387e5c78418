#pragma once

#include <sycl/exception.hpp>

#include <string>

namespace dpcxx::runtime {

[[noreturn]] inline void fail(sycl::errc code, const std::string &message) {
  throw sycl::exception(code, message);
}

[[noreturn]] inline void failToAllocate(size_t size, const std::string &purpose) {
  fail(sycl::errc::memory_allocation,
       "cannot allocate " + std::to_string(size) + " bytes for " + purpose);
}

} // namespace dpcxx::runtime
