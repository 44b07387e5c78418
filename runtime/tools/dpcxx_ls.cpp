// Lists the devices that programs built by dpcxx can use, and why the others cannot be used.
#include "runtime/src/environment.hpp"
#include "runtime/src/platform/aspects.hpp"
#include "runtime/src/platform/discovery.hpp"

#include <sycl/exception.hpp>

#include <cstdlib>
#include <iostream>
#include <span>
#include <string_view>

using namespace dpcxx::runtime;

namespace {

constexpr std::string_view Usage = R"(Usage: dpcxx-ls [--verbose] [--ignore-device-selectors]

Lists the SYCL devices of this machine, with the reason for each that is unusable.

  --verbose                   Show each device's limits and aspects
  --ignore-device-selectors   List devices that ONEAPI_DEVICE_SELECTOR excludes too
)";

void printDetails(const DeviceState &state) {
  const DeviceProperties &device = state.properties;
  constexpr unsigned MebibyteShift = 20, KibibyteShift = 10;
  std::cout << "    Vendor:           " << device.vendor << '\n';
  if (!device.architecture.empty())
    std::cout << "    Architecture:     " << device.architecture << '\n';
  std::cout << "    Compute units:    " << device.computeUnits << '\n'
            << "    Global memory:    " << (device.globalMemorySize >> MebibyteShift) << " MiB\n"
            << "    Local memory:     " << (device.localMemorySize >> KibibyteShift) << " KiB\n"
            << "    Work-group size:  up to " << device.maxWorkGroupSize << '\n'
            << "    Sub-group sizes: ";
  for (size_t size : device.subGroupSizes)
    std::cout << ' ' << size;
  std::cout << "\n    Aspects:         ";
  for (sycl::aspect aspect : aspectsIn(state.aspects))
    std::cout << ' ' << nameOf(aspect);
  std::cout << '\n';
}

void printBackend(const Backend &backend, bool verbose) {
  const LoadedBackend &loaded = load(backend);
  // Scripts search the standard output for a back end's name to learn that it has a device.
  if (loaded.found.empty())
    std::cerr << '[' << backend.name << "] none: " << loaded.absenceReason << '\n';
  for (const FoundDevice &device : loaded.found) {
    if (device.state && !device.visible)
      continue;
    std::ostream &stream = device.state ? std::cout : std::cerr;
    stream << selectorLabel(backend, device) << ' ' << device.platform.name << ", "
           << device.properties.name << ' ' << device.properties.version << " ["
           << device.properties.driverVersion << ']';
    if (!device.state)
      stream << ": unusable: " << device.properties.unusableReason;
    stream << '\n';
    if (device.state && verbose)
      printDetails(*device.state);
  }
}

} // namespace

int main(int argc, char **argv) try {
  bool verbose = false;
  for (std::string_view argument : std::span(argv, argc).subspan(1)) {
    if (argument == "--verbose" || argument == "-v") {
      verbose = true;
    } else if (argument == "--ignore-device-selectors") {
      unsetenv("ONEAPI_DEVICE_SELECTOR");
    } else if (argument == "--help" || argument == "-h") {
      std::cout << Usage;
      return EXIT_SUCCESS;
    } else {
      std::cerr << "dpcxx-ls: error: unknown argument '" << argument << "'\n" << Usage;
      return EXIT_FAILURE;
    }
  }
  if (const std::string selector = environment("ONEAPI_DEVICE_SELECTOR"); !selector.empty())
    std::cerr << "Filtered by ONEAPI_DEVICE_SELECTOR=" << selector << '\n';
  for (const Backend *backend : allBackends())
    printBackend(*backend, verbose);
  return std::cout.flush() ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const sycl::exception &error) {
  std::cerr << "dpcxx-ls: error: " << error.what() << '\n';
  return EXIT_FAILURE;
}
