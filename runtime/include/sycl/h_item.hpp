// Hierarchical parallelism. The compiler turns such a kernel into one over an nd-range.
#pragma once

#include <sycl/item.hpp>

#include <new>

namespace sycl {

template <int Dimensions = 1> class group;

namespace detail {

/// Every work-item calls the function, after all that came before and ahead of all that follows.
template <dpcxx::builtin::WorkItems Kind, typename Function>
void at_work_item_scope(const Function &function) {
  DPCXX_ON_DEVICE(__dpcxx_begin_work_items(Kind));
  function();
  DPCXX_ON_DEVICE(__dpcxx_end_work_items());
}

} // namespace detail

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
  private_memory(const group<Dimensions> &)
      : m_number(DPCXX_DEVICE_OR_HOST(__dpcxx_private_allocate(this, sizeof(T), alignof(T)), 0)) {
    if constexpr (!std::is_trivially_default_constructible_v<T>)
      detail::at_work_item_scope<internal>([this] { ::new (static_cast<void *>(own())) slot; });
  }
  private_memory(const private_memory &) = delete;
  private_memory &operator=(const private_memory &) = delete;
  ~private_memory() {
    if constexpr (!std::is_trivially_destructible_v<T>)
      detail::at_work_item_scope<internal>([this] { own()->~slot(); });
  }

  T &operator()(const h_item<Dimensions> &) { return own()->value; }

private:
  static constexpr auto internal = dpcxx::builtin::WorkItems::Internal;
  struct slot {
    T value;
  };

  slot *own() const {
    return static_cast<slot *>(DPCXX_DEVICE_OR_HOST(__dpcxx_private_address(m_number), nullptr));
  }

  uint32_t m_number;
};

} // namespace sycl
