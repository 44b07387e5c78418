// The atomics of SYCL 1.2.1.
#pragma once

#include <sycl/atomic_ref.hpp>
#include <sycl/multi_ptr.hpp>

namespace sycl {

namespace detail {
/// Keeps an argument out of template deduction.
template <typename T> using undeduced = std::enable_if_t<true, T>;
} // namespace detail

#define DPCXX_EACH_UPDATE(X)                                                                       \
  X(exchange)                                                                                      \
  X(fetch_add) X(fetch_sub) X(fetch_and) X(fetch_or) X(fetch_xor) X(fetch_min) X(fetch_max)

template <typename T, access::address_space AddressSpace = access::address_space::global_space>
class atomic {
public:
  template <typename PointerT, access::decorated IsDecorated>
  atomic(multi_ptr<PointerT, AddressSpace, IsDecorated> pointer)
      : m_object(reinterpret_cast<T *>(pointer.get())) {}

  void store(T operand, memory_order order = memory_order::relaxed) const {
    reference().store(operand, order);
  }
  T load(memory_order order = memory_order::relaxed) const { return reference().load(order); }
  bool compare_exchange_strong(T &expected, T desired, memory_order success = memory_order::relaxed,
                               memory_order failure = memory_order::relaxed) const {
    return reference().compare_exchange_strong(expected, desired, success, failure);
  }

#define DPCXX_MEMBER(name)                                                                         \
  T name(T operand, memory_order order = memory_order::relaxed) const {                            \
    return reference().name(operand, order);                                                       \
  }
  DPCXX_EACH_UPDATE(DPCXX_MEMBER)
#undef DPCXX_MEMBER

private:
  auto reference() const {
    constexpr memory_scope scope =
        AddressSpace == addrspace_local ? memory_scope::work_group : memory_scope::device;
    return atomic_ref<T, memory_order::relaxed, scope, AddressSpace>(*m_object);
  }

  T *m_object;
};

template <typename T, access::address_space Space>
void atomic_store(atomic<T, Space> object, detail::undeduced<T> operand,
                  memory_order order = memory_order::relaxed) {
  object.store(operand, order);
}

template <typename T, access::address_space Space>
T atomic_load(atomic<T, Space> object, memory_order order = memory_order::relaxed) {
  return object.load(order);
}

template <typename T, access::address_space Space>
bool atomic_compare_exchange_strong(atomic<T, Space> object, T &expected,
                                    detail::undeduced<T> desired,
                                    memory_order success = memory_order::relaxed,
                                    memory_order failure = memory_order::relaxed) {
  return object.compare_exchange_strong(expected, desired, success, failure);
}

#define DPCXX_FUNCTION(name)                                                                       \
  template <typename T, access::address_space Space>                                               \
  T atomic_##name(atomic<T, Space> object, detail::undeduced<T> operand,                           \
                  memory_order order = memory_order::relaxed) {                                    \
    return object.name(operand, order);                                                            \
  }
DPCXX_EACH_UPDATE(DPCXX_FUNCTION)
#undef DPCXX_FUNCTION
#undef DPCXX_EACH_UPDATE

} // namespace sycl
