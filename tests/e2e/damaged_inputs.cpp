// Damaged, foreign and oversized inputs are refused by name, and leave an earlier output as it was.
#include "tests/support/programs.hpp"
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;

namespace {

struct Built : Workspace {
  Built() {
    write("a.cpp", programPrinting("42"));
    succeed({"dpcxx", "-fsycl", "-O2", "-c", "a.cpp"});
    write("app", "earlier");
  }

  std::string refusal(const Arguments &arguments) const {
    const std::string errors = fail(Arguments{"dpcxx", "-fsycl", "-o", "app"} + arguments).err;
    CHECK(read("app") == "earlier");
    CHECK_LACKS(errors, "crashed");
    return errors;
  }

  /// Both a link and `inspect` must name the file and the cause.
  void checkRefused(const std::string &file, const std::string &message) const {
    CHECK_CONTAINS(refusal({file}), message);
    CHECK_CONTAINS(fail({"dpcxx", "inspect", file}).err, message);
  }
};

const Built &built() {
  static const Built shared;
  return shared;
}

std::string flipped(std::string bytes, const std::string &magic, size_t offset) {
  bytes.at(bytes.find(magic) + offset) ^= 1;
  return bytes;
}

std::string halved(const std::string &bytes) { return bytes.substr(0, bytes.size() / 2); }

const std::string BitcodeMagic = "BC\xc0\xde";

} // namespace

TEST_CASE("an object that is damaged, from the future or from DPC++, alone or in an archive") {
  const Built &b = built();
  const std::string object = b.read("a.o");
  b.write("flipped.o", flipped(object, BitcodeMagic, 100));
  b.write("cut.o", halved(object));
  std::string future = object;
  future[future.find("\x10\xff\x10\xad") + 4] = 9;
  b.write("future.o", future);
  b.succeed({"objcopy", "--remove-section=.llvm.offloading", "--add-section",
             "__CLANG_OFFLOAD_BUNDLE__sycl-spir64-unknown-unknown=a.cpp", "a.o", "intel.o"});

  for (const auto &[name, cause] : std::map<std::string, std::string>{
           {"flipped.o", "its device code is damaged"},
           {"cut.o", "the file is damaged"},
           {"future.o", "its device code has format version OffloadBinary 9"},
           {"intel.o", "it was built by DPC++"}}) {
    b.checkRefused(name, "'" + name + "': " + cause);
    b.succeed({"ar", "qcS", name + ".a", name});
    b.checkRefused(name + ".a", "'" + name + ".a(" + name + ")': " + cause);
  }
}

TEST_CASE("an archive that is cut short, or has lost a member") {
  const Built &b = built();
  b.write("member.o", b.read("a.o"));
  b.succeed({"ar", "qcs", "whole.a", "member.o"});
  b.write("cut.a", halved(b.read("whole.a")));
  b.checkRefused("cut.a", "'cut.a': the file is damaged");
  b.checkRefused("cut.a", "member.o");
  b.succeed({"ar", "qcsT", "thin.a", "member.o"});
  std::filesystem::remove(b.path("member.o"));
  b.checkRefused("thin.a", "'thin.a(member.o)': ");
}

TEST_CASE("a member that lacks a target is named") {
  const Built &b = built();
  b.write("f.cpp", "SYCL_EXTERNAL int f() { return 1; }\n");
  b.succeed({"dpcxx", "-fsycl", CpuOnly, "-c", "f.cpp"});
  b.succeed({"ar", "qcs", "libf.a", "f.o"});
  CHECK_CONTAINS(b.refusal({"-fsycl-targets=spir64", "a.o", "libf.a"}),
                 "'libf.a(f.o)' has no device code for spir64; it holds native_cpu");

  // Among members that have it, one counts only if the linker takes it.
  b.succeed({"ar", "qcs", "libf.a", "a.o"});
  b.succeed({"dpcxx", "-fsycl", "-fsycl-targets=spir64", "libf.a"});
  CHECK_CONTAINS(b.refusal({"-fsycl-targets=spir64", "libf.a", "-u_Z1fv"}),
                 "'libf.a(f.o)' has no device code for spir64");
}

TEST_CASE("a link without -fsycl says that it is missing") {
  CHECK_CONTAINS(built().refusal({"-fno-sycl", "a.o"}), "error: a link of SYCL code needs -fsycl");
}

TEST_CASE("damaged bitcode and SPIR-V") {
  const Built &b = built();
  b.succeed({"dpcxx", "-fsycl", "-O2", "-flto", "-c", "a.cpp", "-o", "lto.o"});
  b.write("cut-lto.o", halved(b.read("lto.o")));
  b.write("cut.bc", halved(b.read("lto.o")));
  b.write("cut.spv", std::string("\x03\x02\x23\x07\0\1\1\0", 8));
  b.write("text.spv", "not SPIR-V");
  b.write("empty.spv", "");
  for (const std::string input : {"cut-lto.o", "cut.bc", "cut.spv", "text.spv", "empty.spv"})
    CHECK_CONTAINS(b.refusal({"-flto", "a.o", input}), input);
}

TEST_CASE("a program whose compressed image is damaged says so") {
  const Built &b = built();
  b.succeed({"dpcxx", "-fsycl", "--offload-compress", "a.o", "-o", "good"});
  b.install("bad", "");
  b.write("bad", flipped(b.read("good"), "zlib-size", 300));
  CHECK_CONTAINS(b.fail({"dpcxx", "inspect", "bad"}).err, "'bad': its device code is damaged");
  const Result run = b.run({"./bad"}, OnOpenCl);
  CHECK(run.status != 0);
  CHECK_CONTAINS(run.err, "damaged");
}
