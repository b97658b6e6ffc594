#include "protocol/messages.hpp"

#include <charconv>
#include <type_traits>

namespace gauntlet::protocol {
namespace {

// Each field follows a tab. A list is its length and then its items.
class FieldWriter {
 public:
  explicit FieldWriter(std::string& line) : line_(line) {}

  void operator()(const auto&... fields) { (write(fields), ...); }

 private:
  void write(const std::string& text) {
    line_ += '\t';
    for (const char letter : text) {
      const bool special = letter == '\t' || letter == '\n' || letter == '\\';
      if (special) line_ += '\\';
      line_ += letter == '\t' ? 't' : letter == '\n' ? 'n' : letter;
    }
  }

  template <typename Item>
  void write(const std::vector<Item>& items) {
    write(items.size());
    for (const Item& item : items) write(item);
  }

  void write(const std::pair<std::string, std::string>& pair) { (*this)(pair.first, pair.second); }
  void write(Verdict::Kind kind) { write(static_cast<int>(kind)); }

  template <typename Number>
  void write(Number number) {
    write(std::to_string(number));
  }

  std::string& line_;
};

class FieldReader {
 public:
  explicit FieldReader(std::string_view rest) : rest_(rest) {}

  void operator()(auto&... fields) { (read(fields), ...); }
  bool read_everything() const { return valid_ && rest_.empty(); }

 private:
  std::string_view next() {
    valid_ = valid_ && rest_.starts_with('\t');
    if (!valid_) return {};
    const std::string_view field = rest_.substr(0, rest_.find('\t', 1));
    rest_.remove_prefix(field.size());
    return field.substr(1);
  }

  void read(std::string& text) {
    bool escaped = false;
    for (const char letter : next()) {
      const bool escapes = !escaped && letter == '\\';
      if (!escapes) text += escaped && letter == 't' ? '\t' : escaped && letter == 'n' ? '\n' : letter;
      escaped = escapes;
    }
  }

  template <typename Item>
  void read(std::vector<Item>& items) {
    std::size_t count = 0;
    read(count);
    while (valid_ && items.size() < count) read(items.emplace_back());
  }

  int read_up_to(int highest) {
    int number = 0;
    read(number);
    valid_ = valid_ && number >= 0 && number <= highest;
    return valid_ ? number : 0;
  }

  void read(std::pair<std::string, std::string>& pair) { (*this)(pair.first, pair.second); }
  void read(bool& flag) { flag = read_up_to(1) == 1; }
  void read(Verdict::Kind& kind) {
    kind = static_cast<Verdict::Kind>(read_up_to(static_cast<int>(Verdict::Kind::passed)));
  }

  template <typename Number>
  void read(Number& number) {
    const std::string_view field = next();
    const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), number);
    valid_ = valid_ && error == std::errc{} && end == field.data() + field.size();
  }

  std::string_view rest_;
  bool valid_ = true;
};

template <std::size_t Index = 0>
std::optional<Message> decode_as(std::string_view name, FieldReader reader) {
  if constexpr (Index == std::variant_size_v<Message>) {
    return std::nullopt;
  } else {
    std::variant_alternative_t<Index, Message> message;
    if (name != message.name) return decode_as<Index + 1>(name, reader);
    message.fields(reader);
    if (!reader.read_everything()) return std::nullopt;
    return message;
  }
}

}  // namespace

std::string encode(Message message) {
  std::string line;
  std::visit(
      [&](auto& alternative) {
        line = alternative.name;
        alternative.fields(FieldWriter(line));
      },
      message);
  return line + '\n';
}

std::optional<Message> decode(std::string_view line) {
  if (line.ends_with('\n')) line.remove_suffix(1);
  const std::string_view name = line.substr(0, line.find('\t'));
  return decode_as(name, FieldReader(line.substr(name.size())));
}

}  // namespace gauntlet::protocol
