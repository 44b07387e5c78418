// Each pass of the CPU target, on a few lines of IR.
#include "runtime/abi/cpu_kernel.hpp"
#include "tests/support/pass_check.hpp"
#include "toolchains/targets/cpu/lowering.hpp"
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
  declare i32 @__dpcxx_sub_group_local_id() memory(none) nounwind willreturn
  declare i32 @__dpcxx_item_exchange(i32, i32) convergent
  declare i64 @__dpcxx_item_votes(i1) convergent
  declare float @sinf(float) memory(none) nounwind willreturn
  declare void @unknown(ptr)
  attributes #0 = { "dpcxx-opt-level"="2"
                    "dpcxx-kernel"="{\22closureSize\22:8,\22closureAlignment\22:8}" }
)";

/// Runs the passes in turn, and checks the result against the CHECK lines in `ir`.
void check(std::initializer_list<const char *> names, const std::string &ir,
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

void checkLoops(const std::string &body) { check({"cpu-work-item-loops"}, entryPoint(body)); }

/// With AVX-512, a gang has 16 lanes unless it is a sub-group.
void checkGang(const std::string &body) {
  check({"cpu-processor", "cpu-spin-loops", "cpu-vectorize", "cpu-clean-up-gangs"},
        entryPoint(body), "x86-64-v4");
}

} // namespace

