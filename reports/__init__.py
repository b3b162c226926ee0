"""What we say: wording, charts and the PDF."""
