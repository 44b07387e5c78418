#include "toolchains/step.hpp"

int main(int argc, char **argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() < 2 || arguments[0] != "--step")
    return 2;
  std::vector<dpcxx::Diagnostic> diagnostics;
  const bool succeeded = dpcxx::runStep(llvm::ArrayRef(arguments).drop_front(), diagnostics);
  for (const dpcxx::Diagnostic &diagnostic : diagnostics)
    llvm::errs() << dpcxx::render(diagnostic);
  return succeeded ? 0 : 1;
}
