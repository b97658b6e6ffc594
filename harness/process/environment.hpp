#pragma once

#include <map>
#include <string>
#include <string_view>

namespace gauntlet::process {

class Environment {
 public:
  // This process's own.
  static Environment current();

  // From "NAME=value" entries that each end in a zero byte, as `env -0` prints and `block` gives them.
  static Environment from_block(std::string_view block);
  std::string block() const;

  bool has(std::string_view name) const { return variables_.contains(name); }
  std::string get(std::string_view name) const;  // "" where it is not set
  void set(const std::string& name, std::string value) { variables_[name] = std::move(value); }
  void unset(const std::string& name) { variables_.erase(name); }

  // The first executable of this name on PATH, or "". A name with a slash is given back as it is.
  std::string find_program(const std::string& name) const;

  const std::map<std::string, std::string, std::less<>>& variables() const { return variables_; }

 private:
  void add_entry(std::string_view entry);

  std::map<std::string, std::string, std::less<>> variables_;
};

}  // namespace gauntlet::process
