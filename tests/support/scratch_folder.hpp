#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gauntlet::test {

// A temporary folder that goes away with its owner.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const;
  std::filesystem::path write_script(const std::filesystem::path& name, std::string_view body) const;
  std::string read(const std::filesystem::path& name) const;

 private:
  std::filesystem::path path_;
};

}  // namespace gauntlet::test
