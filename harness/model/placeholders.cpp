#include "model/placeholders.hpp"

#include "model/text.hpp"

namespace gauntlet::inline model {
namespace {

template <typename Lookup>
std::string replace_each(std::string_view text, const Lookup& lookup) {
  std::string filled;
  for (auto open = text.find("${{"); open != std::string_view::npos; open = text.find("${{")) {
    const std::size_t close = text.find("}}", open);
    if (close == std::string_view::npos) throw InputError("'${{' has no closing '}}'");
    filled.append(text.substr(0, open)).append(lookup(trim(text.substr(open + 3, close - open - 3))));
    text.remove_prefix(close + 2);
  }
  return filled.append(text);
}

}  // namespace

std::vector<std::string_view> placeholder_names(std::string_view text) {
  std::vector<std::string_view> names;
  replace_each(text, [&](std::string_view name) { return names.emplace_back(name); });
  return names;
}

std::string fill_placeholders(std::string_view text, const Axes& axes, const CellFolders& folders) {
  return replace_each(text, [&](std::string_view name) -> std::string {
    if (name == "cell.dir") return folders.cell;
    if (name == "setup.dir") return folders.setup;
    const Value* value = find_value(axes, name.substr(name.find('.') + 1));
    return value != nullptr ? exact_text(*value) : "";
  });
}

}  // namespace gauntlet::inline model
