#include "wrapper/link_inputs.hpp"

#include "wrapper/device_unit.hpp"
#include "wrapper/host_file.hpp"

#include <set>

namespace dpcxx {

llvm::Expected<DeviceCodeSummary> summarizeDeviceCode(llvm::StringRef path) {
  auto file = HostFile::open(path);
  if (!file)
    return file.takeError();
  std::set<std::string> finished;
  for (const HostObject &object : file->objects())
    for (const llvm::StringRef id : object.finishedUnits.keys())
      finished.insert(id.str());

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
