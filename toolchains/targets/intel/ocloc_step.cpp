#include "toolchains/targets/intel/ocloc_step.hpp"

#include "support/descriptor.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "toolchains/steps/step.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ArchiveWriter.h>

using namespace llvm;

namespace dpcxx::intel {

/// SYCL lets a program hold kernels that a device cannot run, and submitting one throws. Post-link
/// has put them into images of their own.
static bool lacksOptionalFeature(StringRef log) {
  constexpr const char *ClockInstruction = "does not support the following opcode: 5056";
  return log.contains("Double type is not supported") || log.contains(ClockInstruction) ||
         (log.contains("required subgroup size") && log.contains("unsupported on this platform"));
}

/// ocloc reports its progress, and repeats an error for each instruction.
static std::string essenceOf(StringRef log, function_ref<bool(StringRef)> isWanted) {
  SetVector<StringRef> lines;
  for (const StringRef line : split(log, '\n'))
    if (!line.trim().empty() && !line.starts_with("Compilation from IR") && isWanted(line))
      lines.insert(line);
  return join(lines, "\n");
}

static Error runOcloc(const OclocStep<Path> &options, Step &step) {
  // The SPIR-V stands beside the binary anyway.
  Arguments command = {options.program, "compile",           "-spirv_input",
                       "-file",         options.module,      "-output",
                       options.output,  "-output_no_suffix", "-exclude_ir"};
  append_range(command, options.arguments);
  Expected<Descriptor> printed = Descriptor::inMemory();
  if (!printed)
    return printed.takeError();
  Error failure = runProgram(command, {.output = printed->get(), .error = printed->get()});
  const std::string log = printed->contents();
  if (!failure) {
    // Remarks on speed are too common to pass on.
    const std::string warnings = essenceOf(log, [](StringRef line) {
      return line.contains_insensitive("warning") && !line.contains("spill") &&
             !line.contains("additional control flow");
    });
    if (!warnings.empty())
      step.report({.severity = Severity::Warning, .message = "ocloc: " + warnings});
    return Error::success();
  }
  const std::string ending = toString(std::move(failure));
  if (lacksOptionalFeature(log))
    return writeFile(options.output, NoBinary);
  return createStringError(
      "ocloc could not compile for '" + join(options.arguments, " ") +
      "': " + StringRef(ending).split('\n').first + "\n" +
      essenceOf(log, [](StringRef line) { return !line.starts_with("Command was"); }));
}

static Error runArchive(const ArchiveStep<Path> &options, Step &) {
  std::vector<NewArchiveMember> members;
  const auto add = [&](StringRef path, StringRef name) -> Error {
    auto contents = readFile(path);
    if (!contents)
      return contents.takeError();
    if ((*contents)->getBuffer() == NoBinary)
      return Error::success();
    constexpr size_t LongestName = 15;
    members.emplace_back();
    members.back().Buf = std::move(*contents);
    members.back().MemberName = name.size() > LongestName || name.contains('/') ? "other" : name;
    return Error::success();
  };
  if (Error error = add(options.module, "image.spv"))
    return error;
  for (const auto &[device, binary] : options.members)
    if (Error error = add(binary, device))
      return error;
  auto archive = writeArchiveToBuffer(members, SymtabWritingMode::NoSymtab, object::Archive::K_GNU,
                                      /*Deterministic=*/true, /*Thin=*/false, consumeError);
  return archive ? writeFile(options.output, (*archive)->getBuffer()) : archive.takeError();
}

static const StepRegistration Ocloc(runOcloc), Archiving(runArchive);

} // namespace dpcxx::intel
