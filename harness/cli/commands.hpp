#pragma once

// Each subcommand is a list of options and a call. Only program.cpp knows CLI11.

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "commands/options.hpp"
#include "node/gpu_programs.hpp"

namespace gauntlet::cli {

struct Option {
  std::string name;  // "--out", or "FILE" for one that is given by position
  std::variant<bool*, int*, std::string*, std::vector<std::string>*> target;
  std::string value_name;
  std::string help;
  std::vector<std::string> choices{};  // the first is the default
  bool value_is_optional = false;      // for a named option it follows "=", and is otherwise empty
  bool takes_several = false;          // "--try A B" as well as "--try A --try B"
};

struct Context {
  std::string program;  // as it was called
  const node::GpuPrograms& gpu_programs;
};

struct Subcommand {
  std::string name;
  std::string help;
  std::string examples;
  std::vector<Option> options;
  std::function<int()> run;
};

std::vector<Option> selection_options(commands::Selection& selection);
std::vector<Option> plan_options(commands::PlanRequest& request);
std::vector<Option> run_options(commands::RunOptions& run);
Option allow_unavailable_option(commands::RunOptions& run);
Option format_option(std::string& format, std::vector<std::string> choices);

Subcommand init_command(const Context& context);
Subcommand expand_command();
Subcommand plan_command(const Context& context);
Subcommand build_command(const Context& context);
Subcommand run_command(const Context& context);
Subcommand report_command();
Subcommand compare_command();
Subcommand diagnose_command();
Subcommand minimize_command(const Context& context);
Subcommand toolkit_command();
Subcommand doctor_command(const Context& context);

}  // namespace gauntlet::cli
