#include "driver/options/command_line.hpp"

#include "driver/options/clang_options.hpp"
#include "driver/options/option_table.hpp"
#include "driver/options/response_files.hpp"
#include "driver/options/target_options.hpp"
#include "phases/planning/target.hpp"
#include "support/c_strings.hpp"

#include <clang/Options/Options.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace dpcxx {

using namespace options;
using llvm::createStringError;
using llvm::opt::Arg;
using llvm::opt::InputArgList;

Arguments clangFlags(const Request &request, Sides side) {
  Arguments flags;
  for (const ClangArgument &argument : request.clangArguments)
    if (argument.sides == Sides::Both || argument.sides == side)
      llvm::append_range(flags, argument.words);
  return flags;
}

/// The flag of Clang's that one of icpx's stands for; empty for all others.
static std::string clangSpellingOf(const Arg &argument) {
  if (argument.getOption().matches(OPT_respelt))
    return argument.getOption().getHelpText().str();
  if (argument.getOption().matches(OPT_fp_speculation_eq)) {
    const std::string mode = argument.getValue();
    return "-ffp-exception-behavior=" + (mode == "fast"   ? "ignore"
                                         : mode == "safe" ? "maytrap"
                                         : mode == "off"  ? "strict"
                                                          : mode);
  }
  if (!argument.getOption().matches(OPT_fp_model_eq))
    return "";
  const llvm::StringRef model = llvm::StringRef(argument.getValue()).split('=').first;
  return "-ffp-model=" + (model == "consistent" || model == "source" ? "precise" : model).str();
}

static std::unique_ptr<Arg> parseAsClang(const InputArgList &list, unsigned &index) {
  return clang::getDriverOptTable().ParseOneArg(list, index,
                                                llvm::opt::Visibility(clang::options::ClangOption));
}

static llvm::Error refusal(const Arg &argument, const std::string &word) {
  const llvm::opt::Option option = argument.getOption();
  // The catch-alls for DPC++'s rare options catch misspellings of ours as well.
  if (option.matches(OPT_other_sycl) || option.matches(OPT_other_no_sycl))
    if (const std::string nearest = nearestOption(word); !nearest.empty() && nearest != word)
      return createStringError("unknown argument '" + word + "'; did you mean '" + nearest + "'?");
  return createStringError("'" + word + "' is not supported: " + option.getHelpText());
}

/// Reads the value of -Xarch_host or -Xarch_device. As in DPC++, it may hold several flags.
static llvm::Error readForOneSide(llvm::StringRef value, Sides side, Request &request) {
  Arguments words = value.contains(" -") ? splitWords(value) : Arguments{value.str()};
  for (std::string &word : words) {
    const char *text = word.c_str();
    const InputArgList alone(&text, &text + 1);
    unsigned index = 0;
    if (const auto argument = parseAsClang(alone, index))
      if (llvm::Error error = checkNotForOtherOffloading(*argument, word))
        return error;
    if (side == Sides::DeviceOnly && word.starts_with("-fsanitize="))
      return createStringError("'" + word +
                               "' is not supported for devices alone; without -Xarch_device it "
                               "checks the host and the kernels of native_cpu");
    if (const auto argument = table().ParseOneArg(alone, index = 0))
      if (std::string spelling = clangSpellingOf(*argument); !spelling.empty())
        word = std::move(spelling);
  }
  request.clangArguments.push_back({.words = std::move(words), .sides = side});
  return llvm::Error::success();
}

