// The messages in which AMD kernels hand `printf` to HIP.
#include "runtime/devicelib/amdgpu/print_message.hpp"

#include <doctest/doctest.h>

#include <bit>
#include <cstring>
#include <vector>

namespace {

using Words = std::vector<uint64_t>;

Words received;

/// The descriptor counts the packets.
uint64_t receive(uint64_t descriptor, const uint64_t *words, unsigned count, bool isLast) {
  CHECK(descriptor * dpcxx::amdgpu::PacketSize == received.size());
  CHECK((isLast ? count > 0 : count == dpcxx::amdgpu::PacketSize));
  received.insert(received.end(), words, words + count);
  return isLast ? 42 : descriptor + 1;
}

Words wordsOf(const std::string &text) {
  Words words(text.size() / 8 + 1);
  std::memcpy(words.data(), text.data(), text.size());
  return words;
}

/// What follows the format in the message.
Words argumentsOf(const char *format, ...) {
  received.clear();
  va_list arguments;
  va_start(arguments, format);
  CHECK(dpcxx::amdgpu::PrintMessage<receive>(0).print(format, arguments) == 42);
  va_end(arguments);
  const Words start = wordsOf(format);
  REQUIRE(received.size() >= start.size());
  CHECK(std::equal(start.begin(), start.end(), received.begin()));
  return {received.begin() + std::ssize(start), received.end()};
}

} // namespace

TEST_CASE("each number takes a word") {
  CHECK(argumentsOf("").empty());
  CHECK(argumentsOf("100%% sure %").empty());
  CHECK(argumentsOf("%d %hhu %c", -1, 300, 'x') == Words{~0ULL, 300, 'x'});
  CHECK(argumentsOf("%zu %#llx %td", 1ULL << 40, ~0ULL, 5L) == Words{1ULL << 40, ~0ULL, 5});
  CHECK(argumentsOf("%-*.*lf %p", 9, 2, 1.5, nullptr) ==
        Words{9, 2, std::bit_cast<uint64_t>(1.5), 0});
  CHECK(argumentsOf("%d%d%d%d%d%d%d%d%d%d%d", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11) ==
        Words{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
}

TEST_CASE("a string is sent up to its precision, and always ends in a zero") {
  for (size_t length = 0; length < 120; ++length)
    CHECK(argumentsOf("%10s", std::string(length, '\xe9').c_str()) ==
          wordsOf(std::string(length, '\xe9')));
  const char unended[12] = {'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'k', 'l'};
  CHECK(argumentsOf("%.12s", unended) == wordsOf("abcdefghijkl"));
  CHECK(argumentsOf("%*.*s", 7, 1, unended) == Words{7, 1, 'a'});
  CHECK(argumentsOf("%.*s", -1, "b") == Words{~0ULL, 'b'});
  CHECK(argumentsOf("%.s", unended) == Words{0});
  CHECK(argumentsOf("%s", nullptr) == wordsOf("(null)"));
}
