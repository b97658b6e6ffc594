<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="5" name="AllTests">
  <testsuite name="Suite" tests="1">
    <testcase name="A" file="g.cpp" line="5" />
  </testsuite>
  <testsuite name="Gpu" tests="0">
  </testsuite>
</testsuites>
