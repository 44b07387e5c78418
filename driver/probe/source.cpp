#include "driver/probe/clang_driver.hpp"
#include "driver/probe/oneapi_libraries.hpp"
#include "driver/probe/probe.hpp"
#include "phases/planning/planner.hpp"
#include "phases/planning/target.hpp"
#include "support/c_strings.hpp"

#include <clang/Options/Options.h>
#include <llvm/Option/Arg.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/Path.h>

namespace dpcxx {

using namespace clang::options;
using llvm::opt::Arg;

/// The arguments of `clang -cc1` that `keep` accepts.
static Arguments filter(const Arguments &arguments, llvm::function_ref<bool(const Arg &)> keep) {
  const std::vector<const char *> words = cStringsOf(arguments);
  const llvm::opt::InputArgList list(words.data(), words.data() + words.size());
  Arguments kept;
  for (unsigned index = 0; index < words.size();) {
    const unsigned start = index;
    const auto argument =
        clang::getDriverOptTable().ParseOneArg(list, index, llvm::opt::Visibility(CC1Option));
    if (!argument || keep(*argument))
      kept.insert(kept.end(), arguments.begin() + start,
                  arguments.begin() + std::min<size_t>(index, words.size()));
  }
  return kept;
}

/// Takes out what the plan decides, and records it in `facts`.
static Arguments withoutOutputs(const Arguments &arguments, bool isSycl, SourceFacts &facts) {
  DependencyFile dependencies;
  const Arguments kept = filter(arguments, [&](const Arg &argument) {
    const llvm::opt::Option option = argument.getOption();
    if (option.matches(OPT_o)) {
      facts.output = argument.getValue();
      return false;
    }
    if (!isSycl)
      return true;
    facts.linkTimeOptimization |= option.matches(OPT_flto_EQ);
    switch (option.getID()) {
    case OPT_dependency_file:
      dependencies.path = argument.getValue();
      return false;
    case OPT_MT:
      dependencies.ruleTargets.push_back(argument.getValue());
      return false;
    case OPT_sys_header_deps:
      dependencies.systemHeaders = true;
      return false;
    case OPT_MP:
      dependencies.phonyRules = true;
      return false;
    case OPT_include_pch:
      facts.userPch = argument.getValue();
      return false;
    case OPT_module_file_deps:
      return false;
    default:
      return !option.matches(OPT_Action_Group);
    }
  });
  if (!dependencies.path.empty())
    facts.dependencies = std::move(dependencies);
  return kept;
}

/// Prefixes of the options that no device pass takes.
constexpr llvm::StringLiteral HostOnly[] = {
    "flto",
    "funified-lto",
    "fsplit-lto-unit",
    "ffat-lto-objects",
    "fwhole-program-vtables",
    "fthin",
    "fvirtual-function-elimination",
    "fopenmp",
    "stack-protector",
    "fcf-protection",
    "fstack-clash-protection",
    "fzero-call-used-regs",
    "pg",
    "mfentry",
    "finstrument-function",
    "fxray",
    "fpatchable-function-entry",
    "fprofile-instrument-use",
    "fprofile-sample-use",
    "split-dwarf",
    "stack-usage-file",
    "opt-record",
    "serialize-diagnostic-file",
    "header-include-file",
    "mconstructor-aliases",
    "fmath-errno",
    "ffp-exception-behavior",
    "fsplit-stack",
    "fembed-bitcode",
    "fpass-plugin",
    "mcmodel",
    "mlarge-data-threshold",
    "fveclib",
};

/// Prefixes of those that only a target takes which runs on the host.
constexpr llvm::StringLiteral HostProcessorOnly[] = {
    "fsanitize",      "fno-sanitize",    "fprofile", "fcoverage",  "coverage",
    "ftest-coverage", "fmemory-profile", "mfpmath",  "target-abi",
};

/// Prefixes of more such options, which only a code generator looks at.
constexpr llvm::StringLiteral HostCodeGeneratorOnly[] = {
    "tune-cpu",
    "fcoverage-compilation-dir",
    "fcoverage-prefix-map",
    "mprefer-vector-width",
    "funwind-tables",
    "faddrsig",
    "mstack",
    "ffunction-sections",
    "fdata-sections",
    "fbasic-block",
    "fsplit-machine-functions",
    "compress-debug-sections",
};

static bool hasPrefixIn(const Arg &argument, llvm::ArrayRef<llvm::StringLiteral> prefixes) {
  return llvm::any_of(prefixes, [&](llvm::StringRef prefix) {
    return argument.getOption().getName().starts_with(prefix);
  });
}

static DeviceArguments forDevice(const Arguments &arguments, const Target &target) {
  bool choosesOptimization = false, usesOpenMp = false, choosesLongDouble = false, isX86 = false;
  Arguments kept = filter(arguments, [&](const Arg &argument) {
    const llvm::opt::Option option = argument.getOption();
    choosesOptimization |= option.matches(OPT_O_Group) || option.matches(OPT_debug_info_kind_EQ);
    usesOpenMp |= option.matches(OPT_fopenmp);
    choosesLongDouble |= option.matches(OPT_LongDouble_Group);
    isX86 |= option.matches(OPT_triple) && llvm::StringRef(argument.getValue()).starts_with("x86");
    return !option.matches(OPT_H) && !hasPrefixIn(argument, HostOnly) &&
           (target.traits.runsOnHost || !hasPrefixIn(argument, HostProcessorOnly));
  });
  // Clang gives a device the layouts of all the host's types but this one.
  if (!choosesLongDouble)
    kept.push_back(isX86 ? "-mlong-double-80" : "-mlong-double-128");
  if (!choosesOptimization)
    kept.push_back("-O2");
  // The checked variants of C functions do not exist on devices.
  kept.push_back("-U_FORTIFY_SOURCE");
  // Both sides must see the same code, and what only a directive uses must not look unused.
  // From OpenMP 5.0 on, <omp.h> itself needs directives.
  if (usesOpenMp)
    llvm::append_values(kept, "-D_OPENMP=201511", "-Wno-source-uses-openmp", "-Wno-unknown-pragmas",
                        "-Wno-unused", "-Wno-unused-parameter");
  const Arguments parsed = filter(
      kept, [](const Arg &argument) { return !hasPrefixIn(argument, HostCodeGeneratorOnly); });
  return {target.traits.runsOnHost ? kept : parsed, parsed};
}

/// What makes Clang's driver treat one input as the whole command would.
static Arguments modeArguments(const Request &request, const Input &input, const Arguments &flags) {
  if (input.kind == Input::Kind::Assembly && request.mode >= Mode::SyntaxOnly)
    return {"-E", "-Qunused-arguments"};
  if (request.mode < Mode::DeviceLink) {
    Arguments arguments;
    if (request.mode == Mode::Object && request.sides == Sides::DeviceOnly)
      arguments.push_back("-c");
    if (!request.output.empty())
      llvm::append_values(arguments, "-o", request.output);
    return arguments;
  }
  const std::string output = linkOutputOf(request);
  Arguments arguments = {"-c", "-Qunused-arguments"};
  if (request.trace.dumpPrefix.empty())
    llvm::append_values(arguments, "-dumpdir", (request.output.empty() ? "a" : output) + "-");
  const auto has = [&](llvm::StringRef prefix) {
    return llvm::any_of(flags, [&](llvm::StringRef flag) { return flag.starts_with(prefix); });
  };
  if (!request.output.empty() && (has("-MD") || has("-MMD"))) {
    llvm::SmallString<128> rule(output);
    llvm::sys::path::replace_extension(rule, "d");
    if (!has("-MF"))
      llvm::append_values(arguments, "-MF", std::string(rule));
    if (!has("-MT") && !has("-MQ"))
      llvm::append_values(arguments, "-MQ", output);
  }
  return arguments;
}

static llvm::Expected<Arguments> frontEndArguments(const Request &request, const Input &input,
                                                   const Prefix &prefix, Arguments flags,
                                                   std::vector<Diagnostic> &warnings) {
  llvm::append_range(flags, modeArguments(request, input, flags));
  llvm::append_values(flags, "-x", input.language, input.path);
  llvm::Expected<Arguments> command = clangCommand(flags, warnings);
  if (!command)
    return command.takeError();
  // The program and "-cc1" go.
  Arguments arguments(command->begin() + 2, command->end());
  if (request.sycl && input.language.starts_with("c++")) {
    const Arguments libraries = libraryIncludeArguments(request, prefix);
    arguments.insert(arguments.begin(), libraries.begin(), libraries.end());
    arguments.insert(arguments.begin(), {"-internal-isystem", prefix.headers()});
  }
  for (const auto &[path, text] : request.unsavedFiles)
    llvm::append_values(arguments, "-remap-file", path + ";" + text);
  return arguments;
}

static std::string withPrefixMapped(const std::string &path, const Arguments &arguments) {
  llvm::SmallString<128> mapped(path);
  for (llvm::StringRef map : llvm::reverse(arguments))
    if (map.consume_front("-fmacro-prefix-map=") &&
        llvm::sys::path::replace_path_prefix(mapped, map.split('=').first, map.split('=').second))
      break;
  return mapped.str().str();
}

static llvm::Error readAssemblerFlags(const Request &request, SourceFacts &facts) {
  for (const ClangArgument &argument : request.clangArguments) {
    const llvm::StringRef flag =
        argument.words.empty() ? llvm::StringRef() : argument.words.front();
    if (flag.starts_with("-I"))
      facts.assemblerIncludeFolders.push_back(flag == "-I" ? argument.words.back()
                                                           : flag.substr(2).str());
    else if (flag.starts_with("-Wa,") || flag == "-Xassembler")
      return llvm::createStringError(
          "'" + flag + "' is not supported for assembly files; assemble them with clang or as");
  }
  return llvm::Error::success();
}

llvm::Expected<SourceFacts> probeSource(const Request &request, const Input &input,
                                        const Prefix &prefix, std::vector<Diagnostic> &warnings) {
  SourceFacts facts;
  const bool isSycl =
      input.kind == Input::Kind::SyclSource || input.kind == Input::Kind::SyclHeader;
  const Arguments hostFlags = clangFlags(request, Sides::HostOnly);
  if (input.language != "assembler") {
    llvm::Expected<Arguments> host = frontEndArguments(request, input, prefix, hostFlags, warnings);
    if (!host)
      return host.takeError();
    facts.host = withoutOutputs(*host, isSycl, facts);
    facts.recordedName = withPrefixMapped(input.path, facts.host);
  }
  if (input.kind == Input::Kind::Assembly)
    if (llvm::Error error = readAssemblerFlags(request, facts))
      return error;
  if (input.kind == Input::Kind::Assembly && request.mode == Mode::Object)
    facts.output =
        request.output.empty() ? llvm::sys::path::stem(input.path).str() + ".o" : request.output;

  for (const auto &[target, architecture] : request.targets) {
    if (!isSycl || facts.device.contains(target))
      continue;
    Arguments flags = clangFlags(request, Sides::DeviceOnly);
    llvm::append_range(flags, request.optionsFor(target).frontend);
    Arguments arguments = facts.host;
    if (flags != hostFlags) {
      llvm::Expected<Arguments> own = frontEndArguments(request, input, prefix, flags, warnings);
      if (!own)
        return own.takeError();
      SourceFacts ignored;
      arguments = withoutOutputs(*own, isSycl, ignored);
    }
    facts.device[target] = forDevice(arguments, *target);
  }
  // Build systems read the include path from what -v prints.
  if (request.verbose)
    facts.host.push_back("-v");
  return facts;
}

} // namespace dpcxx
