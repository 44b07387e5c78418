// With each cache, cold or warm, a source gives the object, diagnostics and depfile that it gives
// without. Most sources here leave out SYCL's headers, which makes them quick.
#include "tests/support/cache_comparison.hpp"

#include <random>

using namespace dpcxx::test;

namespace {

struct Case {
  std::string name, header, source;
  /// Part of what -v says once the cache is warm.
  std::string remark = AllCached;
  Arguments flags = {};
  int status = 0;
};

const std::string Header = "#include \"h.hpp\"\n", Sycl = "#include <sycl/sycl.hpp>\n";
const std::string Chain = "the real chain of includes";

void check(const std::vector<Case> &cases, const Arguments &common) {
  for (const Case &each : cases) {
    CAPTURE(each.name);
    const CacheComparison workspace;
    workspace.write("src/h.hpp", each.header);
    workspace.write("src/a.cpp", each.source);
    const Arguments flags = common + each.flags + Arguments{"src/a.cpp"};
    workspace.checkSame(flags, each.status);
    const std::string remarks = workspace.remarks(flags);
    CHECK_CONTAINS(remarks, each.remark);
  }
}

} // namespace

TEST_CASE("what a project's header leaves behind reaches the rest of the file") {
  check({{"counter", "int first = __COUNTER__;\n", Header + "int second = __COUNTER__;\n"},
         {"order of initialisation",
          "int next(); extern int seed;\nnamespace inner { int a = next(); }\nint b = next();\n"
          "static int lazy = seed + 1;\ninline int c = next();\nnamespace inner { int d = next(); "
          "}\n",
          Header + "int e = seed = next();\nint use() { return lazy; }\n"},
         {"file names",
          "#pragma once\nconst char *file = __FILE__;\n"
          "template <typename T> const char *later(const char *name = __builtin_FILE()) { return "
          "name; }\n"
          "template <typename T> const char *pretty() { return __PRETTY_FUNCTION__; }\n"
          "template <typename T> const char *both() { auto f = [] {}; later<T>(); return "
          "pretty<decltype(f)>(); }\n",
          Header + "#include \"../src/h.hpp\"\nconst char *name = both<int>();\n"},
         {"debug information",
          "namespace n { struct S { int x; }; int f(S s) { return s.x; } }\nusing namespace n;\n",
          Header + "int g() { return f({1}); }\n",
          AllCached,
          {"-O0", "-g"}},
         {"point of instantiation",
          "struct S {}; template <typename T> int pick(T, long) { return 1; }\n"
          "template <typename T> int call(T t) { return pick(t, 0); }\nint f() { return call(S()); "
          "}\n",
          Header + "int pick(S, int) { return 2; }\n", "instantiated anew"},
         {"landing pad of a call that cannot throw",
          "struct Guard { ~Guard(); };\ntemplate <typename T> void quiet() {}\n"
          "template <typename T> void guarded() { Guard guard; quiet<T>(); }\n"
          "inline void unused() { quiet<int>(); guarded<int>(); }\n",
          Header + "void f() { guarded<int>(); quiet<int>(); }\n",
          AllCached,
          {"-O0"}},
         {"exported function",
          "static int k() { return 4; }\nSYCL_EXTERNAL int f() { return k(); }\n",
          Header + "SYCL_EXTERNAL int g() { return 1; }\n"},
         {"unguarded header", "int NAME = 1;\n#undef NAME\n",
          "#define NAME a\n" + Header + "#define NAME b\n" + Header +
              "#ifdef NAME\n#error\n#endif\n"},
         {"conditionals",
          "int value = V;\n",
          "#if __has_include(\"no.hpp\")\n#error no\n#elif X\n#define V 1\n" + Header +
              "#endif\nint line = __LINE__;",
          AllCached,
          {"-DX"}},
         {"byte-order mark, CRLF and continued lines", "int value = V;\r\n",
          "\xef\xbb\xbf/* a */ #define V 1 \\\r\n + 2 /*\r\n*/\r\n#include \\\r\n \"h.hpp\" // "
          "b\r\nint line = __LINE__;\r\n"},
         {"forced include",
          "#pragma once\nint forced = 1;\n",
          "#include <stddef.h>\nint *p = &forced;\n",
          AllCached,
          {"-include", "src/h.hpp"}},
         {"closed pragmas",
          "#pragma pack(push, 1)\nstruct S { char a; int b; };\n#pragma pack(pop)\n"
          "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wunused\"\n"
          "template <typename T> void f() { T unused; }\n#pragma GCC diagnostic pop\n",
          Header + "int size = sizeof(S);\nvoid g() { f<int>(); int seen; }\n",
          AllCached,
          {"-Wall"}},
         {"lambdas of templates",
          "namespace n { template <int N, auto F = [] { return N; }> int get() { return F(); } "
          "}\nint one() { return n::get<1>(); }\n",
          Header + "int two() { return n::get<2>(); }\n",
          AllCached,
          {"-O0", "-std=c++20"}},
         {"friend as constructor",
          "void step(int);\nstruct S { [[gnu::constructor]] friend void a() { step(1); } "
          "};\n[[gnu::constructor]] void b() { step(2); }\n",
          Header},
         {"precompiled code",
          "inline int f() { return 1; }\n",
          Header + "int g() { return f(); }\n",
          AllCached,
          {"-O0", "-fpch-codegen"}},
         {"kept constant",
          "static const char id[] = \"1.0\";\n",
          Header,
          "generates code for all",
          {"-fkeep-static-consts"}},
         {"kept variable",
          "static int id = 1;\n",
          Header,
          "generates code for all",
          {"-fkeep-persistent-storage-variables"}},
         {"macro in two ways",
          "",
          Sycl + "#ifdef F\n#error\n#endif\n",
          "in two ways",
          {"-fsycl-host-only", "-UF", "-DF(x)=1", "-UF"}},
         {"open visibility", "#pragma GCC visibility push(hidden)\n",
          Header + "int hidden;\n#pragma GCC visibility pop\n", "still in force"},
         {"pushed macro", "#define M 1\n_Pragma(\"push_macro(\\\"M\\\")\")\n#undef M\n",
          Header + "#pragma pop_macro(\"M\")\nint m = M;\n", "still in force"},
         {"unknown effect", "#pragma \\\n redefine_extname f g\n",
          Header + "extern \"C\" int f() { return 1; }\n", "might outlast"},
         {"base file", "const char *base = __BASE_FILE__;\n", Header, "__BASE_FILE__ differs"},
         {"own line", "", "\n\n#if __LINE__ == 3\n#define L 1\n#endif\n" + Header + "int l = L;\n",
          "__LINE__ differs"},
         {"open namespace", "namespace n {\n", Header + "int x; }\n", "give the diagnostic"}},
        {"-O2"});
}

