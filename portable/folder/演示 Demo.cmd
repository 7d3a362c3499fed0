@echo off
title antseg demo
rem A port of its own, so that it can be open beside the real dashboard.
"%~dp0antseg.exe" demo --home "%USERPROFILE%\antseg-demo" --port 8502 %*
if errorlevel 1 pause
