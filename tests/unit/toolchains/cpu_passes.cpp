// Each pass of the CPU target, on a few lines of IR.
#include "runtime/abi/cpu_kernel.hpp"
#include "tests/support/pass_check.hpp"
#include "toolchains/targets/cpu/lowering.hpp"
#include "toolchains/targets/cpu/passes/parallel_loops.hpp"
#include "toolchains/targets/cpu/processors.hpp"

#include <llvm/Support/FormatVariadic.h>

using namespace dpcxx;
using namespace dpcxx::test;

namespace {

/// Functions with `#0` are kernels.
constexpr const char *Declarations = R"(
  target triple = "x86_64-unknown-linux-gnu"
  declare i64 @__dpcxx_item_x() memory(none) nounwind willreturn
  declare void @__dpcxx_work_group_barrier() convergent
  declare void @__dpcxx_sub_group_barrier() convergent
  attributes #0 = { "dpcxx-opt-level"="2"
                    "dpcxx-kernel"="{\22closureSize\22:8,\22closureAlignment\22:8}" }
)";

/// Runs the passes in turn, and checks the result against the CHECK lines in `ir`.
void check(std::initializer_list<const char *> names, const std::string &ir) {
  llvm::LLVMContext context;
  const auto module = parseModule(Declarations + ir, context);
  const auto machine = llvm::cantFail(cpu::createMachine("", *module));
  module->setDataLayout(machine->createDataLayout());
  const PassList passes = cpu::loweringFor(*module, *machine, {.fastMath = true});
  for (const char *name : names)
    REQUIRE(llvm::toString(passes.runOnly(name, *module)) == "");
  checkText(llvm::formatv("{0}", *module), ir);
}

/// An entry point whose closure holds the pointer `%p`, with the local id `%x`.
std::string entryPoint(const std::string &body) {
  return R"(define void @k(ptr noalias readonly dereferenceable(8) align 8 %closure, ptr %launch,
                           ptr dereferenceable(160) align 8 %group) #0 {
            start:
              %p = load ptr, ptr %closure
              %x = call i64 @__dpcxx_item_x()
              %own = getelementptr i32, ptr %p, i64 %x
         )" +
         body + "\n}\n";
}

void checkLoops(const std::string &body) {
  check({"cpu-prepare-regions", "cpu-work-item-loops"}, entryPoint(body));
}

/// Whether a parallel loop stays so. `%a0`, `%a1` and `%b0` are members of an array of pairs.
bool staysParallel(const std::string &body) {
  std::string accesses;
  for (const llvm::StringRef line : llvm::split(body, ';'))
    accesses += line.str() + ", !llvm.access.group !2\n";
  llvm::LLVMContext context;
  const auto module = parseModule(R"(
    define void @f(ptr %a, ptr %b, i64 %n) {
    start:
      br label %loop
    loop:
      %i = phi i64 [0, %start], [%next, %loop]
      %a0 = getelementptr inbounds [2 x i32], ptr %a, i64 %i, i64 0
      %a1 = getelementptr inbounds [2 x i32], ptr %a, i64 %i, i64 1
      %b0 = getelementptr inbounds [2 x i32], ptr %b, i64 %i, i64 0
      %dense = getelementptr inbounds i32, ptr %a, i64 %i
      )" + accesses + R"(
      %next = add nuw nsw i64 %i, 1
      %done = icmp eq i64 %next, %n
      br i1 %done, label %end, label %loop, !llvm.loop !0
    end:
      ret void
    }
    !0 = distinct !{!0, !1}
    !1 = !{!"llvm.loop.parallel_accesses", !2}
    !2 = distinct !{})",
                                  context);
  cpu::checkParallelLoops(*module->getFunction("f"));
  return llvm::formatv("{0}", *module).str().find("parallel_accesses") != std::string::npos;
}

} // namespace

