# The step `ptx` retargets the library to each architecture, so this one only unlocks built-ins.
dpcxx_device_library(nvptx64 --target=nvptx64-nvidia-cuda -march=sm_70 -nogpulib -ffreestanding
                     -nostdlibinc -fconvergent-functions -Xclang -target-feature -Xclang +ptx63)
