#pragma once

#include <sycl/detail/forward.hpp>

#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

namespace sycl {

enum class errc : int {
  success = 0,
  runtime,
  kernel,
  accessor,
  nd_range,
  event,
  kernel_argument,
  build,
  invalid,
  memory_allocation,
  platform,
  profiling,
  feature_not_supported,
  kernel_not_supported,
  backend_mismatch
};

} // namespace sycl

template <> struct std::is_error_code_enum<sycl::errc> : std::true_type {};

namespace sycl {

const std::error_category &sycl_category() noexcept;
std::error_code make_error_code(errc) noexcept;

class exception : public virtual std::exception {
public:
  exception(std::error_code, const std::string &what);
  exception(std::error_code, const char *what);
  exception(std::error_code);
  exception(int value, const std::error_category &, const std::string &what);
  exception(int value, const std::error_category &, const char *what);
  exception(int value, const std::error_category &);
  exception(context, std::error_code, const std::string &what);
  exception(context, std::error_code, const char *what);
  exception(context, std::error_code);
  exception(context, int value, const std::error_category &, const std::string &what);
  exception(context, int value, const std::error_category &, const char *what);
  exception(context, int value, const std::error_category &);

  const std::error_code &code() const noexcept { return m_code; }
  const std::error_category &category() const noexcept { return m_code.category(); }
  const char *what() const noexcept override;
  bool has_context() const noexcept;
  context get_context() const;

private:
  std::error_code m_code;
  /// A string that is copied without throwing.
  std::runtime_error m_message;
  std::shared_ptr<void> m_context;
};

class exception_list {
public:
  using value_type = std::exception_ptr;
  using reference = value_type &;
  using const_reference = const value_type &;
  using size_type = std::size_t;
  using iterator = const value_type *;
  using const_iterator = iterator;

  exception_list() = default;
  explicit exception_list(std::vector<std::exception_ptr> &&);

  size_type size() const;
  iterator begin() const;
  iterator end() const;

private:
  std::shared_ptr<void> m_exceptions;
};

using async_handler = std::function<void(exception_list)>;

namespace detail {
/// Keeps `throw` out of headers, which must compile under -fno-exceptions.
[[noreturn]] void throw_exception(errc, const char *message);
} // namespace detail

} // namespace sycl
