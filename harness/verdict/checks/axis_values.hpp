#pragma once

// Compares an observed value with the cell's axis of the same name.

#include <string>
#include <string_view>

#include "model/job.hpp"

namespace gauntlet::verdict {

// The value of the axis that means `name`, or is called much like it; or null.
const Value* value_named_like(const Job& job, const std::string& name);

// 3.12.4 is what `python: 3.12` asks for.
bool is_what_axis_names(const Job& job, const std::string& name, const Value& value, std::string_view found);

}  // namespace gauntlet::verdict
