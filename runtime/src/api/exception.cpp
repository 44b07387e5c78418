#include "runtime/src/errors.hpp"
#include "runtime/src/platform/platform_model.hpp"

#include <sycl/exception.hpp>

#include <iterator>
#include <utility>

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

using Exceptions = std::vector<std::exception_ptr>;

} // namespace

const std::error_category &sycl_category() noexcept {
  static const Category &category = *new Category;
  return category;
}

std::error_code make_error_code(errc code) noexcept { return {int(code), sycl_category()}; }

exception::exception(std::error_code code, const std::string &what)
    : m_code(code), m_message(what) {}
exception::exception(std::error_code code, const char *what)
    : exception(code, what ? std::string(what) : code.message()) {}
exception::exception(std::error_code code) : exception(code, code.message()) {}
exception::exception(int value, const std::error_category &category, const std::string &what)
    : exception({value, category}, what) {}
exception::exception(int value, const std::error_category &category, const char *what)
    : exception({value, category}, what) {}
exception::exception(int value, const std::error_category &category)
    : exception(std::error_code(value, category)) {}

exception::exception(context origin, std::error_code code, const std::string &what)
    : m_code(code), m_message(what), m_context(detail::shared_state(origin)) {}
exception::exception(context origin, std::error_code code, const char *what)
    : exception(std::move(origin), code, what ? std::string(what) : code.message()) {}
exception::exception(context origin, std::error_code code)
    : exception(std::move(origin), code, code.message()) {}
exception::exception(context origin, int value, const std::error_category &category,
                     const std::string &what)
    : exception(std::move(origin), {value, category}, what) {}
exception::exception(context origin, int value, const std::error_category &category,
                     const char *what)
    : exception(std::move(origin), {value, category}, what) {}
exception::exception(context origin, int value, const std::error_category &category)
    : exception(std::move(origin), std::error_code(value, category)) {}

const char *exception::what() const noexcept { return m_message.what(); }
bool exception::has_context() const noexcept { return m_context != nullptr; }

context exception::get_context() const {
  if (!has_context())
    dpcxx::runtime::fail(errc::invalid, "the exception has no context");
  return {detail::from_state, m_context};
}

exception_list::exception_list(Exceptions &&exceptions)
    : m_exceptions(std::make_shared<Exceptions>(std::move(exceptions))) {}

size_t exception_list::size() const {
  return m_exceptions ? static_cast<Exceptions *>(m_exceptions.get())->size() : 0;
}
exception_list::iterator exception_list::begin() const {
  return m_exceptions ? static_cast<Exceptions *>(m_exceptions.get())->data() : nullptr;
}
exception_list::iterator exception_list::end() const { return begin() + size(); }

void detail::throw_exception(errc code, const char *message) { throw exception(code, message); }

} // namespace sycl
