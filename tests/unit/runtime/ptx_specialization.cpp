// The edits that the CUDA back end makes to PTX.
#include "runtime/src/backends/cuda/ptx/coarsening.hpp"
#include "runtime/src/backends/cuda/ptx/integers.hpp"
#include "runtime/src/backends/cuda/ptx/specialize.hpp"

#include <doctest/doctest.h>

#include <cstring>
#include <random>

using namespace dpcxx::runtime::cuda::ptx;

namespace {

std::string moduleOf(const std::string &body) {
  return ".version 7.8\n.target sm_90\n.global .align 4 .b8 table[4];\n"
         ".visible .entry k2()\n{\n{ .reg .b32 t; }\ntrap;\n}\n"
         ".visible .entry k(\n.param .align 8 .b8 k_param_0[24]\n)\n{\n.loc 1 2 3\n" +
         body + "\nret;\n}\n";
}

/// Of four groups of 128, whose closure holds 7, a word that varies, an address, and -2.
Profile profile() {
  const struct {
    Shape shape = {.part = {{0, 0}, {1, 1}}, .block = {128, 1, 1}, .gridWidth = 4};
    int32_t steady = 7, varying = 0;
    int64_t address = int64_t{1} << 46, negative = -2;
  } launch;
  Profile result = {std::vector<uint8_t>(sizeof launch), std::vector<uint8_t>(sizeof launch)};
  std::memcpy(result.bytes.data(), &launch, sizeof launch);
  result.varies[sizeof(Shape) + 5] = 1;
  return result;
}

std::optional<Specialization> specialized(const std::string &body) {
  return specialize(moduleOf(body), "k", profile(), {40, 100, /*minThreads=*/1000});
}

bool has(const std::optional<Specialization> &result, const char *part) {
  return result.value_or(Specialization()).text.find(part) != std::string::npos;
}

/// What the instructions that replace a division give.
uint64_t divide(const std::string &opcode, uint64_t x, uint64_t divisor, bool isNatural) {
  const std::string module = moduleOf(opcode + " %result, %x, " + std::to_string(divisor) + ";");
  Entry entry = parseEntry(module, "k").value_or(Entry());
  expandDivisions(entry, {}, isNatural ? Ranges{{"%x", {0, x}}} : Ranges());
  const std::string text = entry.print();
  REQUIRE(text.find(opcode) == std::string::npos);
  Constants values = {{"%x", x}};
  propagate(parseEntry(text, "k").value_or(Entry()), values);
  return values.at("%result");
}

template <typename T> void checkDivisions(const std::string &type) {
  constexpr T Max = std::numeric_limits<T>::max(), Min = std::numeric_limits<T>::min();
  std::mt19937_64 random(1);
  for (uint64_t round = 1; round <= 100; ++round) {
    const auto any = uint64_t(T(random()) & Max) >> (sizeof(T) / 8 + random() % 24);
    const auto divisor = T(round <= 20 ? round : std::max<uint64_t>(any, 1));
    const T last = Max / divisor * divisor, half = Max / 2 / divisor * divisor;
    for (const T x : {T(0), T(-1), Min, Max, last, T(last - 1), T(half - 1), T(random())}) {
      const bool isNatural = round % 2 == 0 && std::make_signed_t<T>(x) >= 0;
      CHECK(T(divide("div." + type, x, divisor, isNatural)) == x / divisor);
      CHECK(T(divide("rem." + type, x, divisor, isNatural)) == x % divisor);
    }
  }
}

} // namespace

