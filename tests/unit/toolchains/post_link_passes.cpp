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

TEST_CASE("all work-items run a loop around work-item scope, and the leader what has effects") {
  CHECK(run(lowerHierarchicalKernels, R"(
    ; CHECK: define void @k
    ; CHECK: [[SUM:%.*]] = call {{.*}} @__dpcxx_local_allocate(i64 4, i64 4,
    ; CHECK-NOT: @__dpcxx_local_allocate
    ; CHECK: phi i32
    ; CHECK-NOT: @__dpcxx_local_id
    ; CHECK: atomicrmw add ptr addrspace(4) [[SUM]]
    ; CHECK: call {{.*}} @__dpcxx_work_group_barrier
    ; CHECK-NOT: @__dpcxx_work_group_barrier
    ; CHECK: @__dpcxx_local_id
    ; CHECK: load i32, ptr addrspace(4) [[SUM]]
    ; CHECK-NEXT: store
    ; CHECK-NOT: call {{.*}} @__dpcxx_work_group_barrier
    ; CHECK-NOT: @__dpcxx_begin_work_items
    define void @k(ptr addrspace(4) %closure, ptr addrspace(4) %launch) {
      %out = load ptr addrspace(4), ptr addrspace(4) %closure
      call void @__dpcxx_end_work_items()
      call void @group(ptr addrspace(4) %out)
      call void @__dpcxx_begin_work_items(i32 0)
      ret void
    }
    define internal void @group(ptr addrspace(4) %out) {
      %sum = alloca i32, align 4
      %step = alloca i32
      store i32 8, ptr %step
      br label %loop
    loop:
      call void @__dpcxx_begin_work_items(i32 1)
      %value = load i32, ptr %step
      %generic = addrspacecast ptr %sum to ptr addrspace(4)
      atomicrmw add ptr addrspace(4) %generic, i32 %value monotonic
      call void @__dpcxx_end_work_items()
      %old = load i32, ptr %step
      %next = lshr i32 %old, 1
      store i32 %next, ptr %step
      %isDone = icmp eq i32 %next, 0
      br i1 %isDone, label %exit, label %loop
    exit:
      %total = load i32, ptr %sum
      store i32 %total, ptr addrspace(4) %out
      ret void
    }
    declare void @__dpcxx_begin_work_items(i32)
    declare void @__dpcxx_end_work_items()
  )") == "");
}
