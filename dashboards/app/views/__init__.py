"""One module for each page, or for each large part of one."""
