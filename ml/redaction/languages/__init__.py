"""Reading other languages as English, so that one set of rules serves them all.

Each TOML file is a glossary. A key is the English, and its value lists what stands for it, in lower
case and without accents, hyphens or apostrophes. A comma separates phrases, and a slash separates
words that may each stand in one place. After a last slash, the place may be empty.
"""
