#include "node/cache_entry.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <random>

#include "model/text.hpp"
#include "process/deadline.hpp"
#include "process/files.hpp"
#include "process/process_tree.hpp"

namespace gauntlet::node {
namespace {

namespace fs = std::filesystem;

fs::path name_for(const fs::path& entry, const fs::path& content) {
  return entry.parent_path() /
         (entry.stem().string() + "-" + hex_digest(process::MappedFile(content).bytes()) +
          entry.extension().string());
}

namespace locking {

constexpr double renewals_in_a_lease = 15;

// False if the flag was raised.
bool pause(double seconds, const process::StopFlag& flag) {
  std::array<pollfd, 1> raised{{{flag.descriptor(), POLLIN, 0}}};
  process::poll_until(raised, process::after_seconds(seconds));
  return raised[0].revents == 0;
}

std::runtime_error held_too_long(const fs::path& path) {
  return std::runtime_error("another run has held " + path.string() + " for too long");
}

// Gives no descriptor where the file system has no locks.
process::Descriptor await_flock(const fs::path& path, process::Deadline deadline,
                                const process::StopFlag& stop) {
  process::Descriptor lock(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock) process::throw_errno("cannot write " + path.string());
  while (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    constexpr int kernels_not_supported = 524;  // ENOTSUPP, which some drivers let through
    if (errno == ENOLCK || errno == ENOSYS || errno == EOPNOTSUPP || errno == kernels_not_supported)
      return {};
    if (errno != EWOULDBLOCK) process::throw_errno("cannot lock " + path.string());
    if (process::Clock::now() >= deadline) throw held_too_long(path);
    if (!pause(0.02, stop)) throw Stopped();
  }
  return lock;
}

// The same for two processes only if their process ids mean the same. Empty if that is not known.
std::string process_id_space() {
  std::error_code unknown;
  const std::string boot(trim(process::read_if_present("/proc/sys/kernel/random/boot_id")));
  const fs::path space = fs::read_symlink("/proc/self/ns/pid", unknown);
  return boot.empty() || unknown ? "" : boot + space.string();
}

std::string unique_word() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

std::string new_owner() {
  return fmt::format("{} {} {}\n", process_id_space(), getpid(), unique_word());
}

bool owner_has_gone(std::string_view claim) {
  const auto words = split(claim, ' ');
  if (words.size() < 3 || words[0].empty() || words[0] != process_id_space()) return false;
  const pid_t id = parse_number<pid_t>(words[1]).value_or(0);
  return id > 0 && ((kill(id, 0) != 0 && errno == ESRCH) || process::process_entry(id).state == 'Z');
}

// Gives no descriptor if the file exists. Of several that try at once, one succeeds, on NFS too.
process::Descriptor create_claim(const fs::path& path, const std::string& owner) {
  process::Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file && errno != EEXIST) process::throw_errno("cannot write " + path.string());
  if (file && write(file.get(), owner.data(), owner.size()) != std::ssize(owner)) {
    const int error = errno;
    unlink(path.c_str());
    errno = error;
    process::throw_errno("cannot write " + path.string());
  }
  return file;
}

// Removing a stale claim could remove the new one of a faster waiter. So waiters race for a file that is
// named after the stale claim, and the winner moves it into place.
process::Descriptor take_over(const fs::path& path, const std::string& stale, const std::string& owner,
                              bool is_overdue) {
  const fs::path successor = path.string() + "." + hex_digest(stale);
  process::Descriptor file = create_claim(successor, owner);
  if (file && process::read_if_present(path) == stale && fs::exists(path)) {
    fs::rename(successor, path);
    return file;
  }
  // Where that is overdue, the winner was killed in its turn.
  if (file || is_overdue) unlink(successor.c_str());
  return {};
}

process::Descriptor await_claim(const fs::path& path, const std::string& owner, process::Deadline deadline,
                                const process::StopFlag& stop, double lease_seconds) {
  std::optional<std::string> seen;
  process::Clock::time_point seen_since;
  for (;;) {
    if (process::Descriptor claim = create_claim(path, owner)) return claim;
    // Opening it anew gets past an NFS client's cache.
    if (std::string current = process::read_if_present(path); current != seen) {
      // Only a live holder is given up on. Otherwise, with a time-out below the lease, a dead one would
      // block every later run.
      if (seen && process::Clock::now() >= deadline) throw held_too_long(path);
      seen = std::move(current);
      seen_since = process::Clock::now();
    }
    const double leases = process::seconds_since(seen_since) / lease_seconds;
    if (leases >= 1 || owner_has_gone(*seen)) {
      if (process::Descriptor claim = take_over(path, *seen, owner, leases >= 2)) return claim;
      if (leases >= 3 && process::Clock::now() >= deadline) throw held_too_long(path);
    }
    if (!pause(std::min(0.1, lease_seconds / renewals_in_a_lease), stop)) throw Stopped();
  }
}

void keep_renewing(int claim, std::size_t offset, double lease_seconds, const process::StopFlag& released) {
  // A write that fails is tried again next time, and `confirm` tells if that came too late.
  for (std::uint64_t count = 1;; ++count) {
    const std::string line = fmt::format("{}\n", count);
    std::ignore = pwrite(claim, line.data(), line.size(), static_cast<off_t>(offset));
    fdatasync(claim);  // for other nodes to see
    if (!pause(lease_seconds / renewals_in_a_lease, released)) return;
  }
}

}  // namespace locking
}  // namespace

EntryLock::EntryLock(const fs::path& entry, double timeout_seconds, const process::StopFlag& stop,
                     double lease_seconds)
    : claim_path_(entry.string() + ".claim"), owner_(locking::new_owner()) {
  fs::create_directories(entry.parent_path());
  const process::Deadline deadline = process::after_seconds(timeout_seconds);
  flock_ = locking::await_flock(entry.string() + ".lock", deadline, stop);
  claim_ = locking::await_claim(claim_path_, owner_, deadline, stop, lease_seconds);
  renewer_ =
      std::thread(locking::keep_renewing, claim_.get(), owner_.size(), lease_seconds, std::cref(released_));
}

EntryLock::~EntryLock() {
  released_.raise();
  renewer_.join();
  claim_ = {};  // NFS keeps a hidden copy of a file that is removed while it is open
  if (is_held()) unlink(claim_path_.c_str());
}

bool EntryLock::is_held() const {
  return process::read_if_present(claim_path_).starts_with(owner_);
}

void EntryLock::confirm() const {
  if (!is_held())
    throw std::runtime_error("lost " + claim_path_.string() +
                             ": it was deleted, or another run took it over");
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
