// Builds one source without the caches and then with them, and requires the same results.
#pragma once

#include "tests/support/programs.hpp"
#include "tests/support/workspace.hpp"

#include <sstream>

namespace dpcxx::test {

struct CacheComparison : Workspace {
  /// Filling the library's layers is the costly part, so the tests share their usual cache.
  Result compile(const Arguments &flags, const std::string &cache) const {
    return run(Arguments{"dpcxx", "-fsycl", CpuOnly} + flags, {{"DPCXX_CACHE", cache}});
  }

  /// All that a build of a.o shows.
  std::vector<std::string> outcome(const Arguments &flags, const std::string &cache) const {
    std::filesystem::remove(path("a.o"));
    std::filesystem::remove(path("a.d"));
    const Result result = compile(flags + Arguments{"-c", "-MD", "-o", "a.o"}, cache);
    return {std::to_string(result.status), result.err, exists("a.d") ? read("a.d") : "",
            exists("a.o") ? read("a.o") : ""};
  }

  /// Layers are seen in one build, precompiled in the next and reused after that.
  void checkSame(const Arguments &flags, int status = 0) const {
    const std::vector<std::string> plain = outcome(flags, "off");
    CHECK_MESSAGE(plain[0] == std::to_string(status), plain[1]);
    for (const int build : {1, 2, 3}) {
      CAPTURE(build);
      const std::vector<std::string> cached = outcome(flags, "headers");
      CHECK(cached[0] == plain[0]);
      CHECK(cached[1] == plain[1]);
      CHECK_MESSAGE(bool(cached[2] == plain[2]), "the depfiles differ");
      CHECK_MESSAGE(bool(cached[3] == plain[3]), "the objects differ");
    }
  }

  /// What -v says of the cache in one more build, on one line for each different answer.
  std::string remarks(const Arguments &flags) const {
    std::istringstream log(compile(flags + Arguments{"-v", "-c", "-o", "a.o"}, "headers").err);
    std::string found;
    for (std::string line; std::getline(log, line);)
      if (const size_t at = line.find("remark: header cache"); at != std::string::npos)
        found += line.substr(line.find("header cache", at)) + "\n";
    return found;
  }
};

inline const std::string AllCached = "header cache used\n";

} // namespace dpcxx::test
