// The passes of post-link that rewrite functions, each by itself on a few lines of IR.
#include "tests/support/pass_check.hpp"
#include "tests/support/workspace.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/device/post_link/passes.hpp"
#include "wrapper/kernel_record.hpp"

using namespace dpcxx;
using namespace dpcxx::test;

namespace {

/// Returns the pass's error, or checks its result against the CHECK lines in `ir`. The function
/// `k` is a kernel.
std::string run(llvm::function_ref<llvm::Error(llvm::Module &)> pass, llvm::StringRef ir) {
  llvm::LLVMContext context;
  const auto module = parseModule(ir, context);
  module->setTargetTriple(llvm::Triple("spirv64"));
  if (llvm::Function *kernel = module->getFunction("k"))
    setKernelRecord(*kernel, {});
  if (llvm::Error error = pass(*module))
    return llvm::toString(std::move(error));
  checkText(llvm::formatv("{0}", *module), ir);
  return "";
}

std::string foldTraits(llvm::StringRef library, llvm::StringRef ir) {
  const Workspace files;
  llvm::LLVMContext context;
  files.write("library", toBitcode(*parseModule(library, context)));
  return run([&](llvm::Module &module) { return foldTargetTraits(module, files.path("library")); },
             ir);
}

} // namespace

TEST_CASE("a trait becomes the library's constant, and the branch that it rules out goes") {
  const std::string ir = R"(
    ; CHECK: define void @k
    ; CHECK-NOT: call
    ; CHECK: store i32 2
    declare i1 @__dpcxx_target_is_wide()
    declare void @wide()
    define void @k(ptr %closure) noinline optnone {
      %isWide = call i1 @__dpcxx_target_is_wide()
      br i1 %isWide, label %yes, label %no
    yes:
      call void @wide()
      ret void
    no:
      store i32 2, ptr %closure
      ret void
    })";
  CHECK(foldTraits("define i1 @__dpcxx_target_is_wide() { ret i1 false }", ir) == "");
  CHECK_CONTAINS(foldTraits("", ir), "lacks '__dpcxx_target_is_wide'");
}

TEST_CASE("the hint that an id fits an int stays only if the library makes something of it") {
  const std::string ir = R"(
    declare i64 @__dpcxx_fits_in_int(i64)
    define i64 @f(i64 %id) { %small = call i64 @__dpcxx_fits_in_int(i64 %id)  ret i64 %small }
  )";
  const std::string header = "define i64 @__dpcxx_fits_in_int(i64 %x)";
  CHECK(foldTraits(header + "{ ret i64 %x }", ir + "; CHECK: ret i64 %id") == "");
  CHECK(foldTraits(header + "{ %low = and i64 %x, 2147483647  ret i64 %low }",
                   ir + "; CHECK: ret i64 %small") == "");
}

TEST_CASE("a launch query becomes the kernel's second argument, unless no kernel is in reach") {
  const std::string query = R"(
    declare ptr @__dpcxx_launch_info()
    define ptr @query() noinline { %info = call ptr @__dpcxx_launch_info()  ret ptr %info }
  )";
  CHECK(run(lowerLaunchQueries, query + R"(
    ; CHECK-NOT: __dpcxx_launch_info
    ; CHECK: define void @k
    ; CHECK-NEXT: store ptr %launch, ptr %closure
    define void @k(ptr %closure, ptr %launch) {
      %info = call ptr @query()
      store ptr %info, ptr %closure
      ret void
    })") == "");
  CHECK_CONTAINS(run(lowerLaunchQueries, query + "@table = constant ptr @query"),
                 "called through a pointer");
}

TEST_CASE("a parameter stays restrict only in a function that cannot synchronise") {
  const auto pass = [](llvm::Module &module) {
    dropRestrictWhereShared(module);
    return llvm::Error::success();
  };
  CHECK(run(pass, R"(
    ; CHECK: define void @waits(ptr %p)
    ; CHECK: define void @caller(ptr noalias sret(i32) %result, ptr %p)
    ; CHECK: define void @fences(ptr %p)
    ; CHECK: define void @alone(ptr noalias %p)
    declare void @__dpcxx_work_group_barrier()
    declare i64 @__dpcxx_local_id(i32) memory(none)
    define void @waits(ptr noalias %p) { call void @__dpcxx_work_group_barrier()  ret void }
    define void @caller(ptr noalias sret(i32) %result, ptr noalias %p) {
      call void @alone(ptr %p)
      call void @waits(ptr %p)
      ret void
    }
    define void @fences(ptr noalias %p) { fence acquire  ret void }
    define void @alone(ptr noalias %p) { call i64 @__dpcxx_local_id(i32 0)  ret void })") == "");
}
