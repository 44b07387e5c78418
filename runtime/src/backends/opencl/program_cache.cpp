// An entry is its whole key, the binary's hash and the binary. So a collision of file names or a
// damaged file is a miss, never the wrong program.
#include "runtime/src/backends/opencl/program_cache.hpp"

#include "runtime/src/environment.hpp"

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <sstream>
#include <vector>

#include <cpuid.h>
#include <sys/stat.h>
#include <unistd.h>

namespace dpcxx::runtime::opencl {

namespace fs = std::filesystem;

constexpr uintmax_t LargestCache = 512 << 20;
constexpr size_t HashLength = 16;

static std::string hashOf(std::string_view bytes) {
  char text[HashLength + 1];
  std::snprintf(text, sizeof(text), "%016zx", std::hash<std::string_view>()(bytes));
  return text;
}

static fs::path cacheFolder() {
  if (environment("DPCXX_CACHE") == "off")
    return {};
  if (const std::string folder = environment("DPCXX_CACHE_DIR"); !folder.empty())
    return folder;
  if (const std::string folder = environment("XDG_CACHE_HOME"); !folder.empty())
    return fs::path(folder) / "dpcxx";
  const std::string home = environment("HOME");
  return home.empty() ? fs::path() : fs::path(home) / ".cache/dpcxx";
}

/// Entries are code that will run, so only their user may be able to write them.
static bool makePrivateFolder(const fs::path &folder) {
  std::error_code ignored;
  fs::create_directories(folder.parent_path().parent_path(), ignored);
  mkdir(folder.parent_path().c_str(), S_IRWXU);
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status = {};
  return stat(folder.c_str(), &status) == 0 && status.st_uid == geteuid() &&
         !(status.st_mode & (S_IWGRP | S_IWOTH));
}

static void removeLeastRecent(const fs::path &folder) {
  std::error_code error;
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error))
    entries.emplace_back(entry->last_write_time(error), entry->path());
  std::ranges::sort(entries, std::greater());
  uintmax_t total = 0;
  for (const auto &[time, path] : entries)
    if (const uintmax_t size = fs::file_size(path, error); !error && (total += size) > LargestCache)
      fs::remove(path, error);
}

/// Drivers take compiler options from the environment.
static std::string driverSettings() {
  std::vector<std::string_view> settings;
  for (char **entry = environ; *entry; ++entry)
    for (const char *prefix : {"CL_", "OCL_", "OPENCL_", "IGC_", "NEO", "AMD_OCL_", "RUSTICL_"})
      if (std::string_view(*entry).starts_with(prefix))
        settings.emplace_back(*entry);
  std::ranges::sort(settings);
  std::string text;
  for (const std::string_view setting : settings)
    text.append(setting).push_back(0);
  return text;
}

/// Machines that share a home folder may give one name to processors with different instructions.
static std::string processorFeatures() {
  unsigned unused = 0, features[5] = {};
  __get_cpuid(1, &unused, &unused, &features[0], &features[1]);
  __get_cpuid_count(7, 0, &unused, &features[2], &features[3], &features[4]);
  return {reinterpret_cast<const char *>(features), sizeof(features)};
}

ProgramCache::ProgramCache(bool isWanted, const DeviceProperties &device, std::string_view options,
                           std::string_view module) {
  const fs::path root = isWanted ? cacheFolder() : fs::path();
  if (root.empty() || !makePrivateFolder(root / "programs"))
    return;
  key = "dpcxx program 1\n";
  const auto add = [&](std::string_view input) {
    key.append(std::to_string(input.size())).append(":").append(input);
  };
  for (const std::string &input : {device.vendor, device.name, device.version, device.driverVersion,
                                   driverSettings(), processorFeatures()})
    add(input);
  std::ranges::for_each(device.extensions, add);
  add(options);
  add(module);
  path = root / "programs" / hashOf(key);
}

std::string ProgramCache::read() const {
  if (!isEnabled())
    return "";
  std::ostringstream stream;
  stream << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string_view entry = stream.view();
  if (!entry.starts_with(key) || entry.size() < key.size() + HashLength)
    return "";
  const std::string_view binary = entry.substr(key.size() + HashLength);
  if (entry.substr(key.size(), HashLength) != hashOf(binary))
    return "";
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return std::string(binary);
}

void ProgramCache::write(const std::string &binary) const {
  std::string temporary = path.string() + ".XXXXXX";
  const int file = binary.empty() ? -1 : mkstemp(temporary.data());
  if (file < 0)
    return;
  const std::string entry = key + hashOf(binary) + binary;
  const bool isComplete = ::write(file, entry.data(), entry.size()) == std::ssize(entry);
  if (close(file) != 0 || !isComplete || std::rename(temporary.c_str(), path.c_str()) != 0)
    std::remove(temporary.c_str());
  removeLeastRecent(path.parent_path());
}

} // namespace dpcxx::runtime::opencl
