"""Classes, joining, worksheets and marking."""
