dpcxx_device_library(native_cpu -fPIC -fno-stack-protector)