TEST_CASE("what a layer does to the declarations of an earlier one is not lost") {
  const std::string refused = "changes an earlier one's instance",
                    function = "template <typename T> T f(T t) { return t; }\nauto *p = f<int>;",
                    defaulted = "template <typename T> int f(int (*a)() = [] { return 1; }) "
                                "{ return a() + [] { return 2; }(); }\n";
  const struct {
    std::string first, second, rest, remark = AllCached;
  } cases[] = {
      {function, "template int f(int);", "", refused},
      {function, "extern template int f(int);", "", refused},
      {"template <typename T> T v = 3; int *p = &v<int>;", "template int v<int>;", "", refused},
      {"struct B { virtual void f(); }; template <typename> struct X : B {}; int n = "
       "sizeof(X<int>);",
       "template struct X<int>;", "", refused},
      {"template <typename> struct X { int f() { return 1; } }; X<int> x;",
       "template <> int X<int>::f() { return 2; }", "", refused},
      {"consteval int c(int i) { return i; } template <typename T> constexpr T f(T t) { return "
       "c(t); }"
       "using R = decltype(f(1));",
       "static_assert(f(1));", "int g() { return f(2); }", refused},
      {"template <typename T> struct X { T f() { return 1; } }; using Named = X<int>;",
       "template struct X<int>;", ""},
      {"template <typename T> struct X { static constexpr T a[] = {1, 2}; };\n"
       "static_assert(sizeof(X<int>));",
       "int at(int i) { return X<int>::a[i]; }", "int size = sizeof X<int>::a;"},
      {"template <typename T> struct X { T f(T *); };\n"
       "template <typename T> T X<T>::f(T *__restrict named) { return *named; }",
       "inline int u() { return X<int>().f(new int); }", "int g() { return u(); }"},
      {"struct S { int x; }; template <typename T> int f(T *p) { return p->x; }",
       "inline int u(S *s) { return f(s); }", "int g(S *s) { return u(s); }"},
      {defaulted, "auto early = f<int>();", "int f(long);", "instantiated anew"},
      {"template <typename T> struct X { static const double d; };\n"
       "template <typename T> const double X<T>::d = 1.5;",
       "auto *p = &X<int>::d;", "extern double y; double before = y; double y = X<int>::d * 2;",
       "initialised earlier"}};
  for (const auto &each : cases) {
    CAPTURE(each.second);
    const CacheComparison workspace;
    workspace.write("first.hpp", each.first + "\n");
    workspace.write("second.hpp", each.second + "\n");
    workspace.write("a.cpp", "#include \"first.hpp\"\n#include \"second.hpp\"\n" + each.rest);
    const Arguments flags = {"-fsycl-host-only", "-std=c++20", "-O0", "-g", "a.cpp"};
    workspace.checkSame(flags);
    CHECK_CONTAINS(workspace.remarks(flags), each.remark);
  }
}

