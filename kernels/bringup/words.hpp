#pragma once

#include <string>

#include "bringup/word_kernels.hpp"
#include "core/rank.hpp"

namespace gauntlet::worker {

// A suite's size in whole pairs of words: rounded down, but never nothing.
std::size_t whole_pairs(std::uint64_t size);

std::string hex_text(std::uint64_t bits);
std::string address_text(const void* address);

void fill_words(const Rank& rank, const Words& words);

// Makes every bit the opposite of the pattern's.
void poison_words(const Rank& rank, Words words);

// Waits for the stream. Throws a wrong-result Failure with the address of the first wrong word, or if the
// report is not from that many launches of compare_words.
void expect_no_wrong_words(Rank& rank, const Words& words, const WrongWords* report, int launches,
                           const std::string& work);

// Compares the words, and expects none to be wrong.
void verify_words(Rank& rank, const Words& words, const std::string& work);

}  // namespace gauntlet::worker
