#include <sycl/detail/counted_pointer.hpp>

namespace sycl::detail {

counted_pointer::counted_pointer(const counted_pointer &) noexcept = default;
counted_pointer &counted_pointer::operator=(const counted_pointer &) noexcept = default;
counted_pointer &counted_pointer::operator=(counted_pointer &&) noexcept = default;
counted_pointer::~counted_pointer() = default;

} // namespace sycl::detail
