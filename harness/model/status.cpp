#include "model/status.hpp"

#include <algorithm>

namespace gauntlet::inline model {
namespace {

template <typename Enum, typename Names>
std::optional<Enum> named(const Names& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

std::string_view name_of(Cause cause) {
  return cause_names.at(static_cast<std::size_t>(cause));
}

std::optional<Status> parse_status(std::string_view name) {
  return named<Status>(status_names, name);
}

std::optional<Cause> parse_cause(std::string_view name) {
  return named<Cause>(cause_names, name);
}

bool was_tested(Status status) {
  return status == Status::passed || status == Status::flaky || status == Status::xfailed ||
         status == Status::failed || status == Status::xpassed;
}

bool fails_the_run(Status status) {
  return status == Status::failed || status == Status::xpassed || status == Status::error;
}

}  // namespace gauntlet::inline model
