// Hierarchical parallelism. One work-item runs the work-group function and loops over the others,
// so variables at work-group scope are shared without any help from the compiler.
#pragma once

#include <sycl/item.hpp>

#include <new>

namespace sycl {

template <int Dimensions = 1> class group;

template <int Dimensions = 1> class h_item {
  using item_type = item<Dimensions, false>;

public:
  static constexpr int dimensions = Dimensions;

  h_item() = delete;
  h_item(detail::internal_tag, const item_type &global, const item_type &logical,
         const item_type &physical) noexcept
      : m_global(global), m_logical(logical), m_physical(physical) {}

#define DPCXX_VIEW(name, member)                                                                   \
  item_type get_##name() const noexcept { return member; }                                         \
  range<Dimensions> get_##name##_range() const noexcept { return member.get_range(); }             \
  size_t get_##name##_range(int dimension) const noexcept { return member.get_range(dimension); }  \
  id<Dimensions> get_##name##_id() const noexcept { return member.get_id(); }                      \
  size_t get_##name##_id(int dimension) const noexcept { return member.get_id(dimension); }
  DPCXX_VIEW(global, m_global)
  DPCXX_VIEW(local, m_logical)
  DPCXX_VIEW(logical_local, m_logical)
  DPCXX_VIEW(physical_local, m_physical)
#undef DPCXX_VIEW

  friend bool operator==(const h_item &a, const h_item &b) noexcept {
    return a.m_global == b.m_global && a.m_logical == b.m_logical && a.m_physical == b.m_physical;
  }
  friend bool operator!=(const h_item &a, const h_item &b) noexcept { return !(a == b); }

private:
  item_type m_global;
  item_type m_logical;
  item_type m_physical;
};

template <typename T, int Dimensions = 1> class private_memory {
public:
  private_memory(const group<Dimensions> &owner) : m_count(owner.get_local_linear_range()) {
    if (m_count > capacity)
      __builtin_trap();
    for (size_t i = 0; i < m_count; ++i)
      ::new (static_cast<void *>(m_slots + i)) slot;
  }
  private_memory(const private_memory &) = delete;
  private_memory &operator=(const private_memory &) = delete;
  ~private_memory() {
    for (size_t i = 0; i < m_count; ++i)
      m_slots[i].~slot();
  }

  T &operator()(const h_item<Dimensions> &position) {
    return m_slots[position.get_physical_local().get_linear_id()].value;
  }

private:
  /// The largest work-group. Every work-item's stack has room for this many, whatever the launch.
  static constexpr size_t capacity = 1024;
  struct slot {
    T value;
  };

  size_t m_count;
  union {
    slot m_slots[capacity];
  };
};

} // namespace sycl
