#include "toolchains/device/post_link/stable_names.hpp"

#include "support/digest.hpp"
#include "support/pack.hpp"
#include "toolchains/device/link/linked_units.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "wrapper/kernel_record.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/InstIterator.h>

namespace dpcxx {

constexpr size_t DigestLength = 16;
/// A back end may have to refuse a kernel that captures more, and then says where it is.
constexpr uint32_t SafeClosureSize = 3 << 10;

const std::string &StableNames::bareNameOf(const llvm::Function &function) {
  const auto [known, isNew] = bareNames.try_emplace(&function, "function");
  if (!isNew)
    return known->second;
  const std::string mangled = originalNameOf(function).str();
  if (demangler.partialDemangle(mangled.c_str()))
    return known->second;
  const std::unique_ptr<char, decltype(&std::free)> text(
      demangler.getFunctionBaseName(nullptr, nullptr), std::free);
  // The rest of a conversion's or a lambda's destructor's name may be numbered. Passes know the
  // library's functions by their reserved names.
  const llvm::StringRef word =
      llvm::StringRef(text ? text.get() : "").ltrim('_').take_while([](char character) {
        return llvm::isAlnum(character) || character == '_';
      });
  if (!word.empty() && word != "llvm")
    known->second = word;
  return known->second;
}

std::string StableNames::nameOf(const llvm::GlobalValue &value, size_t place) {
  const auto *function = llvm::dyn_cast<llvm::Function>(&value);
  if (!function)
    return "data." + std::to_string(place);
  if (!function->getName().starts_with("_Z"))
    return originalNameOf(value).str();
  return bareNameOf(*function) + "." + std::to_string(place);
}

/// A class that the library accesses too must keep its name, or the two would seem not to alias.
bool StableNames::isPrivateClass(const llvm::MDString &name) {
  const auto [known, isNew] = privateClasses.try_emplace(&name);
  if (isNew)
    known->second = name.getString().contains("_ZTS") && !library.contains(name.getString());
  return known->second;
}

const std::vector<llvm::MDString *> &StableNames::classesOf(const llvm::Function &function) {
  const auto [known, isNew] = classes.try_emplace(&function);
  if (!isNew)
    return known->second;
  llvm::SmallSetVector<llvm::Metadata *, 32> reached;
  for (const llvm::Instruction &instruction : llvm::instructions(function))
    for (const unsigned kind : {llvm::LLVMContext::MD_tbaa, llvm::LLVMContext::MD_tbaa_struct})
      if (llvm::MDNode *tag = instruction.getMetadata(kind))
        reached.insert(tag);
  for (size_t next = 0; next < reached.size(); ++next)
    if (const auto *node = llvm::dyn_cast_or_null<llvm::MDNode>(reached[next]))
      for (llvm::Metadata *operand : node->operands())
        reached.insert(operand);
    else if (auto *name = llvm::dyn_cast_or_null<llvm::MDString>(reached[next]);
             name && isPrivateClass(*name))
      known->second.push_back(name);
  return known->second;
}

void StableNames::numberClasses(llvm::ArrayRef<llvm::GlobalValue *> values,
                                llvm::ValueToValueMapTy &map) {
  size_t count = 0;
  for (const llvm::GlobalValue *value : values)
    if (const auto *function = llvm::dyn_cast<llvm::Function>(value))
      for (const llvm::MDString *name : classesOf(*function))
        if (llvm::TrackingMDRef &mapped = map.MD()[name]; !mapped)
          mapped.reset(
              llvm::MDString::get(value->getContext(), "class " + std::to_string(count++)));
}

/// A kernel's symbol without its hashes.
static llvm::StringRef hintOf(const llvm::Function &kernel) {
  llvm::StringRef symbol = kernel.getName();
  symbol.consume_back(qualifyWithUnit("", unitOf(kernel)));
  const auto [hint, hash] = symbol.rsplit('_');
  return hash.size() == DigestLength && llvm::all_of(hash, llvm::isHexDigit) ? hint : symbol;
}

static void forgetOrigin(llvm::Function &kernel) {
  KernelRecord record = getKernelRecord(kernel).value_or(KernelRecord());
  record.name = record.definitionHash = "";
  record.fileLocal = record.fileLocalName = false;
  if (record.closureSize <= SafeClosureSize) {
    record.displayName = record.file = "";
    record.line = record.column = 0;
  }
  setKernelRecord(kernel, record);
}

NamedPart nameByContent(llvm::Module &part, llvm::ArrayRef<llvm::Function *> originals,
                        llvm::ArrayRef<std::string> codeOptions) {
  NamedPart named;
  for (auto [kernel, original] : llvm::zip_equal(kernelsOf(part), originals)) {
    forgetOrigin(*kernel);
    // No other name has a question mark.
    std::string blank = std::to_string(named.entries.size());
    blank.resize(DigestLength, '?');
    kernel->setName(hintOf(*original) + "_" + blank);
    named.entries.push_back(kernel->getName().str());
  }

  // The names of globals stand only in the string table, so the module need not be written twice.
  llvm::SmallVector<char, 0> bytes;
  llvm::BitcodeWriter writer(bytes);
  writer.writeModule(part);
  size_t position = bytes.size();
  writer.writeStrtab();
  named.bitcode.assign(bytes.begin(), bytes.end());
  const std::string content = digest(named.bitcode) + writePack(codeOptions);
  for (std::string &entry : named.entries) {
    position = named.bitcode.find(entry, position);
    assert(position != std::string::npos && "the string table has the kernels in their order");
    entry.replace(entry.size() - DigestLength, DigestLength, digest(content + entry));
    named.bitcode.replace(position, entry.size(), entry);
  }
  return named;
}

} // namespace dpcxx
