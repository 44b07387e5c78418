# The CMake packages, the compatibility prefix, and installation. All paths inside are relative.
include(CMakePackageConfigHelpers)

set(package_dir ${PROJECT_BINARY_DIR}/lib/cmake/dpcxx)
configure_file(cmake/package/dpcxxConfig.cmake ${package_dir}/dpcxxConfig.cmake COPYONLY)
write_basic_package_version_file(${package_dir}/dpcxxConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

set(compat ${PROJECT_BINARY_DIR}/lib/dpcxx/compat)
configure_file(cmake/package/IntelSYCLConfig.cmake ${compat}/lib/cmake/IntelSYCL/IntelSYCLConfig.cmake COPYONLY)
file(MAKE_DIRECTORY ${compat}/bin)
foreach(name icpx icx clang++)
  file(CREATE_LINK ../../../../bin/dpcxx ${compat}/bin/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../../../bin/dpcxx-ls ${compat}/bin/sycl-ls SYMBOLIC)
file(CREATE_LINK ../../../libdpcxx-rt.so.2 ${compat}/lib/libsycl.so SYMBOLIC)
# A program that is linked with libsycl.so looks for the runtime's own name in this folder.
file(CREATE_LINK ../../../libdpcxx-rt.so.2 ${compat}/lib/libdpcxx-rt.so.2 SYMBOLIC)
file(CREATE_LINK ../../../include/dpcxx-sycl ${compat}/include SYMBOLIC)

configure_file(cmake/package/MKLConfig.cmake ${compat}/lib/cmake/mkl/MKLConfig.cmake COPYONLY)
file(GLOB_RECURSE mkl_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/cmake/package cmake/package/mkl/*)
foreach(header ${mkl_headers})
  configure_file(cmake/package/${header} ${compat}/${header} COPYONLY)
endforeach()
# oneMath's libraries had oneMKL's name, and Makefiles still use it.
foreach(part "" _blas_cublas _blas_netlib _dft_cufft _lapack_cusolver _rng_curand _sparse_blas_cusparse)
  file(CONFIGURE OUTPUT ${compat}/lib/libonemkl${part}.so CONTENT "INPUT(-lonemath${part})\n")
endforeach()
configure_file(cmake/package/dpcxx.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/dpcxx.pc @ONLY)

# CMake looks beside a Clang for the scanner of C++20 modules, and tries this name first.
set(scanner ${PROJECT_BINARY_DIR}/bin/clang-scan-deps-${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR})
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
file(CREATE_LINK dpcxx ${scanner} SYMBOLIC)

add_custom_target(toolchain DEPENDS dpcxx dpcxx-driver dpcxx-runtime dpcxx-ls device-libraries)

set_target_properties(dpcxx PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
install(TARGETS dpcxx dpcxx-driver dpcxx-ls dpcxx-runtime RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(DIRECTORY runtime/include/ DESTINATION include/dpcxx-sycl)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/dpcxx ${PROJECT_BINARY_DIR}/lib/cmake ${PROJECT_BINARY_DIR}/lib/pkgconfig
        DESTINATION lib)
install(FILES ${scanner} DESTINATION bin)
install(DIRECTORY docs examples DESTINATION share/doc/dpcxx USE_SOURCE_PERMISSIONS)
install(FILES LICENSE README.md CHANGELOG.md DESTINATION share/doc/dpcxx)
install(DIRECTORY driver/include/ DESTINATION include)
install(FILES share/dpcxx.1 DESTINATION share/man/man1)
install(FILES share/completion.bash DESTINATION share/bash-completion/completions RENAME dpcxx)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The dpcxx project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# Clang's own headers, a linker, and the C++ library's headers are needed to build programs.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libllvm22, libclang-cpp22, libclang-common-22-dev, lld-22, binutils, libstdc++-12-dev, libc6-dev, zlib1g, libomp-22-dev, clang-tools-22")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ocl-icd-libopencl1)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libclang-rt-22-dev)
include(CPack)
