#include "driver/run/trace_files.hpp"

#include "phases/planning/planner.hpp"
#include "support/files.hpp"
#include "support/json_text.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <map>

#include <unistd.h>

namespace dpcxx {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

static std::string withoutExtension(llvm::StringRef file) {
  return file.drop_back(path::extension(file).size()).str();
}

static std::string flattened(const std::string &file) {
  std::string name = withoutExtension(path::remove_leading_dotslash(path::relative_path(file)));
  std::ranges::replace(name, '/', '-');
  return name;
}

namespace {

struct TraceFile {
  /// The output or source that the trace belongs to.
  std::string subject;
  /// Tells a pass's file from its siblings.
  std::string suffix;
  auto operator<=>(const TraceFile &) const = default;
};

} // namespace

static TraceFile traceFileOf(const Request &request, const Plan &plan, const Node &node) {
  const bool links = request.mode >= Mode::DeviceLink;
  const bool ofSource = node.owner.group < request.inputs.size();
  TraceFile file;
  if (links && (!request.trace.perPass || !ofSource))
    file.subject = linkOutputOf(request);
  else if (links || request.output.empty() || request.output == "-" ||
           request.output == "/dev/null")
    file.subject = request.inputs[node.owner.group].path;
  else
    file.subject = request.output;
  if (request.trace.perPass && node.owner.side != Side::Plain)
    file.suffix = ofSource ? passFileStem(plan, "", node.owner) : "-link";
  return file;
}

/// Takes a path unless the trace of another subject is there, or is about to be.
static bool claim(const std::string &file, const std::string &subject) {
  int descriptor = -1;
  const std::error_code error = fs::openFileForWrite(file, descriptor, fs::CD_CreateNew);
  if (!error)
    close(descriptor);
  const auto existing = llvm::expectedToOptional(readFile(file));
  if (error != std::errc::file_exists || !existing)
    return true;
  const std::string owner = subjectOfTrace((*existing)->getBuffer());
  return (*existing)->getBufferSize() != 0 && (owner.empty() || owner == jsonText(subject));
}

static std::string pathOf(const Request &request, const TraceFile &file,
                          const std::string &absoluteSubject, bool isOnlyFile) {
  const TraceOptions &options = request.trace;
  const bool isOutput = file.subject == linkOutputOf(request);
  std::string prefix = options.dumpPrefix;
  if (options.path.ends_with('/') || fs::is_directory(options.path)) {
    std::ignore = fs::create_directories(options.path);
    prefix = options.path + "/";
  } else if (!options.path.empty()) {
    if (isOnlyFile)
      return options.path;
    const bool oneSubject = request.inputs.size() == 1 || isOutput;
    return withoutExtension(options.path) + (oneSubject ? "" : "-" + flattened(file.subject)) +
           file.suffix + ".json";
  } else if (isOutput && prefix.empty()) {
    return withoutExtension(file.subject) + file.suffix + ".json";
  } else if (prefix.empty() && request.mode >= Mode::DeviceLink &&
             path::has_parent_path(request.output)) {
    prefix = path::parent_path(request.output).str() + "/";
  }
  // Files of one name from different folders meet here, so the later ones get longer names.
  for (const std::string &name : {path::stem(file.subject).str(), flattened(file.subject)})
    if (const std::string candidate = prefix + name + file.suffix + ".json";
        claim(candidate, absoluteSubject))
      return candidate;
  return prefix + flattened(absoluteSubject) + file.suffix + ".json";
}

llvm::Error writeTraces(const Request &request, const Plan &plan,
                        llvm::ArrayRef<TaskTiming> timings, TaskTiming::Clock::time_point origin) {
  std::map<TraceFile, std::vector<TaskTiming>> files;
  for (const TaskTiming &timing : timings)
    files[traceFileOf(request, plan, plan.nodes[timing.task.node])].push_back(timing);
  for (const auto &[file, own] : files) {
    llvm::SmallString<128> absolute(file.subject);
    std::ignore = fs::make_absolute(absolute);
    const std::string subject(absolute);
    const std::string text = renderTrace(plan, own, origin, subject);
    if (llvm::Error error = replaceFile(pathOf(request, file, subject, files.size() == 1), text))
      return error;
  }
  return llvm::Error::success();
}

} // namespace dpcxx
