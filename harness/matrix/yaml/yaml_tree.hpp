#pragma once

// A YAML document as an immutable tree that knows where each part was typed.

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/input_error.hpp"

namespace gauntlet::matrix {

struct YamlNode;
using YamlTree = std::shared_ptr<const YamlNode>;  // an alias shares its anchor's node

struct YamlNode {
  enum class Kind { empty, scalar, list, mapping };
  enum class Keyword { none, null, merge };  // what YAML makes of an unquoted `null`, `~` or `<<`

  struct Entry {
    YamlTree key;  // a scalar
    YamlTree value;
  };

  Kind kind = Kind::empty;
  SourcePosition position{};
  std::string text{};  // as it was typed
  Keyword keyword = Keyword::none;
  std::vector<YamlTree> items{};
  std::vector<Entry> entries{};  // with `<<` merged in, and no key twice
};

// Both throw InputError.
std::string read_input_file(const std::filesystem::path& path, std::size_t most_bytes);
YamlTree parse_yaml(std::string path, std::string_view bytes, std::size_t most_bytes);

}  // namespace gauntlet::matrix
