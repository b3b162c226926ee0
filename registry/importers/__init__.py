"""Outside files to API-shaped values, with their problems and questions. No Django; actions do the saving."""
