@echo off
rem Starts gpuward on an installed Java: JAVA_HOME's if that is new enough, or else the one on PATH.
setlocal
if not defined GPUWARD_JAR set "GPUWARD_JAR=%~dp0..\lib\gpuward.jar"
set JAVA_TOOL_OPTIONS=
set JDK_JAVA_OPTIONS=
set _JAVA_OPTIONS=

rem Java knows this option since 24.
set "java=%JAVA_HOME%\bin\java.exe"
if not exist "%java%" goto path
"%java%" -XX:AOTMode=off -version >nul 2>&1
if %errorlevel% equ 0 goto run

:path
set "java=java"
java -XX:AOTMode=off -version >nul 2>&1
if %errorlevel% equ 0 goto run
echo gpuward: this needs Java 24 or later: run "winget install EclipseAdoptium.Temurin.25.JRE", or point JAVA_HOME at one 1>&2
exit /b 2

:run
"%java%" -Xlog:disable -XX:-PrintWarnings -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xmx384m -jar "%GPUWARD_JAR%" %*
exit /b %errorlevel%
