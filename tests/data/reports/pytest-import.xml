<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="0" skipped="0" tests="1" time="0.113" timestamp="2027-01-02T15:18:55.731123+00:00" hostname="host"><testcase classname="" name="test_import" time="0.000"><error message="collection failure">ImportError while importing test module 'test_import.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
test_import.py:1: in &lt;module&gt;
    import nothing_here
E   ModuleNotFoundError: No module named 'nothing_here'</error></testcase></testsuite></testsuites>
