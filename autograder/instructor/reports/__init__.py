"""What grading gives people: pages, spreadsheets and upload files."""
