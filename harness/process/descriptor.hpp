#pragma once

#include <string>
#include <utility>

namespace gauntlet::process {

// Throws std::system_error for the current errno.
[[noreturn]] void throw_errno(const std::string& what);

// Opens /dev/null on any of 0, 1 and 2 that is closed. Otherwise the next file or socket would get that
// number, and with it all that is printed. Call it first in main.
void occupy_standard_descriptors();

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

struct DescriptorPair {
  Descriptor ours;
  Descriptor theirs;
};

// We read, without blocking, what they write.
DescriptorPair make_pipe();
DescriptorPair make_socket_pair();

// A flag that poll can wait for. Once raised, it stays so.
class StopFlag {
 public:
  StopFlag();

  void raise() const;
  bool raised() const;
  int descriptor() const { return event_.get(); }

 private:
  Descriptor event_;
};

}  // namespace gauntlet::process
