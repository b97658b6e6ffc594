#include "node/collect/failure_cause.hpp"

#include <algorithm>
#include <array>
#include <csignal>

#include "diagnose/logs/cause.hpp"

namespace gauntlet::node {

void fail_by_log(const Task& task, Cause otherwise, const std::string& what, Echoes echoes) {
  const diagnose::Diagnosis found = diagnose::diagnose_log(task.log.text(), task.job().suite->cause_rules);
  const bool is_known = found.cause != Cause::test_failure || !found.detail.empty();
  if (found.is_echo && echoes == Echoes::are_ignored) return task.outcome.fail(otherwise, what);
  // With no known error, the last words of a process that was killed or crashed explain nothing.
  if (!is_known && otherwise != Cause::test_failure) return task.outcome.fail(otherwise, what);
  const bool adds_nothing =
      found.evidence.empty() || found.evidence.find(what.substr(0, 100)) != std::string::npos;
  task.outcome.fail(found.cause, adds_nothing ? what : what + ": " + found.evidence, found.detail);
  task.outcome.evidence = found.evidence;
  task.outcome.advice = found.advice;
}

bool crashed(const process::Exit& exit) {
  constexpr std::array fatal{SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGKILL, SIGSEGV};
  return exit.signal != 0 || std::ranges::count(fatal, exit.code - 128) > 0;
}

}  // namespace gauntlet::node
