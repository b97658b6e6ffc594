#include <re2/re2.h>

#include <unordered_set>

#include "model/text.hpp"
#include "process/files.hpp"
#include "runners/batches/added_options.hpp"
#include "runners/gtest/gtest_batch.hpp"
#include "runners/gtest/json_report.hpp"

namespace gauntlet::runners::gtest {
namespace {

// Linux allows 128 KiB in one argument, and builds with Abseil have no --gtest_flagfile.
constexpr std::size_t most_filter_bytes = 100'000;

// The last value that the command or its environment gives to an option: "1" if it has none, "" if it is not
// there.
std::string option_value(const ProcessSetup& setup, const std::string& variable) {
  const std::string text = batches::command_text(setup.command);
  const RE2 option("(?i)" + variable + R"re((?:=["']?([^\s"';)]*)|\b))re", RE2::Latin1);
  std::string value = setup.environment.get(variable);
  std::string found;
  for (re2::StringPiece rest(text); RE2::FindAndConsume(&rest, option, &found);)
    value = found.empty() ? "1" : found;
  return value;
}

// The list is already the shard's, and must not be divided again.
batches::Launch without_sharding(const ProcessSetup& setup) {
  static const LazyRE2 assignment{R"(\b(GTEST_(?:TOTAL_SHARDS|SHARD_INDEX)=))", RE2::Latin1};
  batches::Launch launch{setup.command, {}, setup.environment};
  launch.environment.unset("GTEST_TOTAL_SHARDS");
  launch.environment.unset("GTEST_SHARD_INDEX");
  RE2::GlobalReplace(&launch.command.script, *assignment, R"(UNUSED_\1)");
  for (std::string& word : launch.command.words) RE2::GlobalReplace(&word, *assignment, R"(UNUSED_\1)");
  return launch;
}

class GtestRunner final : public batches::Runner {
 public:
  explicit GtestRunner(const ProcessSetup& setup)
      : folder_(batches::own_folder(setup)), listing_{setup.command, {}, setup.environment} {
    // Given a folder, each program makes a file of its own. Unlike the printed list, it has only the shard.
    listing_.options = {"--gtest_list_tests", "--gtest_output=json:" + (folder_ / "lists/").string()};
    const std::string repeat = option_value(setup, "GTEST_REPEAT");
    const std::string fail_fast = option_value(setup, "GTEST_FAIL_FAST");
    settings_ = {.launch = without_sharding(setup),
                 .report = folder_ / "report.json",
                 .checks_contexts = !setup.witness.empty(),
                 .fails_fast = !fail_fast.empty() && fail_fast.find_first_of("0fF$") != 0,
                 .repeats = !repeat.empty() && repeat != "1"};
    if (settings_.checks_contexts && !setup.environment.has("CUDA_INJECTION64_PATH"))
      settings_.launch.environment.set("CUDA_INJECTION64_PATH", setup.witness);
  }

  std::string_view example() const override { return R"(./tests "$@" && ./check_logs)"; }

  bool is_running_tests(std::string_view line) const override {
    return line.find("[==========] ") != std::string_view::npos;
  }

  std::vector<batches::Launch> list_launches() const override { return {listing_}; }

  // The exit code does not count: compute-sanitizer fails if the program has not used CUDA.
  batches::Listing read_list(std::span<const std::string> /*outputs*/,
                             bool /*have_succeeded*/) const override {
    const auto files = process::glob_paths(folder_, "lists/*");
    if (files.size() > 1)
      throw batches::ListingError(
          "several GoogleTest programs listed tests, and each needs a suite of its own");
    auto tests = files.empty() ? std::nullopt : read_json_report(files[0]);
    if (!tests) throw batches::ListingError("no GoogleTest program listed its tests");

    batches::Listing list;
    std::unordered_set<std::string_view> ids;
    std::unordered_map<std::string_view, std::uint32_t> modules;
    for (const ReportedTest& test : *tests) {
      if (!ids.insert(test.id).second) continue;
      list.tests.push_back(
          {.name = test.id, .module = modules.emplace(test.suite, modules.size()).first->second});
      list.marks.push_back(test.line);
    }
    return list;
  }

  // GoogleTest repeats the whole list, so in a larger batch no test would end before the last round.
  std::size_t batch_size(std::span<const TestNumber> tests, const batches::Listing& list) const override {
    std::size_t bytes = 0;
    const auto beyond = std::ranges::find_if(tests, [&](TestNumber test) {
      return (bytes += list.tests.at(test).name.size() + 1) > most_filter_bytes;
    });
    return settings_.repeats ? 1 : std::max<std::size_t>(beyond - tests.begin(), 1);
  }

  std::unique_ptr<batches::Batch> make_batch(std::span<const TestNumber> tests, const batches::Listing& list,
                                             int /*at_once*/) const override {
    return std::make_unique<GtestBatch>(settings_, tests, list);
  }

 private:
  std::filesystem::path folder_;
  batches::Launch listing_;
  BatchSettings settings_;
};

}  // namespace
}  // namespace gauntlet::runners::gtest

std::unique_ptr<gauntlet::runners::TestProcess> gauntlet::runners::start_gtest(ProcessSetup setup) {
  auto runner = std::make_unique<gtest::GtestRunner>(setup);
  return batches::start_batch_process(std::move(setup), std::move(runner));
}
