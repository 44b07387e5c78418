// `printf` and `assert`, through the two calls that the CUDA driver supplies to every module.
#include "runtime/devicelib/nvptx/format_translator.hpp"

#include <stddef.h>

extern "C" {

int vprintf(const char *format, const void *arguments);
[[noreturn]] void __assertfail(const char *condition, const char *file, unsigned line,
                               const char *function, size_t characterSize);

/// Takes the place of `vprintf` where the compiler cannot see that the driver knows the format.
[[gnu::noinline]] int __dpcxx_nvptx_vprintf(const char *format, va_list arguments) {
  return dpcxx::nvptx::FormatTranslator<vprintf>(arguments).print(format);
}

int printf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int result = __dpcxx_nvptx_vprintf(format, arguments);
  va_end(arguments);
  return result;
}

[[noreturn]] void __assert_fail(const char *condition, const char *file, unsigned line,
                                const char *function) {
  __assertfail(condition, file, line, function, sizeof(char));
}
}
