// The device link and each pass of post-link, on small IR.
#include "runtime/abi/image_table.hpp"
#include "support/pack.hpp"
#include "tests/support/workspace.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/device/passes/instrument.hpp"
#include "toolchains/steps/step.hpp"
#include "wrapper/device_unit.hpp"
#include "wrapper/image_properties.hpp"

#include <llvm/AsmParser/Parser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

using namespace dpcxx;
using namespace dpcxx::test;

namespace {

/// Functions whose names start with "k" are kernels. Those that start with "klocal" are file-local.
struct Source {
  std::string name, ir;
  std::string definitionHash = "same";
  uint32_t subGroupSizeOfLastKernel = 0;
  unsigned firstLine = 1;
};

struct Linked {
  std::string errors;
  /// Of the parts, image by image.
  std::vector<std::string> bytes, text;
  size_t distinctParts = 0;
  LinkProperties properties;

  /// Such as "k1 k2|k3".
  std::string grouping() const {
    std::vector<std::string> groups;
    for (const ImageProperties &image : properties.images)
      groups.push_back(llvm::join(
          llvm::map_range(image.kernels, [](const auto &kernel) { return kernel.symbol; }), " "));
    return llvm::join(groups, "|");
  }

  const KernelRecord &record(const std::string &symbol) const {
    for (const ImageProperties &image : properties.images)
      for (const ImageProperties::Kernel &kernel : image.kernels)
        if (kernel.symbol == symbol)
          return kernel.record;
    throw std::out_of_range(symbol);
  }
};

std::unique_ptr<llvm::Module> parse(const Source &source, llvm::LLVMContext &context,
                                    const std::string &target = "nvptx64") {
  llvm::SMDiagnostic problem;
  auto module = llvm::parseAssemblyString(source.ir, problem, context);
  REQUIRE_MESSAGE(module, problem.getMessage().str(), " in ", problem.getLineContents().str());
  module->setTargetTriple(llvm::Triple(target == "native_cpu" ? "x86_64-linux-gnu" : target));
  unsigned line = source.firstLine;
  for (llvm::Function &function : *module)
    if (const std::string name = function.getName().str(); name.starts_with("k"))
      setKernelRecord(function,
                      {.name = name,
                       .displayName = name,
                       .file = source.name,
                       .line = line++,
                       .column = 2,
                       .definitionHash = source.definitionHash,
                       .fileLocal = name.starts_with("klocal"),
                       .fileLocalName = name.starts_with("klocal"),
                       .requiredSubGroupSize =
                           &function != &*module->rbegin() ? 0 : source.subGroupSizeOfLastKernel});
  return module;
}

std::string verifiedText(const llvm::Module &module) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  CHECK_FALSE_MESSAGE(llvm::verifyModule(module, &stream), text);
  module.print(stream, nullptr);
  return text;
}

std::string packageOf(const std::vector<Source> &sources, const std::string &target) {
  std::vector<DeviceUnit> units;
  for (const Source &source : sources) {
    llvm::LLVMContext context;
    units.push_back({.target = target,
                     .id = source.name.substr(0, source.name.find('.')),
                     .sourceName = source.name,
                     .code = toBitcode(*parse(source, context, target))});
  }
  return writePackage(units, false);
}

Linked link(const std::vector<Source> &sources, const std::string &split = "auto",
            const std::string &target = "nvptx64", const std::vector<Source> &suppliers = {},
            const Arguments &options = {}) {
  const Workspace files;
  files.write("units", writePack({packageOf(sources, target), packageOf(suppliers, target)}));
  std::vector<Diagnostic> diagnostics;
  Arguments postLink = {"post-link", files.path("linked"), "--split=" + split,
                        "--images=" + files.path("images"),
                        "--properties=" + files.path("properties")};
  llvm::append_range(postLink, options);
  const bool succeeded =
      runStep({"device-link", files.path("units"), "--output=" + files.path("linked")},
              diagnostics) &&
      runStep(postLink, diagnostics);
  Linked result;
  for (const Diagnostic &diagnostic : diagnostics)
    result.errors += render(diagnostic);
  if (!succeeded)
    return result;
  CHECK(result.errors == "");
  result.properties = llvm::cantFail(parseLinkProperties(files.read("properties")));
  const std::string pack = files.read("images");
  const std::vector<llvm::StringRef> parts = llvm::cantFail(readPack(pack));
  result.distinctParts = parts.size();
  std::vector<uint64_t> indices;
  for (const std::vector<uint64_t> &own : result.properties.parts)
    llvm::append_range(indices, own);
  for (const uint64_t index : indices) {
    const llvm::StringRef image = parts.at(index);
    llvm::LLVMContext context;
    result.bytes.push_back(image.str());
    result.text.push_back(verifiedText(
        *llvm::cantFail(llvm::parseBitcodeFile(llvm::MemoryBufferRef(image, ""), context))));
  }
  return result;
}

