#pragma once

#include <optional>
#include <string_view>

namespace gauntlet::matrix {

// "90s", "1h30m", "2 min", "500ms", or a bare number of seconds.
std::optional<double> parse_seconds(std::string_view text);

// "4096", "1K", "1 MB" or "1.5GiB". Every unit is a power of 1024, as in nccl-tests.
std::optional<double> parse_bytes(std::string_view text);

}  // namespace gauntlet::matrix
