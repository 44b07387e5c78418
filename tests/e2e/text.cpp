// Odd characters in paths, macros and kernel names reach every output as they are.
#include "tests/support/programs.hpp"
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;
namespace fs = std::filesystem;

namespace {

const std::string Odd = "a b,\"c\" 'd' $e `f` #g %h &lt; \\l\né名\xff";
/// JSON holds only Unicode, so the last byte becomes the replacement character.
const std::string OddInJson = R"(a b,\"c\" 'd' $e `f` #g %h &lt; \\l\né名)"
                              "\xef\xbf\xbd";
const std::string OddInDot = R"(a b,\"c\" 'd' $e `f` #g %h &amp;lt; \\l\né名)"
                             "\xef\xbf\xbd";
const std::string OddInUri = "a%20b%2C%22c%22%20%27d%27%20%24e%20%60f%60%20%23g%20%25h%20%26lt%3B%"
                             "20%5Cl%0A%C3%A9%E5%90%8D%FF";

const std::string OddKernel = R"(#include <sycl/sycl.hpp>
template <char...> class Größe$名;
int main() {
  sycl::queue queue;
  char *text = sycl::malloc_shared<char>(sizeof TEXT, queue);
  queue.single_task<Größe$名<' ', '"', '#', '\n'>>([=] {
    for (size_t index = 0; index < sizeof TEXT; ++index)
      text[index] = TEXT[index];
  }).wait();
  std::printf("%s", text);
})";
const std::string Macro = "-DTEXT=\"two $words `x` #1 \\\"é\\\" \\n\"";
const std::string MacroValue = "two $words `x` #1 \"é\" \n";
const std::string KernelInJson = R"(Größe$名<' ', '\"', '#', '\\n'>)";

struct OddProject : Workspace {
  OddProject() {
    write(source, OddKernel);
    fs::create_directory(path(Odd + " tmp"));
  }

  /// CMake's reader is the judge of what is JSON.
  std::string parsed(const std::string &json) const {
    write("text.json", json);
    write("parse.cmake", "file(READ text.json text)\nstring(JSON type TYPE \"${text}\")\n");
    succeed({"cmake", "-P", "parse.cmake"});
    succeed({"iconv", "-f", "UTF-8", "-t", "UTF-8", "text.json"});
    return json;
  }

  const std::string source = Odd + "/" + Odd + ".cpp", program = "./" + Odd + ".out";
  const Arguments build = {"dpcxx", "-fsycl", allTargets(), "-O2",  "-g",
                           Macro,   source,   "-o",         program};
  const Environment environment = {{"TMPDIR", path(Odd + " tmp")}, {"DPCXX_CACHE", "headers"}};
};

std::string withCrlf(const std::string &text) {
  std::string converted;
  for (const char character : text)
    converted += character == '\n' ? "\r\n" : std::string(1, character);
  return converted;
}

const std::string ByteOrderMark = "\xef\xbb\xbf";

} // namespace

TEST_CASE_FIXTURE(OddProject,
                  "a build works among odd names, and its trace and listings hold them") {
  CHECK(succeed(build + Arguments{"-ftime-trace=trace.json", "-ftime-trace-granularity=0"},
                environment)
            .err == "");
  CHECK(fs::is_empty(environment.at("TMPDIR")));
  CHECK(succeed({path(program)}, OnCpu).out == MacroValue);
  CHECK(succeed({path(program)}, OnOpenCl).out == MacroValue);

  const std::string trace = parsed(read("trace.json"));
  CHECK(contains(trace, "\"compiler " + OddInJson + "/" + OddInJson + ".cpp (spir64)\""));
  CHECK(contains(trace, KernelInJson));
  for (const Arguments &command : {Arguments{"dpcxx", "inspect", "--json", program},
                                   {"dpcxx", "kernels", "--json", "-O2", CpuOnly, Macro, source}}) {
    const std::string listing = parsed(succeed(command).out);
    CHECK_CONTAINS(listing, "\"" + KernelInJson + "\"");
    CHECK_CONTAINS(listing, "\"" + OddInJson + "/" + OddInJson + ".cpp\"");
  }
}

TEST_CASE_FIXTURE(OddProject, "-### runs nothing, and its lines build the program in a shell") {
  const Result listing = succeed(build + Arguments{"-###"}, environment);
  CHECK(fs::is_empty(environment.at("TMPDIR")));
  CHECK_FALSE(exists(program));
  write("replay.sh", listing.err);
  succeed({"sh", "-e", "replay.sh"}, environment);
  CHECK(succeed({path(program)}, OnCpu).out == MacroValue);
}

