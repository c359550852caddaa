"""Text as words, stems, n-grams and sentence vectors."""
