<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="1" failures="0" disabled="0" errors="0" time="0." timestamp="2027-01-02T10:19:38.706" name="AllTests">
  <testsuite name="Suite" tests="1" failures="0" disabled="0" skipped="1" errors="0" time="0." timestamp="1969-12-31T19:00:00.000">
    <testcase name="A" file="g.cpp" line="5" status="run" result="skipped" time="0." timestamp="1969-12-31T19:00:00.000" classname="Suite">
      <skipped message="g.cpp:5&#x0A;"><![CDATA[g.cpp:5
]]></skipped>
    </testcase>
  </testsuite>
  <testsuite name="NonTestSuiteFailure" tests="1" failures="1" disabled="0" skipped="0" errors="0" time="0." timestamp="1969-12-31T19:00:00.000">    <testcase name="" status="run" result="completed" classname="" time="0." timestamp="1969-12-31T19:00:00.000">
      <failure message="g.cpp:3&#x0A;Failed&#x0A;no driver&#x0A;" type=""><![CDATA[g.cpp:3
Failed
no driver
]]></failure>
    </testcase>
  </testsuite>
</testsuites>
