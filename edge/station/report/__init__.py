"""A lot's records: as `figures`, as one HTML `page`, and as `rows` for a spreadsheet."""
