"""What people look at: the dashboard, its charts and the Excel workbook."""
