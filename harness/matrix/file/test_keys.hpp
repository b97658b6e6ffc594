#pragma once

// The suite keys that say how tests are run one by one, and how a GPU is shared.

#include "matrix/file/suite_draft.hpp"

namespace gauntlet::matrix {

void read_tests(const Field& field, SuiteDraft& draft);
void read_workers(const Field& field, SuiteDraft& draft);
void read_gpu_memory(const Field& field, SuiteDraft& draft);
void read_alone(const Field& field, SuiteDraft& draft);
void read_test_timeout(const Field& field, SuiteDraft& draft);

// Once all of the suite's keys are read.
void check_test_keys(const Field& suite, const SuiteDraft& draft);

}  // namespace gauntlet::matrix