TEST_CASE_FIXTURE(CacheComparison, "the lambdas of an instance keep their identity in any layer") {
  write("h.hpp", R"(#include <sycl/sycl.hpp>
template <typename T> void launch(sycl::queue &q, T *p) { q.single_task([=] { *p = 7; }).wait(); }
template <typename T> int digits(int (*a)() = [] { return 1; }) { return a() * 10 + [] { return 2; }(); }
inline int run(sycl::queue &q, int *p) { launch(q, p); return *p + digits<int>([] { return 0; }); }
)");
  // Only the host pass takes the instances from the cache.
  write("a.cpp", R"(#include "h.hpp"
int code;
#ifdef __SYCL_DEVICE_ONLY__
void launch(int);
#endif
int main() {
  sycl::queue q;
  return run(q, sycl::malloc_shared<int>(1, q)) + digits<int>();
})");
  for (const int build : {1, 2, 3}) {
    CAPTURE(build);
    const Result result = compile({"-O0", "a.cpp"}, "headers");
    REQUIRE_MESSAGE(result.status == 0, result.err);
    CHECK(run({"./a.out"}, OnCpu).status == 7 + 2 + 12);
  }
  CHECK_CONTAINS(remarks({"-O0", "a.cpp"}), AllCached);
}

TEST_CASE("diagnostics are the same wherever they arise") {
  check({{"in a template", "template <typename T> void f() { T unused; }\n",
          "\n" + Header + "void g() { f<int>(); }\n", Chain},
         {"with a note in a header", "[[deprecated]] void f();\n", Header + "void g() { f(); }\n"},
         {"at the end of the file",
          "class C { int used, unused; public: int f(); };\nstatic void never();\n",
          Header + "int C::f() { return used; }\n", Chain},
         {"in a macro among the includes", "",
          "\n#define BAD 1 / 0\n" + Header + "int f() { return BAD; }\n", Chain},
         {"in a macro of the command line",
          "",
          Header + "int f() { return BAD; }\n",
          Chain,
          {"-DBAD=1/0"}},
         {"in a comment", "", "/* /* */\n" + Header, "a comment"},
         {"none about a guard", "", Header + "#ifndef SIZE_X\n#define SIZE_Y 1\n#endif\n",
          "header cache"},
         {"about an option", "", Header, AllCached, {"-Wno-such-warning"}},
         {"unused macro", "", "#define IDLE\n" + Header, "-Wunused-macros", {"-Wunused-macros"}},
         {"error in the file", "void f();\n", Header + "void g() { h(); }\n", AllCached, {}, 1},
         {"error in a template",
          "template <typename T> void f() { T::no(); }\n",
          "\n" + Header + "void g() { f<int>(); }\n",
          Chain,
          {},
          1}},
        {"-Wall"});
}

