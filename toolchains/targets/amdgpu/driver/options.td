def rocm_path : JJ<"rocm-path=", "<dir>", "The ROCm installation whose device libraries to use">;
def rocm_device_lib_path : JJ<"rocm-device-lib-path=", "<dir>", "The folder of ROCm's ocml.bc and ockl.bc">;
def unsafe_fp_atomics : F<"munsafe-fp-atomics", "Let float atomics on AMD GPUs assume device memory and flush denormals">;
def no_unsafe_fp_atomics : F<"mno-unsafe-fp-atomics", "Keep them right for all memory and values (default)">;
let Group = refused in {
  def wavefront_size_64 : F<"mwavefrontsize64", "HIP runs each processor at its default size of wavefront">;
  def code_object_version : J<"mcode-object-version=", "<n>", "code objects always have version 5">;
}
