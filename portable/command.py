"""What antseg.exe runs. The home is outside the program's folder, so that an upgrade is a new folder."""

import os
from pathlib import Path

from antseg.cli import main

# Not under Documents, which many PCs copy to a cloud drive.
os.environ.setdefault("ANTSEG_HOME", str(Path.home() / "antseg-home"))
main()
