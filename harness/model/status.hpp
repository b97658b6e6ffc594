#pragma once

#include <array>
#include <optional>
#include <string_view>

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

}  // namespace gauntlet::inline model
