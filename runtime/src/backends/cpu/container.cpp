#include "runtime/src/backends/cpu/container.hpp"

#include <algorithm>
#include <fstream>

namespace dpcxx::runtime::cpu {

/// `Unlimited` unless it is a number: the files say "max" or -1 for that, and may be missing.
static uint64_t readNumber(const std::string &path) {
  int64_t number = -1;
  return std::ifstream(path) >> number && number >= 0 ? number : Unlimited;
}

/// Calls `limit(folder, isVersion2)`. A container may see its own group as the root, with a path
/// that is the host's, so a folder that is missing sets no limit.
template <typename Limit>
uint64_t Container::strictest(const std::string &controller, Limit limit) const {
  uint64_t least = Unlimited;
  std::ifstream table(root + "/proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(table, number, ':') &&
                                              std::getline(table, controllers, ':') &&
                                              std::getline(table, path);) {
    const bool isVersion2 = controllers.empty();
    if (!isVersion2 && ("," + controllers + ",").find("," + controller + ",") == std::string::npos)
      continue;
    const std::string mount = root + "/sys/fs/cgroup" + (isVersion2 ? "" : "/" + controller);
    if (!path.ends_with('/'))
      path += '/';
    for (size_t end = 0; (end = path.find('/', end)) != std::string::npos;)
      least = std::min(least, limit(mount + path.substr(0, ++end), isVersion2));
  }
  return least;
}

uint64_t Container::processors() const {
  return strictest("cpu", [](const std::string &folder, bool isVersion2) {
    std::ifstream file(folder + (isVersion2 ? "cpu.max" : "cpu.cfs_quota_us"));
    int64_t quota = 0, period = 0;
    if (!(file >> quota) || quota <= 0)
      return Unlimited;
    if (!isVersion2)
      file = std::ifstream(folder + "cpu.cfs_period_us");
    return file >> period && period > 0 ? uint64_t((quota - 1) / period + 1) : Unlimited;
  });
}

static uint64_t memoryOf(const std::string &folder, bool isVersion2) {
  return readNumber(folder + (isVersion2 ? "memory.max" : "memory.limit_in_bytes"));
}

uint64_t Container::memory() const { return strictest("memory", memoryOf); }

uint64_t Container::freeMemory() const {
  return strictest("memory", [](const std::string &folder, bool isVersion2) {
    const uint64_t limit = memoryOf(folder, isVersion2);
    uint64_t used = readNumber(folder + (isVersion2 ? "memory.current" : "memory.usage_in_bytes"));
    if (limit == Unlimited || used == Unlimited)
      return limit;
    std::ifstream table(folder + "memory.stat");
    uint64_t bytes = 0;
    for (std::string name; table >> name >> bytes;)
      if (name == (isVersion2 ? "inactive_file" : "total_inactive_file"))
        used -= std::min(used, bytes);
    return limit - std::min(limit, used);
  });
}

} // namespace dpcxx::runtime::cpu
