// The jobserver protocol, with the test in the part of make.
#include "driver/run/job_slots.hpp"

#include "tests/support/workspace.hpp"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace dpcxx;

namespace {

/// A pipe that holds the tokens "ab".
struct Pool {
  explicit Pool(const std::string &namedPipe = "") {
    int ends[2];
    if (namedPipe.empty()) {
      REQUIRE(pipe2(ends, O_NONBLOCK) == 0);
    } else {
      REQUIRE(mkfifo(namedPipe.c_str(), 0600) == 0);
      ends[0] = open(namedPipe.c_str(), O_RDONLY | O_NONBLOCK);
      ends[1] = open(namedPipe.c_str(), O_WRONLY);
    }
    readEnd = Descriptor(ends[0]);
    writeEnd = Descriptor(ends[1]);
    REQUIRE(write(ends[1], "ab", 2) == 2);
  }

  std::string drain() const {
    std::string tokens(8, '\0');
    tokens.resize(std::max<ssize_t>(read(readEnd.get(), tokens.data(), tokens.size()), 0));
    std::ranges::sort(tokens);
    return tokens;
  }

  Descriptor readEnd, writeEnd;
};

std::string optionFor(const Descriptor &readEnd, const Descriptor &writeEnd) {
  return " --jobserver-auth=" + std::to_string(readEnd.get()) + "," +
         std::to_string(writeEnd.get());
}

unsigned acquireAll(JobSlots &slots) {
  unsigned count = 0;
  while (slots.tryAcquire())
    ++count;
  return count;
}

void checkServes(const Pool &pool, const std::string &flags) {
  setenv("MAKEFLAGS", flags.c_str(), 1);
  {
    JobSlots slots(8);
    CHECK(acquireAll(slots) == 3);
    CHECK(pool.drain() == "");
  }
  CHECK(pool.drain() == "ab");
}

void checkLeftAlone(const Pool &pool, const std::string &flags) {
  setenv("MAKEFLAGS", flags.c_str(), 1);
  JobSlots slots(8);
  CHECK(acquireAll(slots) >= 1);
  CHECK(pool.drain() == "ab");
}

} // namespace

TEST_CASE("each step but the first takes a token, and the same tokens go back") {
  const Pool pool;
  checkServes(pool, "k -j3 --jobserver-auth=-2,-2" + optionFor(pool.readEnd, pool.writeEnd));
}

TEST_CASE_FIXTURE(test::Workspace, "a named pipe may have spaces and commas in its path") {
  const Pool pool(path("a b,c"));
  checkServes(pool,
              " -j3 --jobserver-auth=fifo:" + path("a\\ b,c") + " -- X=y\\ --jobserver-auth=0,1");
}

TEST_CASE("a jobserver that a later option withdraws is left alone") {
  const Pool pool;
  checkLeftAlone(pool, optionFor(pool.readEnd, pool.writeEnd) + " --jobserver-auth=-2,-2");
}

TEST_CASE("where make hides its jobserver, commands share the machine's slots") {
  setenv("MAKEFLAGS", " -j8 --jobserver-auth=-2,-2", 1);
  JobSlots first(10'000), second(10'000);
  const unsigned taken = acquireAll(first);
  CHECK(taken <= std::thread::hardware_concurrency() + 1);
  // Other builds on this machine may hold some of the slots, or give them up.
  CHECK(taken + acquireAll(second) <= std::thread::hardware_concurrency() + 3);
}

TEST_CASE("other pipes under the numbers of a closed jobserver are left alone") {
  const Pool one, other;
  checkLeftAlone(one, optionFor(one.readEnd, other.writeEnd));
}
