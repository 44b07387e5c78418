// The formats that hold device code, and what their readers make of damaged input.
#include "tests/support/workspace.hpp"
#include "wrapper/device_unit.hpp"
#include "wrapper/link_inputs.hpp"
#include "wrapper/linked_image.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Endian.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace dpcxx;
using namespace dpcxx::test;

static const DeviceUnit Unit{.target = "nvptx64",
                             .architecture = "sm_90",
                             .id = "12ab",
                             .sourceName = "a b\n\"ü\".cpp",
                             .linkArguments = {"-x y", ""},
                             .code = std::string(4096, 'c')};

template <typename T> static std::string errorOf(llvm::Expected<T> result) {
  return result ? "no error" : llvm::toString(result.takeError());
}

static std::string replaced(std::string text, llvm::StringRef from, llvm::StringRef to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST_CASE("a package reads back, compressed or not, padded and at any alignment") {
  for (const bool compress : {false, true}) {
    const std::string package = writePackage(Unit, compress);
    CHECK((package.size() < Unit.code.size()) == compress);
    const auto units = llvm::cantFail(readPackage('\0' + package + std::string(8, '\0') + package));
    REQUIRE(units.size() == 2);
    CHECK(units[1].architecture == Unit.architecture);
    CHECK(units[1].sourceName == Unit.sourceName);
    CHECK(units[1].linkArguments == Unit.linkArguments);
    CHECK(units[1].code == Unit.code);
  }
}

TEST_CASE("LLVM's own reader accepts a record") {
  const auto buffer = llvm::MemoryBuffer::getMemBufferCopy(writePackage(Unit, false));
  const auto binary = llvm::cantFail(llvm::object::OffloadBinary::create(*buffer));
  CHECK(binary->getArch().str() == "sm_90");
  CHECK(binary->getImage().str() == Unit.code);
}

TEST_CASE("no truncation or changed byte gives wrong code") {
  const std::string package = writePackage(Unit, true);
  for (size_t at = 1; at < package.size(); ++at) {
    CHECK_CONTAINS(errorOf(readPackage(package.substr(0, at))), "damaged");
    for (const char mask : {'\x01', '\x80'}) {
      std::string changed = package;
      changed[at] ^= mask;
      for (const DeviceUnit &unit :
           llvm::expectedToOptional(readPackage(changed)).value_or(std::vector<DeviceUnit>()))
        CHECK_MESSAGE((unit.code == Unit.code && unit.target == Unit.target), "byte ", at);
    }
  }
}

TEST_CASE("foreign and future records are told apart") {
  const std::string package = writePackage(Unit, false);
  CHECK_CONTAINS(errorOf(readPackage(writeRecord({}, {{"dpcxx-version", "7"}}, "", false))),
                 "format version 7, but this dpcxx reads version 2");
  CHECK_CONTAINS(errorOf(readPackage(replaced(package, "dpcxx-version", "other-version"))),
                 "DPC++");
  std::string openMp = package;
  llvm::support::endian::write16le(&openMp[sizeof(llvm::object::OffloadBinary::Header) + 2],
                                   llvm::object::OFK_OpenMP);
  CHECK(llvm::cantFail(readPackage(openMp)).empty());
}

TEST_CASE("limits are enforced before memory is taken") {
  const auto claiming = [](const std::string &size) {
    return errorOf(
        readPackage(writeRecord(llvm::object::IMG_Bitcode, {{"zlib-size", size}}, "x", false)));
  };
  CHECK_CONTAINS(claiming("99999999999999"), "above the limit");
  CHECK_CONTAINS(claiming("4000000000"), "impossible");
  CHECK_CONTAINS(errorOf(parseImageProperties(std::string(1'000'000, '['))), "nests too deeply");
}

TEST_CASE("the summary sees into LTO objects, and passes over other files") {
  llvm::LLVMContext context;
  llvm::Module host("host", context);
  // Each kind of global takes a number among the values, and other sections hold no package.
  auto *type = llvm::FunctionType::get(llvm::Type::getVoidTy(context), false);
  llvm::GlobalAlias::create("alias", llvm::Function::Create(type, {}, "function", host));
  llvm::embedBufferInModule(host, llvm::MemoryBufferRef(writePackage(Unit, true), ""), ".other");
  embedPackage(host, writePackage(Unit, false), Unit.id);
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(host, stream);

  const Workspace files;
  files.write("lto.o", bitcode);
  files.write("script.so", "GROUP(libc.so.6)");
  files.write("cut.o", "\177ELF\2\1\1");
  files.write("cut.a", "!<arch>\nshort");
  const DeviceCodeSummary summary = llvm::cantFail(summarizeDeviceCode(files.path("lto.o")));
  REQUIRE(summary.units.size() == 1);
  CHECK(summary.units[0].linkArguments == Unit.linkArguments);
  CHECK(llvm::cantFail(summarizeDeviceCode(files.path("script.so"))).units.empty());
  CHECK_CONTAINS(errorOf(summarizeDeviceCode(files.path("cut.o"))), "cut.o': the file is damaged");
  CHECK_CONTAINS(errorOf(summarizeDeviceCode(files.path("cut.a"))), "cut.a': the file is damaged");
}