TEST_CASE("Baseline code gets a version for AVX2 and a portable one, and the descriptor has both") {
  check({"cpu-processor", "cpu-versions", "cpu-descriptors"}, R"(
    ; CHECK: @__dpcxx_cpu_k = {{.*}} i32 32, ptr @k.portable, ptr @k, i64 0, i64 0, i64 0, ptr
    ; CHECK: define internal void @k() [[FAST:#[0-9]+]]
    ; CHECK: define internal void @k.portable() [[PORTABLE:#[0-9]+]]
    ; CHECK: attributes [[FAST]] {{.*}} "target-cpu"="x86-64-v3"
    ; CHECK: attributes [[PORTABLE]] {{.*}} optnone {{.*}} "target-cpu"="x86-64"
    define void @k() #0 { ret void })");
}

TEST_CASE("A kernel with a loop gets a version for AVX-512 too, if that is vectorised") {
  const auto checkVersions = [](const std::string &access, const std::string &last) {
    check({"cpu-processor", "cpu-versions", "cpu-vectorize", "cpu-drop-versions",
           "cpu-descriptors"},
          entryPoint(R"(
        br label %loop
      loop:
        %i = phi i32 [0, %start], [%next, %loop]
        )" + access + R"(
        %next = add i32 %i, 1
        %again = icmp ult i32 %next, 100
        br i1 %again, label %loop, label %end
      end:
        ret void
        ; CHECK: @__dpcxx_cpu_k = {{.*}} ptr @k.portable, ptr @k, {{.*}}, ptr )" +
                     last));
  };
  checkVersions("store i32 %i, ptr %own", "@k.avx512 }");
  checkVersions("call void @unknown(ptr %own)", "null }");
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
    ; CHECK: declare float @cosf(float) #
    ; CHECK: declare float @modff(float, ptr){{$}}
    ; CHECK: fdiv fast
    ; CHECK: fdiv float
    declare float @cosf(float)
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

TEST_CASE("A recursive function stays a call, and so does one that is passed to itself") {
  check({"cpu-inline"}, R"(
    ; CHECK: define void @k
    ; CHECK: call void @down(
    ; CHECK: call void @apply(ptr @apply)
    define internal void @down(i32 %n) { call void @down(i32 %n)  ret void }
    define internal void @apply(ptr %f) { call void %f(ptr %f)  ret void }
    define void @k() #0 {
      call void @down(i32 3)
      call void @apply(ptr @apply)
      ret void
    })");
}

TEST_CASE("A large body reaches its kernel through wrappers, unless one of them must stay a call") {
  std::string body = "define internal void @body(ptr %p) {\n";
  for (int i = 0; i < 150; ++i)
    body += "store volatile i32 1, ptr %p\n";
  body += R"(ret void }
    define internal void @inner(ptr %p) { call void @body(ptr %p)  ret void }
    define internal void @outer(ptr %p) { call void @inner(ptr %p)  ret void }
    ; CHECK-NOT: @{{body|inner}}
    ; CHECK-COUNT-150: store volatile
    ; CHECK-NOT: store volatile
    define void @k(ptr %p) #0 { call void @outer(ptr %p) )";
  check({"cpu-inline"}, body + "ret void }\n; CHECK-NOT: @outer");
  check({"cpu-inline"}, body + "noinline ret void }\n; CHECK: call void @outer");
}

TEST_CASE("A loop is unrolled for its private array, but not into many accesses to other memory") {
  const auto checkLoop = [](const std::string &target, int trips, const std::string &checks) {
    check({"cpu-simplify"}, entryPoint(llvm::formatv(R"(
        %array = alloca [16 x i64]
        br label %loop
      loop:
        %i = phi i64 [0, %start], [%next, %loop]
        %place = getelementptr i64, ptr {0}, i64 %i
        store i64 %x, ptr %place
        %next = add i64 %i, 1
        %again = icmp ult i64 %next, {1}
        br i1 %again, label %loop, label %end
      end:
        call void @unknown(ptr %array)
        ret void
        {2})",
                                                     target, trips, checks)));
  };
  checkLoop("%array", 16, "; CHECK-COUNT-16: store i64");
  checkLoop("%own", 16, "; CHECK-COUNT-16: store i64");
  checkLoop("%own", 65, "; CHECK: phi i64");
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

TEST_CASE("Copies of the closure are dropped unless they are written") {
  check({"cpu-read-only-copies"}, entryPoint(R"(
    ; CHECK-NOT: alloca
    ; CHECK: %written = alloca
    ; CHECK-NOT: alloca
    ; CHECK: call void @llvm.memcpy
    ; CHECK-NOT: call
    ; CHECK: load i8
    %second = alloca i32
    %first = alloca i64
    %written = alloca i64
    call void @llvm.memcpy.p0.p0.i64(ptr %first, ptr %closure, i64 8, i1 false)
    %half = getelementptr i8, ptr %first, i64 4
    call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %half, i64 4, i1 false)
    call void @llvm.memcpy.p0.p0.i64(ptr %written, ptr %closure, i64 8, i1 false)
    %element = getelementptr i8, ptr %second, i64 %x
    %value = load i8, ptr %element
    store i8 %value, ptr %written
    ret void)"));
}

TEST_CASE("A jump into a loop of barriers becomes a natural loop, which is not unrolled") {
  check({"cpu-keep-single", "cpu-fix-irreducible"}, entryPoint(R"(
      ; CHECK: noduplicate
      ; CHECK-NEXT: declare void @__dpcxx_work_group_barrier
      ; CHECK: irr.guard:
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

TEST_CASE("A volatile store gets a step on each side, and so do others once a kernel has one") {
  const std::string stores = R"(
    %variable = alloca i32
    store volatile i32 1, ptr %own
    store i32 2, ptr %variable
    %value = load i32, ptr %p
    store i32 %value, ptr %own
    ret void
    ; CHECK: call void @__dpcxx_item_step
    ; CHECK-NEXT: store volatile
    ; CHECK-NEXT: call void @__dpcxx_item_step
    ; CHECK-NEXT: store i32 2
    ; CHECK-NEXT: load
  )";
  check({"cpu-volatile-steps"}, entryPoint(stores + "; CHECK-NEXT: store\n"));
  check({"cpu-volatile-steps", "cpu-lock-step"}, entryPoint(stores + R"(
    ; CHECK-NEXT: call void @__dpcxx_item_step
    ; CHECK-NEXT: store
    ; CHECK-NEXT: call void @__dpcxx_item_step)"));
}

TEST_CASE("A loop yields only if it may wait for a work-item that cannot run") {
  const auto checkLoop = [](bool yields, const std::string &read, const std::string &after = "") {
    INFO(read, after);
    check({"cpu-spin-loops", "cpu-yields"}, entryPoint(R"(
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

TEST_CASE(
    "An exchange is a retry only if it expects what it saw, and ends the loop by succeeding") {
  const auto checkLoop = [](bool yields, const std::string &expected, const std::string &done,
                            const std::string &outerDone = "true") {
    INFO(expected, done, outerDone);
    check({"cpu-spin-loops", "cpu-yields"},
          entryPoint(llvm::formatv(R"(
        br label %outer
      outer:
        %given = load i1, ptr %own
        br label %loop
      loop:
        %seen = phi i32 [0, %outer], [%value, %loop]
        %expected = {0}
        %pair = cmpxchg ptr %p, i32 %expected, i32 1 seq_cst seq_cst
        %value = extractvalue {{i32, i1} %pair, 0
        %succeeded = extractvalue {{i32, i1} %pair, 1
        %wasFree = icmp eq i32 %value, 0
        %done = {1}
        br i1 %done, label %after, label %loop
      after:
        br i1 {2}, label %end, label %outer
      end:
        call void @__dpcxx_sub_group_barrier()
        ret void
        ; CHECK{3}: call void @__dpcxx_item_yield)",
                                   expected, done, outerDone, yields ? "" : "-NOT")));
  };
  checkLoop(false, "freeze i32 %seen", "or i1 %succeeded, %wasFree", "%given");
  checkLoop(true, "and i32 %seen, -2", "or i1 %succeeded, false");
  checkLoop(true, "freeze i32 %seen", "and i1 %succeeded, %wasFree");
  checkLoop(true, "freeze i32 %seen", "or i1 %succeeded, false", "%wasFree");
}

TEST_CASE("A loop may wait although it counts, and through a function that answers by reference") {
  check({"cpu-spin-loops", "cpu-yields"}, entryPoint(R"(
      ; CHECK: call void @__dpcxx_item_yield
      br label %loop
    loop:
      %count = phi i32 [0, %start], [%next, %more]
      %unused = call i32 @poll(ptr %p, ptr %own)
      %done = load i1, ptr %own
      br i1 %done, label %end, label %more
    more:
      %next = add i32 %count, 1
      %waits = icmp ne i64 %x, 7
      br i1 %waits, label %loop, label %end
    end:
      ret void)") + R"(
    define i32 @poll(ptr %flag, ptr %answer) {
      %value = load atomic i32, ptr %flag monotonic, align 4
      store i32 %value, ptr %answer
      ret i32 %value
    })");
}

TEST_CASE("A library function may write, and whoever passes it by waits before the next read") {
  check({"cpu-lock-step"}, entryPoint(R"(
      call void @__dpcxx_sub_group_barrier()
      %c = icmp eq i64 %x, 0
      br i1 %c, label %write, label %end
    write:
      ; CHECK: call void @__dpcxx_item_step
      ; CHECK-NEXT: call void @unknown
      call void @unknown(ptr %p)
      br label %end
    end:
      ; CHECK: end:
      ; CHECK-NEXT: call void @__dpcxx_item_step
      %value = load i32, ptr %p
      ret void)"));
}

TEST_CASE("What depends only on the arguments moves into a block that runs once") {
  checkLoops(R"(
    ; CHECK: %p = load ptr, ptr %closure
    ; CHECK: row:
    ; CHECK: %value = load i32, ptr %p
    %value = load i32, ptr %p
    store i32 %value, ptr %own
    ret void)");
}

TEST_CASE("Only atomics on local memory become plain, and they keep their order") {
  check({"cpu-find-local-atomics", "cpu-unlock-local-atomics"},
        entryPoint(R"(
    ; CHECK: fence syncscope("singlethread") seq_cst
    ; CHECK-NEXT: load i32, ptr %local
    ; CHECK: store i32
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

TEST_CASE("Only the values that cross a barrier go through the frame") {
  checkLoops(R"(
    ; CHECK: switch i32
    ; CHECK: %kept = load i32, ptr %p
    ; CHECK: store i32 %kept, ptr
    ; CHECK: %brief = add
    ; CHECK-NEXT: store i32 %brief, ptr %p
    ; CHECK: resume:
    ; CHECK: [[AGAIN:%[0-9]+]] = load i32
    ; CHECK-NEXT: store i32 [[AGAIN]], ptr %p
    %kept = load i32, ptr %p
    %brief = add i32 %kept, 1
    store i32 %brief, ptr %p
    call void @__dpcxx_work_group_barrier()
    store i32 %kept, ptr %p
    ret void)");
}

TEST_CASE("A gang finds its ids as it starts, and later rounds only walk the frames") {
  checkLoops(R"(
    ; CHECK: fresh:
    ; CHECK: [[X:%[0-9]+]] = load i64
    ; CHECK: store i64 [[X]]
    ; CHECK: resume:
    ; CHECK: load i64
    ; CHECK: next.gang:
    ; CHECK: add nuw nsw i64 {{.*}}, 1
    ; CHECK-NEXT: br label %gang
    call void @__dpcxx_work_group_barrier()
    store i64 %x, ptr %p
    ret void)");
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

TEST_CASE("A sub-group barrier of work-items that run lane by lane is scheduled") {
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

TEST_CASE("The shape of an address picks the access") {
  const auto checkLoad = [](const std::string &index, const std::string &checks) {
    INFO(index);
    checkGang("%n = load i64, ptr %launch\n%narrow = trunc i64 %x to i32\n" + index + R"(
      %from = getelementptr float, ptr %p, i64 %i
      %value = load float, ptr %from
      %sine = call float @sinf(float %value)
      store float %sine, ptr %own
      ret void
      )" + checks);
  };
  const std::string vector = "; CHECK: @llvm.masked.load.v16f32\n";
  const std::string gather = "; CHECK: @llvm.masked.gather.v16f32\n";
  const std::string noGather = "; CHECK-NOT: masked.gather\n";
  checkLoad("%i = add i64 %n, 1", "; CHECK: load float, ptr\n" + noGather);
  checkLoad("%i = add i64 %n, %x", vector + noGather);
  checkLoad("%i = sub i64 %n, %x", vector + "; CHECK: <i32 15, i32 14,\n" + noGather);
  checkLoad("%i = mul i64 %x, 3", "; CHECK: @llvm.masked.load.v48f32\n" + noGather);
  checkLoad("%i = mul i64 %x, %n", "; CHECK-NOT: masked.load\n" + gather);
  // The lanes of a gang lie within an aligned range of 16.
  checkLoad("%i = and i64 %x, 31", vector + noGather);
  checkLoad("%i = lshr i64 %x, 4", "; CHECK: load float, ptr\n" + noGather);
  // These are adjacent unless they wrap around.
  checkLoad("%i = sext i32 %narrow to i64", R"(
    ; CHECK: [[FITS:%[0-9]+]] = icmp sle i32 {{.*}}, 2147483632
    ; CHECK-NEXT: call void @__dpcxx_item_assume(i1 [[FITS]])
    )" + vector + noGather);
  checkLoad("%m = load i32, ptr %p\n%j = add i32 %narrow, %m\n%i = sext i32 %j to i64",
            vector + gather);
  checkLoad("%i = urem i64 %x, %n", vector + gather);
  checkLoad("%i = call i64 @llvm.umin.i64(i64 %x, i64 %n)", vector + gather);
}

TEST_CASE("The members of an array's objects are loaded together, but not across a store") {
  const auto checkLoads = [](const std::string &between, const std::string &checks) {
    checkGang(R"(
      %first = getelementptr [2 x i32], ptr %p, i64 %x
      %second = getelementptr i8, ptr %first, i64 4
      %a = load i32, ptr %first
      )" + between +
              R"(
      %b = load i32, ptr %second
      %sum = add i32 %a, %b
      store i32 %sum, ptr %own
      ret void
      )" + checks);
  };
  checkLoads("", "; CHECK: load <32 x i32>\n; CHECK-NOT: load\n; CHECK: store <16 x i32>");
  checkLoads("store i32 0, ptr %own",
             "; CHECK: masked.load.v32i32\n; CHECK: store <16 x i32>\n; CHECK: masked.load.v32i32");
}

TEST_CASE("A uniform branch stays a branch, and the sides of another run under masks") {
  const auto checkBranch = [](const std::string &subject, const std::string &checks) {
    checkGang("%n = load i64, ptr %launch\n%c = icmp ult i64 " + subject + R"(, 5
        br i1 %c, label %then, label %join
      then:
        %loaded = load i32, ptr %p
        br label %join
      join:
        %value = phi i32 [7, %start], [%loaded, %then]
        store i32 %value, ptr %own
        ret void
      )" + checks);
  };
  checkBranch("%n", "; CHECK-NOT: bitcast\n; CHECK: phi i32");
  checkBranch("%x", R"(
    ; CHECK: [[BITS:%[0-9]+]] = bitcast <16 x i1> [[MASK:%[0-9]+]] to i16
    ; CHECK-NEXT: icmp ne i16 [[BITS]], 0
    ; CHECK: load i32, ptr
    ; CHECK: select <16 x i1> [[MASK]], <16 x i32> {{.*}} splat (i32 7))");
}

TEST_CASE("A little arithmetic runs without asking whether any lane needs it") {
  checkGang(R"(
      ; CHECK-NOT: bitcast
      ; CHECK: @llvm.fmuladd.v16f32
      %value = load float, ptr %own
      %c = fcmp olt float %value, 1.0
      br i1 %c, label %then, label %join
    then:
      %sum = call float @llvm.fmuladd.f32(float %value, float %value, float 1.0)
      br label %join
    join:
      %result = phi float [%value, %start], [%sum, %then]
      store float %result, ptr %own
      ret void)");
}

TEST_CASE("A counter is uniform within a loop that lanes leave at different times, but not after") {
  checkGang(R"(
      ; CHECK: phi i32 [ 0,
      ; CHECK: [[KEPT:%[0-9]+]] = select <16 x i1> {{.*}}, <16 x i32>
      ; CHECK: store <16 x i32> [[KEPT]]
      %limit = load i32, ptr %own
      br label %loop
    loop:
      %i = phi i32 [0, %start], [%next, %loop]
      %next = add i32 %i, 1
      %again = icmp ult i32 %next, %limit
      br i1 %again, label %loop, label %end
    end:
      store i32 %next, ptr %own
      ret void)");
}

TEST_CASE("The lanes of a private array are interleaved unless its address escapes") {
  const std::string array = R"(
    %array = alloca [8 x i32]
    %n = load i64, ptr %launch
    %element = getelementptr i32, ptr %array, i64 %n
    %value = load i32, ptr %element
    store i32 %value, ptr %own
    call void @__dpcxx_sub_group_barrier()
    ; CHECK: alloca [1024 x i8]
  )";
  checkGang(array + "ret void\n; CHECK: load <32 x i32>\n; CHECK-NOT: masked.gather");
  checkGang(array + R"(
    ; CHECK: @llvm.masked.gather.v32i32
    ; CHECK: @llvm.cttz
    ; CHECK: call void @unknown
    call void @unknown(ptr %array)
    ret void)");
}

TEST_CASE("Sub-group functions work in registers") {
  checkGang(R"(
    ; CHECK: shufflevector <32 x i32> {{.*}} <i32 1, i32 0, i32 3, i32 2,
    ; CHECK: bitcast <32 x i1> {{.*}} to i32
    ; CHECK-NOT: call {{.*}} @__dpcxx_item_{{exchange|votes}}
    %value = load i32, ptr %own
    %lane = call i32 @__dpcxx_sub_group_local_id()
    %source = xor i32 %lane, 1
    %other = call i32 @__dpcxx_item_exchange(i32 %value, i32 %source)
    %isLess = icmp ult i32 %value, %other
    %votes = call i64 @__dpcxx_item_votes(i1 %isLess)
    store i64 %votes, ptr %p
    ret void)");
}

TEST_CASE("Atomic updates of one object are combined") {
  checkGang(R"(
    ; CHECK: [[SUM:%[0-9]+]] = call i32 @llvm.vector.reduce.add.v16i32
    ; CHECK-NEXT: atomicrmw add ptr {{.*}}, i32 [[SUM]] monotonic
    %value = load i32, ptr %own
    atomicrmw add ptr %p, i32 %value monotonic
    ret void)");
}

TEST_CASE("A math function has one implementation for lanes, constants and scalars") {
  const auto checkMath = [](const std::string &call, const std::string &variant) {
    check({"cpu-processor", "cpu-hide-math", "cpu-simplify", "cpu-vectorize", "cpu-scalar-math"},
          entryPoint(call + R"(
      %angle = load float, ptr %own
      %sine = call float @sinf(float %angle)
      %known = call float @llvm.sin.f32(float 1.0)
      %square = call float @llvm.pow.f32(float %sine, float 2.0)
      %power = call float @llvm.exp.f32(float %square)
      %sum = fadd float %power, %known
      store float %sum, ptr %own
      ret void
      ; CHECK: call {{.*}} @)" +
                     variant + R"(
      ; CHECK: call {{.*}} @)" +
                     variant + R"({{.*}}splat (float 1.0
      ; CHECK-NOT: call {{.*}}{{pow|exp}}
      ; CHECK: call <16 x float> @llvm.fma)"),
          "x86-64-v4");
  };
  checkMath("", "_ZGVeN16v_sinf");
  // The callee may be of another version.
  checkMath("%unused = call float %p(ptr %p) memory(read)\n", "_ZGVdN8v_sinf");
}

TEST_CASE("Shuffles by the lane's number are constant, and others are permutations") {
  const auto checkShuffle = [](const std::string &distance, const std::string &checks) {
    checkGang(R"(
      %value = load i32, ptr %own
      %n = load i32, ptr %launch
      %lane = call i32 @__dpcxx_sub_group_local_id()
      %before = sub i32 %lane, )" +
              distance + R"(
      %source = and i32 %before, 31
      %other = call i32 @__dpcxx_item_exchange(i32 %value, i32 %source)
      store i32 %other, ptr %own
      ret void
      )" + checks);
  };
  checkShuffle("2", "; CHECK: shufflevector <32 x i32> {{.*}} <i32 30, i32 31, i32 0,");
  checkShuffle("%n", "; CHECK: call <16 x i32> @llvm.x86.avx512.permvar");
}

TEST_CASE("A kernel with a lock, or with barriers on both sides of a branch, is left alone") {
  const std::string scalar = "; CHECK-NOT: <16 x\n";
  checkGang(scalar + R"(
      br label %loop
    loop:
      %held = atomicrmw xchg ptr %p, i32 1 seq_cst
      %again = icmp ne i32 %held, 0
      br i1 %again, label %loop, label %end
    end:
      ret void)");
  const auto sides = [](const std::string &second) {
    return R"(
        %c = icmp ult i64 %x, 5
        br i1 %c, label %first, label %second
      first:
        call void @__dpcxx_work_group_barrier()
        ret void
      second:
        store i32 1, ptr %own
        )" +
           second + "\nret void\n";
  };
  checkGang(scalar + sides("call void @__dpcxx_work_group_barrier()"));
  // Those who return come first, since the others may read what they write.
  checkGang(sides("") + "; CHECK: masked.store\n; CHECK: call void @__dpcxx_work_group_barrier");
}

TEST_CASE("A loop that leaps through memory pauses after a run of iterations") {
  const auto checkStep = [](const std::string &step, const std::string &checks) {
    check({"cpu-processor", "cpu-vectorize", "cpu-clean-up-gangs", "cpu-space-out-pauses"},
          entryPoint(R"(
        br label %loop
      loop:
        %i = phi i64 [0, %start], [%next, %loop]
        %element = getelementptr i32, ptr %own, i64 %i
        store i32 1, ptr %element
        %next = add i64 %i, )" +
                     step + R"(
        %again = icmp ult i64 %next, 1000000
        br i1 %again, label %loop, label %end
      end:
        ret void
      )" + checks),
          "x86-64-v4");
  };
  checkStep("1024", "; CHECK-DAG: phi i32 [ 8,\n; CHECK-DAG: call void @__dpcxx_item_pause");
  checkStep("1", "; CHECK-NOT: @__dpcxx_item_pause");
}

TEST_CASE("Where an assumption fails, each work-item gets a gang of its own") {
  check({"cpu-processor", "cpu-vectorize", "cpu-clean-up-gangs", "cpu-work-item-loops"},
        entryPoint(R"(
    ; CHECK: icmp sle i32 {{.*}}, 2147483632
    ; CHECK: select i1 [[HOLDS:%[0-9]+]], i64 16, i64 1
    ; CHECK-NEXT: select i1 [[HOLDS]], i64 {{.*}}, i64 1
    %narrow = trunc i64 %x to i32
    %i = sext i32 %narrow to i64
    %element = getelementptr i32, ptr %p, i64 %i
    store i32 1, ptr %element
    ret void)"),
        "x86-64-v4");
}

TEST_CASE("Without mask registers, masks pass between blocks as integers") {
  check({"cpu-processor", "cpu-vectorize", "cpu-clean-up-gangs", "cpu-widen-masks"}, entryPoint(R"(
      ; CHECK-NOT: phi <16 x i1>
      ; CHECK: freeze <16 x i32>
      ; CHECK: and <16 x i32>
      ; CHECK-NOT: phi <16 x i1>
      br label %loop
    loop:
      %value = load i32, ptr %own
      %half = lshr i32 %value, 1
      store i32 %half, ptr %own
      %again = icmp ugt i32 %half, 9
      br i1 %again, label %loop, label %end
    end:
      ret void)"),
        "x86-64-v3");
}

/// The mask of a shuffle in which each lane reads `lane ^ bits`.
static std::string lanesWith(int bits) {
  std::string mask;
  for (int lane = 0; lane < 32; ++lane)
    mask += (lane == 0 ? "i32 " : ", i32 ") + std::to_string(lane ^ bits);
  return mask;
}

/// Runs `body` as a gang of 32, in which `%v` is a vector and `%V` its type.
static void checkStrips(std::string body) {
  for (size_t at = 0; (at = body.find("%V")) != std::string::npos;)
    body.replace(at, 2, "<32 x i32>");
  std::string padding;
  for (int i = 0; i < 200; ++i)
    padding += llvm::formatv("%pad{0} = load volatile <4 x i32>, ptr %q\n", i);
  check({"cpu-processor", "cpu-strip-mine"},
        R"(define void @k(ptr %p, ptr %q, i1 %c) #0 "dpcxx-gang-width"="32" { start: )" + padding +
            "%v = load <32 x i32>, ptr %p\n" + body + "\n}\n",
        "x86-64-v3");
}

TEST_CASE("A strip is one loop over the chunks, which collects the bits of a mask") {
  checkStrips(R"(
    ; CHECK: chunk:
    ; CHECK: load <8 x i32>
    ; CHECK-NEXT: shufflevector <8 x i32> {{.*}} <i32 1, i32 0, i32 3, i32 2, i32 5, i32 4, i32 7, i32 6>
    ; CHECK: store <8 x i32>
    ; CHECK: bitcast <8 x i1>
    ; CHECK: shl i32
    ; CHECK: icmp eq i64 {{.*}}, 32
    ; CHECK-NOT: <32 x
    ; CHECK: store i32
    %swapped = shufflevector %V %v, %V poison, %V <)" +
              lanesWith(1) + R"(>
    store %V %swapped, ptr %p
    %less = icmp slt %V %v, %swapped
    %bits = bitcast <32 x i1> %less to i32
    store i32 %bits, ptr %q
    ret void)");
}

TEST_CASE("All chunks load before one stores what another may have read") {
  checkStrips(R"(
    ; CHECK: load <8 x i32>
    ; CHECK: br i1
    ; CHECK: store <8 x i32>
    ; CHECK-NEXT: mul <8 x i32>
    ; CHECK-NEXT: store <8 x i32>
    %twice = add %V %v, %v
    %other = getelementptr i32, ptr %p, i64 1
    store %V %twice, ptr %other
    %square = mul %V %twice, %twice
    store %V %square, ptr %other
    ret void)");
}

TEST_CASE("A shuffle across chunks starts a strip, whose results do not overwrite its operand") {
  checkStrips(R"(
    ; CHECK: alloca [256 x i8], align 32, !dpcxx.scratch
    ; CHECK: add <8 x i32>
    ; CHECK: br i1
    ; CHECK: xor i64 {{.*}}, 16
    ; CHECK: mul <8 x i32>
    %twice = add %V %v, %v
    %far = shufflevector %V %twice, %V poison, %V <)" +
              lanesWith(16) + R"(>
    %square = mul %V %far, %far
    store volatile %V %square, ptr %q
    ret void)");
}

TEST_CASE("A phi shares the slot of its operands, which is no scratch if it lives at a barrier") {
  checkStrips(R"(
      ; CHECK: alloca [128 x i8], align 32{{$}}
      ; CHECK-NOT: {{alloca|phi <|copies|store <32}}
      %twice = add %V %v, %v
      br i1 %c, label %side, label %end
    side:
      %square = mul %V %twice, %twice
      %more = xor %V %square, %twice
      br label %end
    end:
      %either = phi %V [%twice, %start], [%more, %side]
      call void @__dpcxx_work_group_barrier()
      store volatile %V %either, ptr %q
      ret void)");
}

TEST_CASE("Phis that swap their values are both read first, and a small loop keeps its registers") {
  const std::string loop = R"(
      br label %loop
    loop:
      %a = phi %V [%v, %start], [%b, %loop]
      %b = phi %V [zeroinitializer, %start], [%a, %loop]
      store volatile %V %a, ptr %q
  )",
                    end = "\nbr i1 %c, label %loop, label %end\nend: ret void";
  checkStrips(loop + "; CHECK-COUNT-2: phi <32 x i32>" + end);
  checkStrips(loop + R"(
      ; CHECK: loop.copies:
      ; CHECK-NOT: store
      ; CHECK: load <32 x i32>
      ; CHECK-NOT: store
      ; CHECK: load <32 x i32>
      ; CHECK-COUNT-2: store <32 x i32>
      call void @__dpcxx_work_group_barrier())" +
              end);
}

TEST_CASE("Strength reduction is for small loops that may run long") {
  for (const bool isLong : {true, false})
    check({"cpu-reduce-strength"},
          entryPoint(llvm::formatv(R"(
        ; CHECK{0}: lsr.iv
        br label %loop
      loop:
        %i = phi i64 [0, %start], [%next, %loop]
        %offset = mul i64 %i, %x
        %place = getelementptr i32, ptr %p, i64 %offset
        store i32 0, ptr %place
        %next = add i64 %i, 1
        %again = icmp ult i64 %next, {1}
        br i1 %again, label %loop, label %end
      end:
        ret void)",
                                   isLong ? "" : "-NOT", isLong ? 1000 : 16)));
}

TEST_CASE("A kernel that was compiled for AddressSanitizer is instrumented") {
  check({"cpu-sanitize"}, R"(
    ; CHECK: call void @__asan_report_store4
    define void @k(ptr %p) sanitize_address #0 { store i32 1, ptr %p  ret void })");
}
