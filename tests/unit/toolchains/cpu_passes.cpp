// The CPU target's passes before and after its vectoriser.
#include "runtime/abi/cpu_kernel.hpp"
#include "tests/support/cpu_pass_check.hpp"

using namespace dpcxx;
using namespace dpcxx::test;

static void checkLoops(const std::string &body) {
  check({"cpu-work-item-loops"}, entryPoint(body));
}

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

TEST_CASE("A function that is not inlined reads the closure itself, unless it writes its part") {
  for (const bool writes : {false, true})
    check({"cpu-read-only-copies"},
          entryPoint(R"(
      %copy = alloca i64
      call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %closure, i64 8, i1 false)
      call void @use(ptr %copy)
      ret void)") +
              "define void @use(ptr %part) { " +
              (writes ? "store i8 0, ptr %part  ret void }\n; CHECK: alloca"
                      : "load i8, ptr %part  ret void }\n; CHECK-NOT: alloca"));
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

TEST_CASE("A loop that may wait yields, and after many iterations if that is unlikely") {
  enum Period { Never, Always, ForLock = 64, ForTicket = 4096 };
  const auto checkLoop = [](Period period, const std::string &read, const std::string &after = "") {
    INFO(read, after);
    const std::string counter = period > Always
                                    ? "; CHECK: and i32 {{.*}}, " + std::to_string(period - 1)
                                    : "; CHECK-NOT: %spins";
    check({"cpu-spin-loops", "cpu-yields"}, entryPoint(R"(
        br label %loop
      loop:
        %seen = phi i32 [0, %start], [%value, %loop]
        )" + read + R"(
        %again = icmp ne i32 %value, %seen
        br i1 %again, label %loop, label %end
      end:
        )" + after + "\nret void\n" + counter + (period != Never ? "\n; CHECK" : "\n; CHECK-NOT") +
                                                       ": call void @__dpcxx_item_yield"));
  };
  const std::string lock = "%value = atomicrmw xchg ptr %p, i32 1 seq_cst";
  const std::string shuffle = "call void @__dpcxx_sub_group_barrier()";
  const auto exchange = [](const std::string &expected) {
    return "%pair = cmpxchg ptr %p, i32 " + expected + ", i32 1 seq_cst seq_cst\n" +
           "%value = extractvalue {i32, i1} %pair, 0";
  };
  const std::string ticket = "%value = atomicrmw add ptr %p, i32 1 monotonic\n";
  checkLoop(Always, "%value = load atomic i32, ptr %p monotonic, align 4");
  checkLoop(Always, exchange("1"));
  checkLoop(ForLock, lock, "call void @__dpcxx_work_group_barrier()");
  checkLoop(ForLock, "%value = atomicrmw max ptr %p, i32 1 monotonic");
  checkLoop(ForLock, ticket + "atomicrmw sub ptr %p, i32 1 monotonic");
  checkLoop(Always, lock, shuffle);
  checkLoop(Always, exchange("0"), shuffle);
  checkLoop(Never, exchange("%seen"), shuffle);
  checkLoop(ForTicket, ticket, shuffle);
}

TEST_CASE("A loop with a barrier tells the runtime if it may wait for another work-group") {
  for (const bool waits : {true, false})
    check({"cpu-spin-loops", "cpu-yields"},
          entryPoint(llvm::formatv(R"(
        ; CHECK{1}: call void %
        ; CHECK-NOT: call void @__dpcxx_item_yield
        br label %loop
      loop:
        call void @__dpcxx_work_group_barrier()
        %value = atomicrmw {0} ptr %p, i32 1 monotonic
        %again = icmp ne i32 %value, 9
        br i1 %again, label %loop, label %end
      end:
        ret void)",
                                   waits ? "xchg" : "add", waits ? "" : "-NOT")));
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
