// The options that dpcxx handles itself. All others are looked up in Clang's table.
include "llvm/Option/OptParser.td"

def implemented : OptionGroup<"implemented">, HelpText<"OPTIONS">;
// Each target is offered these, and reads those that it knows.
def for_targets : OptionGroup<"for_targets">, Group<implemented>;
// The help text is the option of Clang's that it stands for.
def respelt : OptionGroup<"respelt">, HelpText<"SPELLINGS FROM ICPX">;
def accepted : OptionGroup<"accepted">, HelpText<"OPTIONS ACCEPTED WITHOUT EFFECT (they cannot change a result here)">;
// The help text of a refused option is the reason.
def refused : OptionGroup<"refused">, HelpText<"OPTIONS REFUSED">;

class F<string name, string help> : Flag<["-"], name>, HelpText<help>;
class FF<string name, string help> : Flag<["--"], name>, HelpText<help>;
class J<string name, string value, string help> : Joined<["-"], name>, MetaVarName<value>, HelpText<help>;
class JJ<string name, string value, string help> : Joined<["--"], name>, MetaVarName<value>, HelpText<help>;
class S<string name, string value, string help> : Separate<["-"], name>, MetaVarName<value>, HelpText<help>;

multiclass Switch<string name, string on, string off> {
  def NAME : F<"f" # name, on>;
  def no_ # NAME : F<"fno-" # name, off>;
}

multiclass ForTarget<string name, string help> {
  def NAME : S<name, "<args>", help>;
  def NAME # _eq : JoinedAndSeparate<["-"], name # "=">, MetaVarName<"<target> <args>">,
                   HelpText<"The same, for one target">;
}

