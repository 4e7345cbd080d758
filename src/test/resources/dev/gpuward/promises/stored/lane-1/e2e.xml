<testsuite><testcase classname="e2e" name="serve"/></testsuite>
