@echo off
rem Runs gpuward from this checkout on Windows, and first builds it if the build is missing or stale.
setlocal
set "checkout=%~dp0"
set "jar=%checkout%target\gpuward-all.jar"
set "built=%checkout%target\built-from"

if not exist "%jar%" goto build
if not exist "%built%" goto run
rem xcopy only lists here: the files that are newer than their copies from the last build.
xcopy /s /d /l /y "%checkout%src\main" "%built%\" | find "src\main" >nul || goto run

:build
where mvn >nul 2>&1
if errorlevel 1 (
  echo gpuward: building needs Maven and a JDK 25: see https://maven.apache.org 1>&2
  exit /b 2
)
echo gpuward: building, which takes about a minute the first time 1>&2
call mvn -B -q -f "%checkout%pom.xml" -Dmaven.test.skip=true -Dexec.skip=true package 1>&2
if errorlevel 1 exit /b 2
xcopy /s /d /q /y "%checkout%src\main" "%built%\" >nul

:run
set "GPUWARD_JAR=%jar%"
"%checkout%src\dist\gpuward.cmd" %*