TEST_CASE("Baseline code gets a version for AVX2 and a portable one, and the descriptor has both") {
  check({"cpu-processor", "cpu-vectorize", "cpu-descriptors"}, R"(
    ; CHECK: @__dpcxx_cpu_k = {{.*}} i32 32, ptr @k.portable, ptr @k, i64 0, i64 0, i64 0 }
    ; CHECK: define internal void @k() [[FAST:#[0-9]+]]
    ; CHECK: define internal void @k.portable() [[PORTABLE:#[0-9]+]]
    ; CHECK: attributes [[FAST]] {{.*}} "target-cpu"="x86-64-v3"
    ; CHECK: attributes [[PORTABLE]] {{.*}} optnone {{.*}} "target-cpu"="x86-64"
    define void @k() #0 { ret void })");
}

TEST_CASE("Halves are converted by instructions only where the processor has them") {
  check({"cpu-half"}, R"(
    ; CHECK-LABEL: define i16 @with(
    ; CHECK-NEXT: bitcast i16 %bits to half
    ; CHECK-NEXT: [[WIDE:%[0-9]+]] = fpext half
    ; CHECK-NEXT: fptrunc float [[WIDE]] to half
    ; CHECK-NEXT: [[BITS:%[0-9]+]] = bitcast half
    ; CHECK-NEXT: ret i16 [[BITS]]
    ; CHECK-LABEL: define i16 @without(
    ; CHECK-NEXT: call i16 @__dpcxx_encode_half
    declare float @__dpcxx_decode_half(i16)
    declare i16 @__dpcxx_encode_half(float)
    define i16 @with(i16 %bits) "target-features"="+f16c" {
      %wide = call float @__dpcxx_decode_half(i16 %bits)
      %narrow = call i16 @__dpcxx_encode_half(float %wide)
      ret i16 %narrow
    }
    define i16 @without(float %wide) {
      %narrow = call i16 @__dpcxx_encode_half(float %wide)
      ret i16 %narrow
    })");
}

TEST_CASE("Math is pure unless it takes a pointer, and fast only in the library") {
  check({"cpu-pure-math", "cpu-fast-math"}, R"(
    ; CHECK: declare float @sinf(float) #
    ; CHECK: declare float @modff(float, ptr){{$}}
    ; CHECK: fdiv fast
    ; CHECK: fdiv float
    declare float @sinf(float)
    declare float @modff(float, ptr)
    define float @__dpcxx_native_divide(float %x) { %y = fdiv float 1.0, %x  ret float %y }
    define float @k(float %x) #0 { %y = fdiv float 1.0, %x  ret float %y })");
}

TEST_CASE("Calls are inlined unless they say otherwise, and the kernel is simplified") {
  check({"cpu-inline", "cpu-simplify"}, R"(
    ; CHECK: define void @k
    ; CHECK-NEXT: call void @large(i32 3)
    define internal i32 @small(i32 %x) { %y = add i32 %x, 1  ret i32 %y }
    define void @large(i32 %x) noinline { ret void }
    define void @k() #0 {
      %y = call i32 @small(i32 2)
      call void @large(i32 %y)
      ret void
    })");
}

TEST_CASE("An entry point takes in the barriers, which alone stay convergent") {
  check({"cpu-entry-points", "cpu-drop-device-assumptions"}, R"(
    ; CHECK: Function Attrs: convergent
    ; CHECK-NEXT: declare void @__dpcxx_work_group_barrier
    ; CHECK-NOT: @wait
    ; CHECK: define void @k(ptr noalias noundef readonly align 8 dereferenceable(8) %0, {{.*}} %2)
    ; CHECK: call void @llvm.memcpy
    ; CHECK: call void @__dpcxx_work_group_barrier()
    ; CHECK: call void @other(){{$}}
    declare void @other()
    define internal void @wait() noinline { call void @__dpcxx_work_group_barrier()  ret void }
    define void @k(ptr %closure, ptr %launch) #0 {
      call void @wait()
      call void @other() convergent
      ret void
    })");
}

TEST_CASE("A jump into a loop of barriers becomes a natural loop, which is not unrolled") {
  check({"cpu-fix-irreducible", "cpu-keep-sync-points-rolled"}, entryPoint(R"(
      ; CHECK: irr.guard:
      ; CHECK: llvm.loop.unroll.disable
      %c = load i1, ptr %p
      br i1 %c, label %first, label %second
    first:
      call void @__dpcxx_work_group_barrier()
      br label %second
    second:
      %again = load i1, ptr %p
      br i1 %again, label %first, label %end
    end:
      ret void)"));
}

TEST_CASE("A volatile store gets a sub-group barrier on each side") {
  check({"cpu-volatile-stores"}, entryPoint(R"(
    ; CHECK: call void @__dpcxx_sub_group_barrier
    ; CHECK-NEXT: store volatile
    ; CHECK-NEXT: call void @__dpcxx_sub_group_barrier
    call void @__dpcxx_work_group_barrier()
    store volatile i32 1, ptr %own
    ret void)"));
}

TEST_CASE("A loop yields only if it may wait for a work-item that cannot run") {
  const auto checkLoop = [](bool yields, const std::string &read, const std::string &after = "") {
    INFO(read, after);
    check({"cpu-spin-loops"}, entryPoint(R"(
        br label %loop
      loop:
        %seen = phi i32 [0, %start], [%value, %loop]
        )" + read + R"(
        %again = icmp ne i32 %value, %seen
        br i1 %again, label %loop, label %end
      end:
        )" + after + "\nret void\n" + (yields ? "; CHECK" : "; CHECK-NOT") +
                                         ": call void @__dpcxx_item_yield"));
  };
  const std::string lock = "%value = atomicrmw xchg ptr %p, i32 1 seq_cst";
  const std::string shuffle = "call void @__dpcxx_sub_group_barrier()";
  const auto exchange = [](const std::string &expected) {
    return "%pair = cmpxchg ptr %p, i32 " + expected + ", i32 1 seq_cst seq_cst\n" +
           "%value = extractvalue {i32, i1} %pair, 0";
  };
  checkLoop(true, "%value = load atomic i32, ptr %p monotonic, align 4");
  checkLoop(true, exchange("1"));
  checkLoop(false, lock, "call void @__dpcxx_work_group_barrier()");
  checkLoop(true, lock, shuffle);
  checkLoop(true, exchange("0"), shuffle);
  checkLoop(false, exchange("%seen"), shuffle);
  checkLoop(false, "%value = atomicrmw add ptr %p, i32 1 monotonic", shuffle);
}

TEST_CASE("What depends only on the arguments moves into a block that runs once") {
  check({"cpu-prepare-regions"}, entryPoint(R"(
    ; CHECK: %p = load ptr, ptr %closure
    ; CHECK-NEXT: br label %start
    ; CHECK: %value = load i32, ptr %p
    %value = load i32, ptr %p
    store i32 %value, ptr %own
    ret void)"));
}

TEST_CASE("A strided loop gets a copy that runs while all work-items stay in it") {
  check({"cpu-prepare-regions", "cpu-lockstep"}, entryPoint(R"(
      ; CHECK: loop.together:
      ; CHECK: call void @llvm.experimental.noalias.scope.decl(metadata [[SCOPE:![0-9]+]])
      ; CHECK: call i1 @__dpcxx_item_any
      ; CHECK: loop:
      ; CHECK-NOT: (metadata [[SCOPE]])
      ; CHECK: store i32
      br label %loop
    loop:
      %i = phi i64 [%x, %start], [%next, %loop]
      call void @llvm.experimental.noalias.scope.decl(metadata !0)
      %element = getelementptr i32, ptr %p, i64 %i
      store i32 1, ptr %element, !alias.scope !0
      %next = add i64 %i, 64
      %again = icmp ult i64 %next, 1000
      br i1 %again, label %loop, label %end
    end:
      ret void)") + "!0 = !{!1}  !1 = distinct !{!1, !2}  !2 = distinct !{!2}");
}

TEST_CASE("Only atomics on local memory become plain, and they keep their order") {
  check({"cpu-local-atomics"}, entryPoint(R"(
    ; CHECK: fence syncscope("singlethread") seq_cst
    ; CHECK-NEXT: load volatile i32, ptr %local
    ; CHECK: store volatile
    ; CHECK-NEXT: fence
    ; CHECK-NEXT: atomicrmw add ptr %p
    %field = getelementptr i8, ptr %group, i64 )" +
                                          std::to_string(offsetof(abi::CpuWorkGroup, localMemory)) +
                                          R"(
    %local = load ptr, ptr %field
    atomicrmw add ptr %local, i32 1 seq_cst
    atomicrmw add ptr %p, i32 1 seq_cst
    ret void)"));
}

TEST_CASE("A uniform load crosses a barrier as one value, unless it follows an acquire") {
  const std::string rest = R"(
    %value = load i32, ptr %p
    call void @__dpcxx_work_group_barrier()
    store i32 %value, ptr %own
    ret void
    ; CHECK: %value = load i32, ptr %p
  )";
  const std::string asOne = "; CHECK-NOT: store i32 %value\n; CHECK: fence syncscope\n"
                            "; CHECK: store i32 %value\n";
  const std::string forEach = "; CHECK: store i32 %value\n; CHECK: fence syncscope\n"
                              "; CHECK-NOT: %value\n";
  const std::string acquire = "atomicrmw xchg ptr %own, i32 1 acquire\n";
  checkLoops(rest + asOne);
  checkLoops(acquire + rest + forEach);
  checkLoops("fence acquire\n" + rest + forEach);
  checkLoops("atomicrmw add ptr %own, i32 1 monotonic\n" + rest + asOne);
  checkLoops(acquire + "call void @__dpcxx_work_group_barrier()\n" + rest + asOne);
}

TEST_CASE("A variable that lives across a barrier moves to the frames, however it is aligned") {
  checkLoops(R"(
    ; CHECK-NOT: %variable = alloca
    ; CHECK: call ptr @llvm.ptrmask{{.*}}, i64 -8192)
    %variable = alloca i32, align 8192
    store i32 1, ptr %variable
    call void @__dpcxx_work_group_barrier()
    store ptr %variable, ptr %own
    ret void)");
}

TEST_CASE("A sub-group barrier under a divergent branch is scheduled") {
  checkLoops(R"(
      ; CHECK: round:
      ; CHECK: switch i16
      ; CHECK-NEXT: i16 1, label
      %isFirst = icmp ult i64 %x, 32
      br i1 %isFirst, label %first, label %end
    first:
      call void @__dpcxx_sub_group_barrier()
      br label %end
    end:
      ret void)");
}

TEST_CASE("Work-item loops are vectorised although pointers may alias") {
  check({"cpu-processor", "cpu-prepare-regions", "cpu-work-item-loops", "cpu-vectorize"},
        entryPoint(R"(
    ; CHECK-NOT: memcheck
    ; CHECK: store <{{[0-9]+}} x i32>
    %other = load ptr, ptr %launch
    %from = getelementptr i32, ptr %other, i64 %x
    %value = load i32, ptr %from
    store i32 %value, ptr %own
    ret void)"));
}

TEST_CASE("A loop stays parallel unless an interleave group could pass an access that aliases") {
  CHECK(staysParallel("load i32, ptr %a0; load i32, ptr %a1; store i32 1, ptr %b0"));
  CHECK(staysParallel("load i32, ptr %b0; store i32 1, ptr %a0; store i32 1, ptr %a1"));
  CHECK(staysParallel("load i32, ptr %a0; store i32 1, ptr %a0; load i32, ptr %a1"));
  CHECK(staysParallel("load i32, ptr %dense; store i32 1, ptr %b0; load i32, ptr %dense"));
  CHECK_FALSE(staysParallel("load i32, ptr %a0; store i32 1, ptr %b0; load i32, ptr %a1"));
  // The first and the last cross only if both move.
  CHECK_FALSE(staysParallel(
      "store i32 1, ptr %a0; load i32, ptr %a1; store i32 1, ptr %a1; load i32, ptr %a0"));
  CHECK_FALSE(staysParallel("store i32 1, ptr %a0; load i32, ptr %b0; store i32 1, ptr %a1"));
  CHECK_FALSE(staysParallel("store i32 1, ptr %a0; store i32 1, ptr %b0; store i32 1, ptr %a1"));
}

TEST_CASE("A kernel that was compiled for AddressSanitizer is instrumented") {
  check({"cpu-sanitize"}, R"(
    ; CHECK: call void @__asan_report_store4
    define void @k(ptr %p) sanitize_address #0 { store i32 1, ptr %p  ret void })");
}
