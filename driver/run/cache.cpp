#include "driver/run/cache.hpp"

#include "support/files.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/xxhash.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace dpcxx {

namespace fs = llvm::sys::fs;
using llvm::sys::Process;

constexpr const char *SectionNames[] = {"headers", "images", "programs"};
constexpr uint64_t DefaultMegabytes = 2048;
constexpr llvm::StringLiteral ImageFormat = "dpcxx image 1 ";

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

bool Cache::open() const {
  fs::file_status status;
  if (fs::status(folder, status) &&
      (fs::create_directories(folder, true, fs::owner_all) || fs::status(folder, status)))
    return false;
  return fs::is_directory(status) && status.getUser() == geteuid() &&
         !(status.permissions() & (fs::group_write | fs::others_write));
}

static std::string imageHeader(llvm::StringRef key, llvm::StringRef bytes) {
  return ImageFormat.str() + key.str() + " " + llvm::utohexstr(llvm::xxh3_64bits(bytes), true, 16) +
         "\n";
}

std::optional<std::string> Cache::findImage(llvm::StringRef key) const {
  const std::string path = folder + "/images/" + key.str();
  const auto buffer = llvm::expectedToOptional(readFile(path));
  if (!buffer)
    return std::nullopt;
  const llvm::StringRef entry = (*buffer)->getBuffer(), bytes = entry.split('\n').second;
  if (!entry.starts_with(imageHeader(key, bytes)))
    return std::nullopt;
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return bytes.str();
}

void Cache::storeImage(llvm::StringRef key, llvm::StringRef bytes) const {
  const std::string images = folder + "/images";
  if (!fs::create_directory(images, true, fs::owner_all))
    llvm::consumeError(
        replaceFile(images + "/" + key.str(), imageHeader(key, bytes) + bytes.str()));
}

namespace {
struct Entry {
  llvm::sys::TimePoint<> used;
  uint64_t bytes;
  std::string path;
};
} // namespace

static std::vector<Entry> entriesOf(const std::string &folder) {
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::recursive_directory_iterator each(folder, error, false), end; each != end && !error;
       each.increment(error))
    if (const auto status = each->status(); status && status->type() == fs::file_type::regular_file)
      entries.push_back({status->getLastModificationTime(), status->getSize(), each->path()});
  return entries;
}

std::vector<Cache::Section> Cache::sections() const {
  std::vector<Section> sections;
  for (const char *name : SectionNames) {
    Section &section = sections.emplace_back(Section{name});
    for (const Entry &entry : entriesOf(folder + "/" + name)) {
      ++section.files;
      section.bytes += entry.bytes;
    }
  }
  return sections;
}

void Cache::trim() const {
  const std::string stamp = folder + "/trimmed";
  fs::file_status status;
  if (!fs::status(stamp, status) &&
      std::chrono::abs(std::chrono::system_clock::now() - status.getLastModificationTime()) <
          std::chrono::minutes(1))
    return;
  llvm::consumeError(writeFile(stamp, "\n"));

  std::vector<Entry> entries;
  for (const char *name : SectionNames)
    llvm::append_range(entries, entriesOf(folder + "/" + name));
  llvm::sort(entries, [](const Entry &left, const Entry &right) { return left.used > right.used; });
  uint64_t total = 0;
  for (const Entry &entry : entries)
    if ((total += entry.bytes) > sizeLimit)
      unlink(entry.path.c_str());
}

void Cache::clear() const {
  for (const char *name : SectionNames)
    std::ignore = fs::remove_directories(folder + "/" + name);
}

} // namespace dpcxx
