#pragma once

// Axes such as `cuda-version` and `gpus`. Taken for plain text, their cells would pass on whatever toolkit
// and GPUs happen to be there.

#include <string_view>
#include <vector>

#include "matrix/file/matrix_file.hpp"

namespace gauntlet::matrix {

// The meaning that an "axis" or "axis.key" with these values seems to have, or "".
std::string_view likely_meaning(std::string_view path, const std::vector<std::string_view>& values);

// Throws InputError, with the line to add, where the suite's `axes` says nothing about such an axis.
void refuse_lookalike_axes(const SuiteDefinition& definition);

}  // namespace gauntlet::matrix
