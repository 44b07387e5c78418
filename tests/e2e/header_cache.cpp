// What the header cache serves, shares and notices. tests/e2e/cache_equivalence.cpp compares
// results.
#include "tests/support/cache_comparison.hpp"

using namespace dpcxx::test;
namespace fs = std::filesystem;

namespace {

struct Project : CacheComparison {
  /// Checks a source in the host pass alone, and returns what -v says of the cache.
  std::string check(const std::string &source, const Arguments &flags = {}) const {
    write("a.cpp", source);
    fs::remove(path("a.o"));
    const std::string said = remarks(flags + Arguments{"-fsycl-host-only", "a.cpp"});
    return exists("a.o") ? said : "the build failed";
  }

  void warm(const std::string &source, const Arguments &flags = {}) const {
    for (int build = 0; build < 3; ++build)
      check(source, flags);
    CHECK(check(source, flags) == AllCached);
  }
};

const std::string Sycl = "#include <sycl/sycl.hpp>\n";
const std::string Filled = "header cache filled and used\n", Waits = "when they come again";

} // namespace

TEST_CASE_FIXTURE(Project, "projects share SYCL's headers unless a macro or folder reaches them") {
  check(Sycl, {"-DFIRST=1", "-ffile-prefix-map=/one/checkout=."});
  write("other/unrelated.h", "");
  CHECK(check("#ifdef FIRST\n#error\n#endif\n#include <vector>\n#include \"stdio.h\"\n" + Sycl +
                  "static_assert(SECOND);",
              {"-DSECOND=1", "-Iother", "-isystem", "other", "-Wextra", "-g",
               "-ffile-prefix-map=/another=."}) == AllCached);

  // A project's header is followed on its first sight.
  write("context.hpp",
        "#ifndef CONTEXT\n#define CONTEXT\n#include <CL/sycl.hpp>\nint x;\n#endif\n");
  CHECK(check("#include \"context.hpp\"\n").starts_with("header cache used, but"));

  // Nor does it matter which one leads to the same system headers.
  write("posix.hpp", "#include <unistd.h>\n#include <cstdio>\n" + Sycl);
  warm("#include \"posix.hpp\"\n");
  CHECK(check("#include <unistd.h>\n#include \"cstdio\"\n" + Sycl) == AllCached);

  CHECK(check(Sycl + "static_assert(sizeof(sycl::vec<int, 2>::aliased));",
              {"-Delement_type=ALIAS", "-DALIAS=aliased"})
            .ends_with(" used\n"));
  CHECK_CONTAINS(check("#define NDEBUG\n" + Sycl + "void f() { assert(no_such_name); }"),
                 "not used: the macro 'NDEBUG' is set before");
  CHECK_CONTAINS(check("#define ALIAS M_PI\n#if defined(X) || EOF\n#error\n#endif\n" + Sycl),
                 "not used: the macro 'EOF' is tested before");
  CHECK_CONTAINS(
      check("#pragma \\\n pack(1)\n" + Sycl + "static_assert(sizeof(std::pair<char, int>) == 5);"),
      "not used: a pragma comes before any <sycl/sycl.hpp> (a.cpp:1)");
  write("shadow/cfloat", "#include_next <cfloat>\n#define SHADOWED 1\n");
  CHECK_CONTAINS(check(Sycl + "static_assert(SHADOWED);", {"-Ishadow"}),
                 "not used: 'shadow/cfloat' hides <cfloat>");
}

TEST_CASE_FIXTURE(Project,
                  "files that begin alike share layers, and an edit keeps the earlier ones") {
  write("early.hpp", "constexpr int Early = 1;\n");
  write("late.hpp", "constexpr int Late = 1;\n");
  const std::string both = "#include \"early.hpp\"\n#include \"late.hpp\"\n";
  CHECK_CONTAINS(check(both),
                 "not used: code comes before any <sycl/sycl.hpp> (./early.hpp:1), and new");
  CHECK(check("// Another file\n" + both + "int other;") == Filled);
  CHECK(check("#include \"early.hpp\"\nint Late;") == AllCached);

  // Neither the size nor the time shows these edits, and no build precompiles them in vain.
  for (const std::string value : {"2", "3"}) {
    const auto time = fs::last_write_time(path("late.hpp"));
    write("late.hpp", "constexpr int Late = " + value + ";\n");
    fs::last_write_time(path("late.hpp"), time);
    CHECK_CONTAINS(check(both + "static_assert(Late == " + value + ");"), "used, but not for all");
  }
  CHECK(check(both + "static_assert(Late == 3);") == Filled);
  write("late.hpp", read("late.hpp"));
  CHECK(check(both) == AllCached);
}

