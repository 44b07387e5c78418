// Ids, the work-group barrier, clocks and failed assertions.
#include "runtime/devicelib/spirv/instructions.hpp"

/// A built-in vector is indexed by constants only.
template <size_t (*Read)(int)> static size_t component(int axis) {
  const size_t x = Read(0), y = Read(1), z = Read(2);
  return axis == 0 ? x : axis == 1 ? y : z;
}

extern "C" {

bool __dpcxx_target_has_independent_sub_groups() noexcept { return false; }
bool __dpcxx_target_loops_over_work_items() noexcept { return false; }
bool __dpcxx_target_has_read_only_cache() noexcept { return false; }

size_t __dpcxx_global_id(int axis) noexcept {
  return component<__spirv_BuiltInGlobalInvocationId>(axis);
}
size_t __dpcxx_local_id(int axis) noexcept {
  return component<__spirv_BuiltInLocalInvocationId>(axis);
}
size_t __dpcxx_group_id(int axis) noexcept { return component<__spirv_BuiltInWorkgroupId>(axis); }
size_t __dpcxx_local_size(int axis) noexcept {
  return component<__spirv_BuiltInWorkgroupSize>(axis);
}
size_t __dpcxx_group_count(int axis) noexcept {
  return component<__spirv_BuiltInNumWorkgroups>(axis);
}
size_t __dpcxx_fits_in_int(size_t value) noexcept {
  __builtin_assume(value <= INT32_MAX);
  return value;
}
size_t __dpcxx_row_offset(size_t offset, size_t) noexcept { return offset; }

void __dpcxx_load_read_only(void *to, const void *from, size_t size) noexcept {
  __builtin_memcpy(to, from, size);
}

void __dpcxx_work_group_barrier() noexcept {
  __spirv_ControlBarrier(spv::Workgroup, spv::Workgroup,
                         spv::SequentiallyConsistent | spv::LocalAndGlobalMemory);
}

uint64_t __dpcxx_clock_sub_group() noexcept { return __spirv_ReadClockKHR(spv::Subgroup); }
uint64_t __dpcxx_clock_work_group() noexcept { return __spirv_ReadClockKHR(spv::Workgroup); }
uint64_t __dpcxx_clock_device() noexcept { return __spirv_ReadClockKHR(spv::Device); }
// No OpenCL device has this clock's aspect, so the runtime submits no kernel that gets here.
uint64_t __dpcxx_clock_realtime() noexcept { __builtin_trap(); }

/// Stands for `llvm.trap` in relocatable SPIR-V.
void __dpcxx_trap() { __builtin_trap(); }

int printf(const char *format, ...);

void __assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
  printf("%s:%u: %s: global id [%zu, %zu, %zu]: Assertion `%s' failed.\n", file, line, function,
         __dpcxx_global_id(0), __dpcxx_global_id(1), __dpcxx_global_id(2), condition);
  __builtin_trap();
}

/// `%*.*s` for a string that is no literal, which OpenCL's printf does not take.
int __dpcxx_print_string(const char *text, int width, int precision) {
  int length = 0;
  while (length != precision && text[length] != 0)
    ++length;
  const int start = width > length ? length - width : 0;
  const int end = -width > length ? -width : length;
  for (int i = start; i < end; ++i)
    printf("%c", i >= 0 && i < length ? text[i] : ' ');
  return 0;
}
}
