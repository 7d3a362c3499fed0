"""`python -m antseg`, for a PC where the command is not on the PATH."""

from antseg.cli import main

main()
