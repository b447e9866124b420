"""What all pages share: the store, the visit, tables, forms, wording and failures."""
