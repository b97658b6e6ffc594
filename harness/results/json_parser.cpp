#include "results/json_parser.hpp"

#include <fmt/format.h>

namespace gauntlet::results {

void JsonParser::read(Element json, Axes& axes) {
  const simdjson::dom::object object = json;
  axes.reserve(object.size());
  std::string key;
  for (const auto [axis, member] : object) {
    key.assign(axis).push_back('\0');
    member.is_string() ? key.append("=").append(std::string_view(member))
                       : key.append(simdjson::minify(member));
    auto& shared = axis_values_[key];
    if (!shared) {
      Value value;
      read(member, value);
      shared = std::make_shared<const AxisValue>(std::string(axis), std::move(value));
    }
    axes.push_back(shared);
  }
}

void check_format(JsonParser::Element json) {
  if (const std::int64_t format = json["format"]; format > results_format) {
    throw std::runtime_error(
        fmt::format("the results have format {}, and this Gauntlet reads up to {}; use a newer one", format,
                    results_format));
  }
}

}  // namespace gauntlet::results
