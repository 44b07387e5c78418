// The value of ONEAPI_DEVICE_SELECTOR.
#pragma once

#include <sycl/info.hpp>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dpcxx::runtime {

class DeviceFilter {
public:
  using TypeTest = std::function<bool(sycl::info::device_type)>;

  /// Empty text allows every device. Malformed text throws `errc::invalid`.
  explicit DeviceFilter(std::string_view text);

  /// False if the back end need not be loaded, since none of its devices could pass.
  bool mayAllow(std::string_view backend) const;
  bool allows(std::string_view backend, unsigned index, const TypeTest &isOfType) const;

private:
  /// One device of one term.
  struct Rule {
    std::string backend;
    sycl::info::device_type type = sycl::info::device_type::all;
    std::optional<unsigned> index;

    bool covers(std::string_view name) const { return backend == "*" || backend == name; }
  };

  void parseTerm(std::string_view term);

  std::vector<Rule> included, excluded;
};

} // namespace dpcxx::runtime
