// Each pass of the SPIR-V lowering on small IR. spirv_legalization.cpp checks computed values.
#include "tests/support/pass_check.hpp"
#include "toolchains/targets/spirv/engines.hpp"
#include "toolchains/targets/spirv/lowering.hpp"
#include "wrapper/kernel_record.hpp"

#include "runtime/abi/image_table.hpp"

using namespace dpcxx;
using namespace dpcxx::test;

namespace {

PassList passesFor(const spirv::LoweringOptions &options = {}) {
  static const auto machine = llvm::cantFail(spirv::createMachine());
  return spirv::lowering(options, *machine, llvm::OptimizationLevel::O2);
}

void check(llvm::StringRef pass, const std::string &ir,
           const spirv::LoweringOptions &options = {}) {
  INFO(pass.str());
  checkPass(passesFor(options), pass, "target datalayout = \"e-i64:64\"\n" + ir);
}

/// The function `kernel` gets a record with these flags.
void checkKernel(llvm::StringRef pass, uint32_t flags, const std::string &ir) {
  INFO(pass.str());
  llvm::LLVMContext context;
  const auto module = parseModule(ir, context);
  module->setTargetTriple(llvm::Triple("spirv64"));
  setKernelRecord(*module->getFunction("kernel"), {.closureSize = 12, .flags = flags});
  REQUIRE(llvm::toString(passesFor().runOnly(pass, *module)) == "");
  checkText(llvm::formatv("{0}", *module), ir);
}

const std::string Entry = "define spir_kernel void @kernel(ptr readonly byval([2 x i64]) %closure, "
                          "ptr byval([10 x i64]) %launch, ptr addrspace(3) %shared) {\n";
const std::string Barrier = "declare void @_Z22__spirv_ControlBarrieriii(i32, i32, i32)\n";

} // namespace

TEST_CASE("a module is prepared for the optimiser") {
  check("spirv-prepare", R"(
    ; CHECK: target triple = "spirv64v1.4
    ; CHECK-NOT: alias
    ; CHECK-NOT: optnone
    ; CHECK: call void @real()
    @other = alias void (), ptr @real
    define void @real() noinline optnone { ret void }
    define void @user() { call void @other()  ret void })");
  check("spirv-describe-builtins", R"(
    ; CHECK: speculatable
    ; CHECK-NEXT: declare range(i64 0, 32769) i64 @_Z28__spirv_BuiltInWorkgroupSizei
    declare i64 @_Z28__spirv_BuiltInWorkgroupSizei(i32) memory(none))");
  CHECK(errorOfPass(passesFor(), "spirv-check-undefined", Barrier + "declare void @_Z4gonev()") ==
        "device code uses 'gone()', which spir64 does not have");
}