TEST_CASE("a layer repeats its headers' warnings, or is refused") {
  const std::string unused = "inline void f() { int unused; }\n", refused = "give the diagnostic";
  const std::string twice = "/* a\r b */\r\n#define A\n\n#include \\\n \"h.hpp\"\n" + Header;
  check({{"before the file's", unused + "#warning next\nint end;\n", Header + "static int own;\n"},
         {"from two lines", "#warning again\n", twice, AllCached, {"-Wno-such-warning"}},
         {"with a note", "[[deprecated]] void f();\ninline void g() { f(); }\n", Header},
         {"after the last token", unused, Header + "#warning first\n", refused},
         {"as an error", unused + "int end;\n", Header, refused, {"-Werror"}, 1},
         {"with absolute paths",
          unused + "int end;\n",
          Header,
          refused,
          {"-fdiagnostics-absolute-paths"}},
         {"through the file's macro", "inline void f() { int NAME; }\nint end;\n",
          "\n#define NAME unused\n" + Header, refused},
         {"given once in a file", "void f(int *_Nonnull, int *);\nint end;\n", Header, refused}},
        {"-Wall"});
}

TEST_CASE_FIXTURE(CacheComparison, "repeated warnings have each file's chain, colours and width") {
  write("base.hpp", "#pragma once\nstruct S { void f() {}; };\n");
  write("other.hpp", "#pragma once\nstruct T { void g() {}; };\n");
  write("a.hpp", "#include \"base.hpp\"\nint a;\n");
  write("b.hpp", "\n\n#include \"base.hpp\"\nint b;\n");
  write("a.cpp", "#include \"a.hpp\"\n#include \"other.hpp\"\n");
  write("b.cpp", "\n#include \"b.hpp\"\n");
  checkSame({"-Wextra-semi", "a.cpp"});
  checkSame({"-Wextra-semi", "b.cpp"});
  for (const char *style : {"-fcolor-diagnostics", "-fmessage-length=30"})
    checkSame({"-Wextra-semi", style, "a.cpp"});
  CHECK_CONTAINS(remarks({"-Wextra-semi", "a.cpp"}), "used\n");
}

TEST_CASE_FIXTURE(CacheComparison, "a nested header's chain may ignore #line") {
  write("base.hpp", "#pragma once\nstruct S { void f() {}; };\n");
  write("a.hpp", "#include \"base.hpp\"\nint a;\n");
  write("b.hpp", "#line 50 \"/generated.hpp\"\n#include \"base.hpp\"\nint b;\n");
  write("a.cpp", "#include \"a.hpp\"\n");
  write("b.cpp", "#include \"b.hpp\"\n");
  for (const char *source : {"a.cpp", "b.cpp"})
    checkSame({"-Wextra-semi", "-Xclang", "-fno-diagnostics-use-presumed-location", source});
}

