#include <re2/re2.h>

#include "runners/batches/added_options.hpp"
#include "runners/ctest/ctest_batch.hpp"
#include "runners/ctest/test_list.hpp"

namespace gauntlet::runners::ctest {
namespace {

// `ctest` and its words, up to the space before one of them.
const std::string ctest_words = R"re(\bctest3?\b(?:[^;|&\n]|\\\n)*\s)re";

// For options that no later one can undo.
Command without_options(Command command, const std::string& options) {
  const RE2 in_script("(" + ctest_words + ")(?:" + options + R"()([\s;|&)]|$))", RE2::Latin1);
  while (RE2::Replace(&command.script, in_script, R"(\1\2)")) continue;
  std::vector<std::string>& words = command.words;
  const auto program = std::ranges::find_if(
      words, [](const std::string& word) { return RE2::PartialMatch(word, R"(\bctest3?$)"); });
  const RE2 in_words(options);
  words.erase(std::remove_if(program, words.end(),
                             [&](const std::string& word) { return RE2::FullMatch(word, in_words); }),
              words.end());
  return command;
}

class CtestRunner final : public batches::Runner {
 public:
  explicit CtestRunner(const ProcessSetup& setup) : text_(batches::command_text(setup.command)) {
    const std::filesystem::path folder = batches::own_folder(setup);
    // The user's files would hold one batch. -F would leave out what other processes have run.
    listing_ = {without_options(setup.command, "-Q|--quiet|-F"),
                {"--output-junit", folder / "junit.xml", "-O", folder / "output.log"},
                setup.environment};
    listing_.environment.unset("CLICOLOR_FORCE");
    settings_ = {listing_, folder / "selection", setup.scratch / "failed-tests", has("--stop-on-failure")};
    settings_.launch.command = without_options(listing_.command, "--rerun-failed");
  }

  std::string_view example() const override { return R"(ctest --test-dir build "$@" && ./check_logs)"; }

  bool is_running_tests(std::string_view line) const override {
    static const LazyRE2 start{R"( +Start +\d+: .*)", RE2::Latin1};
    return RE2::FullMatch({line.data(), line.size()}, *start);
  }

  std::vector<batches::Launch> list_launches() const override {
    const RE2 other_mode(
        ctest_words + R"((-T|--test-action|--dashboard|-D +\w+|-S|-SP|--script|--build-and-test)(?:\s|$))",
        RE2::Latin1);
    if (std::string option; RE2::PartialMatch(text_, other_mode, &option)) {
      throw batches::ListingError("ctest's " + option +
                                  " can't be run in batches. Take it out of 'run', or leave 'tests' out.");
    }
    std::vector launches{listing_, listing_};
    launches[0].options.emplace_back("-N");
    launches[1].options.emplace_back("--show-only=json-v1");
    return launches;
  }

  batches::Listing read_list(std::span<const std::string> outputs, bool have_succeeded) const override {
    if (!have_succeeded) throw batches::ListingError("ctest did not list its tests");
    // A preset or a wrapper may name one where it can't be seen.
    const bool may_have_spec =
        has("--resource-spec-file") || has("--preset") || !RE2::PartialMatch(text_, R"(\bctest3?(?:\s|$))");
    return read_test_list(outputs[0], outputs[1], may_have_spec);
  }

  std::size_t batch_size(std::span<const TestNumber> tests, const batches::Listing& /*list*/) const override {
    return tests.size();
  }

  std::unique_ptr<batches::Batch> make_batch(std::span<const TestNumber> tests, const batches::Listing& list,
                                             int at_once) const override {
    return std::make_unique<CtestBatch>(settings_, tests, list, at_once);
  }

 private:
  bool has(std::string_view option) const { return text_.find(option) != std::string::npos; }

  std::string text_;
  batches::Launch listing_;
  BatchSettings settings_;
};

}  // namespace
}  // namespace gauntlet::runners::ctest

std::unique_ptr<gauntlet::runners::TestProcess> gauntlet::runners::start_ctest(ProcessSetup setup) {
  auto runner = std::make_unique<ctest::CtestRunner>(setup);
  return batches::start_batch_process(std::move(setup), std::move(runner));
}