TEST_CASE("steady integers become constants, and each is in the guard") {
  const auto result = specialized(R"(
    ld.param.v2.b32 {%r1, %r2}, [k_param_0];
    mov.b64 %rd1, k_param_0;
    ld.param.b64 %rd2, [%rd1+8];
    ld.param.s32 %rd3, [%rd1+16];
    ld.param.b32 %r3, [%rd1+20];
    mov.u32 %r4, %ntid.x;
    add.s32 %r5, %r1, %r4;
    add.s64 %rd4, %rd2, %rd3;
    add.rn.f32 %r6, %r3, %r3;
    div.u32 %r7, %r2, %r5;)");
  for (const char *part : {"mov.b32 %r1, 7;", "mov.b64 %rd3, -2;", "mov.b32 %r4, 128;",
                           ".reqntid 128, 1, 1\n.maxnreg 40\n{", "mul.hi.u32", "table[4]"})
    CHECK_MESSAGE(has(result, part), part);
  for (const char *part : {"mov.b32 %r2,", "mov.b64 %rd2,", "mov.b32 %r3,", "div.u32", "k2"})
    CHECK_FALSE_MESSAGE(has(result, part), part);
  std::vector<Fact> facts = result.value_or(Specialization()).guard;
  CHECK(std::erase_if(facts, [](const Fact &each) { return each.offset < sizeof(Shape); }) == 6);
  CHECK(facts == std::vector<Fact>{{sizeof(Shape), 4, 7}, {sizeof(Shape) + 16, 4, uint32_t(-2)}});
}

TEST_CASE("a register with a second writer is no constant") {
  CHECK(has(specialized("ld.param.b32 %r1, [k_param_0];\nL: div.u32 %r2, %r3, %r1;\n"
                        "add.s32 %r1, %r1, 1;\n@%p1 bra L;"),
            "div.u32"));
}

TEST_CASE("a division by a constant gives the same quotient and remainder") {
  checkDivisions<int32_t>("s32");
  checkDivisions<uint32_t>("u32");
  checkDivisions<int64_t>("s64");
  checkDivisions<uint64_t>("u64");
}

TEST_CASE("the bounds of ids decide comparisons, unless something wraps around") {
  const auto decide = [](const std::string &code) {
    const auto result = specialized("mov.u32 %r1, %tid.x;\nmov.u32 %r2, %ctaid.x;\n"
                                    "mov.u32 %r3, %ntid.x;\nmad.lo.s32 %r4, %r2, %r3, %r1;\n" +
                                    code);
    return has(result, "%p1, -1;") ? "true" : has(result, "%p1, 0;") ? "false" : "open";
  };
  const std::pair<std::string, std::string> cases[] = {
      {"setp.lt.u32 %p1, %r4, 512;", "true"},
      {"setp.lt.u32 %p1, %r4, 511;", "open"},
      {"setp.gt.s32 %p1, %r4, 511;", "false"},
      {"setp.le.s32 %p1, %r4, 511;", "true"},
      {"setp.ge.s32 %p1, %r4, 511;", "open"},
      {"setp.ne.b32 %p1, %r1, 128;", "true"},
      {"setp.eq.b32 %p1, %r1, 127;", "open"},
      {"add.s32 %r5, %r4, -1;\nsetp.lt.s32 %p1, %r5, 511;", "true"},
      {"add.s32 %r5, %r4, -1;\nsetp.lt.u32 %p1, %r5, 511;", "open"},
      {"add.s32 %r5, %r4, -1;\ncvt.u64.u32 %rd1, %r5;\nsetp.lt.s64 %p1, %rd1, 511;", "open"},
      {"shl.b32 %r5, %r4, 23;\nsetp.ge.s32 %p1, %r5, 0;", "open"},
      {"mul.wide.u32 %rd1, %r4, 4;\nand.b64 %rd2, %rd1, -4294967296;\nsetp.ne.b64 %p1, %rd2, 0;",
       "false"},
      {"add.s32 %r4, %r4, 1;\nsetp.lt.u32 %p1, %r4, 513;", "true"},
      {"add.s32 %r4, %r4, 1;\nsetp.lt.u32 %p1, %r4, 512;", "open"}};
  for (const auto &[code, expected] : cases)
    CHECK_MESSAGE(decide(code) == expected, code);
}

