#include "wrapper/link_inputs.hpp"

#include "wrapper/device_unit.hpp"
#include "wrapper/host_file.hpp"

#include <set>

namespace dpcxx {

/// A shared library keeps the runtime that it was linked with.
static llvm::Error checkLinkable(const HostObject &object) {
  for (const OffloadRecord &record : llvm::concat<const OffloadRecord>(object.units, object.images))
    if (object.isRelocatable && record.version < OldestLinkableVersion)
      return llvm::createStringError(
          "dpcxx 0.1 compiled it, for another runtime and with faults in its inlined headers; "
          "recompile it with this dpcxx");
  return llvm::Error::success();
}

llvm::Expected<DeviceCodeSummary> summarizeDeviceCode(llvm::StringRef path) {
  auto file = HostFile::open(path);
  if (!file)
    return file.takeError();
  std::set<std::string> finished;
  for (const HostObject &object : file->objects()) {
    if (llvm::Error error = checkLinkable(object))
      return file->locate(object, std::move(error));
    for (const llvm::StringRef id : object.finishedUnits.keys())
      finished.insert(id.str());
  }

  DeviceCodeSummary summary{.isArchive = file->isArchive(),
                            .finishedUnits = {finished.begin(), finished.end()}};
  for (const HostObject &object : file->objects())
    for (const OffloadRecord &record : object.units)
      if (const DeviceUnit unit = describeUnit(record); !finished.contains(unit.id))
        summary.units.push_back({unit.target, unit.architecture, unit.sourceName, object.member,
                                 unit.linkArguments, unit.id});
  return summary;
}

} // namespace dpcxx
