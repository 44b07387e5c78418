// The NVPTX device library's translation of `printf` formats, run on the host.
#include "runtime/devicelib/nvptx/format_translator.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <cstdio>
#include <cstring>
#include <regex>
#include <string>

namespace {

std::string printed;

/// Knows no more than the driver's `vprintf` does.
int printLikeDriver(const char *format, const void *arguments) {
  static const std::regex conversion(
      "%(%|[-+ #0]*[0-9]*(?:\\.[0-9]+)?(?:ll[diouxX]|[cspaAeEfgG]))");
  size_t offset = 0, count = 0;
  const auto print = [&](const std::string &part, auto value) {
    offset = (offset + sizeof value - 1) / sizeof value * sizeof value;
    std::memcpy(static_cast<void *>(&value), static_cast<const char *>(arguments) + offset,
                sizeof value);
    offset += sizeof value;
    CHECK(++count <= 32);
    char text[100];
    printed.append(text, std::snprintf(text, sizeof text, part.c_str(), value));
  };
  while (*format) {
    if (*format != '%') {
      printed += *format++;
      continue;
    }
    std::cmatch match;
    REQUIRE_MESSAGE(
        std::regex_search(format, match, conversion, std::regex_constants::match_continuous),
        std::string(format));
    const std::string part = match.str();
    format += part.size();
    if (part == "%%")
      printed += '%';
    else if (part.back() == 'c')
      print(part, 0);
    else if (std::strchr("aAeEfgG", part.back()))
      print(part, 0.0);
    else if (std::strchr("sp", part.back()))
      print(part, static_cast<const void *>(nullptr));
    else
      print(part, 0LL);
  }
  return 0;
}

void checkFormat(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char expected[2000];
  std::vsnprintf(expected, sizeof expected, format, arguments);
  va_end(arguments);
  va_start(arguments, format);
  printed.clear();
  dpcxx::nvptx::FormatTranslator<printLikeDriver>(arguments).print(format);
  va_end(arguments);
  CHECK(printed == std::string(expected));
}

} // namespace

TEST_CASE("lengths, stars and %F print as in C") {
  checkFormat("%zu %c %td %jx %ld %d 100%%", size_t{1} << 40, 'c', ptrdiff_t{-5},
              uintmax_t{255} << 32, -1L, -1);
  checkFormat("%hhd %hhu %hd %hx %u", 200, 300, 40000, -1, -1);
  checkFormat("[%*d] [%*d] [%0*d] [%*d] [%-*.*s]", 5, 1, -5, 2, 12, 3, 0, 4, 6, 2, "text");
  checkFormat("%.*f %.*f %.f %.*d %+-+-+-+-+-#8.3g", 2, 1.0, -1, 1.0, 2.5, 0, 0, 1.0);
  checkFormat("%F %F %5F %p", 2.5, double(-INFINITY), double(NAN), &printed);
}

TEST_CASE("a call of any length is printed whole") {
  std::string format;
  while (format.size() < 500)
    checkFormat((format.append("text ") + "%-+ #012.10zd.").c_str(), ptrdiff_t{7});
#define TEN(...)                                                                                   \
  __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__,       \
      __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
  for (format.clear(); format.size() < 100;)
    format += "%d%c%s%g%u";
  checkFormat(format.c_str(), TEN(-1, 'a', "b", 0.5, 2U));
}
