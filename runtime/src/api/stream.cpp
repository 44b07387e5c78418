// Prints what a kernel logged through a sycl::stream.
#include "runtime/src/commands/command_group.hpp"

#include <sycl/buffer.hpp>
#include <sycl/stream.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <cstring>
#include <iomanip>
#include <locale>
#include <map>
#include <span>
#include <sstream>
#include <string>

namespace sycl {
namespace {

using detail::stream_item;
using detail::stream_record;

/// What one work-item has written since its last flush, and its format.
class WorkItemText {
public:
  WorkItemText() { text.imbue(std::locale::classic()); }

  void add(stream_item kind, std::uint64_t bits, std::string &output) {
    switch (kind) {
    case stream_item::text: {
      const auto characters = std::bit_cast<std::array<char, sizeof bits>>(bits);
      text << std::string_view(characters.data(), strnlen(characters.data(), characters.size()));
      break;
    }
    case stream_item::signed_32:
      text << std::setw(width) << static_cast<std::int32_t>(bits);
      break;
    case stream_item::signed_64:
      text << std::setw(width) << static_cast<std::int64_t>(bits);
      break;
    case stream_item::unsigned_64:
      text << std::setw(width) << bits;
      break;
    case stream_item::float_32:
      text << std::setw(width) << std::bit_cast<float>(static_cast<std::uint32_t>(bits));
      break;
    case stream_item::float_64:
      text << std::setw(width) << std::bit_cast<double>(bits);
      break;
    case stream_item::address:
      text << std::setw(width) << std::bit_cast<const void *>(bits);
      break;
    case stream_item::precision:
      text.precision(static_cast<int>(bits));
      break;
    case stream_item::width:
      width = static_cast<int>(bits);
      break;
    case stream_item::manipulator:
      manipulate(static_cast<stream_manipulator>(bits), output);
      break;
    }
  }

  void flushTo(std::string &output) {
    output += text.view();
    text.str({});
  }

private:
  void manipulate(stream_manipulator manipulator, std::string &output) {
    using Change = std::ios_base &(*)(std::ios_base &);
    // In the order of the enumerators.
    static constexpr Change Changes[] = {
        nullptr,         std::dec,       std::hex,         std::oct, std::noshowbase,
        std::showbase,   std::noshowpos, std::showpos,     nullptr,  std::fixed,
        std::scientific, std::hexfloat,  std::defaultfloat};
    if (manipulator == endl)
      text << '\n';
    if (const Change change = Changes[static_cast<size_t>(manipulator)])
      change(text);
    else
      flushTo(output);
  }

  std::ostringstream text;
  int width = 0;
};

/// At worst each character is a record, and comes with a manipulator.
size_t capacityFor(size_t characters) {
  constexpr size_t Slack = 256, MostCharacters = size_t(1) << 29;
  return std::min(characters, MostCharacters) * 2 + Slack;
}

void print(std::span<const stream_record> log) {
  const auto records = log.subspan(1, std::min<size_t>(log[0].bits, log.size() - 1));
  std::string output;
  std::map<std::uint64_t, WorkItemText> workItems;
  for (const stream_record &record : records)
    workItems[record.tag >> detail::stream_item_bits].add(
        static_cast<stream_item>(record.tag & 0xff), record.bits, output);
  // After an overflow, what is left are the beginnings of statements.
  if (log[0].bits <= records.size())
    for (auto &[id, text] : workItems)
      text.flushTo(output);
  std::fwrite(output.data(), 1, output.size(), stdout);
  std::fflush(stdout);
}

} // namespace

stream::stream(std::size_t totalSize, std::size_t workItemSize, handler &group,
               const property_list &)
    : m_size(totalSize), m_work_item_size(workItemSize), m_capacity(capacityFor(totalSize)) {
  buffer<stream_record> log(m_capacity);
  log.get_host_access(write_only, no_init)[0] = {};
  accessor_handle::operator=(log.get_access(group));
  dpcxx::runtime::CommandGroup::of(group).epilogues.emplace_back([log](handler &next) {
    const accessor records(log, next, read_only_host_task);
    next.host_task([records] { print({records.begin(), records.size()}); });
  });
}

} // namespace sycl
