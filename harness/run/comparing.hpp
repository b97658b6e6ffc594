#pragma once

#include <string>

namespace gauntlet {

// "10", "2.5" or "10%"; the default for "". Throws InputError.
double parse_tolerance(std::string_view percent);

// `gauntlet compare`. Gives the exit code.
int print_comparison(const std::string& old_path, const std::string& new_path, double tolerance_percent);

}  // namespace gauntlet
