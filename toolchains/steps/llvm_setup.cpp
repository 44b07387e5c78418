#include "toolchains/steps/llvm_setup.hpp"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>

namespace dpcxx {

llvm::Expected<const llvm::Target &> findLlvmTarget(const llvm::Triple &triple) {
  std::string problem;
  if (const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, problem))
    return *target;
  return llvm::createStringError(problem);
}

llvm::Error applyLlvmOptions(llvm::ArrayRef<std::string> options) {
  if (options.empty())
    return llvm::Error::success();
  std::vector<const char *> pointers = {"-mllvm"};
  for (const std::string &option : options)
    pointers.push_back(option.c_str());
  std::string complaint;
  llvm::raw_string_ostream stream(complaint);
  if (llvm::cl::ParseCommandLineOptions(static_cast<int>(pointers.size()), pointers.data(), "",
                                        &stream))
    return llvm::Error::success();
  return llvm::createStringError(llvm::StringRef(complaint).trim());
}

void setLlvmOption(llvm::StringRef name, llvm::StringRef value) {
  if (llvm::cl::Option *option = llvm::cl::getRegisteredOptions().lookup(name))
    option->addOccurrence(0, name, value);
}

void setLlvmOptionUnlessGiven(llvm::StringRef name, llvm::StringRef value) {
  const llvm::cl::Option *option = llvm::cl::getRegisteredOptions().lookup(name);
  if (option && option->getNumOccurrences() == 0)
    setLlvmOption(name, value);
}

void trustBitcode() { setLlvmOption("disable-auto-upgrade-debug-info", "true"); }

} // namespace dpcxx
