// Finds the installed drivers as an ICD loader would, and beside them the one of scripts/setup.
#include "runtime/src/backends/opencl/device.hpp"
#include "runtime/src/environment.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include <dlfcn.h>
#include <glob.h>

namespace dpcxx::runtime::opencl {
namespace {

namespace fs = std::filesystem;

constexpr const char *SystemVendors = "/etc/OpenCL/vendors";

fs::path toolsFolder() {
  if (const std::string folder = environment("DPCXX_TOOLS_DIR"); !folder.empty())
    return folder;
  const std::string data = environment("XDG_DATA_HOME");
  return fs::path(data.empty() ? environment("HOME") + "/.local/share" : data) / "dpcxx/tools";
}

/// Each place is a folder of `.icd` files, one such file or a library.
std::vector<std::string> placesToSearch() {
  std::vector<std::string> places = split(environment("OCL_ICD_FILENAMES"), ':');
  if (const std::string vendors = environment("OCL_ICD_VENDORS"); !vendors.empty()) {
    places.push_back(vendors);
    return places;
  }
  places.emplace_back(SystemVendors);
  places.push_back(toolsFolder() / "etc/OpenCL/vendors");
  return places;
}

std::vector<std::string> librariesAt(const fs::path &place) {
  std::error_code ignored;
  std::set<fs::path> files;
  if (place.extension() == ".icd")
    files.insert(place.has_parent_path() ? place : SystemVendors / place);
  else if (!fs::is_directory(place, ignored) &&
           place.filename().string().find(".so") != std::string::npos)
    return {place};
  for (fs::directory_iterator entry(place, ignored), end; entry != end; entry.increment(ignored))
    if (entry->path().extension() == ".icd")
      files.insert(entry->path());
  std::vector<std::string> libraries;
  for (const fs::path &file : files) {
    std::string line;
    std::getline(std::ifstream(file), line);
    line.erase(line.find_last_not_of(" \t\r") + 1);
    if (!line.empty())
      libraries.push_back(line);
  }
  return libraries;
}

std::vector<cl_platform_id> platformsOf(void *library) {
  auto *find =
      reinterpret_cast<void *(*)(const char *)>(dlsym(library, "clGetExtensionFunctionAddress"));
  auto *list =
      reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(find ? find("clIcdGetPlatformIDsKHR") : nullptr);
  cl_uint count = 0;
  if (!list || list(0, nullptr, &count) != CL_SUCCESS || count == 0)
    return {};
  std::vector<cl_platform_id> platforms(count);
  return list(count, platforms.data(), nullptr) == CL_SUCCESS ? platforms
                                                              : std::vector<cl_platform_id>();
}

Platform describePlatform(cl_platform_id id) {
  const auto text = [&](cl_platform_info name) {
    return query<std::string>(api(id).clGetPlatformInfo, id, name);
  };
  Platform platform{.name = text(CL_PLATFORM_NAME),
                    .vendor = text(CL_PLATFORM_VENDOR),
                    .version = text(CL_PLATFORM_VERSION),
                    .extensions = split(text(CL_PLATFORM_EXTENSIONS), ' '),
                    .nativeHandle = id};
  cl_uint count = 0;
  if (api(id).clGetDeviceIDs(id, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS)
    return platform;
  std::vector<cl_device_id> devices(count);
  if (api(id).clGetDeviceIDs(id, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr) == CL_SUCCESS)
    for (cl_device_id device : devices)
      platform.devices.push_back(std::make_unique<OpenClDevice>(id, platform.name, device));
  return platform;
}

/// A program that uses native handles calls OpenCL through a loader of its own. Under cl_khr_icd
/// 2.0, that loader can dispatch only on objects that were made after it had met the driver.
void startProgramsLoader() {
  cl_uint count = 0;
  if (void *list = dlsym(RTLD_DEFAULT, "clGetPlatformIDs"))
    reinterpret_cast<decltype(&clGetPlatformIDs)>(list)(0, nullptr, &count);
}

Discovery discover() {
  startProgramsLoader();
  Discovery discovery;
  std::set<void *> loaded;
  std::string searched, failures;
  for (const std::string &place : placesToSearch()) {
    searched += (searched.empty() ? "" : ", ") + place;
    for (const std::string &name : librariesAt(place)) {
      void *library = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
      if (!library)
        failures += std::string("; ") + dlerror();
      else if (loaded.insert(library).second)
        for (cl_platform_id platform : platformsOf(library))
          discovery.platforms.push_back(describePlatform(platform));
    }
  }
  if (discovery.platforms.empty())
    discovery.absenceReason = "no OpenCL driver with a platform in " + searched + failures;
  return discovery;
}

/// Whether there is a device node through which OpenCL could run SPIR-V on a GPU.
bool mayHaveGpu() {
  static const bool answer = [] {
    glob_t matches;
    int status = glob("/dev/{dri/renderD*,kfd,dxg,mali*,kgsl*}", GLOB_BRACE, nullptr, &matches);
    globfree(&matches);
    return status != GLOB_NOMATCH;
  }();
  return answer;
}

const Backend backend("opencl", sycl::backend::opencl, "spir64", abi::ImageFormat::SpirV, discover,
                      {.mayHaveGpu = mayHaveGpu});

} // namespace
} // namespace dpcxx::runtime::opencl