/// Appends our own options to `list`, and hands every other argument to `clang`, in order.
static llvm::Error sortArguments(InputArgList &list, ClangOptionReader &clang, Request &request) {
  llvm::Error errors = llvm::Error::success();
  const auto note = [&](llvm::Error error) {
    errors = llvm::joinErrors(std::move(errors), std::move(error));
  };
  for (unsigned index = 0, count = list.getNumInputArgStrings(); index < count;) {
    const unsigned start = index;
    const std::string word = list.getArgString(start);
    std::unique_ptr<Arg> argument = table().ParseOneArg(list, index);
    const bool isOurs = !argument || (!argument->getOption().matches(OPT_INPUT) &&
                                      !argument->getOption().matches(OPT_UNKNOWN));
    if (!isOurs)
      argument = parseAsClang(list, index = start);
    if (!argument) {
      note(createStringError("argument to '" + word + "' is missing"));
      break;
    }

    const llvm::opt::Option option = argument->getOption();
    if (!isOurs) {
      Arguments words;
      for (unsigned each = start; each < index; ++each)
        words.push_back(list.getArgString(each));
      note(clang.read(*argument, std::move(words)));
    } else if (option.matches(OPT_refused)) {
      note(refusal(*argument, word));
    } else if (const std::string spelling = clangSpellingOf(*argument); !spelling.empty()) {
      const char *text = spelling.c_str();
      const InputArgList translated(&text, &text + 1);
      unsigned first = 0;
      note(clang.read(*parseAsClang(translated, first), {spelling}));
    } else if (option.matches(OPT_Xarch_host) || option.matches(OPT_Xarch_device)) {
      note(readForOneSide(argument->getValue(),
                          option.matches(OPT_Xarch_host) ? Sides::HostOnly : Sides::DeviceOnly,
                          request));
    } else {
      list.append(argument.release());
    }
  }
  return errors;
}

/// Sets `result` to the place of the option's last value among `choices`, if the option is given.
static llvm::Error readChoice(const InputArgList &list, Id id,
                              llvm::ArrayRef<llvm::StringRef> choices,
                              std::optional<size_t> &result) {
  const Arg *argument = list.getLastArg(id);
  if (!argument)
    return llvm::Error::success();
  result = llvm::find(choices, argument->getValue()) - choices.begin();
  if (*result == choices.size())
    return createStringError("invalid value in '" + argument->getAsString(list) + "'; it takes " +
                             llvm::join(choices, ", "));
  return llvm::Error::success();
}

static llvm::Error readNumber(const InputArgList &list, Id id, unsigned &result) {
  const Arg *argument = list.getLastArg(id);
  if (argument && llvm::StringRef(argument->getValue()).getAsInteger(10, result))
    return createStringError("invalid number in '" + argument->getAsString(list) + "'");
  return llvm::Error::success();
}

static llvm::Error readValues(const InputArgList &list, CommandLine &commandLine) {
  Request &request = commandLine.request;
  std::vector<llvm::StringRef> formats = {"llvmir"};
  for (const Target *target : request.knownTargets)
    if (target->traits.moduleType && !target->traits.base)
      formats.push_back(target->traits.moduleType->name);
  formats.push_back("asm");
  const auto splitModes = llvm::to_vector_of<llvm::StringRef>(namesOf(request.codeSplit));
  std::optional<size_t> format, view, temporaries, split, unused;
  llvm::Error errors[] = {
      readChoice(list, OPT_device_obj, formats, format),
      readChoice(list, OPT_print_phases_eq, {"tree", "json", "dot"}, view),
      readChoice(list, OPT_save_temps_eq, {"cwd", "obj"}, temporaries),
      readChoice(list, OPT_code_split_eq, splitModes, split),
      readChoice(list, OPT_range_rounding, {"on", "disable", "force"}, unused),
      readChoice(list, OPT_sycl_std, {"2020"}, unused),
      readNumber(list, OPT_jobs, request.jobs),
      readNumber(list, OPT_link_jobs, request.imageJobs),
      readNumber(list, OPT_time_trace_granularity, request.trace.granularityMicroseconds),
  };
  llvm::Error all = llvm::Error::success();
  for (llvm::Error &error : errors)
    all = llvm::joinErrors(std::move(all), std::move(error));
  if (all)
    return all;

  using enum CommandLine::Action;
  if (format.value_or(0) != 0)
    request.deviceFormat =
        formats[*format] == "asm" ? DeviceFormat::Assembly : DeviceFormat::Module;
  if (split)
    request.codeSplit = static_cast<step::SplitMode>(*split);
  if (temporaries)
    request.temporariesFolder =
        *temporaries == 0 ? "" : llvm::sys::path::parent_path(request.output);
  if (view)
    commandLine.action = std::array{PrintTree, PrintJson, PrintDot}[*view];
  else if (list.hasArg(OPT_print_commands))
    commandLine.action = PrintCommands;
  if (const Arg *last = list.getLastArg(OPT_help, OPT_version, OPT_doctor))
    commandLine.action = last->getOption().matches(OPT_help)      ? Help
                         : last->getOption().matches(OPT_version) ? Version
                                                                  : Doctor;
  return llvm::Error::success();
}