TEST_CASE("a loop that no thread repeats loses its branch") {
  const auto repeats = [](const std::string &before, const std::string &inside, int end) {
    const auto result = specialized(
        "mov.u32 %r1, %tid.x;\nmov.u32 %r2, %ntid.x;\nmov.b32 %r3, %r1;\n" + before + "\nL:\n" +
        inside + "\nadd.s32 %r3, %r3, %r2;\nsetp.lt.s32 %p1, %r3, " + std::to_string(end) +
        ";\n@%p1 bra L;\n@%p8 bra Outer;\nret;\nOuter: mov.b32 %r3, %r1;\nbra.uni L;");
    REQUIRE(result);
    return !has(result, "mov.pred %p1,");
  };
  CHECK_FALSE(repeats("", "", 128));
  CHECK_FALSE(repeats("", "@%p2 bra M;\nmov.b32 %r4, 1;\nM:", 128));
  CHECK_FALSE(repeats("setp.lt.u32 %p2, %r3, 128;\n@%p2 bra L;\nmov.b32 %r3, -200;", "", 128));
  CHECK(repeats("", "", 129));
  // The first round always goes on, but not every one.
  CHECK(repeats("", "", 1000));
  for (const char *code :
       {"@%p2 bra M;\nmov.b32 %r3, -200;\nM:", "@%p2 mov.b32 %r3, -200;",
        "add.s32 %r3, %r3, 2147483520;", "ld.global.v2.b32 {%r4, %r3}, [%rd1];", "{ bra L; L: }",
        "brx.idx %r4, Targets;", "mov.b32 %r3, -200;\n{ .reg .b32 %r3; mov.b32 %r3, 0; }",
        "setp.lt.u32 %p2, %r3, 128;\nnot.pred %p2, %p2;\n@%p2 bra M;\nmov.b32 %r3, -200;\nM:",
        "setp.lt.u32 %p2, %r3, 128;\n@!%p2 bra M;\nmov.b32 %r3, -200;\nM:"}) {
    CHECK_MESSAGE(repeats(code, "", 128), code);
    CHECK_MESSAGE(repeats("", code, 128), code);
  }
}

TEST_CASE("a kernel is left alone if inline assembly may hide a branch or a register") {
  const auto with = [](const std::string &code) {
    return specialized("mov.u32 %r1, %tid.x;\nL:\nsetp.lt.u32 %p1, %r1, 128;\n" + code);
  };
  for (const char *code :
       {"@ p bra L;", "@! p bra L;", "@ !p bra L;", "bra .uni L;", "bra L /* again */;",
        "bra%L; %L:", "M /* here */ : mov.b32 %r1, 200;", "mov.b32%r1, 200;",
        "mov.b32 /* a, b */ %r1, 200;", "#line 1 \"a\"\nmov.b32 %r1, 200;",
        "mul .f32 %r4, %r2, %r3;", "vadd.u32.u32.u32 %r1.h1, %r2, %r3, %r4;",
        "vadd.u32.u32.u32 %r4, %r1.b0, %r3;", "mov.b32 pair.x, 1;",
        "tcgen05.ld.red.sync.aligned.32x32b.x2.min.u32 {%r3, %r4}, %r1, [%r2];"})
    CHECK_FALSE_MESSAGE(with(code), std::string(code));
  for (const char *code :
       {"@!p bra.uni L; // again", "/* a, b */ vadd.u32.u32.u32 %r4, %r2, %r3;", ";",
        "ld.global.L1::no_allocate.v2.b32{%r2, %r3}, [%rd1];",
        "cp.async.ca.shared.global [%r2], [%rd1], 4;",
        "{ shape : .callprototype ()_ (.param .b32 _); call %rd1, (param0), shape; }"})
    CHECK_MESSAGE(with(code), std::string(code));
}

TEST_CASE("an address is a pointer, an index and a constant, unless something may wrap around") {
  const auto address = [](const std::string &offset) {
    return specialized(
        "mov.u32 %r1, %tid.x;\nmov.u32 %r5, %ctaid.x;\nld.param.b32 %r2, [k_param_0];\n"
        "ld.param.b64 %rd8, [k_param_0+8];\ncvta.to.global.u64 %rd9, %rd8;\n" +
        offset + "\nadd.s64 %rd2, %rd9, %rd1;");
  };
  CHECK(has(address("sub.s32 %r3, %r1, %r2;\nmad.lo.s32 %r4, %r5, %r2, %r3;\n"
                    "mul.wide.s32 %rd1, %r4, 4;"),
            "%r1, 1, %index;\nmad.lo.s32 %index, %r5, 7, %index;\n"
            "mul.wide.s32 %rd2, %index, 4;\nadd.s64 %rd2, %rd2, %rd9;\nadd.s64 %rd2, %rd2, -28;"));
  for (const char *offset :
       {"sub.s32 %r3, %r1, %r2;\nmul.wide.u32 %rd1, %r3, 4;",
        "add.s32 %r3, %r1, 2147483600;\ncvt.s64.s32 %rd1, %r3;",
        "mul.wide.u32 %rd3, %r1, 1073741824;\ncvt.u64.u32 %rd4, %r5;\nadd.s64 %rd1, %rd3, %rd4;",
        "cvt.u64.u32 %rd1, %r1;\nadd.s64 %rd9, %rd9, 8;"})
    CHECK_FALSE_MESSAGE(has(address(offset), "%index"), offset);
}

