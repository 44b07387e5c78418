#include "runtime/src/commands/print_action.hpp"

#include "runtime/src/errors.hpp"

#include <sycl/detail/stream_log.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <locale>
#include <map>
#include <sstream>
#include <string>

namespace dpcxx::runtime {
namespace {

using sycl::detail::stream_item;
using sycl::detail::stream_log;
using sycl::detail::stream_record;
namespace fields = sycl::detail::stream_state;

struct WorkItem {
  uint32_t format = 0;
  /// Since its last flush.
  std::string text;
};

class Formatter {
public:
  Formatter() { text.imbue(std::locale::classic()); }

  template <typename T> std::string_view operator()(uint32_t format, T value) {
    using std::ios;
    constexpr ios::fmtflags Bases[] = {ios::dec, ios::hex, ios::oct};
    constexpr ios::fmtflags Notations[] = {{}, ios::fixed, ios::scientific, ios::floatfield};
    const auto field = [&](uint32_t mask) { return (format & mask) >> std::countr_zero(mask); };
    text.str({});
    text.flags(Bases[field(fields::base)] | Notations[field(fields::notation)] |
               (field(fields::shows_base) ? ios::showbase : ios::fmtflags()) |
               (field(fields::shows_sign) ? ios::showpos : ios::fmtflags()));
    // A negative precision is the default.
    text.precision(std::streamsize(field(fields::precision)) - 1);
    text.width(field(fields::width));
    text << value;
    return text.view();
  }

private:
  std::ostringstream text;
};

void replay(const stream_record &record, WorkItem &item, Formatter &format, std::string &output) {
  const uint64_t bits = record.bits;
  switch (static_cast<stream_item>(record.tag & 0xff)) {
  case stream_item::text: {
    const auto characters = std::bit_cast<std::array<char, sizeof bits>>(bits);
    item.text.append(characters.data(), strnlen(characters.data(), characters.size()));
    break;
  }
  case stream_item::signed_32:
    item.text += format(item.format, static_cast<int32_t>(bits));
    break;
  case stream_item::signed_64:
    item.text += format(item.format, static_cast<int64_t>(bits));
    break;
  case stream_item::unsigned_64:
    item.text += format(item.format, bits);
    break;
  case stream_item::float_32:
    item.text += format(item.format, std::bit_cast<float>(static_cast<uint32_t>(bits)));
    break;
  case stream_item::float_64:
    item.text += format(item.format, std::bit_cast<double>(bits));
    break;
  case stream_item::address:
    item.text += format(item.format, std::bit_cast<const void *>(bits));
    break;
  case stream_item::format:
    item.format = (item.format & ~uint32_t(bits >> 32)) | uint32_t(bits);
    break;
  case stream_item::flush:
    output += item.text;
    item.text.clear();
    output.append(bits, '\n');
    break;
  }
}

void print(const stream_log &log) {
  const std::span records(reinterpret_cast<const stream_record *>(&log + 1),
                          std::min(log.count, log.capacity));
  std::string output;
  std::map<uint64_t, WorkItem> workItems;
  Formatter format;
  for (const stream_record &record : records)
    replay(record, workItems[record.tag >> sycl::detail::stream_item_bits], format, output);
  // After an overflow, what is left are the beginnings of statements.
  if (log.count <= log.capacity)
    for (const auto &[id, item] : workItems)
      output += item.text;
  std::fwrite(output.data(), 1, output.size(), stdout);
  std::fflush(stdout);
}

} // namespace

StreamLog makeStreamLog(size_t capacity, std::span<const size_t, 3> globalSize,
                        const DeviceProperties &device) {
  // The states get at most this share of the device's memory, which the kernel's data needs too.
  constexpr uint64_t Share = 16;
  const uint64_t states = std::min<uint64_t>(globalSize[0] * globalSize[1] * globalSize[2],
                                             device.globalMemorySize / Share / sizeof(uint32_t));
  const size_t printed = sizeof(stream_log) + capacity * sizeof(stream_record);
  const size_t size = printed + states * sizeof(uint32_t);
  // The pages of a large block that nobody touches cost nothing.
  const std::shared_ptr<void> memory(std::calloc(size, 1), std::free);
  if (!memory)
    failToAllocate(size, "a stream");
  *static_cast<stream_log *>(memory.get()) = {
      0, uint32_t(capacity), states, {globalSize[0], globalSize[1]}};
  const auto object =
      std::make_shared<MemoryObject>(size, alignof(stream_log), memory.get(), true, nullptr);
  object->owner = memory;
  return {{object, 0, size, true, true}, {object, 0, printed, true, false}};
}

void PrintAction::issue(Timeline &, const Bindings &bindings) const {
  for (const Requirement &log : bindings.requirements)
    print(*reinterpret_cast<const stream_log *>(log.address));
}

} // namespace dpcxx::runtime
