#pragma once

// Keeps secrets out of what Gauntlet writes and prints. Each becomes `***`.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gauntlet::inline model {

// By the words of the name: HF_TOKEN is one, but not MAX_TOKENS or HF_TOKEN_PATH.
bool is_secret_name(std::string_view name);

// Masks the password of scheme://user:password@host, and a long token that stands in for the user.
std::string without_url_passwords(std::string_view text);

// Masks the values in `MY_TOKEN: abc` and `export MY_TOKEN=abc`, and URL passwords, in text that may
// not parse. References such as $NAME stay. YAML stays valid, and lines keep their numbers.
std::string without_secret_assignments(std::string_view text);

// The values to look for in any text.
class Secrets {
 public:
  Secrets() = default;
  explicit Secrets(const std::vector<std::string>& values);  // as `values` gave them

  // Remembers the value of a secret-named variable, and URL passwords in any value: line by line, and
  // also as shells, JSON, URLs and XML escape them. Short or plain values would match too much.
  void add(std::string_view name, std::string_view value);

  const std::vector<std::string>& values() const { return values_; }

  // Without the values and without URL passwords.
  std::string masked(std::string_view text) const;

  // `***` for a secret-named variable, however short its value is.
  std::string masked_value(std::string_view name, std::string_view value) const;

 private:
  friend class SecretFilter;
  using Spans = std::vector<std::pair<std::size_t, std::size_t>>;

  void add_forms(std::string_view secret);
  void insert(const std::string& value);
  std::size_t longest_at_start(std::string_view text) const;
  bool could_grow_into_value(std::string_view text) const;

  // Adds what must be masked. Gives the position from which that depends on the text that follows.
  std::size_t find(std::string_view text, bool more_follows, Spans& spans) const;

  std::vector<std::string> values_;    // sorted
  std::vector<std::uint64_t> starts_;  // a bit for the hash of each value's first bytes
};

// Masks a stream. However it is cut into chunks, the result is that of `Secrets::masked` for the whole.
// It holds back only what may be the start of a secret: never a whole line, and at most 8 KiB or the
// length of the longest value.
class SecretFilter {
 public:
  explicit SecretFilter(Secrets secrets) : secrets_(std::move(secrets)) {}

  std::string feed(std::string_view chunk) { return release(chunk, true); }
  std::string finish() { return release({}, false); }

  // What `finish` would give now.
  std::string held_back() const;

 private:
  std::string release(std::string_view chunk, bool more_follows);

  Secrets secrets_;
  std::string held_;
  Secrets::Spans held_spans_;  // of secrets that were found, and reach into `held_`
  bool ends_in_mask_ = false;  // so that one secret gives one mask, wherever it was cut
};

}  // namespace gauntlet::inline model
