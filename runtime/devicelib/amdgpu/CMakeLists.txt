# For no processor, so that nothing is folded for one size of wavefront. Clang would otherwise
# promise LLVM that no atomic reaches the memory of the host or of another GPU.
dpcxx_device_library(amdgcn --target=amdgcn-amd-amdhsa -mcode-object-version=5 -nogpulib
                     -ffreestanding -nostdlibinc -fconvergent-functions -fvisibility=default
                     -fatomic-fine-grained-memory -fatomic-remote-memory)
