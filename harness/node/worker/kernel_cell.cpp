#include "node/worker/kernel_cell.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compat/nccl_rules.hpp"
#include "model/text.hpp"
#include "node/collect/failure_cause.hpp"
#include "node/collect/nccl_proof.hpp"
#include "node/discover/software.hpp"
#include "node/worker/kernel_metrics.hpp"
#include "node/worker/worker_replies.hpp"
#include "process/run_process.hpp"
#include "protocol/catalogue.hpp"

namespace gauntlet::node {
namespace {

using Kind = protocol::Verdict::Kind;

std::vector<std::uint64_t> sizes_for(const Job& job) {
  const bool is_bringup = catalogue::find(catalogue::kernels, job.needs->kernel->name)->is_bringup;
  if (is_bringup || !job.suite->sizes_bytes.empty()) return job.suite->sizes_bytes;
  return {1 << 10, 32 << 10, 1 << 20};
}

protocol::Request request_for(const Task& task) {
  const Job& job = task.job();
  const KernelRequest& kernel = *job.needs->kernel;
  return {.kernel = kernel.name,
          .graph = kernel.graph,
          .dtype = kernel.dtype,
          .op = kernel.op,
          .algorithm = compat::algorithm_number(job.needs->choice.algorithm),
          .protocol = compat::protocol_number(job.needs->choice.protocol),
          .sizes_bytes = sizes_for(job),
          .iterations = job.suite->iterations,
          .seed = stable_hash(job.cell.id),  // so that reproducing a cell gives it the same data
          .feature = kernel.feature,
          .duration_seconds = job.suite->duration_seconds,
          .cublaslt_paths = kernel.name == "gemm" ? find_cublaslt(*task.toolkit(), task.environment)
                                                  : std::vector<std::string>{}};
}

Version cuda_version(int number) {
  return {number / 1000, number % 1000 / 10};
}

Version nccl_version(int number) {
  const int major_unit = number < 10000 ? 1000 : 10000;  // it grew at NCCL 2.9
  return {number / major_unit, number % major_unit / 100, number % 100};
}

// Records what really ran, and gives how that differs from what was meant to, if it does.
std::string take_identity(const Task& task, const protocol::Identity& identity) {
  auto& observed = task.outcome.observed;
  observed["cuda"] = cuda_version(identity.runtime).text();
  observed["arch"] = identity.target;
  if (identity.capability != 0) {
    observed["code"] = identity.target.starts_with("compute") ? "jit" : "sass";
    observed["driver_cuda"] = cuda_version(identity.driver).text();
  }
  if (identity.nccl != 0) observed["nccl"] = nccl_version(identity.nccl).text();

  Target target = *task.part().stack.target;
  if (identity.capability == 0) target.features = Target::Features::baseline;  // only a GPU can tell
  const auto differs = [](std::string_view what, const std::string& found, const std::string& meant) {
    return fmt::format("the worker has {} {} where {} was meant", what, found, meant);
  };
  if (identity.target != target.text()) return differs("code for", identity.target, target.text());
  observed["arch"] = task.part().stack.target->text();
  if (cuda_version(identity.runtime) != task.toolkit()->version.first(2)) {
    return differs("CUDA", observed["cuda"], task.toolkit()->version.text());
  }
  if (task.nccl() != nullptr && identity.nccl != 0 &&
      !nccl_version(identity.nccl).starts_with(task.nccl()->version)) {
    return differs("NCCL", observed["nccl"], task.nccl()->version.text());
  }
  if (identity.capability != 0 && identity.capability != task.gpus().front()->capability) {
    return differs("a GPU of capability", std::to_string(identity.capability),
                   std::to_string(task.gpus().front()->capability));
  }
  return {};
}

void judge_hang(const Task& task, const WorkerReplies& replies) {
  std::map<std::string, std::vector<int>> ranks_by_step;
  bool in_collective = false;
  for (int local = 0; local < task.part().ranks; ++local) {
    const int rank = task.assignment.part_index * task.part().ranks + local;
    const auto step = replies.last_steps.find(rank);
    const bool has_begun = step != replies.last_steps.end();
    ranks_by_step[has_begun ? step->second.text : "starting"].push_back(rank);
    in_collective = in_collective || (has_begun && step->second.waits_for_peers);
  }
  std::vector<std::string> places;
  places.reserve(ranks_by_step.size());
  for (const auto& [step, ranks] : ranks_by_step) {
    places.push_back(
        fmt::format("{} {}: {}", ranks.size() == 1 ? "rank" : "ranks", fmt::join(ranks, ", "), step));
  }
  fail_by_log(task, in_collective ? Cause::collective_timeout : Cause::timeout,
              fmt::format("no result within the timeout of {} ({})",
                          duration_text(task.job().suite->timeout_seconds), join(places, "; ")),
              Echoes::are_ignored);
}

void judge_failure(const Task& task, const WorkerReplies& replies) {
  const auto first = std::ranges::find_if(replies.verdicts, [](const protocol::Verdict& verdict) {
    return verdict.kind == Kind::failed || verdict.kind == Kind::wrong_result;
  });
  if (!replies.death.empty()) {
    fail_by_log(task, replies.crashed ? Cause::crash : Cause::test_failure, replies.death);
    // The other ranks' lost connection is only the echo of the death.
    if (replies.crashed && task.outcome.cause == Cause::nccl_transport)
      task.outcome.fail(Cause::crash, replies.death);
    if (task.outcome.cause == Cause::test_failure) task.outcome.conclude(Status::error, replies.death);
    return;
  }
  const std::string reason = printable(fmt::format("rank {}: {}", first->rank, first->reason));
  if (first->kind == Kind::wrong_result) return task.outcome.fail(Cause::wrong_result, reason);
  fail_by_log(task, Cause::test_failure, reason);
}

void judge_answers(const Task& task, const WorkerReplies& replies) {
  Outcome& outcome = task.outcome;
  if (std::ranges::count(replies.verdicts, Kind::ruled_out, &protocol::Verdict::kind) > 0) {
    const NcclChoice& choice = task.needs().choice;
    return outcome.conclude(
        Status::unavailable,
        fmt::format("NCCL rules out algorithm {} with protocol {} for {} on these GPUs and links, or in its "
                    "nccl.conf",
                    choice.algorithm.empty() ? "auto" : choice.algorithm,
                    choice.protocol.empty() ? "auto" : choice.protocol, task.needs().kernel->collective));
  }
  for (const protocol::Verdict& verdict : replies.verdicts) {
    if (verdict.kind == Kind::unavailable) return outcome.conclude(Status::unavailable, verdict.reason);
    if (verdict.kind == Kind::unsupported) return outcome.conclude(Status::unsupported, verdict.reason);
  }
  const std::uint64_t checked =
      std::ranges::min(replies.verdicts, {}, &protocol::Verdict::checked_launches).checked_launches;
  if (checked == 0 || replies.identities.size() != replies.verdicts.size()) {
    return outcome.conclude(Status::error, "a worker answered without having checked anything");
  }
  for (const protocol::Identity& identity : replies.identities) {
    if (std::string wrong = take_identity(task, identity); !wrong.empty())
      return outcome.conclude(Status::error, wrong);
  }
  outcome.conclude(Status::passed, "");
  outcome.checked_launches = checked;
  outcome.metrics = collective_metrics(task, replies.timings);
  std::ranges::move(measured_metrics(task, replies.samples), std::back_inserter(outcome.metrics));
}

}  // namespace

bool run_kernel_cell(const Task& task, WorkerGroup& group) {
  task.outcome.settings = group.settings();
  WorkerReplies replies;
  const diagnose::NcclEvidence evidence = group.nccl_logs().during(
      [&] { replies = send_request(task, group, request_for(task)); }, task.folder / "nccl.log");
  task.log.write(evidence.warnings);
  task.outcome.observed.insert(replies.observations.begin(), replies.observations.end());
  if (replies.end == WorkerReplies::End::all_answered) judge_answers(task, replies);
  if (replies.end == WorkerReplies::End::failure) judge_failure(task, replies);
  if (replies.end == WorkerReplies::End::timed_out) judge_hang(task, replies);
  apply_nccl_proof(evidence, task.assignment, task.outcome);
  const Status status = task.outcome.status;
  return status == Status::passed || status == Status::unavailable || status == Status::unsupported;
}

void check_compiled_worker(const Task& task, const std::filesystem::path& program) {
  const auto [ending, output] =
      process::capture_process({program, std::string(protocol::describe_argument)}, task.environment);
  const auto message = protocol::decode(output);
  const auto* identity = message ? std::get_if<protocol::Identity>(&*message) : nullptr;
  if (!ending.succeeded() || identity == nullptr) {
    task.log.write(output);
    return task.outcome.conclude(Status::error,
                                 "the worker was built, but when asked what it is, it " + ending.text());
  }
  const std::string wrong = take_identity(task, *identity);
  task.outcome.conclude(wrong.empty() ? Status::passed : Status::error, wrong);
}

}  // namespace gauntlet::node