let Group = implemented in {
  defm sycl : Switch<"sycl", "Compile and link SYCL", "Be an ordinary C++ compiler (default)">;
  def targets : CommaJoined<["-"], "fsycl-targets=">, MetaVarName<"<list>">,
      HelpText<"spir64, native_cpu, nvptx64-nvidia-cuda, nvidia_gpu_sm_NN, amdgcn-amd-amdhsa, amd_gpu_gfxNNN, spir64_gen, intel_gpu_NAME (default: spir64,native_cpu)">;
  def offload_arch : CommaJoined<["--"], "offload-arch=">, MetaVarName<"<list>">,
      HelpText<"GPU architectures, such as sm_90, gfx90a or pvc, or native">;
  def cuda_gpu_arch : CommaJoined<["--"], "cuda-gpu-arch=">, Alias<offload_arch>;
  def sycl_std : J<"sycl-std=", "2020", "The SYCL version">;

  def device_only : F<"fsycl-device-only", "Write only device code, one file for each target">;
  def host_only : F<"fsycl-host-only", "Write only host code">;
  def offload_device_only : Flag<["--"], "offload-device-only">, Alias<device_only>;
  def offload_host_only : Flag<["--"], "offload-host-only">, Alias<host_only>;
  def cuda_device_only : Flag<["--"], "cuda-device-only">, Alias<device_only>;
  def cuda_host_only : Flag<["--"], "cuda-host-only">, Alias<host_only>;
  def device_obj : J<"fsycl-device-obj=", "<llvmir|spirv|asm>", "The form of device code before the link">;
  def sycl_link : F<"fsycl-link", "Link only device code, into an object that any linker takes">;
  defm rdc : Switch<"sycl-rdc", "Link device code across files (default)",
                    "Finish each file's device code when it is compiled">;
  def gpu_rdc : Flag<["-"], "fgpu-rdc">, Alias<rdc>;
  def no_gpu_rdc : Flag<["-"], "fno-gpu-rdc">, Alias<no_rdc>;
  def code_split_eq : J<"fsycl-device-code-split=", "<off|per_kernel|per_source|auto>",
                        "How kernels are grouped into images">;
  def code_split : Flag<["-"], "fsycl-device-code-split">, Alias<code_split_eq>, AliasArgs<["auto"]>;
  def compress : FF<"offload-compress", "Compress device code">;
  def no_compress : FF<"no-offload-compress", "Do not compress device code (default)">;
  defm huge : Switch<"link-huge-device-code", "Allow images beyond 2 GiB", "Do not (default)">;
  def nolibsycl : F<"nolibsycl", "Do not link the SYCL runtime">;

  defm unnamed : Switch<"sycl-unnamed-lambda", "Allow kernels without a name (default)", "Require kernel names">;
  defm ids_fit : Switch<"sycl-id-queries-fit-in-int", "Refuse launches with ids beyond INT_MAX, for faster kernels (default)",
                        "Allow ids beyond INT_MAX">;
  def inline_threshold : J<"fgpu-inline-threshold=", "<n>", "The inlining threshold for device code">;
  defm instrument : Switch<"sycl-instrument-device-code", "Add ITT annotations to device code", "Do not (default)">;
  def kernel_macros : F<"Wsycl-kernel-macros", "Warn of a kernel that host and device expand by other macros (default)">;
  def no_kernel_macros : F<"Wno-sycl-kernel-macros", "Do not">;
  def error_kernel_macros : F<"Werror=sycl-kernel-macros", "Refuse such a kernel, as -Werror does">;
  def no_error_kernel_macros : F<"Wno-error=sycl-kernel-macros", "Only warn of it, even with -Werror">;

  defm target_frontend : ForTarget<"Xsycl-target-frontend", "Flags for the device compile">;
  defm target_backend : ForTarget<"Xsycl-target-backend", "OpenCL build options, those of ocloc or ptxas, or the CPU's -march">;
  defm target_linker : ForTarget<"Xsycl-target-linker", "OpenCL link options">;
  def Xs : S<"Xs", "<args>", "-Xsycl-target-backend for every target">;
  def Xs_joined : J<"Xs", "<arg>", "The same, passing -<arg>">;
  def Xarch_host : S<"Xarch_host", "<args>", "Flags for the host only">;
  def Xarch_device : S<"Xarch_device", "<args>", "Flags for device compiles only">;

  def jobs : JoinedOrSeparate<["-"], "j">, MetaVarName<"<n>">, HelpText<"Run at most <n> steps at a time">;
  def link_jobs : J<"fsycl-max-parallel-link-jobs=", "<n>", "Build at most <n> images at a time">;
  def save_temps_eq : Joined<["-", "--"], "save-temps=">, MetaVarName<"<cwd|obj>">, HelpText<"Keep intermediate files">;
  def save_temps : Flag<["-", "--"], "save-temps">, Alias<save_temps_eq>, AliasArgs<["cwd"]>;
  def save_offload_code : J<"save-offload-code=", "<dir>", "Keep the images in <dir>">;
  def dump_device_code : Joined<["-"], "fsycl-dump-device-code=">, Alias<save_offload_code>;
  def time_trace : F<"ftime-trace", "Write one trace of the build beside its output">;
  def time_trace_eq : J<"ftime-trace=", "<file|dir>", "Write it there">;
  def time_trace_granularity : J<"ftime-trace-granularity=", "<us>", "Leave out shorter events (default: 500)">;
  def time_trace_per_pass : F<"ftime-trace-per-pass", "Write a trace for each pass instead, under DPC++'s names">;
  def time_report : F<"ftime-report", "Print each node's time and memory, and the critical path">;
  def diagnostics_sarif : F<"fdiagnostics-format=sarif", "Print all passes' diagnostics as one SARIF document">;

  def print_phases_eq : JJ<"print-phases=", "<tree|json|dot>", "Print the phase graph and run nothing">;
  def print_phases : Flag<["--"], "print-phases">, Alias<print_phases_eq>, AliasArgs<["tree"]>;
  def ccc_print_phases : Flag<["-"], "ccc-print-phases">, Alias<print_phases_eq>, AliasArgs<["tree"]>;
  def print_commands : F<"###", "Print each step's command and run nothing">;
  def verbose : F<"v", "Print each step's command as it runs">;
  def verbose_long : Flag<["--"], "verbose">, Alias<verbose>;
  def help : Flag<["--", "-"], "help">, HelpText<"Print this text">;
  def version : FF<"version", "Print the versions of dpcxx, LLVM and CUDA">;
  def doctor : FF<"doctor", "Report the toolkits, targets and devices that are found">;

  def fp_model_eq : J<"fp-model=", "<model>", "-ffp-model=<model>">;
  def fp_model : Separate<["-"], "fp-model">, Alias<fp_model_eq>;
  def fp_speculation_eq : J<"fp-speculation=", "<fast|safe|strict>", "-ffp-exception-behavior=ignore, maytrap or strict, on the host">;
  def fp_speculation : Separate<["-"], "fp-speculation">, Alias<fp_speculation_eq>;
  def no_ftz : F<"no-ftz", "Keep denormals (default); refused with fast math, which may flush them">;
  def mkl : J<"qmkl", "<...>", "Give SYCL code oneMKL's interface, through oneMath">;
  def old_mkl : Joined<["-"], "mkl">, Alias<mkl>;
  def dry_run : Flag<["-"], "dryrun">, Alias<print_commands>;
  def : Flag<["-"], "#">, Alias<print_commands>;
}

