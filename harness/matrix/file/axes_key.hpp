#pragma once

// The suite key `axes`, which says what a user's own axes mean.

#include <string>
#include <string_view>

#include "matrix/file/value_paths.hpp"
#include "matrix/yaml/field.hpp"

namespace gauntlet::matrix {

// Throws InputError for an unknown meaning, and for a path that is not among `paths`.
AxisMeanings read_axis_meanings(const Field& field, const ValuePaths& paths, bool in_kernel_suite);

// Whether `axes` names this path, or makes text of an object around it.
bool is_mapped(std::string_view path, const AxisMeanings& meanings);

// "axes: {CUDA_VER: cuda}", ready to paste.
std::string axes_line(const AxisMeanings& meanings);

// The sentence for an axis that may have a meaning only by accident.
std::string own_axis_advice(const std::string& path);

}  // namespace gauntlet::matrix
