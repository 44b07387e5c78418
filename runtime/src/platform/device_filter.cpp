#include "runtime/src/platform/device_filter.hpp"

#include "runtime/src/errors.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace dpcxx::runtime {
namespace {

using sycl::info::device_type;

constexpr std::string_view BackendNames[] = {"*",    "level_zero", "opencl",
                                             "cuda", "hip",        "native_cpu"};
constexpr size_t MaxDeviceLevels = 3;

std::string_view trim(std::string_view text) {
  constexpr std::string_view Blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(Blanks), text.size()));
  return text.substr(0, text.find_last_not_of(Blanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; start <= text.size();) {
    size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

std::optional<unsigned> parseIndex(std::string_view text) {
  unsigned index = 0;
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), index);
  if (error != std::errc() || end != text.data() + text.size())
    return std::nullopt;
  return index;
}

std::optional<device_type> parseType(std::string_view text) {
  if (text == "*")
    return device_type::all;
  if (text == "cpu")
    return device_type::cpu;
  if (text == "gpu")
    return device_type::gpu;
  if (text == "fpga")
    return device_type::accelerator;
  return std::nullopt;
}

[[noreturn]] void reject(std::string_view term, const std::string &problem) {
  fail(sycl::errc::invalid, "ONEAPI_DEVICE_SELECTOR: in '" + std::string(term) + "', " + problem);
}

} // namespace

DeviceFilter::DeviceFilter(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), [](unsigned char c) { return std::tolower(c); });
  bool onlyExcludes = true;
  for (std::string_view term : split(lowered, ';')) {
    if (term.empty())
      continue;
    parseTerm(term);
    onlyExcludes &= term.starts_with('!');
  }
  if (onlyExcludes)
    included.push_back({.backend = "*"});
}

void DeviceFilter::parseTerm(std::string_view term) {
  bool excludes = term.starts_with('!');
  auto halves = split(term.substr(excludes), ':');
  if (halves.size() != 2 || halves[0].empty() || halves[1].empty())
    reject(term, "expected 'backend:devices', such as 'opencl:*' or '*:gpu'");
  if (std::ranges::count(BackendNames, halves[0]) == 0)
    reject(term, "the back end must be cuda, opencl, native_cpu, level_zero, hip or *");

  for (std::string_view device : split(halves[1], ',')) {
    auto levels = split(device, '.');
    auto type = parseType(levels[0]);
    auto index = parseIndex(levels[0]);
    if (!type && !index)
      reject(term, "a device must be cpu, gpu, fpga, a number or *");
    if (levels.size() > MaxDeviceLevels)
      reject(term, "sub-devices have at most two levels");
    for (size_t level = 1; level < levels.size(); ++level)
      if (levels[level] != "*" && !parseIndex(levels[level]))
        reject(term, "a sub-device must be a number or *");
    // Sub-devices are never listed, so a rule about them matches nothing.
    if (levels.size() == 1)
      (excludes ? excluded : included)
          .push_back({std::string(halves[0]), type.value_or(device_type::all), index});
  }
}

bool DeviceFilter::mayAllow(std::string_view backend) const {
  auto excludesAll = [&](const Rule &rule) {
    return rule.covers(backend) && rule.type == device_type::all && !rule.index;
  };
  return std::ranges::any_of(included, [&](const Rule &rule) { return rule.covers(backend); }) &&
         std::ranges::none_of(excluded, excludesAll);
}

bool DeviceFilter::allows(std::string_view backend, unsigned index,
                          const TypeTest &isOfType) const {
  auto matches = [&](const Rule &rule) {
    return rule.covers(backend) && rule.index.value_or(index) == index &&
           (rule.type == device_type::all || isOfType(rule.type));
  };
  return std::ranges::any_of(included, matches) && std::ranges::none_of(excluded, matches);
}

} // namespace dpcxx::runtime
