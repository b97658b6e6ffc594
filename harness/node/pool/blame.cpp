#include "node/pool/blame.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <csignal>

#include "diagnose/logs/cause.hpp"
#include "model/text.hpp"
#include "node/collect/test_cause.hpp"
#include "node/pool/ended_test.hpp"
#include "process/files.hpp"

namespace gauntlet::node {
namespace {

TestCase failure_with_output(const Task& task, const std::string& message, std::string_view output,
                             Diagnosis diagnosis) {
  TestCase test = prepared_test(
      task, {.result = TestCase::Result::failed, .message = message, .text = printable(output)});
  if (diagnosis.evidence.empty()) diagnosis.evidence = test.message;
  test.diagnosis = std::move(diagnosis);
  return test;
}

}  // namespace

std::uint64_t memory_kills() {
  std::uint64_t kills = 0;
  RE2::PartialMatch(process::read_if_present("/proc/vmstat"), R"(\boom_kill (\d+))", &kills);
  return kills;
}

TestCase failure_of_death(const Task& task, const Death& death) {
  process::Exit exit = death.exit;
  if (exit.fatal_signal() != 0) exit.signal = exit.fatal_signal();
  const std::string message = "its process " + exit.text();
  if (exit.signal == SIGKILL && death.memory_ran_out)
    return failure_with_output(task, message + ", as the machine ran out of memory", death.output,
                               {Cause::out_of_memory, "host"});

  Diagnosis diagnosis =
      diagnose::diagnose_log(task.secrets.masked(death.output), task.job().suite->cause_rules);
  if (!diagnosis.is_known || diagnosis.cause == Cause::test_failure)
    diagnosis = {Cause::crash, exit.signal != 0 ? "" : "early-exit"};
  if (diagnosis.cause == Cause::crash) diagnosis.evidence.clear();
  return failure_with_output(task, message, death.output, std::move(diagnosis));
}

TestCase failure_at_exit(const Task& task, const Death& death) {
  if (death.exit.fatal_signal() != 0) return failure_of_death(task, death);
  static const RE2 complaint(R"((?m)^((?:ERROR|FAIL)\b.*))", RE2::Latin1);
  std::string line;
  RE2::PartialMatch({death.output.data(), death.output.size()}, complaint, &line);
  const std::string message = fmt::format("the command {}, which its tests' results do not explain{}{}",
                                          death.exit.text(), line.empty() ? "" : ": ", printable(line));
  return failure_with_output(task, message, death.output, {Cause::test_failure});
}

TestCase failure_of_timeout(const Task& task, const std::string& message, std::string_view output) {
  return failure_with_output(task, message, output, {Cause::timeout});
}

void blame_for_context(int error, TestCase& test) {
  if (is_gpu_fault(test) || test.is_placeholder) return;
  const std::string message = fmt::format("it left its context unusable, with CUDA error {}", error);
  test.result = TestCase::Result::failed;
  test.excuse = Excuse::none;
  test.message = test.message.empty() ? message : message + "\n" + test.message;
  test.diagnosis = diagnose::diagnose_log(message, {});
  test.diagnosis->evidence = message;
}

}  // namespace gauntlet::node
