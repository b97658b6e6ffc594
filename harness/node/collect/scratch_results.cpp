#include "node/collect/scratch_results.hpp"

#include <algorithm>
#include <fstream>

namespace gauntlet::node {

namespace fs = std::filesystem;

// Links are not followed: they could lead anywhere, and would mean nothing on another machine.
void ScratchResults::hand_over(const std::string& task_folder, const PieceSink& sink) const {
  constexpr std::size_t piece_bytes = 256 << 10;
  const fs::path folder = path() / task_folder;
  if (!fs::exists(folder)) return;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_symlink() || !entry.is_regular_file()) continue;
    const std::string relative = entry.path().lexically_relative(path());
    std::ifstream file(entry.path(), std::ios::binary);
    std::uintmax_t left = entry.file_size();
    do {
      std::string bytes(std::min<std::uintmax_t>(left, piece_bytes), '\0');
      if (!file.read(bytes.data(), std::ssize(bytes))) process::throw_errno("cannot read " + relative);
      left -= bytes.size();
      sink(relative, std::move(bytes));
    } while (left > 0);
  }
  std::error_code left_for_the_end;
  fs::remove_all(folder, left_for_the_end);
}

}  // namespace gauntlet::node
