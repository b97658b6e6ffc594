<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="c" errors="0" failures="1" skipped="3" tests="11" hostname="host" time="0.000" timestamp="2027-01-02T15:27:10Z">
    <properties>
      <property name="random-seed" value="3201449819"/>
    </properties>
    <testcase classname="c.global" name="ok" time="0.000" status="run"/>
    <testcase classname="c.global" name="ok/s" time="0.000" status="run"/>
    <testcase classname="c.global" name="known" time="0.000" status="run">
      <skipped message="TEST_CASE tagged with !mayfail"/>
      <failure message="1==2" type="CHECK">
FAILED:
  CHECK( 1==2 )
with expansion:
  1 == 2
at c.cpp:3
      </failure>
    </testcase>
    <testcase classname="c.global" name="should" time="0.000" status="run">
      <skipped message="TEST_CASE tagged with !mayfail"/>
      <failure message="1==2" type="CHECK">
FAILED:
  CHECK( 1==2 )
with expansion:
  1 == 2
at c.cpp:4
      </failure>
    </testcase>
    <testcase classname="c.global" name="shouldbut" time="0.000" status="run"/>
    <testcase classname="c.global" name="skip" time="0.000" status="run">
      <skipped type="SKIP">
SKIPPED
no GPU
at c.cpp:6
      </skipped>
    </testcase>
    <testcase classname="c.global" name="secskip/a" time="0.000" status="run">
      <skipped type="SKIP">
SKIPPED
no GPU
at c.cpp:7
      </skipped>
    </testcase>
    <testcase classname="c.global" name="failskip" time="0.000" status="run">
      <failure message="1==2" type="CHECK">
FAILED:
  CHECK( 1==2 )
with expansion:
  1 == 2
at c.cpp:8
      </failure>
    </testcase>
    <system-out/>
    <system-err/>
  </testsuite>
</testsuites>
