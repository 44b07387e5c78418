// Local memory that a kernel declares where it uses it. Each call has its own.
#pragma once

#include <sycl/group_functions.hpp>
#include <sycl/multi_ptr.hpp>

#include <new>
#include <utility>

#define SYCL_EXT_ONEAPI_LOCAL_MEMORY 1

namespace sycl::ext::oneapi {

template <typename T, typename Group>
DPCXX_INLINE local_ptr<T> group_local_memory_for_overwrite(Group g) {
  static_assert(Group::fence_scope == memory_scope::work_group, "this needs a work-group");
  static_assert(std::is_trivially_destructible_v<T>, "local memory is never destroyed");
  T *object = static_cast<T *>(DPCXX_DEVICE_OR_HOST(
      __dpcxx_local_allocate(sizeof(T), alignof(T), dpcxx::builtin::LocalBlock::Own), nullptr));
  // In a loop, other work-items may still be using the object of the last iteration.
  group_barrier(g);
  if constexpr (!std::is_trivially_default_constructible_v<T>) {
    if (g.leader())
      ::new (static_cast<void *>(object)) T;
    group_barrier(g);
  }
  return object;
}

template <typename T, typename Group, typename... Arguments>
DPCXX_INLINE local_ptr<T> group_local_memory(Group g, Arguments &&...arguments) {
  static_assert(std::is_trivially_destructible_v<T>, "local memory is never destroyed");
  struct alignas(T) storage {
    unsigned char bytes[sizeof(T)];
  };
  void *memory = group_local_memory_for_overwrite<storage>(g).get();
  if (g.leader())
    ::new (memory) T{std::forward<Arguments>(arguments)...};
  group_barrier(g);
  return static_cast<T *>(memory);
}

} // namespace sycl::ext::oneapi
