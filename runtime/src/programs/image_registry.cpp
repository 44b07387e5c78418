#include "runtime/src/programs/image_registry.hpp"

#include "runtime/src/errors.hpp"

#include <algorithm>
#include <cstring>
#include <span>

namespace dpcxx::runtime {

static std::span<const abi::Variable> variablesOf(const abi::VariableTable &table) {
  return {table.variables, table.variableCount};
}

static ImageRegistry &registry = *new ImageRegistry;

ImageRegistry &ImageRegistry::instance() { return registry; }

void ImageRegistry::add(const abi::ImageTable &table) {
  std::lock_guard lock(mutex);
  if (table.version > abi::ImageTableVersion)
    return futureVersions.push_back(&table.version);
  for (const abi::Image &image : std::span(table.images, table.imageCount))
    records.push_back(std::make_shared<ImageRecord>(ImageRecord{image, table, {}}));
}

void ImageRegistry::add(const abi::VariableTable &table) {
  std::lock_guard lock(mutex);
  if (table.version > abi::ImageTableVersion)
    return futureVersions.push_back(&table.version);
  variableTables.push_back(&table);
}

std::vector<std::shared_ptr<ImageRecord>> ImageRegistry::remove(const abi::ImageTable &table) {
  std::lock_guard lock(mutex);
  std::erase(futureVersions, &table.version);
  std::vector<std::shared_ptr<ImageRecord>> removed;
  for (const auto &record : records) {
    if (&record->table != &table)
      continue;
    removed.push_back(record);
    for (KernelRecord *kernel : record->kernels)
      std::erase_if(kernel->images, [&](const KernelImage &each) { return each.record == record; });
  }
  std::erase_if(records, [&](const auto &record) { return &record->table == &table; });
  return removed;
}

std::vector<const void *> ImageRegistry::remove(const abi::VariableTable &table) {
  std::lock_guard lock(mutex);
  if (std::erase(futureVersions, &table.version))
    return {};
  std::erase(variableTables, &table);
  std::vector<const void *> addresses;
  for (const abi::Variable &variable : variablesOf(table))
    addresses.push_back(variable.hostAddress);
  for (const abi::VariableTable *other : variableTables)
    for (const abi::Variable &variable : variablesOf(*other))
      std::erase(addresses, variable.hostAddress);
  return addresses;
}

void ImageRegistry::indexNewImages() {
  for (const auto &record : records) {
    if (!record->kernels.empty())
      continue;
    const void *owner = record->table.owner;
    for (const abi::Kernel &kernel : std::span(record->image.kernels, record->image.kernelCount)) {
      auto &namesakes = bySymbol[kernel.symbol];
      auto known = std::ranges::find(namesakes, owner, &KernelRecord::owner);
      if (known == namesakes.end()) {
        known = namesakes.insert(
            known, new KernelRecord{.owner = owner, .displayName = kernel.displayName});
        byName[kernel.name].push_back(*known);
      }
      (*known)->images.push_back({record, &kernel});
      record->kernels.push_back(*known);
    }
  }
}

KernelRecord *ImageRegistry::find(const Index &index, const abi::KernelHandle &handle) {
  indexNewImages();
  KernelRecord *elsewhere = nullptr;
  if (auto entry = index.find(handle.symbol ? handle.symbol : ""); entry != index.end())
    for (KernelRecord *record : entry->second) {
      if (record->images.empty())
        continue;
      if (record->owner == handle.owner)
        return record;
      elsewhere = elsewhere ? elsewhere : record;
    }
  // The table that cannot be read may be the caller's own, and a namesake the wrong kernel.
  if (!futureVersions.empty())
    fail(sycl::errc::runtime, "The program's device code has format version " +
                                  std::to_string(*futureVersions.front()) +
                                  ", but this runtime reads only up to version " +
                                  std::to_string(abi::ImageTableVersion) +
                                  ". Use the runtime library of the dpcxx that built it.");
  return elsewhere;
}

KernelRecord &ImageRegistry::findBySymbol(const abi::KernelHandle &handle) {
  std::lock_guard lock(mutex);
  if (!handle.symbol)
    fail(sycl::errc::runtime,
         "This kernel has no device code: its source file was not compiled with 'dpcxx -fsycl', "
         "or was compiled with -fsycl-host-only.");
  if (KernelRecord *record = find(bySymbol, handle))
    return *record;
  fail(sycl::errc::runtime,
       std::string("The device code of the kernel '") + handle.symbol +
           "' was never linked. Link with 'dpcxx -fsycl', or give the other linker the object "
           "that 'dpcxx -fsycl -fsycl-link' makes. If the build warned of this kernel, mend that.");
}

KernelRecord *ImageRegistry::findByName(const abi::KernelHandle &handle) {
  std::lock_guard lock(mutex);
  return find(byName, handle);
}

const abi::Variable *ImageRegistry::findVariable(const char *symbol, const void *owner) {
  std::lock_guard lock(mutex);
  const abi::Variable *elsewhere = nullptr;
  for (const abi::VariableTable *table : variableTables)
    for (const abi::Variable &variable : variablesOf(*table)) {
      if (std::strcmp(variable.symbol, symbol) != 0)
        continue;
      if (table->owner == owner)
        return &variable;
      elsewhere = elsewhere ? elsewhere : &variable;
    }
  return elsewhere;
}

std::vector<KernelImage> ImageRegistry::imagesOf(const KernelRecord &kernel) {
  std::lock_guard lock(mutex);
  return kernel.images;
}

std::vector<std::shared_ptr<ImageRecord>> ImageRegistry::images() {
  std::lock_guard lock(mutex);
  indexNewImages();
  return records;
}

bool ImageRegistry::anyImage(const std::function<bool(const abi::Image &)> &test) {
  std::lock_guard lock(mutex);
  return std::ranges::any_of(records, [&](const auto &record) { return test(record->image); });
}

} // namespace dpcxx::runtime
