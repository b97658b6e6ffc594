#pragma once

#include <map>
#include <string>
#include <vector>

#include "node/worker/kernel_metrics.hpp"
#include "node/worker/worker_group.hpp"

namespace gauntlet::node {

// All that a group's workers said about one request.
struct WorkerReplies {
  enum class End { all_answered, failure, timed_out, stopped };

  End end = End::all_answered;
  std::map<int, protocol::Step> last_steps{};  // by rank
  std::vector<protocol::Verdict> verdicts{};   // in the order in which they came
  std::vector<protocol::Identity> identities{};
  std::vector<protocol::Timing> timings{};
  MeasuredSamples samples{};
  std::map<std::string, std::string> observations{};
  std::string death{};  // how a worker ended by itself, if one did
  bool crashed = false;
};

// Sends the request and listens until every rank has answered. At any other end, the workers are dead.
WorkerReplies send_request(const Task& task, WorkerGroup& group, const protocol::Request& request);

}  // namespace gauntlet::node
