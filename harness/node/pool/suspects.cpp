#include "node/pool/suspects.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <ranges>

#include "model/text.hpp"

namespace gauntlet::node {
namespace {

bool lacked_memory(const TestCase& test) {
  return test.is_failure() && test.diagnosis && test.diagnosis->cause == Cause::out_of_memory;
}

bool is_fault(const EndedTest& test) {
  return test.context > sound_context || is_gpu_fault(test.result.result);
}

}  // namespace

bool may_be_from_sharing(const TestCase& test) {
  // Suites skip a test for which too little memory is free.
  static const RE2 skip(R"((?i)\b(memory|mem|oom|vram)\b|OutOfMemory)");
  if (test.result == TestCase::Result::skipped) return RE2::PartialMatch(test.message, skip);
  // What MPS does not support, and a GPU that takes one process only.
  static const RE2 refusal(
      R"(cudaErrorMps|CUDA_ERROR_MPS_|\bMPS (client|server)|cudaErrorNotSupported|)"
      R"(CUDA_ERROR_NOT_SUPPORTED|(?i:cuda).{0,80}operation not supported|)"
      R"(busy or unavailable|cudaErrorDevicesUnavailable|CUDA_ERROR_DEVICE_UNAVAILABLE)");
  return lacked_memory(test) || (test.is_failure() && RE2::PartialMatch(test.message, refusal));
}

void Suspects::begin(Sharing sharing) {
  sharing_ = sharing;
  server_fault_.reset();
}

std::optional<std::size_t> Suspects::fault_of(const EndedTest& test) {
  if (!is_fault(test)) return std::nullopt;
  const bool reaches_all = sharing_ == Sharing::mps && test.context != sound_context;
  if (reaches_all && server_fault_) return server_fault_;
  faults_.push_back({test.result.result.diagnosis.value_or(Diagnosis{})});
  if (reaches_all) server_fault_ = faults_.size() - 1;
  return faults_.size() - 1;
}

void Suspects::take(int process, EndedTest test, double now) {
  if (auto known = suspects_.extract(test.result.test))
    return decide(std::move(test), std::move(known.mapped()));
  if (sharing_ == Sharing::none) return update_.results.push_back(std::move(test.result));

  const TestCase& result = test.result.result;
  const ListedTest& listed = list_[test.result.test];
  const std::optional<std::size_t> fault = fault_of(test);
  if (fault || may_be_from_sharing(result) ||
      (test.context == cuda_did_not_start && sharing_ == Sharing::mps)) {
    Batch& batch = batches_[process];
    if (listed.group != 0 && listed.needs_its_group) batch.suspect_groups.insert(listed.group);
    batch.has_suspect_set_up |= result.result == TestCase::Result::error;
    has_lacked_memory_ |= lacked_memory(result);
    suspect(std::move(test), fault);
  } else if (listed.group != 0) {
    Batch& batch = batches_[process];
    batch.grouped.emplace_back(std::move(test), batch.suspect_groups.contains(listed.group));
  } else {
    accept(std::move(test), now);
  }
}

void Suspects::take_error(int process, TestCase error) {
  (is_sharing() && may_be_from_sharing(error) ? batches_[process].errors : update_.runner_errors)
      .push_back(std::move(error));
}

void Suspects::end_batch(int process, const std::vector<TestNumber>& not_started, double now) {
  Batch batch = std::move(batches_[process]);
  batches_.erase(process);
  // A set-up that failed is run again with its tests.
  if (!batch.has_suspect_set_up) std::ranges::move(batch.errors, std::back_inserter(update_.runner_errors));
  // The others of a suspect's group may depend on it, or it on them.
  for (auto& [test, follows_suspect] : batch.grouped) {
    const bool stands = test.result.result.is_failure() && !follows_suspect;
    const bool goes_with_suspect = batch.suspect_groups.contains(list_[test.result.test].group) && !stands;
    goes_with_suspect ? suspect(std::move(test), std::nullopt) : accept(std::move(test), now);
  }
  for (const TestNumber test : not_started) {
    if (is_suspect(test)) {
      to_run_.insert(test);
    } else if (batch.suspect_groups.contains(list_[test].group)) {
      suspect({{test, {.result = TestCase::Result::not_run}}}, std::nullopt);
    } else {
      update_.given_back.push_back(test);
    }
  }
}

void Suspects::accept(EndedTest test, double now) {
  if (sharing_ == Sharing::mps && test.context != sound_context) {
    held_.emplace_back(now, std::move(test));
  } else {
    update_.results.push_back(std::move(test.result));
  }
}

void Suspects::suspect(EndedTest test, std::optional<std::size_t> fault) {
  const TestNumber number = test.result.test;
  if (fault) {
    faults_[*fault].tests.push_back(number);
    ++faults_[*fault].undecided;
  }

  to_run_.insert(number);
  suspects_[number] = {std::move(test.result), fault};
  if (fault) tell_open_faults();
}

void Suspects::release(double since) {
  const auto end =
      std::ranges::find_if(held_, [&](const auto& entry) { return !server_fault_ && entry.first > since; });
  for (auto& [time, test] : std::ranges::subrange(held_.begin(), end)) {
    if (!server_fault_) {
      update_.results.push_back(std::move(test.result));
    } else if (test.result.result.result == TestCase::Result::passed && list_[test.result.test].group == 0) {
      update_.given_back.push_back(test.result.test);
    } else {
      suspect(std::move(test), server_fault_);
    }
  }
  held_.erase(held_.begin(), end);
}

std::vector<TestNumber> Suspects::take_tests_to_run() {
  std::vector<TestNumber> tests(to_run_.begin(), to_run_.end());
  to_run_.clear();
  return tests;
}

void Suspects::decide(EndedTest alone, Suspect suspect) {
  ++decided_;
  if (suspect.fault) {
    Fault& fault = faults_[*suspect.fault];
    fault.is_reproduced |= is_fault(alone);
    if (--fault.undecided == 0 && !fault.is_reproduced)
      update_.runner_errors.push_back(error_for(fault, "that none of the running tests gave alone"));
    tell_open_faults();
  }
  // Only a test that runs can show that its failure was not its own.
  const TestCase& result = alone.result.result;
  const bool has_run =
      result.result == TestCase::Result::passed || result.is_failure() || result.is_placeholder;
  const bool counts = has_run || suspect.fault || !suspect.shared.result.is_failure();
  update_.results.push_back(counts ? std::move(alone.result) : std::move(suspect.shared));
}

void Suspects::tell_open_faults() {
  const auto open = std::ranges::find_if(
      faults_, [](const Fault& fault) { return fault.undecided > 0 && !fault.is_reproduced; });
  update_.open_faults.emplace();
  if (open != faults_.end())
    update_.open_faults->push_back(error_for(*open, "whose suspects did not get to run alone"));
}

TestCase Suspects::error_for(const Fault& fault, std::string_view what) const {
  constexpr std::size_t most_named = 40;
  std::vector<std::string> ids;
  for (const TestNumber test : std::span(fault.tests).first(std::min(most_named, fault.tests.size())))
    ids.push_back(list_[test].id());
  if (fault.tests.size() > most_named) ids.push_back(fmt::format("{} more", fault.tests.size() - most_named));
  Diagnosis diagnosis = fault.diagnosis;
  diagnosis.advice =
      "The fault may be rare, depend on an earlier test, or come from a process that a test starts on "
      "purpose. List such a test under `alone`, or try `workers: 1`.";
  return {.name = fmt::format("a GPU fault {} ({})", what, join(ids)),
          .result = TestCase::Result::error,
          .diagnosis = std::move(diagnosis)};
}

}  // namespace gauntlet::node
