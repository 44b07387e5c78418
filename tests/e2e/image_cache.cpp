#include "tests/support/programs.hpp"
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;

TEST_CASE_FIXTURE(Workspace,
                  "a relink builds only the images that changed, whatever state the cache is in") {
  const auto compile = [&](const std::string &name, const std::string &value) {
    write(name + ".cpp", "#include <sycl/sycl.hpp>\n" + kernelFunction(name, value));
    succeed({"dpcxx", "-fsycl", "-O2", "-c", name + ".cpp"});
  };
  compile("first", "10");
  compile("second", "1");
  write("main.cpp", "int first(), second();\nint main() { return first() + second(); }\n");
  succeed({"dpcxx", "-c", "main.cpp"});

  Environment environment = {{"DPCXX_CACHE_DIR", path("cache")}, {"DPCXX_CACHE", "all"}};
  const auto imagesBuilt = [&] {
    const std::string log =
        succeed({"dpcxx", "-fsycl", "-v", "main.o", "first.o", "second.o"}, environment).err;
    return occurrences(log, R"("--step" "spirv")") + occurrences(log, R"("--step" "cpu-backend")");
  };
  CHECK(imagesBuilt() == 4);
  CHECK(imagesBuilt() == 0);
  CHECK(run({"./a.out"}).status == 11);
  compile("first", "20");
  CHECK(imagesBuilt() == 2);
  CHECK(run({"./a.out"}).status == 21);
  const std::string program = read("a.out");

  for (const auto &entry : std::filesystem::directory_iterator(path("cache/images")))
    std::filesystem::resize_file(entry.path(), entry.file_size() - 1);
  CHECK(imagesBuilt() == 4);
  CHECK((read("a.out") == program));

  CHECK_CONTAINS(succeed({"dpcxx", "cache"}, environment).out, "images         6 files");
  CHECK_CONTAINS(succeed({"dpcxx", "cache", "clear"}, environment).out, "images         0 files");
  environment["DPCXX_CACHE_SIZE_MB"] = "0";
  std::filesystem::remove(path("cache/trimmed"));
  CHECK(imagesBuilt() == 4);
  CHECK(std::filesystem::is_empty(path("cache/images")));

  environment["DPCXX_CACHE_DIR"] = path("main.cpp/cannot be a folder");
  CHECK(imagesBuilt() == 4);
  CHECK((read("a.out") == program));
}