let Group = for_targets in {
  defm precise_divide : Switch<"offload-fp32-prec-div", "Round float division correctly on every target",
                               "Let NVIDIA and AMD GPUs approximate it">;
  defm precise_sqrt : Switch<"offload-fp32-prec-sqrt", "Round float square roots correctly on every target",
                             "Let NVIDIA and AMD GPUs approximate them">;
  def cuda_precise_sqrt : Flag<["-"], "fcuda-prec-sqrt">, Alias<precise_sqrt>;
  def no_cuda_precise_sqrt : Flag<["-"], "fno-cuda-prec-sqrt">, Alias<no_precise_sqrt>;
  def old_precise_sqrt : Flag<["-"], "fsycl-fp32-prec-sqrt">, Alias<precise_sqrt>;
  // The options.td in each target's folder.
  include "target_options.td"
}

let Group = respelt in {
  def qopenmp : F<"qopenmp", "-fopenmp">;
  def fiopenmp : F<"fiopenmp", "-fopenmp">;
  def qno_openmp : F<"qno-openmp", "-fno-openmp">;
  def qopenmp_simd : F<"qopenmp-simd", "-fopenmp-simd">;
  def qno_openmp_simd : F<"qno-openmp-simd", "-fno-openmp-simd">;
  def xhost : F<"xHost", "-march=native">;
  def xhost_lower : Flag<["-"], "xhost">, Alias<xhost>;
  def xhost_upper : Flag<["-"], "xHOST">, Alias<xhost>;
  def xsse : F<"xSSE4.2", "-march=x86-64-v2">;
  def xavx : F<"xAVX", "-march=sandybridge">;
  def xavx2 : F<"xCORE-AVX2", "-march=x86-64-v3">;
  def xavx512 : F<"xCORE-AVX512", "-march=x86-64-v4">;
  def ipo : F<"ipo", "-flto">;
  def fma : F<"fma", "-ffp-contract=fast">;
  def no_fma : F<"no-fma", "-ffp-contract=off">;
  def unroll : F<"unroll", "-funroll-loops">;
  def no_ipo : F<"no-ipo", "-fno-lto">;
  def fiopenmp_simd : F<"fiopenmp-simd", "-fopenmp-simd">;
  def ansi_alias : F<"ansi-alias", "-fstrict-aliasing">;
  def no_ansi_alias : F<"no-ansi-alias", "-fno-strict-aliasing">;
  def vec : F<"vec", "-fvectorize">;
  def no_vec : F<"no-vec", "-fno-vectorize">;
  def nolib_inline : F<"nolib-inline", "-fno-builtin">;
  def fstack_security_check : F<"fstack-security-check", "-fstack-protector-strong">;
  def fhonor_nan_compares : F<"fhonor-nan-compares", "-fhonor-nans">;
  def qopt_zmm_usage_high : F<"qopt-zmm-usage=high", "-mprefer-vector-width=512">;
  def qopt_zmm_usage_low : F<"qopt-zmm-usage=low", "-mprefer-vector-width=256">;
  def fortlib : F<"fortlib", "-lgfortran">;
}

