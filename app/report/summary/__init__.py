"""An analysis's summary as sentences, a page and a workbook."""