TEST_CASE_FIXTURE(Project, "a layer is left when the search for a header would end elsewhere") {
  const Arguments folders = {"-Ifirst", "-Isecond"};
  write("second/value.hpp",
        "#if __has_include(<extra.hpp>)\n#define V 2\n#else\n#define V 1\n#endif\n");
  const std::string source = "#include \"value.hpp\"\nstatic_assert(V == ";
  warm(source + "1);", folders);
  write("second/extra.hpp", "");
  warm(source + "2);", folders);
  write("first/value.hpp", "#define V 3\n");
  warm(source + "3);", folders);

  write("elsewhere/value.hpp", "#define V 4\n");
  write("elsewhere/a.cpp", source + "4);");
  for (int build = 0; build < 2; ++build)
    CHECK(compile(folders + Arguments{"-fsycl-host-only", "-c", "elsewhere/a.cpp"}, "headers")
              .status == 0);

  // Two files of the same bytes become one.
  for (const char *name : {"one.hpp", "two.hpp"})
    write(name, "#pragma once\nstatic_assert(__COUNTER__ >= 0);\n");
  const std::string twins = "#include \"both.hpp\"\nstatic_assert(__COUNTER__ == ";
  write("both.hpp", "#include \"one.hpp\"\n#include \"two.hpp\"\n");
  warm(twins + "2);");
  fs::remove(path("two.hpp"));
  fs::create_symlink("one.hpp", path("two.hpp"));
  CHECK_CONTAINS(check(twins + "1);"), Waits);
}

TEST_CASE_FIXTURE(Project, "unsaved text counts in place of the file's") {
  write("value.hpp", "#define V 1\n");
  const std::string source = "#include \"value.hpp\"\nstatic_assert(V == ";
  warm(source + "1);");
  write("unsaved", "#define V 2\n");
  CHECK_CONTAINS(check(source + "2);", {"-Xclang", "-remap-file", "-Xclang", "value.hpp;unsaved"}),
                 "unsaved changes");
  write("unsaved", source + "1);");
  CHECK(check("#error", {"-Xclang", "-remap-file", "-Xclang", "a.cpp;unsaved"}) == AllCached);
}

TEST_CASE_FIXTURE(Project, "of the builds that need a layer at once, one makes it") {
  write("a.cpp", Sycl);
  const std::string together =
      succeed({"sh", "-c",
               "for i in 1 2 3; do \"$0\" -fsycl -fsycl-host-only -fsyntax-only "
               "-v a.cpp 2>log$i & done; wait; cat log1 log2 log3",
               buildPath("bin/dpcxx")},
              {{"DPCXX_CACHE", "headers"}, {"DPCXX_CACHE_DIR", path("cache")}})
          .out;
  // There are two layers, and either may be another build's.
  CHECK_MESSAGE(occurrences(together, Filled) <= 2, together);
  CHECK(occurrences(together, Filled) + occurrences(together, AllCached) == 3);
}

TEST_CASE_FIXTURE(Project, "an upgrade of the toolchain's headers is noticed") {
  for (const std::string version : {"1", "2"}) {
    write("system/sycl/sycl.hpp", "#pragma once\nconstexpr int Version = " + version + ";\n");
    write("a.cpp", Sycl + "static_assert(Version == " + version + ");");
    CHECK_CONTAINS(
        succeed({"dpcxx", "--step", "compile", "--side=host", "--verbose", "--cache-dir=cache",
                 "--", "-internal-isystem", path("system"), "a.cpp"})
            .err,
        Filled);
  }
}

TEST_CASE_FIXTURE(Project, "the time report says why the cache was not used") {
  write("a.cpp", "#define NDEBUG\n" + Sycl);
  const Arguments flags = {"-fsycl-host-only", "-c", "-ftime-report", "a.cpp"};
  CHECK_CONTAINS(compile(flags, "headers").err, "not used: the macro 'NDEBUG' is set before");
  CHECK_CONTAINS(compile(flags, "off").err, "cache not used: DPCXX_CACHE is off");
}

TEST_CASE_FIXTURE(Project, "files share a header that each reaches through one of its own") {
  write("common.hpp", "#pragma once\nconstexpr int Common = 1;\n");
  const auto through = [&](const std::string &name) {
    write(name + ".hpp", "#ifndef " + name + "\n#define " + name +
                             "\n#include \"common.hpp\"\nint x = Common;\n#endif\n");
    return check("#include \"" + name + ".hpp\"\n");
  };
  CHECK(through("A").starts_with("header cache not used"));
  CHECK(through("B").starts_with("header cache filled and used, but"));
  // Its template instances follow.
  CHECK(through("C").starts_with("header cache filled and used, but"));
  CHECK(through("D").starts_with("header cache used, but"));
  CHECK(through("C") == Filled);
  CHECK(through("C") == AllCached);

  // An edit to the outer header keeps the inner one.
  write("C.hpp", read("C.hpp") + "int y;\n");
  CHECK(check("#include \"C.hpp\"\nint z = y;").starts_with("header cache used, but"));
}

