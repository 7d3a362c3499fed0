"""A report's review in words and tables, which the workbook and the dashboard then only have to draw."""
