#pragma once

// The lines of a YAML file, for what yaml-cpp does not tell: how a null was spelled, whether a quote
// was closed, and whether a tab is to blame.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/input_error.hpp"

namespace gauntlet::matrix {

class YamlSource {
 public:
  // Lines and columns count from 0 here, as yaml-cpp's do.
  struct Place {
    int line = 0;
    int column = 0;
  };

  // Throws InputError for a NUL byte, which yaml-cpp would take for the start of an escape.
  YamlSource(std::string path, std::string_view bytes);

  SourcePosition whole_file() const { return {file_}; }
  SourcePosition position(Place place) const;

  // The rest of the line from the node that starts here, without its anchor.
  std::string_view node_text(Place place) const;

  // "null", "~" and the like, or "" where nothing was typed.
  std::string_view null_spelling(Place place, bool is_key) const;

  // The dash of the empty list item that comes before this place.
  Place lone_dash_before(Place place) const;

  std::optional<Place> tab_in_indentation(int line) const;

  // Throws InputError where one of these lines has a character that only looks like YAML's syntax.
  void refuse_lookalikes(int first_line, int last_line) const;

  // Whether the node that starts here opens a quote that never closes, or that takes in a line
  // indented by no more than `parent_indent`.
  bool quote_runs_away(Place place, int parent_indent) const;

  // A quote that opens from `start` on, and is still open at the start of `line`.
  std::optional<Place> quote_reaching(Place start, int line) const;

 private:
  std::string_view line_text(int line) const;
  std::optional<Place> closing_quote(Place opening) const;

  std::shared_ptr<const SourceFile> file_;
  std::vector<std::string_view> lines_;
};

}  // namespace gauntlet::matrix
