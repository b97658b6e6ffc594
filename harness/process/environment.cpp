#include "process/environment.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <sstream>

namespace gauntlet::process {

Environment Environment::current() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry)
    environment.entries_.append(*entry).push_back('\0');
  return environment;
}

Environment Environment::from_block(std::string_view block) {
  Environment environment;
  environment.entries_ += block.substr(0, block.rfind('\0') + 1);
  return environment;
}

std::size_t Environment::find(std::string_view name) const {
  return entries_.find(std::string(1, '\0').append(name).append("="));
}

std::string Environment::get(std::string_view name) const {
  const std::size_t at = find(name);
  return at == std::string::npos ? "" : &entries_[at + name.size() + 2];
}

void Environment::set(std::string_view name, const std::string& value) {
  unset(name);
  entries_.append(name).append("=").append(value, 0, value.find('\0')).push_back('\0');
}

void Environment::unset(std::string_view name) {
  for (std::size_t at = 0; (at = find(name)) != std::string::npos;)
    entries_.erase(at, entries_.find('\0', at + 1) - at);
}

std::map<std::string, std::string, std::less<>> Environment::variables() const {
  std::map<std::string, std::string, std::less<>> variables;
  for (std::string_view rest = block(); !rest.empty();) {
    const std::string_view entry = rest.substr(0, rest.find('\0'));
    const std::size_t equals = entry.find('=');
    if (equals != std::string_view::npos)
      variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
    rest.remove_prefix(entry.size() + 1);
  }
  return variables;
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
