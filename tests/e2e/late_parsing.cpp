// The standard library's templates are parsed only when needed, and that changes no result.
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;

namespace {

/// A header that dpcxx takes for part of the standard library.
struct Library : Workspace {
  Library() {
    write("include/c++/library", R"(#pragma once
int printf(const char *, ...) asm("printf");
inline int pick(long) { return 1; }
template <typename T> int picked(T) { return pick(0); }
template <typename T> int padded(T) { struct Pair { char a; int b; }; return sizeof(Pair); }
typedef int number;
template <typename T> int sized(T) { return sizeof(number); }
template <typename T> void unused(T) { neverDeclared(); }
)");
  }

  std::string outputOf(const std::string &code, const std::string &expression) const {
    write("a.cpp",
          "#include <library>\n" + code + "\nint main() { printf(\"%d\", " + expression + "); }\n");
    succeed({"dpcxx", "-fsycl", "-fsycl-targets=native_cpu", "-w", "-isystem", path("include/c++"),
             "a.cpp"});
    return succeed({"./a.out"}).out;
  }

  void dropUnusedTemplate() const {
    const std::string text = read("include/c++/library");
    write("include/c++/library", text.substr(0, text.rfind("template")));
  }
};

} // namespace

TEST_CASE_FIXTURE(Library, "a template that nothing uses is never parsed") {
  CHECK(outputOf("", "picked(0)") == "1");
}

TEST_CASE_FIXTURE(Library, "what follows a header does not reach into its templates") {
  dropUnusedTemplate();
  CHECK(outputOf("int pick(int) { return 2; }", "picked(0)") == "1");
  CHECK(outputOf("#pragma pack(1)", "padded(0)") == "8");
  CHECK(outputOf("namespace own { typedef char number; } using namespace own;", "sized(0)") == "4");
}
