#pragma once

#include <sycl/detail/forward.hpp>

#include <memory>
#include <utility>

namespace sycl::detail {

/// A `shared_ptr` that the runtime library counts. Inline, the counting would be repeated on every
/// path out of a scope, and those paths take most of the time that a SYCL call takes to optimise.
class counted_pointer : public std::shared_ptr<void> {
public:
  counted_pointer() = default;
  using shared_ptr::shared_ptr;
  counted_pointer(std::shared_ptr<void> &&other) noexcept : shared_ptr(std::move(other)) {}
  counted_pointer(counted_pointer &&) = default;
  DPCXX_API counted_pointer(const counted_pointer &) noexcept;
  DPCXX_API counted_pointer &operator=(const counted_pointer &) noexcept;
  DPCXX_API counted_pointer &operator=(counted_pointer &&) noexcept;
  DPCXX_API ~counted_pointer();
};

} // namespace sycl::detail