TEST_CASE_FIXTURE(CacheComparison, "files of diagnostics hold the headers' warnings") {
  write("h.hpp", "inline void f() { int unused; }\nint end;\n");
  write("a.cpp", Header);
  checkSame({"-Wall", "a.cpp"});
  checkSame({"-Wall", "a.cpp", "-Xclang", "-diagnostic-log-file", "-Xclang", "-"});
  const Arguments serialized = {"-Wall", "a.cpp", "--serialize-diagnostics", "a.dia"};
  outcome(serialized, "off");
  const std::string plain = read("a.dia");
  CHECK_CONTAINS(plain, "unused variable 'unused'");
  for (const int build : {1, 2, 3}) {
    CAPTURE(build);
    outcome(serialized, "headers");
    CHECK(bool(read("a.dia") == plain));
  }
}

TEST_CASE_FIXTURE(CacheComparison, "a header that is reached twice keeps its name and its kind") {
  write("real/name.hpp", "const char *NAME = __FILE__;\n");
  std::filesystem::create_directory_symlink("real", path("link"));
  write("a.cpp", "#define NAME a\n#include <real/name.hpp>\nint code;\n#undef NAME\n#define NAME "
                 "b\n#include <link/name.hpp>\n");
  checkSame({"-I" + path(""), "a.cpp"});

  write("config.hpp", "#pragma once\n");
  write("system/library.hpp", "#include <config.hpp>\n");
  write("a.cpp", "#include \"config.hpp\"\nint code;\n#include <library.hpp>\n");
  for (const char *cache : {"off", "headers", "headers"}) {
    REQUIRE(compile({"-I.", "-isystem", "system", "-MMD", "-c", "a.cpp"}, cache).status == 0);
    CHECK_CONTAINS(read("a.d"), "config.hpp");
  }
}

TEST_CASE_FIXTURE(CacheComparison,
                  "the lambdas of a namespace stay apart, wherever they are written") {
  write("h.hpp", R"(#include <sycl/sycl.hpp>
template <typename T> constexpr int valueOf(T) { return T::Value; }
#define LAMBDA(N) [] { struct Local { enum { Value = N }; }; return valueOf(Local()); }
namespace n { constexpr auto a = LAMBDA(1); }
namespace n { constexpr auto b = LAMBDA(2); }
constexpr auto c = LAMBDA(3);
)");
  write("a.cpp", R"(#include "h.hpp"
constexpr auto d = LAMBDA(4);
extern "C++" { constexpr auto e = LAMBDA(5); }
int all() { return n::a() * 10000 + n::b() * 1000 + c() * 100 + d() * 10 + e(); }
int main() {
  sycl::queue q;
  int *p = sycl::malloc_shared<int>(1, q);
  q.single_task([=] { *p = all(); }).wait();
  std::cout << all() << ' ' << *p;
})");
  for (const char *cache : {"off", "headers", "headers"}) {
    REQUIRE(compile({"-O0", "a.cpp"}, cache).status == 0);
    CHECK(run({"./a.out"}, OnCpu).out == "12345 12345");
  }
}

TEST_CASE("nothing that precedes SYCL's headers is moved past them") {
  check({{"overload", "struct Dual { operator double() const; };\nDual sqrt(Dual);\n",
          Header + Sycl + "auto size = sizeof std::sqrt(Dual());\n"},
         {"part of a header", "", "#include <stdio.h>\n#ifdef offsetof\n#error\n#endif\n" + Sycl}},
        {"-fsycl-host-only"});
}

