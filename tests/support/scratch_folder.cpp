#include "support/scratch_folder.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace gauntlet::test {

namespace fs = std::filesystem;

ScratchFolder::ScratchFolder() {
  std::string pattern = fs::temp_directory_path() / "gauntlet-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = fs::canonical(pattern);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path ScratchFolder::write(const fs::path& name, std::string_view content) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

fs::path ScratchFolder::write_script(const fs::path& name, std::string_view body) const {
  fs::path file = write(name, "#!/bin/bash\n" + std::string(body) + "\n");
  fs::permissions(file, fs::perms::owner_all);
  return file;
}

std::string ScratchFolder::read(const fs::path& name) const {
  const std::ifstream file(path_ / name, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + (path_ / name).string());
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

}  // namespace gauntlet::test