std::string function(const std::string &header, const std::string &body = "") {
  return "define " + header + " {\n" + body + "\nret void\n}\n";
}

std::string kernel(const std::string &name, const std::string &body = "") {
  return function("void @" + name + "(ptr %closure, ptr %launch)", body);
}

uint64_t bit(abi::Aspect aspect) { return uint64_t{1} << static_cast<unsigned>(aspect); }

} // namespace

TEST_CASE("each split mode groups kernels as documented") {
  const std::vector<Source> sources = {{.name = "a.cpp",
                                        .ir = kernel("k1") +
                                              kernel("k2", "store double 1.0, ptr %closure") +
                                              kernel("k3") + kernel("k4"),
                                        .subGroupSizeOfLastKernel = 8},
                                       {"b.cpp", kernel("k5")}};
  CHECK(link(sources, "off").grouping() == "k1 k2 k3 k4 k5");
  CHECK(link(sources, "per_kernel").grouping() == "k1|k2|k3|k4|k5");
  CHECK(link(sources, "per_source").grouping() == "k1 k3|k2|k4|k5");
  CHECK(link(sources, "auto").grouping() == "k1 k3|k2|k4|k5");
  CHECK(link(sources).properties.units == std::vector<std::string>{"a", "b"});
  CHECK(link({}).bytes.empty());

  Source large{.name = "large.cpp"};
  for (int index = 0; index < 130; ++index)
    large.ir += kernel("k" + std::to_string(index));
  CHECK(link({large}, "auto").bytes.size() == 3);
  CHECK(link({large}, "per_source").bytes.size() == 1);
}

TEST_CASE("an image holds only what its kernels reach") {
  const Linked linked =
      link({{"a.cpp", "@table = constant [1 x ptr] [ptr @text]\n@text = private constant i8 7\n"
                      "@alias = alias void (), ptr @helper\n" +
                          function("void @helper()", "load ptr, ptr @table") +
                          function("void @unused()") + kernel("k1", "call void @alias()") +
                          kernel("k2")}},
           "per_kernel");
  REQUIRE(linked.text.size() == 2);
  CHECK_CONTAINS(linked.text[0], "define internal void @helper()");
  CHECK_CONTAINS(linked.text[0], "= private constant i8 7");
  CHECK_LACKS(linked.text[0], "@unused");
  CHECK_LACKS(linked.text[1], "@helper");
}

TEST_CASE("an image's bytes do not depend on unrelated files") {
  const auto source = [](const std::string &name, const std::string &field) {
    return Source{name + ".cpp",
                  "%class.anon = type { " + field + " }\n%shared." + name + " = type { i64 }\n" +
                      "@.str = private constant " + field + " 1\n" +
                      function("internal void @local()", "load i8, ptr @.str") +
                      function("linkonce_odr void @inlined()", "alloca " + field) +
                      function("void @k" + name + "(ptr %closure, ptr %launch) !dbg !3",
                               "alloca %class.anon\nalloca %shared." + name +
                                   "\ncall void @local()\ncall void @inlined()") +
                      "!llvm.module.flags = !{!0, !4}\n!llvm.dbg.cu = !{!1}\n"
                      "!0 = !{i32 2, !\"Debug Info Version\", i32 3}\n"
                      "!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2)\n"
                      "!2 = !DIFile(filename: \"" +
                      name +
                      "\", directory: \"\")\n"
                      "!3 = distinct !DISubprogram(name: \"k\", unit: !1, type: "
                      "!DISubroutineType(types: !{}), spFlags: DISPFlagDefinition)\n"
                      "!4 = !{i32 1, !\"setting\", " +
                      field + " 1}\n"};
  };
  const Source mine = source("mine", "i32"), other = source("other", "i16");
  const Linked alone = link({mine});
  CHECK_CONTAINS(alone.text.at(0), "DICompileUnit");
  CHECK_CONTAINS(alone.text.at(0), "!\"setting\", i32 1");
  const Linked after = link({other, mine});
  CHECK(after.text.at(1) == alone.text.at(0));
  CHECK((after.bytes.at(1) == alone.bytes.at(0)));
  CHECK((link({mine, other}).bytes.at(0) == alone.bytes.at(0)));
  CHECK(occurrences(link({mine, other}, "off").text.at(0), "distinct !DICompileUnit") == 2);
}

