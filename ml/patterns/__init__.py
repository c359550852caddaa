"""Tags, and finding them by their phrases and regexes."""
