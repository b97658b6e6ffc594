<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
	<testsuite name="ut.T-20270102151901" tests="3" file="ut.py" time="0.006" timestamp="2027-01-02T15:19:01" failures="0" errors="0" skipped="2">
		<testcase classname="ut.T" name="test_p" time="0.000" timestamp="2027-01-02T15:19:01" file="ut.py" line="7"/>
		<testcase classname="ut.T" name="test_a" time="0.006" timestamp="2027-01-02T15:19:01" file="ut.py" line="3">
			<skipped type="skip" message="x"/>
		</testcase>
		<testcase classname="ut.T" name="test_x" time="0.000" timestamp="2027-01-02T15:19:01" file="ut.py" line="5">
			<skipped type="XFAIL" message="expected failure: (&lt;class 'AssertionError'&gt;, AssertionError(), &lt;traceback object&gt;)"/>
		</testcase>
	</testsuite>
	<testsuite name="test_sub.T-20270102151901" tests="2" file="test_sub.py" time="0.000" timestamp="2027-01-02T15:19:01" failures="2" errors="0" skipped="0">
		<testcase classname="test_sub.T" name="test_u (i=1)" time="0.000" timestamp="0001-01-01T00:00:00" file="test_sub.py" line="15">
			<failure type="AssertionError" message="False is not true"><![CDATA[Traceback (most recent call last):
  File "test_sub.py", line 17, in test_u
    with self.subTest(i=i): self.assertTrue(i<1)
                            ^^^^^^^^^^^^^^^^^^^^
AssertionError: False is not true
]]></failure>
		</testcase>
		<testcase classname="test_sub.T" name="test_u (i=2)" time="0.000" timestamp="2027-01-02T15:19:01" file="test_sub.py" line="15">
			<failure type="AssertionError" message="False is not true"><![CDATA[Traceback (most recent call last):
  File "test_sub.py", line 17, in test_u
    with self.subTest(i=i): self.assertTrue(i<1)
                            ^^^^^^^^^^^^^^^^^^^^
AssertionError: False is not true
]]></failure>
		</testcase>
	</testsuite>
	<testsuite name="unittest.loader._FailedTest-20270102151901" tests="1" file="unittest/loader.py" time="0.000" timestamp="2027-01-02T15:19:01" failures="0" errors="1" skipped="0">
		<testcase classname="unittest.loader._FailedTest" name="test_import" time="0.000" timestamp="2027-01-02T15:19:01" file="unittest/loader.py" line="33">
			<error type="ImportError" message="Failed to import test module: test_import
Traceback (most recent call last):
  File &quot;unittest/loader.py&quot;, line 162, in loadTestsFromName
    module = __import__(module_name)
             ^^^^^^^^^^^^^^^^^^^^^^^
  File &quot;test_import.py&quot;, line 1, in &lt;module&gt;
    import nothing_here
ModuleNotFoundError: No module named 'nothing_here'
"><![CDATA[ImportError: Failed to import test module: test_import
Traceback (most recent call last):
  File "unittest/loader.py", line 162, in loadTestsFromName
    module = __import__(module_name)
             ^^^^^^^^^^^^^^^^^^^^^^^
  File "test_import.py", line 1, in <module>
    import nothing_here
ModuleNotFoundError: No module named 'nothing_here'

]]></error>
		</testcase>
	</testsuite>
	<testsuite name="unittest.suite._ErrorHolder-20270102151901" tests="1" file="unittest/suite.py" time="0.000" timestamp="0001-01-01T00:00:00" failures="0" errors="0" skipped="1">
		<testcase classname="" name="setUpClass (ut.U)" time="0.000" timestamp="0001-01-01T00:00:00" file="ut.py" line="5">
			<skipped type="skip" message="n"/>
		</testcase>
	</testsuite>
</testsuites>
