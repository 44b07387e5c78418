// What the parts of the planner share.
#pragma once

#include "phases/planning/planner.hpp"
#include "phases/planning/target.hpp"
#include "phases/steps/command_writer.hpp"

namespace dpcxx::planning {

struct Context {
  const Request &request;
  const Installation &installation;
  Plan &plan;
};

/// What a source file leaves for the link.
struct CompiledInput {
  std::optional<File<type::Object>> object;
  std::optional<File<type::Package>> package;
  /// The object came from assembly or IR, which may be an earlier build's fat output.
  bool mayBeFat = false;
};

/// The targets that sources are compiled for, with their architectures chosen and checked.
llvm::Expected<std::vector<BoundTarget>> compileTargets(const Request &, const Installation &);

/// The targets of the link: those that the command line names, else those that its inputs hold.
llvm::Expected<std::vector<BoundTarget>> linkTargets(const Request &, const Installation &);

/// The arguments of `clang -cc1` for the host pass (no target) or a device pass.
Arguments passArguments(const Request &, const SourceFacts &, llvm::ArrayRef<BoundTarget> all,
                        const std::optional<BoundTarget> &pass);

/// The targets whose passes may parse a file for this one, as indices, the best first. A leader
/// has fewer leaders than its followers have.
std::vector<size_t> leadersOf(const SourceFacts &, llvm::ArrayRef<BoundTarget>, size_t follower);

/// The strings by which a fat object remembers its options, and the options of a whole link.
Arguments encodeCodeOptions(const CodeOptions &);
llvm::Expected<CodeOptions> linkCodeOptions(const Request &, const Installation &,
                                            const BoundTarget &);

CompiledInput planSyclSource(const Context &, size_t input, llvm::ArrayRef<BoundTarget>);
CompiledInput planPlainSource(const Context &, size_t input);

/// Turns one file's device module into the target's own code, which is not linked yet.
AnyFile planUnlinkedCode(const Context &, unsigned group, const BoundTarget &, File<type::Ir>,
                         const std::string &stem);

struct LinkedTarget {
  BoundTarget bound;
  CodeOptions code;
};

/// Where a device link finds its units.
struct DeviceSources {
  std::vector<File<type::Package>> packages;
  std::map<const Target *, std::vector<AnyFile>> modules;
  /// Objects and archives.
  std::vector<AnyFile> containers;
  std::optional<File<type::Image>> trialLink;
};

/// The object that holds the images and registers them, and the code of targets that run on the
/// host.
struct DeviceImages {
  File<type::Object> wrapper;
  std::vector<File<type::Archive>> hostCode;
};

DeviceImages planDeviceLink(const Context &, unsigned group, llvm::ArrayRef<LinkedTarget>,
                            const DeviceSources &, const std::string &stem);

/// Joins the images, and `object` if there is one, into one relocatable object.
File<type::Object> planPartialLink(const Context &, unsigned group, const DeviceImages &,
                                   std::optional<File<type::Object>> object,
                                   const std::string &stem);

llvm::Error planLink(const Context &, const std::map<size_t, CompiledInput> &);

} // namespace dpcxx::planning