TEST_CASE("a kernel is left alone if it or a callee has an inexact instruction") {
  CHECK(specialized("div.rn.f32 %r4, %r3, %r2;"));
  CHECK_FALSE(specialized("div.full.f32 %r4, %r3, %r2;"));
  CHECK_FALSE(specialized("ex2.approx.ftz.f32 %r4, %r3;"));
  const auto calling = [](const std::string &callee) {
    return specialize(moduleOf("call.uni f, ();") + ".func f()\n{\n" + callee + "\nret;\n}\n", "k",
                      profile(), {40, 100, /*minThreads=*/1000});
  };
  CHECK(calling("sqrt.rn.f32 %r1, %r2;"));
  CHECK_FALSE(calling("sqrt.approx.f32 %r1, %r2;"));
  CHECK_FALSE(calling("div.full.f32 %r1, %r2, %r3;"));
  CHECK(calling("mul.rn.f32 %r1, %r2, %r3; add.s16x2 %r4, %r2, %r3;"));
  CHECK_FALSE(calling("mul.f32 %r1, %r2, %r3;"));
  CHECK_FALSE(calling("mul .f32 %r1, %r2, %r3;"));
}

TEST_CASE("a kernel is left alone if it may be fused otherwise, or needs its module's variables") {
  CHECK(specialized("mul.rn.f32 %r1, %r2, %r3;"));
  CHECK_FALSE(specialized("mul.ftz.f32 %r1, %r2, %r3;"));
  CHECK_FALSE(specialized("mul.f32.ftz %r1, %r2, %r3;"));
  CHECK(specialized("mov.b64 %rd1, table;\nld.global.nc.b32 %r1, [%rd1];"));
  CHECK_FALSE(specialized("mov.b64 %rd1, table;\ncvta.global.u64 %rd2, %rd1;"));
  CHECK_FALSE(specialized("atom.global.add.u32 %r1, [table], 1;"));
}

TEST_CASE("a block runs several work-groups only if they share nothing and have no loop") {
  const auto factor = [](const std::string &code, Grid grid = {100, 4000}) {
    const std::string module = moduleOf("ld.global.b32 %r1, [%rd1];\n" + code);
    Entry entry = parseEntry(module, "k").value_or(Entry());
    return coarsen(entry, grid, /*minThreads=*/1000);
  };
  CHECK(factor("") == 4);
  CHECK(factor("", {100, 3999}) == 2);
  CHECK(factor("", {3, 4000}) == 1);
  CHECK(factor("ld.global.b64 %rd2, [%rd1];") == 2);
  CHECK(factor("ld.global.v4.b32 {%r2, %r3, %r4, %r5}, [%rd1];") == 1);
  CHECK(factor("mov.pred %p1, -1;\n@%p1 bra L;\nbar.sync 0;\nL:") == 4);
  for (const char *code :
       {"L: @%p1 bra L;", "bar.sync 0;", "st.shared.b32 [%r1], 1;", "st.b32 [%rd1], 1;",
        "st.local.b32 [%rd1], 1;", "ld.volatile.global.b32 %r2, [%rd1];", "trap;",
        "st.relaxed.sys.global.b32 [%rd1], 1;", "red.global.add.u32 [%rd1], 1;",
        "activemask.b32 %r2;", "add.cc.u32 %r2, %r1, 1;", "mov.u32 %r2, %clock;",
        "cvt.u64.u32 %rd2, %ctaid.x;", "mov.v4.u32 {%r2, %r3, %r4, %r5}, %ctaid;",
        "@%p1 mov.b32 %r2, 1;", "{ bra L; L: }"})
    CHECK_MESSAGE(factor(code) == 1, code);
}

