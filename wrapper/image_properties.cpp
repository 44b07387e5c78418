#include "wrapper/image_properties.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ScopedPrinter.h>

namespace dpcxx {

namespace json = llvm::json;

static json::Value toJSON(const ImageProperties::Kernel &kernel) {
  json::Object object = toJson(kernel.record);
  object["symbol"] = kernel.symbol;
  if (kernel.entry != kernel.symbol)
    object["entry"] = kernel.entry;
  return object;
}

static bool fromJSON(const json::Value &value, ImageProperties::Kernel &kernel, json::Path path) {
  json::ObjectMapper mapper(value, path);
  if (!mapper || !mapper.map("symbol", kernel.symbol))
    return false;
  kernel.entry = kernel.symbol;
  kernel.record = kernelRecordFromJson(*value.getAsObject());
  return mapper.mapOptional("entry", kernel.entry);
}

static json::Value toJSON(const ImageProperties::SpecializationConstant &constant) {
  return json::Object{{"symbol", constant.symbol},
                      {"offset", constant.offset},
                      {"default", llvm::toHex(constant.defaultValue, /*LowerCase=*/true)}};
}

static bool fromJSON(const json::Value &value, ImageProperties::SpecializationConstant &constant,
                     json::Path path) {
  json::ObjectMapper mapper(value, path);
  std::string digits;
  uint64_t offset = 0;
  if (!mapper || !mapper.map("symbol", constant.symbol) || !mapper.map("offset", offset) ||
      !mapper.map("default", digits))
    return false;
  constant.offset = offset;
  return llvm::tryGetFromHex(digits, constant.defaultValue);
}

static json::Value toJSON(const ImageProperties::DeviceOnlyGlobal &global) {
  return json::Object{{"symbol", global.symbol},
                      {"size", global.size},
                      {"value", llvm::toHex(global.initialValue, /*LowerCase=*/true)}};
}

static bool fromJSON(const json::Value &value, ImageProperties::DeviceOnlyGlobal &global,
                     json::Path path) {
  json::ObjectMapper mapper(value, path);
  std::string digits;
  return mapper && mapper.map("symbol", global.symbol) && mapper.map("size", global.size) &&
         mapper.map("value", digits) && llvm::tryGetFromHex(digits, global.initialValue);
}

json::Value toJSON(const ImageProperties &image) {
  return json::Object{{"kernels", image.kernels},
                      {"specializationConstants", image.specializationConstants},
                      {"deviceGlobals", image.deviceGlobals},
                      {"deviceOnlyGlobals", image.deviceOnlyGlobals}};
}

static bool fromJSON(const json::Value &value, ImageProperties &image, json::Path path) {
  json::ObjectMapper mapper(value, path);
  return mapper && mapper.map("kernels", image.kernels) &&
         mapper.map("specializationConstants", image.specializationConstants) &&
         mapper.map("deviceGlobals", image.deviceGlobals) &&
         mapper.mapOptional("deviceOnlyGlobals", image.deviceOnlyGlobals);
}

static bool fromJSON(const json::Value &value, LinkProperties &link, json::Path path) {
  json::ObjectMapper mapper(value, path);
  return mapper && mapper.map("units", link.units) && mapper.map("images", link.images) &&
         mapper.mapOptional("parts", link.parts);
}

std::string toText(const ImageProperties &image) { return llvm::to_string(toJSON(image)); }

std::string toText(const LinkProperties &link) {
  return llvm::to_string(json::Value(
      json::Object{{"units", link.units}, {"images", link.images}, {"parts", link.parts}}));
}

/// LLVM's parser recurses, so text from a damaged file must not nest without bound.
static bool nestsTooDeeply(llvm::StringRef text) {
  constexpr int MaxDepth = 16;
  int depth = 0;
  bool isQuoted = false;
  for (size_t at = 0; at < text.size() && depth <= MaxDepth; ++at) {
    if (text[at] == '"')
      isQuoted = !isQuoted;
    else if (isQuoted)
      at += text[at] == '\\';
    else
      depth += (text[at] == '[' || text[at] == '{') - (text[at] == ']' || text[at] == '}');
  }
  return depth > MaxDepth;
}

template <typename Properties> static llvm::Expected<Properties> parse(llvm::StringRef text) {
  auto properties = nestsTooDeeply(text) ? llvm::createStringError("it nests too deeply")
                                         : json::parse<Properties>(text, "properties");
  if (!properties)
    return llvm::createStringError("the description of a device image is damaged: " +
                                   llvm::toString(properties.takeError()));
  return properties;
}

llvm::Expected<ImageProperties> parseImageProperties(llvm::StringRef text) {
  return parse<ImageProperties>(text);
}

llvm::Expected<LinkProperties> parseLinkProperties(llvm::StringRef text) {
  return parse<LinkProperties>(text);
}

} // namespace dpcxx
