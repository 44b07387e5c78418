#include "toolchains/targets/spirv/passes/printf.hpp"

#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/spirv/passes/instructions.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace dpcxx::spirv {
namespace {

Error refuse(const CallInst &call, const Twine &what) {
  return createStringError("printf on spir64 " + what + ", in '" +
                           demangle(call.getFunction()->getName()) + "'");
}

/// Emits the calls that print one format with the arguments of one call.
class Printer {
public:
  Printer(CallInst &call, Instruction &position, StringRef format)
      : call(call), builder(&position), rest(format) {}

  Error print() {
    while (!rest.empty()) {
      if (rest.consume_front("%%"))
        text += "%%";
      else if (!rest.consume_front("%"))
        text += take(1);
      else if (Error error = convert())
        return error;
    }
    flush();
    return Error::success();
  }

private:
  StringRef take(size_t count) {
    const StringRef front = rest.take_front(count);
    rest = rest.drop_front(front.size());
    return front;
  }

  StringRef takeAny(StringRef characters) { return take(rest.find_first_not_of(characters)); }

  Value *takeArgument() { return next < call.arg_size() ? call.getArgOperand(next++) : nullptr; }

  /// A width or precision; null if there is none.
  Value *takeNumber() {
    if (rest.consume_front("*"))
      return takeArgument();
    uint32_t number = 0;
    return takeAny("0123456789").getAsInteger(10, number) ? nullptr : builder.getInt32(number);
  }

  Error convert() {
    const StringRef flags = takeAny("-+ #0");
    Value *width = takeNumber();
    Value *precision = nullptr;
    if (rest.consume_front(".") && !(precision = takeNumber()))
      precision = builder.getInt32(0);
    const StringRef length = takeAny("hljztL");
    const StringRef kind = take(1);
    Value *value = takeArgument();
    if (!value || kind.empty() || !StringRef("diouxXcspfFeEgGaA").contains(kind) || length == "L" ||
        (!length.empty() && (kind == "c" || kind == "s")))
      return refuse(call, "cannot print '%" + length + kind + "' with these arguments");
    if (kind == "s" && value->getType()->isPointerTy()) {
      printString(value, flags.contains('-'), width, precision);
      return Error::success();
    }
    if (!isa_and_present<ConstantInt>(width ? width : builder.getInt32(0)) ||
        !isa_and_present<ConstantInt>(precision ? precision : builder.getInt32(0)))
      return refuse(call, "needs a constant width and precision for numbers");
    if (value->getType()->isPointerTy())
      value = builder.CreatePtrToInt(value, builder.getInt64Ty());
    text += ("%" + flags + (kind == "p" ? "#" : "")).str();
    if (width)
      text += itostr(cast<ConstantInt>(width)->getSExtValue());
    if (precision && !cast<ConstantInt>(precision)->isNegative())
      text += "." + itostr(cast<ConstantInt>(precision)->getSExtValue());
    if (value->getType()->isIntegerTy()) {
      const bool isLong = kind == "p" || (!length.empty() && length.front() != 'h');
      value = builder.CreateZExtOrTrunc(value, builder.getIntNTy(isLong ? 64 : 32));
      text += isLong ? "l" : length;
    }
    text += kind == "p" ? "x" : kind;
    values.push_back(value);
    return Error::success();
  }

  void printString(Value *string, bool leftAligned, Value *width, Value *precision) {
    StringRef literal;
    if (!width && !precision && getConstantStringInfo(string, literal)) {
      for (const char character : literal)
        text.append(character == '%' ? 2 : 1, character);
      return;
    }
    flush();
    width = width ? builder.CreateSExtOrTrunc(width, builder.getInt32Ty()) : builder.getInt32(0);
    if (leftAligned)
      width = builder.CreateNeg(
          builder.CreateBinaryIntrinsic(Intrinsic::abs, width, builder.getFalse()));
    precision = precision ? builder.CreateSExtOrTrunc(precision, builder.getInt32Ty())
                          : builder.getInt32(~0u);
    Type *number = builder.getInt32Ty();
    const FunctionCallee print = call.getModule()->getOrInsertFunction(
        PrintStringName, number, string->getType(), number, number);
    builder.CreateCall(print, {string, width, precision})->setCallingConv(CallingConv::SPIR_FUNC);
  }

  void flush() {
    if (text.empty())
      return;
    values.insert(values.begin(), builder.CreateGlobalString(text, "format", Constant));
    // Merged calls would choose their format at run time.
    emitInstruction(builder, "ocl_printf", builder.getInt32Ty(), values)->setCannotMerge();
    text.clear();
    values.clear();
  }

  CallInst &call;
  IRBuilder<> builder;
  StringRef rest;
  unsigned next = 1;
  /// The format and the arguments of the call that `flush` emits.
  std::string text;
  SmallVector<Value *> values;
};

/// The values that a pointer may have, through selects and phis.
SmallVector<Value *> choicesOf(Value *pointer) {
  SmallSetVector<Value *, 4> seen;
  SmallVector<Value *> choices;
  seen.insert(pointer);
  for (size_t i = 0; i < seen.size(); ++i) {
    if (auto *phi = dyn_cast<PHINode>(seen[i]))
      seen.insert_range(phi->incoming_values());
    else if (auto *select = dyn_cast<SelectInst>(seen[i]))
      seen.insert_range(drop_begin(select->operands()));
    else
      choices.push_back(seen[i]);
  }
  return choices;
}

Error lowerCall(CallInst &call) {
  const SmallVector<Value *> choices = choicesOf(call.getArgOperand(0));
  Instruction *otherwise = &call;
  for (Value *choice : choices) {
    StringRef format;
    if (!isa<llvm::Constant>(choice) || !getConstantStringInfo(choice, format))
      return refuse(call, "needs a string literal as its format");
    Instruction *position = otherwise;
    if (choice != choices.back())
      SplitBlockAndInsertIfThenElse(
          IRBuilder<>(otherwise).CreateICmpEQ(call.getArgOperand(0), choice),
          otherwise->getIterator(), &position, &otherwise);
    if (Error error = Printer(call, *position, format).print())
      return error;
  }
  replace(call, ConstantInt::get(call.getType(), 0));
  return Error::success();
}

} // namespace

Error lowerPrintf(Module &module) {
  for (CallInst *call : callsTo(module, "printf"))
    if (Error error = lowerCall(*call))
      return error;
  return Error::success();
}

} // namespace dpcxx::spirv
