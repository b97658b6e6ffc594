#pragma once

#include "runners/batches/batch_process.hpp"

namespace gauntlet::runners::ctest {

// From the outputs of `ctest -N`, which has the tests' numbers, and of `ctest --show-only=json-v1`, which has
// their properties. The marks are those numbers. Throws ListingError.
batches::Listing read_test_list(std::string_view plain, std::string_view json, bool may_have_resource_spec);

// The build folder, if this line of ctest's output names it; else "".
std::string_view project_folder(std::string_view line);

}  // namespace gauntlet::runners::ctest