/// A kernel of about `size` instructions.
static std::string kernelOfSize(const std::string &name, unsigned size, unsigned value) {
  std::string body;
  for (unsigned count = 1; count < size; ++count)
    body += "store i32 " + std::to_string(value) + ", ptr %closure\n";
  return kernel(name, body);
}

static Linked linkInParts(const Source &source, const std::string &split = "auto",
                          const Arguments &more = {}) {
  return link({source}, split, "nvptx64", {}, Arguments{"--part-size=40"} + more);
}

static size_t countNewParts(const Linked &before, const Linked &after) {
  return llvm::count_if(after.bytes, [&](const std::string &part) {
    return !llvm::is_contained(before.bytes, part);
  });
}

TEST_CASE("a part shows neither its place in the file, nor its unit, nor numbered names") {
  const auto source = [](const std::string &unit, unsigned number, const std::string &hash) {
    const std::string n = std::to_string(number), lambda = "_ZZ4mainENK3$_" + n + "clEv";
    return Source{
        .name = unit + ".cpp",
        .ir = "%class.anon." + n + " = type { i32 }\n@.str." + n +
              " = private constant i8 1\n"
              "@g_" +
              hash +
              " = global i32 0 \"dpcxx-variable\" \"dpcxx-file-local\"\n"
              "declare ptr @__dpcxx_device_global_address(ptr)\n" +
              function("internal void @\"" + lambda + "\"()",
                       "alloca %class.anon." + n + "\nload i8, ptr @.str." + n + ", !tbaa !0") +
              kernel("klocal_" + hash, "call ptr @__dpcxx_device_global_address(ptr @g_" + hash +
                                           ")\ncall void @\"" + lambda + "\"()") +
              "!0 = !{!1, !2, i64 0}\n!1 = !{!\"_ZTSZ4mainE3$_" + n +
              "\", !2, i64 0}\n"
              "!2 = !{!\"char\", !3, i64 0}\n!3 = !{!\"root\"}\n",
        .definitionHash = hash,
        .firstLine = number};
  };
  const Source first = source("a", 1, "0123456789abcdef"),
               second = source("b", 7, "fedcba9876543210");
  const Linked both = link({first, second});
  CHECK(both.distinctParts == 1);
  CHECK((link({second}).bytes == link({first}).bytes));
  CHECK_CONTAINS(both.text.at(0), "!\"char\"");
  // Each image still has its own kernel and variable.
  const auto &images = both.properties.images;
  CHECK(images.at(1).kernels.at(0).symbol == "klocal_fedcba9876543210_b");
  CHECK(images.at(1).deviceGlobals == std::vector<std::string>{"g_fedcba9876543210_b"});
  CHECK_CONTAINS(both.text.at(0), "define internal void @operator.");
  CHECK_CONTAINS(both.text.at(0), "@" + images.at(1).kernels.at(0).entry + "(");
}

TEST_CASE("entry points differ if their code or its options do") {
  const auto entry = [](unsigned value, const Arguments &options) {
    return linkInParts({"a.cpp", kernelOfSize("k", 2, value)}, "auto", options)
        .properties.images.at(0)
        .kernels.at(0)
        .entry;
  };
  CHECK(entry(1, {}) == entry(1, {}));
  CHECK(entry(1, {}) != entry(2, {}));
  CHECK(entry(1, {}) != entry(1, {"--code-option=fast"}));
}

