#include "node/cache_entry.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <array>

#include "model/text.hpp"
#include "process/deadline.hpp"
#include "process/files.hpp"

namespace gauntlet::node {
namespace {

namespace fs = std::filesystem;

fs::path name_for(const fs::path& entry, const fs::path& content) {
  return entry.parent_path() /
         (entry.stem().string() + "-" + hex_digest(process::MappedFile(content).bytes()) +
          entry.extension().string());
}

}  // namespace

process::Descriptor lock_entry(const fs::path& entry, double timeout_seconds, const process::StopFlag& stop) {
  fs::create_directories(entry.parent_path());
  const std::string path = entry.string() + ".lock";
  process::Descriptor lock(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock) process::throw_errno("cannot write " + path);
  const process::Deadline deadline = process::after_seconds(timeout_seconds);
  while (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) process::throw_errno("cannot lock " + path);
    if (process::Clock::now() >= deadline)
      throw std::runtime_error("another run has held " + path + " for too long");
    std::array<pollfd, 1> stopping{{{stop.descriptor(), POLLIN, 0}}};
    process::poll_until(stopping, process::after_seconds(0.02));
    if (stopping[0].revents != 0) throw Stopped();
  }
  return lock;
}

std::optional<fs::path> find_entry(const fs::path& entry) {
  for (const fs::path& file : process::glob_paths(entry.parent_path(), entry.stem().string() + "-*")) {
    if (file == name_for(entry, file)) return file;
  }
  return std::nullopt;
}

fs::path store_entry(const fs::path& entry, const fs::path& file) {
  fs::path stored = name_for(entry, file);
  const fs::path partial = entry.string() + ".partial";
  fs::copy_file(file, partial, fs::copy_options::overwrite_existing);
  fs::rename(partial, stored);
  return stored;
}

}  // namespace gauntlet::node
