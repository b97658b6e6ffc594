#include "model/masking/secrets.hpp"

#include <gmock/gmock.h>

#include <random>

namespace gauntlet::inline model {
namespace {

using Rewrites = std::vector<std::pair<std::string, std::string>>;

TEST(Secrets, AreKnownByTheWordsOfTheirNames) {
  for (const char* name : {"HF_TOKEN", "NCCL_PLUGIN_TOKEN", "client_secret", "PGPASSWORD", "DB_PASSWD",
                           "GPG_PASSPHRASE", "WANDB_API_KEY", "AWS_ACCESS_KEY_ID", "DEPLOY_KEY",
                           "DEPLOY_KEY_2", "apiKey", "GIT_CREDENTIALS", "DOCKER_AUTH_CONFIG", "GH_PAT",
                           "MYSQL_PWD", "npm_config__authToken", "SLACK_WEBHOOK_URL", "SLURM_JWT"})
    EXPECT_TRUE(is_secret_name(name)) << name;
  for (const char* name :
       {"TOKENIZERS_PARALLELISM", "MAX_TOKENS", "SSH_AUTH_SOCK", "PWD", "OLDPWD", "PATH", "PASSWORD_FILE",
        "HF_TOKEN_PATH", "NCCL_IB_PKEY", "NCCL_PAT_ENABLE", "GIT_AUTHOR_NAME", "XAUTHORITY", "EOS_TOKEN_ID",
        "CACHE_KEY", "SSH_ASKPASS", "key", ""})
    EXPECT_FALSE(is_secret_name(name)) << name;
}

TEST(Secrets, UrlPasswordsAreMasked) {
  for (const auto& [text, masked] :
       Rewrites{{"see https://u:pw@host/a@b, ftp://v:x@h", "see https://u:***@host/a@b, ftp://v:***@h"},
                {"https://me@corp.com:p@s:s#1@host:80/", "https://me@corp.com:***@host:80/"},
                {"redis://:pw@host", "redis://:***@host"},
                {"s3://id:ab/cd+e@bucket/x", "s3://id:***@bucket/x"},
                {"https://ghp_0123456789abcdefghij@host", "https://***@host"},
                {"https://ghp_0123456789abcdefghij:x-oauth-basic@host", "https://***@host"}}) {
    EXPECT_EQ(without_url_passwords(text), masked);
    EXPECT_EQ(without_url_passwords(masked), masked);
  }
  for (const char* text :
       {"ssh://git@host:22/x", "http://host:80/@scope/a", "http://[::1]:80/a@b", "http://h?to=a:b@c",
        "docker://ubuntu:22.04@sha256:0123", "https://u:${TOKEN}@host", "http://h:80 a@b", "://"})
    EXPECT_EQ(without_url_passwords(text), text);
}

TEST(Secrets, AreMaskedInTheFormsThatToolsPrint) {
  Secrets secrets;
  secrets.add("A_TOKEN", R"(it's "<ä>" a/b)");
  secrets.add("SSH_KEY", "first-line\r\n  second-line\n");
  secrets.add("INDEX", "https://u:pass%40word@host");
  secrets.add("AUTH_HEADER", "Bearer abc123xyz");
  for (const char* form :
       {R"(it's "<ä>" a/b)", R"(it'\''s "<ä>" a/b)", R"(it\'s "<\303\244>" a/b)", R"(it's \"<ä>\" a/b)",
        R"(it's \"<\u00e4>\" a/b)", "it%27s%20%22%3C%C3%A4%3E%22%20a%2Fb", "it's &quot;&lt;ä&gt;&quot; a/b",
        "first-line", "second-line", "pass%40word", "pass@word", "abc123xyz"})
    EXPECT_EQ(Secrets(secrets.values()).masked(std::string("(") + form + ")"), "(***)") << form;
}

TEST(Secrets, PlainValuesAreMaskedOnlyUnderTheirNames) {
  Secrets secrets;
  for (const char* value : {"", "1", "true", "Disabled", "1234567", "abc"}) secrets.add("MY_TOKEN", value);
  secrets.add("HOME", "/home/somebody");
  EXPECT_THAT(secrets.values(), testing::IsEmpty());
  EXPECT_EQ(secrets.masked_value("MY_TOKEN", "1"), "***");
  EXPECT_EQ(secrets.masked_value("INDEX", "a://b:c@d"), "a://b:***@d");
}

TEST(Secrets, ThatOverlapLeaveNothing) {
  EXPECT_EQ(Secrets({"abcdef", "defghi", "abcdefgh-long"}).masked("<abcdefghi> <abcdefgh-lo>"),
            "<***> <***gh-lo>");
}

TEST(Secrets, AssignmentsAreMaskedAndYamlStaysValid) {
  for (const auto& [text, masked] :
       Rewrites{{"  MY_TOKEN: a b, c # why\r\n  X: 1", "  MY_TOKEN: \"***\" # why\r\n  X: 1"},
                {R"({API_KEY: "a\"b", X: 1, B_KEY: c})", R"({API_KEY: "***", X: 1, B_KEY: "***"})"},
                {R"({"API_KEY":"abc"})", R"({"API_KEY":"***"})"},
                {"- A_TOKEN: &t 'it''s'\n  b: 1", "- A_TOKEN: &t '***'\n  b: 1"},
                {"A_KEY: |\n  one\n\n  two: 2\nb: 1", "A_KEY: \"***\"\n\n\n\nb: 1"},
                {"A_KEY:\n  abc\nb: 1", "A_KEY:\n  \"***\"\nb: 1"},
                {"A_TOKEN: \"never closed", "A_TOKEN: \"***\""},
                {"export MY_TOKEN=abc; B_KEY='a b' x --password=c",
                 "export MY_TOKEN=***; B_KEY='***' x --password=***"},
                {R"(run: "A_TOKEN=\"a b\" B_TOKEN=c")", R"(run: "A_TOKEN=\"***\" B_TOKEN=***")"},
                {"{run: A_TOKEN=abc, x: 1}", "{run: A_TOKEN=***, x: 1}"},
                {R"(curl -H "Authorization: Bearer abc" a://b:c@d)",
                 R"(curl -H "Authorization: Bearer ***" a://b:***@d)"}}) {
    EXPECT_EQ(without_secret_assignments(text), masked);
    EXPECT_EQ(without_secret_assignments(masked), masked);
  }
  for (const char* text :
       {"A_TOKEN: $OTHER", "A_TOKEN: '${{ matrix.t }}'", R"sh(A_TOKEN="$(cat f)" B_TOKEN= x)sh",
        "setup: {key: v1}", "auth:\n  run: x\n", "auth: {run: x}", "A_TOKEN: *t", "MAX_TOKENS: 5",
        "echo ${A_TOKEN:-}", "pytest test_auth::one"})
    EXPECT_EQ(without_secret_assignments(text), text);
}

TEST(SecretFilter, HoldsBackOnlyWhatMayStartASecret) {
  SecretFilter filter(Secrets({"abcdefgh"}));
  EXPECT_EQ(filter.feed("a://b:c abc\n..."), "a://b:c abc\n...");
  EXPECT_EQ(filter.feed(" abcdefg"), " ");
  EXPECT_EQ(filter.held_back(), "abcdefg");
  EXPECT_EQ(filter.feed("h x://"), "*** x");
  EXPECT_EQ(filter.feed(std::string(10'000, 'y')).size(), 10'003);
}

// Few pieces, so that values overlap each other and URLs.
std::string random_secret_text(std::mt19937& random, std::size_t pieces) {
  static const std::vector<std::string> choices{"a", "b", "aaa", "abab", "://", ":",
                                                "@", "/", "\n",  "*",    {'\0'}};
  std::string text;
  while (pieces-- > 0) text += choices[random() % choices.size()];
  return text;
}

TEST(SecretFilter, GivesTheSameForAnyChunksAndLeavesNoValue) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    Secrets secrets;
    for (int count = 0; count < 4; ++count) secrets.add("TOKEN", random_secret_text(random, 5));
    std::string text;
    for (int count = 0; count < 8; ++count) {
      text += random_secret_text(random, random() % 8);
      if (round % 100 == 0 && count == 4) text += "://u:" + std::string(7990 + random() % 12, 'c') + "@";
      if (!secrets.values().empty()) text += secrets.values()[random() % secrets.values().size()];
    }
    const std::string whole = secrets.masked(text);
    for (const std::string& value : secrets.values()) {
      ASSERT_TRUE(value.find('*') != std::string::npos || whole.find(value) == std::string::npos) << text;
    }
    ASSERT_EQ(without_url_passwords(without_url_passwords(text.substr(0, 200))),
              without_url_passwords(text.substr(0, 200)));
    SecretFilter filter(secrets);
    std::string streamed;
    for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
      size = random() % 12;
      streamed += filter.feed(std::string_view(text).substr(at, size));
      ASSERT_EQ(streamed + filter.held_back(), secrets.masked(text.substr(0, at + size))) << text;
    }
    ASSERT_EQ(streamed + filter.finish(), whole) << text;
  }
}

TEST(Secrets, AssignmentsInAnyTextKeepTheirLines) {
  const std::vector<std::string> choices{"TOKEN", ":", ": ", "=",  " ", "\"", "'",
                                         "\\",    "{", ",",  "\n", "&", "#",  "x"};
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string text;
    for (int count = 0; count < 10; ++count) text += choices[random() % choices.size()];
    ASSERT_EQ(std::ranges::count(without_secret_assignments(text), '\n'), std::ranges::count(text, '\n'))
        << text;
  }
}

}  // namespace
}  // namespace gauntlet::inline model