let Group = accepted in {
  defm dead_args : Switch<"sycl-dead-args-optimization", "A closure is one argument", "A closure is one argument">;
  defm early : Switch<"sycl-early-optimizations", "Each image is optimised once, after the link",
                      "Each image is optimised once, after the link">;
  def range_rounding : J<"fsycl-range-rounding=", "<mode>", "Rounding is never visible to a kernel">;
  def no_range_rounding : F<"fsycl-disable-range-rounding", "Rounding is never visible to a kernel">;
  defm offload_lto : Switch<"offload-lto", "Device code is always linked as IR", "Device code is always linked as IR">;
  def offload_lto_eq : Joined<["-"], "foffload-lto=">, Alias<offload_lto>;
  def no_version_check : FF<"no-cuda-version-check", "Any version of the toolkit is tried">;
  def static_intel : F<"static-intel", "No library of Intel's is linked">;
  def shared_intel : F<"shared-intel", "No library of Intel's is linked">;
  def no_intel_lib : J<"no-intel-lib", "<...>", "No library of Intel's is linked">;
  def tuning_hint : J<"qopt-prefetch", "<...>", "It only tunes Intel's optimiser, as do -fvec-*, -qno-opt-* and their kin">;
  foreach name = ["fvec-", "fno-vec-", "qno-opt-", "qopt-streaming-stores", "qopt-dynamic-align",
                  "qopt-mem-layout-trans", "qopt-multiple-gather-scatter-by-shuffles", "qopt-for-throughput",
                  "qopt-jump-tables", "qopt-assume-no-loop-carried-dep", "qopt-dword-index-for-array-of-structs",
                  "qoverride-limits", "vec-threshold", "inline-level=", "inline-forceinline", "scalar-rep",
                  "no-scalar-rep", "global-hoist", "no-global-hoist", "floop-scalar-replacement",
                  "fno-loop-scalar-replacement", "fno-alias", "fargument-noalias", "fno-honor-nan-compares",
                  "fuse-complex-intrinsics", "fprofile-ml-use"] in
    def : Joined<["-"], name>, Alias<tuning_hint>;
  def diag_disable : J<"diag-disable=", "<list>", "dpcxx has no numbered diagnostics">;
  def diag_disable_separate : Separate<["-"], "diag-disable">, Alias<diag_disable>;
  def no_remark_debug : F<"Rno-debug-disables-optimization", "dpcxx has no such remark">;
  def new_driver : FF<"offload-new-driver", "There is one offload model">;
  def no_new_driver : FF<"no-offload-new-driver", "There is one offload model">;
  def preview : F<"fpreview-breaking-changes", "There is one runtime">;
  def compression_level : JJ<"offload-compression-level=", "<n>", "There is one level">;
  def no_link_spirv : F<"fno-sycl-link-spirv", "A link that names targets builds only those">;
  def device_lib : J<"fsycl-device-lib=", "<list>", "Only the functions in use are linked">;
  def no_device_lib : J<"fno-sycl-device-lib=", "<list>", "Only the functions in use are linked">;
  defm force_inline : Switch<"sycl-force-inline-kernel-lambda", "The optimiser decides", "The optimiser decides">;
  def no_warn_sycl : J<"Wno-sycl-", "<name>", "dpcxx has no such warning">;
  def warn_sycl : Joined<["-"], "Wsycl-">, Alias<no_warn_sycl>;
  def error_sycl : Joined<["-"], "Werror=sycl-">, Alias<no_warn_sycl>;
  def no_error_sycl : Joined<["-"], "Wno-error=sycl-">, Alias<no_warn_sycl>;
  def no_warn_recommended : F<"Wno-recommended-option", "dpcxx has no such warning">;
  def no_warn_sub_group : F<"Wno-incorrect-sub-group-size", "dpcxx has no such warning">;
  def no_warn_unknown_cuda : F<"Wno-unknown-cuda-version", "dpcxx has no such warning">;
}

