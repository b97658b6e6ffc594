#include "cli/program.hpp"

#include <CLI/CLI.hpp>

#include <cstdio>
#include <span>

#include "cli/commands.hpp"
#include "cluster/session.hpp"
#include "model/text.hpp"
#include "node/health/gpu_probe.hpp"
#include "process/descriptor.hpp"
#include "process/supervisor.hpp"

namespace gauntlet::cli {
namespace {

// It mostly comes of a variable that is not set, and must not turn a gate off.
void refuse_empty(const std::string& value) {
  if (value.empty()) throw CLI::ValidationError("the value is empty");
}

CLI::Option* bind(CLI::App& app, const Option& option, bool* target) {
  return app.add_flag(option.name, *target, option.help);
}

CLI::Option* bind(CLI::App& app, const Option& option, int* target) {
  return app.add_option(option.name)
      ->description(option.help)
      ->take_all()
      ->each([target](const std::string& value) {
        *target = parse_number<int>(value).value_or(0);
        if (*target < 1 || *target > 1'000'000)
          throw CLI::ValidationError("it takes a whole number from 1 to 1000000");
      });
}

CLI::Option* bind(CLI::App& app, const Option& option, std::string* target) {
  CLI::Option* added = app.add_option(option.name, *target, option.help)->take_last()->each(refuse_empty);
  return option.choices.empty() ? added : added->check(CLI::IsMember(option.choices))->capture_default_str();
}

// Values are taken one by one, because CLI11 would read brackets or commas in them as a list.
CLI::Option* bind(CLI::App& app, const Option& option, std::vector<std::string>* target) {
  const bool is_named = option.name.starts_with('-');
  const bool is_flag = is_named && option.value_is_optional;
  CLI::Option* added = is_flag ? app.add_flag(option.name) : app.add_option(option.name);
  if (!is_named || option.takes_several) added->expected(1, -1)->allow_extra_args();
  return added->description(option.help)->take_all()->each([target, is_flag](const std::string& value) {
    refuse_empty(value);
    target->push_back(is_flag && value == "true" ? "" : value);
  });
}

void add(CLI::App& app, const Subcommand& subcommand) {
  CLI::App* added = app.add_subcommand(subcommand.name, subcommand.help);
  added->footer("Examples:\n" + subcommand.examples);
  for (const Option& option : subcommand.options) {
    CLI::Option* bound =
        std::visit([&](auto* target) { return bind(*added, option, target); }, option.target);
    bound->type_name(option.value_name)->required(!option.name.starts_with('-') && !option.value_is_optional);
  }
}

int parse_and_run(int argc, char** argv, const node::GpuPrograms& programs) {
  const Context context{argv[0], programs};
  const std::vector subcommands{init_command(context),  expand_command(),       plan_command(context),
                                build_command(context), run_command(context),   report_command(),
                                compare_command(),      diagnose_command(),     minimize_command(context),
                                toolkit_command(),      doctor_command(context)};
  CLI::App app("Runs a matrix of GPU configurations, and says which cells work, which do not, and why.",
               "gauntlet");
  app.set_version_flag("--version", "gauntlet " GAUNTLET_VERSION);
  app.require_subcommand(1);
  std::vector<std::string_view> names;
  for (const Subcommand& subcommand : subcommands) {
    add(app, subcommand);
    names.emplace_back(subcommand.name);
  }
  if (argc > 1 && argv[1][0] != '-' && std::ranges::count(names, argv[1]) == 0) {
    throw InputError(std::string("there is no command '") + argv[1] + "'" + suggestion(argv[1], names));
  }
  // CLI11 would take the next word for the value, or the option for a bare flag.
  for (const std::string_view word : std::span(argv, argc)) {
    if (word.starts_with("--") && word.find('=') == word.size() - 1)
      throw InputError(std::string(word) + " has an empty value");
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (argc == 1) std::fputs(app.help().c_str(), stderr);
    return app.exit(error) == 0 ? 0 : 2;
  }
  const int code =
      std::ranges::find(subcommands, app.get_subcommands().front()->get_name(), &Subcommand::name)->run();
  if ((std::fflush(stdout) != 0 || std::ferror(stdout) != 0) && errno != EPIPE)
    process::throw_errno("cannot write the output");
  return code;
}

}  // namespace

int main(int argc, char** argv, const node::GpuPrograms& programs) {
  process::occupy_standard_descriptors();
  if (process::supervisor::is_requested(argc, argv)) return process::supervisor::serve();
  if (node::gpu_probe::is_requested(argc, argv)) return node::gpu_probe::serve();
  return cluster::reporting_errors([&] { return parse_and_run(argc, argv, programs); });
}

}  // namespace gauntlet::cli
