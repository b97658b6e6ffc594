#include "process/environment.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <sstream>

namespace gauntlet::process {

Environment Environment::current() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.add_entry(*entry);
  return environment;
}

Environment Environment::from_block(std::string_view block) {
  Environment environment;
  for (auto end = block.find('\0'); end != std::string_view::npos; end = block.find('\0')) {
    environment.add_entry(block.substr(0, end));
    block.remove_prefix(end + 1);
  }
  return environment;
}

void Environment::add_entry(std::string_view entry) {
  const std::size_t equals = entry.find('=');
  if (equals != std::string_view::npos) variables_.emplace(entry.substr(0, equals), entry.substr(equals + 1));
}

std::string Environment::block() const {
  std::string block;
  for (const auto& [name, value] : variables_) block.append(name).append("=").append(value).push_back('\0');
  return block;
}

std::string Environment::get(std::string_view name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? std::string() : found->second;
}

std::string Environment::find_program(const std::string& name) const {
  if (name.find('/') != std::string::npos) return name;
  std::istringstream folders(has("PATH") ? get("PATH") : "/usr/bin:/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::string path = (folder.empty() ? "." : folder) + "/" + name;
    struct stat file{};
    if (stat(path.c_str(), &file) == 0 && S_ISREG(file.st_mode) && access(path.c_str(), X_OK) == 0)
      return path;
  }
  return {};
}

}  // namespace gauntlet::process
