// An entry is its whole key, the binary's hash and the binary. So a collision of file names or a
// damaged file is a miss, never the wrong program.
#include "runtime/src/backends/disk_cache.hpp"

#include "runtime/src/environment.hpp"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <vector>

#include <sys/stat.h>
#include <unistd.h>

namespace dpcxx::runtime {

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
static bool isPrivate(const fs::path &folder) {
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

CacheEntry::CacheEntry(std::string_view name) {
  if (const fs::path root = cacheFolder(); !root.empty())
    path = root / "programs" / hashOf(name);
}

bool CacheEntry::isWritable() const {
  if (path.empty())
    return false;
  const fs::path folder = fs::path(path).parent_path();
  std::error_code ignored;
  fs::create_directories(folder.parent_path().parent_path(), ignored);
  mkdir(folder.parent_path().c_str(), S_IRWXU);
  mkdir(folder.c_str(), S_IRWXU);
  return isPrivate(folder);
}

bool CacheEntry::exists() const { return !path.empty() && access(path.c_str(), F_OK) == 0; }

std::string CacheEntry::read(std::string_view key) const {
  if (path.empty() || !isPrivate(fs::path(path).parent_path()))
    return "";
  // In one call, since a launch may be waiting.
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  std::string bytes(std::clamp<std::streamoff>(file.tellg(), 0, LargestCache), '\0');
  file.seekg(0).read(bytes.data(), std::ssize(bytes));
  const std::string_view entry(bytes.data(), file.gcount());
  if (!entry.starts_with(key) || entry.size() < key.size() + HashLength)
    return "";
  const std::string_view binary = entry.substr(key.size() + HashLength);
  if (entry.substr(key.size(), HashLength) != hashOf(binary))
    return "";
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return std::string(binary);
}

void CacheEntry::write(std::string_view key, std::string_view binary) const {
  std::string temporary = path + ".XXXXXX";
  const int file = binary.empty() || !isWritable() ? -1 : mkstemp(temporary.data());
  if (file < 0)
    return;
  const std::string entry = std::string(key).append(hashOf(binary)).append(binary);
  const bool isComplete = ::write(file, entry.data(), entry.size()) == std::ssize(entry);
  if (close(file) != 0 || !isComplete || std::rename(temporary.c_str(), path.c_str()) != 0)
    std::remove(temporary.c_str());
  removeLeastRecent(fs::path(path).parent_path());
}

} // namespace dpcxx::runtime
