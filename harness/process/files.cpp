#include "process/files.hpp"

#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace gauntlet {

namespace fs = std::filesystem;

AppendedFile::AppendedFile(fs::path path)
    : path_(std::move(path)), file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (!file_) throw_errno("cannot write " + path_.string());
}

void AppendedFile::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(file_.get(), bytes.data(), bytes.size()));
    if (written < 0) throw_errno("cannot write " + path_.string());
    bytes.remove_prefix(written);
  }
}

void AppendedFile::sync() const {
  if (fdatasync(file_.get()) != 0 && errno != EINVAL) throw_errno("cannot write " + path_.string());
}

MappedFile::MappedFile(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) throw_errno("cannot read " + path.string());
  if (status.st_size == 0) return;
  const void* start = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) throw_errno("cannot read " + path.string());
  bytes_ = {static_cast<const char*>(start), static_cast<std::size_t>(status.st_size)};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

std::string read_if_present(const fs::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

std::vector<fs::path> glob_paths(const fs::path& folder, std::string_view pattern) {
  std::string whole;
  for (const char letter : folder.native()) {
    if (std::string_view(R"(*?[]{}\)").find(letter) != std::string_view::npos) whole += '\\';
    whole += letter;
  }
  if (!whole.empty() && !whole.ends_with('/')) whole += '/';
  glob_t found{};
  glob(whole.append(pattern).c_str(), GLOB_BRACE, nullptr, &found);
  std::vector<fs::path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

std::vector<FoundFile> files_below(const fs::path& folder) {
  std::vector<FoundFile> files;
  std::vector<fs::path> tops{folder};
  std::vector<std::string> listed;
  for (std::size_t next = 0; next < tops.size(); ++next) {
    if (next == 1) listed.push_back(fs::canonical(folder) / "");
    if (next > 0) {
      const std::string real = fs::canonical(tops[next]) / "";
      const auto holds_it = [&](const std::string& other) { return real.starts_with(other); };
      if (listed.front().starts_with(real) || std::ranges::any_of(listed, holds_it)) continue;
      listed.push_back(real);
    }
    for (const auto& entry : fs::recursive_directory_iterator(tops[next])) {
      std::error_code broken_link;
      if (entry.is_symlink() && entry.is_directory(broken_link)) {
        tops.push_back(entry.path());
      } else if (entry.is_regular_file(broken_link) || broken_link) {
        files.push_back({entry.path(), next > 0});
      }
    }
  }
  std::ranges::sort(files, {}, &FoundFile::path);
  return files;
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string pattern = fs::absolute(parent) / "gauntlet-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw_errno("cannot make a folder in " + parent.string());
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace gauntlet
