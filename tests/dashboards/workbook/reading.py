import pandas as pd


def table_under(sheet, corner, occurrence=0):
    """The table whose first header is `corner`, down to the next row that is empty or a paragraph."""
    rows = list(sheet.values)
    top = [number for number, row in enumerate(rows) if row[0] == corner and row[1] is not None][occurrence]
    paragraphs = {cells.min_row - 1 for cells in sheet.merged_cells.ranges}
    ends = (n for n in range(top + 1, len(rows)) if rows[n][0] is None or n in paragraphs)
    return pd.DataFrame(rows[top + 1 : next(ends, None)], columns=rows[top]).set_index(corner)


def texts(*sheets):
    return [value for sheet in sheets for row in sheet.values for value in row if isinstance(value, str)]
