"""The release of PyOpenCL whose interface the front follows."""

VERSION = (2026, 1)
VERSION_STATUS = ""
VERSION_TEXT = "2026.1"
