// The CPU target's whole-function vectoriser.
#include "runtime/abi/cpu_kernel.hpp"
#include "tests/support/cpu_pass_check.hpp"

using namespace dpcxx;
using namespace dpcxx::test;

/// With AVX-512, a gang has 16 lanes unless it is a sub-group.
static void checkGang(const std::string &body) {
  check({"cpu-processor", "cpu-spin-loops", "cpu-vectorize", "cpu-clean-up-gangs"},
        entryPoint(body), "x86-64-v4");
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
  checkLoad("%j = shl i64 %x, 2\n%i = and i64 %j, -64", "; CHECK: load float, ptr\n" + noGather);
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

TEST_CASE("A loop that pauses fetches the narrow vectors of its next run") {
  for (const bool isNarrow : {true, false})
    check({"cpu-processor", "cpu-vectorize", "cpu-clean-up-gangs", "cpu-space-out-pauses"},
          entryPoint(llvm::formatv(R"(
        ; CHECK{1}: add i64 %{{{{.*}}, 8192
        ; CHECK{1}: @llvm.prefetch
        %column = getelementptr {0}, ptr %p, i64 %x
        br label %loop
      loop:
        %i = phi i64 [0, %start], [%next, %loop]
        %element = getelementptr {0}, ptr %column, i64 %i
        %value = load {0}, ptr %element
        store {0} %value, ptr %column
        %next = add i64 %i, 1024
        %again = icmp ult i64 %next, 1000000
        br i1 %again, label %loop, label %end
      end:
        ret void)",
                                   isNarrow ? "i8" : "i32", isNarrow ? "" : "-NOT")),
          "x86-64-v4");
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

TEST_CASE("An index that grows steadily along a row is tested once for the row") {
  const auto checkIndex = [](const std::string &sum, const std::string &checks) {
    check({"cpu-processor", "cpu-vectorize", "cpu-clean-up-gangs", "cpu-work-item-loops"},
          entryPoint(R"(
      %n = load i32, ptr %closure
      %narrow = trunc i64 %x to i32
      %j = )" + sum + R"(
      %i = sext i32 %j to i64
      %element = getelementptr i32, ptr %p, i64 %i
      store i32 1, ptr %element
      ret void
      ; CHECK: {{^}}row:
      )" + checks),
          "x86-64-v4");
  };
  checkIndex("add i32 %n, %narrow", R"(
    ; CHECK: icmp sle i32 {{.*}}, 2147418096
    ; CHECK: br i1 {{.*}}, label %tested, label %test)");
  checkIndex("sub i32 %n, %narrow", "; CHECK-NOT: label %tested");
}

TEST_CASE("A sub-group that reads only x leaves rows that it would span to the portable version") {
  const auto checkIds = [](const std::string &id, const std::string &checks) {
    check({"cpu-processor", "cpu-versions", "cpu-vectorize", "cpu-clean-up-gangs",
           "cpu-work-item-loops", "cpu-test-whole-rows"},
          entryPoint(id + R"(
      %n = load i32, ptr %closure
      %narrow = trunc nuw nsw i64 %x to i32
      %j = add nsw i32 %n, %narrow
      %i = sext i32 %j to i64
      %element = getelementptr i32, ptr %p, i64 %i
      %value = load i32, ptr %element
      call void @__dpcxx_sub_group_barrier()
      store i32 %value, ptr %p
      ret void
      )" + checks) +
              "declare i64 @__dpcxx_item_y()");
  };
  checkIds("", "; CHECK-NOT: masked.gather\n; CHECK: call void @k.portable(");
  checkIds("call i64 @__dpcxx_item_y()", "; CHECK: masked.gather\n; CHECK-NOT: call void @k.port");
}

TEST_CASE("An index into local memory cannot wrap around") {
  checkGang("%field = getelementptr i8, ptr %group, i64 " +
            std::to_string(offsetof(abi::CpuWorkGroup, localMemory)) + R"(
    ; CHECK-NOT: masked.gather
    %local = load ptr, ptr %field
    %n = load i32, ptr %p
    %lane = call i32 @__dpcxx_sub_group_local_id()
    %j = add i32 %n, %lane
    %i = sext i32 %j to i64
    %element = getelementptr inbounds i32, ptr %local, i64 %i
    %value = load i32, ptr %element
    call void @__dpcxx_sub_group_barrier()
    store i32 %value, ptr %p
    ret void)");
}

TEST_CASE("Powers and remainders are arithmetic, on two registers in a loop") {
  // Fast math takes fewer fused multiply-adds.
  const auto checkPower = [](const std::string &flags, int count) {
    checkGang("br label %loop\nloop:\n%value = load float, ptr %own\n%power = call " + flags +
              R"( float @llvm.pow.f32(float %value, float %value)
      %rest = frem float %power, %value
      store float %rest, ptr %own
      %again = load i1, ptr %p
      br i1 %again, label %loop, label %end
    end:
      ret void
      ; CHECK-NOT: call {{.*}}pow
      ; CHECK-COUNT-)" +
              std::to_string(count) + R"(: call <32 x float> @llvm.fma
      ; CHECK-NOT: @llvm.fma
      ; CHECK: @llvm.copysign
      ; CHECK: fdiv <32 x float>
      ; CHECK: frem float)");
  };
  checkPower("", 22);
  checkPower("afn", 12);
}

/// The kernel is a sub-group of 32, and `%value` is varying.
static void checkCalls(const std::string &calls, const std::string &functions) {
  check({"cpu-processor", "cpu-vectorize", "cpu-clean-up-gangs"}, entryPoint(R"(
    call void @__dpcxx_sub_group_barrier()
    %value = load i32, ptr %own
    %lane = call i32 @__dpcxx_sub_group_local_id()
    )" + calls + "\nret void") + functions,
        "x86-64-v4");
}

TEST_CASE("A callee runs under its caller's mask, and knows the shapes of its arguments") {
  checkCalls(R"(
      %c = icmp ne i32 %value, 0
      br i1 %c, label %then, label %end
    then:
      %result = call i32 @scale(ptr %p, i32 %lane, i32 %value)
      store i32 %result, ptr %p
      br label %end
    end:)",
             R"(
    ; CHECK: [[LANES:%[0-9]+]] = zext i32 {{.*}} to i64
    ; CHECK: store <32 x i32> {{.*}}, ptr [[SLOT:%[0-9]+]]
    ; CHECK-NEXT: call i32 @scale.gang(ptr {{.*}}, i32 0, i32 poison, i64 [[LANES]], ptr [[SLOT]])
    ; CHECK-NEXT: load <32 x i32>, ptr [[SLOT]]
    ; CHECK-NOT: @scale(
    ; CHECK: define internal i32 @scale.gang(
    ; CHECK: load <32 x i32>
    ; CHECK: @llvm.masked.load.v32i32
    ; CHECK: mul <32 x i32>
    ; CHECK: select <32 x i1>
    define internal noundef i32 @scale(ptr %p, i32 noundef %i, i32 noundef %factor) noinline {
      %wide = sext i32 %i to i64
      %element = getelementptr i32, ptr %p, i64 %wide
      %value = load i32, ptr %element
      %product = mul i32 %value, %factor
      ret i32 %product
    })");
}

TEST_CASE("A function has few vector versions, which its callers share") {
  std::string calls;
  for (const int stride : {1, 2, 1, 3, 4, 5, 6})
    calls += llvm::formatv("{0} = mul i32 %lane, {1}\ncall i32 @outer(i32 {0})\n",
                           "%a" + std::to_string(calls.size()), stride);
  checkCalls(calls, R"(
    ; CHECK-NOT: @llvm.cttz
    ; CHECK-COUNT-5: define internal i32 @{{outer|inner}}.gang
    ; CHECK-NOT: define
    define internal i32 @inner(float %x) noinline {
      %root = call float @llvm.sqrt.f32(float %x)
      %bits = bitcast float %root to i32
      ret i32 %bits
    }
    define internal i32 @outer(i32 %i) noinline {
      %real = sitofp i32 %i to float
      %result = call i32 @inner(float %real)
      ret i32 %result
    })");
}

TEST_CASE("Each lane has its own copy of an argument that is passed by value") {
  checkCalls("call void @change(ptr byval(i32) align 4 %p, i32 %value)", R"(
    ; CHECK: define internal void @change.gang(
    ; CHECK: alloca [128 x i8]
    ; CHECK-NOT: store i32
    define internal void @change(ptr byval(i32) align 4 %own, i32 %value) noinline {
      %quotient = udiv i32 1000, %value
      store i32 %quotient, ptr %own
      ret void
    })");
}

TEST_CASE("A call runs lane by lane if the callee may be replaced, or would gain nothing") {
  const std::string call = "call void @callee(ptr %p, i32 %value)";
  const std::string checks =
      "; CHECK: @llvm.cttz\n; CHECK: call void @callee(\n; CHECK-NOT: .gang\n";
  checkCalls(call, checks + R"(define weak void @callee(ptr %p, i32 %i) {
    %quotient = udiv i32 1000, %i
    ret void })");
  checkCalls(call, checks + R"(define internal void @callee(ptr %p, i32 %i) noinline {
    %byte = getelementptr i8, ptr %p, i32 %i
    store i8 1, ptr %byte
    ret void })");
}
