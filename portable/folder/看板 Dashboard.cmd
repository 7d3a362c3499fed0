@echo off
title antseg
"%~dp0antseg.exe" dashboard %*
if errorlevel 1 pause
