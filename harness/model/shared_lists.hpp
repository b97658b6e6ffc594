#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace gauntlet::inline model {

// Lists of numbers that grow at their ends, and share their starts. Most tests have the same results in the
// same cells, so a million tests need only a few lists between them. A list is a number, and 0 is empty.
class SharedLists {
 public:
  using List = std::uint32_t;

  // Equal lists that get the same item in the same round stay equal.
  List extended(List list, std::uint32_t item) {
    const auto [found, is_new] =
        made_.try_emplace(std::uint64_t{list} << 32 | item, static_cast<List>(links_.size()));
    if (is_new) links_.push_back({list, item});
    return found->second;
  }

  void end_round() { made_ = decltype(made_)(); }

  bool ends_with(List list, std::uint32_t item) const { return list != 0 && links_[list].item == item; }

  std::vector<std::uint32_t> items(List list) const {
    std::vector<std::uint32_t> all;
    for (; list != 0; list = links_[list].before) all.push_back(links_[list].item);
    std::ranges::reverse(all);
    return all;
  }

 private:
  struct Link {
    List before = 0;
    std::uint32_t item = 0;
  };

  std::vector<Link> links_ = std::vector<Link>(1);
  std::unordered_map<std::uint64_t, List> made_;
};

}  // namespace gauntlet::inline model
