// HIP formats a kernel's text on the host. It gets a message of 64-bit words: the format, and then
// what each conversion takes. A number is one word, and a string is its bytes, with zeros from its
// end to the end of a word.
#pragma once

#include "runtime/devicelib/gpu/letters.hpp"

#include <stdarg.h>
#include <stdint.h>

namespace dpcxx::amdgpu {

using gpu::isOneOf;

/// The words that one call to the host carries.
inline constexpr unsigned PacketSize = 7;

/// `Send` takes and returns the message's descriptor. That of a finished message is its result.
template <uint64_t Send(uint64_t descriptor, const uint64_t *words, unsigned count, bool isLast)>
class PrintMessage {
public:
  explicit PrintMessage(uint64_t descriptor) : descriptor(descriptor) {}

  int print(const char *format, va_list arguments) {
    putString(format, -1);
    while (*format)
      if (*format++ == '%')
        format = convert(format, arguments);
    return static_cast<int>(Send(descriptor, packet, count, true));
  }

private:
  /// As a parameter has it, which on the host is not `va_list`.
  using Arguments = __decay(va_list);

  /// Takes what follows a '%', and returns the rest of the format.
  const char *convert(const char *format, Arguments &arguments) {
    int precision = -1;
    bool isWide = false;
    for (;; ++format) {
      const char letter = *format;
      if (letter == '*') {
        const int number = va_arg(arguments, int);
        put(number);
        if (precision == 0)
          precision = number;
      } else if (letter == '.') {
        precision = 0;
      } else if (letter >= '0' && letter <= '9') {
        if (precision >= 0)
          precision = precision * 10 + (letter - '0');
      } else if (isOneOf(letter, "lzjt")) {
        isWide = true;
      } else if (!isOneOf(letter, "-+ #hL")) {
        break;
      }
    }
    if (isOneOf(*format, "cdiouxX"))
      put(isWide ? va_arg(arguments, int64_t) : va_arg(arguments, int));
    else if (isOneOf(*format, "aAeEfFgG"))
      put(__builtin_bit_cast(uint64_t, va_arg(arguments, double)));
    else if (isOneOf(*format, "pn"))
      put(reinterpret_cast<uintptr_t>(va_arg(arguments, const void *)));
    else if (*format == 's')
      putString(va_arg(arguments, const char *), precision);
    return format + (*format != 0);
  }

  /// With a precision, the text need have no end.
  void putString(const char *text, int precision) {
    if (!text)
      text = "(null)";
    uint64_t word = 0;
    for (int index = 0; index != precision && text[index] != 0; ++index) {
      word |= uint64_t{static_cast<unsigned char>(text[index])} << index % 8 * 8;
      if (index % 8 == 7) {
        put(word);
        word = 0;
      }
    }
    put(word);
  }

  void put(uint64_t word) {
    if (count == PacketSize) {
      descriptor = Send(descriptor, packet, count, false);
      count = 0;
    }
    packet[count++] = word;
  }

  uint64_t descriptor;
  uint64_t packet[PacketSize] = {};
  unsigned count = 0;
};

} // namespace dpcxx::amdgpu
