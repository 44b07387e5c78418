// Objects, archives and programs, read as a link and `dpcxx inspect` read them, and bare packages.
#include "tests/fuzz/target.hpp"
#include "wrapper/device_unit.hpp"
#include "wrapper/link_inputs.hpp"
#include "wrapper/linked_image.hpp"

namespace dpcxx::test {

using llvm::expectedToOptional;

static void readAsFile(std::string_view input) {
  const std::string path = scratchFolder() + "/input";
  putFile(path, input);
  auto file = HostFile::open(path);
  if (!file)
    return require(llvm::StringRef(llvm::toString(file.takeError())).contains(path));
  size_t units = 0;
  for (const HostObject &object : file->objects()) {
    units += object.units.size();
    for (const OffloadRecord &record : object.units)
      if (const auto unit = expectedToOptional(readUnit(record)))
        require(unit->code.size() == record.payloadSize());
    if (const auto images = expectedToOptional(readLinkedImages(object)))
      require(images->size() == object.images.size());
  }
  const auto summary = expectedToOptional(summarizeDeviceCode(path));
  require(summary && summary->units.size() <= units);
}

static void readAsPackage(std::string_view input) {
  const auto units = expectedToOptional(readPackage(input));
  if (!units)
    return;
  const std::string written = writePackage(*units, false);
  const auto again = expectedToOptional(readPackage(written));
  require(again && writePackage(*again, false) == written);
}

void fuzz(std::string_view input) {
  // A thin archive would have the reader open whatever paths the fuzzer invents.
  if (!input.starts_with("!<thin>"))
    readAsFile(input);
  readAsPackage(input);
}

} // namespace dpcxx::test
