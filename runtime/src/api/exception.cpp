#include "runtime/src/errors.hpp"
#include "runtime/src/platform/platform_model.hpp"

#include <sycl/exception.hpp>

#include <iterator>

namespace sycl {
namespace {

class Category : public std::error_category {
  const char *name() const noexcept override { return "sycl"; }
  std::string message(int value) const override {
    static constexpr const char *Messages[] = {"success",
                                               "runtime error",
                                               "kernel error",
                                               "invalid accessor",
                                               "invalid nd-range",
                                               "event error",
                                               "invalid kernel argument",
                                               "device code failed to build",
                                               "invalid use of the SYCL interface",
                                               "memory allocation failed",
                                               "platform error",
                                               "profiling error",
                                               "feature not supported",
                                               "kernel not supported",
                                               "back end mismatch"};
    return size_t(value) < std::size(Messages) ? Messages[value] : "unknown SYCL error";
  }
};

} // namespace

const std::error_category &sycl_category() noexcept {
  static const Category &category = *new Category;
  return category;
}

std::error_code make_error_code(errc code) noexcept { return {int(code), sycl_category()}; }

exception::exception(std::error_code code, const char *what)
    : m_code(code), m_message(what ? what : code.message()) {}
exception::exception(std::error_code code) : exception(code, nullptr) {}
exception::exception(int value, const std::error_category &category, const char *what)
    : exception({value, category}, what) {}
exception::exception(int value, const std::error_category &category)
    : exception(std::error_code(value, category)) {}

exception::exception(const context &origin, std::error_code code, const char *what)
    : exception(code, what) {
  m_context = detail::shared_state(origin);
}
exception::exception(const context &origin, std::error_code code)
    : exception(origin, code, nullptr) {}
exception::exception(const context &origin, int value, const std::error_category &category,
                     const char *what)
    : exception(origin, {value, category}, what) {}
exception::exception(const context &origin, int value, const std::error_category &category)
    : exception(origin, std::error_code(value, category)) {}

const char *exception::what() const noexcept { return m_message.what(); }
bool exception::has_context() const noexcept { return m_context != nullptr; }

context exception::get_context() const {
  if (!has_context())
    dpcxx::runtime::fail(errc::invalid, "the exception has no context");
  return {detail::from_state, m_context};
}

void detail::throw_exception(errc code, const char *message) { throw exception(code, message); }

} // namespace sycl
