// How device code is stored in host objects.
//
// RECORDS are LLVM's OffloadBinary, of offload kind SYCL: named strings and a payload. They follow
// one another, with any number of zero bytes between them.
//
//   dpcxx-version              The record's version.
//   triple, arch               The target's short name, such as nvptx64, and its architecture.
//   checksum, fields-checksum  XXH3 of the stored payload, and of the other strings.
//   zlib-size                  The size of a compressed payload after decompression.
//   unit, source               Of a unit: the id that a file's units share, and the file's name.
//   link-argument-N            Of a unit: an option that the link repeats.
//   compile-opts               Of an image: options for the device's own compiler.
//   properties                 Of an image, as JSON: kernels, specialization constants, globals.
//   fatbinary                  Of an image whose code is in .nv_fatbin: the code's checksum.
//
// A FAT OBJECT has a record for each unit, with LLVM bitcode or SPIR-V, in `PackageSection`; in an
// LTO object that is a global in that section. It defines `PresentUnitPrefix`, weak and absolute,
// and leaves `FinishedUnitPrefix` undefined, which draws the unit's images out of an archive. No
// relocation uses the latter, so it may stay undefined. A file without device code has neither.
//
// A DEVICE-LINKED OBJECT or a program has a record for each image in `ImageSection`, with SPIR-V,
// an AMD code object or a compressed fatbinary. It also has:
//
//   .nv_fatbin, .nvFatBinSegment      Uncompressed fatbinaries, where NVIDIA's tools look.
//   __dpcxx_cpu_<entry>               A CPU kernel's entry point; weak and hidden.
//   `FinishedUnitPrefix`              Weak and hidden.
//   __dpcxx_only_kernel_named_<name>  Hidden, in a section group keyed by the kernel's definition:
//                                     equal kernels merge, and others are a duplicate symbol.
//   A constructor and a destructor    Of priority 1. They pass the image table to
//                                     __dpcxx_register_images_v2 and __dpcxx_unregister_images_v2.
//
// An image's SPECIALIZATION CONSTANTS lie one after another, each at a multiple of 4 bytes. In
// SPIR-V each 32-bit word is a constant whose id is its offset divided by 4. Other targets read the
// same layout from device memory.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace dpcxx {

/// A fat object's units. Linkers keep it under `-r` and drop it otherwise.
inline constexpr llvm::StringLiteral PackageSection = ".llvm.offloading";
/// A record for each finished image. The registered tables point into it.
inline constexpr llvm::StringLiteral ImageSection = ".dpcxx.images";

/// With a unit's id: defined by its host object, so a link's output shows who took part.
inline constexpr llvm::StringLiteral PresentUnitPrefix = "__dpcxx_unit_";
/// With a unit's id: wanted by its host object, and defined by the object that holds its images.
inline constexpr llvm::StringLiteral FinishedUnitPrefix = "__dpcxx_device_link_of_";

} // namespace dpcxx
