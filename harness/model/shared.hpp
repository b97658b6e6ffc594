#pragma once

#include <memory>

namespace gauntlet::inline model {

// A value whose copies take no memory until one is edited.
template <typename Held>
class Shared {
 public:
  Shared(Held value = {}) : held_(std::make_shared<Held>(std::move(value))) {}

  const Held& operator*() const { return *held_; }
  const Held* operator->() const { return held_.get(); }

  Held& edit() {
    if (held_.use_count() > 1) held_ = std::make_shared<Held>(*held_);
    return *held_;
  }

 private:
  std::shared_ptr<Held> held_;
};

}  // namespace gauntlet::inline model
