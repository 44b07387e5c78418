// doctest cannot skip a case that has begun. So such a case throws, and a listener tells the
// failures that follow from that from real ones.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include "tests/support/skip.hpp"

#include <atomic>
#include <stdexcept>

namespace {

/// Tests assert on any thread.
std::atomic<bool> isSkipping = false, hasSkipped = false, hasFailed = false;

struct Listener : doctest::IReporter {
  explicit Listener(const doctest::ContextOptions &) {}

  void test_case_start(const doctest::TestCaseData &) override { isSkipping = false; }
  void test_case_reenter(const doctest::TestCaseData &) override { isSkipping = false; }
  void test_case_exception(const doctest::TestCaseException &) override { note(true); }
  void log_assert(const doctest::AssertData &assertion) override { note(assertion.m_failed); }
  void log_message(const doctest::MessageData &message) override {
    note(!(message.m_severity & doctest::assertType::is_warn));
  }
  static void note(bool isFailure) {
    if (isFailure && !isSkipping)
      hasFailed = true;
  }

  void report_query(const doctest::QueryData &) override {}
  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats &) override {}
  void test_case_end(const doctest::CurrentTestCaseStats &) override {}
  void subcase_start(const doctest::SubcaseSignature &) override {}
  void subcase_end() override {}
  void test_case_skipped(const doctest::TestCaseData &) override {}
};

REGISTER_LISTENER("skips", 0, Listener);

} // namespace

void dpcxx::test::skipCase(const std::string &missing) {
  isSkipping = hasSkipped = true;
  throw std::runtime_error("skipped for want of " + missing);
}

int main(int argc, char **argv) {
  constexpr int SkipStatus = 77;
  const int status = doctest::Context(argc, argv).run();
  return hasSkipped && !hasFailed ? SkipStatus : status;
}