TEST_CASE("an entry point takes the closure by value, and holds the collectives") {
  checkKernel("spirv-entry-points", abi::UsesLocalMemory, R"(
    ; CHECK: define spir_kernel void @kernel({{.*}} byval({{.*}} byval({{.*}} ptr addrspace(3) align 128
    ; CHECK: @llvm.memcpy{{.*}} i64 12
    define void @kernel(ptr addrspace(4) %closure, ptr addrspace(4) %launch) { ret void })");
  checkKernel("spirv-kernel-builtins", abi::UsesLocalMemory, R"(
    ; CHECK-NOT: @helper
    ; CHECK: addrspacecast ptr addrspace(3) %shared
    ; CHECK: call i32 @_Z17__spirv_GroupIAddiij
    declare i32 @_Z17__spirv_GroupIAddiij(i32, i32, i32)
    declare ptr addrspace(4) @__dpcxx_local_memory()
    define internal void @helper() noinline {
      %memory = call ptr addrspace(4) @__dpcxx_local_memory()
      %sum = call i32 @_Z17__spirv_GroupIAddiij(i32 3, i32 0, i32 1)
      store i32 %sum, ptr addrspace(4) %memory
      ret void
    })" + Entry + "call void @helper()\nret void\n}");
}

TEST_CASE("a format reaches its printf through calls and variables") {
  checkKernel("spirv-expose-formats", 0, R"(
    ; CHECK-NOT: @print(
    ; CHECK: define void @kernel
    ; CHECK-NEXT: @printf(ptr {{.*}}@format, i32 7)
    @format = constant [3 x i8] c"%d\00"
    declare i32 @printf(ptr, ...)
    define void @print(ptr %text) noinline {
      %variable = alloca ptr
      store ptr %text, ptr %variable
      %loaded = load ptr, ptr %variable
      call i32 (ptr, ...) @printf(ptr %loaded, i32 7)
      ret void
    }
    define void @kernel() { call void @print(ptr @format)  ret void })");
  check("spirv-expose-formats", R"(
    ; CHECK: call void @silent()
    define void @silent() { ret void }
    define void @f() { call void @silent()  ret void })");
}

TEST_CASE("printf gets a format that OpenCL knows, or is refused") {
  const auto printing = [](const std::string &format) {
    return "@format = constant [" + std::to_string(format.size() + 1) + " x i8] c\"" + format +
           R"(\00"
      declare i32 @printf(ptr, ...)
      define void @f(i64 %size, ptr %text) {
        call i32 (ptr, ...) @printf(ptr @format, i64 %size, i32 4, i32 7, ptr %text)
        ret void
      })";
  };
  check("spirv-printf", printing("%zu %*d %s") + R"(
    ; CHECK: c"%lu %4d \00"
    ; CHECK: __spirv_ocl_printf{{.*}} i64 %size, i32 7)
    ; CHECK: @__dpcxx_print_string(ptr %text, i32 0, i32 -1))");
  for (const std::string conversion : {"%n", "%lc", "%Lf"})
    CHECK(llvm::StringRef(errorOfPass(passesFor(), "spirv-printf", printing(conversion)))
              .contains("cannot print '" + conversion + "'"));
}

TEST_CASE("a trap tells the host, and then leaves unless a barrier follows") {
  const auto failing = [](const std::string &then) {
    return Barrier + Entry + R"(
      %ok = load i1, ptr %closure
      br i1 %ok, label %passed, label %failed
    failed:
      call void @llvm.trap()
      unreachable
    passed:)" +
           then + "\nret void\n}\n; CHECK: store i32 1, ptr addrspace(1)\n";
  };
  checkKernel("spirv-traps", 0, failing("") + "; CHECK-NEXT: ret void");
  checkKernel("spirv-traps", 0,
              failing("call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 0)") +
                  "; CHECK-NEXT: br label");
}

TEST_CASE("an address space is read from the IR, or found by the bounds of the kernel's objects") {
  checkKernel("spirv-global-pointers", 0, Entry + R"(
      ; CHECK: addrspacecast ptr addrspace(4) %data to ptr addrspace(1)
      %data = load ptr addrspace(4), ptr %closure
      store i8 0, ptr addrspace(4) %data
      ret void
    })");
  checkKernel("spirv-address-space-queries", abi::UsesLocalMemory, R"(
    @kernel.local = internal addrspace(3) global [24 x i8] undef
    @another.local = internal addrspace(3) global [40 x i8] undef
    declare i1 @__dpcxx_is_local(ptr addrspace(4)))" + Entry + R"(
      ; CHECK: store i1 true
      %known = addrspacecast ptr addrspace(3) %shared to ptr addrspace(4)
      %first = call i1 @__dpcxx_is_local(ptr addrspace(4) %known)
      store i1 %first, ptr null
      ; CHECK: icmp ule i64 {{.*}}, 24
      ; CHECK-NOT: , 40
      ; CHECK: [[SIZE:%.*]] = load i64
      ; CHECK: icmp ule i64 {{.*}}, [[SIZE]]
      %unknown = load ptr addrspace(4), ptr null
      %second = call i1 @__dpcxx_is_local(ptr addrspace(4) %unknown)
      ret void
    })");
}

