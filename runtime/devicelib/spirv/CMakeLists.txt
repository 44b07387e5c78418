# Only a SYCL device pass has generic pointers, and it emits nothing unless told to.
dpcxx_device_library(spir64 --target=spir64 -Xclang -fsycl-is-device -femit-all-decls
                     -ffreestanding -fno-convergent-functions)