TEST_CASE("editing, adding or removing a kernel leaves the other parts as they were") {
  // Every tenth is large.
  std::vector<std::string> kernels;
  for (unsigned index = 0; index < 100; ++index)
    kernels.push_back(kernelOfSize("k" + std::to_string(index), index % 10 == 0 ? 50 : 10, index));
  const auto linkAll = [](const std::vector<std::string> &all) {
    return linkInParts({"a.cpp", llvm::join(all, "")});
  };
  const Linked before = linkAll(kernels);
  CHECK(before.bytes.size() > 25);
  CHECK(before.bytes.size() < 50);
  CHECK(before.properties.images.size() == 2);
  for (unsigned index = 0; index < 100; index += 15) {
    CAPTURE(index);
    const bool isLarge = index % 10 == 0;
    const std::string other = kernelOfSize("kother", isLarge ? 50 : 10, 1000 + index);
    std::vector<std::string> edited = kernels, added = kernels, removed = kernels;
    edited[index] = other;
    added.insert(added.begin() + index, other);
    removed.erase(removed.begin() + index);
    // A small one may end its part where it did not, or the reverse.
    CHECK(countNewParts(before, linkAll(edited)) <= (isLarge ? 1 : 2));
    CHECK(countNewParts(before, linkAll(added)) <= (isLarge ? 1 : 2));
    CHECK(countNewParts(before, linkAll(removed)) <= (isLarge ? 0 : 2));
  }
}

TEST_CASE("parts leave the images as they are, unless they cannot be linked") {
  const Source source{"a.cpp", kernelOfSize("k1", 50, 1) + kernelOfSize("k2", 50, 2)};
  for (const std::string split : {"auto", "per_source", "off"}) {
    CHECK(linkInParts(source, split).grouping() == "k1 k2");
    CHECK(linkInParts(source, split).bytes.size() == 2);
    const Linked apart = linkInParts(source, split, {"--parts-are-images"});
    CHECK(apart.grouping() == (split == "auto" ? "k1|k2" : "k1 k2"));
    CHECK(apart.bytes.size() == apart.properties.images.size());
  }
  const Source counting{"a.cpp", "@count = internal global i32 0\n" + kernelOfSize("k1", 50, 1) +
                                     kernel("k2", "store i32 1, ptr @count")};
  CHECK(linkInParts(counting).bytes.size() == 1);
}

TEST_CASE("kernels share a part where copies of a constant would show or be large") {
  const auto groupingWith = [](const std::string &use,
                               const std::string &constant = "constant i8 1") {
    const std::string read = "load i8, ptr @c\n";
    std::string padding;
    for (int count = 0; count < 50; ++count)
      padding += "store i8 0, ptr %closure\n";
    return linkInParts({"a.cpp", "@c = internal " + constant + R"(
declare i32 @printf(ptr, ...)
declare ptr @memchr(ptr, i32, i64)
define internal ptr @pass(ptr %p) {
  %slot = alloca ptr
  store ptr %p, ptr %slot
  %copy = load ptr, ptr %slot
  ret ptr %copy
}
)" + (contains(use, "@get") ? "define internal ptr @get() { ret ptr @c }\n" : "") +
                                     (contains(use, "@list")
                                          ? "@list = internal constant [1 x ptr] [ptr @c]\n"
                                          : "") +
                                     kernel("k1", padding + use) + kernel("k2", padding) +
                                     kernel("k3", padding + read)},
                       "auto", {"--parts-are-images"})
        .grouping();
  };
  const std::string read = "\nload i8, ptr %a", publish = "\nstore ptr %a, ptr %closure";
  for (const std::string address :
       {"%a = getelementptr i8, ptr @c, i64 1", "%a = call ptr @pass(ptr @c)",
        "%a = call ptr @get()", "%a = call ptr @memchr(ptr @c, i32 1, i64 1)",
        "%a = select i1 true, ptr @c, ptr null"}) {
    CAPTURE(address);
    CHECK(groupingWith(address + read) == "k1|k2|k3");
    CHECK(groupingWith(address + publish) == "k1 k3|k2");
    CHECK(groupingWith(address + publish, "unnamed_addr constant i8 1") == "k1 k3|k2");
  }
  for (const std::string escape :
       {"store i64 ptrtoint (ptr @c to i64), ptr %closure", "load ptr, ptr @list",
        "call i32 (ptr, ...) @printf(ptr null, ptr @c)",
        "%a = alloca ptr\nstore ptr @c, ptr %a\ncall ptr @pass(ptr %a)"})
    CHECK_MESSAGE(groupingWith(escape) == "k1 k3|k2", escape);
  CHECK(groupingWith("call i32 (ptr, ...) @printf(ptr @c, ptr @c)", "unnamed_addr constant i8 1") ==
        "k1|k2|k3");
  CHECK(groupingWith("load i8, ptr @c", "constant [99999 x i8] zeroinitializer") == "k1 k3|k2");
}

