#pragma once

#include "phases/planning/target.hpp"
#include "toolchains/targets/spirv/spirv_step.hpp"

namespace dpcxx::spirv {

/// What -ftarget-compile-fast gives to the option -igc_opts.
inline constexpr llvm::StringLiteral FastCompileSettings =
    "'PartitionUnit=1,SubroutineThreshold=50000'";

/// Also the base of the targets that compile its SPIR-V further.
class Spir64 : public Target {
public:
  using Target::Target;

protected:
  std::optional<std::string> matchAlias(llvm::StringRef name) const override;
  void readOption(llvm::StringRef spelling, const Arguments &values,
                  TargetOptions &) const override;
  void finishOptions(TargetOptions &, std::vector<Diagnostic> &warnings) const override;
  std::any probe(const Request &) const override;
  std::vector<std::pair<std::string, std::string>> diagnose(const Request &) const override;
  llvm::Error checkTools(const std::string &architecture, const Request &,
                         const Installation &) const override;
  Arguments tripleMacros() const override { return {"-D__SPIR__=1"}; }
  AnyFile planUnlinkedCode(const CodeSite &, File<type::Ir> module) const override;
  step::Parts partsOf(const CodeSite &) const override;
  PlannedImages planImages(const CodeSite &, File<type::Ir> images) const override;
  std::string moduleReader(const Installation &) const override;

  /// See `SpirVStep::knownArchitecture`.
  virtual unsigned knownArchitectureOf(const std::string & /*architecture*/) const { return 0; }
  AnyFile translate(const CodeSite &, File<type::Ir>, File<SpirV> output) const;

private:
  bool usesTranslator(const Request &) const;
};

const Target &target();

} // namespace dpcxx::spirv
