#pragma once

#include <sycl/context.hpp>
#include <sycl/property_list.hpp>

// Only the class is needed, and all of <mutex> is slow to parse.
#if __has_include(<bits/std_mutex.h>) && defined(__GLIBCXX__)
#include <bits/std_mutex.h>
#else
#include <mutex>
#endif

#define SYCL_EXT_INTEL_QUEUE_IMMEDIATE_COMMAND_LIST 1
#define SYCL_EXT_ONEAPI_QUEUE_PRIORITY 1

#define DPCXX_FLAG_PROPERTY(name)                                                                  \
  struct name : ::sycl::detail::property_base<::sycl::detail::property_kind::name> {}

namespace sycl {
namespace property {

DPCXX_FLAG_PROPERTY(no_init);

namespace queue {
DPCXX_FLAG_PROPERTY(in_order);
DPCXX_FLAG_PROPERTY(enable_profiling);
} // namespace queue

namespace reduction {
DPCXX_FLAG_PROPERTY(initialize_to_identity);
} // namespace reduction

namespace buffer {

DPCXX_FLAG_PROPERTY(use_host_ptr);

class use_mutex : public detail::property_base<detail::property_kind::use_mutex> {
public:
  use_mutex(std::mutex &mutex) : m_mutex(&mutex) {}
  std::mutex *get_mutex_ptr() const { return m_mutex; }

private:
  std::mutex *m_mutex;
};

class context_bound : public detail::property_base<detail::property_kind::context_bound> {
public:
  context_bound(const context &bound) : m_context(bound) {}
  context get_context() const { return m_context; }

private:
  context m_context;
};

} // namespace buffer

namespace image {
struct use_host_ptr : buffer::use_host_ptr {};
struct use_mutex : buffer::use_mutex {
  using buffer::use_mutex::use_mutex;
};
struct context_bound : buffer::context_bound {
  using buffer::context_bound::context_bound;
};
} // namespace image
} // namespace property

inline constexpr property::no_init no_init{};

namespace ext::oneapi::property {
namespace queue {
DPCXX_FLAG_PROPERTY(discard_events);
DPCXX_FLAG_PROPERTY(priority_low);
DPCXX_FLAG_PROPERTY(priority_normal);
DPCXX_FLAG_PROPERTY(priority_high);
} // namespace queue
namespace usm {
DPCXX_FLAG_PROPERTY(device_read_only);
} // namespace usm
} // namespace ext::oneapi::property

// Hints that only Level Zero takes.
namespace ext::intel::property::queue {
DPCXX_FLAG_PROPERTY(immediate_command_list);
DPCXX_FLAG_PROPERTY(no_immediate_command_list);
} // namespace ext::intel::property::queue

} // namespace sycl

#undef DPCXX_FLAG_PROPERTY
