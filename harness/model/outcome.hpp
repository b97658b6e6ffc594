#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/metric.hpp"

namespace gauntlet::inline model {

enum class Status { passed, flaky, xfailed, unsupported, failed, xpassed, error, unavailable, cancelled };

inline constexpr std::array<std::string_view, 9> status_names{
    "passed", "flaky", "xfailed", "unsupported", "failed", "xpassed", "error", "unavailable", "cancelled"};

enum class Cause {
  no_kernel_image,
  driver_too_old,
  driver_mismatch,
  illegal_address,
  device_assert,
  out_of_memory,
  graph_error,
  nccl_transport,
  collective_timeout,
  hardware_fault,
  missing_library,
  check_failed,
  wrong_result,
  too_slow,
  timeout,
  crash,
  test_failure,
};

inline constexpr std::array<std::string_view, 17> cause_names{
    "no-kernel-image", "driver-too-old", "driver-mismatch", "illegal-address",    "device-assert",
    "out-of-memory",   "graph-error",    "nccl-transport",  "collective-timeout", "hardware-fault",
    "missing-library", "check-failed",   "wrong-result",    "too-slow",           "timeout",
    "crash",           "test-failure"};

std::string_view name_of(Status status);
std::string_view name_of(Cause cause);
std::optional<Status> parse_status(std::string_view name);
std::optional<Cause> parse_cause(std::string_view name);

// Whether the cell's test was carried out, whatever came of it.
bool was_tested(Status status);

// Whether the status makes the run exit 1.
bool fails_the_run(Status status);

struct Place {
  std::string node;
  std::vector<int> gpus{};
  std::vector<int> quarantined{};  // those of them that failed the probe afterwards
};

// From a JUnit file that a command left.
struct TestCase {
  enum class Result { passed, failed, error, skipped };

  std::string class_name{};
  std::string name{};
  Result result = Result::passed;
  double seconds = 0;
  std::string message{};
  std::string text{};  // the body of its failure or error

  bool is_failure() const { return result == Result::failed || result == Result::error; }
};

// One run of a cell that was run several times.
struct Attempt {
  Status status = Status::cancelled;
  std::optional<Cause> cause{};
  std::string reason{};
  double seconds = 0;
  std::string log{};
};

// The log of every cell that passed in silence and left no file. Such a cell has no folder.
inline constexpr const char* empty_log = "cells/empty.log";

// The `detail` of a command that failed before any test of it began, which no `expect` rule describes.
inline constexpr const char* nothing_ran_detail = "nothing-ran";

struct Outcome {
  Status status = Status::cancelled;
  std::optional<Cause> cause{};
  std::string detail{};  // a finer cause
  std::string reason{};
  std::string evidence{};  // the line of the log that shows the cause
  std::string advice{};    // the next step, where the cause suggests one
  double seconds = 0;

  std::string log{};       // relative to the results folder
  std::string log_tail{};  // the end of a log that explains a failure
  std::vector<Place> places{};
  bool shared_gpu = false;

  std::map<std::string, std::string> observed{};  // what really ran
  std::map<std::string, std::string> declared{};  // what the cell names, but nothing confirmed
  std::map<std::string, std::string> settings{};  // variables that Gauntlet set
  std::vector<Metric> metrics{};
  std::vector<TestCase> tests{};
  std::vector<std::string> artifacts{};  // files that a command left, relative to the results folder
  std::uint64_t checked_launches = 0;    // of a built-in kernel, on each rank

  std::vector<Attempt> attempts{};  // empty where there was only one

  std::string bug_report{};  // a folder with all that is needed to report a failure

  // For a cell that failed in a used worker but passed in a fresh one: the cells that had used it.
  std::vector<std::string> ran_before{};

  void conclude(Status new_status, std::string why);
  void fail(Cause how, std::string why, std::string finer_cause = {});
};

}  // namespace gauntlet::inline model
