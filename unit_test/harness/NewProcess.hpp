// Workspace that earlier tests have left would hide an allocation, so some checks need a process of their own.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>
#include <iostream>

namespace Testing {

// GoogleTest prints nothing from the second process but its standard error.
[[noreturn]] inline void check_and_exit(const std::function<void()>& checks) {
  const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
  checks();
  for (int part = 0; part < result.total_part_count(); ++part) std::cerr << result.GetTestPartResult(part);
  std::_Exit(result.Failed() || result.Skipped() ? 1 : 0);
}

// Starts the program again, and runs the present test in it up to and including `checks`, which must pass unskipped.
// The name of the suite must end in DeathTest, so that a run under an emulator can leave it out.
inline void check_in_new_process(const std::function<void()>& checks) {
  testing::FLAGS_gtest_death_test_style = "threadsafe";
  EXPECT_EXIT(check_and_exit(checks), testing::ExitedWithCode(0), "");
}

}  // namespace Testing