TEST_CASE_FIXTURE(CacheComparison, "a guard that skips a header on the way counts as tested") {
  write("once.hpp", "#ifndef ONCE\n#define ONCE\nint once;\n#endif\n");
  write("inner.hpp", "#pragma once\nint inner;\n#undef ONCE\n");
  write("outer.hpp", "#include \"once.hpp\"\n#include \"inner.hpp\"\n");
  write("a.cpp", "#include \"once.hpp\"\n#include \"outer.hpp\"\n#ifdef ONCE\n#error\n#endif\n");
  checkSame({"-fsycl-host-only", "a.cpp"});
  CHECK(remarks({"-fsycl-host-only", "a.cpp"}) == AllCached);
}

TEST_CASE_FIXTURE(Project, "a header stays in its place if the directives before it matter") {
  const std::string guarded = "#pragma once\nstruct First;\n", inner = "#include \"inner.hpp\"\n";
  const struct {
    std::string outer, inner, assertion;
  } cases[] = {{"#define A 2\n" + inner, guarded + "#ifdef A\nenum { V = A };\n#endif\n", "V == 2"},
               {"#ifndef B\n#define V 3\n#endif\n" + inner, guarded + "#define B\n", "V == 3"},
               {"#pragma once\n" + inner + "enum { V = W };\n",
                guarded + "#if 1\n#include \"outer.hpp\"\n#endif\nenum { W = 4 };\n", "V == 4"},
               {"#pragma once\n" + inner + "enum { V = __COUNTER__ };\n",
                guarded + "#include \"outer.hpp\"\nenum { W = __COUNTER__ };\n", "V == 1"},
               {inner, "static_assert(__COUNTER__ >= 0);\n", "__COUNTER__ == 1"},
               {"#pragma pack(push, 1)\n" + inner + "#pragma pack(pop)\n",
                guarded + "struct S { char c; int i; };\n", "sizeof(S) == 5"},
               {"#define USE banned\n" + inner, guarded + "#pragma GCC poison banned\n", "true"}};
  for (const auto &each : cases) {
    CAPTURE(each.outer);
    write("outer.hpp", each.outer);
    write("inner.hpp", each.inner);
    write("a.cpp", "#include \"outer.hpp\"\nstatic_assert(" + each.assertion + ");\n");
    checkSame({"-fsycl-host-only", "a.cpp"});
  }
}

TEST_CASE_FIXTURE(Project,
                  "the headers' template instances are kept unless later code could tell") {
  write("uses.hpp", R"(
    struct Base {}; struct Old : Base {}; struct Late;
    inline int pick(Base) { return 1; }
    inline int operator+(Base, int) { return 1; }
    int fill(Old, int);
    inline int fill(Base) { return 1; }
    extern const int Limit;
    template <typename T> struct Trait { static constexpr int value = 1; };
    template <typename T> constexpr int Weight = 1;
    template <typename T> int size(char (*)[sizeof(T)]) { return 2; }
    template <typename T> int size(...) { return 1; }
    template <typename T> int helper(T) { return 3; }
    template <typename T, typename L> int all(T x) {
      return pick(x) + (x + 1) + fill(x) + Trait<T *>::value + Weight<T *> + size<L>(0) + helper(x) +
             Limit;
    }
    inline int total() { return all<Old, Late>({}); }
  )");
  const auto saidOf = [&](const std::string &later) {
    CAPTURE(later);
    write("a.cpp", "#include \"uses.hpp\"\n" + later + "\nint main() { return total(); }\n");
    // Another path, since a file that could not use the instances is remembered.
    const std::string name = std::to_string(std::hash<std::string>()(later)) + ".cpp";
    fs::rename(path("a.cpp"), path(name));
    const Arguments flags = {"-fsycl-host-only", "-O0", name};
    const std::vector<std::string> plain = outcome(flags, "off");
    CHECK(bool(outcome(flags, "headers") == plain));
    return remarks(flags);
  };
  saidOf("");
  for (const std::string harmless :
       {"namespace mine { int pick(Old); int operator+(Old, int); }",
        "int fill(Old, int) { return 2; }",
        "struct New { friend int pick(New); }; template <> struct Trait<New *> {};",
        "template <typename> struct Box; template <typename T> struct Trait<Box<T>> {};"})
    CHECK_MESSAGE(saidOf(harmless) == AllCached, harmless);
  for (const std::string reaching :
       {"int pick(Old);", "inline namespace v2 { int pick(Old); }", "int operator+(Old, int);",
        "namespace mine { int pick(Old); } using mine::pick;", "int fill(Old, int = 0);",
        "struct Late {};", "const int Limit = 4;",
        "template <typename T> struct Trait<T *> { static constexpr int value = 2; };",
        "template <> constexpr int Weight<Old *> = 2;", "template <> int helper(Old) { return 4; }",
        "extern template int helper(Old);"})
    CHECK_MESSAGE(contains(saidOf(reaching), "instantiated anew"), reaching);
}
