#include "runners/batches/batch_process.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <iterator>

#include "model/text.hpp"
#include "process/files.hpp"
#include "runners/batches/added_options.hpp"
#include "runners/batches/output.hpp"

namespace gauntlet::runners::batches {
namespace {

constexpr std::size_t most_listing_bytes = 512 << 20;

class BatchProcess final : public TestProcess {
 public:
  BatchProcess(ProcessSetup setup, std::unique_ptr<Runner> runner)
      : setup_(std::move(setup)), runner_(std::move(runner)) {
    if (setup_.list != nullptr && take_earlier_list()) return;
    try {
      list_launches_ = runner_->list_launches();
      start_listing();
    } catch (const ListingError& error) {
      fail_listing(error.what(), {});
    }
  }

  std::vector<int> descriptors() const override {
    if (!child_) return {};
    std::vector<int> all = batch_ ? batch_->descriptors() : std::vector<int>{};
    all.insert(all.end(), {child_->output_descriptor(), child_->exit_descriptor()});
    std::erase(all, -1);
    return all;
  }

  void read(TestEvents& events) override {
    if (child_) batch_ ? read_batch() : read_listing();
    std::ranges::move(events_, std::back_inserter(events));
    events_.clear();
  }

  void run(std::span<const TestNumber> batch, int at_once) override {
    if (has_exited_) return;
    tests_.assign(batch.begin(), batch.end());
    waiting_ = tests_;
    at_once_ = std::max(at_once, 1);
    run_waiting_tests();
  }

  // A run can't be ended early without skipping its tear-down.
  void give_back() override { waiting_ = {}; }

  void quit(bool /*is_last*/) override { kill(0); }

  void kill(double grace_seconds) override {
    is_killed_ = true;
    child_ ? child_->stop(grace_seconds) : exit({}, true);
  }

  pid_t guard() const override { return child_ ? child_->guard() : -1; }

 private:
  std::filesystem::path marks_file() const { return setup_.scratch / "listed-marks"; }

  bool take_earlier_list() {
    std::ifstream file(marks_file());
    list_.marks.assign(std::istream_iterator<int>(file), {});
    if (list_.marks.size() != setup_.list->size()) return false;
    list_.tests = *setup_.list;
    events_.emplace_back(Listed{list_.tests});
    return true;
  }

  void start(const Launch& launch) {
    child_.emplace(words_with_options(launch.command, launch.options), launch.environment,
                   process::ChildOptions{.cpus = setup_.cpus});
  }

  void exit(const process::Exit& exit, bool is_expected) {
    if (!std::exchange(has_exited_, true)) events_.emplace_back(Exited{exit, is_expected});
  }

  void log(std::string_view bytes) const {
    if (setup_.output) setup_.output(bytes);
  }

  // Passes on what is waiting, but not for ever.
  std::optional<process::Exit> read_child(const process::OutputSink& sink) {
    for (int blocks = 0; blocks < 16 && child_->read_output(sink);) ++blocks;
    std::optional<process::Exit> exit = child_->wait(process::Clock::now(), sink);
    if (exit) child_.reset();
    return exit;
  }

  void start_listing() {
    start(list_launches_.at(list_outputs_.size()));
    list_outputs_.emplace_back();
  }

  void read_listing() {
    std::string& output = list_outputs_.back();
    const bool ran_tests_before = listing_ran_tests_;
    const auto ended = read_child([&](std::string_view bytes) {
      output += bytes.substr(0, most_listing_bytes - output.size());
      list_lines_.feed(bytes, [&](std::string_view line) {
        listing_ran_tests_ = listing_ran_tests_ || runner_->is_running_tests(line);
      });
    });
    if (!ended) {
      if (listing_ran_tests_ && !ran_tests_before) child_->stop(5);
    } else if (is_killed_) {
      log(last_bytes(output));
      exit(*ended, false);
    } else if (listing_ran_tests_) {
      fail_listing("the command ran tests when it was asked to list them. " + advice(), *ended);
    } else if (ended->succeeded() && list_outputs_.size() < list_launches_.size()) {
      start_listing();
    } else {
      finish_listing(*ended);
    }
  }