TEST_CASE_FIXTURE(OddProject, "the graph holds odd names as JSON and as dot") {
  const std::string json = parsed(succeed(build + Arguments{"--print-phases=json"}).out);
  CHECK(contains(json, "\"path\": \"./" + OddInJson + ".out\""));
  CHECK(contains(json, R"(TEXT=\"two $words `x` #1 \\\"é\\\" \\n\"")"));
  CHECK_CONTAINS(succeed(build + Arguments{"--print-phases=dot"}).out,
                 " [label=\"compiler " + OddInDot + "/" + OddInDot + ".cpp (spir64)\"];\n");
}

TEST_CASE_FIXTURE(OddProject, "SARIF holds odd names, and counts columns in characters") {
  write(source, ByteOrderMark + "int 名é = missing;\n#error é \xff \"quoted\"\n");
  const std::string sarif = parsed(fail(build + Arguments{"-fdiagnostics-format=sarif"}).err);
  CHECK_CONTAINS(sarif, "\"uri\": \"" + OddInUri + "/" + OddInUri + ".cpp\"");
  CHECK_CONTAINS(sarif, R"("columnKind": "unicodeCodePoints")");
  CHECK_CONTAINS(sarif, "\"startColumn\": 10,");
  CHECK_CONTAINS(sarif, "\"endColumn\": 17,");
  CHECK_CONTAINS(sarif, R"(\"quoted\")");
}

TEST_CASE_FIXTURE(Workspace,
                  "make reads the dependency files of a compile and a link with odd paths") {
  const std::string folder = "a b \"c\" 'd' $e #f\né\xff", header = folder + "/g $1 #.hpp";
  write(header, "");
  write(folder + "/a.cpp", "#include \"g $1 #.hpp\"\nSYCL_EXTERNAL void f() {}\nint main() {}\n");
  succeed({"dpcxx", "-fsycl", "-c", folder + "/a.cpp", "-o", folder + "/a.o", "-MMD", "-MP", "-MF",
           "rule.d"});
  write("Makefile", "include rule.d\n%.o:\n\t@echo compiled\n%p:\n\t@echo linked\n");
  CHECK_CONTAINS(succeed({"make"}).out, "up to date");
  CHECK_CONTAINS(succeed({"make", "-W", header}).out, "compiled");

  fs::rename(path(folder + "/a.o"), path("a.o"));
  fs::create_directory(path("t mp"));
  for (const std::string linker : {"lld", "bfd"}) {
    succeed({"dpcxx", "-fsycl", "a.o", "-o", folder + "/app", "-fuse-ld=" + linker, "-Xlinker",
             "--dependency-file", "-Xlinker", "rule.d"},
            {{"TMPDIR", path("t mp")}});
    CHECK_CONTAINS(succeed({"make"}).out, "up to date");
    CHECK_CONTAINS(succeed({"make", "-W", "a.o"}).out, "linked");
  }
}

TEST_CASE_FIXTURE(Workspace, "a source with a byte-order mark and CRLF gives the same object") {
  const std::string source =
      programPrinting("VALUE", "#define VALUE 4 \\\n + 38\n#include \"b.hpp\"");
  const Arguments compile = {"dpcxx", "-fsycl", CpuOnly, "-O2", "-v", "-c"};
  write("a.cpp", source);
  write("b.hpp", "#pragma once\n");
  succeed(compile + Arguments{"a.cpp", "-o", "clean.o"});
  write("a.cpp", ByteOrderMark + withCrlf(source));
  write("b.hpp", ByteOrderMark + "#pragma once\r\n");
  const std::string log = succeed(compile + Arguments{"a.cpp"}).err;
  CHECK_CONTAINS(log, "header cache used");
  CHECK_LACKS(log, "not used");
  CHECK((read("a.o") == read("clean.o")));

  write("f.cpp", "SYCL_EXTERNAL int f() { return 1; }\n");
  const std::string text = succeed({"dpcxx", "-fsycl", CpuOnly, "-E", "f.cpp"}).out;
  write("f.ii", text);
  succeed(compile + Arguments{"f.ii", "-o", "clean.o"});
  write("f.ii", ByteOrderMark + withCrlf(text));
  succeed(compile + Arguments{"f.ii"});
  CHECK((read("f.o") == read("clean.o")));
}

TEST_CASE_FIXTURE(Workspace, "response files nest, with quotes, byte-order marks and CRLF") {
  write("-a.cpp", "static_assert(sizeof(TEXT) == 10 && NUMBER == 3);\n");
  write("outer.rsp",
        ByteOrderMark + "-fsyntax-only\r\n'-DTEXT=\"two words\"'\r\n\"@in\r\nner\"\r\n");
  std::string wide;
  for (const char character : std::string("-DNUMBER=3 -- -a.cpp\r\n"))
    wide += {character, '\0'};
  write("in\nner", "\xff\xfe" + wide);
  succeed({"dpcxx", "-fsycl", "@outer.rsp"});
  write("in\nner", wide);
  CHECK_CONTAINS(fail({"dpcxx", "-fsycl", "@outer.rsp"}).err, "ner' is not text in UTF-8");
}

TEST_CASE_FIXTURE(Workspace, "a compilation database keeps its text, however it is escaped") {
  const Arguments convert = {"dpcxx", "compile-commands", "build"};
  write("build/compile_commands.json",
        ByteOrderMark + withCrlf(R"([{"directory": "/", "file": "a.cpp",
    "arguments": ["dpcxx", "-fsycl", "-DTEXT=\"\u00e9 \ud83d\ude00 $#\n\"", "a.cpp"]}])"));
  succeed(convert);
  CHECK_CONTAINS(read("compile_commands.json"), R"("-DTEXT=\"é 😀 $#\n\"")");
  write("build/compile_commands.json", "[\n{\"file\": \"a.cpp\"");
  CHECK_CONTAINS(fail(convert).err, "cannot read 'build/compile_commands.json': [2:");
}