TEST_CASE("each work-group of a block has its own id, registers and path") {
  const std::string module = moduleOf(R"(
    .reg .b32 %r<9>; .reg .pred %p<2>;
    mov.u32 %r1, %ctaid.x; mov.u32 %r2, %nctaid.x;
    mov.b32 %r3, 0;
    @!%p1 bra L;
    ld.global.b32 %r4, [table];
    add.s32 %r5, %r4, 1;
    mov.b32 %r3, %r5;
    L: st.global.b32 [table], %r3;)");
  Entry entry = parseEntry(module, "k").value_or(Entry());
  REQUIRE(coarsen(entry, {35, 1}, 0) == 4);
  for (const char *part :
       {"mad.lo.u32 %group$3, %group$3, 4, 3;\nsetp.lt.u32 %on$3, %group$3, 35;",
        "mov.u32 %w3_r1, %group$3;\nmov.u32 %w0_r2, 35;", "not.pred %jumps$1, %w1_p1;",
        "@%on$3 ld.global.b32 %w3_r4, [table];\nadd.s32 %w0_r5, %w0_r4, 1;",
        "@%on$2 mov.b32 %w2_r3, %w2_r5;", "or.pred %on$3, %on$3, %to0$3;\n@%on$0 st.global"})
    CHECK_MESSAGE(entry.print().find(part) != std::string::npos, part);
}

TEST_CASE("ptxas cannot find a constant in a difference that is compared") {
  const std::string start = R"(
    ld.param.b32 %r1, [k_param_0];
    ld.param.b32 %r2, [k_param_0+4];
    sub.s32 %r3, %r1, %r2;)";
  CHECK(has(specialized(start + "min.s32 %r4, %r3, %r2;"), "sub.s32 %r3, %hidden, %r2;"));
  CHECK(has(specialized(start + "mov.b32 %r4, %r3; setp.lt.u32 %p1, %r4, %r2;"),
            "sub.s32 %r3, %hidden, %r2;"));
  CHECK(has(specialized(start + "st.global.b32 [%rd1], %r3;"), "sub.s32 %r3, %r1, %r2;"));
  CHECK(has(specialized(start + "neg.s32 %r4, %r2; add.s32 %r5, %r1, %r4; min.s32 %r6, %r5, %r2;"),
            "sub.s32 %r4, %hidden, %r2;"));
  const auto known = specialized(start + R"(
    sub.s32 %r4, %r1, 8;
    mad.lo.s32 %r5, %r2, %r4, %r1;
    max.s32 %r6, %r5, %r2;)");
  CHECK(has(known, "mov.b32 %r4, -1;"));
  CHECK(has(known, "mad.lo.s32 %r5, %r2, %r4, %hidden;"));
  // ptxas finds factors of -1 that we do not.
  const std::string sum = "add.s32 %r6, %r1, %r5; min.s32 %r7, %r6, %r2;";
  CHECK(has(specialized(start + "selp.b32 %r4, -1, 1, %p1; mul.lo.s32 %r5, %r2, %r4;" + sum),
            "mad.lo.s32 %r5, %r2, %r4, %hidden;"));
  CHECK_FALSE(has(specialized(start + "mul.lo.s32 %r5, %r2, %r1;" + sum), "%hidden"));
}

TEST_CASE("an atomic update gives no result unless that is read, or may order other accesses") {
  const auto isReduction = [](const std::string &rest) {
    const auto result = specialized("atom.sys.global.add.f64 %rd2, [%rd1], %rd3;" + rest);
    REQUIRE(result);
    return has(result, "red.sys.global.add.f64 [%rd1], %rd3;");
  };
  const std::string load = "ld.param.b32 %r1, [k_param_0]; add.s32 %r2, %r1, 1;";
  CHECK(isReduction(load));
  CHECK(!isReduction(load + "st.global.b64 [%rd1+8], %rd2;"));
  CHECK(!isReduction(load + "nanosleep.u32 %rd2;"));
  CHECK(!isReduction(load + "fence.acq_rel.gpu;"));
}
