#pragma once

// Checks the contexts after each test and each test suite of a GoogleTest program, and puts the line
// "gauntlet_context=RESULT" before that event in the program's --gtest_stream_result_to. Once a context is
// unusable, it calls `before_exit` and ends the process.
//
// It does nothing unless GAUNTLET_GTEST_STREAM holds the address that this process was given in that option.
void watch_gtest_events(int (*check)(void), void (*before_exit)(void));
