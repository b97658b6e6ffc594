#include "cluster/remote_agent.hpp"

#include <thread>

#include "cluster/agent.hpp"
#include "cluster/deadlines.hpp"
#include "cluster/interrupts.hpp"
#include "node/launcher.hpp"

namespace gauntlet {

void serve_coordinator(MpiPost& post) {
  constexpr int coordinator = 0;
  constexpr std::size_t most_backlog_bytes = 8 << 20;
  Mailbox<News> outbox;
  Agent agent(outbox, std::nullopt);
  post.send(coordinator, pack(News{Hello{host_name(), own_grant()}}));

  int signal_reported = 0;
  for (auto next_heartbeat = std::chrono::steady_clock::now();;) {
    while (auto delivery = post.receive()) {
      post.note_work();
      const Order order = unpack_order(std::move(delivery->bytes));
      if (std::holds_alternative<LeaveOrder>(order)) return;
      if (std::holds_alternative<QuitOrder>(order)) refuse_to_stay_stopped();
      if (const auto* survey = std::get_if<SurveyOrder>(&order))
        run_on_cpus(granted_cpus(survey->survey.grants));
      agent.take(order);
    }
    std::vector<News> news;
    if (post.backlog() < most_backlog_bytes) {
      news = outbox.collect(post.pause());
    } else {
      std::this_thread::sleep_for(post.pause());
    }
    // The signal goes first, so that a cell which it has killed too is not taken for a crash.
    const auto now = std::chrono::steady_clock::now();
    if (now >= next_heartbeat || interrupt() != signal_reported) {
      signal_reported = interrupt();
      post.send(coordinator, pack(News{Heartbeat{signal_reported}}));
      next_heartbeat = now + heartbeat_period;
    }
    if (!news.empty()) post.note_work();
    for (const News& item : news) post.send(coordinator, pack(item));
  }
}

}  // namespace gauntlet
