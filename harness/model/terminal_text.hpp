#pragma once

#include <string>
#include <string_view>

namespace gauntlet {

// Printable text in which no line is a command to a CI runner that reads the job's output.
std::string terminal_text(std::string_view text);

// Printable text without line breaks or tabs, of at most about `limit` bytes.
std::string one_line(std::string_view text, std::size_t limit = 1000);

}  // namespace gauntlet
