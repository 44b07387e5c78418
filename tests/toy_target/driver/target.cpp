// A target with architectures, a macro, a step and an outside tool: `sort`.
#include "phases/planning/target.hpp"

#include "../toy_step.hpp"
#include "phases/steps/command_writer.hpp"

#include <llvm/Support/Program.h>

namespace dpcxx::toy {
namespace {

constexpr Phase Sorting{"toy-sort"};

struct Facts {
  std::string sort;
};

Facts findSort() {
  const auto path = llvm::sys::findProgramByName("sort");
  return {path ? *path : ""};
}

class Toy : public Target {
  using Target::Target;

  bool isArchitecture(llvm::StringRef name) const override { return name.starts_with("toy_"); }

  std::any probe(const Request &) const override { return findSort(); }

  std::vector<std::pair<std::string, std::string>> diagnose(const Request &) const override {
    return {{"toy sorter", findSort().sort}};
  }

  llvm::Error checkTools(const std::string &, const Request &,
                         const Installation &installation) const override {
    if (installation.factsOf<Facts>(this).sort.empty())
      return llvm::createStringError("the toy target needs 'sort'");
    return llvm::Error::success();
  }

  std::string processorOf(const std::string &) const override { return ""; }
  Arguments deviceMacros(const std::string &) const override { return {"-D__TOY__=1"}; }

  AnyFile planUnlinkedCode(const CodeSite &site, File<type::Ir> module) const override {
    return list(site, module, site.plan.file<Listing>(site.name));
  }

  PlannedImages planImages(const CodeSite &site, File<type::Ir> images) const override {
    const AnyFile listings = list(site, images, site.plan.list<Listing>(site.name));
    const auto sorted = site.plan.list<Listing>(site.name + "-sorted");
    site.plan.add(site.owner, Sorting,
                  Command::program(site.installation.factsOf<Facts>(this).sort)
                      .write("--output=", sorted)
                      .read("", listings));
    return {sorted, ""};
  }

  static AnyFile list(const CodeSite &site, File<type::Ir> ir, File<Listing> output) {
    site.plan.add(site.owner, phase::Backend,
                  commandOf(ToyStep<File>{ir, site.generation, site.architecture, output}));
    return output;
  }
};

} // namespace

const Target &target() {
  static const Toy instance({.name = "toy", .triple = "spirv64-unknown-unknown"});
  return instance;
}

} // namespace dpcxx::toy
