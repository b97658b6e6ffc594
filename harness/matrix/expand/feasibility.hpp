#pragma once

#include "matrix/expand/block_rows.hpp"
#include "model/suite.hpp"

namespace gauntlet::matrix {

// Rejects the rows whose cells would be `unsupported`. A value that its axis can't take rules nothing out,
// and neither does anything in a suite with nothing to run. The rows must outlive the check.
covering::RowCheck feasibility_check(const BlockRows& rows, const Suite& suite, bool share_gpus);

}  // namespace gauntlet::matrix
