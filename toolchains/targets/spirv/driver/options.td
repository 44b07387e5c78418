defm spirv_backend : Switch<"sycl-use-spirv-backend-for-spirv-gen", "Make SPIR-V with LLVM's back end (default)",
                            "Make SPIR-V with llvm-spirv">;
defm translator : ForTarget<"Xspirv-translator", "Options for llvm-spirv">;
def register_mode : J<"ftarget-register-alloc-mode=", "<gpu:mode>", "The register file of an Intel GPU, as in pvc:large">;
def compile_fast : F<"ftarget-compile-fast", "Compile large kernels faster for Intel GPUs, at a cost to their speed">;
