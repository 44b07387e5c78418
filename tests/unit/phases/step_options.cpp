// A step's command, edges and parser all follow from one list of fields.
#include "phases/graph/plan.hpp"
#include "phases/steps/command_writer.hpp"
#include "phases/steps/link_steps.hpp"
#include "phases/steps/options_parser.hpp"
#include "phases/steps/source_steps.hpp"

#include <doctest/doctest.h>

using namespace dpcxx;

static_assert(!std::is_constructible_v<File<type::Ir>, FileId>, "only a plan makes a file");
static_assert(!std::is_default_constructible_v<File<type::Ir>>);
static_assert(!std::is_constructible_v<File<type::Ir>, File<type::Object>>);
static_assert(!std::is_constructible_v<File<type::Ir>, AnyFile>);

template <template <template <const FileType &> class> class Step>
static llvm::Expected<Step<Path>> parse(const Plan &plan, const Step<File> &step) {
  const Arguments words = commandOf(step).resolve([&](FileId id) { return plan.files[id].name; });
  CHECK(words.front() == Step<File>::Name);
  return parseOptions<Step<Path>>(llvm::ArrayRef(words).drop_front());
}

TEST_CASE("a step reads the options that were planned, whatever their text") {
  Plan plan("dpcxx", "host");
  const std::string odd = "--a=b, \"c\"\n";
  const step::Package<File> planned{
      .sourceName = odd,
      .hostKernels = plan.file<type::KernelTable>("host"),
      .units = {{"one", "", plan.file<type::Ir>("a"), plan.file<type::KernelTable>("a"), {odd, ""}},
                {"two", "x", plan.file<type::Ir>("b"), plan.file<type::KernelTable>("b"), {}}},
      .compresses = true,
      .package = plan.file<type::Package>("out")};
  const Command command = commandOf(planned);
  CHECK(command.inputs.size() == 5);
  CHECK(command.outputs == std::vector<AnyFile>{planned.package});

  const step::Package<Path> read = llvm::cantFail(parse(plan, planned));
  CHECK(read.sourceName == odd);
  CHECK(read.compresses);
  REQUIRE(read.units.size() == 2);
  CHECK(read.units[0].linkArguments == Arguments{odd, ""});
  CHECK(read.units[0].architecture == "");
  CHECK(read.units[1].architecture == "x");
  CHECK(read.units[1].code == "b.bc");
  CHECK(read.package == "out.offload");
}

TEST_CASE("the words after -- are not options") {
  const Plan plan("dpcxx", "host");
  const Arguments words = {"--verbose", "--", "a.cpp"};
  const auto read = llvm::cantFail(parse(plan, step::Compile<File>{.clangArguments = words}));
  CHECK(read.clangArguments == words);
  CHECK_FALSE(read.verbose);
}

TEST_CASE("only a field of the type InstalledFile counts as a file that a result depends on") {
  Plan plan("dpcxx", "host");
  const Command command = commandOf(step::Unbundle<File>{
      .target = "/bin/sh", .moduleReader = {"reader"}, .units = plan.file<type::Units>("a")});
  CHECK(command.installedFiles == Arguments{"reader"});
}

TEST_CASE("an argument that no field takes is an error") {
  const std::pair<Arguments, const char *> cases[] = {
      {{"--bogus=3"}, "unknown argument '--bogus=3'"},
      {{"--"}, "unknown argument '--'"},
      {{"--split=all"},
       "invalid value in '--split=all'; it takes off, per_kernel, per_source, auto"},
      {{"--split"}, "'--split' needs a value"},
      {{"--parts-are-images=0"}, "'--parts-are-images' takes no value"},
      {{"a", "b"}, "it takes one input file, but got 'a' and 'b'"},
      {{"--images=i", "--properties=p"}, "it needs an input file"},
      {{"a", "--images=i"}, "it needs --properties=FILE"}};
  for (const auto &[arguments, message] : cases)
    CHECK(llvm::toString(parseOptions<step::PostLink<Path>>(arguments).takeError()) == message);
}