TEST_CASE("parts that pass on the addresses of different constants are not equal") {
  const std::string ir = "@c = internal constant i8 0\n" +
                         kernel("klocal_0123456789abcdef", "store ptr @c, ptr %closure");
  CHECK(link({{"a.cpp", ir}, {"b.cpp", ir}}).distinctParts == 2);
}

TEST_CASE("features follow calls into other files") {
  const Linked linked = link(
      {{"a.cpp",
        "declare void @far()\ndeclare i64 @__dpcxx_atomic_u64()\ndeclare i32 @printf(ptr, ...)\n"
        "declare i64 @__dpcxx_clock_device()\ndeclare ptr @__dpcxx_local_memory()\n" +
            kernel("kdouble", "call void @far()") +
            kernel("kcopy", "%h = load half, ptr %closure\nstore half %h, ptr %closure") +
            kernel("khalf", "%h = load half, ptr %closure\nfpext half %h to float") +
            kernel("katomic", "call i64 @__dpcxx_atomic_u64()\ncall i64 @__dpcxx_clock_device()") +
            kernel("kflags", "call ptr @__dpcxx_local_memory()\n"
                             "call i32 (ptr, ...) @printf(ptr %closure)")},
       {"b.cpp", function("void @far()", "alloca { i32, [2 x double] }")}});
  CHECK(linked.record("kdouble").requiredAspects == bit(abi::Aspect::Fp64));
  CHECK(linked.record("kcopy").requiredAspects == 0);
  CHECK(linked.record("khalf").requiredAspects == bit(abi::Aspect::Fp16));
  CHECK(linked.record("katomic").requiredAspects ==
        (bit(abi::Aspect::Atomic64) | bit(abi::Aspect::ClockDevice)));
  CHECK(linked.record("kflags").flags == (abi::UsesLocalMemory | abi::Prints));
  CHECK(linked.record("kcopy").flags == 0);
}

TEST_CASE("specialization constants are native in SPIR-V and PTX, and emulated elsewhere") {
  const Source source{
      "a.cpp",
      "@flag = weak_odr constant i8 1 \"dpcxx-variable\"\n"
      "@pair = constant { i16, i32 } { i16 2, i32 3 } \"dpcxx-variable\" \"dpcxx-file-local\"\n"
      "declare void @__dpcxx_read_specialization_constant(ptr, ptr, i64)\n" +
          function("void @read(ptr %id, ptr %to, i64 %size) noinline optnone",
                   "%slot = alloca ptr\nstore ptr %id, ptr %slot\n%again = load ptr, ptr %slot\n"
                   "call void @__dpcxx_read_specialization_constant(ptr %again, ptr %to, "
                   "i64 %size)") +
          kernel("k", "call void @read(ptr @flag, ptr %closure, i64 1)\n"
                      "call void @read(ptr @pair, ptr %closure, i64 8)")};
  for (const std::string target : {"spir64", "nvptx64", "native_cpu"}) {
    const Linked linked = link({source}, "auto", target);
    const ImageProperties &image = linked.properties.images.at(0);
    REQUIRE(image.specializationConstants.size() == 2);
    CHECK(image.specializationConstants[0].defaultValue == "\1");
    CHECK(image.specializationConstants[1].symbol == "pair_a");
    CHECK(image.specializationConstants[1].offset == 4);
    CHECK(image.specializationConstants[1].defaultValue == std::string("\2\0\0\0\3\0\0\0", 8));
    CHECK(linked.record("k").flags == abi::UsesSpecializationConstants);
    CHECK_LACKS(linked.text[0], "__dpcxx_read");
    CHECK_CONTAINS(linked.text[0], target == "spir64"    ? "__spirv_SpecConstantii(i32 2, i32 3)"
                                   : target == "nvptx64" ? "mov.b32 dpcxx_constant_2, 3;"
                                                         : "ptr %1, i64 48");
  }
}

