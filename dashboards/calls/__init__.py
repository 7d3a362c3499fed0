"""What the page and the workbook say about the call lists."""
