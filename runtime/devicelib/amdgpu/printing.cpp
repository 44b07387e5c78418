// `printf` and `assert`, through the host calls of ROCm's OCKL.
#include "runtime/devicelib/amdgpu/print_message.hpp"

extern "C" {
uint64_t __ockl_fprintf_stdout_begin();
uint64_t __ockl_fprintf_stderr_begin();
uint64_t __ockl_fprintf_append_args(uint64_t descriptor, uint32_t count, uint64_t, uint64_t,
                                    uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                                    uint32_t isLast);
}

namespace {

[[gnu::noinline]] uint64_t send(uint64_t descriptor, const uint64_t *words, unsigned count,
                                bool isLast) {
  return __ockl_fprintf_append_args(descriptor, count, words[0], words[1], words[2], words[3],
                                    words[4], words[5], words[6], isLast);
}

[[gnu::noinline]] int printTo(bool isError, const char *format, va_list arguments) {
  return dpcxx::amdgpu::PrintMessage<send>(isError ? __ockl_fprintf_stderr_begin()
                                                   : __ockl_fprintf_stdout_begin())
      .print(format, arguments);
}

void printError(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  printTo(true, format, arguments);
  va_end(arguments);
}

} // namespace

extern "C" {

int printf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int result = printTo(false, format, arguments);
  va_end(arguments);
  return result;
}

[[noreturn, gnu::noinline]] void __assert_fail(const char *condition, const char *file,
                                               unsigned line, const char *function) {
  printError("%s:%u: %s: Assertion `%s' failed.\n", file, line, function, condition);
  __builtin_trap();
}
}
