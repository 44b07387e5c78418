#include "toolchains/frontend/kernels/kernel_table.hpp"

#include "support/files.hpp"
#include "support/message.hpp"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FormatVariadic.h>

#include <optional>

namespace dpcxx::frontend {
namespace {

using Member = KernelTable::Member;
using Record = KernelTable::Record;

struct Difference {
  /// Follows "kernel 'name' ".
  std::string summary;
  std::string onHost, onDevice;
};

std::string describe(const Member &member) {
  if (member.bitOffset % 8 != 0 || member.bitSize % 8 != 0)
    return llvm::formatv("'{0}' ({1} bits at bit {2})", member.name, member.bitSize,
                         member.bitOffset);
  const bool hasElements = member.scalarSize != 0 && member.scalarSize * 8 != member.bitSize;
  return llvm::formatv("'{0}' ({1} bytes at offset {2}{3}{4})", member.name, member.bitSize / 8,
                       member.bitOffset / 8,
                       hasElements ? ", elements of " + std::to_string(member.scalarSize) : "",
                       member.isFloatingPoint ? ", floating-point" : "");
}

std::string describe(const Record &record) {
  std::vector<std::string> members;
  for (const Member &member : record.members)
    if (member.bitSize != 0)
      members.push_back(describe(member));
  const std::string list = members.empty() ? "nothing" : llvm::join(members, ", ");
  if (record.name.empty())
    return "the lambda captures " + list;
  return llvm::formatv("'{0}' has {1} bytes and holds {2}", record.name, record.size, list);
}

bool isPlacedAlike(const Member &a, const Member &b) {
  return a.bitOffset == b.bitOffset && a.bitSize == b.bitSize &&
         (a.scalarSize == 0 || b.scalarSize == 0 ||
          (a.scalarSize == b.scalarSize && a.isFloatingPoint == b.isFloatingPoint));
}

class LayoutComparison {
public:
  LayoutComparison(const KernelTable &host, const KernelTable &device)
      : host(host), device(device) {}

  /// Each pair of types is compared once, so a shared struct is reported for its first kernel.
  std::optional<Difference> compare(KernelTable::RecordIndex hostIndex,
                                    KernelTable::RecordIndex deviceIndex) {
    if (hostIndex >= host.records.size() || deviceIndex >= device.records.size() ||
        !compared.insert({hostIndex, deviceIndex}).second)
      return std::nullopt;
    const Record &ours = host.records[hostIndex], &theirs = device.records[deviceIndex];
    const bool isLambda = ours.name.empty();
    bool differs =
        ours.size != theirs.size || (isLambda && ours.members.size() != theirs.members.size());
    // A class may put padding in place of a member that only one side uses; a lambda may not.
    for (const auto &[index, member] : llvm::enumerate(ours.members)) {
      const Member *other = counterpart(theirs, index, member.name);
      differs = differs || (other ? !isPlacedAlike(member, *other) : isLambda);
      // The innermost difference is the cause of those around it.
      if (other)
        if (std::optional<Difference> inner = compare(member.record, other->record))
          return inner;
    }
    if (!differs)
      return std::nullopt;
    return Difference{isLambda ? "has different captures"
                               : "uses '" + ours.name + "', which has a different layout",
                      describe(ours), describe(theirs)};
  }

private:
  static const Member *counterpart(const Record &record, size_t index, const std::string &name) {
    if (index < record.members.size() && record.members[index].name == name)
      return &record.members[index];
    const auto found =
        llvm::find_if(record.members, [&](const Member &member) { return member.name == name; });
    return found == record.members.end() ? nullptr : &*found;
  }

  const KernelTable &host, &device;
  llvm::DenseSet<std::pair<uint32_t, uint32_t>> compared;
};

} // namespace

llvm::Error readTable(llvm::StringRef path, KernelTable &table) {
  auto contents = readFile(path);
  if (!contents)
    return contents.takeError();
  if (!fromBytes((*contents)->getBuffer(), table))
    return llvm::createStringError("'" + path + "' is not a kernel table");
  return llvm::Error::success();
}

std::vector<Diagnostic> compareTables(const KernelTable &host, const KernelTable &device,
                                      llvm::StringRef target) {
  llvm::StringMap<const KernelTable::Entry *> deviceKernels;
  llvm::StringSet<> names, definitions;
  for (const KernelTable::Entry &kernel : device.kernels) {
    deviceKernels[kernel.symbol] = &kernel;
    names.insert(kernel.name);
    definitions.insert(kernel.definitionHash);
  }

  LayoutComparison layouts(host, device);
  std::vector<Diagnostic> errors;
  for (const KernelTable::Entry &kernel : host.kernels) {
    const auto fail = [&](const std::string &summary, llvm::ArrayRef<std::string> notes) {
      Diagnostic error{.message = "kernel '" + kernel.displayName + "' " + summary,
                       .range = kernel.position};
      for (const std::string &note : notes)
        error.notes.push_back(
            {.severity = Severity::Note, .message = note, .range = kernel.position});
      errors.push_back(std::move(error));
    };
    const KernelTable::Entry *twin = deviceKernels.lookup(kernel.symbol);
    // If the device has this very function object, it lacks a launch of it, and no expansion.
    if (!twin && !names.contains(kernel.name) && kernel.definitionHash != EmptyLambdaHash &&
        definitions.contains(kernel.definitionHash)) {
      fail("is expanded by other macros for " + target.str() +
               ", and throws if it is submitted there",
           {"a macro around the kernel differs between host and device; define it alike for both"});
      errors.back().severity = Severity::Warning;
      errors.back().flag = "sycl-kernel-macros";
      continue;
    }
    if (!twin) {
      fail("is submitted by host code but does not exist for " + target.str(),
           {"the code that submits a kernel must not depend on a macro that differs between host "
            "and device, such as __SYCL_DEVICE_ONLY__"});
      continue;
    }
    std::optional<Difference> difference = layouts.compare(kernel.function, twin->function);
    if (!difference)
      difference = layouts.compare(kernel.closure, twin->closure);
    if (difference)
      fail(
          difference->summary + " on the host and on " + target.str(),
          {"on the host " + difference->onHost, "on " + target.str() + " " + difference->onDevice});
  }
  return errors;
}

} // namespace dpcxx::frontend
