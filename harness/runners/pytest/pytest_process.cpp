#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>

#include "model/text.hpp"
#include "runners/pytest/plugin_messages.hpp"
#include "runners/pytest/plugin_setup.hpp"
#include "runners/pytest/plugin_socket.hpp"
#include "runners/test_process.hpp"

namespace gauntlet::runners {
namespace {

constexpr std::size_t pytest_tail_bytes = 16 << 10;

std::string tail_of_capture(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const std::streamoff size = std::clamp<std::streamoff>(file.tellg(), 0, pytest_tail_bytes);
  std::string tail(size, '\0');
  file.seekg(-size, std::ios::end).read(tail.data(), size);
  return tail;
}

RunnerFailed pytest_failure(std::string message, std::string_view text = {}) {
  return {{.name = "pytest",
           .result = TestCase::Result::error,
           .message = std::move(message),
           .text = printable(text)}};
}

class PytestProcess final : public TestProcess {
 public:
  explicit PytestProcess(ProcessSetup setup)
      : output_(std::move(setup.output)),
        folder_(prepare_pytest_folder(setup)),
        socket_(folder_),
        child_(pytest_words(setup.command, folder_), pytest_environment(setup, folder_),
               {.cpus = setup.cpus}) {}

  std::vector<int> descriptors() const override {
    if (has_exited_) return {};
    std::vector<int> all = socket_.descriptors();
    all.insert(all.end(), {child_.output_descriptor(), child_.exit_descriptor()});
    std::erase(all, -1);
    return all;
  }

  void read(TestEvents& events) override {
    if (has_exited_) return;
    // The exit is looked at first, so that all that was sent before it is read below.
    const auto& exit = child_.wait(process::Clock::now(), [&](std::string_view text) { pass_on(text); });
    const int connections = socket_.accept();
    if (!socket_.receive([&](std::string_view line) { return messages_.read(line, events); }))
      give_up("was ended, because something wrote to the socket of Gauntlet's pytest plugin");
    if (trouble_.empty() && (connections > 1 || (exit && socket_.accept() > 1))) {
      events.emplace_back(pytest_failure(
          "the command starts pytest more than once; give each pytest a suite of its own, or remove `tests: "
          "pytest` if they must run together, as under torchrun"));
      give_up("was ended, because it started a second pytest");
    }
    if (exit) end(*exit, events);
  }

  void run(std::span<const TestNumber> batch, int /*at_once*/) override {
    messages_.expect_batch(batch);
    socket_.send(fmt::format("run {}", fmt::join(batch, " ")));
  }

  void give_back() override { socket_.send("give_back"); }

  void quit(bool is_last) override {
    messages_.expect_end();
    socket_.send(is_last ? "quit last" : "quit early");
  }

  void kill(double grace_seconds) override {
    was_killed_ = true;
    child_.stop(grace_seconds);
  }

  pid_t guard() const override { return has_exited_ ? -1 : child_.guard(); }

 private:
  void pass_on(std::string_view text) {
    if (!messages_.has_answered()) {
      early_output_ += text;
      early_output_.erase(0, early_output_.size() - std::min(early_output_.size(), pytest_tail_bytes));
    }
    if (output_) output_(text);
  }

  void give_up(std::string_view trouble) {
    trouble_ = trouble;
    socket_.close();
    kill(0);
  }

  void end(process::Exit exit, TestEvents& events) {
    has_exited_ = true;
    socket_.close();
    if (!messages_.has_finished()) pass_on_captured();
    if (!trouble_.empty()) exit.trouble = trouble_;
    if (!messages_.has_answered() && !was_killed_)
      events.emplace_back(pytest_failure(why_not_listed(exit), early_output_));
    events.emplace_back(Exited{.exit = exit, .is_expected = messages_.explains(exit)});
  }

  // It holds the last words of a test that has crashed, such as those of a failed assert.
  void pass_on_captured() {
    for (const auto& [file, title] :
         {std::pair{"earlier", "output of earlier phases"}, {"out", "stdout"}, {"err", "stderr"}}) {
      const std::string tail = tail_of_capture(folder_ / file);
      if (!tail.empty())
        pass_on(fmt::format("\n--- Captured {} when pytest ended ---\n{}\n", title, trim(tail)));
    }
  }

  std::string why_not_listed(const process::Exit& exit) const {
    // The shell, Python and pytest each put these words into the line that says what is wrong.
    std::string complaint;
    for (const std::string_view line : split(early_output_, '\n')) {
      const std::string words = lower_case(line);
      const auto has = [&](const char* word) { return words.find(word) != std::string::npos; };
      if (has("error") || has("not found") || has("no such") || has("no module"))
        complaint = printable(trim(line));
    }
    if (!exit.succeeded() && !complaint.empty())
      return fmt::format("the command {} before pytest had listed its tests: {}", exit.text(), complaint);
    if (std::filesystem::exists(folder_ / "loaded"))
      return fmt::format("the command {} before pytest had listed its tests", exit.text());
    return fmt::format(
        "the command {} and never started pytest with Gauntlet's plugin; it must run pytest 7 or newer, and "
        "pass on GAUNTLET_PYTEST, PYTEST_ADDOPTS and PYTHONPATH, as in PYTHONPATH=src:$PYTHONPATH",
        exit.text());
  }

  process::OutputSink output_;
  std::filesystem::path folder_;
  PluginSocket socket_;
  PluginMessages messages_;
  process::Child child_;
  std::string early_output_;  // says why there is no list
  std::string trouble_;
  bool was_killed_ = false;
  bool has_exited_ = false;
};

}  // namespace

std::unique_ptr<TestProcess> start_pytest(ProcessSetup setup) {
  return std::make_unique<PytestProcess>(std::move(setup));
}

}  // namespace gauntlet::runners
