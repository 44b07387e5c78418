// Whatever state the cache is in, a build succeeds and gives the bytes that it gives without one.
#include "tests/support/programs.hpp"
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;
namespace fs = std::filesystem;

namespace {

struct Cached : Workspace {
  Cached() { write("a.cpp", programPrinting("42")); }

  /// Returns what -v prints.
  std::string rebuild(const Environment &settings) const {
    const std::string log = succeed(build + Arguments{"-v"}, settings).err;
    CHECK((read("a.out") == read("reference")));
    CHECK_LACKS(log, "warning");
    return log;
  }

  std::vector<std::string> files() const {
    std::vector<std::string> paths;
    for (const auto &entry : fs::recursive_directory_iterator(path("cache")))
      if (entry.is_regular_file())
        paths.push_back(entry.path());
    return paths;
  }

  const Arguments build = {buildPath("bin/dpcxx"), "-fsycl", CpuOnly, "-O2", "a.cpp"};
  Environment environment = {{"DPCXX_CACHE_DIR", path("cache")}, {"DPCXX_CACHE", "all"}};
};

bool isAllReused(const std::string &log) {
  return contains(log, "header cache used") && occurrences(log, "header cache ") == 1 &&
         !contains(log, "\"cpu-backend\"");
}

} // namespace

TEST_CASE_FIXTURE(Cached, "a cache that is abandoned, full, read-only or damaged changes nothing") {
  succeed(build + Arguments{"-o", "reference"},
          {{"DPCXX_CACHE", "off"}, {"DPCXX_CACHE_DIR", path("cache")}});
  CHECK_FALSE(exists("cache"));

  // The build dies while it fills the cache and holds its locks.
  succeed(Arguments{"bash", "-c", R"("$@" & until [[ $(ls -A cache/headers) ]]; do sleep 0.02; done
                                     kill -KILL $!; wait)",
                    "bash"} +
              build,
          environment);
  rebuild(withFullDisk(path("cache"), environment));
  for (const std::string &file : files())
    CHECK_MESSAGE(fs::file_size(file) <= 1, file);

  CHECK_FALSE(isAllReused(rebuild(environment)));
  CHECK(isAllReused(rebuild(environment)));
  for (const auto &entry : fs::directory_iterator(path("cache")))
    if (entry.is_directory())
      CHECK(entry.status().permissions() == fs::perms::owner_all);
  CHECK(fs::status(path("cache")).permissions() == fs::perms::owner_all);

  succeed({"chmod", "-R", "a-w", "cache"});
  const Environment bound = withFullDisk(path("elsewhere"), environment);
  CHECK(isAllReused(rebuild(bound)));
  succeed({"chmod", "-R", "u+w", "cache"});

  // Entries are cut short or overwritten, and cannot be mended at first.
  size_t damaged = 0;
  for (const std::string &file : files())
    if (const std::string bytes = read(file); bytes.size() > 100)
      write(file, ++damaged % 2 ? bytes.substr(0, bytes.size() / 2)
                                : bytes.substr(0, 100) + std::string(bytes.size() - 100, 'x'));
  CHECK(damaged >= 3);
  succeed({"chmod", "-R", "a-w", "cache"});
  CHECK_FALSE(isAllReused(rebuild(bound)));
  succeed({"chmod", "-R", "u+w", "cache"});
}

TEST_CASE_FIXTURE(Cached, "a folder that others can write is not used") {
  write("a.cpp", "int main() {}");
  fs::create_directory(path("cache"));
  for (const fs::perms others : {fs::perms::group_write, fs::perms::others_write}) {
    fs::permissions(path("cache"), fs::perms::owner_all | others);
    const std::string log = succeed(build + Arguments{"-v"}, environment).err;
    CHECK_CONTAINS(log, "must be a folder that only you can write");
    CHECK_LACKS(log, "--cache-dir");
    CHECK(fs::is_empty(path("cache")));
  }
}

TEST_CASE_FIXTURE(Cached, "beyond its bound, the cache loses what was used longest ago") {
  write("a.cpp", "int main() {}");
  const Arguments oldestLast = {"cache/images/new", "cache/programs/newer", "cache/headers/old",
                                "cache/images/.dpcxx-left-by-a-killed-build"};
  auto time = fs::file_time_type::clock::now();
  for (const std::string &file : oldestLast) {
    write(file, std::string(400'000, 'x'));
    fs::last_write_time(path(file), time -= std::chrono::hours(1));
  }
  fs::permissions(path("cache"), fs::perms::owner_all);
  environment["DPCXX_CACHE_SIZE_MB"] = "1";
  succeed(build, environment);
  for (size_t index = 0; index < oldestLast.size(); ++index)
    CHECK(exists(oldestLast[index]) == (index < 2));
}
