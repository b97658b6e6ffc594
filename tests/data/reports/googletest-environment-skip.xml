<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="1" failures="0" disabled="0" errors="0" time="0." timestamp="2027-01-02T10:19:38.702" name="AllTests">
  <testsuite name="Suite" tests="1" failures="0" disabled="0" skipped="0" errors="0" time="0." timestamp="1969-12-31T19:00:00.000">
    <testcase name="A" file="g.cpp" line="5" status="run" result="completed" time="0." timestamp="1969-12-31T19:00:00.000" classname="Suite" />
  </testsuite>
</testsuites>
