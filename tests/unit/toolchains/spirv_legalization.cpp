// What the optimiser makes and SPIR-V lacks becomes valid under both engines, and keeps its values.
#include "tests/support/pass_check.hpp"
#include "tests/support/workspace.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/spirv/passes/instructions.hpp"

using namespace dpcxx;
using namespace dpcxx::test;

namespace {

/// Bodies of functions that compute `i64 %r` from `i64 %a` and `i64 %b`.
const std::map<std::string, std::string> Cases = {
    {"i65_exit_value", R"(%x = zext i64 %a to i65
      %y = zext i64 %b to i65
      %product = mul i65 %x, %y
      %half = lshr i65 %product, 1
      %r = trunc i65 %half to i64)"},
    {"i2_switch", R"(%x = trunc i64 %a to i2
      switch i2 %x, label %other [i2 1, label %one  i2 -2, label %two]
      one: ret i64 %b
      two: ret i64 %a
      other: %r = sext i2 %x to i64)"},
    {"i24_signed", R"(%x = trunc i64 %a to i24
      %y = trunc i64 %b to i24
      %sum = add i24 %x, %y
      %third = sdiv i24 %sum, 3
      %r = sext i24 %third to i64)"},
    {"i128_shift_and_compare", R"(%x = sext i64 %a to i128
      %y = sext i64 %b to i128
      %product = mul i128 %x, %y
      %count = and i128 %y, 127
      %shifted = ashr i128 %product, %count
      %less = icmp slt i128 %product, %shifted
      %low = trunc i128 %shifted to i64
      %r = select i1 %less, i64 %low, i64 %a)"},
    {"signed_overflow", R"(%both = call {i64, i1} @llvm.smul.with.overflow(i64 %a, i64 %b)
      %product = extractvalue {i64, i1} %both, 0
      %over = extractvalue {i64, i1} %both, 1
      %r = select i1 %over, i64 77, i64 %product)"},
    {"saturation", R"(%up = call i64 @llvm.sadd.sat(i64 %a, i64 %b)
      %r = call i64 @llvm.usub.sat(i64 %up, i64 %b))"},
    {"bit_moves", R"(%swapped = call i64 @llvm.bswap(i64 %a)
      %reversed = call i64 @llvm.bitreverse(i64 %b)
      %r = call i64 @llvm.fshl(i64 %swapped, i64 %reversed, i64 %b))"},
    {"bit_counts", R"(%x = trunc i64 %a to i33
      %leading = call i33 @llvm.ctlz(i33 %x, i1 false)
      %wide = zext i33 %leading to i64
      %ones = call i64 @llvm.ctpop(i64 %b)
      %r = mul i64 %wide, %ones)"},
    {"vector_of_five", R"(%x = trunc i64 %a to i40
      %y = trunc i64 %b to i40
      %u = bitcast i40 %x to <5 x i8>
      %v = bitcast i40 %y to <5 x i8>
      %larger = call <5 x i8> @llvm.smax(<5 x i8> %u, <5 x i8> %v)
      %sum = call i8 @llvm.vector.reduce.add(<5 x i8> %larger)
      %r = zext i8 %sum to i64)"},
    {"vector_of_three", R"(%x = trunc i64 %a to i48
      %u = bitcast i48 %x to <3 x i16>
      %least = call i16 @llvm.vector.reduce.smin(<3 x i16> %u)
      %r = sext i16 %least to i64)"},
    {"vector_mask", R"(%u = bitcast i64 %a to <32 x i2>
      %v = bitcast i64 %b to <32 x i2>
      %less = icmp ult <32 x i2> %u, %v
      %mask = bitcast <32 x i1> %less to i32
      %r = zext i32 %mask to i64)"}};

/// LLVM's own form of the instructions that the cases become.
llvm::Value *foldable(llvm::CallInst &call, llvm::StringRef instruction) {
  llvm::IRBuilder<> builder(&call);
  llvm::Value *first = call.getArgOperand(0);
  if (instruction == "ocl_popcount")
    return builder.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, first);
  if (instruction == "ocl_clz")
    return builder.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, first, builder.getFalse());
  REQUIRE(instruction.str() == "ocl_u_mul_hi");
  llvm::Value *product =
      builder.CreateMul(builder.CreateZExt(first, builder.getInt128Ty()),
                        builder.CreateZExt(call.getArgOperand(1), builder.getInt128Ty()));
  return builder.CreateTrunc(builder.CreateLShr(product, 64), call.getType());
}

/// What each function returns for the arguments, as LLVM's constant folder finds it.
std::map<std::string, uint64_t> valuesOf(const std::string &text, uint64_t a, uint64_t b) {
  llvm::LLVMContext context;
  const auto module = parseModule(text, context);
  for (const auto &[name, body] : Cases) {
    llvm::Function &function = *module->getFunction(name);
    for (const auto [argument, value] : llvm::zip(function.args(), std::array{a, b}))
      argument.replaceAllUsesWith(llvm::ConstantInt::get(argument.getType(), value));
    for (llvm::CallInst *call : spirv::collect<llvm::CallInst>(function))
      if (const auto name = spirv::instructionName(*call->getCalledFunction()); !name.empty())
        spirv::replace(*call, foldable(*call, name));
  }
  llvm::cantFail(
      runPasses(*module, nullptr, "function(instcombine<no-verify-fixpoint>,simplifycfg)"));
  std::map<std::string, uint64_t> values;
  for (const auto &[name, body] : Cases) {
    const auto *exit =
        llvm::dyn_cast<llvm::ReturnInst>(&module->getFunction(name)->front().front());
    const auto *value = exit ? llvm::dyn_cast<llvm::ConstantInt>(exit->getReturnValue()) : nullptr;
    REQUIRE_MESSAGE(value, name);
    values[name] = value->getZExtValue();
  }
  return values;
}

} // namespace

TEST_CASE_FIXTURE(Workspace, "odd integers, intrinsics and vectors become legal") {
  std::string original = "target triple = \"spir64\"\n";
  for (const auto &[name, body] : Cases)
    original +=
        "define spir_func i64 @" + name + "(i64 %a, i64 %b) {\n" + body + "\nret i64 %r\n}\n";
  llvm::LLVMContext context;
  write("input.bc", toBitcode(*parseModule(original, context)));
  for (const std::string engine : {"llvm", "translator"}) {
    succeed({"dpcxx", "--step", "spirv", "input.bc", "--relocatable", "--engine=" + engine,
             "--llvm-spirv=" + toolPath("llvm-spirv-19"), "--legal-ir=legal.ll", "--output=a.spv"});
    succeed({toolPath("spirv-val"), "a.spv"});
  }

  const std::string legal = read("legal.ll");
  for (const char *illegal :
       {" i2 ", " i24 ", " i33 ", " i40 ", " i65 ", " i128 ", "<5 x", "<32 x", " @llvm."})
    CHECK_MESSAGE(!contains(legal, illegal), illegal);
  const uint64_t samples[] = {
      0, 1, 70, 0x80'0002, ~0ull, 1ull << 63, 0x7fff'ffff'ffff'ffff, 0x9e37'79b9'7f4a'7c15};
  for (const uint64_t a : samples)
    for (const uint64_t b : samples) {
      const auto expected = valuesOf(original, a, b);
      for (const auto &[name, value] : valuesOf(legal, a, b))
        CHECK_MESSAGE(value == expected.at(name), name, " of ", a, " and ", b);
    }
}
