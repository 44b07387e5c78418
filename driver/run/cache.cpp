#include "driver/run/cache.hpp"

#include "support/disk_store.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

#include <unistd.h>

namespace dpcxx {

namespace fs = llvm::sys::fs;
using llvm::sys::Process;

constexpr const char *SectionNames[] = {"headers", "images", "objects", "programs"};
constexpr uint64_t DefaultMegabytes = 2048;

llvm::Expected<Cache> Cache::fromEnvironment() {
  Cache cache;
  const std::string reuse = Process::GetEnv("DPCXX_CACHE").value_or("");
  if (!llvm::is_contained({"", "off", "headers", "all"}, reuse))
    return llvm::createStringError("DPCXX_CACHE is '" + reuse + "'; it takes off, headers or all");
  uint64_t megabytes = DefaultMegabytes;
  if (const auto size = Process::GetEnv("DPCXX_CACHE_SIZE_MB");
      size && !llvm::to_integer(*size, megabytes, 10))
    return llvm::createStringError("DPCXX_CACHE_SIZE_MB is '" + *size + "'; it takes a number");
  cache.sizeLimit = llvm::SaturatingMultiply<uint64_t>(megabytes, 1 << 20);

  llvm::SmallString<128> folder(Process::GetEnv("DPCXX_CACHE_DIR").value_or(""));
  if (folder.empty() && llvm::sys::path::cache_directory(folder))
    llvm::sys::path::append(folder, "dpcxx");
  if (folder.empty() || fs::make_absolute(folder))
    return cache;
  cache.folder = folder.str();
  cache.reuse = reuse == "off" ? Reuse::Nothing : reuse == "headers" ? Reuse::Headers : Reuse::All;
  return cache;
}

static bool makePrivateFolder(const std::string &folder) {
  fs::file_status status;
  if (fs::status(folder, status) &&
      (fs::create_directories(folder, true, fs::owner_all) || fs::status(folder, status)))
    return false;
  return fs::is_directory(status) && status.getUser() == geteuid() &&
         !(status.permissions() & (fs::group_write | fs::others_write));
}

std::string Cache::open() const {
  if (folder.empty())
    return "it has no folder; set DPCXX_CACHE_DIR";
  if (reuse == Reuse::Nothing)
    return "DPCXX_CACHE is off";
  return makePrivateFolder(folder) ? ""
                                   : "'" + folder + "' must be a folder that only you can write";
}

std::optional<std::string> Cache::findImage(llvm::StringRef key) const {
  const std::optional<DiskStore::Entry> entry = DiskStore(folder, "images").find(key);
  return entry ? std::optional(entry->bytes.str()) : std::nullopt;
}

void Cache::storeImage(llvm::StringRef key, llvm::StringRef bytes) const {
  DiskStore(folder, "images").store(key, bytes);
}

std::vector<Cache::Section> Cache::sections() const {
  std::vector<Section> sections;
  for (const char *name : SectionNames) {
    const auto [files, bytes] = DiskStore(folder, name).usage();
    sections.push_back({name, files, bytes});
  }
  return sections;
}

void Cache::trim() const { DiskStore::trim(folder, SectionNames, sizeLimit); }

void Cache::clear() const {
  for (const char *name : SectionNames)
    DiskStore(folder, name).clear();
}

} // namespace dpcxx
