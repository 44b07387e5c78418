#include "driver/options/clang_options.hpp"

#include "driver/options/option_table.hpp"
#include "phases/planning/target.hpp"

#include <clang/Basic/LangStandard.h>
#include <clang/Driver/Types.h>
#include <clang/Options/Options.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/Path.h>

namespace dpcxx {

using namespace clang::options;
namespace types = clang::driver::types;
using llvm::createStringError;

constexpr const char *ModulesReason =
    "a C++20 module file holds one view of the code, and SYCL needs one for the host and for each "
    "target. Put code that SYCL files use into headers, and compile other modules without -fsycl";

static std::optional<Mode> modeOf(const llvm::opt::Option &option) {
  switch (option.getID()) {
  case OPT_M:
  case OPT_MM:
    return Mode::Dependencies;
  case OPT_E:
    return Mode::Preprocess;
  case OPT_fsyntax_only:
    return Mode::SyntaxOnly;
  case OPT_S:
    return Mode::Assembly;
  case OPT_c:
  case OPT__precompile:
  case OPT__analyze:
  case OPT_emit_ast:
    return Mode::Object;
  default:
    return std::nullopt;
  }
}

static bool isQuery(const llvm::opt::Option &option) {
  const llvm::StringRef name = option.getName();
  return option.matches(OPT_dumpmachine) || option.matches(OPT_dumpversion) ||
         option.matches(OPT_autocomplete) ||
         (name.starts_with("print-") && !name.starts_with("print-supported-"));
}

/// Whether an argument of `clang -cc1` replaces compiling by something else, as -ast-dump does.
static bool choosesAction(const std::string &word) {
  const char *text = word.c_str();
  const llvm::opt::InputArgList alone(&text, &text + 1);
  unsigned index = 0;
  const auto argument =
      clang::getDriverOptTable().ParseOneArg(alone, index, llvm::opt::Visibility(CC1Option));
  // CMake adds -emit-pch to the command that precompiles a header.
  return argument && argument->getOption().matches(OPT_Action_Group) &&
         !argument->getOption().matches(OPT_emit_pch);
}

llvm::Error checkNotForOtherOffloading(const llvm::opt::Arg &argument, const std::string &word) {
  constexpr llvm::StringLiteral Prefixes[] = {
      "Xarch_",    "Xcuda-", "Xoffload-",    "Xopenmp-target", "offload",   "no-offload",
      "foffload-", "fgpu-",  "fno-offload-", "fno-gpu-",       "sycl-link", "fembed-offload-"};
  const llvm::opt::Option option = argument.getOption().getUnaliasedOption();
  if (!option.matches(OPT_offload_Group) && !option.matches(OPT_cuda_Group) &&
      !option.matches(OPT_hip_Group) && llvm::none_of(Prefixes, [&](llvm::StringRef prefix) {
        return option.getName().starts_with(prefix);
      }))
    return llvm::Error::success();
  return createStringError("'" + word +
                           "' is not supported: it belongs to Clang's own offloading, which dpcxx "
                           "does not use; --help lists the options for devices");
}

bool asksForFastMath(const Arguments &flags) {
  const auto isLevel = [](const std::string &flag) { return flag.starts_with("-O"); };
  for (auto flag = flags.rbegin(); flag != flags.rend(); ++flag) {
    if (llvm::is_contained({"-ffast-math", "-ffp-model=fast", "-ffp-model=aggressive"}, *flag) ||
        (*flag == "-Ofast" && std::none_of(flags.rbegin(), flag, isLevel)))
      return true;
    if (flag->starts_with("-ffp-model=") ||
        llvm::is_contained({"-fno-fast-math", "-fno-unsafe-math-optimizations", "-fno-approx-func",
                            "-fno-reciprocal-math"},
                           *flag))
      return false;
  }
  return false;
}

llvm::Error ClangOptionReader::read(const llvm::opt::Arg &argument, Arguments words) {
  if (llvm::Error error = checkNotForOtherOffloading(argument, words.front()))
    return error;
  const llvm::opt::Option option = argument.getOption().getUnaliasedOption();
  const std::string value = argument.getNumValues() ? argument.getValue() : "";
  switch (option.getID()) {
  case OPT_UNKNOWN: {
    const std::string nearest = options::nearestOption(words.front());
    return createStringError("unknown argument '" + words.front() + "'" +
                             (nearest.empty() ? "" : "; did you mean '" + nearest + "'?"));
  }
  case OPT_INPUT:
  case OPT__DASH_DASH:
    for (std::string path : argument.getValues()) {
      if (path.empty())
        continue;
      // Clang and the linker would take it for an option.
      if (path.starts_with('-') && path != "-")
        path.insert(0, "./");
      request.clangArguments.push_back({.input = request.inputs.size()});
      request.inputs.push_back({.path = path, .language = language});
    }
    return llvm::Error::success();
  case OPT_x:
    if (value != "none" && types::lookupTypeForTypeSpecifier(value.c_str()) == types::TY_INVALID)
      return createStringError("language not recognized: '" + value + "'");
    language = value == "none" ? "" : value;
    return llvm::Error::success();
  case OPT_o:
    request.output = value;
    return llvm::Error::success();
  case OPT_gcc_toolchain:
    // Many Makefiles pass it empty to mean the default.
    if (value.empty())
      return llvm::Error::success();
    break;
  case OPT_std_EQ: {
    const clang::LangStandard *standard = clang::LangStandard::getLangStandardForName(value);
    oldStandard.reset();
    if (standard && standard->isCPlusPlus() && !standard->isCPlusPlus17())
      oldStandard = request.clangArguments.size();
    break;
  }
  case OPT_static:
  case OPT_static_pie:
  case OPT_ffreestanding:
    incompatibleWithSycl = {
        words.front(), "the SYCL runtime is a shared library that needs the shared C++ library"};
    break;
  case OPT_Xclang:
    if (!choosesAction(value))
      break;
    [[fallthrough]];
  case OPT__precompile:
  case OPT__analyze:
  case OPT_emit_ast:
    incompatibleWithSycl = {llvm::join(words, " "),
                            "it reads a file once, and SYCL needs a pass for each target; 'dpcxx "
                            "compile-commands' gives the flags with which Clang reads one pass"};
    break;
  case OPT_fmodule_header:
  case OPT_fmodule_header_EQ:
    incompatibleWithSycl = {words.front(), ModulesReason};
    break;
  case OPT_mllvm:
    if (const llvm::StringRef name = llvm::StringRef(value).ltrim('-');
        name.starts_with("print-") || name.starts_with("filter-print-"))
      request.llvmPrintOptions.push_back(value);
    break;
  case OPT_Rpass_missed_EQ:
    request.llvmPrintOptions.push_back("-pass-remarks-missed=" + std::string(value));
    break;
  case OPT_R_Joined:
    if (value == "pass-missed")
      request.llvmPrintOptions.emplace_back("-pass-remarks-missed=.*");
    break;
  case OPT_emit_llvm:
    request.emitLlvm = true;
    break;
  case OPT_r:
    request.partialLink = true;
    break;
  case OPT_dumpdir:
    request.trace.dumpPrefix = value;
    break;
  case OPT_w:
    request.suppressesWarnings = true;
    break;
  case OPT_W_Joined:
    if (value == "error" || value == "no-error")
      warningsAreErrors = value == "error";
    break;
  case OPT_include:
  case OPT_include_pch:
  case OPT_imacros:
    request.otherInputs.push_back(value);
    break;
  case OPT_MF:
  case OPT_MJ:
  case OPT__serialize_diags:
    request.otherOutputs.push_back(value);
    break;
  default:
    break;
  }

  if (const std::optional<Mode> mode = modeOf(option))
    request.mode = std::min(request.mode, *mode);
  if (isQuery(option))
    commandLine.action = CommandLine::Action::Query;
  hasLinkerArguments |= option.hasFlag(LinkerInput);
  choosesOptimization |= option.matches(OPT_O_Group) || option.matches(OPT_g_Group);
  request.clangArguments.push_back({.words = std::move(words)});
  return llvm::Error::success();
}

llvm::Error ClangOptionReader::classify(Input &input, std::vector<Diagnostic> &warnings) const {
  const llvm::StringRef extension = llvm::sys::path::extension(input.path).substr(1);
  types::ID type = types::TY_INVALID;
  if (!input.language.empty()) {
    type = types::lookupTypeForTypeSpecifier(input.language.c_str());
  } else if (input.path == "-") {
    if (request.mode > Mode::Preprocess)
      return createStringError("-E or -x required when input is from standard input");
    type = request.sycl ? types::TY_CXX : types::TY_C;
  } else if (programName == "icx" && !request.sycl) {
    type = types::lookupTypeForExtension(extension);
  } else {
    type = types::lookupCXXTypeForCType(types::lookupTypeForExtension(extension));
    if (extension == "c")
      warnings.push_back(
          {.severity = Severity::Warning,
           .message = "treating '" + input.path + "' as C++; use -x c to compile it as C"});
  }

  if (type == types::TY_INVALID || type == types::TY_Object) {
    for (const Target *target : request.knownTargets)
      if (const FileType *module = target->traits.moduleType;
          request.sycl && module && !target->traits.base &&
          llvm::StringRef(input.path).ends_with(module->extension))
        input.target = target;
    input.kind = input.target ? Input::Kind::DeviceModule : Input::Kind::Linkable;
    return llvm::Error::success();
  }
  if (request.sycl &&
      llvm::is_contained({types::TY_CXXModule, types::TY_PP_CXXModule, types::TY_ModuleFile,
                          types::TY_CXXHUHeader, types::TY_CXXSHeader, types::TY_CXXUHeader,
                          types::TY_PP_CXXHeaderUnit},
                         type))
    return createStringError("'" + input.path + "' cannot be used with -fsycl: " + ModulesReason);
  input.language = types::getTypeName(type);
  const bool isHeader = types::onlyPrecompileType(type);
  if (type == types::TY_Asm || type == types::TY_PP_Asm)
    input.kind = Input::Kind::Assembly;
  else if (request.sycl &&
           llvm::is_contained({types::TY_CXX, types::TY_PP_CXX, types::TY_CXXHeader}, type))
    input.kind = isHeader ? Input::Kind::SyclHeader : Input::Kind::SyclSource;
  else
    input.kind = isHeader ? Input::Kind::PlainHeader : Input::Kind::PlainSource;
  return llvm::Error::success();
}

llvm::Error ClangOptionReader::finish(std::vector<Diagnostic> &warnings) {
  if (request.sycl && incompatibleWithSycl)
    return createStringError("'" + incompatibleWithSycl->first +
                             "' cannot be used with -fsycl: " + incompatibleWithSycl->second);
  if (request.sycl && oldStandard) {
    Arguments &words = request.clangArguments[*oldStandard].words;
    warnings.push_back(
        {.severity = Severity::Warning,
         .message = "SYCL 2020 needs C++17, which is used instead of '" + words.back() + "'"});
    words = {llvm::StringRef(words.back()).contains("gnu") ? "-std=gnu++17" : "-std=c++17"};
  }
  // It comes first, so that a level for one side wins.
  if ((programName == "icpx" || programName == "icx") && !choosesOptimization)
    request.clangArguments.insert(request.clangArguments.begin(), {.words = {"-O2"}});
  for (Input &input : request.inputs)
    if (llvm::Error error = classify(input, warnings))
      return error;
  return llvm::Error::success();
}

} // namespace dpcxx