TEST_CASE("a device global is found through its index, even by a pointer") {
  const Linked linked =
      link({{"a.cpp", "@one = global [9 x i64] zeroinitializer \"dpcxx-variable\"\n"
                      "@two = external global i8 \"dpcxx-variable\"\n"
                      "declare ptr @__dpcxx_device_global_address(ptr)\n" +
                          kernel("k", "%c = load i1, ptr %closure\n"
                                      "%p = select i1 %c, ptr @one, ptr @two\n"
                                      "call ptr @__dpcxx_device_global_address(ptr %p)")}});
  CHECK(linked.properties.images.at(0).deviceGlobals == std::vector<std::string>{"one", "two"});
  CHECK(linked.record("k").flags == abi::UsesDeviceGlobals);
  CHECK_CONTAINS(linked.text[0], "@device_global.1 = internal constant i32 1");
  CHECK_CONTAINS(linked.text[0], "ptr %1, i64 56");
}

TEST_CASE("kernels of one name are merged if equal, kept apart if local, and else refused") {
  CHECK(link({{"a.cpp", kernel("k")}, {"b.cpp", kernel("k")}}).grouping() == "k");
  CHECK(link({{"a.cpp", kernel("klocal"), "1"}, {"b.cpp", kernel("klocal"), "2"}}).grouping() ==
        "klocal_a|klocal_b");
  const std::string errors =
      link({{"a.cpp", kernel("k"), "1"}, {"b.cpp", kernel("k"), "2"}}).errors;
  CHECK_CONTAINS(errors, "b.cpp:1:2: error: two different kernels are named 'k'");
  CHECK_CONTAINS(errors, "a.cpp:1:2: note: the other is here");
}

TEST_CASE("link errors name their cause and the call path") {
  const auto declare = [](const std::string &name, const std::string &path) {
    return "declare void @" + name + "() \"dpcxx-call-path\"=\"" + path + "\"\n";
  };
  const Source caller{"a.cpp", declare("_Z3farv", "a.cpp:3:4: lambda\\0Aa.cpp:5:6: near()") +
                                   kernel("k", "call void @_Z3farv()")};
  const Source far{"b.cpp", declare("_Z4gonev", "b.cpp:7:8: far()") +
                                function("void @_Z3farv()", "call void @_Z4gonev()")};
  CHECK_CONTAINS(link({caller, far}).errors,
                 "b.cpp:7:8: error: undefined function 'gone()' in device code; mark its "
                 "definition SYCL_EXTERNAL, and have that file in this device link\n"
                 "b.cpp:7:8: note: called from 'far()'\n"
                 "a.cpp:5:6: note: called from 'near()'\n"
                 "a.cpp:3:4: note: called from 'lambda'\n"
                 "a.cpp:1:2: note: in the kernel 'k'\n");
  CHECK(link({far}).errors == "");

  const Source back{"c.cpp", declare("_Z3farv", "c.cpp:9:1: gone()") +
                                 function("void @_Z4gonev()", "call void @_Z3farv()")};
  CHECK_CONTAINS(link({caller, far, back}).errors,
                 "c.cpp:9:1: error: device code cannot recurse, but 'far()' calls itself");
  CHECK_CONTAINS(link({far, {"d.cpp", function("void @_Z3farv()")}}).errors,
                 "'far()' is defined for the device in both 'b.cpp' and 'd.cpp'");
}

TEST_CASE("a supplier gives missing functions and never its kernels") {
  const Linked linked = link(
      {{"a.cpp", "declare void @first()\n" + kernel("k", "call void @first()")}}, "auto", "nvptx64",
      {{"c.cpp", function("void @second()") + kernel("kunused")},
       {"b.cpp", "declare void @second()\n" + function("void @first()", "call void @second()")},
       {"d.cpp", function("void @second()")}});
  CHECK(linked.grouping() == "k");
  CHECK(linked.properties.units == std::vector<std::string>{"a"});
  CHECK_CONTAINS(linked.text.at(0), "define internal void @second()");
}

