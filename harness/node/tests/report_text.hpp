#pragma once

// Bounds on what is kept of a test runner's text. All results are printable.

#include <string>
#include <string_view>

namespace gauntlet::node {

// A long name keeps its start and gains a digest of the whole, so that different names stay different.
std::string bounded_name(std::string_view name);

// The first lines of a long message.
std::string bounded_message(std::string_view message);

// The first and the last lines of a long text: runners put the cause at either end.
std::string bounded_text(std::string_view text);

}  // namespace gauntlet::node
