// The parts of <cstring> and <cstdlib> that the compiler does not expand by itself.
#include <stddef.h>

/// Or the optimiser would turn a loop back into a call of one of these functions.
#define DPCXX_LOOP __attribute__((no_builtin))

extern "C" {

DPCXX_LOOP size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length] != '\0')
    ++length;
  return length;
}

DPCXX_LOOP int strncmp(const char *left, const char *right, size_t limit) {
  for (size_t at = 0; at < limit; ++at)
    if (left[at] != right[at] || left[at] == '\0')
      return static_cast<unsigned char>(left[at]) - static_cast<unsigned char>(right[at]);
  return 0;
}

DPCXX_LOOP int strcmp(const char *left, const char *right) {
  return strncmp(left, right, ~size_t{0});
}

DPCXX_LOOP char *strncpy(char *to, const char *from, size_t size) {
  for (size_t at = 0; at < size; ++at)
    to[at] = *from == '\0' ? '\0' : *from++;
  return to;
}

DPCXX_LOOP char *strcpy(char *to, const char *from) { return strncpy(to, from, strlen(from) + 1); }

DPCXX_LOOP int memcmp(const void *left, const void *right, size_t size) {
  for (size_t at = 0; at < size; ++at)
    if (const int difference = static_cast<const unsigned char *>(left)[at] -
                               static_cast<const unsigned char *>(right)[at])
      return difference;
  return 0;
}

DPCXX_LOOP int bcmp(const void *left, const void *right, size_t size) {
  return memcmp(left, right, size);
}

DPCXX_LOOP void *memchr(const void *memory, int wanted, size_t size) {
  auto *bytes = static_cast<unsigned char *>(const_cast<void *>(memory));
  for (size_t at = 0; at < size; ++at)
    if (bytes[at] == static_cast<unsigned char>(wanted))
      return bytes + at;
  return nullptr;
}

DPCXX_LOOP char *strchr(const char *text, int wanted) {
  return static_cast<char *>(memchr(text, wanted, strlen(text) + 1));
}

int abs(int x) { return x < 0 ? -x : x; }
long labs(long x) { return x < 0 ? -x : x; }
long long llabs(long long x) { return x < 0 ? -x : x; }

struct div_t {
  int quot, rem;
};
struct ldiv_t {
  long quot, rem;
};

div_t div(int x, int y) { return {x / y, x % y}; }
ldiv_t ldiv(long x, long y) { return {x / y, x % y}; }
ldiv_t lldiv(long long x, long long y) { return ldiv(x, y); }
}
