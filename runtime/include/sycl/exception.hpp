#pragma once

#include <sycl/detail/forward.hpp>
#include <sycl/detail/list.hpp>

#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>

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

/// libstdc++ gives a category a `message` for each layout of `std::string`.
DPCXX_API const std::error_category &sycl_category() noexcept;
DPCXX_API std::error_code make_error_code(errc) noexcept;

class exception : public virtual std::exception {
public:
  DPCXX_API exception(std::error_code, const char *what);
  DPCXX_API exception(std::error_code);
  DPCXX_API exception(int value, const std::error_category &, const char *what);
  DPCXX_API exception(int value, const std::error_category &);
  DPCXX_API exception(const context &, std::error_code, const char *what);
  DPCXX_API exception(const context &, std::error_code);
  DPCXX_API exception(const context &, int value, const std::error_category &, const char *what);
  DPCXX_API exception(const context &, int value, const std::error_category &);

  exception(std::error_code code, const std::string &what) : exception(code, what.c_str()) {}
  exception(int value, const std::error_category &category, const std::string &what)
      : exception(value, category, what.c_str()) {}
  exception(const context &origin, std::error_code code, const std::string &what)
      : exception(origin, code, what.c_str()) {}
  exception(const context &origin, int value, const std::error_category &category,
            const std::string &what)
      : exception(origin, value, category, what.c_str()) {}

  const std::error_code &code() const noexcept { return m_code; }
  const std::error_category &category() const noexcept { return m_code.category(); }
  DPCXX_API const char *what() const noexcept override;
  DPCXX_API bool has_context() const noexcept;
  DPCXX_API context get_context() const;

private:
  friend int &native_code_of(exception &error) noexcept { return error.m_native_code; }

  std::error_code m_code;
  /// The status of the OpenCL call that failed, or 0.
  int m_native_code = 0;
  /// A string that is copied without throwing, and has one layout under all macros.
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
  template <typename Allocator>
  explicit exception_list(std::vector<std::exception_ptr, Allocator> &&exceptions)
      : m_exceptions(std::move(exceptions)) {}

  size_type size() const { return m_exceptions.size(); }
  iterator begin() const { return m_exceptions.begin(); }
  iterator end() const { return m_exceptions.end(); }

private:
  detail::list<std::exception_ptr> m_exceptions;
};

using async_handler = std::function<void(exception_list)>;

namespace detail {

/// An `async_handler` as the runtime library takes it; `function` is null for an empty one.
struct handler_ref {
  const void *function;
  void *(*copy)(const void *function);
  void (*destroy)(void *copy);
  void (*call)(const void *function, const exception_list &);
};

template <typename Handler> handler_ref refer_to(const Handler &handler) {
  return {handler ? &handler : nullptr,
          [](const void *function) -> void * {
            return new Handler(*static_cast<const Handler *>(function));
          },
          [](void *copy) { delete static_cast<Handler *>(copy); },
          [](const void *function, const exception_list &errors) {
            (*static_cast<const Handler *>(function))(errors);
          }};
}

/// Keeps `throw` out of headers, which must compile under -fno-exceptions.
[[noreturn]] DPCXX_API void throw_exception(errc, const char *message);

} // namespace detail

} // namespace sycl
