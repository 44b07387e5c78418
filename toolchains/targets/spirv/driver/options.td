defm spirv_backend : Switch<"sycl-use-spirv-backend-for-spirv-gen", "Make SPIR-V with LLVM's back end (default)",
                            "Make SPIR-V with llvm-spirv">;
defm translator : ForTarget<"Xspirv-translator", "Options for llvm-spirv">;