static void readSwitches(const InputArgList &list, Request &request) {
  if (const Arg *side = list.getLastArg(OPT_device_only, OPT_host_only))
    request.sides =
        side->getOption().matches(OPT_device_only) ? Sides::DeviceOnly : Sides::HostOnly;
  request.sycl = list.hasFlag(OPT_sycl, OPT_no_sycl, request.sides == Sides::DeviceOnly);
  request.relocatableDeviceCode = list.hasFlag(OPT_rdc, OPT_no_rdc, true);
  request.unnamedKernels = list.hasFlag(OPT_unnamed, OPT_no_unnamed, true);
  request.idsFitInInt = list.hasFlag(OPT_ids_fit, OPT_no_ids_fit, true);
  request.instrumentDeviceCode = list.hasFlag(OPT_instrument, OPT_no_instrument, false);
  request.compressImages = list.hasFlag(OPT_compress, OPT_no_compress, false);
  request.hugeDeviceCode = list.hasFlag(OPT_huge, OPT_no_huge, false);
  request.linkRuntime = !list.hasArg(OPT_nolibsycl);
  request.usesOneMath = list.hasArg(OPT_mkl);
  if (list.hasArg(OPT_save_offload_code))
    request.deviceCodeFolder = list.getLastArgValue(OPT_save_offload_code);
  request.trace.enabled = list.hasArg(OPT_time_trace, OPT_time_trace_eq, OPT_time_trace_per_pass);
  request.trace.perPass = list.hasArg(OPT_time_trace_per_pass);
  request.trace.path = list.getLastArgValue(OPT_time_trace_eq);
  if (!request.trace.path.empty())
    request.otherOutputs.push_back(request.trace.path);
  request.timeReport = list.hasArg(OPT_time_report);
  request.verbose = list.hasArg(OPT_verbose);
}

static step::WarningLevel levelOfKernelMacros(const InputArgList &list, const Request &request,
                                              bool warningsAreErrors) {
  if (request.suppressesWarnings ||
      !list.hasFlag(OPT_kernel_macros, OPT_error_kernel_macros, OPT_no_kernel_macros, true))
    return step::WarningLevel::Ignored;
  return list.hasFlag(OPT_error_kernel_macros, OPT_no_error_kernel_macros, warningsAreErrors)
             ? step::WarningLevel::Error
             : step::WarningLevel::Warning;
}

