<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="5" failures="1" disabled="1" errors="0" time="0." timestamp="2027-01-02T15:19:38.698" name="AllTests">
  <testsuite name="Suite" tests="1" failures="0" disabled="0" skipped="0" errors="0" time="0." timestamp="2027-01-02T15:19:38.698">
    <testcase name="A" file="g.cpp" line="5" status="run" result="completed" time="0." timestamp="2027-01-02T15:19:38.698" classname="Suite" />
  </testsuite>
  <testsuite name="Gpu" tests="4" failures="1" disabled="1" skipped="1" errors="0" time="0." timestamp="2027-01-02T15:19:38.698">
    <testcase name="Pass" file="g.cpp" line="6" status="run" result="completed" time="0." timestamp="2027-01-02T15:19:38.698" classname="Gpu" />
    <testcase name="Skip" file="g.cpp" line="6" status="run" result="skipped" time="0." timestamp="2027-01-02T15:19:38.698" classname="Gpu">
      <skipped message="g.cpp:6&#x0A;no GPU&#x0A;"><![CDATA[g.cpp:6
no GPU
]]></skipped>
    </testcase>
    <testcase name="DISABLED_Off" file="g.cpp" line="6" status="notrun" result="suppressed" time="0." timestamp="1970-01-01T00:00:00.000" classname="Gpu" />
    <testcase name="FailSkip" file="g.cpp" line="6" status="run" result="completed" time="0." timestamp="2027-01-02T15:19:38.698" classname="Gpu">
      <failure message="g.cpp:6&#x0A;Failed&#x0A;first&#x0A;" type=""><![CDATA[g.cpp:6
Failed
first
]]></failure>
      <failure message="g.cpp:6&#x0A;Failed&#x0A;second&#x0A;" type=""><![CDATA[g.cpp:6
Failed
second
]]></failure>
      <skipped message="g.cpp:6&#x0A;&#x0A;"><![CDATA[g.cpp:6

]]></skipped>
    </testcase>
  </testsuite>
</testsuites>
