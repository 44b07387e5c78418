// ITT annotations. Each function passes its arguments to a stub while annotations are on: a
// profiler watches the stub, or the program defines its own.
#include <sycl/detail/builtins.hpp>

/// Post-link replaces this by a specialization constant.
extern "C" bool __dpcxx_annotations_enabled() noexcept;

/// Makes the optimiser keep a stub's arguments, and so its calls.
template <typename... Values> static void keep(Values... values) {
  ([&] { [[maybe_unused]] volatile Values kept = values; }(), ...);
}

#define DPCXX_ANNOTATION(name, parameters, arguments)                                              \
  extern "C" __attribute__((weak, noinline)) void __itt_offload_##name##_stub parameters {         \
    keep arguments;                                                                                \
  }                                                                                                \
  extern "C" void __itt_offload_##name parameters {                                                \
    if (__dpcxx_annotations_enabled())                                                             \
      __itt_offload_##name##_stub arguments;                                                       \
  }

DPCXX_ANNOTATION(wi_start, (size_t *group, size_t item, uint32_t groupSize),
                 (group, item, groupSize))
DPCXX_ANNOTATION(wi_finish, (size_t *group, size_t item), (group, item))
DPCXX_ANNOTATION(wi_resume, (size_t *group, size_t item), (group, item))
DPCXX_ANNOTATION(wg_barrier, (uintptr_t barrier), (barrier))
DPCXX_ANNOTATION(sync_acquired, (uintptr_t object), (object))
DPCXX_ANNOTATION(sync_releasing, (uintptr_t object), (object))
DPCXX_ANNOTATION(wg_local_range, (void *memory, size_t size), (memory, size))
DPCXX_ANNOTATION(atomic_op_start, (void *object, int operation, int order),
                 (object, operation, order))
DPCXX_ANNOTATION(atomic_op_finish, (void *object, int operation, int order),
                 (object, operation, order))

namespace {

struct WorkItem {
  size_t group[3];
  size_t linearId = 0;
  uint32_t groupSize = 1;

  __attribute__((always_inline)) WorkItem() {
#pragma unroll
    for (int axis = 2; axis >= 0; --axis) {
      const size_t size = __dpcxx_local_size(axis);
      group[axis] = __dpcxx_group_id(axis);
      linearId = linearId * size * __dpcxx_group_count(axis) + __dpcxx_global_id(axis);
      groupSize *= size;
    }
  }
};

} // namespace

extern "C" {

void __itt_offload_wi_start_wrapper() {
  WorkItem item;
  __itt_offload_wi_start(item.group, item.linearId, item.groupSize);
}

void __itt_offload_wi_finish_wrapper() {
  WorkItem item;
  __itt_offload_wi_finish(item.group, item.linearId);
}

void __itt_offload_wi_resume_wrapper() {
  WorkItem item;
  __itt_offload_wi_resume(item.group, item.linearId);
}

void __itt_offload_wg_barrier_wrapper() { __itt_offload_wg_barrier(0); }
}
