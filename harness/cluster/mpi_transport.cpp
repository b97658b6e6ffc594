#include "cluster/mpi_transport.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <map>

#include "cluster/deadlines.hpp"

namespace gauntlet::cluster {
namespace {

struct Transfer {
  std::string bytes;
  MPI_Request request = MPI_REQUEST_NULL;

  bool is_done() {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  }
};

// By peer, so that a frozen one holds up no other.
using Queues = std::map<int, std::deque<Transfer>>;

}  // namespace

struct MpiTransport::Transfers {
  Queues outgoing;
  Queues incoming;
  std::size_t backlog = 0;

  void forget_sent() {
    for (auto entry = outgoing.begin(); entry != outgoing.end();) {
      auto& queue = entry->second;
      for (; !queue.empty() && queue.front().is_done(); queue.pop_front())
        backlog -= queue.front().bytes.size();
      entry = queue.empty() ? outgoing.erase(entry) : std::next(entry);
    }
  }

  bool begin_receiving() {
    int found = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    MPI_Improbe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, &message, &status);
    if (found == 0) return false;
    int count = 0;
    MPI_Get_count(&status, MPI_BYTE, &count);
    Transfer& transfer = incoming[status.MPI_SOURCE].emplace_back(std::string(count, '\0'));
    MPI_Imrecv(transfer.bytes.data(), count, MPI_BYTE, &message, &transfer.request);
    return true;
  }

  std::optional<Delivery> take_received() {
    for (auto& [from, queue] : incoming) {
      if (!queue.front().is_done()) continue;
      Delivery delivery{from, std::move(queue.front().bytes)};
      queue.pop_front();
      if (queue.empty()) incoming.erase(delivery.from);
      return delivery;
    }
    return std::nullopt;
  }
};

MpiTransport::MpiTransport() : transfers_(std::make_unique<Transfers>()) {
  const std::jthread watch = watch_mpi_start();
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
}

MpiTransport::~MpiTransport() {
  MPI_Finalize();
}

void MpiTransport::send(int to, std::string bytes) {
  Transfer& transfer = transfers_->outgoing[to].emplace_back(std::move(bytes));
  transfers_->backlog += transfer.bytes.size();
  MPI_Isend(transfer.bytes.data(), static_cast<int>(transfer.bytes.size()), MPI_BYTE, to, 0, MPI_COMM_WORLD,
            &transfer.request);
}

std::optional<MpiTransport::Delivery> MpiTransport::receive() {
  // A probe that finds nothing is what makes MPI look at the network, so it takes two to be sure.
  for (int empty_probes = 0; empty_probes < 2; empty_probes += transfers_->begin_receiving() ? 0 : 1) {
    if (auto delivery = transfers_->take_received()) return delivery;
  }
  transfers_->forget_sent();
  return std::nullopt;
}

std::size_t MpiTransport::backlog() const {
  return transfers_->backlog;
}

std::chrono::nanoseconds MpiTransport::pause() const {
  using namespace std::chrono_literals;
  using std::chrono::nanoseconds;
  const nanoseconds idle = std::chrono::steady_clock::now() - last_work_;
  // Past 10 ms it grows more slowly, so that the delay stays a small part of the wait.
  return std::clamp<nanoseconds>(idle / 4, 50us, std::clamp<nanoseconds>(idle / 16, 10ms, 40ms));
}

void MpiTransport::abort(int code) {
  MPI_Abort(MPI_COMM_WORLD, code);
  std::_Exit(code);
}

}  // namespace gauntlet::cluster
