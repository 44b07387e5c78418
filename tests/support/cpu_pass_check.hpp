// Runs passes of the CPU target on a few lines of IR.
#pragma once

#include "tests/support/pass_check.hpp"
#include "toolchains/targets/cpu/lowering.hpp"
#include "toolchains/targets/cpu/processors.hpp"

#include <llvm/Support/FormatVariadic.h>

namespace dpcxx::test {

/// Functions with `#0` are kernels.
inline constexpr const char *Declarations = R"(
  target triple = "x86_64-unknown-linux-gnu"
  declare i64 @__dpcxx_item_x() memory(none) nounwind willreturn
  declare void @__dpcxx_work_group_barrier() convergent
  declare void @__dpcxx_sub_group_barrier() convergent
  declare i32 @__dpcxx_sub_group_local_id() memory(none) nounwind willreturn
  declare i32 @__dpcxx_item_exchange(i32, i32) convergent
  declare i64 @__dpcxx_item_votes(i1) convergent
  declare float @sinf(float) memory(none) nounwind willreturn
  declare void @unknown(ptr)
  attributes #0 = { "dpcxx-opt-level"="2"
                    "dpcxx-kernel"="{\22closureSize\22:8,\22closureAlignment\22:8}" }
)";

/// Runs the passes in turn, and checks the result against the CHECK lines in `ir`.
inline void check(std::initializer_list<const char *> names, const std::string &ir,
                  const char *processor = "") {
  llvm::LLVMContext context;
  const auto module = parseModule(Declarations + ir, context);
  const auto machine = llvm::cantFail(cpu::createMachine(processor, *module));
  module->setDataLayout(machine->createDataLayout());
  const PassList passes = cpu::loweringFor(*module, *machine, {.fastMath = true});
  for (const char *name : names)
    REQUIRE(llvm::toString(passes.runOnly(name, *module)) == "");
  checkText(llvm::formatv("{0}", *module), ir);
}

/// An entry point whose closure holds the pointer `%p`, with the local id `%x`.
inline std::string entryPoint(const std::string &body) {
  return R"(define void @k(ptr noalias readonly dereferenceable(8) align 8 %closure, ptr %launch,
                           ptr dereferenceable(160) align 8 %group) #0 {
            start:
              %p = load ptr, ptr %closure
              %x = call i64 @__dpcxx_item_x()
              %own = getelementptr i32, ptr %p, i64 %x
         )" +
         body + "\n}\n";
}

} // namespace dpcxx::test
