<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="mine" errors="0" failures="0" skipped="1" tests="1" time="0.179" timestamp="2027-01-02T15:22:14.233358+00:00" hostname="host"><testcase classname="test_rerun" name="test_then_skip" time="0.051"><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="test_rerun" name="test_then_skip" time="0.051"><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="test_rerun" name="test_then_skip" time="0.051"><skipped type="pytest.skip" message="no GPU">test_rerun.py:6: no GPU</skipped><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase></testsuite></testsuites>
