// The CUDA driver's `vprintf` takes 32 arguments, and knows neither `*`, nor `%F`, nor any length
// but h, l and ll. After one of these it misreads all later arguments. So a call that may have them
// is translated into calls that it does know.
#pragma once

#include "runtime/abi/cuda_kernel.hpp"
#include "runtime/devicelib/gpu/letters.hpp"

#include <stdarg.h>
#include <stdint.h>

namespace dpcxx::nvptx {

using gpu::isOneOf;

/// Gathers a format and its arguments, laid out like the members of a structure, and hands them to
/// `Print` whenever they fill their room.
template <int Print(const char *format, const void *arguments)> class FormatTranslator {
public:
  explicit FormatTranslator(va_list &source) : source(source) {}

  int print(const char *format) {
    while (*format) {
      if (length + LongestConversion >= sizeof text || count == abi::MaxPrintfArguments)
        flush();
      put(*format);
      if (*format++ == '%')
        format = convert(format);
    }
    return flush();
  }

private:
  /// "%-+ #0", a width with its sign, a precision with its point, and "lld".
  static constexpr unsigned LongestConversion = 6 + 11 + 11 + 3;

  /// Takes what follows a '%', and returns the rest of the format.
  const char *convert(const char *format) {
    for (const unsigned start = length; isOneOf(*format, "-+ #0"); ++format) {
      text[length] = 0;
      if (!isOneOf(*format, text + start))
        put(*format);
    }
    if (const int width = readNumber(format); width != 0) {
      if (width < 0)
        put('-');
      putNumber(width < 0 ? 0U - width : width);
    }
    if (*format == '.')
      if (const int precision = readNumber(++format); precision >= 0) {
        put('.');
        putNumber(precision);
      }
    unsigned bits = 32;
    for (; isOneOf(*format, "hlzjtL"); ++format)
      bits = *format == 'h' ? bits / 2 : 64;
    putConversion(*format, bits);
    return format + (*format != 0);
  }

  void putConversion(char kind, unsigned bits) {
    if (isOneOf(kind, "diouxX")) {
      const uint64_t high = (bits == 64 ? va_arg(source, uint64_t) : va_arg(source, uint32_t))
                            << (64 - bits);
      pass<uint64_t>(isOneOf(kind, "di") ? static_cast<int64_t>(high) >> (64 - bits)
                                         : high >> (64 - bits));
      put('l');
      put('l');
    } else if (isOneOf(kind, "aAeEfFgG")) {
      const double value = va_arg(source, double);
      pass(value);
      // It differs from 'f' only in spelling INF and NAN in capitals.
      if (kind == 'F')
        kind = __builtin_isfinite(value) ? 'f' : 'E';
    } else if (kind == 'c') {
      pass(va_arg(source, int));
    } else if (kind == 's' || kind == 'p') {
      pass(va_arg(source, const void *));
    }
    put(kind);
  }

  int readNumber(const char *&format) {
    if (*format == '*') {
      ++format;
      return va_arg(source, int);
    }
    unsigned number = 0;
    while (*format >= '0' && *format <= '9')
      number = number * 10 + (*format++ - '0');
    return static_cast<int>(number);
  }

  void put(char character) { text[length++] = character; }

  void putNumber(unsigned number) {
    unsigned place = 1;
    while (number / place >= 10)
      place *= 10;
    for (; place != 0; place /= 10)
      put(static_cast<char>('0' + number / place % 10));
  }

  template <typename T> void pass(T value) {
    size = (size + sizeof value - 1) / sizeof value * sizeof value;
    __builtin_memcpy(arguments + size, static_cast<const void *>(&value), sizeof value);
    size += sizeof value;
    ++count;
  }

  int flush() {
    put(0);
    length = size = count = 0;
    return Print(text, arguments);
  }

  va_list &source;
  char text[384];
  alignas(8) char arguments[abi::MaxPrintfArguments * 8];
  unsigned length = 0, size = 0, count = 0;
};

} // namespace dpcxx::nvptx
