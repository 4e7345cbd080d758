<testsuite>
  <testcase classname="t" name="add"/>
  <testcase classname="t" name="gemm[fp8]"><failure message="off by one"/></testcase>
  <testcase classname="t" name="race"/>
  <testcase classname="t" name="slow"><skipped/></testcase>
  <testcase classname="t" name="wsl"><skipped/></testcase>
</testsuite>
