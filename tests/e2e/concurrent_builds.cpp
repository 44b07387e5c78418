// Many builds share one cache, 16 at a time and from empty. DPCXX_TEST_BUILDS is their number.
#include "tests/support/programs.hpp"
#include "tests/support/workspace.hpp"

#include <cstdlib>

using namespace dpcxx::test;

TEST_CASE_FIXTURE(Workspace, "builds that share a cache all give right programs") {
  const char *setting = std::getenv("DPCXX_TEST_BUILDS");
  const int builds = setting ? std::stoi(setting) : 8;
  write("a.cpp", programPrinting("VALUE"));
  // Neighbours race for one image, and each 50 builds for other headers. Now and then the cache is
  // emptied under them.
  install("build", R"sh(
[ $(($2 % 70)) = 69 ] && "$1" cache clear >/dev/null
[ $(($2 / 50 % 2)) = 1 ] && flag=-DNDEBUG
exec "$1" -fsycl -fsycl-targets=native_cpu -O2 $flag -DVALUE=$(($2 / 2)) a.cpp -o "app$2")sh");
  const Result all = succeed({"sh", "-c", "seq 0 $1 | xargs -P 16 -n 1 ./build \"$0\"",
                              buildPath("bin/dpcxx"), std::to_string(builds - 1)},
                             {{"DPCXX_CACHE_DIR", path("cache")}, {"DPCXX_CACHE", "all"}});
  CHECK(all.out + all.err == "");
  for (int index = 0; index < builds; ++index) {
    const std::string program = "app" + std::to_string(index);
    CHECK(succeed({"./" + program}, OnCpu).out == std::to_string(index / 2));
    CHECK((read(program) == read("app" + std::to_string(index / 2 * 2))));
  }
}