static llvm::Error settleMode(const InputArgList &list, Request &request) {
  if (const Arg *needsSycl =
          list.getLastArg(OPT_targets, OPT_offload_arch, OPT_sycl_link, OPT_host_only);
      needsSycl && !request.sycl)
    return createStringError("'" + needsSycl->getSpelling() + "' must be used with -fsycl");
  if (request.usesOneMath && !request.sycl)
    return createStringError("-qmkl gives only oneMKL's SYCL interface, and must be used with "
                             "-fsycl; link its C interface with -l");
  if (list.hasArg(OPT_no_ftz) && (asksForFastMath(clangFlags(request, Sides::HostOnly)) ||
                                  asksForFastMath(clangFlags(request, Sides::DeviceOnly))))
    return createStringError("-no-ftz cannot be used with fast math, which may flush denormals");
  if (list.hasArg(OPT_sycl_link) && request.sides != Sides::Both)
    return createStringError("-fsycl-link cannot be used with '" +
                             list.getLastArg(OPT_device_only, OPT_host_only)->getSpelling() + "'");
  if (request.deviceFormat == DeviceFormat::Assembly && request.sides != Sides::DeviceOnly)
    return createStringError("-fsycl-device-obj=asm must be used with -fsycl-device-only");

  const auto isHeader = [](const Input &input) {
    return input.kind == Input::Kind::SyclHeader || input.kind == Input::Kind::PlainHeader;
  };
  const bool onlyHeaders = !request.inputs.empty() && llvm::all_of(request.inputs, isHeader);
  if (onlyHeaders || (request.sycl && request.sides == Sides::DeviceOnly))
    request.mode = std::min(request.mode, Mode::Object);
  // DPC++ also takes -c with -fsycl-link, whose result is an object.
  const bool hasObjects =
      llvm::any_of(request.inputs, [](const Input &input) { return !input.isCompiled(); });
  if (list.hasArg(OPT_sycl_link) &&
      (request.mode == Mode::Link || (request.mode == Mode::Object && hasObjects)))
    request.mode = Mode::DeviceLink;
  if (request.emitLlvm && request.mode >= Mode::DeviceLink)
    return createStringError("-emit-llvm cannot be used when linking");
  return llvm::Error::success();
}

/// Images get the fast math library only if no device compile is told to be precise.
static bool devicesUseFastMath(const InputArgList &list, const Request &request) {
  const Arguments flags = clangFlags(request, Sides::DeviceOnly);
  const auto staysFast = [&](const Arg *addressed) {
    Arguments own = flags;
    llvm::append_range(own, splitWords(addressed->getValues().back()));
    return asksForFastMath(own);
  };
  return asksForFastMath(flags) &&
         llvm::all_of(list.filtered(OPT_target_frontend, OPT_target_frontend_eq), staysFast);
}

llvm::Expected<CommandLine> parseCommandLine(const Arguments &arguments,
                                             llvm::ArrayRef<const Target *> knownTargets,
                                             std::vector<Diagnostic> &warnings) {
  CommandLine commandLine;
  Request &request = commandLine.request;
  request.knownTargets = knownTargets;
  llvm::Expected<Arguments> expanded =
      expandResponseFiles({arguments.begin() + 1, arguments.end()}, &request.otherInputs);
  if (!expanded)
    return expanded.takeError();
  const std::vector<const char *> words = cStringsOf(*expanded);
  InputArgList list(words.data(), words.data() + words.size());

  ClangOptionReader clang(commandLine, llvm::sys::path::filename(arguments.front()));
  if (llvm::Error error = sortArguments(list, clang, request))
    return error;
  readSwitches(list, request);
  request.kernelMacros = levelOfKernelMacros(list, request, clang.warningsAreErrors);
  commandLine.sarif = list.hasArg(OPT_diagnostics_sarif);
  if (llvm::Error error = readValues(list, commandLine))
    return error;
  if (llvm::Error error = clang.finish(warnings))
    return error;
  if (llvm::Error error = settleMode(list, request))
    return error;
  if (llvm::Error error =
          readTargetOptions(list, devicesUseFastMath(list, request), request, warnings))
    return error;

  if (request.inputs.empty() && !clang.hasLinkerArguments && !commandLine.isQuestion()) {
    if (!request.verbose && commandLine.action != CommandLine::Action::PrintCommands)
      return createStringError("no input files");
    commandLine.action = CommandLine::Action::Version;
  }
  return commandLine;
}

} // namespace dpcxx
