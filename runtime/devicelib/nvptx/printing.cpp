// `printf` and `assert`, through the two calls that the CUDA driver supplies to every module.
#include <stdarg.h>
#include <stddef.h>

extern "C" {

int vprintf(const char *format, va_list arguments);
[[noreturn]] void __assertfail(const char *condition, const char *file, unsigned line,
                               const char *function, size_t characterSize);

int printf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int result = vprintf(format, arguments);
  va_end(arguments);
  return result;
}

[[noreturn]] void __assert_fail(const char *condition, const char *file, unsigned line,
                                const char *function) {
  __assertfail(condition, file, line, function, sizeof(char));
}
}
