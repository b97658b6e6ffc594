<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="./d" errors="1" failures="1" tests="4" time="0" timestamp="2027-01-02T15:27:10Z" doctest_version="2.5.2">
    <testcase classname="d.cpp" name="ok/s" time="0" status="run"/>
    <testcase classname="d.cpp" name="known" time="0" status="run">
      <failure message="1 == 2" type="CHECK">
d.cpp:4:
CHECK( 1==2 ) is NOT correct!
  values: CHECK( 1 == 2 )

      </failure>
    </testcase>
    <testcase classname="d.cpp" name="throws" time="0" status="run">
      <error message="exception">
        unknown exception
      </error>
    </testcase>
  </testsuite>
</testsuites>
