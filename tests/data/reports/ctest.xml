<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="9"
	failures="2"
	disabled="1"
	skipped="5"
	hostname=""
	time="0"
	timestamp="2027-01-02T15:19:39"
	>
	<testcase name="pass" classname="pass" time="0.00120516" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="fail" classname="fail" time="0.00157463" status="fail">
		<failure message="Failed"/>
		<properties/>
		<system-out>out of memory
</system-out>
	</testcase>
	<testcase name="skip_code" classname="skip_code" time="0.00109209" status="notrun">
		<skipped message="SKIP_RETURN_CODE=77"/>
		<properties/>
		<system-out>no GPU
</system-out>
	</testcase>
	<testcase name="skip_text" classname="skip_text" time="0.00124259" status="notrun">
		<skipped message="SKIP_REGULAR_EXPRESSION_MATCHED"/>
		<properties/>
		<system-out>SKIP
</system-out>
	</testcase>
	<testcase name="off" classname="off" time="0" status="disabled">
		<properties/>
		<system-out>Disabled</system-out>
	</testcase>
	<testcase name="missing" classname="missing" time="0" status="notrun">
		<skipped message="Unable to find executable"/>
		<properties/>
		<system-out>Unable to find executable: ./nothing</system-out>
	</testcase>
	<testcase name="needs_fixture" classname="needs_fixture" time="0" status="notrun">
		<skipped message="Fixture dependency failed"/>
		<properties/>
		<system-out>Failed test dependencies: fail</system-out>
	</testcase>
	<testcase name="needs_file" classname="needs_file" time="0" status="notrun">
		<skipped message="Required Files Missing"/>
		<properties/>
		<system-out>Unable to find required file: nothing</system-out>
	</testcase>
	<testcase name="slow" classname="slow" time="0.101526" status="fail">
		<failure message="Timeout"/>
		<properties/>
		<system-out></system-out>
	</testcase>
</testsuite>