let Group = refused in {
  def host_compiler : J<"fsycl-host-compiler", "<...>", "the host pass must be Clang's, since it records the kernels that are checked against the device's">;
  def pstl : J<"fsycl-pstl-offload", "<...>", "it needs oneDPL's replacement of the standard library">;
  def fp64_emulation : F<"fsycl-fp64-conv-emu", "double is never emulated">;
  def fpga : F<"fintelfpga", "there is no FPGA target">;
  def link_early : J<"fsycl-link=", "<...>", "it is for FPGAs; use -fsycl-link">;
  def static_lib : J<"foffload-static-lib=", "<...>", "name the archive as any other input">;
  def openmp_targets : J<"fopenmp-targets=", "<...>", "OpenMP runs only on the host">;
  foreach name = ["Xopenmp-target-", "fopenmp-target-", "fopenmp-device-", "fno-openmp-device-",
                  "fopenmp-concurrent-host-device-compile", "fopenmp-declare-target-",
                  "fopenmp-max-parallel-link-jobs="] in
    def : Joined<["-"], name>, Alias<openmp_targets>;
  def external_assembler : F<"fno-integrated-as", "objects are always written by LLVM">;
  def other_sycl : J<"fsycl", "<...>", "it is a rare or Intel-only option of DPC++ that dpcxx does not have">;
  def other_no_sycl : J<"fno-sycl-", "<...>", "it is a rare or Intel-only option of DPC++ that dpcxx does not have">;
  def intel_target : J<"ftarget-", "<...>", "it is a rare option for Intel's GPU compiler">;
  def tbb : F<"qtbb", "link with -ltbb">;
  def old_tbb : Flag<["-"], "tbb">, Alias<tbb>;
  def fast : F<"fast", "name its parts: -O3 -ffast-math -flto">;
  def debug : J<"debug", "<...>", "use -g">;
  def old_openmp : F<"openmp", "use -fopenmp">;
  def other_icpx : J<"q", "<...>", "it is an option of icpx that dpcxx does not have">;
  foreach name = ["ax", "fimf-", "unroll=", "Qoption", "daal", "ipp", "device-math-lib=", "falign-stack=",
                  "ffp-accuracy=", "fheader-search=", "fintel-long-double-size=", "fprofile-dwo-dir=",
                  "fprofile-sample-generate", "fstack-limit-register=", "iexternal", "isystem-env=",
                  "ivfsoverlay-lib", "mauto-arch=", "mdebug-line-version=", "parallel-source-info", "sox",
                  "vecabi="] in
    def : Joined<["-"], name>, Alias<other_icpx>;
  def ftz : F<"ftz", "it is an option of icpx that dpcxx does not have; -ffast-math flushes denormals">;
  def other_icpx_flag : F<"use-intel-optimized-headers", "it is an option of icpx that dpcxx does not have">;
  foreach name = ["align", "fhelp", "femit-class-debug-always", "fno-emit-class-debug-always",
                  "fmaintain-32-byte-stack-align", "fmerge-debug-strings", "fno-merge-debug-strings",
                  "fsystem-debug", "fno-system-debug", "gintel-sti", "mintrinsic-promote", "mllvm-lto",
                  "mstackrealignext", "no-parallel-source-info", "no-sox", "pc", "pc32", "pc64", "pc80", "pch-use",
                  "#x", "regcall", "strict-ansi", "traceback", "use-msasm"] in
    def : Flag<["-"], name>, Alias<other_icpx_flag>;
  def : Flag<["--"], "intel">, Alias<other_icpx_flag>;
  def preprocess_plain : F<"EP", "use -E -P">;
  def working_directory : J<"working-directory", "<...>", "run dpcxx in that folder">;
  def process_report : J<"fproc-stat-report", "<...>", "use -ftime-report">;
  def no_bundle_arch : F<"fno-bundle-offload-arch", "fat objects always name their architecture">;
}
