import os
import shutil

MISSING = "Chromium is not on the PATH, and STACKVIZ_CHROMIUM does not name it"


def find_chromium():
    return os.environ.get("STACKVIZ_CHROMIUM") or shutil.which("chromium")
