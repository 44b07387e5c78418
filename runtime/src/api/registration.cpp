// What a program or library calls as it is loaded and closed.
#include "runtime/src/backends/backend.hpp"
#include "runtime/src/programs/kernel_resolution.hpp"
#include "runtime/src/programs/main_program.hpp"
#include "runtime/src/scheduler/exit.hpp"

#include <span>

using namespace dpcxx::runtime;

/// The program itself is never unmapped, so its kernels serve until the last host task has ended.
static bool staysMapped(const void *table) { return isExiting() && isInMainProgram(table); }

void __dpcxx_register_images_v2(const dpcxx::abi::ImageTable *table) {
  ImageRegistry::instance().add(*table);
  if (table->version <= dpcxx::abi::ImageTableVersion)
    for (const dpcxx::abi::Image &image : std::span(table->images, table->imageCount))
      for (const Backend *backend = Backend::first; backend; backend = backend->next)
        if (backend->format == image.format)
          backend->traits.noteImage(image);
}

// A process that exits frees nothing, since the drivers may have shut down.
void __dpcxx_unregister_images_v2(const dpcxx::abi::ImageTable *table) {
  if (staysMapped(table))
    return;
  if (table->version <= dpcxx::abi::ImageTableVersion)
    finishCommandsOf(table->owner);
  for (const auto &record : ImageRegistry::instance().remove(*table))
    if (!isExiting())
      unload(*record);
}

void __dpcxx_register_variables_v2(const dpcxx::abi::VariableTable *table) {
  ImageRegistry::instance().add(*table);
}

void __dpcxx_unregister_variables_v2(const dpcxx::abi::VariableTable *table) {
  if (staysMapped(table))
    return;
  if (table->version <= dpcxx::abi::ImageTableVersion)
    finishCommandsOf(table->owner);
  for (const void *variable : ImageRegistry::instance().remove(*table))
    if (!isExiting())
      releaseDeviceGlobals(variable);
}
