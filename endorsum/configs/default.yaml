# The values in endorsum/config.py, unchanged. docs/settings.md lists them.
