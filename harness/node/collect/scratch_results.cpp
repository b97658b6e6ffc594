#include "node/collect/scratch_results.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace gauntlet::node {
namespace {

namespace fs = std::filesystem;

void send_file(const fs::path& file, const std::string& name, const ScratchResults::PieceSink& sink) {
  constexpr off_t piece_bytes = 256 << 10;
  const process::Descriptor input(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!input || fstat(input.get(), &status) != 0) process::throw_errno("cannot read " + name);
  FilePiece piece{name};
  for (off_t at = 0; at < status.st_size; at += std::ssize(piece.bytes)) {
    at = lseek(input.get(), at, SEEK_DATA);
    if (at < 0 && errno == ENXIO) break;  // the rest is a hole
    if (!piece.bytes.empty()) sink(std::move(piece));
    piece = {name, static_cast<std::uint64_t>(at),
             std::string(std::clamp<off_t>(status.st_size - at, 1, piece_bytes), '\0')};
    const ssize_t count = pread(input.get(), piece.bytes.data(), piece.bytes.size(), at);
    if (count <= 0) process::throw_errno("cannot read " + name);
    piece.bytes.resize(count);
  }
  piece.mode = status.st_mode;
  piece.size = status.st_size;
  sink(std::move(piece));
}

}  // namespace

void write_piece(const fs::path& results, const FilePiece& piece) {
  const fs::path path = results / piece.path;
  const auto permissions = static_cast<fs::perms>(piece.mode) & fs::perms::all;
  std::error_code has_no_modes;
  if (S_ISDIR(piece.mode)) {
    fs::create_directories(path);
    return fs::permissions(path, permissions | fs::perms::owner_all, has_no_modes);
  }
  fs::create_directories(path.parent_path());
  // Private until its mode is known.
  const process::Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  const auto fail = [&] { process::throw_errno("cannot write " + path.string()); };
  if (!file) fail();
  for (std::size_t done = 0; done < piece.bytes.size();) {
    const ssize_t count = TEMP_FAILURE_RETRY(pwrite(file.get(), &piece.bytes[done], piece.bytes.size() - done,
                                                    static_cast<off_t>(piece.offset + done)));
    if (count < 0) fail();
    done += count;
  }
  if (piece.mode == 0) return;
  if (ftruncate(file.get(), static_cast<off_t>(piece.size)) != 0) fail();
  fs::permissions(path, permissions, has_no_modes);
}

// Links are not followed: they could lead anywhere, and would mean nothing on another machine.
void ScratchResults::hand_over(const std::string& task_folder, const PieceSink& sink) const {
  const fs::path folder = path() / task_folder;
  if (!fs::exists(folder)) return;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_symlink()) continue;
    const std::string name = entry.path().lexically_relative(path());
    if (entry.is_regular_file()) send_file(entry.path(), name, sink);
    if (entry.is_directory())
      sink({.path = name, .mode = S_IFDIR | static_cast<std::uint32_t>(entry.status().permissions())});
  }
  std::error_code left_for_the_end;
  fs::remove_all(folder, left_for_the_end);
}

}  // namespace gauntlet::node
