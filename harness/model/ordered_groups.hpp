#pragma once

#include <list>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace gauntlet::inline model {

// A map from text that keeps the order in which keys first came, as reports do. References stay valid.
template <typename Mapped>
class OrderedGroups {
 public:
  OrderedGroups() = default;
  OrderedGroups(OrderedGroups&&) noexcept = default;
  OrderedGroups& operator=(OrderedGroups&&) noexcept = default;

  Mapped& operator[](std::string_view key) {
    if (const auto found = index_.find(key); found != index_.end()) return *found->second;
    auto& [stored_key, mapped] = entries_.emplace_back(std::string(key), Mapped{});
    index_.emplace(stored_key, &mapped);
    return mapped;
  }

  bool empty() const { return entries_.empty(); }
  std::size_t size() const { return entries_.size(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  auto begin() { return entries_.begin(); }
  auto end() { return entries_.end(); }

 private:
  std::list<std::pair<const std::string, Mapped>> entries_;
  std::unordered_map<std::string_view, Mapped*> index_;
};

}  // namespace gauntlet::inline model
