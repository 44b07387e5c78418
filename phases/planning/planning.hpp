// What the parts of the planner share.
#pragma once

#include "phases/planning/planner.hpp"

namespace dpcxx::planning {

struct Context {
  const Request &request;
  const Installation &installation;
  Plan &plan;
};

/// What a source file leaves for the link.
struct CompiledInput {
  std::optional<File<FileType::Object>> object;
  std::optional<File<FileType::Package>> package;
  /// The object came from assembly or IR, which may be an earlier build's fat output.
  bool mayBeFat = false;
};

/// The targets that sources are compiled for, with their architectures chosen and checked.
llvm::Expected<std::vector<Target>> compileTargets(const Request &, const Installation &);

/// The targets of the link: those that the command line names, else those that its inputs hold.
llvm::Expected<std::vector<Target>> linkTargets(const Request &, const Installation &);

/// The arguments of `clang -cc1` for the host pass (no target) or a device pass.
Arguments passArguments(const Request &, const SourceFacts &, llvm::ArrayRef<Target> all,
                        const std::optional<Target> &pass);

/// The strings by which a fat object remembers its options, and the options of a whole link.
Arguments encodeCodeOptions(const CodeOptions &);
CodeOptions linkCodeOptions(const Request &, const Installation &, const Target &);

CompiledInput planSyclSource(const Context &, size_t input, llvm::ArrayRef<Target>);
CompiledInput planPlainSource(const Context &, size_t input);

/// Turns one file's device module into SPIR-V, PTX or assembly that is not linked yet.
FileId planUnlinkedCode(const Context &, const Lane &, File<FileType::Ir>, const std::string &stem);

/// The object that holds the images and registers them, and the archive of the CPU's code.
struct DeviceImages {
  File<FileType::Object> wrapper;
  std::optional<File<FileType::Archive>> cpuCode;
};

/// `sources` says what to unbundle; its target and its output are filled in for each target.
DeviceImages planDeviceLink(const Context &, unsigned group, llvm::ArrayRef<Target>,
                            const node::Unbundle &sources, const std::string &stem);

/// Joins the images, and `object` if there is one, into one relocatable object.
File<FileType::Object> planPartialLink(const Context &, unsigned group, const DeviceImages &,
                                       std::optional<File<FileType::Object>> object,
                                       const std::string &stem);

llvm::Error planLink(const Context &, const std::map<size_t, CompiledInput> &);

/// The options by which a step learns its target.
Arguments targetStepOptions(const Target &);

} // namespace dpcxx::planning