  void finish_listing(const process::Exit& ended) {
    try {
      list_ = runner_->read_list(list_outputs_, ended.succeeded());
    } catch (const ListingError& error) {
      return fail_listing(fmt::format("{}; the command {}. {}", error.what(), ended.text(), advice()), ended);
    }
    list_outputs_ = {};
    std::filesystem::remove(marks_file());
    process::AppendedFile(marks_file()).write(fmt::format("{}\n", fmt::join(list_.marks, "\n")));
    events_.emplace_back(Listed{list_.tests});
  }

  std::string advice() const {
    return fmt::format(
        "Gauntlet adds options to 'run', so make the runner its last command, or write \"$@\" where they "
        "belong, as in: {}. A wrapper must pass on its arguments, and a pipe all of the output.",
        runner_->example());
  }

  void fail_listing(std::string_view message, const process::Exit& ended) {
    const std::string_view output = list_outputs_.empty() ? "" : last_bytes(list_outputs_.back());
    log(output);
    events_.emplace_back(runner_failure("listing the tests", message, output));
    exit(ended, true);
  }

  void run_waiting_tests() {
    if (waiting_.empty()) {
      events_.emplace_back(BatchEnded{});
      return;
    }
    const std::size_t count = runner_->batch_size(waiting_, list_);
    batch_ = runner_->make_batch(waiting_.first(count), list_, at_once_);
    waiting_ = waiting_.subspan(count);
    start(batch_->launch());
  }

  void read_batch() {
    batch_->receive(false);
    const auto ended = read_child([&](std::string_view bytes) {
      log(bytes);
      batch_->take_output(bytes);
    });
    if (ended) batch_->receive(true);
    batch_->report(events_);
    if (!ended) return;

    const Batch::End end = batch_->finish(*ended, events_);
    batch_.reset();
    if (end == Batch::End::died || is_killed_) return exit(*ended, end != Batch::End::died);
    if (end == Batch::End::cut_short) waiting_ = {};
    run_waiting_tests();
  }

  ProcessSetup setup_;
  std::unique_ptr<Runner> runner_;
  TestEvents events_;

  std::vector<Launch> list_launches_;
  std::vector<std::string> list_outputs_;
  LineSplitter list_lines_;
  bool listing_ran_tests_ = false;
  Listing list_;

  std::vector<TestNumber> tests_;
  std::span<const TestNumber> waiting_;  // those of `tests_` that no run has been given yet
  int at_once_ = 1;
  std::unique_ptr<Batch> batch_;

  std::optional<process::Child> child_;
  bool is_killed_ = false;
  bool has_exited_ = false;
};

}  // namespace

std::filesystem::path own_folder(const ProcessSetup& setup) {
  std::filesystem::path folder =
      std::filesystem::absolute(setup.scratch) / fmt::format("runner-{}", setup.number);
  std::filesystem::create_directories(folder);
  return folder;
}

RunnerFailed runner_failure(std::string name, std::string_view message, std::string_view output) {
  return {{.name = std::move(name),
           .result = TestCase::Result::error,
           .message = shortened(printable(message), message_bytes),
           .text = printable(last_bytes(output))}};
}

RunnerFailed unexplained_exit(const process::Exit& exit, std::string_view output) {
  return runner_failure("after the tests",
                        fmt::format("the command {}, which its tests' results do not explain", exit.text()),
                        output);
}

std::unique_ptr<TestProcess> start_batch_process(ProcessSetup setup, std::unique_ptr<Runner> runner) {
  return std::make_unique<BatchProcess>(std::move(setup), std::move(runner));
}

}  // namespace gauntlet::runners::batches
