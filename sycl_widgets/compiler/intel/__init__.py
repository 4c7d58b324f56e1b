"""All that leans on Intel's private interfaces. README.md has the checklist for an upgrade."""
