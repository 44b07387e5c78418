// Tests of passes: IR in, IR checked.
#pragma once

#include "toolchains/device/passes/pass_list.hpp"

#include <doctest/doctest.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/FileCheck/FileCheck.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/SourceMgr.h>

namespace dpcxx::test {

inline std::unique_ptr<llvm::Module> parseModule(llvm::StringRef ir, llvm::LLVMContext &context) {
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(ir, problem, context);
  REQUIRE_MESSAGE(module, problem.getMessage().str(), " in: ", problem.getLineContents().str());
  return module;
}

/// `checks` has lines such as `; CHECK: text`, as for LLVM's FileCheck.
inline void checkText(const std::string &text, llvm::StringRef checks) {
  llvm::FileCheck checker({});
  llvm::SourceMgr sources;
  const auto add = [&](llvm::StringRef contents, const char *name) {
    llvm::SmallString<0> canonical;
    const auto given = llvm::MemoryBuffer::getMemBufferCopy(contents);
    const unsigned id = sources.AddNewSourceBuffer(
        llvm::MemoryBuffer::getMemBufferCopy(checker.CanonicalizeFile(*given, canonical), name),
        {});
    return sources.getMemoryBuffer(id)->getBuffer();
  };
  REQUIRE_FALSE(checker.readCheckFile(sources, add(checks, "checks")));
  CHECK_MESSAGE(checker.checkInput(sources, add(text, "result")), text);
}

/// Runs one pass on `ir`, and checks the result against the CHECK lines in its comments.
inline void checkPass(const PassList &passes, llvm::StringRef name, llvm::StringRef ir) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = parseModule(ir, context);
  REQUIRE(llvm::toString(passes.runOnly(name, *module)) == "");
  checkText(llvm::formatv("{0}", *module), ir);
}

/// The message with which a pass refuses `ir`; empty if it does not.
inline std::string errorOfPass(const PassList &passes, llvm::StringRef name, llvm::StringRef ir) {
  llvm::LLVMContext context;
  return llvm::toString(passes.runOnly(name, *parseModule(ir, context)));
}

} // namespace dpcxx::test
