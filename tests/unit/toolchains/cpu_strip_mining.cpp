// How the CPU target cuts wide gangs into chunks.
#include "tests/support/cpu_pass_check.hpp"

using namespace dpcxx;
using namespace dpcxx::test;

/// The mask of a shuffle in which each lane reads `lane ^ bits`.
static std::string lanesWith(int bits) {
  std::string mask;
  for (int lane = 0; lane < 32; ++lane)
    mask += (lane == 0 ? "i32 " : ", i32 ") + std::to_string(lane ^ bits);
  return mask;
}

/// Runs `body` as a gang of 32, in which `%v` is a vector and `%V` its type.
static void checkStrips(std::string body, const char *processor = "x86-64-v3") {
  for (size_t at = 0; (at = body.find("%V")) != std::string::npos;)
    body.replace(at, 2, "<32 x i32>");
  std::string padding;
  for (int i = 0; i < 200; ++i)
    padding += llvm::formatv("%pad{0} = load volatile <4 x i32>, ptr %q\n", i);
  check({"cpu-processor", "cpu-strip-mine"},
        R"(define void @k(ptr %p, ptr %q, i1 %c) #0 "dpcxx-gang-width"="32"
                                                  "prefer-vector-width"="256" { start: )" +
            padding + "%v = load <32 x i32>, ptr %p\n" + body + "\n}\n",
        processor);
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

TEST_CASE("Vectors that lie side by side share a strip, with narrow AVX-512 registers too") {
  for (const char *processor : {"x86-64-v3", "x86-64-v4"})
    checkStrips(R"(
    ; CHECK: load <8 x i32>
    ; CHECK-NOT: br i1
    ; CHECK: store <8 x i32>
    %twice = add %V %v, %v
    %next = getelementptr i32, ptr %p, i64 32
    store %V %twice, ptr %next
    ret void)",
                processor);
}
