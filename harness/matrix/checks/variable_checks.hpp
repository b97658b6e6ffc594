#pragma once

#include <map>
#include <string>
#include <vector>

#include "matrix/file/matrix_file.hpp"
#include "model/job.hpp"

namespace gauntlet::matrix {

struct OwnedVariable;

// Makes sure that no variable of a suite's cells gets two values. Everything throws InputError.
class VariableChecks {
 public:
  explicit VariableChecks(const SuiteDefinition& definition);

  // Once for each value, before any cell that has it.
  void check_value(const AxisValue& axis);

  void check_cell(const Cell& cell, const Needs& needs) const;

 private:
  [[noreturn]] void refuse_override(const std::string& variable, std::string_view setter) const;

  const SuiteDefinition* definition_;
  std::vector<const OwnedVariable*> owned_in_env_;
  std::map<std::string, std::string> axis_of_variable_;
  bool names_may_clash_ = false;
};

}  // namespace gauntlet::matrix
