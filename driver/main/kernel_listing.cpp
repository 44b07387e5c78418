#include "driver/main/kernel_listing.hpp"

#include "phases/print.hpp"

#include <dpcxx/driver.hpp>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

namespace dpcxx {

static llvm::json::Value toJson(const driver::Kernel &kernel) {
  llvm::json::Object object{{"name", jsonText(kernel.name)},
                            {"symbol", kernel.symbol},
                            {"target", kernel.target},
                            {"architecture", kernel.architecture},
                            {"file", jsonText(kernel.position.file)},
                            {"line", kernel.position.line},
                            {"column", kernel.position.column},
                            {"aspects", kernel.requiredAspects}};
  if (const auto &used = kernel.resources)
    object["resources"] = llvm::json::Object{{"registers", used->registers},
                                             {"sharedBytes", used->sharedBytes},
                                             {"stackBytes", used->stackBytes},
                                             {"spillStoreBytes", used->spillStoreBytes},
                                             {"spillLoadBytes", used->spillLoadBytes}};
  return object;
}

static std::string toTable(const std::vector<driver::Kernel> &kernels) {
  constexpr const char *Row = "{0,-11} {1,9} {2,7} {3,7}  {4,-12} {5}\n";
  std::string text =
      llvm::formatv(Row, "target", "registers", "shared", "spills", "needs", "kernel");
  for (const driver::Kernel &kernel : kernels) {
    const driver::Kernel::Resources used = kernel.resources.value_or(driver::Kernel::Resources());
    const auto cell = [&](unsigned value) {
      return kernel.resources ? std::to_string(value) : "-";
    };
    text += llvm::formatv(Row, kernel.architecture.empty() ? kernel.target : kernel.architecture,
                          cell(used.registers), cell(used.sharedBytes), cell(used.spillStoreBytes),
                          kernel.requiredAspects.empty() ? "-"
                                                         : llvm::join(kernel.requiredAspects, ","),
                          llvm::formatv("{0}:{1}:{2} {3}", kernel.position.file,
                                        kernel.position.line, kernel.position.column, kernel.name));
  }
  return text;
}

llvm::Expected<std::string> runKernelsCommand(Arguments arguments) {
  const bool asJson = std::erase(arguments, "--json") != 0;
  arguments.insert(arguments.begin(), "-fsycl");
  const driver::KernelList list = driver::Plan::create(arguments).kernels();
  if (list.status != driver::RunResult::Status::Succeeded) {
    std::string text = "cannot list the kernels:\n";
    for (const driver::Diagnostic &diagnostic : list.diagnostics)
      text += diagnostic.text;
    return llvm::createStringError(llvm::StringRef(text).rtrim());
  }
  if (!asJson)
    return toTable(list.kernels);
  return llvm::formatv("{0:2}\n",
                       llvm::json::Value(llvm::json::Object{
                           {"version", 1},
                           {"kernels", llvm::json::Array(llvm::map_range(list.kernels, toJson))}}))
      .str();
}

} // namespace dpcxx
