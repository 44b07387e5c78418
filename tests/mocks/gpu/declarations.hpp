// Compares the runtime's declarations of a driver with those in the driver's own headers.
#pragma once

#include "runtime/src/backends/gpu/driver.hpp"

#include <cstddef>
#include <type_traits>

namespace dpcxx::runtime::gpu::mock {

/// The driver's own name for one of our types, where only the name differs.
template <typename Ours> struct Native {
  using Type = Ours;
};

/// Device addresses are pointers to us, and enumerations and structures are our own.
template <typename Ours, typename Theirs> constexpr bool passesAlike() {
  using OurTarget = typename Native<std::remove_cv_t<std::remove_pointer_t<Ours>>>::Type;
  using TheirTarget = std::remove_cv_t<std::remove_pointer_t<Theirs>>;
  if constexpr (std::is_same_v<OurTarget, TheirTarget>)
    return std::is_pointer_v<Ours> == std::is_pointer_v<Theirs>;
  else if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>)
    return passesAlike<OurTarget, TheirTarget>();
  else if constexpr (std::is_pointer_v<Ours>)
    return std::is_void_v<OurTarget> && std::is_same_v<Theirs, unsigned long long>;
  else
    return !std::is_pointer_v<Theirs> && std::is_class_v<Ours> == std::is_class_v<Theirs> &&
           std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs> &&
           sizeof(Ours) == sizeof(Theirs);
}

template <typename Result, typename... Ours, typename... Theirs>
constexpr bool callsAlike(Status (*)(Ours...), Result (*)(Theirs...)) {
  return passesAlike<Status, Result>() && (passesAlike<Ours, Theirs>() && ...);
}

} // namespace dpcxx::runtime::gpu::mock

#define DPCXX_HANDLE(Ours, Theirs)                                                                 \
  template <> struct Native<opaque::Ours> {                                                        \
    using Type = std::remove_pointer_t<Theirs>;                                                    \
  };
#define DPCXX_HANDLES(context, module, function, stream, event, graph, instance, node)             \
  DPCXX_HANDLE(Context, context)                                                                   \
  DPCXX_HANDLE(Module, module)                                                                     \
  DPCXX_HANDLE(Function, function)                                                                 \
  DPCXX_HANDLE(Stream, stream)                                                                     \
  DPCXX_HANDLE(Event, event)                                                                       \
  DPCXX_HANDLE(Graph, graph) DPCXX_HANDLE(GraphInstance, instance) DPCXX_HANDLE(GraphNode, node)

#define DPCXX_SAME_CALL(Table, member, name)                                                       \
  static_assert(callsAlike(decltype(Table::member)(), decltype (&::name)()), #name);
#define DPCXX_SAME(ours, theirs) static_assert(int(ours) == int(theirs))
#define DPCXX_FIELD(Ours, ours, Theirs, theirs)                                                    \
  DPCXX_SAME(offsetof(Ours, ours), offsetof(Theirs, theirs))
