#pragma once

#include <sycl/exception.hpp>

#include <string>

namespace dpcxx::runtime {

[[noreturn]] inline void fail(sycl::errc code, const std::string &message) {
  throw sycl::exception(code, message);
}

} // namespace dpcxx::runtime
