#pragma once

// The axes that mean something to Gauntlet, and the values that each can take.

#include <functional>
#include <string_view>
#include <vector>

#include "matrix/expand/request.hpp"

namespace gauntlet::matrix {

// Records one value, already parsed, in a request. The AxisValue must outlive it.
using AxisEffect = std::function<void(Request&)>;

// Empty for a plain axis. Throws InputError for a value that the axis can't take.
AxisEffect effect_of(const AxisValue& axis, bool in_kernel_suite);

std::vector<std::string_view> axes_with_a_meaning();

}  // namespace gauntlet::matrix
