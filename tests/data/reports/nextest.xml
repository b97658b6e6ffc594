<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="3" failures="1" errors="0" uuid="3211409f-1a82-4feb-8afd-ea552fa260d5" timestamp="2027-01-02T15:19:42.128+00:00" time="0.128">
    <testsuite name="rs" tests="3" disabled="0" errors="0" failures="1">
        <testcase name="flaky" classname="rs" timestamp="2027-01-02T15:19:42.192+00:00" time="0.005">
            <flakyFailure timestamp="2027-01-02T15:19:42.129+00:00" time="0.062" message="thread &apos;flaky&apos; (26074) panicked at src/lib.rs:4:20" type="test failure with exit code 101">thread &apos;flaky&apos; (26074) panicked at src/lib.rs:4:20:
assertion failed: std::env::var(&quot;NEXTEST_ATTEMPT&quot;).unwrap() != &quot;1&quot;
stack backtrace:
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.
                <system-out>
running 1 test
test flaky ... FAILED

failures:

failures:
    flaky

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.06s

</system-out>
                <system-err>
thread &apos;flaky&apos; (26074) panicked at src/lib.rs:4:20:
assertion failed: std::env::var(&quot;NEXTEST_ATTEMPT&quot;).unwrap() != &quot;1&quot;
stack backtrace:
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.
</system-err>
            </flakyFailure>
        </testcase>
        <testcase name="ok" classname="rs" timestamp="2027-01-02T15:19:42.197+00:00" time="0.004">
        </testcase>
        <testcase name="bad" classname="rs" timestamp="2027-01-02T15:19:42.129+00:00" time="0.067">
            <failure message="thread &apos;bad&apos; (26073) panicked at src/lib.rs:3:18" type="test failure with exit code 101">thread &apos;bad&apos; (26073) panicked at src/lib.rs:3:18:
boom
stack backtrace:
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.</failure>
            <rerunFailure timestamp="2027-01-02T15:19:42.197+00:00" time="0.060" message="thread &apos;bad&apos; (26079) panicked at src/lib.rs:3:18" type="test failure with exit code 101">thread &apos;bad&apos; (26079) panicked at src/lib.rs:3:18:
boom
stack backtrace:
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.
                <system-out>
running 1 test
test bad ... FAILED

failures:

failures:
    bad

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.05s

</system-out>
                <system-err>
thread &apos;bad&apos; (26079) panicked at src/lib.rs:3:18:
boom
stack backtrace:
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.
</system-err>
            </rerunFailure>
            <system-out>
running 1 test
test bad ... FAILED

failures:

failures:
    bad

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.06s

</system-out>
            <system-err>
thread &apos;bad&apos; (26073) panicked at src/lib.rs:3:18:
boom
stack backtrace:
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.
</system-err>
        </testcase>
    </testsuite>
</testsuites>
