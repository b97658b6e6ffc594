#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

namespace gauntlet::cluster {

// The only user of MPI, and only from the thread that made it. Nothing here blocks: a blocking receive
// spins a whole core, and a blocking send stalls on a frozen peer.
class MpiTransport {
 public:
  struct Delivery {
    int from = 0;
    std::string bytes{};
  };

  MpiTransport();
  MpiTransport(const MpiTransport&) = delete;
  ~MpiTransport();

  int rank() const { return rank_; }
  int size() const { return size_; }

  void send(int to, std::string bytes);

  // The next message that has arrived whole. Those of one sender keep their order.
  std::optional<Delivery> receive();

  // Bytes that have been sent but not yet taken.
  std::size_t backlog() const;

  // Work comes in bursts, so polls are frequent just after some. Heartbeats do not count.
  void note_work() { last_work_ = std::chrono::steady_clock::now(); }

  // How long to sleep before the next poll: longer the longer there has been no work, up to 40 ms.
  std::chrono::nanoseconds pause() const;

  // Ends the whole job with this code, even where a rank is frozen.
  [[noreturn]] static void abort(int code);

 private:
  struct Transfers;

  std::unique_ptr<Transfers> transfers_;
  int rank_ = 0;
  int size_ = 1;
  std::chrono::steady_clock::time_point last_work_ = std::chrono::steady_clock::now();
};

}  // namespace gauntlet::cluster
