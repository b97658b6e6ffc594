#include "runners/pytest/plugin_messages.hpp"

#include <simdjson.h>

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "model/text.hpp"

namespace gauntlet::runners {
namespace {

constexpr std::size_t most_pytest_list_bytes = std::size_t{2} << 30;

void require_of_message(bool holds) {
  if (!holds) throw std::invalid_argument("not a message of the plugin");
}

// Parameters may hold "::", and so may not be searched for it. A file's name may hold "[".
ListedTest test_of_nodeid(std::string_view nodeid) {
  const std::size_t parameters = nodeid.find('[', nodeid.find("::"));
  const std::size_t last = nodeid.substr(0, parameters).rfind("::");
  if (last == std::string_view::npos || last == 0) return {.name = printable(nodeid)};
  return {.class_name = printable(nodeid.substr(0, last)), .name = printable(nodeid.substr(last + 2))};
}

}  // namespace

struct PluginMessages::Parser {
  simdjson::dom::parser json;
};

// The elements of an array, in turn. It throws if one is missing or has another type.
class PluginMessages::Fields {
 public:
  explicit Fields(simdjson::dom::array array) : next_(array.begin()), end_(array.end()) {}

  bool empty() const { return next_ == end_; }

  template <typename Value>
  Value take() {
    require_of_message(!empty());
    return (*next_++).get<Value>().value();
  }

  template <typename Number>
  Number take_number(Number lowest = 0) {
    const auto number = take<std::int64_t>();
    require_of_message(number >= lowest && number <= std::numeric_limits<Number>::max());
    return static_cast<Number>(number);
  }

  void take_details(TestCase& test) {
    test.message = printable(trim(take<std::string_view>()));
    test.text = printable(take<std::string_view>());
    test.is_placeholder = take<bool>();
    test.file = printable(take<std::string_view>());
    test.line = take_number<int>();
  }

 private:
  simdjson::dom::array::iterator next_;
  simdjson::dom::array::iterator end_;
};

PluginMessages::PluginMessages() : parser_(std::make_unique<Parser>()) {}
PluginMessages::~PluginMessages() = default;

bool PluginMessages::read(std::string_view line, TestEvents& events) {
  const std::size_t before = events.size();
  try {
    Fields fields(parser_->json.parse(line.data(), line.size()).get_array().value());
    read_message(fields, events);
    require_of_message(fields.empty());
    return true;
  } catch (const std::exception&) {
    events.resize(before);
    return false;
  }
}

void PluginMessages::read_message(Fields& fields, TestEvents& events) {
  const auto kind = fields.take<std::string_view>();
  require_of_message(!finish_ && running_.has_value() == (kind == "ended"));
  if (kind == "started") {
    running_ = fields.take_number<TestNumber>();
    require_of_message(batch_ && !batch_->empty() && batch_->front() == running_);
    batch_->pop_front();
    events.emplace_back(TestStarted{*running_});
  } else if (kind == "ended") {
    events.emplace_back(read_result(fields));
  } else if (kind == "batch_ended") {
    require_of_message(batch_.has_value());
    batch_.reset();
    events.emplace_back(BatchEnded{});
  } else if (kind == "tests") {
    read_tests(fields);
  } else if (kind == "listed") {
    require_of_message(!std::exchange(is_listed_, true));
    events.emplace_back(Listed{std::move(tests_), fields.take<bool>(), std::move(skipped_files_)});
  } else if (kind == "skipped_file") {
    const std::string file(fields.take<std::string_view>());
    skipped_files_[file] = fields.take<std::string_view>();
    require_of_message(!is_listed_ &&
                       (list_bytes_ += file.size() + skipped_files_[file].size()) <= most_pytest_list_bytes);
  } else if (kind == "error") {
    TestCase error{.name = printable(fields.take<std::string_view>()), .result = TestCase::Result::error};
    fields.take_details(error);
    has_failure_ = true;
    events.emplace_back(RunnerFailed{std::move(error)});
  } else if (kind == "stop") {
    has_stopped_ = may_finish_ = true;
    batch_.reset();
    events.emplace_back(StopAsked{});
  } else if (kind == "finished") {
    require_of_message(may_finish_);
    finish_ = {fields.take_number(std::numeric_limits<int>::min()), fields.take<bool>()};
  } else {
    require_of_message(kind == "more");
  }
}

void PluginMessages::read_tests(Fields& fields) {
  require_of_message(!is_listed_);
  for (const simdjson::dom::element entry : fields.take<simdjson::dom::array>()) {
    Fields parts(entry.get_array().value());
    const auto nodeid = parts.take<std::string_view>();
    ListedTest& test = tests_.emplace_back(test_of_nodeid(nodeid));
    const auto next_module = static_cast<std::uint32_t>(modules_.size());
    test.module =
        modules_.try_emplace(std::string(nodeid.substr(0, nodeid.find("::"))), next_module).first->second;
    test.group = parts.take_number<std::uint32_t>();
    test.is_alone = parts.take<bool>();
    list_bytes_ += sizeof test + nodeid.size();
    require_of_message(parts.empty() && list_bytes_ <= most_pytest_list_bytes);
  }
}

TestEnded PluginMessages::read_result(Fields& fields) {
  TestEnded ended{.test = fields.take_number<TestNumber>()};
  const auto* name = std::ranges::find(test_result_names, fields.take<std::string_view>());
  require_of_message(std::exchange(running_, std::nullopt) == ended.test && name != test_result_names.end());
  TestCase& test = ended.result;
  test.result = static_cast<TestCase::Result>(name - test_result_names.begin());
  test.seconds = std::max(fields.take<double>(), 0.0);
  ended.context = fields.take_number(cuda_did_not_start);
  const bool was_rerun = fields.take<bool>();
  if (test.result != TestCase::Result::passed) {
    fields.take_details(test);
  } else if (was_rerun) {
    test.excuse = Excuse::retry;
  }
  has_failure_ = has_failure_ || test.is_failure();
  return ended;
}

void PluginMessages::expect_batch(std::span<const TestNumber> batch) {
  batch_.emplace(batch.begin(), batch.end());
}

bool PluginMessages::explains(const process::Exit& exit) const {
  constexpr int tests_failed = 1;
  constexpr int no_tests = 5;
  constexpr int make_failed = 2;
  if (!finish_ || finish_->has_other_failures || exit.signal != 0 || !exit.trouble.empty()) return false;
  const int status = finish_->status;
  if (status == 0) return exit.code == 0;
  if (!has_stopped_ && status != no_tests && (status != tests_failed || !has_failure_)) return false;
  // A wrapper may pass the code on, ignore it, or have one of its own.
  return exit.code == status || exit.code == 0 || exit.code == make_failed;
}

}  // namespace gauntlet::runners
