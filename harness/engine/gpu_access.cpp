#include "engine/gpu_access.hpp"

#include <algorithm>
#include <utility>

namespace gauntlet::engine {
namespace {

using schedule::OutsideUse;

constexpr double seconds_idle_before_unlocking = 1;

std::vector<int> all_gpus_of(const LockRequest& request) {
  std::vector<int> gpus = request.gpus;
  gpus.insert(gpus.end(), request.others.begin(), request.others.end());
  return gpus;
}

}  // namespace

GpuAccess::GpuAccess(Executor& executor, schedule::Scheduler& scheduler, const Inventory& inventory)
    : executor_(executor), scheduler_(scheduler) {
  if (inventory.declared) return;
  std::map<std::string_view, std::vector<NodeGpu>> by_uuid;
  for (int node = 0; node < std::ssize(inventory.nodes); ++node) {
    for (const Gpu& gpu : inventory.nodes[node].gpus) {
      if (gpu.faults.empty()) by_uuid[gpu.uuid].emplace_back(node, gpu.index);
    }
  }
  // Two containers of one machine may both list a GPU. A cell on both would then wait for itself.
  for (const auto& [uuid, places] : by_uuid) {
    if (!uuid.empty() && places.size() == 1) lockable_[places.front().first].insert(places.front().second);
  }
}

std::vector<LockRequest> GpuAccess::requests_for(const schedule::Start& start) const {
  std::vector<LockRequest> requests;
  for (const Part& part : start.parts) {
    const auto lockable = lockable_.find(part.node);
    if ((part.gpus.empty() && !start.books_nodes) || lockable == lockable_.end()) continue;
    LockRequest& request = requests.emplace_back(LockRequest{start.task, part.node});
    for (const int gpu : lockable->second) {
      const bool is_held = std::ranges::count(part.gpus, gpu) > 0;
      if (is_held || start.books_nodes) (is_held ? request.gpus : request.others).push_back(gpu);
    }
  }
  return requests;
}

void GpuAccess::drop_given_up(LockRequest& request) const {
  std::erase_if(request.others, [&](int gpu) { return given_up_.contains({request.node, gpu}); });
}

bool GpuAccess::lock(const schedule::Start& start) {
  if (const Part& part = start.parts.front(); part.has_neighbours) ++sharers_[{part.node, part.gpus.front()}];
  std::vector<LockRequest> requests = requests_for(start);
  for (LockRequest& request : requests) drop_given_up(request);
  // Other cells ask even for GPUs that are locked, since another program may have filled one meanwhile.
  bool can_start = start.is_warm || requests.empty();
  for (const LockRequest& request : requests) {
    for (const int gpu : all_gpus_of(request)) can_start &= idle_since_.erase({request.node, gpu}) > 0;
  }
  if (can_start) return true;
  locking_.emplace(start.task, Locking{start, requests.size()});
  for (const LockRequest& request : requests) executor_.lock_gpus(request);
  return false;
}

GpuAccess::Change GpuAccess::take(const LockAnswer& answer) {
  Change change;
  note_use(answer, change);
  if (answer.request.task == 0)
    (answer.request.gpus.empty() ? nodes_checking_ : nodes_asked_).erase(answer.request.node);
  const auto found = locking_.find(answer.request.task);
  if (found == locking_.end()) return change;
  Locking& locking = found->second;
  locking.is_refused = locking.is_refused || !answer.busy.empty();
  if (--locking.answers_due > 0) return change;
  if (locking.is_refused) unlock_all_of(locking.start);
  (locking.is_refused ? change.refused : change.granted) = std::move(locking.start);
  locking_.erase(found);
  return change;
}

void GpuAccess::note_use(const LockAnswer& answer, Change& change) {
  const int node = answer.request.node;
  const double now = executor_.now();
  for (const int gpu : answer.request.gpus) {
    if (std::ranges::count(answer.busy, gpu, &BusyGpu::gpu) == 0) forget(node, gpu);
  }
  for (const BusyGpu& busy : answer.busy) {
    if (given_up_.contains({node, busy.gpu})) continue;
    if (reported_.insert({{node, busy.gpu}, busy.why}).second) change.newly_busy.push_back(busy);
    if (busy.why == BusyGpu::Why::fault) continue;
    const bool is_filled = busy.why == BusyGpu::Why::another_program;
    const auto [entry, is_new] = busy_.try_emplace({node, busy.gpu}, Busy{busy.why});
    Busy& known = entry->second;
    if (std::exchange(known.why, busy.why) != busy.why || is_new)
      scheduler_.set_outside_use(node, busy.gpu,
                                 is_filled ? OutsideUse::another_program : OutsideUse::another_run);
    if (!is_filled) continue;
    // Another run that looks at the GPU has its lock for a moment, and must not start the clock anew.
    known.filled_since = known.filled_since.value_or(now);
    if (now - *known.filled_since >= seconds_for_a_full_gpu) change.long_filled.push_back(busy);
  }
}

void GpuAccess::give_up(int node, int gpu) {
  forget(node, gpu);
  given_up_.emplace(node, gpu);
}

void GpuAccess::check_all() {
  for (const auto& [node, gpus] : lockable_) {
    nodes_checking_.insert(node);
    LockRequest request{.node = node, .others = {gpus.begin(), gpus.end()}};
    drop_given_up(request);
    executor_.lock_gpus(request);
  }
}

void GpuAccess::forget(int node, int gpu) {
  if (busy_.erase({node, gpu}) > 0) scheduler_.set_outside_use(node, gpu, OutsideUse::none);
}

// True if other cells still need the task's GPU locked.
bool GpuAccess::leave_to_neighbours(const schedule::Start& start) {
  const Part& part = start.parts.front();
  return part.has_neighbours && --sharers_[{part.node, part.gpus.front()}] > 0;
}

void GpuAccess::end(const schedule::Start& start) {
  if (leave_to_neighbours(start)) return;
  for (const LockRequest& request : requests_for(start)) {
    for (const int gpu : all_gpus_of(request)) idle_since_[{request.node, gpu}] = executor_.now();
  }
}

void GpuAccess::unlock(int node, const std::vector<int>& gpus) {
  scheduler_.drop_workers(node, gpus);
  executor_.unlock_gpus(node, gpus);
}

void GpuAccess::unlock_all_of(const schedule::Start& start) {
  if (leave_to_neighbours(start)) return;
  for (const LockRequest& request : requests_for(start)) unlock(request.node, all_gpus_of(request));
}

void GpuAccess::keep_time() {
  const double now = executor_.now();
  std::map<int, std::vector<int>> idle;
  std::erase_if(idle_since_, [&](const auto& entry) {
    const auto& [place, since] = entry;
    if (now - since >= seconds_idle_before_unlocking) idle[place.first].push_back(place.second);
    return now - since >= seconds_idle_before_unlocking;
  });
  for (const auto& [node, gpus] : idle) unlock(node, gpus);

  if (busy_.empty() || now < next_question_) return;
  // At odd times, or two runs that each got half of the same nodes would meet again.
  next_question_ = now + std::uniform_real_distribution(0.1, 0.4)(random_);
  std::map<int, std::vector<int>> busy;
  for (const auto& [place, state] : busy_) busy[place.first].push_back(place.second);
  for (const auto& [node, gpus] : busy) {
    if (nodes_asked_.insert(node).second) executor_.lock_gpus({.node = node, .gpus = gpus});
  }
}

std::vector<schedule::Start> GpuAccess::lose_node(int node) {
  lockable_.erase(node);
  nodes_checking_.erase(node);
  const auto is_there = [&](const auto& entry) { return entry.first.first == node; };
  std::erase_if(idle_since_, is_there);
  std::erase_if(busy_, is_there);
  std::vector<schedule::Start> refused;
  std::erase_if(locking_, [&](const auto& entry) {
    const schedule::Start& start = entry.second.start;
    if (std::ranges::count(start.parts, node, &Part::node) == 0) return false;
    unlock_all_of(refused.emplace_back(start));
    return true;
  });
  return refused;
}

}  // namespace gauntlet::engine