TEST_CASE("aggregates and vectors become scalars") {
  check("spirv-signatures", R"(
    ; CHECK: Function Attrs: alwaysinline{{$}}
    define i128 @wide() noinline { ret i128 0 })");
  check("spirv-aggregates", R"(
    define i32 @f(ptr %p) {
      ; CHECK: [[FIELD:%.*]] = getelementptr inbounds i8, ptr %p, i64 4
      ; CHECK-NEXT: [[VALUE:%.*]] = load i32, ptr [[FIELD]]
      ; CHECK-NEXT: store i64 0
      ; CHECK-NEXT: freeze i32 [[VALUE]]
      %both = load {i8, i32}, ptr %p
      store i64 0, ptr %p
      %frozen = freeze {i8, i32} %both
      %second = extractvalue {i8, i32} %frozen, 1
      ret i32 %second
    })");
  check("spirv-vectors", R"(
    define void @f(ptr %p) {
      ; CHECK: load i16, ptr %p
      ; CHECK: store i16
      ; CHECK: load volatile i160, ptr %p
      %mask = load <16 x i1>, ptr %p
      store <16 x i1> %mask, ptr %p
      %five = load volatile <5 x float>, ptr %p
      ret void
    })");
}

TEST_CASE("variables become arrays of integers, with no large alignment and no address inside") {
  check("spirv-alignments", R"(
    ; CHECK: global [456 x i8] undef, align 64
    @local = internal addrspace(3) global i64 undef, align 512
    define void @f() {
      ; CHECK: %own = alloca [76 x i8], align 64
      ; CHECK-DAG: and i64 {{.*}}, 127
      ; CHECK-DAG: and i64 {{.*}}, 511
      ; CHECK: store ptr addrspace(3) %{{[0-9]+}}, ptr %{{[0-9]+}}
      %own = alloca [3 x float], align 128
      store ptr addrspace(3) @local, ptr %own
      ret void
    })");
  check("spirv-globals", R"(
    ; CHECK: @bits = {{.*}} constant [1 x i64] [i64 5]
    ; CHECK: @table = {{.*}} global [2 x i64] [i64 7, i64 0]
    ; CHECK: @large = {{.*}} global [8200 x i64] undef
    ; CHECK: store ptr addrspace(1) @bits, {{.*}} @table, i64 8)
    @bits = internal addrspace(1) constant <3 x i1> <i1 1, i1 0, i1 1>
    @table = internal addrspace(1) constant {i8, ptr addrspace(1)} {i8 7, ptr addrspace(1) @bits}
    @large = internal addrspace(3) global [65600 x i8] undef
    define ptr addrspace(1) @f() { ret ptr addrspace(1) @table })");
  check("spirv-addresses", R"(
    define ptr @f(i64 %i) {
      ; CHECK: alloca [12 x i32]
      ; CHECK: [[ROW:%.*]] = mul nsw i64 %i, 3
      ; CHECK: [[INDEX:%.*]] = add nsw i64 [[ROW]], 2
      ; CHECK: getelementptr inbounds i32, ptr %all, i64 [[INDEX]]
      %all = alloca [4 x {float, float, i32}], align 4
      %one = getelementptr inbounds {float, float, i32}, ptr %all, i64 %i, i32 2
      ret ptr %one
    })");
}

TEST_CASE("operations on memory become plain or atomic accesses of integers") {
  check("spirv-memory-operations", R"(
    define i32 @f(ptr %to, ptr %from) {
      ; CHECK: load i32
      ; CHECK: load i16
      ; CHECK: store i32
      ; CHECK: store i16
      call void @llvm.memmove(ptr align 4 %to, ptr align 8 %from, i64 6, i1 false)
      ; CHECK: __spirv_AtomicLoad{{.*}}(ptr %from, i32 0, i32 784)
      %value = load atomic i32, ptr %from acquire, align 4
      ret i32 %value
    })");
  check("spirv-pointer-types", R"(
    define i1 @f(ptr %p) {
      ; CHECK: load i64, ptr %p
      ; CHECK: icmp eq i64 %{{.*}}, 0
      %next = load ptr, ptr %p
      %last = icmp eq ptr %next, null
      ret i1 %last
    })");
  check("spirv-atomic-operands", R"(
    declare void @_Z21__spirv_MemoryBarrierii(i32, i32)
    define void @f(i32 %order) {
      ; CHECK: (i32 2, i32 784)
      call void @_Z21__spirv_MemoryBarrierii(i32 2, i32 %order)
      ret void
    })");
}

