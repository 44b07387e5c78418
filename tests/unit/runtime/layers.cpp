// The folders of runtime/src depend on each other in one direction.
#include "tests/support/workspace.hpp"

#include <fstream>
#include <regex>
#include <set>

using namespace dpcxx::test;
namespace fs = std::filesystem;

TEST_CASE("a folder of the runtime includes only those below it") {
  const std::map<std::string, std::set<std::string>> below = {
      {"api", {"graphs", "commands", "scheduler", "programs", "platform", "backends"}},
      {"interop", {"commands", "scheduler", "programs", "platform", "backends"}},
      {"graphs", {"commands", "scheduler", "programs", "platform", "backends"}},
      {"commands", {"scheduler", "programs", "platform", "backends"}},
      {"scheduler", {"platform", "backends"}},
      {"programs", {"platform", "backends"}},
      {"platform", {"backends"}},
      {"backends", {}}};
  const std::regex include(R"(#include "runtime/src/(\w+)/(\w+/)?.*)");
  const fs::path root = sourcePath("runtime/src");
  for (const auto &entry : fs::recursive_directory_iterator(root)) {
    const fs::path file = entry.path().lexically_relative(root);
    const std::string folder = *file.begin();
    std::ifstream text(entry.is_regular_file() ? entry.path() : "");
    std::smatch found;
    for (std::string line; std::getline(text, line);) {
      if (!std::regex_match(line, found, include))
        continue;
      INFO(file.string(), ": ", line);
      CHECK((found[1] == folder || below.at(folder).contains(found[1])));
      // What is in a back end's own folder is for that back end and its interop.
      CHECK((!found[2].matched || found[2] == std::next(file.begin())->string() + '/' ||
             (folder == "backends" && found[2] == "gpu/")));
    }
  }
}
