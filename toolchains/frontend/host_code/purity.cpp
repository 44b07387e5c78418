#include "toolchains/frontend/host_code/purity.hpp"

#include "support/c_strings.hpp"

#include <clang/Options/Options.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>

namespace dpcxx::frontend {

using namespace clang::options;

/// An option can name a file only by a value. The values of these name none that the back end
/// opens.
constexpr ID PureWithValue[] = {
    // The front end's.
    OPT_INPUT, OPT_x, OPT_o, OPT_D, OPT_U, OPT_I, OPT_isystem, OPT_iquote, OPT_idirafter,
    OPT_isysroot, OPT_c_isystem, OPT_cxx_isystem, OPT_objc_isystem, OPT_objcxx_isystem,
    OPT_internal_isystem, OPT_internal_externc_isystem, OPT_include, OPT_imacros, OPT_include_pch,
    OPT_resource_dir, OPT_W_Group, OPT_std_EQ, OPT_sycl_std_EQ, OPT_fgnuc_version_EQ,
    OPT_ferror_limit, OPT_ftemplate_depth_EQ, OPT_ftemplate_backtrace_limit_EQ,
    OPT_fconstexpr_depth_EQ, OPT_fconstexpr_steps_EQ, OPT_fbracket_depth_EQ, OPT_fvisibility_EQ,
    OPT_fopenmp_version_EQ, OPT_complex_range_EQ,
    // Names that are only recorded.
    OPT_main_file_name, OPT_dumpdir, OPT_fdebug_compilation_dir_EQ,
    OPT_fcoverage_compilation_dir_EQ, OPT_fdebug_prefix_map_EQ, OPT_fcoverage_prefix_map_EQ,
    OPT_fmacro_prefix_map_EQ, OPT_object_file_name_EQ, OPT_dwarf_debug_flags,
    OPT_record_command_line, OPT_frandom_seed_EQ,
    // The kind of code.
    OPT_triple, OPT_aux_triple, OPT_target_cpu, OPT_tune_cpu, OPT_target_feature, OPT_target_abi,
    OPT_O_Group, OPT_mrelocation_model, OPT_pic_level, OPT_mcmodel_EQ, OPT_mframe_pointer_EQ,
    OPT_funwind_tables_EQ, OPT_mprefer_vector_width_EQ, OPT_ffp_contract,
    OPT_ffp_exception_behavior_EQ, OPT_fdenormal_fp_math_EQ, OPT_fdenormal_fp_math_f32_EQ,
    OPT_stack_protector, OPT_stack_protector_buffer_size, OPT_fcf_protection_EQ, OPT_ftlsmodel_EQ,
    OPT_ftrivial_auto_var_init, OPT_debug_info_kind_EQ, OPT_dwarf_version_EQ,
    OPT_debugger_tuning_EQ};

constexpr ID ImpureFlags[] = {OPT_ftime_report, OPT_ftime_report_json, OPT_fdebug_pass_manager,
                              OPT_print_stats, OPT_ffat_lto_objects};

constexpr ID ForMessages[] = {OPT_v, OPT_fcolor_diagnostics, OPT_fmessage_length_EQ};

std::optional<Arguments> pureArguments(llvm::ArrayRef<std::string> clangArguments) {
  const std::vector<const char *> pointers = cStringsOf(clangArguments);
  unsigned missingIndex = 0, missingCount = 0;
  const llvm::opt::InputArgList parsed = clang::getDriverOptTable().ParseArgs(
      pointers, missingIndex, missingCount, llvm::opt::Visibility(CC1Option));
  llvm::opt::ArgStringList kept;
  for (const llvm::opt::Arg *argument : parsed) {
    const auto matches = [&](ID option) { return argument->getOption().matches(option); };
    if (llvm::any_of(ForMessages, matches))
      continue;
    if (argument->getNumValues() == 0 ? llvm::any_of(ImpureFlags, matches)
                                      : llvm::none_of(PureWithValue, matches))
      return std::nullopt;
    argument->render(parsed, kept);
  }
  return Arguments(kept.begin(), kept.end());
}

bool includesFiles(const llvm::Module &module) {
  const auto includes = [](llvm::StringRef text) { return text.contains_insensitive(".inc"); };
  for (const llvm::Function &function : module)
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
          call && call->isInlineAsm() &&
          includes(llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString()))
        return true;
  return includes(module.getModuleInlineAsm());
}

} // namespace dpcxx::frontend
