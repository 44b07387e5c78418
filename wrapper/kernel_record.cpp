#include "wrapper/kernel_record.hpp"

#include "runtime/abi/image_table.hpp"

#include <llvm/ADT/STLForwardCompat.h>
#include <llvm/ADT/bit.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/JSON.h>

namespace dpcxx {

constexpr llvm::StringLiteral AttributeName = "dpcxx-kernel";

/// Calls `visit(key, field)` for each field. The keys are stored in fat objects.
template <typename Record, typename Visit> static void forEachField(Record &record, Visit visit) {
  visit("name", record.name);
  visit("displayName", record.displayName);
  visit("file", record.file);
  visit("line", record.line);
  visit("column", record.column);
  visit("definitionHash", record.definitionHash);
  visit("fileLocal", record.fileLocal);
  visit("fileLocalName", record.fileLocalName);
  visit("closureSize", record.closureSize);
  visit("closureAlignment", record.closureAlignment);
  visit("workGroupSize0", record.requiredWorkGroupSize[0]);
  visit("workGroupSize1", record.requiredWorkGroupSize[1]);
  visit("workGroupSize2", record.requiredWorkGroupSize[2]);
  visit("workGroupDimensions", record.requiredWorkGroupDimensions);
  visit("subGroupSize", record.requiredSubGroupSize);
  visit("aspects", record.requiredAspects);
  visit("flags", record.flags);
}

llvm::json::Object toJson(const KernelRecord &record) {
  llvm::json::Object object;
  forEachField(record, [&]<typename Field>(llvm::StringRef key, const Field &field) {
    if constexpr (std::is_same_v<Field, std::string>)
      object[key] = llvm::json::isUTF8(field) ? field : llvm::json::fixUTF8(field);
    else
      object[key] = static_cast<uint64_t>(field);
  });
  return object;
}

KernelRecord kernelRecordFromJson(const llvm::json::Object &object) {
  KernelRecord record;
  forEachField(record, [&]<typename Field>(llvm::StringRef key, Field &field) {
    const llvm::json::Value *stored = object.get(key);
    if (!stored)
      return;
    if constexpr (std::is_same_v<Field, std::string>)
      field = stored->getAsString().value_or("");
    else
      field = static_cast<Field>(stored->getAsUINT64().value_or(0));
  });
  return record;
}

void setKernelRecord(llvm::Function &function, const KernelRecord &record) {
  std::string text;
  llvm::raw_string_ostream(text) << llvm::json::Value(toJson(record));
  function.addFnAttr(AttributeName, text);
}

std::optional<KernelRecord> getKernelRecord(const llvm::Function &function) {
  if (!isKernel(function))
    return std::nullopt;
  const auto value = llvm::expectedToOptional(
      llvm::json::parse(function.getFnAttribute(AttributeName).getValueAsString()));
  if (!value || !value->getAsObject())
    return std::nullopt;
  return kernelRecordFromJson(*value->getAsObject());
}

bool isKernel(const llvm::Function &function) { return function.hasFnAttribute(AttributeName); }

void clearKernelRecord(llvm::Function &function) { function.removeFnAttr(AttributeName); }

std::vector<std::string> aspectNames(uint64_t mask) {
  constexpr std::pair<abi::Aspect, const char *> Known[] = {
      {abi::Aspect::Fp16, "fp16"},
      {abi::Aspect::Fp64, "fp64"},
      {abi::Aspect::Atomic64, "atomic64"},
      {abi::Aspect::ClockSubGroup, "khr_clock_sub_group"},
      {abi::Aspect::ClockWorkGroup, "khr_clock_work_group"},
      {abi::Aspect::ClockDevice, "khr_clock_device"},
      {abi::Aspect::ClockRealtime, "khr_clock_realtime"}};
  std::vector<std::string> names;
  for (; mask != 0; mask &= mask - 1) {
    const unsigned value = llvm::countr_zero(mask);
    names.push_back("aspect " + std::to_string(value));
    for (const auto &[aspect, name] : Known)
      if (llvm::to_underlying(aspect) == value)
        names.back() = name;
  }
  return names;
}

} // namespace dpcxx