TEST_CASE("a throw inside the standard library becomes a trap") {
  const Linked linked =
      link({{"a.cpp", "declare void @_ZSt24__throw_out_of_range_fmtPKcz(ptr, ...)\n" +
                          kernel("k", "call void (ptr, ...) @_ZSt24__throw_out_of_range_fmtPKcz("
                                      "ptr %closure, i64 1)")}});
  CHECK_CONTAINS(linked.text.at(0), "call void @llvm.trap()");
  CHECK_LACKS(linked.text.at(0), "throw");
}

TEST_CASE("plain calls of memcpy and memset become intrinsics") {
  const Linked linked =
      link({{"a.cpp", "declare ptr @memcpy(ptr, ptr, i64)\ndeclare ptr @memset(ptr, i32, i64)\n" +
                          kernel("k", "%to = call ptr @memcpy(ptr %closure, ptr %launch, i64 4)\n"
                                      "call ptr @memset(ptr %to, i32 257, i64 2)")}});
  CHECK_CONTAINS(linked.text.at(0), "@llvm.memcpy.p0.p0.i64(ptr %0, ptr %1, i64 4,");
  CHECK_CONTAINS(linked.text.at(0), "@llvm.memset.p0.i64(ptr %0, i8 1, i64 2,");
}

TEST_CASE("math intrinsics become C calls, lane by lane") {
  llvm::LLVMContext context;
  auto module = parse({"a.cpp", function("void @f(<2 x half> %v, double %d, i32 %n)",
                                         "call <2 x half> @llvm.sin(<2 x half> %v)\n"
                                         "call { double, i32 } @llvm.frexp(double %d)\n"
                                         "call double @llvm.powi(double %d, i32 %n)\n"
                                         "call double @llvm.sqrt(double %d)\nfrem double %d, %d")},
                      context, "spir64");
  lowerMathToLibraryCalls(*module, [](const llvm::Instruction &instruction) {
    const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    return call && call->getIntrinsicID() == llvm::Intrinsic::sqrt;
  });
  const std::string text = verifiedText(*module);
  CHECK(occurrences(text, "call spir_func float @sinf(") == 2);
  CHECK_CONTAINS(text, "@frexp(double %d, ptr addrspace(4)");
  CHECK_CONTAINS(text, "@pow(double %d, double");
  CHECK_CONTAINS(text, "@fmod(double %d, double %d)");
  CHECK_CONTAINS(text, "@llvm.sqrt");
}

TEST_CASE("a group function is annotated as one barrier, and a variable order at run time") {
  const std::string reduce = "void @_ZN4sycl17reduce_over_groupEv()";
  llvm::LLVMContext context;
  auto module = parse(
      {"a.cpp", "declare void @__dpcxx_work_group_barrier()\n"
                "declare i32 @__dpcxx_atomic_u32(ptr, i32, i32, i32, i32)\n" +
                    function("void @sync()", "call void @__dpcxx_work_group_barrier()") +
                    function(reduce, "call void @sync()\ncall void @sync()") +
                    kernel("k", "call void @sync()\ncall " + reduce +
                                    "\n%order = load i32, ptr %closure\n"
                                    "call i32 @__dpcxx_atomic_u32(ptr null, i32 3, i32 1, i32 4, "
                                    "i32 3)\ncall i32 @__dpcxx_atomic_u32(ptr null, i32 0, i32 1, "
                                    "i32 %order, i32 3)")},
      context);
  llvm::cantFail(instrumentDeviceCode(*module));
  const std::string text = verifiedText(*module);
  CHECK(occurrences(text, "call void @__itt_offload_wg_barrier_wrapper") == 2);
  CHECK(occurrences(text, "call void @silentsync()") == 2);
  CHECK_CONTAINS(text, "@__itt_offload_atomic_op_start(ptr null, i32 2, i32 3)");
  CHECK_CONTAINS(text, "@__itt_offload_atomic_op_finish(ptr null, i32 0, i32 %");
}