TEST_CASE("an intrinsic becomes OpenCL's function, which is approximate only on request") {
  const std::string sine =
      "define float @f(float %x) { %y = call float @llvm.sin(float %x) ret float %y }\n";
  check("spirv-intrinsics", sine + "; CHECK: __spirv_ocl_sinf");
  check("spirv-intrinsics", sine + "; CHECK: __spirv_ocl_native_sinf", {.fastMath = true});
  CHECK(llvm::StringRef(
            errorOfPass(passesFor(), "spirv-intrinsics",
                        "define void @f() { call i64 @llvm.readcyclecounter() ret void }"))
            .starts_with("spir64 has no equivalent"));
}

TEST_CASE("no poison reaches the place of a freeze") {
  check("spirv-intrinsics", R"(
    define i32 @f(i32 %x, i32 %count, ptr %p) {
      ; CHECK: %index = add nsw i32
      ; CHECK: %sum = add i32
      ; CHECK: [[COUNT:%.*]] = urem i32 %count, 32
      ; CHECK: %shifted = shl i32 %sum, [[COUNT]]
      ; CHECK: ret i32 %shifted
      %index = add nsw i32 %x, 1
      %element = getelementptr i8, ptr %p, i32 %index
      store i8 0, ptr %element
      %sum = add nsw i32 %index, 1
      %shifted = shl i32 %sum, %count
      %frozen = freeze i32 %shifted
      ret i32 %frozen
    })");
}

TEST_CASE("integers and constants take the forms that SPIR-V has") {
  check("spirv-integers", R"(
    define i64 @f(ptr %p) {
      ; CHECK: load i16
      ; CHECK: load i8
      ; CHECK: and i64 {{.*}}, 16777215
      ; CHECK-NOT: i24
      %x = load i24, ptr %p
      %wide = sext i24 %x to i64
      ret i64 %wide
    })");
  check("spirv-merge-casts", R"(
    define i32 @f(i64 %x) {
      ; CHECK: [[LOW:%.*]] = trunc i64 %x to i32
      ; CHECK-NEXT: and i32 [[LOW]], 255
      %byte = trunc i64 %x to i8
      %word = zext i8 %byte to i32
      ret i32 %word
    })");
  check("spirv-constants", R"(
    @variable = global i32 0
    define i64 @f() {
      ; CHECK: [[ADDRESS:%.*]] = ptrtoint ptr @variable
      ; CHECK: add i64 [[ADDRESS]], 0
      %sum = add i64 ptrtoint (ptr @variable to i64), undef
      ret i64 %sum
    })");
  check("spirv-sort-blocks", R"(
    ; CHECK-NOT: never:
    ; CHECK: first:
    ; CHECK: second:
    define void @f() {
      br label %first
    never: br label %second
    second: ret void
    first: br label %second
    })");
}

TEST_CASE("the driver learns that ids are small only where the runtime sees to it") {
  const std::string kernel =
      "declare i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32)\n" + Entry + R"(
      %id = call i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 0)
      %index = trunc i64 %id to i32
      ret void
    })";
  checkKernel("spirv-small-ids", abi::IdsFitInInt,
              kernel + "; CHECK: icmp ult i64 %id, 2147483648");
  checkKernel("spirv-small-ids", 0, kernel + "; CHECK-NOT: llvm.assume");
}

TEST_CASE("what an older translator cannot read is stripped") {
  check("spirv-strip", R"(
    ; CHECK: define internal spir_func i64 @dpcxx.min(i32 %x)
    ; CHECK: zext i32 %x
    define internal range(i64 0, 9) i64 @min(i32 noundef %x) memory(none) {
      %wide = zext nneg i32 %x to i64
      ret i64 %wide
    })");
}
