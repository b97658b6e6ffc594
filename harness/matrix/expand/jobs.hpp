#pragma once

#include <vector>

#include "matrix/file/matrix_file.hpp"
#include "model/job.hpp"

namespace gauntlet::matrix {

// One job for each of these cells of the file, in the same order. Throws InputError where an axis with
// a meaning has a value that it can't take, or where a suite could not test what its cells name.
std::vector<Job> make_jobs(const MatrixFile& file, std::vector<Cell> cells);

// The same for one cell, without the checks of the whole file.
Job make_job(const SuiteDefinition& definition, Cell cell);

}  // namespace gauntlet::matrix