TEST_CASE_FIXTURE(CacheComparison, "generated preambles give the same objects and programs") {
  write("include/context.hpp", "#pragma once\n#include <vector>\n#include <CL/sycl.hpp>\n");
  write("include/guarded.hpp",
        "#ifndef GUARDED_HPP\n#define GUARDED_HPP\n#include <stdio.h>\n"
        "#include \"context.hpp\"\nstatic int order = std::rand();\n#endif\n");
  write("include/kernels.hpp", R"(#pragma once
#include "guarded.hpp"
static sycl::ext::oneapi::experimental::device_global<int> total;
constexpr sycl::specialization_id<int> unusedConstant(3);
SYCL_EXTERNAL int exported() { return total; }
template <int N> void add(sycl::queue &q, int *p) {
  q.parallel_for(sycl::nd_range<1>(1, 1), [=](auto) [[sycl::reqd_work_group_size(N)]] { *p += N; });
}
inline auto clear = [] { total = 0; };
)" + kernelFunction("inHeader", "exported() + 1"));
  const std::string lines[] = {
      "#include <map>\n",         "#include <cstdio>\n",
      "#include \"string.h\"\n",  "#include <context.hpp>\n",
      "#include <guarded.hpp>\n", "// A comment\n#define BLOCK_OF_WORK 4\n",
      "#include <unistd.h>\n",    "#ifdef __SYCL_DEVICE_ONLY__\n#include <array>\n#endif\n"};
  const Arguments options[] = {
      {"-O2"}, {"-O2", "-Wall", "-DSCALE=2"}, {"-O2", "-fsanitize=undefined"}};
  for (unsigned seed = 1; seed <= 4; ++seed) {
    std::mt19937 random(seed);
    std::string source;
    for (int count = 0; count < 3; ++count)
      source += lines[random() % std::size(lines)];
    source += "#include <kernels.hpp>\n" + kernelFunction("inFile", std::to_string(seed)) +
              "int main() { int unused; sycl::queue q; q.single_task(clear).wait();\n"
              "  add<1>(q, sycl::malloc_shared<int>(1, q)); q.wait();\n"
              "  return 10 * inHeader() + inFile(); }\n";
    CAPTURE(source);
    write("a.cpp", source);
    const Arguments flags = options[seed % std::size(options)] + Arguments{"-Iinclude", "a.cpp"};
    checkSame(flags);
    CHECK(remarks(flags) == AllCached);
    if (flags[1].starts_with("-fsanitize"))
      continue;
    REQUIRE(compile({"a.o", "-o", "plain"}, "off").status == 0);
    CHECK(run({"./plain"}, OnCpu).status == 10 + seed);
    for (const char *images : {"cold", "warm"}) {
      REQUIRE(compile({"a.o", "-o", images}, "all").status == 0);
      CHECK(bool(read(images) == read("plain")));
    }
  }
}

TEST_CASE_FIXTURE(CacheComparison, "host code is reused only where nothing else could tell") {
  const auto isReused = [&](const Arguments &flags) {
    const Result result = compile(flags + Arguments{"-v", "-c", "a.cpp"}, "all");
    CHECK_MESSAGE(result.status == 0, result.err);
    return contains(result.err, "host code taken from the cache");
  };
  // No earlier run has left this file's code in the shared cache.
  const std::string program = programPrinting("1", "const char *unique = \"" + path() + "\";");
  write("a.cpp", program);
  for (const Arguments &flags : {Arguments{"-O2"}, {"-O0", "-g", "-fPIC", "-ffunction-sections"}}) {
    CHECK_FALSE(isReused(flags));
    CHECK(isReused(flags));
    const std::string reused = read("a.o");
    CHECK(compile(flags + Arguments{"-c", "a.cpp"}, "headers").status == 0);
    CHECK((read("a.o") == reused));
  }

  CHECK(compile({"-O1", "-c", "a.cpp"}, "all").status == 0);
  CHECK(isReused({"-O1", "-fcolor-diagnostics"}));

  // A side file, a warning of the back end, and a file that only the assembler reads.
  const auto checkNeverReused = [&](const Arguments &flags) {
    isReused(flags);
    CHECK_FALSE(isReused(flags));
  };
  checkNeverReused({"-fstack-usage"});
  write("a.cpp", program + R"(asm(".warning \"careful\"");)");
  checkNeverReused({});
  write("data", "bytes");
  write("a.cpp", program + R"(asm(".pushsection .rodata; .incbin \"data\"; .popsection");)");
  checkNeverReused({});
}
