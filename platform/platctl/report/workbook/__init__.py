"""Tables as an Excel workbook, with a last sheet that says what made them."""
