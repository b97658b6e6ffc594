<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="1" failures="0" disabled="0" errors="0" time="0." timestamp="2027-01-02T10:19:38.713" name="AllTests">
  <testsuite name="Suite" tests="1" failures="0" disabled="0" skipped="1" errors="0" time="0." timestamp="2027-01-02T10:19:38.713">
    <testcase name="A" file="g.cpp" line="5" status="run" result="skipped" time="0." timestamp="1969-12-31T19:00:00.000" classname="Suite">
      <skipped message="g.cpp:5&#x0A;"><![CDATA[g.cpp:5
]]></skipped>
    </testcase>
    <testcase name="" status="run" result="completed" classname="" time="0." timestamp="1969-12-31T19:00:00.000">
      <failure message="g.cpp:4&#x0A;Failed&#x0A;no context&#x0A;" type=""><![CDATA[g.cpp:4
Failed
no context
]]></failure>
    </testcase>
  </testsuite>
</testsuites>
