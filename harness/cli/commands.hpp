#pragma once

// Each subcommand's file describes its options and says what to call. CLI11 is slow to compile, so only
// main.cpp includes it.

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "run/options.hpp"

namespace gauntlet::cli {

struct Option {
  std::string name;  // "--out", or "FILE" for one that is given by position and is required
  std::variant<bool*, int*, std::string*, std::vector<std::string>*> target;
  std::string value_name;
  std::string help;
  std::vector<std::string> choices{};  // the first is the default
  bool value_is_optional = false;      // given only after "=", and otherwise empty
};

struct Subcommand {
  std::string name;
  std::string help;
  std::string examples;
  std::vector<Option> options;
  std::function<int()> run;
};

std::vector<Option> selection_options(Selection& selection);
std::vector<Option> plan_options(PlanRequest& request);
Option format_option(std::string& format, std::vector<std::string> choices);

Subcommand expand_command();
Subcommand plan_command();
Subcommand run_command(const std::string& program);
Subcommand report_command();
Subcommand compare_command();
Subcommand doctor_command();

}  // namespace gauntlet::cli
