#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diagnose/findings/result_table.hpp"

namespace gauntlet::diagnose {

// Which cells of a suite ran on which node and which GPU.
class PlaceIndex {
 public:
  struct Blame {
    std::vector<std::string> places;
    RowSet rows;  // all that ran there
  };

  explicit PlaceIndex(const ResultTable& table);

  // The places where these failures gather far beyond chance, if there are any.
  std::optional<Blame> blame(const RowSet& failures) const;

  // A node on which all of these ran and nothing passed, or "".
  std::string node_with_only(const RowSet& failures) const;

 private:
  struct Entry {
    std::string name;
    bool is_gpu;
    std::vector<std::size_t> rows{};
  };

  const Entry* worst_place(const RowSet& failures, const RowSet& passes) const;
  RowSet rows_on(const Entry& place) const;

  const ResultTable& table_;
  std::vector<Entry> places_;  // a node comes before its GPUs
  std::size_t node_count_ = 0;
};

}  // namespace gauntlet::diagnose
