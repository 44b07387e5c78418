// Results depend on the sources and flags alone. tests/e2e/cache_faults.cpp varies the cache.
#include "tests/support/programs.hpp"
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;

TEST_CASE_FIXTURE(Workspace,
                  "two checkouts, job counts and temporary folders give the same bytes") {
  const Arguments variants[] = {
      {allTargets(), "-O2", "-g", "-fsycl-device-code-split=per_kernel"},
      {allTargets(), "-O0", "-g", "-fuse-ld=bfd", "-fno-sycl-rdc"},
      {"-O2", "-flto=thin", "--offload-compress", "-fno-sycl-use-spirv-backend-for-spirv-gen"}};
  for (const Arguments &flags : variants) {
    CAPTURE(flags.back());
    for (const std::string checkout : {"one", "and the other"}) {
      write(checkout + "/include/first.hpp",
            "namespace {\n" + kernelFunction("first", "(assert(result), 2)") + "}\n");
      write(checkout + "/a.cpp", programPrinting("40", "#include <first.hpp>\nint two = first();"));
      write(checkout + "/b.cpp", "SYCL_EXTERNAL const char *file() { return __FILE__; }\n");
      write(checkout + "/tmp/keep", "");
      const Arguments command = Arguments{"env",
                                          "-C",
                                          checkout,
                                          buildPath("bin/dpcxx"),
                                          "-fsycl",
                                          checkout == "one" ? "-j1" : "-j4",
                                          "-ffile-prefix-map=" + path(checkout) + "=.",
                                          "-I" + path(checkout + "/include")} +
                                flags;
      const Environment environment = {{"TMPDIR", path(checkout + "/tmp")},
                                       {"DPCXX_CACHE", "headers"}};
      succeed(command + Arguments{"-c", path(checkout + "/a.cpp")}, environment);
      succeed(command + Arguments{path(checkout + "/a.o"), path(checkout + "/b.cpp")}, environment);
    }
    for (const std::string file : {"a.o", "a.out"})
      CHECK_MESSAGE((read("one/" + file) == read("and the other/" + file)), file);
  }
}
